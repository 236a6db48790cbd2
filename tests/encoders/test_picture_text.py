"""Reading the words in pictures, with the real OCR and tiny encoders."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw, ImageFont

from core import Picture, Post
from core.data.noise import with_picture_damage
from core.encoders import ocr, registry
from core.encoders.cache import FeatureCache
from core.encoders.features import View, encode_posts
from core.encoders.knowledge import Knowledge
from tests.support import as_bytes

VIEWS = {"image": View("tiny-picture"), "words": View("tiny-text", words_in="image")}


def written(text, size=(640, 360), height=48, paper="white"):
    picture = Image.new("RGB", size, paper)
    ImageDraw.Draw(picture).multiline_text((20, 40), text, "black", ImageFont.load_default(height), spacing=20)
    return picture


@pytest.fixture
def encode(tiny, monkeypatch):
    """The probe says that bright pictures may hold words."""
    encoder = registry.get_encoder("tiny-picture")
    bright = torch.tensor([1.0] * encoder.width + [-0.8 * encoder.width])
    monkeypatch.setattr(encoder, "knowledge", lambda: replace(Knowledge.none(encoder.width), words=bright))
    return lambda *posts: encode_posts(posts, VIEWS, FeatureCache())


def test_lines_are_read_in_order_and_those_without_words_are_left_out():
    found = ocr.read_words(written("Sorry, we are\n12:45\nclosed today"))
    assert found.text == "Sorry, we are closed today" and 0.08 < found.coverage < 0.25


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (2, 3000), (40, 40)])
def test_an_empty_picture_of_any_shape_has_no_words(size):
    assert ocr.read_words(Picture.of(Image.new("RGB", size)).open_for_reading()) == ocr.PictureText()


@pytest.mark.parametrize("given", [as_bytes, lambda picture: picture])
def test_small_print_is_read_from_the_full_picture(encode, given):
    picture = Picture.of(given(written("the parcel never arrived", (1080, 1400), 26)))
    assert ocr.read_words(picture.open()).text != "the parcel never arrived"
    assert encode(Post(image=picture)).picture_texts == ["the parcel never arrived"]


def test_the_words_become_a_feature_of_the_picture(encode):
    encoded = encode(Post(text="no picture"), Post(text="other words", image=Picture.of(written("lovely day"))))
    absent, feature = encoded.features["words"]
    assert absent is None and encoded.picture_texts == [None, "lovely day"]
    np.testing.assert_allclose(feature[:-2], registry.get_encoder("tiny-text").encode(["lovely day"])[0])
    assert 0 < feature[-2] < 0.2 and feature[-1] == len("lovely day")


def test_a_picture_is_read_once_and_only_if_its_features_suggest_words(encode, monkeypatch):
    read, real = [], ocr.read_words
    monkeypatch.setattr(ocr, "read_words", lambda picture: read.append(picture) or real(picture))
    bright, dim = (Post(image=Picture.of(written("lovely day", paper=paper))) for paper in ("white", "grey"))
    for _ in range(2):
        assert encode(bright, dim, bright).picture_texts == ["lovely day", None, "lovely day"]
    assert len(read) == 1


def test_noise_damages_the_words_too(encode):
    post = Post(image=Picture.of(written("lovely day")))
    assert encode(post, with_picture_damage(post, "blur", 10)).picture_texts == ["lovely day", None]
