"""`irlens findings`. fixtures/findings/generate.py made the compiled kernels."""

import json
import re
import shutil

import pytest
from archives import copy_without, unpack
from explain.large_kernels import arguments, as_ttir


@pytest.fixture(scope="module")
def compiled(fixtures, tmp_path_factory):
    return unpack(fixtures / "findings" / "compiled.tar.xz", tmp_path_factory.mktemp("findings"))


@pytest.fixture
def findings(irlens, fixtures):
    root = fixtures / "findings"
    return lambda *paths: irlens.json("findings", *paths, "--source-root", root)["findings"]


def causes(finding):
    return [cause["cause"] for cause in finding["causes"]]


@pytest.mark.parametrize("target", ["sm90", "gfx942"])
def test_well_written_kernels_have_none(irlens, compiled, target):
    """They hold scalar accesses, a bias, a transpose, an epilogue conversion and a stack array."""
    document = irlens.json("findings", compiled / target / "good")
    assert (document["judged_kernels"], document["findings"]) == (5, [])


@pytest.mark.parametrize(
    ("case", "kind", "cause", "code", "pass_name"),
    [
        (
            "sm90/odd_count",
            "narrow_access",
            "mask_bound",
            "tl.load(x + i",
            "convert-triton-gpu-to-llvm",
        ),
        (
            "gfx942/small_block",
            "narrow_access",
            "small_block",
            "tl.load(x + i",
            "tritongpu-coalesce",
        ),
        (
            "gfx942/large",
            "no_buffer_op",
            "no_pointer_range",
            "tl.load(x + i",
            "tritonamdgpu-convert-buffer-ops",
        ),
        ("sm90/spills", "spills", "register_pressure", "def layer_norm", "ptxas"),
        ("gfx942/spills", "spills", "register_pressure", "values", "llvm"),
        ("sm90/barrier", "not_pipelined", "side_effect", "for _ in range", "tritongpu-pipeline"),
        (
            "gfx942/barrier",
            "not_pipelined",
            "side_effect",
            "for _ in range",
            "tritonamdgpu-pipeline",
        ),
        (
            "sm90/conversion",
            "shared_conversion",
            "layout_mismatch",
            "tl.trans",
            "tritongpu-remove-layout-conversions",
        ),
    ],
)
def test_each_fault_gives_one_finding(findings, compiled, case, kind, cause, code, pass_name):
    [finding] = findings(compiled / case)
    assert (finding["kind"], causes(finding), finding["pass"]) == (kind, [cause], pass_name)
    assert code in finding["places"][0]["text"]
    assert bool(finding["causes"][0]["fix"]) == (code != "tl.trans")


def test_a_finding_points_into_the_ir(findings, compiled):
    [finding] = findings(compiled / "sm90" / "odd_count")
    ttgir = (compiled / "sm90" / "odd_count" / "add.ttgir").read_text().splitlines()
    assert finding["layout"].startswith("#ttg.blocked<{sizePerThread = [4]")
    assert (finding["estimated"], finding["fixed_bits"]) == (False, 128)
    for place in finding["places"]:
        assert f"tt.{place['what']} " in ttgir[place["stage_line"] - 1]


def test_from_ttir_it_is_an_estimate(findings, compiled, tmp_path):
    folder = copy_without(compiled / "sm90" / "odd_count", tmp_path / "k", "*.ttgir", "*.ptx")
    [finding] = findings(folder)
    assert (finding["estimated"], finding["places"][0]["stage"]) == (True, "ttir")


def test_what_is_in_a_loop_comes_first(findings, compiled):
    inner, outer = findings(compiled / "sm90" / "in_a_loop")
    assert (inner["loop_depth"], causes(inner)) == (1, ["stride_alignment"])
    assert (outer["loop_depth"], causes(outer)) == (0, ["base_alignment"])
    assert inner["impact"] > outer["impact"]


def test_causes_that_differ_in_their_value_are_one(findings, compiled):
    [finding] = findings(compiled / "gfx942" / "large")
    assert finding["causes"][0]["why"].endswith("; likewise `y`")


def test_variants_are_listed_once(findings, compiled, tmp_path):
    for number in range(3):
        folder = copy_without(compiled / "sm90" / "odd_count", tmp_path / str(number))
        metadata = json.loads((folder / "add.json").read_text())
        (folder / "add.json").write_text(json.dumps({**metadata, "hash": str(number) * 64}))
    assert [finding["variants"] for finding in findings(tmp_path)] == [3]


@pytest.mark.parametrize(("release", "culprit"), [("3.7.1", "tt.assert"), ("3.6.0", None)])
def test_variants_with_another_culprit_are_listed_apart(
    findings, compiled, tmp_path, release, culprit
):
    """Triton 3.6 pipelines a loop that asserts, so there the assert is not to blame."""
    for name, op in [("a", "gpu.barrier"), ("b", 'tt.assert %true, "in range" : i1')]:
        folder = copy_without(compiled / "sm90" / "barrier", tmp_path / name)
        ir, metadata = folder / "linear.ttgir", folder / "linear.json"
        ir.write_text(ir.read_text().replace("gpu.barrier", op))
        changes = {"hash": name * 64, "triton_version": release}
        metadata.write_text(json.dumps(json.loads(metadata.read_text()) | changes))
    assert {found["causes"][0]["value"] for found in findings(tmp_path)} == {"gpu.barrier", culprit}


def test_variants_that_spill_under_another_cap_are_listed_apart(findings, compiled, tmp_path):
    for name, waves in [("a", 0), ("b", 8)]:
        metadata = copy_without(compiled / "gfx942" / "spills", tmp_path / name) / "layer_norm.json"
        changes = {"hash": name * 64, "waves_per_eu": waves}
        metadata.write_text(json.dumps(json.loads(metadata.read_text()) | changes))
    spills = [found for found in findings(tmp_path) if found["kind"] == "spills"]
    assert len({found["causes"][0]["fixes"][0]["kind"] for found in spills}) == len(spills) == 2


def test_assembly_alone_does_not_ask_for_more_warps(findings, compiled, tmp_path):
    (path,) = (compiled / "gfx942" / "spills").glob("*.amdgcn")
    (found,) = findings(shutil.copy(path, tmp_path))
    assert [fix["kind"] for fix in found["causes"][0]["fixes"]] == ["shrink_block"]


def test_the_order_does_not_depend_on_threads(irlens, compiled):
    one, many = (irlens.json("findings", compiled, "--jobs", n)["findings"] for n in (1, 4))
    assert one == many
    impacts = [finding["impact"] for finding in one]
    assert len(impacts) > 10
    assert impacts == sorted(impacts, reverse=True)


def test_bank_conflicts_get_a_layout(findings, fixtures):
    [finding] = findings(fixtures / "findings" / "columns.ttgir")
    assert finding["kind"] == "bank_conflicts"
    assert finding["causes"][0]["fixes"][-1]["value"].startswith("#ttg.")


def test_block_io(findings, tmp_path):
    from test_block_io import block_pointer

    (tmp_path / "tile.ttgir").write_text(block_pointer(strides="%one, %c68"))
    found = [(finding["kind"], causes(finding)) for finding in findings(tmp_path / "tile.ttgir")]
    assert found == [("no_block_io", ["pitch"]), ("order_mismatch", ["order_mismatch"])]


def test_a_pass_log_names_the_pass(findings, shared):
    corpus = shared / "corpus"
    log = corpus / "passes" / "triton-3.6.0" / "attention_forward-gfx942.log.zst"
    found = findings(corpus / "cache" / "triton-3.6.0", log, "--kernel", "attention_forward")
    conversion = next(f for f in found if f["kind"] == "shared_conversion")
    assert conversion["pass"] == "tritonamdgpu-accelerate-matmul"
    assert conversion["pass_run"] is not None


def test_options_supply_what_a_bare_ttir_lacks(irlens):
    text = as_ttir(arguments(1))
    usual = irlens.json("findings", "-", stdin=text)["findings"]
    assert [finding["kind"] for finding in usual] == ["narrow_access"]
    options = ("--target", "gfx942", "--num-warps", "4", "--triton-version", "3.6")
    on_amd = irlens.json("findings", "-", *options, stdin=text)["findings"]
    assert [finding["kind"] for finding in on_amd] == ["narrow_access", "no_buffer_op"]
    assert "assuming" not in irlens("findings", "-", *options, stdin=text).stdout


def test_a_name_that_is_part_of_a_word_does_not_keep_findings_apart(irlens):
    """The `d` of "add" is no mention of the pointer `d`."""
    text = as_ttir(arguments(2)).replace("%x0", "%p").replace("%x1", "%d").replace("%n1 ", "%n0 ")
    options = ("--target", "gfx942", "--triton-version", "3.6")
    found = irlens.json("findings", "-", *options, stdin=text)["findings"]
    assert [len(f["places"]) for f in found if f["kind"] == "no_buffer_op"] == [2]


def test_buffers_with_one_layout_get_proposals_of_their_own(irlens, fixtures):
    text = (fixtures / "findings" / "columns.ttgir").read_text()
    second = "".join(re.findall(r".*ttg.local_.*\n", text)).replace("%b", "%other_b")
    pairs = re.search(r"#columns = (.*)", text)[1].replace("[32, 1]", "[2, 16]")
    text = text.replace("    tt.return", second.replace("#columns", pairs) + "    tt.return")
    printed = irlens("layout", "-", stdin=text).stdout
    assert re.findall(r"In place of #plain .* line (\d+)", printed) == ["9", "11"]


def test_a_load_from_a_buffer_that_is_not_defined_is_still_judged(irlens, tmp_path):
    (tmp_path / "excerpt.ttgir").write_text("""\
#blocked = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [32, 1], warpsPerCTA = [1, 4], \
order = [0, 1]}>
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  tt.func public @excerpt() {
    %tile = ttg.local_load %elsewhere : !ttg.memdesc<32x32xf32, #shared, #ttg.shared_memory> \
-> tensor<32x32xf32, #blocked>
    tt.return
  }
}
""")
    (finding,) = irlens.json("findings", tmp_path / "excerpt.ttgir")["findings"]
    assert finding["kind"] == "bank_conflicts"


def strided_loads(strides):
    """TTIR with one load for each stride."""
    ints, pointers = "tensor<1024xi32>", "tensor<1024x!tt.ptr<f32>>"
    loads = "".join(
        f"""
    %s{n} = arith.constant dense<{stride}> : {ints}
    %o{n} = arith.muli %i, %s{n} : {ints}
    %p{n} = tt.addptr %base, %o{n} : {pointers}, {ints}
    %v{n} = tt.load %p{n} : {pointers}"""
        for n, stride in enumerate(strides)
    )
    return f"""module {{
  tt.func public @fused(%x: !tt.ptr<f32> {{tt.divisibility = 16 : i32}}) {{
    %i = tt.make_range {{end = 1024 : i32, start = 0 : i32}} : {ints}
    %base = tt.splat %x : !tt.ptr<f32> -> {pointers}{loads}
    tt.return
  }}
}}
"""


@pytest.mark.parametrize("count", [12, 120])
def test_small_findings_add_up(irlens, count):
    text = strided_loads(range(2, count + 2))
    [found] = irlens.json("findings", "-", "--target", "sm90", stdin=text)["findings"]
    assert (found["severity"], found["parts"], len(found["places"])) == ("high", count, count)
    irlens("check", "-", "--target", "sm90", stdin=text, status=1)


def test_a_sum_that_is_still_small_is_dropped(irlens):
    text = strided_loads([2, 3] + [1] * 400)
    assert irlens.json("findings", "-", "--target", "sm90", stdin=text)["findings"] == []
