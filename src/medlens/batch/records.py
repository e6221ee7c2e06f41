"""One row of a batch's output, in any format: the user's own columns beside the result."""

import math
from collections.abc import Mapping
from typing import Any, get_args

from medlens.render.json import Result, as_dict
from medlens.text.document import Document
from medlens.text.shapes import fields_of

# A user's column with one of these names is kept as input_NAME.
_OURS = frozenset(
    ["document", *(field.name for kind in get_args(Result) for field in fields_of(kind))]
)

Record = tuple[dict[str, Any], dict[str, Any]]  # the user's columns, and the result's fields


def record(result: Result, document: Document) -> Record:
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
