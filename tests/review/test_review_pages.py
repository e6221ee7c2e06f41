import resource

import pytest
from playwright.sync_api import expect
from review_parts import answer, desk_of, highlight, workspace_of

from medlens import Document, Message
from medlens.cli import main
from medlens.review import in_place, records
from medlens.review.learning import learn
from medlens.review.records import Job

PHONE = {"viewport": {"width": 320, "height": 640}, "color_scheme": "dark", "has_touch": True}
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def served(tmp_path, serve):
    def start(*texts):
        workspace = workspace_of(tmp_path, *texts)
        return workspace, serve("--workspace", workspace.folder)

    return start


def begin(page, server, secret, job, blank=False):
    page.goto(f"{server.url}/review#key={secret}")
    page.get_by_role("link", name=job, exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(job)
    if blank:
        page.get_by_role("switch").uncheck()
    page.get_by_role("button", name="Start reviewing").click()
    expect(page.locator("#text :focus")).to_be_visible()


def second_window(page, server, secret):
    """One that never looks for changes by itself, so that it stays stale."""
    page.add_init_script("window.setInterval = () => {}")
    page.goto(f"{server.url}/review#key={secret}")
    expect(page.locator("#text :focus")).to_be_visible()


def word(page, text):
    return page.locator("#text").get_by_role("button", name=text, exact=True).first


def open_word(page, text):
    word(page, text).click()
    expect(page.locator("#tools:has([aria-busy=false]) h2")).to_have_text(text)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def stored(page, workspace, job):
    """The first document's answers, once the page says that they are saved."""
    expect(page.locator("#saving")).to_have_text("Saved")
    with workspace.reading() as db:
        text = next(records.documents(db)).text
        (review,) = records.reviews(db, "document = 1 AND job = ?", job)
    spans = [(text[start:end], *rest) for start, end, *rest in review.spans]
    return spans + [(text[slice(*place[:2])], *choice) for place, choice in review.choices]


def test_the_whole_loop(tmp_path, serve, new_page, capsys, check_accessible):
    def review(verb, *arguments):
        assert main(["review", verb, str(tmp_path / "workspace"), *map(str, arguments)]) == 0
        return capsys.readouterr().out.strip()

    (note := tmp_path / "note.txt").write_text("Admitted with zorbitis and dyspnea.")
    review("add", note)
    server = serve("--workspace", tmp_path / "workspace")

    def reader_shows():
        page = new_page()
        page.goto(f"{server.url}/reader")
        page.wait_for_selector("#examples button")
        page.locator("#pasted").fill("The zorbitis is better.")
        page.locator("#entry .primary").click()
        page.locator(".term, .word").get_by_text("zorbitis", exact=True).click()
        return page.locator(".meaning")

    for name, wording in (("A", "a sore zorb"), ("B", "zorb trouble")):
        page = new_page()
        begin(page, server, review("invite", name).partition("#key=")[2], "Lay words")
        expect(page.locator(".gloss")).to_have_count(0)
        open_word(page, "dyspnea")
        page.locator(".option").first.click()
        open_word(page, "zorbitis")
        page.get_by_label("Your own wording").fill(wording)
        page.get_by_role("button", name="Finish").click()
        expect(page.get_by_text("Nothing is waiting")).to_be_visible()

    lead = new_page()
    lead.goto(review("invite", "Lead", "--lead", "--url", server.url))
    expect(lead.get_by_role("region", name="Lay words").locator(".figure")).to_have_text("1.00")
    review("learn")
    expect(reader_shows()).not_to_contain_text("sore")
    lead.get_by_role("button", name="a sore zorb").click()
    expect(lead.get_by_text("Approved", exact=True)).to_be_visible()
    check_accessible(lead)
    assert "Glossary: put in place" in review("learn")
    expect(reader_shows()).to_contain_text("a sore zorb")
    assert "zorb" not in server.stop()


def test_highlights_by_keyboard_and_by_dragging(served, page, check_accessible):
    messages = (
        Message("doctor", "What is it?"),
        Message("patient", f"😀 no sore throat for 3 days {MARKUP}"),
    )
    workspace, server = served(Document("chat", messages=messages))
    secret, asked = workspace.invite("A"), []
    page.on("request", lambda request: asked.append(request.url.partition("#")[0]))
    begin(page, server, secret, "Highlights", blank=True)
    expect(page.locator("#text")).to_contain_text(MARKUP)
    expect(page.locator("mark")).to_have_count(0)

    press(page, "ArrowRight", "ArrowRight", "Shift+ArrowRight", "1", "a")
    throat = ("sore throat", "problem", "absent")
    assert stored(page, workspace, Job.HIGHLIGHT) == [throat]
    word(page, "3").drag_to(word(page, "days"))
    page.get_by_role("button", name="time", exact=True).click()
    both = [throat, ("3 days", "time", "present")]
    assert stored(page, workspace, Job.HIGHLIGHT) == both
    check_accessible(page)

    word(page, "throat").click()
    press(page, "2")
    assert stored(page, workspace, Job.HIGHLIGHT)[0] == ("sore throat", "allergy", "absent")
    press(page, "Delete")
    assert stored(page, workspace, Job.HIGHLIGHT) == both[1:]
    press(page, "Control+z", "Control+z", "Control+z", "Control+Shift+z")
    assert stored(page, workspace, Job.HIGHLIGHT) == both
    page.get_by_role("button", name="Use the model’s spans").click()
    press(page, "Control+z")
    assert stored(page, workspace, Job.HIGHLIGHT) == both

    page.reload()
    expect(page.locator("mark")).to_have_count(2)
    with page.expect_popup() as popup:
        page.get_by_role("link", name="Guideline").click()
    expect(popup.value.get_by_role("heading", name="Close calls")).to_be_visible()
    check_accessible(popup.value)
    press(page, "Control+Enter")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert secret not in page.url + "".join(asked)


def test_lay_words_by_keyboard(served, page, check_accessible):
    workspace, server = served("Had syncope. Rheumatic mitral valve disease, moderate MS.")
    begin(page, server, workspace.invite("A"), "Lay words")

    def go(key, text):
        press(page, key)
        expect(page.locator("#tools:has([aria-busy=false]) h2")).to_have_text(text)

    go("Enter", "Had")
    press(page, "o")
    go("n", "syncope")
    second = page.locator(".option").nth(1).get_attribute("data-wording")
    press(page, "u", "2", "End")
    go("Enter", "MS")
    press(page, "t")
    page.keyboard.type(f"no {MARKUP} 1")
    press(page, "Enter")
    expect(page.get_by_label("Its meaning here")).to_be_focused()
    page.keyboard.type("mitral")
    check_accessible(page)
    press(page, "Shift+Tab", "Enter")
    answers = [
        ("Had", "original", None, ""),
        ("syncope", "candidate", second, ""),
        ("MS", "other", f"no {MARKUP} 1", "mitral stenosis"),
    ]
    assert stored(page, workspace, Job.EXPLAIN) == answers
    expect(page.locator(".gloss").last).to_have_text(f"no {MARKUP} 1")
    press(page, "Delete")
    assert stored(page, workspace, Job.EXPLAIN) == answers[:2]
    press(page, "Control+z")
    assert stored(page, workspace, Job.EXPLAIN) == answers

    press(page, "Home", "ArrowRight")
    go("Enter", "syncope")
    press(page, "u", "t")
    page.keyboard.type(second.upper())  # which is on the list
    press(page, "Enter")
    assert stored(page, workspace, Job.EXPLAIN) == answers
    press(page, "Control+z")
    assert stored(page, workspace, Job.EXPLAIN)[1] == ("syncope", "unknown", None, "")


def test_two_tabs_and_a_failed_save(served, new_page, check_accessible):
    workspace, server = served("one two three")
    secret, first, second = workspace.invite("A"), new_page(), new_page()
    begin(first, server, secret, "Highlights", blank=True)
    second_window(second, server, secret)
    press(first, "1")
    expect(first.locator("#saving")).to_have_text("Saved")
    press(second, "8")
    expect(second.get_by_role("alert")).to_contain_text("Not saved: this document was changed")
    expect(second.locator("mark small")).to_have_text("problem")
    press(second, "ArrowRight", "3")
    assert len(stored(second, workspace, Job.HIGHLIGHT)) == 2

    limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    expect(first.locator("mark")).to_have_count(2)  # it follows the other window unasked
    press(first, "End", "4", "u", "Control+Enter")
    expect(first.get_by_role("alert")).to_contain_text("Not saved: the disk is full")
    expect(first.locator("#saving")).to_have_text("Not saved")
    check_accessible(first)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
    expect(first.get_by_text("Nothing is waiting")).to_be_visible()
    assert stored(first, workspace, Job.HIGHLIGHT)[1:] == [
        ("two", "anatomy", "present"),
        ("three", "medication", "uncertain"),
    ]

    server.stop()
    press(second, "Delete")
    expect(second.get_by_role("alert")).to_contain_text("Not saved: the server cannot be reached")


def test_a_stale_window_undoes_nothing_that_the_other_saved(served, new_page):
    workspace, server = served("one two three")
    secret, first, second = workspace.invite("A"), new_page(), new_page()
    begin(first, server, secret, "Highlights", blank=True)
    press(first, "1")
    assert len(stored(first, workspace, Job.HIGHLIGHT)) == 1
    second_window(second, server, secret)
    press(first, "Delete")
    assert stored(first, workspace, Job.HIGHLIGHT) == []
    press(second, "a", "Delete")
    expect(second.get_by_role("alert")).to_contain_text("changed in another window")
    expect(second.locator("mark")).to_have_count(0)
    expect(second.locator("#saving")).to_have_text("Not saved")

    press(first, "Control+Enter")
    expect(first.get_by_text("Nothing is waiting")).to_be_visible()
    second.get_by_role("button", name="Skip").click()
    expect(second.locator("#state")).to_have_text("Finished")
    assert stored(first, workspace, Job.HIGHLIGHT) == []
    assert workspace.status()["jobs"]["highlight"]["finished"] == 1


def test_text_leaves_the_page_with_its_document_or_its_reviewer(served, page):
    workspace, server = served("quokka one", "quokka two")
    begin(page, server, workspace.invite("A"), "Highlights", blank=True)
    number, text = int(page.url.rpartition("/")[2]), page.locator("#text").text_content()
    workspace.delete([number])
    press(page, "1")
    expect(page.get_by_role("alert")).to_contain_text("was deleted")
    page.get_by_role("button", name="Start reviewing").click()
    expect(page.locator("#text")).to_contain_text("quokka")
    assert text not in page.locator("body").text_content()
    workspace.revoke("A")
    expect(page.get_by_text("This page needs your own link")).to_be_visible()
    assert "quokka" not in page.content()


def test_what_is_typed_is_saved_before_its_sense_and_whatever_the_latency(served, page):
    workspace, server = served("The MS here is zorbitis.")
    begin(page, server, workspace.invite("A"), "Lay words")
    held = []
    page.route("**/words/*", lambda route: held.append(route), times=1)
    word(page, "MS").click()
    page.keyboard.type("tno")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(page.get_by_label("Its meaning here")).to_be_visible()
    page.keyboard.type("t 1 out; ok")
    typed = ("MS", "other", "not 1 out, ok")
    assert stored(page, workspace, Job.EXPLAIN) == [(*typed, "")]

    page.reload()
    expect(page.locator(".gloss")).to_have_text("not 1 out, ok: which meaning?")
    press(page, "Control+Enter")
    expect(page.get_by_label("Its meaning here")).to_be_focused()
    page.get_by_label("Its meaning here").select_option("mitral stenosis")
    word(page, "zorbitis").click()
    page.keyboard.type("tsore")
    page.get_by_role("link", name="Highlights").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Highlights")
    assert stored(page, workspace, Job.EXPLAIN) == [
        (*typed, "mitral stenosis"),
        ("zorbitis", "other", "sore", ""),
    ]


def test_after_an_outage_the_page_shows_what_was_saved(served, page):
    workspace, server = served("one two three")
    begin(page, server, workspace.invite("A"), "Highlights", blank=True)
    page.route("**/spans", lambda route: route.abort())
    press(page, "1")
    expect(page.locator("#saving")).to_have_text("Not saved")
    for job in ("Lay words", "Highlights"):
        page.get_by_role("link", name=job).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(job)
    page.route("**/highlight/1", lambda route: route.abort(), times=1)
    page.unroute("**/spans")
    expect(page.locator("mark")).to_have_count(1)
    expect(page.get_by_role("alert")).to_be_empty()
    assert stored(page, workspace, Job.HIGHLIGHT) == [("one", "problem", "present")]


def test_shift_extends_a_span_on_either_side(served, page):
    workspace, server = served("a very sore left knee today")
    begin(page, server, workspace.invite("A"), "Highlights", blank=True)
    word(page, "sore").drag_to(word(page, "knee"))
    press(page, "1", "Shift+ArrowLeft")
    expect(page.locator(".chosen")).to_have_text("“very sore left knee”")
    word(page, "sore").click()
    press(page, "Shift+ArrowRight", "1")
    assert stored(page, workspace, Job.HIGHLIGHT)[0][0] == "sore left knee today"
    word(page, "a").click(modifiers=["Shift"])
    expect(page.locator(".chosen")).to_have_text("“a very sore left knee today”")


def test_a_reopened_document_reserves_no_other_and_opens_in_a_new_tab(served, page):
    workspace, server = served("one", "two", "three")
    highlight(workspace, "A", 1, "one")
    begin(page, server, workspace.invite("A", replace=True), "Highlights")
    in_progress = page.locator("#title").text_content()
    page.get_by_role("link", name="Document 1").click()
    expect(page.locator("#title")).to_have_text("Document 1")
    page.get_by_role("button", name="Finish").click()
    expect(page.locator("#title")).to_have_text(in_progress)
    expect(page.locator("#progress")).to_have_text("1 finished, 1 waiting")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Document 1").click(modifiers=["Control"])
    expect(opened.value.locator("#title")).to_have_text("Document 1")


def test_a_lead_approves_and_withdraws_wordings_together(served, page, check_accessible):
    workspace, server = served("Had syncope, dyspnea and edema.")
    answer(workspace, "A", 1, {"syncope": 0, "dyspnea": "puffing", "edema": "puffiness"})
    answer(workspace, "B", 1, {"edema": 0})
    page.goto(f"{server.url}/review#key={workspace.invite('Lead', lead=True)}")
    page.get_by_label("Select all shown").check()
    page.get_by_role("button", name="Approve 2 wordings").click()
    expect(page.get_by_text("Approved", exact=True)).to_have_count(2)
    learn(workspace)
    expect(page.get_by_text("Live", exact=True)).to_have_count(2)
    check_accessible(page)
    page.get_by_label("Select all shown").check()
    page.get_by_role("button", name="Withdraw 3 wordings").click()
    expect(page.get_by_text("Withdrawn", exact=True)).to_have_count(3)
    assert in_place(workspace.folder)[1] == []


def test_every_view_fits_a_phone_and_is_accessible(served, new_page, check_accessible):
    texts = ["No fever since last week, but syncope.", "It was last week."]
    workspace, server = served(*texts)
    highlight(workspace, "A", 1, "No [fever|problem|absent] since [last week|time]")
    highlight(workspace, "B", 1, "No [fever|problem|uncertain] since [last week|time]")
    highlight(workspace, "B", 2, "")
    answer(workspace, "A", 1, {"syncope": MARKUP})
    answer(workspace, "B", 1, {"syncope": 0})
    desk_of(workspace, "C").take(1)
    page = new_page(**PHONE)

    def check():
        check_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320

    page.goto(f"{server.url}/review")
    expect(page.get_by_text("This page needs your own link")).to_be_visible()
    check()
    begin(page, server, workspace.invite("C", replace=True), "Highlights")
    word(page, "since").tap()
    page.get_by_role("button", name="Add the word before").tap()
    expect(page.locator(".chosen")).to_contain_text("fever since")
    check()
    page.get_by_role("link", name="Lay words").click()
    expect(page.get_by_text("Choose any word")).to_be_visible()
    open_word(page, "syncope")
    check()
    page.goto(f"{server.url}/review#key={workspace.invite('Lead', lead=True)}")
    expect(page.get_by_role("button", name=MARKUP)).to_be_visible()
    expect(page.get_by_text("“last week”")).to_be_visible()
    check()
    page.goto(f"{server.url}/review/guideline")
    check()
