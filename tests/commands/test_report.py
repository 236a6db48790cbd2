import pandas as pd
import pytest
from bs4 import BeautifulSoup

from core import make_report, read_posts
from core.data.audits import audit_order
from core.workspace.audits import AuditBook
from core.workspace.notes import Notebook
from tests.support import make_posts

HOSTILE = '<img src=x onerror="alert(1)">'


@pytest.fixture
def truth(tmp_path):
    """Posts with their labels. Every sixth has another post's picture, so that some are opposite."""
    rows = pd.read_csv(make_posts(tmp_path / "new", 60, seed=1))
    rows.loc[::6, ["image", "image_label"]] = rows.loc[6, ["image", "image_label"]].tolist()
    dates = pd.date_range("2024-01-01", periods=60, freq="3D")
    return rows.assign(brand=["Acme", "Acme", HOSTILE] * 20, date=dates, likes=range(60))


@pytest.fixture
def data(truth, tmp_path):
    truth.drop(columns=["text_label", "image_label"]).to_csv(path := tmp_path / "new" / "posts.csv", index=False)
    return path


@pytest.fixture
def audit(dubio, data, truth, tmp_path):
    path = tmp_path / "audit.csv"
    assert dubio("sample", data, "--size", 30, "--out", path).status == 0
    drawn = pd.read_csv(path)
    assert drawn[["label", "text_label", "image_label"]].isna().all(axis=None)
    labels = truth.set_index("id").loc[drawn["id"], ["text_label", "image_label"]].reset_index(drop=True)
    drawn.assign(**labels).to_csv(path, index=False)
    return path


def test_sample_is_seeded_and_never_erases_labels_or_data(dubio, data, audit, tmp_path):
    for target in (audit, data):
        before = target.read_bytes()
        assert (dubio("sample", data, "--size", 5, "--out", target).status, target.read_bytes()) == (2, before)
    drawn = []
    for seed in (0, 1):
        assert dubio("sample", data, "--size", 30, "--seed", seed, "--out", tmp_path / "again.csv").status == 0
        drawn.append(pd.read_csv(tmp_path / "again.csv")["id"].tolist())
    assert drawn[0] == pd.read_csv(audit)["id"].tolist() != drawn[1]


def test_the_json_has_the_documented_keys_and_the_library_gives_the_same(dubio, model, data, truth, audit):
    found = dubio("report", data, "--model", model, "--audit", audit, "--by", "brand", "--json").json
    assert found == make_report(read_posts(data), audit, by="brand", model=model).to_dict()
    assert (list(found), list(found["all"])) == (["all", "groups"], ["posts", "audited", "shares"])
    assert {name: group["posts"] for name, group in found["groups"].items()} == {"Acme": 40, HOSTILE: 20}
    assert found["all"]["audited"] == sum(group["audited"] for group in found["groups"].values()) == 30
    assert list(found["all"]["shares"]) == ["negative", "neutral", "positive", "inconsistent", "opposite"]
    share = found["all"]["shares"]["inconsistent"]
    assert list(share) == ["predicted", "estimate", "low", "high"]
    assert share["low"] < ((truth.text_label == "neutral") != (truth.image_label == "neutral")).mean() < share["high"]


def test_without_an_audit_every_share_is_unchecked_even_with_labels_in_the_file(dubio, model, table, tmp_path):
    found = dubio("report", table, "--model", model, "--json", "--out", tmp_path / "report.html")
    assert (found.json["groups"], found.json["all"]["posts"], found.json["all"]["audited"]) == ({}, 84, 0)
    assert {share["estimate"] for share in found.json["all"]["shares"].values()} == {None}
    page = BeautifulSoup((tmp_path / "report.html").read_text("utf-8"), "html.parser")
    assert [each.text for each in page.select(".headline small")] == ["unchecked"] * 5
    assert dubio("report", table, "--model", model).out.count("unchecked") >= 5


def test_filters_and_weights(dubio, model, data, truth):
    answers = pd.DataFrame(dubio("predict", data, "--model", model, "--json").lines)
    found = dubio("report", data, "--model", model, "--where", "brand=Acme", "--weight", "likes", "--json").json["all"]
    likes = truth.likes[truth.brand == "Acme"]
    assert found["posts"] == 40
    assert found["shares"]["positive"]["predicted"] == pytest.approx(
        likes[answers.label == "positive"].sum() / likes.sum()
    )


def test_the_file_has_every_part_and_the_apps_audit_and_notes(dubio, model, data, home, tmp_path):
    dataset = read_posts(data)
    notebook, order = Notebook.of(home, dataset.name, dataset), audit_order(dataset)
    AuditBook.of(notebook).draw(12)
    notebook.put_many([(key, {"label": "positive"}) for key in [*order[:10], *order[40:]]])
    notebook.put("p1", "comment", f"Ask about this {HOSTILE}")
    done = dubio("report", data, "--model", model, "--out", tmp_path / "report.html")
    assert "60 posts, 10 audited" in done.out and "would halve" in done.out
    page = BeautifulSoup((tmp_path / "report.html").read_text("utf-8"), "html.parser")
    parts = {section.h2.text: section for section in page.select("section")}
    assert [row.th.text for row in parts["Groups by brand"].select("tbody tr")] == ["Acme", HOSTILE]
    assert sum(int(row.td.text) for row in parts["Trend by date"].select("tbody tr")) == 60
    assert "of 10 audited posts" in parts["The model's checked accuracy"].text
    conflict = parts["The sharpest conflicts"].article
    assert conflict.img and {chip.text for chip in conflict.select(".chip")[:2]} == {"negative", "positive"}
    assert [note.text for note in parts["Notes"].select(".note")] == [f"Ask about this {HOSTILE}"]
    assert all(each["src"].startswith("data:image/") for each in page.select("[src]"))
    assert not page.select("script, link, [href], [onerror]")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--by", "colour"], "no column 'colour'"),
        (["--weight", "brand"], "cannot weigh"),
        (["--date", "brand"], "does not hold dates"),
        (["--where", "brand=Nobody"], "passes the filter"),
        (["--audit", "missing.csv"], "does not exist"),
        (["--out", "report.pdf"], "must end in .html"),
    ],
)
def test_refusals(dubio, model, data, options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = dubio("report", data, "--model", model, *options)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
