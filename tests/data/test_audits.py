import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

from core import DubioError, Layout, draw_audit, read_audit, read_posts
from core.data.exports import file_bytes


def posts(tmp_path, ids=None, texts=None):
    texts = texts or [f"Post number {number} of the day" for number in range(len(ids) if ids else 40)]
    pd.DataFrame({"id": ids, "text": texts} if ids else {"text": texts}).to_csv(tmp_path / "posts.csv", index=False)
    return read_posts(tmp_path / "posts.csv")


def read(tmp_path, dataset, table, ending=".csv", layout=None):
    (path := tmp_path / f"audit{ending}").write_bytes(file_bytes(pd.DataFrame(table), ending))
    return read_audit(path, dataset, layout)


def test_every_post_is_as_likely_to_be_drawn_and_copies_are_drawn_apart(tmp_path):
    dataset = posts(tmp_path, texts=["The same retweet"] * 10 + [f"Own words {number}" for number in range(10)])
    draws = [draw_audit(dataset, 5, seed) for seed in range(200)]
    assert chisquare(pd.concat(draws)["id"].value_counts().reindex(dataset.frame.index, fill_value=0)).pvalue > 0.01
    copies = [(draw["text"] == "The same retweet").sum() for draw in draws]
    assert np.var(copies) == pytest.approx(5 * 0.25 * 15 / 19, rel=0.25)  # hypergeometric


def test_a_larger_audit_starts_with_the_smaller_one_however_the_file_is_sorted(tmp_path):
    small = draw_audit(dataset := posts(tmp_path), 5)
    large = draw_audit(posts(tmp_path, texts=dataset.frame["text"].tolist()[::-1]), 100)
    assert list(small) == ["id", "text", "label"]
    assert (len(large), large["text"][:5].tolist()) == (40, small["text"].tolist())


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".json", ".parquet"])
def test_a_partly_filled_audit_is_read_back(tmp_path, ending):
    dataset = posts(tmp_path, ids=["-1", "007", "a", "a", "@b", "1.50"], texts=[f"=good {n}" for n in range(6)])
    table = draw_audit(dataset, 6)
    assert len(read(tmp_path, dataset, table, ending)) == 0
    audit = read(tmp_path, dataset, table.assign(label=["Negative", "", "pos", "neutral ", "neg", "neg"]), ending)
    expected = ["negative", "positive", "neutral", "negative", "negative"]
    assert audit.labels["label"].to_dict() == dict(zip(table["id"].drop(1), expected, strict=True))
    assert (audit.unlabelled, audit.skipped) == (1, 1)
    audit = read(tmp_path, dataset, table.assign(label=["neutral"] * 2 + [""] * 4), ending)
    assert (len(audit), audit.unlabelled, audit.skipped) == (2, 4, 0)


def test_ids_and_labels_are_enough_and_the_label_rule_applies(tmp_path, table):
    rows = {"id": ["p0", "p1", "p2", "p3"], "label": ["", "", "", "2"]}
    rows |= {"text_label": ["0", "0", "2", ""], "image_label": ["1", "2", "", ""]}
    layout = Layout(labels={"0": "negative", "1": "neutral", "2": "positive"})
    audit = read(tmp_path, read_posts(table), rows, layout=layout)
    assert audit.labels["label"].dropna().to_dict() == {"p0": "negative", "p3": "positive"}
    assert audit.labels["consistency"].dropna().to_dict() == {"p0": "inconsistent", "p1": "opposite"}
    assert audit.unlabelled == 1


def test_posts_are_found_after_a_spreadsheet_rounded_their_ids(tmp_path):
    dataset = posts(tmp_path, ids=[str(1_234_567_890_123_456_701 + number) for number in range(20)])
    table = draw_audit(dataset, 8).assign(label="neutral")
    assert read(tmp_path, dataset, table.assign(id="1.23457E+18")).labels.index.tolist() == table["id"].tolist()


def test_labels_follow_their_posts_when_row_numbers_move(tmp_path):
    table = draw_audit(dataset := posts(tmp_path), 8).assign(label="neutral")
    moved = posts(tmp_path, texts=dataset.frame["text"].tolist()[::-1])
    assert moved.frame["text"][read(tmp_path, moved, table).labels.index].tolist() == table["text"].tolist()


def test_a_row_that_is_there_twice_counts_once(tmp_path):
    assert len(read(tmp_path, posts(tmp_path), {"id": ["1", "1", "2"], "label": "neutral"})) == 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"id": ["1", "99"], "label": "neutral"}, "the id '99'"),
        ({"id": ["1", "1"], "label": ["neutral", "positive"]}, "two different labels"),
        ({"id": ["1", "2"], "label": ["neutral", "meh"]}, "Unknown label 'meh' in row 3"),
        ({"label": ["neutral", "positive"], "by": "me"}, "no id column"),
        ({"id": ["1", "2"], "text": ["Something else", "And more of it"], "label": "neutral"}, "other data"),
        ({"id": ["1", "2"], "text": ["Something else", "And more of it"]}, "no label column"),
    ],
)
def test_an_audit_that_does_not_fit_is_refused(tmp_path, rows, message):
    with pytest.raises(DubioError, match=message):
        read(tmp_path, posts(tmp_path), rows)
