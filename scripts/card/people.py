"""The model card's scores on texts that people wrote and labelled, and that the model did not learn."""

from pathlib import Path

import numpy as np
import pandas as pd
import safetensors.torch
import torch
from sklearn.metrics import f1_score, recall_score, roc_auc_score

from core import Post, Predictor
from core.encoders import registry
from core.encoders.adapted import AdaptedMultilingual
from core.encoders.knowledge import probe
from core.evaluation import intervals
from core.inference.calibration import Answers, Calibration
from core.reproduction.cells import spelled
from core.words import LABELS

from .. import public
from ..adapter.examples import LATE_LANGUAGE, training_texts
from ..adapter.training import EARLY, WORK
from ..features import pooled

NAMES = {"english": "English tweets", "reddit": "Reddit", "rated tweets": "Rated tweets", "products": "Product reviews"}
LEFT_OUT_TEXTS = 1_000  # of a set or a language that was left out


def score_row(truth: np.ndarray, label: np.ndarray, risk: np.ndarray) -> dict[str, str]:
    wrong = (truth != label)[None]
    return {
        "Posts": f"{len(truth):,}",
        "Accuracy": spelled(intervals.mean_of(~wrong)),
        "Macro recall": f"{100 * recall_score(truth, label, average='macro'):.1f}",
        "Macro F1": f"{100 * f1_score(truth, label, average='macro'):.1f}",
        "Mean risk": f"{100 * risk.mean():.1f}",
        "UCE of risk": spelled(intervals.calibration_error(risk[None], wrong)),
    }


def scored(truth: pd.Series[str], answers: pd.DataFrame) -> dict[str, str]:
    return score_row(truth.to_numpy(str), answers["label"].to_numpy(str), answers["risk"].to_numpy())


def _answers(texts: pd.DataFrame) -> pd.DataFrame:
    return Predictor.load().table([Post(text=text) for text in texts["text"]])


def _labelled(data: Path, part: str) -> pd.DataFrame:
    texts = public.texts(data)
    return texts[(texts["part"] == part) & (texts["label"] != "")]


def held_out(data: Path) -> pd.DataFrame:
    """The test part of each set and language."""
    test = _labelled(data, "test")
    groups = {title: [name] for name, title in NAMES.items()} | {"Seven languages": list(public.LANGUAGES)}
    groups |= {f"\u2003{name.capitalize()}": [name] for name in public.LANGUAGES}
    rows = {title: test[test["set"].isin(names)] for title, names in groups.items()}
    return pd.DataFrame({"Set": title, **scored(own["label"], _answers(own))} for title, own in rows.items())


class EarlyAdapter(AdaptedMultilingual):
    adapter = WORK / EARLY


def _early_answers(texts: pd.DataFrame) -> tuple[Answers, np.ndarray]:
    """From the head that the adapter had then, and the truth. That head has no u."""
    head = safetensors.torch.load_file(EarlyAdapter.adapter)["prior"][: len(LABELS)]
    features = pooled([Post(text=text) for text in texts["text"]], "early")
    probabilities = probe(head, features).softmax(1, dtype=torch.float64).numpy()
    answers = Answers(probabilities, probabilities.argmax(1), np.full(len(texts), 0.5))
    return answers, texts["label"].map(LABELS.index).to_numpy()


def _left_out(data: Path, name: str) -> pd.DataFrame:
    texts = public.texts(data).query("label != ''")
    return texts[texts["set"] == name].sample(LEFT_OUT_TEXTS, random_state=0)


def left_out_set(data: Path) -> pd.DataFrame:
    """A set that neither training nor calibration met."""
    films = _left_out(data, public.LEFT_OUT_SET)
    return pd.DataFrame([{"Left out": "Film reviews", **scored(films["label"], _answers(films))}])


def left_out_language(data: Path) -> pd.DataFrame:
    """A language before the adapter met it."""
    registry.ENCODERS["early"] = EarlyAdapter
    dev = _labelled(data, "dev")
    others = dev[dev["set"] != LATE_LANGUAGE].sample(LEFT_OUT_TEXTS, random_state=0)
    answers, truth = _early_answers(_left_out(data, LATE_LANGUAGE))
    risk = Calibration.fit(*_early_answers(others)).risk(answers)
    return pd.DataFrame([{"Left out": LATE_LANGUAGE.capitalize(), **score_row(truth, answers.label, risk)}])


def sarcasm(data: Path) -> pd.DataFrame:
    """How well the risk of a "positive" answer tells the tweets that their writers marked as sarcastic."""
    texts = public.texts(data).query("set == 'sarcasm' and part == 'test'")
    answers = _answers(texts)
    positive = (answers["label"] == "positive").to_numpy()
    marked, risk = texts["sarcastic"].to_numpy(bool)[positive], answers["risk"].to_numpy()[positive]
    draws = np.random.default_rng(0).integers(len(risk), size=(200, len(risk)))
    spread = intervals.Z * np.std([roc_auc_score(marked[rows], risk[rows]) for rows in draws])
    row = {"Tweets": len(texts), "Answered positive": len(risk), "Sarcastic among those": marked.sum()}
    row |= {"Mean risk, sarcastic": f"{100 * risk[marked].mean():.0f}", "sincere": f"{100 * risk[~marked].mean():.0f}"}
    return pd.DataFrame([row | {"AUROC": f"{roc_auc_score(marked, risk):.2f} \u00b1 {spread:.2f}"}])


def sizes(data: Path) -> pd.DataFrame:
    """How each set is used. Its texts that are duplicates of MVSA-Single's, exactly or nearly, are in no part."""
    everything, texts = public.all_texts(data), public.texts(data)
    counted = {
        "Texts": everything,
        "Also in MVSA-Single": everything[everything["in_single"]],
        "Train": training_texts(data),
        "Calibrate": _labelled(data, "dev"),
        "Test": texts[texts["part"] == "test"],
    }
    titles = NAMES | dict.fromkeys(public.LANGUAGES, "Seven languages")
    titles |= {"films": "Film reviews", "sarcasm": "Sarcasm", "mvsa-multiple": "MVSA-Multiple"}
    table = pd.DataFrame({name: own["set"].map(titles).value_counts() for name, own in counted.items()})
    ordered = table.loc[list(dict.fromkeys(titles.values()))].fillna(0).astype(int)
    return ordered.map("{:,}".format).reset_index(names="Set")
