"""Bytes to text, with every kind of line end as a line feed."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import IO

from medlens.documents import limits
from medlens.errors import MedlensError

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_BLOCK = 1 << 16
# A declaration that can be read as ASCII is not in UTF-16, whatever it says.
_DECLARED = re.compile(
    rb"(?i)(?:<\?xml[^>]{0,99}encoding|<meta[^>]{0,99}charset) ?= ?[\"']?(?!utf-?16)([\w.:-]+)"
)
# As in browsers: files that declare these are in Windows-1252, which holds them both.
_AS_WINDOWS = ("ascii", "iso8859-1")
_NO_CODEC = ("replacement", "x-user-defined")


@contextmanager
def text_of(file: IO[bytes]) -> Iterator[IO[str]]:
    import chardet

    encoding = chardet.detect(_sample(file), include_encodings=_ENCODINGS)["encoding"]
    file.seek(0)
    text = io.TextIOWrapper(file, encoding or "utf-8-sig", errors="replace")
    try:
        yield text
    finally:
        if not file.closed:
            text.detach()  # or it would close the file


def decode_markup(data: bytes, charset: str | None = None) -> str:
    """XML or HTML, which may declare its own charset."""
    declared = _DECLARED.search(data, 0, 4096)
    return decode(data, charset or (declared[1].decode() if declared else None))


def decode(data: bytes, charset: str | None = None) -> str:
    """A byte order mark counts for more than the declared charset."""
    if charset and not data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        if not (name := known_charset(charset)) and not data.isascii():
            raise MedlensError("declares a charset that is not known", "unsupported")
        if name and name != "utf-16":  # which does not say in which order its bytes are
            return io.TextIOWrapper(io.BytesIO(data), name, errors="replace").read()
    with text_of(io.BytesIO(data)) as text:
        return text.read()


@lru_cache(64)
def known_charset(label: str) -> str | None:
    """Python's name for a charset that it or a browser knows."""
    import webencodings

    try:
        name = codecs.lookup(label).name
        "".encode(name)  # "base64" is a codec too
    except (LookupError, ValueError):
        found = webencodings.lookup(label)
        return str(found.codec_info.name) if found and found.name not in _NO_CODEC else None
    return "cp1252" if name in _AS_WINDOWS else name


def lines(text: IO[str]) -> Iterator[str]:
    while line := text.readline(limits.FILE_BYTES + 1):
        limits.check(len(line), limits.FILE_BYTES, "characters in one line")
        yield line


def _sample(file: IO[bytes]) -> bytes:
    """A big table's first accent may come late, and the ASCII before it tells nothing."""
    file.seek(0)
    first = block = file.read(_BLOCK)
    while block and block.isascii():
        block = file.read(_BLOCK)
    return block + file.read(_BLOCK) if block else first
