"""The Shares view, and that it agrees with `dubio report`."""

import pandas as pd
import pytest

from core import draw_audit, read_posts
from core.data.exports import file_bytes
from tests.support import make_posts
from tests.ui.test_pages import add, assert_shows, checked, fresh_app, labelled, own_model, prose, visit  # noqa: F401

pytestmark = pytest.mark.usefixtures("own_model")


def test_an_audit_from_a_spreadsheet_gives_the_reports_intervals(tmp_path, home, dubio, model):
    truth = pd.read_csv(path := make_posts(tmp_path / "own", 42, seed=2), index_col="id")
    truth[["text", "image"]].assign(likes=range(42), day=pd.date_range("2024-01-01", periods=42)).to_csv(path)
    add(home, path)
    app = visit("Polarity", polarity="Shares", weight="likes")
    assert set(app.dataframe[0].value["Estimate"]) == {"unchecked"}
    labelled(app.number_input, "Posts to draw").set_value(20)
    checked(app.button(key="draw after 0").click())
    assert "0 of 20 drawn posts labelled" in prose(app)

    checked(app.file_uploader[0].set_value(("audit.csv", b"id,label\nnobody,neutral", "text/csv")))
    assert "nobody" in app.error[0].value
    drawn = draw_audit(read_posts(path), 20)
    filled = drawn.assign(**truth.loc[drawn["id"], ["text_label", "image_label"]].reset_index(drop=True))
    checked(app.file_uploader[0].set_value(("audit.xlsx", file_bytes(filled, ".xlsx"), "application/zip")))
    assert "20 of 20 drawn posts labelled" in prose(app) and "would halve" in prose(app)

    filled.to_csv(tmp_path / "audit.csv", index=False)
    command = ["report", path, "--model", model, "--weight", "likes", "--json"]
    found = dubio(*command, "--audit", tmp_path / "audit.csv").json
    assert found == dubio(*command).json
    estimates = [f"{share['estimate']:.1%}" for share in found["all"]["shares"].values()]
    assert app.dataframe[0].value["Estimate"].tolist() == estimates
    assert_shows(visit("Polarity", polarity="Timeline", period="day"), ["22 of 42 have no audited post"])
