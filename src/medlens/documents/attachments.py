"""A file that is embedded in another: a FHIR resource, a C-CDA document, a message."""

import base64
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from email.message import Message

from medlens.documents import limits, notices
from medlens.documents.reader import items
from medlens.documents.source import Items, Source
from medlens.documents.writing import has_words, joined
from medlens.errors import MedlensError
from medlens.text import marks
from medlens.text.document import Document, Notice

_WORD = re.compile(r"[<>≤≥☐☒+?]|(?:(?<!\w)[-.])?\d+(?:[.,]\d+)*|[^\W\d_]+")
_PAGE_NUMBER = re.compile(r"(?im)^\W{0,9}page \d+(?: ?(?:of|/) ?\d+)?\W{0,9}$")
_STOP = re.compile(r"[.:;]\s|[\n|]")
_MOST_PLACES = 20


def missing(words: str, code: str) -> Document:
    """A part that could not be read."""
    return Document("", unread=(Notice(words, code),))


def linked(name: str) -> Document:
    return missing(f"{name}: is only a link (URL), which is never fetched", "link")


def bounded(parts: Iterable[Document]) -> Iterator[Document]:
    size = 0
    for part in parts:
        limits.check_characters(size := size + len(part.text))
        yield part


def says_the_same(one: str, other: str) -> bool:
    """One word more or less may be "no", so nothing short of the same words will do."""
    return _words(one) == _words(other)


class Said:
    """A text, against which others are checked for being a copy of some of its sentences."""

    def __init__(self, text: str) -> None:
        self._words: list[str] = []
        self._starts: dict[tuple[str, ...], list[int]] = {}
        self._ends = set()
        for sentence in filter(None, map(_words, _STOP.split(text))):
            self._starts.setdefault(tuple(sentence[:1]), []).append(len(self._words))
            self._words += sentence
            self._ends.add(len(self._words))

    def holds(self, text: str) -> bool:
        """In whole sentences: "fracture" is within "no fracture", and is no copy of it."""
        words = _words(text)
        return not words or any(
            start + len(words) in self._ends and self._words[start : start + len(words)] == words
            for start in self._starts.get(tuple(words[:1]), [])[:_MOST_PLACES]
        )


def _words(text: str) -> list[str]:
    text = marks.MARK.sub(" ", _PAGE_NUMBER.sub("", text)).replace("-\n", "")
    return _WORD.findall(text.casefold())


def from_base64(written: str) -> bytes:
    letters = "".join(written.split()).rstrip("=")
    try:
        return base64.b64decode(letters + "=" * (-len(letters) % 4), b"-_", validate=True)
    except ValueError:
        raise MedlensError("its base64 is damaged", "damaged") from None


def embedded(data: bytes, media_type: str, name: str, source: Source) -> Document:
    """`media_type` may name a charset, as in "text/plain; charset=IBM850"."""
    header = Message()
    header["Content-Type"] = " ".join(media_type.split())
    suffix = ".html" if "html" in media_type.lower() else ""
    inner = source.inner(io.BytesIO(data), name, suffix, source.unpacked)
    return joined(_parts(items(replace(inner, charset=header.get_content_charset())), name))


def labelled(part: Document, status: str | None) -> Document:
    if not status or not has_words(part):
        return part
    return joined([Document(f"This part is {status}."), part])


def _parts(found: Items, name: str) -> Iterator[Document]:
    patients = set()
    for item in found:
        if not isinstance(item, Document):
            yield Document("", unread=(notices.of(item),))
            continue
        patients.add(item.patient)
        if len(patients - {None}) > 1:
            raise MedlensError("holds documents of several patients, which are never joined")
        unread = tuple(notice.within(name) for notice in item.unread)
        yield labelled(replace(item, unread=unread), item.status)
