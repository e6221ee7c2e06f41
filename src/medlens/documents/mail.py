"""An e-mail: its subject, its body and the files that are attached to it."""

import email
import email.policy
import re
from collections.abc import Iterator
from dataclasses import replace
from email.message import EmailMessage
from typing import Any

from medlens.documents import limits
from medlens.documents.attachments import embedded, missing, says_the_same
from medlens.documents.source import Items, Source, Unpacked
from medlens.documents.texts import one_text
from medlens.documents.writing import has_words, joined
from medlens.text.document import Document

_LARGEST_LOGO = 30_000  # bytes


def read(source: Source) -> Items:
    # Quoted-printable allows spaces after the "=" that joins two lines, and Python does not.
    data = re.sub(rb"(?<==)[ \t]+\n", b"\n", re.sub(rb"\r\n?", b"\n", source.whole()))
    message = email.message_from_bytes(data, policy=email.policy.default)
    source = replace(source, unpacked=source.unpacked or Unpacked())
    body = joined([_subject(message), *_Mail(source).parts(message, 0)])
    title = " ".join(message.get("Subject", "").split()) or None
    sent = getattr(message["Date"], "datetime", None)
    date = sent.isoformat() if sent else None
    id_ = message.get("Message-ID", "").strip("<> \t") or None
    return one_text(source, replace(body, id=id_, title=title, date=date))


def _subject(message: EmailMessage) -> Document:
    """People write the complaint there, and sometimes nowhere else."""
    subject = " ".join(message.get("Subject", "").split())
    return Document(f"Subject: {subject}" if subject else "")


class _Mail:
    def __init__(self, source: Source) -> None:
        self._source, self._attached = source, 0

    def parts(self, part: Any, depth: int) -> Iterator[Document]:
        limits.check(depth, limits.JSON_DEPTH, "levels of nesting")
        kind = part.get_content_type()
        if kind == "multipart/encrypted" or kind.endswith("pkcs7-mime"):
            yield missing("an encrypted part", "encrypted")
        elif kind == "multipart/alternative" and part.is_multipart():
            yield from self._alternatives(part, depth)
        elif part.is_multipart():
            yield Document("Forwarded message:" if kind == "message/rfc822" else "")
            for inner in part.get_payload():
                yield _subject(inner) if kind == "message/rfc822" else Document("")
                yield from self.parts(inner, depth + 1)
        elif not kind.endswith(("-signature", "/css")):
            yield self._file(part)

    def _alternatives(self, part: EmailMessage, depth: int) -> Iterator[Document]:
        """The last is the richest, and the one that a mail program shows."""
        forms = [joined(self.parts(each, depth + 1)) for each in part.iter_parts()]
        *others, kept = list(filter(has_words, forms)) or [joined(forms)]
        yield kept
        # Struck words stand unmarked in the plain form.
        if not kept.structure.struck and not all(_is_copy(each, kept) for each in others):
            yield missing("the plain form of this message, whose words differ", "differs")

    def _file(self, part: Any) -> Document:
        data, name = part.get_payload(decode=True) or b"", "the body"
        is_text = part.get_content_maintype() == "text"
        is_inline_picture = part.get_content_maintype() == "image" and not part.is_attachment()
        if not data.strip() or (is_inline_picture and len(data) < _LARGEST_LOGO):
            return Document("")
        if part.is_attachment() or not is_text:
            self._attached += 1
            name = f"attachment {self._attached}"
        elif part.get_param("format") == "flowed":  # a space ends a line that was only wrapped
            space = b"" if part.get_param("delsp") == "yes" else b" "
            data = data.replace(b"\r\n", b"\n").replace(b"-- \n", b"--\n").replace(b" \n", space)
        return embedded(data, str(part.get("Content-Type", "text/plain")), name, self._source)


def _is_copy(plain: Document, rich: Document) -> bool:
    """The plain form spells out links, and quotes with ">"."""
    words = (word for word in plain.text.split() if "://" not in word and "mailto:" not in word)
    return says_the_same(" ".join(word for word in words if word.strip(">")), rich.text)
