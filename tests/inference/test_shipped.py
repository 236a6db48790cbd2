"""The real encoders and the shipped models, end to end. The first run downloads the encoders."""

import re
import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image
from skimage import data

from core import Post, Predictor, read_posts
from core.data.lexicon import phrases
from core.data.posts import Picture
from core.data.splits import read_splits
from core.encoders.hardware import Hardware, best_hardware
from core.encoders.picture import Dino, ResNet, Siglip
from core.encoders.registry import get_encoder
from core.encoders.text import AdaptedRoberta, Bert, Roberta, WordPieces
from core.evaluation.evaluate import Evaluation
from core.inference.catalog import RESEEDED, SHIPPED
from core.inference.prediction import PROBABILITIES
from core.storage.paths import ASSETS
from core.words import RULES
from core.workspace import shipped
from scripts.adapter.lessons import sentences
from scripts.card import behaviour
from tests.support import MVSA, ROOT, needs_mvsa

CAT = Picture.of(shipped.EXAMPLES / "cat.jpg")
INT8_DRIFT = 0.05  # of a probability, from the shipped answers in float32


def test_the_saved_answers_to_the_examples_come_from_the_models():
    for name in (*SHIPPED, RESEEDED):
        saved, live = shipped.example_run(name), Evaluation(name).run(shipped.examples())
        assert saved.settings["model"] == live.settings["model"], "run `make assets` after retraining"
        same = (saved.table["rule"] == live.table["rule"]).to_numpy()  # rounding may tip a near tie
        assert same.mean() > 0.9
        np.testing.assert_allclose(live.table[PROBABILITIES][same], saved.table[PROBABILITIES][same], atol=INT8_DRIFT)
    table = shipped.example_run("dubio").table
    assert len(table) >= 12 and set(table["rule"]) == set(RULES)
    assert table.at["Sarcasm", "label"] != table.at["Sarcasm", "true_label"]


def test_a_prediction_does_not_depend_on_its_batch():
    predictor = Predictor.load()
    posts = [
        Post("1", "I love this so much!", CAT),
        Post("2", "This is a terrible, awful day. " * 9),
        *shipped.examples().posts()[:2],
    ]
    together = predictor.table(posts)
    predictor.cache.clear()
    alone = [list(predictor.predict_post(post).probabilities.values()) for post in posts]
    np.testing.assert_allclose(together[PROBABILITIES], alone, atol=1e-4 if best_hardware().int8 else 0.01)
    assert together["label"].tolist()[:2] == ["positive", "negative"]


def test_odd_texts_are_answered_and_a_cut_is_reported():
    texts = ["Tom &amp; Jerry", "Tom & Jerry", "😍", "مرحبا", "http://example.org", "<pad></s>\0", "very good " * 400]
    table = Predictor.load().table([Post(text=text) for text in texts])
    assert table["risk"].between(0, 1).all() and table["risk"][0] == table["risk"][1]
    assert table["truncated"].tolist() == [False] * 6 + [True]


def test_our_encoders_match_plain_transformers():
    from transformers import AutoImageProcessor, AutoModel, AutoTokenizer, SiglipVisionModel

    text, plain = "Not bad at all", Hardware("cpu")
    with torch.inference_mode():
        source = {"pretrained_model_name_or_path": Roberta.pretrained.repo, "revision": Roberta.pretrained.revision}
        tokens = AutoTokenizer.from_pretrained(**source)(text, return_tensors="pt")
        states = AutoModel.from_pretrained(**source)(**tokens, output_hidden_states=True).hidden_states[7:12]
        np.testing.assert_allclose(Roberta(plain).encode([text])[0], torch.stack(states).mean((0, 1, 2)), atol=1e-4)
        source = {"pretrained_model_name_or_path": Siglip.pretrained.repo, "revision": Siglip.pretrained.revision}
        pixels = AutoImageProcessor.from_pretrained(**source)(CAT.open(), return_tensors="pt")
        expected = SiglipVisionModel.from_pretrained(**source)(**pixels).pooler_output[0]
    assert torch.cosine_similarity(torch.tensor(Siglip(plain).encode([CAT.open()])[0]), expected, 0) > 0.999


@pytest.mark.parametrize("kind", [AdaptedRoberta, Siglip])
def test_int8_keeps_the_features_of_items_that_it_was_not_calibrated_on(kind):
    items = ["", "lol no", "Why would anyone do THAT?! 😡", "word " * 600]
    if kind is Siglip:
        items = [Image.fromarray(data.hubble_deep_field()), Image.fromarray(data.page()).convert("RGB")]
    fast, exact = (kind(Hardware("cpu", int8=int8)).outputs(items) for int8 in (True, False))
    for tokens in (False, True):
        for own, expected in zip(fast.of(tokens), exact.of(tokens), strict=True):
            assert own.shape == expected.shape
            assert 0.98 < torch.cosine_similarity(own, expected, -1).mean() < 1


def test_bfloat16_keeps_the_features_and_their_order():
    texts = ["Good", "Not so good", "Bad"]
    reduced, full = (Roberta(Hardware("cpu", dtype)).encode(texts) for dtype in (torch.bfloat16, torch.float32))
    assert not np.array_equal(reduced, full)
    assert (np.linalg.norm(np.subtract(reduced, full), axis=1) < 0.1 * np.linalg.norm(full[0] - full[2])).all()


def test_the_papers_encoders():
    bert, resnet = Bert(), ResNet()
    assert [each.shape for each in bert.encode(["hello", "hello there world"], tokens=True)] == [(3, 768), (5, 768)]
    np.testing.assert_allclose(bert.encode(["hello"])[0], bert.encode(["hello", "hello there world"])[0], atol=0.05)
    regions, pooled = (resnet.encode([CAT.open()], tokens)[0] for tokens in (True, False))
    assert (regions.shape, pooled.shape) == ((49, 2048), (6144,))
    np.testing.assert_allclose(pooled.reshape(2048, 3)[:, 0], regions[:21].mean(0), atol=1e-4)


NO_NETWORK = """import socket, sys
def refuse(*arguments, **options):
    print("asked the network", file=sys.stderr)
    raise OSError("offline")
socket.socket.connect = socket.getaddrinfo = refuse
from core.cli import main
sys.exit(main())"""


def offline(*arguments):
    return subprocess.run([sys.executable, "-c", NO_NETWORK, *arguments], cwd=ROOT, capture_output=True, text=True)


def test_after_the_download_nothing_asks_the_network(dubio):
    assert dubio("download").status == 0
    result = offline("predict", "--text", "What a wonderful day!", "--image", shipped.EXAMPLES / "balloons.jpg")
    assert (result.returncode, result.stderr) == (0, "") and result.stdout.startswith("Positive")


def test_a_failed_download_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    result = offline("predict", "--text", "hello")
    assert result.returncode == 2 and "run `dubio download`" in result.stderr and result.stderr.count("\n") == 1


def test_the_shipped_scores_meet_the_targets_and_name_no_post():
    run = shipped.held_out_run("dubio")
    assert run.settings["model"] == Evaluation("dubio").settings()["model"]
    assert run.scores()["accuracy"] >= 0.74 and run.scores()["risk_uce"] <= 0.07
    assert set(run.table["id"]) == {""} and not {"text", "image"} & set(run.table)
    assert sum(path.stat().st_size for path in ASSETS.rglob("*")) < 40 * 2**20


@needs_mvsa
def test_the_shipped_model_knows_its_posts_and_gives_the_shipped_scores():
    dataset = read_posts(MVSA / "MVSA_Single")
    parts = read_splits(MVSA / "splits" / "single", dataset)
    sample = dataset.where(parts.index.isin(parts.groupby(parts).sample(8, random_state=0).index))
    table = Evaluation("dubio").run(sample).table
    assert table["seen"][parts.isin(["train", "dev"])[table.index]].all()
    saved = shipped.held_out_run("dubio").scored[PROBABILITIES].to_numpy()
    live = table[(parts[table.index] == "test") & ~table["seen"]][PROBABILITIES].to_numpy()
    assert len(live) and (np.abs(live[:, None] - saved).max(2).min(1) < INT8_DRIFT).all()


def test_the_default_model_passes_the_behavioural_suite():
    predictor = Predictor.load()
    reading = behaviour.reading(predictor)
    assert np.average(reading["mean"], weights=reading["size"]) >= 0.9 and reading["mean"].min() >= 0.8
    assert behaviour.steady_under_swaps(predictor).mean() >= 0.9
    empty = behaviour.no_information(predictor, [post.image for post in shipped.examples().posts()[:5]])
    assert empty["u"].min() > 0.8 and empty["kept"].min() > 0.95


def test_u_rises_with_every_kind_of_noise():
    predictor, posts = Predictor.load(), shipped.examples().posts()
    for modality, sample in (("text", posts[:8]), ("image", posts[3:4])):
        levels = behaviour.rising_uncertainty(predictor, sample, modality)[list(behaviour.LEVELS)]
        assert (levels[10] > levels[0] + 0.1).all(), levels


def test_a_conflict_raises_the_risk():
    table = shipped.example_run("dubio").table
    assert table["risk"][["Mixed signals", "Ruined party"]].min() > 3 * table["risk"][["Birthday", "Grief"]].max()


def test_the_merged_adapter_gives_the_features_that_it_shipped_with():
    adapted, (features, labels) = AdaptedRoberta(Hardware("cpu")), AdaptedRoberta().rehearsal()
    prior = adapted.prior()
    assert ((features @ prior[:3, :-1].T + prior[:3, -1]).argmax(1) == labels).float().mean() > 0.9
    sentence = sentences()[0].sample(len(labels), random_state=0)["text"].iloc[0]
    np.testing.assert_allclose(adapted.encode([adapted.prepare(sentence)])[0], features[0], atol=0.02)


def test_the_stand_ins():
    words = WordPieces().encode(["Go now!! It is late. Really", ""], tokens=True)
    assert words[0][:, -1].tolist() == [0, 0, 0, 0, 1, 1, 1, 1, 2] and len(words[1]) == 1
    assert Dino().encode([CAT.open()])[0].shape == (Dino.width,)
    nearest = (
        Siglip().phrase_vectors("caption") @ torch.tensor(get_encoder("siglip2").encode([CAT.open()])[0])
    ).argmax()
    assert re.search("cat|kitten", phrases()["caption"][nearest])
