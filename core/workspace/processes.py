"""Starting a module of dubio in a process of its own.

Training needs one: Accelerate and torch's random generator keep global state, so two trainings in the server would
crash each other. `multiprocessing` cannot be used, because its children would run the current page as `__main__`.
"""

import os
import subprocess
import sys
from typing import Any

from ..encoders.cache import IN_MEMORY_VARIABLE
from ..storage.paths import ROOT

RUN_MODULE = (sys.executable, "-P", "-m")  # -P keeps the user's working directory off the import path


def module_environment() -> dict[str, str]:
    """For a process that imports dubio as `core`. Its features are the owner's, so they go into the cache."""
    paths = [str(ROOT), *filter(None, [os.environ.get("PYTHONPATH")])]
    inherited = {name: value for name, value in os.environ.items() if name != IN_MEMORY_VARIABLE}
    return inherited | {"PYTHONPATH": os.pathsep.join(paths)}


def start_module(module: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    """Run `module` apart from the app's terminal, whose Ctrl+C and closing do not reach it. `options` are Popen's."""
    command = [*RUN_MODULE, module, *arguments]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, env=module_environment(), **_detached(), **options)


def _detached() -> dict[str, Any]:
    if sys.platform == "win32":  # which ignores start_new_session. CREATE_NO_WINDOW gives it a console of its own.
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    return {"start_new_session": True}
