"""Who says what in a pasted transcript, and what only looks like one."""

import pytest

from medlens.text.transcript import read_transcript

CHAT = (("doctor", "Any fever?"), ("patient", "no"))


@pytest.mark.parametrize(
    "text",
    [
        "Dr. Jane Smith: Any fever?\nPatient (John): no",
        "Nurse Kim: Any fever?\r\n\r\nPatient's wife: no\r\n",
        "Jane Lee, MD: Any fever?\nSam (son): no",
        "[10:31] Pharmacist: Any fever?\n[10:32:05] Wife: no",
        "Doctor (10:31 AM): Any fever?\nPatient [10:32]: no",
        "1/2/26, 10:31 - Dr Lee: Any fever?\n1/2/26, 10:32 - John Roe: no",
        "Dr. Lee  10:31 AM\nAny fever?\nPatient  10:32 AM\nno",
        "**Doctor:** Any fever?\n**Patient**: no",
        "Doctor:\nAny fever?\nPatient:\nno",
        "[doctor] Any fever?\n[patient] no",
        "Doctor - Any fever?\nPatient - no",
        "DOCTOR\nAny fever?\n\nPATIENT\nno",
        "Doctor\tAny fever?\nWife\tno",
        "1. Doctor: Any fever?\n2. Patient #1: no",
        "Dr. van der Berg: Any fever?\nPatient - John: no",
        "Social worker: Any fever?\nStepmother: no",
        "D: Any fever?\nP: no",
        "Doctor: Any fever? Patient: no",
        "Dr. Lee: Any fever?\nSystem: John has joined\nJohn: no",
        "Patient: Jane Roe\nProvider: Dr Lee\n\nDoctor: Any fever?\nPatient: no",
    ],
)
def test_labels(text):
    transcript = read_transcript(text)
    assert (transcript.messages, transcript.unplaced) == (CHAT, ())
    for start, (_, said) in zip(transcript.starts, CHAT, strict=True):
        assert text.startswith(said, start)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I told my doctor: no more pills",
        "Age: 41\nSex: F\nComplaint: my head hurts",
        "Patient: Jane Roe\nDoctor: Dr Smith",
        "Patient: Jane Roe\nDoctor: Smith\nComplaint: cough\nMother: asthma\nFather: gout",
        "Patient name: Roe\nDoctor: Lee\nDo you smoke: no",
        "Patient: 54, male\nProvider: J. Lee\nHPI: he has a cough.\nFever: no\nPlan: rest",
        "Patient\nJane Roe\nDoctor\nDr Smith\nComplaint\ncough",
        "Family history\nMother - asthma\nFather - gout\nGP - Dr Lee",
        "S: I feel ill\nO: well\nA: a cold\nP: rest",
        "Patient: I have a cough",
    ],
)
def test_what_is_no_transcript(text):
    assert read_transcript(text) is None


def test_a_label_within_a_message_starts_no_turn():
    said = "Two things.\nFirst: I have a headache\nIn my family:\nMother: asthma\nFather: gout"
    transcript = read_transcript(f"Doctor: Anything else?\nPatient: {said}\nDoctor: ok\nPlan: rest")
    assert [text for _, text in transcript.messages] == ["Anything else?", said, "ok\nPlan: rest"]


def test_a_third_speaker_with_only_a_name_is_not_joined_to_the_doctor():
    transcript = read_transcript("Patient: hi\nDoctor: Any pain?\nSarah: yes he had\nDoctor: ok")
    assert (transcript.messages[2], transcript.unplaced) == (("patient", "yes he had"), (2,))
