# ruff: noqa: E501  (each case reads best on one line)
from collections import defaultdict

import pytest

import medlens
from medlens.explaining.directions.reader import DirectionReader
from medlens.explaining.language import languages

ENGLISH = """
metformin 500 mg oral tablet 1,000 mg = 2 tab(s), Oral, BID, 120 tab(s) => Metformin 500 mg oral tablet: take 1,000 mg (2 tablets) by mouth twice a day, from a supply of 120 tablets.
Norco 5/325 #20 one to two p.o. q.6h. p.r.n. pain => Norco 5/325: take 1 to 2 by mouth every 6 hours if needed for pain, from a supply of 20.
Enoxaparin 40mg s/c od for 14/7 post-op => Enoxaparin: inject 40 mg under the skin once a day for 14 days after surgery.
Ramipril increased to 10mg od (was 5mg) => Ramipril: increase the dose to 10 mg once a day (it was 5 mg).
Ibrance 125 mg daily for 21 days, then 7 days off => Ibrance: take 125 mg every day for 21 days, then none for 7 days.
Synthroid 88 mcg on odd days, 100 mcg on even days => Synthroid: take 88 micrograms on odd days, and 100 micrograms on even days.
Hold Xarelto 3 days before surgery, restart the day after => Xarelto: do not take it from 3 days before surgery, then start it again the day after.
Sinemet 1 tab at 8 am, 12 pm and 4 pm => Sinemet: take 1 tablet at 8 am, at 12 pm and at 4 pm.
Lasix 40 mg qam, may take an additional 20 mg prn swelling => Lasix: take 40 mg every morning; you may take an extra 20 mg if needed for swelling.
APPLY TO RASH TWICE DAILY FOR 7 DAYS. AVOID EYES. => Apply it to the rash twice a day for 7 days; avoid eyes.
Methotrexate 20 mg SC every Friday => Methotrexate: inject 20 mg under the skin every Friday.
Flucloxacillin 1g qds for a further 5/7 => Flucloxacillin: take 1 g 4 times a day for 5 days.
Acyclovir 800 mg five times daily => Acyclovir: take 800 mg 5 times a day.
Clotrimazole troche 10 mg 5x/day => Clotrimazole troche: take 10 mg 5 times a day.
Norco 1-2 tabs PO q6h PRN pain, NTE 6/24h => Norco: take 1 to 2 tablets by mouth every 6 hours if needed for pain, and no more than 6 in 24 hours.
Keflex 500mgBID x10d => Keflex: take 500 mg twice a day for 10 days.
Tylenol 650 mg p.o. q.6 h. p.r.n. fever. => Tylenol: take 650 mg by mouth every 6 hours if needed for fever.
Xanax .5 mg tid => Xanax: take 0.5 mg 3 times a day.
Prednisone 40 mg daily x 3 days, then 20 mg daily x 3 days, then stop => Prednisone: take 40 mg every day for 3 days, then 20 mg every day for 3 days, then stop taking it.
Methotrexate 2.5 mg 6 tablets once weekly => Methotrexate 2.5 mg: take 6 tablets once a week.
Seroquel 50 mg q.h.s., 25 mg q.a.m. => Seroquel: take 50 mg at bedtime, and 25 mg every morning.
Warfarin 3mg/4mg alternate days => Warfarin: take 3 mg and 4 mg on alternate days, taking turns.
Hydrocodone-acetaminophen 5-325 mg q6h prn => Hydrocodone-acetaminophen 5-325 mg: take it every 6 hours if needed.
Amoxicillin 400 mg/5 mL 5 mL BD for 5/7 => Amoxicillin 400 mg/5 mL: take 5 mL twice a day for 5 days.
Tab. Dolo 650 1-0-1 x 5 days => Tab. Dolo 650: take 1 in the morning and 1 at night for 5 days.
Ramipril 5mg PO OD => Ramipril: take 5 mg by mouth once a day.
Timolol 1 gtt OD BID => Timolol: use 1 drop in the right eye twice a day.
Metformin | 500 mg | PO | BID => Metformin: take 500 mg by mouth twice a day.
Take 2 tablets of Tylenol q6h. Do not exceed 8 tablets in 24 hours. => Tylenol: take 2 tablets every 6 hours, and no more than 8 tablets in 24 hours.
Increase lisinopril to 20 mg daily. => Lisinopril: increase the dose to 20 mg every day.
Stop aspirin and Plavix 5 days before surgery. => Aspirin and Plavix: stop taking them 5 days before surgery.
Hold Coumadin x 2 days, then resume at 2.5 mg daily => Coumadin: do not take it for 2 days, then start again with 2.5 mg every day.
I will start her on Zorblax 10 mg twice a day. => Zorblax: take 10 mg twice a day.
Prednisone 20 mg daily. Days 4-6: 10 mg daily => Prednisone: take 20 mg every day, then 10 mg on days 4 to 6 every day.
Doxycycline 100 mg BID, avoid direct sunlight => Doxycycline: take 100 mg twice a day; avoid direct sunlight.
She takes Zyrtec 10 mg a day. => Zyrtec: 10 mg a day.
"""
FINNISH = """
Burana 600 mg 1 x 3 tarvittaessa kipuun => Burana 600 mg: ota 1 kerrallaan 3 kertaa päivässä tarvittaessa kipuun.
Furesis 20 mg 1+1+0 => Furesis 20 mg: ota 1 aamulla ja 1 päivällä.
Panadol 1 g x 3, max 3 g/vrk => Panadol: ota 1 g 3 kertaa päivässä, kuitenkin enintään 3 g vuorokaudessa.
Marevan tauolle. => Marevan: pidä tauko, älä ota lääkettä nyt.
"""
CASES = [
    (language, *line.split(" => "))
    for language, lines in (("en", ENGLISH), ("fi", FINNISH))
    for line in lines.strip().splitlines()
]


def sentences(text, language="en"):
    directions = medlens.explain(text, language=language).directions
    assert all(text[each.start : each.end] == each.text for each in directions)
    return [each.plain for each in directions]


@pytest.mark.parametrize(("language", "text", "plain"), CASES)
def test_an_instruction_becomes_one_sentence(language, text, plain):
    assert sentences(text, language) == [plain]


@pytest.mark.parametrize(
    "text",
    [
        "Latanoprost 1 drop OD",
        "Latanoprost 1 drop OD at night",
        "Latanoprost 1 drop topically OD",
        "Timolol 1 drop OD, 1 drop OS",
        "Avastin 1.25 mg OD x 3 months",
        "Zorblaxin 5 mg OD",
        "Paracetamol 16 g OD",
        "Lipitor 20 mg tab, take 2 tablets (20 mg total) daily",
        "Amoxicillin 250 mg/5 mL, take 10 mL (250 mg) TID",
        "Trazodone 50 mg qAM qHS",
        "Metformin 500 mg BID at bedtime",
        "Tylenol 1000 mg q6h, max 500 mg/day",
        "Warfarin 5 mg on Mondays, 2.5 mg on Mondays",
        "Metoprolol 25 mg -> 50 mg BID",
        "Novolin R p.r.n.",
        "Lasix 40 mg biweekly",
        "Phenergan 25 mg q.6. p.r.n.",
        "Tylenol 650 mg BID q8h",
        "Methotrexate 15 mg daily",
        "Lasix 40 mg daily, skipping weekends",
        "If pain is severe, oxycodone 5 mg q6h",
        "Warfarin 5[?] mg daily",
        "Warfarin [struck out] 5 mg daily",
        "☐ Warfarin 5 mg daily",
        "Metoprolol | 25 mg | BID | morning",
        "Check BP BID",
    ],
)
def test_a_doubtful_instruction_gets_no_sentence(text):
    assert sentences(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Lisinopril 10 mg daily was stopped due to cough.",
        "Lisinopril 10 mg daily. This was stopped last week.",
        "Metformin 500 mg BID (discontinued)",
        "In March, prescribed Keflex 500 mg QID x 7d",
        "Keflex 500 mg QID\nStatus: Inactive",
        "In the ED:\n- Tylenol 1 g PO q6h",
        "He was admitted and treated with antibiotics. Levaquin 750 mg daily x 5 days.",
        "Inpatient medications:\nScheduled:\nLasix 40 mg daily\nPRN:\nTylenol 650 mg q6h prn",
        "Discontinued:\nPain medications:\nNorco 1 tab q6h prn",
        "MEDICATIONS: IV fluids, Lasix 40 mg daily.",
        "MEDS: Lasix 40 mg daily.\n\nCOURSE: Her medicines were revised.",
        "Discontinued medications:\n1. Lasix 40 mg daily",
        "Medications: Stop taking the following:\n1. Aspirin 81 mg daily.\n2. Naproxen 500 mg bid.",
        "Stopped: these medications:\n1. Aspirin 81 mg daily.",
        "ALLERGIES:\nCodeine 30 mg qid",
        "Allergies: paracetamol\n\nMedications:\nacetaminophen 500 mg qid",
        "She was given morphine 4 mg PO q4h.",
        "HOSPITAL COURSE:\n1. Pain: oxycodone 5 mg q4h prn.",
        "Morphine 4 mg IV once",
        "Her mother takes metformin 500 mg BID.",
        "MEDICATIONS: Lasix 40 mg daily.\n\nHer furosemide was discontinued today.",
        "She named all of the medications that she had with her at the time on admission:\n1. Lasix 40 mg daily",
    ],
)
def test_what_is_not_to_be_taken_now_is_no_order(text):
    assert sentences(text) == []


def test_every_rule_is_found_by_its_first_word():
    cutter = DirectionReader(languages()["en"])._cutter
    texts = [text for language, text, _ in CASES if language == "en"]
    indexed = [cutter.cut(text, 0, len(text)) for text in texts]
    cutter._opened_by = defaultdict(lambda: cutter._rules._rules)
    assert indexed == [cutter.cut(text, 0, len(text)) for text in texts]


def test_a_later_change_outdates_the_list():
    text = "MEDICATIONS: Lasix 40 mg daily, Zocor 20 mg qhs.\nPLAN: Decrease Lasix to 20 mg daily."
    assert sentences(text) == [
        "Zocor: take 20 mg at bedtime.",
        "Lasix: lower the dose to 20 mg every day.",
    ]


def test_a_finnish_dose_that_was_given_is_no_order():
    assert sentences("Illalla sai Tenox 20 mg x 1.", "fi") == []
