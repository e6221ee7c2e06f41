"""A clinic's own table of terms and wordings."""

import io
import os
from collections.abc import Iterator
from pathlib import Path

from medlens.documents import delimited
from medlens.documents.columns import key
from medlens.documents.reader import format_of
from medlens.documents.source import Source, Unpacked, read_whole, suffix_of
from medlens.documents.tables import Row, Table, filled
from medlens.errors import MedlensError
from medlens.explaining.glossary import EVERYDAY_SENSE
from medlens.text.entries import Entry, split_cell
from medlens.text.folders import StrPath

FORMAT = 1

_TERM = frozenset({"term", "terms"})
_ALIASES = {"terms": "term", "wordings": "wording", "sense": "fullform", "expansion": "fullform"}


def read_glossary(path: StrPath) -> list[Entry]:
    """A glossary with a bad row is refused whole, since that row may be the correction."""
    source = Source(io.BytesIO(), os.fspath(path), suffix_of(os.fspath(path)))
    entries, place = [], None
    try:
        with Path(path).open("rb") as file:
            source.file.write(read_whole(file))
        for names, row in _rows(source):
            place = row.place
            entries.append(_entry(names, row))
            place = None
    except Exception as error:  # a damaged file can make a parser raise anything
        raise source.problem(error, place) from None
    return entries


def _tables(source: Source) -> Iterator[Table]:
    kind = format_of(source)
    if kind in ("plain", "delimited"):
        return delimited.tables(source, _TERM)
    if kind == "archive":
        from medlens.documents import excel, zips

        archive = zips.open_archive(source, Unpacked())
        if "xl/workbook.xml" in archive.namelist():
            return excel.tables(archive, _TERM)
    raise MedlensError("is not a table; save the glossary as CSV, TSV or XLSX")


def _rows(source: Source) -> Iterator[tuple[list[str] | None, Row]]:
    headed = False
    for header, rows in _tables(source):
        names = None
        if header:
            names = [_ALIASES.get(key(cell), key(cell)) for cell in header.cells]
            if "wording" not in names:
                raise MedlensError(f"its header, on {header.place}, has no column named wording")
        elif headed:  # a later sheet of notes
            continue
        headed = bool(header)
        yield from ((names, row) for row in rows if not _is_comment(row))


def _is_comment(row: Row) -> bool:
    """Whereas `#` before a wording is shorthand for a fracture."""
    return filled(row) == 1 and str(row.cells[0]).startswith("#")


def _entry(names: list[str] | None, row: Row) -> Entry:
    if row.problem:
        raise MedlensError(row.problem)
    values = [" ".join(str(cell).split()) for cell in row.cells]
    if names is None and any(values[2:]):
        raise MedlensError("a table of over two columns needs a header with term and wording")
    names = names or ["term", "wording"]
    if any(values[len(names) :]):
        raise MedlensError("has more cells than the header; a cell with a separator needs quotes")
    cells = {name: value for name, value in zip(names, values, strict=False) if value}
    if (version := _number(cells, "format", FORMAT)) > FORMAT:
        raise MedlensError(f"has format {version}: upgrade medlens to open it")
    terms, wordings = split_cell(cells.get("term", "")), split_cell(cells.get("wording", ""))
    if not terms or not wordings:
        raise MedlensError(f"has no {'wording' if terms else 'term'}")
    if (level := _number(cells, "level", 3)) not in (1, 2, 3):
        raise MedlensError("its level must be 1, 2 or 3")
    wordings = () if wordings == (EVERYDAY_SENSE,) else wordings
    return Entry(terms, wordings, cells.get("fullform"), cells.get("definition"), level)


def _number(cells: dict[str, str], name: str, default: int) -> int:
    # A column with gaps comes out of pandas as 2.0.
    if not (written := cells.get(name, str(default)).removesuffix(".0")).isdecimal():
        raise MedlensError(f"its {name} must be a whole number")
    return int(written)
