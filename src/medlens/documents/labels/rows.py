"""Labels in JSON: our own rows, doccano's and Label Studio's tasks."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from medlens.documents.columns import layout_of
from medlens.documents.conversations import role_of
from medlens.documents.decoding import text_of
from medlens.documents.labels import doccano, studio
from medlens.documents.labels.marks import (
    Reading,
    at,
    check_quote,
    checked,
    in_order,
    marks_of,
)
from medlens.documents.objects import values_of
from medlens.documents.source import Source, Unpacked, suffix_of
from medlens.documents.zips import open_archive, unpack
from medlens.errors import MedlensError
from medlens.text.labels import Labelled, label

Row = dict[str, Any]

_MARKS = ("entities", "label", "labels")
_ANNOTATOR = "annotator"
_NOBODY = "unknown"  # doccano's name for the annotator of what has not been labelled


def rows_of(path: Path) -> Iterator[tuple[str, Row]]:
    """Each object of a JSON or JSON Lines file, with its place."""
    with path.open("rb") as file:
        yield from _rows(Source(file, str(path), suffix_of(path.name)))


def zipped_rows(path: Path) -> Iterator[tuple[str, Row]]:
    """doccano's download: a file for each annotator, and one of the texts that have none."""
    with path.open("rb") as file:
        with at(path):
            archive = open_archive(Source(file, str(path), ".zip"), Unpacked())
        for member in sorted(archive.filelist, key=lambda member: member.filename):
            name = PurePath(member.filename)
            if name.suffix in (".json", ".jsonl") and not name.name.startswith("."):
                with at(path, name):
                    data = io.BytesIO(unpack(archive, member))
                rows = _rows(Source(data, f"{path}, {name}", name.suffix))
                yield from ((place, row | {_ANNOTATOR: name.stem}) for place, row in rows)


def _rows(source: Source) -> Iterator[tuple[str, Row]]:
    with text_of(source.file) as text:
        for line, value in values_of(text, source):
            for number, row in enumerate(value, 1) if isinstance(value, list) else [(0, value)]:
                place = f"{source.name}, {f'item {number}' if number else line or 'line 1'}"
                if not isinstance(row, dict):
                    cause = row if isinstance(row, MedlensError) else "is not a JSON object"
                    raise MedlensError(f"{place}: {cause}")
                yield place, row


def about(fields: Mapping[str, Any]) -> dict[str, Any]:
    """A row's conversation and category. One that names no conversation is its own."""
    layout = layout_of(tuple(fields))
    names = (fields.get(name or "") for name in (layout.conversation, layout.patient, layout.id))
    categories = (value for name, value in fields.items() if name.strip().lower() == "category")
    return {
        field: next((str(value).strip() for value in values if value not in (None, "")), None)
        for field, values in (("conversation", names), ("category", categories))
    }


def read(placed: Iterable[tuple[str, Row]], reading: Reading) -> Iterator[tuple[str, Labelled]]:
    rows = _one_annotation_each(placed, reading)
    counting: doccano.Counting = doccano.utf16
    with suppress(MedlensError, LookupError, TypeError):  # it is reported with its row
        marked = ((row, marks) for _, row in rows if (marks := _doccano_marks(row)))
        counting = doccano.counting_of((_text(row), marks) for row, marks in marked)
    for place, row in rows:
        with at(place):
            try:
                texts = list(_texts(row, reading, counting))
            except (AttributeError, LookupError, TypeError):
                raise MedlensError("its labels are not laid out as their format requires") from None
        known = about(row["data"] if studio.is_task(row) else row)
        if "messages" in row:
            known["conversation"] = known["conversation"] or place
        yield from ((place, replace(text, **known)) for text in texts)


def _one_annotation_each(
    placed: Iterable[tuple[str, Row]], reading: Reading
) -> list[tuple[str, Row]]:
    """JSON-MIN and doccano's ZIP have a row for each annotator. The last that has spans counts."""
    kept: dict[object, tuple[str, Row]] = {}
    for number, (place, row) in enumerate(placed):
        if row.get(_ANNOTATOR) == _NOBODY and not _doccano_marks(row):
            reading.unlabelled += 1
            continue
        is_annotation = "id" in row and (_ANNOTATOR in row or "annotation_id" in row)
        key = str([row["id"], row.get("text")]) if is_annotation and "spans" not in row else number
        reading.repeated += key in kept
        if key not in kept or _doccano_marks(row) or studio.is_minimal(row):
            kept[key] = place, row
    return list(kept.values())


def _doccano_marks(row: Row) -> Any:
    marks = next((row[name] for name in _MARKS if name in row), None)
    is_studio = isinstance(marks, list) and not all(map(doccano.is_mark, marks))
    return None if is_studio or "annotation_id" in row or "spans" in row else marks


def _texts(row: Row, reading: Reading, counting: doccano.Counting) -> Iterator[Labelled]:
    if studio.is_task(row):
        yield from studio.task(row, _text(row["data"]), reading)
    elif "messages" in row:
        roles = [_role(message) for message in row["messages"]]
        if None in roles:
            raise MedlensError("a message's role is not patient, doctor, user or assistant")
        messages = [it for it in row["messages"] if _role(it) == "patient"]
        if messages and not any("spans" in message for message in messages):
            raise MedlensError('none of the patient\'s messages has "spans"')
        yield from map(_ours, messages)
    elif _role(row) in ("patient", None):
        if "spans" in row and "annotation_id" not in row:
            yield _ours(row)
        elif (marks := _doccano_marks(row)) is not None:
            text = _text(row)
            yield reading.labelled(text, doccano.marks_of(text, marks, counting))
        elif studio.is_minimal(row):
            yield studio.minimal(row, _text(row), reading)
        else:
            raise MedlensError('has no "spans"; write "spans": [] where nothing is highlighted')


def _role(row: Row) -> str | None:
    name = row.get(layout_of(tuple(row)).role or "")
    return "machine" if name in ("system", "developer", "tool") else role_of(name)


def _text(row: Row) -> str:
    if not isinstance(text := row.get(layout_of(tuple(row)).text or "data"), str):
        raise MedlensError('has no "text"')
    return text


def _ours(row: Row) -> Labelled:
    text, spans = _text(row), row.get("spans") or ()

    def place(span: Row) -> tuple[int, int]:
        start, end = checked(text, span.get("start"), span.get("end"))
        check_quote(text[start:end], span.get("text"), start)
        return start, end

    def named(span: Row, field: str) -> str:
        return str(span.get(field) or "").strip().lower()

    labels = (label(*place(span), named(span, "category"), named(span, "status")) for span in spans)
    cues = {place(cue) for cue in row.get("cues") or [span.get("cue") for span in spans] if cue}
    return Labelled(text, in_order(labels), tuple(sorted(cues)) if cues or "cues" in row else None)


def ours(texts: Sequence[Labelled]) -> Iterator[Row]:
    sizes = Counter(text.conversation for text in texts)
    for text in texts:
        row = _fields(text, "conversation" if sizes[text.conversation] > 1 else "id")
        row["spans"] = [
            {name: value for name, value in span._asdict().items() if value is not None}
            for span in text.spans
        ]
        if text.cues is not None:
            row["cues"] = [{"start": start, "end": end} for start, end in text.cues]
        yield row


def to_doccano(text: Labelled) -> Row:
    def units(offset: int) -> int:
        return len(text.text[:offset].encode("utf-16-le", "surrogatepass")) // 2

    marks = [[units(mark.start), units(mark.end), mark.name] for mark in marks_of(text)]
    return _fields(text) | {"label": marks}


def to_label_studio(text: Labelled) -> Row:
    results = [
        {"from_name": "label", "to_name": "text", "type": "labels"}
        | {"value": {"start": start, "end": end, "text": text.text[start:end], "labels": [name]}}
        for start, end, name, _ in marks_of(text)
    ]
    return {"data": _fields(text), "annotations": [{"result": results}]}


def _fields(text: Labelled, conversation: str = "conversation") -> Row:
    fields = {conversation: text.conversation, "category": text.category, "text": text.text}
    return {name: value for name, value in fields.items() if value is not None}
