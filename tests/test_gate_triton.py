"""The gate, on kernels that a real Triton compiles. bench/gate.py makes many more edits."""

import sys
from pathlib import Path

import test_run_triton

sys.path.insert(0, str(Path(__file__).parent / "gate"))
import edits
import trial

run = test_run_triton.run

# With the kind that must be among each one's violations.
CHOSEN = {
    "add": {
        edits.move_lines: None,
        edits.rename_tensors: None,
        edits.call_a_helper: None,
        edits.scale_by_a_new_argument: None,
        edits.misalign_a_store: "narrow_access",
        edits.compute_in_fp64: "fp64",
        edits.store_atomically: "atomics",
        edits.add_arithmetic: "slower",
        edits.write_out_of_bounds: "out_of_bounds",
    },
    "softmax": {edits.commute: None, edits.stop_specializing: "narrow_access"},
    "matmul": {edits.swap_loads: None, edits.stop_pipelining: "not_pipelined"},
}


def test_seeded_edits(run, tmp_path, monkeypatch):
    run.needs_torch()
    for name, value in run.env.items():
        monkeypatch.setenv(name, value)
    sources = {name: trial.KERNELS[name] for name in CHOSEN}
    outcomes, dropped = trial.run_trial(
        run.irlens.path, run.python, "sm90", tmp_path / "trial", sources, 1, CHOSEN.get
    )
    assert (len(outcomes), dropped) == (13, [])
    for each in outcomes:
        kind = CHOSEN[each.kernel][getattr(edits, each.edit)]
        assert kind in each.kinds if kind else not each.kinds, each


def test_pull_requests_that_must_be_stopped(run, tmp_path):
    run.needs_torch()
    run("-q --no-passes --target sm90", "gate.py", "main")
    before = run.folder.rename(tmp_path / "main")
    run.irlens("check", before, "--write-baseline", tmp_path / "base.json")
    run("-q --no-passes --target sm90", "gate.py", "pr")
    found = run.irlens.json("check", run.folder, "--baseline", tmp_path / "base.json", status=1)
    harms = {(v["kernel"], v["kind"]) for v in found["violations"] if v["kind"] != "slower"}
    assert harms == {
        ("doubles", "fp64"),
        ("rereads", "atomics"),
        ("two_shapes", "narrow_access"),
        ("product", "matrix_unit"),
        ("overruns", "out_of_bounds"),
        ("rerouted", "narrow_access"),
        ("leaves_tma", "narrow_access"),
    }
    # Of the comments above a kernel, the capture keeps only its waivers.
    assert [unused["waiver"] for unused in found["unused_waivers"]] == ["ignore[spills]"]
    copies = run.text("sources/**/gate.py*")
    assert "# irlens: ignore[spills]\n" in copies
    assert "private" not in copies
    slower = {v["kernel"] for v in found["violations"] if v["kind"] == "slower"}
    assert slower - {kernel for kernel, _ in harms} == {"gains_a_bias", "waived"}
    # A waiver still accepts the time that its own line costs.
    ignored = ["--baseline", before, "--ignore", "narrow_access", "-k", "rerouted"]
    assert "rerouted" in slower
    assert run.irlens.json("check", run.folder, *ignored)["passed"]
    rows = run.irlens.json("diff", before, run.folder, status=1)["table"]
    worse = {row["name"]: row["changes"][0]["kind"] for row in rows if row["effect"] == "worse"}
    assert set(worse) == {violation["kernel"] for violation in found["violations"]}
    assert worse["waived"] == "slower"


def test_an_autotuner_whose_configs_all_changed(run, tmp_path):
    run.needs_torch()
    run("-q --target sm90", "stages.py", 3)
    before = run.folder.rename(tmp_path / "before")
    run("-q --target sm90", "stages.py", 1)
    found = run.irlens.json("check", run.folder, "--baseline", before, status=1)["violations"]
    assert "not_pipelined" in [violation["kind"] for violation in found]
    [row] = run.irlens.json("diff", before, run.folder, status=1)["table"]
    assert row["begins"]["in"] == "ttgir"
    assert row["begins"]["pass"] in ("tritongpu-assign-latencies", "tritongpu-pipeline")
