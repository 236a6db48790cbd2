import pandas as pd

from core import read_posts
from core.analysis.queues import Queue, conflicting_posts, doubtful_posts
from core.data.labelling import as_labels
from tests.support import texture, write_csv


def test_the_doubtful_are_unseen_and_the_riskiest_come_first():
    answers = pd.DataFrame({"risk": [0.39, 0.4, 0.7, None, 0.9], "seen": [False] * 4 + [True]}, index=list("abcde"))
    assert doubtful_posts(answers).tolist() == ["c", "b"]


def test_conflicts_need_both_modalities_and_the_clearest_come_first():
    labels = {"text_label": as_labels([0, 2, 2, -1, 1]), "image_label": as_labels([2, 0, 2, 2, 0])}
    answers = pd.DataFrame(labels | {"text_risk": [0.5, 0.1, 0, None, 0], "image_risk": 0.2}, index=list("abcde"))
    assert conflicting_posts(answers).tolist() == ["b", "a"]


def test_a_queue_asks_for_what_a_post_has_and_knows_when_it_is_answered(tmp_path):
    texture(0).save(tmp_path / "a.png")
    parts = {"both": ("hello", "a.png"), "text": ("hello", ""), "picture": ("", "a.png")}
    rows = [{"id": key, "text": text, "image": image} for key, (text, image) in parts.items()]
    dataset = read_posts(write_csv(tmp_path / "posts.csv", rows))
    whole, apart = (Queue(dataset, dataset.frame.index, by_modality) for by_modality in (False, True))
    assert [apart.asks(key) for key in parts] == [["text_label", "image_label"], ["text_label"], ["image_label"]]
    given = {"both": {"label": "neutral", "text_label": "neutral"}, "text": {"text_label": "neutral"}}
    assert whole.labelled(given) == {"both", "text"} and apart.labelled(given) == {"text"}
    assert whole.upcoming({"both"}, 1) == ["text"] and whole.upcoming({"both", "text"}, 5) == ["picture"]
