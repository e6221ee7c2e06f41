"""Both pages in Firefox ESR. Playwright cannot drive that build, so this speaks WebDriver BiDi."""

import json
import re
import subprocess
from itertools import count

import pytest
from websockets.sync.client import connect

PATIENCE = 120  # seconds
# Waits for the first element that matches, looking inside <medlens-text> too.
FIND = """async (selector, text) => {
  for (;;) {
    const elements = [...document.querySelectorAll("medlens-text")];
    const roots = [document, ...elements.map((each) => each.shadowRoot)];
    const all = roots.flatMap((root) => [...(root?.querySelectorAll(selector) ?? [])]);
    const found = all.find((each) => each.checkVisibility() && each.textContent.includes(text));
    if (found) return found.scrollIntoView({ block: "nearest" }), found;
    await new Promise((done) => setTimeout(done, 50));
  }
}"""


class Firefox:
    def __init__(self, socket):
        self._socket, self._numbers, self.errors = socket, count(), []
        self._ask("session.new", capabilities={})
        self._ask("session.subscribe", events=["log.entryAdded"])
        self._tab = self._ask("browsingContext.create", type="tab")["context"]

    def _ask(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (said := json.loads(self._socket.recv(PATIENCE))).get("id") != number:
            if said["params"].get("level") == "error":
                self.errors.append(said["params"]["text"])
        assert said["type"] == "success", said
        return said["result"]

    def _act(self, kind, *actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._ask("input.performActions", context=self._tab, actions=[source])

    def go(self, url):
        self._ask("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def find(self, selector, text=""):
        found = self._ask(
            "script.callFunction",
            functionDeclaration=FIND,
            arguments=[{"type": "string", "value": each} for each in (selector, text)],
            target={"context": self._tab},
            awaitPromise=True,
        )
        assert found["type"] == "success", found
        return {"sharedId": found["result"]["sharedId"]}

    def click(self, selector, text=""):
        origin = {"type": "element", "element": self.find(selector, text)}
        presses = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._act("pointer", {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}, *presses)

    def type(self, text):
        strokes = ({"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp"))
        self._act("key", *strokes)


@pytest.fixture(scope="module")
def firefox(find_program, tmp_path_factory):
    profile = tmp_path_factory.mktemp("firefox")
    options = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    command = [find_program("firefox-esr", "firefox"), *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(filter(None, (re.search(r"ws://\S+", each) for each in process.stderr)))
            with connect(f"{address[0]}/session", proxy=None, open_timeout=PATIENCE) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_the_reader_explains_a_word(firefox, server):
    firefox.go(f"{server.url}/reader")
    firefox.click("button", "Discharge summary")
    firefox.click(".term", "dyspnea")
    firefox.find(":popover-open", "breath")
    assert not firefox.errors


def test_the_doctor_s_page_sums_up_a_message(firefox, server):
    enter = "\ue007"
    firefox.go(server.url)
    firefox.find("#findings .item")
    firefox.click("#new")
    firefox.type(f"I have eczema but no rash{enter}")
    firefox.find("#chats [aria-current=true]", "eczema")
    firefox.find("mark[data-status=absent]", "rash")
    firefox.click("[data-heading=Problems] .item", "eczema")
    firefox.click(".source button", "I have eczema")
    firefox.find("mark:focus", "eczema")
    assert not firefox.errors
