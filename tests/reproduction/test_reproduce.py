import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from core import read_posts
from core.data.noise import Noise
from core.evaluation import intervals, metrics
from core.evaluation.evaluate import Evaluation
from core.evaluation.runs import Run
from core.reproduction import paper_tables, study
from core.reproduction.results import FILE, Results, about_file
from core.storage.outputs import claimed
from tests.support import make_archive

QUICK = ["--seeds", 2, "--trials", 1, "--noise-seeds", 1, "--set", "epochs=3,learning_rate=0.03"]


def test_all_three_sets_become_one_report(tiny, tmp_path, dubio):
    make_archive(tmp_path / "data" / "MVSA_Single", 1)
    shutil.make_archive(
        tmp_path / "data" / "MVSA-Multiple", "zip", make_archive(tmp_path / "unpacked" / "MVSA", 3).parent
    )
    out, chosen = tmp_path / "out", ["--methods", "ulf-huc,ulf,late-fusion,co-mn", "--encoders", "paper"]
    result = dubio("reproduce", tmp_path / "data", "--out", out, *chosen, *QUICK)
    assert (result.status, result.err) == (0, "")
    results = Results.load(out / FILE)
    assert paper_tables.setups_of(results) == [("single", "paper"), ("multiple", "paper"), ("small", "paper")]
    assert set(results.noises("multiple", "paper")["gaussian"]) == {
        "ulf-huc",
        "ulf-huc (post labels)",
        "ulf",
        "late-fusion",
    }
    for kind, ending, numbers in (("table", "csv", "12345"), ("table", "tex", "12345"), ("figure", "pdf", "13456")):
        assert {path.name.split("-")[1] for path in out.glob(f"{kind}s/{kind}-*.{ending}")} == set(numbers)
    table = pd.read_csv(next(out.glob("tables/table-2-mvsa-multiple*.csv")), index_col="Method")
    assert table.loc["ulf-huc", ["Published accuracy", "Published weighted F1"]].tolist() == [72.06, 68.83]
    assert "reconstruction" in table.at["co-mn", "Caveat"]
    as_compare_has_it = paper_tables.method_table(results, "multiple", "paper", numeric=True).set_index("Method")
    pd.testing.assert_frame_equal(table.drop(columns="Caveat"), as_compare_has_it.drop(columns="Caveat"))
    rows = results.rows("multiple", "paper", "ulf")
    assert table.at["ulf", "Accuracy"] == pytest.approx(100 * (rows["label"] == rows["true_label"]).mean(), abs=0.06)
    assert "Nothing that this needs" not in (out / "report.html").read_text()


def test_a_stopped_study_goes_on_and_never_mixes_settings(tiny, table, tmp_path, dubio, monkeypatch):
    options = ["reproduce", table, "--methods", "ulf,bow", *QUICK, "--trials", 2, "--noise-seeds", 0]
    trained, train_on = [], study.train_on

    def counted(*given, **named):
        trained.append((given[3].method, given[3].seed))
        if len(trained) == 3:
            raise KeyboardInterrupt
        return train_on(*given, **named)

    monkeypatch.setattr(study, "train_on", counted)
    assert [dubio(*options, "--out", tmp_path / name).status for name in "aab"] == [130, 0, 0]
    assert [seed for _, seed in trained[:10]] == [0, 0, 1, 1, 0, 0, 1, 0, 0, 1]  # two trials, then one more seed
    pd.testing.assert_frame_equal(*(Results.load(tmp_path / name / FILE).answers for name in "ab"))
    assert "made with other trials" in dubio(*options, "--out", tmp_path / "a", "--trials", 1).err
    assert "already exists" in dubio(*options, "--out", table.parent).err
    assert "no set 'small'" in dubio(*options, "--out", tmp_path / "c", "--sets", "small").err
    picture = table.parent / pd.read_csv(table)["image"][0]
    picture.write_bytes(picture.read_bytes() + b"changed")
    monkeypatch.setenv("DUBIO_PRECISION", "float32")
    assert "made with other pictures and precision" in dubio(*options, "--out", tmp_path / "a").err


def test_a_label_file_takes_its_texts_from_the_split_files(tiny, tmp_path, dubio):
    archive = make_archive(tmp_path / "MVSA_Multiple", 3)
    (splits := tmp_path / "splits" / "multiple").mkdir(parents=True)
    for part, ids in {"train": range(50), "dev": range(50, 66), "test": range(66, 84)}.items():
        records = [{"id": str(id), "text": (archive / "data" / f"{id}.txt").read_text()} for id in ids]
        (splits / f"{part}.json").write_text(json.dumps(records))
    shutil.rmtree(archive / "data")
    result = dubio("reproduce", tmp_path, "--out", tmp_path / "out", *QUICK)
    results = Results.load(tmp_path / "out" / FILE)
    assert result.status == 0 and "lacks texts or pictures" in result.err
    assert set(results.names("method")) == {"bow", "bert"} and results.answers["key"].nunique() == 18
    assert dubio("train", archive, "--splits", splits, "--method", "bow", "--out", tmp_path / "model").status == 0
    assert dubio("evaluate", archive, "--splits", splits, "--model", tmp_path / "model", "--json").json["posts"] == 18


def test_estimates_match_the_plain_metrics_and_the_textbook_tests():
    rng = np.random.default_rng(0)
    truth = np.tile(rng.integers(3, size=600), (2, 1))
    labels, doubt = np.where(rng.random(truth.shape) < 0.7, truth, 0), rng.random(truth.shape)
    accuracy, f1 = intervals.accuracy_and_f1(truth, labels)
    assert f1.value == pytest.approx(np.mean([*map(metrics.weighted_f1, truth, labels, strict=True)]), abs=1e-5)
    assert accuracy.value == pytest.approx((truth == labels).mean(), abs=1e-5)
    wrong = truth != labels
    assert intervals.calibration_error(doubt, wrong).value == pytest.approx(
        np.mean([*map(metrics.uce, doubt, wrong, strict=True)]), abs=1e-5
    )
    assert intervals.calibration_error(doubt, wrong, True).value == pytest.approx(
        metrics.uce(doubt.ravel(), wrong.ravel()), abs=1e-5
    )
    first, second = (intervals.mean_of(own[None]) for own in wrong)
    assert first.margin == pytest.approx(1.96 * stats.sem(wrong[0]), rel=0.1)
    assert (first - second).p == pytest.approx(stats.ttest_rel(*wrong.astype(float)).pvalue, abs=0.03)
    assert (first - first).p == 1


def test_a_claim_is_contradicted_as_plainly_as_it_holds():
    def answers(method, wrong):
        labels = np.where(np.arange(200) < wrong, "negative", "positive")
        table = pd.DataFrame({"key": np.arange(200).astype(str), "label": labels, "true_label": "positive"})
        table = table.assign(
            noise="", epsilon=0, uncertainty=0.2, risk=0.2, rule=None, text_label=None, image_label=None
        )
        return table, {"set": "single", "encoders": "paper", "method": method, "seed": 0, "caveat": ""}

    results = Results.of([answers("ulf-huc", 40), answers("late-fusion", 10), answers("huc", 80), answers("qmf", 41)])
    verdicts = paper_tables.claims_table(results, "single", "paper")["Verdict"].tolist()
    assert verdicts == ["holds", "contradicted", "unclear"]
    assert [len(keys) for keys in paper_tables.differences(results, "single", "paper", "ulf-huc", "huc").values()] == [
        40,
        0,
        0,
    ]


def test_a_saved_run_at_a_fractional_strength_is_compared(model, table):
    runs = [Evaluation(model, Noise("gaussian", epsilon, 0), True).run(read_posts(table)) for epsilon in (0, 2.5)]
    results = Results.of_runs(Run(run.table.assign(seen=False), run.settings) for run in runs)
    scores = paper_tables.noise_scores(results, "own", "own", [runs[0].title], "gaussian", "accuracy")
    assert scores["epsilon"].tolist() == [0, 2.5]


def test_a_method_that_cannot_read_many_posts_does_not_shrink_the_comparison(tiny, table, tmp_path, dubio):
    rows = pd.read_csv(table)
    rows.assign(image=rows["image"].where(rows.index % 2 == 0)).to_csv(table, index=False)
    result = dubio("reproduce", table, "--out", tmp_path / "out", "--methods", "ulf,resnet,bert", *QUICK)
    assert result.status == 0 and "left out" in result.err
    assert set(Results.load(tmp_path / "out" / FILE).names("method")) == {"ulf", "bert"}


ONE_SEED = ("--encoders", "plain", "--seeds", 1, "--trials", 1, "--noise-seeds", 0, "--set", "epochs=1")


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr("core.reproduction.report.write_report", lambda *_: "")


def test_commands_may_work_on_different_methods_of_one_folder(tiny, table, tmp_path, dubio, no_report):
    methods = tmp_path / "study" / "answers" / "own" / "plain"
    with claimed(methods / "resnet"):
        assert dubio("reproduce", table, "--out", tmp_path / "study", "--methods", "bert", *ONE_SEED).status == 0
    assert [path.name for path in methods.iterdir()] == ["bert"]


def test_a_seed_that_lacked_a_picture_is_done_again(tiny, table, tmp_path, dubio, no_report, monkeypatch):
    arguments = ("reproduce", table, "--out", tmp_path / "study", "--methods", "resnet", *ONE_SEED)
    encode = study.encode_examples

    def unplugged(*given):
        (table.parent / "0.png").rename(table.parent / "away")
        examples = encode(*given)
        (table.parent / "away").rename(table.parent / "0.png")
        return examples

    with monkeypatch.context() as patch:
        patch.setattr(study, "encode_examples", unplugged)
        assert dubio(*arguments).status == 1
    seed = next(tmp_path.glob("study/answers/*/*/*/0.parquet"))
    assert list(about_file(seed)["failures"]) == ["p0"]
    assert dubio(*arguments).status == 0 and about_file(seed)["failures"] == {}
