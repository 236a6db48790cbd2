"""`dubio app`."""

import os
import subprocess
import sys
from argparse import Namespace
from dataclasses import replace

from ..errors import DubioError
from ..inference.catalog import DEFAULT, SHIPPED, model_folder, read_card
from ..room import addresses
from ..room.access import presenters_secret
from ..storage.paths import data_home
from ..workspace.launch import LOOPBACK, Launch
from ..workspace.processes import RUN_MODULE, module_environment
from ..workspace.scratch import remove_leftovers


def run(options: Namespace) -> int:
    model = options.model or DEFAULT
    read_card(model)
    launch = Launch(model if model in SHIPPED else str(model_folder(model).resolve()))
    if options.share is None and options.public_url is None:
        launch = replace(launch, port=addresses.free_port(LOOPBACK, options.port))
    else:
        launch = _shared(launch, options)
    command = [*RUN_MODULE, "core.ui.server"]
    environment = module_environment() | replace(launch, data=_remember(options)).environment()
    remove_leftovers()
    if sys.platform != "win32":  # become the server, so that a signal to this process stops it
        os.execve(command[0], command, environment)
    return subprocess.run(command, env=environment).returncode


def _shared(launch: Launch, options: Namespace) -> Launch:
    public_url = None if options.public_url is None else addresses.public_url(options.public_url)
    if public_url and options.share in (None, addresses.AUTO):
        address = LOOPBACK  # only the proxy needs to reach it
    else:
        address = addresses.shared_address(options.share)
    port = addresses.free_port(address, options.port)
    return replace(launch, shared=True, address=address, port=port, public_url=public_url, secret=presenters_secret())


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
