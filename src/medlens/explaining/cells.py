"""A line's cells, whether pipes, tabs or runs of spaces set them apart."""

import re
from typing import NamedTuple

from medlens.text.marks import BETWEEN_CELLS

_SPACED_OUT = re.compile(r"\S+(?: \S+)*")


class Cell(NamedTuple):
    start: int
    end: int
    column: int  # the character at which it starts in its line
    text: str


def cells_of(text: str, start: int, end: int) -> list[Cell]:
    """Empty cells are kept where a pipe or a tab shows them."""
    line = text[start:end]
    separator = _separator(line)
    if separator is None:
        found = _SPACED_OUT.finditer(text, start, end)
        return [Cell(*cell.span(), cell.start() - start, cell[0]) for cell in found]
    cells, place = [], start
    for padded in line.split(separator):
        first, words = place + len(padded) - len(padded.lstrip()), padded.strip()
        cells.append(Cell(first, first + len(words), first - start, words))
        place += len(padded) + 1
    return cells


def under(
    header: list[Cell], text: str, start: int, end: int, *, by_position: bool
) -> list[Cell] | None:
    """A row's cell under each cell of a header, or None where that cannot be told."""
    cells, empty = cells_of(text, start, end), Cell(end, end, 0, "")
    if len(cells) == len(header):
        return cells
    if _separator(text[start:end]):  # trailing empty cells are often left off
        is_short = 1 < len(cells) < len(header) and all(cell.text for cell in header[1:])
        is_padded = "\t\t" in text[start:end] and BETWEEN_CELLS not in text[start:end]
        fits = is_short and by_position and not is_padded
        return [*cells, *[empty] * (len(header) - len(cells))] if fits else None
    if not by_position or len(cells) < 2:
        return None
    placed = [empty] * len(header)
    for cell in cells:
        above = [index for index, title in enumerate(header) if _overlap(title, cell)]
        if len(above) != 1 or placed[above[0]] is not empty:
            return None
        placed[above[0]] = cell
    return placed


def _separator(line: str) -> str | None:
    return BETWEEN_CELLS if BETWEEN_CELLS in line else "\t" if "\t" in line.strip() else None


def _overlap(one: Cell, other: Cell) -> bool:
    return one.column <= other.column + len(other.text) and other.column <= one.column + len(
        one.text
    )
