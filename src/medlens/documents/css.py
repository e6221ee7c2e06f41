"""The few CSS properties that change what a page says, for each element that has any."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import cssselect2
import tinycss2
from tinycss2.color3 import RGBA, parse_color

from medlens.documents import colours, limits
from medlens.documents.trees import Element

Style = dict[str, str]
_Declared = list[tuple[bool, str, str]]  # whether it is important, the property and its value

_PROPERTIES = {name: name for name in ("display", "visibility", "opacity", "vertical-align")} | {
    **{name: name for name in ("font-size", "white-space", "position", "top")},
    **{name: name for name in ("mso-hide", "content", "left", "bottom", "text-indent", "clip")},
    **{name: name for name in ("font-variant-position", "color", "background-image")},
    **dict.fromkeys(("background", "background-color"), "background"),
    **dict.fromkeys(("font", "font-family"), "font-family"),
    **dict.fromkeys(("height", "max-height"), "height"),
    **dict.fromkeys(("overflow", "overflow-y"), "overflow"),
    **dict.fromkeys(("text-decoration", "text-decoration-line"), "text-decoration"),
    **dict.fromkeys(("list-style", "list-style-type"), "list-style"),
}
# These hide text only now and then, and most rules have one. A huge style sheet is read without.
_MINOR = {"color", "background", "background-image", "height", "overflow", "left", "bottom"}
_GROUPS = ("media", "supports", "layer")
_FONT_SIZE = re.compile(r".*?\d(?:p[xt]|r?em|%)(?: ?/ ?\S+)? ")


def styles_of(root: Element) -> dict[Element, Style]:
    """What `::before` and `::after` draw is given as the properties "before" and "after".

    An element whose own text has the colour of its background has the property "unseen".
    """
    sheets = [it.text or "" for it in root.iter("style") if _is_for_screens(it.get("media", ""))]
    rules = [rule for sheet in sheets for rule in _rules(tinycss2.parse_stylesheet(sheet))]
    is_whole = root.find(".//link[@rel='stylesheet']") is None and "@import" not in "".join(sheets)
    if len(rules) > limits.STYLE_RULES:
        rules = [rule for rule in rules if any(name not in _MINOR for _, name, _ in rule[1])]
        is_whole = False
    limits.check(len(rules), limits.STYLE_RULES, "style rules")
    matcher = cssselect2.Matcher()
    for selector, declared in rules:
        matcher.add_selector(selector, declared)
    ranked: dict[Element, _Declared] = {}
    if rules:
        for wrapped in cssselect2.ElementWrapper.from_html_root(root).iter_subtree():
            for *_, pseudo, declared in matcher.match(wrapped):  # the weakest comes first
                ranked.setdefault(wrapped.etree_element, []).extend(
                    (important, pseudo or name, value)
                    for important, name, value in declared
                    if (name == "content") == bool(pseudo)
                )
    inline: dict[str, _Declared] = {}
    for element in root.iterfind(".//*[@style]"):
        if (written := element.get("style")) not in inline:
            inline[written] = _declared(written)
        ranked.setdefault(element, []).extend(inline[written])
    styles = {
        element: {name: value for _, name, value in sorted(declared, key=lambda each: each[0])}
        for element, declared in ranked.items()
    }
    for element in _unseen(root, styles) if is_whole else ():
        styles.setdefault(element, {})["unseen"] = "yes"
    return styles


def _unseen(root: Element, styles: dict[Element, Style]) -> Iterator[Element]:
    waiting: list[tuple[Element, str, str]] = [(root, "black", "white")]
    while waiting:
        element, ink, paper = waiting.pop()
        style, get = styles.get(element, {}), element.get
        own = get("color") if element.tag == "font" else get("text")
        ink = style.get("color") or own or ("blue" if element.tag == "a" else ink)
        if (behind := style.get("background") or get("bgcolor")) not in (
            None,
            "none",
            "transparent",
        ):
            paper = behind
        is_moved = style.get("position") in ("absolute", "fixed")  # perhaps onto a picture
        if is_moved or "background-image" in style or get("background"):
            paper = "unknown"
        if colours.is_unseen(_colour(paper if ink == "transparent" else ink), _colour(paper)):
            yield element
        waiting += ((child, ink, paper) for child in element if isinstance(child.tag, str))


@lru_cache(256)
def _colour(written: str) -> colours.Colour | None:
    found = parse_color(written)
    is_solid = isinstance(found, RGBA) and found.alpha == 1
    return tuple(round(255 * part) for part in found[:3]) if is_solid else None


def _rules(rules: Iterable[Any]) -> Iterator[tuple[Any, _Declared]]:
    for rule in rules:
        is_group = rule.type == "at-rule" and rule.lower_at_keyword in _GROUPS
        if is_group and rule.content:
            if _is_for_screens(tinycss2.serialize(rule.prelude)):
                yield from _rules(tinycss2.parse_rule_list(rule.content))
        elif rule.type == "qualified-rule" and (declared := _declared(rule.content)):
            try:
                selectors = cssselect2.compile_selector_list(rule.prelude)
            except cssselect2.SelectorError:  # a browser passes over it too
                continue
            yield from ((selector, declared) for selector in selectors)


def _is_for_screens(media: str) -> bool:
    """A page is read as a wide screen shows it."""
    return any(
        not any(word in query for word in ("print", "speech", "max-", "not ", "dark", "forced"))
        for query in media.lower().split(",")
    )


def _declared(content: Any) -> _Declared:
    return [
        (each.important, _PROPERTIES[each.lower_name], _value(each))
        for each in tinycss2.parse_blocks_contents(content)
        if each.type == "declaration" and each.lower_name in _PROPERTIES
    ]


def _value(declaration: Any) -> str:
    if declaration.lower_name == "content":
        return "".join(token.value for token in declaration.value if token.type == "string")
    value = str(tinycss2.serialize(declaration.value)).strip().lower()
    size = _FONT_SIZE.match(value[:200]) if declaration.lower_name == "font" else None
    return value[size.end() :] if size else value  # after its size, "font" names its family
