"""XML and HTML as element trees, within limits, with no entity expanded and nothing fetched."""

import re
from html import escape
from typing import Any

from lxml import etree

from medlens.documents import limits
from medlens.errors import MedlensError

Element = Any  # lxml ships no types


def parse_xml(text: str) -> Element:
    parser = etree.XMLParser(resolve_entities=False, load_dtd=False, **_options(text))
    try:
        return etree.fromstring(text.strip().encode(), parser)
    except etree.XMLSyntaxError as error:
        _check_depth(parser)
        cause = f"is damaged: its XML breaks off at line {error.lineno}"
        raise MedlensError(cause, "damaged") from None


def parse_html(text: str) -> Element | None:
    parser = etree.HTMLParser(**_options(text))
    # libxml2 would drop XHTML's CDATA, and what follows the closing tags, which browsers show.
    text = re.sub(r"(?s)<!\[CDATA\[(.*?)(\]\]>|\Z)", lambda data: escape(data[1]), text)
    root = etree.fromstring(re.sub(r"(?i)</(html|body)\s*>", "", text).encode(), parser)
    _check_depth(parser)
    return root


def name_of(element: Element) -> str:
    if not isinstance(element.tag, str):
        raise MedlensError("has an XML entity, which is never expanded", "unsupported")
    return element.tag.rpartition("}")[2]


def attribute(element: Element, path: str, name: str) -> str:
    found = element.find(path)
    return "" if found is None else str(found.get(name, ""))


def _options(text: str) -> dict[str, Any]:
    if "<!ENTITY" in text:
        raise MedlensError("declares XML entities, which are never expanded", "unsupported")
    limits.check(text.count("<") - text.count("</"), limits.ELEMENTS, "elements")
    # An embedded PDF is one huge text node.
    return dict.fromkeys(("huge_tree", "no_network", "remove_comments", "remove_pis"), True) | {
        "encoding": "utf-8"
    }


def _check_depth(parser: Any) -> None:
    """libxml2 stops at a depth of its own, and for HTML says so only in its log."""
    if any("depth" in entry.message for entry in parser.error_log.filter_from_fatals()):
        raise limits.over(limits.MARKUP_DEPTH, "levels of nesting")
