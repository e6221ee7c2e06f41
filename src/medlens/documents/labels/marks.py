"""What the label formats share: checked offsets, and one name for a category and its status."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from medlens.errors import MedlensError
from medlens.text.labels import Label, Labelled, label
from medlens.text.results import Category, Status

CUE = "cue"
PLAIN = "highlight"

_STATUS_NAMES = {
    Status.PRESENT: "present, affirmed, asserted, positive, pos, not negated",
    Status.ABSENT: "absent, negated, negation, negative, neg, denied, not present, ruled out",
    Status.UNCERTAIN: "uncertain, uncertainty, speculation, speculated, speculative, possible, "
    "probable, suspected, hypothetical, conditional, hedged, unsure, maybe",
}
_STATUSES = {name: status for status, names in _STATUS_NAMES.items() for name in names.split(", ")}


class Mark(NamedTuple):
    """A span or a cue, as a labelling tool knows it."""

    start: int
    end: int
    name: str
    status: str | None = None  # where the tool keeps it apart from the name


def name_of(category: str | None, status: str | None = None) -> str:
    return f"{category or PLAIN}{'' if status in (None, Status.PRESENT) else f'-{status}'}"


_MEANINGS = {name_of(*pair): pair for pair in product([None, *Category], [*Status, None])}


def status_of(name: str, value: str = "") -> Status | None:
    """From a tool's attribute or choice: "Negated", "Negation true", "Polarity NEG"."""
    name, value = (re.sub(r"[\W_]+", " ", each).strip().lower() for each in (name, value))
    name = name.removeprefix("is ").removeprefix("is")
    if value in ("", "true", "yes", "1"):
        return _STATUSES.get(name)
    if value in ("false", "no", "0") and name in _STATUSES:
        return Status.PRESENT if _STATUSES[name] != Status.PRESENT else Status.ABSENT
    return _STATUSES.get(value)


def marks_of(text: Labelled) -> list[Mark]:
    spans = [Mark(span.start, span.end, name_of(*span[2:])) for span in text.spans]
    return spans + [Mark(start, end, CUE) for start, end in text.cues or ()]


@dataclass
class Reading:
    """The reading of one file or folder."""

    renamed: Mapping[str, str]
    unknown: set[str] = field(default_factory=set)  # names that were taken as plain highlights
    ignored: set[str] = field(default_factory=set)  # attributes and choices that are no status
    unlabelled: int = 0  # texts that were passed over
    repeated: int = 0  # annotations that gave way to another of the same text

    def __post_init__(self) -> None:
        for name in self.renamed.values():
            if name not in (*_MEANINGS, CUE, ""):
                raise MedlensError(f"a label cannot become {name!r}; use {', '.join(Category)}")

    def knows(self, name: str) -> bool:
        return name in self.renamed or name.strip().lower() in (*_MEANINGS, CUE)

    def labelled(self, text: str, marks: Iterable[Mark]) -> Labelled:
        spans, cues = [], []
        for start, end, written, status in marks:
            name = self.renamed.get(written, written).strip().lower()
            if name == CUE:
                cues.append(checked(text, start, end))
            elif name:
                category, named = _meaning(name) or (None, None)
                if not _meaning(name):
                    self.unknown.add(written)
                spans.append(label(*checked(text, start, end), category, status or named))
        return Labelled(text, in_order(spans), tuple(sorted(cues)))


def _meaning(name: str) -> tuple[Category | None, Status | None] | None:
    """ "problem-absent" may also be written "Negated problem" or "problem_neg"."""
    if name in _MEANINGS:
        return _MEANINGS[name]
    words = re.findall(r"[^\W_]+", name)
    status = next((_STATUSES[word] for word in words if word in _STATUSES), None)
    category = next((each for each in Category if each in words), None)
    return (category, status) if status else None


def in_order(spans: Iterable[Label]) -> tuple[Label, ...]:
    return tuple(sorted(spans, key=lambda span: span[:2]))


def checked(text: str, start: object, end: object) -> tuple[int, int]:
    """A span's offsets, without the white space that a mouse picks up at its edges."""
    start, end = (int(it) if isinstance(it, float) and it % 1 == 0 else it for it in (start, end))
    if not isinstance(start, int) or not isinstance(end, int):
        raise MedlensError("a span's start and end must be whole numbers")
    if not 0 <= start < end <= len(text):
        raise MedlensError(f"the span {start} to {end} is not within {len(text)} characters")
    if (part := text[start:end]).isspace():
        raise MedlensError(f"the span {start} to {end} holds only white space")
    return end - len(part.lstrip()), start + len(part.rstrip())


def check_quote(covered: str, quote: object, start: int) -> None:
    """Tools count characters in different ways, which the words that they quote give away."""

    def letters(text: str) -> str:
        return "".join(text.replace("\\n", "").split())  # Label Studio spells out a line break

    if isinstance(quote, str) and letters(quote) != letters(covered):
        raise MedlensError(f"the span at {start} quotes other words than its offsets cover")


@contextmanager
def at(*place: object) -> Iterator[None]:
    """Says where a problem lies."""
    try:
        yield
    except MedlensError as error:
        raise MedlensError(f"{', '.join(str(part) for part in place if part)}: {error}") from None
