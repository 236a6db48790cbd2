"""The Python examples of the README and the docs run as they are written."""

import ast
import inspect
import re
import subprocess
import sys
from types import SimpleNamespace

import matplotlib
import pandas as pd
import pytest

import core
from tests.support import ROOT, make_posts, texture, use_tiny_encoders

EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))) if EXAMPLE.search(page.read_text())
]
WITHOUT_TORCH = """
import sys
import pandas as pd
import core

run = core.evaluate(predictions=pd.DataFrame({"label": ["a", "b"], "p_a": [0.9, 0.6], "p_b": [0.1, 0.4]}))
assert core.accuracy([1, 2], [1, 3]) == run.scores()["accuracy"] == 0.5
core.simplex_figure([1, 2, 3]), core.reliability_figure(run), core.train, core.Settings
assert "matplotlib" not in sys.modules
core.plot_simplex([1, 2, 3]), core.plot_reliability(run), run._repr_html_()
assert "torch" not in sys.modules
"""


def write_files(folder, posts):
    """What the examples read."""
    rows = pd.read_csv(make_posts(folder, posts))
    rows["split"] = [("train", "train", "train", "dev", "test")[number % 5] for number in rows.index]
    rows.assign(brand=rows.index % 2, likes=rows.index + 1, date="2024-05-01").to_csv(folder / "posts.csv", index=False)
    more = rows.assign(text=rows["text"] + " again", label=rows["text_label"])
    more[["text", "label"]][:21].to_csv(folder / "more-posts.csv", index=False)
    texture(0).save(folder / "photo.jpg")


@pytest.mark.filterwarnings("ignore::core.errors.DubioWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    """The shipped models answer with their own encoders, and whatever trains has the tiny ones."""
    text = page.read_text()
    use_tiny_encoders(lambda known, name, value: name == "siglip2" or monkeypatch.setitem(known, name, value))
    write_files(tmp_path, 70 if "train(" in text else 4)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "dubio", SimpleNamespace(core=core))  # one copy of the package in this process
    monkeypatch.setitem(sys.modules, "dubio.core", core)
    matplotlib.use("agg")
    names = {"__name__": "__main__"}
    for example in EXAMPLE.finditer(text):
        lines_above = "\n" * text.count("\n", 0, example.start(1))  # so that a traceback gives the page's line
        exec(compile(lines_above + example[1], str(page), "exec"), names)


def test_every_export_exists_is_seen_by_type_checkers_and_is_documented():
    nodes = ast.walk(ast.parse((ROOT / "core" / "__init__.py").read_text()))
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.level]
    assert {alias.asname: f".{node.module}" for node in imports for alias in node.names} == core._HOMES
    assert all(getattr(core, name) for name in dir(core))
    assert set(core.__all__) <= set(re.findall(r"\w+", (ROOT / "docs" / "library.md").read_text()))


def test_a_notebook_can_ask_for_the_signature_of_every_export():
    """Python would otherwise evaluate annotations that name what only type checkers import."""
    exports = [getattr(core, name) for name in core.__all__]
    methods = [member for each in filter(inspect.isclass, exports) for member in vars(each).values()]
    functions = list(filter(inspect.isfunction, exports + methods))
    assert core.train in functions and all(inspect.signature(each) is not None for each in functions)


def test_metrics_figures_and_outside_predictions_need_no_torch(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    subprocess.run([sys.executable, "-c", WITHOUT_TORCH], cwd=ROOT, check=True)
