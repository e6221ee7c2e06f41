"""From facts to findings: each said once, with its quotes, in the order of the case."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from medlens.concepts.linker import link_finding, places_in, synonym_of, widened
from medlens.glance.facts import DOUBTFUL, Fact, is_void, name_of
from medlens.glance.mentions import Mention
from medlens.glance.script import Script
from medlens.text.findings import Concept, Detail, Finding, Group, Place
from medlens.text.results import Category, Status
from medlens.text.sentences import one_line

UNNAMED_PERSON = "someone else"

_GROUPS = {
    Category.ALLERGY: Group.ALLERGIES,
    Category.BACKGROUND: Group.BACKGROUND,
    Category.PROBLEM: Group.PROBLEMS,
    Category.MEDICATION: Group.MEDICATIONS,
    Category.PROCEDURE: Group.PROCEDURES,
}
_ORDER = {group: number for number, group in enumerate(Group)}
_UNSETTLED = ("open", "unsure", DOUBTFUL)
_STATUSES = {"denied": Status.ABSENT} | dict.fromkeys(_UNSETTLED, Status.UNCERTAIN)
DETAIL_CATEGORIES = {
    "site": Category.ANATOMY,
    "time": Category.TIME,
    "severity": Category.SEVERITY,
    "dose": Category.DOSE,
    "result": Category.MEASUREMENT,
    "reaction": Category.PROBLEM,
}
_ALLERGIC_TO = re.compile(r"^(?:all?erg\w+|intoleran\w+)\s+to\s+(?=\w)", re.IGNORECASE)


def findings_of(
    script: Script, facts: Iterable[Fact], mentions: Sequence[Mention]
) -> tuple[Finding, ...]:
    by_name: dict[object, list[Fact]] = {}
    for fact in facts:
        name = (_meaning(fact), fact.named.kind == "allergy", _person(fact))
        by_name.setdefault(name, []).append(fact)
    merged = [
        (fact, conflict) for repeats in by_name.values() for fact, conflict in _merged(repeats)
    ]
    main = max(merged, key=lambda each: _main(each[0]), default=(None,))[0]
    merged.sort(key=lambda each: (each[0] is not main, each[0].mentions[0].first))
    findings = [_finding(script, fact, conflict, fact is main) for fact, conflict in merged]
    return tuple(sorted([*findings, *_loose(mentions)], key=lambda each: _ORDER[each.group]))


def _meaning(fact: Fact) -> object:
    """Two wordings of a problem are one. Two names of a drug are not: it may be a double dose."""
    text = fact.named.place.text
    concept = fact.named.kind == "problem" and fact.state != "lack" and synonym_of(text)
    return (concept, places_in(text)) if concept else name_of(fact.named)


def _concept(script: Script, fact: Fact) -> Concept | None:
    name, category = fact.named.place.text, Category(fact.named.kind)
    if fact.state == "lack":
        name, category = f"not {name}", Category.PROBLEM
    elif category == Category.PROBLEM:
        first, stop = script.sentence(fact.named.first, fact.named.stop)
        before, after = script.texts[first : fact.named.first], script.texts[fact.named.stop : stop]
        name = widened(before, name, after)
    sites = [each.place.text for each in fact.details if each.kind == "site"]
    # "The pain" is where another mention, "knee pain", puts it.
    sites += [" ".join(places_in(each.place.text)) for each in fact.mentions]
    sites = list(filter(None, dict.fromkeys(sites)))
    others = (each.place.text for each in fact.mentions if fact.state != "lack")
    concepts = (link_finding(each, category, sites) for each in dict.fromkeys([name, *others]))
    return next(filter(None, concepts), None)


def _main(fact: Fact) -> tuple[bool, float]:
    is_the_case = fact.state not in ("denied", "open") and not fact.is_others
    return is_the_case, max(each.main for each in fact.mentions)


def _person(fact: Fact) -> str | None:
    people = (each.place.text for each in fact.details if each.kind == "person")
    return next(people, UNNAMED_PERSON) if fact.is_others else None


def _sites(fact: Fact) -> frozenset[str]:
    return frozenset(chain.from_iterable(name_of(d) for d in fact.details if d.kind == "site"))


def _merged(repeats: Sequence[Fact]) -> Iterator[tuple[Fact, bool]]:
    """Facts of one name, each with whether another says the opposite."""
    alike: dict[tuple[str, frozenset[str]], list[Fact]] = {}
    for fact in repeats:
        alike.setdefault((fact.state, _sites(fact)), []).append(fact)
    # A repeat that names no site is of the one site that was named.
    for state in {state for state, sites in alike if not sites}:
        if len(sited := [key for key in alike if key[0] == state and key[1]]) == 1:
            alike[sited[0]] += alike.pop((state, frozenset()))
    # A question, or a mention that the model could not read, adds nothing to what was said plainly.
    for state, sites in [key for key in alike if key[0] in ("open", DOUBTFUL)]:
        wanted = ("current", "past") if state == "open" else ("current",)
        if settled := next((k for k in alike if k[0] in wanted and sites <= k[1]), None):
            alike[settled] += alike.pop((state, sites))

    opposites = {"denied": "current", "current": "denied"}
    said = {state: [s for other, s in alike if other == state] for state in opposites}
    for (state, sites), facts in alike.items():
        against = said.get(opposites.get(state, ""), ())
        conflict = any(not sites or not other or sites & other for other in against)
        mentions = sorted((m for fact in facts for m in fact.mentions), key=lambda m: m.first)
        details = sorted({d for fact in facts for d in fact.details}, key=lambda d: d.first)
        yield replace(facts[0], mentions=mentions, details=details), conflict


def _finding(script: Script, fact: Fact, conflict: bool, is_main: bool) -> Finding:
    named, person = fact.named, _person(fact)
    category, status = Category(named.kind), _STATUSES.get(fact.state, Status.PRESENT)
    text = one_line(named.place.text)
    if category == Category.ALLERGY and status == Status.PRESENT:
        text = _ALLERGIC_TO.sub("", text)
    if fact.state == "lack" and fact.cue:
        text, category = f"{text}? {fact.cue.text}", Category.PROBLEM

    if person:
        group = Group.OTHERS
    elif fact.state == "open":
        group = Group.UNANSWERED
    elif status == Status.PRESENT or category == Category.ALLERGY:
        group = _GROUPS[category]
    else:
        group = Group.DENIED if status == Status.ABSENT else Group.UNCERTAIN
    details = {(d.kind, name_of(d)): d for d in reversed(fact.details) if d.kind != "person"}
    return Finding(
        text,
        category,
        status,
        group,
        mentions=tuple(each.place for each in fact.mentions),
        details=tuple(sorted(Detail(*each.place, each.kind) for each in details.values())),
        cue=fact.cue if status == Status.ABSENT else None,
        person=person,
        quotes=_quotes(script, fact, conflict),
        conflict=conflict,
        past=fact.state == "past",
        importance=1.0 if is_main else round(0.99 * max(each.key for each in fact.mentions), 2),
        unclear=fact.state == DOUBTFUL,
        concept=_concept(script, fact),
    )


def _quotes(script: Script, fact: Fact, conflict: bool) -> tuple[Place, ...]:
    """The question with its answer, or the sentence, wherever the name alone could mislead."""
    own = [each for each in fact.mentions if not script.is_doctors(each.place.message)]
    if not own:
        asked = fact.mentions[-1]
        reply = script.reply(asked.place.message)
        first = script.tokens_of(*fact.cue[:3])[0] if fact.cue else reply.start
        answer = [script.quote(first, first + 1)] if reply else []
        return script.quote(asked.first, asked.stop), *answer
    if not (conflict or fact.state in (*_UNSETTLED, "past")):
        return ()
    quoted = [own[-1], *(each for each in fact.details if fact.state == "past")]
    return _widest(script.quote(each.first, each.stop) for each in quoted)


def _widest(quotes: Iterable[Place]) -> tuple[Place, ...]:
    """In order, without any quote that lies inside another."""
    kept: list[Place] = []
    for quote in sorted(quotes, key=lambda quote: (quote.message, quote.start, -quote.end)):
        if not kept or kept[-1].message != quote.message or quote.end > kept[-1].end:
            kept.append(quote)
    return tuple(kept)


def _loose(mentions: Iterable[Mention]) -> Iterator[Finding]:
    """The details that belong to no fact."""
    for each in mentions:
        if each.kind in DETAIL_CATEGORIES and not each.has_owner and not is_void(each):
            text, category = one_line(each.place.text), DETAIL_CATEGORIES[each.kind]
            yield Finding(text, category, Status.PRESENT, Group.DETAILS, (each.place,))
