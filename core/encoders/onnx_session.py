"""ONNX Runtime, started in the one way that dubio uses it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch

from .forking import never_free_in_a_fork

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


def new_session(
    graph: Path | bytes, keep_memory: bool = True, constants: Mapping[str, Any] | None = None
) -> InferenceSession:
    """A session on the CPU, with no telemetry. With `keep_memory`, it holds on to what its largest input needed.

    `constants` are arrays that it reads where they lie, in place of the graph's own of those names.
    """
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as the library starts
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for Windows' own tracing, and for a program that started it earlier
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.enable_cpu_mem_arena = keep_memory
    options.add_session_config_entry("session.force_spinning_stop", "1")  # or it slows the other networks
    options.add_session_config_entry("session.intra_op.spin_duration_us", "100")  # longer spins hurt on a busy machine
    borrowed = {name: onnxruntime.OrtValue.ortvalue_from_numpy(array) for name, array in (constants or {}).items()}
    for name, value in borrowed.items():
        options.add_initializer(name, value)
    session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    session.borrowed = borrowed  # ONNX Runtime does not keep them alive
    never_free_in_a_fork(session)
    return session
