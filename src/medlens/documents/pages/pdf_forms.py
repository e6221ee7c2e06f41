"""A PDF's annotations and boxes: answers in form fields, ticks, strike-outs and comments."""

from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any

from pypdfium2 import raw

from medlens.documents import notices
from medlens.documents.pages import ink
from medlens.documents.pages.pdf_shapes import Shape, Shapes, squares_of_lines
from medlens.documents.pages.pdfium import View, string
from medlens.documents.pages.sheet import BOXES, Rect, Sheet, Token
from medlens.text.document import Notice
from medlens.text.marks import TICKED, UNTICKED

_ON_TOP = 10**9  # an annotation's place in the order of drawing
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13
_TICKS = {"x", "X", "✓", "✔", "✗", "✘", "×", "•", "●", "4", "8", TICKED}  # 4 and 8 in ZapfDingbats
_MOST_BOXES = 500
_LINE_HEIGHT = 12  # points
_DRAWINGS = (raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_POLYLINE)
_COVERS = (raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_REDACT, raw.FPDF_ANNOT_STAMP)


def add_markings(view: View, shapes: Shapes) -> None:
    """What annotations draw through or over the words."""
    for annotation, kind, rect in _annotations(view):
        if raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            continue
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            for line in list(_quads(annotation, view)) or [rect]:
                y = (line.top + line.bottom) / 2
                shapes.lines.append(Shape(Rect(line.left, y, line.right, y), _ON_TOP))
        elif kind in _DRAWINGS and rect.height < min(_LINE_HEIGHT, rect.width):
            shapes.lines.append(Shape(rect, _ON_TOP))
        elif kind in _COVERS:
            shapes.fills.append(Shape(rect, _ON_TOP - 1, 255))


def add_answers(view: View, sheet: Sheet) -> list[Rect]:
    """Each answer takes its place among the words. Gives where the form's own boxes are."""
    printed, boxes = list(sheet.tokens), []
    for annotation, kind, rect in _annotations(view):
        is_field = kind == raw.FPDF_ANNOT_WIDGET and view.page.formenv
        if is_field:
            text = _answer(view.page.formenv, annotation)
        elif kind in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            continue
        else:
            text = string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents").strip()
        if raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN or not rect.width or not rect.height:
            if is_field or raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                sheet.unread += [notices.HIDDEN] * (text not in ("", UNTICKED))
                continue
        elif kind in _DRAWINGS and rect.height >= _LINE_HEIGHT:
            page = view.index + 1
            sheet.unread.append(Notice(f"what was drawn by hand on page {page}", "drawing", page))
        if not text:
            continue
        token = _token(text, rect, view)
        is_beside = any(abs(each.middle - token.middle) < each.size for each in printed)
        if is_field:
            if not is_beside and not any(_is_above(each, rect) for each in printed):
                name = _name(view.page.formenv, annotation)
                token.text = f"{text} {name}" if text in BOXES else f"{name}: {text}"
            boxes += [rect] * (text in BOXES)
            sheet.tokens.append(token)
        elif kind == raw.FPDF_ANNOT_FREETEXT and is_beside:
            sheet.tokens.append(token)
        else:
            sheet.comments.append(text)
    return boxes


def add_drawn_boxes(view: View, shapes: Shapes, sheet: Sheet, known: list[Rect]) -> None:
    """A small square or ring on a line of text is a box, and the page's picture shows its tick."""
    squares = [*shapes.squares, *squares_of_lines(shapes.lines)]
    if not sheet.tokens or not squares:
        return
    size = median(token.size for token in sheet.tokens)
    for square in sorted(squares, key=lambda square: -square.width)[:_MOST_BOXES]:
        x, y = (square.left + square.right) / 2, (square.top + square.bottom) / 2
        if square.width > 2 * size or any(each.holds(x, y) for each in known):
            continue
        level = [token for token in sheet.tokens if abs(token.middle - y) < token.size]
        inside = [token for token in level if square.holds(token.centre, token.middle)]
        if len(level) == len(inside) or any(token.text not in _TICKS for token in inside):
            continue
        ticked = ink.is_ticked(view.pixels, square, view.scale)
        if ticked is None and any(_is_outline(square, line.rect) for line in shapes.lines):
            ticked = _is_solid(square, shapes) or None
        if ticked is not None:
            known.append(square)
            sheet.tokens = [it for it in sheet.tokens if not any(it is tick for tick in inside)]
            sheet.tokens.append(_token(TICKED if ticked or inside else UNTICKED, square, view))
    sheet.rules = [rule for rule in sheet.rules if not any(_is_outline(box, rule) for box in known)]


def add_drawn_bullets(view: View, shapes: Shapes, sheet: Sheet) -> None:
    """Browsers draw a list's bullet as a shape: a dot with words after it, and none before."""
    for dot in shapes.dots[:_MOST_BOXES]:
        y = (dot.top + dot.bottom) / 2
        near = [
            token
            for token in sheet.tokens
            if abs(token.middle - y) < token.size / 3
            and token.left - 2 * token.size < dot.right
            and dot.left < token.right + 2 * token.size
        ]
        is_first = near and all(token.left > dot.right for token in near)
        if is_first and not any(box.holds(dot.left, y) for box in shapes.squares):
            word = near[0]
            sheet.tokens.append(
                Token("•", dot.left, dot.right, word.middle, word.size, view.place(dot))
            )
            sheet.rules = [rule for rule in sheet.rules if not _is_outline(dot, rule)]


def _is_outline(square: Rect, line: Rect) -> bool:
    around = Rect(square.left - 1, square.top - 1, square.right + 1, square.bottom + 1)
    return around.holds(line.left, line.top) and around.holds(line.right, line.bottom)


def _is_solid(square: Rect, shapes: Shapes) -> bool:
    """A box that is filled in, where others of its size are not."""
    dark = [fill.rect for fill in shapes.fills if fill.grey < 100]
    alike = [each for each in shapes.squares if abs(each.width - square.width) < 1]
    return square in dark and any(each not in dark for each in alike)


def _annotations(view: View) -> Iterator[tuple[Any, int, Rect]]:
    for index in range(raw.FPDFPage_GetAnnotCount(view.page)):
        with _opened(view.page, index) as annotation:
            raw.FPDFAnnot_GetRect(annotation, box := raw.FS_RECTF())
            rect = view.rect(box.left, box.bottom, box.right, box.top)
            yield annotation, raw.FPDFAnnot_GetSubtype(annotation), rect


@contextmanager
def _opened(page: Any, index: int) -> Iterator[Any]:
    annotation = raw.FPDFPage_GetAnnot(page, index)
    try:
        yield annotation
    finally:
        raw.FPDFPage_CloseAnnot(annotation)


def _quads(annotation: Any, view: View) -> Iterator[Rect]:
    for number in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, number, quad := raw.FS_QUADPOINTSF())
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        yield view.rect(min(xs), min(ys), max(xs), max(ys))


def _answer(form: Any, annotation: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return TICKED if raw.FPDFAnnot_IsChecked(form, annotation) else UNTICKED
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        # The field's value may be a code, where the page shows the option's words.
        options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))
        chosen = [it for it in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, it)]
        if chosen:
            labels = (string(raw.FPDFAnnot_GetOptionLabel, form, annotation, it) for it in chosen)
            return ", ".join(labels).strip()
    elif kind != raw.FPDF_FORMFIELD_TEXTFIELD:
        return ""
    if raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD:
        return ""
    return "\n".join(string(raw.FPDFAnnot_GetFormFieldValue, form, annotation).strip().splitlines())


def _name(form: Any, annotation: Any) -> str:
    spoken = string(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
    return spoken or string(raw.FPDFAnnot_GetFormFieldName, form, annotation)


def _token(text: str, rect: Rect, view: View) -> Token:
    """A tall field's text starts at its top."""
    is_tall = rect.height > 2.5 * _LINE_HEIGHT
    middle = rect.top + (_LINE_HEIGHT if is_tall else rect.height) / 2
    right = min(rect.right, rect.left + len(text) * _LINE_HEIGHT / 2)
    right = rect.right if text in BOXES else right
    return Token(text, rect.left, right, middle, _LINE_HEIGHT, view.place(rect), loose=True)


def _is_above(token: Token, rect: Rect) -> bool:
    is_near = 0 < rect.top - token.middle < 2.5 * token.size
    return is_near and token.left < rect.right and rect.left < token.right
