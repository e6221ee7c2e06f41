"""A page of a PDF or a picture as a JPEG, for a view to lay its words over."""

import io
from contextlib import closing
from typing import Any

from medlens.documents.reader import format_of
from medlens.documents.source import Source, Unpacked, describe
from medlens.errors import MedlensError
from medlens.text.structure import Page

_LONGEST_SIDE = 4000  # pixels


def draw_page(data: bytes, index: int, *, page: Page | None = None, width: int = 1200) -> bytes:
    """Given the document's own `page`, it is turned to match that page's words.

    A picture is never enlarged.
    """
    turn = page.turn if page else 0
    tallness = max(page.height / page.width, 1) if page else 2
    try:
        picture = _page(data, index, min(round(width * tallness), _LONGEST_SIDE))
    except Exception as error:  # a damaged file can make a decoder raise anything
        raise describe(error) from None
    picture = picture.rotate(-turn, expand=True)
    picture.thumbnail((width, _LONGEST_SIDE))
    picture.save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()


def _page(data: bytes, index: int, longest_side: int) -> Any:
    from PIL import Image

    from medlens.documents.pages.pdfium import LOCK, open_pdf, rendered
    from medlens.documents.pages.picture import count_pages, open_picture, upright

    kind = format_of(Source(io.BytesIO(data), None, ""))
    if kind == "pages.pdf":
        with LOCK, closing(open_pdf(data, Unpacked())) as pdf:
            if 0 <= index < len(pdf):
                with closing(pdf[index]) as page:
                    return Image.fromarray(rendered(page, longest_side))
    elif kind == "pages.picture":
        with open_picture(data) as picture:
            if 0 <= index < count_pages(picture):
                return upright(picture, index, longest_side)
    raise MedlensError(f"has no page {index + 1} to draw", "unsupported")
