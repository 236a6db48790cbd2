"""Small made-up data, and tiny encoders that need no download."""

import csv
import io
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from core.data.lexicon import phrases
from core.encoders import registry
from core.encoders.hardware import Hardware
from core.encoders.hub import PretrainedWeights
from core.encoders.registry import Encoder, Outputs, TextEncoder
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


class NoDownload(PretrainedWeights):
    """Weights that are made up, and so have no files."""


class TinyText(TextEncoder):
    """A fixed random vector per word."""

    pretrained = NoDownload("tiny/text", "1", ())
    width = token_width = 24

    def lengths(self, texts):
        return [len(text.split()) + 2 for text in texts]

    def cuts(self, prepared):
        return False

    def _load(self, files):
        return identity(self.width)

    def run(self, network, items):
        def vector(word):
            return np.random.default_rng(zlib.crc32(word.encode())).normal(size=self.width)

        states = [network(torch.tensor(np.array([*map(vector, text.split() or [""])])).float()) for text in items]
        return Outputs([each.mean(0) for each in states], states)


class TinyWords(TinyText):
    """As the word pieces, with the sentence number last. The second word ends the first sentence."""

    recipe = 2
    token_width = TinyText.width + 1

    def run(self, network, items):
        outputs = super().run(network, items)
        return Outputs(
            outputs.pooled, [torch.cat([own, torch.arange(len(own))[:, None] > 1], 1) for own in outputs.tokens]
        )


class TinyPicture(Encoder):
    """The colours of the four quarters."""

    modality = "image"
    pretrained = NoDownload("tiny/picture", "1", ())
    width, token_width = 12, 3

    def _load(self, files):
        return identity(self.token_width)

    def run(self, network, items):
        regions = network(
            torch.tensor(np.array([picture.resize((2, 2)) for picture in items]) / 255).float().flatten(1, 2)
        )
        return Outputs(regions.flatten(1), regions)

    def phrase_vectors(self, kind):
        directions = torch.randn(len(phrases()[kind]), self.width, generator=torch.Generator().manual_seed(0))
        return torch.nn.functional.normalize(directions - directions.mean(1, keepdim=True))


def identity(width):
    """A layer that changes nothing until it is fine-tuned."""
    layer = torch.nn.Linear(width, width, bias=False)
    torch.nn.init.eye_(layer.weight)
    return layer


def use_tiny_encoders(put=dict.__setitem__):
    """In place of every pair and stand-in. `put` is monkeypatch.setitem in a test."""
    stand_ins = {"wordpieces": TinyWords, "roberta": TinyText, "siglip2": TinyPicture, "dinov2": TinyPicture}
    for name, encoder in ({"tiny-text": TinyText, "tiny-picture": TinyPicture} | stand_ins).items():
        put(registry._shared, name, encoder(Hardware("cpu")))
    for pair in registry.ENCODER_PAIRS:
        put(registry.ENCODER_PAIRS, pair, TINY_PAIR)


TINY_DUBIO = (
    sys.executable,
    "-c",
    "import sys, tests.support, core.cli; tests.support.use_tiny_encoders(); sys.exit(core.cli.main())",
)
TINY_MODULE = (
    sys.executable,
    "-c",
    "import runpy, sys, tests.support; tests.support.use_tiny_encoders(); "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__')",
)
TINY_PAIR = {"text": "tiny-text", "image": "tiny-picture"}


def make_archive(folder, annotators):
    """The posts of `make_posts` in MVSA's official layout. Any third annotator votes neutral."""
    (folder / "data").mkdir(parents=True)
    lines = ["ID" + "\ttext,image" * annotators]
    with make_posts(folder / "data").open() as table:
        for number, row in enumerate(csv.DictReader(table)):
            (folder / "data" / f"{number}.txt").write_text(row["text"])
            (folder / "data" / row["image"]).rename(folder / "data" / f"{number}.jpg")
            votes = [f"{row['text_label']},{row['image_label']}"] * 2 + ["neutral,neutral"]
            lines.append("\t".join([str(number), *votes[:annotators]]))
    (folder / "data" / "posts.csv").unlink()
    (folder / "labelResultAll.txt").write_text("\r\n".join(lines))
    return folder


def make_predictions(table, path, wrong_every=5):
    """An outside model's evidence for the posts of `make_posts`. It errs on every so many, starting with the first."""
    rows = []
    with table.open() as file:
        for number, post in enumerate(csv.DictReader(file)):
            text, image = LABELS.index(post["text_label"]), LABELS.index(post["image_label"])
            answers = {"": (LABEL_RULE[text][image] + (number % wrong_every == 0)) % 3, "text_": text, "image_": image}
            row = {"id": post["id"]}
            for prefix, answer in answers.items():
                row |= {
                    f"{prefix}evidence_{LABELS[code]}": 2 + number % 9 if code == answer else 1 for code in range(3)
                }
            rows.append(row)
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_csv(path, rows)
