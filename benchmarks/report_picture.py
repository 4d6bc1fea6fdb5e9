"""Redraw docs/report.png: the top of the report on examples/texts, with the bundled model.

python benchmarks/report_picture.py

It needs Chromium on PATH, the `dev` extra, and a font with Persian letters.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from common import ROOT, run
from playwright.sync_api import sync_playwright

WIDTH = 1280
SENTENCES = 2


def main() -> None:
    with TemporaryDirectory() as folder:
        out = Path(folder, "examples")
        run("annotate", ROOT / "examples/texts", "-o", out)
        run("report", out, "-o", report := Path(folder, "report.html"))
        html = report.read_text("utf-8")
    chromium = shutil.which("chromium")
    with sync_playwright() as driver, driver.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page(viewport={"width": WIDTH, "height": 100}, offline=True)
        page.set_content(html)
        bottom = page.locator(".sentence").nth(SENTENCES).bounding_box()["y"]
        top = {"x": 0, "y": 0, "width": WIDTH, "height": bottom}
        page.screenshot(path=ROOT / "docs/report.png", clip=top, full_page=True)


if __name__ == "__main__":
    main()
