"""A glance as a FHIR R4 Bundle. Only what the patient said plainly is charted."""

import base64
import re
import uuid
from typing import Any

from medlens.render.relatives import blood_relation
from medlens.text.document import Document
from medlens.text.findings import Conversation, Finding, Group
from medlens.text.results import Category, Status

Json = dict[str, Any]

ICD10 = "http://hl7.org/fhir/sid/icd-10-cm"
MESH = "urn:oid:2.16.840.1.113883.6.177"
CONCEPTS = "urn:medlens:concept"
TAGS = "urn:medlens:tag"

_HL7 = "http://terminology.hl7.org/CodeSystem/"
_MACHINE_READ = "Machine-read from the patient's report; not checked by a clinician"
# A FHIR string holds no control character, and half an emoji cannot be encoded.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")
_NO_FILE = Document("")


def bundle(chat: Conversation, document: Document = _NO_FILE) -> Json:
    # Where someone writes for another, a file's patient may be either of them.
    patient = chat.subject.text if chat.subject else document.patient or "the patient"
    subject = {"type": "Patient", "display": patient}
    resources = [_resource(finding, chat, subject) for finding in chat.findings]
    resources.append(_note(chat.summary, subject))
    meta = {"tag": [{"system": TAGS, "code": "machine-read", "display": _MACHINE_READ}]}
    origin = ascii((document.source, document.id, [each.text for each in chat.messages]))
    namespace = uuid.uuid5(uuid.NAMESPACE_URL, origin)
    entries = [
        {"fullUrl": uuid.uuid5(namespace, str(number)).urn, "resource": resource | {"meta": meta}}
        for number, resource in enumerate(filter(None, resources))
    ]
    whole = {"resourceType": "Bundle", "meta": meta, "type": "collection", "entry": entries}
    return dict(_valid(whole))


def _resource(finding: Finding, chat: Conversation, subject: Json) -> Json | None:
    if finding.conflict:
        return None
    match finding.status, finding.category:
        case Status.PRESENT, Category.PROBLEM if finding.person:
            return _family_history(finding, finding.person, chat, subject)
        case _ if finding.person:
            return None
        case Status.PRESENT | Status.ABSENT, Category.PROBLEM if finding.group != Group.DETAILS:
            return _condition(finding, subject)
        case Status.PRESENT, Category.MEDICATION:
            return _medication(finding, subject)
        case Status.PRESENT, Category.ALLERGY:
            return _allergy(finding, subject)
        case Status.PRESENT, Category.PROCEDURE:
            return _procedure(finding, subject)
    return None


def _condition(finding: Finding, subject: Json) -> Json:
    is_denied = finding.status == Status.ABSENT
    return {
        "resourceType": "Condition",
        "clinicalStatus": None if is_denied else _coded("condition-clinical", _course(finding)),
        "verificationStatus": _coded(
            "condition-ver-status", "refuted" if is_denied else "unconfirmed"
        ),
        "code": _named(finding),
        "bodySite": _details(finding, "site"),
        "subject": subject,
        "note": _other_details(finding, "site"),
    }


def _medication(finding: Finding, subject: Json) -> Json:
    return {
        "resourceType": "MedicationStatement",
        "status": "stopped" if finding.past else "active",
        "medicationCodeableConcept": _named(finding),
        "subject": subject,
        "dosage": [{"text": "; ".join(dose["text"] for dose in _details(finding, "dose"))}],
        "note": _other_details(finding, "dose"),
    }


def _allergy(finding: Finding, subject: Json) -> Json:
    return {
        "resourceType": "AllergyIntolerance",
        "clinicalStatus": _coded("allergyintolerance-clinical", _course(finding)),
        "verificationStatus": _coded("allergyintolerance-verification", "unconfirmed"),
        "code": _named(finding),
        "patient": subject,
        "reaction": [{"manifestation": _details(finding, "reaction")}],
        "note": _other_details(finding, "reaction"),
    }


def _procedure(finding: Finding, subject: Json) -> Json:
    return {
        "resourceType": "Procedure",
        "status": "completed" if finding.past else "unknown",  # a current one may be only booked
        "code": _named(finding),
        "bodySite": _details(finding, "site"),
        "subject": subject,
        "note": _other_details(finding, "site"),
    }


def _family_history(
    finding: Finding, person: str, chat: Conversation, subject: Json
) -> Json | None:
    if not (role := blood_relation(person, writer_is_patient=chat.subject is None)):
        return None
    return {
        "resourceType": "FamilyMemberHistory",
        "status": "partial",
        "patient": subject,
        "relationship": _coded("v3-RoleCode", role) | {"text": person},
        "condition": [{"code": _named(finding), "note": _other_details(finding)}],
    }


def _note(summary: str, subject: Json) -> Json | None:
    content = base64.b64encode(_valid(summary).encode()).decode()
    attachment = {"contentType": "text/plain; charset=utf-8", "data": content}
    note = {
        "resourceType": "DocumentReference",
        "status": "current",
        "docStatus": "preliminary",
        "type": {"text": "Summary of the patient's report"},
        "subject": subject,
        "description": summary,
        "content": [{"attachment": attachment}],
    }
    return note if summary else None


def _course(finding: Finding) -> str:
    return "resolved" if finding.past else "active"


def _coded(system: str, code: str) -> Json:
    return {"coding": [{"system": _HL7 + system, "code": code}]}


def _named(finding: Finding) -> Json:
    """The patient's words, with the concept's codes."""
    codings = []
    if concept := finding.concept:
        codes = ((ICD10, concept.icd10), (MESH, concept.mesh))
        codings = [{"system": system, "code": code} for system, code in codes if code]
        codings.append({"system": CONCEPTS, "code": concept.name, "display": concept.name})
    return {"coding": codings, "text": finding.text}


def _details(finding: Finding, kind: str) -> list[Json]:
    return [{"text": detail.text} for detail in finding.details if detail.kind == kind]


def _other_details(finding: Finding, charted: str = "") -> list[Json]:
    others = (f"{each.kind}: {each.text}" for each in finding.details if each.kind != charted)
    return [{"text": "; ".join(others)}]


def _valid(value: Any) -> Any:
    """Without the empty elements and the characters that FHIR forbids."""
    if isinstance(value, dict):
        return {name: kept for name, each in value.items() if (kept := _valid(each))}
    if isinstance(value, list):
        return [kept for each in value if (kept := _valid(each))]
    return _FORBIDDEN.sub("\ufffd", value) if isinstance(value, str) else value
