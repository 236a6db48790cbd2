"""Where dubio's own files and the user's data live."""

import os
from pathlib import Path

import platformdirs

ROOT = Path(__file__).resolve().parents[2]
ASSETS = ROOT / "assets"


def data_home() -> Path:
    """The folder for runs, notes and uploads."""
    home = os.environ.get("DUBIO_HOME") or platformdirs.user_data_dir("dubio", appauthor=False)
    return Path(os.path.expanduser(home))


def cache_home() -> Path:
    """The folder for what can be computed again."""
    if os.environ.get("DUBIO_HOME"):
        return data_home() / "cache"
    return platformdirs.user_cache_path("dubio", appauthor=False)
