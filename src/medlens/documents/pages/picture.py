"""Photos and scans: JPEG, PNG, HEIC, WebP, GIF, and TIFF with any number of pages."""

import io
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from medlens.documents import limits
from medlens.documents.flow import Flow
from medlens.documents.pages import ocr
from medlens.documents.pages.arranging import document_of
from medlens.documents.pages.sheet import Sheet
from medlens.documents.source import Items, Source
from medlens.documents.texts import one_text
from medlens.errors import MedlensError

_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "GIF", "AVIF")


def read(source: Source) -> Items:
    if not ocr.is_installed():
        raise MedlensError(f"is a picture; {ocr.ADVICE}", "needs-ocr")
    return one_text(source, document_of(_sheets(source), Flow()))


def _sheets(source: Source) -> Iterator[Sheet]:
    with open_picture(source.whole()) as picture:
        for index in ocr.counted(range(count_pages(picture)), source):
            yield ocr.recognise(np.asarray(upright(picture, index, ocr.LONGEST_SIDE)), index)


def open_picture(data: bytes) -> Any:
    formats = list(_FORMATS)
    with suppress(ImportError):
        from pillow_heif import register_heif_opener

        register_heif_opener()
        formats.append("HEIF")
    try:
        with warnings.catch_warnings(action="ignore"):  # of many pixels, or of odd metadata
            return Image.open(io.BytesIO(data), formats=formats)
    except Image.DecompressionBombError:
        raise limits.over(limits.PIXELS, "pixels in one picture") from None
    except OSError:
        raise MedlensError("is a damaged picture", "damaged") from None


def count_pages(picture: Any) -> int:
    """The further frames of other formats are previews, depth maps or animation."""
    return int(picture.n_frames) if picture.format == "TIFF" else 1


def upright(picture: Any, index: int, longest_side: int) -> Any:
    """One page in red, green and blue, as a viewer shows it, and no larger than asked."""
    if picture.format == "TIFF":
        picture.seek(index)
    limits.check(picture.width * picture.height, limits.PIXELS, "pixels in one picture")
    picture.draft("RGB", (longest_side, longest_side))
    page = picture
    across, down = picture.info.get("dpi") or (1, 1)
    if picture.format == "TIFF" and down and 1.5 < across / down < 3:  # a fax's pixels are tall
        page = page.convert("L").resize((page.width, round(page.height * across / down)))
    page = ImageOps.exif_transpose(page)
    if page.mode.startswith("I"):  # 16 bits of grey
        page = Image.fromarray((np.asarray(page) >> 8).astype(np.uint8))
    if page.has_transparency_data:
        page = Image.alpha_composite(Image.new("RGBA", page.size, "white"), page.convert("RGBA"))
    page = page.convert("RGB")
    page.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS)
    return page
