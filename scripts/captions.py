"""Captions drawn on pictures: memes, posters, banners and screenshots of messages."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageFont, ImageOps

from core import Picture, Post, read_posts
from core.data.pictures import picture_bytes
from core.words import LABELS

from . import public

FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
FACES = ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif", "DejaVuSerif-BoldItalic", "DejaVuSansMono", "STIXGeneralBol")
STYLES = ("meme", "banner", "overlay", "poster", "message")
SIZES = ((640, 480), (600, 600), (800, 450), (480, 720))


def _colours(rng: np.random.Generator) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """A light colour and a dark one, in either order."""
    light, dark = tuple(rng.integers(200, 256, 3).tolist()), tuple(rng.integers(0, 70, 3).tolist())
    return (light, dark) if rng.random() < 0.5 else (dark, light)


def captioned(text: str, photo: Picture, style: str, rng: np.random.Generator) -> Picture:
    """`text` in one of STYLES, in a random font, size and place. A poster and a message do not show `photo`."""
    width, height = SIZES[rng.integers(len(SIZES))]
    ink, paper = _colours(rng)
    picture = Image.new("RGB", (width, height), paper)
    if style not in ("poster", "message"):
        picture = ImageOps.fit(photo.open(max(width, height)), (width, height))
    if style == "meme" or rng.random() < 0.25:
        text = text.upper()
    size = round(width * (rng.uniform(0.03, 0.045) if style == "message" else rng.uniform(0.04, 0.085)))
    font = ImageFont.truetype(FONTS / f"{rng.choice(FACES)}.ttf", size)
    lines = textwrap.fill(text, max(8, int(0.8 * width * len(text) / font.getlength(text))))
    draw = ImageDraw.Draw(picture)
    tall = draw.multiline_textbbox((0, 0), lines, font)[3] + size
    top = (height - tall) * (rng.choice([0, 1]) if style in ("meme", "banner") else rng.uniform(0.1, 0.9))
    outline = 0
    if style == "banner":
        draw.rectangle((0, top, width, top + tall), paper)
    elif style == "message":
        draw.rounded_rectangle((0.03 * width, top, 0.97 * width, top + tall), size // 2, outline=ink)
    elif style == "meme":
        ink, paper, outline = (255, 255, 255), (0, 0, 0), max(2, size // 14)
    elif style == "overlay":
        outline = max(1, size // 25)
    centre = (width / 2, top + tall / 2)
    draw.multiline_text(centre, lines, ink, font, "mm", align="center", stroke_width=outline, stroke_fill=paper)
    return Picture.of(picture_bytes(picture, "JPEG"))


def caption_posts(texts: Sequence[str], photos: Sequence[Picture], seed: int) -> list[Post]:
    """Each text as a picture alone. The STYLES take turns, and the photo is any of `photos`, whatever its mood."""
    posts = []
    for number, text in enumerate(texts):
        rng = np.random.default_rng([seed, number])
        photo = photos[int(rng.integers(len(photos)))]
        posts.append(Post(str(number), image=captioned(text, photo, STYLES[number % len(STYLES)], rng)))
    return posts


def peoples_captions(data: Path, part: str, count: int) -> pd.DataFrame:
    """About `count` texts that people labelled, equally many of each `label`, each drawn as a `post`.

    Three raters in four agree on each. Where too few have several raters, English tweets fill up.
    """
    texts = public.texts(data)
    texts = texts[(texts["part"] == part) & (texts[public.SHARES].max(axis=1) >= 0.75) & fits(texts["text"])]
    texts = pd.concat(texts[texts["set"] == name] for name in ("rated tweets", "products", "english"))
    texts = texts.groupby("label").head(count // len(LABELS))
    photos = [post.image for post in read_posts(data / "public" / "oasis.csv").posts() if post.image]
    return texts.assign(post=np.array(caption_posts(texts["text"].tolist(), photos, seed=1)))


def fits(texts: pd.Series[str]) -> pd.Series[bool]:
    """Which texts could be a caption: short, in Latin letters, and without handles, links or placeholders."""
    return texts.str.fullmatch(r"[A-Za-z\u00c0-\u00ff0-9 ,.!?'%:-]{4,90}")
