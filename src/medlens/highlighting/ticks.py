"""On a form, the ticks decide a span's status, and not the words Yes and No beside them."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from medlens.text.forms import Answer, Said
from medlens.text.results import WITH_STATUS, Cue, Span, Status


def as_answered(text: str, spans: list[Span], answers: list[Answer]) -> Iterator[Span]:
    """An unticked label is not highlighted, and nor is the site or time of a denied one."""
    labels = [answer.start for answer in answers]
    printed = bytearray(len(text))  # the words that are on the form, whatever the patient answers
    for answer in answers:
        unticked = [answer[:2]] if answer.said == Said.NOTHING else []
        for start, end in (answer.options, *unticked):
            printed[start:end] = b"\1" * (end - start)
    for span in spans:
        # A span that runs over a box may hold labels with different answers.
        pieces = _pieces(text, span, printed) if any(printed[span.start : span.end]) else [span]
        for piece in pieces:
            if piece.cue and printed[piece.cue.start]:
                piece = piece._replace(status=Status.PRESENT, cue=None)
            own = _label_of(piece.start, answers, labels)
            if own is None:
                yield piece
            elif own.said == Said.YES or piece.category in WITH_STATUS:
                yield _answered(text, piece, own)


def _label_of(place: int, answers: list[Answer], starts: list[int]) -> Answer | None:
    before = bisect_right(starts, place)
    return answers[before - 1] if before and place < answers[before - 1].end else None


def _pieces(text: str, span: Span, printed: bytearray) -> list[Span]:
    shown = "".join("\n" if printed[place] else text[place] for place in range(*span[:2]))
    places = (
        (span.start + piece.start(), span.start + piece.end())
        for piece in re.finditer(r"\w(?:[^\r\n|]*\w)?", shown)
    )
    return [span._replace(start=start, end=end, text=text[start:end]) for start, end in places]


def _answered(text: str, span: Span, answer: Answer) -> Span:
    has_own_cue = span.cue is not None and answer.start <= span.cue.start < answer.end
    is_worded_as_denial = has_own_cue and span.status == Status.ABSENT  # "☒ No known allergies"
    if answer.said == Said.YES:
        # "Do you smoke?" is settled by its Yes, but "☒ Possible pregnancy" is not.
        stands = is_worded_as_denial or (has_own_cue and answer.mark == answer.options)
        return span if stands else span._replace(status=Status.PRESENT, cue=None)
    start, end = answer.mark
    denies = answer.said == Said.NO and not is_worded_as_denial
    status = Status.ABSENT if denies else Status.UNCERTAIN
    return span._replace(status=status, cue=Cue(start, end, text[start:end]))
