import csv
import io
import json
import os
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest

from core.data.exports import WRITERS, file_bytes
from core.errors import DubioError
from tests.support import ROOT

RISKY = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"]
TEXTS = [*RISKY, "{=1+1}", "http://example.org", "007", 'a,"b"\r=c 😍']
TABLE = pd.DataFrame({"text": TEXTS, "score": [-0.5] * 9 + [None]})


@pytest.mark.parametrize(("ending", "separator"), [(".csv", ","), (".tsv", "\t")])
def test_a_spreadsheet_finds_no_formula_in_csv(ending, separator):
    rows = list(
        csv.reader(io.StringIO(file_bytes(TABLE, ending).decode("utf-8-sig"), newline=""), delimiter=separator)
    )[1:]
    assert [row[0] for row in rows] == [f"'{text}" for text in RISKY] + TEXTS[len(RISKY) :]
    assert [rows[0][1], rows[-1][1]] == ["-0.5", ""]


def test_excel_cells_are_strings():
    cells = [
        row[0] for row in openpyxl.load_workbook(io.BytesIO(file_bytes(TABLE, ".xlsx"))).active.iter_rows(min_row=2)
    ]
    assert {cell.data_type for cell in cells} == {"s"} and not any(cell.hyperlink for cell in cells)
    assert [cell.value for cell in cells[:-1]] == TEXTS[:-1]


def test_excel_never_cuts_a_text():
    with pytest.raises(DubioError, match="32,767"):
        file_bytes(pd.DataFrame({"text": ["a" * 40_000]}), ".xlsx")


def test_json_and_parquet_are_exact():
    records = json.loads(file_bytes(TABLE, ".json"))
    assert [record["text"] for record in records] == TEXTS and records[-1]["score"] is None
    assert list(map(json.loads, file_bytes(TABLE, ".jsonl").splitlines())) == records
    assert pd.read_parquet(io.BytesIO(file_bytes(TABLE, ".parquet")))["text"].tolist() == TEXTS


FILLING = """
import gc, resource, sys, pathlib, pandas
from core import DubioError
from core.data.exports import WRITERS
from core.storage.atomic import writing

table = pandas.DataFrame({"text": [str(number**9) for number in range(int(sys.argv[2]))]})
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
for ending, write in WRITERS.items():
    for rows in (100, len(table)):  # a small workbook fails as it is closed, and a large one while it is filled
        try:
            with writing(pathlib.Path(sys.argv[1], "out" + ending)) as file:
                write([table[:rows]], file)
        except DubioError as error:
            print(error)
        gc.collect()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_disk_that_fills_gives_one_message_in_every_format_and_leaves_nothing(tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", FILLING, tmp_path, "3000"]
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert result.stderr == "" and result.stdout.count("File too large") == 2 * len(WRITERS)
    assert not list(tmp_path.iterdir())
