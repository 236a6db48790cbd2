from concurrent.futures import ThreadPoolExecutor

import pandas as pd

from core import Layout, read_posts
from core.evaluation.evaluate import Evaluation
from core.workspace.notes import Note, Notebook, training_zip
from core.workspace.report import notes_report
from core.workspace.sources import Source, Sources


def test_notes_follow_their_post_and_never_touch_the_source(tmp_path, home):
    def notes_after(content):
        (tmp_path / "a.csv").write_text(content)
        return Notebook.of(home, "a", read_posts(tmp_path / "a.csv"))

    notebook = notes_after("text\nfirst\nsecond\n")
    notebook.put("2", "comment", "mine")
    notebook.put("2", "label", "neutral")
    note = Note(comment="mine", corrections={"label": "neutral"})
    assert (tmp_path / "a.csv").read_text() == "text\nfirst\nsecond\n"
    assert notes_after("text\nnew\nfirst\nsecond\n").load() == ({"3": note}, [])
    assert notes_after("text\nfirst\nsecond!\n").load() == ({"2": note}, [])
    notes_after("text\nfirst\nother\n").put("2", "bookmarked", True)
    notes, waiting = notes_after("text\nfirst\nsecond\n").load()
    assert notes == {"2": note} and [row["text"] for row in waiting] == ["other"]


def test_notes_saved_at_once_all_survive(table, home):
    dataset = read_posts(table)
    with ThreadPoolExecutor(8) as pool:
        list(
            pool.map(lambda key: Notebook.of(home, "a", dataset).put(key, "bookmarked", True), dataset.frame.index[:16])
        )
    assert len(Notebook.of(home, "a", dataset).load()[0]) == 16


def test_the_export_trains_with_its_corrections(tiny, table, tmp_path, dubio):
    dataset = read_posts(table)
    notes = {"p1": Note(corrections={"text_label": "positive"}), "p2": Note(corrections={"label": "neutral"})}
    (tmp_path / "out.zip").write_bytes(training_zip(dataset, notes))
    exported = read_posts(tmp_path / "out.zip")
    assert exported.frame["label"].tolist()[:3] == ["negative", "positive", "neutral"]
    assert exported.posts()[5].image.read() == dataset.posts()[5].image.read()
    assert dubio("train", tmp_path / "out.zip", "--out", tmp_path / "m").status == 0


def test_the_report_is_self_contained_and_escaped(model, table):
    evil = "<script>alert(1)</script>"
    pd.read_csv(table).assign(text=evil).to_csv(table, index=False)
    dataset = read_posts(table)
    report = notes_report(dataset, {"p0": Note(True, evil)}, Evaluation(model).run(dataset)).decode()
    assert "<script" not in report and report.count("&lt;script&gt;") == 2
    assert report.count("src=") == report.count('src="data:') == 3


def test_sources_are_remembered_and_forgetting_deletes_only_uploads(table, home):
    sources = Sources(home)
    own = sources.add(source := Source.at(table, Layout(labels={"0": "pos"})))
    upload = sources.add(sources.store(("posts.csv", b"text\nhi\n")))
    assert (own, upload, sources.add(source)) == ("posts.csv", "posts.csv (2)", "posts.csv")
    assert Sources(home).load()[0][own] == source
    sources.forget(own)
    sources.forget(upload)
    assert table.exists() and not list((home / "uploads").iterdir()) and sources.load()[0] == {}
