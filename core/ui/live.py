"""The model behind a page: loaded in the background, so that the page never waits for it."""

from typing import TYPE_CHECKING

from ..inference.catalog import model_digest
from ..progress import LOADING_TORCH, Progress
from .session import jobs, predictor
from .work import result_of

if TYPE_CHECKING:
    from ..inference.predictor import Predictor


def _key(model: str) -> tuple[str, str]:
    return "model", model_digest(model)


def loaded_predictor(model: str) -> Predictor | None:
    """The predictor if its encoders are loaded already."""
    job = jobs().get(_key(model))
    return predictor(model) if job and job.succeeded else None


def ready_predictor(model: str) -> Predictor | None:
    """The predictor with its encoders loaded, or None while a progress bar shows."""

    def load(progress: Progress) -> bool:
        from ..inference.predictor import Predictor

        progress(LOADING_TORCH, 0, 1)
        Predictor.load(model).warm_up(progress)
        return True

    ready = result_of(_key(model), load, "Getting the model ready", heavy=False)
    return predictor(model) if ready else None
