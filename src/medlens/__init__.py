"""Highlight what matters in a patient's message; explain the hard words of a clinical note."""

from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from medlens.errors import MedlensError
from medlens.explainer import Explainer
from medlens.explaining.meaning import Level
from medlens.text.document import Document, Message
from medlens.text.entries import Entry
from medlens.text.findings import (
    Alert,
    AlertKind,
    AlertPhrase,
    Concept,
    Conversation,
    Detail,
    Finding,
    Group,
    Place,
    Request,
    RequestKind,
)
from medlens.text.results import (
    Category,
    Cue,
    Direction,
    Explanation,
    Highlights,
    Position,
    Reading,
    Sense,
    Span,
    Status,
    Suggestion,
    Term,
    Word,
)

if TYPE_CHECKING:
    from medlens.concepts.linker import link
    from medlens.documents import read, read_alert_phrases, read_glossary
    from medlens.glance.messages import Messages
    from medlens.highlighter import Highlighter

# Imported on first use, so that each job starts without the other's libraries.
_LAZY = {
    "Highlighter": "medlens.highlighter",
    "link": "medlens.concepts.linker",
    "read": "medlens.documents",
    "read_alert_phrases": "medlens.documents",
    "read_glossary": "medlens.documents",
}

__all__ = [
    "Alert",
    "AlertKind",
    "AlertPhrase",
    "Category",
    "Concept",
    "Conversation",
    "Cue",
    "Detail",
    "Direction",
    "Document",
    "Entry",
    "Explainer",
    "Explanation",
    "Finding",
    "Group",
    "Highlighter",
    "Highlights",
    "Level",
    "MedlensError",
    "Message",
    "Place",
    "Position",
    "Reading",
    "Request",
    "RequestKind",
    "Sense",
    "Span",
    "Status",
    "Suggestion",
    "Term",
    "Word",
    "explain",
    "explain_many",
    "highlight",
    "highlight_conversation",
    "highlight_many",
    "link",
    "look_up",
    "read",
    "read_alert_phrases",
    "read_glossary",
]

_explainer = Explainer()
explain = _explainer.explain
explain_many = _explainer.explain_many
look_up = _explainer.look_up


def highlight(text: str, *, threshold: float | None = None) -> Highlights:
    """The words of a patient's message that a doctor must read."""
    return _highlighter().highlight(text, threshold=threshold)


def highlight_many(texts: Iterable[str], *, threshold: float | None = None) -> Iterator[Highlights]:
    """`highlight` for each text: lazy, in order, and faster than one at a time."""
    return _highlighter().highlight_many(texts, threshold=threshold)


def highlight_conversation(
    messages: "Messages",
    *,
    threshold: float | None = None,
    known: Conversation | None = None,
    alert_phrases: Sequence[AlertPhrase] = (),
) -> Conversation:
    """The case at a glance, from messages or from one str: a message, or a pasted transcript."""
    return _highlighter().highlight_conversation(
        messages, threshold=threshold, known=known, alert_phrases=alert_phrases
    )


def _highlighter() -> "Highlighter":
    from medlens.highlighter import Highlighter

    return Highlighter.load()


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'medlens' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
