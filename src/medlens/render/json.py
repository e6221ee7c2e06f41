"""Results as JSON, under the field names that they have in Python."""

import json
import re
from typing import Any

from medlens.text.document import Document
from medlens.text.findings import Conversation
from medlens.text.results import Explanation, Highlights

Result = Highlights | Explanation | Conversation

ABOUT = ("source", "id", "title", "patient", "date", "status", "unread", "from_picture")
# JSON lets these through, but they steer a terminal, end a line, or cannot be encoded.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def as_dict(result: Result, document: Document | None = None) -> dict[str, Any]:
    """The result's fields and, under "document", what its file said about the text."""
    return result.to_dict() | about(document)


def about(document: Document | None) -> dict[str, Any]:
    said = {name: value for name in ABOUT if (value := getattr(document, name, None))}
    return {"document": said} if said else {}


def dumps(value: Any) -> str:
    """One line of JSON that is safe to print and to encode."""
    line = json.dumps(value, ensure_ascii=False, check_circular=False, default=str)
    if line.isascii() and "\x7f" not in line:
        return line
    return _UNSAFE.sub(lambda unsafe: f"\\u{ord(unsafe[0]):04x}", line)
