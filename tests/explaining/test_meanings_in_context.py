"""Hedges, and terms that mean something else in another note."""

import pytest

import medlens
from medlens.explaining.glossary import lines_of
from medlens.explaining.language import languages


def terms_at(marked, language="en"):
    start, end = marked.index("["), marked.index("]") - 1
    note = medlens.explain(marked.replace("[", "").replace("]", ""), language=language)
    return [term for term in note.terms if term.start < end and start < term.end]


def shown(marked, language="en"):
    terms = terms_at(marked, language)
    return " / ".join(term.suggestions[0].text for term in terms if term.suggestions)


def test_there_are_800_hedges_and_idioms():
    assert len(list(lines_of(languages()["en"].folder / "phrases.txt"))) >= 800


@pytest.mark.parametrize(
    ("marked", "part"),
    [
        ("Malignancy is [not excluded].", "still possible"),
        ("Infection [cannot be entirely\nruled out].", "still possible"),
        ("Cancer [until proven otherwise].", "unless tests show"),
        ("Exam: [nil sinister].", "no sign of anything serious"),
        ("In keeping with a [mitotic process].", "cancer"),
        ("The nodule is [not suspicious for] cancer.", "does not look like"),
        ("Findings are [not consistent with] stroke.", "does not fit"),
        ("The [margins are not clear].", "tumor seen at a cut edge"),
        ("Staging: [pT1 N1].", "lymph nodes 1"),
        ("For [colostomy takedown] in May.", "rejoin"),
    ],
)
def test_a_phrase_is_explained_whole(marked, part):
    (term,) = terms_at(marked)
    assert term.text == marked[marked.index("[") + 1 : marked.index("]")]
    assert part in term.suggestions[0].text


def test_a_finnish_hedge():
    assert shown("Maligniteetti [ei ole poissuljettavissa].", "fi") == "on yhä mahdollinen"


@pytest.mark.parametrize(
    ("marked", "part"),
    [
        ("hx of [CVA]", "stroke"),
        ("40 seconds of [VT]", "fast rhythm"),
        ("A 64-year-old with post-operative [AF].", "heartbeat"),
        ("no neurologic [si/sx]", "signs and symptoms"),
        ("per [ED] resident", "emergency"),
        ("has a [sacral decubitus]", "pressure sore"),
        ("needed [therapeutic aspirations]", "drawing out"),
        ("Mother was [group B streptococcus positive].", "germ"),
        ("pressure on the [carotid sinus]", "neck artery"),
        ("U&Es [NAD]", "nothing abnormal"),
        ("[pt's] mother called", "the patient"),
        ("[lt] deltoid tender to touch", "left"),
        ("diffuse [alveolar] infiltrates in both lungs", "lung"),
        ("[alveolar] nerve block before the tooth extraction", "jawbone"),
        ("[HER-2] was tested", "growth protein"),
        ("urine culture [-ve]", "not found"),
        ("swab [+ve]", "found or present"),
    ],
)
def test_the_usual_sense_in_shorthand(marked, part):
    assert part in shown(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "I will see [her 2] weeks after surgery.",
        "[Her 2] sons visited.",
        "Draw [a line] under it.",
        "She was hit by a [motor] vehicle.",
        "Afebrile at the time of [discharge].",
        "STOP [ALL] MEDS",
        "She fell off a [stool] in the kitchen.",
        "He attends [Mass] every Sunday.",
        "He was on the roof laying [shingles].",
        "Blurred vision; seen by [MD].",
        "[It's] swollen, said the [Dr's] nurse.",
        "She [subsequently] went home.",
        "Seen [OCT95] and again later.",
        "She [recieved] two doses.",
    ],
)
def test_plain_words_are_left_alone(marked):
    assert terms_at(marked) == []


def test_the_patients_age_rules_a_sense_out():
    finding = "Head: [AF] soft and flat."
    assert "baby" in shown(f"Newborn girl. {finding}")
    assert "baby" not in shown(f"A 64-year-old man. {finding}")


def test_a_full_form_elsewhere_in_the_note_decides():
    filler = "Seen on Monday. " * 5  # further back than the context reaches
    assert shown(f"{filler}Continue [PD].") == ""
    assert "belly" in shown(f"She is on peritoneal dialysis. {filler}Continue [PD].")


def test_a_seldom_used_abbreviation_declines_in_a_note_on_another_topic():
    story = "She had her shots on Monday and went back to work the next day as usual. " * 3
    (term,) = terms_at(f"{story}Then [CRM] phoned her.")
    assert (term.suggestions, len(term.senses)) == ((), 1)
    assert "edge" in shown(f"{story}The tumor was removed, and the [CRM] is free.")


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("HR86", {"HR": "heart"}),
        ("BP120/80", {"BP": "blood pressure"}),
        ("Take 500mgBID", {"BID": "twice"}),
        ("Tylenol Q4HPRN", {"Q4H": "every 4 hours", "PRN": "needed"}),
        ("1 tab pobid", {"po": "mouth", "bid": "twice"}),
    ],
)
def test_glued_forms_are_split(text, parts):
    terms = {text[term.start : term.end]: term for term in medlens.explain(text).terms}
    for piece, part in parts.items():
        assert terms[piece].text == piece
        assert part in terms[piece].suggestions[0].text


@pytest.mark.parametrize(
    ("word", "term"),
    [("dispnea", "dyspnea"), ("colecystitis", "cholecystitis"), ("cortizone", "cortisone")],
)
def test_a_word_spelt_by_ear(word, term):
    (found,) = terms_at(f"has [{word}]")
    assert found.suggestions[0][:2] == (shown(f"has [{term}]"), "spelling")


def test_a_run_of_prefixes_does_not_recurse():
    terms = medlens.explain("non-" * 601 + "malignant").terms
    assert terms[0].suggestions == ()
