import numpy as np
import pandas as pd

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
