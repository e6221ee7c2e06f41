"""A file being read, and how its problems are told."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO, Any

from medlens.documents import limits
from medlens.errors import MedlensError
from medlens.text.document import Document


class Skipped(MedlensError):
    """Something left out on purpose, such as a note that was entered in error."""


# Readers yield a problem with one part, and go on. They raise one that ends the file.
Item = Document | MedlensError
Items = Iterator[Item]
Progress = Callable[[int, int], object]  # the scanned pages that are done, and how many there are


class Unpacked:
    """A running count, shared by everything that is packed in one file."""

    size = 0

    def add(self, size: int) -> None:
        self.size += size
        limits.check(self.size, limits.UNPACKED_BYTES, "bytes when unpacked")


@dataclass(frozen=True)
class Source:
    file: IO[bytes]  # seekable
    name: str | None
    suffix: str
    column: str | None = None
    depth: int = 0
    unpacked: Unpacked | None = None
    charset: str | None = None  # that the file around this one declares for it
    history: Any = None  # a `fhir_history.History` of all the files in the same ZIP
    on_page: Progress | None = None

    def whole(self) -> bytes:
        self.file.seek(0)
        return read_whole(self.file)

    def inner(self, file: IO[bytes], name: str, suffix: str, unpacked: Unpacked | None) -> "Source":
        limits.check(self.depth + 1, limits.FILE_DEPTH, "levels of files within files")
        return Source(
            file, name, suffix, self.column, self.depth + 1, unpacked, on_page=self.on_page
        )

    def at(self, place: str | None) -> str | None:
        return f"{self.name}, {place}" if self.name and place else self.name or place

    def problem(self, cause: Exception | str, place: str | None = None) -> MedlensError:
        error = describe(cause)
        kind = Skipped if isinstance(error, Skipped) else MedlensError
        return kind(f"{self.at(place) or 'the input'}: {error}", error.code)


def describe(cause: Exception | str) -> MedlensError:
    """A parser's own message may quote the text, so it is never passed on."""
    if isinstance(cause, MedlensError):
        return cause
    if isinstance(cause, str):
        return MedlensError(cause, "damaged")
    if isinstance(cause, OSError) and cause.strerror and cause.filename:
        return MedlensError(cause.strerror, "cannot-open")
    if isinstance(cause, RecursionError):
        return MedlensError("is nested too deeply", "too-large")
    words = f"is damaged, or not laid out as its format requires ({type(cause).__name__})"
    return MedlensError(words, "damaged")


def suffix_of(name: str | None) -> str:
    return PurePath(name or "").suffix.lower()


def read_whole(file: IO[bytes]) -> bytes:
    data = io.BytesIO()
    while block := file.read(1 << 22):
        data.write(block)
        limits.check(data.tell(), limits.FILE_BYTES, "bytes")
    return data.getvalue()
