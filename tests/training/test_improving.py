"""`dubio train --from`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from core import Predictor, read_posts
from core.data.audits import audit_order
from core.evaluation.gain import PICKED, REPRESENTATIVE, Gain, Improvement
from core.inference.calibration import Calibration
from core.inference.catalog import read_card
from core.inference.saved import CASES, Model
from core.methods.registry import all_methods
from core.progress import silent
from core.training.adaptation import adapted
from core.training.examples import encode_examples
from core.training.improvement import improve
from core.training.recipe import Recipe
from core.words import LABELS
from core.workspace.audits import AuditBook
from core.workspace.notes import Notebook
from core.workspace.own_labels import OwnLabels
from tests.support import MOODS, make_posts, texture, write_csv

SLANG = {"negative": "mid cringe", "neutral": "fyi meeting", "positive": "slaps goated"}


def slang_rows(count, start=0):
    """Texts of which a quarter are in the words that the model knows, and the rest in new ones."""
    rows = []
    for i in range(start, start + count):
        label = LABELS[i % 3]
        rows.append({"id": f"s{i}", "text": f"{(SLANG if i % 4 else MOODS)[label]} n{i}", "label": label})
    return rows


def result_of(model):
    return Improvement.of(read_card(model)["history"])


def test_it_learns_new_words_and_answers_pictures_exactly_as_before(model, tmp_path, dubio):
    table, out = write_csv(tmp_path / "slang.csv", slang_rows(90)), tmp_path / "better"
    done = dubio("train", table, "--from", model, "--out", out)
    assert done.status == 0 and "Accuracy before" in done.out and "the picture head is as it was" in done.out
    fresh = write_csv(tmp_path / "fresh.csv", slang_rows(60, 500))
    before, after = (dubio("evaluate", fresh, "--model", own, "--json").json["accuracy"] for own in (model, out))
    assert after > before + 0.1
    shown = result_of(out).gains[REPRESENTATIVE]
    assert shown.accuracy[0] == dubio("evaluate", table, "--model", model, "--json").json["accuracy"]
    assert shown.verdict == "better" and result_of(out).recalibrated == ["text"]

    old, new = Predictor.load(model), Predictor.load(out)
    assert old.predict(image=texture(7)) == new.predict(image=texture(7))
    changed = {case for case, own in new.model.calibrations.items() if own != old.model.calibrations[case]}
    assert changed == {"text"} and new.has_seen(read_posts(table).posts()[0])


def test_labels_that_can_only_be_memorised_show_no_gain(model, tmp_path):
    labels = np.random.default_rng(0).choice(LABELS, 40)
    rows = [{"text": f"only{i} here{i} once{i}", "label": label} for i, label in enumerate(labels)]
    dataset = read_posts(write_csv(tmp_path / "noise.csv", rows * 4))  # a copy of a post must not vouch for it
    improved = improve(model, dataset)[0]
    memorised = (Predictor(improved).table(dataset.posts())["label"] == dataset.frame["label"].to_numpy()).mean()
    assert Improvement.of(improved.history).gains[REPRESENTATIVE].accuracy[1] < 0.5 < 0.65 < memorised


@pytest.mark.parametrize("name", list(all_methods()))
def test_every_method_learns_from_texts_and_keeps_its_answers_to_pictures(tiny, tmp_path, name):
    torch.manual_seed(0)
    method, dataset = Recipe(name).build(), read_posts(make_posts(tmp_path, 14))
    batch = encode_examples(dataset, method.views, 0, pd.Index([]), silent).batch
    method.before_training(batch)
    with torch.no_grad():
        for parameter in method.parameters():
            parameter.add_(0.05 * torch.randn_like(parameter))
    modalities = [modality for modality, present in batch.present.items() if present.any()]
    taught = batch.only(modalities[0])
    learned = adapted(method.eval(), taught)

    def chance_of_labels(own):
        return own(taught).probabilities[torch.arange(len(taught)), taught.labels["post"]].log().sum()

    assert chance_of_labels(learned) > chance_of_labels(method)
    for other in modalities[1:]:
        assert torch.equal(learned(batch.only(other)).probabilities, method(batch.only(other)).probabilities)


def test_the_apps_labels_count_and_only_the_audits_calibrate(model, tmp_path, home, dubio):
    rows = slang_rows(200)
    table = write_csv(tmp_path / "slang.csv", [{"id": row["id"], "text": row["text"]} for row in rows])
    dataset, truth = read_posts(table), {row["id"]: {"label": row["label"]} for row in rows}
    notebook, keys = Notebook.of(home, dataset.name, dataset), audit_order(dataset)[:70]
    notebook.put_many([(key, truth[key]) for key in keys])

    assert dubio("train", table, "--from", model, "--out", tmp_path / "picked").status == 0
    assert list(result_of(tmp_path / "picked").gains) == [PICKED]
    assert Model.load(tmp_path / "picked").calibrations == Model.load(model).calibrations

    AuditBook.of(notebook).draw(60)
    assert set(OwnLabels.of(notebook).picked) == set(keys[60:])
    assert dubio("train", table, "--from", model, "--out", tmp_path / "audited").status == 0
    result = result_of(tmp_path / "audited")
    assert [gain.posts for gain in result.gains.values()] == [60, 10] and result.recalibrated == ["text"]
    assert "0 labelled" in dubio("train", table, "--from", model, "--file-labels", "--out", tmp_path / "no").err


def test_a_filled_in_audit_file_teaches_texts_and_pictures_and_opposite_posts_too(model, tmp_path, dubio):
    table = make_posts(tmp_path / "new", 28, seed=3)
    audit = table.with_name("audit.csv")
    assert dubio("sample", table, "--size", 20, "--out", audit).status == 0
    rows = pd.read_csv(audit).assign(text_label="negative", image_label=["positive", "neutral"] * 10)
    rows.to_csv(audit, index=False)
    assert dubio("train", audit, "--from", model, "--out", tmp_path / "out").status == 0
    result = result_of(tmp_path / "out")
    assert (result.labels, result.gains[REPRESENTATIVE].posts, result.unchanged) == (20, 10, [])


def test_a_table_of_doubtful_posts_does_not_calibrate(model, tmp_path):
    dataset = read_posts(write_csv(tmp_path / "slang.csv", slang_rows(60)))
    doubting = dict.fromkeys(CASES, Calibration((0.05, 0.0, 1.0)))  # every risk is above a half
    replace(Model.load(model), calibrations=doubting).save(tmp_path / "doubting")
    assert improve(tmp_path / "doubting", dataset)[0].calibrations == doubting


def test_corrected_post_labels_change_a_method_that_learns_only_the_modalities(tiny, table, home, tmp_path, dubio):
    dataset = read_posts(table)
    Notebook.of(home, dataset.name, dataset).put_many([(f"p{i}", {"label": "positive"}) for i in range(0, 84, 7)])
    for name, options in {"own": [], "file": ["--file-labels"]}.items():
        assert dubio("train", table, "--method", "ulf-huc", "--out", tmp_path / name, *options).status == 0
    own, file = (Predictor.load(tmp_path / name).predict(MOODS["negative"]).text for name in ("own", "file"))
    assert own.evidence["positive"] > file.evidence["positive"]


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (30, ["--method", "ulf"], "Leave out --method"),
        (30, ["--from", "nowhere"], "no model nowhere"),
        (9, [], "needs 10"),
    ],
)
def test_refusals_name_their_cause(model, tmp_path, dubio, rows, options, cause):
    table = write_csv(tmp_path / "slang.csv", slang_rows(rows))
    done = dubio("train", table, "--from", model, "--out", tmp_path / "out", *options)
    assert done.status == 2 and cause in done.err and not (tmp_path / "out").exists()


def test_the_interval_of_a_change():
    # With half a post added to each cell: (20.5 - 10.5) / 102 = 0.0980, and sqrt(31 - 100 / 102) / 102 = 0.0537.
    gain = Gain(100, [0.6, 0.7], [0.6, 0.7], fixed=20, broke=10)
    assert gain.interval == pytest.approx((0.0980 - 1.96 * 0.0537, 0.0980 + 1.96 * 0.0537), abs=2e-4)
    assert gain.verdict == "within chance"


def test_calibrate_takes_corrected_labels_and_no_picked_posts(model, home, tmp_path, dubio):
    rows = pd.DataFrame(slang_rows(30))
    rows.loc[20:, "label"] = None
    rows.to_csv(table := tmp_path / "slang.csv", index=False)
    dataset = read_posts(table)
    keys = [*dataset.frame.index[:10], *dataset.frame.index[20:25]]
    Notebook.of(home, dataset.name, dataset).put_many([(key, {"label": "neutral"}) for key in keys])
    own = dubio("calibrate", table, "--model", model, "--out", tmp_path / "own")
    file = dubio("calibrate", table, "--model", model, "--out", tmp_path / "file", "--file-labels")
    assert "calibrated on 20 posts" in own.out and "calibrated on 20 posts" in file.out
    assert "Left out 5 post(s) that you picked" in own.err
    assert Model.load(tmp_path / "own").calibrations["text"] != Model.load(tmp_path / "file").calibrations["text"]
