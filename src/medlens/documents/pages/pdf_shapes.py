"""What a PDF page draws besides its words: lines, fills, boxes and pictures."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, raw

from medlens.documents.pages.pdfium import View
from medlens.documents.pages.sheet import Rect

THICKEST_LINE = 3  # points
_BOX_SIDES = (6, 24)  # points: the smallest and the largest tick box
_DOT_SIDES = (2, 6)
_THICKEST_BAR, _TALLEST_SLASH = 4.5, 20  # points, of what is drawn through one line of text
_MOST_SEGMENTS = 5000  # in a path that is a table's lines and not a drawing
_DEEPEST_FORM = 15
_WHITE = 240

_Point = tuple[float, float]


class Shape(NamedTuple):
    rect: Rect
    order: int  # in which it was drawn
    grey: float = 0


@dataclass
class Shapes:
    lines: list[Shape] = field(default_factory=list)
    fills: list[Shape] = field(default_factory=list)  # with pictures; they may hide words
    pictures: list[Rect] = field(default_factory=list)
    squares: list[Rect] = field(default_factory=list)  # that may be tick boxes
    slashes: list[Shape] = field(default_factory=list)  # that may strike, but rule no table
    dots: list[Rect] = field(default_factory=list)  # that may be bullets
    orders: dict[int, int] = field(default_factory=dict)  # of the text objects, by address
    drawn: int = 0


def address(handle: Any) -> int:
    return ctypes.addressof(handle.contents) if handle else 0


def colour(getter: Any, handle: Any) -> tuple[float, int]:
    """Its grey and its opacity, each from 0 to 255."""
    red, green, blue, alpha = parts = [ctypes.c_uint(255 * (part == 3)) for part in range(4)]
    getter(handle, *parts)
    return 0.3 * red.value + 0.59 * green.value + 0.11 * blue.value, alpha.value


def shapes_of(view: View) -> Shapes:
    shapes = Shapes()
    count = raw.FPDFPage_CountObjects(view.page)
    top = (raw.FPDFPage_GetObject(view.page, index) for index in range(count))
    for order, (handle, kind, outer) in enumerate(_objects(top, PdfMatrix(), 0)):
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            shapes.orders[address(handle)] = order
            continue
        edges = [ctypes.c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(handle, *edges)
        rect = view.rect(*outer.on_rect(*(edge.value for edge in edges)))
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            shapes.pictures.append(rect)
            shapes.fills.append(Shape(rect, order, 128))
            shapes.squares += [rect] * _is_square(rect)
        elif kind == raw.FPDF_PAGEOBJ_PATH:
            _add_path(shapes, handle, Shape(rect, order), outer, view)
    return shapes


def _objects(handles: Any, outer: Any, depth: int) -> Iterator[tuple[Any, int, Any]]:
    for handle in handles:
        if (kind := raw.FPDFPageObj_GetType(handle)) != raw.FPDF_PAGEOBJ_FORM:
            yield handle, kind, outer
        elif depth < _DEEPEST_FORM:
            count = raw.FPDFFormObj_CountObjects(handle)
            inner = [raw.FPDFFormObj_GetObject(handle, index) for index in range(count)]
            yield from _objects(inner, _matrix(handle).multiply(outer), depth + 1)


def _matrix(handle: Any) -> Any:
    raw.FPDFPageObj_GetMatrix(handle, matrix := raw.FS_MATRIX())
    return PdfMatrix.from_raw(matrix)


def _add_path(shapes: Shapes, handle: Any, whole: Shape, outer: Any, view: View) -> None:
    is_filled, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(handle, is_filled, is_stroked)
    fill, fill_opacity = colour(raw.FPDFPageObj_GetFillColor, handle)
    stroke, stroke_opacity = colour(raw.FPDFPageObj_GetStrokeColor, handle)
    shapes.drawn += 1
    if raw.FPDFPath_CountSegments(handle) > _MOST_SEGMENTS:
        return
    for points in _subpaths(handle, _matrix(handle).multiply(outer), view):
        rect = _around(points)
        shapes.squares += [rect] * (len(points) > 3 and _is_square(rect))
        is_inked = (is_filled.value and fill < _WHITE) or (is_stroked.value and stroke < _WHITE)
        shapes.dots += [rect] * bool(is_inked and len(points) > 3 and _is_square(rect, _DOT_SIDES))
        is_bar = is_filled.value and fill_opacity and THICKEST_LINE < rect.height <= _THICKEST_BAR
        is_slash = is_stroked.value and stroke_opacity and _runs_across(points, rect)
        if is_inked and (is_bar or is_slash) and rect.height < min(rect.width / 2, _TALLEST_SLASH):
            y = (rect.top + rect.bottom) / 2
            shapes.slashes.append(Shape(Rect(rect.left, y, rect.right, y), whole.order))
        if is_filled.value and fill_opacity:
            if min(rect.width, rect.height) > THICKEST_LINE:
                shapes.fills.append(Shape(rect, whole.order, fill))
            elif fill < _WHITE:
                shapes.lines.append(Shape(rect, whole.order))
        if is_stroked.value and stroke_opacity and stroke < _WHITE:
            for line in map(_around, pairwise(points)):
                is_level = line.height <= min(max(line.width / 12, 1), 2 * THICKEST_LINE)
                if is_level or line.width <= 1:
                    shapes.lines.append(Shape(line, whole.order))


def _runs_across(points: list[_Point], rect: Rect) -> bool:
    """A slanting or wavy line, as against a ring, or the arch of a rounded box."""
    (x0, y0), (x1, y1) = points[0], points[-1]
    is_at_edge = min(y0 - rect.top, rect.bottom - y0) < 1
    is_arch = abs(y1 - y0) < 1 and is_at_edge and rect.height > 2 * THICKEST_LINE
    return abs(x1 - x0) > 0.8 * rect.width and rect.height > 1 and not is_arch


def _subpaths(handle: Any, matrix: Any, view: View) -> list[list[_Point]]:
    subpaths: list[list[_Point]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(raw.FPDFPath_CountSegments(handle)):
        segment = raw.FPDFPath_GetPathSegment(handle, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not subpaths or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            subpaths.append([])
        subpaths[-1].append(view.point(*matrix.on_point(x.value, y.value)))
    return subpaths


def clip_of(handle: Any, view: View) -> Rect | None:
    """The last rectangle to which the object is clipped."""
    clip = raw.FPDFPageObj_GetClipPath(handle)
    last = raw.FPDFClipPath_CountPaths(clip) - 1
    if last < 0 or raw.FPDFClipPath_CountPathSegments(clip, last) not in (4, 5):
        return None
    corners, x, y = [], ctypes.c_float(), ctypes.c_float()
    for index in (0, 2):
        raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, last, index), x, y)
        corners.append(view.point(x.value, y.value))
    return _around(corners)


def _around(points: Any) -> Rect:
    xs, ys = zip(*points, strict=True)
    return Rect(min(xs), min(ys), max(xs), max(ys))


def _is_square(rect: Rect, sides: tuple[int, int] = _BOX_SIDES) -> bool:
    smallest, largest = sides
    return smallest <= rect.width <= largest and 0.8 < rect.height / rect.width < 1.25


def squares_of_lines(lines: list[Shape]) -> Iterator[Rect]:
    """A box may be drawn as four lines. Any pair of its width, one above the other, is tried."""
    smallest, largest = _BOX_SIDES
    short = (line.rect for line in lines if smallest <= line.rect.width <= largest)
    for top, bottom in pairwise(sorted(short, key=lambda it: (round(it.left), it.top))):
        square = Rect(top.left, top.top, top.right, bottom.bottom)
        if abs(top.left - bottom.left) + abs(top.right - bottom.right) < 1.5 and _is_square(square):
            yield square
