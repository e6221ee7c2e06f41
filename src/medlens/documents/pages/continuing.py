"""A table that goes on from one page to the next, past the footer and the header between."""

import re
from collections import Counter
from collections.abc import Sequence

from medlens.documents.pages.cells import Cell, Table, are_names, texts_of
from medlens.documents.pages.sheet import Line, Sheet, Token, lines_of

_MARGIN = 0.1  # of a page's height
_PAGE_NUMBER = re.compile(r"(?i)\W*(page|sivu)?\W*\d+\W*((of)?\W*\d+\W*)?")


class Furniture:
    """What stands in the margins of page after page."""

    def __init__(self, sheets: Sequence[Sheet]) -> None:
        self._counts: Counter[str] = Counter()
        for sheet in sheets if len(sheets) > 1 else ():
            lines = lines_of(list(filter(_is_in_margin, sheet.tokens)))
            self._counts.update(set(map(_without_page_number, lines)))

    def __contains__(self, line: Line) -> bool:
        is_repeated = self._counts[_without_page_number(line)] > 1
        is_number = _PAGE_NUMBER.fullmatch(_letters(line)[:40]) and len(line.parts) == 1
        return _is_in_margin(line.tokens[0]) and bool(is_repeated or is_number)


def _is_in_margin(token: Token) -> bool:
    place = token.place
    return place is not None and (place.top < _MARGIN or place.bottom > 1 - _MARGIN)


def _without_page_number(line: Line) -> str:
    return re.sub(r"(?i)(page|sivu)\d+|\d{1,4}(of|/)\d{1,4}$", "", _letters(line))


def _letters(line: Line) -> str:
    """Browsers draw each letter by itself, so words part differently from page to page."""
    return line.text.replace(" ", "")


def rest_of(table: Table, part: Table | Line) -> Table | None:
    """The part in the table's own columns, if it is more of that table and not another."""
    if isinstance(part, Line):  # a last row alone on its page is not seen as a table
        cells = [Cell([phrase], phrase.right) for phrase in part.parts]
        part = Table(part.middle, [cells], [(it.left, it.right) for it in part.parts])
    places = [_place(column, table.columns) for column in part.columns]
    if len(places) < 2 or -1 in places or len(set(places)) < len(places):
        return None
    rows = part.rows
    if _words(rows[0]) == _words(table.rows[0]):
        rows = rows[1:]
    elif _is_other_header(rows[0], table):
        return None
    if len(places) == len(table.columns):
        return part._replace(rows=rows)
    if any(cell.rows * cell.columns > 1 for row in rows for cell in row):
        return None
    # With no lines, a column that is empty on this page does not show.
    placed = (dict(zip(places, row, strict=True)) for row in rows)
    width = range(len(table.columns))
    return part._replace(rows=[[row.get(at, Cell([], 0)) for at in width] for row in placed])


def _place(column: tuple[float, float], columns: list[tuple[float, float]]) -> int:
    """The one column that it lies under, or -1. Ruled columns share their borders."""
    left, right = column[0] + 1, column[1] - 1
    under = [number for number, it in enumerate(columns) if left < it[1] and it[0] < right]
    return under[0] if len(under) == 1 else -1


def _is_other_header(row: list[Cell], table: Table) -> bool:
    has_same_corner = _words(row)[:1] == _words(table.rows[0])[:1]
    is_unlike_body = are_names(row) and not any(map(are_names, table.rows[1:]))
    return has_same_corner or is_unlike_body or (_is_bold(row) and not _is_bold(table.rows[-1]))


def _words(row: list[Cell]) -> list[str]:
    return [text.replace(" ", "") for text in texts_of(row)]


def _is_bold(row: list[Cell]) -> bool:
    return all(token.bold for cell in row for line in cell.lines for token in line.tokens)
