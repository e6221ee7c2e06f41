"""What a table's columns, or a JSON object's fields, are for."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from medlens.errors import MedlensError

TEXT = frozenset(
    {"text", "message", "content", "body", "note", "notes", "transcript", "transcription"}
    | {"messagetext", "messagebody", "notetext", "reporttext", "dialogue", "utterance"}
    | {"msgtxt", "msgtext", "notetxt"}
)
_NAMES = {
    "messages": ("messages",),
    "role": ("role", "speaker", "sender", "from", "author", "senderrole", "sendertype"),
    "conversation": tuple(
        name + ending
        for name in ("conversation", "conv", "chat", "thread", "dialogue", "session", "encounter")
        for ending in ("id", "")
    ),
    "id": ("id", "documentid", "noteid", "messageid", "msgid", "notecsnid"),
    "title": ("title",),
    "patient": ("patientid", "patid", "patient", "mrn", "subjectid", "patientname"),
    "date": ("date", "datetime", "timestamp", "time", "sent", "sentat", "createdat"),
    "status": ("status", "notestatus", "documentstatus", "docstatus", "reportstatus"),
    "turn": ("turn", "turnid", "index", "order", "position", "seq", "sequence", "column1"),
    "line": ("line", "linenumber", "linenum", "lineno", "linenbr"),
}
_MORE_WORDS = """case complaint reply kind said question answer query response comment comments
description summary subject topic category type label name first last full age sex gender number no
num code msg txt pat document report reason details free input output prompt created updated at of
doctor user email phone address dob birth language source history narrative findings column"""
_IDENTIFIER = re.compile(r"[a-z]|[a-z]+(_[a-z]+)+|[A-Z]+(_[A-Z]+)+")
_COLUMN_WORDS = TEXT | {*_MORE_WORDS.split(), *(name for each in _NAMES.values() for name in each)}


class Layout(NamedTuple):
    """The name of the column that holds each thing, where one does."""

    text: str | None
    messages: str | None
    role: str | None
    conversation: str | None
    id: str | None
    title: str | None
    patient: str | None
    date: str | None
    status: str | None
    turn: str | None
    line: str | None


def key(name: object) -> str:
    """A name without its case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", str(name)).casefold() or str(name).strip()


def text_keys(column: str | None) -> frozenset[str]:
    return frozenset({key(column)}) if column else TEXT


@lru_cache(256)
def layout_of(names: tuple[str, ...], column: str | None = None) -> Layout:
    def named(wanted: Iterable[str]) -> list[str]:
        return [name for each in wanted for name in names if key(name) == each]

    texts = [column] if column in names else named([key(column or "text")])
    texts = texts or named(text_keys(column))
    found = {use: next(iter(named(wanted)), None) for use, wanted in _NAMES.items()}
    text = texts[0] if len(texts) == 1 else None
    return Layout(text, **{use: None if name == text else name for use, name in found.items()})


def unclear(names: Sequence[str], column: str | None, *, is_header: bool = True) -> MedlensError:
    """A table with no header has a patient's words where the names should be."""
    cause = f"has no column {column!r}" if column else "the column of texts is not clear"
    if not is_header:
        advice = "give the table a header with a column named text, or name one with --column"
        return MedlensError(f"{cause}; {advice}", "no-column")
    shown = [
        name if is_column_name(name) else f"column {number}"
        for number, name in enumerate(names[:40], 1)
    ]
    return MedlensError(f"{cause}; name one with --column: {', '.join(shown)}", "no-column")


def is_column_name(name: str) -> bool:
    """Whether it is an identifier, or only words that name columns, so an error may repeat it."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_]+", name)
    is_known = bool(words) and all(word.lower() in _COLUMN_WORDS for word in words)
    return len(name) <= 40 and (is_known or bool(_IDENTIFIER.fullmatch(name)))
