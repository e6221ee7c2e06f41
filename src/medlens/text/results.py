"""What the two jobs return. Offsets count code points, end exclusive.

JSON, the OpenAPI description and the Parquet schema follow these types: see `shapes`.
"""

from array import array
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any, NamedTuple

from medlens.text.shapes import About, to_dict
from medlens.text.tokens import is_word, tokenize

Start = Annotated[int, About(minimum=0)]
End = Annotated[int, About("Exclusive", minimum=0)]


class Category(StrEnum):
    PROBLEM = "problem"
    ALLERGY = "allergy"
    ANATOMY = "anatomy"
    MEDICATION = "medication"
    DOSE = "dose"
    PROCEDURE = "procedure"
    MEASUREMENT = "measurement"
    TIME = "time"
    BACKGROUND = "background"
    SEVERITY = "severity"


class Status(StrEnum):
    PRESENT = "present"
    ABSENT = "absent"
    UNCERTAIN = "uncertain"


# Only these can be denied or doubted; a span of any other category is always present.
WITH_STATUS = frozenset(
    {Category.PROBLEM, Category.ALLERGY, Category.MEDICATION, Category.PROCEDURE}
    | {Category.BACKGROUND}
)


class Cue(NamedTuple):
    """The word that denies or doubts a span."""

    start: Start
    end: End
    text: str


class Span(NamedTuple):
    start: Start
    end: End
    text: str
    category: Category
    status: Status
    score: Annotated[float, About(minimum=0, maximum=1)]
    cue: Annotated[Cue | None, About("The word that denies or doubts the span")] = None

    def to_dict(self) -> dict[str, Any]:
        return to_dict(self)


class Word(NamedTuple):
    start: Start
    end: End
    score: float


@dataclass(frozen=True)
class Highlights:
    text: str
    language: str
    spans: tuple[Span, ...]
    # One 32-bit float per token; empty for a text that was not analysed, such as a doctor's turn.
    token_scores: bytes = field(default=b"", repr=False)

    def to_dict(self) -> dict[str, Any]:
        return to_dict(self)

    @cached_property
    def words(self) -> tuple[Word, ...]:
        """Every word with its score, from 0 to 1."""
        tokens = tokenize(self.text)
        scores = array("f", self.token_scores or bytes(4 * len(tokens.texts)))
        return tuple(
            Word(start, end, score)
            for token, start, end, score in zip(*tokens, scores, strict=True)
            if is_word(token)
        )


class Suggestion(NamedTuple):
    """A lay wording. `source` says where it came from."""

    text: str
    source: str
    score: float


class Sense(NamedTuple):
    """One possible meaning of an ambiguous term."""

    text: str
    expansion: str | None = None


class Term(NamedTuple):
    start: Start
    end: End
    text: str
    difficulty: float
    suggestions: Annotated[tuple[Suggestion, ...], About("Best first")] = ()
    expansion: str | None = None
    definition: str | None = None
    senses: Annotated[tuple[Sense, ...], About("Its meanings, if context does not decide")] = ()

    def to_dict(self) -> dict[str, Any]:
        return to_dict(self)


class Position(StrEnum):
    BELOW = "below"
    WITHIN = "within"
    ABOVE = "above"


class Reading(NamedTuple):
    """A lab result or vital sign's value. `test`, `unit`, `range` and `flag` are as printed."""

    start: int
    end: int
    text: str
    test: str
    unit: str | None = None
    range: str | None = None
    flag: str | None = None
    position: Position | None = None  # against the report's own range or flag
    plain: str | None = None  # where it stands, in words; None where the report does not say
    measures: str | None = None  # what the test measures

    def to_dict(self) -> dict[str, Any]:
        return to_dict(self)


class Direction(NamedTuple):
    """A medicine's instruction, every word of which is carried by one plain sentence."""

    start: int
    end: int
    text: str
    plain: str

    def to_dict(self) -> dict[str, Any]:
        return to_dict(self)


@dataclass(frozen=True)
class Explanation:
    text: str
    language: str
    terms: tuple[Term, ...]
    # False where the text is in a language that has no glossary, and so has no terms.
    supported: bool = True
    readings: tuple[Reading, ...] = ()
    directions: tuple[Direction, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return to_dict(self)
