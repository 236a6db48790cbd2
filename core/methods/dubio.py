"""The default method. docs/model-card.md gives the reasons for each of its parts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn.functional import pad

from ..encoders.features import View
from ..encoders.knowledge import probe
from ..encoders.registry import get_encoder
from ..evidence.fusion import Answer, audibility, without_mute_modalities
from ..evidence.opinions import Opinion, mixture
from ..words import NEUTRAL, POSITIVE
from .base.batch import Batch
from .base.method import Settings, Step
from .belief import Belief, sample_rows
from .layers.anchored_head import AnchoredHead, SceneHead
from .layers.caption_gate import CaptionGate
from .layers.guarded_head import Reading

# An input is trusted fully up to the first share of noise, and not at all from the second.
CLEAN, RUINED = 0.05, 0.85
GATE_WEIGHT = 0.02
NEVER = -30.0  # the logit of a probe that the encoder lacks

# Of the answers that would be right in English, this share is wrong in another language, by the dev texts.
LOST_IN_TRANSLATION = 0.11


def _trusted(reading: Reading) -> Opinion:
    """An opinion without any evidence is neutral, so that all inputs that say nothing get the same answer."""
    trust = ((reading.soundness - (1 - RUINED)) / (RUINED - CLEAN)).clamp(0, 1)
    opinion = reading.plain.discounted(trust)
    return replace(opinion, label=torch.where(trust > 0, opinion.label, NEUTRAL))


def _as_meant(words: Opinion, sarcastic: Tensor) -> Opinion:
    """A caption is often a joke, so its chance of being sarcastic turns that share of its praise into blame."""
    negative, neutral, positive = words.evidence.unbind(1)
    turned = sarcastic * positive
    return Opinion.from_evidence(torch.stack([negative + turned, neutral, positive - turned], 1))


class Dubio(Belief):
    name = "dubio"
    summary = "The default: `belief`, which also reads the words in a picture, and lets no empty modality count"
    inputs: ClassVar[Mapping[str, View]] = {
        "text": View("text"),
        "image": View("image"),
        "words": View("text", words_in="image"),
    }
    fused_weight = 4.0
    rehearsal_weights = {"text": 3.0, "image": 0.6}

    sarcasm: Tensor
    foreign: Tensor

    def __init__(self, views: Mapping[str, View], settings: Settings) -> None:
        super().__init__(views, settings)
        self.text = AnchoredHead(views["text"].width, settings.dropout)
        known = get_encoder(views["image"].encoder).knowledge()
        if known.scenes is not None and known.scene_logits is not None:
            self.image = SceneHead(views["image"].width, settings.dropout, known.scenes, known.scene_logits)
        self.gate = CaptionGate(views["text"].width, known.overlay)
        for name in ("sarcasm", "foreign"):
            self.register_buffer(name, pad(torch.zeros(views["text"].width), (0, 1), value=NEVER))

    def before_training(self, train: Batch) -> None:
        super().before_training(train)
        known = get_encoder(self.views["text"].encoder).knowledge()
        if known.sarcasm is not None and known.foreign is not None and not self.settings.fine_tune:
            self.sarcasm, self.foreign = known.sarcasm.clone(), known.foreign.clone()

    def opinions(self, batch: Batch, text: Reading, image: Reading) -> tuple[Opinion, Opinion]:
        picture = _trusted(image)
        if "words" in self.views:
            picture = self._with_words(picture, batch)
        return _trusted(text), picture

    def _with_words(self, picture: Opinion, batch: Batch) -> Opinion:
        """The text head reads the words, but learns nothing from them: OCR errs, and the label is the picture's."""
        features, sizes = batch.features["words"].split([self.views["text"].width, 2], 1)
        with torch.no_grad():
            words = _as_meant(_trusted(self.text.read(features)), probe(self.sarcasm, features).sigmoid())
        share = self.gate(self.text.standardise(features), batch.features["image"], sizes, words)
        return mixture(picture, words, share)

    def loss(self, batch: Batch, step: Step) -> Tensor:
        total = super().loss(batch, step)
        if "words" in self.views and len(self.text.rehearsal_features):
            messages = self.text.standardise(sample_rows(self.text.rehearsal_features)[0])
            total = total + GATE_WEIGHT * self.gate.rehearsal_loss(messages)
        return total

    def forward(self, batch: Batch) -> Answer:
        answer = without_mute_modalities(self.fused(batch), batch.present["text"], batch.present["image"])
        assert answer.text is not None
        sarcastic, foreign = probe(torch.stack([self.sarcasm, self.foreign]), batch.features["text"]).sigmoid().T
        speaks = audibility(answer.text.uncertainty)
        ironic_praise = speaks * sarcastic * (answer.text.label == POSITIVE)
        return replace(answer, sarcasm=ironic_praise, mistranslation=speaks * LOST_IN_TRANSLATION * foreign)
