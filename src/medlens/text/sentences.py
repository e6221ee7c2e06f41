"""Sentences, as offsets into the text."""

import re
from collections.abc import Iterator

# A sentence ends at a stop before a capital, at a blank line, or at a line break before a capital,
# a number or a bullet. A line break before a small letter is only wrapping.
_END = re.compile(
    r"""(?<=[.!?])(?<!\b[DM]r\.)(?<!\bMs\.)(?<!\bMrs\.)(?<!\bSt\.)(?<!\b\w\.)\s++(?=[^\sa-zäöå])
      | (?:\r\n?+|\n)[ \t]*+(?:[\r\n]\s*+|(?=[A-ZÄÖÅ\d•*-]))""",
    re.VERBOSE,
)


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence."""
    start = 0
    for gap in _END.finditer(text):
        if text[start : gap.start()].strip():
            yield start, gap.start()
        start = gap.end()
    if text[start:].strip():
        yield start, len(text)


def one_line(text: str) -> str:
    return " ".join(text.split())
