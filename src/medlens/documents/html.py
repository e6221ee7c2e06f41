"""HTML into a flow. A C-CDA narrative is nearly HTML, and is read by the same rules."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from medlens.documents import limits, notices, symbols
from medlens.documents.counting import numeral, whole_number
from medlens.documents.flow import LINE, PARAGRAPH, Flow, Look, Slot
from medlens.documents.trees import Element, name_of, parse_html

_BLOCKS = """div section article header footer main nav aside address center figure figcaption form
fieldset legend details summary caption dl dt dd tr"""
_AROUND = {
    **dict.fromkeys(("p", "paragraph", "pre", "blockquote", "hr"), (PARAGRAPH, PARAGRAPH)),
    **dict.fromkeys(_BLOCKS.split(), (LINE, LINE)),
    **dict.fromkeys(("label", "button", "textarea", "td", "th"), (" ", " ")),
    "br": ("\n", ""),
    "footnote": (" (", ") "),
}
_TAG_LOOKS = {
    "sup": Look.RAISED,
    **dict.fromkeys(("del", "s", "strike"), Look.STRUCK),
    **dict.fromkeys(("pre", "textarea"), Look.VERBATIM),
}
_STYLE_LOOKS = {
    "text-decoration": (r".*line-through.*", Look.STRUCK),
    "vertical-align": (r"super", Look.RAISED),
    "font-variant-position": (r"super", Look.RAISED),
    "white-space": (r"pre.*|break-spaces", Look.VERBATIM),
    "display": (r"none", Look.HIDDEN),
    "visibility": (r"hidden|collapse", Look.HIDDEN),
    "opacity": (r"0(\.0*)?%?", Look.HIDDEN),
    "mso-hide": (r"all", Look.HIDDEN),
}
_NOT_TEXT = {"style", "script", "template", "noscript", "title", "datalist"}
_PICTURES = {"img", "svg", "canvas"}
_EMBEDDED = {"iframe", "frame", "object", "embed"}
_LOGO = re.compile(r"(?i)logo|letterhead|banner|spacer|signature")
_STRUCK_CODE = re.compile(r"strike|struck|delete|line-?through")
# In Font Awesome, Bootstrap and Material icons.
_BOX_ICON = re.compile(
    r"(?P<ticked>(?:fa|bi)-(?:check-square|square-check)(?:-o|-fill)?|glyphicon-check|check_box"
    r"|radio_button_checked)|(?:fa|bi)-square(?:-o)?|glyphicon-unchecked|check_box_outline_blank"
    r"|radio_button_unchecked"
)
_LARGEST_ICON = 100  # pixels high
_NUMERALS = {
    **{"littlealpha": "a", "lower-alpha": "a", "lower-latin": "a", "littleroman": "i"},
    **{"bigalpha": "A", "upper-alpha": "A", "upper-latin": "A", "bigroman": "I"},
    **{"lower-roman": "i", "upper-roman": "I"},
}
_MOST_SPAN = 100


class _State(NamedTuple):
    """What an element takes over from those around it."""

    look: Look = Look.PLAIN
    font: str = ""
    depth: int = 0
    lists: int = 0


def write_html(text: str, flow: Flow) -> None:
    if (root := parse_html(text)) is None:
        return
    styles = {}
    if re.search("(?i)style|color", text):
        from medlens.documents.css import styles_of

        styles = styles_of(root)
    Markup(styles).write(root, flow)


class Markup:
    def __init__(
        self,
        styles: Mapping[Element, Mapping[str, str]] | None = None,
        footnotes: Mapping[str, Element] | None = None,
    ) -> None:
        self._styles, self._footnotes = styles or {}, dict(footnotes or {})

    def write(self, element: Element, flow: Flow, outer: _State | None = None) -> None:
        if (tag := name_of(element)) in _NOT_TEXT:
            return
        state = self._state(element, outer or _State())
        if tag == "input" and element.get("type", "").lower() in ("checkbox", "radio"):
            _control(element, flow, state.look & ~Look.HIDDEN)  # pages hide it to draw their own
        elif Look.HIDDEN in state.look:
            if any(text.strip() for text in element.itertext()):
                flow.miss(notices.HIDDEN)
        elif (ticked := _drawn_box(element)) is not None:
            flow.box(ticked, state.look)
            if element.get("role"):  # it may hold its label
                self.content(element, flow, state)
        elif tag == "table":
            self._table(element, flow, state)
        elif tag in ("ul", "ol", "list"):
            self._list(element, flow, state._replace(lists=state.lists + 1))
        elif tag in ("li", "item") or re.fullmatch(r"h[1-6]", tag):
            is_heading = tag.startswith("h")
            flow.write(PARAGRAPH if is_heading else "")
            with flow.block(int(tag[1])) if is_heading else flow.block(1, "•"):
                self.content(element, flow, state)
            flow.write(PARAGRAPH if is_heading else "")
        elif tag in ("input", "select"):
            _control(element, flow, state.look)
        elif tag in _PICTURES:
            _picture(element, flow)
        elif tag in _EMBEDDED:
            flow.skip(notices.EMBEDDED)
        elif tag == "footnoteRef":
            self._footnote(element.get("IDREF"), flow, state)
        else:
            before, after = _AROUND.get(tag, ("", ""))
            if self._styles.get(element, {}).get("display") == "block":
                before, after = before or LINE, after or LINE
            flow.write(before)
            self.content(element, flow, state)
            flow.write(after)

    def content(self, element: Element, flow: Flow, state: _State | None = None) -> None:
        state, style = state or _State(), self._styles.get(element, {})
        own = state._replace(look=state.look | Look.HIDDEN) if "unseen" in style else state
        _text(style.get("before"), flow, state)
        _text(element.text, flow, own)
        for child in element:
            self.write(child, flow, state)
            _text(child.tail, flow, own)
        _text(style.get("after"), flow, state)

    def _state(self, element: Element, outer: _State) -> _State:
        limits.check(outer.depth + 1, limits.MARKUP_DEPTH, "levels of nesting")
        tag, style = name_of(element), self._styles.get(element, {})
        look = outer.look | _TAG_LOOKS.get(tag, Look.PLAIN)
        for name, value in style.items():
            if name in _STYLE_LOOKS and re.fullmatch(_STYLE_LOOKS[name][0], value):
                look |= _STYLE_LOOKS[name][1]
        code = element.get("styleCode", "").lower()  # C-CDA's, which vendors add to
        if "superscript" in code or (tag in ("span", "font", "small") and _is_lifted(style)):
            look |= Look.RAISED
        if element.get("revised") == "delete" or (code and _STRUCK_CODE.search(code)):
            look |= Look.STRUCK
        if style and _is_out_of_sight(style):
            look |= Look.HIDDEN
        is_shut = tag == "dialog" and element.get("open") is None
        if (is_shut or element.get("hidden") is not None) and "display" not in style:
            look |= Look.HIDDEN
        if re.fullmatch(r"0\w*", style.get("font-size", "")) and not len(element):
            look |= Look.HIDDEN
        fonts = style.get("font-family") or element.get("face") or outer.font
        return _State(look, fonts.partition(",")[0].strip("'\" "), outer.depth + 1, outer.lists)

    def _footnote(self, name: str, flow: Flow, state: _State) -> None:
        if (footnote := self._footnotes.pop(name, None)) is not None:  # it may refer to itself
            self.write(footnote, flow, state)
            self._footnotes[name] = footnote

    def _list(self, element: Element, flow: Flow, state: _State) -> None:
        is_ordered = name_of(element) == "ol" or element.get("listType") == "ordered"
        styled = self._styles.get(element, {}).get("list-style", element.get("styleCode", ""))
        named = (_NUMERALS[word] for word in styled.lower().split() if word in _NUMERALS)
        style = next(named, element.get("type", "1")[:1])
        style = style if style in ("a", "A", "i", "I") else "1"
        step = 1 if element.get("reversed") is None else -1
        number = whole_number(element.get("start"), 1 if step > 0 else len(element))
        flow.write(LINE)
        _text(element.text, flow, state)
        for child in element:
            if name_of(child) not in ("li", "item"):
                self.write(child, flow, state)
            elif Look.HIDDEN in (own := self._state(child, state)).look:
                flow.miss(notices.HIDDEN)
            else:
                number = whole_number(child.get("value"), number)
                with flow.block(state.lists, f"{numeral(number, style)}." if is_ordered else "•"):
                    self.content(child, flow, own)
                number += step
            _text(child.tail, flow, state)
        flow.write(LINE)

    def _table(self, table: Element, flow: Flow, state: _State) -> None:
        rows = []
        groups = sorted(self._row_groups(table, flow, state), key=lambda group: group[0] == "tfoot")
        for kind, group in groups:
            for number, (row, own) in enumerate(group):
                slots = []
                for cell, look in self._parts(row, ("td", "th"), flow, own):
                    self.content(cell, inside := flow.inner(), look)
                    left = len(group) - number  # a span stops with its group of rows
                    down = whole_number(cell.get("rowspan"), 1, 0, left) or left
                    across = whole_number(cell.get("colspan"), 1, 1, _MOST_SPAN)
                    is_header = kind == "thead" or name_of(cell) == "th"
                    slots.append(Slot(inside, down, across, is_header))
                rows.append(slots)
        flow.table(rows)

    def _row_groups(
        self, table: Element, flow: Flow, state: _State
    ) -> Iterator[tuple[str, list[tuple[Element, _State]]]]:
        loose = []
        for part, own in self._parts(table, ("thead", "tbody", "tfoot", "tr"), flow, state):
            if name_of(part) == "tr":
                loose.append((part, own))
            else:
                yield "tbody", loose
                yield name_of(part), list(self._parts(part, ("tr",), flow, own))
                loose = []
        yield "tbody", loose

    def _parts(
        self, parent: Element, tags: tuple[str, ...], flow: Flow, state: _State
    ) -> Iterator[tuple[Element, _State]]:
        """The visible children of those kinds. All else goes above the table, as in browsers."""
        _text(parent.text, flow, state)
        for child in parent:
            own = self._state(child, state)
            if name_of(child) in tags and Look.HIDDEN not in own.look:
                yield child, own
            elif name_of(child) == "form":
                yield from self._parts(child, tags, flow, own)
            else:
                self.write(child, flow, state)
                if name_of(child) in tags and "visibility" in self._styles.get(child, {}):
                    yield child.makeelement(child.tag, child.attrib), state  # it keeps its place
            _text(child.tail, flow, state)


def _text(text: str | None, flow: Flow, state: _State) -> None:
    if text:
        spaced = text if Look.VERBATIM in state.look else re.sub(r"[\n\t]", " ", text)
        flow.write(symbols.drawn(spaced, state.font), state.look)


def _is_lifted(style: Mapping[str, str]) -> bool:
    """A superscript that is made by hand: small, and moved up."""
    is_up = re.fullmatch(r"text-top|[\d.]*[1-9].*", style.get("vertical-align", ""))
    is_off = style.get("top", "").startswith("-") or re.match(
        r"[\d.]*[1-9]", style.get("bottom", "")
    )
    is_moved = style.get("position") == "relative" and is_off
    return "font-size" in style and bool(is_up or is_moved)


def _is_out_of_sight(style: Mapping[str, str]) -> bool:
    """Moved far off the page, or in a box of no height."""
    is_placed = style.get("position") in ("absolute", "fixed")
    offsets = ("text-indent", "left", "top") if is_placed else ("text-indent",)
    is_off = any(re.match(r"-\d{4}|-\d{3}r?em", style.get(name, "")) for name in offsets)
    is_flat = re.fullmatch(r"0[a-z]*", style.get("height", ""))
    return is_off or bool(is_flat and style.get("overflow") == "hidden")


def _drawn_box(element: Element) -> bool | None:
    """Whether a box that the page draws by itself is ticked; None for any other element."""
    if element.get("role") in ("checkbox", "radio", "switch"):
        has_own = element.find(".//input") is not None
        return None if has_own else element.get("aria-checked") == "true"
    if name_of(element) not in ("i", "span") or len(element):
        return None
    if "material-" in (names := element.get("class", "")):  # its text names the icon
        names = element.text or ""
    icon = next(filter(None, map(_BOX_ICON.fullmatch, names.split())), None)
    return bool(icon["ticked"]) if icon else None


def _control(element: Element, flow: Flow, look: Look) -> None:
    """A form's field shows its answer, and not the others that it offers."""
    if name_of(element) == "select":
        options = list(element.iter("option"))
        chosen = [option for option in options if option.get("selected") is not None]
        if element.get("multiple") is None:
            chosen = chosen[-1:] or options[:1]
        shown = (option.get("label") or "".join(option.itertext()) for option in chosen)
        flow.write(f" {' '.join(', '.join(shown).split())} ", look)
    elif (kind := element.get("type", "").lower()) in ("checkbox", "radio"):
        flow.box(element.get("checked") is not None, look)
    elif kind not in ("hidden", "password", "submit", "reset", "button"):
        flow.write(f" {element.get('value', '')} ", look)


def _picture(element: Element, flow: Flow) -> None:
    """A logo raises no warning, and an icon is read by its alternative text."""
    address = "" if (source := element.get("src", "")).startswith("data:") else source
    named = " ".join([address, *(element.get(name, "") for name in ("alt", "class", "id"))])
    if _LOGO.search(named) or element.get("alt") == "":
        return
    sized = re.search(r"(?<![\w-])height: ?(\d{1,5})px", element.get("style", ""))
    height = whole_number(sized[1] if sized else element.get("height"), _LARGEST_ICON + 1)
    if height <= _LARGEST_ICON:
        flow.write(f" {element.get('alt', '')} ")
    else:
        flow.skip(notices.PICTURE)
