"""The conversion to int8, on small made-up networks. test_shipped.py tries the real ones."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from filelock import FileLock
from onnx import TensorProto, numpy_helper
from torch import nn

from core import read_posts
from core.encoders import hardware
from core.encoders.hardware import Hardware, best_hardware
from core.encoders.int8 import mapping, runtime
from core.encoders.int8.graph import Graph, measure_channels
from core.encoders.int8.serialising import LeanGraph
from core.encoders.picture import Siglip
from core.encoders.precision import detect_backend
from core.errors import DubioError
from core.evaluation.evaluate import Evaluation
from core.evaluation.runs import RunStore
from tests.support import ROOT, NoDownload, texture

PICTURES = [texture(seed) for seed in range(3)]


class SmallSiglip(Siglip):
    pretrained = NoDownload("tiny/siglip", "1", ())
    side = 32

    def _load(self, files):
        torch.manual_seed(0)
        sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
        return transformers.SiglipVisionModel(transformers.SiglipVisionConfig(image_size=32, patch_size=8, **sizes))


@pytest.fixture(autouse=True)
def conversions(tmp_path, monkeypatch):
    monkeypatch.setattr(runtime, "conversions_home", lambda: tmp_path / "conversions")
    return tmp_path / "conversions"


def encoded(pictures=PICTURES):
    """The features from a fresh encoder, and the progress that it reported."""
    encoder, reports = SmallSiglip(Hardware("cpu", int8=True)), []
    encoder.network(lambda *report: reports.append(report))
    return np.array(encoder.encode(pictures)), reports


@torch.no_grad()
def in_int8(layer, samples, inputs, after_gelu=False):
    graph = Graph(measure_channels(layer, lambda: layer(samples)))
    output = (graph.linear_after_gelu if after_gelu else graph.linear)(graph.INPUT, layer)
    model = graph.finish(np.dtype(np.float32), output, graph.op("Identity", output))
    return runtime.Int8Network(model.SerializeToString())(inputs)[0], layer(inputs)


@pytest.mark.parametrize("outlier", ["token", "channel", "offset", "token after GELU", "channel that never moves"])
def test_an_outlier_does_not_drown_the_other_values(outlier):
    torch.manual_seed(0)
    layer, x = nn.Linear(64, 16).requires_grad_(False), torch.randn(400, 64)
    if outlier.startswith("token"):
        x[-1] *= 1_000
    if outlier == "channel":
        x[:, 0] *= 300
        layer.weight[:, 0] /= 300
    if outlier == "offset":
        x[:, 0] += 300
    if outlier == "channel that never moves":
        x[:, 0] = 0
    x = nn.functional.gelu(x) if "GELU" in outlier else x
    found, expected = in_int8(layer, x[:200], x[200:], "GELU" in outlier)
    assert (found - expected)[:-1].std() < 0.02 * expected[:-1].std(0).mean()


def test_the_largest_products_do_not_overflow():
    """Only a processor without VNNI can overflow, so the stored weights are checked too."""
    layer = nn.Linear(64, 3).requires_grad_(False)
    whole = torch.tensor([[64, 63], [-63, -64], [127, -127]])  # at the limit, and with nothing to round
    layer.weight[:] = whole.repeat(1, 32) / 128
    x = torch.tensor([[1.0], [-1.0], [0.0]]).repeat(1, 64)
    torch.testing.assert_close(*in_int8(layer, x, x))
    graph = Graph(measure_channels(layer, lambda: layer(x)))
    graph.linear(graph.INPUT, layer)
    (weights,) = (own for own in map(numpy_helper.to_array, graph.model.graph.initializer) if own.dtype == np.int8)
    assert 255 * np.abs(weights[::2].astype(int) + weights[1::2]).max() < 2**15 and weights.max() == 127


def test_the_graph_is_the_network_whatever_the_batch():
    exact, (fast, _) = np.array(SmallSiglip(Hardware("cpu")).encode(PICTURES)), encoded()
    assert 0 < np.abs(fast - exact).max() < 0.05 * np.abs(exact[0] - exact[1]).max()
    np.testing.assert_allclose(encoded(PICTURES[1:2])[0], fast[1:2], atol=1e-5)


@torch.no_grad()
def test_the_lean_file_is_the_one_that_protobuf_writes():
    encoder = SmallSiglip(Hardware("cpu"))
    network = encoder.load().eval().requires_grad_(False)
    channels = measure_channels(network, lambda: encoder.run(network, PICTURES))
    plain, lean = encoder._blueprint(Graph(channels), network), LeanGraph(channels)
    assert b"".join(lean.pieces(encoder._blueprint(lean, network))) == plain.SerializeToString()


def test_a_large_table_is_read_from_the_graphs_file(tmp_path, monkeypatch):
    monkeypatch.setattr(mapping, "SMALLEST_TABLE", 1_000)
    graph, table = Graph({}), np.random.default_rng(0).integers(-127, 128, (300, 8), dtype=np.int8)
    scales = graph.op("Gather", np.ones((300, 1)), graph.INPUT)
    rows = graph.op("Cast", graph.op("Gather", table, graph.INPUT), to=TensorProto.FLOAT)
    (path := tmp_path / "graph.onnx").write_bytes(graph.finish(np.dtype(np.int64), rows, scales).SerializeToString())
    network = runtime.Int8Network(path)
    assert list(network.session.borrowed) == ["constant1"]
    assert np.array_equal(network(torch.tensor([299, 0, 7]))[0], table[[299, 0, 7]])


def test_a_kept_conversion_needs_no_weights(monkeypatch):
    first, _ = encoded()
    monkeypatch.setattr(NoDownload, "fetch", lambda *_: pytest.fail("The weights were asked for."))
    assert np.array_equal(encoded()[0], first)


def test_a_conversion_waits_for_another_process_and_takes_its_file(conversions):
    encoded()
    (path,) = conversions.iterdir()
    aside, other, stages = path.rename(path.with_name("aside")), FileLock(conversions.with_suffix(".lock")), []

    def finish_meanwhile(stage, done, total):
        stages.append(stage)
        aside.rename(path)
        other.release()

    other.acquire()
    SmallSiglip(Hardware("cpu", int8=True)).network(finish_meanwhile)
    assert stages == [runtime.WAITING]


def test_a_conversion_clears_leftovers_and_other_networks_work_on(conversions):
    earlier = SmallSiglip(Hardware("cpu", int8=True))
    before = earlier.encode(PICTURES)
    (conversions / ".dubio-killed.tmp").mkdir()
    type("Other", (SmallSiglip,), {"recipe": 2})(earlier.hardware).network()
    assert np.array_equal(earlier.encode(PICTURES), before) and not list(conversions.glob(".*"))


def test_a_conversion_shows_progress_and_happens_once():
    (first, reports), (second, later_reports) = encoded(), encoded()
    assert reports[0][0].is_setup and reports[-1][1] == reports[-1][2] > 1
    assert not later_reports and np.array_equal(first, second)


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-99], lambda data: data[:999] + data[1_003:]])
def test_a_damaged_conversion_is_made_again(conversions, damage):
    first, _ = encoded()
    (path,) = conversions.iterdir()
    path.write_bytes(damage(whole := path.read_bytes()))
    assert np.array_equal(encoded()[0], first) and path.read_bytes() == whole


def test_a_conversion_that_cannot_be_kept_still_runs(conversions, caplog):
    conversions.write_text("a file in the folder's place")
    assert np.isfinite(encoded()[0]).all() and "converted again" in caplog.text


def test_a_stopped_conversion_leaves_nothing_and_can_go_on(conversions):
    def stop(stage, done, total):
        if done == 2:
            raise KeyboardInterrupt

    encoder = SmallSiglip(Hardware("cpu", int8=True))
    with pytest.raises(KeyboardInterrupt):
        encoder.network(stop)
    assert not conversions.exists()
    assert np.array_equal(encoder.encode(PICTURES), encoded()[0])


def test_features_are_cached_apart_and_fine_tuned_weights_are_not_converted():
    fast, exact = SmallSiglip(Hardware("cpu", int8=True)), SmallSiglip(Hardware("cpu"))
    assert fast.identity != exact.identity
    assert not SmallSiglip(fast.hardware, tuned=(b"", "checksum")).in_int8


def test_float32_on_request_has_its_own_saved_runs(monkeypatch, table, tmp_path):
    def chosen(precision):
        monkeypatch.setenv("DUBIO_PRECISION", precision)
        detect_backend()
        return hardware.best_hardware(), RunStore(tmp_path).path(read_posts(table), Evaluation("dubio").settings())

    monkeypatch.setenv("DUBIO_DEVICE", "cpu")
    monkeypatch.setattr(hardware, "best_hardware", best_hardware.__wrapped__)  # as in a new process each time
    (fast, fast_run), (exact, exact_run) = chosen(""), chosen("Float32")
    assert fast.int8 and exact == Hardware("cpu") and fast_run != exact_run
    with pytest.raises(DubioError, match="fast or float32"):
        chosen("double")


WATCHED_IMPORT = """import os, sys
class Watcher:
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            sys.exit(f"ORT_DISABLE_TELEMETRY={os.environ.get('ORT_DISABLE_TELEMETRY')}")
sys.meta_path.insert(0, Watcher())
from core.inference.predictor import Predictor
from core.encoders.int8.runtime import Int8Network
Int8Network(b"")"""


def test_telemetry_is_off_before_onnx_runtime_starts():
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    result = subprocess.run([sys.executable, "-c", WATCHED_IMPORT], cwd=ROOT, env=environment, capture_output=True)
    assert result.stderr.strip() == b"ORT_DISABLE_TELEMETRY=1"
