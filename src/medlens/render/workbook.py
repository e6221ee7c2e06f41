"""Excel workbooks. There a cell has a type; no way of quoting keeps a CSV's text from being run."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import IO

from xlsxwriter import Workbook

from medlens.errors import MedlensError

MOST_ROWS = 1_048_576
MOST_COLUMNS = 16_384
LONGEST_CELL = 32_767
_EXACT_BELOW = 10**15  # Excel keeps 15 digits


def write_workbook(
    file: IO[bytes],
    sheets: Mapping[str, Iterable[Sequence[object]]],
    *,
    remedy: str,
    author: str = "",
) -> None:
    """Each sheet's first row is its header. `remedy` says what to do if a sheet cannot hold it."""
    with Workbook(file, {"in_memory": True}) as book:  # no temporary file
        book.set_properties({"author": author})
        as_text = book.add_format({"num_format": "@"})  # so that it stays text when it is edited
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                if number == MOST_ROWS or len(row) > MOST_COLUMNS:
                    raise MedlensError(f"there are too many rows or columns for a sheet; {remedy}")
                for column, cell in enumerate(row):
                    if isinstance(cell, bool):
                        sheet.write_boolean(number, column, cell)
                    elif isinstance(cell, int | float) and abs(cell) < _EXACT_BELOW:
                        sheet.write_number(number, column, cell)
                    elif cell:
                        sheet.write_string(number, column, _text(cell, remedy), as_text)
            sheet.freeze_panes(1, 0)
            sheet.autofit(max_width=500)


def _text(cell: object, remedy: str) -> str:
    if len(text := str(cell)) > LONGEST_CELL:
        raise MedlensError(f"a cell cannot hold more than {LONGEST_CELL:,} characters; {remedy}")
    return re.sub("[\ud800-\udfff]", "\ufffd", text)  # half an emoji cannot be stored
