"""Rebuild the screenshots in docs/images: python -m scripts.screenshots. They show example posts only."""

import tempfile
from pathlib import Path

from .browser import ROOT, chromium, serving, settle

SHOTS = {
    "predict": ("?example=Mixed+signals", "light"),
    "polarity": ("Polarity?polarity=Matrix&beside=MVSA-Multiple+(shipped)", "light"),
    "calibration": ("Calibration", "dark"),
    "noise": ("Noise?picture_epsilon=6", "light"),
    "cases": ("Cases?cases=One+post&post=Grief&part=Evidence", "dark"),
    "compare": ("Compare", "light"),
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, serving(Path(home)) as address, chromium() as browser:
        for name, (path, theme) in SHOTS.items():
            page = browser.new_page(
                viewport={"width": 1280, "height": 720}, color_scheme="dark" if theme == "dark" else "light"
            )
            page.goto(f"{address}/{path}")
            settle(page)
            page.wait_for_timeout(1500)  # plotly draws after the script has ended
            page.screenshot(path=ROOT / "docs" / "images" / f"{name}.png")
