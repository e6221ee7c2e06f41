"""What every reader fills: runs of text, headings, list items and tables, in reading order."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntFlag, auto
from typing import NamedTuple

from medlens.documents import limits, notices
from medlens.text import marks
from medlens.text.document import Notice

# "At least a new line" and "a new paragraph". To Python they are white space.
PARAGRAPH, LINE = "\x1c", "\x1d"

# Text that is moved up by hand is a superscript only if it is short, and moved far enough.
LEAST_LIFT = 3  # half points
LONGEST_SUPERSCRIPT = 4


class Look(IntFlag):
    PLAIN = 0
    RAISED = auto()
    STRUCK = auto()
    HIDDEN = auto()
    DOUBTFUL = auto()
    VERBATIM = auto()  # its spaces line up columns


class Place(NamedTuple):
    """As in `structure.Word`."""

    page: int
    left: float
    top: float
    right: float
    bottom: float


class Run(NamedTuple):
    text: str
    look: Look = Look.PLAIN
    place: Place | None = None


class Block(NamedTuple):
    """The start of a list item or, with no marker, of a heading. Level 0 ends either."""

    level: int
    marker: str | None = None


class Slot(NamedTuple):
    """A table's cell, which takes the next free column of its row."""

    flow: "Flow"
    rows: int = 1
    columns: int = 1
    header: bool = False


class Grid(NamedTuple):
    rows: list[list[Slot]]


@dataclass
class Tally:
    """What a flow shares with the flows of its cells."""

    unread: dict[Notice, None] = field(default_factory=dict)
    size: int = 0


class Flow:
    def __init__(self, tally: Tally | None = None) -> None:
        self.pieces: list[Run | Block | Grid] = []
        self.tally = tally or Tally()

    def inner(self) -> "Flow":
        """An empty flow, for a cell or for text that belongs further on."""
        return Flow(self.tally)

    def write(self, text: str | None, look: Look = Look.PLAIN, place: Place | None = None) -> None:
        if not text:
            return
        if text.isspace():
            self.pieces.append(Run(text, look if look == Look.VERBATIM else Look.PLAIN))
            return
        if look and Look.HIDDEN in look:
            self.miss(notices.HIDDEN)
            self.write("" if text == text.strip() else " ")  # its neighbours stay apart
            return
        if look and Look.STRUCK in look:
            self.miss(notices.STRUCK)
        elif look and Look.DOUBTFUL in look:
            self.miss(notices.DOUBTFUL)
        self.tally.size += len(text.strip())
        limits.check_characters(self.tally.size)
        self.pieces.append(Run(text, look, place))

    def miss(self, notice: Notice) -> None:
        self.tally.unread[notice] = None

    def skip(self, notice: Notice) -> None:
        """Something that is drawn here cannot be read, so a mark stands in its place."""
        self.miss(notice)
        self.write(f" {marks.UNREAD} ")

    def box(self, ticked: bool, look: Look = Look.PLAIN) -> None:
        self.write(f" {marks.TICKED if ticked else marks.UNTICKED} ", look)

    @contextmanager
    def block(self, level: int, marker: str | None = None) -> Iterator[None]:
        self.pieces.append(Block(max(level, 1), marker))
        yield
        self.pieces.append(Block(0))

    def table(self, rows: list[list[Slot]]) -> None:
        self.pieces.append(Grid(rows))

    def extend(self, other: "Flow") -> None:
        self.pieces += other.pieces

    def has_text(self) -> bool:
        return any(
            any(slot.flow.has_text() for row in piece.rows for slot in row)
            if isinstance(piece, Grid)
            else isinstance(piece, Run) and not piece.text.isspace()
            for piece in self.pieces
        )
