"""Time and memory of each command at one and ten times the inputs, and the latency of `serve`."""

import argparse
import gzip
import json
import re
import shutil
import statistics
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from measure import (
    IRLENS,
    SHARED,
    WORK,
    Command,
    big_trace,
    measure,
    show,
    show_ratio,
    unpacked,
)

LAUNCHES = 100_000  # at one times
EDIT = (b"arith.addi", b"arith.subi")
LATE_EDIT = (b"llvm.fmul", b"llvm.fdiv")  # so that most of the passes are compared
TRACE = "dedicated_log_triton_trace_user_.ndjson"
OUT = WORK / "out"


def made(name: str, pieces: Iterable[bytes]) -> Path:
    """A file in the work folder, written once. An interrupted run leaves no part of it in place."""
    target, partial = WORK / name, WORK / "partial"
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as out:
            out.writelines(pieces)
        partial.rename(target)
    return target


def distinct_trace(times: int, edited: bool = False) -> Path:
    """Copies of the 200 MB trace, each with hashes and names of its own."""

    def copies() -> Iterator[bytes]:
        with big_trace().open("rb") as records:
            for record in records:
                metadata = json.loads(record)["payload"]["metadata"]
                digest, name = metadata["hash"].encode(), metadata["name"].encode()
                parts = re.split(rb"\b%s\b" % name, record.replace(*EDIT) if edited else record)
                for copy in range(times):
                    renamed = (b"%s_%d" % (name, copy)).join(parts)
                    yield renamed.replace(digest, b"%d%x" % (edited, copy) + digest[2:])

    return made(f"kernels-{times}{'-edited' * edited}/{TRACE}", copies())


def gzipped_trace(times: int) -> Path:
    plain = distinct_trace(times)

    def members() -> Iterator[bytes]:
        with plain.open("rb") as records:
            yield from (gzip.compress(record, 1) for record in records)

    return made(f"kernels-{times}.ndjson.gz", members())


def launch_trace(times: int) -> Path:
    """A few kernels, and launches whose arguments vary."""
    records = next(SHARED.glob("corpus/traces/launches/raw/*")).read_bytes().splitlines(True)
    launches = [record for record in records if json.loads(record)["event_type"] == "launch"]
    others = [record for record in records if record not in launches]
    varied = (
        launches[number % len(launches)].replace(b'"value":256', b'"value":%d' % (number % 1000))
        for number in range(times * LAUNCHES)
    )
    return made(f"launches-{times}/{TRACE}", chain(others, varied))


def distinct_log(times: int, edited: bool = False) -> Path:
    source = unpacked(SHARED / "bench/attention-gfx942.passes.log.zst")

    def copies() -> Iterator[bytes]:
        for copy in range(times):
            with source.open("rb") as lines:
                for line in lines:
                    renamed = line.replace(b"attention_forward", b"attention_%d" % copy)
                    yield renamed.replace(*LATE_EDIT) if edited else renamed

    return made(f"passes-{times}{'-edited' * edited}.log", copies())


def debug_log(times: int) -> Path:
    """Debug records with no dump between them: 65 MB at one times."""
    text = (SHARED / "corpus/debug/triton-3.6.0/all-channels.gather-gfx942.log").read_bytes()
    return made(f"debug-{times}.log", repeat(text, times * (65_000_000 // len(text))))


# Each input's commands. {edited} is the same input with some ops changed, and {out} a new path.
JOBS: dict[Callable[..., Path], list[str]] = {
    distinct_trace: [
        "",
        "info --json",
        "explain --json",
        "findings --json",
        "layout",
        "launches",
        "check --min-width 128 --no-spills --no-bank-conflicts",
        "check --baseline {edited}",
        "diff {edited}",
        "show --kernel {kernel} --stage ttgir",
        "report --kernel {kernel} -o {out}",
        "parse --overwrite --out {out}",
    ],
    gzipped_trace: ["info --json"],
    launch_trace: [
        "",
        "launches",
        "launches --list",
        "reproduce --kernel {kernel}",
        "report -o {out}",
        "parse --overwrite --out {out}",
    ],
    distinct_log: [
        "",
        "passes",
        "passes --diff",
        "blame --op tt.dot",
        "diff {edited}",
        "report -o {out}",
    ],
    debug_log: ["log", "log --json"],
}


def command_for(job: str, make: Callable[..., Path], times: int) -> Command:
    values: dict[str, str | Path] = {"out": OUT}
    if "{edited}" in job:
        values["edited"] = make(times, edited=True)
    if "{kernel}" in job:
        with make(times).open("rb") as records:
            values["kernel"] = json.loads(next(records))["payload"]["metadata"]["hash"]
    words = [word.format(**values) for word in job.split()]
    return [IRLENS, *words[:1], make(times), *words[1:]]


def compare(job: str, make: Callable[..., Path]) -> None:
    once = measure(command_for(job, make, 1), runs=3, statuses=(0, 1))
    tenfold = measure(command_for(job, make, 10), runs=3, statuses=(0, 1))
    show_ratio("time grows", show(f"irlens {job}"[:44], tenfold), once)
    if OUT.is_dir():
        shutil.rmtree(OUT)
    OUT.unlink(missing_ok=True)


def fetch(url: str) -> tuple[Any, float]:
    start = time.perf_counter()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        body = response.read()
    return json.loads(body), time.perf_counter() - start


def serve(path: Path) -> None:
    start = time.perf_counter()
    command = [str(IRLENS), "serve", "--port", "0", str(path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        url = server.stdout.readline().decode().strip()
        fetch(url + "data/index")
        first = time.perf_counter() - start
        while fetch(url + "status")[0]["loading"]:
            time.sleep(0.05)
        whole = time.perf_counter() - start
        kernels = fetch(url + "data/index")[0]["kernels"]
        waits = [
            sum(fetch(f"{url}data/kernel/{k['id']}{part}")[1] for part in ("", "/stage/ttgir"))
            for k in kernels[:: len(kernels) // 100 + 1]
        ] or [0.0]
        peak = Path(f"/proc/{server.pid}/status").read_text().split("VmHWM:")[1].split()[0]
        server.terminate()
    print(
        f"serve {path.relative_to(WORK)}: first screen {first:.2f} s, all {whole:.1f} s, a kernel "
        f"{statistics.median(waits) * 1000:.0f} ms (worst {max(waits) * 1000:.0f}), "
        f"{int(peak) // 1024} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[make.__name__ for make in JOBS], help="one input")
    only = parser.parse_args().only
    for make, jobs in JOBS.items():
        if only in (None, make.__name__):
            large = make(10)
            print(f"\n{large.relative_to(WORK)}: {large.stat().st_size / 1e6:.0f} MB")
            for job in jobs:
                compare(job, make)
            serve(large)


if __name__ == "__main__":
    main()
