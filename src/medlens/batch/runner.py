"""Reads the inputs in chunks, has them worked on, and writes the results in order."""

import glob
import hashlib
import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from medlens.batch import outputs
from medlens.batch.checkpoint import SUFFIX, Finished, checkpoint_of
from medlens.batch.executors import Workers, cores
from medlens.batch.jobs import Job, stamps
from medlens.batch.records import Record, records_of
from medlens.documents import Skipped, read
from medlens.errors import MedlensError
from medlens.text.batches import batches
from medlens.text.document import Document
from medlens.text.folders import StrPath

_CHUNK_DOCUMENTS = 500
_NOT_INPUT = re.compile(rf"^(\.|~\$|Thumbs\.db$|desktop\.ini$)|{re.escape(SUFFIX)}(-\w+)?$")


class Summary(NamedTuple):
    written: int  # documents in the output
    resumed: int  # those of them that an interrupted run had done
    failed: int  # files, rows and resources that could not be done
    skipped: int  # those left out on purpose


@dataclass(repr=False)  # Dask logs a failed task's arguments
class _Chunk:
    job: Job
    kind: outputs.Format
    documents: list[Document]


def run(
    job: Job,
    source: StrPath,
    output: StrPath,
    *,
    on_problem: Callable[[MedlensError], object],
    column: str | None = None,
    workers: Workers | None = None,
    progress: bool = False,
) -> Summary:
    """Do the job on a file, folder or glob. Run again after an interruption, it resumes."""
    files, kind = _files(source), outputs.format_of(Path(output), job)
    output = Path(output).resolve()
    outputs.check_replaceable(output, kind, files)
    list(job([Document("")]))  # a bad option fails here, and not once for each document
    output.parent.mkdir(parents=True, exist_ok=True)
    failed = skipped = 0

    def report(problem: MedlensError) -> None:
        nonlocal failed, skipped
        skipped += isinstance(problem, Skipped)
        failed += not isinstance(problem, Skipped)
        with tqdm.external_write_mode(nolock=True):
            on_problem(problem)

    before = stamps(files)
    run_as = (version("medlens"), job, column, files, before)
    fingerprint = hashlib.sha256(ascii(run_as).encode()).hexdigest()
    with checkpoint_of(output, fingerprint) as checkpoint, ExitStack() as stack:
        workers = workers or stack.enter_context(cores())
        bar = stack.enter_context(_bar(files, progress))
        done, resumed = checkpoint.counts()
        written = resumed
        # The finished part is read again, so that its problems count in this run too.
        documents = _documents(files, column, report, bar)
        every = batches(documents, lambda document: len(document.text), _CHUNK_DOCUMENTS)
        pending = islice(every, done, None)
        chunks = (_Chunk(job, kind, documents) for documents in pending)
        for finished in stack.enter_context(closing(workers.map(_work, chunks))):
            checkpoint.add(finished)
            written += finished.documents
            bar.set_postfix_str(f"{written:,} documents", refresh=False)
        if stamps(files) != before:  # the output would be of no one state of the input
            raise MedlensError(f"{source} changed during the run; nothing was written")
        for problem in checkpoint.problems():
            report(MedlensError(problem))
        if not written:
            raise MedlensError(f"no document could be read from {source}; nothing was written")
        with outputs.writing(output) as file:
            kind.write(checkpoint.encoded, file)
    return Summary(written, resumed, failed, skipped)


def _files(source: StrPath) -> list[Path]:
    if (path := Path(source)).is_file():
        return [path]
    # pathlib's glob takes no absolute pattern.
    matches = [path] if path.is_dir() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    files = {file for match in matches for file in _walk(match)}
    if not files:
        raise MedlensError(f"{source}: no such file, or no files in it")
    return sorted(files)


def _walk(path: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    if not path.is_dir():
        yield from [] if _NOT_INPUT.search(path.name) else [path]
        return
    for folder, folders, names in os.walk(path, onerror=fail):
        folders[:] = [name for name in folders if not _NOT_INPUT.search(name)]
        # A link to a folder is not followed; like a broken link, it is reported when it is read.
        names += [name for name in folders if Path(folder, name).is_symlink()]
        yield from (Path(folder, name) for name in names if not _NOT_INPUT.search(name))


def _bar(files: list[Path], shown: bool) -> Any:
    """It counts the input's bytes, since its documents are not known until they are read."""
    total = sum(file.stat().st_size for file in files if file.is_file())
    layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    return tqdm(total=total, bar_format=layout, disable=not shown, leave=False)


def _documents(
    files: list[Path], column: str | None, report: Callable[[MedlensError], None], bar: Any
) -> Iterator[Document]:
    for path in files:
        if not path.is_file() or not os.access(path, os.R_OK):
            report(MedlensError(f"{path}: is not a file that can be opened"))
            continue
        before = bar.n
        with path.open("rb") as file:
            documents = read(file, name=str(path), column=column, on_problem=report)
            for number, document in enumerate(documents):
                if number % _CHUNK_DOCUMENTS == 0:
                    bar.update(before + file.tell() - bar.n)
                yield document
        bar.update(before + path.stat().st_size - bar.n)


def _work(chunk: _Chunk) -> Finished:
    def records(documents: list[Document]) -> list[Record]:
        return [each for pair in chunk.job(documents) for each in records_of(chunk.job, *pair)]

    records([Document("")])  # a worker that lacks the model stops the run
    problems = []
    try:
        done = records(chunk.documents)
    except Exception:  # one document must not cost the rest
        done = []
        for document in chunk.documents:
            try:
                done += records([document])
            except Exception as error:
                cause = error if isinstance(error, MedlensError) else type(error).__name__
                problems.append(" ".join(f"{document.source}: failed: {cause}".split()))
    documents = len(chunk.documents) - len(problems)
    return Finished(documents, chunk.kind.encode(done, chunk.job), "\n".join(problems))
