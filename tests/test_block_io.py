"""Intel 2D block IO in `irlens explain`. fixtures/block_io/generate.py compiled the kernels."""

import re

import pytest
from archives import copy_without, unpack
from explain.intel_ir import (
    FLAG_3_6,
    FLAG_NEWEST,
    block_pointer,
    descriptor,
    flattened,
    hinted,
    pointers,
)

CHANNEL = "tritonintelgpu-materialize-block-pointer"


def verdicts(irlens, path):
    kernels = irlens.json("explain", path)["kernels"]
    return [
        (access["block_io"], [cause["cause"] for cause in access["block_io_causes"]])
        for kernel in kernels
        for access in kernel["accesses"]
    ]


CASES = {
    "rows": (block_pointer(), "row_major", []),
    "columns": (block_pointer(strides="%one, %even", order="0, 1"), "column_major", []),
    "stale order": (block_pointer(strides="%one, %even"), "column_major", ["order_mismatch"]),
    "no unit stride": (block_pointer(strides="%even, %any"), None, ["inner_stride"]),
    "odd pitch": (block_pointer(strides="%c68, %one"), None, ["pitch"]),
    "unknown pitch": (block_pointer(strides="%any, %one"), None, ["pitch"]),
    "base": (block_pointer(base="%loose"), None, ["base_alignment"]),
    "two at once": (
        block_pointer(width="%any", offset="%three"),
        None,
        ["row_length", "offset_alignment"],
    ),
    "8-bit columns": (
        block_pointer(strides="%one, %even", order="0, 1", element="i8"),
        None,
        ["column_major_8bit"],
    ),
    "no device support": (block_pointer().replace(FLAG_3_6, "ttig.support_dpas"), None, ["target"]),
    "descriptor": (descriptor(), "row_major", []),
    "descriptor is trusted": (descriptor(base="%loose", pitch="%any"), "row_major", []),
    "descriptor pitch": (descriptor(pitch="%c68"), None, ["pitch"]),
    "descriptor width": (descriptor(width="%k"), None, ["row_length"]),
    "descriptor index": (descriptor(index="%three"), None, ["offset_alignment"]),
    "pointers": (pointers(FLAG_3_6, 64), "row_major", []),
    "pointers pitch": (pointers(FLAG_3_6, 68), None, ["pitch"]),
    "runtime pitch in 3.6": (pointers(FLAG_3_6, "%n"), None, ["pitch"]),
    "hinted pitch in 3.6": (hinted(pointers(FLAG_3_6, "%n")), None, ["pitch"]),
    "hinted pitch later": (hinted(pointers(FLAG_NEWEST, "%n")), "row_major", []),
    "unknown runtime pitch": (pointers(FLAG_NEWEST, "%k"), None, ["pitch"]),
    "mask in 3.6": (pointers(FLAG_3_6, 64, masked=True), None, ["mask"]),
    "mask later": (pointers(FLAG_NEWEST, 64, masked=True), "row_major", []),
    "flattened": (flattened(96), "row_major", []),
    "flattened with an odd pitch": (flattened(100), None, ["rank"]),
}


@pytest.mark.parametrize("name", CASES)
def test_rules(irlens, tmp_path, name):
    text, verdict, causes = CASES[name]
    (tmp_path / "tile.ttgir").write_text(text)
    assert verdicts(irlens, tmp_path / "tile.ttgir") == [(verdict, causes)]


@pytest.mark.parametrize(
    ("flag", "verdict"), [(FLAG_NEWEST, ("column_major", [])), (FLAG_3_6, (None, ["layout"]))]
)
def test_a_mark_is_believed_where_the_lowering_takes_the_layout(irlens, tmp_path, flag, verdict):
    text = pointers(flag, 68).replace("load %p", 'load %p {ttig.block_io = "column_major"}')
    (tmp_path / "tile.ttgir").write_text(text)
    assert verdicts(irlens, tmp_path / "tile.ttgir") == [verdict]


@pytest.mark.parametrize(("name", "order"), [("column_major", "row_major"), ("x", "column_major")])
def test_a_lowered_load_is_read_by_its_mark_and_not_its_name(irlens, tmp_path, name, order):
    (tmp_path / "tile.ttgir").write_text(f"""
#dpas = #ttig.dpas<{{repeatCount = 8, systolicDepth = 8, executionSize = 16, opsPerChan = 2,
  threadsPerWarp = 16, warpsPerCTA = [2, 2], repCluster = [1, 1]}}>
#b = #ttg.dot_op<{{opIdx = 1, parent = #dpas, kWidth = 2}}>
module attributes {{"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 16 : i32, {FLAG_NEWEST}}} {{
  tt.func @tile(%p: !tt.ptr<f16>, %n: i32) {{
    %{name} = ttig.2d_block_load %p, %n, %n, %n[%n, %n] {{{order}}}
      : !tt.ptr<f16> -> tensor<32x32xf16, #b> loc("{name}.py":1:1)
    tt.return
  }}
}}""")
    assert verdicts(irlens, tmp_path / "tile.ttgir") == [(order, [])]


def test_trace_goes_on_to_the_verdict(irlens, tmp_path):
    (tmp_path / "tile.ttgir").write_text(block_pointer(strides="%one, %c68"))
    stderr = irlens("explain", tmp_path / "tile.ttgir", f"-debug-only={CHANNEL}").stderr
    records = re.findall(rf"^\[{CHANNEL}\]: (.*)", stderr, re.M)
    expected = [
        "Considering op: %v = tt.load %p",
        "Found make tensor ptr op: %p = tt.make_tensor_ptr",
        "Rank: 2",
        "Fast change dim: 0",
        "fastChangeStride: %one = arith.constant 1",
        "elementWidth: 16",
        "Pitch: %c68 = arith.constant 68",
        "baseWidth: <block argument> %even",
        "offset: %zero",
        "Verdict: no block IO (pitch)",
        "Warning (order_mismatch)",
    ]
    assert [
        record[: len(start)] for record, start in zip(records, expected, strict=True)
    ] == expected


def test_order_against_stride(irlens, shared):
    assert verdicts(irlens, shared / "access" / "order-vs-stride.mlir") == [
        ("row_major", []),
        ("column_major", ["order_mismatch"]),
        ("row_major", ["order_mismatch"]),
        (None, ["pitch"]),
    ]


def checked_verdicts(text):
    """For each access of a lit test, what the CHECK lines before it ask for."""
    waiting, found = [], []
    for line in text.splitlines():
        op = re.search(r"tt\.(descriptor_)?(load|store)\b", line)
        if "// CHECK:" in line and op:
            mark = re.search(r'block_io = "(\w+)"', line)
            waiting.append(mark and mark.group(1))
        elif op and not line.lstrip().startswith("//"):
            found.append(waiting.pop(0) if waiting else None)
    return found


@pytest.mark.parametrize(
    "name",
    [
        "intel-pr2349/materialize-block-pointer.mlir",
        "intel-3.6.0/materialize-block-pointer.mlir",
        "intel-head/materialize-block-pointer.mlir",
        "intel-head/materialize-tensor-descriptor.mlir",
    ],
)
def test_upstream_check_lines(irlens, shared, name):
    path = shared / "access" / "public" / name
    expected = checked_verdicts(path.read_text())
    assert len(expected) >= 8
    assert [verdict for verdict, _ in verdicts(irlens, path)] == expected


@pytest.mark.parametrize(
    ("strides", "order", "fix"),
    [
        ("%even, %any", "1, 0", "pass 1 for `any`"),
        ("%any, %even", "0, 1", "pass 1 for `any`"),
        ("%even, %c68", "1, 0", "make dimension 1 contiguous"),
    ],
)
def test_without_a_unit_stride_order_picks_the_one_to_change(irlens, strides, order, fix):
    text = block_pointer(strides=strides, order=order)
    (kernel,) = irlens.json("explain", "-", stdin=text)["kernels"]
    (cause,) = kernel["accesses"][0]["block_io_causes"]
    assert cause["fix"].startswith(fix)


RELEASES = ["3.2.0b1", "3.3.0b1"]
ROWS, COLUMNS = ("row_major", []), ("column_major", [])
# Each `_fixed` kernel follows the advice that the one before it gets.
COMPILED = {
    "pointer_matmul": [(None, ["pointer_form"])] * 3,
    "pointer_matmul_fixed": [ROWS] * 3,
    "scores": [ROWS, (None, ["transposed_later"]), ROWS],
    "scores_fixed": [ROWS, COLUMNS, ROWS],
    "computed_pitch": [(None, ["pitch"]), ROWS, ROWS],
    "transposed_a": [(None, ["transposed_a"]), ROWS, ROWS],
    "byte_columns": [ROWS, (None, ["column_major_8bit"]), ROWS],
    "exact_dot": [(None, ["layout"])] * 3,
    "copy": [(None, ["layout"])] * 2,
    "scale": [(None, ["rank"])] * 2,
}


@pytest.fixture(scope="module", params=RELEASES)
def compiled(fixtures, tmp_path_factory, request):
    archive = fixtures / "block_io" / f"{request.param}.tar.xz"
    return unpack(archive, tmp_path_factory.mktemp("block_io"))


def lines_with_plain_accesses(llir):
    """The 2D block calls carry no location, so they are known by the absence of the others."""
    lines = dict(re.findall(r"^!(\d+) = !DILocation\(line: (\d+)", llir, re.M))
    plain = re.findall(r"(?:load|store) .*ptr addrspace\(1\).*!dbg !(\d+)", llir)
    return {int(lines[location]) for location in plain}


@pytest.mark.parametrize("name", COMPILED)
def test_verdicts_are_those_of_the_llvm_ir(irlens, compiled, name):
    llir = (compiled / name / f"{name}.llir").read_text()
    (kernel,) = irlens.json("explain", compiled / name)["kernels"]
    plain = {access["line"] for access in kernel["accesses"] if not access["block_io"]}
    assert plain == lines_with_plain_accesses(llir)
    calls = re.search(r"2d_block_(read|write)|2DBlock(Read|Write)", llir)
    assert bool(calls) == any(access["block_io"] for access in kernel["accesses"])


@pytest.mark.parametrize(
    "missing", [[], ["*.json"], ["*.ttgir", "*.llir"], ["*.json", "*.ttir", "*.llir"]], ids=str
)
def test_each_stage_gives_the_same_causes(irlens, compiled, tmp_path, missing):
    folder = copy_without(compiled, tmp_path / "part", *missing)
    if "*.ttgir" in missing:  # nothing else dates a TTIR of 3.2
        for path in folder.glob("*/*.json"):
            path.write_text(path.read_text().replace("{", '{"triton_version": "3.2.0", ', 1))
    assert {name: verdicts(irlens, folder / name) for name in COMPILED} == COMPILED


def test_a_block_pointer_matmul_passes_the_check(irlens, compiled):
    result = irlens.json("check", compiled / "pointer_matmul_fixed", "--require-block-io")
    assert not result["violations"]


def test_a_prefetch_runs_ahead_of_its_load(irlens, compiled):
    (kernel,) = irlens.json("info", compiled / "pointer_matmul_fixed")["kernels"]
    assert [loop["prefetched"] for loop in kernel["loops"]] == [2]


def test_a_loop_needs_block_io_to_be_pipelined(irlens, compiled):
    findings = irlens.json("findings", compiled / "pointer_matmul")["findings"]
    (loop,) = (finding for finding in findings if finding["kind"] == "not_pipelined")
    assert [cause["cause"] for cause in loop["causes"]] == ["no_block_io"]


def test_a_dot_narrows_the_warp(irlens, compiled):
    def widths(*args):
        (kernel,) = irlens.json("explain", *args)["kernels"]
        return [access["vector_bits"] for access in kernel["accesses"]]

    folder = compiled / "small_dot"
    assert widths(folder / "small_dot.ttir", "--target", "xpu") == widths(folder) == [64, 64, 128]
