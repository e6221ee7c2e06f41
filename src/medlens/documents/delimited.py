"""CSV, TSV and their kin."""

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Set
from itertools import chain, islice

from medlens.documents import limits
from medlens.documents.columns import text_keys
from medlens.documents.decoding import lines, text_of
from medlens.documents.source import Items, Source
from medlens.documents.tables import HEAD, Row, Table, filled, find_header, read_table, table_of

_SEPARATORS = "\t|,;"
_ONE_COLUMN = "\x1f"  # a separator that no text has
_SAMPLE = 500  # lines
_MOST_RETRIES = 100


def read(source: Source) -> Items:
    for table in tables(source, text_keys(source.column)):
        yield from read_table(table, source)


def tables(source: Source, keys: Set[str]) -> Iterator[Table]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.CHARACTERS))
    with text_of(source.file) as text:
        rest = lines(text)
        sample = list(islice(rest, _SAMPLE))
        separator = _separator(sample, keys)
        # A space after a separator is part of the text, unless the header has them too.
        header = table_of(_rows(sample, separator), keys).header
        spaced = header is not None and any(cell.startswith(" ") for cell in header.cells[1:])
        yield table_of(_rows(chain(sample, rest), separator, spaced), keys)


def _separator(sample: list[str], keys: Set[str]) -> str:
    """The one that reveals the header or, failing that, that gives the most even rows."""

    def merit(separator: str) -> tuple[int, float]:
        head = list(islice(filter(filled, _rows(sample, separator)), HEAD))
        if (number := find_header(head, keys)) is not None:
            return filled(head[number]), separator == _ONE_COLUMN
        widths = Counter(len(row.cells) for row in head if len(row.cells) > 1)
        return 0, max(widths.values(), default=0)

    return max(_SEPARATORS + _ONE_COLUMN, key=merit)


def _rows(text: Iterable[str], separator: str, spaced: bool = False) -> Iterator[Row]:
    """An unclosed quote costs only its own row: the lines that it swallowed are read again."""
    numbered = enumerate(text, 1)
    taken: list[tuple[int, str]] = []
    again: deque[tuple[int, str]] = deque()

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(numbered, None)):
            taken.append(line)
            yield line[1]

    retries = 0
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=separator, skipinitialspace=spaced, strict=True
            ):
                if len(taken) > 1 and _are_rows(taken, separator, cells):
                    raise csv.Error
                yield Row(f"line {taken[0][0]}", cells)
                taken.clear()
            return
        except csv.Error:
            number, line = taken[0]
        retries += len(taken) > 1
        if retries > _MOST_RETRIES:
            yield Row(f"lines {number} to {taken[-1][0]}", (), "has quotes that do not pair up")
            taken.clear()
            continue
        if separator in ",;":
            yield Row(f"line {number}", (), "has quotes that do not pair up, or too long a cell")
        else:  # the other kinds are often written with no quoting at all
            yield Row(f"line {number}", line.rstrip("\n").split(separator))
        again.extendleft(reversed(taken[1:]))
        taken.clear()


def _are_rows(taken: list[tuple[int, str]], separator: str, cells: list[str]) -> bool:
    """Whether two stray quotes joined lines that are each a whole row."""
    if len(cells) < 2 or any(line.count(separator) != len(cells) - 1 for _, line in taken):
        return False
    # A quoted text may well have a comma in each line, but not a number before it.
    return separator not in ",;" or all(
        line.partition(separator)[0].isdecimal() for _, line in taken
    )
