"""Tables whose cells are drawn."""

from bisect import bisect, bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from medlens.documents.pages.cells import Cell, Table
from medlens.documents.pages.sheet import VALUE, Line, Phrase, Rect, Token, lines_of

_MOST_RULES = 400  # each way; a page with more is a drawing

_Pair = tuple[int, int]  # a row and a column, or a height and a width
_Stroke = tuple[float, float, float]  # where it lies, and from where to where it runs


def ruled_tables(
    rules: list[Rect], tokens: list[Token], turned: list[Token], near: float
) -> tuple[list[Table], set[int]]:
    """The tables, and the ids of the tokens in them. Rules within `near` of each other meet."""
    flat = [rule for rule in rules if rule.width >= rule.height]
    upright = [rule for rule in rules if rule.width < rule.height]
    across = _joined([((it.top + it.bottom) / 2, it.left, it.right) for it in flat], near)
    down = _joined([((it.left + it.right) / 2, it.top, it.bottom) for it in upright], near)
    tables: list[Table] = []
    taken: set[int] = set()
    if not across or not down or max(len(across), len(down)) > _MOST_RULES:
        return tables, taken
    grids = [_Grid(*each, near) for each in _crossing(across, down, near)]
    for grid in sorted(grids, key=lambda grid: grid.frame.width * grid.frame.height):
        inside, aslant = (
            [it for it in each if grid.frame.holds(it.centre, it.middle) and id(it) not in taken]
            for each in (tokens, turned)
        )
        if table := grid.table(inside, aslant):
            tables.append(table)
            taken.update(map(id, inside + aslant))
    return tables, taken


def _joined(strokes: list[_Stroke], near: float) -> list[_Stroke]:
    """A table's lines are often drawn a cell at a time."""
    levels: list[list[_Stroke]] = []
    for stroke in sorted(strokes):
        if levels and stroke[0] - levels[-1][0][0] <= near:
            levels[-1].append(stroke)
        else:
            levels.append([stroke])
    joined: list[_Stroke] = []
    for level in levels:
        at = level[0][0]
        for _, start, end in sorted(level, key=lambda stroke: stroke[1]):
            if joined and joined[-1][0] == at and start <= joined[-1][2] + near:
                joined[-1] = at, joined[-1][1], max(end, joined[-1][2])
            else:
                joined.append((at, start, end))
    return [stroke for stroke in joined if stroke[2] - stroke[1] > 2 * near]


def _crossing(
    across: list[_Stroke], down: list[_Stroke], near: float
) -> Iterator[tuple[list[_Stroke], list[_Stroke]]]:
    """Each group of lines that cross one another."""
    y, left, right = np.array(across).T[:, :, None]
    x, top, bottom = np.array(down).T[:, None, :]
    meets = (left - near <= x) & (x <= right + near) & (top - near <= y) & (y <= bottom + near)
    while meets.any():
        rows = np.arange(len(across)) == meets.any(1).argmax()
        while (grown := meets[:, (columns := meets[rows].any(0))].any(1)).sum() > rows.sum():
            rows = grown
        yield [across[n] for n in np.flatnonzero(rows)], [down[n] for n in np.flatnonzero(columns)]
        meets[rows] = False


class _Grid:
    def __init__(self, across: list[_Stroke], down: list[_Stroke], near: float) -> None:
        self._xs, self._ys = _edges(down, across, near), _edges(across, down, near)
        self.frame = Rect(self._xs[0], self._ys[0], self._xs[-1], self._ys[-1])
        self._walls = _drawn(down, self._xs, self._ys)
        self._floors = _drawn(across, self._ys, self._xs)

    def table(self, tokens: list[Token], turned: list[Token]) -> Table | None:
        if len(self._xs) < 3 or len(self._ys) < 3:
            return None
        owners, spans = self._cells()
        level: dict[_Pair, list[Token]] = defaultdict(list)
        aslant: dict[_Pair, list[Token]] = defaultdict(list)
        for found, each in ((level, tokens), (aslant, turned)):
            for token in each:
                row = bisect(self._ys[1:-1], token.middle)
                found[owners[row, bisect(self._xs[1:-1], token.centre)]].append(token)
        filled = {*level, *aslant}
        if len({row for row, _ in filled}) < 2 or len({column for _, column in filled}) < 2:
            return None
        rows: list[list[Cell]] = [[] for _ in self._ys[1:]]
        for (row, column), (height, width) in spans.items():
            lines: list[Phrase] = [*lines_of(level[row, column])]
            lines += [Phrase([token]) for token in aslant[row, column]]
            rows[row].append(Cell(lines, self._xs[column + width], height, width))
        if _frames_tables(rows):
            return None
        if all(cell.rows == 1 for row in rows for cell in row):
            rows = [part for row in rows for part in _unstacked(row, len(rows))]
        return Table(self.frame.top, rows, list(pairwise(self._xs)))

    def _cells(self) -> tuple[dict[_Pair, _Pair], dict[_Pair, _Pair]]:
        """For each square, the cell that it is part of; and for each cell, its height and width."""
        owners: dict[_Pair, _Pair] = {}
        spans = {}
        height, width = len(self._ys) - 1, len(self._xs) - 1
        for row, column in np.ndindex(height, width):
            if (row, column) in owners:
                continue
            right, bottom = column + 1, row + 1
            while right < width and (right, row) not in self._walls and (row, right) not in owners:
                right += 1
            while bottom < height and all(
                (bottom, x) not in self._floors and (x == column or (x, bottom) not in self._walls)
                for x in range(column, right)
            ):
                bottom += 1
            spans[row, column] = bottom - row, right - column
            owners |= {
                (y, x): (row, column) for y in range(row, bottom) for x in range(column, right)
            }
        return owners, spans


def _edges(along: list[_Stroke], others: list[_Stroke], near: float) -> list[float]:
    """A table need have no outer border."""
    edges = sorted({at for at, _, _ in along})
    start, end = min(each[1] for each in others), max(each[2] for each in others)
    return [start] * (start < edges[0] - 3 * near) + edges + [end] * (end > edges[-1] + 3 * near)


def _drawn(strokes: list[_Stroke], own: list[float], other: list[float]) -> set[_Pair]:
    """Each edge's number, with that of each square along which it is drawn."""
    middles = [(start + end) / 2 for start, end in pairwise(other)]
    return {
        (bisect_left(own, at), square)
        for at, start, end in strokes
        for square in range(bisect(middles, start), bisect(middles, end))
    }


def _frames_tables(rows: list[list[Cell]]) -> bool:
    """Whether the lines only box in parts of the page, which have columns of their own."""
    return any(
        sum(isinstance(line, Line) and len(line.parts) > 2 for line in cell.lines) > 2
        for row in rows
        for cell in row
    )


def _unstacked(row: list[Cell], height: int) -> list[list[Cell]]:
    """Many reports rule their columns but not their rows, so one drawn row holds a stack."""
    names = next((cell for cell in row if cell.lines), None)
    if names is None or len(names.lines) < 2:
        return [row]
    others = [cell for cell in row if cell is not names and cell.lines]
    is_stack = any(
        len(cell.lines) > 1 and all(VALUE.match(line.text) for line in cell.lines)
        for cell in others
    )
    is_stack |= height <= 3 and len(names.lines) > 2 and len(others) > 1
    lines = (line for cell in others for line in cell.lines)
    middles = np.array([line.middle for line in names.lines])
    near = names.lines[0].size / 3
    level = {int(np.argmin(off)) for it in lines if (off := abs(middles - it.middle)).min() < near}
    # A name that starts in lower case, where others do not, goes on from the line above.
    is_lower = [line.text[0].islower() or line.text[0] == "(" for line in names.lines]
    starts = [middles[n] - near for n in sorted(level) if n and (is_lower[0] or not is_lower[n])]
    if not is_stack or not starts:
        return [row]
    return [
        [
            cell._replace(lines=[it for it in cell.lines if bisect(starts, it.middle) == number])
            for cell in row
        ]
        for number in range(len(starts) + 1)
    ]
