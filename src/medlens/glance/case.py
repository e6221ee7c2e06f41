"""Walks a conversation, one exchange at a time, and collects its findings."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from medlens.glance import people
from medlens.glance.answers import (
    Answered,
    is_reply,
    read_answer,
    with_exceptions_denied,
)
from medlens.glance.context import leaned_on, quote_endings
from medlens.glance.details import (
    NOT_QUITE,
    Statement,
    describes,
    detail_of,
    statements,
)
from medlens.glance.glance import at_a_glance, group_of
from medlens.glance.people import Owner
from medlens.glance.questions import Question, questions
from medlens.glance.subject import subject_of
from medlens.glance.turns import Turn
from medlens.glance.words import has, only, stems
from medlens.text.document import Message
from medlens.text.findings import Detail, Finding, Place
from medlens.text.results import WITH_STATUS, Category, Cue, Span, Status

_UNSETTLED_BY = {
    Status.ABSENT: r"\bif\b[^,]*",  # "if I had no symptoms"
    Status.PRESENT: rf"{NOT_QUITE}|\byou +(?:say|said|mean(?: by)?),? +",
}


class Case:
    """The findings of a conversation, given each message's spans, the doctor's too."""

    def __init__(self, messages: Sequence[Message], spans: Sequence[Sequence[Span]]) -> None:
        self.turns = [
            Turn(
                number,
                message.text,
                with_exceptions_denied(message.text, [s for s in own if not is_reply(s)]),
            )
            for number, (message, own) in enumerate(zip(messages, spans, strict=True))
        ]
        self._is_patient = [message.role == "patient" for message in messages]
        patient = [turn for turn in self.turns if self._is_patient[turn.number]]
        self._owners = people.owners(self.turns, self._is_patient)
        self.subject = subject_of(patient, self._owners)
        self._first_named = {
            number: owner.place
            for (number, _), owner in reversed(self._owners.items())
            if owner and owner.place and owner.place.message == number
        }
        self._names: dict[str, str] = {people.WRITER.key: "the writer"}
        self.replies: dict[int, Span] = {}  # the bare answers to highlight, by message
        found: list[Finding] = []
        for asked, answer in self._exchanges():
            found += self._read(asked, answer)
            for turn in answer:
                quote_endings(found, self.turns, turn, asked)
        self.findings = at_a_glance(found)

    def _exchanges(self) -> Iterator[tuple[list[Question], list[Turn]]]:
        asked: list[Question] = []
        for is_patient, group in groupby(self.turns, lambda turn: self._is_patient[turn.number]):
            turns = list(group)
            if is_patient:
                yield asked, turns
            asked = [] if is_patient else questions(turns)
        yield asked, []

    def _read(self, asked: list[Question], answer: list[Turn]) -> Iterator[Finding]:
        loose: list[tuple[Turn, Span]] = []
        found: list[Finding] = []
        for turn in answer:
            said, orphans = statements(turn)
            if found and orphans:  # "it's gone now", sent as a message of its own
                mention, quotes = found[-1].mentions[0], found[-1].quotes
                added = (self.turns[mention.message].clause(mention), turn.clause(*orphans))
                found[-1] = found[-1]._replace(quotes=quotes + added)
            else:
                loose += [(turn, span) for span in orphans]
            found += [self._stated(turn, statement, asked) for statement in said]

        answers = list(read_answer(asked, answer))
        for answered in answers:
            # "Is it sharp?" is worth listing only with its answer.
            if answered.status or answered.topic.span.category in WITH_STATUS:
                yield self._answered(answered, asked[-1], answer)
        yield from found
        last = asked[-1] if asked else None
        if last and len(last.given) == 1 and not answers and not found:
            yield from self._about_what_was_given(last, answer, loose)
        elif not answers:
            yield from self._loose(last, loose)

    def _stated(self, turn: Turn, statement: Statement, asked: list[Question]) -> Finding:
        span, clause = statement.span, turn.clause(statement.span)
        # A finding may be wider than its span, as "other pain" is.
        owner = self._owners[turn.number, (turn.span_at(span.end - 1) or span).start]
        about = next((question.about for question in reversed(asked) if question.about), None)
        quotes = [*statement.quotes, *leaned_on(turn, span, asked)]
        if about and not owner:
            quotes += [asked[-1].place, clause]

        category, status = span.category, span.status
        if category == Category.MEDICATION and _is_allergen(turn, span, asked):
            category = Category.ALLERGY
            quotes += [clause, *(question.place for question in asked[-1:])]
        if status in _UNSETTLED_BY and turn.follows(_UNSETTLED_BY[status], span):
            status = Status.UNCERTAIN
            quotes.append(clause)
        if self._name(owner or about):
            quotes.append(clause)
        elif not owner and (named := self._first_named.get(turn.number)):  # is it theirs, or not?
            quotes += [clause, turn.clause(named)]
        details = statement.details
        if sites := _sites_asked(turn, span, asked):
            details = sites + details
            quotes += [asked[-1].place, clause]
        span = span._replace(category=category)
        cue = span.cue and turn.place_of(span.cue)
        return self._finding(turn.number, span, status, owner or about, details, quotes, cue)

    def _answered(self, answered: Answered, last: Question, answer: list[Turn]) -> Finding:
        question, (span, details, _), status, reply = answered
        cue = reply.place if reply and status == Status.ABSENT and reply.kind == "no" else None
        if reply and (cue or status == Status.PRESENT):
            self._highlight(reply.place, span.category, status or Status.PRESENT, cue)
        quotes = [question.place, last.place, *(turn.opening() for turn in answer[:3])]
        details = details if status else []
        return self._finding(
            question.place.message, span, status, question.about, details, quotes, cue
        )

    def _about_what_was_given(
        self, question: Question, answer: list[Turn], loose: list[tuple[Turn, Span]]
    ) -> Iterator[Finding]:
        """The answer to "how long have you had the cough?" or "did the tablets help?"."""
        span, own, _ = question.given[0]
        if not loose and (question.is_open or has("generic_problem", span.text)):
            return
        plain = question.is_open and all(turn.is_plain for turn in answer)
        details = [
            detail_of(*each) for each in loose if plain and describes(each[1], span.category)
        ]
        quotes = [question.place, *(turn.opening() for turn in answer[:3])]
        status = Status.PRESENT if details else None
        yield self._finding(
            question.place.message, span, status, question.about, details and own + details, quotes
        )

    def _loose(
        self, question: Question | None, loose: list[tuple[Turn, Span]]
    ) -> Iterator[Finding]:
        """An answer's details that belong to no one finding, together, with their question."""
        if loose:
            (turn, span), *rest = loose
            quotes = [question.place] if question else []
            quotes += [each.clause(detail) for each, detail in loose]
            owner = self._owners[turn.number, span.start]
            details = [detail_of(*each) for each in rest]
            yield self._finding(turn.number, span, span.status, owner, details, quotes)

    def _finding(
        self,
        message: int,
        span: Span,
        status: Status | None,
        owner: Owner | None,
        details: list[Detail],
        quotes: list[Place],
        cue: Place | None = None,
    ) -> Finding:
        person = self._name(owner)
        group = group_of(span.category, status, person)
        mentions = (self.turns[message].place_of(span),)
        shown = status or Status.UNCERTAIN
        return Finding(
            span.text,
            span.category,
            shown,
            group,
            mentions,
            tuple(details),
            cue,
            person,
            tuple(quotes),
        )

    def _highlight(
        self, place: Place, category: Category, status: Status, cue: Place | None
    ) -> None:
        spans = self.turns[place.message].spans
        if all(span.end <= place.start or place.end <= span.start for span in spans):
            self.replies[place.message] = Span(
                *place[1:], category, status, 1.0, cue and Cue(*cue[1:])
            )

    def _name(self, owner: Owner | None) -> str | None:
        """What to call a finding's owner; None for the person asked about."""
        if owner is None or owner.key == self.subject.key:
            return None
        return self._names.setdefault(owner.key, owner.place.text if owner.place else "")


def _sites_asked(turn: Turn, span: Span, asked: list[Question]) -> list[Detail]:
    """After "Any blood in your stool?", "no blood" is about the stool, unless it names a site."""
    topics = [topic for question in asked[-1:] for topic in question.topics]
    same = [topic for topic in topics if stems(topic.span.text) == stems(span.text)]
    if len(same) != 1 or any(each.category == Category.ANATOMY for each in turn.spans):
        return []
    return [detail for detail in same[0].details if detail.kind == "site"]


def _is_allergen(turn: Turn, drug: Span, asked: list[Question]) -> bool:
    """Whether a drug is an allergy: after "Any allergies?", or in "allergic to X and Y"."""
    start = turn.sentence_at(drug.start)[0]
    allergies = [
        span
        for span in turn.spans
        if span.category == Category.ALLERGY and start <= span.start < drug.start
    ]
    if allergies:
        between = turn.text[allergies[-1].end : drug.start]
        return (
            allergies[-1].status == drug.status
            and only("listing", between)
            and has("listing", between)
        )
    # "Any medicines or allergies?" may be answered with either.
    is_asked = any(
        has("allergy", question.place.text) and not has("medicines_too", question.place.text)
        for question in asked[-1:]
    )
    return is_asked and not has("taking", turn.clause(drug).text)
