"""Where training stands, in one safetensors file beside the model's folder. Reading its record needs no torch."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors import SafetensorError, safe_open

from ..errors import DubioError
from ..storage.atomic import write_file
from ..storage.records import dump_record, parse_record

if TYPE_CHECKING:
    from torch import Tensor

Curve = list[dict[str, float | None]]


@dataclass
class TrainerState:
    """How far a training has come.

    Attributes:
        identity: The recipe and the posts. Only the same ones may resume.
        updates: How many optimiser steps are done.
        epoch_loss: The sum of the losses so far in this epoch.
        curve: The loss and the dev scores of each finished epoch.
        scaler: The state of float16 loss scaling, if there is any.
    """

    identity: dict[str, Any]
    updates: int = 0
    epoch_loss: float = 0.0
    curve: Curve = field(default_factory=list)
    scaler: dict[str, Any] = field(default_factory=dict)

    @property
    def best_epoch(self) -> int:
        return max(range(len(self.curve)), key=lambda epoch: self.curve[epoch]["dev_accuracy"] or 0)


@dataclass(frozen=True)
class Checkpoint:
    path: Path

    @classmethod
    def beside(cls, folder: Path) -> Checkpoint:
        return cls(folder.resolve().with_name(f"{folder.resolve().name}.checkpoint"))

    def trainer_state(self) -> TrainerState | None:
        try:
            with safe_open(self.path, "numpy") as file:
                return TrainerState(**parse_record("checkpoint", file.metadata()["dubio"].encode(), self.path))
        except FileNotFoundError:
            return None
        except (SafetensorError, OSError, KeyError, TypeError) as error:
            raise DubioError(f"The checkpoint {self.path} is damaged. Delete it to start again.") from error

    def tensors(self, group: str) -> dict[str, Tensor]:
        with safe_open(self.path, "pt") as file:
            names = [name for name in file.keys() if name.startswith(f"{group}/")]  # noqa: SIM118
            return {name.removeprefix(f"{group}/"): file.get_tensor(name).clone() for name in names}

    def save(self, trainer_state: TrainerState, groups: dict[str, dict[str, Tensor]]) -> None:
        from safetensors.torch import save

        tensors = {f"{group}/{name}": value for group, own in groups.items() for name, value in own.items()}
        write_file(self.path, save(tensors, {"dubio": dump_record("checkpoint", asdict(trainer_state)).decode()}))

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
