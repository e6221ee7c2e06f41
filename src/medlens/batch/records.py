"""One row of a batch's output, in any format: the user's own columns beside the result."""

import math
from collections.abc import Mapping
from typing import Any, get_args

from medlens.batch.jobs import Glance, Job
from medlens.render.json import ABOUT, Result, about, as_dict
from medlens.render.rows import Row, rows_of
from medlens.text.document import Document
from medlens.text.findings import Conversation
from medlens.text.shapes import fields_of, to_dict

# A user's column with one of these names is kept as input_NAME.
_OURS = frozenset(
    ["document", *(field.name for kind in get_args(Result) for field in fields_of(kind))]
)
_OURS_IN_ROWS = frozenset(["document", *Row._fields, *(f"document.{name}" for name in ABOUT)])

Record = tuple[dict[str, Any], dict[str, Any]]  # the user's columns, and the result's fields


def records_of(job: Job, result: Result, document: Document) -> list[Record]:
    """A glance has a row for each finding and alert; the other jobs have one for a document."""
    if not (isinstance(job, Glance) and isinstance(result, Conversation)):
        return [_record(result, document)]
    rows = rows_of(result)
    return [(_row_columns(row, document), to_dict(row) | about(document)) for row in rows]


def _row_columns(row: Row, document: Document) -> dict[str, object]:
    """In a table with one message a row, a finding takes the columns of its message's row."""
    columns = dict(document.columns)
    if document.message_columns:
        columns |= document.message_columns[row.message or 0]
    return _own(columns, _OURS_IN_ROWS)


def _record(result: Result, document: Document) -> Record:
    fields = as_dict(result, document)
    if "messages" in fields:
        for message, columns in zip(fields["messages"], document.message_columns, strict=False):
            message["columns"] = _own(columns)
    return _own(document.columns, _OURS), fields


def _own(columns: Mapping[str, object], taken: frozenset[str] = frozenset()) -> dict[str, object]:
    own = {}
    for name, value in columns.items():
        if name in taken:
            while name in taken or name in columns:
                name = f"input_{name}"
        # JSON has no NaN.
        own[name] = None if isinstance(value, float) and not math.isfinite(value) else value
    return own
