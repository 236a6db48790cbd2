"""Downloads, against a server on loopback. test_shipped.py tries the real files."""

import hashlib
import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import huggingface_hub
import pytest
import safetensors.torch
import torch
from filelock import FileLock
from huggingface_hub import constants

from core.encoders import hub as hub_module
from core.encoders import transfer
from core.encoders.hub import Excerpt, HubFile, PretrainedWeights
from core.encoders.tensor_files import StoredEmbedding, StoredTable
from core.errors import DubioError
from core.limits import MB
from core.progress import Stopped
from tests.encoders.mock_hub import Fault, MockHub

NAME, REVISION = "model.safetensors", "a" * 40
TENSORS = {
    name: torch.randn(rows, 256, generator=torch.Generator().manual_seed(rows))
    for name, rows in {"a.text": 2_048, "b.first": 1_024, "b.second": 3_072, "c.head": 512}.items()
}  # 1 KB to a row, and stored in this order
CONTENT = safetensors.torch.save(TENSORS)
HEADER = len(CONTENT) - 6_656 * 1_024
FILES = {NAME: CONTENT, "config.json": b'{"width": 256}', "tokenizer.json": b'{"words": []}'}


def pin(name, content):
    return HubFile(name, len(content), hashlib.sha256(content).hexdigest())


def excerpt():
    entries = {
        "b.first": {"dtype": "F32", "shape": [1_024, 256], "data_offsets": [0, MB]},
        "b.second": {"dtype": "F32", "shape": [3_072, 256], "data_offsets": [MB, 4 * MB]},
    }
    header = CONTENT[:8] + json.dumps(entries).replace(" ", "").encode().ljust(HEADER - 8)
    checksum = hashlib.sha256(header + CONTENT[HEADER + 2 * MB : HEADER + 6 * MB]).hexdigest()
    return Excerpt("b.", range(HEADER), range(HEADER + 2 * MB, HEADER + 6 * MB), checksum)


WHOLE = PretrainedWeights("some/model", REVISION, (pin(NAME, CONTENT),))
PART = replace(WHOLE, files=(replace(WHOLE.files[0], excerpt=excerpt()),))
both = pytest.mark.parametrize("weights", [WHOLE, PART], ids=["whole", "excerpt"])


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """The settings are those that HF_ENDPOINT and HF_HOME would make. No request can leave loopback."""
    with MockHub(FILES) as server:
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", server.address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", False)
        monkeypatch.setattr(transfer, "PAUSES", (0, 0, 0))
        monkeypatch.setattr(transfer, "TICK", 0.01)
        monkeypatch.setattr(hub_module, "_found_sound", set())
        monkeypatch.setenv("HF_TOKEN", "hf_made_up")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        huggingface_hub.close_session()
        yield server
        huggingface_hub.close_session()


def fetched(weights):
    """The weights' path, once their tensors and the bars on the way have been checked."""
    bars = {}
    path = weights.fetch(lambda stage, done, total: bars.setdefault(stage, []).append(done / total))[NAME]
    assert all(shares == sorted(shares) and shares[-1] == 1 for shares in bars.values())
    found = safetensors.torch.load(path.read_bytes())
    assert set(found) in ({"b.first", "b.second"}, set(TENSORS))
    assert all(tensor.equal(TENSORS[name]) for name, tensor in found.items())
    return path


def on_disk(weights):
    return sum(path.stat().st_size for path in weights.folder.rglob("*") if path.is_file() and not path.is_symlink())


def flipped(content, at=HEADER + 3 * MB):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def test_only_the_used_tensors_are_downloaded_and_only_once(hub):
    assert fetched(PART) == fetched(PART)
    assert hub.sent == on_disk(PART) == HEADER + 4 * MB and len(hub.requests) == 2
    assert huggingface_hub.try_to_load_from_cache(PART.repo, NAME, revision=REVISION) is None


def test_other_programs_find_a_whole_download(hub):
    path = fetched(WHOLE)
    assert huggingface_hub.hf_hub_download(WHOLE.repo, NAME, revision=REVISION, local_files_only=True) == str(path)
    cache = huggingface_hub.scan_cache_dir(constants.HF_HUB_CACHE)
    assert cache.size_on_disk == len(CONTENT) and not cache.warnings


@both
@pytest.mark.parametrize("serves_ranges", [True, False])
def test_a_stopped_download_goes_on(hub, weights, serves_ranges):
    def stop(stage, done, total):
        if done == 3:
            raise Stopped

    hub.serves_ranges = serves_ranges
    with pytest.raises(Stopped):
        weights.fetch(stop)
    held, hub.sent = on_disk(weights), 0
    size = fetched(weights).stat().st_size
    assert MB < held < size == on_disk(weights) == weights.files[0].downloaded.size
    assert hub.sent == (size - held if serves_ranges else len(CONTENT))


@both
@pytest.mark.parametrize("serves_ranges", [True, False])
def test_broken_connections_and_busy_servers_are_got_past(hub, weights, serves_ranges, monkeypatch):
    monkeypatch.setattr(transfer, "STALL", 0.1)
    hub.serves_ranges = serves_ranges
    hub.faults = [Fault(503), Fault(after=99), Fault(429), Fault(after=3 * MB), Fault(after=9, hangs=True)]
    assert fetched(weights).stat().st_size == on_disk(weights) and not hub.faults


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ([Fault(hangs=True)], "does not answer"),
        ([Fault(after=0, hangs=True)], "does not answer"),
        ([Fault(503)] * 4, "status 503"),
        ([Fault(after=0)] * 4, "connection broke"),
        ([Fault(404)], "status 404"),
        ([Fault(401)], "HF_TOKEN"),
        ([Fault(change=lambda _: b"<h1>Log in to the hotel's Wi-Fi</h1>")], "something other"),
        ([Fault(page=b"<h1>Log in to the hotel's Wi-Fi</h1>")], "something other"),
        ([Fault(change=flipped)] * 2, "wrong checksum"),
    ],
)
def test_a_hopeless_download_is_given_up_with_its_cause(hub, faults, cause, monkeypatch):
    assert transfer.PATIENCE < 60
    if faults[0].hangs:
        monkeypatch.setattr(transfer, "PATIENCE", 0.3)
    hub.faults = list(faults)
    with pytest.raises(DubioError, match=f"{cause}.*run `dubio download`"):
        fetched(WHOLE)
    assert not on_disk(WHOLE) and len(hub.requests) <= len(faults)


def test_without_a_connection_it_tries_only_once_more(hub, monkeypatch):
    pauses = []
    monkeypatch.setattr(transfer.Watch, "pause", lambda *given: pauses.append(given))
    hub.__exit__()
    with pytest.raises(DubioError, match=r"127\.0\.0\.1: there is no connection"):
        fetched(WHOLE)
    assert len(pauses) == 1


@both
@pytest.mark.parametrize("damage", [flipped, lambda content: content[:-1], lambda content: b""])
def test_a_damaged_file_heals(weights, damage):
    sound = (path := fetched(weights)).read_bytes()
    path.write_bytes(damage(sound))
    hub_module._found_sound.clear()  # as in the next process
    assert fetched(weights).read_bytes() == sound and on_disk(weights) == len(sound)


@both
@pytest.mark.parametrize("junk", [b"\xff" * 999, bytes(999), bytes(9 * MB)], ids=["ones", "zeros", "too long"])
def test_a_damaged_unfinished_download_starts_again(weights, junk):
    put(weights.folder / "blobs" / f"{weights.files[0].downloaded.sha256}.dubio.incomplete", junk)
    assert fetched(weights).stat().st_size == on_disk(weights)


def test_a_tokenizer_and_a_config_heal_and_wait_for_the_network(hub, monkeypatch):
    config, tokenizer = (pin(name, FILES[name]) for name in ("config.json", "tokenizer.json"))
    weights = replace(WHOLE, files=(config,), tokenizer=tokenizer)
    for name in ("config.json", "tokenizer.json"):
        put(weights.folder / "snapshots" / REVISION / name, flipped(FILES[name], 3))  # which is still JSON
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(DubioError, match=r"tokenizer\.json is damaged.*HF_HUB_OFFLINE"):
        weights.fetch_tokenizer()
    assert not hub.requests
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    assert weights.fetch_tokenizer().read_bytes() == FILES["tokenizer.json"]
    assert weights.fetch()["config.json"].read_bytes() == FILES["config.json"]


@both
@pytest.mark.parametrize(
    "place",
    [
        f"models--some--model/snapshots/{REVISION}/{NAME}",
        f"models--some--model/snapshots/{'b' * 40}/{NAME}",
        f"models--old-name/blobs/{WHOLE.files[0].sha256}",
    ],
    ids=["same revision", "other revision", "other name"],
)
def test_weights_that_the_user_has_are_used_as_they_are(hub, weights, place):
    theirs = put(weights.folder.parent / place, CONTENT)
    other = put(weights.folder / "snapshots" / ("0" * 40) / NAME, flipped(CONTENT))
    before = sorted(weights.folder.parent.rglob("*"))
    assert fetched(weights) == theirs and not hub.requests
    assert sorted(weights.folder.parent.rglob("*")) == before and other.read_bytes() == flipped(CONTENT)


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
@pytest.mark.parametrize("target", [WHOLE.files[0].sha256, "fine-tuned"])
def test_a_damaged_blob_heals_but_another_target_of_a_link_is_kept(target):
    linked = put(WHOLE.folder / "blobs" / target, flipped(CONTENT))
    (link := WHOLE.folder / "snapshots" / REVISION / NAME).parent.mkdir(parents=True)
    link.symlink_to(linked)
    assert fetched(WHOLE) == link
    assert linked.read_bytes() == (flipped(CONTENT) if target == "fine-tuned" else CONTENT)


def test_two_downloads_at_once_share_one_transfer_and_its_progress(hub):
    """Threads take the same file lock as processes do."""
    hub.faults, both_saw_it = [Fault(after=2 * MB, hangs=True)], threading.Barrier(2, hub.released.set, timeout=60)

    def download(_):
        def report(stage, done, total):
            if done == 2 and not hub.released.is_set():
                both_saw_it.wait()

        return WHOLE.fetch(report)[NAME].read_bytes()

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(download, range(2))) == [CONTENT] * 2
    assert len(hub.requests) == 1


def test_a_process_that_holds_the_download_and_does_nothing_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(transfer, "PATIENCE", 0.3)
    lock = WHOLE.folder.parent / ".locks" / WHOLE.folder.name / f"{WHOLE.files[0].sha256}.dubio.lock"
    with FileLock(lock), ThreadPoolExecutor(1) as pool, pytest.raises(DubioError, match="another dubio process"):
        pool.submit(fetched, WHOLE).result()


def test_the_token_goes_to_the_hub_and_not_to_its_storage(hub):
    with MockHub(FILES) as storage:
        hub.redirects_to = storage.address
        fetched(PART)
    assert hub.requests[0].path == f"/some/model/resolve/{REVISION}/{NAME}"
    assert {request.headers["Authorization"] for request in hub.requests} == {"Bearer hf_made_up"}
    assert {request.headers["Authorization"] for request in storage.requests} == {None}
    assert storage.sent == HEADER + 4 * MB


def test_a_proxy_is_used(hub, monkeypatch):
    with MockHub(FILES) as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.address)
        fetched(PART)
    assert proxy.requests[0].path.startswith(hub.address) and not hub.requests


def test_a_full_disk_is_named_before_the_download(hub, monkeypatch):
    monkeypatch.setattr(hub_module.shutil, "disk_usage", lambda _: SimpleNamespace(free=3 * MB))
    with pytest.raises(DubioError, match=r"needs 4 MB more, and the disk has 3 MB.*HF_HOME"):
        fetched(PART)
    assert not hub.requests


def test_a_stored_table_gives_the_rows_of_the_tensor(tmp_path):
    table, ids = StoredTable(put(tmp_path / NAME, CONTENT), "b.first"), torch.tensor([[0, 1_023, 7]])
    assert torch.cat(list(table.split(1_000))).equal(TENSORS["b.first"])
    assert StoredEmbedding(table)(ids).equal(TENSORS["b.first"][ids])
