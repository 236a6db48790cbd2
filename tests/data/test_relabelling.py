"""A user's labels over the file's: in the data, in saved runs and in training."""

import pandas as pd
import pytest

from core import read_posts
from core.data.relabelling import relabelled
from core.evaluation.evaluate import Evaluation
from core.evaluation.runs import RunStore
from core.progress import silent
from core.training.examples import encode_examples
from core.training.recipe import Recipe
from core.words import LABELS
from tests.support import make_posts


def test_a_label_replaces_the_files_and_the_rest_stays(table):
    dataset = read_posts(table)  # p0 is negative twice, and p1 has a negative text and a neutral picture
    own = relabelled(dataset, {"p0": {"image_label": "positive"}, "p1": {"label": "neutral"}, "gone": {}})
    assert own.describe_labels("p0") == "opposite (text negative, picture positive)"
    assert own.describe_labels("p1") == "neutral (text negative, picture neutral)"
    assert own.frame.iloc[2:].equals(dataset.frame.iloc[2:]) and own.revoted("majority").frame.equals(own.frame)
    assert own.original is dataset and dataset.describe_labels("p0").startswith("negative")
    assert len({dataset.digest, own.digest, relabelled(dataset, {"p1": {"label": "positive"}}).digest}) == 3


def test_labels_for_every_modality_outrank_the_files_post_label(table):
    pd.read_csv(table).assign(label="negative").to_csv(table, index=False)
    both = {"text_label": "positive", "image_label": "neutral"}
    own = relabelled(read_posts(table), {"p0": both, "p1": {"text_label": "positive"}})
    assert own.frame["label"].tolist()[:2] == ["positive", "negative"]


def test_a_saved_run_is_scored_against_new_labels_without_running_again(model, tmp_path, monkeypatch):
    dataset, store = read_posts(make_posts(tmp_path / "new", 14, seed=1)), RunStore(tmp_path / "runs")
    own = relabelled(dataset, {"p0": {"label": "positive"}})
    assert Evaluation(model).saved_or_run(own, store).table.at["p0", "true_label"] == "positive"
    monkeypatch.delattr(Evaluation, "run")
    assert Evaluation(model).saved_or_run(dataset, store).table.at["p0", "true_label"] == "negative"
    assert Evaluation(model).saved_or_run(own, store).table.at["p0", "true_label"] == "positive"


@pytest.mark.parametrize(
    ("text", "image", "post", "learned"),
    [
        ("negative", "neutral", "positive", ["positive", "neutral"]),
        ("negative", "negative", "neutral", ["neutral", "neutral"]),
        ("neutral", "neutral", "negative", ["negative", "negative"]),
        ("neutral", "positive", "positive", ["neutral", "positive"]),
        ("negative", "positive", "negative", ["negative", "positive"]),
    ],
)
def test_the_heads_learn_labels_that_give_the_posts(tiny, table, text, image, post, learned):
    own = relabelled(read_posts(table), {"p0": {"text_label": text, "image_label": image, "label": post}})
    first = own.where(own.frame.index == "p0")
    labels = encode_examples(first, Recipe("ulf").views, 0, pd.Index([]), silent).batch.labels
    assert [LABELS[labels[modality][0]] for modality in ("text", "image")] == learned
