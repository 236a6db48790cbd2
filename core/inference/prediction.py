"""One post's prediction, and the table that holds many. Needs no torch."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from ..data.dataset import as_typed
from ..words import LABELS, MODALITIES, MUTE, RULES

NOT_SURE = 0.4  # from this risk on, an answer starts with "not sure"
VACUOUS = 0.995  # from this u on, which shows as 1.00, an opinion's label only breaks a tie
NO_LEAN = 2 / 3  # above this risk a label is worse than one drawn by lot, and a headline names none
TIE = 0.02  # an opinion is undecided if its second label's alpha is within this share of its first's

PROBABILITIES = [f"p_{label}" for label in LABELS]
EVIDENCE = {modality: [f"{modality}_evidence_{label}" for label in LABELS] for modality in MODALITIES}

_LABEL = pd.CategoricalDtype(list(LABELS))
COLUMNS: dict[str, Any] = {
    "id": "str",
    "label": _LABEL,
    **dict.fromkeys(["risk", "uncertainty", *PROBABILITIES], "float64"),
    "label_set": "str",  # the labels, separated by spaces
    "rule": pd.CategoricalDtype(list(RULES)),
    **{
        name: _LABEL if name.endswith("_label") else "float64"
        for modality in MODALITIES
        for name in (f"{modality}_label", f"{modality}_risk", f"{modality}_uncertainty", *EVIDENCE[modality])
    },
    "truncated": "bool",
    "error": "str",
    "picture_text": "str",
    "opposite_chance": "float64",
}


@dataclass(frozen=True)
class ModalityOpinion:
    """One modality's Dirichlet. `risk` is that of answering from this modality alone."""

    label: str
    evidence: dict[str, float]
    uncertainty: float
    risk: float

    @classmethod
    def of(cls, evidence: Sequence[float]) -> ModalityOpinion:
        """From the evidence for each label, with an uncalibrated risk. Without any, the label is neutral."""
        amounts, strength = dict(zip(LABELS, evidence, strict=True)), sum(evidence) + len(LABELS)
        label = max(amounts, key=amounts.__getitem__) if any(evidence) else "neutral"
        return cls(label, amounts, len(LABELS) / strength, 1 - (amounts[label] + 1) / strength)

    @property
    def is_vacuous(self) -> bool:
        return self.uncertainty >= VACUOUS

    @property
    def is_mute(self) -> bool:
        return self.uncertainty >= MUTE

    @property
    def reading(self) -> str:
        """The label, for people to read. An opinion without evidence must not pass for a neutral one."""
        if self.is_mute:
            return "no evidence" if self.is_vacuous else "almost no evidence"
        alphas = sorted((amount + 1 for amount in self.evidence.values()), reverse=True)
        return "undecided" if len(alphas) > 1 and alphas[1] >= (1 - TIE) * alphas[0] else self.label

    @property
    def lean(self) -> str | None:
        """The label, if the evidence really favours it."""
        return self.label if self.reading == self.label else None


@dataclass(frozen=True)
class Prediction:
    """The fields are the keys of `dubio predict --json`. A post that could not be read has only an `error`.

    Attributes:
        picture_text: The words that were read in the picture, if there are any.
        opposite_chance: That people would call one modality positive and the other negative, from a model that says.
    """

    id: str
    label: str | None = None
    probabilities: dict[str, float] | None = None
    risk: float | None = None
    uncertainty: float | None = None
    label_set: list[str] | None = None
    rule: str | None = None
    text: ModalityOpinion | None = None
    image: ModalityOpinion | None = None
    truncated: bool = False
    error: str | None = None
    picture_text: str | None = None
    opposite_chance: float | None = None

    @classmethod
    def from_row(cls, row: Mapping[Any, Any]) -> Prediction:
        if pd.isna(row["label"]):
            return cls(row["id"], error=None if pd.isna(row["error"]) else row["error"])

        def opinion(modality: str) -> ModalityOpinion | None:
            if pd.isna(row[f"{modality}_label"]):
                return None
            evidence = {label: float(row[f"{modality}_evidence_{label}"]) for label in LABELS}
            uncertainty, risk = float(row[f"{modality}_uncertainty"]), float(row[f"{modality}_risk"])
            return ModalityOpinion(row[f"{modality}_label"], evidence, uncertainty, risk)

        return cls(
            id=row["id"],
            label=row["label"],
            probabilities={label: float(row[f"p_{label}"]) for label in LABELS},
            risk=float(row["risk"]),
            uncertainty=float(row["uncertainty"]),
            label_set=None if pd.isna(row["label_set"]) else row["label_set"].split(),
            rule=None if pd.isna(row["rule"]) else row["rule"],
            text=opinion("text"),
            image=opinion("image"),
            truncated=bool(row["truncated"]),
            picture_text=None if pd.isna(row["picture_text"]) else row["picture_text"],
            opposite_chance=None if pd.isna(row["opposite_chance"]) else float(row["opposite_chance"]),
        )

    def _repr_html_(self) -> str:
        """How a notebook shows it."""
        from ..figures.notebook import prediction_html

        return prediction_html(self)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def risk_in_words(self) -> str:
        """Such as "12%". Never "0%", which no calibration can promise."""
        return "undefined" if self.risk is None else "under 1%" if self.risk < 0.01 else f"{self.risk:.0%}"

    @property
    def opinions(self) -> list[ModalityOpinion]:
        return [opinion for opinion in (self.text, self.image) if opinion]

    @property
    def is_conflict(self) -> bool:
        """Whether one opinion leans positive and the other negative."""
        return {opinion.lean for opinion in self.opinions} == {"negative", "positive"}

    @property
    def _is_without_evidence(self) -> bool:
        return bool(self.opinions) and all(opinion.is_vacuous for opinion in self.opinions)

    @property
    def lean(self) -> str | None:
        """The label, unless it is in doubt and either rests on no evidence or is worse than one drawn by lot."""
        if self.risk is None or self.risk > NO_LEAN or (self.risk >= NOT_SURE and self._is_without_evidence):
            return None
        return self.label

    @property
    def headline(self) -> str:
        """The answer in a few words, with any doubt first."""
        if self.label is None or self.risk is None:
            return "No answer"
        if self.risk < NOT_SURE:
            return self.label.capitalize()
        if self.lean:
            return f"Not sure, leaning {self.lean}"
        if self._is_without_evidence:
            return "Not sure: no evidence"
        return "Not sure: mixed signals" if self.is_conflict else "Not sure"


def predictions_in(table: pd.DataFrame) -> Iterator[Prediction]:
    names = table.columns.tolist()  # `to_dict` would take milliseconds for a single row
    return (Prediction.from_row(dict(zip(names, row, strict=True))) for row in table.to_numpy(object))


def with_content(table: pd.DataFrame, content: pd.DataFrame, columns: Iterable[str] = COLUMNS) -> pd.DataFrame:
    """Predictions for export, each with its post's text as typed and picture path. Both tables share one index."""
    return pd.concat(
        [table[["id"]], as_typed(content.loc[table.index])[["text", "image"]], table[list(columns)[1:]]], axis=1
    )
