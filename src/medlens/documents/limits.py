"""How much the reader takes. Each limit is far above real use, and docs/files.md states it."""

from medlens.errors import MedlensError

FILE_BYTES = 200_000_000  # of a file that is read whole, or of one line of a streamed one
UNPACKED_BYTES = 1_000_000_000  # of all that is packed in one file, at every depth
PACKED_FILES = 100_000
CHARACTERS = 5_000_000  # in one text
ELEMENTS = 2_000_000  # tags in one piece of XML or HTML
COLUMNS = 2_000
PAGES = 10_000
SCANNED_PAGES = 100  # in one file
PIXELS = 80_000_000  # in one picture
STYLE_RULES = 5_000  # of those that hide, strike or raise text
FILE_DEPTH = 5  # files within files
MARKUP_DEPTH = 250
JSON_DEPTH = 100


def check(amount: int, limit: int, of: str) -> None:
    if amount > limit:
        raise over(limit, of)


def over(limit: int, of: str) -> MedlensError:
    return MedlensError(f"is over the limit of {limit:,} {of}", "too-large")


def check_characters(count: int) -> None:
    check(count, CHARACTERS, "characters in one text")
