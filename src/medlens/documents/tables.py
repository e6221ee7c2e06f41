"""Tables as spreadsheets save them: perhaps with a title above the header, and with empty rows."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from medlens.documents import limits
from medlens.documents.columns import is_column_name, key, layout_of, unclear
from medlens.documents.records import Record, documents
from medlens.documents.source import Items, Skipped, Source
from medlens.errors import MedlensError
from medlens.text.document import Notice

HEAD = 30  # rows that show the shape of a table
_TITLES = 15  # the most rows above a header
_TOTAL = re.compile(r"(?i)(grand |sub)?totals?:?|sum:?|yhteensä:?|summa:?")
_NUMBER = re.compile(r"[\d\s.,%$€£+-]+")
_UNIT = re.compile(
    r"(?i)[-–]|[(\[][^\d]{1,20}[)\]]|(?:[mkµμ]?g|[cm]?m|m?l|mmol|mmhg|bpm|°[cf]|%|lbs?|s|min|h|days?"
    r"|years?|yrs?|pcs|units?|count|eur|usd)(?:/\w{1,4})?"
)


class Row(NamedTuple):
    place: str
    cells: Sequence[Any]  # an empty one is ""
    problem: str | None = None
    unread: tuple[Notice, ...] = ()


class Table(NamedTuple):
    header: Row | None  # None where no row has a name that was looked for
    rows: Iterator[Row]


def filled(row: Row) -> int:
    return sum(bool(str(cell).strip()) for cell in row.cells)


def find_header(head: Sequence[Row], keys: Set[str]) -> int | None:
    """The row that has one of the names, as against a title or a value that happens to be one."""
    widths = [filled(row) for row in head]
    widest = max(widths, default=0)
    named = []
    for number, row in enumerate(head[:_TITLES]):
        names = [key(cell) for cell in row.cells[: limits.COLUMNS]]
        column = next((n for n, name in enumerate(names) if name in keys), None)
        if column is None or (column == 0 and widths[number] == 1 < widest):
            continue
        below = (other.cells for other in head[number + 1 :] if other.cells != row.cells)
        repeated = any(key(cells[column]) in keys for cells in below if len(cells) > column)
        is_value = repeated or any(name.isdecimal() for name in names)
        is_value |= any(row.cells[column] in above.cells[column:] for above in head[:number])
        if not (is_value and widest in widths[:number]):
            named.append(("text" not in names, number))
    return min(named)[1] if named else None


def table_of(rows: Iterable[Row], keys: Set[str]) -> Table:
    rows = (row for row in rows if row.problem or any(str(cell).strip() for cell in row.cells))
    head = list(islice(rows, HEAD))
    if (number := find_header(head, keys)) is None:
        return Table(None, chain(head, rows))
    header = head[number]
    # Tables that were pasted together repeat their header.
    body = (row for row in chain(head[number + 1 :], rows) if row.cells != header.cells)
    return Table(header, body)


def read_table(table: Table, source: Source) -> Items:
    if table.header is None:
        if head := list(islice(table.rows, HEAD)):
            widest = max(head, key=filled)
            is_header = any(is_column_name(str(cell)) for cell in widest.cells)
            raise unclear(_names(widest), source.column, is_header=is_header)
        return
    limits.check(len(table.header.cells), limits.COLUMNS, "columns")
    names = _names(table.header)
    if (text := layout_of(tuple(names), source.column).text) is None:
        raise unclear(names, source.column)
    records = (
        source.problem(Skipped(f"skipped, because it is a row of {kind}", "not-notes"), row.place)
        if (kind := _summary_kind(row, names.index(text), is_first=not number))
        else _record(row, names, text, source)
        for number, row in enumerate(table.rows)
    )
    yield from documents(records, source)


def _summary_kind(row: Row, text_column: int, is_first: bool) -> str | None:
    """A spreadsheet's row of totals or of units has no text, and is about the other rows."""
    own = "".join(map(str, row.cells[text_column : text_column + 1])).strip()
    if row.problem or (own and not _TOTAL.fullmatch(own)):
        return None
    first, *others = (text for cell in row.cells if (text := str(cell).strip()))
    if _TOTAL.fullmatch(first) and others and all(map(_NUMBER.fullmatch, others)):
        return "totals"
    return "units" if is_first and all(map(_UNIT.fullmatch, (first, *others))) else None


def _names(header: Row) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header.cells, 1):
        name = str(cell).strip() or f"column {number}"
        names[f"{name} (column {number})" if name in names else name] = None
    return list(names)


def _record(row: Row, names: list[str], text: str, source: Source) -> Record | MedlensError:
    place, cells, problem, unread = row
    if len(cells) > len(names) and any(str(cell).strip() for cell in cells[len(names) :]):
        problem = "has more cells than the header; a text with a separator in it needs quotes"
    elif len(cells) < len(names) and len(cells) <= names.index(text):
        problem = problem or "has fewer cells than the header"
    elif not problem and _runs_on(cells, names, text):
        problem = (
            "has a text that seems to run on into the next cell; one with a comma needs quotes"
        )
    if problem:
        return source.problem(problem, place)
    fields = dict(zip_longest(names, cells[: len(names)], fillvalue=""))
    fields[text] = str(fields[text])
    return Record(place, fields, unread)


def _runs_on(cells: Sequence[Any], names: list[str], text: str) -> bool:
    """Whether the text seems to spill over a comma into the next cell."""
    after = names.index(text) + 1
    if after >= min(len(cells), len(names)) or not re.match(r" ?[^\W\d]", str(cells[after])):
        return False
    spaced = [str(cell).startswith(" ") for cell in cells[1 : after + 1]]
    if spaced[-1] and not any(spaced[:-1]) and str(cells[after])[1].islower():
        return True
    is_date = names[after] == layout_of(tuple(names)).date
    return (
        is_date and " " in str(cells[after]).strip() and not re.search(r"\d\d", str(cells[after]))
    )
