"""doccano's offsets, which count UTF-16 units, graphemes or code points as its project was set."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Any

from medlens.documents.labels.marks import Mark
from medlens.errors import MedlensError

Counting = Callable[[str], Iterable[int]]  # for each unit that it counts, its code points

_NEARLY_ALL = 0.9


def utf16(text: str) -> Iterable[int]:
    return (size for character in text for size in ((0, 1) if character > "\uffff" else (1,)))


def _graphemes(text: str) -> Iterable[int]:
    """A line's end is one, even as CR LF."""
    import regex

    return map(len, regex.findall(r"\X", text))


def _code_points(text: str) -> Iterable[int]:
    return [1] * len(text)


def is_mark(mark: Any) -> bool:
    return not isinstance(mark, dict) or "start_offset" in mark


def counting_of(rows: Iterable[tuple[str, list[Any]]]) -> Counting:
    """UTF-16 is doccano's default. Another is taken if it puts more spans' ends between words."""
    fits: Counter[Counting] = Counter(dict.fromkeys((utf16, _graphemes, _code_points), 0))
    ends = 0
    for text, marks in rows:
        if text.isascii() and "\r" not in text:
            continue
        offsets = {counting: _offsets(text, counting) for counting in fits}
        for end in (end for mark in marks for end in _fields(mark)[:2]):
            places = {it: own[end] if 0 <= end < len(own) else None for it, own in offsets.items()}
            if len(set(places.values())) > 1:
                ends += 1
                fits.update(it for it, place in places.items() if _is_word_edge(text, place))
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] >= _NEARLY_ALL * ends else utf16


def marks_of(text: str, marks: list[Any], counting: Counting) -> list[Mark]:
    offsets, found = _offsets(text, counting), []
    for start, end, name in map(_fields, marks):
        if not 0 <= start < end < len(offsets):
            raise MedlensError(f"the span {start} to {end} is not within its text")
        found.append(Mark(offsets[start], offsets[end], name))
    return found


def _fields(mark: Any) -> tuple[int, int, str]:
    if isinstance(mark, dict):
        return mark["start_offset"], mark["end_offset"], mark["label"]
    return mark[0], mark[1], mark[2]


def _offsets(text: str, counting: Counting) -> list[int]:
    return list(accumulate(counting(text), initial=0))


def _is_word_edge(text: str, place: int | None) -> bool:
    if place is None:
        return False
    return text[place - 1 : place].isalnum() != text[place : place + 1].isalnum()
