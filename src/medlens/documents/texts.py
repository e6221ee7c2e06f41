"""The last step for a file that holds a single text."""

from dataclasses import replace

from medlens.documents.conversations import with_turns
from medlens.documents.source import Items, Source
from medlens.documents.writing import has_words
from medlens.errors import MedlensError
from medlens.text.document import Document, Notice


def one_text(source: Source, document: Document) -> Items:
    if not has_words(document):
        raise no_text(document.unread)
    yield with_turns(replace(document, source=source.name))


def no_text(unread: tuple[Notice, ...] = ()) -> MedlensError:
    causes = (each.code for each in unread if each.code in ("needs-ocr", "encrypted", "too-large"))
    return MedlensError("; not read: ".join(["has no text", *unread[:5]]), next(causes, "no-text"))
