"""The marks by which a document's plain text keeps what its layout said."""

import re

STRUCK = "[struck out]"  # in place of the words
UNREAD = "[unread]"  # in place of a picture, a page or an attachment
DOUBTFUL = "[?]"  # straight after a word that may be misread: "12.5[?] mg"
TICKED, UNTICKED = "☒", "☐"
BETWEEN_CELLS = "|"

MARK = re.compile("|".join(map(re.escape, (STRUCK, UNREAD, DOUBTFUL))))
_REST_OF_DOUBTFUL_WORD = re.compile(rf"\S{{0,40}}?{re.escape(DOUBTFUL)}")


def cells(line: str) -> list[str]:
    """A table row's cells. Every row of one table has the same number, and an empty one is ""."""
    return [cell.strip() for cell in line.split(BETWEEN_CELLS)]


def is_unsure(text: str, start: int, end: int) -> bool:
    """Whether the stretch has a mark in it, or ends within a doubtful word."""
    return bool(MARK.search(text, start, end) or _REST_OF_DOUBTFUL_WORD.match(text, end))
