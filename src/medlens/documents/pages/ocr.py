"""Text recognition (OCR): whether it is installed, and how many pages it may take."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec

from medlens.documents import limits
from medlens.documents.pages.ink import Pixels
from medlens.documents.pages.sheet import Sheet
from medlens.documents.source import Source

LONGEST_SIDE = 2200  # pixels: about 190 to the inch on a whole page
ADVICE = 'it needs text recognition (OCR): in the medlens folder, run: pip install ".[ocr]"'


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


def counted(indices: Sequence[int], source: Source) -> Iterator[int]:
    """The pages to recognise, with the progress reported before and after each."""
    limits.check(len(indices), limits.SCANNED_PAGES, "scanned pages")
    for done, index in enumerate(indices):
        if source.on_page:
            source.on_page(done, len(indices))
        yield index
    if source.on_page and indices:
        source.on_page(len(indices), len(indices))


def recognise(pixels: Pixels, index: int) -> Sheet:
    """`pixels` are red, green and blue."""
    from medlens.documents.pages.scan import sheet_of

    return sheet_of(pixels, index)
