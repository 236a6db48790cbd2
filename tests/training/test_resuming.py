"""Checkpoints, fine-tuning, and several processes."""

import json
import os
import socket
import subprocess
import time
from functools import partial

import numpy as np
import pytest
import safetensors.torch
import torch

from core import DubioError, Predictor, read_posts
from core.encoders import registry
from core.methods.base.settings import Settings
from core.progress import TRAINING
from core.training import loop, trainer
from core.training.checkpoints import Checkpoint
from core.training.recipe import Recipe
from core.training.remarks import remarks_on_training
from core.training.trainer import train
from tests.support import ROOT, TINY_DUBIO

pytestmark = pytest.mark.usefixtures("tiny")

SHORT = {"epochs": 3, "learning_rate": 0.01, "accumulation": 2}


def stop_at(update):
    def progress(stage, done, total):
        if (stage, done) == (TRAINING, update):
            raise KeyboardInterrupt

    return progress


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def with_large_dev(dataset):
    """Enough for an epoch to be chosen."""
    return dataset.frame["id"].map(lambda id: "train" if int(id[1:]) < 56 else "dev")


@pytest.mark.parametrize(("method", "preset"), [("dubio", None), ("qmf", None), ("se-mlnn", None), ("avuc", "paper")])
def test_training_that_stops_twice_ends_with_the_same_files(table, tmp_path, monkeypatch, method, preset):
    monkeypatch.setattr(loop, "SAVING_SHARE", 1e9)
    dataset, recipe, checkpoint = read_posts(table), Recipe(method, None, 3, SHORT, preset), Checkpoint(tmp_path / "c")
    parts = with_large_dev(dataset)
    train(dataset, recipe, parts)[0].save(tmp_path / "straight")
    for update in (3, 8):  # within an epoch, and at the end of one
        with pytest.raises(KeyboardInterrupt):
            train(dataset, recipe, parts, stop_at(update), checkpoint)
        assert checkpoint.trainer_state().updates == update
    train(dataset, recipe, parts, stop_at(1), checkpoint)[0].save(tmp_path / "resumed")
    assert files_of(tmp_path / "resumed") == files_of(tmp_path / "straight")


def test_resuming_does_not_train_the_frozen_method_again(table, tmp_path, monkeypatch):
    dataset, checkpoint = read_posts(table), Checkpoint(tmp_path / "c")
    recipe, parts = Recipe("qmf", None, 0, SHORT | {"probe_first": True}, "paper"), with_large_dev(dataset)
    train(dataset, recipe, parts)[0].save(tmp_path / "straight")
    with pytest.raises(KeyboardInterrupt):
        train(dataset, recipe, parts, stop_at(4), checkpoint)
    monkeypatch.delattr(Recipe, "frozen")
    train(dataset, recipe, parts, checkpoint=checkpoint)[0].save(tmp_path / "resumed")
    assert files_of(tmp_path / "resumed") == files_of(tmp_path / "straight")


@pytest.mark.parametrize("has_large_dev", [True, False])
def test_a_checkpoint_that_chose_on_the_whole_dev_part_goes_on_so(table, tmp_path, monkeypatch, has_large_dev):
    """As those of dubio 0.4 did."""
    dataset, checkpoint = read_posts(table), Checkpoint(tmp_path / "c")
    recipe, parts = Recipe("ulf", changes=SHORT | {"patience": 2}), with_large_dev(dataset) if has_large_dev else None
    with monkeypatch.context() as earlier:
        earlier.setattr(trainer, "train_on", partial(trainer.train_on, whole_dev=True))
        straight = train(dataset, recipe, parts)[0]
        with pytest.raises(KeyboardInterrupt):
            train(dataset, recipe, parts, stop_at(4), checkpoint)
    resumed = train(dataset, recipe, parts, stop_at(1), checkpoint)[0]
    said = list(remarks_on_training(resumed, recipe, dataset, parts))
    assert resumed.digest == straight.digest and "calibrate the model on new ones" in said[0]


def test_a_killed_command_resumes_and_refuses_other_options(table, tmp_path, dubio):
    options, out = ["train", table, "--method", "ulf-huc", "--preset", "paper", "--set", "epochs=25"], tmp_path / "a"
    checkpoint = Checkpoint.beside(out)
    with subprocess.Popen([*TINY_DUBIO, *options, "--out", out], cwd=ROOT) as process:
        while process.poll() is None and not checkpoint.path.exists():
            time.sleep(0.01)
        process.kill()
    assert "Add --resume" in dubio(*options, "--out", out).err
    assert "made with other seed" in dubio(*options, "--out", out, "--resume", "--seed", 1).err
    assert dubio(*options, "--out", out, "--resume").status == dubio(*options, "--out", tmp_path / "b").status == 0
    assert files_of(out) == files_of(tmp_path / "b") and not checkpoint.path.exists()


def test_without_resume_a_checkpoint_is_refused_and_kept(table, tmp_path, dubio):
    checkpoint, options = (
        Checkpoint.beside(tmp_path / "a"),
        ["train", table, "--method", "ulf", "--set", "epochs=2", "--out", tmp_path / "a"],
    )
    with pytest.raises(KeyboardInterrupt):
        train(read_posts(table), Recipe("ulf", changes={"epochs": 2}), None, stop_at(8), checkpoint)
    saved, refused = checkpoint.path.read_bytes(), dubio(*options)
    assert refused.status == 2 and "a.checkpoint" in refused.err and checkpoint.path.read_bytes() == saved
    assert "Going on after 8 update(s)" in dubio(*options, "--resume").err


def test_a_damaged_checkpoint_is_named(table, tmp_path, dubio):
    Checkpoint.beside(tmp_path / "a").path.write_bytes(b"half a file")
    result = dubio("train", table, "--out", tmp_path / "a", "--resume")
    assert result.status == 2 and "a.checkpoint is damaged" in result.err


def test_the_preset_alone_trains_the_papers_method(table, tmp_path, dubio):
    assert dubio("train", table, "--preset", "paper", "--set", "epochs=1", "--out", tmp_path / "a").status == 0
    assert Predictor.load(tmp_path / "a").model.method.name == "ulf-huc"


def test_fine_tuning_can_start_from_the_frozen_method_and_slow_the_text_encoder(table):
    dataset, changes = read_posts(table), {"epochs": 1, "accumulation": 1, "probe_first": True, "text_rate": 0}
    frozen = train(dataset, Recipe("ulf", "paper"))[0].method
    tuned = train(dataset, Recipe("ulf", changes=changes, preset="paper"))[0].method
    for modality, unchanged in (("text", True), ("image", False)):
        start, end = (method.head(modality).linear.weight for method in (frozen, tuned))
        assert 0 < (end - start).abs().max() < start.abs().max() / 10
        weight = registry.get_encoder(tuned.views[modality].encoder).network().weight
        assert weight.equal(torch.eye(len(weight))) == unchanged


def test_the_preset_is_the_papers_recipe_and_trains_the_encoders(table, tmp_path, monkeypatch):
    paper = Recipe("ulf-huc", preset="paper")
    assert paper.pair == "paper" and paper.settings == Settings(50, 32, 5e-5, 0, 0.5, 0, 8, 50, False, fine_tune=True)
    model = train(read_posts(table), Recipe("mlfc", changes=SHORT | {"width": 8}, preset="paper"))[0]
    model.save(saved := tmp_path / "saved")
    posts = read_posts(table).posts()
    expected = Predictor(model).table(posts)
    for name in ("tiny-text", "tiny-picture"):
        weight = safetensors.torch.load_file(saved / f"{name}.safetensors")["weight"]
        assert not weight.equal(torch.eye(len(weight)))
        assert registry.get_encoder(name).network().weight.equal(torch.eye(len(weight)))
    for view in model.method.views.values():
        del registry._shared[view.encoder]
    Predictor(model).cache.clear()
    assert Predictor.load(saved).table(posts).equals(expected)
    (saved / "tiny-text.safetensors").write_bytes(b"other")
    with pytest.raises(DubioError, match=r"tiny-text\.safetensors does not match"):
        Predictor.load(saved)


def test_accumulated_batches_equal_one_large_one(table):
    dataset, plain = read_posts(table), {"epochs": 2, "dropout": 0, "decay": False}
    parts = dataset.frame["id"].map(lambda id: "train" if int(id[1:]) < 64 else "dev")
    first, second = (
        train(dataset, Recipe("late-fusion", changes=plain | own), parts)[0].method.heads["text"].linear.weight.detach()
        for own in ({"batch_size": 8}, {"batch_size": 4, "accumulation": 2})
    )
    np.testing.assert_allclose(first, second, atol=1e-5)


def test_two_processes_train_what_one_does(table, tmp_path):
    (splits := tmp_path / "splits").mkdir()
    for part, numbers in {"train": range(64), "dev": range(64, 80), "test": range(80, 84)}.items():
        (splits / f"{part}.json").write_text(json.dumps([{"id": f"p{number}"} for number in numbers]))
    options = ["train", table, "--splits", splits, "--method", "late-fusion", "--preset", "paper"]
    options += ["--set", "epochs=2,dropout=0,accumulation=2,learning_rate=0.001,patience=0"]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        group = {
            "MASTER_ADDR": "127.0.0.1",
            "MASTER_PORT": str(probe.getsockname()[1]),
            "GLOO_SOCKET_IFNAME": socket.if_indextoname(1),
        }
    group |= {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"}
    exact = os.environ | {"DUBIO_DEVICE": "cpu", "DUBIO_PRECISION": "float32", "OMP_NUM_THREADS": "1"}
    roles = [("one", {}), *(("two", group | {"RANK": rank, "LOCAL_RANK": rank}) for rank in "01")]
    processes = [
        subprocess.Popen([*TINY_DUBIO, *options, "--out", tmp_path / name], cwd=ROOT, env=exact | own)
        for name, own in roles
    ]
    assert [process.wait(300) for process in processes] == [0, 0, 0]
    one, two = (Predictor.load(tmp_path / name).model for name in ("one", "two"))
    assert (one.history["processes"], two.history["processes"]) == (1, 2)
    np.testing.assert_allclose(*(each.method.heads["text"].linear.weight.detach() for each in (one, two)), atol=3e-4)
    assert two.method.heads["text"].linear.weight.abs().mean() > 2e-3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--set", "epoch=3"], "no setting 'epoch'"),
        (["--set", "epochs=0.5"], "epochs must be a whole number"),
        (["--set", "dropout=nan"], "dropout must be a number"),
        (["--set", "decay=perhaps"], "true or false"),
        (["--method", "bow", "--preset", "paper"], "none can be fine-tuned"),
    ],
)
def test_bad_settings_are_refused(table, tmp_path, dubio, options, cause):
    result = dubio("train", table, "--out", tmp_path / "a", *options)
    assert result.status == 2 and cause in result.err


def test_posts_that_the_adapter_learned_count_as_seen_and_train_without_it(table, tmp_path, dubio, monkeypatch):
    from core.data.fingerprints import text_print
    from tests.support import TinyText

    posts = read_posts(table).posts()
    adapted = TinyText()
    adapted.learned = lambda: np.array([text_print(post.text) for post in posts[:9]], dtype=np.uint64)
    monkeypatch.setitem(registry._shared, "adapted", adapted)
    monkeypatch.setitem(registry.ENCODER_PAIRS, "default", {"text": "adapted", "image": "tiny-picture"})
    result = dubio("train", table, "--out", tmp_path / "a", "--set", "epochs=1")
    assert "adapter has learned from these texts" in result.err
    assert Predictor.load(tmp_path / "a").model.method.views["text"].encoder == "tiny-text"
    others = train(read_posts(table).where(np.arange(84) >= 20), Recipe(changes={"epochs": 1}))[0]
    assert others.has_seen(posts[:20]).tolist() == [True] * 9 + [False] * 11


def test_folds_mark_the_texts_that_the_adapter_learned_as_seen(table, monkeypatch):
    from core.data.fingerprints import text_print
    from core.training.folds import cross_validate

    dataset = read_posts(table)
    learned = np.array([text_print(dataset.frame["text"]["p5"])], dtype=np.uint64)
    monkeypatch.setattr(registry.get_encoder("tiny-text"), "learned", lambda: learned)
    run = cross_validate(dataset, Recipe(changes={"epochs": 1}), 2)
    assert run.table.index[run.table["seen"]].tolist() == ["p5"] and run.scores()["posts"] == 83


def test_fine_tuning_never_inherits_a_heads_learning_rate():
    recipe = Recipe(changes={"fine_tune": "true", "epochs": 2})
    assert (recipe.pair, recipe.settings.learning_rate, recipe.settings.weight_decay, recipe.settings.epochs) == (
        "default",
        5e-5,
        0,
        2,
    )


def test_a_changed_picture_is_not_resumed_from(table, tmp_path):
    recipe, checkpoint = Recipe("ulf", changes=SHORT), Checkpoint(tmp_path / "c")
    parts = read_posts(table).frame["id"].map(lambda id: "train" if int(id[1:]) < 64 else "dev")
    with pytest.raises(KeyboardInterrupt):
        train(read_posts(table), recipe, parts, stop_at(5), checkpoint)
    (table.parent / "0.png").write_bytes((table.parent / "1.png").read_bytes())
    with pytest.raises(DubioError, match="made with other posts"):
        train(read_posts(table), recipe, parts, checkpoint=checkpoint)
