"""What the Calibration views leave out, they name."""

import pandas as pd
import pytest

from core.evaluation.runs import Run
from tests.support import make_posts
from tests.ui.test_pages import add, assert_shows, fresh_app, own_model, prose, visit  # noqa: F401

pytestmark = pytest.mark.usefixtures("own_model")


def test_a_run_that_was_made_again_is_scored_again(home, tmp_path):
    name = add(home, make_posts(tmp_path / "new", 21, seed=1))
    assert "21 scored posts" in prose(visit("Calibration", data=name))
    [path] = home.glob("runs/*/model-*.parquet")
    run = Run.load(path)
    table = run.table.copy()
    table.loc[table.index[0], ["label", "error"]] = [None, "The disk was unplugged."]
    Run(table, run.settings).save(path)
    assert_shows(visit("Calibration", data=name), ["20 scored posts", "1 that could not be read"])


def test_a_table_of_groups_says_when_it_is_cut_short(home, tmp_path, monkeypatch):
    monkeypatch.setattr("core.ui.views.calibration.scores.SHOWN_ROWS", 2)
    pd.read_csv(path := make_posts(tmp_path / "new", 21, seed=1)).assign(brand=[*"ABC"] * 7).to_csv(path, index=False)
    assert_shows(visit("Calibration", data=add(home, path), calibration="Scores", by="brand"), ["first 2 of 3 rows"])
