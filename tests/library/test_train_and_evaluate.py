import pandas as pd
import pytest
from PIL import Image

from core import DubioError, DubioWarning, Layout, Noise, Predictor, Run, cross_validate, evaluate, read_posts, train
from core.inference.catalog import model_digest
from core.progress import TRAINING, Stopped
from tests.support import MOODS, make_posts

pytestmark = [pytest.mark.usefixtures("tiny"), pytest.mark.filterwarnings("error::core.errors.DubioWarning")]

QUICK = {"epochs": 2, "learning_rate": 0.05}
AS_OPTIONS = ("--method", "ulf", "--set", "epochs=2,learning_rate=0.05", "--seed", 3)


@pytest.fixture
def frame(table, monkeypatch):
    """The posts of `table` with a split, as a column and as files. Their pictures are in the working directory."""
    monkeypatch.chdir(table.parent)
    rows = pd.read_csv(table)
    rows["part"] = [("train", "train", "Validation", "test")[number % 4] for number in rows.index]
    rows.loc[::5, "text"] = rows["id"]  # so that some answers are wrong
    rows.to_csv(table, index=False)
    (table.parent / "splits").mkdir()
    for part, own in rows.groupby("part"):
        own[["id"]].to_csv(table.parent / "splits" / f"{part.lower()}.csv", index=False)
    return rows


def weights_of(predictor):
    return [value.tolist() for value in predictor.model.method.state_dict().values()]


def test_every_form_of_data_and_splits_gives_the_commands_model_and_scores(table, frame, dubio):
    assert dubio("train", table, "--splits", "splits", "--out", "theirs", *AS_OPTIONS).status == 0
    ours = train(table, "ulf", splits="splits", out="ours", seed=3, **QUICK)
    assert model_digest("ours") == model_digest("theirs") == ours.model.digest and ours.title == "ours"
    assert ours.history.index.tolist() == [1, 2]

    with_pictures = frame.assign(image=[Image.open(name) for name in frame["image"]]).set_index("id")
    ids = {part: own["id"] for part, own in frame.groupby("part")}
    forms = [(frame, "part"), (with_pictures, ids), (read_posts(table), frame["part"])]
    noisy = ("--noise", "gaussian", "--epsilon", 5, "--where", "text_label!=neutral", "--json")
    expected = dubio("evaluate", table, "--model", "theirs", "--splits", "splits", *noisy).json
    assert 0 < expected["posts"] < 21
    for data, splits in forms:
        model = train(data, "ulf", splits=splits, seed=3, **QUICK)
        assert weights_of(model) == weights_of(ours)
        run = evaluate(data, model, splits=splits, noise=Noise("gaussian", 5), where="text_label!=neutral")
        assert run.scores() == expected

    run.save("run.parquet")
    assert Run.load("run.parquet").scores() == expected
    expected = dubio("evaluate", table, "--model", "ours", "--splits", "splits", "--where", "answer=positive", "--json")
    assert evaluate(frame, model, splits="part", where="answer=positive").scores() == expected.json


def test_folds_improving_and_outside_predictions_agree_with_the_commands(table, frame, model, tmp_path, dubio):
    folds = cross_validate(frame, "ulf", folds=2, seed=3, name="mine", **QUICK)
    assert (
        folds.scores() == dubio("evaluate", table, "--folds", 2, *AS_OPTIONS, "--json").json and folds.title == "mine"
    )

    folds.table.to_csv("outputs.csv")
    expected = dubio("evaluate", table, "--predictions", "outputs.csv", "--splits", "splits", "--json").json
    assert evaluate(frame, predictions=folds.table, splits="part").scores() == expected
    assert evaluate(predictions="outputs.csv").scores()["accuracy"] == folds.scores()["accuracy"]

    more = make_posts(tmp_path / "more", 14, seed=1)
    assert dubio("train", more, "--from", model, "--out", "theirs").status == 0
    assert weights_of(train(more, start=Predictor.load(model))) == weights_of(Predictor.load("theirs"))


def test_without_a_dev_part_some_of_the_train_part_calibrates(frame):
    parts = ["train"] * 63 + ["test"] * 21
    model = train(frame, "ulf", splits=parts, **QUICK)
    assert (model.model.history["train_posts"], model.model.history["dev_posts"]) == (56, 7)
    assert evaluate(frame, model, splits=parts).scores()["posts"] == 21


def test_a_series_of_parts_goes_by_its_index(frame, table):
    model, tested = train(frame, "ulf", splits="part", **QUICK), set(frame["id"][frame["part"] == "test"])
    shuffled = frame.sample(frac=1, random_state=0)
    for data, parts in ((shuffled, frame["part"]), (table, shuffled.set_index("id")["part"])):
        assert set(evaluate(data, model, splits=parts).table["id"]) == tested


def test_labelled_posts_in_no_part_are_counted(frame):
    with pytest.warns(DubioWarning, match="Left out 4 labelled post.s. that the splits put in no part"):
        train(frame, "ulf", splits=["train"] * 80 + [None] * 4, **QUICK)


def test_a_filter_on_answers_keeps_nothing_for_the_app(frame, home):
    model = train(frame, "ulf", splits="part", **QUICK)
    assert len(evaluate(frame, model, splits="part", where="answer=positive").table)
    assert not (home / "runs").exists()


def test_a_stopped_training_resumes_only_when_asked(frame):
    def stop(stage, done, total):
        if stage is TRAINING and done > total / 2:
            raise Stopped

    with pytest.raises(Stopped):
        train(frame, "ulf", out="model", progress=stop, **QUICK)
    with pytest.raises(DubioError, match="holds a training that stopped"):
        train(frame, "ulf", out="model", **QUICK)
    assert weights_of(train(frame, "ulf", out="model", resume=True, **QUICK)) == weights_of(
        train(frame, "ulf", **QUICK)
    )
    with pytest.raises(DubioError, match="already exists"):
        train(frame, "ulf", out="model")


def test_what_is_left_out_is_a_warning_at_the_callers_line():
    texts = [f"{MOODS[label]} number{i}" for i in range(12) for label in ("negative", "positive")]
    rows = pd.DataFrame({"review": [*texts, "no label", None], "y": pd.array([*[0, 1] * 12, None, 1], dtype="Int64")})
    with pytest.raises(DubioError, match="labels are numbers") as refusal:
        train(rows, layout=Layout({"text": "review", "label": "y"}))
    assert "Layout(" in refusal.value.__notes__[0]
    with pytest.warns(DubioWarning) as caught:
        model = train(rows, "ulf", layout=Layout({"text": "review", "label": "y"}, {0: "negative", 1: "positive"}))
    said = " ".join(str(each.message) for each in caught)
    assert "1 no label" in said and "1 post(s) could not be read" in said and "only negative or positive" in said
    assert {each.filename for each in caught if each.category is DubioWarning} == {__file__}

    new = pd.DataFrame({"text": [MOODS["positive"], None, MOODS["negative"]]}, index=[7, 8, 9])
    assert model.table(new)["label"].to_dict() == {7: "positive", 9: "negative"}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rows: train(rows, epoch=3), "no setting 'epoch'"),
        (lambda rows: train(rows, "ulf_huc"), "no method 'ulf_huc'"),
        (lambda rows: train(rows, encoders="bert"), "no pair of encoders 'bert'"),
        (lambda rows: train(rows, seed=None), "The seed must be"),
        (lambda rows: train(rows, "ulf", start="dubio"), "start keeps that model's method"),
        (lambda rows: train(rows, resume=True), "resume goes with out"),
        (lambda rows: train(rows["text"]), "not a Series"),
        (lambda rows: train(rows[:0]), "has no rows"),
        (lambda rows: train(rows[["text", "text"]]), "several columns named 'text'"),
        (lambda rows: train(rows, splits="fold"), "neither a folder nor a column"),
        (lambda rows: train(rows, splits=0.2), "splits is a folder"),
        (lambda rows: train(rows, splits=rows["text_label"]), "no part 'negative'"),
        (lambda rows: train(rows, splits=["train", "test"]), "2 entries, and the data frame has 84 posts"),
        (lambda rows: train(rows, splits=["test"] * 84), "no post of the data frame in the train part"),
        (lambda rows: train(rows, splits={"train": ["p1", "x"]}), "such as 'x'"),
        (lambda rows: train(rows, splits={"train": ["p1"], "test": ["p1"]}), "'p1' is in both"),
        (lambda rows: train(rows.drop(columns="id"), splits={"train": [1, 2]}), "no id column"),
        (lambda rows: cross_validate(rows, "ulf", folds=2.5), "The folds must number"),
        (lambda rows: evaluate(), "Give data"),
        (lambda rows: evaluate("dubio", rows), "The data comes first"),
        (lambda rows: evaluate(rows, "ulf", predictions=rows), "not both"),
        (lambda rows: evaluate(rows, noise="gaussian"), "noise is a Noise"),
        (lambda rows: evaluate(rows, splits=["train"] * 84), "no post of the data frame in the test part"),
    ],
)
def test_a_mistake_is_refused_by_name(frame, call, message):
    with pytest.raises(DubioError, match=message):
        call(frame)
