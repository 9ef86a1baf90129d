"""What the benchmarks share: their inputs, timing of whole processes, and the table of ratios."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
IRLENS = Path(os.environ.get("IRLENS", ROOT / "build" / "irlens"))
WORK = Path(os.environ.get("IRLENS_BENCH_DIR", Path(tempfile.gettempdir()) / "irlens-bench"))

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float


def unpacked(source: Path, name: str | None = None) -> Path:
    """A .zst file's contents in the work folder, unpacked once."""
    if not source.exists():
        sys.exit(f"{source} is missing; the benchmarks read their inputs from ../shared")
    target = WORK / (name or source.stem)
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["zstd", "-qd", "--long=31", source, "-o", target], check=True)
    return target


def big_trace() -> Path:
    """The 200 MB trace, under a name that TritonParse accepts."""
    return unpacked(SHARED / "bench/trace.ndjson.zst", "dedicated_log_triton_trace_user_.ndjson")


def tritonparse_options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    peer = shutil.which("tritonparseoss")
    parser.add_argument("--peer", default=peer, help="the tritonparseoss program; it takes minutes")
    return parser


def run_once(command: Command, statuses: Sequence[int] = (0,)) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in statuses:
        sys.exit(f"{' '.join(map(str, command))} ended with status {child.returncode}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measure(command: Command, runs: int = 7, statuses: Sequence[int] = (0,)) -> Cost:
    """The median time and the highest peak. A peak is never under this script's own 15 MB or so."""
    costs = [run_once(command, statuses) for _ in range(runs)]
    return Cost(
        statistics.median(cost.seconds for cost in costs),
        statistics.median(cost.cpu_seconds for cost in costs),
        max(cost.peak_mb for cost in costs),
    )


def show(job: str, cost: Cost) -> Cost:
    times = f"{cost.seconds * 1000:10.1f} ms {cost.cpu_seconds * 1000:10.1f} ms CPU"
    print(f"{job:44} {times} {cost.peak_mb:7.0f} MB", flush=True)
    return cost


def show_ratio(claim: str, slower: Cost, faster: Cost) -> None:
    print(f"  {claim:42} {slower.seconds / faster.seconds:10.1f} times", flush=True)
