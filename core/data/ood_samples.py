"""Out-of-distribution samples: texts and pictures that say nothing, from which a model learns to have no opinion."""

import string

import numpy as np
from PIL import Image, ImageFilter

from .noise import generator
from .pictures import WORKING_SIDE
from .posts import Picture

KEY_ROWS = ("qwertyuiop", "asdfghjkl;", "zxcvbnm,.")
ALPHABETS = (string.ascii_lowercase, string.ascii_letters + string.digits, string.punctuation + string.digits)
# Runic, Cherokee, Tifinagh, N'Ko, Vai and Gothic, for which the text encoders have no tokens.
UNKNOWN_SCRIPTS = (0x16A0, 0x13A0, 0x2D30, 0x07CA, 0xA500, 0x10330)
PLUMBING = ("@user", "https://example.org/a", "_", "...", "-", "RT @user:")


def _mashed(rng: np.random.Generator) -> str:
    row = rng.choice(KEY_ROWS)
    walk = rng.integers(len(row)) + rng.choice([1, 1, 1, -1, 2, -3], rng.integers(3, 11)).cumsum()
    return "".join(row[key % len(row)] for key in walk)


def _syllables(rng: np.random.Generator) -> str:
    onsets, codas = ["bl", "fr", "gl", "zn", "qu", "v", "sk", "w", "z", "pl"], ["rp", "x", "b", "ng", "", "z", "ff"]
    return "".join(
        rng.choice(onsets) + rng.choice(list("aeiou")) + rng.choice(codas) for _ in range(rng.integers(1, 3))
    )


def ood_text(number: int) -> str:
    """In turn: mashed keys, made-up words, random signs, random letters, an unknown script, and links or handles."""
    rng = generator("void text", number)  # the name is the seed
    script = [chr(letter) for letter in rng.choice(UNKNOWN_SCRIPTS) + np.arange(24)]
    alphabet, mark = list(rng.choice(ALPHABETS)), rng.choice(PLUMBING)
    makers = (
        lambda: _mashed(rng),
        lambda: _syllables(rng),
        lambda: "".join(rng.choice(alphabet, rng.integers(2, 12))),
        lambda: "".join(rng.choice(alphabet[:26], rng.integers(3, 9))),
        lambda: "".join(rng.choice(script, rng.integers(2, 8))),
        lambda: mark,
    )
    return " ".join(makers[number % len(makers)]() for _ in range(1 + rng.poisson(3) * (rng.random() < 0.8)))


def idle_keys(number: int) -> str:
    """In turn: a few keys of one row, again and again; one key held down; and groups of digits."""
    rng = generator("idle keys", number)
    row = str(rng.choice(KEY_ROWS))[:: rng.choice([1, 1, -1])]
    start = rng.integers(4)
    run, ending = row[start : start + rng.integers(4, 8)], str(rng.choice(["", "", "", "!!!", "?", "..."]))
    if number % 3 == 0:
        return str(rng.choice(["", " "])).join([run] * int(rng.integers(1, 4))) + ending
    if number % 3 == 1:
        return str(rng.choice(list("bcdfgjlpqstvw"))) * int(rng.integers(4, 9))
    return " ".join(str(rng.integers(1_000, 10 ** int(rng.integers(4, 9)))) for _ in range(rng.integers(2, 6)))


def ood_picture(number: int) -> Picture:
    """In turn: one grey, one colour, grey static, coloured static, a gradient and a haze."""
    rng, kind, side = generator("void picture", number), number % 6, WORKING_SIDE
    cells = int((1, 1, side // rng.choice([1, 1, 2, 4]), side // rng.choice([1, 1, 2, 4]), 2, 4)[kind])
    pixels = rng.integers(256, size=(cells, cells, 1 if kind in (0, 2) else 3), dtype=np.uint8)
    if kind == 0:
        pixels[:] = (0, 255, pixels.item())[min(number // 6, 2)]
    smooth = Image.Resampling.BILINEAR if kind > 3 else Image.Resampling.NEAREST
    picture = Image.fromarray(np.broadcast_to(pixels, (cells, cells, 3))).resize((side, side), smooth)
    return Picture.of(picture.filter(ImageFilter.GaussianBlur(20)) if kind == 5 else picture)
