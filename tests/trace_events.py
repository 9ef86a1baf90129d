"""Reads and rewrites the recorded run of fixtures/traces/program, for gfx942 with Triton 3.6."""

import copy
import gzip
import json
from pathlib import Path

FOLDER = Path(__file__).parent / "fixtures" / "traces"
TRACE = FOLDER / "train.ndjson.gz"


def reject(token):
    raise AssertionError(f"a bare {token}")


def read(path=TRACE):
    with gzip.open(path, "rt") as lines:
        return [json.loads(line, parse_constant=reject) for line in lines]


def name_of(event):
    return event.get("name") or event.get("kernel_name") or event["payload"]["metadata"]["name"]


def of_kind(events, kind, name=None):
    return [e for e in events if e["event_type"] == kind and (not name or name_of(e) == name)]


def of_kernel(name):
    return [event for event in read() if name_of(event) == name]


def with_argument(launch, name, **fields):
    launch = copy.deepcopy(launch)
    launch["extracted_args"][name].update(fields)
    return launch


def write(folder, events, rank="none", pid=7):
    """As TritonParse's logger names and spells a raw trace."""
    path = folder / f"dedicated_log_triton_trace_a_user_rank_{rank}_pid_{pid}_host_node-1_.ndjson"
    folder.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events))
    return path


def timed_search():
    """matmul's events as a GPU run has them: the result, and then the second config's launch."""
    events = of_kernel("matmul")
    (result,) = of_kind(events, "autotune")
    first, second = result["configs_timings"]
    failed = second.replace("TILE: 64", "TILE: 128")
    del result["configs_hashes"], result["timed"]
    result.update(best_config=second, duration=1.5)
    result["configs_timings"] = {failed: ["inf"] * 3, second: [0.25, 0.2, 0.3], first: [0.5] * 3}
    _, benchmark, run, _ = of_kind(events, "launch")
    return [*events[: events.index(benchmark) + 1], result, benchmark | {"stack": run["stack"]}]
