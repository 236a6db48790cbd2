from core import read_posts
from core.reproduction.linking import linked_keys
from core.workspace import shipped
from tests.support import MVSA, needs_mvsa, write_csv

ROWS = [{"id": str(number), "text_label": "positive", "image_label": "neutral"} for number in range(12)]


def keys_of(path, rows):
    return linked_keys(read_posts(write_csv(path, rows))).to_dict()


def test_keys_depend_on_every_label_and_not_on_the_order_of_rows(tmp_path):
    keys = keys_of(tmp_path / "a.csv", ROWS)
    assert len(set(keys.values())) == len(ROWS)
    assert keys_of(tmp_path / "b.csv", ROWS[::-1]) == keys
    other = keys_of(tmp_path / "c.csv", [*ROWS[:-1], ROWS[-1] | {"text_label": "negative"}])
    assert not set(other.values()) & set(keys.values())


@needs_mvsa
def test_the_shipped_results_meet_mvsas_own_labels():
    single = read_posts(MVSA / "MVSA_Single", content=False)
    labels = single.frame["label"].set_axis(linked_keys(single))
    for name in ("single", "small"):
        truth = shipped.reproduction().first_seed(name, "paper", "ulf-huc")["true_label"]
        shared = truth.index.intersection(labels.index)
        assert len(shared) > 0.95 * len(truth) and truth[shared].tolist() == labels[shared].tolist()
