"""`dubio evaluate --predictions` and `dubio noise`."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from core.data.noise import NOISE_KINDS, Noise
from core.data.reading import read_posts
from core.evaluation.evaluate import Evaluation
from core.evaluation.runs import Run
from core.words import LABELS
from core.workspace.outside_runs import OutsideRuns
from core.workspace.sources import Source, Sources
from tests.support import ROOT, make_posts, make_predictions, write_csv


def kept(home, table):
    dataset = read_posts(table)
    runs = [Run.load(path).against(dataset) for path in OutsideRuns(home).of(dataset, str(table))]
    return {(run.title, run.noise): run for run in runs}


@pytest.mark.parametrize("count", [2, 7])
def test_any_number_of_classes_scores_as_in_scikit_learn(dubio, tmp_path, home, count):
    rng = np.random.default_rng(count)
    shares, truth = rng.dirichlet(np.ones(count), 60), rng.integers(count, size=60)
    table = pd.DataFrame(shares, columns=[f"p_kind {number}" for number in range(count)])
    table.assign(label=[f"Kind {number}" for number in truth]).to_csv(path := tmp_path / "mine.csv")
    scores, answers = dubio("evaluate", "--predictions", path, "--json").json, shares.argmax(1)
    assert (scores["posts"], scores["coverage"], scores["rules"]) == (60, None, {})
    assert scores["accuracy"] == pytest.approx(metrics.accuracy_score(truth, answers))
    assert scores["weighted_f1"] == pytest.approx(metrics.f1_score(truth, answers, average="weighted"))
    assert scores["nll"] == pytest.approx(metrics.log_loss(truth, shares))
    assert scores["brier"] == pytest.approx(np.square(shares - np.eye(count)[truth]).sum(1).mean())
    assert scores["error_auroc"] == pytest.approx(metrics.roc_auc_score(truth != answers, -shares.max(1)))
    assert Sources(home).load() == ({"mine": Source(str(path), is_predictions=True)}, None)
    chosen = dubio("evaluate", "--predictions", path, "--where", "answer=kind 1", "--where", "outcome=right", "--json")
    assert chosen.json["posts"] == ((answers == 1) & (truth == 1)).sum()


def test_scoring_a_file_needs_no_torch(table, tmp_path):
    arguments = ["evaluate", str(table), "--predictions", str(make_predictions(table, tmp_path / "mine.csv"))]
    code = f"import sys, core.cli; sys.exit(core.cli.main({arguments}) or 'torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True).returncode == 0


def test_dubios_own_export_scores_as_its_model_does(dubio, model, tmp_path):
    posts = make_posts(tmp_path / "new", 21, seed=1)
    dubio("predict", posts, "--model", model, "--out", out := tmp_path / "answers.csv")
    direct = dubio("evaluate", posts, "--model", model, "--json").json
    outside = dubio("evaluate", posts, "--predictions", out, "--json").json
    assert outside.pop("rules") == direct.pop("rules") and outside == pytest.approx(direct)


def test_rows_find_their_posts_by_id_and_splits_choose_the_test_part(dubio, table, tmp_path, home):
    path = make_predictions(table, tmp_path / "mine.csv", wrong_every=4)
    pd.read_csv(path).iloc[:70][::-1].to_csv(path, index=False)
    (splits := tmp_path / "splits").mkdir()
    for part, numbers in {"train": range(50), "dev": range(50, 60), "test": range(60, 84)}.items():
        write_csv(splits / f"{part}.csv", [{"id": f"p{number}"} for number in numbers])
    result = dubio("evaluate", table, "--predictions", path, "--splits", splits, "--json")
    assert (result.status, result.json["posts"], result.json["accuracy"]) == (0, 10, 0.7)  # 60, 64 and 68 are wrong
    assert "60 prediction(s) are for posts that were not chosen" in result.err
    assert "14 labelled post(s) have no prediction" in result.err
    assert len(kept(home, table)["mine", None].scored) == 70


def test_a_kept_run_follows_the_datas_labels_and_replaces_only_its_own_file(dubio, table, tmp_path, home):
    for folder, wrong_every in (("a", 2), ("a", 84), ("b", 3)):
        path = make_predictions(table, tmp_path / folder / "mine.csv", wrong_every)
        dubio("evaluate", table, "--predictions", path)
    table.write_text(table.read_text().replace(",1.png,negative,neutral", ",1.png,neutral,neutral"))
    right = {title: round(84 * run.scores()["accuracy"]) for (title, _), run in kept(home, table).items()}
    assert right == {"mine": 82, "mine (2)": 55}
    Sources(home).forget(Sources(home).add(Source(str(table))))
    assert not kept(home, table)


@pytest.mark.parametrize(
    ("data", "predictions", "outcome"),
    [
        ("id,label\n7,cat\n8,dog\n9,cat\n", "id,p_dog,p_cat\n8.0,1,0\n007,1,0\n", 0.5),
        ("id,label\na,positive\nb,negative\n", "id,label,p_0,p_1\na,0,1,0\nb,1,1,0\n", "0=positive, 1=negative"),
        ("id,label\na,positive\nb,negative\n", "id,p_0,p_1\na,1,0\nb,1,0\n", "--labels 0=negative,1=positive"),
        ("id,label\na,positive\nb,negative\n", "id,label,p_irony,p_plain\na,irony,1,0\nb,irony,1,0\n", 1),
        ("id,label\na,positive\nb,neutral\n", "id,p_pos,p_neg\na,1,0\nb,1,0\n", "1 post(s) are labelled neutral"),
        ("id,label\na,positive\nb,negative\n", "id,label,p_pos,p_neg\na,pos,1,0\nb,pos,1,0\n", 0.5),
        ("id,label\na,positive\nb,negative\n", "label,p_pos,p_neg\npos,1,0\nneg,1,0\n", 0.5),
        ("id,label\na,positive\nb,negative\n", "label,p_pos,p_neg\nneg,1,0\npos,1,0\n", "no id column"),
        ("id,label\na,positive\n", "id,p_pos,p_neg\na,1,0\nz,1,0\n", "lacks, such as 'z' in row 3"),
        ("id,label\na,positive\na,negative\n", "id,p_pos,p_neg\na,1,0\n", "have the id 'a'"),
        ("id,label\na,positive\nb,negative\n", "id,p_pos,p_neg\na,1,0\nb,,\n", "1 row(s) have no numbers"),
        ("id,text\na,Some words here\n", "id,p_pos,p_neg\na,1,0\n", "has a label to be scored against"),
    ],
)
def test_whose_labels_count(dubio, tmp_path, data, predictions, outcome):
    (tmp_path / "data.csv").write_text(data)
    (tmp_path / "mine.csv").write_text(predictions)
    result = dubio("evaluate", tmp_path / "data.csv", "--predictions", tmp_path / "mine.csv", "--json")
    assert outcome in result.err if isinstance(outcome, str) else result.json["accuracy"] == outcome


@pytest.mark.parametrize("kind", NOISE_KINDS)
def test_the_written_posts_get_the_answers_and_scores_of_an_evaluation(dubio, model, tmp_path, kind):
    posts = make_posts(tmp_path / "new", 14, seed=1)
    posts.write_text(posts.read_text().replace("lovely", "@you lovely") + "x,awful day,0.png,negative,positive\n")
    options = ["--noise", kind, "--epsilon", 6, "--seed", 2, "--out", out := tmp_path / "noisy"]
    assert dubio("noise", posts, *options).status == 0
    direct = Evaluation(model, Noise(kind, 6, 2), answer_seen=True).run(read_posts(posts))
    written = Evaluation(model, answer_seen=True).run(read_posts(out))
    columns = ["label", "true_label", "risk", "uncertainty", "text_uncertainty", "image_uncertainty"]
    pd.testing.assert_frame_equal(written.table[columns], direct.table[columns], atol=1e-6)
    assert not direct.table["risk"].equals(Evaluation(model, answer_seen=True).run(read_posts(posts)).table["risk"])


def test_a_post_that_lost_its_picture_is_scored_against_its_texts_label(model, tmp_path):
    dataset = read_posts(make_posts(tmp_path / "new", 21, seed=1))
    run = Evaluation(model, Noise("missing-image", 5)).run(dataset)
    lost, frame = run.table["image_label"].isna(), dataset.frame
    assert (frame["text_label"] != frame["label"])[lost].any()
    assert run.table["true_label"].equals(frame["text_label"].where(lost, frame["label"]))
    as_saved_by_an_earlier_release = Run(run.table.assign(true_label=frame["label"]), run.settings)
    assert as_saved_by_an_earlier_release.against(dataset).scores() == run.scores()


def test_predictions_for_damaged_posts_join_their_models_clean_ones(dubio, table, tmp_path, home):
    (table.parent / "3.png").write_bytes(b"broken")
    result = dubio("noise", table, "--noise", "blur", "--epsilon", 5, "--seed", 1, "--out", out := tmp_path / "noisy")
    assert result.status == 1 and "p3: " in result.err
    rows = pd.DataFrame(map(json.loads, (out / "posts.jsonl").read_text().splitlines()))
    rows.assign(p_negative=1, p_neutral=0, p_positive=0).to_csv(marked := tmp_path / "marked.csv")
    dubio("evaluate", table, "--predictions", clean := make_predictions(table, tmp_path / "mine.csv"))
    dubio("evaluate", table, "--predictions", marked)
    dubio("evaluate", table, "--predictions", clean, "--noise", "typos", "--epsilon", 10, "--name", "other")
    assert list(kept(home, table)) == [("mine", None), ("mine", Noise("blur", 5, 1)), ("other", Noise("typos", 10))]
    assert (
        "say that its noise is blur"
        in dubio("evaluate", "--predictions", marked, "--noise", "jpeg", "--epsilon", 5).err
    )


def test_damaged_posts_keep_labels_that_are_not_dubios(dubio, tmp_path):
    (data := tmp_path / "data.csv").write_text("id,text,label\na,It purrs a lot,cat\nb,It barks a lot,negative\n")
    dubio("noise", data, "--noise", "typos", "--epsilon", 5, "--out", out := tmp_path / "noisy")
    assert pd.read_json(out / "posts.jsonl", lines=True)["label"].tolist() == ["cat", LABELS[0]]


def test_a_files_own_label_for_the_modality_that_is_left_counts_if_the_data_has_none(dubio, tmp_path):
    (clean := tmp_path / "clean.csv").write_text("id,label,p_neu,p_pos\na,positive,0,1\n")
    (noisy := tmp_path / "noisy.csv").write_text("id,label,p_neu,p_pos\na,neutral,1,0\n")
    dubio("evaluate", "--predictions", clean)
    result = dubio("evaluate", clean, "--predictions", noisy, "--noise", "missing-image", "--epsilon", 10, "--json")
    assert result.json["accuracy"] == 1 and "as the model clean" in result.err
