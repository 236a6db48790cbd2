"""Rebuilds the Noto fonts in assets/fonts from a folder that has them all, such as Debian's `fonts-noto-core`.

python -m scripts.fonts /usr/share/fonts/truetype/noto
"""

import sys
from pathlib import Path

from fontTools import subset

from core.figures.fonts import FOLDER

SCRIPTS = (
    *("Adlam", "Arabic", "Armenian", "Bengali", "CanadianAboriginal", "Cherokee", "Devanagari", "Ethiopic"),
    *("Georgian", "Gujarati", "Gurmukhi", "Hebrew", "Javanese", "Kannada", "Khmer", "Lao", "Malayalam", "MeeteiMayek"),
    *("Mongolian", "Myanmar", "NKo", "OlChiki", "Oriya", "Sinhala", "Syriac", "Tamil", "Telugu", "Thaana", "Thai"),
    *("Tifinagh", "Vai", "Yi"),
)
FILES = (
    "NotoSans-Regular.ttf",
    "NotoSans-Bold.ttf",
    "NotoSerifTibetan-Regular.ttf",
    *(f"NotoSans{script}-Regular.ttf" for script in SCRIPTS),
)


def copy_without_hinting(source: Path, target: Path) -> None:
    """Hinting is up to half of a file, and serves only small text on a screen."""
    subset.main(
        [str(source), f"--output-file={target}", "--unicodes=*", "--layout-features=*", "--name-IDs=*", "--no-hinting"]
    )


if __name__ == "__main__":
    for name in FILES:
        copy_without_hinting(Path(sys.argv[1]) / name, FOLDER / name)
