"""Chosen posts as a table: to look through, to sort and to save."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from ..data.dataset import Dataset, as_typed
from ..data.labelling import codes_of
from ..evaluation.runs import TRUTH, Run
from ..inference.prediction import with_content
from ..words import CONSISTENCIES, LABELS, NONE
from .selection import answered_codes

PREDICTED = "predicted_"
PEOPLES = {"label": "label", "text_label": "text label", "image_label": "picture label"}
MODELS = {"label": "answer", "text_label": "text answer", "image_label": "picture answer"}


def _answers(run: Run, keys: pd.Index) -> pd.DataFrame:
    """A post that the run lacks gets an empty row."""
    return run.table.reindex(keys)


def export_table(
    dataset: Dataset, keys: pd.Index, run: Run | None = None, extra: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The posts as typed, any `extra` columns by key, and the user's own columns. A model's labels say `predicted_`."""
    positions = dataset.frame.index.get_indexer(keys)
    rows = as_typed(dataset.frame.iloc[positions]).drop(columns="typed_text")
    if run is not None:
        answers = _answers(run, keys)
        given = rows[[*TRUTH, "consistency", "dropped"]] if (dataset.votes != NONE).any() else None
        consistency = pd.Categorical.from_codes(answered_codes(answers, "consistency"), pd.Index(CONSISTENCIES))
        predicted = with_content(answers.assign(id=rows["id"]), dataset.frame, run.answer_columns)
        rows = predicted.rename(columns={name: PREDICTED + name for name in TRUTH})
        if run.classes == LABELS:
            rows[PREDICTED + "consistency"] = consistency
        rows["seen"] = answers["seen"]
        if run.has_own_labels(dataset):
            rows = rows.join(answers[list(TRUTH.values())].dropna(axis=1, how="all"))
        elif given is not None:
            rows = rows.join(given.rename(columns=TRUTH))
    if extra is not None:
        rows = rows.join(extra)
    return dataset.own.take(positions).after(rows)


def _columns(
    dataset: Dataset, run: Run | None, extra: pd.DataFrame | None
) -> dict[str, Callable[[pd.Index], pd.Series]]:
    """dubio's columns of a gallery's table by title, each as a function of the keys. Empty ones are left out."""

    def column(table: pd.DataFrame, name: str, keys: pd.Index) -> pd.Series:
        return table[name].reindex(keys)

    frame = dataset.frame
    found: dict[str, Callable[[pd.Index], pd.Series]] = {
        name: partial(column, frame, name) for name in ("id", "text") if name == "id" or dataset.has_content
    }
    if extra is not None:
        found |= {str(name).replace("_", " "): partial(column, extra, str(name)) for name in extra}
    labels = (frame, PEOPLES)
    if run is not None and run.has_own_labels(dataset):
        labels = (run.table, {TRUTH[role]: title for role, title in PEOPLES.items()})
    for table, titles in (labels, *([(run.table, MODELS)] if run else [])):
        filled = {name: title for name, title in titles.items() if (codes_of(table[name]) != NONE).any()}
        found |= {title: partial(column, table, name) for name, title in filled.items()}
    if run is not None:
        found["risk"] = partial(column, run.table, "risk")
    return found


class PostTable:
    """What a gallery shows of each post when it is a table, and the orders that it can be put in."""

    def __init__(self, dataset: Dataset, run: Run | None = None, extra: pd.DataFrame | None = None) -> None:
        self._dataset, self._ours = dataset, _columns(dataset, run, extra)
        own = [name for name in dataset.own if not (name in TRUTH and run and run.has_own_labels(dataset))]
        self._own = {f"{name} (yours)" if name.casefold() in self._ours else name: name for name in own}

    @property
    def titles(self) -> list[str]:
        return [*self._ours, *self._own]

    def _own_values(self, name: str, keys: pd.Index, typed: bool) -> pd.Series:
        own = self._dataset.own.take(self._dataset.frame.index.get_indexer(keys))
        if typed or own[name].kind == "category":
            return own.cells(name).set_axis(keys)
        return pd.Series(own.values(name), keys)

    def rows(self, keys: pd.Index) -> pd.DataFrame:
        """Own numbers are numbers, so that a click on their header sorts them as such. The rest is as typed."""
        own = self._dataset.own
        columns = {title: column(keys) for title, column in self._ours.items()}
        for title, name in self._own.items():
            columns[title] = self._own_values(name, keys, typed=not own[name].is_all_numbers)
        return pd.DataFrame(columns)

    def sorted(self, keys: pd.Index, title: str, descending: bool) -> pd.Index:
        """Numbers and dates go by their value, and empty cells come last."""
        values = self._ours[title](keys) if title in self._ours else self._own_values(self._own[title], keys, False)
        if values.dtype == "str":
            is_digits = values.str.fullmatch(r"[0-9]{1,30}").all()
            values = values.str.zfill(30) if is_digits else values.str.lower().replace("", None)
        if title in self._own and self._dataset.own[self._own[title]].kind == "date":  # within an hour, as typed
            keys = (
                self._own_values(self._own[title], keys, True)
                .sort_values(ascending=not descending, kind="stable")
                .index
            )
            values = values.reindex(keys)
        return values.sort_values(ascending=not descending, kind="stable").index
