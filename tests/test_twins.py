"""Each fault gets its finding on its line, and sound kernels get none that matters."""

import json
import random

import pytest
from costs import marks, places, rewritten
from test_run_triton import PYTHONS

# What a GPU may hide behind its memory traffic is listed, but can be low.
CHEAP = {"doubles", "division", "spaced", "short_dot", "specialized", "six"}


@pytest.mark.parametrize("case", ["pairs-sm90", "pairs-gfx942", "replicated-sm90"])
def test_faults_are_found_and_twins_are_quiet(irlens, costed, case):
    document = irlens.json("findings", costed / case)
    names = {kernel["name"] for kernel in irlens.json("info", costed / case)["kernels"]}
    wanted = {mark for mark in marks(case.split("-")[0] + ".py") if mark[0] in names}
    assert {name + twin for name, _, _ in wanted for twin in ("", "_sound")} == names
    assert wanted <= places(document["findings"])
    assert not document["not_judged"]
    severe = {f["kernel"] for f in document["findings"] if f["severity"] != "low"}
    assert {name for name, _, _ in wanted} - CHEAP <= severe
    assert not [name for name in severe if name.endswith("_sound")]


@pytest.mark.parametrize("target", ["sm90", "gfx942"])
def test_only_real_misses_are_defects(irlens, costed, target):
    findings = irlens.json("findings", costed / f"bounds-{target}")["findings"]
    defects = [finding for finding in findings if finding["defect"]]
    assert {(f["kernel"], f["kind"]) for f in defects} == {m[:2] for m in marks("bounds.py")}
    assert marks("bounds.py") <= places(defects)
    assert findings[: len(defects)] == defects
    about_width = [f for f in findings if f["kind"] in ("uncoalesced", "narrow_access")]
    assert not [f for f in about_width if f["kernel"] == "hashed" and "load" in f["title"]]
    fixes = {f["kernel"]: f["causes"][0]["fixes"][0]["value"] for f in defects}
    assert (fixes["carried"], fixes["second_tensor"]) == ("offsets", "small")


@pytest.mark.parametrize("case", ["forms-sm90", "forms-gfx942", "compiled-sm90", "step-sm90"])
def test_sound_programs_have_no_defect(irlens, costed, case):
    assert not [f for f in irlens.json("findings", costed / case)["findings"] if f["defect"]]
    assert all(k["estimated_us"] is not None for k in irlens.json("cost", costed / case)["kernels"])


def test_without_storage_sizes_only_an_overflow_is_sure(irlens, costed, tmp_path):
    def as_tritonparse(launch):
        for argument in launch["extracted_args"].values():
            argument.pop("storage_bytes", None)
        return [launch]

    capture = rewritten(costed / "bounds-sm90", tmp_path / "capture", as_tritonparse)
    findings = irlens.json("findings", capture)["findings"]
    overflows = {mark[:2] for mark in marks("bounds.py") if mark[1] == "index_overflow"}
    assert {(f["kernel"], f["kind"]) for f in findings if f["defect"]} == overflows


def test_one_cause_is_told_once_and_programs_get_both_kinds(irlens, costed):
    capture = costed / "forms-gfx942"
    findings = irlens.json("findings", capture)["findings"]
    (gaps,) = (f for f in findings if f["restates"])
    assert (gaps["kind"], gaps["restates"]) == ("uncoalesced", "narrow_access")
    only = ["-k", gaps["hash"]]
    (narrow,) = (f for f in findings if f["hash"] == gaps["hash"] and f["kind"] == "narrow_access")
    assert narrow["places"] == gaps["places"]
    assert irlens("findings", capture, *only).stdout.count("the sectors needed") == 1

    def violated(*options):
        found = json.loads(irlens("check", capture, *only, *options, "--json", status=None).stdout)
        return [
            v["kind"] for v in found["violations"] if v["kind"] in (gaps["kind"], narrow["kind"])
        ]

    assert violated() == ["narrow_access"]
    assert violated("--ignore", "narrow_access") == []


def test_findings_go_by_the_time_that_they_save(irlens, costed):
    findings = irlens.json("findings", costed / "pairs-sm90")["findings"]
    saved = [f["saved_us"] for f in findings if not f["defect"] and f["saved_us"] is not None]
    assert saved == sorted(saved, reverse=True)
    for finding in findings:
        if (gain := finding["gain"]) is not None:
            assert finding["severity"] == ["low", "medium", "high"][(gain >= 1.1) + (gain >= 1.3)]


def test_check_fails_on_defects_and_high_findings_alone(irlens, costed):
    capture = costed / "pairs-sm90"
    findings = irlens.json("findings", capture)["findings"]
    high = {(f["kernel"], f["kind"]) for f in findings if f["severity"] == "high"}

    def violations(*ignored):
        options = [word for kind in ignored for word in ("--ignore", kind)]
        document = irlens.json("check", capture, *options, status=1)
        return {(each["kernel"], each["rule"]) for each in document["violations"]}

    assert violations() == high
    assert violations("small_grid") == {pair for pair in high if pair[1] != "small_grid"}
    irlens("check", capture, *(f"--ignore={kind}" for _, kind in high))
    irlens("check", capture, "--kernel", "_sound")


def test_an_overflow_is_ignored_by_either_of_its_lines(irlens, costed):
    (line,) = [mark[2] for mark in marks("pairs.py") if mark[0] == "overflow"]
    for each in (line, line + 1):
        irlens("check", costed / "pairs-sm90", "-k", "overflow", "--ignore", f"pairs.py:{each}")


def test_advice_on_generated_kernels_is_about_the_caller(irlens, costed):
    findings = irlens.json("findings", costed / "compiled-sm90")["findings"]
    explained = irlens.json("explain", costed / "compiled-sm90")["kernels"]
    accesses = [access for kernel in explained for access in kernel["accesses"]]
    for holders in (findings, accesses):
        causes = [cause for holder in holders for cause in holder["causes"]]
        kinds = {fix["kind"] for cause in causes for fix in cause["fixes"]}
        assert "pad" in kinds
        assert kinds <= {"pad", "static_shapes", "contiguous", "to_float32", "max_autotune"}
        assert not [cause for cause in causes if "tl." in (cause["fix"] or "")]
    for finding in findings:
        assert finding["model_source"][0]["file"] == "/project/compiled.py"
        assert finding["severity"] == "low" or any(cause["fixes"] for cause in finding["causes"])


def test_following_that_advice_leaves_none_about_the_tensors(irlens, costed):
    document = irlens.json("findings", costed / "advised-sm90")
    assert document["judged_kernels"] >= 2
    causes = [cause for finding in document["findings"] for cause in finding["causes"]]
    assert {fix["kind"] for cause in causes for fix in cause["fixes"]} <= {"max_autotune"}


def test_a_dynamic_size_is_told_to_be_static(irlens, costed):
    kernels = irlens.json("explain", costed / "dynamic-sm90")["kernels"]
    loads = [kernel["accesses"][0] for kernel in kernels]
    masks = [cause for load in loads for cause in load["causes"] if cause["cause"] == "mask_bound"]
    assert {fix["kind"] for cause in masks for fix in cause["fixes"]} == {"static_shapes"}
    static = [load["vector_bits"] for load in loads if load["vector_bits"] > 16]
    assert sorted(cause["fixed_bits"] for cause in masks) == sorted(static)


def test_the_settings_that_are_advised_do_what_they_say(irlens, costed):
    capture = costed / "settings-sm90"
    slowest = irlens.json("findings", capture)["findings"][0]
    assert (slowest["kind"], slowest["severity"]) == ("matrix_unit", "high")
    assert slowest["causes"][0]["fixes"][0]["kind"] == "input_precision"
    kernels = irlens.json("info", capture, "--full")["kernels"]
    exact = {k["hash"]: "ieee_precision" in dot["reasons"] for k in kernels for dot in k["dots"]}
    assert (exact.pop(slowest["hash"]), [*exact.values()]) == (True, [False])
    gathers = [kernel["hash"] for kernel in kernels if not kernel["dots"]]
    texts = [irlens("show", capture, "-k", each, "-s", "ttgir").stdout for each in gathers]
    assert sorted("tt.assert" in text for text in texts) == [False, True]


EDGES = [0, 1, -1, 7, 2**31 - 1, -(2**31), 2**32, 2**47, 2**62, 2**63 - 1, -(2**63), 2**64, 1e308]
ODDITIES = [None, "x", [], {}, True, 0.5]


def spoil(value, chance):
    if isinstance(value, dict):
        return {key: spoil(each, chance) for key, each in value.items() if chance.random() > 0.02}
    if isinstance(value, list):
        return [spoil(each, chance) for each in value]
    if chance.random() > 0.25:
        return value
    if str(value).startswith("0x"):
        return hex(chance.choice(EDGES[:-1]) % 2**64)
    return chance.choice(EDGES * 4 + ODDITIES) if isinstance(value, int) else value


@pytest.mark.parametrize("case", ["bounds-sm90", "forms-sm90", "pairs-gfx942", "step-sm90"])
def test_absurd_launches_give_numbers_or_null(irlens, costed, tmp_path, case):
    chance = random.Random(case)

    def change(launch):
        grid = [chance.choice([*launch["grid"], *EDGES]) for _ in range(chance.randint(1, 3))]
        return [
            launch | {"grid": each, "extracted_args": spoil(launch["extracted_args"], chance)}
            for each in (grid, launch["grid"])
        ]

    capture = rewritten(costed / case, tmp_path / "capture", change)
    irlens(capture)
    irlens("cost", capture, "--full")
    for kernel in irlens.json("cost", capture)["kernels"]:
        assert kernel["estimated_us"] is not None or kernel["not_estimated"]
        for launch in kernel["launches"]:
            assert launch["estimated_us"] is None or launch["estimated_us"] > 0
            for access in launch["accesses"] or []:
                assert access["sectors"] is None or access["sectors"] >= access["requests"] >= 0


FP8 = """
import triton, triton.language as tl
@triton.jit
def product(a, b, c):
    r = tl.arange(0, 128)
    at = r[:, None] * 128 + r[None, :]
    tl.store(c + at, tl.dot(tl.load(a + at), tl.load(b + at)))
class Pointer:
    def __init__(self, dtype): self.dtype = dtype
    def data_ptr(self): return 0
product[(1,)](Pointer(tl.float8e4nv), Pointer(tl.float8e4nv), Pointer(tl.float32), num_warps=8)
"""


@pytest.mark.skipif(not PYTHONS, reason="IRLENS_TRITON_PYTHON is not set")
def test_tritons_own_warning_stands_beside_the_finding(irlens, tmp_path):
    program, capture = tmp_path / "fp8.py", tmp_path / "capture"
    program.write_text(FP8)
    irlens("run", "--target", "sm90", "--quiet", "-o", capture, "--", PYTHONS[0], program)
    document = irlens.json("findings", capture)
    assert ("product", "matrix_unit", 7) in places(document["findings"])
    assert [d["line"] for d in document["diagnostics"] if d["level"] == "warning"] == [7]
