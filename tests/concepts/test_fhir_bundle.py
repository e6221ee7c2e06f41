import base64
import json

import pytest
from fhir.resources.R4B.bundle import Bundle  # R4B leaves these resources as they are in R4

import medlens
from medlens import Category, Conversation, Detail, Finding, Group, Place, Status
from medlens.cli import main
from medlens.render.fhir import ICD10, MESH, bundle
from medlens.render.json import dumps


def finding(text, category="problem", status="present", details=(), **more):
    return Finding(
        text,
        Category(category),
        Status(status),
        more.pop("group", Group.PROBLEMS),
        (Place(0, 0, len(text), text),),
        tuple(Detail(0, 0, len(words), words, kind) for kind, words in details),
        concept=medlens.link(text),
        **more,
    )


def charted(*findings, subject=None, summary=""):
    subject = subject and Place(0, 0, len(subject), subject)
    whole = bundle(Conversation((), (), findings, subject, "en", summary))
    Bundle.model_validate_json(dumps(whole))
    resources = [entry["resource"] for entry in whole.get("entry", [])]
    assert all(each["meta"]["tag"][0]["code"] == "machine-read" for each in [whole, *resources])
    return resources


def code(element):
    return element["coding"][0]["code"]


def test_a_condition_has_the_patients_words_and_its_codes():
    (now,) = charted(finding("head hurts", details=[("site", "left"), ("time", "3 days")]))
    assert now["code"]["text"] == "head hurts"
    codes = {each["system"]: each["code"] for each in now["code"]["coding"]}
    assert (codes[ICD10], codes[MESH]) == ("R51.9", "D006261")
    assert (code(now["verificationStatus"]), code(now["clinicalStatus"])) == (
        "unconfirmed",
        "active",
    )
    assert (now["bodySite"], now["note"]) == ([{"text": "left"}], [{"text": "time: 3 days"}])


def test_past_and_denied_conditions():
    past, denied = charted(finding("asthma", past=True), finding("fever", status="absent"))
    assert code(past["verificationStatus"]) == "unconfirmed"
    assert code(past["clinicalStatus"]) == "resolved"
    assert code(denied["verificationStatus"]) == "refuted"
    assert "clinicalStatus" not in denied


def test_medicines_allergies_and_procedures():
    taken, stopped, allergy, done, booked = charted(
        finding("zpack", "medication", details=[("dose", "250mg"), ("dose", "daily")]),
        finding("unheardofex", "medication", past=True),
        finding("codeine", "allergy", details=[("reaction", "hives")]),
        finding("appendectomy", "procedure", past=True),
        finding("mri", "procedure"),
    )
    assert (taken["status"], taken["dosage"]) == ("active", [{"text": "250mg; daily"}])
    assert taken["medicationCodeableConcept"]["coding"][-1]["code"] == "azithromycin"
    assert stopped["status"] == "stopped"
    assert stopped["medicationCodeableConcept"] == {"text": "unheardofex"}
    assert code(allergy["verificationStatus"]) == "unconfirmed"
    assert allergy["reaction"] == [{"manifestation": [{"text": "hives"}]}]
    assert (done["status"], booked["status"]) == ("completed", "unknown")


@pytest.mark.parametrize(
    ("subject", "person", "role"),
    [
        (None, "My mum", "MTH"),
        (None, "my older half-brother", "HBRO"),
        (None, "my twin sister", "SIS"),
        (None, "maternal grandmother", "GRMTH"),
        ("my son", "his dad", "FTH"),
        *[(None, who, None) for who in ("my wife", "my colleague", "someone else", "his mother")],
        *[(None, who, None) for who in ("my step-dad", "my mother in law", "my friend's son")],
        *[("my husband", who, None) for who in ("my mother", "mum", "I")],
    ],
)
def test_only_a_blood_relatives_illness_is_family_history(subject, person, role):
    resources = charted(finding("diabetes", person=person), subject=subject)
    assert [(each["resourceType"], code(each["relationship"])) for each in resources] == (
        [("FamilyMemberHistory", role)] if role else []
    )


def test_nothing_else_is_charted():
    assert not charted(
        finding("shingles", status="uncertain"),
        finding("warfarin", "medication", "absent"),
        finding("allergies", "allergy", "absent"),
        finding("penicillin", "allergy", "uncertain"),
        finding("surgery", "procedure", "absent"),
        finding("45", "background"),
        finding("hives", group=Group.DETAILS),
        finding("fever", status="absent", conflict=True),
        finding("cancer", status="absent", person="my mum"),
        finding("insulin", "medication", person="my mum"),
    )


def test_the_summary_goes_in_whole_even_with_forbidden_characters():
    (note,) = charted(summary="Problems: café\x00\ud83d\nDenied: fever", subject="my son")
    text = base64.b64decode(note["content"][0]["attachment"]["data"]).decode()
    assert text == note["description"] == "Problems: café\ufffd\ufffd\nDenied: fever"
    assert note["subject"]["display"] == "my son"


def test_the_command_prints_a_bundle(capsys):
    assert main(["glance", "--text", "I have a headache. I take Advil.", "--format", "fhir"]) == 0
    Bundle.model_validate_json(printed := capsys.readouterr().out)
    kinds = [entry["resource"]["resourceType"] for entry in json.loads(printed)["entry"]]
    assert kinds == ["Condition", "MedicationStatement", "DocumentReference"]
