"""Small made-up data, and tiny encoders that need no download."""

import csv
import io
import zlib
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from core.models.encoders import Encoder, TextEncoder
from core.models.hub import Checkpoint
from core.words import LABEL_RULE, LABELS

ROOT = Path(__file__).resolve().parents[1]
MVSA = ROOT.parent / "shared" / "data"
needs_mvsa = pytest.mark.skipif(not (MVSA / "MVSA_Single").is_dir(), reason="MVSA is not in ../shared/data")

MOODS = {"negative": "awful sad broken", "neutral": "table monday notice", "positive": "lovely happy great"}
TINTS = {"negative": (150, 30, 30), "neutral": (90, 90, 90), "positive": (30, 150, 30)}


def texture(seed, tint=(90, 90, 90), size=(48, 32)):
    noise = np.random.default_rng(seed).integers(0, 100, (8, 8, 1))
    return Image.fromarray((noise + tint).astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)


def as_bytes(picture, file_format="PNG", **options):
    picture.save(buffer := io.BytesIO(), file_format, **options)
    return buffer.getvalue()


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def make_posts(folder, count=84, seed=0):
    """A learnable table that goes through the seven label pairs that the label rule keeps."""
    pairs = [(a, b) for a in range(3) for b in range(3) if LABEL_RULE[a][b] >= 0]
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for i in range(count):
        text, image = (LABELS[code] for code in pairs[i % len(pairs)])
        texture(1000 * seed + i, TINTS[image]).save(folder / f"{i}.png")
        words = f"{MOODS[text]} post{seed}x{i}"
        rows.append({"id": f"p{i}", "text": words, "image": f"{i}.png", "text_label": text, "image_label": image})
    return write_csv(folder / "posts.csv", rows)


class NoDownload(Checkpoint):
    def folder(self, progress=None):
        return Path()


class TinyText(TextEncoder):
    """A fixed random vector per word."""

    checkpoint = NoDownload("tiny/text", "1", ())
    width = token_width = 24

    def cuts(self, prepared):
        return False

    def _load(self, folder):
        return torch.nn.Identity()

    def _states(self, network, ids, mask):
        raise NotImplementedError

    def _run(self, network, items, tokens):
        def vector(word):
            return np.random.default_rng(zlib.crc32(word.encode())).normal(size=self.width)

        states = [torch.tensor(np.array([vector(word) for word in text.split()])) for text in items]
        return states if tokens else [each.mean(0) for each in states]


class TinyPicture(Encoder):
    """The colours of the four quarters."""

    modality = "image"
    checkpoint = NoDownload("tiny/picture", "1", ())
    width, token_width = 12, 3

    def _load(self, folder):
        return torch.nn.Identity()

    def _run(self, network, items, tokens):
        regions = [torch.tensor(np.array(picture.resize((2, 2))) / 255).reshape(4, 3) for picture in items]
        return regions if tokens else [each.flatten() for each in regions]


TINY_ENCODERS = {"tiny-text": TinyText, "tiny-picture": TinyPicture}
TINY_PAIR = {"text": "tiny-text", "image": "tiny-picture"}
