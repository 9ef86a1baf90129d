"""What irlens says of a kernel, against what a real Triton made of it."""

import functools
import re

import pytest
from advice import fixes
from test_run_triton import PYTHONS, Runner

CASES = {
    "sm90": "row_major transposed bytes bias flag branch staged_branch accumulate printing chosen"
    " peeled1 peeled2 indexed crossed released",
    "gfx950": "unrolled",
    "gfx942": "accumulate peeled2",
    "sm100": "row_major transposed",
    "gfx90a": "accumulate chosen",
}

# One worker takes them all, so that each capture is made once.
pytestmark = pytest.mark.xdist_group("facts")


@pytest.fixture(scope="module", params=PYTHONS or [None])
def case(request, irlens, tmp_path_factory):
    if not request.param:
        pytest.skip("IRLENS_TRITON_PYTHON is not set")

    @functools.cache
    def capture(target, names):
        run = Runner(irlens, request.param, tmp_path_factory.mktemp("facts"))
        run(f"--target {target} --no-passes", "facts.py", *names.split())
        return run

    return lambda target, name: Case(capture(target, CASES.get(target, name)), name)


class Case:
    def __init__(self, run, name):
        self.ask = lambda command: run.irlens.json(command, run.folder, "-k", name)
        (self.kernel,) = self.ask("info")["kernels"]
        stage = "ptx" if self.kernel["target"].startswith("sm") else "amdgcn"
        self.assembly = run.irlens("show", run.folder, "-k", name, "--stage", stage).stdout
        self.check = lambda *flags: run.irlens("check", run.folder, "-k", name, *flags)

    def findings(self, kind):
        return [found for found in self.ask("findings")["findings"] if found["kind"] == kind]

    def accesses(self):
        return self.ask("explain")["kernels"][0]["accesses"]


def names(causes):
    return [cause["cause"] for cause in causes]


@pytest.mark.parametrize("target", ["sm90", "sm100"])
@pytest.mark.parametrize("layout", ["row_major", "transposed"])
def test_a_copy_is_as_wide_as_its_buffer_allows(case, target, layout):
    it = case(target, layout)
    copies = re.findall(r"cp\.async\.c[ag]\S* \[.*?\], \[.*?\], (\w+)", it.assembly)
    narrowest = min(8 * int(size, 0) for size in copies)
    right = it.accesses()[1]
    assert (right["vector_bits"], right["lowered_bits"], right["note"]) == (*[narrowest] * 2, None)
    assert narrowest == 128 or layout == "row_major"
    assert narrowest == 32 or (target, layout) != ("sm90", "row_major")
    if narrowest < 128:
        (found,) = it.findings("narrow_access")
        assert (names(found["causes"]), found["fixed_bits"]) == (["shared_layout"], 128)
        assert fixes(found["causes"][0]) == [("transpose", "b", None)]


def test_a_pipelined_loop_says_why_it_leaves_a_load_out(case):
    it = case("sm90", "bytes")
    (loop,) = it.kernel["loops"]
    assert loop["pipelined"]
    assert [(load["text"][:5], names(load["causes"])) for load in loop["left_out"]] == [
        ("right", ["shared_layout"])
    ]
    it = case("sm90", "bias")
    assert [names(load["causes"]) for load in it.kernel["loops"][0]["left_out"]] == [["no_dot"]]
    assert it.findings("not_pipelined") == []


def test_a_flag_that_is_loaded_ahead_pipelines_nothing(case):
    it = case("sm90", "flag")
    (loop,) = it.kernel["loops"]
    assert (loop["pipelined"], names(loop["causes"])) == (False, ["conditional_load"])
    assert len(it.findings("not_pipelined")) == 1


def test_a_dot_under_a_branch_needs_the_loops_own_stages(case):
    (loop,) = case("sm90", "branch").kernel["loops"]
    assert (loop["pipelined"], names(loop["causes"])) == (False, ["no_dot"])
    assert [amount for _, _, amount in fixes(loop["causes"][0])] == [3]
    (loop,) = case("sm90", "staged_branch").kernel["loops"]
    assert (loop["pipelined"], loop["left_out"]) == (True, [])


@pytest.mark.parametrize(("target", "stages"), [("sm90", 1), ("sm90", 2), ("gfx942", 2)])
def test_a_peeled_trip_is_no_prologue(case, target, stages):
    (loop,) = case(target, f"peeled{stages}").kernel["loops"]
    assert (loop["pipelined"], loop["prefetched"]) == (stages > 1, stages - 1)
    assert loop["left_out"] == [] or stages == 1


def test_indices_that_are_loaded_ahead_pipeline_no_tile(case):
    (loop,) = case("sm90", "indexed").kernel["loops"]
    assert (loop["pipelined"], names(loop["causes"])) == (False, ["conditional_load"])


def test_an_unrolled_loop_is_not_judged_by_its_remainder(case):
    it = case("gfx950", "unrolled")
    main, rest = it.kernel["loops"]
    assert (main["pipelined"], names(rest["causes"])) == (True, ["remainder"])
    narrowest = min(
        width["bits"] for kind in ("load", "async_copy") for width in it.kernel["widths"][kind]
    )
    assert [access["vector_bits"] for access in it.accesses()[:2]] == [narrowest] * 2


def test_each_transposed_operand_is_named(case):
    (found,) = case("sm90", "crossed").findings("matrix_unit")
    assert [value for _, value, _ in fixes(found["causes"][0])] == ["a", "b"]


def test_an_order_that_was_chosen_is_not_called_the_default(case):
    (found,) = case("sm90", "released").findings("atomic_contention")
    assert [place["text"] for place in found["places"]] == ["tl.atomic_add(y + index, 1.0)"]


@pytest.mark.parametrize("target", ["sm80", "sm90", "gfx90a", "gfx942"])
def test_an_atomic_that_loops_on_a_swap_says_so(case, target):
    it = case(target, "accumulate")
    swaps = bool(re.search(r"\.cas\.|_cmpswap", it.assembly))
    atomic = it.accesses()[1]
    assert swaps or target not in ("sm80", "gfx90a")
    assert atomic["loops_on_cas"] == swaps
    assert (atomic["vector_bits"], atomic["note"]) == (atomic["lowered_bits"], None)


def test_the_arguments_of_a_print_are_no_spills(case):
    it = case("sm90", "printing")
    kernel = it.kernel
    assert (kernel["resources"]["stack_bytes"] > 0, kernel["spills"]) == (True, 0)
    it.check("--no-spills")
    assert names(it.kernel["loops"][0]["causes"]) == ["no_dot"]


@pytest.mark.parametrize("target", ["sm90", "gfx90a"])
def test_in_gluon_the_author_chose_the_layout(case, target):
    it = case(target, "chosen")
    found = it.findings("bank_conflicts")
    assert {f["pass"] for f in found} == {None}
    assert {kind for f in found for kind, _, _ in fixes(f["causes"][0])} == {"shared_layout"}
