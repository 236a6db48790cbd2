"""Tables that are read in many blocks, columns that are left unread, and sizes that are refused."""

import csv
import gzip
import hashlib
import io
import json
import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from core.data.columns import Layout
from core.data.tables import read_table
from core.data.tables.blocks import BlockParser
from core.data.tables.body import Body
from core.data.text_arrays import WHITESPACE
from core.errors import DubioError
from tests.data.made_up import zipped

HEADER = ["id", "text", "brand"]
PIECES = ["a fine day", ", ", '"', "\n", "\r\n", "\r", "é😭", "\ufeff", " ", "NA", "007"]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr("core.data.decoding.BLOCK", 40)
    monkeypatch.setattr("core.data.text_arrays.BATCH", 7)
    monkeypatch.setattr("core.data.tables.records.BATCH_RECORDS", 3)


def rows_of(table):
    return [list(cells) for cells in zip(*table.cells, strict=True)]


@pytest.mark.parametrize(("separator", "end"), [(",", "\n"), (",", "\r\n"), ("\t", "\r\n"), (";", "\r")])
def test_arrow_and_python_take_turns_and_give_the_rows_that_were_written(monkeypatch, separator, end):
    rng, by_arrow, add_columns = random.Random(0), [], Body.add_columns
    monkeypatch.setattr(Body, "add_columns", lambda *given: by_arrow.append(add_columns(*given)) or by_arrow[-1])
    posts = [[str(i), "".join(rng.choices(PIECES, k=4)), rng.choice(PIECES)] for i in range(200)]
    text, numbers = io.StringIO(newline=""), []
    writer = csv.writer(text, delimiter=separator, lineterminator=end, quoting=csv.QUOTE_ALL)
    writer.writerow(HEADER)
    for post in posts:
        writer.writerows(rng.choice([[]] * 20 + [[[]], [HEADER], [[" ", "\xa0", ""]]]))
        numbers.append(len(io.StringIO(text.getvalue(), newline="").readlines()) + 1)
        writer.writerow(post)
    table = read_table(text.getvalue().encode(), "a.csv", Layout())
    assert (rows_of(table), list(table.numbers)) == (posts, numbers)
    assert any(by_arrow) == (end != "\r")


CLEAN = "id,text\n" + "".join(f"{i},post number {i}\n" for i in range(30))
LINES = "".join(json.dumps({"id": i, "text": f"post number {i}"}) + "\n" for i in range(30))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", CLEAN + '30,"Wow" she said\n' + CLEAN, "Row 32 .* quote mark"),
        ("a.csv", CLEAN + '30,"open\n' + CLEAN, "Row 32 .* quote mark"),
        ("a.csv", CLEAN + "30,yes, really\n" + CLEAN, "Row 32 .* 3 cells"),
        ("a.jsonl", LINES + '{"text": }\n' + LINES, "line 31"),
        ("a.jsonl", LINES + '{"text": "cut', "line 31"),
    ],
    ids=range(5),
)
def test_a_fault_in_a_later_block_is_named_by_its_line(read, name, content, cause):
    with pytest.raises(DubioError, match=cause):
        read(content, name)


def test_one_stray_byte_at_the_end_leaves_the_utf8_above_it_right(read):
    dataset = read(f"{CLEAN}30,café\n".encode() + "31,déjà\n".encode("cp1252"))
    assert dataset.frame["text"].tolist()[-2:] == ["café", "déjà"]


def test_json_values_may_span_blocks_and_fields_may_come_late():
    records = [{"text": f"post {i}"} for i in range(10)] + [{"text": "last", "user": {"name": "Ann"}}]
    table = read_table("".join(json.dumps(each, indent=30) for each in records).encode(), "a.jsonl", Layout())
    assert table.header == ["text", "user.name"]
    assert rows_of(table) == [[f"post {i}", ""] for i in range(10)] + [["last", "Ann"]]


def test_the_digest_is_that_of_the_whole_frame(read):
    """Stored runs and notes are named by it."""
    dataset = read("id,text,image,label\n" + "".join(f"{i % 9},<b>post</b> {i},{i}.jpg,pos\n" for i in range(20)))
    rows = pd.util.hash_pandas_object(dataset.frame.drop(columns="typed_text")).to_numpy().tobytes()
    missing_pictures = hashlib.sha256(b" " * 19).digest()
    assert dataset.digest == hashlib.sha256(rows + missing_pictures).hexdigest()[:20]
    assert dataset.frame.index[[0, 9, 18]].tolist() == ["0", "0 (2)", "0 (3)"]
    assert dataset.frame["text"].tolist() == [f"post {i}" for i in range(20)]


def test_arrow_strips_what_python_does():
    assert "".join(filter(str.isspace, map(chr, range(0x10000)))) == WHITESPACE


VECTORS = np.random.default_rng(0).normal(size=(3, 64))
EMBEDDED = pd.DataFrame(
    {"embedding": VECTORS.tolist(), "text": ["a", "b", "c"], "likes": ["007", "1.50", ""], "hours": ["[1, 2]"] * 3}
)
WITH_EMBEDDINGS = {
    "list.csv": EMBEDDED.to_csv(index=False),
    "numpy.csv": EMBEDDED.assign(embedding=list(VECTORS)).to_csv(index=False),
    "lines.jsonl": EMBEDDED.to_json(orient="records", lines=True),
    "flat.parquet": EMBEDDED.to_parquet(),
    "nested.parquet": EMBEDDED.assign(hours=[["[1, 2]"]] * 3).to_parquet(),
}


@pytest.mark.parametrize("name", WITH_EMBEDDINGS)
def test_embeddings_are_left_out_with_a_note_and_other_columns_stay(read, name):
    dataset = read(WITH_EMBEDDINGS[name], name, columns={"text": "2"})
    assert dataset.frame["text"].tolist() == ["a", "b", "c"]
    assert dataset.own.table().to_dict("list") == {"likes": ["007", "1.50", ""], "hours": ["[1, 2]"] * 3}
    assert dataset.notes == (
        "Embeddings or other long lists of numbers are not read, and are in no export: 'embedding'.",
    )


def test_long_lists_of_unequal_length_are_the_users_own(read):
    lists = [str(list(range(count))) for count in (70, 80)]
    dataset = read(pd.DataFrame({"text": ["a", "b"], "likers": lists}).to_csv(index=False))
    assert dataset.own.cells("likers").tolist() == lists


@pytest.mark.parametrize("shape", ["text", "category", "list"])
def test_a_small_parquet_file_that_decodes_past_the_limit_is_refused(read, monkeypatch, shape):
    monkeypatch.setattr("core.data.tables.parquet.TABLE_BYTES", 2**20)
    texts = pa.array(["word " * 1_000] * 300)
    shapes = {"text": texts, "category": texts.dictionary_encode(), "list": pa.ListArray.from_arrays(range(301), texts)}
    pq.write_table(pa.table({"text": shapes[shape]}), file := io.BytesIO())
    assert file.tell() < 20_000
    with pytest.raises(DubioError, match=r"Unpacked, a\.parquet is above the limit of 1 MB"):
        read(file.getvalue(), "a.parquet")


def test_embeddings_do_not_count_towards_the_decoded_size(read, monkeypatch):
    monkeypatch.setattr("core.data.tables.parquet.TABLE_BYTES", 1_000)
    assert len(read(WITH_EMBEDDINGS["flat.parquet"], "a.parquet")) == 3


def test_a_gzipped_table_is_measured_before_it_is_parsed(read, monkeypatch):
    monkeypatch.setattr("core.data.tables.TABLE_BYTES", 2**20)
    with pytest.raises(DubioError, match="above the limit of 1 MB"):
        read(gzip.compress(b'id,text\n1,"open\n' + b"\n" * 2**20), "a.csv.gz")


def test_packed_tables_are_read_as_streams(read):
    content = {"a.csv.gz": gzip.compress(CLEAN.encode()), "a.parquet": pd.read_csv(io.StringIO(CLEAN)).to_parquet()}
    for name, data in content.items():
        assert read(zipped({name: data}), "a.zip").frame["text"].tolist() == [f"post number {i}" for i in range(30)]


def test_arrow_reads_stray_quotes_as_python_does_or_leaves_the_block():
    rng, trusted = random.Random(0), 0
    for _ in range(3_000):
        text = "".join(rng.choices(['"', '"', ",", "\n", "\r\n", "\r", "é"], k=rng.randint(1, 7))) + "\n"
        if parsed := BlockParser([], "a.csv", ",", padded=False)._columns(text.encode(), 2):
            rows = csv.reader(io.StringIO(text, newline=""), strict=True)
            assert list(zip(*(cells.to_pylist() for cells in parsed[1]), strict=True)) == [
                tuple(row or ["", ""]) for row in rows
            ]
            trusted += '"' in text
    assert trusted > 50


@pytest.mark.parametrize("ids", [[0, 1, 2], [30, 20, 10], [7, 3, 4]])
@pytest.mark.parametrize("tags", [None, [["x"], [], ["y"]]])
def test_ids_that_pandas_saved_as_its_index_are_read(read, ids, tags):
    content = pd.DataFrame({"id": ids, "text": ["a", "b", "c"], "tags": tags}).set_index("id").to_parquet()
    assert read(content, "a.parquet").frame["id"].tolist() == list(map(str, ids))


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_files_with_byte_order_marks_may_be_joined(read, quoting):
    part = "\ufeff" + pd.read_csv(io.StringIO(CLEAN)).to_csv(index=False, quoting=quoting)
    dataset = read(part * 3)
    assert dataset.frame["text"].tolist() == [f"post number {i}" for i in range(30)] * 3
    assert "Row 32 repeats the header and is not a post." in dataset.notes
    assert len(read(f"\ufeff{LINES}" * 2, "a.jsonl")) == 60
