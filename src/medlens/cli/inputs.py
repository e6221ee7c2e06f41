"""The texts that a command is given: files, standard input or --text."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from medlens.cli.options import USER_ERROR, complain
from medlens.errors import MedlensError
from medlens.text.document import Document


def add_inputs(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="files, or - for standard input")
    parser.add_argument("--text", help="the text itself")
    add_column(parser)


def add_column(parser: ArgumentParser) -> None:
    parser.add_argument("--column", metavar="NAME", help="a table's column of texts")


class _PageBar:
    """On a terminal, the progress of text recognition."""

    _bar: Any = None

    def show(self, done: int, total: int) -> None:
        from tqdm import tqdm

        if done == 0:
            self._bar = tqdm(total=total, desc="Reading", unit="page", leave=False, disable=None)
        self._bar.update(done - self._bar.n)
        if done == total:
            self._bar.close()


class Inputs:
    """The documents to work on. A file that cannot be read is reported, and the rest are done."""

    def __init__(self, options: Namespace) -> None:
        if options.files and options.text is not None:
            raise MedlensError("give files or --text, not both")
        if not options.files and options.text is None and sys.stdin.isatty():
            raise MedlensError("give a file, --text, or - for standard input")
        self._options = options
        self.exit_status = 0

    def __iter__(self) -> Iterator[Document]:
        if self._options.text is not None:
            yield Document(self._options.text)
            return
        from medlens.documents import Skipped, read

        def report(problem: MedlensError) -> None:
            complain(problem)
            if not isinstance(problem, Skipped):
                self.exit_status = USER_ERROR

        document = None
        for name in self._options.files or ["-"]:
            source = sys.stdin.buffer if name == "-" else name
            column, bar = self._options.column, _PageBar()
            for document in read(source, column=column, on_problem=report, on_page=bar.show):
                yield document
        if document is None:
            self.exit_status = USER_ERROR
