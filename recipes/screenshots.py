"""Takes the pictures of the two pages: python recipes/screenshots.py

The pages use the Inter font where it is installed (Debian's fonts-inter), as it was for these.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

IMAGES = Path(__file__).parents[1] / "docs" / "images"
LETTER = """
<style>
  body { margin: 14mm 18mm; font: 12.5pt/1.5 serif; }
  h1, h2 { margin: 0.6em 0 0.1em; font-size: 1.1em; }
  table { width: 100%; border-collapse: collapse; }
  th, td { padding: 2px 8px; border: 1px solid; text-align: left; }
</style>
<h1>Example General Hospital: discharge letter</h1>
Admitted with dyspnea on exertion and bilateral edema. History of atrial fibrillation, s/p CABG.
Chest X-ray showed a small pleural effusion, with no evidence of pneumothorax.
<h2>Medicines</h2>
Furosemide 40 mg p.o. daily<br>Metoprolol 25 mg p.o. b.i.d.
<h2>Results</h2>
<table>
  <tr><th>Test<th>Result<th>Flag<th>Reference range<th>Units
  <tr><td>Hemoglobin<td>10.4<td>L<td>12.0-15.5<td>g/dL
  <tr><td>Potassium<td>4.2<td><td>3.5-5.1<td>mmol/L
  <tr><td>Creatinine<td>1.0<td><td>0.6-1.1<td>mg/dL
</table>
"""


def take(page: Page, url: str) -> None:
    page.goto(url)
    page.get_by_role("button", name="Made-up example 4").click()
    expect(page.locator("#tally")).not_to_contain_text("not analysed", timeout=60_000)
    page.mouse.move(0, 0)
    page.screenshot(path=IMAGES / "doctor.png")

    page.goto("about:blank")
    page.set_content(LETTER)
    letter = {"name": "Discharge letter.pdf", "mimeType": "application/pdf", "buffer": page.pdf()}
    page.goto(url + "reader")
    page.set_input_files("#file", letter)
    page.locator(".words .reading").first.click()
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
