"""What to train."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

from ..data.dataset import Dataset
from ..encoders.features import View, was_learned
from ..encoders.registry import ENCODER_PAIRS, WITHOUT_ADAPTER, get_encoder
from ..errors import DubioError
from ..methods.base.method import Method, Settings
from ..methods.base.settings import PRESET_METHODS, PRESETS
from ..methods.registry import get_method, name_of

MOST_LEARNED = 0.02  # the share of posts that the adapter may know, as from chance retweets
FEWEST_WORDS = 4  # a shorter text, such as "Thank you!", does not show where a table comes from


@dataclass(frozen=True)
class Recipe:
    """The method's own encoders and settings apply, then those of `preset`, then `encoders` and `changes`."""

    method: str = "dubio"
    encoders: str | None = None
    seed: int = 0
    changes: Mapping[str, Any] = field(default_factory=dict)
    preset: str | None = None

    @classmethod
    def of(
        cls,
        method: str | type[Method] | None,
        encoders: str | None,
        seed: int,
        changes: Mapping[str, Any],
        preset: str | None,
    ) -> Recipe:
        """From what a user asked for. Anything unknown is refused now, before any work."""
        for kind, name, known in (("pair of encoders", encoders, ENCODER_PAIRS), ("preset", preset, PRESETS)):
            if name is not None and name not in known:
                raise DubioError(f"There is no {kind} {name!r}. The choices are {', '.join(known)}.")
        if not isinstance(seed, Integral) or not 0 <= seed < 2**32:
            raise DubioError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {seed!r}.")
        Settings().changed(changes)
        usual = PRESET_METHODS[preset] if preset else cls.method
        return cls(name_of(usual if method is None else method), encoders, int(seed), changes, preset)

    @property
    def pair(self) -> str:
        return self.encoders or self.preset or get_method(self.method).encoders

    @property
    def views(self) -> dict[str, View]:
        pair, inputs = ENCODER_PAIRS[self.pair], get_method(self.method).inputs
        views = {name: replace(view, encoder=pair.get(view.encoder, view.encoder)) for name, view in inputs.items()}
        return {name: view for name, view in views.items() if not view.words_in or self._reads(views[view.words_in])}

    def _reads(self, picture: View) -> bool:
        """Whether the words in pictures are read. The probe that finds them needs its encoder as it was shipped."""
        return get_encoder(picture.encoder).knowledge().words is not None and not self.settings.fine_tune

    @property
    def settings(self) -> Settings:
        own = get_method(self.method).defaults
        preset = self.preset or (
            "paper" if own.changed(self.changes).fine_tune else ""
        )  # a head's rates wreck an encoder
        settings = own.changed(PRESETS.get(preset, {})).changed(self.changes)
        if settings.fine_tune and not self.tunable:
            raise DubioError(
                f"{self.method} reads neither the text nor the picture encoder, so none can be fine-tuned."
            )
        return settings

    @property
    def tunable(self) -> set[str]:
        """The encoders that fine-tuning trains: those of the pair. Stand-ins stay frozen."""
        pair = ENCODER_PAIRS[self.pair]
        return {pair[view.encoder] for view in get_method(self.method).inputs.values() if view.encoder in pair}

    def build(self, views: Mapping[str, View] | None = None) -> Method:
        return get_method(self.method)(views or self.views, self.settings)

    def frozen(self) -> Recipe:
        """The same layers and labels, trained on frozen features with the method's own settings."""
        kept = {"width": self.settings.width, "own_labels": self.settings.own_labels}
        return replace(self, encoders=self.pair, changes=kept, preset=None)

    def fair_on(self, dataset: Dataset) -> Recipe:
        """Without the adapter, if it learned from these very texts, as it did from MVSA-Multiple's."""
        texts = dataset.frame["text"].tolist()
        distinctive = [text for text in texts if len(text.split()) >= FEWEST_WORDS]
        if was_learned(distinctive, self.views).sum() > MOST_LEARNED * len(texts):
            return replace(self, encoders=WITHOUT_ADAPTER[self.pair])
        return self
