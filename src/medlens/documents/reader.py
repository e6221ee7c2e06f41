"""Tells a file's format, and hands it to that format's module."""

import io
import os
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import IO

from medlens.documents import limits
from medlens.documents.decoding import decode
from medlens.documents.source import Item, Items, Progress, Skipped, Source, read_whole, suffix_of
from medlens.documents.texts import no_text
from medlens.errors import MedlensError
from medlens.text.document import Document, Notice
from medlens.text.folders import StrPath

_HEAD = 4096
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_SIGNATURES = {
    rb"PK(\x03\x04|\x05\x06)": "archive",
    rb"(?s).{0,1024}?(?<![ \w\"])%PDF-\d": "pages.pdf",
    rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....WEBP": "pages.picture",
    rb"(?s)....ftyp(hei[cxms]|hev[cx]|mif1|msf1|avif)": "pages.picture",
    rb"(\xef\xbb\xbf)?\s*\{\\rtf": "rtf",
    rb"PAR1[\x00-\x1f]": "parquet",
}
_REFUSED = {
    _OLD_OFFICE: "is an encrypted or old Office file; save it as .docx or .xlsx with no password",
    rb"(?s:.{128})DICM": "is a medical image (DICOM), which has no text to read",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": (
        "is compressed in a format other than ZIP; unpack it first"
    ),
}
# A lost byte, a symbol of an unknown font, or UTF-8 that was taken for Windows-1252.
_GARBLED = re.compile("[\ufffd\uf020-\uf0ff]|[ÂÃ][\xa1-\xbf]|â€")
_BINARY_SUFFIXES = {".pdf", ".docx", ".xlsx", ".zip", ".parquet", ".jpg", ".jpeg", ".png", ".heic"}
_SUFFIXES = {
    **dict.fromkeys((".csv", ".tsv"), "delimited"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "objects"),
    **dict.fromkeys((".html", ".htm", ".xhtml", ".xml"), "markup"),
    **dict.fromkeys((".eml", ".mht", ".mhtml"), "mail"),
}
_HL7 = re.compile(r"\s*(MSH|FHS|BHS)[^\w\s]{4,6}")
_MAIL_HEADER = r"[\w-]+:.*\n(?:[ \t].*\n)*"
_OPENINGS = {
    rf"(?i)(?:{_MAIL_HEADER})*?(?:MIME-Version|Return-Path):": "mail",
    r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:': "objects",
    r"(?i)\s*<(\?xml|!doctype|!--|(html|head|body|div|p|(\w+:)?ClinicalDocument)[\s>])": "markup",
}


def read(
    source: StrPath | bytes | IO[bytes],
    *,
    name: str | None = None,
    column: str | None = None,
    on_problem: Callable[[MedlensError], object] | None = None,
    on_page: Progress | None = None,
) -> Iterator[Document]:
    """The documents in a file, lazily and in order.

    `column` names a table's column of texts. A problem with the file, or with one row or resource,
    goes to `on_problem`, and reading goes on. Without one it is raised, except that what is left
    out on purpose (`Skipped`) gives a warning. While text is recognised in a photo or a scan,
    `on_page` is told how many of its pages are done, and how many there are.
    """
    if name is None and isinstance(source, str | os.PathLike):
        name = os.fspath(source)
    for item in _open(source, Source(io.BytesIO(), name, suffix_of(name), column, on_page=on_page)):
        if isinstance(item, Document):
            yield item
        elif on_problem:
            on_problem(item)
        elif isinstance(item, Skipped):
            warnings.warn(str(item), stacklevel=2)
        else:
            raise item


def _open(given: StrPath | bytes | IO[bytes], source: Source) -> Items:
    with ExitStack() as stack:
        try:
            if isinstance(given, str | os.PathLike):
                given = stack.enter_context(Path(given).open("rb"))
            if not isinstance(given, bytes) and not given.seekable():
                given = read_whole(given)
        except (OSError, MedlensError) as error:
            yield source.problem(error)
            return
        yield from items(
            replace(source, file=io.BytesIO(given) if isinstance(given, bytes) else given)
        )


def items(source: Source) -> Items:
    """Every document and problem in a file, and always at least one of the two."""
    item = None
    try:
        for item in import_module(f"{__package__}.{format_of(source)}").read(source):
            yield _checked(item) if isinstance(item, Document) else item
    except Exception as error:  # a damaged file can make a parser raise anything
        yield source.problem(error)
    else:
        if item is None:
            yield source.problem(no_text())


def format_of(source: Source) -> str:
    """The name of the module that reads the file. Its content counts for more than its name."""
    source.file.seek(0)
    head = source.file.read(_HEAD)
    source.file.seek(0)
    if not head:
        raise MedlensError("is empty", "empty")
    if module := next((to for sign, to in _SIGNATURES.items() if re.match(sign, head)), None):
        return module
    if cause := next((cause for sign, cause in _REFUSED.items() if re.match(sign, head)), None):
        raise MedlensError(cause, "unsupported")
    if source.suffix in _BINARY_SUFFIXES:
        raise MedlensError(f"is damaged, or is not a {source.suffix} file", "damaged")
    text = decode(head, source.charset)
    if text.count("\0") + text.count("\ufffd") > 1 + len(text) / 20:
        raise MedlensError("is not text, or in any other format that medlens reads", "unsupported")
    if _HL7.match(text):
        return "hl7v2"
    opening = next((to for sign, to in _OPENINGS.items() if re.match(sign, text)), None)
    if module := _SUFFIXES.get(source.suffix, opening):
        return module
    heading = rf"(?im)(^|[,;\t])\"?{re.escape(source.column or '')}\"?([,;\t]|$)"
    return "delimited" if source.column and re.search(heading, text) else "plain"


def _checked(document: Document) -> Item:
    try:
        limits.check_characters(len(document.text))
    except MedlensError as error:
        return MedlensError(f"{document.source or 'the input'}: {error}", error.code)
    if not document.text.isascii() and (found := _GARBLED.search(document.text)):
        garbled = f"characters that could not be decoded, which show as {found[0]} or the like"
        return replace(document, unread=(*document.unread, Notice(garbled, "garbled")))
    return document
