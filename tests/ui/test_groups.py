"""Own columns, filters, Groups and Timeline, and that the pages and the commands agree on them."""

import re
from functools import partial

import pandas as pd
import pytest

from core import read_posts
from core.analysis.post_tables import PostTable, export_table
from core.evaluation.evaluate import Evaluation
from core.workspace.notes import Notebook, training_zip
from tests.support import ROOT, make_posts
from tests.ui.test_pages import add, assert_shows, checked, fresh_app, labelled, own_model, prose, visit  # noqa: F401

pytestmark = pytest.mark.usefixtures("own_model")
LABEL_COLUMNS = ["text_label", "image_label"]


@pytest.fixture
def posts(tmp_path):
    """42 posts over 3 months. Acme has the 6 that are negative twice, and 3 posts are opposite."""
    rows = pd.read_csv(path := make_posts(tmp_path / "own", 42, seed=2))
    rows["brand"] = ["Acme" if i % 7 == 0 else "**Zeta**" for i in range(42)]
    rows["day"] = [f"2024-0{1 + i // 14}-{1 + i % 14:02}" for i in range(42)]
    rows["likes"], rows["risk"] = range(42), "007"
    rows.loc[[1, 8, 15], ["image", "image_label"]] = rows.loc[[6, 13, 20], ["image", "image_label"]].to_numpy()
    rows.to_csv(path, index=False)
    return path


@pytest.fixture
def unlabelled(posts):
    pd.read_csv(posts, dtype=str).drop(columns=LABEL_COLUMNS).to_csv(posts, index=False)
    return posts


def test_groups_count_peoples_labels_as_the_command_does(posts, home, dubio):
    add(home, posts)
    app = visit("Polarity", polarity="Groups")
    assert_shows(app, ["People's labels\\*\\* on 42 posts", "\nAcme,6,100.0%,0.0%,0.0%,0.0%,0.0%", r"\*\*3 posts\*\*"])
    assert re.match(r"\*\*Acme\*\*: 100% negative, against 38%", app.button(key="differs Acme").label)  # 15 of 39
    assert_shows(checked(app.button(key="differs Acme").click()), [r"\*\*6 posts\*\*", "brand: Acme\nday: 2024-01-01"])
    groups = dubio("polarity", posts, "--by", "brand", "--weight", "likes", "--json").json["groups"]
    assert groups["**Zeta**"]["shares"]["opposite"] == pytest.approx((1 + 8 + 15) / (861 - 105))
    assert_shows(
        visit("Polarity", polarity="Groups", weight="likes"), [r"\*\*Zeta\*\*,36,.*,3\.2%\n", "1 weigh nothing"]
    )


@pytest.mark.parametrize(
    ("view", "by"), [("Groups", "brand"), ("Groups", "likes"), ("Groups", "topic"), ("Timeline", "day")]
)
def test_predicted_shares_are_those_of_the_report(unlabelled, home, dubio, model, view, by):
    add(home, unlabelled)
    options = ["--by", by, "--period", "month", "--weight", "likes", "--where", "likes>=3", "--model", model]
    groups = dubio("report", unlabelled, *options, "--json").json["groups"]
    table = (
        visit("Polarity", polarity=view, by=by, period="month", weight="likes", where="likes>=3").dataframe[-1].value
    )
    assert len(groups) > 1 and table.iloc[:, 0].tolist() == list(groups)
    assert table["Posts"].astype(int).sum() == 39
    for name in ("negative", "inconsistent"):
        expected = [f"{group['shares'][name]['predicted']:.0%} (unchecked)" for group in groups.values()]
        assert table[name.capitalize()].tolist() == expected


def test_the_overview_of_predicted_labels_is_that_of_the_command(unlabelled, home, dubio, model, tmp_path):
    add(home, unlabelled)
    dubio("predict", unlabelled, "--model", model, "--out", out := tmp_path / "answers.csv")
    counts, app = dubio("polarity", out, "--json").json, visit("Polarity")
    opposite = counts["matrix"]["negative"]["positive"] + counts["matrix"]["positive"]["negative"]
    row = app.dataframe[0].value.iloc[0]
    assert opposite > 0 and f"**{opposite} opposite** of 42" in prose(app)
    assert (row["kept"], row["inconsistent"]) == (counts["kept"], f"{counts['inconsistent_share']:.1%}")


def test_a_filter_and_a_group_narrow_every_page(posts, home, dubio, model):
    add(home, posts)
    link = {"where": "day<2024-03", "by": "brand", "group": "Acme"}
    for page, view, pattern in [
        ("Polarity", {"polarity": "Matrix"}, "4 of 4 posts have both labels"),
        ("Polarity", {"polarity": "Timeline", "period": "month"}, "2024-01,2,.*\n2024-02,2,"),
        ("Calibration", {"calibration": "Scores"}, r"rest on 4 scored posts(?s:.*)\nmodel,Acme,4,"),
        ("Cases", {}, r"\*\*4 posts\*\*"),
        ("Batch", {}, "4 of 4 posts answered"),
        ("Compare", {"results": "My models"}, "4 posts that none"),
    ]:
        assert_shows(visit(page, **link, **view), [r"\*\*4\*\* of 42 posts", pattern])
    where = ["--where", "day<2024-03", "--where", "brand=Acme"]
    assert dubio("evaluate", posts, "--model", model, *where, "--json").json["posts"] == 4


def test_on_unlabelled_posts_a_label_filter_takes_the_predicted_labels(unlabelled, home, dubio, model):
    add(home, unlabelled)
    answers = dubio("predict", unlabelled, "--model", model, "--where", "label=positive", "--json").lines
    assert {answer["label"] for answer in answers} == {"positive"}
    app = checked(labelled(visit("Cases").selectbox, "Label (predicted)").set_value("positive"))
    assert_shows(app, [rf"\*\*{len(answers)} posts\*\*", r"Text :color\[\w+\].*, picture :color"])


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".jsonl", ".parquet"])
def test_predictions_keep_own_columns_as_typed(posts, dubio, model, tmp_path, ending):
    rows = pd.read_csv(posts, dtype=str)
    rows[["=score", "self"]] = "-0.50", "x"
    rows.to_csv(posts, index=False)
    dubio("predict", posts, "--model", model, "--out", out := tmp_path / f"out{ending}")
    readers = {
        ".csv": pd.read_csv,
        ".xlsx": partial(pd.read_excel, engine="openpyxl"),
        ".parquet": lambda path, dtype: pd.read_parquet(path),
    }
    saved = readers.get(ending, lambda path, dtype: pd.read_json(path, lines=True, dtype=False))(out, dtype=str)
    score = "'=score" if ending == ".csv" else "=score"
    own = ["brand", "day", "likes", "input_risk", score]
    assert saved[own].to_numpy().tolist() == rows[["brand", "day", "likes", "risk", "=score"]].to_numpy().tolist()
    assert saved["risk"].astype(float).between(0, 1).all()


def test_a_gallerys_export_and_the_training_zip_keep_them_too(unlabelled, model, home, tmp_path):
    dataset = read_posts(unlabelled)
    run, keys = Evaluation(model, answer_seen=True).run(dataset), pd.Index(["p10", "p7", "p2"])
    table = export_table(dataset, keys, run)
    assert table[["id", "likes", "input_risk"]].to_numpy().tolist()[1] == ["p7", "7", "007"]
    assert [name for name in table if name.endswith("label")] == [
        f"predicted_{part}label" for part in ("", "text_", "image_")
    ]
    assert PostTable(dataset, run).sorted(keys, "likes", descending=False).tolist() == ["p2", "p7", "p10"]
    (notebook := Notebook.of(home, "posts.csv", dataset)).put("p7", "label", "neutral")
    (path := tmp_path / "again.zip").write_bytes(training_zip(dataset, notebook.load()[0]))
    assert read_posts(path).own_cells("p7").items() >= dataset.own_cells("p7").items()


def test_a_gallery_is_also_a_table_in_any_order(posts, home):
    add(home, posts)
    table = visit("Batch", batch_table="true", batch_sort="day \u2193").dataframe[0].value
    assert table["id"].tolist() == [f"p{i}" for i in reversed(range(42))]
    assert {"text answer", "picture answer", "label", "risk", "risk (yours)", "brand"} <= set(table)


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ({"polarity": "Matrix"}, "no matrix to draw. None of these posts has a picture"),
        ({"polarity": "Groups"}, "None of these posts has a picture"),
        ({"polarity": "Timeline"}, "needs a column of dates.*brand"),
        ({"where": "brand=Nobody"}, "No post passes"),
        ({"where": "maker=Acme"}, "no column 'maker'"),
        ({"data": "gone.csv"}, "gone.csv.*is not here"),
        ({"model": "gone"}, "names a model that is not here: gone"),
    ],
)
def test_an_empty_view_names_its_cause(posts, home, link, cause):
    pd.read_csv(posts)[["text", "brand"]].to_csv(posts, index=False)
    add(home, posts)
    assert re.search(cause, prose(visit("Polarity", **link)))


def test_no_two_pages_bind_the_same_parameter():
    """Streamlit drops a parameter that the last page had bound, so Back would lose it."""
    pages = {
        "case": "Cases",
        "annotators": "Polarity",
        "duplicates": "Polarity",
        "groups": "Polarity",
        "review": "Cases",
    }
    owners = {}
    for path in [*ROOT.glob("core/ui/views/*.py"), *ROOT.glob("pages/*.py")]:
        page = pages.get(path.stem, path.stem.split("_")[-1].capitalize())
        for key in re.findall(r'(?:\bin_url\(|choose_view\(.*?, |choose_part\(.*?, )"(\w+)"', path.read_text()):
            owners.setdefault(key, set()).add(page)
    assert len(owners) > 30 and {key: used for key, used in owners.items() if len(used) > 1} == {}
