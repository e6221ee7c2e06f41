"""Parquet output. A result's columns follow its type, and other columns' types are inferred."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from medlens.batch.jobs import Explain, Glance, Highlight, Job
from medlens.batch.records import Record
from medlens.render.json import ABOUT
from medlens.render.rows import Row
from medlens.text.document import Document
from medlens.text.findings import Conversation, Turn
from medlens.text.results import Explanation, Highlights
from medlens.text.shapes import fields_of, is_result_type

FORMAT = 1

_MARK = b"medlens.format"
_GROUP_BYTES = 16_000_000


_TEXT = pa.string()
_NUMBERS = {int: pa.int32(), float: pa.float64(), bool: pa.bool_()}


def arrow_fields(kind: Any) -> dict[str, Any]:
    """The Arrow type of each field of a result type."""
    fields = {}
    for field in fields_of(kind):
        if is_result_type(field.kind):
            own = arrow_fields(field.kind)
            # A message's other columns come with it, as JSON.
            item = pa.struct(own | {"columns": _TEXT} if field.kind is Turn else own)
        else:
            item = _NUMBERS.get(field.kind, _TEXT)
        fields[field.name] = pa.list_(item) if field.many else item
    return fields


def _row(*kinds: Any) -> Any:
    """The type of a row that holds any of these results, and what its file said about the text."""
    document = {name: kind for name, kind in arrow_fields(Document).items() if name in ABOUT}
    fields = {name: each for kind in kinds for name, each in arrow_fields(kind).items()}
    return pa.struct(fields | {"document": pa.struct(document)})


_ROWS = {Highlight: _row(Highlights, Conversation), Glance: _row(Row), Explain: _row(Explanation)}


class Parquet:
    def encode(self, records: Sequence[Record], job: Job) -> bytes:
        results = [result for _, result in records]
        for message in (each for result in results for each in result.get("messages", ())):
            message["columns"] = _as_text(message.get("columns"))
        kind = next(row for each, row in _ROWS.items() if isinstance(job, each))
        try:
            table = pa.Table.from_struct_array(pa.array(results, kind))
        except UnicodeError:
            table = pa.Table.from_struct_array(pa.array(json.loads(_as_text(results) or ""), kind))
        names = dict.fromkeys(name for own, _ in records for name in own)
        for number, name in enumerate(names):
            column = _column([own.get(name) for own, _ in records])
            table = table.add_column(number, _as_text(name), column)
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, table.schema) as stream:
            stream.write_table(table)
        return bytes(sink.getvalue())

    def write(self, chunks: Callable[[], Iterator[bytes]], file: IO[bytes]) -> None:
        def tables() -> Iterator[Any]:
            return (pa.ipc.open_stream(chunk).read_all() for chunk in chunks())

        kinds: dict[str, dict[Any, None]] = {}
        for table in tables():
            for column in table.schema:
                kinds.setdefault(column.name, {})[column.type] = None
        fields = [(name, _common(name, list(each), tables)) for name, each in kinds.items()]
        schema = pa.schema(fields, {_MARK: str(FORMAT)})
        with pq.ParquetWriter(file, schema, compression="zstd") as writer:
            group, size = [], 0
            for table in tables():
                group.append(pa.table([_cast(table, *field) for field in fields], schema=schema))
                if (size := size + table.nbytes) > _GROUP_BYTES:
                    writer.write_table(pa.concat_tables(group))
                    group, size = [], 0
            if group:
                writer.write_table(pa.concat_tables(group))

    def is_ours(self, file: IO[bytes]) -> bool:
        return _MARK in (pq.read_schema(file).metadata or {})


def _column(values: list[Any]) -> Any:
    try:
        column = pa.array(values)
        # Parquet cannot hold an object with no fields, and Arrow would take True for 1.0.
        mixed = column.type != pa.bool_() and any(isinstance(value, bool) for value in values)
        if "struct<>" not in str(column.type) and not mixed:
            return column
    except (pa.ArrowException, OverflowError, UnicodeError):
        pass
    return pa.array(map(_as_text, values), _TEXT)


def _common(name: str, kinds: list[Any], tables: Callable[[], Iterator[Any]]) -> Any:
    """A type that holds all of a column's values exactly: text, where no other does."""
    if len(kinds) == 1:
        return kinds[0]
    try:
        schemas = [pa.schema([(name, kind)]) for kind in kinds]
        common = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
        for table in tables():
            _cast(table, name, common)
    except pa.ArrowException:
        return _TEXT
    return common


def _cast(table: Any, name: str, kind: Any) -> Any:
    if name not in table.column_names:
        return pa.nulls(len(table), kind)
    if kind == _TEXT != table[name].type:
        return pa.array(map(_as_text, table[name].to_pylist()), _TEXT)
    return table[name].cast(kind)


def _as_text(value: Any) -> str | None:
    """Half an emoji, which JSON allows, cannot be stored; one character takes its place."""
    if value is None:
        return None
    as_json = isinstance(value, dict | list | bool)
    text = json.dumps(value, ensure_ascii=False, default=str) if as_json else str(value)
    return re.sub("[\ud800-\udfff]", "\ufffd", text)
