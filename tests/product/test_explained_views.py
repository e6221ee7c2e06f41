"""An explained note on the terminal and in the HTML file."""

import lxml.html
import pytest

import medlens
from medlens.render import html, wording
from medlens.render.scale import scale_of
from medlens.render.terminal import Terminal

NOTES = [
    "FINAL DIAGNOSIS: Benign colon polyp, with no evidence of:\n- Dysplasia.\n- Carcinoma.",
    "Medications: Stop taking the following:\n1. Aspirin.\n2. Naproxen 500 mg.",
    "Allergies: none.\n\n1. Metformin\n2. Lisinopril",
    "NO EVIDENCE OF MYOCARDIAL\nINFARCTION\n\n\n  or edema 😀",
    "Test        Result   Range\nHemoglobin  9.1 L    12.0-15.5\nCreatinine  0.9      0.6-1.1",
    "The patient has no dyspnea at rest. " * 40 + "Mild edema.",
]


def terminal(note, colour=False):
    document = medlens.Document(note) if isinstance(note, str) else note
    return Terminal(colour).render(medlens.explain(document.text), document)


def page(note):
    document = medlens.Document(note) if isinstance(note, str) else note
    return lxml.html.fromstring(html.article(medlens.explain(document.text), document))


@pytest.mark.parametrize("note", NOTES)
def test_the_whole_note_stands_unchanged_and_nothing_is_quoted(note):
    shown, _, caution = terminal(note).rpartition("\n\n")
    assert [line for line in shown.split("\n") if "↳" not in line] == note.split("\n")
    assert "not diagnoses" in caution and "…" not in shown
    lines = page(note).xpath("//*[@class='line']/p")
    assert " ".join(line.text_content() for line in lines).split() == note.split()


def test_a_meaning_stands_under_the_first_line_that_has_it_in_each_section():
    lines = terminal("HISTORY:\nNo edema.\nStill no edema.\n\nPLAN:\nWatch for edema.").split("\n")
    under = [lines[number - 1] for number, line in enumerate(lines) if "edema: swelling" in line]
    assert under == ["No edema.", "Watch for edema."]


def test_a_result_and_a_prescription_are_said_once():
    shown = terminal("Hemoglobin 9.1 g/dL (12.0-15.5) L\nMetoprolol 25 mg p.o. b.i.d.")
    assert "↳ Hemoglobin: 9.1, below the range printed here (12.0 to 15.5)" in shown
    assert "↳ Metoprolol: take 25 mg by mouth twice a day." in shown
    assert "heart rate" in shown and shown.count("twice a day") == 1 and "↳ L:" not in shown


def test_tables_lists_and_headings_are_kept():
    (document,) = medlens.read(
        b"""<html><h1>Plan</h1><ol><li>Rest<ul><li>for edema</ul><li>Walk</ol><table>
        <tr><th>Status<th>Medicine<th>Dose<tr><td rowspan=2>Stopped<td>warfarin<td>3 mg
        <tr><td><td>5 mg</table>"""
    )
    rows = [line for line in terminal(document).split("\n") if "|" in line]
    assert rows == [
        "Status  | Medicine | Dose",
        "Stopped | warfarin | 3 mg",
        "Stopped |          | 5 mg",
    ]
    tree = page(document)
    assert tree.xpath("string(//h2)") == "Plan" and "for edema" in tree.xpath("string(//li//li)")
    assert tree.xpath("string(//td[@rowspan=2])") == "Stopped"
    assert "blood thinner" in tree.xpath("string(//tr[4]/td[@colspan=3])")  # below the span


def test_a_pasted_table_gets_its_columns():
    note = "Medicine\tMorning\tNight\nwarfarin\t\t3 mg"
    assert "Medicine  Morning  Night\nwarfarin           3 mg" in terminal(note)
    assert [cell.text_content() for cell in page(note).xpath("//tr[2]/td")][:3] == [
        "warfarin",
        "",
        "3 mg",
    ]


@pytest.mark.parametrize(
    "note", ["", " \n", "\n\nedema", "a\r\nedema\rb\fc", "|\n|", "\t\n\tedema"]
)
def test_odd_layouts(note):
    assert ("swelling" in terminal(note, colour=True)) == ("edema" in note)
    assert ("swelling" in page(note).text_content()) == ("edema" in note)


@pytest.mark.parametrize(
    ("term", "said"),
    [
        ("mg", {"gloss": "milligrams"}),
        ("HTN", {"gloss": "high blood pressure", "full_form": "hypertension"}),
        ("p.r.n.", {"gloss": "as needed", "other": "when needed"}),
    ],
)
def test_a_card_has_no_repeat_and_no_latin(term, said):
    assert wording.card(medlens.look_up(term, 0), wording.phrases("en")) == said


@pytest.mark.parametrize(
    ("line", "scale"),
    [
        ("Potassium 4.0 mmol/L (3.0-5.0)", (0.3, 0.7, 0.5)),
        ("Potassium 5.01 mmol/L (3.0-5.0)", (0.3, 0.7, 0.73)),
        ("Potassium 0.1 mmol/L (3.0-5.0)", (0.3, 0.7, 0.04)),
        ("Cholesterol 100 mg/dL (<200)", (0, 0.7, 0.5)),
        ("eGFR 45 (>60)", (0.3, 1, 0.2)),
        ("Potassium 5.9 mmol/L H", None),
    ],
)
def test_a_value_s_place_on_its_range(line, scale):
    (reading,) = medlens.explain(line).readings
    assert scale_of(reading, "en") == scale
