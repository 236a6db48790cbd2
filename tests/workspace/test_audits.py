import numpy as np
import pandas as pd
import pytest

from core import DubioError, draw_audit, read_audit, read_posts
from core.data.audits import audit_order
from core.data.dataset import Dataset
from core.workspace.audits import AuditBook
from core.workspace.notes import Note, Notebook


def posts(texts):
    content = pd.DataFrame({"id": range(len(texts)), "text": texts})
    return Dataset.build("posts.csv", content, np.full((len(texts), 1, 3), -1, dtype=np.int8), ("1",))


def labelled(keys):
    return {key: Note(corrections={"label": "negative"}) for key in keys}


def test_a_label_counts_once_the_audit_has_come_to_its_post(tmp_path):
    dataset = posts([f"post {number}" for number in range(50)])
    book, order = AuditBook.of(Notebook.of(tmp_path, "posts.csv", dataset)), audit_order(dataset)
    assert len(book.state(order, labelled(order)).audit) == 0  # nothing was drawn
    book.draw(10)
    notes = labelled([order[0], order[2], order[7], order[30]])
    state = book.state(order, notes)
    assert list(state.audit.labels.index) == [order[0]]
    assert (state.waiting[0], len(state.waiting), state.audit.unlabelled) == (order[1], 7, 9)
    book.skip(order[1])
    assert list(book.state(order, notes).audit.labels.index) == [order[0], order[2]]
    book.skip(order[1], False)
    book.draw(5)
    assert (len(book.state(order, notes).audit), book.size) == (1, 10)


def test_posts_that_are_added_later_wait_for_their_labels(tmp_path):
    dataset = posts([f"post {number}" for number in range(100)])
    notebook = Notebook.of(tmp_path, "posts.csv", dataset)
    AuditBook.of(notebook).draw(30)
    notebook.put_many([(key, {"label": "negative"}) for key in audit_order(dataset)[:30]])
    grown = posts([f"post {number}" for number in range(200)])
    notebook = Notebook.of(tmp_path, "posts.csv", grown)
    state = AuditBook.of(notebook).state(audit_order(grown), notebook.load()[0])
    assert 8 < len(state.waiting) < 22 and all(int(key) >= 100 for key in state.waiting)


def test_modality_labels_count_only_where_they_were_given_post_after_post(tmp_path, table):
    dataset = read_posts(table)
    book, order = AuditBook.of(Notebook.of(tmp_path, "posts.csv", dataset)), audit_order(dataset)
    book.draw(40)
    apart = Note(corrections={"text_label": "neutral", "image_label": "positive"})
    notes = labelled(order[:40]) | {order[place]: apart for place in (0, 1, 5, 9, 10, *range(25, 40))}
    labels = book.state(order, notes).audit.labels
    assert (len(labels), list(labels["consistency"].dropna().index)) == (40, [*order[:2], *order[25:40]])


def test_a_filled_in_file_becomes_the_apps_audit(tmp_path, table):
    dataset, path = read_posts(table), tmp_path / "audit.csv"
    notebook, order = Notebook.of(tmp_path, "posts.csv", dataset), audit_order(dataset)
    book, labels = AuditBook.of(notebook), {"text_label": "negative", "image_label": ["neutral", "", "positive", ""]}
    notebook.put(order[2], "label", "neutral")
    draw_audit(dataset, 4, seed=1).assign(**labels).to_csv(path, index=False)
    with pytest.raises(DubioError, match="other posts"):
        book.take(read_audit(path, dataset), order, notebook)
    draw_audit(dataset, 4).assign(**labels).to_csv(path, index=False)
    book.take(audit := read_audit(path, dataset), order, notebook)
    state = book.state(order, notebook.load()[0])
    pd.testing.assert_frame_equal(state.audit.labels, audit.labels)
    assert (list(state.skipped), list(state.waiting)) == ([order[1]], [order[3]])
