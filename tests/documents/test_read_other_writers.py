"""The same thing, as other programs write it."""

import pytest
from made_files import (
    as_json,
    attachment,
    bundle,
    cda,
    one,
    paragraph,
    pdf,
    read,
    reference,
    run,
    section,
    typed,
    word,
)

import medlens

WHITE = '<w:color w:val="FFFFFF"/>'
BLUE = '<w:shd w:val="clear" w:fill="003366"/>'


def rtf(body):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\cpg1253 Arial Greek;}}"
    colours = r"{\colortbl;\red255\green255\blue255;\red0\green51\blue102;}"
    return (r"{\rtf1\ansi" + fonts + colours + body + "}").encode()


def html(body):
    return f"<html>{body}".encode()


def field(instruction):
    return f'<w:fldSimple w:instr="{instruction}"/>'


def cell(content, properties="", of_table=""):
    inside = f"<w:tr><w:tc><w:tcPr>{properties}</w:tcPr>{content}</w:tc></w:tr>"
    return f"<w:tbl><w:tblPr>{of_table}</w:tblPr>{inside}</w:tbl>"


def at(x, y, text):
    return f" BT /F 12 Tf {x} {y} Td ({text}) Tj ET "


def test_a_subject_is_part_of_the_message():
    inner = b"Content-Type: message/rfc822\n\nSubject: rash\n\nsince Monday"
    mail = one(b"Subject: chest pain since 6am\nMIME-Version: 1.0\n" + inner)
    assert mail.title == "chest pain since 6am"
    assert mail.text.startswith("Subject: chest pain since 6am\n\n")
    assert mail.text.endswith("Subject: rash\n\nsince Monday")
    chat = one(b"Subject: chest pain\nMIME-Version: 1.0\n\nDoctor: Any fever?\nPatient: no")
    assert chat.messages[:2] == (("patient", "Subject: chest pain"), ("doctor", "Any fever?"))


def test_words_above_a_transcript_are_read():
    chat = one(b"I have chest pain.\nDoctor: Any fever?\nPatient: no")
    assert chat.messages[:2] == (("patient", "I have chest pain."), ("doctor", "Any fever?"))


@pytest.mark.parametrize(
    "data",
    [
        word(paragraph(run("seen "), run("unseen", WHITE))),
        word(paragraph(run("seen "), run("unseen", '<w:highlight w:val="black"/>'))),
        word(
            cell(paragraph(run("seen ", WHITE), run("unseen", '<w:color w:val="003366"/>')), BLUE)
        ),
        rtf(r"\cf1 unseen \plain seen"),
        rtf(r"\pard\cbpat2\cf1 seen\par\pard unseen"),
        html('seen <font color="white">unseen</font>'),
        html('<p style="color:#fefefe">unseen <b style="color:red">seen</b> unseen'),
        html('seen <p style="position:absolute;left:-9999px">unseen'),
        html('seen <p style="max-height:0;overflow:hidden">unseen'),
        html("<style>@layer a{p{display:none}}</style>seen <p>unseen"),
        pdf(typed("seen") + " q 0 0 1 1 re W n" + at(72, 600, "unseen") + "Q"),
        pdf(typed("seen") + " BT /F 0.1 Tf 72 600 Td (unseen) Tj ET"),
    ],
    ids=lambda _: "",
)
def test_what_cannot_be_seen_is_left_out(data):
    note = one(data)
    assert (note.text, [each.code for each in note.unread]) == ("seen", ["hidden"])


@pytest.mark.parametrize(
    "data",
    [
        word(paragraph(run("STOP", WHITE + BLUE))),
        word(paragraph(run("STOP", WHITE + '<w:highlight w:val="red"/>'))),
        word(paragraph(f"<w:pPr>{BLUE}</w:pPr>", run("STOP", WHITE))),
        word(paragraph("<w:r><w:anchor/></w:r>", run("STOP", WHITE))),
        word(
            cell(paragraph(run("STOP", WHITE)), of_table='<w:tblStyle w:val="t"/>'),
            styles=f'<w:style w:styleId="t"><w:tblStylePr>{BLUE}</w:tblStylePr></w:style>',
        ),
        rtf(r"\highlight2\cf1 STOP"),
        rtf(r"\trowd\clcbpat2\cellx900\pard\intbl\cf1 STOP\cell\row"),
        html('<table bgcolor="navy"><tr><td style="color:white">STOP</table>'),
        html('<p style="color:white;background:url(a.png)">STOP'),
        html('<link rel="stylesheet" href="a.css"><p class="red" style="color:white">STOP'),
        html("<style>@media (prefers-color-scheme:dark){p{background:#000}}</style><p>STOP"),
    ],
    ids=lambda _: "",
)
def test_white_text_on_a_colour_is_kept(data):
    assert one(data).text == "STOP"


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (word(paragraph(run("10"), field(r"EQ \s\up6(9)"))), "10⁹"),
        (word(paragraph(run("1"), field(r"EQ \f(1,2)"))), "1 1/2"),
        (word(paragraph(run("10"), run("9", '<w:position w:val="3pt"/>'))), "10⁹"),
        (word(paragraph(field("MACROBUTTON CheckIt ☐"), run("Fever"))), "☐ Fever"),
        (word(paragraph(run("4o", '<w:rFonts w:ascii="Zapf Dingbats"/>'))), "✔☐"),
        (word(paragraph(run("m", '<w:rFonts w:ascii="StandardSymbolsPS"/>'))), "μ"),
        (word(cell(paragraph(run("aspirin")), "<w:cellDel/>")), "[struck out]"),
        (rtf(r"50 {\f1\'ec}g"), "50 μg"),
        (rtf(r"{\upr{50 ?g}{\*\ud{50 \u956?g}}}"), "50 μg"),
        (rtf(r"10\up6 9\dn0 /L {\up6 a lifted line}"), "10⁹/L a lifted line"),
        (html('50 <span style="font: bold 12pt/2 Symbol">m</span>g'), "50 μg"),
        (html('10<span style="font-variant-position:super">9</span>'), "10⁹"),
        (html('<b role="checkbox" aria-checked="false">Fever</b>'), "☐ Fever"),
        (html('<i class="fa fa-square-o"></i>A <i class="fa fa-check-square"></i>B'), "☐ A ☒ B"),
        (cda(section('<content styleCode="xDeleted">aspirin</content>')), "Plan\n[struck out]"),
        (as_json(reference(attachment(b"\xb5g", "text/plain; charset=x-mac-roman"))), "µg"),
        (b"MSH|^~\\&" + b"|" * 16 + b"WINDOWS-1253\rOBX|1|TX|||50 \xecg", "50 μg"),
    ],
    ids=lambda _: "",
)
def test_what_is_drawn(data, text):
    assert one(data).text == text


@pytest.mark.parametrize(
    "strike",
    [
        "70 698 m 150 711 l S",
        "70 704 m 100 708 120 700 150 704 c S",
        "70 702 80 3.5 re f",
        " ".join(f"{x} 704 m {x + 3} 704 l S" for x in range(70, 150, 5)),
        at(72, 700, "-" * 20),
    ],
    ids=["aslant", "curved", "thick", "dashed", "typed"],
)
def test_strikes_in_a_pdf(strike):
    assert (
        one(pdf(f"{typed('Warfarin daily', 'Aspirin')} {strike}")).text == "[struck out]\nAspirin"
    )


def test_a_ring_around_a_word_strikes_nothing():
    ring = " 68 704 m 68 714 120 714 120 704 c 120 694 68 694 68 704 c S"
    assert one(pdf(typed("Warfarin") + ring)).text == "Warfarin"


def test_drawn_bullets():
    note = one(pdf(typed("Do not take", "aspirin", "naproxen") + " 62 688 4 4 re 62 674 4 4 re f"))
    assert note.text == "Do not take\n• aspirin\n• naproxen"


HEADER = ("Medicine", "Morning", "Noon", "Evening")


def page(number, *rows):
    cells = (
        at(72 + 120 * column, 700 - 20 * row, text)
        for row, texts in enumerate(rows)
        for column, text in enumerate(texts)
        if text
    )
    return at(72, 770, "Example Clinic") + "".join(cells) + at(72, 30, f"Page {number} of 2")


FIRST = page(1, HEADER, ("Aspirin", "1", "", ""), ("Metformin", "1", "1", "1"))
REST = (("Warfarin", "", "", "1"), ("Zolpidem", "", "", "2"))


@pytest.mark.parametrize("rows", [REST, (HEADER, *REST), REST[:1]])
def test_a_table_goes_on_to_the_next_page(rows):
    note = one(pdf(FIRST, page(2, *rows)))
    assert "Metformin | 1 | 1 | 1\nWarfarin | | | 1\n" in note.text
    assert len(note.structure.tables) == note.text.count("Morning") == 1


@pytest.mark.parametrize(
    "second",
    [
        at(72, 745, "STOP these") + page(2, HEADER, *REST),
        page(2, ("Stopped", "Morning", "Noon", "Evening"), *REST),
    ],
    ids=["heading", "header"],
)
def test_another_table_on_the_next_page_stays_apart(second):
    assert len(one(pdf(FIRST, second)).structure.tables) == 2


def test_rows_of_units_and_totals_are_skipped_and_reported():
    table = b"id,weight,text\n-,(kg),\n1,70,cough\n2,80,\nTotal,150,\n"
    rows, problems = read(table, "a.csv")
    assert [(row.id, row.text) for row in rows] == [("1", "cough"), ("2", "")]
    assert [problem.split()[-1] for problem in problems] == ["units", "totals"]


def test_other_words_for_a_note_that_no_longer_holds():
    assert one(b"note status,text\nVoided,cough", "a.csv").status == "withdrawn"
    with pytest.warns(UserWarning, match="entered in error"):
        assert not list(medlens.read(b"status,text\nIn Error,cough", name="a.csv"))
    link = {"code": "corrects", "target": {"reference": "DocumentReference/d1"}}
    new = reference(attachment("1 mg"), id="d2", relatesTo=[link])
    notes, _ = read(as_json(bundle(reference(attachment("10 mg")), new)))
    assert [note.status for note in notes] == ["superseded", None]
