import pickle

import pytest

import medlens
from medlens.explaining.language import languages


def placed(text, language="en"):
    readings = medlens.explain(text, language=language).readings
    assert all(text[each.start : each.end] == each.text for each in readings)
    return {each.text: each.position for each in readings if each.position}


def test_a_result_is_worded_against_its_own_range():
    note = medlens.explain("Hemoglobin 9.1 LL g/dL 12.0-15.5")
    (reading,) = note.readings
    assert reading[2:8] == ("9.1", "Hemoglobin", "g/dL", "12.0-15.5", "LL", "below")
    assert reading.plain == "9.1, below the range printed here (12.0 to 15.5), and marked “LL”"
    assert "oxygen" in reading.measures
    assert note.to_dict()["readings"][0]["position"] == "below"
    assert pickle.loads(pickle.dumps(note)) == note


@pytest.mark.parametrize("level", ["all", "standard"])
def test_the_low_flag_is_not_liters(level):
    terms = medlens.explain("Hemoglobin 9.1 L", level=level).terms
    assert [t.suggestions[0].text for t in terms if t.text == "L"] == ["marked low by the report"]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Na 130 L K 4.1 Cl 111 H", {"130": "below", "111": "above"}),
        ("Potassium was low at 3.1, with an elevated WBC of 15", {"3.1": "below", "15": "above"}),
        (
            "TSH 6.2 mIU/L (normal 0.4 to 4.0), free T4 1.1 (0.8-1.8)",
            {"6.2": "above", "1.1": "within"},
        ),
        ("Her zonulin was 55 ng/mL (normal 0-40) in clinic.", {"55": "above"}),
        ("Sodium (135-145 mmol/L): 131", {"131": "below"}),
        ("Base excess -5.2 mmol/L (-2 to +2)", {"-5.2": "below"}),
        ("Troponin I <0.01 ng/mL (<0.04)", {"<0.01": "within"}),
        ("LDL 100 (<100), K 3.5 (3.5-5.1)", {"100": "above", "3.5": "within"}),
        ("HR 88 (ref 60-100), RR 26 (12-20)", {"88": "within", "26": "above"}),
        ("eGFR 48 mL/min/1.73 sq m (normal 60 or higher)", {"48": "below"}),
        ("Monocytes Abs 0.51 10(3)/mcL 0.1-0.9", {"0.51": "within"}),
        (
            "ALBUMIN 4.1 3.6-5.1 g/dL\n% NEUTROPHILS 61 40-75 % (calc)",
            {"4.1": "within", "61": "within"},
        ),
        ("Platelets 95 000 /uL (150 000-400 000)", {"95 000": "below"}),
        ("Height Z-score   −2.6   −2.0 – 2.0", {"−2.6": "below"}),
        ("Test | 12 Mar | 14 Mar | Flag | Range\neGFR | 24 | 41 | L | >60", {"41": "below"}),
        ("CA 125 40 U/mL (<35)", {"40": "above"}),
        ("ANA 1:320 (normal <1:40)", {"1:320": "above"}),
        ("BP 152/98 (90-120/60-80)", {"152/98": "above"}),
        ("FEV1 3.5 L (3.0-4.0)", {"3.5": "within"}),
        ("Creatinine rose from 1.1 to 1.9 (0.6-1.2)", {"1.9": "above"}),
        ("Sex: F\nFerritin 20 ng/mL (M: 30-400, F: 15-150)", {"20": "within"}),
        ("Hemoglobin\nNormal range: 12.0 - 15.5 g/dL\nValue 9.1 Low", {"9.1": "below"}),
        ("Test\tResult\tRange\nPlatelets\t1,20,000\t1,50,000-4,50,000", {"1,20,000": "below"}),
        (
            "Test | Previous | Result | Flag | Range\nHb | 10.2 L | 13.1 | | 12-15",
            {"13.1": "within"},
        ),
        ("Test Previous Current Range\nHb 10.2 13.1 12-15", {"13.1": "within"}),
        ("Test\tRange\t3/1/2024\t6/1/2024\nHb\t12-15\t10.1 (L)\t12.5", {"12.5": "within"}),
    ],
)
def test_results_are_placed(text, wanted):
    assert placed(text) == wanted


@pytest.mark.parametrize(
    "text",
    [
        "Hemoglobin 6.1",
        "Sodium 140 H 135-145",
        "Ferritin 20 ng/mL (M: 30-400, F: 15-150)",
        "Glucose 5.5 mmol/L (70-99 mg/dL)",
        "Platelets 250,000 (150-400)",
        "eGFR >60 (90-120)",
        "Hb 9.1[?] (12-15)",
        "Hb 9.1 (12[?]-15)",
        "Hb 10.2 13.1 12-15",
        "Test    Result    Previous    Range\nHb                10.2        12-15",
        "BP 120/80 L arm. Urine output 1.2 L. O2 2 L.",
        "Potassium 4.1, low sodium diet",
        "Creatinine 1.9 (baseline 1.0-1.2)",
        "Heart rate was in the range of 120 to 140.",
        "GCS 14 (3-15)",
        "HR 88 (72-104), BP 120/70 (110-135/60-80)",
        "Fingersticks: glucose 142 (98-210)",
        "Hgb 9.9 <-8.7",
        "Cr 1.9 >1.4",
        "WBC 7.1 > Hgb 9.9 < Plt 200",
        "Hgb 9.9 g/dL 3-4 days ago",
        "Hgb 9.9 (H. pylori negative)",
        "Test | 30 Dec | 2 Jan | Range\nHb | 9.1 | 13.0 | 12-15",
    ],
)
def test_nothing_is_said_where_the_report_does_not_say(text):
    assert placed(text) == {}


def test_a_dose_is_no_result():
    assert medlens.explain("potassium 20 mEq daily; call if glucose >300").readings == ()


def test_finnish():
    text = "B-Hb 108 g/l (117-155)\nP-K 4,1 mmol/l 3,3-4,9\nP-CRP 45 mg/l (viite alle 10)"
    assert placed(text, "fi") == {"108": "below", "4,1": "within", "45": "above"}
    assert placed("P-CK 2 310 U/l (40-280)", "fi") == {"2 310": "above"}
    first = medlens.explain(text, language="fi").readings[0]
    assert first.plain == "108, alle tässä ilmoitetun viitealueen (117–155)"


@pytest.mark.parametrize("code", ["en", "fi"])
def test_three_hundred_tests_say_what_they_measure(code):
    tables = languages()[code].table("tests").values()
    assert sum(bool(measures) for table in tables for measures in table.values()) >= 300


def test_a_hint_decides_only_where_the_words_do_not():
    assert medlens.explain("Hb 108, CRP 45").language == "en"
    assert medlens.explain("Hb 108, CRP 45", language_hint="fi-FI").language == "fi"
    assert medlens.explain("Hb 108, CRP 45", language_hint="sv").language == "en"
    assert medlens.explain("Blood tests were normal", language_hint="fi").language == "en"
