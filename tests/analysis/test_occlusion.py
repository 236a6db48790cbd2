import numpy as np
import pytest
from hypothesis import given, strategies
from PIL import Image, ImageDraw

from core import Predictor
from core.analysis import occlusion
from core.analysis.occlusion import RegionAttribution, region_support, word_support, words_of
from core.analysis.regions import REGIONS, regions_of, without_region
from core.data.posts import Picture, Post
from core.encoders.ocr import PictureText
from core.encoders.picture import Siglip
from core.figures.attribution import spotlit_picture
from core.inference.variants import PictureVariants
from tests.support import ROOT, TINTS, texture

RED = (220, 30, 30)


def disc():
    picture = Image.new("RGB", (200, 150), (40, 90, 200))
    ImageDraw.Draw(picture).ellipse((55, 30, 125, 100), RED)
    return picture, (np.asarray(picture) == RED).all(2)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't go, @you! #bad http://a.b/c", ["Don't ", "go, ", "@you! ", "#bad ", "http://a.b/c"]),
        ("今天很开心，但是下雨。", ["今天", "很", "开心，", "但是", "下雨。"]),
        ("「最高」の映画", ["「最高」", "の", "映画"]),
        ("อาหารอร่อยมาก ok", ["อาหาร", "อร่อย", "มาก ", "ok"]),
        ("yes👍🏽👨‍👩‍👧🇫🇷!", ["yes", "👍🏽", "👨‍👩‍👧", "🇫🇷!"]),
    ],
)
def test_words_are_found_with_or_without_spaces(text, words):
    assert words_of(text) == words


@given(strategies.text("ab ,今天มาก😀\u200d\u3000"))
def test_the_words_join_up_to_the_text(text):
    assert "".join(words_of(text)) == text.lstrip()


def test_regions_follow_an_edge_and_hiding_one_leaves_no_trace_of_it():
    picture, inside = disc()
    regions = regions_of(picture)
    own = np.isin(regions, [number for number in range(REGIONS) if inside[regions == number].mean() > 0.5])
    assert (own & inside).sum() / (own | inside).sum() > 0.9
    hidden = np.asarray(without_region(picture, own))
    assert hidden[..., 0].max() < 60
    assert (hidden[120:] == np.asarray(picture)[120:]).all()


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (3000, 1), (2, 900), (40, 40)])
def test_any_picture_has_regions(size):
    picture = Picture.of(texture(0, size=size)).open()
    regions = regions_of(picture)
    assert regions.shape == picture.size[::-1]
    assert np.unique(regions).tolist() == list(range(regions.max() + 1))
    assert regions.max() < REGIONS
    assert without_region(picture, regions == 0).size == picture.size


def test_occlusion_finds_the_word_and_the_region(model):
    predictor, picture = Predictor.load(model), texture(0, size=(64, 64))
    picture.paste(texture(1, TINTS["negative"], (64, 32)))
    words = word_support(predictor, "monday lovely happy great")
    assert (words.label, words.support.argmin()) == ("positive", 0)
    found = region_support(predictor, Picture.of(picture))
    by_pixel = found.support[found.regions]
    assert found.label == "negative"
    assert by_pixel[:32].mean() > 0 > by_pixel[32:].mean()


def test_a_long_text_costs_a_bounded_number_of_answers(model):
    text = "lovely happy " * 200
    found = word_support(Predictor.load(model), text)
    assert len(found.support) == occlusion.MOST_PIECES
    assert "".join(found.pieces) + found.rest == text


def test_each_region_costs_one_pass_and_keeps_the_words_that_were_read_once(monkeypatch):
    predictor, passes, readings, run = Predictor.load(), [], [], Siglip.run
    predictor.warm_up()
    monkeypatch.setattr("core.analysis.regions.REGIONS", 3)
    monkeypatch.setattr(Siglip, "run", lambda *own: passes.append(len(own[-1])) or run(*own))
    monkeypatch.setattr("core.encoders.ocr.read_words", lambda _: readings.append(1) or PictureText("so awful", 0.3))
    picture = Picture.of(ROOT / "assets" / "examples" / "timetable.jpg")
    found = region_support(predictor, picture)
    assert (passes, len(readings)) == ([1, 1, 1, 1], 1)

    whole = predictor.predict_post(Post(image=picture)).probabilities[found.label]
    assert PictureVariants(predictor, picture).redrawn(picture.open())[f"p_{found.label}"][0] == pytest.approx(whole)
    monkeypatch.setattr("core.encoders.features.may_hold_words", lambda *_: [])
    unread = predictor.predict_post(Post(image=picture)).probabilities[found.label]
    assert found.reading_support == pytest.approx(whole - unread, abs=1e-6)
    assert found.reading_support != 0


def test_the_strongest_region_keeps_its_colour_and_the_rest_turns_grey():
    picture, inside = disc()
    found = RegionAttribution("positive", np.array([-0.1, 0.4]), inside.astype(np.uint8))
    lit = spotlit_picture(picture.resize((400, 300)), found)
    assert lit.getpixel((180, 130)) == RED
    assert np.ptp(lit.getpixel((10, 10))) < 10
