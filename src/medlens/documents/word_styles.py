"""A Word file's styles and automatic numbering."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from medlens.documents import colours, symbols
from medlens.documents.colours import Colour
from medlens.documents.counting import numeral, whole_number
from medlens.documents.flow import LEAST_LIFT, Look
from medlens.documents.trees import Element, name_of
from medlens.text.marks import TICKED, UNTICKED

_SWITCHES = {"strike": Look.STRUCK, "dstrike": Look.STRUCK, "vanish": Look.HIDDEN}
_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_NUMERALS |= {"decimalZero": "01"}
_DEEPEST_STYLE = 20
_BODY_TEXT = 9  # the outline level of what is no heading
_HIGHLIGHTS = {"white": colours.WHITE, "black": colours.BLACK}


class Format(NamedTuple):
    look: Look = Look.PLAIN
    font: str = ""
    lifted: bool = False  # moved up by hand, which may or may not make a superscript
    ink: Colour | None = None
    paper: Colour | None = None


def value(element: Element | None, name: str = "val") -> str:
    """An attribute, in whichever of Word's two namespaces."""
    pairs = () if element is None else element.items()
    return next((each for key, each in pairs if key.endswith("}" + name)), "")


def is_on(element: Element | None) -> bool:
    return element is not None and value(element) not in ("0", "false", "off")


def shaded(shading: Element | None, paper: Colour | None) -> Colour | None:
    """The colour behind the text, once that shading is laid on the paper."""
    if value(shading) not in ("", "clear", "nil"):
        return None  # a pattern
    fill = value(shading, "fill")
    return paper if fill in ("", "auto") or value(shading) == "nil" else colours.from_hex(fill)


class Styles:
    def __init__(self, part: Element | None) -> None:
        styles = () if part is None else part.iter("{*}style")
        self._styles = {value(style, "styleId"): style for style in styles}

    def of_paragraph(self, paragraph: Element, paper: Colour | None) -> Format:
        style = paragraph.find("{*}pPr/{*}pStyle")
        for owner in reversed([paragraph, *self._chain(style)]):
            paper = shaded(owner.find("{*}pPr/{*}shd"), paper)
        return self._styled(style, Format(paper=paper))

    def paper_of_table(self, table: Element, paper: Colour | None) -> Colour | None:
        """Which cells a table's style shades is not worked out."""
        styles = self._chain(table.find("{*}tblPr/{*}tblStyle"))
        if any(style.find(".//{*}shd") is not None for style in styles):
            return None
        return shaded(table.find("{*}tblPr/{*}shd"), paper)

    def of_run(self, run: Element, outer: Format) -> Format:
        if (properties := run.find("{*}rPr")) is None:
            return outer
        return _formatted(properties, self._styled(properties.find("{*}rStyle"), outer))

    def setting(self, paragraph: Element, path: str) -> str:
        """A paragraph's own value, or else that of its nearest style."""
        owners = (paragraph, *self._chain(paragraph.find("{*}pPr/{*}pStyle")))
        return next(filter(None, (value(each.find(f"{{*}}pPr/{path}")) for each in owners)), "")

    def heading_level(self, paragraph: Element) -> int:
        """0 for what is no heading."""
        if level := self.setting(paragraph, "{*}outlineLvl"):
            return (whole_number(level, _BODY_TEXT, most=_BODY_TEXT) + 1) % (_BODY_TEXT + 1)
        style = value(paragraph.find("{*}pPr/{*}pStyle"))
        named = re.fullmatch(r"(?i)heading(\d)|title", style)
        return int(named[1] or 1) if named else 0

    def _chain(self, reference: Element | None) -> Iterator[Element]:
        for _ in range(_DEEPEST_STYLE):
            if (style := self._styles.get(value(reference))) is None:
                return
            yield style
            reference = style.find("{*}basedOn")

    def _styled(self, reference: Element | None, outer: Format) -> Format:
        for style in reversed(list(self._chain(reference))):
            outer = _formatted(style.iterfind("{*}rPr/*"), outer)
        return outer


def _formatted(properties: Element, outer: Format) -> Format:
    look, font, lifted, ink, paper = outer
    on = off = Look.PLAIN
    highlight = ""
    for each in properties:
        if (tag := name_of(each)) == "rFonts":
            font = value(each, "ascii") or value(each, "hAnsi") or font
        elif tag == "position":
            lifted = _half_points(value(each)) >= LEAST_LIFT
        elif tag == "color":
            ink = colours.from_hex(value(each))
        elif tag == "shd":
            paper = shaded(each, paper)
        elif tag == "highlight" and value(each) != "none":
            highlight = value(each)
        elif tag == "vertAlign" or tag in _SWITCHES:
            flag = _SWITCHES.get(tag, Look.RAISED)
            is_set = is_on(each) if tag in _SWITCHES else value(each) == "superscript"
            on, off = (on | flag, off) if is_set else (on, off | flag)
    if highlight:  # it lies over any shading, and automatic text stays black on it
        ink, paper = ink or colours.BLACK, _HIGHLIGHTS.get(highlight)
    return Format(look & ~off | on, font, lifted, ink, paper)


def _half_points(length: str) -> float:
    found = re.fullmatch(r"(\d{1,5}(?:\.\d+)?)(pt)?", length)
    return float(found[1]) * (2 if found[2] else 1) if found else 0


class Numbering:
    """Counts the items of each list, as they come."""

    def __init__(self, part: Element | None) -> None:
        self._lists: dict[str, tuple[str, dict[int, Element]]] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        self._counts: dict[str, dict[int, int]] = {}  # lists with one definition count together
        if part is None:
            return
        defined = {value(each, "abstractNumId"): each for each in part.iterfind("{*}abstractNum")}
        for each in part.iterfind("{*}num"):
            name, definition = value(each, "numId"), value(each.find("{*}abstractNumId"))
            owners = [defined[definition], each] if definition in defined else [each]
            levels = (level for owner in owners for level in owner.iter("{*}lvl"))
            self._lists[name] = definition, {_depth(level): level for level in levels}
            for start in each.iter("{*}startOverride"):
                self._restarts[name, _depth(start.getparent())] = whole_number(value(start), 1)

    def next_marker(self, name: str, depth: int) -> str:
        definition, levels = self._lists.get(name, ("", {}))
        if depth not in levels:
            return "•"
        counts = self._counts.setdefault(definition, {})
        following = counts[depth] + 1 if depth in counts else _start(levels[depth])
        counts[depth] = self._restarts.pop((name, depth), following)
        for deeper in [each for each in counts if each > depth]:
            del counts[deeper]
        pattern = value(levels[depth].find("{*}lvlText"))[:100]
        if value(levels[depth].find("{*}numFmt")) == "bullet":
            font = value(levels[depth].find("{*}rPr/{*}rFonts"), "ascii")
            sign = symbols.plainer(symbols.drawn(pattern, font))
            return sign if sign and sign in f"{TICKED}{UNTICKED}✓✔✗✘❌" else "•"

        def number(place: re.Match[str]) -> str:
            level: Element = levels.get(at := int(place[1]) - 1, levels[depth])
            kind = value(level.find(".//{*}numFmt"))
            count = counts.get(at, _start(level))
            return "" if kind == "none" else numeral(count, _NUMERALS.get(kind, "1"))

        return re.sub(r"%(\d)", number, pattern).strip()


def _depth(level: Element) -> int:
    return whole_number(value(level, "ilvl"), 0)


def _start(level: Element) -> int:
    return whole_number(value(level.find("{*}start")), 1)
