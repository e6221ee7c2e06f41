"""A real server and a headless Chromium, for the tests of the service and of every page."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]


class Server:
    """`medlens serve` on a free port. `url` ends without a slash."""

    def __init__(self, folder, *arguments, **environment):
        self.temporary, self._log = folder / "tmp", folder / "log"
        self.temporary.mkdir()
        inherited = {name: value for name, value in os.environ.items() if name != "MEDLENS_TOKEN"}
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "medlens", "serve", "--port", "0", *map(str, arguments)],
                env=inherited | {"TMPDIR": str(self.temporary)} | environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        address = re.search(r"(http://\S+)/$", self.process.stdout.readline())
        assert address, self.log
        self.url = address[1]

    @property
    def log(self):
        return self._log.read_text()

    def stop(self):
        """Returns the rest of what it printed, on either stream."""
        self.process.terminate()
        printed, _ = self.process.communicate(timeout=30)
        return printed + self.log


@pytest.fixture
def serve(tmp_path_factory):
    """Starts servers for one test: `serve("--workspace", folder, MEDLENS_TOKEN="...")`."""
    with ExitStack() as servers:

        def start(*arguments, **environment):
            server = Server(tmp_path_factory.mktemp("server"), *arguments, **environment)
            servers.callback(lambda: server.process.stdout.closed or server.stop())
            return server

        yield start


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server with the default settings."""
    running = Server(tmp_path_factory.mktemp("server"))
    yield running
    running.stop()


@pytest.fixture(scope="session")
def find_program():
    """Finds a program by one of its names. If there is none, apt installs the first."""

    def find(*names):
        path = os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
        return next(filter(None, (shutil.which(name, path=path) for name in names)), None)

    def find_or_install(*names):
        if not find(*names) and shutil.which("apt-get"):
            apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "-n", "apt-get"]
            subprocess.run([*apt, "update", "-qq"], check=False)
            install = ["install", "-y", "-qq", "--no-install-recommends", names[0]]
            subprocess.run([*apt, *install], check=False)
        assert find(*names), f"this test needs {' or '.join(names)} on PATH"
        return Path(find(*names))

    return find_or_install


# Not for the session: Playwright's event loop would be in the way of other tests' own.
@pytest.fixture(scope="module")
def browser(find_program):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=20_000)
    program = find_program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(browser):
    """Opens pages with Playwright's context options. A script error or a breach of the content
    security policy on any of them fails the test."""
    faults = []
    with ExitStack() as contexts:

        def open_page(**options):
            page = contexts.enter_context(browser.new_context(**options)).new_page()
            page.on("pageerror", lambda error: faults.append(error.stack or error.message))
            page.on("console", lambda said: "Security" in said.text and faults.append(said.text))
            return page

        yield open_page
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="session")
def check_accessible():
    """Asserts that axe-core finds no violation on a page as it now stands."""
    from axe_playwright_python.sync_playwright import Axe

    def check(page):
        # To preload stylesheets, axe would itself breach the content security policy.
        options = {"runOnly": WCAG_22_AA, "resultTypes": ["violations"], "preload": False}
        results = Axe().run(page, options=options)
        assert not results.violations_count, results.generate_report()

    return check
