"""What ships beside the adapter: its own head as probes, and the spread of the texts that it learned."""

from pathlib import Path

import numpy as np
import safetensors.torch

from core import Post
from core.encoders.adapted import AdaptedMultilingual
from core.encoders.knowledge import Knowledge, spread_of
from core.progress import Progress
from core.words import LABELS, NEGATIVE

from .. import public
from ..features import logistic_probe, pooled
from .examples import sentences, training_texts

# How many texts of each kind the spread is measured on. MVSA is left out, since the heads learn its habits.
SAMPLE = {"english": 900, "reddit": 400, "rated tweets": 150, "products": 150, **dict.fromkeys(public.LANGUAGES, 120)}
WRITTEN = 900

# Chosen on the dev texts. The first finds more complaints. The others lower the chance of sarcasm in plain praise.
NEGATIVE_LEAN = 0.15
SARCASM_GAIN, SARCASM_BIAS = 1.6, 0.5


def text_knowledge(data: Path, progress: Progress) -> Knowledge:
    by_set = training_texts(data).groupby("set")["text"]
    samples = [by_set.get_group(name).sample(count, random_state=0) for name, count in SAMPLE.items()]
    samples.append(sentences()[0]["text"].sample(WRITTEN, random_state=0))
    features = pooled([Post(text=text) for sample in samples for text in sample], "multilingual-adapted", progress)
    is_foreign = np.repeat([name in public.LANGUAGES for name in SAMPLE], list(SAMPLE.values()))
    head = safetensors.torch.load_file(AdaptedMultilingual.adapter)["prior"]
    labels, (noise, sarcasm) = head[: len(LABELS)], head[len(LABELS) :]
    labels[NEGATIVE, -1] += NEGATIVE_LEAN
    sarcasm = SARCASM_GAIN * sarcasm
    sarcasm[-1] += SARCASM_BIAS
    mean, components = spread_of(features)
    foreign = logistic_probe(features[: len(is_foreign)], is_foreign.tolist(), strength=30)
    return Knowledge(labels, noise, sarcasm, foreign, mean=mean, components=components)
