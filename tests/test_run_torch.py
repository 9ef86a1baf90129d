"""`irlens run --target` on programs that were written for a GPU. They need PyTorch 2.9 or later."""

import json
import re

import pytest
import test_run_triton
from test_run_triton import PROGRAMS

run = test_run_triton.run
pytestmark = pytest.mark.usefixtures("with_torch")


@pytest.fixture
def with_torch(run):
    run.needs_torch()


CARDS = {
    "sm90": (["NVIDIA H100 80GB HBM3", 132, 32, 80], [9, 0], [True, False], 3350),
    "gfx942": (["AMD Instinct MI300X", 304, 64, 192], [9, 4], [False, True], 5300),
}


@pytest.mark.parametrize("target", CARDS)
def test_a_program_for_the_gpu_runs_unchanged(run, target):
    seen = json.loads(run(f"-q --no-passes --target {target}", "on_cuda.py").stdout)
    facts = ("card", "capability", "versions", "bandwidth")
    assert tuple(map(seen.pop, facts)) == CARDS[target]
    unknown = "tensor(<not computed>, size=(16,), device='cuda:0')"
    assert seen == {
        "device": "cuda:0",
        "tensor": ["Tensor", True, 4 * (3 << 18) + 20],
        "allocated": 1024,
        "time": "nan",
        "read only": [[0, 2, 5, 9], 16],
        "written": [unknown, unknown, "nan"],
        "rewritten": 0,
        "masked": [5, 1 << 18],
        "loaded": "tensor([0, 2, 5, 9], device='cuda:0')",
        "checkpoint": "tensor(nan)",
        "recurrent": [[4, 3, 16], [4, 3, 8], [48]],
        "with numbers": [[2, 0, 1, 2], [14, 15, 0, 1], "torch.float32", "torch.uint8"],
        "channels last": target == "sm90",
        "statistics": [8, "nan"],
        "no meta kernel": [[(1 << 18) - 5]] * 2,
        "ranks": ["nccl", 3, "nan", [512, 512]],
        "synchronized": ["torch.float16", "torch.float32", [8], "nan"],
        "seeded": True,
        "autocast": ["torch.float16", "torch.float32"],
        "steps": 3,
        "removed": True,
    }

    first = run.events("launch")[0]
    view, small = (first["extracted_args"][name] for name in ("source", "target"))
    assert (view["device"], view["storage_bytes"]) == ("cuda:0", 1 << 40)
    start = int(view["data_ptr"], 16) - view["storage_offset_bytes"]
    assert (start % 512, int(small["data_ptr"], 16) - start) == (0, 1 << 40)
    assert first["stream"] != 0
    info = run.info()
    assert info["warnings"] == []
    assert [kernel["launches"] for kernel in info["kernels"]] == [1, 1, 1, 3]


def test_each_use_of_a_result_is_named(run):
    done = run("-q --no-passes --target sm90", "reads_results.py", status=1)
    assert "NotComputedError: irlens: " in done.stderr
    printed = done.stdout.splitlines()
    assert printed[:4] == [
        "nan nan nan [nan, nan]",
        "the shapes differ",
        "['[', 'NaN', ']'] nan [nan nan] nan",
        "nan True torch.Size([8])",
    ]
    assert "taken" not in done.stdout

    def lines_in(text):
        return sorted(map(int, re.findall(r"reads_results\.py:(\d+)", text)))

    def marked(kind):
        lines = (PROGRAMS / "reads_results.py").read_text().splitlines()
        return [number for number, line in enumerate(lines, 1) if line.endswith(f"# {kind}")]

    assert lines_in("".join(printed[4:])) == marked("warning")[-6:-1]
    checks, reads = re.search(
        r"irlens: checks(.*)irlens: results(.*?)\n\S", done.stderr, re.S
    ).groups()
    assert (lines_in(checks), lines_in(reads)) == (marked("check")[:10], marked("read"))
    assert f"{len(marked('check')) - 10} more" in checks
    info = run.info()
    assert lines_in(str(info["warnings"])) == marked("warning")
    assert len(info["kernels"]) == 1
    assert run.irlens.json("findings", run.folder)["not_judged"]


def test_torch_compile_forward_and_backward(run):
    assert run("-q --no-passes --target sm90", "compiled.py").stdout == "True\n"
    info = run.info()
    assert info["warnings"] == []
    origins = {kernel["name"]: kernel["generated"] for kernel in info["kernels"]}
    relu = {"file": str(PROGRAMS / "compiled.py"), "line": 11, "function": "model"}
    for op, is_backward in (("aten.relu", False), ("aten.threshold_backward", True)):
        assert any(
            op in origin["ops"] and relu in origin["lines"] and origin["backward"] == is_backward
            for origin in origins.values()
        )
    assert "softmax" not in str(origins)  # attention is a library's kernel
    assert all(kernel["launches"] for kernel in info["kernels"])
    assert "def triton_poi_fused" in run.text("sources/**/*.py.txt")
    assert "SECRET" not in run.text("**/*.txt") + run.text("**/*.ndjson")

    events = run.events("compilation")
    workers = {event["pid"] for event in events if "times" in event["payload"]["metadata"]}
    (launcher,) = {event["pid"] for event in run.events("launch")}
    assert launcher not in workers
    assert {e["payload"]["pt_info"]["frame_id"] for e in events if e["pid"] == launcher} == {0}
    tuned = {key for event in run.events("autotune") for key in event["configs_hashes"].values()}
    assert len(tuned) > 1
    assert tuned <= {kernel["hash"] for kernel in info["kernels"]}
