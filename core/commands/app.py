"""`dubio app`."""

import os
import socket
import subprocess
import sys
from argparse import Namespace

from ..errors import DubioError
from ..inference.catalog import DEFAULT, SHIPPED, model_folder, read_card
from ..storage.paths import ROOT, data_home
from ..workspace.launch import Launch
from ..workspace.scratch import remove_leftovers

LOOPBACK = "127.0.0.1"


def run(options: Namespace) -> int:
    model = options.model or DEFAULT
    read_card(model)
    flags = _server_flags(options.share, options.port)
    launch = Launch(
        model if model in SHIPPED else str(model_folder(model).resolve()), _remember(options), bool(options.share)
    )
    remove_leftovers()
    # -P keeps the user's working directory off the import path.
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(ROOT / "app.py"), *flags]
    environment = {**os.environ, **launch.environment()}
    if os.name == "posix":  # become the server, so that a signal to this process stops it
        os.execve(command[0], command, environment)
    return subprocess.run(command, env=environment).returncode


def _server_flags(share: str | None, port: int | None) -> list[str]:
    if share is not None and share.strip("0.:") == "":
        raise DubioError("--share needs the address that visitors will type, such as 192.168.1.20.")
    try:
        socket.create_server((share or LOOPBACK, port or 0)).close()
    except (OSError, OverflowError) as error:
        raise DubioError(f"Cannot listen on {share or LOOPBACK}, port {port or 'any'}: {error}.") from error
    flags = [f"--server.port={port}"] if port else []
    return flags + ([f"--server.address={share}", f"--server.allowedHosts={share}"] if share else [])


def _remember(options: Namespace) -> str | None:
    """Check `--data` now, so that a mistake is reported in the terminal."""
    if options.data is None:
        if options.splits or options.pictures:
            raise DubioError("--splits and --pictures go with --data.")
        return None

    from ..workspace.sources import Source, Sources
    from .common import layout_of

    source = Source.at(options.data, layout_of(options), options.pictures, options.splits)
    return Sources(data_home()).add(source.recognised())
