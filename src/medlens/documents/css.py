"""The few CSS properties that change what a page says, for each element that has any."""

from collections.abc import Iterable, Iterator
from typing import Any

import cssselect2
import tinycss2

from medlens.documents import limits
from medlens.documents.trees import Element

Style = dict[str, str]
_Declared = list[tuple[bool, str, str]]  # whether it is important, the property and its value

_PROPERTIES = {name: name for name in ("display", "visibility", "opacity", "vertical-align")} | {
    **{name: name for name in ("font-family", "font-size", "white-space", "position", "top")},
    **{name: name for name in ("mso-hide", "content")},
    **dict.fromkeys(("text-decoration", "text-decoration-line"), "text-decoration"),
    **dict.fromkeys(("list-style", "list-style-type"), "list-style"),
}


def styles_of(root: Element) -> dict[Element, Style]:
    """What `::before` and `::after` draw is given as the properties "before" and "after"."""
    matcher, count = cssselect2.Matcher(), 0
    for sheet in root.iter("style"):
        if _is_for_screens(sheet.get("media", "")):
            for selector, declared in _rules(tinycss2.parse_stylesheet(sheet.text or "")):
                limits.check(count := count + 1, limits.STYLE_RULES, "style rules")
                matcher.add_selector(selector, declared)
    ranked: dict[Element, _Declared] = {}
    if count:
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
    return {
        element: {name: value for _, name, value in sorted(declared, key=lambda each: each[0])}
        for element, declared in ranked.items()
    }


def _rules(rules: Iterable[Any]) -> Iterator[tuple[Any, _Declared]]:
    for rule in rules:
        if rule.type == "at-rule" and rule.lower_at_keyword == "media" and rule.content:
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
        not any(word in query for word in ("print", "speech", "max-", "not "))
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
    return str(tinycss2.serialize(declaration.value)).strip().lower()
