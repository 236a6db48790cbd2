"""The real encoders and the shipped models, end to end. The first run downloads the encoders."""

import hashlib
import re
import subprocess
import sys

import numpy as np
import pytest
import safetensors.torch
import torch
from PIL import Image, ImageDraw, ImageFont
from skimage import data

from core import Post, Predictor, read_posts
from core.data.lexicon import phrases
from core.data.posts import Picture
from core.data.splits import read_splits
from core.encoders import int8
from core.encoders.adapted import AdaptedMultilingual
from core.encoders.base import SAMPLES
from core.encoders.hardware import Hardware, best_hardware
from core.encoders.knowledge import probe
from core.encoders.picture import Dino, ResNet, Siglip
from core.encoders.registry import get_encoder
from core.encoders.text import Bert, Multilingual, Roberta, WordPieces
from core.evaluation.evaluate import Evaluation
from core.inference.catalog import RESEEDED, SHIPPED
from core.inference.prediction import NOT_SURE, PROBABILITIES
from core.storage.paths import ASSETS
from core.words import MUTE, RULES
from core.workspace import shipped
from scripts.card import behaviour
from tests.support import MVSA, ROOT, needs_mvsa

CAT = Picture.of(shipped.EXAMPLES / "cat.jpg")
INT8_DRIFT = 0.05  # of a probability, between the shipped answers and those of another processor or precision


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


def test_our_encoders_match_plain_transformers(monkeypatch):
    from huggingface_hub import constants
    from transformers import AutoImageProcessor, AutoModel, AutoTokenizer, SiglipVisionModel

    # The Hub's client overflows on a timeout of more than 24 days, which is how users ask for none.
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", min(constants.HF_HUB_ETAG_TIMEOUT, 3_600))
    text, plain = "Not bad at all", Hardware("cpu")
    with torch.inference_mode():
        source = {"pretrained_model_name_or_path": Roberta.pretrained.repo, "revision": Roberta.pretrained.revision}
        tokens = AutoTokenizer.from_pretrained(**source)(text, return_tensors="pt")
        states = AutoModel.from_pretrained(**source)(**tokens, output_hidden_states=True).hidden_states[7:12]
        np.testing.assert_allclose(Roberta(plain).encode([text])[0], torch.stack(states).mean((0, 1, 2)), atol=1e-4)
        repo, revision = Multilingual.pretrained.repo, Multilingual.pretrained.revision
        tokens = AutoTokenizer.from_pretrained(repo, revision=revision)("qué día tan raro", return_tensors="pt")
        states = AutoModel.from_pretrained(repo, revision=revision)(**tokens).last_hidden_state
        ours = Multilingual(plain).encode(["qué día tan raro", "a longer text, which would pad the first"])[0]
        np.testing.assert_allclose(ours, states.mean((0, 1)), atol=1e-4)
        source = {"pretrained_model_name_or_path": Siglip.pretrained.repo, "revision": Siglip.pretrained.revision}
        pixels = AutoImageProcessor.from_pretrained(**source)(CAT.open(), return_tensors="pt")
        expected = SiglipVisionModel.from_pretrained(**source)(**pixels).pooler_output[0]
    assert torch.cosine_similarity(torch.tensor(Siglip(plain).encode([CAT.open()])[0]), expected, 0) > 0.999


@pytest.mark.parametrize("kind", [AdaptedMultilingual, Siglip])
def test_int8_keeps_the_features_of_items_that_it_was_not_calibrated_on(kind):
    items = ["", "lol no", "Why would anyone do THAT?! 😡", "word " * 600]
    if kind is Siglip:
        items = [Image.fromarray(data.hubble_deep_field()), Image.fromarray(data.page()).convert("RGB")]
    fast, exact = (kind(Hardware("cpu", int8=rounded)).outputs(items) for rounded in (True, False))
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
    result = offline("predict", "--text", "What a wonderful day!", "--image", shipped.EXAMPLES / "timetable.jpg")
    assert (result.returncode, result.stderr) == (0, "") and result.stdout.startswith("Positive")
    assert "weekday timetable" in result.stdout


def test_a_failed_download_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    result = offline("predict", "--text", "hello")
    assert result.returncode == 2 and "run `dubio download`" in result.stderr and result.stderr.count("\n") == 1


def test_the_shipped_scores_belong_to_the_model_and_name_no_post():
    run = shipped.held_out_run("dubio")
    assert run.settings["model"] == Evaluation("dubio").settings()["model"]
    assert set(run.table["id"]) == {""} and not {"text", "image"} & set(run.table)
    assert run.table["picture_text"].isna().all()
    assert sum(path.stat().st_size for path in ASSETS.rglob("*")) < 40 * 10**6


def checksum(*paths):
    """Git may change the line endings of a text file."""
    contents = (path.read_text("utf-8").encode() if path.suffix == ".txt" else path.read_bytes() for path in paths)
    return hashlib.sha256(b"".join(contents)).hexdigest()[:12]


def test_the_files_that_saved_models_depend_on_never_change():
    """New weights need a new file and a new encoder, and new samples a new version of the conversion."""
    files = ["adapter/roberta.safetensors", "adapter/multilingual.safetensors", "knowledge/siglip2.safetensors"]
    assert [checksum(ASSETS / name) for name in files] == ["8b9efedad749", "f684e4b965fb", "adbfcdef60cb"]
    samples = sorted([*SAMPLES.glob("*.jpg"), *SAMPLES.glob("*.txt")])
    assert (int8.VERSION, checksum(*samples)) == (2, "237a026ab03f")


@needs_mvsa
def test_the_default_model_reads_peoples_texts_and_knows_its_risk():
    """On 200 texts of each set that the model has not seen. The bounds leave room for samples this small."""
    predictor = Predictor.load()
    for name in ("tweets-english", "tweets-languages"):
        dataset = read_posts(MVSA / "public" / f"{name}.csv")
        unseen = dataset.where(~predictor.model.has_seen(dataset.posts()))
        sample = unseen.frame.sample(200, random_state=0)
        table = predictor.table(unseen.posts(sample.index))
        wrong = table["label"].to_numpy() != sample["label"].to_numpy()
        assert wrong.mean() < 0.4 and table["risk"].mean() == pytest.approx(wrong.mean(), abs=0.08)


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
    assert behaviour.other_languages(predictor)["uncertainty"].max() < MUTE


def test_a_modality_that_says_nothing_changes_no_answer_and_no_risk():
    empty = behaviour.no_information(Predictor.load(), shipped.examples().posts()[:12])
    assert empty["u"].min() > 0.9 and empty["kept"].min() == 1 and empty["change"].max() < 1e-4


@pytest.mark.parametrize(
    ("label", "texts"),
    [
        ("negative", ["ugh", "wtf", "boring", "😭", "Mi madre ha muerto hoy", "Quelle journée horrible", "Это ужасно"]),
        ("neutral", ["Tuesday", "Der Zug fährt um neun Uhr", "会议在三楼举行"]),
        ("positive", ["yay", "😍", "Che bella giornata!", "今日は最高の一日でした"]),
    ],
)
def test_short_texts_and_other_languages_read_as_they_are_meant(label, texts):
    assert Predictor.load().table([Post(text=text) for text in texts])["label"].tolist() == [label] * len(texts)


def test_capitals_do_not_change_an_answer():
    calm, loud = (Predictor.load().predict(text) for text in ("The queue took ages", "THE QUEUE TOOK AGES"))
    assert calm == loud


def test_a_caption_is_read_and_outweighs_the_picture_behind_it(tmp_path, dubio):
    balloons = Image.open(shipped.EXAMPLES / "balloons.jpg")
    plain = Predictor.load().predict(image=balloons)
    caption, font = "CONGRATULATIONS,\nYOU'RE FIRED", ImageFont.load_default(40)
    ImageDraw.Draw(balloons).multiline_text((30, 30), caption, "white", font, stroke_width=3, stroke_fill="black")
    balloons.save(path := tmp_path / "fired.png")
    captioned = dubio("predict", "--image", path, "--json", "--out", tmp_path / "out.csv").json
    assert (plain.label, plain.picture_text) == ("positive", None)
    assert (captioned["label"], captioned["picture_text"]) == ("negative", "CONGRATULATIONS, YOU'RE FIRED")
    assert "CONGRATULATIONS, YOU'RE FIRED" in (tmp_path / "out.csv").read_text("utf-8")


def test_u_rises_with_every_kind_of_noise():
    predictor, posts = Predictor.load(), shipped.examples().posts()
    for modality, sample in (("text", posts[:8]), ("image", posts[3:4])):
        levels = behaviour.rising_uncertainty(predictor, sample, modality)[list(behaviour.LEVELS)]
        assert (levels[10] > levels[0] + 0.1).all(), levels


def test_a_conflict_is_never_a_sure_answer():
    table = Predictor.load().table(shipped.examples().posts()).set_index("id")
    conflicts, agreements = table.loc[["Mixed signals", "Ruined party"]], table.loc[["Birthday", "Grief"]]
    assert conflicts["risk"].min() >= NOT_SURE > 2 * agreements["risk"].max()
    assert conflicts["opposite_chance"].min() > 5 * agreements["opposite_chance"].max()


def test_the_merged_adapter_gives_the_logits_that_it_was_trained_with():
    from scripts.adapter.training import AdaptedClassifier

    texts, trained = ["What a waste of money", "Il treno parte alle nove"], AdaptedClassifier()
    factors = safetensors.torch.load_file(AdaptedMultilingual.adapter)
    trained.network.load_state_dict(factors, strict=False)
    states = trained.pooled(texts).detach().cpu()
    encoder = get_encoder("multilingual-adapted")
    merged = torch.tensor(np.array(encoder.encode([encoder.prepare(text) for text in texts])))
    labels = encoder.knowledge().labels
    assert labels[:, :-1].equal(factors["prior"][:3, :-1])
    np.testing.assert_allclose(probe(labels, merged), probe(labels, states), atol=0.25)


def test_the_stand_ins():
    words = WordPieces().encode(["Go now!! It is late. Really", ""], tokens=True)
    assert words[0][:, -1].tolist() == [0, 0, 0, 0, 1, 1, 1, 1, 2] and len(words[1]) == 1
    assert Dino().encode([CAT.open()])[0].shape == (Dino.width,)
    nearest = (
        Siglip().phrase_vectors("caption") @ torch.tensor(get_encoder("siglip2").encode([CAT.open()])[0])
    ).argmax()
    assert re.search("cat|kitten", phrases()["caption"][nearest])
