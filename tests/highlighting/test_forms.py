import pytest

import medlens


def statuses(text):
    return {span.text.lower(): span.status for span in medlens.highlight(text).spans}


@pytest.mark.parametrize(
    "form",
    [
        "Fever ☐ Yes ☒ No\nAsthma ☒ Yes ☐ No\nRash ☐ Yes ☐ No",
        "Fever: [ ] Yes [x] No   Asthma: [X] Yes [ ] No",
        "Fever Yes ☐ No ☒\r\nAsthma Yes ☒ No ☐",
        "☐ Y ☒ N Fever\n☒ Y ☐ N Asthma",
        "Do you have a fever?\n( ) Yes\n(x) No\nDo you have asthma?\n(x) Yes\n( ) No",
        "Fever ○ Yes ● No ○ Not sure\nAsthma ● Yes ○ No ○ Not sure",
        "Symptom | Yes | No\nFever | | X\nAsthma | X |\nRash | |",
        "Symptom\tNo\tYes\nFever\tx\t\nAsthma\t\tx",
        "| | Yes | No |\n|---|---|---|\n| Fever | ☐ | ☒ |\n| Asthma | ☒ | ☐ |",
        "Symptom,Yes,No\nFever,,X\nAsthma,X,",
        "Symptom | Yes | No | Symptom | Yes | No\nFever | | X | Asthma | X |",
        "          Yes   No\nFever           X\nAsthma     X",
    ],
)
def test_yes_and_no(form):
    assert statuses(form) == {"fever": "absent", "asthma": "present"}


@pytest.mark.parametrize(
    "form",
    [
        "[ ] Fever\n[x] Cough\n[ ] Chest pain",
        "☐ Fever ☒ Cough ☐ No known allergies",
        "Fever ☐ Cough ☒ Rash ☐",
        "___ Fever\n_X_ Cough",
        "Fever ☐ Yes\nCough ☒ Yes",
    ],
)
def test_an_unticked_box_is_not_shown(form):
    assert statuses(form) == {"cough": "present"}


@pytest.mark.parametrize(
    "form",
    [
        "Fever ☒ Yes ☒ No",
        "Fever ☐ Yes ☐ No ☒ Don't know",
        "□ Fever",
        "I have never had:\n☒ Fever",
        "Yes No\nFever X",
    ],
)
def test_an_unclear_answer_asserts_nothing(form):
    assert statuses(form) == {"fever": "uncertain"}


@pytest.mark.parametrize("form", ["☒ No known allergies\n☐ Asthma", "Allergies: ☒ None ☐ Latex"])
def test_a_ticked_denial_is_a_denial(form):
    assert statuses(form) == {"allergies": "absent"}


def test_brackets_in_a_sentence_hide_nothing():
    assert "cough" in statuses("my pain (x) is bad [ ] lol, cough for 3 days")


def test_the_cue_is_the_answer_that_was_ticked():
    (span,) = medlens.highlight("Chest pain ☐ Yes ☒ No").spans
    assert span.cue.text == "☒ No"
