"""What a caller may give as a conversation."""

from collections.abc import Iterable, Mapping
from typing import Any

from medlens.errors import MedlensError
from medlens.text.document import ROLES, Message
from medlens.text.transcript import read_transcript

Messages = str | Iterable[Message | Mapping[str, Any]]


def parse_messages(messages: Messages) -> list[Message]:
    if not isinstance(messages, str):
        return [_message(number, given) for number, given in enumerate(messages)]
    transcript = read_transcript(messages)
    if transcript is None:
        return [Message("patient", messages)]
    return [*transcript.opening, *transcript.messages]


def _message(number: int, given: Message | Mapping[str, Any]) -> Message:
    fields = given._asdict() if isinstance(given, Message) else given
    if not isinstance(fields, Mapping):
        raise MedlensError(f"message {number} must have a role and a text")
    role = ROLES.get(str(fields.get("role")).strip().lower())
    text = fields.get("text", fields.get("content"))
    if role is None:
        raise MedlensError(f"the role of message {number} must be patient or doctor")
    if not isinstance(text, str):
        raise MedlensError(f"message {number} has no text")
    return Message(role, text)
