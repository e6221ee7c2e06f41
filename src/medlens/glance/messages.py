"""From the messages that a caller gives to the Conversation that they get back."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from medlens.errors import MedlensError
from medlens.glance.case import Case
from medlens.text.document import ROLES, Message
from medlens.text.findings import Conversation
from medlens.text.language import ENGLISH, detect
from medlens.text.results import Category, Highlights, Span
from medlens.text.shapes import from_dict
from medlens.text.tokens import tokenize

Messages = Iterable[Message | Mapping[str, Any]]


def read_conversation(
    given: Messages,
    known: Conversation | None,
    highlight: Callable[[list[str]], Iterable[Highlights]],
    is_english: Callable[[str], bool],
) -> Conversation:
    messages, results = _parse(given)
    if known:
        earlier = zip(messages, known.roles, known.messages, known.asked, strict=False)
        for number, (message, role, result, asked) in enumerate(earlier):
            if message == (role, result.text):
                results[number] = result if role == "patient" else replace(result, spans=asked)
    new = [number for number in range(len(messages)) if number not in results]
    results.update(zip(new, highlight([messages[number].text for number in new]), strict=True))

    case = Case(messages, [results[number].spans for number in range(len(messages))])
    language = detect(tokenize("\n".join(text for _, text in messages)).texts, is_english)
    # "Penicillin" alone reads as a medicine, but after "Any allergies?" it is not one.
    allergens = {
        place
        for each in case.findings
        if each.category == Category.ALLERGY
        for place in each.mentions
    }
    shown, named = [], []
    for (role, text), turn in zip(messages, case.turns, strict=True):
        if role == "patient":
            spans = [
                span._replace(category=Category.ALLERGY)
                if turn.place_of(span) in allergens
                else span
                for span in sorted(filter(None, (*turn.spans, case.replies.get(turn.number))))
            ]
            shown.append(replace(results[turn.number], language=language, spans=tuple(spans)))
        else:
            shown.append(Highlights(text, language, ()))
        named.append(() if role == "patient" else tuple(turn.spans))
    roles = tuple(role for role, _ in messages)
    return Conversation(
        tuple(shown), roles, case.findings, case.subject.place, language, tuple(named)
    )


def _parse(messages: Messages) -> tuple[list[Message], dict[int, Highlights]]:
    """The messages, and by number the spans that came back with some from an earlier result."""
    parsed, earlier = [], {}
    for number, given in enumerate(messages):
        fields = given._asdict() if isinstance(given, Message) else given
        if not isinstance(fields, Mapping):
            raise MedlensError(f"message {number} must have a role and a text")
        role = ROLES.get(str(fields.get("role")).strip().lower())
        text = fields.get("text", fields.get("content"))
        if role is None:
            raise MedlensError(f"the role of message {number} must be patient or doctor")
        if not isinstance(text, str):
            raise MedlensError(f"message {number} has no text")
        parsed.append(Message(role, text))
        if (spans := fields.get("spans" if role == "patient" else "asked")) is not None:
            earlier[number] = Highlights(text, ENGLISH, tuple(from_dict(Span, s) for s in spans))
            if any(text[span.start : span.end] != span.text for span in earlier[number].spans):
                raise MedlensError(f"the spans of message {number} are not of its text")
    return parsed, earlier
