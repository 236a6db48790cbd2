import json
import subprocess
import sys

import pandas as pd
import pytest

from core.evaluation.runs import Run
from core.words import LABELS
from tests.support import MOODS, ROOT, make_posts


def test_a_command_that_loaded_torchs_compiler_ends_without_a_word():
    script = "import torch._dynamo; from core.cli import main; main(['cache'])"
    result = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True)
    assert result.stdout and not result.stderr


def test_the_json_of_a_prediction(dubio, model, table):
    line = dubio(
        "predict", "--text", MOODS["positive"], "--image", table.parent / "3.png", "--model", model, "--json"
    ).json
    assert {
        "id",
        "label",
        "probabilities",
        "risk",
        "uncertainty",
        "label_set",
        "rule",
        "text",
        "image",
        "error",
    } <= set(line)
    assert (line["label"], line["text"]["label"], line["image"]["label"], line["error"]) == (
        "positive",
        "positive",
        "neutral",
        None,
    )
    assert tuple(line["probabilities"]) == LABELS and sum(line["probabilities"].values()) == pytest.approx(1)
    assert line["text"]["uncertainty"] == pytest.approx(3 / (3 + sum(line["text"]["evidence"].values())))
    assert "positive" in line["label_set"]


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet"])
def test_predictions_are_saved_in_order_with_their_failures(dubio, model, table, tmp_path, ending):
    (table.parent / "1.png").unlink()
    result = dubio("predict", table, "--model", model, "--out", out := tmp_path / f"out{ending}")
    readers = {
        ".csv": pd.read_csv,
        ".tsv": pd.read_table,
        ".xlsx": lambda path: pd.read_excel(path, engine="openpyxl"),
        ".json": pd.read_json,
        ".parquet": pd.read_parquet,
    }
    saved = readers.get(ending, lambda path: pd.read_json(path, lines=True))(out)
    assert (result.status, result.out) == (1, "")
    assert saved["id"].tolist() == [f"p{i}" for i in range(84)]
    assert saved["error"].dropna().to_dict() == {1: "1.png does not exist."} and saved["label"].isna().sum() == 1


def test_predicting_ignores_labels_that_it_does_not_need(dubio, model, tmp_path):
    (tmp_path / "a.csv").write_text("text,label\nhi,4\n")
    assert dubio("predict", tmp_path / "a.csv", "--model", model).status == 0
    assert dubio("polarity", tmp_path / "a.csv", "--labels", "4=pos", "--json").json["labels"]["positive"] == 1


def test_evaluate_leaves_out_seen_posts_even_under_noise_and_other_ids(dubio, model, table):
    card = json.loads((model / "model.json").read_text())["history"]
    seen = card["train_posts"] + card["dev_posts"]
    table.write_text(table.read_text().replace("\np", "\nother"))
    for noise in ([], ["--noise", "gaussian", "--epsilon", "10"]):
        scores = dubio("evaluate", table, "--model", model, "--json", *noise).json
        assert (scores["posts"], scores["seen_in_training"]) == (84 - seen, seen)


def test_evaluate_scores_the_test_file_and_saves_the_run(dubio, tiny, table, tmp_path, home):
    (splits := tmp_path / "splits").mkdir()
    for part, ids in {"train": range(56), "dev": range(56, 70), "test": range(70, 84)}.items():
        (splits / f"{part}.json").write_text(json.dumps([{"id": f"p{i}"} for i in ids]))
    assert dubio("train", table, "--splits", splits, "--out", tmp_path / "m").status == 0
    scores = dubio("evaluate", table, "--splits", splits, "--model", tmp_path / "m", "--json").json
    assert (scores["posts"], scores["seen_in_training"]) == (14, 0) and scores["accuracy"] > 0.8
    assert Run.load(next(home.rglob("*.parquet"))).scores() == scores


def test_evaluate_on_seen_posts_alone_is_undefined(dubio, model, table, tmp_path):
    dubio("calibrate", fresh := make_posts(tmp_path / "fresh", 30, seed=1), "--model", model, "--out", tmp_path / "new")
    scores = dubio("evaluate", fresh, "--model", tmp_path / "new", "--json").json
    assert (scores["posts"], scores["seen_in_training"], scores["accuracy"]) == (0, 30, None)
    assert "undefined" in dubio("evaluate", fresh, "--model", tmp_path / "new").out


def test_calibrating_on_harder_posts_raises_the_risk(dubio, model, tmp_path):
    rows = pd.read_csv(fresh := make_posts(tmp_path / "fresh", 70, seed=1))
    rows.loc[::2, ["text_label", "image_label"]] = "neutral"
    rows.to_csv(fresh, index=False)
    assert dubio("calibrate", fresh, "--model", model, "--out", tmp_path / "new").status == 0
    old, new = (
        pd.DataFrame(dubio("predict", fresh, "--model", each, "--json").lines) for each in (model, tmp_path / "new")
    )
    assert old["label"].equals(new["label"]) and new["risk"].mean() > old["risk"].mean() + 0.1


def test_folds_methods_and_cache(dubio, tiny, table):
    assert dubio("evaluate", table, "--folds", "3", "--method", "ulf", "--json").json["posts"] == 84
    assert {"dubio", "ulf-huc", "ulf"} <= {method["name"] for method in dubio("methods", "--json").json}
    assert dubio("cache", "--clear").out.startswith("Deleted 168 ") and dubio("cache").out.startswith("0 ")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("predict", "no text and no picture"),
        ("predict --image TABLE", "not a picture"),
        ("predict --image nowhere.jpg", "nowhere.jpg does not exist"),
        ("predict TABLE --text hi", "not both"),
        ("predict TABLE --out TABLE", "is an input file"),
        ("predict FOLDER --out TABLE", "is an input file"),
        ("predict TABLE --out a.docx", "Cannot tell the format"),
        ("predict --text hi --model nothing", "no model nothing"),
        ("polarity ~nobody-at-all/a.csv", "does not exist"),
        ("polarity nowhere", "nowhere does not exist"),
        ("polarity TABLE --column colour=text", "no column role 'colour'"),
        ("polarity TABLE --labels 1=happy", "no label 'happy'"),
        ("train TABLE", "--out"),
        ("train TABLE --out FOLDER", "already exists"),
        ("train TABLE --out new --method magic", "no method 'magic'"),
        ("train TABLE --out new --splits nowhere", "nowhere does not exist"),
        ("evaluate TABLE --noise gaussian --epsilon 11", "from 0 to 10"),
        ("evaluate TABLE --noise gaussian", "go together"),
        ("evaluate TABLE --folds 1", "from 2 to"),
        ("--data nowhere", "nowhere does not exist"),
        ("--share 0.0.0.0", "address that visitors will type"),
    ],
)
def test_bad_input_gets_one_message(dubio, table, arguments, cause):
    before = table.read_bytes()
    result = dubio(*({"TABLE": table, "FOLDER": table.parent}.get(word, word) for word in arguments.split()))
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1) and cause in result.err
    assert table.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "unwanted"), [("--help", ["pandas"]), ("polarity", ["torch", "streamlit", "scipy"])]
)
def test_light_commands_import_little(table, arguments, unwanted):
    script = f"import sys, atexit; atexit.register(lambda: print(any(map(sys.modules.get, {unwanted}))))\n"
    script += "from core.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", script, arguments, table], cwd=ROOT, capture_output=True, text=True)
    assert result.stdout.endswith("False\n") and len(result.stdout) > 100
