"""The notes in FHIR resources, of any version from DSTU2 to R5."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256
from typing import Any

from medlens.documents import status
from medlens.documents.attachments import (
    Said,
    bounded,
    embedded,
    from_base64,
    linked,
    missing,
    says_the_same,
)
from medlens.documents.conversations import with_turns
from medlens.documents.fhir_history import (
    NOTES,
    History,
    Json,
    attached_urls,
    entries,
    first,
    listed,
    patient_of,
)
from medlens.documents.flow import Flow
from medlens.documents.source import Items, Source
from medlens.documents.texts import no_text
from medlens.documents.writing import has_words, joined, written
from medlens.errors import MedlensError
from medlens.text.document import Document

_DATES = ("date", "effectiveDateTime", "sent", "issued", "received", "created", "indexed")
# Of one note's formats, the first that can be read is used: markup says what was struck out.
_FORMATS = ("html", "xml", "rtf", "plain", "pdf", "")
_MODIFIED = "a modifier extension or implicit rules, which may change or reverse what this says"


def documents(
    top: Json, source: Source, place: str | None, others: Counter[str], history: History
) -> Items:
    """`others` counts the resources that are not notes."""
    try:
        resources = list(entries(top))
        binaries = {
            address: resource
            for url, resource in resources
            if resource["resourceType"] == "Binary"
            for address in (url, f"Binary/{resource.get('id')}")
            if address
        }
        urls = (url for _, each in resources for url in attached_urls(each))
        attached = {id(_binary(url, binaries)) for url in urls}
    except (AttributeError, KeyError, TypeError) as error:
        yield source.problem(error, place)
        return
    seen: dict[object, str] = {}
    for number, (_, resource) in enumerate(resources, 1):
        kind = str(resource["resourceType"])
        if kind not in NOTES:
            others[kind if kind.isalpha() and len(kind) < 40 else "unknown"] += 1
        elif id(resource) not in attached:
            within = f"{kind}/{resource.get('id', number)}"
            at = ", ".join(filter(None, (place, within)))
            try:
                label = status.label(*history.codes(resource))
                note = _Note(resource, binaries, source).document(source.at(place), label)
            except Exception as error:  # any field may have the wrong type
                yield source.problem(error, at)
                continue
            # US Core has servers offer one note as a DiagnosticReport and a DocumentReference too.
            digest = sha256(note.text.encode(errors="replace")).digest()
            same = (note.patient, (note.date or "")[:10], note.status, digest, note.unread)
            if seen.setdefault(same, kind) == kind or not note.patient:
                yield note


def _binary(url: str, binaries: dict[str, Json]) -> Json | None:
    """An absolute address must match whole: another server's Binary/1 is another file."""
    return binaries.get(url.partition("/_history/")[0])


class _Note:
    def __init__(self, resource: Json, binaries: dict[str, Json], source: Source) -> None:
        self._resource, self._binaries, self._source = resource, binaries, source
        self._contained = {f"#{each.get('id')}": each for each in resource.get("contained", ())}

    def document(self, place: str | None, label: str | None) -> Document:
        get = self._resource.get
        body = joined(self._parts())
        if not has_words(body):
            raise no_text(body.unread)
        title = get("title") or get("description")
        title = title or _words(get("type") or get("code") or first(get("topic")))
        dates = (*map(get, _DATES), get("effectivePeriod", {}).get("start"))
        about = (get("id"), title or None, next(filter(None, dates), None))
        id_, title, date = (None if each is None else str(each) for each in about)
        body = replace(body, source=place, id=id_, title=title, date=date, status=label)
        return with_turns(replace(body, patient=patient_of(self._resource)))

    def _parts(self) -> Iterator[Document]:
        get = self._resource.get
        if _is_modified(self._resource):
            yield missing(_MODIFIED, "modifier")
        match get("resourceType"):
            case "Binary":
                yield self._attachment(self._resource, "its data")
            case "DocumentReference":
                yield from self._forms([each["attachment"] for each in get("content", ())])
            case "DiagnosticReport":
                yield from self._report()
            case "Communication":
                for number, payload in enumerate(get("payload", ()), 1):
                    yield self._payload(payload, f"payload {number}")
                if not get("payload"):
                    yield _narrative(self._resource)
            case "Composition":
                yield _narrative(self._resource)
                yield from _sections(self._resource, 1)
        yield from (Document(note["text"]) for note in get("note", ()))

    def _report(self) -> Iterator[Document]:
        get = self._resource.get
        report = joined(self._forms(get("presentedForm", [])))
        if not report.text:
            report = joined([report, _narrative(self._resource)])
        if not report.text and get("result"):
            yield missing("its coded results", "coded")
        yield report
        if not Said(report.text).holds(conclusion := get("conclusion", "")):
            yield Document(conclusion)
        for concept in listed(get("conclusionCode") or get("codedDiagnosis")):
            words = _words(concept.get("concept", concept))
            yield Document(f"Coded conclusion: {words}") if words else _unnamed("its conclusion")

    def _forms(self, attachments: list[Json]) -> Iterator[Document]:
        """Attachments of different types are one note's formats; those of one type, its pages."""
        by_type: dict[str, list[Document]] = {}
        parts = (self._attachment(it, f"attachment {n}") for n, it in enumerate(attachments, 1))
        for attachment, part in zip(attachments, bounded(parts), strict=True):
            media_type = attachment.get("contentType", "").partition(";")[0].strip().lower()
            by_type.setdefault(media_type, []).append(part)

        def rank(media_type: str) -> tuple[bool, int]:
            readable = all(part.text for part in by_type[media_type])
            return not readable, [name in media_type for name in _FORMATS].index(True)

        kept = ""
        for media_type in sorted(by_type, key=rank):
            form = joined(by_type[media_type])
            if not kept or not form.text:
                kept = kept or form.text
                yield form
            elif not says_the_same(form.text, kept):
                yield missing(f"the {media_type} form of this note, whose words differ", "differs")

    def _payload(self, payload: Json, name: str) -> Document:
        if "contentString" in payload:
            return Document(payload["contentString"])
        if "contentCodeableConcept" in payload:
            words = _words(payload["contentCodeableConcept"])
            return Document(words) if words else _unnamed(name)
        if "contentAttachment" in payload:
            return self._attachment(payload["contentAttachment"], name)
        reference = payload.get("contentReference", {})
        return self._attachment({"url": reference.get("reference", "")}, name)

    def _attachment(self, attachment: Json, name: str) -> Document:
        if not _data(attachment) and (url := attachment.get("url")) is not None:
            binary = self._contained.get(url) or _binary(url, self._binaries)
            if not binary or not _data(binary):
                return linked(name)
            attachment = binary
        try:
            data = from_base64(_data(attachment))
            return embedded(data, attachment.get("contentType", ""), name, self._source)
        except MedlensError as error:
            return missing(f"{name}: {error}", error.code)


def _data(attachment: Json) -> str:
    """Before R4, a Binary called it `content`."""
    return str(attachment.get("data") or attachment.get("content") or "")


def _words(concept: Json) -> str:
    displays = (coding.get("display") for coding in concept.get("coding", ()))
    return str(concept.get("text") or next(filter(None, displays), ""))


def _unnamed(name: str) -> Document:
    return missing(f"{name}, which is a code with no words", "coded")


def _is_modified(value: Any) -> bool:
    if isinstance(value, dict):
        own = value.get("modifierExtension") or value.get("implicitRules")
        return bool(own) or any(map(_is_modified, value.values()))
    return isinstance(value, list) and any(map(_is_modified, value))


def _sections(parent: Json, level: int) -> Iterator[Document]:
    for section in parent.get("section", ()):
        flow, title = Flow(), section.get("title", "")
        with flow.block(level):
            flow.write(title)
        if focus := section.get("focus"):
            flow.write(f"This section is about: {focus.get('display', 'another subject')}.\n")
        _write_narrative(section, body := flow.inner())
        if not body.has_text() and (reason := section.get("emptyReason")):
            code = first(reason.get("coding")).get("code", "no reason is given")
            body.write(f"This section is empty: {_words(reason) or code}.")
        flow.extend(body)
        yield written(flow)
        if not body.has_text() and section.get("entry"):
            name = f"the section {title or 'with no title'}"
            yield missing(f"{name}, which has only coded entries", "coded")
        yield from _sections(section, level + 1)


def _narrative(element: Json) -> Document:
    _write_narrative(element, flow := Flow())
    return written(flow)


def _write_narrative(element: Json, flow: Flow) -> None:
    from medlens.documents.html import write_html

    if div := element.get("text", {}).get("div"):
        write_html(div, flow)
