import pytest

import medlens
from medlens import Entry, Explainer
from medlens.explaining import spelling
from medlens.explaining.glossary import Glossary
from medlens.explaining.language import Language, languages


def term(marked, explainer=medlens, **options):
    """The term that is exactly the bracketed words, or None if nothing there is explained."""
    start, end = marked.index("["), marked.index("]") - 1
    note = explainer.explain(marked.replace("[", "").replace("]", ""), **options)
    found = [each for each in note.terms if each.start < end and start < each.end]
    assert [each[:2] for each in found] in ([], [(start, end)])
    return found[0] if found else None


def wording(marked, **options):
    return term(marked, **options).suggestions[0].text


@pytest.mark.parametrize(
    ("marked", "part"),
    [
        ("denies [dyspnoea]", "breath"),
        ("two [hematomas]", "blood"),
        ("[ATRIAL FIBRILLATION]", "heartbeat"),
        ("has [atrial\r\nfibrillation] now", "heartbeat"),
        ("has [hyper-\ntension] now", "high blood pressure"),
        ("[post-operative] care", "after"),
        ("[Crohn’s disease]", "inflam"),
        ("take one [b.i.d.] with food", "twice"),
        ("take one [bid]", "twice"),
        ("take one [qod]", "every other day"),
        ("take one [QID]", "four times"),
        ("a [non-malignant] growth", "not cancer"),
        ("a [Foley catheter]", "bladder"),
    ],
)
def test_variants_and_phrases(marked, part):
    assert part in wording(marked)


def test_an_abbreviation_gives_its_full_form_and_a_lay_meaning():
    cabg = medlens.explain("s/p CABG, denies dyspnea").terms[1]
    assert cabg.expansion == "coronary artery bypass graft"
    assert "bypass" in cabg.suggestions[0].text


def test_look_up_gives_the_whole_phrase_and_easy_terms_too():
    text = "atrial fibrillation and asthma"
    assert {medlens.look_up(text, offset).text for offset in (0, 6, 18)} == {"atrial fibrillation"}
    assert medlens.look_up(text, 21) is None
    assert medlens.look_up(text, 25).text == "asthma" and term("has [asthma]") is None
    with pytest.raises(medlens.MedlensError, match="outside the text"):
        medlens.look_up(text, 99)


@pytest.mark.parametrize(
    ("marked", "expansion"),
    [
        ("[PT] and INR were checked on warfarin", "prothrombin time"),
        ("He will have [PT] for gait training and strengthening", "physical therapy"),
        ("Sats 97% on [RA]", "room air"),
        ("[RA] treated with methotrexate, with morning joint stiffness", "rheumatoid arthritis"),
        ("CT angiogram showed a large [PE]; heparin was started", "pulmonary embolism"),
        ("Had proton therapy (PT). [PT] and INR were checked.", "proton therapy"),
        ("PT (physical therapy) is booked. [PT] and INR were checked.", "physical therapy"),
    ],
)
def test_senses(marked, expansion):
    assert term(marked).expansion == expansion


def test_discharge_depends_on_its_context():
    assert "fluid" in wording("thick yellow [discharge] from the wound", level="all")
    assert "fluid" not in wording("she is ready for [discharge] today", level="all")


def test_an_undecided_term_lists_its_senses_and_picks_none():
    undecided = term("[MS]")
    assert undecided.suggestions == () and undecided.expansion is None
    assert "multiple sclerosis" in [sense.expansion for sense in undecided.senses]


@pytest.mark.parametrize(
    "marked",
    [
        "MEDICATIONS [ON] ADMISSION",
        "TAKE [AS] DIRECTED",
        "CALL [OR] RETURN IF WORSE",
        "[ALL] QUESTIONS WERE ANSWERED",
        "[Ms]. Jones is well",
        "seen by Dr. [Foley] today",
        "Mr. John [Parkinson] called",
        "washing the [pots]",
        "her daughter [Tia] called",
        "he is well [versed] in this",
        "[I'm] writing about his results",
        "on the 2[nd] day",
        "a [nonsmoker]",
        "1 / [P] a g e",
        "platelets 585 × 109/[L]",
        "no [clear]-cut rales",
        "HEARING [AIDS] ARE WORN",
        "see https://example.org/[dyspnea]",
    ],
)
def test_left_alone(marked):
    assert term(marked) is None


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("one tab [q4-6h] prn", "every 4 to 6 hours"),
        ("one tab [q.4-6 h.] prn", "every 4 to 6 hours"),
        ("one tab [Q 12 HRS]", "every 12 hours"),
        ("check [q15min]", "every 15 minutes"),
        ("check [q1h]", "every 1 hour"),
        ("Keflex [x5d]", "for 5 days"),
        ("a [G2P1] woman", "2 pregnancies, 1 birth"),
        ("disc at [L4-L5]", "spine bones 4 to 5 of the lower back"),
        ("[2+] pitting edema", "swelling graded 2 on a scale of 4"),
        ("strength [4/5] in the left arm", "muscle strength 4 out of 5"),
    ],
)
def test_numeric_shorthand(marked, expected):
    assert wording(marked) == expected


@pytest.mark.parametrize(
    "marked", ["seen on [4/5] in clinic", "a mass of 2 [x 3] cm", "[qidx]", "[qodd]"]
)
def test_shorthand_is_not_guessed(marked):
    assert not (found := term(marked)) or not found.suggestions


@pytest.mark.parametrize(
    ("word", "expected"),
    [("duodenolithiasis", "stones in the upper small intestine"), ("zofenopril", "blood pressure")],
)
def test_word_parts(word, expected):
    (suggestion,) = term(f"[{word}]").suggestions
    assert expected in suggestion.text and suggestion.source == "parts"


def test_a_misspelling_with_one_reading():
    assert term("[pnuemothorax]").suggestions[0][:2] == (wording("[pneumothorax]"), "spelling")


@pytest.mark.parametrize(
    "word", ["Zorblatosis", "hydroxazine", "hyprtension", "hypetension", "ilieum", "florbitis"]
)
def test_a_hard_word_with_no_sure_meaning_has_no_suggestion(word):
    assert term(f"has [{word}]").suggestions == ()


def test_no_drug_or_term_is_corrected_into_another():
    """Each glossary word is held out in turn, as if it were a real word that the glossary lacks."""
    glossary = Glossary(languages()["en"])
    speller, confused = spelling.Speller(glossary), {}
    for word in sorted(filter(str.isalpha, glossary.keys)):
        own = glossary.find(word).senses[0][0]
        glossary.keys.remove(word)
        if (key := speller.correct(word)) and glossary.find(key).senses[0][0] != own:
            confused[word] = key
        glossary.keys.add(word)
    # Doubling a letter only respells a word.
    assert {word for word, key in confused.items() if set(word) != set(key)} == set()


def test_levels():
    text = "asthma, anemia and dyspnea"
    explained = [len(medlens.explain(text, level=level).terms) for level in medlens.Level]
    assert explained == [3, 2, 1]


def test_a_clinics_glossary_overrides_ours():
    clinic = Explainer(
        [
            Entry(("dyspnea",), ("puffed out",)),
            Entry(("blue clinic",), ("the heart clinic",)),
            Entry(("RA",), ("no oxygen mask",), expansion="Room Air"),
        ]
    )
    assert term("[Dyspnea]", clinic).suggestions[0][:2] == ("puffed out", "clinic")
    assert wording("go to the [blue clinic]", explainer=clinic) == "the heart clinic"
    assert wording("Sats 97% on [RA]", explainer=clinic) == "no oxygen mask"
    assert "joint" in wording("[RA] on methotrexate, with joint stiffness", explainer=clinic)


@pytest.mark.parametrize(
    ("marked", "part"),
    [
        ("lab.kokeissa leuk . 9.3 , [hb] 145 , crp 3", "hemoglobiini"),
        ("Tulee osastolle [elektiiviseen] toimenpiteeseen", "suunniteltu"),
        ("Ei viitteitä [pneumoniasta]", "keuhkokuume"),
        ("Hoidettiin [syvän laskimotukoksen] vuoksi", "tulppa"),
        ("Haavalla ei [hematoomaa]", "ver"),
        ("Yöllä [kanyyliongelmia]", "putki"),
    ],
)
def test_finnish_is_detected_and_inflected(marked, part):
    assert part in wording(marked)


@pytest.mark.parametrize(
    "marked", ["Löydös on [ei-maligni]", "Toipui [infektioitta]", "Tuli [Pietarista]"]
)
def test_finnish_is_never_glossed_by_a_part_that_misleads(marked):
    assert not (found := term(marked, language="fi")) or not found.suggestions


def test_a_third_language_is_not_glossed_as_english():
    note = medlens.explain(
        "Der Patient wurde wegen einer Pneumonie stationär aufgenommen und mit Antibiotika "
        "behandelt, danach besserte sich die Dyspnoe rasch und das Fieber ging zurück."
    )
    assert (note.language, note.supported, note.terms) == ("de", False, ())
    with pytest.raises(medlens.MedlensError, match="use one of en, fi"):
        medlens.explain("Dyspnoe", language="de")


def test_a_language_may_have_compounds_and_prefixes_with_no_other_setting(tmp_path, monkeypatch):
    (tmp_path / "xx").mkdir()
    (tmp_path / "xx/language.toml").write_text('name = "toy"\ncompounds = true\nprefixes = ["o"]')
    (tmp_path / "xx/terms.txt").write_text("term | level | wording\npneumoni | 3 | lungsjuka")
    (tmp_path / "xx/everyday.words").write_text("vaccin")
    monkeypatch.setitem(languages(), "xx", Language(tmp_path / "xx"))
    note = "ett [pneumonivaccin], o-vaccin"
    assert wording(note, explainer=Explainer(), language="xx") == "lungsjuka + vaccin"


def test_a_language_is_only_data(tmp_path, monkeypatch):
    (tmp_path / "sv").mkdir()
    (tmp_path / "sv/language.toml").write_text('name = "svenska"\ninflections = [[["n", ""]]]')
    (tmp_path / "sv/terms.txt").write_text(
        "term | level | wording\npneumoni | 3 | lunginflammation"
    )
    monkeypatch.setitem(languages(), "sv", Language(tmp_path / "sv"))
    assert (
        wording("[pneumonin] är läkt", explainer=Explainer(), language="sv") == "lunginflammation"
    )
