"""Who said what: in a list of messages, or in a transcript."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from medlens.errors import MedlensError
from medlens.text.document import ROLES, Document, Message, Notice, Role
from medlens.text.transcript import Transcript, read_transcript

_MACHINES = ("system", "developer", "tool")


def role_of(name: object) -> Role | None:
    return ROLES.get(str(name).strip().rstrip(".:").lower())


def conversation(turns: Iterable[tuple[str, object, object, Mapping[str, object]]]) -> Document:
    """From each message's place, role, content and other fields."""
    messages, columns, unread = [], [], []
    for place, name, content, others in turns:
        if str(name).strip().lower() in _MACHINES:
            words = f"{place}, which is neither the patient's nor the doctor's"
            unread.append(Notice(words, "speaker"))
            continue
        if (role := role_of(name)) is None:
            raise MedlensError(f"the role of {place} is not patient, doctor, user or assistant")
        parts: list[Any] = content if isinstance(content, list) else [content]
        parts = [part.get("text") if isinstance(part, dict) else part for part in parts]
        texts = [part for part in parts if isinstance(part, str)]
        if len(texts) < len(parts):
            unread.append(Notice(f"a part of {place} that is not text", "attachment"))
        messages.append(Message(role, "\n".join(texts)))
        columns.append(others)
    if not messages:
        raise MedlensError("has no message from a patient or a doctor", "no-text")
    return Document(
        "\n".join(f"{role.title()}: {text}" for role, text in messages),
        unread=tuple(unread),
        messages=tuple(messages),
        message_columns=tuple(columns) if any(columns) else (),
    )


def with_turns(document: Document) -> Document:
    """The document with its messages, if its text is a `Patient:` and `Doctor:` transcript."""
    if (transcript := read_transcript(document.text)) is None:
        return document
    own = document.title or ""
    title = f"{'' if own in transcript.title else own} {transcript.title}".strip() or None
    unread = document.unread + speaker_notices(transcript)
    messages = transcript.opening + transcript.messages
    return replace(document, messages=messages, title=title, unread=unread)


def speaker_notices(transcript: Transcript | None) -> tuple[Notice, ...]:
    if not (transcript and transcript.unplaced):
        return ()
    number = len(transcript.opening) + transcript.unplaced[0] + 1
    return (Notice(f"whose side the speaker of message {number} is on", "speaker"),)
