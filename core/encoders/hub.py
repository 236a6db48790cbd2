"""Pretrained weights from Hugging Face, by name and pinned revision."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from ..errors import DubioError
from ..limits import MB
from ..progress import Progress, Stage, silent


@dataclass(frozen=True)
class PretrainedWeights:
    repo: str
    revision: str
    files: tuple[str, ...]

    def _cached(self, name: str) -> Path | None:
        path = try_to_load_from_cache(self.repo, name, revision=self.revision)
        return Path(path) if isinstance(path, str) else None

    def folder(self, progress: Progress = silent) -> Path:
        """The local folder, downloaded first if need be. Once it is there, the network is never asked."""
        paths = [self._cached(name) or self._download(name, progress) for name in self.files]
        return paths[0].parent

    def _download(self, name: str, progress: Progress) -> Path:
        stage = Stage(f"Downloading {self.repo} (MB)", is_setup=True)

        class Bar(tqdm):  # type: ignore[type-arg]
            """Draws in the terminal, unless the caller shows progress itself."""

            def __init__(self, *args: Any, **options: Any) -> None:
                self.received = options.get("initial", 0)
                options.pop("name", None)
                super().__init__(*args, **{**options, "disable": progress is not silent})

            def update(self, n: Any = 1) -> None:
                super().update(n)
                self.received += n
                if self.total and self.total > MB:
                    progress(stage, int(self.received // MB), int(self.total // MB))

        try:
            return Path(hf_hub_download(self.repo, name, revision=self.revision, tqdm_class=Bar))
        except Exception as error:  # the hub's client raises its own, its HTTP library's and the system's errors
            raise DubioError(
                f"Could not download {self.repo} from huggingface.co ({type(error).__name__}). "
                "Check the internet connection, HF_HUB_OFFLINE and the free disk space, then run `dubio download`. "
                "After that, dubio works offline."
            ) from error
