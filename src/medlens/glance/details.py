"""Gives each finding of one message its own site, severity, time, dose and result."""

from collections.abc import Iterator
from typing import NamedTuple

from medlens.glance.people import is_person
from medlens.glance.turns import Turn
from medlens.glance.words import has, only, pattern
from medlens.text.findings import Detail, Place
from medlens.text.results import WITH_STATUS, Category, Span, Status

# What each category of detail is called, and what it can describe.
_KINDS = {
    Category.ANATOMY: ("site", {Category.PROBLEM, Category.PROCEDURE}),
    Category.SEVERITY: ("severity", {Category.PROBLEM, Category.MEDICATION, Category.PROCEDURE}),
    Category.TIME: ("time", WITH_STATUS),
    Category.DOSE: ("dose", {Category.MEDICATION}),
    Category.MEASUREMENT: ("result", {Category.PROCEDURE, Category.PROBLEM}),
}
# What the model may miss before a span that it takes for present: "not a very big drinker".
NOT_QUITE = r"\b(?:not|\w+n't),? +(?:(?:an?|very|really|much|of|too|that) +)+"
_NOT_NOW = r"(?P<words><<not_now>>) +(?:(?:my|an?|the) +)?"


class Statement(NamedTuple):
    span: Span
    details: list[Detail]
    quotes: list[Place]


def detail_of(turn: Turn, span: Span) -> Detail:
    return Detail(*turn.place_of(span), _KINDS[span.category][0])


def describes(detail: Span, finding: Category) -> bool:
    return finding in _KINDS[detail.category][1]


def statements(turn: Turn) -> tuple[list[Statement], list[Span]]:
    """A message's findings, and the details that came before any finding."""
    found: list[Statement] = []
    orphans: list[Span] = []
    for spans in _by_sentence(turn):
        own = {span: Statement(span, [], []) for span in spans if span.category in WITH_STATUS}
        owners = _link(turn, spans)
        for span in spans:
            if span in own:
                continue
            if span in owners:
                own[owners[span]].details.append(detail_of(turn, span))
            elif own:  # unsure: each finding that it may belong to shows the sentence
                near = [each for each in own.values() if describes(span, each.span.category)]
                for each in near or own.values():
                    each.quotes.append(turn.clause(each.span, span))
            elif found:
                last = next(
                    (each for each in reversed(found) if describes(span, each.span.category)),
                    found[-1],
                )
                last.quotes.extend([turn.clause(last.span), turn.clause(span)])
                if has("correction", turn.clause(span).text):
                    last.details.clear()
            else:
                orphans.append(span)
        for each in own.values():
            if each.span.status == Status.PRESENT and (past := turn.follows(_NOT_NOW, each.span)):
                each.details.insert(0, Detail(*turn.place(*past.span("words")), "time"))
            if _needs_its_clause(turn, each, spans):
                each.quotes.append(turn.clause(each.span, each.span.cue))
        found += own.values()
    return found, orphans


def _by_sentence(turn: Turn) -> Iterator[list[Span]]:
    groups: dict[tuple[int, int], list[Span]] = {}
    for span in _joined(turn):
        if span.category not in WITH_STATUS or not (
            is_person(span) or only("contentless", span.text)
        ):
            groups.setdefault(turn.sentence_at(span.start), []).append(span)
    return iter(groups.values())


def _joined(turn: Turn) -> list[Span]:
    """The spans, made whole: "used to" joins the next one, and "no other pain" keeps "other"."""
    spans: list[Span] = []
    for span in turn.spans:
        last = spans[-1] if spans else None
        if span.status == Status.ABSENT and (other := turn.follows(r"\bother +", span)):
            span = span._replace(start=other.start(), text=turn.text[other.start() : span.end])
        if (
            last
            and (last.category, last.status) == (span.category, span.status)
            and pattern(r"\b(?:to|at|on|in|of) +$").search(turn.text, last.start, span.start)
            and not turn.text[last.end : span.start].strip()
        ):
            spans[-1] = last._replace(end=span.end, text=turn.text[last.start : span.end])
        else:
            spans.append(span)
    return spans


def _link(turn: Turn, spans: list[Span]) -> dict[Span, Span]:
    """The finding of each detail that touches just one, across nothing but linking words."""
    behind, ahead = _chains(turn, spans), _chains(turn, spans[::-1])
    owners = {}
    for span in behind.keys() | ahead.keys():
        rivals = sorted(filter(None, (behind.get(span), ahead.get(span))), key=lambda each: each[0])
        # Between two findings, a detail goes only to one that is clearly the closer.
        if len(rivals) == 1 or rivals[0][0] < rivals[1][0] - 1:
            owners[span] = rivals[0][1]
    return owners


def _chains(turn: Turn, spans: list[Span]) -> dict[Span, tuple[int, Span]]:
    """Each detail that follows on from a finding in this order, with how loosely it does."""
    chains: dict[Span, tuple[int, Span]] = {}
    finding, previous, looseness = None, None, 0
    for span in spans:
        if span.category in WITH_STATUS:
            # "If the implant has not worked" does not say that it has not.
            finding, looseness = None if turn.follows(r"\bif +(?:\w+ +)?", span) else span, 0
        elif finding and previous:
            forward = previous.start < span.start
            gap = turn.fluent[min(previous.end, span.end) : max(previous.start, span.start)]
            if span.category == previous.category:  # "arms and legs"
                gap = pattern(r"\b(?:and|or)\b|,").sub("", gap)
            # Only after a finding do details trail on in a list: "pain, sharp, 3 days".
            stops = "[;.]" if forward and finding.status == Status.PRESENT else "[;.,]"
            fits = describes(span, finding.category) and only("linking", gap)
            if fits and not pattern(stops).search(gap) and not turn.follows(NOT_QUITE, span):
                looseness += 3 * gap.count(",") + bool(gap.strip(" ,:-"))
                chains[span] = looseness, finding
            else:
                finding = None
        previous = span
    return chains


def _needs_its_clause(turn: Turn, statement: Statement, spans: list[Span]) -> bool:
    """Whether the words around a finding could change what its name and details say."""
    span = statement.span
    clause = turn.clause(span, span.cue)
    if span.status == Status.UNCERTAIN:
        return True
    # "No pain or swelling in my knee" does not deny all pain.
    if span.status == Status.ABSENT and any(
        each.start > span.start
        and each.category in _KINDS
        and detail_of(turn, each) not in statement.details
        for each in spans
    ):
        return True
    words = "plain_denial" if span.status == Status.ABSENT else "plain"
    return not only(words, turn.unmarked(spans, clause.start, clause.end))
