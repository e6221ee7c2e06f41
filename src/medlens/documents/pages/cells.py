"""A table that was found on a page, and how it is written."""

import re
from itertools import pairwise
from typing import NamedTuple

from medlens.documents.flow import LINE, Flow, Slot
from medlens.documents.pages.sheet import BOXES, MARKER, Phrase

_NO_NAME = re.compile(r"[\d.,]+( ?(mg|g|%))?|[☐☒].*|.*:.*")  # of a column


class Cell(NamedTuple):
    lines: list[Phrase]
    edge: float  # at which its text wraps
    rows: int = 1
    columns: int = 1


class Table(NamedTuple):
    top: float
    rows: list[list[Cell]]
    columns: list[tuple[float, float]]  # from left to right

    def slots(self, flow: Flow, is_start: bool = True) -> list[list[Slot]]:
        has_header = is_start and are_names(self.rows[0])
        return [
            [_slot(cell, flow.inner(), has_header and not number) for cell in row]
            for number, row in enumerate(self.rows)
        ]


def texts_of(row: list[Cell]) -> list[str]:
    return [" ".join(line.text for line in cell.lines) for cell in row if cell.lines]


def are_names(row: list[Cell]) -> bool:
    """Whether it could be a header."""
    texts = texts_of(row)
    return len(texts) > 2 and not any(map(_NO_NAME.fullmatch, texts))


def _slot(cell: Cell, flow: Flow, is_header: bool) -> Slot:
    for line in cell.lines[:1]:
        line.write(flow)
    for above, line in pairwise(cell.lines):
        opening = line.tokens[0].text
        runs_on = is_header or opening[0].islower() or opening[0] == "("
        runs_on |= above.wraps_into(line, cell.edge - above.size)
        is_item = opening in BOXES or (MARKER.fullmatch(opening) and len(line.tokens) > 1)
        is_broken = above.text.endswith("-") and len(above.tokens[-1].text) > 1
        flow.write(LINE if is_item or not runs_on else "" if is_broken else " ")
        line.write(flow)
    return Slot(flow, cell.rows, cell.columns, is_header)
