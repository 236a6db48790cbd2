import json
import runpy
import sys

import pytest
import torch

from core import Classifier, DubioError, Method, Predictor, TwoHeads, UlfHuc, get_method, train
from core.methods import registry

pytestmark = pytest.mark.usefixtures("tiny")

SOURCE = """
import torch
from core import Classifier

class Mine(Classifier):
    def __init__(self, views, settings):
        super().__init__(views, settings)
        self.first = torch.nn.Linear(views["text"].width, {width})
        self.again = self.first
        self.last = torch.nn.Linear({width}, 3)

    def fused_logits(self, batch):
        return self.last(self.again(batch.features["text"]))
"""


@pytest.fixture(autouse=True)
def no_own_methods(monkeypatch):
    monkeypatch.setattr(registry, "_own", {})


def define(folder, width):
    (folder / "my_methods.py").write_text(SOURCE.format(width=width))
    return runpy.run_path(folder / "my_methods.py", run_name="my_methods")["Mine"]


def test_a_model_loads_once_its_class_is_defined_and_never_runs_its_folders_code(table, tmp_path, dubio, monkeypatch):
    folder = tmp_path / "model"
    answer = train(table, define(tmp_path, 4), out=folder, epochs=2).predict("lovely happy")
    assert json.loads((folder / "model.json").read_text())["class"] == "my_methods.Mine"

    registry._own.clear()  # as in a new process
    (folder / "my_methods.py").write_text(SOURCE.format(width=4))
    monkeypatch.syspath_prepend(folder)
    with pytest.raises(DubioError, match=r"'my_methods\.Mine'.*import or define that class"):
        Predictor.load(folder)
    refused = dubio("predict", "--text", "hello", "--model", folder)
    assert refused.status == 2 and "my_methods.Mine" in refused.err and "my_methods" not in sys.modules

    define(tmp_path, 5)
    with pytest.raises(DubioError, match=r"do not fit the class my_methods\.Mine as it is now"):
        Predictor.load(folder)
    again = define(tmp_path, 4)
    loaded = Predictor.load(folder)
    assert type(loaded.model.method) is again and loaded.predict("lovely happy") == answer


def test_the_class_that_is_given_trains_though_another_took_its_name(table, tmp_path):
    first, second = define(tmp_path, 4), define(tmp_path, 5)
    assert get_method("Mine") is second and type(train(table, first, epochs=1).model.method) is first


def test_a_built_in_name_is_neither_taken_nor_inherited():
    with pytest.raises(DubioError, match="'ulf' is one of dubio's own methods"):

        class Impostor(UlfHuc):
            name = "ulf"

    class Variant(UlfHuc):
        pass

    assert (Variant.name, get_method("ulf-huc"), get_method("ulf").__name__) == ("Variant", UlfHuc, "Ulf")
    assert "Variant" not in registry.all_methods()


def test_a_method_that_is_not_whole_is_refused_by_name(table):
    class NoLoss(Method):
        def forward(self, batch): ...

    class Logits(TwoHeads, Classifier):
        def fused_logits(self, batch):
            return self.logits(batch)[0]

        def forward(self, batch):
            return self.fused_logits(batch)

    class FourClasses(Logits):
        forward = Classifier.forward

        def fused_logits(self, batch):
            return super().fused_logits(batch)[:, [0, 1, 2, 2]]

    refusals = {NoLoss: "lacks loss", Classifier: "lacks fused_logits", torch.nn.Linear: "must be a subclass of Method"}
    refusals |= {
        torch.nn.ReLU(): "not an object of ReLU",
        Logits: "must return an Answer",
        FourClasses: r"\(posts, 3\)",
    }
    for method, message in refusals.items():
        with pytest.raises(DubioError, match=message):
            train(table, method, epochs=1)
