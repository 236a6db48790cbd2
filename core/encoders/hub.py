"""Pretrained weights from Hugging Face, by name, pinned revision and checksum.

Files are kept in Hugging Face's own cache, where other programs find them too. A file is used only if it has its
checksum, and only one that has not is ever replaced.
"""

import hashlib
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock, Timeout
from huggingface_hub import constants, hf_hub_url
from tqdm import tqdm

from ..errors import DubioError
from ..limits import MB, size
from ..progress import Progress, Stage, silent
from ..storage.atomic import patiently, real_path
from .tensor_files import list_only
from .transfer import TICK, TransferFailed, Watch, append_spans

Files = Mapping[str, Path]  # by their names on the Hub

_found_sound: set[tuple[str, int, int, int]] = set()


@dataclass(frozen=True)
class Excerpt:
    """The one run of tensors that is used of a safetensors file. It is downloaded as a file of its own.

    Attributes:
        prefix: What the names of those tensors start with.
        header: Where the header lies in the whole file, in bytes.
        tensors: Where they lie.
        sha256: Of the smaller file.
    """

    prefix: str
    header: range
    tensors: range
    sha256: str


@dataclass(frozen=True)
class HubFile:
    name: str
    size: int
    sha256: str
    excerpt: Excerpt | None = None

    @property
    def spans(self) -> list[range]:
        """The bytes that are downloaded."""
        return [self.excerpt.header, self.excerpt.tensors] if self.excerpt else [range(self.size)]

    @property
    def downloaded(self) -> HubFile:
        """The file that a download leaves. An excerpt has its own name, so that no program takes it for the whole."""
        if self.excerpt is None:
            return self
        return HubFile(f"dubio.{self.excerpt.prefix}safetensors", sum(map(len, self.spans)), self.excerpt.sha256)

    def is_at(self, path: Path) -> bool:
        """Whether `path` holds exactly this file. A process reads a sound file once, unless it changes."""
        try:
            status = path.stat()
            state = (self.sha256, status.st_ino, status.st_mtime_ns, status.st_size)
            if status.st_size == self.size and state not in _found_sound:
                with path.open("rb") as file:
                    if hashlib.file_digest(file, "sha256").hexdigest() == self.sha256:
                        _found_sound.add(state)
        except OSError:
            return False
        return state in _found_sound


@dataclass(frozen=True)
class PretrainedWeights:
    """`files` make the network. The `tokenizer` is apart, because a converted network needs nothing else."""

    repo: str
    revision: str
    files: tuple[HubFile, ...]
    tokenizer: HubFile | None = None

    def fetch(self, progress: Progress = silent) -> Files:
        """The network's files, downloaded first if they are missing or damaged. Otherwise no server is asked."""
        return {file.name: self._fetch(file, progress) for file in self.files}

    def fetch_tokenizer(self, progress: Progress = silent) -> Path | None:
        return self._fetch(self.tokenizer, progress) if self.tokenizer else None

    @property
    def folder(self) -> Path:
        """The repository's folder in the cache."""
        return Path(constants.HF_HUB_CACHE, "--".join(["models", *self.repo.split("/")]))

    def _place_of(self, file: HubFile) -> Path:
        return self.folder / "snapshots" / self.revision / file.name

    def _find(self, file: HubFile) -> Path | None:
        """A sound copy. The user may have the whole of an excerpt, or the file under another revision or name."""
        if file.downloaded.is_at(own := self._place_of(file.downloaded)):
            return own
        others = [
            *self.folder.glob(f"snapshots/*/{file.name}"),
            *self.folder.parent.glob(f"models--*/blobs/{file.sha256}"),
        ]
        distinct = {real_path(path): path for path in reversed(others)}
        distinct.pop(real_path(own), None)
        return next(filter(file.is_at, distinct.values()), None)

    def _fetch(self, file: HubFile, progress: Progress) -> Path:
        if found := self._find(file):
            return found
        try:
            if constants.is_offline_mode():
                raise TransferFailed("HF_HUB_OFFLINE is set")
            return self._download(file, progress)
        except TransferFailed as error:
            is_damaged = any(self._place_of(each).exists() for each in (file, file.downloaded))
            damage = f"{file.name} is damaged in {self.folder}. " if is_damaged else ""
            raise DubioError(
                f"{damage}Could not download {self.repo} from {urlsplit(constants.ENDPOINT).hostname}: {error}. "
                "Check the internet connection, then run `dubio download`, which goes on from where it stopped. "
                "After that, dubio works offline."
            ) from error
        except OSError as error:
            raise DubioError(
                f"Cannot save {self.repo} in {self.folder.parent}: {error.strerror or error}. "
                "Make room there, or set HF_HOME to another folder, then run `dubio download`."
            ) from error

    def _download(self, file: HubFile, progress: Progress) -> Path:
        own, label = file.downloaded, f"Downloading {self.repo}/{file.name}"
        partial, place = self.folder / "blobs" / f"{own.sha256}.dubio.incomplete", self._place_of(own)
        lock = FileLock(self.folder.parent / ".locks" / self.folder.name / f"{own.sha256}.dubio.lock")
        for folder in (partial.parent, place.parent):
            folder.mkdir(parents=True, exist_ok=True)
        with _bar(label, own.size, progress) as watch, _turn(lock, partial, watch):
            if own.is_at(place):  # from the process whose turn it was
                return place
            if not self._complete(file, partial, watch):
                with _bar(f"{label} again", own.size, progress) as second_watch:
                    if not self._complete(file, partial, second_watch):
                        raise TransferFailed(f"{file.name} arrived twice with a wrong checksum")
            # The Hub's client keeps a link to a blob, which is named by its checksum and may have further links.
            blob = real_path(place)
            patiently(lambda: partial.replace(blob if blob.name == own.sha256 else place))
        return place

    def _complete(self, file: HubFile, partial: Path, watch: Watch) -> bool:
        """Download the rest of `partial`, and say whether it is sound. If it is not, it is deleted."""
        needed = file.downloaded.size - (partial.stat().st_size if partial.exists() else 0)
        if needed > (free := shutil.disk_usage(partial.parent).free):
            raise OSError(f"it needs {size(needed)} more, and the disk has {size(free)}")
        append_spans(hf_hub_url(self.repo, file.name, revision=self.revision), file.size, file.spans, partial, watch)
        if file.excerpt:
            with suppress(ValueError, LookupError, TypeError, AttributeError):  # a damaged header fails the checksum
                list_only(partial, file.excerpt.prefix)
        if not (is_sound := file.downloaded.is_at(partial)):
            partial.unlink()
        return is_sound


@contextmanager
def _bar(label: str, total: int, progress: Progress) -> Iterator[Watch]:
    """It is drawn in the terminal, unless the caller shows progress itself. A small file has none."""
    stage, megabytes = Stage(f"{label} (MB)", is_setup=True), total // MB
    is_drawn = progress is silent and megabytes > 0 and not constants.HF_HUB_DISABLE_PROGRESS_BARS
    with tqdm(desc=stage.label, total=megabytes, unit="", leave=False, disable=not is_drawn) as bar:

        def report(done: int) -> None:
            if megabytes:
                bar.update(min(done // MB, megabytes) - bar.n)
                progress(stage, min(done // MB, megabytes), megabytes)

        yield Watch(report)


@contextmanager
def _turn(lock: FileLock, partial: Path, watch: Watch) -> Iterator[None]:
    """Hold the lock. While another process or thread does, show its progress, and wait for as long as it makes any."""
    last_change = None
    while True:
        with suppress(Timeout):
            lock.acquire(timeout=TICK)
            break
        with suppress(FileNotFoundError):
            status = partial.stat()
            if last_change != (last_change := (status.st_size, status.st_mtime_ns)):
                watch.advance(status.st_size)
        watch.check("another dubio process is downloading it, and receives nothing")
    try:
        yield
    finally:
        lock.release()
