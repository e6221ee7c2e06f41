"""PDFs and pictures, which are read by position."""

import io

import numpy as np
import pytest
from made_files import SCAN, one, pdf, refusal, typed
from PIL import Image, ImageDraw, ImageFont

from medlens import MedlensError
from medlens.documents import draw_page, limits
from medlens.documents.pages import ocr

GRID = [
    ["Medicine", "Morning", "Noon", "Evening"],
    ["Furosemide 40 mg", "1", "1", ""],
    ["Warfarin 5 mg", "", "", "2"],
]
GRID_TEXT = "Medicine | Morning | Noon | Evening\nFurosemide 40 mg | 1 | 1 |\nWarfarin 5 mg | | | 2"
LEFTS = (70, 220, 300, 380, 460)


def at(x, y, text):
    return f"BT /F 12 Tf {x} {y} Td ({text}) Tj ET "


def table(rows, ruled=False):
    page = "".join(
        at(LEFTS[column] + 4, 700 - 20 * number, text)
        for number, row in enumerate(rows)
        for column, text in enumerate(row)
    )
    top, bottom = 714, 714 - 20 * len(rows)
    lines = [f"{x} {top} m {x} {bottom} l S " for x in LEFTS]
    lines += [f"70 {y} m 460 {y} l S " for y in range(bottom, top + 1, 20)]
    return page + "".join(lines) * ruled


@pytest.mark.parametrize("ruled", [True, False])
def test_a_dose_stays_under_its_time_of_day(ruled):
    document = one(pdf(table(GRID, ruled)))
    assert document.text == GRID_TEXT
    assert [cell.header for cell in document.structure.tables[0].cells[3:5]] == [True, False]


def test_a_wrapped_cell_stays_in_its_row():
    rows = [*GRID[:2], ["tablet", "", "", ""], GRID[2]]
    page = table(rows).replace("74 660", "74 667")
    assert one(pdf(page)).text == GRID_TEXT.replace("40 mg", "40 mg tablet")


def test_columns_of_prose_are_read_in_turn():
    left = [
        "She has been tired for weeks,",
        "but she says that she has no",
        "fever or chills at all.",
    ]
    right = ["The cough is worse at night", "and it wakes her up two or", "three times a week."]
    rows = enumerate(zip(left, right, strict=True))
    page = "".join(at(70, 700 - 14 * n, a) + at(260, 700 - 14 * n, b) for n, (a, b) in rows)
    assert one(pdf(page)).text == "\n".join([*left, "", *right])


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (at(70, 686, "b") + at(70, 700, "a"), "a\nb"),
        (at(70, 700, "10 mg") + "1 g 65 694 90 20 re f 0 g " + at(70, 700, "1 mg"), "1 mg"),
        (at(70, 700, "a") + "1 g " + at(70, 680, "white") + "0 g 3 Tr " + at(70, 660, "no"), "a"),
        (at(70, 700, "a") + at(70, 900, "off the page"), "a"),
        ("60 704 m 400 704 l S 1 g 66 696 90 16 re f 0 g " + at(70, 700, "Heading"), "Heading"),
        (at(70, 700, "Yes/No") + "94 704 m 110 704 l S", "Yes/[struck out]"),
        ("0 1 -1 0 600 0 cm " + at(70, 500, "a b") + at(70, 486, "c"), "a b\nc"),
        (
            "70 700 10 10 re S 70 680 10 10 re S 70 680 m 80 690 l S "
            + at(86, 701, "Fever")
            + at(86, 681, "Cough"),
            "☐ Fever\n☒ Cough",
        ),
    ],
)
def test_a_page_is_read_as_it_looks(page, text):
    assert one(pdf(page)).text == text


def test_a_form_s_answer_stands_beside_its_question():
    def widget(fields, y):
        return f"<< /Subtype /Widget {fields} /Rect [150 {y - 4} 220 {y + 12}] >>"

    choice = widget("/FT /Ch /Ff 131072 /T (a) /V (0) /Opt [[(1) (Yes)] [(0) (No)]]", 700)
    hidden = widget("/FT /Tx /T (b) /V (penicillin) /F 2", 680)
    page = at(70, 700, "Chest pain:") + at(70, 680, "Allergies:")
    assert one(pdf(page, annotations=choice + hidden)).text == "Chest pain: No\nAllergies:"


def has_ink_under_each_word(data, document):
    for word in document.structure.words:
        page = document.structure.pages[word.page]
        drawn = Image.open(io.BytesIO(draw_page(data, word.page, page=page, width=600)))
        box = np.multiply(word[3:], drawn.size * 2)
        darkest, lightest = drawn.convert("L").crop(box.tolist()).getextrema()
        if lightest - darkest < 60:
            return False
    return bool(document.structure.words)


def test_each_word_has_its_place_on_the_drawn_page():
    data = pdf(typed("first page"), "0 1 -1 0 600 0 cm " + at(70, 500, "turned"))
    document = one(data)
    words = [(document.text[it.start : it.end], it.page) for it in document.structure.words]
    assert words == [("first", 0), ("page", 0), ("turned", 1)]
    assert has_ink_under_each_word(data, document)
    with pytest.raises(MedlensError, match="no page 3"):
        draw_page(data, 2)


def picture(*lines):
    page, font = Image.new("RGB", (640, 260), "white"), ImageFont.load_default(26)
    for number, line in enumerate(lines):
        for left, text in zip((30, 290, 420, 520), line.split("|"), strict=False):
            ImageDraw.Draw(page).text((left, 40 + 45 * number), text, "black", font)
    return page


def saved(page, kind, **options):
    page.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@pytest.mark.parametrize(("kind", "turn"), [("PNG", 90), ("JPEG", 184), ("HEIF", -6), ("PDF", 0)])
def test_a_picture_is_read_however_it_is_turned(kind, turn):
    pytest.importorskip("pillow_heif").register_heif_opener()
    lines = ["Take digoxin 125 mcg daily.", "Do not take ibuprofen."]
    page = picture(*lines).rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    document = one(data := saved(page, kind))
    assert (document.text, document.from_picture) == ("\n".join(lines), True)
    assert has_ink_under_each_word(data, document)


def test_a_tilted_table_keeps_its_columns():
    page = picture(*map("|".join, GRID)).rotate(
        4, Image.Resampling.BICUBIC, True, None, None, "white"
    )
    assert one(saved(page, "PNG")).text == GRID_TEXT


def test_a_struck_line_and_an_unclear_number_are_marked():
    page = picture("Warfarin 3 mg daily", "WBC 5 x109/L today")
    ImageDraw.Draw(page).line((25, 57, 270, 57), "black", 2)
    document = one(saved(page, "PNG"))
    (doubtful,) = document.structure.doubtful
    assert document.text.startswith("[struck out]\nWBC 5")
    assert document.text[doubtful.start : doubtful.end].endswith("/L[?]")


def test_each_page_of_a_fax_is_read_with_progress():
    fax, steps = saved(picture("First"), "TIFF", save_all=True, append_images=[picture("Last")]), []
    assert one(fax, on_page=lambda *step: steps.append(step)).text == "First\n\nLast"
    assert steps == [(0, 2), (1, 2), (2, 2)]


def test_too_much_is_refused_before_any_is_recognised(monkeypatch):
    monkeypatch.delattr(ocr, "recognise")
    assert "scanned pages" in refusal(pdf(*[SCAN] * (limits.SCANNED_PAGES + 1)))
    monkeypatch.setattr(ocr, "recognise", None, raising=False)
    assert "pixels" in refusal(saved(Image.new("1", (9500, 9500)), "PNG"))


def test_without_the_extra_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    for data in (saved(picture("x"), "PNG"), pdf(SCAN)):
        assert 'pip install ".[ocr]"' in refusal(data)
    (notice,) = one(pdf(typed("x"), SCAN)).unread
    assert (notice.code, notice.page) == ("needs-ocr", 2)
