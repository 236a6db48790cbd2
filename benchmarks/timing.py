"""Measuring, and one way to print it."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from scripts.browser import ROOT

# A child's peak starts from its parent's size, so a small process stands between.
_MEASURE = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)"""


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def in_turns(rounds: int, *works: Callable[[int], object]) -> list[float]:
    """Each work's median time. They take turns, so that a drifting machine hits all alike."""
    times = [[seconds(work, turn) for work in works] for turn in range(rounds)]
    return [statistics.median(own) for own in zip(*times, strict=True)]


def command(arguments: Sequence[object], home: Path) -> str:
    """Run it to its end, and return what it printed."""
    environment = os.environ | {"DUBIO_HOME": str(home)}
    done = subprocess.run(list(map(str, arguments)), cwd=ROOT, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak: float  # the most resident memory, in bytes


def measured(arguments: Sequence[object], home: Path) -> Cost:
    """What a command takes, from the start of its process to the end."""
    wall, cpu, peak = map(float, command([sys.executable, "-c", _MEASURE, *arguments], home).split())
    return Cost(wall, cpu, peak if sys.platform == "darwin" else peak * 1024)


def compare(name: str, ours: float, baseline: float) -> None:
    """Both in seconds."""
    verdict = f"{baseline / ours:.2f}x faster" if ours < baseline else f"{ours / baseline:.2f}x its time"
    print(f"  {name:<44}{ours:10.4g} s against {baseline:8.4g} s   {verdict}", flush=True)


def peak_memory(process: psutil.Process) -> int:
    """Linux keeps the peak. Elsewhere this is the present size."""
    status = Path(f"/proc/{process.pid}/status")
    return (
        1024 * int(status.read_text().split("VmHWM:")[1].split()[0]) if status.exists() else process.memory_info().rss
    )
