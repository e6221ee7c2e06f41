"""Takes the pictures of the two pages: python recipes/screenshots.py

The pages use the Inter font where it is installed (Debian's fonts-inter), as it was for these.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def take(page: Page, url: str) -> None:
    page.goto(url)
    page.get_by_role("button", name="Made-up example 4").click()
    expect(page.locator("#tally")).not_to_contain_text("not analysed", timeout=60_000)
    page.mouse.move(0, 0)
    page.screenshot(path=IMAGES / "doctor.png")

    page.goto(url + "reader")
    page.get_by_role("button", name="Discharge summary").click()
    page.get_by_role("button", name="CABG").click()
    page.screenshot(path=IMAGES / "reader.png")


def main() -> None:
    command = [sys.executable, "-m", "medlens", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                size = {"width": 1400, "height": 900}
                take(browser.new_page(viewport=size, device_scale_factor=1.5), url)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
