"""What makes the encoders work in a forked process, which inherits its parent's memory but none of its threads."""

import ctypes
import os
import threading
import weakref

import torch

_thread_owners: weakref.WeakSet[object] = weakref.WeakSet()


def never_free_in_a_fork(owner: object) -> None:
    """For an ONNX Runtime session. It runs in a fork, but to free it there crashes on its missing threads."""
    _thread_owners.add(owner)


def fork_safe_lock() -> threading.RLock:
    """A lock that a fork waits for. Otherwise the child could inherit it held by a thread that it does not have."""
    lock = threading.RLock()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)
    return lock


def _after_fork() -> None:
    torch.set_num_threads(1)  # as DataLoader's workers do, or torch waits for ever for the parent's OpenMP threads
    for owner in _thread_owners:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(owner))  # a reference in Python would be dropped at the exit


if hasattr(os, "register_at_fork"):  # Windows does not fork
    os.register_at_fork(after_in_child=_after_fork)
