"""PDF, through PDFium. A page that is only a picture has its text recognised."""

from contextlib import closing
from typing import Any

import pypdfium2 as pdfium

from medlens.documents import limits
from medlens.documents.flow import Flow
from medlens.documents.pages import ocr, pdf_forms
from medlens.documents.pages.arranging import document_of
from medlens.documents.pages.pdf_shapes import shapes_of
from medlens.documents.pages.pdf_words import Words, rotation_of
from medlens.documents.pages.pdfium import LOCK, View, open_pdf, rendered
from medlens.documents.pages.sheet import Rect, Sheet
from medlens.documents.source import Items, Source, Unpacked
from medlens.documents.texts import one_text
from medlens.errors import MedlensError
from medlens.text.document import Notice
from medlens.text.structure import Page

_STAMP = 300  # characters: a scanned page may still have a fax line or a typed heading
_FAX_LINE = 100  # characters
_OUTLINED = 20  # shapes; with fewer and no text, a page is blank
# Shares of a page.
_SCAN, _STATIONERY, _LOGO, _ICON, _MARGIN = 0.5, 0.85, 0.15, 0.03, 0.2


def read(source: Source) -> Items:
    flow = Flow()
    with LOCK:
        pdf = open_pdf(source.whole(), source.unpacked or Unpacked())
    try:
        with LOCK:
            limits.check(len(pdf), limits.PAGES, "pages")
            for index in range(pdf.count_attachments()):
                flow.miss(Notice(f"attached file {index + 1}", "attachment"))
        document = document_of(_sheets(pdf, source), flow)
    finally:
        with LOCK:
            pdf.close()
    return one_text(source, document)


def _sheets(pdf: Any, source: Source) -> list[Sheet]:
    """All pages are looked at before any is recognised, so that too many are refused at once."""
    sheets, scans, size = [], [], 0
    for index in range(len(pdf)):
        try:
            with LOCK, closing(pdf[index]) as page, closing(page.get_textpage()) as text:
                sheet, is_scan = _sheet(page, text, index)
        except pdfium.PdfiumError:
            damaged = Notice(f"page {index + 1}, which is damaged", "damaged", index + 1)
            sheet, is_scan = Sheet(Page(612, 792), unread=[damaged]), False
        sheets.append(sheet)
        scans += [index] * is_scan
        limits.check_characters(size := size + _size(sheet))
    if not ocr.is_installed():
        for index in scans:
            words = f"page {index + 1}, a scan or picture; {ocr.ADVICE}"
            sheets[index].unread.append(Notice(words, "needs-ocr", index + 1))
        return sheets
    for index in ocr.counted(scans, source):
        sheets[index] = _recognised(pdf, index, sheets[index])
    return sheets


def _recognised(pdf: Any, index: int, typed: Sheet) -> Sheet:
    try:
        with LOCK, closing(pdf[index]) as page:
            pixels, (width, height) = rendered(page, ocr.LONGEST_SIDE), page.get_size()
    except MedlensError as error:
        typed.unread.append(Notice(f"page {index + 1}: {error}", error.code, index + 1))
        return typed
    sheet = ocr.recognise(pixels, index)
    if typed.tokens and _size(sheet) <= 1.2 * _size(typed):
        # The file's own text is exact. The picture is stationery, or else could not be read.
        if _size(typed) < _FAX_LINE:
            words = f"most of page {index + 1}, a scan or picture"
            typed.unread.append(Notice(words, "picture", index + 1))
        return typed
    width, height = (height, width) if sheet.page.turn % 180 else (width, height)
    sheet.page, sheet.comments = sheet.page._replace(width=width, height=height), typed.comments
    return sheet


def _sheet(page: Any, text: Any, index: int) -> tuple[Sheet, bool]:
    """The page, and whether its text has yet to be recognised."""
    view = View(page, index, rotation_of(text, page))
    sheet, shapes = Sheet(Page(view.width, view.height, turn=view.turn)), shapes_of(view)
    share = sum(_share(picture, view) for picture in shapes.pictures)
    pdf_forms.add_markings(view, shapes)
    words = Words(text, view, shapes, share > _LOGO)
    words.add_to(sheet)
    sheet.rules = [line.rect for line in shapes.lines if line not in words.strikes]
    size = _size(sheet)
    pdf_forms.add_drawn_boxes(view, shapes, sheet, pdf_forms.add_answers(view, sheet))
    pdf_forms.add_drawn_bullets(view, shapes, sheet)
    if sheet.page.from_picture:
        return sheet, False
    if not sheet.tokens and not sheet.turned:
        return sheet, share > _ICON or shapes.drawn > _OUTLINED
    if share > _SCAN and size < _STAMP:
        return sheet, True
    if _LOGO < share < _STATIONERY or any(_is_content(it, view) for it in shapes.pictures):
        sheet.unread.append(Notice(f"a picture on page {index + 1}", "picture", index + 1))
    return sheet, False


def _size(sheet: Sheet) -> int:
    return sum(len(token.text) for token in sheet.tokens)


def _share(picture: Rect, view: View) -> float:
    return picture.width * picture.height / (view.width * view.height)


def _is_content(picture: Rect, view: View) -> bool:
    """A logo is small, or in the top or bottom margin."""
    is_in_body = (
        picture.bottom > _MARGIN * view.height and picture.top < (1 - _MARGIN) * view.height
    )
    return is_in_body and _ICON < _share(picture, view) < _STATIONERY
