"""A page as words and ruled lines. Coordinates run from the top left of the upright page."""

import re
from bisect import bisect
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from medlens.documents.flow import Flow, Look, Place
from medlens.text.document import Notice
from medlens.text.marks import TICKED, UNTICKED
from medlens.text.structure import Page

BOXES = (TICKED, UNTICKED)
MARKER = re.compile(r"[•◦▪●○■‣·*–-]|\(?(\d{1,2}|[a-z]|[ivx]{1,4})[.)]")
VALUE = re.compile(rf"[<>≤≥+-]? ?[.,]?\d|[xX✓✔✗½¼{TICKED}{UNTICKED}]$")

# In heights of the text.
_SAME_LINE = 0.3
_TOUCHING = 0.1
_LEAST_GUTTER = 0.7


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom


@dataclass(slots=True)
class Token:
    """A word, or a part of one that looks different from the rest."""

    text: str
    left: float
    right: float
    middle: float  # the height at which a strike would cross it
    size: float
    place: Place | None
    look: Look = Look.PLAIN
    order: int | None = None  # in which it was drawn, where that is known
    spaced: bool | None = True  # from the token before it; None where only their gap can tell
    bold: bool = False
    loose: bool = False  # a form's answer or box, which is only roughly on its line

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


@dataclass
class Sheet:
    page: Page
    tokens: list[Token] = field(default_factory=list)
    rules: list[Rect] = field(default_factory=list)
    turned: list[Token] = field(default_factory=list)  # text that runs another way
    comments: list[str] = field(default_factory=list)
    unread: list[Notice] = field(default_factory=list)


class Phrase:
    """Tokens of one line, from left to right."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.left, self.right = tokens[0].left, max(token.right for token in tokens)
        self.size = sorted(token.size for token in tokens)[len(tokens) // 2]
        self.middle = tokens[len(tokens) // 2].middle
        self.text = " ".join(token.text for token in tokens)

    def write(self, flow: Flow, skip: int = 0) -> None:
        before = None
        for token in self.tokens[skip:]:
            if before:
                flow.write(_gap(before, token))
            flow.write(token.text, token.look, token.place)
            before = token

    def wraps_into(self, below: "Phrase", edge: float) -> bool:
        """Whether the next line's first word had no room on this one."""
        word = below.tokens[0]
        return self.right + self.size / 3 + word.right - word.left > edge


class Line(Phrase):
    """`parts` are its phrases, which gaps wider than a space keep apart."""

    def __init__(self, parts: list[Phrase]) -> None:
        super().__init__([token for part in parts for token in part.tokens])
        self.parts = parts


def lines_of(tokens: list[Token]) -> list[Line]:
    _settle(tokens)
    rows: list[list[Token]] = []
    for token in sorted(tokens, key=lambda token: token.middle):
        if rows and _is_level(rows[-1], token):
            rows[-1].append(token)
        else:
            rows.append([token])
    for row in rows:
        row.sort(key=lambda token: token.left)
    # A typewriter's spaces are wide.
    gaps = ((b.left - a.right) / a.size for row in rows for a, b in pairwise(row))
    space = median([gap for gap in gaps if _TOUCHING < gap < _LEAST_GUTTER] or [0])
    return [Line(_parts(row, max(_LEAST_GUTTER, 1.6 * space))) for row in rows]


def _settle(tokens: list[Token]) -> None:
    """Moves each loose token onto the nearest line of print."""
    middles = sorted(token.middle for token in tokens if not token.loose)
    for token in tokens:
        if token.loose and middles:
            at = bisect(middles, token.middle)
            shift = min((it - token.middle for it in middles[max(at - 1, 0) : at + 1]), key=abs)
            token.middle += shift if abs(shift) < 0.7 * token.size else 0


def _is_level(row: list[Token], token: Token) -> bool:
    near = _SAME_LINE * min(token.size, row[-1].size)
    return token.middle - row[-1].middle <= near and token.middle - row[0].middle <= 2 * near


def _parts(row: list[Token], gutter: float) -> list[Phrase]:
    parts = [[row[0]]]
    for before, token in pairwise(row):
        gap = (token.left - before.right) / max(before.size, token.size)
        # A bullet or a box belongs with the words after it.
        is_box = before.text in BOXES and not VALUE.match(token.text)
        opens_line = before is row[0] and (is_box or MARKER.fullmatch(before.text))
        if gap < (4 if opens_line else 1.5 if is_box else gutter):
            parts[-1].append(token)
        else:
            parts.append([token])
    return [Phrase(part) for part in parts]


def _gap(before: Token, token: Token) -> str:
    gap = (token.left - before.right) / max(before.size, token.size)
    if gap > 2 and before.text not in BOXES and not before.text.endswith((":", "?")):
        return "\t"
    if token.spaced or before.text in BOXES or gap < -0.5:
        return " "
    return "" if gap < (_TOUCHING if token.spaced is None else 0.5) else " "
