"""The output file: its format, and how it comes to exist only once it is whole."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Protocol

from medlens.batch.checkpoint import SUFFIX
from medlens.batch.jobs import Glance, Job
from medlens.batch.records import Record
from medlens.errors import MedlensError, needs_extra
from medlens.render.json import dumps


class Format(Protocol):
    def encode(self, records: Sequence[Record], job: Job) -> bytes: ...

    def write(self, chunks: Callable[[], Iterator[bytes]], file: IO[bytes]) -> None: ...

    def is_ours(self, file: IO[bytes]) -> bool: ...


class JsonLines:
    def encode(self, records: Sequence[Record], job: Job) -> bytes:
        return "".join([dumps(own | result) + "\n" for own, result in records]).encode()

    def write(self, chunks: Callable[[], Iterator[bytes]], file: IO[bytes]) -> None:
        file.writelines(chunks())

    def is_ours(self, file: IO[bytes]) -> bool:
        first = json.loads(file.readline())
        return "language" in first and "source" in first["document"]


def format_of(output: Path, job: Job) -> Format:
    if output.suffix.lower() in (".jsonl", ".ndjson"):
        return JsonLines()
    if output.suffix.lower() == ".xlsx" and isinstance(job, Glance):
        from medlens.batch.workbook import Workbook

        return Workbook()
    if output.suffix.lower() != ".parquet":
        endings = ".jsonl, .parquet or .xlsx" if isinstance(job, Glance) else ".jsonl or .parquet"
        raise MedlensError(f"{output}: the output's name must end in {endings}")
    with needs_extra("batch"):
        from medlens.batch.parquet import Parquet
    return Parquet()


def check_replaceable(output: Path, kind: Format, inputs: Sequence[Path]) -> None:
    if not output.exists():
        return
    if any(file.exists() and output.samefile(file) for file in inputs):
        raise MedlensError(f"{output} is one of the inputs; name another output")
    if not output.is_file():
        raise MedlensError(f"{output} is not a file; name another output")
    with output.open("rb") as file, suppress(ValueError, KeyError, TypeError):
        if not output.stat().st_size or kind.is_ours(file):
            return
    raise MedlensError(f"{output} exists and is not a batch's output; name another, or remove it")


@contextmanager
def writing(output: Path) -> Iterator[IO[bytes]]:
    draft = output.with_name(f"{output.name}{SUFFIX}-draft")
    draft.unlink(missing_ok=True)
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(output)
    finally:
        draft.unlink(missing_ok=True)
