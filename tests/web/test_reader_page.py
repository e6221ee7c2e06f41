import io
import json
import re

import pypdfium2
import pytest
from playwright.sync_api import expect
from web_samples import MARKUP, NOTE, Held, pdf_of

from medlens.web.app import STATIC

PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def reader(page, server):
    page.goto(f"{server.url}/reader")
    page.wait_for_selector("#examples button")
    return page


def paste(page, text):
    page.locator("#pasted").fill(text)
    page.locator("#entry .primary").click()


def choose(page, name, content):
    page.set_input_files("#file", {"name": name, "mimeType": "", "buffer": content})


def word(page, text):
    return page.locator(".term, .word, .reading").get_by_text(text, exact=True).filter(visible=True)


def drop(page, name, text):
    files = page.evaluate_handle(
        """([name, text]) => {
          const data = new DataTransfer();
          data.items.add(new File([text], name));
          return data;
        }""",
        [name, text],
    )
    page.dispatch_event("main", "drop", {"dataTransfer": files})


def printed(page):
    """The words on paper, each with its left and top in points."""
    words = []
    for sheet in pypdfium2.PdfDocument(page.pdf()):
        text = sheet.get_textpage()
        for found in re.finditer(r"\S+", text.get_text_range()):
            left, bottom, *_ = text.get_charbox(found.start(), loose=True)
            words.append((found[0], left, sheet.get_height() - bottom))
    return words


def test_a_word_opens_its_meaning_and_the_note_is_unchanged(reader, server):
    urls = []
    reader.on("request", lambda request: urls.append(request.url))
    text = f"👩‍⚕️😀 {NOTE}\n\n  {MARKUP}"
    paste(reader, text)
    word(reader, "CABG").click()
    card = reader.get_by_role("dialog", name="CABG")
    expect(card).to_contain_text("coronary artery bypass graft")
    expect(card.locator(".first")).to_contain_text("bypass")
    assert reader.locator(".text").inner_text() == text
    assert reader.evaluate("window.ran") is None

    reader.keyboard.press("Escape")
    reader.get_by_label("Show all meanings").check()
    shown = reader.locator(".text").inner_text()
    assert re.search(r"dyspnea [\w ]*breath", shown)
    expect(reader.get_by_text("model-written").locator("visible=true")).to_have_count(1)
    assert set(urls) == {f"{server.url}/v1/explain"}
    assert reader.context.storage_state(indexed_db=True) == {"cookies": [], "origins": []}


def test_any_word_can_be_opened_by_keyboard(reader):
    paste(reader, "😀😀😀😀😀😀😀😀 dyspnea and fever")
    expect(reader.get_by_role("heading", name="Your note")).to_be_focused()
    for key in ("Tab", "Enter"):
        reader.keyboard.press(key)
    expect(reader.get_by_role("dialog", name="dyspnea")).to_be_focused()
    reader.keyboard.press("Escape")
    expect(word(reader, "dyspnea")).to_be_focused()
    for key in ("ArrowRight", "Enter"):
        reader.keyboard.press(key)
    expect(reader.get_by_role("dialog", name="and")).to_contain_text("no entry")
    for key in ("Tab", "Enter", "ArrowRight", "Enter", "Tab", "Tab"):
        reader.keyboard.press(key)
    expect(reader.get_by_role("dialog")).to_have_count(0)
    expect(reader.get_by_label("Underline")).to_be_focused()


def test_a_word_that_is_not_underlined_is_looked_up(reader):
    paste(reader, "😀😀😀😀😀😀😀😀😀😀😀😀😀😀 on antibiotics for dyspnea")
    reader.get_by_label("Underline").select_option("hardest")
    reader.locator(".word", has_text="antibiotics").click()
    expect(reader.locator(".first")).to_contain_text(re.compile("bacteria|infection|germ"))


def test_a_late_look_up_does_not_land_in_another_word_s_card(reader):
    held = Held(reader, "look-up")
    paste(reader, "and dyspnea")
    word(reader, "and").click()
    expect(reader.get_by_role("dialog")).to_contain_text("Looking it up")
    word(reader, "dyspnea").click()
    held.answer(0)
    expect(reader.get_by_role("dialog", name="dyspnea")).to_contain_text("breath")


def test_a_late_note_does_not_replace_a_newer_one(reader):
    held = Held(reader, "explain")
    paste(reader, "edema")
    expect(reader.get_by_role("status")).to_contain_text("Reading your note")
    paste(reader, "dyspnea")
    held.answer(1)
    held.answer(0)
    expect(reader.locator(".term")).to_have_text(["dyspnea"])


def test_a_pdf_is_shown_as_its_page_with_each_word_where_it_stands(reader, check_accessible):
    sent = []
    reader.on("request", lambda request: sent.append(f"{request.url}{request.headers}"))
    choose(reader, "Jane Roe.pdf", pdf_of(f"{NOTE}\nedema/ascites"))
    expect(word(reader, "ascites")).to_be_visible()
    expect(reader.get_by_role("heading", name="Jane Roe.pdf")).to_be_visible()
    assert not [each for each in sent if "Roe" in each]
    page = reader.get_by_role("img", name="Page 1 / 1").bounding_box()
    # In Helvetica, "CABG" runs from 91 to 125 points across, on the first line.
    scale = page["width"] / 612
    reader.mouse.click(page["x"] + 108 * scale, page["y"] + 68 * scale)
    expect(reader.get_by_role("dialog", name="CABG")).to_contain_text("bypass")
    reader.keyboard.press("Escape")

    reader.get_by_role("radio", name="Text").check()
    expect(reader.get_by_role("img")).to_have_count(0)
    assert NOTE.strip() in reader.locator(".text").inner_text()
    check_accessible(reader)


def test_a_long_record_shows_its_first_page_at_once_and_the_rest_as_they_come(reader):
    held = Held(reader, "explain/file?*")
    choose(reader, "record.pdf", pdf_of(*[NOTE] * 99, "Mild edema."))
    expect(reader.get_by_role("img", name="Page 1")).to_be_visible()
    held.answer(0)
    expect(reader.get_by_role("img", name="Page 1 / 100")).to_be_visible()
    assert reader.locator("canvas").count() < 5
    reader.locator(".sheet").last.scroll_into_view_if_needed()
    word(reader, "edema").click()
    expect(reader.get_by_role("dialog")).to_contain_text("swelling")
    expect(reader.get_by_role("img", name="Page 1 / 100")).to_have_count(0)


def test_a_page_that_cannot_be_drawn_can_be_tried_again(reader):
    reader.route("**/v1/pages/file?*", lambda route: route.abort(), times=2)
    choose(reader, "note.pdf", pdf_of(NOTE))
    expect(reader.locator(".sheet")).to_contain_text("could not be shown")
    reader.get_by_role("button", name="Try again").click()
    expect(word(reader, "dyspnea")).to_be_visible()


def test_a_phone_offers_its_camera_and_shows_the_photo(new_page, server):
    pytest.importorskip("rapidocr")
    page = new_page(**PHONE)
    page.goto(f"{server.url}/reader")
    camera = page.get_by_role("button", name="Take a photo")
    expect(camera).to_be_in_viewport(ratio=1)
    with page.expect_file_chooser() as chosen:
        camera.tap()
    assert chosen.value.element.get_attribute("capture") == "environment"
    sheet = pypdfium2.PdfDocument(pdf_of("Take metoprolol 25 mg twice daily for hypertension."))[0]
    sheet.render(3, crop=(40, 660, 200, 30)).to_pil().save(photo := io.BytesIO(), "JPEG")
    chosen.value.set_files({"name": "a.jpg", "mimeType": "image/jpeg", "buffer": photo.getvalue()})
    word(page, "hypertension").tap(timeout=120_000)
    expect(page.get_by_role("dialog")).to_contain_text("high blood pressure")
    expect(page.get_by_role("img", name="Page 1 / 1")).to_be_visible()
    expect(page.get_by_text("may be misread")).to_be_visible()


def test_a_web_page_keeps_its_headings_lists_and_tables(reader, check_accessible):
    markup = """<html><h1>Plan</h1><ol><li>Stop naproxen<ul><li>for edema</ul><li>Rest</ol><table>
        <tr><th>Status<th>Medicine<tr><td rowspan=2>Stopped<td>warfarin<tr><td>apixaban</table>"""
    choose(reader, "plan.html", markup.encode())
    expect(reader.get_by_role("heading", name="Plan", exact=True)).to_be_visible()
    expect(reader.locator("ol > li")).to_have_count(2)
    expect(reader.locator("ol > li > ul > li")).to_contain_text(["for edema"])
    expect(reader.get_by_role("columnheader")).to_have_text(["Status", "Medicine"])
    expect(reader.get_by_role("cell", name="Stopped")).to_have_attribute("rowspan", "2")
    assert (
        word(reader, "apixaban").bounding_box()["x"] == word(reader, "warfarin").bounding_box()["x"]
    )
    reader.get_by_label("Show all meanings").check()
    expect(reader.get_by_role("row").last).to_contain_text("warfarin: blood thinner")
    check_accessible(reader)


def test_a_result_and_a_prescription_open_like_words(reader, check_accessible):
    paste(reader, "😀 Hemoglobin 9.1 g/dL (12.0-15.5) L\nMetoprolol 25 mg p.o. b.i.d.")
    card = reader.get_by_role("dialog")
    word(reader, "9.1").click()
    expect(card).to_contain_text("below the range printed here (12.0 to 15.5)")
    value, band = (card.locator(part).bounding_box() for part in (".pointer b", ".band"))
    assert value["x"] + value["width"] < band["x"]
    check_accessible(reader)
    reader.keyboard.press("Escape")
    word(reader, "25").click()
    expect(card).to_contain_text("take 25 mg by mouth twice a day")
    expect(card.locator("q")).to_have_text("Metoprolol 25 mg p.o. b.i.d.")


def test_a_card_says_nothing_twice_and_nothing_in_latin(reader):
    paste(reader, "The mg and the b.i.d. were unclear")
    card = reader.get_by_role("dialog")
    word(reader, "mg").click()
    expect(card.get_by_text("milligrams")).to_have_count(1)
    reader.keyboard.press("Escape")
    word(reader, "b.i.d.").click()
    expect(card).to_contain_text("twice a day")
    expect(card).not_to_contain_text("bis in die")


def test_print_has_the_whole_note_with_meanings_beside_their_lines(reader):
    note = "FINAL DIAGNOSIS: Benign polyp, with no evidence of:\n- Dysplasia.\n- Carcinoma."
    paste(reader, note + ("\n" + "All is well. " * 30) * 40 + "\nMild edema.")
    expect(word(reader, "Carcinoma")).to_be_visible()
    words = printed(reader)
    text = " ".join(each[0] for each in words)
    place = {name: (left, top) for name, left, top in reversed(words)}
    margin = place["Carcinoma:"][0] - 1
    assert " ".join(note.split()) in " ".join(name for name, left, _ in words if left < margin)
    assert abs(place["Carcinoma:"][1] - place["Carcinoma."][1]) < 6
    assert "edema: swelling" in text and text.count("well.") == 1200
    assert "…" not in text and "Print" not in text and text.count("model-written") == 1


def test_every_meaning_is_whole_on_a_small_phone_with_large_text(new_page, server):
    page = new_page(**PHONE | {"viewport": {"width": 375, "height": 667}})
    page.goto(f"{server.url}/reader")
    page.evaluate("document.documentElement.style.fontSize = '200%'")
    page.get_by_role("button", name="Discharge summary").tap()
    expect(word(page, "CABG")).to_be_visible()
    cut = page.locator(".term").evaluate_all(
        """(terms) => terms.filter((term) => {
          term.scrollIntoView({ block: "center" });
          term.click();
          const card = term.getRootNode().querySelector(".meaning");
          // A card that is taller than the screen scrolls with the page.
          if (card.offsetHeight > innerHeight) scrollBy(0, card.offsetHeight - innerHeight + 16);
          const { top, bottom, left, right, height } = card.getBoundingClientRect();
          const isOnScreen = bottom <= innerHeight + 1 && (top >= 0 || height > innerHeight);
          return !isOnScreen || left < 0 || right > 375 || card.scrollHeight > card.offsetHeight;
        }).map((term) => term.textContent)"""
    )
    assert cut == [] and page.locator(".term").count() > 15
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_double_click_opens_the_word(reader):
    paste(reader, NOTE)
    word(reader, "dyspnea").dblclick()
    expect(reader.get_by_role("dialog", name="dyspnea")).to_contain_text("breath")


def test_back_keeps_the_note(reader):
    paste(reader, NOTE)
    expect(word(reader, "dyspnea")).to_be_visible()
    reader.go_back()
    expect(reader.locator("#pasted")).to_have_value(NOTE)
    reader.go_forward()
    expect(word(reader, "dyspnea")).to_be_visible()
    reader.get_by_role("button", name="Another note").click()
    reader.get_by_role("button", name="Back to your note").click()
    expect(word(reader, "dyspnea")).to_be_visible()


def test_a_bad_file_leaves_the_open_note_and_says_what_to_do(reader):
    paste(reader, NOTE)
    expect(word(reader, "dyspnea")).to_be_visible()
    for name, content, advice in [
        ("Roe letter.pdf", "%PDF-1.4 cut short", "Download it again"),
        ("Roe.csv", "one,two\nsome words here,more words there\n", "copy the note’s text"),
    ]:
        drop(reader, name, content)
        expect(reader.locator("#progress")).to_contain_text(re.compile(f"{name}: .*{advice}"))
        expect(reader.locator("#progress")).not_to_contain_text(re.compile(r"--|file\.\w"))
        expect(word(reader, "dyspnea")).to_be_visible()


def test_a_dropped_file_shows_each_note_and_what_was_not_read(reader):
    lines = [json.dumps({"text": "edema"}), "{broken", json.dumps({"text": "dyspnea"})]
    drop(reader, "notes.jsonl", "\n".join(lines))
    expect(reader.locator("#problems")).to_contain_text("could not be read, and is left out")
    expect(reader.locator("#heading")).to_have_text("notes.jsonl")
    reader.get_by_label("Note in this file").select_option(index=1)
    expect(reader.locator(".term")).to_have_text(["dyspnea"])


def test_a_pasted_file_s_source_is_read_as_that_file(reader):
    paste(reader, r"{\rtf1\ansi No {\b dyspnea}.}")
    expect(word(reader, "dyspnea")).to_be_visible()
    assert reader.locator(".text").inner_text().strip() == "No dyspnea."


def test_try_again_sends_the_text_as_it_now_stands(reader, check_accessible):
    reader.route("**/v1/explain", lambda route: route.abort(), times=1)
    paste(reader, "edema")
    expect(reader.get_by_role("status")).to_contain_text("cannot be reached")
    check_accessible(reader)
    reader.locator("#pasted").fill("dyspnea")
    reader.get_by_role("button", name="Try again").click()
    expect(reader.locator(".term")).to_have_text(["dyspnea"])


def test_finnish_outlasts_a_reload_and_words_causes_notices_and_short_notes(reader):
    reader.get_by_role("radio", name="Suomi").check()
    reader.reload()
    expect(reader.get_by_role("heading", name="Ymmärrä potilastekstisi")).to_be_visible()
    paste(reader, "CRP 12")
    expect(reader.locator(".text")).to_have_attribute("lang", "fi")
    choose(reader, "tyhjä.txt", b"")
    expect(reader.locator("#progress")).to_contain_text("tyhjä.txt: Tiedosto on tyhjä")
    choose(reader, "teksti.html", b"<html><p>Potilaalla on <s>astma</s> hypertensio.")
    expect(reader.locator(".notices")).to_contain_text("Osa sanoista on yliviivattu")


def test_each_language_words_every_code_and_string(reader):
    source = (STATIC / "problems.js").read_text("utf-8")
    english, finnish = source.partition("\n};")[0].split("\n  fi: {")
    keys = re.compile(r'^ {4,}"?([\w -]+)"?:', re.MULTILINE)
    assert keys.findall(english) == keys.findall(finnish)
    names = reader.evaluate(
        "import('./static/strings.js').then((it) => Object.values(it.strings).map(Object.keys))"
    )
    assert names[0] == names[1]


def test_in_finnish_on_a_dark_phone(new_page, server, check_accessible):
    page = new_page(locale="fi-FI", color_scheme="dark", **PHONE)
    page.goto(f"{server.url}/reader")
    expect(page.get_by_role("heading", name="Ymmärrä potilastekstisi")).to_be_visible()
    check_accessible(page)
    page.get_by_role("button", name="Hoitoyhteenveto").tap()
    word(page, "hypertensio").tap()
    expect(page.get_by_role("dialog")).to_contain_text("verenpaine")
    box = page.get_by_role("dialog").bounding_box()
    assert 0 <= box["x"] <= 320 - box["width"]
    assert 0 <= box["y"] <= 640 - box["height"]
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert "model-written" not in page.locator("footer").inner_text()
    check_accessible(page)

    page.get_by_role("button", name="Sulje").tap()
    page.get_by_role("radio", name="English").check()
    expect(page.get_by_role("heading", name="Your note")).to_be_visible()
    expect(word(page, "hypertensio")).to_be_visible()


def test_an_open_note_is_accessible(reader, check_accessible):
    reader.get_by_role("button", name="Discharge summary").click()
    reader.get_by_label("Show all meanings").check()
    word(reader, "CABG").click()
    check_accessible(reader)
