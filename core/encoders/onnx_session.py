"""ONNX Runtime, started in the one way that dubio uses it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from .forking import never_free_in_a_fork

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


def new_session(graph: Path | bytes, keep_memory: bool = True) -> "InferenceSession":
    """A session on the CPU, with no telemetry. With `keep_memory`, it holds on to what its largest input needed."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as the library starts
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for Windows' own tracing, and for a program that started it earlier
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.enable_cpu_mem_arena = keep_memory
    options.add_session_config_entry("session.force_spinning_stop", "1")  # or it slows the other networks
    session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    never_free_in_a_fork(session)
    return session
