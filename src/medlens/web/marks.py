"""Which words of a message a page emphasises, and how much.

Read alone, the emphasised words must be true. So a mark carries its state as a label, and a word
that only means something beside another, such as a "no", is hidden along with that other.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from medlens.glance.merging import DETAIL_CATEGORIES
from medlens.render.wording import STATUS_WORDS
from medlens.text.findings import Alert, Conversation, Finding, Group, Place
from medlens.text.results import Category, Highlights, Span, Status

_FILLED = (Category.PROBLEM, Category.MEDICATION, Category.ALLERGY)
_NAMED_IN_AN_ANSWER = 3


@dataclass(frozen=True)
class Mark:
    start: int
    end: int
    category: str | None = None  # or "alert"; a cue has none
    status: Status = Status.PRESENT
    label: str = ""
    # Faint words are no part of the glance, and may have been taken back. Skim dims them.
    weight: Literal["filled", "quiet", "faint"] = "quiet"
    answer: bool = False  # it is its own "no": struck through, it would read as yes
    of: tuple[str, ...] = ()  # it is hidden when all of these categories are


def marks_of_text(result: Highlights) -> list[Mark]:
    cues = (
        Mark(span.cue.start, span.cue.end, of=(span.category,)) for span in result.spans if span.cue
    )
    return _apart([*map(_of_span, result.spans), *cues])


def marks_of_chat(chat: Conversation) -> list[list[Mark]]:
    """For each message. Findings outrank its own highlights, which know nothing of the rest."""
    alerts: list[list[Alert]] = [[] for _ in chat.messages]
    for alert in chat.alerts:
        alerts[alert.message].append(alert)
    ranked: list[list[Mark]] = [[] for _ in chat.messages]
    facts = [each for each in chat.findings if each.group != Group.DETAILS]
    for message, mark in (
        *(each for fact in facts for each in _mentions(fact, chat.roles)),
        *_denials(facts, alerts),
        *(each for fact in facts for each in _details(fact)),
    ):
        ranked[message].append(mark)
    if subject := chat.subject:
        ranked[subject.message].append(Mark(subject.start, subject.end, Category.BACKGROUND))
    marks = []
    for result, urgent, known in zip(chat.messages, alerts, ranked, strict=True):
        faint = (replace(_of_span(span), weight="faint") for span in result.spans)
        marks.append(_apart([*_alerts(urgent, known), *known, *faint]))
    return marks


def _of_span(span: Span) -> Mark:
    is_answer = bool(span.cue and span.cue[:2] == span[:2])
    label = "" if is_answer else STATUS_WORDS.get(span.status, "")
    mark = Mark(span.start, span.end, span.category, span.status, label, answer=is_answer)
    return replace(mark, weight="filled") if span.category in _FILLED else mark


def _mentions(fact: Finding, roles: Sequence[str]) -> Iterator[tuple[int, Mark]]:
    """The patient's own words, or else those of the question that they answered."""
    is_filled = fact.category in _FILLED and not (fact.past or fact.person)
    own = [place for place in fact.mentions if roles[place.message] == "patient"]
    for place in own or fact.mentions:
        is_answer = place == fact.cue
        label = "" if is_answer else _label(fact, place)
        mark = Mark(place.start, place.end, fact.category, fact.status, label, answer=is_answer)
        yield place.message, replace(mark, weight="filled") if is_filled else mark


def _label(fact: Finding, place: Place) -> str:
    is_open = fact.group == Group.UNANSWERED
    is_allergen = fact.category == Category.ALLERGY and "allerg" not in place.text.lower()
    # Where a "no" is the complaint, the finding reads "able to stand? no".
    lack = "" if "? " in place.text else fact.text.partition("? ")[2]
    parts = (
        fact.person,
        "allergy" * is_allergen,
        "past" * fact.past,
        lack,
        "no clear answer" if is_open else STATUS_WORDS.get(fact.status),
    )
    return ", ".join(filter(None, parts))


def _denials(facts: Iterable[Finding], alerts: Sequence[list[Alert]]) -> Iterator[tuple[int, Mark]]:
    denied: dict[Place, list[Finding]] = {}
    for fact in facts:
        if fact.cue:
            denied.setdefault(fact.cue, []).append(fact)
    for cue, owners in denied.items():
        following = [
            place
            for fact in owners
            for place in fact.mentions
            if place.message == cue.message and place.start >= cue.end
        ]
        mark = Mark(cue.start, cue.end, of=tuple(fact.category for fact in owners))
        if any(_overlap(place, alert) for place in following for alert in alerts[cue.message]):
            mark = replace(mark, of=())  # an alert is never hidden
        elif not following:  # it would seem to deny whatever is emphasised next
            names = [fact.text for fact in owners]
            named = names[:_NAMED_IN_AN_ANSWER] + ["…"] * (len(names) > _NAMED_IN_AN_ANSWER)
            mark = replace(mark, label=f"to {', '.join(named)}")
        yield cue.message, mark


def _details(fact: Finding) -> Iterator[tuple[int, Mark]]:
    # The severity or result of a denied fact, or of someone else's, could pass for the patient's.
    is_own = fact.status != Status.ABSENT and not fact.person
    for detail in fact.details:
        mark = Mark(detail.start, detail.end, DETAIL_CATEGORIES[detail.kind], of=(fact.category,))
        if detail.kind == "reaction":
            mark = replace(mark, category=fact.category, label="reaction")
        is_emphasised = is_own or detail.kind in ("site", "time")
        yield detail.message, mark if is_emphasised else replace(mark, weight="faint")


def _alerts(alerts: Iterable[Alert], marks: Sequence[Mark]) -> list[Mark]:
    """Each is emphasised whole, with any mark that it cuts. Those that overlap become one."""
    joined: list[Mark] = []
    for alert in sorted(alerts):
        covered: list[Alert | Mark] = [alert, *(each for each in marks if _overlap(each, alert))]
        start, end = min(each.start for each in covered), max(each.end for each in covered)
        if joined and start < joined[-1].end:
            before = joined.pop()
            start, end = before.start, max(before.end, end)
        joined.append(Mark(start, end, "alert", label="read first", weight="filled"))
    return joined


def _overlap(one: Mark | Place, other: Alert) -> bool:
    return one.start < other.end and other.start < one.end


def _apart(ranked: Iterable[Mark]) -> list[Mark]:
    """In text order, without those that overlap an earlier one. Equal places share their owners."""
    kept: dict[tuple[int, int], Mark] = {}
    covered: set[int] = set()
    for mark in ranked:
        place = (mark.start, mark.end)
        if covered.isdisjoint(range(*place)):
            covered.update(range(*place))
            kept[place] = mark
        elif (same := kept.get(place)) and same.of and mark.category == same.category:
            kept[place] = replace(same, of=tuple(dict.fromkeys(same.of + mark.of)))
    return [kept[place] for place in sorted(kept)]
