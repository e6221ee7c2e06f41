"""The one place where a flow becomes a document: its text, and its structure as offsets."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any

from medlens.documents import limits, spans
from medlens.documents.flow import LINE, PARAGRAPH, Block, Flow, Grid, Look, Place, Run
from medlens.text import marks
from medlens.text.document import Document, Notice
from medlens.text.structure import (
    Cell,
    Heading,
    ListItem,
    Stretch,
    Struck,
    Structure,
    Table,
    TickBox,
    Word,
)

_GAP = re.compile(r"\s{2,}|[^\S \t]")
_LINE_BREAK = re.compile(f"[\n{LINE}{PARAGRAPH}]")
_BOX = re.compile(f"[{marks.TICKED}{marks.UNTICKED}☑]")
_RAISED = str.maketrans("0123456789+-−–()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾")
_ON_THE_LINE = re.compile(r"(?i)st|nd|rd|th|[^\w+−–-]*|[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_LONGEST_CELL = 1000  # characters; with a longer one and no header, a table only lays out the page
_DEEPEST_INDENT = 6
_LONGEST_REPEAT = 300  # characters of a cell that are said again in each row that it spans


def written(flow: Flow) -> Document:
    writer = _Writer()
    writer.flow(flow)
    text = "".join(writer.parts)
    boxes = (TickBox(*box.span(), box[0] != marks.UNTICKED) for box in _BOX.finditer(text))
    unread = (Stretch(*mark.span()) for mark in re.finditer(re.escape(marks.UNREAD), text))
    found: dict[str, Any] = {name: tuple(parts) for name, parts in writer.found.items()}
    structure = Structure(**found, boxes=tuple(boxes), unread=tuple(unread))
    return Document(text, unread=tuple(flow.tally.unread), structure=structure)


def joined(parts: Iterable[Document]) -> Document:
    """One document from several, as paragraphs. Their pages are not kept."""
    texts, size, from_picture = [], 0, False
    unread: dict[Notice, None] = {}
    found: dict[str, list[Any]] = {
        each.name: [] for each in fields(Structure) if each.name not in ("pages", "words")
    }
    for part in parts:
        unread |= dict.fromkeys(part.unread)
        if text := part.text.strip():
            for name, stretches in found.items():
                stretches += (_shifted(each, size) for each in getattr(part.structure, name))
            texts.append(text)
            limits.check_characters(size := size + len(text) + len("\n\n"))
            from_picture |= part.from_picture
    structure = Structure(**{name: tuple(stretches) for name, stretches in found.items()})
    text = "\n\n".join(texts)
    return Document(text, unread=tuple(unread), structure=structure, from_picture=from_picture)


def has_words(document: Document) -> bool:
    return bool(document.text.replace(marks.UNREAD, "").strip())


def _shifted(stretch: Any, by: int) -> Any:
    if isinstance(stretch, Table):
        stretch = stretch._replace(cells=tuple(_shifted(cell, by) for cell in stretch.cells))
    return stretch._replace(start=stretch.start + by, end=stretch.end + by)


class _Writer:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.found: dict[str, list[Any]] = {
            name: [] for name in ("headings", "items", "tables", "struck", "doubtful", "words")
        }
        self._size = 0
        self._gap = ""  # white space that is written only if more text follows
        self._cell_start: int | None = None  # within a cell, everything goes on one line
        self._block: Block | None = None
        self._block_start: int | None = None

    def flow(self, flow: Flow) -> None:
        pieces = list(_merged(flow.pieces))
        for number, piece in enumerate(pieces):
            if isinstance(piece, Run):
                if not (piece.look and _is_corrected_letter(pieces, number)):
                    self._run(piece)
            elif isinstance(piece, Block):
                self._end_block()
                self._block = piece if piece.level else None
            else:
                self._grid(piece)

    def _run(self, run: Run) -> None:
        text, look, place = run
        core = text.strip()
        if not self._block or self._block_start is not None:
            self._gap += text[: len(text) - len(text.lstrip())]
        if not core:
            return
        if not look:
            self._words(_GAP.sub(lambda gap: _plain_gap(gap[0]), core), place)
        elif Look.STRUCK in look:
            self._struck(" ".join(core.split()))
        elif Look.DOUBTFUL in look:
            word = core.rstrip(".,;:") or core
            self.found["doubtful"].append(Stretch(*self._words(word + marks.DOUBTFUL, place)))
            self._append(core[len(word) :])
        else:
            self._words(raised(core) if Look.RAISED in look else core, place)
        self._gap += text[len(text.rstrip()) :]

    def _struck(self, words: str) -> None:
        """A line's struck words share one mark."""
        struck = self.found["struck"]
        goes_on = struck and struck[-1].end == self._size and not _LINE_BREAK.search(self._gap)
        if goes_on and len(struck[-1].words) < _LONGEST_CELL:
            struck[-1] = struck[-1]._replace(words=f"{struck[-1].words}{self._gap[:1]}{words}")
            self._gap = ""
        else:
            struck.append(Struck(*self._words(marks.STRUCK), words))

    def _words(self, text: str, place: Place | None = None) -> tuple[int, int]:
        if self._cell_start is not None:
            lines = text.replace(marks.BETWEEN_CELLS, "¦").split("\n")
            *first, last = (" ".join(line.split()) for line in lines if line.strip())
            text = "".join(line + _between_lines(line) for line in first) + last
        self._write_gap()
        if self._block and self._block_start is None:
            if self._block.marker and self._cell_start is None and self._size:
                self._append("  " * (min(self._block.level, _DEEPEST_INDENT) - 1))
            self._block_start = self._size
            is_bullet_in_cell = self._cell_start is not None and self._block.marker == "•"
            if self._block.marker and not is_bullet_in_cell:
                self._append(f"{self._block.marker} ")
        start = self._size
        self._append(text)
        if place:
            self._place(Word(start, self._size, *place))
        return start, self._size

    def _place(self, word: Word) -> None:
        words = self.found["words"]
        if words and words[-1].end == word.start:  # "10", "⁹" and "/L" are one word
            word = word._replace(start=words.pop().start)
        words.append(word)

    def _write_gap(self) -> None:
        gap, self._gap = self._gap, ""
        if not gap or self._size in (0, self._cell_start):
            return
        gap = _plain_gap(gap)
        if self._cell_start is not None:
            gap = _between_lines(self.parts[-1]) if "\n" in gap else " "
        self._append(gap)

    def _append(self, text: str) -> None:
        if text:
            self.parts.append(text)
            self._size += len(text)

    def _end_block(self) -> None:
        block, start = self._block, self._block_start
        if block and start is not None and self._cell_start is None:
            if block.marker is None:
                self.found["headings"].append(Heading(start, self._size, block.level))
            else:
                self.found["items"].append(ListItem(start, self._size, block.level, block.marker))
        self._block = self._block_start = None
        self._gap += LINE

    def _grid(self, grid: Grid) -> None:
        self._end_block()
        cells, height, width = spans.placed(grid)
        if width > 1 and height and self._cell_start is None and not _lays_out_page(grid):
            self._table(cells, height, width)
        else:
            for row in grid.rows:
                for slot in row:
                    self.flow(slot.flow)
                    self._gap += LINE
        self._gap += LINE

    def _table(self, slots: spans.Placed, height: int, width: int) -> None:
        self._write_gap()
        start, cells = self._size, []
        repeats: dict[tuple[int, int], str] = {}
        for row in range(height):
            self._append("\n" if row else "")
            line_start = self._size
            for column in range(width):
                if column:
                    self._append(" " * (self._size > line_start) + marks.BETWEEN_CELLS)
                slot = slots.get((row, column))
                if column and (slot.flow.has_text() if slot else (row, column) in repeats):
                    self._append(" ")
                if slot is None:
                    self._append(repeats.pop((row, column), ""))
                    continue
                first, text = self._size, self._cell(slot.flow)
                cells.append(Cell(first, self._size, row, column, *slot[1:]))
                if 0 < len(text) <= _LONGEST_REPEAT:
                    repeats |= {(row + below, column): text for below in range(1, slot.rows)}
            limits.check_characters(self._size)
        self.found["tables"].append(Table(start, self._size, tuple(cells)))

    def _cell(self, flow: Flow) -> str:
        self._cell_start, first_part = self._size, len(self.parts)
        self.flow(flow)
        self._cell_start, self._gap = None, ""
        return "".join(self.parts[first_part:])


def _merged(pieces: list[Run | Block | Grid]) -> Iterator[Run | Block | Grid]:
    """Word processors cut a run anywhere, and "n" raised beside "d" raised is one superscript."""
    texts: list[str] = []
    look = Look.PLAIN
    for piece in pieces:
        run = piece if isinstance(piece, Run) and piece.place is None else None
        if texts and not (run and run.look == look):
            yield Run("".join(texts), look)
            texts = []
        if run:
            texts.append(run.text)
            look = run.look
        else:
            yield piece
    if texts:
        yield Run("".join(texts), look)


def _is_corrected_letter(pieces: list[Run | Block | Grid], number: int) -> bool:
    """What is struck within a word gets no mark, which would make "no" and "t" of "not"."""
    runs = [each for each in pieces[max(number - 1, 0) : number + 2] if isinstance(each, Run)]
    if len(runs) < 3 or [Look.STRUCK in run.look for run in runs] != [False, True, False]:
        return False
    return (runs[0].text[-1] + runs[1].text + runs[2].text[0]).isalpha()


def _lays_out_page(grid: Grid) -> bool:
    """Letters and e-mails put whole pages in tables that are not meant to be seen."""
    slots = [slot for row in grid.rows for slot in row]
    return not any(slot.header for slot in slots) and any(
        any(isinstance(piece, Grid) for piece in slot.flow.pieces)
        or sum(len(it.text) for it in slot.flow.pieces if isinstance(it, Run)) > _LONGEST_CELL
        for slot in slots
    )


def _plain_gap(gap: str) -> str:
    if gap == " ":
        return gap
    if PARAGRAPH in gap or gap.count("\n") > 1:
        return "\n\n"
    if LINE in gap or "\n" in gap:
        return "\n"
    return "\t" * gap.count("\t") or " "


def _between_lines(before: str) -> str:
    """Within a cell. With only a space, "No fever" would run on into "Cough"."""
    return " " if before.endswith(tuple(".,;:?!")) else "; "


def raised(text: str) -> str:
    if _ON_THE_LINE.fullmatch(text):
        return text
    if all(ord(character) in _RAISED for character in text):
        return text.translate(_RAISED)
    return f"^{text}" if text.isalnum() else f"^({' '.join(text.split())})"
