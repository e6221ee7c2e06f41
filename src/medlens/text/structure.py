"""How a document was laid out, as offsets into its text. Each tuple is in the order of the text."""

from dataclasses import dataclass
from typing import NamedTuple


class Heading(NamedTuple):
    start: int
    end: int
    level: int  # from 1


class ListItem(NamedTuple):
    """The stretch begins with the marker, and stops before any list that is nested in it."""

    start: int
    end: int
    level: int  # from 1
    marker: str  # as drawn: "•", "2.", "(b)", "☐"


class Cell(NamedTuple):
    start: int
    end: int  # the same as `start`, if it is empty
    row: int  # from 0
    column: int
    rows: int  # that it spans
    columns: int
    header: bool


class Table(NamedTuple):
    """The cells cover the grid exactly once. Any text between them is for plain text alone."""

    start: int
    end: int
    cells: tuple[Cell, ...]


class TickBox(NamedTuple):
    start: int
    end: int
    ticked: bool


class Struck(NamedTuple):
    """The stretch is the mark that stands in the text; `words` are what was struck out."""

    start: int
    end: int
    words: str


class Stretch(NamedTuple):
    start: int
    end: int


class Page(NamedTuple):
    """A page as it is shown, upright: in points for a PDF, and in pixels for a picture."""

    width: float
    height: float
    from_picture: bool = False
    turn: int = 0  # degrees clockwise that set it upright, beyond any turn that the file states


class Word(NamedTuple):
    """Where a word stands, in fractions of its page's width and height from the top left."""

    start: int
    end: int
    page: int  # an index into `pages`
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Structure:
    """Whatever is in no heading, item or table is ordinary lines of text."""

    headings: tuple[Heading, ...] = ()
    items: tuple[ListItem, ...] = ()
    tables: tuple[Table, ...] = ()  # never nested
    boxes: tuple[TickBox, ...] = ()
    struck: tuple[Struck, ...] = ()
    unread: tuple[Stretch, ...] = ()  # the marks that stand for what could not be read
    doubtful: tuple[Stretch, ...] = ()  # words that may be misread, each with its mark
    # Only where the file is itself a PDF or a picture.
    pages: tuple[Page, ...] = ()
    words: tuple[Word, ...] = ()
