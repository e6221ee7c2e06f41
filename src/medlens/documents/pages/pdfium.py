"""Opening a PDF with PDFium, and a page's coordinates and picture."""

import ctypes
import re
import threading
import zlib
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from medlens.documents import limits
from medlens.documents.flow import Place
from medlens.documents.pages.ink import Pixels
from medlens.documents.pages.sheet import Rect
from medlens.documents.source import Unpacked
from medlens.errors import MedlensError

LOCK = threading.RLock()  # PDFium is not safe for threads, even on different files
_BLOCK = 4096
_CHECKING_SIDE = 1700  # pixels, of the picture in which boxes and covered words are looked at


def open_pdf(data: bytes, unpacked: Unpacked) -> Any:
    _check_unpacked_size(data, unpacked)
    try:
        pdf = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise MedlensError("is encrypted; save a copy with no password", "encrypted") from None
        raise MedlensError("is a damaged PDF", "damaged") from None
    pdf.init_forms()
    if pdf.formenv:
        raw.FPDF_RemoveFormFieldHighlight(pdf.formenv)
    return pdf


def _check_unpacked_size(data: bytes, unpacked: Unpacked) -> None:
    """PDFium has no limit of its own. Pictures are limited by their pixels instead."""
    for found in re.finditer(rb">>\s{0,9}stream\r?\n", data):
        if b"/Image" in data[max(found.start() - 300, 0) : found.start()].rpartition(b" obj")[2]:
            continue
        stream, size = zlib.decompressobj(), 0
        with suppress(zlib.error):
            for start in range(found.end(), len(data), _BLOCK):
                more = len(stream.decompress(data[start : start + _BLOCK]))
                unpacked.add(more + _BLOCK)
                limits.check(size := size + more, limits.FILE_BYTES, "bytes when unpacked")
                if stream.eof:
                    break


def rendered(page: Any, longest_side: float, turn: int = 0, *, grey: bool = False) -> Pixels:
    for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        width, height = picture.get_px_size()
        limits.check(width * height, limits.PIXELS, "pixels in one picture")
    scale = longest_side / max(*page.get_size(), 1)
    bitmap = page.render(scale, turn, grayscale=grey, rev_byteorder=True)
    pixels = np.array(bitmap.to_numpy())
    bitmap.close()
    return pixels.reshape(pixels.shape[:2]) if grey else pixels[:, :, :3]


def string(getter: Any, *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    getter(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


class View:
    """A page turned so that most of its text runs from left to right."""

    def __init__(self, page: Any, index: int, rotation: int) -> None:
        self.page, self.index, self.rotation = page, index, rotation
        self.turn = (rotation - page.get_rotation()) % 360
        self._box = left, bottom, right, top = page.get_bbox()
        sides = max(right - left, 1), max(top - bottom, 1)
        self.width, self.height = sides[::-1] if rotation % 180 else sides
        self.scale = _CHECKING_SIDE / max(sides)

    def point(self, x: float, y: float) -> tuple[float, float]:
        left, bottom, right, top = self._box
        if self.rotation == 0:
            return x - left, top - y
        if self.rotation == 90:
            return y - bottom, x - left
        return (right - x, y - bottom) if self.rotation == 180 else (top - y, right - x)

    def rect(self, left: float, bottom: float, right: float, top: float) -> Rect:
        (x0, y0), (x1, y1) = self.point(left, bottom), self.point(right, top)
        return Rect(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))

    def place(self, rect: Rect) -> Place:
        left, top, right, bottom = rect
        width, height = self.width, self.height
        return Place(self.index, left / width, top / height, right / width, bottom / height)

    @cached_property
    def pixels(self) -> Pixels:
        return rendered(self.page, _CHECKING_SIDE, self.turn, grey=True)
