import io
import math

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from core import DubioError, Picture, Post, Predictor
from tests.support import as_bytes, texture


def truncated():
    data = as_bytes(texture(0, size=(300, 300)), "JPEG")
    return Image.open(io.BytesIO(data[: len(data) // 2]))


def closed():
    with Image.open(io.BytesIO(as_bytes(texture(0)))) as picture:
        return picture


@pytest.mark.parametrize("gap", [None, math.nan, np.float32("nan"), pd.NA, pd.NaT, ""])
def test_a_gap_in_a_data_frame_is_an_absent_part(gap):
    assert Post(7, gap, gap) == Post("7", "", None)


def test_every_form_of_a_picture_gets_the_same_answer(model, table):
    path = table.parent / "0.png"
    forms = [Picture.of(path), path, str(path), path.read_bytes(), Image.open(path)]
    answers = Predictor.load(model).table([Post(text=math.nan, image=form) for form in forms])
    assert answers["rule"].tolist() == ["image-only"] * 5 and np.ptp(answers["risk"].to_numpy()) < 1e-6


def test_a_post_that_cannot_be_read_keeps_its_row_with_the_cause(model):
    causes = {
        "no text and no picture": Post(text=None),
        "not list": Post(text=["a", "b"]),
        "a.jpg does not exist": Post(text="hi", image="a.jpg"),
        "not ndarray": Post(text="hi", image=np.zeros((4, 4))),
        "truncated": Post(text="hi", image=truncated()),
        "closed": Post(text="hi", image=closed()),
        "no pixels": Post(text="hi", image=Image.new("RGB", (0, 0))),
    }
    answers = Predictor.load(model).table([*causes.values(), Post("\ud83d", 100)])
    assert all(cause in error for cause, error in zip(causes, answers["error"], strict=False))
    assert answers["label"].notna().tolist() == [False] * len(causes) + [True]


def test_one_truncated_pillow_image_is_refused(model):
    with pytest.raises(DubioError, match="damaged: image file is truncated"):
        Predictor.load(model).predict(image=truncated())
