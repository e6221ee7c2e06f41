"""What must be read with a finding, beyond its own sentence."""

from collections.abc import Iterator, Sequence

from medlens.glance.questions import Question
from medlens.glance.turns import Turn
from medlens.glance.words import has
from medlens.text.findings import Finding, Place
from medlens.text.results import WITH_STATUS, Category, Span, Status

_OPENING = 12  # characters, within which a sentence is the start of its message
_FRAGMENT = 7  # words, under which a sentence leans on the one before it
_SHORT = 160  # characters, up to which a message can be read at a glance itself
_RECENT = 6  # messages, over which "they ran out" may reach back


def leaned_on(turn: Turn, span: Span, asked: Sequence[Question]) -> Iterator[Place]:
    """The sentence or the question before a finding, with its own, where it depends on them."""
    clause = turn.clause(span)
    is_fragment = len(clause.text.split()) < _FRAGMENT and not span.cue
    is_fragment = is_fragment and not has("writer", clause.text) and not has("taking", clause.text)
    if not turn.is_plain and (is_fragment or len(turn.text) > _SHORT):
        yield clause
        if is_fragment and clause.start > _OPENING:
            yield turn.place(*turn.sentence_at(turn.sentence_at(span.start)[0] - 1))
    for question in (each for each in asked[-1:] if not has("greeting", each.place.text)):
        is_specific = question.topics or question.given or not has("writer", clause.text)
        opens = clause.start <= _OPENING and is_specific
        # "No blood" is denied only where the doctor asked, and "I drink a lot" may be of water.
        if opens or span.status == Status.ABSENT or span.category == Category.BACKGROUND:
            yield from (question.place, clause)


def quote_endings(
    findings: list[Finding], turns: Sequence[Turn], turn: Turn, asked: Sequence[Question]
) -> None:
    """Quotes a turn's "fine now" or "they ran out" under the findings that it may be about."""
    named = {turn.sentence_at(span.start) for span in turn.spans if span.category in WITH_STATUS}
    # After "Do you take thyroxine?", "not any more" is not about the illness.
    topics = {each.span.category for question in asked for each in question.topics + question.given}
    for sentence in (turn.place(*each) for each in turn.sentences if each not in named):
        for words, category in (("given_up", Category.MEDICATION), ("over", Category.PROBLEM)):
            fits = has(words, sentence.text) and (not topics or category in topics)
            recent = _before(findings, sentence, category) if fits else []
            # Several medicines run out together, but "it" is the last problem.
            for number in recent if category == Category.MEDICATION else recent[:1]:
                finding = findings[number]
                own = turns[finding.mentions[0].message].clause(finding.mentions[0])
                findings[number] = finding._replace(quotes=(*finding.quotes, own, sentence))


def _before(findings: Sequence[Finding], place: Place, category: Category) -> list[int]:
    """The recent findings of a category that were stated before a place, latest first."""
    numbers = []
    for number in reversed(range(max(0, len(findings) - 50), len(findings))):
        finding, said = findings[number], findings[number].mentions[0]
        is_recent = place.message - said.message <= _RECENT and said < place
        if is_recent and (finding.category, finding.status) == (category, Status.PRESENT):
            numbers.append(number)
    return numbers
