"""Rows of named fields, from a table or from JSON, to documents."""

import re
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

from medlens.documents import rtf, status
from medlens.documents.columns import Layout, layout_of, unclear
from medlens.documents.conversations import conversation, role_of, with_turns
from medlens.documents.counting import whole_number
from medlens.documents.source import Item, Items, Source
from medlens.errors import MedlensError
from medlens.text.document import Document, Notice

_HEAD = 200  # rows that show what kind of table it is
_PAUSE = 20_000  # rows of other conversations, after which a conversation is over


class Record(NamedTuple):
    place: str | None
    fields: dict[str, Any]
    unread: tuple[Notice, ...] = ()


def documents(rows: Iterable[Record | Item], source: Source) -> Items:
    """What is not a record is passed through."""
    rows = iter(rows)
    head = list(islice(rows, _HEAD))
    records = [row for row in head if isinstance(row, Record)]
    layouts = [layout_of(tuple(record.fields), source.column) for record in records]
    if head and len(records) == len(head) and not any(it.text or it.messages for it in layouts):
        raise unclear(list(records[0].fields), source.column)
    rows = chain(head, rows)
    if records and _has_lines(records, layouts[0]):
        rows = _whole_texts(rows, layouts[0])
    if records and (keys := _conversation_keys(records, layouts[0])) is not None:
        yield from _conversations(rows, keys, layouts[0], source)
        return
    for row in rows:
        if not isinstance(row, Record):
            yield row
            continue
        try:
            yield _document(row, source)
        except MedlensError as error:
            yield source.problem(error, row.place)


def _document(record: Record, source: Source) -> Document:
    place, fields, unread = record
    layout = layout_of(tuple(fields), source.column)
    about = _about(fields, layout)
    about["source"] = source.at(place)
    if layout.messages and isinstance(messages := fields[layout.messages], list) and messages:
        chat = conversation(_turn(f"message {n}", each) for n, each in enumerate(messages, 1))
        return replace(chat, columns=_without(fields, layout.messages), **about)
    if layout.text is None:
        raise (
            MedlensError("has no text", "no-text")
            if layout.messages
            else unclear([*fields], source.column)
        )
    if not isinstance(text := fields[layout.text], str):
        raise MedlensError(f"its {layout.text} is {'missing' if text is None else 'not text'}")
    body = rtf.document_of(_rtf_bytes(text)) if _is_rtf(text) else Document(text)
    columns = _without(fields, layout.text)
    return with_turns(replace(body, unread=unread + body.unread, columns=columns, **about))


def _is_rtf(text: object) -> bool:
    return isinstance(text, str) and text.lstrip().startswith("{\\rtf")


def _rtf_bytes(text: str) -> bytes:
    """The table has been decoded already, so any other character becomes RTF's escape for it."""

    def escaped(found: re.Match[str]) -> str:
        units = memoryview(found[0].encode("utf-16", "surrogatepass")).cast("H")[1:]
        return "{\\uc0" + "".join(f"\\u{unit}" for unit in units) + "}"

    return re.sub(r"[^\0-\x7f]+", escaped, text).encode()


def _has_lines(head: list[Record], layout: Layout) -> bool:
    """In a table of turns, a "line" column may only count the turns."""
    if not layout.line or not layout.text:
        return False
    ones = (it for it in head if _cell(it.fields, layout.line) == "1")
    return not layout.role or len({_cell(it.fields, layout.role) for it in ones}) > 1


def _whole_texts(rows: Iterable[Record | Item], layout: Layout) -> Iterator[Record | Item]:
    """Epic stores a text one numbered line a row. A text's rows agree in all other columns."""

    def owner(row: Record | Item) -> object:
        if not isinstance(row, Record):
            return object()
        if layout.id:
            people = (_cell(row.fields, name) for name in (layout.patient, layout.role))
            return _cell(row.fields, layout.id) or object(), *people
        return _without(row.fields, layout.line, layout.text) or object()

    def line(record: Record) -> int:
        return whole_number(_cell(record.fields, layout.line), 0)

    for _, run in groupby(rows, owner):
        found = list(run)
        records = sorted((row for row in found if isinstance(row, Record)), key=line)
        numbers = list(map(line, records))
        if not records or 0 in numbers or len(set(numbers)) < len(numbers):
            yield from found  # they are not the numbers of lines
            continue
        texts = [str(record.fields.get(layout.text or "") or "") for record in records]
        unread = [notice for record in records for notice in record.unread]
        if numbers != list(range(1, len(numbers) + 1)):
            unread.append(Notice("lines of this text that are missing or elsewhere", "damaged"))
        text = ("" if _is_rtf(texts[0]) else "\n").join(texts)
        fields = _without(records[0].fields, layout.line) | {str(layout.text): text}
        yield Record(records[0].place, fields, tuple(dict.fromkeys(unread)))


def _turn(
    place: str, fields: object, column: str | None = None
) -> tuple[str, object, object, dict[str, object]]:
    if not isinstance(fields, dict):
        raise MedlensError(f"{place} is not an object with a role and a text")
    layout = layout_of(tuple(fields), column)
    if layout.text is None:
        raise MedlensError(f"{place} has no text or content")
    others = _without(fields, layout.role, layout.text)
    text = fields[layout.text]
    text = rtf.document_of(_rtf_bytes(text)).text if _is_rtf(text) else text
    return place, fields.get(layout.role), text, others


def _about(fields: Mapping[str, Any], layout: Layout) -> dict[str, Any]:
    return {
        "id": _cell(fields, layout.id),
        "title": _cell(fields, layout.title),
        "patient": _cell(fields, layout.patient),
        "date": _cell(fields, layout.date),
        "status": status.label(_cell(fields, layout.status)),
    }


def _cell(fields: Mapping[str, Any], name: str | None) -> str | None:
    value = None if name is None else fields.get(name)
    return None if value is None else str(value).strip() or None


def _without(fields: Mapping[str, object], *names: str | None) -> dict[str, object]:
    return {name: value for name, value in fields.items() if name not in names}


def _conversation_keys(head: list[Record], layout: Layout) -> list[str] | None:
    """In a table with one message a row, the columns on which one conversation's rows agree."""
    roles = {role_of(_cell(record.fields, layout.role)) for record in head}
    if not layout.text or "patient" not in roles:
        return None
    if layout.conversation:
        return [layout.conversation]
    if "doctor" not in roles:
        return None
    ids = [_cell(record.fields, layout.id) for record in head]
    if layout.id and len(set(ids)) < len(ids):
        return [layout.id]
    if layout.patient:
        return [layout.patient]
    # Any unknown column might be what tells patients apart.
    return [name for name in head[0].fields if name not in layout]


def _conversations(
    rows: Iterable[Record | Item], keys: list[str], layout: Layout, source: Source
) -> Items:
    """Conversations may be interleaved, as in a log; only the recent ones are held in memory."""
    held: OrderedDict[object, list[tuple[int, Record]]] = OrderedDict()
    for number, row in enumerate(rows):
        if not isinstance(row, Record):
            yield row
            continue
        key: object = tuple(_cell(row.fields, name) for name in keys)
        if key == (None,) and keys[0] in layout:  # a blank id could be anyone's
            key = number
        held.setdefault(key, []).append((number, row))
        held.move_to_end(key)
        while next(iter(held.values()))[-1][0] < number - _PAUSE:
            yield from _by_patient(held.popitem(last=False)[1], layout, source)
    for group in sorted(held.values(), key=lambda group: group[0][0]):
        yield from _by_patient(group, layout, source)


def _by_patient(group: list[tuple[int, Record]], layout: Layout, source: Source) -> Items:
    patients: dict[str | None, list[Record]] = {}
    for _, record in group:
        patients.setdefault(_cell(record.fields, layout.patient), []).append(record)
    if len(patients.keys() - {None}) == 1:  # the doctor's rows need not name the patient
        patients = {next(filter(None, patients)): [record for _, record in group]}
    for patient, records in patients.items():
        try:
            yield replace(_conversation(records, layout, source), patient=patient)
        except MedlensError as error:
            yield source.problem(error, f"the conversation from {records[0].place}")


def _conversation(records: list[Record], layout: Layout, source: Source) -> Document:
    first = records[0]
    shared = {
        name: value
        for name, value in _without(first.fields, layout.role, layout.text).items()
        if all(record.fields.get(name) == value for record in records)
    }
    about = _about(shared, layout)
    about["date"] = _cell(first.fields, layout.date)
    about["id"] = _cell(shared, layout.conversation) or about["id"]
    turns, unread = [], []
    for place, fields, parts in records:
        unread += [part.within(place) for part in parts]
        if status.is_error(_cell(fields, layout.status)):
            unread.append(Notice(f"{place}, which was entered in error", "withdrawn"))
        else:
            turns.append(_turn(str(place), fields, source.column))
    chat = conversation(turns)
    return replace(
        chat, source=source.at(first.place), unread=(*chat.unread, *unread), columns=shared, **about
    )
