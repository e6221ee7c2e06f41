"""A page as words and ruled lines. Coordinates run from the top left of the upright page."""

import re
from bisect import bisect
from dataclasses import dataclass, field
from enum import Enum, auto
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
_LEAST_BARE = 0.4
_WIDEST_SPACE = 2.5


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


class Before(Enum):
    """What the file puts before a token."""

    LETTER = auto()  # it goes on a word
    SPACE = auto()
    GAP = auto()  # nothing: it is only drawn further on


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
    before: Before = Before.SPACE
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
    gaps = [(_distance(*pair), pair[1].before) for row in rows for pair in pairwise(row)]
    written = [gap for gap, kind in gaps if kind is Before.SPACE and 0 < gap < _LEAST_GUTTER]
    bare = [gap for gap, kind in gaps if kind is Before.GAP and _TOUCHING < gap < _LEAST_BARE]
    space = median(written or [0])
    gutter = max(_LEAST_GUTTER, 1.6 * space)  # a typewriter's spaces are wide
    # Where spaces are written out, a gap with none in it is more than a space.
    bare_gutter = max(_LEAST_BARE, 1.5 * space) if len(written) > len(bare) else gutter
    return [Line(_parts(row, gutter, bare_gutter)) for row in rows]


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


def _parts(row: list[Token], gutter: float, bare_gutter: float) -> list[Phrase]:
    parts = [[row[0]]]
    gaps = [_distance(*pair) for pair in pairwise(row)]
    for number, (before, token) in enumerate(pairwise(row)):
        least = bare_gutter if token.before is Before.GAP else gutter
        is_one_run = token.order is not None and token.order == before.order
        is_spaced = is_one_run and token.before is Before.SPACE
        if is_spaced or _is_justified(before, token, gaps[max(number - 1, 0) : number + 2]):
            least = _WIDEST_SPACE
        # A bullet or a box belongs with the words after it.
        is_box = before.text in BOXES and not VALUE.match(token.text)
        if before is row[0] and (is_box or MARKER.fullmatch(before.text)):
            least = 4
        if gaps[number] < max(least, 1.5 * is_box):
            parts[-1].append(token)
        else:
            parts.append([token])
    return [Phrase(part) for part in parts]


def _is_justified(before: Token, token: Token, gaps: list[float]) -> bool:
    """The spaces of a justified line are wide, and all alike. `gaps` are this and those beside."""
    own = _distance(before, token)
    is_even = sum(abs(gap - own) < 0.1 * own for gap in gaps) > 1
    is_next = 0 <= (token.order or 0) - (before.order or 0) <= len(before.text) + 2
    are_words = before.text[0].isalpha() and token.text[0].isalpha()
    return is_even and is_next and are_words and (before.text.islower() or token.text.islower())


def _distance(before: Token, token: Token) -> float:
    return (token.left - before.right) / max(before.size, token.size)


def _gap(before: Token, token: Token) -> str:
    gap = _distance(before, token)
    if gap > _WIDEST_SPACE and before.text not in BOXES and not before.text.endswith((":", "?")):
        return "\t"
    if token.before is Before.SPACE or before.loose or token.loose or gap < -0.5:
        return " "
    is_drawn = token.order is not None  # the edges of recognised words are only estimates
    return "" if is_drawn and gap < (_TOUCHING if token.before is Before.GAP else 0.5) else " "
