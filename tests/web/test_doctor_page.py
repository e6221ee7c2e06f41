"""The doctor's page, in a browser. Its sentences are plain ones, for any fair model."""

import re

import pytest
from playwright.sync_api import expect
from web_samples import MARKUP, Held, pdf_of

MESSAGE = "😀👨‍👩‍👧 I have a headache but no fever"
URGENT = "I have crushing chest pain and I can't breathe"
REFILL = "Can I have a refill of my ramipril please?"
GLANCES = "conversation/many"
LAPTOP, PHONE = {"width": 1366, "height": 650}, {"width": 360, "height": 640}
INBOX = (
    f"id,message\nA1,I have eczema.\nA2,{REFILL}\nA3,{URGENT}\n"
    "A4,Minulla on ollut kova päänsärky ja kuumetta eilisestä asti.\nA5,I have acne.\n"
)


def settled(page):
    expect(page.locator("#tally")).to_have_text(re.compile(r"^(?!.*not analysed).*conversation"))
    return page


def new_chat(page, server):
    page.goto(server.url)
    settled(page).get_by_role("button", name="New conversation").click()
    return page


@pytest.fixture
def chat(page, server):
    """The page, in a new conversation."""
    return new_chat(page, server)


def box(page):
    return page.get_by_role("textbox", name="Message", exact=True)


def say(page, text, role="Patient"):
    page.locator("#composer").get_by_role("radio", name=role).check()
    box(page).fill(text)
    page.keyboard.press("Enter")


def marks(page, within="#messages"):
    return page.locator(f"{within} mark > span")


def line(page, heading):
    return page.locator(f"#findings [data-heading='{heading}']")


def row(page, name=None):
    if name is None:
        return page.locator("#chats [aria-current=true]")
    return page.locator("#chats button", has=page.get_by_text(name, exact=True))


def choose(page, name, content):
    content = content if isinstance(content, bytes) else content.encode()
    page.locator("#file").set_input_files({"name": name, "mimeType": "", "buffer": content})


def drop(page, name, content):
    page.evaluate(
        """([name, content]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([content], name));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        [name, content],
    )


def emphasised(page):
    """The words that Skim leaves undimmed, with their labels."""
    return page.locator("#messages .text").evaluate_all(
        """(texts) => texts.flatMap((text) => [...text.firstChild.children])
          .filter((piece) => getComputedStyle(piece).color !== getComputedStyle(
            piece.parentElement.querySelector(".unmarked")).color)
          .map((piece) => piece.textContent)"""
    )


def test_a_message_is_marked_as_it_is_typed_and_then_summed_up(chat):
    chat.keyboard.insert_text(MESSAGE)
    expect(marks(chat, "#preview")).to_have_text(["headache", "fever"])
    chat.keyboard.press("Enter")
    denied = chat.locator("#messages mark[data-status=absent]")
    expect(denied).to_have_text("fever: denied")
    expect(denied.locator("span")).to_have_css("text-decoration-line", "line-through")
    expect(line(chat, "Denied")).to_contain_text("fever")
    expect(row(chat).locator(".line")).to_have_text("headache")
    expect(chat.get_by_text("No alert is no all-clear.")).to_be_in_viewport()
    assert "not urgent" not in chat.locator("body").text_content().lower()


def test_an_alert_stands_first_and_is_marked_whatever_is_turned_off(chat):
    say(chat, f"Hello. {URGENT}.")
    expect(chat.locator("#findings dl > div").first).to_have_attribute("data-heading", "Read first")
    chat.get_by_text("Marks", exact=True).click()
    for category in chat.locator("#categories input").all():
        category.uncheck()
    alert = chat.locator("#messages mark[data-category=alert]").first
    for place in (line(chat, "Read first"), alert, row(chat).locator(".alert")):
        expect(place).to_contain_text("chest pain")


def test_facts_are_filled_and_details_are_quiet(chat):
    say(chat, "I have had eczema for 3 months. I take ramipril 5 mg.")
    clear = "rgba(0, 0, 0, 0)"
    for words in ("eczema", "ramipril"):
        expect(chat.locator("#messages mark", has_text=words)).not_to_have_css(
            "background-color", clear
        )
    for words in ("3 months", "5 mg"):
        expect(chat.locator("#messages mark", has_text=words)).to_have_css(
            "background-color", clear
        )
    expect(chat.get_by_label("Sensitivity")).to_be_hidden()


def test_a_usual_glance_fits_a_laptop_and_folds_the_rest(new_page, server):
    page = new_chat(new_page(viewport=LAPTOP), server)
    say(
        page,
        "Hi doctor, I am 54 and I have had a cough and a sore throat for five days, with a runny "
        "nose, a headache and itchy eyes. I also have back pain, heartburn and constipation. No "
        "fever, no rash, no chest pain and no vomiting. I have asthma and diabetes, and I take "
        "metformin 500 mg twice a day, ramipril 5 mg, omeprazole and salbutamol. I am allergic to "
        "penicillin. I had my appendix out in 2010, and a blood test last month. My wife has flu. "
        "Could it be bronchitis? I took paracetamol yesterday. Please can I have a sick note for "
        "work, and an appointment this week? Thank you.",
    )
    expect(line(page, "Allergies")).to_be_in_viewport(ratio=1)
    assert page.locator("#glance").evaluate("(it) => it.scrollHeight <= it.clientHeight")
    assert page.evaluate("document.documentElement.scrollHeight") == LAPTOP["height"]
    assert page.locator(".item:not(:visible)").count() > 0
    while page.locator(".more").count():
        page.locator(".more").first.click()
        expect(page.locator(".item:focus")).to_be_visible()
    expect(page.locator(".item:not(:visible)")).to_have_count(0)


def test_by_keyboard_a_source_opens_and_every_step_has_a_way_back(chat):
    say(chat, f"Patient: {MESSAGE}\nDoctor: Thanks. 🩺 Any cough?\nPatient: no")
    settled(chat).keyboard.press("Escape")
    expect(chat.locator("#glance")).to_be_focused()
    expect(chat.locator(".source:visible")).to_have_count(0)
    line(chat, "Denied").get_by_role("button", name="cough").press("Enter")
    source = chat.locator(".source button")
    expect(source.locator("span")).to_have_text(["Doctor: 🩺 Any cough?", "Patient: no"])
    chat.keyboard.press("Tab")
    chat.keyboard.press("Enter")
    assert chat.evaluate("[...CSS.highlights.get('medlens')].join()") == "cough"
    chat.keyboard.press("Escape")
    expect(source).to_be_focused()
    chat.keyboard.press("Escape")
    expect(box(chat)).to_be_focused()
    for key, place in (("Shift+Tab", chat.locator("#glance")), ("Tab", box(chat))):
        chat.keyboard.press(key)
        chat.keyboard.press("Enter")
        expect(place).to_be_focused()


def test_a_pasted_transcript_gets_its_roles(chat):
    say(chat, "Patient: I have a cough\nDoctor: Any shortness of breath?\nPatient: yes")
    expect(chat.locator("#messages .author")).to_contain_text(["Patient", "Doctor", "Patient"])
    expect(line(chat, "Problems")).to_contain_text("shortness of breath")
    expect(line(chat, "Denied")).to_have_count(0)


def test_a_file_becomes_an_inbox_that_no_filter_strips_of_alerts(chat):
    names = chat.locator("#chats .name")
    chat.get_by_role("button", name="Close this conversation").click()
    drop(chat, "messages.csv", INBOX)
    expect(names).to_have_text(["A1", "A2", "A3", "A4", "A5"], timeout=60_000)
    settled(chat)
    expect(row(chat, "A1").locator(".line")).to_have_text("eczema")
    expect(row(chat, "A2").locator(".badge")).to_contain_text(["prescription"])
    expect(row(chat, "A4")).to_contain_text("Not checked")
    row(chat).press("ArrowDown")
    expect(row(chat, "A2")).to_be_focused()
    expect(chat.locator("#chats button:not([tabindex='-1'])")).to_have_count(1)
    chat.get_by_label("Kind of request").select_option("prescription")
    expect(names).to_have_text(["A2", "A3", "A4"])
    chat.get_by_label("Alerts first").check()
    expect(names).to_have_text(["A3", "A4", "A2"])
    chat.get_by_label("Alerts first").uncheck()
    chat.get_by_label("Kind of request").select_option("")
    expect(names).to_have_text(["A1", "A2", "A3", "A4", "A5"])


def test_an_inbox_of_500_is_listed_at_once_and_fills_in(chat):
    held = Held(chat, GLANCES)
    choose(chat, "all.csv", "id,message\n" + "".join(f"P{n},I have a cough\n" for n in range(500)))
    expect(chat.locator("#tally")).to_contain_text("500 not analysed yet", timeout=60_000)
    held.answer(0)
    held.answer(1)
    expect(row(chat, "P1").locator(".line")).to_have_text("cough")
    assert 2 < chat.get_by_role("progressbar").evaluate("(bar) => bar.value") < 50
    assert held[2]
    row(chat, "P499").click()  # it goes ahead of those that are waiting
    held.answer(3)
    expect(line(chat, "Problems")).to_contain_text("cough")
    expect(row(chat, "P498")).to_contain_text("Not analysed")


def test_a_file_becomes_one_conversation_or_says_why_not(chat):
    choose(chat, "letter.pdf", pdf_of("I have a cough."))
    expect(chat.get_by_label("Name of this conversation")).to_have_value(
        "letter.pdf", timeout=60_000
    )
    expect(line(chat, "Problems")).to_contain_text("cough")
    choose(chat, "empty.txt", "")
    expect(chat.locator("#files")).to_contain_text("empty.txt was not read")
    choose(chat, "two.csv", "first,second\nI have a bad cough today,I have a bad rash today\n")
    chat.get_by_label("The column that holds the messages").fill("second")
    chat.keyboard.press("Enter")
    expect(line(chat, "Problems")).to_contain_text("rash")


def test_the_summary_is_copied_only_when_it_is_whole(new_page, server):
    page = new_chat(new_page(permissions=["clipboard-read", "clipboard-write"]), server)
    say(page, MESSAGE)
    settled(page).get_by_role("button", name="Copy summary").click()
    expect(page.locator("#copied")).to_have_text("Copied")
    summary = "Problems: headache\nDenied: fever"
    assert page.evaluate("navigator.clipboard.readText()") == summary
    page.evaluate("Object.defineProperty(navigator, 'clipboard', {})")  # as over plain HTTP
    page.get_by_role("button", name="Copy summary").click()
    expect(page.locator("#by-hand:focus")).to_have_value(summary)
    Held(page, GLANCES)
    say(page, "I have a rash")
    expect(page.get_by_role("button", name="Copy summary")).to_be_disabled()


def test_a_message_is_corrected_or_removed_in_place(chat):
    chat.on("dialog", lambda question: question.accept())
    say(chat, "I have a rash", "Doctor")
    expect(chat.locator("#composer").get_by_role("radio", name="Patient")).to_be_checked()
    say(chat, "I have acne.")
    settled(chat).get_by_role("button", name="Edit message 1").click()
    chat.get_by_label("Corrected text").fill("I have eczema.")
    chat.locator("#messages").get_by_role("radio", name="Patient").check()
    row(chat, "Made-up example 1").click()
    row(chat, "Conversation 1").click()
    chat.get_by_role("button", name="Save").click()
    expect(marks(chat)).to_have_text(["eczema", "acne"])
    chat.get_by_role("button", name="Edit message 1").click()
    chat.get_by_role("button", name="Remove").click()
    expect(chat.locator("#findings b")).to_have_text(["acne"])
    expect(marks(chat)).to_have_text(["acne"])


def test_nothing_typed_is_lost_without_a_warning_or_stored(chat):
    warnings = []
    chat.on("dialog", lambda question: (warnings.append(question.type), question.dismiss()))
    chat.keyboard.type("I have a cough")
    row(chat, "Made-up example 1").click()
    expect(box(chat)).to_be_empty()
    chat.get_by_role("link", name="Doctor’s chat").click()
    with chat.context.expect_page() as reader:
        chat.get_by_role("link", name="Patient’s reader").click()
    expect(reader.value).to_have_url(re.compile("/reader$"))
    reader.value.close()
    with chat.expect_event("dialog"):
        chat.evaluate("setTimeout(() => location.reload())")
    row(chat, "Conversation 1").click()
    chat.get_by_role("button", name="Close this conversation").click()
    assert warnings == ["beforeunload", "confirm"]
    expect(box(chat)).to_have_value("I have a cough")
    assert chat.context.storage_state(indexed_db=True) == {"cookies": [], "origins": []}
    assert chat.evaluate("[sessionStorage.length, history.state, location.hash]") == [0, None, ""]


def test_the_emphasised_words_alone_are_true(chat):
    say(chat, "Patient: no rash. I take ramipril\nDoctor: Any back pain?\nPatient: no")
    settled(chat).get_by_label("Skim").check()
    assert emphasised(chat) == [
        *("no", "rash: denied", "ramipril"),
        *("back pain: denied", "no: to back pain"),
    ]
    chat.get_by_text("Marks", exact=True).click()
    chat.get_by_label("Problem", exact=True).uncheck()
    assert emphasised(chat) == ["ramipril"]
    expect(line(chat, "Denied")).to_contain_text("rash")
    chat.get_by_role("button", name="Show all").click()
    assert len(emphasised(chat)) == 5


def test_the_allergy_badge_is_for_an_allergy(chat):
    badge = row(chat).get_by_text("Allergy", exact=True)
    for text, role in (("I have a cough. NKDA", "Patient"), ("Any allergy to latex?", "Doctor")):
        say(chat, text, role)
        settled(chat)
        expect(badge).to_have_count(0)
    say(chat, "I am allergic to penicillin")
    expect(badge).to_be_visible()


def test_print_and_the_patient_s_view_show_no_other_patient(chat, check_accessible):
    say(chat, URGENT)
    say(chat, "Any dyspnea?", "Doctor")
    settled(chat).emulate_media(media="print")
    printed = chat.locator("body").inner_text()
    assert "Read first" in printed
    assert "Conversation 1" in printed
    assert not re.search("Made-up|headache|ankle", printed)

    chat.emulate_media(media="screen")
    chat.get_by_label("As the patient sees it").check()
    drop(chat, "messages.csv", INBOX)
    chat.get_by_role("button", name="dyspnea", exact=True).click()
    expect(chat.get_by_role("dialog")).to_contain_text("breath")
    expect(chat.get_by_text("model-written")).to_be_visible()
    expect(chat.locator("mark, #files > *")).to_have_count(0)
    check_accessible(chat)
    for media in ("screen", "print"):
        chat.emulate_media(media=media)
        assert not re.search("Made-up|headache|Read first|alert", chat.locator("body").inner_text())


@pytest.mark.parametrize("size", [{"width": 1366, "height": 480}, {"width": 800, "height": 640}])
def test_another_conversation_opens_at_the_top(new_page, server, size):
    page = new_chat(new_page(viewport=size), server)
    row(page, "Made-up example 1").click()
    page.locator(".item").last.evaluate("(item) => item.click()")
    scrolling = page.locator("#glance, #panes, #thread")
    scrolling.evaluate_all("(all) => all.forEach((each) => (each.scrollTop = 999))")
    positions = "(all) => all.map((each) => each.scrollTop)"
    assert any(scrolling.evaluate_all(positions))
    row(page, "Made-up example 4").click()
    assert not any(scrolling.evaluate_all(positions))


def test_an_outage_loses_nothing_and_ends_by_itself(chat, check_accessible):
    say(chat, MESSAGE)
    settled(chat).route("**/v1/**", lambda route: route.fulfill(status=502, body="Bad gateway"))
    row(chat, "Made-up example 2").click()
    say(chat, "He has a rash")
    row(chat, "Conversation 1").click()
    say(chat, "I have a cough")
    chat.get_by_label("Skim").check()
    chat.get_by_text("Marks", exact=True).click()
    chat.get_by_label("Sensitivity").fill("-2")
    expect(chat.locator("#caveats")).to_contain_text(re.compile("1 message not analysed.*trying"))
    expect(chat.locator("#messages [state=failed]")).to_contain_text("Not analysed.")
    expect(chat.locator("#messages [state=failed] .skimmable")).to_have_count(0)
    expect(chat.locator("#chats .badge", has_text="Incomplete")).to_have_count(2)
    expect(chat.locator("#findings b")).to_have_text(["headache", "fever"])
    expect(marks(chat)).to_have_text(["headache", "fever"])
    check_accessible(chat)

    with chat.expect_response(lambda it: it.ok and '"threshold":0' in it.request.post_data):
        chat.unroute("**/v1/**")
    expect(line(chat, "Problems")).to_contain_text("cough")
    expect(chat.get_by_text("Incomplete")).to_have_count(0)


def test_a_conversation_that_is_refused_holds_up_no_other(chat):
    def refuse_one(route):
        if "cough" not in route.request.post_data:
            return route.fallback()
        return route.fulfill(status=413, json={"error": "too long"})

    chat.route(f"**/{GLANCES}", refuse_one)
    choose(chat, "three.csv", "id,message\nB1,I have a rash\nB2,I have a cough\nB3,I have a fever")
    expect(row(chat, "B3").locator(".line")).to_have_text("fever", timeout=60_000)
    row(chat, "B2").click()
    expect(chat.locator("#caveats")).to_contain_text("too long")
    chat.unroute(f"**/{GLANCES}")
    chat.get_by_role("button", name="Try now").click()
    expect(line(chat, "Problems")).to_contain_text("cough")


def test_a_late_reply_is_not_applied_to_a_changed_draft(chat):
    held = Held(chat, "conversation")
    for number, text in enumerate(("I have a fever", "I have no fever")):
        box(chat).fill(text)
        assert held[number].request.post_data_json["text"] == text
    held.answer(0)
    expect(chat.locator("#preview")).to_contain_text("Not analysed yet")
    held.answer(1)
    expect(chat.locator("#preview mark")).to_have_attribute("data-status", "absent")


def test_a_reply_that_is_late_or_about_another_text_is_not_used(chat):
    held = Held(chat, GLANCES)
    say(chat, "I have a headache")
    assert held[0]
    chat.get_by_role("button", name="New conversation").click()
    assert held[1]
    say(chat, "I have no fever")
    other = {"conversations": [[{"role": "patient", "text": "I have a fever"}]], "view": True}
    held[2].fulfill(response=held[2].fetch(post_data=other))
    held.answer(0)
    expect(chat.locator("#caveats")).to_contain_text("could not be used")
    expect(chat.locator(".item, #messages mark")).to_have_count(0)


def test_a_reply_that_never_comes_is_a_failure(chat):
    chat.clock.install()
    chat.route(f"**/{GLANCES}", lambda _: None)
    with chat.expect_request(f"**/{GLANCES}"):
        say(chat, MESSAGE)
    chat.clock.fast_forward(25_000)
    expect(chat.locator("#caveats")).to_contain_text("did not answer in time")


def test_markup_shows_as_text(chat):
    chat.get_by_label("Name of this conversation").fill(MARKUP)
    for role in ("Patient", "Doctor"):
        say(chat, MARKUP, role)
    settled(chat).locator(".item:visible").first.click()
    for _ in ("as the doctor", "as the patient"):
        expect(chat.locator("#messages li")).to_contain_text(["<script>"] * 2)
        expect(chat.locator("main :is(img, script), #messages img")).to_have_count(0)
        chat.get_by_label("As the patient sees it").click()
    assert chat.evaluate("window.ran") is None


def test_on_a_phone_the_chosen_conversation_and_its_box_stay_in_view(new_page, server):
    page = new_chat(new_page(viewport=PHONE), server)
    box(page).fill("I have a cough.\n" * 60)
    expect(marks(page, "#preview").first).to_be_attached()
    for control in (box(page), page.get_by_role("button", name="Add message")):
        expect(control).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Back to the inbox").click()
    expect(row(page, "Conversation 1")).to_be_in_viewport()
    row(page, "Made-up example 4").click()
    name = page.get_by_role("heading", name="At a glance: Made-up example 4")
    expect(name).to_be_in_viewport(ratio=1)
    expect(line(page, "Read first")).to_be_in_viewport()


def test_closing_every_conversation_leaves_a_way_on(chat, check_accessible):
    for _ in range(chat.locator("#chats li").count()):
        chat.get_by_role("button", name="Close this conversation").click()
    expect(chat.get_by_text("No conversations")).to_be_visible()
    check_accessible(chat)
    chat.get_by_role("button", name="Show the made-up examples").click()
    expect(chat.locator("#chats li")).to_have_count(4)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1366), ("dark", 1366), ("light", 320)])
def test_it_is_accessible(new_page, server, check_accessible, scheme, width):
    page = new_page(color_scheme=scheme, viewport={"width": width, "height": 900})
    page.goto(server.url)
    check_accessible(settled(page))
    row(page, "Made-up example 4").click()
    page.get_by_label("Skim").check()
    page.get_by_text("Marks", exact=True).click()
    page.get_by_label("Time", exact=True).uncheck()
    page.locator(".item").first.click()
    page.get_by_role("button", name="Edit message 3").click()
    check_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") == width
