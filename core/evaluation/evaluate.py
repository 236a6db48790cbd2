"""Run a model over a data set."""

import os
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from ..data.dataset import Dataset
from ..data.fingerprints import without_repeats
from ..data.noise import Noise
from ..encoders.precision import detect_backend, last_backend
from ..inference.catalog import ModelName, model_digest, model_title
from ..progress import Progress, silent
from .runs import Run, RunStore

if TYPE_CHECKING:
    from ..inference.predictor import Predictor

SEEN_RULE = 2  # raise it when other posts count as seen, so that no saved run scores them


@dataclass(frozen=True)
class Evaluation:
    """One model's pass over some posts. Seen posts are marked, and answered only with `answer_seen`."""

    model: ModelName | Predictor
    noise: Noise | None = None
    answer_seen: bool = False

    def settings(self) -> dict[str, Any]:
        """What identifies the run. Needs no torch, so a saved run is found without it.

        The backend is the one last detected. `run` detects it again, so a run is always saved under its real one.
        """
        if isinstance(self.model, str | os.PathLike):
            title, digest = model_title(self.model), model_digest(self.model)
        else:
            title, digest = self.model.title, self.model.model.digest
        return {
            "title": title,
            "model": digest,
            "noise": asdict(self.noise) if self.noise and self.noise.epsilon else None,
            "answer_seen": self.answer_seen,
            "seen_rule": SEEN_RULE,
            "backend": last_backend(),
        }

    def run(self, dataset: Dataset, progress: Progress = silent) -> Run:
        from ..inference.predictor import Predictor

        dataset.require_content()
        detect_backend()
        predictor, keys, (distinct, which) = Predictor.of(self.model), dataset.frame.index, without_repeats(dataset)
        seen = predictor.model.has_seen(distinct, progress)[which]  # on the clean posts: noise must not hide a leak
        asked = dataset.where(~seen | self.answer_seen)
        table = predictor.table(list(map(self.noise, asked.posts())) if self.noise else asked, progress)
        table = table.set_axis(asked.frame.index).reindex(keys)
        table = table.assign(id=dataset.frame["id"], seen=seen, truncated=table["truncated"].eq(True))
        return Run.of(dataset, table, self.settings())

    def saved_or_run(self, dataset: Dataset, store: RunStore, progress: Progress = silent) -> Run:
        if run := store.usable(dataset, self.settings()):
            return run
        detect_backend()  # with a cleared cache, only now can a saved run be found
        if run := store.usable(dataset, self.settings()):
            return run
        store.save(dataset, run := self.run(dataset, progress))
        return run
