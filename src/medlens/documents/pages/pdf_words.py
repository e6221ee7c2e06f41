"""The words of a PDF page that can be seen, with what is raised or struck."""

import ctypes
import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
from pypdfium2 import raw

from medlens.documents import notices, symbols
from medlens.documents.flow import Look
from medlens.documents.pages import ink
from medlens.documents.pages.pdf_shapes import Shape, Shapes, address, clip_of, colour
from medlens.documents.pages.pdfium import View
from medlens.documents.pages.sheet import Before, Rect, Sheet, Token

_HYPHEN = "\x02\ufffe"  # PDFium's marks for a hyphen at the end of a line
_WORD = re.compile(rf"[^\s{_HYPHEN}]+[{_HYPHEN}]?|[{_HYPHEN}]")
_INVISIBLE = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_TYPED_STRIKE = re.compile(r"([-–—xX/])\1{2,}")
_MOST_TYPED = 100  # on one page
_SAMPLE = 60  # characters that show which way a page's text runs
_ALIKE = 40  # greys


class _Pen(NamedTuple):
    """How one text object is drawn."""

    handle: Any
    order: int
    is_upright: bool
    font: str
    grey: float
    is_invisible: bool
    is_optional: bool  # in a layer, which may be switched off
    clip: Rect | None


_Found = tuple[Token, Rect, _Pen]


def rotation_of(text: Any, page: Any) -> int:
    """The turn, in degrees clockwise, that sets most of the text upright."""
    count = text.count_chars()
    sample = range(0, count, max(count // _SAMPLE, 1))
    own = (index for index in sample if not raw.FPDFText_IsGenerated(text, index))
    angles = Counter(_angle(text, index) for index in own)
    del angles[None]
    return angles.most_common(1)[0][0] or 0 if angles else int(page.get_rotation())


def _angle(text: Any, index: int) -> int | None:
    """None for text that runs aslant, as a watermark does."""
    raw.FPDFText_GetMatrix(text, index, matrix := raw.FS_MATRIX())
    degrees = math.degrees(math.atan2(matrix.b, matrix.a))
    return round(degrees / 90) * 90 % 360 if abs((degrees + 45) % 90 - 45) < 10 else None


class Words:
    def __init__(self, text: Any, view: View, shapes: Shapes, is_scan: bool) -> None:
        self._text, self._view, self._shapes, self._is_scan = text.raw, view, shapes, is_scan
        self._pens: dict[int, _Pen] = {}
        lines = shapes.lines + shapes.slashes
        self._level = sorted((it for it in lines if it.rect.width > 2), key=_height)
        self._heights = [_height(line) for line in self._level]
        self._fills = np.array([[*it.rect, it.order, it.grey] for it in shapes.fills]).reshape(
            -1, 6
        )
        self._box, self._x, self._y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
        self._overtyped: dict[int, Any] = {}  # the text objects under other text, by order
        self.strikes: set[Shape] = set()
        count = text.count_chars()
        self._characters = text.get_text_range(errors="replace")
        if len(self._characters) != count:  # PDFium has left some out, or joined some
            codes = (raw.FPDFText_GetUnicode(self._text, index) for index in range(count))
            self._characters = "".join(chr(min(code, 0x10FFFF) or 0xFFFD) for code in codes)

    def add_to(self, sheet: Sheet) -> None:
        base = None  # the last token that stood on the line
        for token, _, pen in self._visible(sheet):
            if not pen.is_upright:
                _add_turned(sheet.turned, token)
                continue
            if pen.is_invisible:
                sheet.page = sheet.page._replace(from_picture=True)
            if not (base and _follow_line(token, base, sheet.tokens[-1])):
                base = token
            sheet.tokens.append(token)
        _strike_by_typing(sheet)

    def _visible(self, sheet: Sheet) -> list[_Found]:
        found = list(self._found())
        visible = [each for each in found if not self._is_hidden(each, found)]
        if len(visible) < len(found):
            sheet.unread.append(notices.HIDDEN)
        if not self._overtyped:
            return visible
        # PDFium drops a letter that stands on its twin, so "15" typed over "10" would be "5".
        for handle in self._overtyped.values():
            raw.FPDFPageObj_SetIsActive(handle, False)
        with closing(self._view.page.get_textpage()) as text:
            rest = Words(text, self._view, self._shapes, self._is_scan)
            found = list(rest._found())
        for handle in self._overtyped.values():
            raw.FPDFPageObj_SetIsActive(handle, True)
        kept = [each for each in visible if each[2].order in self._overtyped]
        return kept + [each for each in found if not rest._is_hidden(each, found)]

    def _found(self) -> Iterator[_Found]:
        for word in _WORD.finditer(self._characters):
            start, end = word.span()
            firsts = [start]
            if end - start > 1 and self._object(start) != self._object(end - 1):
                firsts = self._changes(start, end)
            for first, after in pairwise([*firsts, end]):
                yield from self._parts(first, after, self._pen(first), first == start)

    def _changes(self, start: int, end: int) -> list[int]:
        """Where a word's letters change height or jump. Browsers draw each letter by itself."""
        firsts, box = [], self._box
        last: tuple[float, ...] = ()
        is_turned = self._view.rotation % 180
        for index in range(start, end):
            raw.FPDFText_GetLooseCharBox(self._text, index, box)
            sides, ends = (box.bottom, box.top), (box.left, box.right)
            (low, high), (left, right) = (ends, sides) if is_turned else (sides, ends)
            is_level = last and abs(low - last[0]) + abs(high - last[1]) < (high - low) / 10
            if not (last and is_level and max(left - last[3], last[2] - right) < (high - low) / 2):
                firsts.append(index)
            last = low, high, left, right
        return firsts

    def _object(self, index: int) -> int:
        return address(raw.FPDFText_GetTextObject(self._text, index))

    def _parts(self, start: int, end: int, pen: _Pen, opens_word: bool) -> Iterator[_Found]:
        """A strike may cross only a part of a word, as in "Yes/No"."""
        token, rect = self._token(start, end, pen, opens_word)
        crossing = self._crossing(token) if pen.is_upright else []
        if not crossing:
            yield token, rect, pen
            return
        if self._are_dashes(crossing, token):
            self.strikes.update(crossing)
            yield replace(token, look=Look.STRUCK), rect, pen
            return

        def is_struck(index: int) -> bool:
            box = self._rect(index)
            x = (box.left + box.right) / 2
            over = [line for line in crossing if self._shows_at(line, x)]
            self.strikes.update(over)
            return bool(over)

        for struck, run in groupby(range(start, end), is_struck):
            first, *rest = run
            token, rect = self._token(
                first, first + 1 + len(rest), pen, opens_word and first == start
            )
            yield replace(token, look=Look.STRUCK if struck else Look.PLAIN), rect, pen

    def _token(self, start: int, end: int, pen: _Pen, opens_word: bool) -> tuple[Token, Rect]:
        rect = self._rect(start)
        if end - start > 1:
            last = self._rect(end - 1)
            rect = Rect(*map(min, rect[:2], last[:2]), *map(max, rect[2:], last[2:]))
        size, middle = max(rect.height, 1), (rect.top + rect.bottom) / 2
        if pen.is_upright:
            raw.FPDFText_GetCharOrigin(self._text, start, self._x, self._y)
            middle = self._view.point(self._x.value, self._y.value)[1] - 0.28 * size
        text = self._characters[start:end]
        if not text.isascii() or not text.isprintable() or symbols.is_symbolic(pen.font):
            text = _spelled(text, pen.font)
        token = Token(text, rect.left, rect.right, middle, size, self._view.place(rect))
        token.order, token.bold = pen.order, "bold" in pen.font.lower()
        token.before = self._before(start) if opens_word else Before.LETTER
        return token, rect

    def _before(self, index: int) -> Before:
        """PDFium makes up a space where it sees a gap, and several spaces line up a column."""
        before = self._characters[max(index - 2, 0) : index]
        is_one_space = before.endswith(" ") and not before.isspace()
        is_written = is_one_space and not raw.FPDFText_IsGenerated(self._text, index - 1)
        return Before.SPACE if is_written else Before.GAP

    def _rect(self, index: int) -> Rect:
        raw.FPDFText_GetLooseCharBox(self._text, index, box := self._box)
        return self._view.rect(box.left, box.bottom, box.right, box.top)

    def _pen(self, index: int) -> _Pen:
        handle = raw.FPDFText_GetTextObject(self._text, index)
        if (key := address(handle)) not in self._pens:
            font = ctypes.create_string_buffer(256)
            raw.FPDFText_GetFontInfo(self._text, index, font, len(font), None)
            grey, opacity = colour(raw.FPDFPageObj_GetFillColor, handle)
            self._pens[key] = _Pen(
                handle,
                self._shapes.orders.get(key, 0),
                _angle(self._text, index) == self._view.rotation,
                font.value.decode("latin-1"),
                grey,
                not opacity or raw.FPDFTextObj_GetTextRenderMode(handle) in _INVISIBLE,
                _is_optional(handle),
                clip_of(handle, self._view),
            )
        return self._pens[key]

    def _crossing(self, token: Token) -> list[Shape]:
        reach = 0.17 * token.size
        low = bisect_left(self._heights, token.middle - reach)
        return [
            line
            for line in self._level[low : bisect_right(self._heights, token.middle + reach)]
            if line.rect.left < token.right and token.left < line.rect.right
        ]

    def _are_dashes(self, lines: list[Shape], token: Token) -> bool:
        """A dashed strike crosses the letters between its dashes too."""
        shown = [it for it in lines if self._shows_at(it, (it.rect.left + it.rect.right) / 2)]
        lefts = {round(it.rect.left) for it in shown if it.rect.width < token.size / 2}
        return len(lefts) > 1

    def _shows_at(self, line: Shape, x: float) -> bool:
        """A box's border may pass behind its heading, under a fill."""
        if not line.rect.left < x < line.rect.right or line.rect.width < line.rect.height:
            return False
        over = self._fills_at(x, _height(line))
        if not (over[:, 4] > line.order).any():
            return True
        strip = Rect(x - 6, line.rect.top - 0.6, x + 6, line.rect.bottom + 0.6)
        area = ink.patch(self._view.pixels, strip, self._view.scale)
        return bool(area.size and (area.min(0) < over[-1, 5] - _ALIKE).all())

    def _fills_at(self, x: float, y: float) -> Any:
        left, top, right, bottom, *_ = self._fills.T
        return self._fills[(left <= x) & (x <= right) & (top <= y) & (y <= bottom)]

    def _is_hidden(self, word: _Found, found: list[_Found]) -> bool:
        """The shapes say which words may be hidden, and the page's picture decides."""
        (token, rect, pen), view = word, self._view
        if not Rect(0, 0, view.width, view.height).holds(token.centre, token.middle):
            return True
        if pen.is_invisible:  # on a scan, it is the text that was recognised
            return not self._is_scan
        if rect.height < 1 and 0 < rect.width < len(token.text) / 2:  # points: too small to see
            return True
        fills = self._fills_at(token.centre, token.middle) if len(self._fills) else self._fills
        is_covered = len(fills) and fills[-1, 4] > pen.order
        behind = fills[-1, 5] if len(fills) else 255
        is_clipped = pen.clip and not pen.clip.holds(token.centre, token.middle)
        if not (is_covered or is_clipped or pen.is_optional or abs(behind - pen.grey) < _ALIKE):
            return False
        band = Rect(
            rect.left, token.middle - token.size / 4, rect.right, token.middle + token.size / 3
        )
        if ink.is_blank(ink.patch(view.pixels, band, view.scale)):
            return True
        if not is_covered:
            return False
        # The ink may be that of other words, which were typed on top of the cover.
        cover = Rect(*fills[-1, :4])
        is_overtyped = any(
            other.order > fills[-1, 4]
            and cover.holds(over.centre, over.middle)
            and abs(over.middle - token.middle) < token.size
            for over, _, other in found
        )
        if is_overtyped:
            self._overtyped[pen.order] = pen.handle
        return is_overtyped


def _strike_by_typing(sheet: Sheet) -> None:
    """A row of dashes or Xs may be typed over words."""
    for row in [it for it in sheet.tokens if _TYPED_STRIKE.fullmatch(it.text)][:_MOST_TYPED]:
        under = [
            token
            for token in sheet.tokens
            if row.left < token.centre < row.right
            and abs(token.middle - row.middle) < row.size / 4
            and not (token.loose or _TYPED_STRIKE.fullmatch(token.text))
            and (token.order or 0) < (row.order or 0)
        ]
        for token in under:
            token.look |= Look.STRUCK
        if under:
            sheet.tokens.remove(row)


def _height(line: Shape) -> float:
    return (line.rect.top + line.rect.bottom) / 2


def _is_optional(handle: Any) -> bool:
    for index in range(raw.FPDFPageObj_CountMarks(handle)):
        name, size = (ctypes.c_ushort * 8)(), ctypes.c_ulong()
        raw.FPDFPageObjMark_GetName(raw.FPDFPageObj_GetMark(handle, index), name, 16, size)
        if bytes(name).startswith("OC\0".encode("utf-16-le")):
            return True
    return False


def _spelled(text: str, font: str) -> str:
    text = (
        re.sub(f"[{_HYPHEN}]", "-", text)
        .encode("utf-16", "surrogatepass")
        .decode("utf-16", "replace")
    )
    # PDFium has decoded a Symbol font already, unless the file gives only private-use codes.
    is_decoded = "Symbol" in font and not re.search("[\uf000-\uf0ff]", text)
    return symbols.plainer(text if is_decoded else symbols.drawn(text, font))


def _follow_line(token: Token, base: Token, before: Token) -> bool:
    """Sets a superscript or a subscript on the line of the word before it."""
    rise = (base.middle + 0.28 * base.size - token.middle - 0.28 * token.size) / base.size
    is_next = -0.3 < (token.left - before.right) / base.size < 0.5
    is_small = token.size < (1.05 if token.text.isdigit() else 0.9) * base.size
    if not (is_next and is_small and 0.1 < abs(rise) < 0.7):
        return False
    if rise > 0.15:
        token.look |= Look.RAISED
    token.middle, token.size = base.middle, base.size
    return True


def _add_turned(turned: list[Token], token: Token) -> None:
    """Such text is kept as it was drawn."""
    if turned and token.order is not None and token.order - (turned[-1].order or 0) in (0, 1):
        last = turned[-1]
        reach = 2 * max(last.size, token.size, last.right - last.left)
        if token.order == last.order or abs(token.centre - last.centre) < reach / 8:
            last.text += ("" if token.before is Before.LETTER else " ") + token.text
            last.order = token.order
            return
    turned.append(token)
