"""From pages of words to a document: reading order, tables, headings, lists and paragraphs."""

from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median

from medlens.documents.flow import LINE, PARAGRAPH, Block, Flow, Slot
from medlens.documents.pages.aligned import with_tables
from medlens.documents.pages.cells import Table
from medlens.documents.pages.continuing import Furniture, rest_of
from medlens.documents.pages.prose import in_reading_order
from medlens.documents.pages.ruled import ruled_tables
from medlens.documents.pages.sheet import MARKER, Line, Sheet, lines_of
from medlens.documents.writing import written
from medlens.text.document import Document

_LONGEST_HEADING = 12  # words
_MARKED = ("picture", "needs-ocr", "damaged")  # notices of what stands on the page, unread


def document_of(sheets: Iterable[Sheet], flow: Flow) -> Document:
    sheets = list(sheets)
    pages, arranger, from_picture = [], _Arranger(flow, Furniture(sheets)), False
    for sheet in sheets:
        pages.append(sheet.page)
        arranger.write(sheet)
        from_picture |= sheet.page.from_picture and bool(sheet.tokens)
    arranger.end_block()
    document = written(flow)
    structure = replace(document.structure, pages=tuple(pages))
    return replace(document, structure=structure, from_picture=from_picture)


class _Arranger:
    def __init__(self, flow: Flow, furniture: Furniture) -> None:
        self._flow, self._furniture = flow, furniture
        # The last table and its written rows, while only headers and footers have followed it.
        self._open: tuple[Table, list[list[Slot]]] | None = None
        self._is_page_top = False
        self._last: Line | None = None
        self._item: Line | None = None  # the first line of the list item under way
        self._size = self._pitch = 0.0  # of the page's ordinary text
        self._from_picture = False

    def write(self, sheet: Sheet) -> None:
        self._size = median([token.size for token in sheet.tokens] or [1])
        self._from_picture, self._is_page_top = sheet.page.from_picture, True
        near = self._size / (2.5 if self._from_picture else 4)
        tables, taken = ruled_tables(sheet.rules, sheet.tokens, sheet.turned, near)
        for stretch in self._stretches(sheet, tables, taken):
            lines = (part for part in stretch if isinstance(part, Line))
            pitches = sorted(below.middle - above.middle for above, below in pairwise(lines))
            self._pitch = max(pitches[len(pitches) // 4] if pitches else 0, self._size)
            above = None
            for part in stretch:
                if self._continues(part):
                    continue
                if isinstance(part, Line):
                    self._line(part, above)
                    above = part
                else:
                    self.end_block()
                    self._flow.table(rows := part.slots(self._flow))
                    self._last, self._open = None, (part, rows)
        self._rest(sheet, taken)

    def end_block(self) -> None:
        if self._item:
            self._flow.pieces.append(Block(0))
        self._item = None

    def _continues(self, part: Line | Table) -> bool:
        """Adds it to the table that ended the page before, if it is the rest of that."""
        if isinstance(part, Line) and part in self._furniture:
            return False
        is_first, self._is_page_top = self._is_page_top, False
        if is_first and self._open and (rest := rest_of(self._open[0], part)):
            self._open[1].extend(rest.slots(self._flow, is_start=False))
            return True
        self._open = None
        return False

    def _stretches(
        self, sheet: Sheet, tables: list[Table], taken: set[int]
    ) -> Iterator[list[Line | Table]]:
        lines = lines_of([token for token in sheet.tokens if id(token) not in taken])
        tables.sort(key=lambda table: table.top)
        tops = [table.top for table in tables]
        grouped = groupby(lines, lambda line: bisect(tops, line.middle))
        between = {number: list(group) for number, group in grouped}
        for number in range(len(tables) + 1):
            for column in in_reading_order(between.get(number, [])):
                yield list(with_tables(column, sheet.rules))
            yield [*tables[number : number + 1]]

    def _line(self, line: Line, above: Line | None) -> None:
        flow, last, marker = self._flow, self._last, line.tokens[0].text
        runs_on = last and last.text[-1] not in ".!?:" and line.text[0].islower()
        is_far = above is None or line.middle - above.middle > 1.4 * self._pitch
        is_marked = len(line.tokens) > 1 and MARKER.fullmatch(marker) and not line.tokens[0].look
        # A wrapped line may happen to start with "2." or "-".
        is_apart = self._item or is_far or not last or last.text[-1] in ".:!?"
        is_item = is_marked and (is_apart or marker == "•")
        is_indented = self._item and line.left > self._item.left + line.size / 3
        level = 2 if is_indented else 1
        if is_item or is_far or not is_indented:
            self.end_block()
        flow.write(PARAGRAPH if is_far and not runs_on else LINE)
        if is_item:
            flow.pieces.append(Block(level, marker if len(marker) > 1 or marker in "-–" else "•"))
            line.write(flow, skip=1)
            self._item = line
        elif not self._item and (level := self._heading_level(line)) and (level < 3 or not runs_on):
            with flow.block(level):
                line.write(flow)
        else:
            line.write(flow)
        self._last = line

    def _heading_level(self, line: Line) -> int:
        if len(line.tokens) > _LONGEST_HEADING or len(line.parts) > 1 or line.text[-1] in ".,;":
            return 0
        # The height of a recognised line is only a guess at its letters' size.
        if line.size > (1.35 if self._from_picture else 1.15) * self._size:
            return 1 if line.size > 1.4 * self._size else 2
        return 3 if all(token.bold for token in line.tokens) else 0

    def _rest(self, sheet: Sheet, taken: set[int]) -> None:
        flow = self._flow
        turned = [token for token in sheet.turned if id(token) not in taken]
        if turned or sheet.comments or any(notice.code in _MARKED for notice in sheet.unread):
            self.end_block()
            self._last = None
        if self._is_page_top:  # no table goes on past a page that could not be read
            self._open = None
        for token in turned:
            flow.write(PARAGRAPH)
            flow.write(token.text, token.look, token.place)
        for comment in sheet.comments:
            flow.write(f"{LINE}Comment: {comment}")
        for notice in sheet.unread:
            if notice.code in _MARKED:
                flow.write(PARAGRAPH)
                flow.skip(notice)
            else:
                flow.miss(notice)
