"""A whole note as blocks of lines, each line with the meanings that stand beside or below it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from medlens.render import wording
from medlens.text.results import Direction, Explanation, Reading, Term
from medlens.text.sentences import one_line, sentences
from medlens.text.structure import Cell, Structure

Kind = Literal["text", "heading", "item", "columns", "table"]

_LINE = re.compile(r"([^\r\n\v\f]*)(?:\r\n|[\r\n\v\f]|\Z)")
_GAP = re.compile(r"[^\s.!?][ ]{2,}\S|\S[ ]{3,}\S|\S *\t|\|")  # not two spaces after a sentence
_RULE = re.compile(r"[-=_+ ]{5,}")
_TITLE = re.compile(r"[^\W\d_][^\d.,;|\t:]{3,50}:?")
_LONG_LINE = 300  # characters, after which a line is cut at the end of a sentence
_LONG_BLOCK = 4000  # characters; a page builds a long note a block at a time


class Meaning(NamedTuple):
    kind: Literal["term", "reading", "direction"]
    name: str  # empty for a direction, whose sentence names its medicine
    plain: str


@dataclass
class Line:
    start: int
    end: int
    meanings: list[Meaning] = field(default_factory=list)


@dataclass
class Block:
    """`columns` are lined up by spaces. A table has a line for each row."""

    kind: Kind
    lines: list[Line]
    level: int = 0
    marker: str = ""  # with which an item's text begins
    cells: tuple[Cell, ...] = ()

    @property
    def start(self) -> int:
        return self.lines[0].start

    @property
    def end(self) -> int:
        return self.lines[-1].end

    def rows(self) -> list[tuple[Line, list[Cell]]]:
        """Each line with its cells. Meanings wait until no cell spans on into the next row."""
        rows: list[list[Cell]] = [[] for _ in self.lines]
        for cell in self.cells:
            rows[bisect_right(self.lines, cell.start, key=_start) - 1].append(cell)
        waiting: list[Meaning] = []
        lines, spanned = [], 0
        for line, cells in zip(self.lines, rows, strict=True):
            waiting += line.meanings
            spanned = max([spanned - 1, *(cell.rows - 1 for cell in cells)])
            is_free = spanned <= 0 or line is self.lines[-1]
            lines.append(Line(line.start, line.end, waiting if is_free else []))
            waiting = [] if is_free else waiting
        return list(zip(lines, rows, strict=True))


def lay_out(note: Explanation, structure: Structure, *, cut: bool = True) -> list[Block]:
    """`cut` divides a long paragraph between sentences, so that meanings stay near their words."""
    text = note.text
    lines = [Line(*line.span(1)) for line in _LINE.finditer(text.rstrip()) if line[0]]
    blocks = list(_blocks(text, lines, structure))
    sections = [heading.start for heading in structure.headings] or _titles(text, blocks)
    for block in blocks:
        if cut and block.kind in ("text", "item"):
            block.lines = [part for line in block.lines for part in _cut(text, line)]
    _add_meanings(note, [line for block in blocks for line in block.lines], sections)
    return [part for block in blocks for part in _divided(block)]


def _start(stretch: Line | Term | Reading | Direction) -> int:
    return stretch.start


def _blocks(text: str, lines: list[Line], structure: Structure) -> Iterator[Block]:
    stated: list[tuple[int, int, Block]] = [
        *((it.start, it.end, Block("table", [], cells=it.cells)) for it in structure.tables),
        *((it.start, it.end, Block("heading", [], it.level)) for it in structure.headings),
        *((it.start, it.end, Block("item", [], it.level, it.marker)) for it in structure.items),
    ]
    done = 0
    for start, end, block in sorted(stated, key=lambda each: each[0]):
        first = bisect_right(lines, start, key=_start) - 1
        if first >= done:  # otherwise it lies within the block before
            yield from _unstated(text, lines[done:first])
            done = max(bisect_left(lines, end, key=_start), first + 1)
            block.lines = lines[first:done]
            yield block
    yield from _unstated(text, lines[done:])


def _unstated(text: str, lines: list[Line]) -> Iterator[Block]:
    """Ordinary lines, among which may be a table that was typed or pasted."""

    def has_gaps(line: Line) -> bool:
        place = text, line.start, line.end
        return line.end - line.start < _LONG_LINE and bool(
            _GAP.search(*place) or _RULE.fullmatch(*place)
        )

    prose: list[Line] = []
    for gapped, group in groupby(lines, has_gaps):
        run = list(group)
        if not gapped or len(run) == 1:
            prose += run
            continue
        if prose:
            yield Block("text", prose)
        prose, cells = [], _tabbed_cells(text, run)
        yield Block("table" if cells else "columns", run, cells=cells)
    if prose:
        yield Block("text", prose)


def _tabbed_cells(text: str, lines: list[Line]) -> tuple[Cell, ...]:
    """A browser or a spreadsheet copies a table with one tab between cells."""
    rows = [text[line.start : line.end].split("\t") for line in lines]
    if len({len(row) for row in rows}) > 1 or len(rows[0]) == 1:
        return ()
    cells = []
    for number, (line, row) in enumerate(zip(lines, rows, strict=True)):
        start = line.start
        for column, cell in enumerate(row):
            cells.append(Cell(start, start + len(cell), number, column, 1, 1, header=False))
            start += len(cell) + 1
    return tuple(cells)


def _titles(text: str, blocks: list[Block]) -> list[int]:
    """Where the sections of plain text begin: at a short line that opens a paragraph, or at a
    label in capitals."""
    starts, after_blank = [], True
    for line in (line for block in blocks for line in block.lines):
        written = text[line.start : line.end].strip()
        label, colon, _ = written.partition(":")
        is_label = colon and label.isupper() and _TITLE.fullmatch(label)
        if after_blank and (is_label or _TITLE.fullmatch(written)):
            starts.append(line.start)
        after_blank = not written or bool(is_label) or written.endswith(".")
    return starts


def _cut(text: str, line: Line) -> Iterator[Line]:
    start = line.start
    if line.end - start > 1.5 * _LONG_LINE:
        for opening, _ in sentences(text[line.start : line.end]):
            place = line.start + opening
            if place - start > _LONG_LINE and text[place].isupper() and text[place - 3].isalpha():
                yield Line(start, place)
                start = place
    yield Line(start, line.end)


def _divided(block: Block) -> Iterator[Block]:
    if block.kind != "text":
        yield block
        return
    for _, lines in groupby(block.lines, lambda line: (line.start - block.start) // _LONG_BLOCK):
        yield Block("text", list(lines))


def _add_meanings(note: Explanation, lines: list[Line], sections: list[int]) -> None:
    """Each goes with the line on which its words end, and a term's only once in a section."""
    say, seen = wording.phrases(note.language), set()

    def line_of(words: Term | Reading | Direction) -> Line:
        return lines[bisect_left(lines, words.end, key=_start) - 1]

    def is_new(words: Term | Reading, name: str, plain: str) -> bool:
        identity = bisect_right(sections, words.start), name.lower(), plain
        new = identity not in seen
        seen.add(identity)
        return new

    flags = {(line_of(each).start, each.flag) for each in note.readings if each.plain}
    glossed = {(line_of(term).start, term.text.lower()) for term in note.terms}
    for term in note.terms:
        line, name, plain = line_of(term), one_line(term.text), wording.gloss(term, say)
        is_said = (line.start, term.text) in flags or _is_reworded(term, note.directions)
        if not is_said and is_new(term, name, plain):
            line.meanings.append(Meaning("term", name, plain))
    for reading in note.readings:
        line, name = line_of(reading), one_line(reading.test)
        if reading.plain:
            words = (reading.test, *reading.test.split())
            is_glossed = any((line.start, each.lower()) in glossed for each in words)
            if reading.measures and not is_glossed and is_new(reading, name, reading.measures):
                name += f" ({reading.measures})"
            line.meanings.append(Meaning("reading", name, reading.plain))
    for direction in note.directions:
        line_of(direction).meanings.append(Meaning("direction", "", direction.plain))


def _is_reworded(term: Term, directions: tuple[Direction, ...]) -> bool:
    """Whether a prescription's sentence already says it, as it does "b.i.d." but not the drug."""
    before = bisect_right(directions, term.start, key=_start)
    if not before or term.end > directions[before - 1].end:
        return False
    sentence = directions[before - 1].plain
    return not re.search(rf"\b{re.escape(term.text)}(?!\w)", sentence, re.IGNORECASE)
