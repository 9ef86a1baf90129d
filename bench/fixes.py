"""How many findings about width and buffer ops get a verified patch, and how long `fix` takes."""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from measure import IRLENS, ROOT, SHARED, WORK, Command, run_once

KINDS = ("narrow_access", "uncoalesced", "no_buffer_op")
PROGRAMS = ROOT / "bench/patched"


def capture(name: str, target: str, command: Command) -> Path:
    folder = WORK / f"{name}-{target}"
    if not folder.exists():
        run_once([IRLENS, "run", "-q", "--no-passes", "--target", target, "-o", folder, *command])
    return folder


def answer(*arguments: str | Path) -> Any:
    command: Command = [IRLENS, *arguments, "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def identity(finding: Any) -> tuple[str, ...]:
    return finding["hash"], finding["kind"], finding["title"]


def count(folder: Path, python: str) -> None:
    """A finding that restates another has its cause, and `fix` gives it no advice of its own."""
    document = answer("fix", folder, "--python", python)
    restated = {identity(f): f for f in answer("findings", folder)["findings"] if f["restates"]}
    outcomes = [
        (finding, fix["safety"] if fix["verified"] else "rejected")
        for fix in document["fixes"]
        for finding in fix["findings"]
    ]
    unlisted = restated.keys() - {identity(finding) for finding, _ in outcomes}
    outcomes += [(f, "advice") for f in (*document["advice"], *map(restated.get, unlisted))]
    for label, severities in (("high and medium", ("high", "medium")), ("low", ("low",))):
        chosen = [(f, o) for f, o in outcomes if f["kind"] in KINDS and f["severity"] in severities]
        counts = Counter(outcome for _, outcome in chosen)
        distinct = Counter(outcome for f, outcome in chosen if identity(f) not in restated)
        print(
            f"{folder.name:20} {label:16} {share_verified(counts)}, "
            f"{share_verified(distinct)} without those that restate another  {dict(counts)}"
        )


def share_verified(counts: Counter[str]) -> str:
    return f"{counts.total() - counts['rejected'] - counts['advice']} of {counts.total()}"


def compare_times(folder: Path, python: str) -> None:
    again = run_once([IRLENS, "recompile", folder, "-o", WORK / "again", "--python", python, "-q"])
    fixed = run_once([IRLENS, "fix", folder, "--python", python])
    print(
        f"fix takes {fixed.seconds / again.seconds:.2f} times as long as compiling each kernel "
        f"once, and {fixed.cpu_seconds / again.cpu_seconds:.2f} times the CPU"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", required=True, help="one with Triton, PyTorch and Liger")
    parser.add_argument("captures", nargs="*", type=Path, help="more, as of Triton's tutorials")
    options = parser.parse_args()
    python, folders = options.python, list(options.captures)
    WORK.mkdir(parents=True, exist_ok=True)
    for target, vendor in (("sm90", "nv"), ("gfx942", "amd")):
        cases = [python, PROGRAMS / "access.py", SHARED / "access/generate", vendor]
        cases.append(WORK / f"launches_{vendor}.py")
        folders.append(capture("access", target, cases))
        folders.append(capture("liger", target, [python, PROGRAMS / "liger_ops.py"]))
    for folder in folders:
        count(folder, python)
    compare_times(WORK / "liger-sm90", python)


if __name__ == "__main__":
    main()
