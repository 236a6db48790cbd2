"""An outside model's predictions, matched to posts and made into a run."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.columns import LABEL_ROLES, Layout, labels_option
from ..data.dataset import Dataset
from ..data.labelling import codes_of
from ..data.noise import Noise, labels_under
from ..data.predictions import POST, Outputs, Predictions
from ..data.predictions.columns import is_export, listed, role_position
from ..data.predictions.labels import class_codes
from ..errors import DubioError
from ..words import LABELS, NONE, RULES
from .runs import OUTSIDE, TRUTH, Run, class_columns, column_types

Rows = NDArray[np.intp]

UNANSWERED = "The predictions file has no numbers for this post."
AGREEING_SHARE = 0.75  # of a file's labels, with those of the data that it is likely to be about
FEWEST_TO_SUSPECT = 30  # answers that all equal their label, before the label is suspected of being the answer


@dataclass(frozen=True, eq=False)
class OutsideRun:
    """A run with a row for each post of its data, and what the user should know about how it was put together."""

    run: Run
    notes: tuple[str, ...]

    @classmethod
    def of(cls, predictions: Predictions, dataset: Dataset, title: str, noise: Noise | None = None) -> OutsideRun:
        """Match `predictions` to the posts of `dataset`, which `posts_in` gives for a file that comes alone.

        If the classes are dubio's labels and the data has labels, those count. Otherwise the file's do, and
        failing those the data's label column as it is typed.
        """
        noise = noise if noise and noise.epsilon else None
        rows = _matched(predictions, dataset)
        predictions = _with_numbers_named(predictions, dataset, rows, noise)
        table = _table(predictions, _labels(predictions, dataset, rows)).set_axis(dataset.frame.index[rows])
        settings = {
            "title": title,
            "model": OUTSIDE + title,
            "classes": list(predictions.classes),
            "noise": asdict(noise) if noise else None,
            "file": predictions.name,
            "content": hashlib.sha256(pd.util.hash_pandas_object(table).to_numpy().tobytes()).hexdigest()[:20],
        }
        run = Run(table, settings).against(dataset)
        if not len(run.scored) and not run.table["seen"].any():
            raise DubioError(
                f"No answer in {predictions.name} has a label to be scored against. Give the file a label column, "
                "or ids that match labelled data."
            )
        return cls(run, (*predictions.notes, *_remarks(predictions, dataset, rows, run)))


def is_about(predictions: Predictions, dataset: Dataset) -> bool:
    """Whether the file seems to answer these posts. Ids such as 1, 2 and 3 match much, so labels must agree too."""
    try:
        rows = _matched(predictions, dataset)
        if not predictions.has_labels:
            return True
        predictions = _with_numbers_named(predictions, dataset, rows, None)
        given, theirs = predictions.labels["label"], _labels_of_data(predictions, dataset, rows).get("label")
    except DubioError:
        return False
    if theirs is None or not (both := (given != NONE) & (theirs != NONE)).any():
        return predictions.ids is not None and not predictions.ids.str.fullmatch(r"\d{1,7}").all()
    return bool((given == theirs)[both].mean() >= AGREEING_SHARE)


def _bare(ids: pd.Index) -> pd.Index:
    """Without what becomes of an id that is read as a number, or of its letter case."""
    return ids.str.lower().str.replace(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", regex=True)


def _matched(predictions: Predictions, dataset: Dataset) -> Rows:
    """Each row's position in `dataset`."""
    keys, ids = dataset.frame.index, predictions.ids
    if ids is None:
        return _matched_by_order(predictions, dataset)
    rows = keys.get_indexer(ids)
    if (rows < 0).any() and _bare(keys).is_unique and _bare(ids).is_unique:
        rows = _bare(keys).get_indexer(_bare(ids))
    if (is_unknown := rows < 0).any():
        first = int(is_unknown.argmax())
        raise DubioError(
            f"{predictions.name} has {is_unknown.sum():,} id(s) that {dataset.name} lacks, such as "
            f"{ids[first][:40]!r} in {predictions.table.place(first)}. "
            f"The data's ids are like {listed(keys[:3].tolist())}."
        )
    posts = dataset.frame["id"]
    passed_over = np.delete(np.arange(len(keys)), rows)
    if (is_shared := posts.iloc[rows].isin(posts.iloc[passed_over])).any():
        shared = posts.iloc[rows][is_shared].iloc[0]
        raise DubioError(f"Several posts of {dataset.name} have the id {shared[:40]!r}. Give each its own.")
    return rows


def _matched_by_order(predictions: Predictions, dataset: Dataset) -> Rows:
    """Only labels that agree row by row show that a file without ids is in the order of the data."""
    rows = np.arange(len(predictions))
    if predictions.labels and len(predictions) == len(dataset):
        theirs = _labels_of_data(predictions, dataset, rows)
        shared = predictions.labels.keys() & theirs.keys()
        if shared and all(np.array_equal(predictions.labels[role], theirs[role]) for role in shared):
            return rows
    if not predictions.labels:
        raise DubioError(f"{predictions.name} has no label column and no id column. It needs one of them.")
    raise DubioError(
        f"{predictions.name} has no id column, and its labels are not those of {dataset.name} row by row. "
        "Add the posts' ids, or score the file alone."
    )


def _with_numbers_named(predictions: Predictions, dataset: Dataset, rows: Rows, noise: Noise | None) -> Predictions:
    """Classes such as 0, 1 and 2 take the names of the data's labels, if the file's own labels show which is which."""
    if not dataset.original.has_labels or not all(
        re.fullmatch(r"(?i)(label_|class_)?-?\d+", name) for name in predictions.classes
    ):
        return predictions
    given = predictions.labels.get("label", np.full(len(rows), NONE))
    theirs = codes_of(labels_under(noise, dataset.original)["label"])[rows]
    pairs = np.unique(np.stack([given, theirs], 1)[(given != NONE) & (theirs != NONE)], axis=0)
    if not len(pairs) == len(set(pairs[:, 0])) == len(set(pairs[:, 1])) == len(predictions.classes):
        return predictions
    meanings = {predictions.columns.typed[code]: LABELS[label] for code, label in pairs.tolist()}
    named = predictions.read_as(replace(predictions.layout, labels={**predictions.layout.labels, **meanings}))
    said = ", ".join(f"{number}={label}" for number, label in meanings.items())
    return replace(named, notes=(*named.notes, f"The labels of {dataset.name} show that the classes are {said}."))


def _labels_of_data(predictions: Predictions, dataset: Dataset, rows: Rows) -> dict[str, Rows]:
    """By role, the class that the data's file gives each row's post, as far as it gives any."""
    original = dataset.original
    if original.has_labels and predictions.is_sentiment:
        columns = {role: original.frame[role].cat.set_categories(list(predictions.classes)) for role in LABEL_ROLES}
        return {
            role: codes_of(column)[rows].astype(np.intp) for role, column in columns.items() if column.notna().any()
        }
    if original.has_labels and not set(LABELS) & {name.casefold() for name in predictions.classes}:
        return {}
    if original.has_labels:
        cells = original.frame["label"].astype(object).fillna("").iloc[rows].tolist()
    else:
        own = dataset.own.take(rows).table()
        marked = [name for name, column in dataset.own.columns.items() if column.is_label]
        position = role_position(list(own.columns), "label", Layout())
        if position is None and len(marked) != 1:
            return {}
        cells = (own[marked[0]] if position is None else own.iloc[:, position]).tolist()

    def place(row: int) -> str:
        return f"the post {dataset.frame.index[rows[row]][:40]!r} of {dataset.name}"

    answers = predictions.outputs[POST].label
    return {"label": class_codes(cells, predictions.columns, predictions.layout, answers, place)[0]}


def _labels(predictions: Predictions, dataset: Dataset, rows: Rows) -> Mapping[str, Rows]:
    """The run's own labels. `Run.against` lays the data's over them."""
    if predictions.has_labels or (predictions.is_sentiment and dataset.has_labels):
        return predictions.labels
    if (found := _labels_of_data(predictions, dataset, rows)) or not dataset.has_labels:
        return {**predictions.labels, **found}
    raise DubioError(
        f"The classes of {predictions.name} are {listed(predictions.classes)}, and the labels of {dataset.name} are "
        f"{', '.join(LABELS)}. Name the columns after those, or say what each class means. That is written as in "
        f"{labels_option(predictions.classes)}. If the model answers another question, give the file a label column."
    )


def _columns(outputs: Outputs, source: str, classes: tuple[str, ...]) -> dict[str, Any]:
    prefix = f"{source}_" if source else ""
    columns: dict[str, Any] = {
        f"{prefix}label": pd.Categorical.from_codes(outputs.label, pd.Index(classes)),
        f"{prefix}risk": outputs.risk,
        f"{prefix}uncertainty": outputs.uncertainty,
    }
    for kind, values in (("p", outputs.probabilities), ("evidence", outputs.evidence)):
        if values is not None:
            columns |= dict(zip(class_columns(kind, classes, source), values.T, strict=True))
    return columns


def _table(predictions: Predictions, labels: Mapping[str, Rows]) -> pd.DataFrame:
    classes = predictions.classes
    columns: dict[str, Any] = {"seen": False, "truncated": False}
    for source, outputs in predictions.outputs.items():
        columns |= _columns(outputs, source, classes)
    columns |= {TRUTH[role]: pd.Categorical.from_codes(codes, pd.Index(classes)) for role, codes in labels.items()}
    if is_export(predictions.table.header):
        columns |= _exported(predictions)
    is_failure = (predictions.outputs[POST].label == NONE) & ~np.asarray(columns["seen"])
    columns["error"] = pd.Series(UNANSWERED, range(len(predictions)), dtype=str).where(is_failure)
    types = column_types(classes)
    empty = {
        name: pd.Series(index=range(len(predictions)), dtype=kind)
        for name, kind in types.items()
        if name not in columns
    }
    return pd.DataFrame(empty | columns).astype(types)


def _exported(predictions: Predictions) -> dict[str, Any]:
    """What only dubio's own exports hold."""

    def cells(name: str) -> pd.Series[str]:
        return pd.Series(predictions.cells(name) or [""] * len(predictions), dtype=str).str.strip().str.lower()

    rule, label_set = cells("rule"), cells("label_set")
    return {
        "rule": rule.where(rule.isin(RULES)),
        "label_set": label_set.where(label_set != ""),
        "seen": cells("seen").isin(("true", "1")).to_numpy(),
    }


def _remarks(predictions: Predictions, dataset: Dataset, rows: Rows, run: Run) -> list[str]:
    remarks, original = [], dataset.original
    answers, given = predictions.outputs[POST].label, predictions.labels.get("label")
    is_answer = given is not None and len(rows) >= FEWEST_TO_SUSPECT and np.array_equal(given, answers)
    if is_answer and (run.scored["label"] == run.scored["true_label"]).all():
        remarks.append(
            f"Every label in {predictions.name} equals the model's answer. If that column holds the answers, put the "
            "true labels in a column named true_label."
        )
    if not (predictions.is_sentiment and original.has_labels):
        return remarks
    theirs = labels_under(run.noise, original)["label"].iloc[rows]
    if (beyond := theirs.notna() & ~theirs.isin(predictions.classes)).any():
        remarks.append(
            f"{beyond.sum():,} post(s) are labelled {theirs[beyond].iloc[0]}, for which {predictions.name} has no "
            "column, and are left out of the scores."
        )
    if given is not None:
        counted = codes_of(run.table["true_label"])[rows]
        if count := int(((given != NONE) & (counted != NONE) & (given != counted)).sum()):
            remarks.append(
                f"{count:,} label(s) in {predictions.name} differ from those of {dataset.name}, which count."
            )
    return remarks
