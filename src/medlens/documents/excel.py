"""Excel workbooks, streamed, with the formatting that changes a cell's meaning.

The sheets are read from their XML: when openpyxl streams one, it drops the strikes within a cell.
"""

import re
from collections.abc import Iterator, Set
from datetime import datetime
from typing import Any, NamedTuple
from zipfile import ZipFile

from defusedxml.ElementTree import iterparse
from openpyxl.styles.numbers import builtin_format_code, is_date_format
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from medlens.documents import symbols
from medlens.documents.columns import text_keys
from medlens.documents.flow import Flow, Look
from medlens.documents.source import Items, Skipped, Source
from medlens.documents.tables import Row, Table, read_table, table_of
from medlens.documents.trees import Element, attribute
from medlens.documents.writing import written
from medlens.documents.zips import related, xml_part
from medlens.errors import MedlensError
from medlens.text.document import Notice

_BOOK = "xl/workbook.xml"
_TRUE = ("1", "true")


class _Font(NamedTuple):
    look: Look = Look.PLAIN
    name: str = ""


_Runs = list[tuple[str, _Font | None]]  # a run with no font takes its cell's


def read(archive: ZipFile, source: Source) -> Items:
    book = _Book(archive)
    for name in book.hidden:
        yield source.problem(Skipped("skipped, because it is hidden", "hidden"), f"sheet {name}")
    for name in book.sheets:
        hidden: list[int] = []
        try:
            table = table_of(book.rows(name, hidden), text_keys(source.column))
            yield from read_table(table, source)
        except MedlensError as error:
            if len(book.sheets) == 1:
                raise
            yield source.problem(Skipped(f"skipped: {error}", error.code), f"sheet {name}")
        if hidden:
            cause = f"skipped {len(hidden):,} hidden rows, from row {hidden[0]}"
            yield source.problem(Skipped(cause, "hidden"), f"sheet {name}")


def tables(archive: ZipFile, keys: Set[str]) -> Iterator[Table]:
    """With their hidden rows: a filter that was left on must not cut a glossary short."""
    book = _Book(archive)
    return (table_of(book.rows(name), keys) for name in book.sheets)


class _Book:
    def __init__(self, archive: ZipFile) -> None:
        self._archive, parts = archive, related(archive, _BOOK)
        book: Element = xml_part(archive, _BOOK)
        self.sheets: dict[str, str] = {}  # the part that holds each
        self.hidden: list[str] = []
        for sheet in book.iter("{*}sheet"):
            part = next(parts[link] for name, link in sheet.items() if name.endswith("}id"))
            if sheet.get("state", "visible") != "visible":
                self.hidden.append(sheet.get("name"))
            elif "chartsheet" not in part:
                self.sheets[sheet.get("name")] = part
        is_mac = attribute(book, "{*}workbookPr", "date1904") in _TRUE
        self._epoch = MAC_EPOCH if is_mac else WINDOWS_EPOCH
        strings = (
            part for part in archive.namelist() if part.lower().endswith("sharedstrings.xml")
        )
        self._strings = [_runs(each) for part in strings for each in self._stream(part, "si")]
        self._styles = dict(enumerate(_styles(xml_part(archive, "xl/styles.xml"))))

    def rows(self, name: str, hidden: list[int] | None = None) -> Iterator[Row]:
        """If `hidden` is given, hidden rows are only noted in it."""
        place = f"sheet {name}, row" if len(self.sheets) > 1 else "row"
        number = width = 0
        for row in self._stream(self.sheets[name], "row"):
            number, column = int(row.get("r") or number + 1), 0
            values: dict[int, Any] = {}
            unread: dict[Notice, None] = {}
            for cell in row.iterfind("{*}c"):
                letters = cell.get("r", "").rstrip("0123456789")
                column = column_index_from_string(letters) if letters else column + 1
                if (value := self._value(cell, unread)) != "":
                    values[column] = value
            if hidden is not None and row.get("hidden") in _TRUE:
                hidden += [number] if values else []
                continue
            width = max([width, *values])
            cells = [values.get(column, "") for column in range(1, width + 1)]
            yield Row(f"{place} {number}", cells, None, tuple(unread))

    def _stream(self, part: str, tag: str) -> Iterator[Element]:
        with self._archive.open(part) as file:
            for _, element in iterparse(file):
                if element.tag.endswith(f"}}{tag}"):
                    yield element
                    element.clear()

    def _value(self, cell: Element, unread: dict[Notice, None]) -> Any:
        font, is_date = self._styles.get(int(cell.get("s") or 0), (_Font(), False))
        kind, value = cell.get("t", "n"), cell.findtext("{*}v") or ""
        runs: _Runs = [(value, None)]
        if kind == "inlineStr":
            runs = [run for each in cell.iterfind("{*}is") for run in _runs(each)]
        elif kind == "s" and value:
            runs = self._strings[int(value)]
        elif value and not font.look and kind in ("n", "b", "d"):
            return self._typed(value, kind, is_date)
        runs = [(_unescaped(text), own) for text, own in runs]
        if not any((own or font).look for _, own in runs):
            return "".join(symbols.drawn(text, (own or font).name) for text, own in runs)
        flow = Flow()
        for text, own in runs:
            flow.write(symbols.drawn(text, (own or font).name), (own or font).look)
        unread |= flow.tally.unread
        return written(flow).text

    def _typed(self, value: str, kind: str, is_date: bool) -> Any:
        if kind != "n":
            return value in _TRUE if kind == "b" else datetime.fromisoformat(value)
        number = int(value) if value.lstrip("-").isdecimal() else float(value)
        try:
            return from_excel(number, self._epoch) if is_date else number
        except (OverflowError, ValueError):  # an id in a column that is formatted as dates
            return number


def _styles(part: Element | None) -> Iterator[tuple[_Font, bool]]:
    """Each cell style's font, and whether it shows a number as a date."""
    if part is None:
        return
    fonts = dict(enumerate(map(_font, part.iterfind("{*}fonts/{*}font"))))
    own = {it.get("numFmtId"): it.get("formatCode") for it in part.iterfind("{*}numFmts/*")}
    for style in part.iterfind("{*}cellXfs/{*}xf"):
        number = style.get("numFmtId", "0")
        code = own.get(number) or builtin_format_code(int(number))
        yield fonts.get(int(style.get("fontId", 0)), _Font()), is_date_format(code)


def _runs(string: Element) -> _Runs:
    return [(text.text or "", None) for text in string.iterfind("{*}t")] + [
        (run.findtext("{*}t", ""), next(map(_font, run.iterfind("{*}rPr")), None))
        for run in string.iterfind("{*}r")
    ]


def _font(font: Element) -> _Font:
    look = Look.RAISED if attribute(font, "{*}vertAlign", "val") == "superscript" else Look.PLAIN
    if any(strike.get("val", "1") in _TRUE for strike in font.iterfind("{*}strike")):
        look |= Look.STRUCK
    return _Font(look, attribute(font, "{*}name", "val") or attribute(font, "{*}rFont", "val"))


def _unescaped(text: str) -> str:
    """Excel writes a carriage return as `_x000D_`."""
    return re.sub("(_x000D_|\r)\n?", "\n", text)
