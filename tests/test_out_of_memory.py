"""Each library has its own error for a lack of memory. Users get one message for all of them."""

import numpy as np
import pyarrow as pa
import pytest
import torch

from core.errors import OUT_OF_MEMORY, DubioError, refusing_out_of_memory
from core.workspace.jobs import Jobs
from tests.ui.test_pages import add, fresh_app, visit  # noqa: F401

TOO_MUCH = 2**60  # bytes; more than any processor can address
ALLOCATIONS = {
    "Python": lambda *_: bytearray(TOO_MUCH),
    "NumPy": lambda *_: np.empty(TOO_MUCH, np.uint8),
    "Arrow": lambda *_: pa.allocate_buffer(TOO_MUCH),
    "torch": lambda *_: torch.empty(TOO_MUCH, dtype=torch.uint8),
}


@pytest.mark.parametrize("library", ALLOCATIONS)
def test_a_command_says_so_and_exits_with_2(dubio, table, monkeypatch, library):
    monkeypatch.setattr("core.data.reading.open_table", ALLOCATIONS[library])
    result = dubio("polarity", table)
    assert (result.status, result.err) == (2, f"dubio: {OUT_OF_MEMORY}\n")


def test_a_file_is_not_blamed_for_it():
    with pytest.raises(DubioError, match="not enough memory"), refusing_out_of_memory():
        try:
            ALLOCATIONS["torch"]()
        except RuntimeError as error:
            raise DubioError("The model is damaged.") from error


def test_a_refusal_that_quotes_those_words_stays_as_it_is(dubio, tmp_path):
    (path := tmp_path / "posts.csv").write_text("text,label\nhello,out of memory\n")
    assert "Unknown label" in dubio("polarity", path).err


def test_background_work_says_so():
    job = Jobs().start("key", ALLOCATIONS["NumPy"])
    assert job.wait(30) and job.error == OUT_OF_MEMORY


@pytest.mark.parametrize("work", ["core.data.reading.open_table", "core.analysis.polarity.Polarity.of"])
def test_a_page_says_so(table, home, monkeypatch, work):
    add(home, table)
    monkeypatch.setattr(work, ALLOCATIONS["NumPy"])
    app = visit("Polarity", data="posts.csv")
    assert any(OUT_OF_MEMORY in message.value for message in (*app.error, *app.warning))
