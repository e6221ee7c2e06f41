"""What the shipped model and the code around it make of a conversation."""

import pickle

import pytest

import medlens
from medlens.glance.encoding import WINDOW, windows


def messages(*turns):
    """A turn that starts with "D: " is the doctor's."""
    return [
        {
            "role": "doctor" if turn.startswith("D: ") else "patient",
            "text": turn.removeprefix("D: "),
        }
        for turn in turns
    ]


def glance(*turns, **options):
    return medlens.highlight_conversation(messages(*turns), **options)


def lines(*turns):
    return dict(line.split(": ", 1) for line in glance(*turns).summary.splitlines())


def headings_with(word, *turns):
    return [
        heading
        for heading, line in lines(*turns).items()
        if word in line and heading != "Read first"
    ]


def details(finding):
    return {detail.kind: detail.text for detail in finding.details}


@pytest.mark.parametrize(
    ("turns", "word", "heading"),
    [
        (
            ["D: Any allergies?", "yes I get a rash when I take penicillin"],
            "penicillin",
            "Allergies",
        ),
        (["D: Any allergies?", "penicillin"], "penicillin", "Allergies"),
        (["D: Any thoughts of suicide?", "no comment"], "suicide", "Unsure"),
        (["D: Did you skip insulin today?", "no"], "insulin", "Medicines"),
        (["D: Can you breathe normally?", "no"], "breathe normally? no", "Problems"),
        (["had asthma as a kid, gone now"], "asthma", "Past"),
        (["I stopped taking sertraline in May"], "sertraline", "Past"),
        (["D: Any fever or chills?", "no"], "chills", "Denied"),
        (["D: Any fever or chills?", "just the chills"], "chills", "Problems"),
        (["I have a cough", "D: Any shortness of breath?", "yes"], "shortness", "Problems"),
        (["D: Any fever or chills?", "both"], "fever", "Problems"),
        (["D: Any fever or chills?"], "fever", "Unsure"),
        (["sore throat. could it be strep?"], "strep", "Unsure"),
        (["I have a cough. Diabetes runs in my family."], "Diabetes", "Others"),
        (
            ["I have a cough", "D: Any illnesses in your family?", "yes, diabetes"],
            "diabetes",
            "Others",
        ),
        (["My mum has a cough", "D: Does she have a fever?", "yes"], "fever", "Problems"),
        (["NKDA. I have a cough"], "NKDA", "Denied"),
    ],
)
def test_a_fact_stands_under_the_heading_of_its_state(turns, word, heading):
    assert headings_with(word, *turns) == [heading]


@pytest.mark.parametrize("answer", ["yes", "no idea", "rather not say", "no puedo respirar bien"])
def test_an_answer_that_is_no_plain_no_denies_nothing(answer):
    assert "Denied" not in lines("D: Any fever or chills?", answer)


def test_what_the_doctor_warns_of_is_no_finding():
    chat = glance("I have a cough", "D: If you get chest pain, go to the emergency room.", "ok")
    assert [finding.text for finding in chat.findings] == ["cough"]
    assert not chat.alerts


def test_a_correction_replaces_what_it_corrects():
    summary = glance("pain in my right knee since monday", "sorry I meant the left knee").summary
    assert "left knee" in summary and "right" not in summary


def test_naming_a_relative_does_not_make_them_the_patient():
    chat = glance("my dad had a heart attack at 50. chest feels tight since this morning")
    assert chat.subject is None
    assert [(f.text, f.person) for f in chat.findings if f.person] == [("heart attack", "my dad")]
    assert [alert.kind for alert in chat.alerts] == ["heart"]


def test_whose_fact_it_is():
    chat = glance("My son has a fever and he is vomiting. My husband had covid last week.")
    assert chat.subject.text == "My son"
    people = {finding.text: finding.person for finding in chat.findings}
    assert people == {"fever": None, "vomiting": None, "covid": "My husband"}


@pytest.mark.parametrize(
    ("turns", "kind"),
    [
        (["I've been saving up my mum's zopiclone"], "self-harm"),
        (["D: Any thoughts of suicide?", "no comment"], "self-harm"),
        (["need a refill of omeprazole. also been vomiting blood since last night"], "bleeding"),
        (["my toddler swallowed a button battery"], "poisoning"),
        (["he collapsed"], "heart"),
        (["headache"], None),
        (["this cough is killing me"], None),
        (["no chest pain, just a runny nose"], None),
        (["I had a stroke in 2009. Can I get a refill of my statin?"], None),
    ],
)
def test_alerts(turns, kind):
    chat = glance(*turns)
    assert [alert.kind for alert in chat.alerts][:1] == [kind] * bool(kind)
    assert chat.summary.startswith("Read first: ") == bool(kind)
    assert glance(*turns, threshold=1).alerts == glance(*turns, threshold=0).alerts == chat.alerts


def test_an_alert_is_not_cut_just_short_of_its_clause():
    text = "Hello. I have been coughing up blood all morning and I keep fainting. Thanks"
    assert [alert.text for alert in glance(text).alerts] == [text[7:-8]]


def test_an_alert_in_a_short_answer_stands_with_its_question():
    said = lines("D: Any thoughts of suicide?", "no comment")["Read first"]
    assert said == 'Any thoughts of suicide? "no comment"'


def test_a_clinic_adds_its_own_alert_phrases(tmp_path):
    file = tmp_path / "alerts.txt"
    file.write_text("# ours\r\n\r\nInfection: PICC line\r\ncan’t pay\r\n", "utf-8-sig")
    phrases = medlens.read_alert_phrases(file)
    chat = glance(
        "Hello. My picc-line dressing is due", "D: picc line?", "I cant pay", alert_phrases=phrases
    )
    assert [(each.message, each.text, each.kind) for each in chat.alerts] == [
        (0, "My picc-line dressing is due", "infection"),
        (2, "I cant pay", "other"),
    ]
    file.write_text("fine\nhart: racing\n")
    with pytest.raises(medlens.MedlensError, match="line 2"):
        medlens.read_alert_phrases(file)


def test_requests():
    chat = glance("I have a cold. Can I get a sick note for work? Also please refill my inhaler.")
    assert [request.kind for request in chat.requests] == ["document", "prescription"]
    assert "Wants: document, prescription" in chat.summary


def test_a_finding_keeps_its_own_details_and_their_places():
    text = "Sharp pain in my left knee for 3 days. I take naproxen 250mg twice a day."
    pain, naproxen = glance("D: Hello", text).findings
    assert (details(pain)["severity"], details(pain)["site"]) == ("Sharp", "left knee")
    assert details(pain)["time"].endswith("3 days")
    assert details(naproxen) == {"dose": "250mg twice a day"}
    for part in (*pain.mentions, *pain.details):
        assert part.message == 1 and text[part.start : part.end] == part.text


@pytest.mark.parametrize("dose", [".5 mg", "0.5mg", "1-2 tablets", "1/2 tablet"])
def test_a_detail_never_cuts_a_number(dose):
    assert f"lorazepam ({dose}" in glance(f"I take lorazepam {dose} for anxiety").summary


def test_on_a_form_the_ticks_decide():
    said = lines("Chest pain ☐ Yes ☒ No\nCough ☒ Yes ☐ No\n☐ Fever\n☒ Headache")
    assert set(said.pop("Problems").split("; ")) == {"Cough", "Headache"}
    assert said == {"Denied": "Chest pain"}


def test_a_denial_keeps_its_site():
    said = lines("I have pain in my left knee but no pain in my hip")
    assert (said["Problems"], said["Denied"]) == ("pain (left knee)", "pain (hip)")


def test_a_past_finding_is_present_and_quoted():
    (finding,) = glance("I used to smoke").findings
    assert (finding.past, finding.status) == (True, "present")
    assert finding.quotes[0].text == "I used to smoke"


def test_a_denial_shows_its_cue_and_the_bare_answer_is_highlighted():
    chat = glance("D: Any fever or chills?", "no")
    assert chat.messages[0].spans == ()
    assert [(span.text, span.status) for span in chat.messages[1].spans] == [("no", "absent")]
    for finding in chat.findings:
        assert finding.cue == medlens.Place(1, 0, 2, "no")
        assert [quote.text for quote in finding.quotes] == ["Any fever or chills?", "no"]


def test_allergies_come_first_and_are_no_medication():
    chat = glance("I have a cough and take aspirin", "D: Any allergies?", "penicillin")
    assert [each.text for each in chat.findings] == ["penicillin", "cough", "aspirin"]
    assert chat.findings[0].group == "allergies"
    assert chat.messages[2].spans[0].category == "allergy"


def test_one_str_is_a_message_or_a_transcript():
    assert medlens.highlight_conversation("I have a cough") == glance("I have a cough")
    pasted = medlens.highlight_conversation("Doctor: Any shortness of breath?\nPatient: yes")
    assert pasted == glance("D: Any shortness of breath?", "yes")


def test_a_message_in_another_language_is_not_checked():
    chat = glance("I have a cough", "no puedo respirar y me duele mucho el pecho")
    assert chat.unchecked == (1,)
    assert "Not checked: message 2 not in English" in chat.summary
    assert [finding.text for finding in chat.findings] == ["cough"]


def test_a_result_never_depends_on_what_is_sent_back():
    chat = messages("D: Any allergies?", "penicillin", "I have a rash")
    earlier, expected = map(medlens.highlight_conversation, (chat[:2], chat))
    assert medlens.highlight_conversation(chat, known=earlier) == expected
    assert medlens.highlight_conversation(earlier.to_dict()["messages"] + chat[2:]) == expected
    assert pickle.loads(pickle.dumps(expected)) == expected


def test_a_long_consultation_has_a_short_summary_and_keeps_its_last_alert():
    things = [
        "cough",
        "rash",
        "headache",
        "nausea",
        "dizziness",
        "diarrhoea",
        "earache",
        "heartburn",
        "itching",
    ]
    sites = ["knee", "hip", "wrist", "ankle", "elbow", "shoulder", "neck", "back"]
    turns = [
        turn
        for number, site in enumerate(sites * 5)
        for turn in (
            f"D: Any {things[number % 9]}?",
            f"yes, and my {site} has hurt for {number} days",
        )
    ]
    chat = glance(*turns, "I am allergic to latex. I took all my pills at once an hour ago")
    assert len(chat.summary.split()) <= 120
    assert "all my pills" in chat.summary.splitlines()[0]
    assert "Allergies: latex" in chat.summary


@pytest.mark.parametrize("size", [1, WINDOW, WINDOW + 1, 700, 5000])
def test_windows_tile_a_conversation(size):
    assert [piece for rows, kept in windows(size) for piece in rows[kept]] == list(range(size))
    assert max(len(rows) for rows, _ in windows(size)) <= WINDOW


@pytest.mark.parametrize("turns", [[], [""], ["D: ", " \n"], ["thanks!"]])
def test_nothing_said_is_nothing_shown(turns):
    assert glance(*turns).summary == ""


def test_an_unknown_role_is_refused():
    with pytest.raises(medlens.MedlensError, match="role of message 0"):
        medlens.highlight_conversation([{"role": "robot", "text": "hi"}])
