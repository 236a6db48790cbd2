"""dubio: sentiment analysis for posts with a text and a picture, which says how likely it is to be wrong.

Names are imported on first use, because most of them need torch and reading labels must not wait for it.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .data.audit_files import draw_audit as draw_audit
    from .data.audit_files import read_audit as read_audit
    from .data.columns import Layout as Layout
    from .data.posts import Picture as Picture
    from .data.posts import Post as Post
    from .data.reading import read_posts as read_posts
    from .errors import DubioError as DubioError
    from .inference.prediction import Prediction as Prediction
    from .inference.predictor import Predictor as Predictor
    from .workspace.data_report import Report as Report
    from .workspace.data_report import make_report as make_report

_HOMES = {
    "DubioError": ".errors",
    "Layout": ".data.columns",
    "Picture": ".data.posts",
    "Post": ".data.posts",
    "Prediction": ".inference.prediction",
    "Predictor": ".inference.predictor",
    "Report": ".workspace.data_report",
    "draw_audit": ".data.audit_files",
    "make_report": ".workspace.data_report",
    "read_audit": ".data.audit_files",
    "read_posts": ".data.reading",
}
__all__ = [
    "DubioError",
    "Layout",
    "Picture",
    "Post",
    "Prediction",
    "Predictor",
    "Report",
    "draw_audit",
    "make_report",
    "read_audit",
    "read_posts",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name], __name__), name)
