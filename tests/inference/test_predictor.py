import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from core import DubioError, Picture, Post, Predictor, read_posts
from core.encoders.hardware import cpu_hardware
from core.storage.records import FORMAT_VERSIONS
from tests.support import MOODS, TINTS, as_bytes, texture


def test_a_picture_may_be_a_path_bytes_or_an_image(model, tmp_path):
    picture = texture(7, TINTS["negative"])
    picture.save(tmp_path / "a.png")
    sources = (picture, as_bytes(picture), tmp_path / "a.png", str(tmp_path / "a.png"))
    answers = [Predictor.load(model).predict(image=source) for source in sources]
    assert all(answer == answers[0] for answer in answers)
    assert (answers[0].label, answers[0].rule, answers[0].text) == ("negative", "image-only", None)


@pytest.mark.parametrize(
    ("post", "cause"),
    [
        ({}, "no text and no picture"),
        ({"text": " "}, "no text"),
        ({"image": b"x"}, "not a picture"),
        ({"text": 5}, "string"),
    ],
)
def test_refusals(model, post, cause):
    with pytest.raises(DubioError, match=cause):
        Predictor.load(model).predict(**post)


def test_a_bad_post_keeps_its_place(model):
    posts = [Post("a", MOODS["positive"]), Post("b", "fine", Picture.of(b"x")), Post("c"), Post("d", MOODS["negative"])]
    answers = list(Predictor.load(model).predict_many(iter(posts)))
    assert [(answer.id, answer.label) for answer in answers] == [
        ("a", "positive"),
        ("b", None),
        ("c", None),
        ("d", "negative"),
    ]
    assert answers[1].text is None and "not a picture" in answers[1].error


def test_threads_share_a_predictor(model, table):
    predictor, posts = Predictor.load(model), read_posts(table).posts()[:30]
    expected = predictor.table(posts)["risk"].tolist()
    predictor.cache.clear()
    with ThreadPoolExecutor(10) as pool:
        assert [answer.risk for answer in pool.map(predictor.predict_post, posts)] == pytest.approx(expected, abs=1e-5)


def edit_card(folder, **changes):
    card = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(card | changes))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "weights.safetensors").unlink(), "no weights.safetensors"),
        (lambda folder: (folder / "weights.safetensors").write_bytes(b"x"), "checksum"),
        (lambda folder: (folder / "model.json").write_text("{"), "damaged"),
        (lambda folder: edit_card(folder, calibrations=None), "damaged"),
        (lambda folder: edit_card(folder, method="magic"), "no method 'magic'"),
        (lambda folder: edit_card(folder, format_version=FORMAT_VERSIONS["model"] + 1), "newer dubio"),
    ],
)
def test_a_damaged_model_gets_one_message(model, dubio, damage, cause):
    damage(model)
    result = dubio("predict", "--text", "hi", "--model", model)
    assert result.status == 2 and cause in result.err and result.err.count("\n") == 1


def test_bfloat16_only_where_there_are_instructions(monkeypatch):
    if not torch.backends.mkldnn.is_available():
        pytest.skip("this build of torch has no oneDNN")
    monkeypatch.delenv("ONEDNN_MAX_CPU_ISA", raising=False)
    assert cpu_hardware({"avx512_bf16": True}).dtype == torch.bfloat16
    assert cpu_hardware({"avx512_f": True}).dtype == torch.float32
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    assert cpu_hardware({"avx512_bf16": True}).dtype == torch.float32
