"""Seeded damage to posts: the benchmark protocol for a data set, and plain dials for one post."""

import hashlib
import io
import math
import string
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from PIL import Image, ImageFilter

from ..errors import DubioError
from .dataset import Dataset
from .pictures import WORKING_SIDE, scaled_size
from .posts import Post

PICTURE_DAMAGE = ("gaussian", "salt-pepper", "blur", "jpeg")
TEXT_DAMAGE = ("blanking", "typos")
MISSING = "missing"
STRONGEST = 10
EPSILONS = (0, 5, STRONGEST)  # the benchmark's strengths


def generator(*parts: object) -> np.random.Generator:
    """A generator of its own for each combination of `parts`, so that no draw depends on another post."""
    return np.random.default_rng(int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()))


@dataclass(frozen=True)
class PictureDamage:
    """With `wrap`, Gaussian values below 0 wrap round to bright, as in the published benchmark's code."""

    kind: str
    epsilon: float
    seed: int = 0
    wrap: bool = False

    def __call__(self, picture: Image.Image) -> Image.Image:
        picture = picture.resize(scaled_size(picture.size, WORKING_SIDE), Image.Resampling.BILINEAR)
        if self.kind == "blur":
            return picture.filter(ImageFilter.GaussianBlur(self.epsilon))
        if self.kind == "jpeg":
            picture.save(file := io.BytesIO(), "JPEG", quality=round(2 * 30 ** (1 - self.epsilon / STRONGEST)))
            return Image.open(file).convert("RGB")
        pixels, rng = np.asarray(picture), np.random.default_rng(self.seed)
        one_per_pixel = (*pixels.shape[:2], 1)
        if self.kind == "gaussian":
            noisy = (pixels + 10 * self.epsilon * rng.standard_normal(one_per_pixel)).clip(
                None if self.wrap else 0, 255
            )
            return Image.fromarray(noisy.astype(np.int64).astype(np.uint8))
        draw, share = rng.random(one_per_pixel), self.epsilon / 40  # of each colour
        return Image.fromarray(np.where(draw < share, 0, np.where(draw > 1 - share, 255, pixels)).astype(np.uint8))


def _mistyped(word: str, rng: np.random.Generator) -> str:
    """`word` with one letter dropped, doubled or replaced."""
    at = int(rng.integers(len(word)))
    other = str(rng.choice([letter for letter in string.ascii_lowercase if letter != word[at]]))
    return word[:at] + ("" if len(word) > 1 else other, word[at] * 2, other)[rng.integers(3)] + word[at + 1 :]


def damage_text(text: str, kind: str, epsilon: float, seed: int, exact: bool = True) -> str:
    """Blank or mistype a share epsilon / 10 of the words. A word hit at one epsilon is hit at every higher one.

    Without `exact`, that share is each word's chance, so a short text may escape.
    """
    words = text.split() if exact else text.split(" ")
    draws = np.random.default_rng(seed).random(len(words))
    share = epsilon / STRONGEST
    hit = draws.argsort().argsort() < math.ceil(round(share * len(words), 6)) if exact else draws < share
    for i in np.flatnonzero(hit).tolist():
        words[i] = "_" if kind == "blanking" else words[i] and _mistyped(words[i], np.random.default_rng([seed, i]))
    return " ".join(words)


def with_text_damage(post: Post, kind: str, epsilon: float, seed: int = 0) -> Post:
    """`post` with damage to its text that always applies and grows with `epsilon`."""
    if not epsilon or not post.has_text:
        return post
    return replace(post, text="" if kind == MISSING else damage_text(post.text, kind, epsilon, seed))


def with_picture_damage(post: Post, kind: str, epsilon: float, seed: int = 0, wrap: bool = False) -> Post:
    """`post` with damage to its picture that always applies and grows with `epsilon`."""
    if not epsilon or post.image is None:
        return post
    if kind == MISSING:
        return replace(post, image=None)
    random = kind in ("gaussian", "salt-pepper")  # the others get one seed, so that they share cached features
    edit = PictureDamage(kind, float(epsilon), seed if random else 0, wrap and kind == "gaussian")
    return replace(post, image=replace(post.image, edit=edit))


NOISE_KINDS = {
    "gaussian": "Gaussian noise on half of the pictures, and blanked words in half of the texts",
    "salt-pepper": "Salt-and-pepper noise on up to half of the pictures, and blanked words in half of the texts",
    "blur": "Blur on half of the pictures",
    "jpeg": "JPEG damage to half of the pictures",
    "typos": "Typos in half of the texts",
    "missing-text": "Up to all of the posts lose their text",
    "missing-image": "Up to all of the posts lose their picture",
}


@dataclass(frozen=True)
class Noise:
    """The benchmark protocol of QMF (Zhang et al. 2023), which the paper's figures follow, and further kinds."""

    kind: str
    epsilon: float
    seed: int = 0
    wrap: bool = False

    def __post_init__(self) -> None:
        if self.kind not in NOISE_KINDS:
            raise DubioError(f"There is no noise {self.kind!r}. The kinds are {', '.join(NOISE_KINDS)}.")
        if not 0 <= self.epsilon <= STRONGEST:
            raise DubioError(f"Epsilon must be from 0 to {STRONGEST}, not {self.epsilon:g}.")

    def __str__(self) -> str:
        wrapped = ", wrapped" if self.wrap else ""
        return f"{self.kind} at epsilon {self.epsilon:g}, seed {self.seed}{wrapped}"

    @property
    def removes(self) -> str | None:
        """The modality that posts lose, if this noise takes one away."""
        return self.kind.removeprefix(f"{MISSING}-") if self.kind.startswith(MISSING) else None

    def _draw(self, post: Post, what: str) -> tuple[float, int]:
        rng = generator(self.seed, post.id, what)
        return rng.random(), int(rng.integers(2**63))

    def takes_from(self, post: Post) -> bool:
        """Whether `post` loses a modality, provided that it has both."""
        return self.removes is not None and self._draw(post, self.kind)[0] < self.epsilon / STRONGEST

    def __call__(self, post: Post) -> Post:
        if not self.epsilon:
            return post
        share = self.epsilon / STRONGEST
        luck, seed = self._draw(post, self.kind)
        if self.removes:
            if not post.has_text or post.image is None or not self.takes_from(post):
                return post
            return replace(post, text="") if self.removes == "text" else replace(post, image=None)
        if self.kind == "salt-pepper":  # epsilon sets how many pictures are hit; a hit is always 5% black, 5% white
            post = with_picture_damage(post, self.kind, 2 if luck < share / 2 else 0, seed)
        elif self.kind in PICTURE_DAMAGE and luck < 0.5:
            post = with_picture_damage(post, self.kind, self.epsilon, seed, self.wrap)
        text_kind = {"gaussian": "blanking", "salt-pepper": "blanking", "typos": "typos"}.get(self.kind)
        if text_kind and post.has_text:
            luck, seed = self._draw(post, text_kind)
            if luck < 0.5:
                post = replace(post, text=damage_text(post.text, text_kind, self.epsilon, seed, exact=False))
        return post


def labels_under(noise: Noise | None, dataset: Dataset) -> pd.DataFrame:
    """The labels and the `consistency` that answers to the damaged posts are scored against.

    A post that has lost a modality has the label of the one that is left, if that has its own: it is what a model
    answers then, and what its risk is calibrated against. A post without a label gains none, so that the same posts
    are scored at every strength.
    """
    frame = dataset.frame
    labels = frame[["label", "text_label", "image_label", "consistency"]]
    if noise is None or noise.removes is None:
        return labels
    left = frame["image_label" if noise.removes == "text" else "text_label"]
    changes = (frame["label"].notna() & left.notna() & (left != frame["label"])).to_numpy(copy=True)
    if dataset.has_content:
        changes &= ((frame["text"].str.strip() != "") & (frame["image"] != "")).to_numpy()
    changes[changes] = [noise.takes_from(Post(id)) for id in frame["id"][changes]]
    return labels.assign(label=frame["label"].where(~changes, left))
