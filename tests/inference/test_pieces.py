import io
import json
import socket

import pandas as pd
import pytest
import torch

from core import Predictor
from core.data.exports import WRITERS
from core.encoders.hardware import Hardware


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr("core.inference.pieces.PIECE", 10)


def read(path):
    readers = {".xlsx": pd.read_excel, ".parquet": pd.read_parquet, ".tsv": lambda file: pd.read_csv(file, sep="\t")}
    if path.suffix.startswith(".json"):
        text = path.read_text()
        return pd.json_normalize(json.loads(text) if path.suffix == ".json" else [*map(json.loads, text.splitlines())])
    return readers.get(path.suffix, pd.read_csv)(io.BytesIO(path.read_bytes()))


@pytest.mark.parametrize("ending", WRITERS)
def test_a_file_written_in_pieces_is_the_file_written_whole(dubio, model, table, tmp_path, monkeypatch, ending):
    for number in range(10):  # so that the first piece has no answer at all
        (table.parent / f"{number}.png").unlink()
    whole, pieced = tmp_path / f"whole{ending}", tmp_path / f"pieced{ending}"
    assert dubio("predict", table, "--model", model, "--out", whole).status == 1
    monkeypatch.setattr("core.inference.pieces.PIECE", 10)
    monkeypatch.setattr("core.data.exports.PIECES_PER_ROW_GROUP", 2)
    assert "10 post(s) could not be read" in dubio("predict", table, "--model", model, "--out", pieced).err
    pd.testing.assert_frame_equal(read(pieced), read(whole), atol=1e-5)
    assert len(read(pieced)) == 84


def test_a_stopped_job_answers_only_what_is_left(dubio, model, table, tmp_path, small_pieces, monkeypatch):
    asked, answer, out = [], Predictor.table, tmp_path / "out.csv"

    def stopping(self, posts, progress):
        asked.append(posts[0].id)
        if len(asked) in (4, 14):
            raise KeyboardInterrupt
        return answer(self, posts, progress)

    monkeypatch.setattr(Predictor, "table", stopping)
    arguments = ("predict", table, "--model", model, "--out", out, "--json")
    assert dubio(*arguments).status == 130 and not out.exists()
    result = dubio(*arguments)
    assert "3 of 9 pieces" in result.err and asked == [f"p{n}" for n in (0, 10, 20, 30, *range(30, 90, 10))]
    assert [line["id"] for line in result.lines] == pd.read_csv(out)["id"].tolist() == [f"p{n}" for n in range(84)]

    assert dubio(*arguments).status == 130
    table.write_text(table.read_text().replace("awful sad broken post0x0,", "lovely happy great,"))
    assert dubio(*arguments).lines[0]["text"]["label"] == "positive"
    assert not list(tmp_path.glob("*.unfinished"))


def test_ray_needs_a_table_and_parquet(dubio, model, table, tmp_path):
    result = dubio("predict", table, "--model", model, "--ray", "auto", "--out", tmp_path / "a.csv")
    assert result.status == 2 and ".parquet" in result.err
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        assert "Cannot reach Ray" in dubio("predict", table, "--ray", address, "--out", tmp_path / "a.parquet").err
    assert "running cluster" in dubio("predict", table, "--ray", "local", "--out", tmp_path / "a.parquet").err


def test_ray_client_is_refused_by_name(dubio, table, tmp_path, monkeypatch):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"ray://127.0.0.1:{unheard.getsockname()[1]}"
        monkeypatch.setenv("RAY_ADDRESS", address)
        for given in (address, "auto"):
            result = dubio("predict", table, "--ray", given, "--out", tmp_path / "a.parquet")
            assert result.status == 2 and "Ray Client" in result.err


@pytest.fixture
def stopped(dubio, model, table, tmp_path, small_pieces, monkeypatch):
    """The arguments of a job that was stopped after three pieces, whose pictures were away for posts 15 to 29."""
    answer, away = Predictor.table, tmp_path / "away"
    away.mkdir()

    def unplugging(self, posts, progress):
        if posts[0].id == "p10":
            for number in range(15, 84):
                (table.parent / f"{number}.png").rename(away / f"{number}.png")
        if posts[0].id == "p30":
            raise KeyboardInterrupt
        return answer(self, posts, progress)

    arguments = ("predict", table, "--model", model, "--out", tmp_path / "out.parquet")
    with monkeypatch.context() as patch:
        patch.setattr(Predictor, "table", unplugging)
        assert dubio(*arguments).status == 130
    for path in away.iterdir():
        path.rename(table.parent / path.name)
    return arguments


def test_failed_rows_and_damaged_pieces_are_answered_again(dubio, stopped, tmp_path):
    next(tmp_path.glob("*.unfinished/*/0.piece")).write_bytes(b"PAR1")
    result = dubio(*stopped)
    assert result.status == 0 and "2 of 9 pieces" in result.err and "15 post(s) in them" in result.err
    resumed = read(stopped[-1])
    assert "Going on" not in dubio(*stopped).err
    pd.testing.assert_frame_equal(resumed, read(stopped[-1]), atol=1e-5)


def test_pieces_of_another_backend_are_not_used(dubio, stopped, monkeypatch):
    monkeypatch.setattr("core.encoders.hardware.best_hardware", lambda: Hardware("cuda", torch.bfloat16))
    result = dubio(*stopped)
    assert result.status == 0 and "Going on" not in result.err
