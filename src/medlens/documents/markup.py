"""A file of tags: C-CDA, or HTML."""

import re

from medlens.documents import cda
from medlens.documents.decoding import decode_markup
from medlens.documents.flow import Flow
from medlens.documents.html import write_html
from medlens.documents.source import Items, Source
from medlens.documents.texts import one_text
from medlens.documents.trees import parse_xml
from medlens.documents.writing import written
from medlens.errors import MedlensError


def read(source: Source) -> Items:
    text = decode_markup(source.whole(), source.charset)
    root = re.search(r"<(?:\w+:)?([A-Za-z]\w*)", re.sub(r"(?s)<!--.*?(-->|\Z)", "", text))
    name = root[1] if root else ""
    if name in ("ClinicalDocument", "component") or (name == "section" and "<templateId" in text):
        return cda.read(parse_xml(text), source)
    is_xml = source.suffix == ".xml" or text.lstrip().startswith("<?xml")
    if is_xml and name.lower() not in ("html", "div"):
        parse_xml(text)  # damage is the likelier cause
        raise MedlensError("is XML, but not C-CDA; FHIR is read as JSON", "unsupported")
    write_html(text, flow := Flow())
    return one_text(source, written(flow))
