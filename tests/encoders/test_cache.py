import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from core import Predictor, read_posts
from core.encoders.cache import FeatureCache
from core.workspace.launch import Launch
from tests.support import ROOT, TinyPicture, texture


@pytest.fixture
def encoded(monkeypatch):
    """Counts the pictures that reach the encoder."""
    counts, run = [], TinyPicture.run
    monkeypatch.setattr(TinyPicture, "run", lambda self, net, items: counts.append(len(items)) or run(self, net, items))
    return counts


def test_features_are_found_by_content(model, table, encoded):
    predictor, posts = Predictor.load(model), read_posts(table).posts()[:5]
    predictor.cache.clear()
    predictor.table(posts + posts)
    predictor.table(posts)
    assert sum(encoded) == 5
    texture(999).save(table.parent / "0.png")
    predictor.table(posts)
    assert sum(encoded) == 6


@pytest.mark.parametrize("damage", ["entry", "file"])
def test_damage_is_recomputed(model, table, encoded, damage):
    predictor, posts = Predictor.load(model), read_posts(table).posts()[:5]
    expected = predictor.table(posts)
    if damage == "file":
        predictor.cache.path.write_bytes(b"not a database" * 100)
    else:
        with closing(sqlite3.connect(predictor.cache.path)) as database, database:
            database.execute("UPDATE entries SET value = zeroblob(length(value))")
    encoded.clear()
    assert predictor.table(posts).equals(expected) and predictor.table(posts).equals(expected)
    assert sum(encoded) == 5


def test_pages_that_a_power_cut_left_unwritten_give_no_wrong_entry_and_heal(tmp_path):
    rng, cache, page = random.Random(0), FeatureCache(tmp_path), 4096
    entries = {rng.randbytes(32): rng.randbytes(3072) for _ in range(80)}
    cache.put(dict(list(entries.items())[:40]))
    before = cache.path.read_bytes()
    cache.put(entries)
    after = cache.path.read_bytes()
    versions = (before.ljust(len(after), b"\0"), after)
    for _ in range(30):
        torn = [rng.choice(versions)[start : start + page] for start in range(0, len(after), page)]
        cache.path.write_bytes(b"".join(torn))
        for _ in range(2):  # the first write may only find that the file is damaged
            assert cache.get(list(entries)).items() <= entries.items()
            cache.put(entries)
        assert cache.get(list(entries)) == entries


def test_an_unwritable_cache_only_costs_time(model, tmp_path):
    (tmp_path / "file").touch()
    predictor = Predictor.load(model)
    assert Predictor(predictor.model, FeatureCache(tmp_path / "file")).predict("hi") == predictor.predict("hi")


def test_the_oldest_entries_go_at_the_cap(tmp_path):
    cache = FeatureCache(tmp_path, size_cap=200_000)
    for i in range(150):
        cache.put({bytes([i]): bytes(3000)})
    assert cache.usage()[1] <= 200_000
    assert list(cache.get([bytes([0]), bytes([149])])) == [bytes([149])]


def test_two_processes_share_the_cache():
    writer = (
        "from core.encoders.cache import FeatureCache as C\nfor i in range(100): C().put({bytes([%d, i]): bytes([i])})"
    )
    processes = [subprocess.Popen([sys.executable, "-c", writer % n], cwd=ROOT) for n in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    keys = [bytes([n, i]) for n in range(2) for i in range(100)]
    assert FeatureCache().get(keys) == {key: key[1:] for key in keys}


@pytest.mark.skipif(sys.platform == "win32", reason="needs SQLite's unix-dotfile file system")
@pytest.mark.parametrize("had_a_log", [False, True])
def test_the_cache_works_without_shared_memory_as_on_a_network_folder(tmp_path, monkeypatch, had_a_log):
    connect = sqlite3.connect
    FeatureCache(tmp_path).put({b"old": b"1"})
    if had_a_log:
        with closing(connect(FeatureCache(tmp_path).path)) as database:
            database.execute("PRAGMA journal_mode = WAL")
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, **options: connect(f"{path.as_uri()}?vfs=unix-dotfile", uri=True, **options)
    )
    (cache := FeatureCache(tmp_path)).put({b"new": b"2"})
    assert cache.get([b"old", b"new"]) == {b"old": b"1", b"new": b"2"}
    with closing(connect(cache.path)) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("delete",)


def test_a_shared_app_reads_the_cache_and_keeps_new_features_in_memory(tmp_path, monkeypatch):
    (own := FeatureCache(tmp_path)).put({b"presenter": b"1"})
    for name, value in Launch(shared=True).environment().items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("core.encoders.cache.MEMORY_CAP", 10)
    for key in (b"first", b"second", b"third"):
        FeatureCache(tmp_path).put({key: bytes(5)})
    found = FeatureCache(tmp_path).get([b"presenter", b"first", b"second", b"third"])
    assert found.keys() == {b"presenter", b"second", b"third"} and own.usage()[0] == 1
