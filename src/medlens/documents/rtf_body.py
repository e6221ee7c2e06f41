"""RTF has no containers: paragraphs, cells and rows are told by what ends them."""

from contextlib import nullcontext
from dataclasses import dataclass

from medlens.documents.flow import LINE, PARAGRAPH, Flow, Slot

_NEAR = 120  # twips within which two rows' cell borders are the same border


@dataclass
class _Border:
    """A cell's right border, and whether the cell is only the rest of its neighbour."""

    at: int = 0
    joins_above: bool = False
    joins_left: bool = False


class Body:
    """The main text, or that of a header, a footnote or a text box."""

    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self.text = flow.inner()  # of the paragraph under way
        self.marker = ""
        self.later = flow.inner()  # text boxes, which wait for the end of their paragraph
        self._heading = self._depth = 0
        self.in_row = False
        self._cell = flow.inner()
        self._cells: list[Flow] = []
        self._borders = [_Border()]  # the first is the row's left edge
        self._next_border = _Border()
        self._rows: list[tuple[list[Flow], list[_Border]]] = []

    def control(self, word: str, number: int) -> None:
        match word:
            case "par" | "sect" | "page":
                self._end_paragraph("\n" if word == "par" else PARAGRAPH)
            case "pard":
                self.in_row, self._heading, self._depth = bool(self._cells), 0, 0
            case "outlinelevel":
                self._heading = (number + 1) % 10
            case "ilvl":
                self._depth = number
            case "intbl":
                self.in_row = True
            case "trowd":
                self.in_row, self._borders = True, [_Border()]
            case "trleft":
                self._borders[0].at = number
            case "clvmrg":
                self._next_border.joins_above = True
            case "clmrg":
                self._next_border.joins_left = True
            case "cellx":
                self._next_border.at = number
                self._borders.append(self._next_border)
                self._next_border = _Border()
            case "cell":
                self.in_row = True
                self._end_paragraph("")
                self._cells.append(self._cell)
                self._cell = self._flow.inner()
            case "row":
                self._rows.append((self._cells, self._borders))
                self._cells, self.in_row = [], False

    def finish(self) -> Flow:
        if self._cells:
            self.control("row", 0)
        self.in_row = False
        self._end_table()
        self._flow.extend(self._cell)
        self._end_paragraph("")
        return self._flow

    def _end_paragraph(self, gap: str) -> None:
        if not self.in_row:
            self._end_table()
        flow = self._cell if self.in_row else self._flow
        item = flow.block(self._depth + 1, self.marker) if self.marker else nullcontext()
        with flow.block(self._heading) if self._heading else item:
            flow.write(f"{self.marker} " if self._heading else "")
            flow.extend(self.text)
        flow.write(gap or LINE)
        flow.extend(self.later)
        self.text, self.later, self.marker = flow.inner(), flow.inner(), ""

    def _end_table(self) -> None:
        if not self._rows:
            return
        fullest = [border.at for border in max((borders for _, borders in self._rows), key=len)]
        rows: list[list[Slot]] = []
        growing: dict[int, tuple[list[Slot], int]] = {}
        for cells, borders in self._rows:
            is_short = len(cells) + 1 == len(borders) < len(fullest)
            edges = [sum(at < it.at - _NEAR for at in fullest) for it in borders if is_short]
            edges = edges or list(range(len(cells) + 1))
            slots = [Slot(self._flow.inner()) for _ in range(edges[0])]
            above, growing = growing, {}
            for number, cell in enumerate(cells):
                border = borders[number + 1] if number + 1 < len(borders) else _Border()
                column, width = edges[number], max(edges[number + 1] - edges[number], 1)
                if border.joins_above and column in above and not cell.has_text():
                    owner, place = growing[column] = above[column]
                    owner[place] = owner[place]._replace(rows=owner[place].rows + 1)
                elif border.joins_left and slots and not cell.has_text():
                    slots[-1] = slots[-1]._replace(columns=slots[-1].columns + width)
                else:
                    growing[column] = slots, len(slots)
                    slots.append(Slot(cell, 1, width))
            rows.append(slots)
        self._flow.table(rows)
        self._rows = []
