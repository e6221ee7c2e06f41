"""The glance's one pass, from messages to a Conversation."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from medlens.glance.alerts import find_alerts, find_requests
from medlens.glance.facts import find_facts
from medlens.glance.hints import hints
from medlens.glance.mentions import Mention, find_mentions
from medlens.glance.merging import findings_of
from medlens.glance.network import Output, shipped_encoder
from medlens.glance.script import Script
from medlens.glance.spans import Found
from medlens.glance.summary import summary_of
from medlens.glance.ticks import apply_ticks
from medlens.text.document import Message
from medlens.text.findings import AlertPhrase, Conversation, Finding, Group, Place
from medlens.text.language import ENGLISH
from medlens.text.results import WITH_STATUS, Category, Cue, Highlights, Span, Status


def glance(
    messages: Sequence[Message],
    marked: Sequence[Highlights],
    phrases: Sequence[AlertPhrase] = (),
    is_clinics: bool = False,
) -> Conversation:
    """`marked` has each message's highlights. Those of a clinic's own model can add findings."""
    script, encoder = Script(messages), shipped_encoder()
    roles, tokens = tuple(role for role, _ in messages), [each.texts for each in script.tokens]
    hinted = hints(roles, tokens)
    output = Output(encoder, encoder.logits(roles, tokens, hinted))
    apply_ticks(script, output, hinted)
    unchecked = tuple(
        number
        for number, each in enumerate(marked)
        if each.language != ENGLISH and roles[number] == "patient"
    )
    clinics = _facts_in(script, marked) if is_clinics else ()
    mentions = find_mentions(script, output, hinted, clinics)
    mentions = [each for each in mentions if marked[each.place.message].language == ENGLISH]
    facts = find_facts(script, mentions, output.chances("cue"), frozenset(unchecked))
    findings = findings_of(script, facts, mentions)
    chat = Conversation(
        messages=_shown(script, marked, findings),
        roles=roles,
        findings=findings,
        subject=_subject(script, mentions),
        language=_language(marked),
        alerts=find_alerts(script, output, mentions, phrases),
        requests=tuple(r for r in find_requests(script, output) if r.message not in unchecked),
        unchecked=unchecked,
        asked=_asked(script, findings),
    )
    return replace(chat, summary=summary_of(chat))


def _facts_in(script: Script, marked: Sequence[Highlights]) -> Iterator[Found]:
    for number, result in enumerate(marked):
        for span in result.spans if not script.is_doctors(number) else ():
            if span.category in WITH_STATUS:
                yield Found(*script.tokens_of(number, span.start, span.end), span.category)


def _subject(script: Script, mentions: Iterable[Mention]) -> Place | None:
    places = (each.place for each in mentions if each.kind == "patient")
    return next((place for place in places if not script.is_doctors(place.message)), None)


def _language(marked: Sequence[Highlights]) -> str:
    """That of most of the text."""
    sizes = Counter({ENGLISH: 0})
    for each in marked:
        sizes[each.language] += len(each.text)
    return sizes.most_common(1)[0][0]


def _shown(
    script: Script, marked: Sequence[Highlights], findings: Sequence[Finding]
) -> tuple[Highlights, ...]:
    """The patient's highlights, with what only the whole conversation tells.

    After "Any allergies?", "penicillin" is no medicine; and a bare "no" is what the doctor needs.
    """
    allergens: set[tuple[int, int]] = set()
    answers: list[dict[int, Span]] = [{} for _ in marked]
    for finding in findings:
        if finding.category == Category.ALLERGY:
            allergens.update((place.message, place.start) for place in finding.mentions)
        if (cue := finding.cue) and all(script.is_doctors(m.message) for m in finding.mentions):
            answer = Span(*cue[1:], finding.category, Status.ABSENT, 1.0, Cue(*cue[1:]))
            answers[cue.message].setdefault(cue.start, answer)

    shown = []
    for number, result in enumerate(marked):
        spans = [
            span._replace(category=Category.ALLERGY)
            if span.category in WITH_STATUS and (number, span.start) in allergens
            else span
            for span in result.spans
        ]
        for answer in answers[number].values():
            if not any(span.start < answer.end and answer.start < span.end for span in spans):
                spans.append(answer)
        is_doctors = script.is_doctors(number)
        own = replace(result, spans=tuple(sorted(spans)))
        shown.append(Highlights(result.text, result.language, ()) if is_doctors else own)
    return tuple(shown)


def _asked(script: Script, findings: Sequence[Finding]) -> tuple[tuple[Span, ...], ...]:
    asked: list[list[Span]] = [[] for _ in script.messages]
    for finding in (each for each in findings if each.group != Group.DETAILS):
        for place in finding.mentions:
            if script.is_doctors(place.message):
                asked[place.message].append(
                    Span(*place[1:], finding.category, Status.UNCERTAIN, 1.0)
                )
    return tuple(tuple(sorted(spans)) for spans in asked)
