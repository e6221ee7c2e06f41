"""What the FHIR resources of one file say of each other: newer versions, replacements, owners."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from medlens.documents import status
from medlens.documents.counting import whole_number

Json = dict[str, Any]

NOTES = ("DocumentReference", "DiagnosticReport", "Communication", "Composition", "Binary")
_ATTACHED = ("content", "presentedForm", "payload")
_REPLACES = frozenset({"replaces", "corrects", "retracts"})
_OF_RELATION = {"replaced-with": "superseded", "retracted-by": "withdrawn"}


class History:
    def __init__(self) -> None:
        self._newest: dict[tuple[str | None, str], tuple[tuple[int, str], list[str]]] = {}
        self._replaced: set[tuple[str | None, str]] = set()
        self._deleted: set[str] = set()
        self._owners: dict[str, list[Json]] = {}  # by a Binary's address, its notes in outline

    def learn(self, top: object) -> None:
        for part in listed(top):
            with suppress(AttributeError, LookupError, TypeError):  # reported when it is read
                for _, resource in entries(part):
                    if resource["resourceType"] in NOTES:
                        self._learn(resource)
                self._deleted.update(_deleted(part))

    def codes(self, resource: Json) -> list[str]:
        """The resource's status codes, with those that others give it."""
        codes, patient, address = _own_codes(resource), patient_of(resource), _address(resource)
        newest, its_codes = self._newest.get((patient, address), (_age(resource), []))
        if newest > _age(resource):
            codes += ["superseded", *filter(status.is_error, its_codes)]
        if any((patient, name) in self._replaced for name in _names(resource)):
            codes.append("superseded")
        if resource["resourceType"] == "Binary":
            codes += [code for owner in self._owners.get(address, ()) for code in self.codes(owner)]
        return codes + ["deleted"] * (address in self._deleted)

    def _learn(self, resource: Json) -> None:
        codes, patient = _own_codes(resource), patient_of(resource)
        if "id" in resource and "meta" in resource:
            key, version = (patient, _address(resource)), (_age(resource), codes)
            self._newest[key] = max(self._newest.get(key, version), version)
        for url in () if resource["resourceType"] == "Binary" else attached_urls(resource):
            outline = {name: part for name, part in resource.items() if name not in _ATTACHED}
            self._owners.setdefault(_relative(url), []).append(outline)
        if not any(map(status.is_error, codes)):
            replaced = set(_replaced_by(resource)) - set(_names(resource))
            self._replaced.update((patient, name) for name in replaced)


def entries(resource: Json, url: str | None = None) -> Iterator[tuple[str | None, Json]]:
    if resource["resourceType"] != "Bundle":
        # References within a Bundle may use the entry's address alone.
        yield url, resource | {"fullUrl": url} if url else resource
        return
    for entry in resource.get("entry") or ():
        if inner := entry.get("resource"):
            yield from entries(inner, entry.get("fullUrl"))


def attached_urls(resource: Json) -> Iterator[str]:
    """Every address that could lead to a Binary."""
    return (url for field in _ATTACHED for url in _urls(resource.get(field)))


def patient_of(resource: Json) -> str | None:
    subject = first(resource.get("subject"))
    patient = subject.get("reference") or first(subject.get("identifier")).get("value")
    if isinstance(patient, str) and patient.startswith("#"):  # someone else in every resource
        inside = (it for it in resource.get("contained", ()) if f"#{it.get('id')}" == patient)
        patient = first(first(list(inside)).get("identifier")).get("value")
    patient = patient or subject.get("display")
    return None if patient is None else str(patient)


def listed(value: Any) -> list[Any]:
    """A field that holds one value in some versions of FHIR holds a list in others."""
    return value if isinstance(value, list) else [] if value is None else [value]


def first(value: Any) -> Json:
    found: Json = next(iter(listed(value)), {})
    return found


def _codes(value: Any) -> list[str]:
    """A code is a CodeableConcept in some versions."""
    if isinstance(value, dict):
        return [str(coding.get("code")) for coding in value.get("coding", [value])]
    return [] if value is None else [str(value)]


def _relations(link: Json) -> list[str]:
    return _codes(link.get("code") or link.get("type"))


def _own_codes(resource: Json) -> list[str]:
    codes = [*_codes(resource.get("status")), *_codes(resource.get("docStatus"))]
    relations = (code for link in listed(resource.get("relatesTo")) for code in _relations(link))
    codes += [_OF_RELATION[code] for code in relations if code in _OF_RELATION]
    return codes + ["not-done"] * (resource.get("notDone") is True)


def _age(resource: Json) -> tuple[int, str]:
    meta = resource.get("meta") or {}
    version = whole_number(str(meta.get("versionId")), 0, most=10**30)
    return version, "" if version else str(meta.get("lastUpdated", ""))


def _address(resource: Json) -> str:
    return f"{resource['resourceType']}/{resource.get('id')}"


def _relative(url: str) -> str:
    return "/".join(url.partition("/_history/")[0].split("/")[-2:])


def _identifier(identifier: Json) -> str:
    return f"{identifier.get('system')}|{identifier.get('value')}"


def _names(resource: Json) -> Iterator[str]:
    yield _address(resource)
    if url := resource.get("fullUrl"):
        yield _relative(url)
    for field in ("masterIdentifier", "identifier"):
        yield from map(_identifier, listed(resource.get(field)))


def _replaced_by(resource: Json) -> Iterator[str]:
    for link in listed(resource.get("relatesTo")):
        if not _REPLACES.isdisjoint(_relations(link)):
            fields = ("target", "targetReference", "resourceReference")
            target: Json = next(filter(None, map(link.get, fields)), {})
            if address := target.get("reference"):
                yield _relative(address)
            if identifier := link.get("targetIdentifier") or target.get("identifier"):
                yield _identifier(identifier)


def _deleted(top: Json) -> Iterator[str]:
    """A history lists the newest change first."""
    methods: dict[str, str] = {}
    for entry in top.get("entry", ()) if top.get("type") == "history" else ():
        request, resource = entry.get("request", {}), entry.get("resource")
        address = _address(resource) if resource else _relative(request.get("url", ""))
        methods.setdefault(address, request.get("method", ""))
    return (address for address, method in methods.items() if method == "DELETE")


def _urls(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for name, part in value.items():
            if name in ("url", "reference") and isinstance(part, str):
                yield part
            else:
                yield from _urls(part)
    elif isinstance(value, list):
        for part in value:
            yield from _urls(part)
