"""C-CDA: the narratives of a document's sections, and any embedded files."""

import zlib
from collections.abc import Iterator
from dataclasses import replace

from medlens.documents import cda_entries, limits, notices, status
from medlens.documents.attachments import Said, embedded, from_base64, labelled, linked, missing
from medlens.documents.counting import whole_number
from medlens.documents.dates import iso_date
from medlens.documents.flow import LINE, Flow
from medlens.documents.html import Markup
from medlens.documents.source import Items, Source, Unpacked, describe
from medlens.documents.texts import no_text
from medlens.documents.trees import Element, attribute, name_of
from medlens.documents.versions import Id, Version
from medlens.documents.writing import has_words, joined, written
from medlens.text.document import Document

_WINDOW_BITS = {"DF": -15, "ZL": 15, "GZ": 31}


def read(root: Element, source: Source) -> Items:
    label = status.label(_status(root))
    body = joined(_parts(root, replace(source, unpacked=source.unpacked or Unpacked())))
    if not has_words(body):
        raise no_text(body.unread)
    yield replace(
        body,
        source=source.name,
        id=_shown(_id(root.find("{*}id"))),
        title=" ".join(root.findtext("{*}title", "").split()) or None,
        patient=_patient(root),
        date=iso_date(attribute(root, "{*}effectiveTime", "value")),
        status=label,
    )


def version_of(root: Element) -> Version:
    parents = root.iterfind("{*}relatedDocument[@typeCode='RPLC']/{*}parentDocument/{*}id")
    number = whole_number(attribute(root, "{*}versionNumber", "value"), 0, most=10**18)
    return Version(
        _patient(root),
        _id(root.find("{*}id")),
        tuple(filter(None, map(_id, parents))),
        _id(root.find("{*}setId")),
        number or None,
        status.is_error(_status(root)),
    )


def _status(element: Element) -> str:
    code = attribute(element, "{*}statusCode", "code").lower()
    return status.OF_HL7_V3.get(code, code)


def _parts(root: Element, source: Source) -> Iterator[Document]:
    for body in root.xpath("(. | *)/*[local-name() = 'nonXMLBody']/*[local-name() = 'text']"):
        yield _attachment(body, "the embedded body", source)
    markup = Markup(footnotes={note.get("ID"): note for note in root.iter("{*}footnote")})
    number = 0
    for section, level in _sections(root, 0):
        yield (narrative := _narrative(section, level, markup))
        said = None
        for element in filter(_is_attached, section.iterfind("{*}entry//*")):
            number += 1
            statuses = [_status(act) for act in element.iterancestors() if act is not root]
            if any(map(status.is_error, statuses)):
                yield Document("", unread=(notices.WITHDRAWN,))
                continue
            note = _attachment(element, f"attachment {number}", source)
            # The narrative should repeat an entry's note, but may only point to it.
            said = said or Said(narrative.text)
            if said.holds(note.text):
                yield Document("", unread=note.unread)
            else:
                yield labelled(note, status.label(*statuses))


def _sections(parent: Element, level: int) -> Iterator[tuple[Element, int]]:
    if name_of(parent) == "section":
        yield parent, (level := level + 1)
    for child in parent.iterchildren("{*}component", "{*}structuredBody", "{*}section"):
        yield from _sections(child, level)


def _narrative(section: Element, level: int, markup: Markup) -> Document:
    flow = Flow()
    body = flow.inner()
    for title in section.iterfind("{*}title"):
        with flow.block(level):
            markup.content(title, flow)
    if subject := cda_entries.subject_of(section):
        flow.write(f"This section is about the patient's {subject}.{LINE}")
    for text in section.iterfind("{*}text"):
        markup.write(text, body)
    if not body.has_text():
        cda_entries.write(section, body)
    flow.extend(body)
    return written(flow)


def _is_attached(element: Element) -> bool:
    is_media = name_of(element) == "value" and name_of(element.getparent()) == "observationMedia"
    return is_media or element.get("representation") == "B64"


def _attachment(element: Element, name: str, source: Source) -> Document:
    text = "".join(element.xpath("text()"))
    if not text.strip() and element.find("{*}reference") is not None:
        return linked(name)
    media_type = element.get("mediaType", "text/plain")
    try:
        if element.get("representation") != "B64":
            data, media_type = text.encode(), f"{media_type.partition(';')[0]}; charset=utf-8"
        else:
            data = from_base64(text)
            media_type += f"; charset={charset}" if (charset := element.get("charset")) else ""
        if bits := _WINDOW_BITS.get(element.get("compression")):
            data = _inflated(data, bits, source)
        return embedded(data, media_type, name, source)
    except (ValueError, zlib.error) as error:
        problem = describe(error)
        return missing(f"{name}: {problem}", problem.code)


def _inflated(data: bytes, bits: int, source: Source) -> bytes:
    stream = zlib.decompressobj(bits)
    data = stream.decompress(data, limits.FILE_BYTES + 1)
    if source.unpacked:
        source.unpacked.add(len(data))
    limits.check(len(data), limits.FILE_BYTES, "bytes")
    if not stream.eof:
        raise zlib.error
    return data


def _id(element: Element | None) -> Id | None:
    if element is None:
        return None
    found = Id(element.get("root", ""), element.get("extension", ""))
    return found if any(found) else None


def _shown(id_: Id | None) -> str | None:
    return id_.extension or id_.root if id_ else None


def _patient(root: Element) -> str | None:
    """By name and birth date where they are given, since the id may be a social security number."""
    if (role := root.find("{*}recordTarget/{*}patientRole")) is None:
        return None
    name = role.find("{*}patient/{*}name")
    if name is None or not (words := " ".join(name.itertext()).split()):
        return _shown(_id(role.find("{*}id")))
    born = iso_date(attribute(role, "{*}patient/{*}birthTime", "value"))
    return " ".join(words) + (f", born {born}" if born else "")
