"""Where a table's cells stand, once their spans are counted."""

from bisect import bisect_left

from medlens.documents import limits
from medlens.documents.flow import Flow, Grid, Slot

Placed = dict[tuple[int, int], Slot]  # by the row and column of its top left corner


def placed(grid: Grid) -> tuple[Placed, int, int]:
    """The cells, which cover the table exactly once, with its height and width.

    Rows with no text are left out, and so are columns in which no cell starts.
    """
    slots = _as_written(grid)
    rows = sorted({row for (row, _), slot in slots.items() if slot.flow.has_text()})
    columns = sorted({column for _, column in slots})
    limits.check(len(rows) * len(columns), limits.ELEMENTS, "cells in one table")
    cells: Placed = {}
    covered: set[tuple[int, int]] = set()
    for (row, column), slot in slots.items():
        top, left = bisect_left(rows, row), bisect_left(columns, column)
        if top < len(rows) and rows[top] == row:
            bottom = bisect_left(rows, row + slot.rows)
            right = bisect_left(columns, column + slot.columns)
            cells[top, left] = slot._replace(rows=bottom - top, columns=right - left)
            covered.update((y, x) for y in range(top, bottom) for x in range(left, right))
    everywhere = ((y, x) for y in range(len(rows)) for x in range(len(columns)))
    cells |= dict.fromkeys((place for place in everywhere if place not in covered), Slot(Flow()))
    return cells, len(rows), len(columns)


def _as_written(grid: Grid) -> Placed:
    slots: Placed = {}
    free_from: dict[int, int] = {}  # for each column, the first row that no cell above reaches
    for row, cells in enumerate(grid.rows):
        column = 0
        for slot in cells:
            while free_from.get(column, 0) > row:
                column += 1
            width = 1
            while width < slot.columns and free_from.get(column + width, 0) <= row:
                width += 1
            limits.check(column + width, limits.COLUMNS, "columns")
            free_from |= dict.fromkeys(range(column, column + width), row + slot.rows)
            slots[row, column] = slot._replace(columns=width)
            column += width
    return slots
