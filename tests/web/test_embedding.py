"""The examples of docs/embedding.md, behind a small portal with a cookie login."""

import html
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect
from web_samples import MARKUP, TOKEN

from medlens.web.app import STATIC

DOCS = (Path(__file__).parents[2] / "docs" / "embedding.md").read_text("utf-8")
ARGUMENTS = re.search(r"^medlens serve (.+)", DOCS, re.MULTILINE)[1].split()
WITH_ENDPOINT, WITH_RESULT = re.findall(r"```html\n(.+?)```", DOCS, re.DOTALL)
PAGE = '<!doctype html><html lang="en"><meta charset="utf-8"><title>P</title><main><h1>P</h1>'


class Portal(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/login":
            self.reply(303, {"Set-Cookie": "session=ok; HttpOnly", "Location": "/"})
        elif self.headers.get("Cookie") != "session=ok":
            self.reply(303, {"Location": "/sign-in"})
        elif self.path.startswith("/medlens/"):
            names = ("Content-Type", "X-File-Name")
            headers = {name: self.headers[name] for name in names if name in self.headers}
            if self.server.prefix:
                headers |= {"Host": "portal.example.org", "Authorization": f"Bearer {TOKEN}"}
            url = self.server.service + self.path.replace("/medlens", self.server.prefix, 1)
            answer = requests.request(self.command, url, data=body, headers=headers)
            self.reply(answer.status_code, answer.headers, answer.content)
        elif self.path.startswith("/assets/medlens/"):
            kind = "text/css" if self.path.endswith(".css") else "text/javascript"
            self.reply(200, {"Content-Type": kind}, (STATIC / Path(self.path).name).read_bytes())
        else:
            policy = "default-src 'none'; script-src 'self'; connect-src 'self'"
            headers = {"Content-Type": "text/html", "Content-Security-Policy": policy}
            self.reply(200, headers, (PAGE + self.server.content).encode())

    do_POST = do_GET

    def reply(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def portal():
    with ThreadingHTTPServer(("127.0.0.1", 0), Portal) as portal:
        portal.url = f"http://127.0.0.1:{portal.server_port}"
        portal.prefix = "/medlens"  # the service's own root path
        Thread(target=portal.serve_forever, args=[0.01], daemon=True).start()
        yield portal
        portal.shutdown()


def test_behind_a_login_the_token_never_reaches_the_browser(serve, portal, page, check_accessible):
    portal.service = f"http://{urlsplit(serve(*ARGUMENTS, MEDLENS_TOKEN=TOKEN).url).netloc}"
    portal.content = WITH_ENDPOINT
    seen = []
    page.on("response", lambda response: seen.append(response))
    page.goto(f"{portal.url}/login")
    expect(page.locator("mark[data-status=absent] > span")).to_have_text("fever")
    page.get_by_role("button", name="dyspnea").click()
    expect(page.get_by_role("dialog")).to_contain_text("breath")
    expect(page.get_by_text("model-written")).to_be_visible()
    check_accessible(page)
    for response in seen:
        assert response.url.startswith(portal.url)
        assert TOKEN not in f"{response.all_headers()}{response.request.all_headers()}"
        assert response.status != 200 or TOKEN not in response.text()

    page.goto(f"{portal.url}/medlens/")
    expect(page.locator("#findings button").first).to_be_visible()
    page.get_by_role("link", name="Patient’s reader").click()
    page.wait_for_selector("#examples button")
    page.context.clear_cookies()
    page.get_by_role("button", name="Scan report").click()
    expect(page.get_by_role("status")).to_contain_text("You are not signed in")

    # The service itself wants the token, with or without the prefix.
    for path in ("/medlens/v1/explain", "/v1/explain"):
        url, bearer = portal.service + path, {"Authorization": f"Bearer {TOKEN}"}
        assert requests.post(url, json={"text": ""}).status_code == 401
        assert requests.post(url, json={"text": ""}, headers=bearer).ok
    assert requests.get(f"{portal.service}/static/medlens.js").ok


@pytest.mark.parametrize("offsets", ["codepoints", "utf16"])
def test_a_fetched_result_is_shown_with_no_request(server, portal, page, offsets):
    text = f"😀😀 dyspnea {MARKUP}"
    asked = {"text": text, "view": True, "offsets": offsets}
    reply = requests.post(f"{server.url}/v1/explain", json=asked).text
    portal.content = WITH_RESULT.replace("{{ reply }}", html.escape(reply))
    methods = set()
    page.on("request", lambda request: methods.add(request.method))
    page.goto(f"{portal.url}/login")
    page.get_by_role("button", name="dyspnea", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("breath")
    assert page.locator(".text").inner_text() == text
    assert methods == {"GET"}


def test_text_is_not_sent_to_another_origin(server, portal, new_page):
    page = new_page(bypass_csp=True)
    script = WITH_RESULT.partition("\n")[0]
    portal.content = f'{script}<medlens-text endpoint="{server.url}">no fever</medlens-text>'
    answers = []
    page.on("response", lambda response: answers.append(response.url))
    page.goto(f"{portal.url}/login")
    expect(page.get_by_role("alert")).to_contain_text("Not analysed")
    assert not [url for url in answers if url.startswith(server.url)]


@pytest.fixture
def embed(server, portal, page):
    """Shows some markup on a page of the portal."""

    def show(markup):
        portal.service, portal.prefix = server.url, ""
        portal.content = WITH_RESULT.partition("\n")[0] + markup
        page.goto(f"{portal.url}/login")
        page.wait_for_selector("medlens-text[state]", state="attached")
        return page

    return show


def with_reply(server, route, **asked):
    reply = requests.post(f"{server.url}/v1/{route}", json=asked | {"view": True}).text
    return f'<medlens-text result="{html.escape(reply)}"></medlens-text>'


def test_markup_among_the_children_does_not_join_words_or_numbers(embed):
    expected = {
        "Take 1<br>2 tablets": "Take 1\n2 tablets",
        "<p>Take 1</p> <p>2 tablets</p>": "Take 1\n2 tablets",
        "<ul><li>1<li>2</ul>3": "1\n2\n3",
        "<table><tr><td>Warfarin<td>1<td>5<tr><td>INR</table>": "Warfarin | 1 | 5\nINR",
        "4 x 10<sup>9</sup>, 2<sup>nd</sup>, 1<sup>1/2</sup>": "4 x 10^9, 2nd, 1 1/2",
        "Take <del>1</del>2 <b>tab</b>lets<i hidden>3</i><!-- 4 -->": "Take [struck out]2 tablets",
    }
    page = embed("".join(f"<medlens-text>{markup}</medlens-text>" for markup in expected))
    assert page.locator(".text").all_text_contents() == list(expected.values())


@pytest.mark.parametrize("job", ["highlight", "explain"])
def test_changed_children_replace_the_text(embed, job):
    page = embed(f'<medlens-text job="{job}" endpoint="/medlens/">I have a cough</medlens-text>')
    element = page.locator("medlens-text")
    for change, word in (("textContent", "dyspnea"), ("firstChild.data", "edema")):
        element.evaluate(f"(element) => {{ element.{change} = 'I have {word}'; }}")
        expect(page.locator("mark, .term")).to_have_text([word])
        expect(page.locator(".text")).not_to_contain_text("cough")


def test_a_missing_or_broken_result_leaves_the_text_plain(embed):
    results = ["", " ", "null", "{broken", "3", '{"error": "no"}', '{"messages": 1, "view": {}}']
    page = embed(
        "".join(f'<medlens-text result="{html.escape(r)}">no fever</medlens-text>' for r in results)
    )
    expect(page.locator(".text")).to_have_text(["no fever"] * len(results))
    expect(page.get_by_text("Not analysed")).to_have_count(len(results))


def test_a_conversation_s_reply_shows_its_summary_and_messages(server, embed):
    transcript = "Patient: 😀 I have a cough\nDoctor: Any fever?\nPatient: no"
    page = embed(with_reply(server, "conversation", text=transcript, offsets="utf16"))
    expect(page.locator(".summary")).to_contain_text("Denied: fever")
    expect(page.locator(".role")).to_have_text(["patient", "doctor", "patient"])
    expect(page.locator("mark").first).to_have_text("cough")


def test_it_is_legible_on_a_dark_page_that_declares_no_scheme(server, embed, check_accessible):
    message = with_reply(server, "highlight", text="No fever. A cough for 3 days. Could it be flu?")
    note = with_reply(server, "explain", text="Denies dyspnea.")
    page = embed(message + message.replace(" ", " skim ", 1) + note.replace(" ", " meanings ", 1))
    page.evaluate("Object.assign(document.body.style, {color: '#eee', background: '#111'})")
    denied = page.locator("mark[data-status=absent] > span")
    for each in denied.all():
        expect(each).to_have_css("color", "rgb(238, 238, 238)")
    assert denied.count() == 2
    check_accessible(page)
