"""The words in a picture, read by RapidOCR with the networks in its wheel."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from ..errors import DubioError
from .forking import fork_safe_lock
from .onnx_session import new_session

if TYPE_CHECKING:
    from rapidocr import RapidOCR

NETWORKS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}
IDENTITY = "/".join(["ocr-1", *NETWORKS.values()])  # raise the number with any change to what is read

FINDING_SIDE = 800  # lines are found at this long side, and then read from the picture as it was given
MOST_LINES = 120
LEAST_SCORE = 0.8  # below it, a line is mostly texture or a script that the network does not know

_loading = fork_safe_lock()


@dataclass(frozen=True)
class PictureText:
    """`coverage` is the share of the picture that the lines of `text` take up."""

    text: str = ""
    coverage: float = 0.0

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> PictureText:
        return cls(**json.loads(data))


@cache
def _engine() -> RapidOCR:
    """RapidOCR is handed its sessions, so it never looks for a network to download."""
    folder = Path(str(files("rapidocr") / "models"))
    if missing := [name for name in NETWORKS.values() if not (folder / name).is_file()]:
        raise DubioError(f"The installed rapidocr lacks {missing[0]}. Install dubio again.")
    sessions = {task: new_session(folder / name, keep_memory=False) for task, name in NETWORKS.items()}

    from omegaconf import flag_override
    from rapidocr import RapidOCR

    settings = {
        "Global.log_level": "critical",
        "Global.use_cls": False,  # pictures are upright already
        "Global.text_score": LEAST_SCORE,
        "Det.limit_type": "max",
        "Det.limit_side_len": FINDING_SIDE,
        "Det.max_candidates": MOST_LINES,
        "Rec.rec_batch_num": 1,  # a batch would be padded to its longest line,
        "Rec.rec_img_shape": [3, 48, 96],  # and each line to this width
    }
    engine = RapidOCR(params=settings)
    for task, session in sessions.items():
        with flag_override(engine.cfg[task], "allow_objects", True):
            engine.cfg[task].session = session
    return engine


def load() -> RapidOCR:
    with _loading:
        return _engine()


def read_words(picture: Image.Image) -> PictureText:
    """The lines from top to bottom, but for those without two letters in a row, such as a clock or a stray mark."""
    # RapidOCR fails on a thin strip, so such a picture gets a margin.
    least = max(32, max(picture.size) // 16)
    found = load()(picture.crop((0, 0, max(picture.width, least), max(picture.height, least))))
    if not getattr(found, "txts", None):
        return PictureText()
    lines, area = [], 0.0
    for line, corners in zip(found.txts, found.boxes, strict=True):
        if any(line[start : start + 2].isalpha() for start in range(len(line) - 1)):
            lines.append(line.strip())
            area += float(np.linalg.norm(corners[1] - corners[0]) * np.linalg.norm(corners[3] - corners[0]))
    return PictureText(" ".join(lines), min(1.0, area / (picture.width * picture.height)))
