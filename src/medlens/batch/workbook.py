"""Workbook output, for a glance's flat rows."""

import json
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import IO, Any

from medlens.batch.jobs import Job
from medlens.batch.records import Record
from medlens.render.json import dumps
from medlens.render.workbook import write_workbook

_AUTHOR = "medlens batch, format 1"


class Workbook:
    def encode(self, records: Sequence[Record], job: Job) -> bytes:
        return dumps(records).encode()

    def write(self, chunks: Callable[[], Iterator[bytes]], file: IO[bytes]) -> None:
        def records() -> Iterator[Record]:
            return ((own, _flat(row)) for chunk in chunks() for own, row in json.loads(chunk))

        theirs = dict.fromkeys(name for own, _ in records() for name in own)
        ours = dict.fromkeys(name for _, row in records() for name in row)

        def rows() -> Iterator[list[object]]:
            yield [*theirs, *ours]
            for own, row in records():
                yield [_cell(value) for value in (*map(own.get, theirs), *map(row.get, ours))]

        remedy = "name a .parquet or .jsonl output"
        write_workbook(file, {"Glance": rows()}, remedy=remedy, author=_AUTHOR)

    def is_ours(self, file: IO[bytes]) -> bool:
        """Not once someone has saved it from Excel: it may hold their notes."""
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as book:
            return f"<cp:lastModifiedBy>{_AUTHOR}<".encode() in book.read("docProps/core.xml")
        return False


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    about = row.pop("document", {})
    return row | {f"document.{name}": value for name, value in about.items()}


def _cell(value: object) -> object:
    return dumps(value) if isinstance(value, dict | list) else value
