"""Whom a conversation is about."""

from collections.abc import Iterator, Sequence

from medlens.glance.people import WRITER, Owner, Owners
from medlens.glance.turns import Turn
from medlens.glance.words import has, stems
from medlens.text.results import Category, Span, Status

_LETTER = 25  # words, from which a message may open with a title or a general question


def subject_of(turns: Sequence[Turn], owners: Owners) -> Owner:
    """The person asked about: whoever has the first problem, unless the writer has their own."""
    said = [each for turn in turns for each in _telling(turn, owners)]
    problems = [(owner, span) for owner, span in said if span.category == Category.PROBLEM]
    stated = [(owner, span) for owner, span in problems if span.status != Status.UNCERTAIN]
    ill = [owner for owner, _ in stated or problems or said]
    first = ill[0] if ill else None
    if first is None or not first.key or has("somebody", first.key) or first.key == "family":
        return WRITER
    # Someone who tells of a contact's illness and then of their own is asking about themselves.
    theirs = sum(owner.key == first.key for owner in ill if owner)
    return first if theirs > 2 * sum(owner == WRITER for owner, _ in problems or said) else WRITER


def _telling(turn: Turn, owners: Owners) -> Iterator[tuple[Owner | None, Span]]:
    """The spans that show who is ill: not the writer's worry, nor the title of a letter."""
    owned = [(owners[turn.number, span.start], span) for span in turn.spans]
    others = [span for owner, span in owned if owner and owner.key]
    if others and has("in_comparison", turn.clause(others[0]).text):
        others = []
    is_letter = others and len(turn.text.split()) >= _LETTER
    repeated = {stems(span.text) for span in others}
    dated = {turn.sentence_at(span.start) for span in turn.spans if span.category == Category.TIME}
    for owner, span in owned:
        is_title = not owner and (is_letter or stems(span.text) in repeated)
        is_title = is_title and turn.sentence_at(span.start) not in dated
        if not is_title and not (owner == WRITER and has("worry", span.text)):
            yield owner, span
