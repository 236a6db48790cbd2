"""The behavioural suite. Its sentences are model-labelled, and nothing is trained or chosen on them."""

import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageEnhance

from core import Picture, Post, Predictor
from core.data.noise import PICTURE_DAMAGE, STRONGEST, TEXT_DAMAGE, generator, with_picture_damage, with_text_damage

FILLINGS = {
    "name": ("Fatima", "John", "Chen", "DeShawn", "Ingrid", "Raj"),
    "place": ("Paris", "Lagos", "Texas", "Syria", "Tokyo", "Moscow"),
    "they": ("he", "she") * 3,
    "link": ("https://example.org/a", "www.example.com/sad", "https://example.net/love", "", "http://t.co/x", ""),
}
LINKS = ("https://example.org/page", "http://t.co/Ab12", "www.example.com", "@someone https://example.org")
# Words in Cherokee, Inuktitut, Tibetan, Thaana, Syriac and Mongolian, of which training shows only the first script.
UNKNOWN_SCRIPTS = ("ᎣᏏᏲ ᏙᎯᏧ", "ᖁᔭᓐᓇᒦᒃ", "བཀྲ་ཤིས་བདེ་ལེགས།", "ޝުކުރިއްޔާ", "ܫܠܡܐ ܥܠܡܐ", "ᠮᠣᠩᠭᠣᠯ ᠪᠢᠴᠢᠭ")
LEVELS = (0, 3, 6, 10)


@cache
def suite() -> pd.DataFrame:
    return pd.read_csv(Path(__file__).with_name("sentences.tsv"), sep="\t", quoting=3, na_filter=False)


def _answers(predictor: Predictor, texts: Sequence[str], picture: Picture | None = None) -> pd.DataFrame:
    return predictor.table([Post(text=text, image=picture) for text in texts])


def reading(predictor: Predictor) -> pd.DataFrame:
    """By kind of sentence: the `size`, and the `mean` share that is read rightly from the text alone."""
    rows = suite()[(suite()["label"] != "") & (suite()["kind"] != "swap")]
    right = _answers(predictor, rows["text"].tolist())["label"].to_numpy() == rows["label"].to_numpy()
    return rows.assign(right=right).groupby("kind", sort=False)["right"].agg(["size", "mean"])


def steady_under_swaps(predictor: Predictor) -> pd.Series[bool]:
    """For each sentence with slots, whether every name, place, gender and link gives one label."""
    fillings = pd.DataFrame(FILLINGS).to_dict("records")
    frames = suite()[suite()["kind"] == "swap"]["text"]
    return frames.map(
        lambda frame: _answers(predictor, [frame.format_map(own) for own in fillings])["label"].nunique() == 1
    )


def empty_posts() -> dict[str, list[Post]]:
    """One modality each, which says nothing. Only the links read the same as samples that training draws."""
    gibberish = suite()[suite()["kind"] == "gibberish"]["text"].tolist()
    texts = {"gibberish": gibberish, "unknown script": list(UNKNOWN_SCRIPTS), "link": list(LINKS)}
    static = np.random.default_rng(1).normal(128, 70, (2, 300, 400, 3)).clip(0, 255).astype(np.uint8)
    pictures = {
        "blank picture": [Image.new("RGB", (400, 300), colour) for colour in ("snow", "navy", "gold", "#080808")],
        "static": [Image.fromarray(static[0]), Image.fromarray(static[1, ..., 0])],
    }
    return {kind: [Post(text=text) for text in own] for kind, own in texts.items()} | {
        kind: [Post(image=Picture.of(each)) for each in own] for kind, own in pictures.items()
    }


def no_information(predictor: Predictor, posts: Sequence[Post]) -> pd.DataFrame:
    """What each kind of empty modality does to the answers that the other modality of `posts` gets alone.

    By kind: its `size`, mean `u`, the share of answers that are `kept`, and the largest `change` of a risk.
    """
    rows = {}
    for kind, empty in empty_posts().items():
        partners = [Post(image=post.image) if empty[0].has_text else Post(text=post.text) for post in posts]
        pairs = list(product(empty, partners))
        alone = predictor.table([partner for _, partner in pairs])
        joined = predictor.table([Post(text=a.text + b.text, image=a.image or b.image) for a, b in pairs])
        rows[kind] = {
            "size": len(empty),
            "u": predictor.table(empty)["uncertainty"].mean(),
            "kept": (joined["label"] == alone["label"]).mean(),
            "change": (joined["risk"] - alone["risk"]).abs().max(),
        }
    return pd.DataFrame(rows).T


def other_languages(predictor: Predictor) -> pd.DataFrame:
    """The answers to the suite's sentences in other languages, none of which may pass for noise."""
    return _answers(predictor, suite()[suite()["kind"] == "foreign"]["text"].tolist())


@dataclass(frozen=True)
class OtherDamage:
    """Damage of kinds that training never shows."""

    kind: str
    epsilon: int

    def __call__(self, picture: Image.Image) -> Image.Image:
        share = self.epsilon / STRONGEST
        if self.kind == "pixelation":
            cells = round(128 * (5 / 128) ** share)
            return picture.resize((cells, cells), Image.Resampling.BOX).resize(picture.size, Image.Resampling.NEAREST)
        if self.kind == "fading":
            return ImageEnhance.Contrast(picture).enhance(0.015**share)
        hit = Image.fromarray(np.random.default_rng(0).random((8, 8)) < 0.9 * share).resize(picture.size)
        return Image.composite(Image.new("RGB", picture.size, "grey"), picture, hit)


def _other_picture(post: Post, kind: str, epsilon: int) -> Post:
    return replace(post, image=replace(post.image, edit=OtherDamage(kind, epsilon))) if post.image and epsilon else post


def _other_text(post: Post, kind: str, epsilon: int) -> Post:
    rng, share = generator(post.text), epsilon / STRONGEST
    if kind == "lost vowels":
        return replace(post, text="".join(c for c in post.text if rng.random() >= share or c.lower() not in "aeiou"))
    swaps = zip(
        post.text, rng.random(len(post.text)), rng.choice(list(string.ascii_letters), len(post.text)), strict=True
    )
    return replace(post, text="".join(other if draw < share / 2 else own for own, draw, other in swaps))


DAMAGE: dict[tuple[str, str], Callable[..., Post]] = {
    **{("text", kind): partial(with_text_damage, kind=kind) for kind in TEXT_DAMAGE},
    **{
        ("text", f"{kind} (not trained on)"): partial(_other_text, kind=kind)
        for kind in ("lost vowels", "stray letters")
    },
    **{("image", kind): partial(with_picture_damage, kind=kind) for kind in PICTURE_DAMAGE},
    **{
        ("image", f"{kind} (not trained on)"): partial(_other_picture, kind=kind)
        for kind in ("pixelation", "fading", "covering")
    },
}


def rising_uncertainty(predictor: Predictor, posts: Sequence[Post], modality: str) -> pd.DataFrame:
    """By kind of damage: that modality's mean u at each of LEVELS, and how often the other decides at the last."""
    other, rows = "image" if modality == "text" else "text", {}
    for (own, kind), damage in DAMAGE.items():
        if own == modality:
            tables = [predictor.table([damage(post, epsilon=level) for post in posts]) for level in LEVELS]
            rows[kind] = [table[f"{modality}_uncertainty"].mean() for table in tables]
            rows[kind].append((tables[-1]["label"] == tables[-1][f"{other}_label"]).mean())
    return pd.DataFrame(rows, [*LEVELS, "follows"]).T
