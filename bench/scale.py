"""Time and memory of each command at one and ten times the inputs, and the latency of `serve`."""

import json
import shutil
import statistics
import subprocess
import time
import urllib.request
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


def distinct_trace(times: int) -> Path:
    """Copies of the 200 MB trace, each with hashes of its own."""
    source = big_trace()
    target = WORK / f"kernels-{times}" / source.name
    if not target.exists():
        target.parent.mkdir()
        with source.open("rb") as records, target.open("wb") as out:
            for record in records:
                digest = json.loads(record)["payload"]["metadata"]["hash"].encode()
                for copy in range(times):
                    out.write(record.replace(digest, b"%02x" % copy + digest[2:]))
    return target


def launch_trace(times: int) -> Path:
    """A few kernels, and launches whose arguments vary."""
    source = next(SHARED.glob("corpus/traces/launches/raw/*"))
    target = WORK / f"launches-{times}" / "dedicated_log_triton_trace_user_.ndjson"
    if not target.exists():
        target.parent.mkdir(parents=True)
        records = source.read_bytes().splitlines(True)
        launches = [record for record in records if json.loads(record)["event_type"] == "launch"]
        with target.open("wb") as out:
            out.writelines(record for record in records if record not in launches)
            for number in range(times * LAUNCHES):
                launch = launches[number % len(launches)]
                out.write(launch.replace(b'"value":256', b'"value":%d' % (number % 1000)))
    return target


def distinct_log(times: int) -> Path:
    source = unpacked(SHARED / "bench/attention-gfx942.passes.log.zst")
    target = WORK / f"passes-{times}.log"
    if not target.exists():
        with target.open("wb") as out:
            for copy in range(times):
                with source.open("rb") as lines:
                    name = b"attention_%d" % copy
                    out.writelines(line.replace(b"attention_forward", name) for line in lines)
    return target


def compare(job: str, small: Command, large: Command) -> None:
    once = show(job, measure(small, runs=3, statuses=(0, 1)))
    tenfold = show(f"{job}, ten times the input", measure(large, runs=1, statuses=(0, 1)))
    show_ratio("time grows", tenfold, once)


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
    out = WORK / "parsed"
    parse = ["parse", "--overwrite", "--out", str(out)]
    jobs = [
        (distinct_trace, [["info", "--json"], [], ["explain", "--json"], ["layout"], parse]),
        (launch_trace, [["info", "--json"], [], parse]),
        (distinct_log, [["passes"], ["blame", "--op", "tt.dot"], ["report", "-o", "-"]]),
    ]
    for make, commands in jobs:
        small, large = make(1), make(10)
        print(f"\n{large.relative_to(WORK)}: {large.stat().st_size / 1e6:.0f} MB")
        measure(["wc", "-l", small, large], runs=1)  # brings them into the page cache
        for command in commands:
            job = " ".join(["irlens", *command[:1]])
            compare(job, [IRLENS, *command, small], [IRLENS, *command, large])
        shutil.rmtree(out, ignore_errors=True)
        serve(large)


if __name__ == "__main__":
    main()
