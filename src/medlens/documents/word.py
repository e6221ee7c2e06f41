"""Word files, read from their XML: mammoth and python-docx lose form fields and symbol fields."""

import re
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from zipfile import ZipFile

from medlens.documents import colours, limits, notices, symbols
from medlens.documents.counting import whole_number
from medlens.documents.flow import LINE, LONGEST_SUPERSCRIPT, PARAGRAPH, Flow, Look, Slot
from medlens.documents.source import Items, Source
from medlens.documents.texts import one_text
from medlens.documents.trees import Element, attribute, name_of
from medlens.documents.word_styles import Format, Numbering, Styles, is_on, shaded, value
from medlens.documents.writing import written
from medlens.documents.zips import related, xml_part
from medlens.errors import MedlensError

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_AROUND = {"f": ("(", ")"), "den": ("/", "")}  # a fraction in an equation
_LOOKS = {"del": Look.STRUCK, "sup": Look.RAISED}
_EMBEDDED = {"OLEObject", "altChunk", "chart", "relIds"}
# Properties, moved text in its old place, and the copy of a text box for older programs.
_NOT_TEXT = {"pPr", "rPr", "sdtPr", "tcPr", "moveFrom", "Fallback"}
_GONE = ("del", "vanish")  # such a paragraph takes no number
_GRID_SPAN = "{*}tcPr/{*}gridSpan"
_TALLEST_LOGO = 1_100_000  # English Metric Units: 3 cm


def read(archive: ZipFile, source: Source) -> Items:
    name = next(filter(re.compile(r"word/document\d*\.xml").fullmatch, archive.namelist()), "")
    if (body := xml_part(archive, name)) is None:
        raise MedlensError("is a damaged Word file", "damaged")
    reader, flow = _Reader(archive), Flow()
    headers = list(_margins(archive, name, body, "header"))
    for margin in headers:
        reader.write(margin, flow)
        flow.write(PARAGRAPH)
    reader.write(body, flow, Format(paper=_paper(body, headers)))
    for margin in _margins(archive, name, body, "footer"):
        flow.write(PARAGRAPH)
        reader.write(margin, flow)
    if (comments := xml_part(archive, "word/comments.xml")) is not None and len(comments):
        flow.write(f"{PARAGRAPH}Comments:")
        reader.write(comments, flow)
    return one_text(source, written(flow))


def _paper(body: Element, headers: list[Element]) -> colours.Colour | None:
    """White text may stand on a page's own colour, or on a shape that floats behind it."""
    floating = ("{*}background", "{*}anchor", "{*}pict")
    is_plain = all(next(part.iter(*floating), None) is None for part in (body, *headers))
    return colours.WHITE if is_plain else None


def _margins(archive: ZipFile, name: str, body: Element, kind: str) -> Iterator[Element]:
    """The headers or footers that are shown. A file keeps those that were switched off, too."""
    settings, parts = xml_part(archive, "word/settings.xml"), related(archive, name)
    has_even = settings is not None and is_on(settings.find("{*}evenAndOddHeaders"))
    current: dict[str, str] = {}  # a section takes over those of the one before
    shown: dict[str, None] = {}
    for section in body.iter("{*}sectPr"):
        for link in section.iterfind(f"{{*}}{kind}Reference"):
            current[value(link, "type") or "default"] = parts.get(value(link, "id"), "")
        used = {"first": is_on(section.find("{*}titlePg")), "even": has_even, "default": True}
        shown |= {part: None for pages, part in current.items() if used.get(pages)}
    return (root for part in shown if (root := xml_part(archive, part)) is not None)


@dataclass
class _Field:
    instruction: str = ""
    has_result: bool = False  # its instruction is over
    is_written: bool = False  # from its instruction, so any stored result is left out


class _Reader:
    def __init__(self, archive: ZipFile) -> None:
        self._styles = Styles(xml_part(archive, "word/styles.xml"))
        self._numbering = Numbering(xml_part(archive, "word/numbering.xml"))
        self._notes = {
            (f"{kind}Reference", value(note, "id")): note
            for kind in ("footnote", "endnote")
            if (part := xml_part(archive, f"word/{kind}s.xml")) is not None
            for note in part
        }
        self._fields: list[_Field] = []
        self._boxes: list[Element] = []  # text boxes wait for the end of their paragraph
        self._depth = 0

    def write(self, element: Element, flow: Flow, outer: Format | None = None) -> None:
        form, tag = outer or Format(), name_of(element)
        if tag in _NOT_TEXT:
            return
        limits.check(self._depth, limits.MARKUP_DEPTH, "levels of nesting")
        self._depth += 1
        if tag == "p":
            self._paragraph(element, flow, form)
        elif tag == "r":
            self._children(element, flow, self._styles.of_run(element, form))
        elif tag == "tbl":
            self._table(element, flow, form)
        elif tag == "txbxContent":
            self._boxes.append(element)
        elif tag in ("fldChar", "instrText", "delInstrText", "fldSimple"):
            self._field(element, flow, form)
        elif tag in ("footnoteReference", "endnoteReference"):
            self._note((tag, value(element, "id")), flow, form)
        elif tag in _EMBEDDED:
            flow.skip(notices.EMBEDDED)
        elif tag in ("blip", "imagedata"):
            _picture(element, flow)
        elif not (tag == "sdt" and is_on(element.find("{*}sdtPr/{*}showingPlcHdr"))):
            before, after = _AROUND.get(tag, ("", ""))
            self._text(before + _drawn(element, tag, form.font), flow, form)
            look = form.look | _LOOKS.get(tag, Look.PLAIN)
            self._children(element, flow, form._replace(look=look))
            flow.write(after)
        self._depth -= 1

    def _children(self, element: Element, flow: Flow, form: Format) -> None:
        for child in element:
            self.write(child, flow, form)

    def _text(self, text: str, flow: Flow, form: Format) -> None:
        if self._fields and not self._fields[-1].has_result:
            self._fields[-1].instruction += text
        elif text and all(each.has_result and not each.is_written for each in self._fields[-5:]):
            is_raised = form.lifted and len(text.strip()) <= LONGEST_SUPERSCRIPT
            look = form.look | Look.RAISED if is_raised else form.look
            flow.write(
                text, look | Look.HIDDEN if colours.is_unseen(form.ink, form.paper) else look
            )

    def _paragraph(self, paragraph: Element, flow: Flow, outer: Format) -> None:
        form, look = self._styles.of_paragraph(paragraph, outer.paper), outer.look
        level, marker = self._styles.heading_level(paragraph), ""
        depth = whole_number(self._styles.setting(paragraph, "{*}numPr/{*}ilvl"), 0)
        name = self._styles.setting(paragraph, "{*}numPr/{*}numId")
        if name not in ("", "0"):
            is_gone = any(is_on(paragraph.find(f"{{*}}pPr/{{*}}rPr/{{*}}{it}")) for it in _GONE)
            marker = "" if is_gone else self._numbering.next_marker(name, depth)
        flow.write(LINE)
        item = flow.block(depth + 1, marker) if marker else nullcontext()
        with flow.block(level) if level else item:
            flow.write(f"{marker} " if level else "")
            self._children(paragraph, flow, form._replace(look=form.look | look))
        flow.write("\n")
        boxes, self._boxes = self._boxes, []
        for box in boxes:
            flow.write(PARAGRAPH)
            self._children(box, flow, Format(look))
            flow.write(PARAGRAPH)

    def _note(self, key: tuple[str, str], flow: Flow, form: Format) -> None:
        """A footnote stands beside the word that it is about."""
        if (note := self._notes.pop(key, None)) is not None:  # it may refer to itself
            self._children(note, inside := flow.inner(), Format())
            if text := " ".join(written(inside).text.split()):
                flow.write(f" ({text})", form.look & ~Look.RAISED)
            self._notes[key] = note

    def _field(self, element: Element, flow: Flow, form: Format) -> None:
        tag, step = name_of(element), value(element, "fldCharType")
        if tag == "fldSimple":
            symbol = symbols.of_field(value(element, "instr"), form.font)
            self._text(symbol or "", flow, form)
            self._children(() if symbol else element, flow, form)
        elif step == "begin":
            answer = _answer(element)
            self._text(answer or "", flow, form)
            self._fields.append(_Field(is_written=answer is not None))
        elif self._fields and not step:
            field, text = self._fields[-1], element.text or ""
            is_drawn = "MACROBUTTON" in field.instruction[:20].upper()
            field.instruction += symbols.drawn(text, form.font) if is_drawn else text
        elif self._fields:
            field = self._fields.pop()
            if not field.has_result and (symbol := symbols.of_field(field.instruction, form.font)):
                self._text(symbol, flow, form)
                field.is_written = True
            if step == "separate":
                field.has_result = True
                self._fields.append(field)

    def _table(self, table: Element, flow: Flow, outer: Format) -> None:
        rows: list[list[Slot]] = []
        merging: dict[int, tuple[list[Slot], int]] = {}  # by column, the cell that may grow down
        paper = self._styles.paper_of_table(table, outer.paper)
        for row in _within(table, "tr"):
            is_deleted = row.find("{*}trPr/{*}del") is not None
            form = outer._replace(look=outer.look | Look.STRUCK) if is_deleted else outer
            column = _count(row, "{*}trPr/{*}gridBefore", 0)
            slots = [Slot(flow.inner()) for _ in range(column)]
            above, merging = merging, {}
            for cell in _within(row, "tc"):
                merge, width = cell.find("{*}tcPr/{*}vMerge"), _count(cell, _GRID_SPAN, 1) or 1
                if merge is not None and value(merge) != "restart" and column in above:
                    cells, number = merging[column] = above[column]
                    cells[number] = cells[number]._replace(rows=cells[number].rows + 1)
                else:
                    self._children(cell, inside := flow.inner(), _of_cell(cell, form, paper))
                    merging[column] = slots, len(slots)
                    slots.append(Slot(inside, 1, width, is_on(row.find("{*}trPr/{*}tblHeader"))))
                column += width
            rows.append(slots)
        flow.table(rows)


def _of_cell(cell: Element, form: Format, paper: colours.Colour | None) -> Format:
    is_deleted = cell.find("{*}tcPr/{*}cellDel") is not None
    look = form.look | Look.STRUCK if is_deleted else form.look
    return form._replace(look=look, paper=shaded(cell.find("{*}tcPr/{*}shd"), paper))


def _count(element: Element, path: str, default: int) -> int:
    return whole_number(value(element.find(path)), default, most=63)  # Word's most columns


def _within(parent: Element, tag: str) -> Iterator[Element]:
    """Its rows or cells, which a content control may wrap."""
    for child in parent:
        if name_of(child) == tag:
            yield child
        elif name_of(child) in ("sdt", "sdtContent", "customXml", "ins"):
            yield from _within(child, tag)


def _answer(field: Element) -> str | None:
    """What a tick box or a drop-down list shows."""
    if (box := field.find("{*}ffData/{*}checkBox")) is not None:
        states = [*box.iterfind("{*}checked"), *box.iterfind("{*}default"), None]
        return " ☒ " if is_on(states[0]) else " ☐ "
    if (choices := field.find("{*}ffData/{*}ddList")) is not None:
        chosen = value(choices.find("{*}result")) or value(choices.find("{*}default"))
        entries = choices.findall("{*}listEntry")[whole_number(chosen, 0) :]
        return value(entries[0]) if entries else ""
    return None


def _drawn(element: Element, tag: str, font: str) -> str:
    if tag in ("t", "delText"):
        return symbols.drawn(element.text or "", font)
    if tag in ("sym", "symEx"):
        return symbols.drawn(chr(int(value(element, "char"), 16)), value(element, "font"))
    return _CHARACTERS.get(tag, "")


def _picture(element: Element, flow: Flow) -> None:
    """A logo raises no warning: one that is small, or in a header or footer."""
    if name_of(element.getroottree().getroot()) in ("hdr", "ftr"):
        return
    for frame in element.iterancestors("{*}inline", "{*}anchor"):
        width, height = (
            whole_number(attribute(frame, "{*}extent", side), 10**9, most=10**9)
            for side in ("cx", "cy")
        )
        is_small = height <= _TALLEST_LOGO and width <= 3 * _TALLEST_LOGO
        named = (attribute(frame, "{*}docPr", name).lower() for name in ("name", "descr"))
        if is_small or any("logo" in name for name in named):
            return
    flow.skip(notices.PICTURE)
