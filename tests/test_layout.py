"""`irlens layout` on one layout: triton-tensor-layout's interface, and the questions beyond it."""

import gzip
import json
import re
import xml.etree.ElementTree as ET
from collections import Counter

import pytest

ROWS = (
    "#ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], "
    "order = [1, 0]}>"
)
COLUMNS = (
    "#ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [32, 1], warpsPerCTA = [1, 4], "
    "order = [0, 1]}>"
)
TINY = "#ttg.blocked<{sizePerThread = [1], threadsPerWarp = [4], warpsPerCTA = [1], order = [0]}>"
PLAIN = "#ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>"
MMA = (
    "#ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], "
    "instrShape = [16, 8]}>"
)
TILE = "tensor<32x32xf32>"
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def tool(irlens, tmp_path_factory):
    link = tmp_path_factory.mktemp("bin") / "triton-tensor-layout"
    link.symlink_to(irlens.path)
    program = type(irlens)(link)
    program.path = link
    return program


@pytest.fixture(scope="module")
def costs(fixtures):
    return fixtures / "layouts/costs.ttgir"


def bases(irlens, layout, tensor, *options):
    return irlens.json("layout", "-l", layout, "-t", tensor, *options)["layouts"][0]["bases"]


def headers(text):
    return re.findall(r"^Print layout attribute: (#[\w.]+)", text, re.MULTILINE)


def test_both_names_print_both_views(irlens, tool):
    header = f"Print layout attribute: {TINY}\n"
    grid = "[T0:0, T1:0, T2:0, T3:0, T0:1, T1:1, T2:1, T3:1]\n"
    assert tool("-l", TINY, "-t", "tensor<8xf16>").stdout == header + grid
    assert irlens("layout", f"--l={TINY}", "--t", "tensor<8xf16>").stdout == header + grid
    for flag in ("-use-hw-view", "--use-hw-view"):
        text = tool("-l", TINY, "-t", "tensor<8xf16>", flag).stdout
        assert text == header + "Warp0:\n(0), (1), (2), (3)\n(4), (5), (6), (7)\n"


def test_matches_the_compilers_text(tool, shared):
    for line in (shared / "layouts/printed.jsonl").read_text().splitlines()[::10]:
        row = json.loads(line)
        view = ["-use-hw-view"] if row["view"] == "hw" else []
        text = tool("-l", row["layout"], "-t", row["tensor"], *view).stdout
        assert text == f"Print layout attribute: {row['layout']}\n{row['text']}"


def test_a_file_comes_first_and_other_aliases_are_passed_over(tool, costs):
    done = tool("-l", MMA, "-i", costs, "-t", TILE)
    assert headers(done.stdout) == ["#rows", "#columns", "#plain", "#padded", "#ttg.nvidia_mma"]
    assert "\n\n" not in done.stdout
    assert done.stderr == ""


def test_named_aliases_keep_their_order_and_a_blank_line(tool, costs):
    text = tool("-i", costs, "-alias-names=plain,rows", "-t", TILE).stdout
    assert headers(text) == ["#plain", "#rows"]
    assert text.count("]]\n\n") == 2


def test_a_saved_file_reads_like_a_clean_one(tool, costs):
    mangled = gzip.compress(b"\xef\xbb\xbf" + costs.read_bytes().replace(b"\n", b"\r\n"))
    assert tool("-i", "-", "-t", TILE, stdin=mangled).stdout == tool("-i", costs, "-t", TILE).stdout


def test_aliases_are_written_out_and_other_ranks_only_warn(tool):
    aliases = f"#b = {ROWS}\n#s = #ttg.slice<{{parent=#b,dim=0}}>\n"
    done = tool("-i", "-", "-t", "tensor<32xf16>", stdin=aliases)
    assert done.stdout.startswith(
        f"Print layout attribute: #s = #ttg.slice<{{dim = 0, parent = {ROWS}}}>\n"
    )
    assert "#b: " in done.stderr


def test_output_file(tool, tmp_path):
    out = tmp_path / "out.txt"
    assert tool("-l", ROWS, "-t", TILE, "-o", out).stdout == ""
    assert out.read_text() == tool("-l", ROWS, "-t", TILE).stdout
    tool("-l", "#nothing", "-t", TILE, "-o", out, status=1)
    assert out.read_text().startswith("Print")
    assert tool("-t", TILE).stdout == ""


def test_the_original_errors(tool, costs, tmp_path):
    junk = tmp_path / "junk"
    junk.write_text("this is not MLIR\n")
    absent = "No such file or directory"
    for arguments, message in [
        (["-l", ROWS], "Must specify the tensor type argument"),
        (["-t", "tensor<4x"], "Fail to parse the tensor type argument: tensor<4x"),
        (["-t", "tensor<4xfoo>"], "Fail to parse the tensor type argument: tensor<4xfoo>"),
        (["-t", "f32"], "Invalid tensor type argument: f32"),
        (["-t", "vector<4xf32>"], "Invalid tensor type argument: vector<4xf32>"),
        (["-t", TILE, "-i", tmp_path / "no"], f"Could not open input file: {absent}"),
        (["-t", TILE, "-i", junk], f"Fail to parse the input file: {junk}"),
        (["-t", TILE, "-i", costs, "-alias-names=rows,x"], "Can't find the layout attribute: x"),
        (["-t", TILE, "-i", costs, "-l", "#ttg.blocked"], "Invalid layout attribute: #ttg.blocked"),
        (
            ["-t", TILE, "-i", costs, "-alias-names=smem"],
            "Unsupported tensor layout attribute: #ttg.shared_memory",
        ),
        (
            ["-t", TILE, "-l", ROWS, "-o", tmp_path / "no/out"],
            f"Error: {absent} : unable to open {tmp_path}/no/out for output",
        ),
    ]:
        done = tool(*arguments, status=1)
        assert (done.stdout, done.stderr.splitlines()[-1]) == ("", message)


@pytest.mark.parametrize(
    ("layout", "tensor", "message", "marked"),
    [
        (ROWS, "tensor<8xf16>", "the tensor has rank 1, and the layout has rank 2", "8"),
        (ROWS, "tensor<24x8xf16>", "24 is not a power of two", "24x8"),
        (ROWS, "tensor<?x8xf16>", "every extent to be known", "?x8"),
        (ROWS, "tensor<2097152x2097152xf16>", "the limit is 2^40", "2097152x2097152"),
        (ROWS.replace("[4, 8]", "[4, 12]"), TILE, "12 is not a power of two", "12"),
        (ROWS.replace("[1, 0]", "[1, 1]"), TILE, "each axis from 0 to 1 once", "[1, 1]"),
        (ROWS.replace("[4, 1]", "[4]"), TILE, "has rank 1", "[4]"),
        ("#ttg.padded_shared<[] {order = [1, 0]}>", TILE, "needs a padding", "#ttg.padded_shared"),
        (ROWS.replace("order", "odrer"), TILE, "no field `odrer`", "odrer"),
        ("#ttg.slice<{dim = 0, parent = #mma}>", TILE, "#mma is not defined", "#mma"),
        (f"#ttg.slice<{{dim = 7, parent = {ROWS}}}>", "tensor<8xf16>", "axes 0 to 1", "7"),
        (
            "#ttg.linear<{register = [[2]], lane = [], warp = [], block = []}>",
            "tensor<4xf16>",
            "without a place",
            "#ttg.linear",
        ),
    ],
)
def test_errors_point_at_the_fault(tool, layout, tensor, message, marked):
    first, line, caret, _ = tool("-l", layout, "-t", tensor, status=1).stderr.splitlines()
    assert message in first
    assert line[caret.index("^") : len(caret)] == marked


def test_a_large_shape_is_refused_but_still_answers(irlens):
    huge = "tensor<65536x65536xf16>"
    assert "4194304" in irlens("layout", "-l", ROWS, "-t", huge, status=1).stderr
    refusal = irlens("layout", "-l", ROWS, "-t", huge, "--svg", "-", status=1).stderr
    assert re.search(r"\b65536\b", refusal)
    assert len(bases(irlens, ROWS, huge)["register"]) == 25


def test_padding_shows_in_the_offsets(tool):
    padded = "#ttg.padded_shared<[2:+1, 4:+2] {order = [0], shape = [8]}>"
    text = tool("-l", padded, "-t", "tensor<8xf16>", "-use-hw-view").stdout
    assert re.findall(r"Offset: (\d+)", text) == ["0", "1", "3", "4", "8", "9", "11", "12"]


@pytest.mark.parametrize(
    ("old", "new", "tensor"),
    [
        (ROWS.replace("ttg", "triton_gpu"), ROWS, TILE),
        (
            ROWS[:-2] + ", CTAsPerCGA = [2, 4], CTASplitNum = [2, 2], CTAOrder = [1, 0]}>",
            ROWS[:-2] + ", CGALayout = [[0, 1], [0, 0], [1, 0]]}>",
            TILE,
        ),
        (
            "#triton_gpu.shared<{vec = 8, perPhase = 2, maxPhase = 4, order = [1, 0], "
            "hasLeadingOffset = false}>",
            "#ttg.swizzled_shared<{vec = 8, perPhase = 2, maxPhase = 4, order = [1, 0]}>",
            TILE,
        ),
        (
            "#triton_gpu.shared<{vec = 8, perPhase = 2, maxPhase = 4, order = [0, 1], "
            "hasLeadingOffset = true}>",
            "#ttg.nvmma_shared<{swizzlingByteWidth = 64, transposed = true, elementBitWidth = 16}>",
            "tensor<128x64xf16>",
        ),
        (
            "#ttg.amd_mfma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [2, 2], "
            "instrShape = [16, 16], isTransposed = true, elementType = f64}>",
            "#ttg.amd_mfma<{version = 3, warpsPerCTA = [2, 2], instrShape = [16, 16, 4], "
            "isTransposed = true, elementBitWidth = 64}>",
            "tensor<64x64xf64>",
        ),
        (
            "#triton_gpu.amd_wmma<{warpsPerCTA = [2, 2]}>",
            "#ttg.amd_wmma<{version = 1, isTranspose = false, "
            "ctaLayout = {warp = [[0, 1], [1, 0]]}}>",
            "tensor<64x64xf32>",
        ),
        (
            "#ttg.padded_shared<[32:+4] {order = [0, 1]}>",
            "#ttg.padded_shared<[32:+4] {order = [0, 1], shape = [32, 32]}>",
            TILE,
        ),
        (
            "#triton_nvidia_gpu.tensor_memory_encoding<blockM = 128, blockN = 64, unpacked = true>",
            "#ttng.tensor_memory_encoding<blockM = 128, blockN = 64, colStride = 2>",
            "tensor<128x64xf16>",
        ),
        (
            "#ttng.tensor_memory_encoding<blockM = 128, blockN = 64, colStride = 1, CTASplitM = 2>",
            "#ttng.tensor_memory_encoding<blockM = 128, blockN = 64, colStride = 1, "
            "CGALayout = [[1, 0]]>",
            "tensor<256x64xf32>",
        ),
    ],
)
def test_an_old_spelling_means_the_same_and_is_kept(irlens, old, new, tensor):
    found = irlens.json("layout", "-l", old, "-t", tensor)["layouts"][0]
    assert found["bases"] == bases(irlens, new, tensor)
    assert found["layout"] == old


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        (ROWS[:-2] + ", CTAsPerCGA = [1, 1], CTASplitNum = [1, 1], CTAOrder = [1, 0]}>", ROWS),
        ("#ttg.swizzled_shared<{order=[1,0], maxPhase=1 : i32, perPhase=1, vec=1}>", PLAIN),
        (
            f"#ttg.dot_op<{{opIdx = 0, parent = {ROWS}, kWidth = 0}}>",
            f"#ttg.dot_op<{{opIdx = 0, parent = {ROWS}}}>",
        ),
        (
            "#triton_intel_gpu.dpas<{repeatCount = 8, systolicDepth = 8, executionSize = 16, "
            "opsPerChan = 2, threadsPerWarp = 16, warpsPerCTA = [1, 1], repCluster = [2, 1]}>",
            "#triton_intel_gpu.dpas<{repeatCount = 8, systolicDepth = 8, executionSize = 16, "
            "opsPerChan = 2, threadsPerWarp = 16, warpsPerCTA = [1, 1], repCluster = [2, 1], "
            "A = [16, 16], B = [16, 16], C = [16, 16]}>",
        ),
    ],
)
def test_canonical_spelling(irlens, written, printed):
    assert irlens.json("layout", "-l", written, "-t", TILE)["layouts"][0]["layout"] == printed


def test_partitions_take_pieces_in_turn(irlens):
    fields = f"numPartitions = 2, numGroups = 2, partitionDim = 0, partitionLayout = {PLAIN}"
    found = bases(irlens, f"#ttg.partitioned_shared<{{{fields}}}>", "tensor<8x2xf16>")
    assert found == {"offset": [[0, 1], [1, 0], [4, 0]], "partition": [[2, 0]], "block": []}


def test_triton_3_9_drops_repeated_registers(irlens):
    assert bases(irlens, ROWS, "tensor<16x1xf16>")["register"] == [[0, 0], [0, 0]]
    assert bases(irlens, ROWS, "tensor<16x1xf16>", "--triton-version", "3.9")["register"] == []


def test_owners_and_threads_agree_with_the_grid(irlens):
    question = ("layout", "-l", MMA, "-t", "tensor<16x16xf16>")
    cell = irlens(*question).stdout.splitlines()[1 + 9].split(",")[3]
    owners = irlens.json(*question, "--element", "(9, 3)")["owners"]
    assert [f"T{o['thread']}:{o['register']}" for o in owners] == re.findall(r"T[\d:]+", cell)
    assert len(owners) == 2
    for owner in owners:
        held = irlens.json(*question, "--thread", owner["thread"])["elements"]
        assert held[owner["register"]] == [9, 3]


def test_conflicts_and_proposals_that_cure_them(irlens):
    question = ("layout", "-l", COLUMNS, "-t", TILE, "--shared")
    found = irlens.json(*question, PLAIN)
    assert found["bank_conflicts"] == 31
    assert found["simulation"]["words_in_bank"] == [32] + [0] * 31
    assert "no ldmatrix" in found["simulation"]["assumes"]
    swizzle, padding = (irlens.json(*question, p["layout"]) for p in found["proposals"])
    assert (swizzle["bank_conflicts"], swizzle["simulation"]["ways"]) == (0, 1)
    assert (padding["bank_conflicts"], padding["simulation"]["ways"]) == (None, 1)
    assert swizzle["proposals"] == []


@pytest.mark.parametrize(
    ("target", "ways"), [("sm90", 8), ("gfx950", 8), ("gfx1250", 4), ("xpu", 16)]
)
def test_the_target_sets_the_banks(irlens, target, ways):
    # Each lane reads from its own row of 8 words, but for 16 banks from its own row of 16.
    tensor = "tensor<32x16xf32>" if target == "xpu" else "tensor<32x8xf32>"
    layout = COLUMNS.replace("[1, 4]", "[1, 16]")
    found = irlens.json("layout", "-l", layout, "-t", tensor, "--shared", PLAIN, "--target", target)
    assert found["simulation"]["ways"] == ways


def test_a_transposed_operand_is_also_simulated_with_ldmatrix(irlens):
    operand = f"#ttg.dot_op<{{opIdx = 1, parent = {MMA}, kWidth = 2}}>"
    question = ("layout", "-l", operand, "-t", "tensor<32x64xf16>", "--shared", PLAIN)
    matrix = irlens.json(*question)["matrix_simulation"]
    assert (matrix["instruction"], matrix["ways"]) == ("ldmatrix.trans", 8)
    assert irlens.json(*question, "--target", "sm80", "--store")["matrix_simulation"] is None


def test_conversions_match_the_compiler(irlens, shared):
    for line in (shared / "layouts/conversions.jsonl").read_text().splitlines()[::13]:
        row = json.loads(line)
        found = irlens.json("layout", "-l", row["src"], "-t", row["tensor"], "--to", row["dst"])
        conversion = found["conversion"]
        assert (conversion["class"], conversion["estimated"]) == (row["class"], False)
        assert conversion["scratch_bytes"] == row["scratch_bytes"]


def test_an_unchecked_scratch_size_says_so(irlens):
    question = ("layout", "-l", COLUMNS, "-t", TILE, "--to", ROWS)
    checked = irlens.json(*question)["conversion"]
    assert (checked["scratch_bytes"], checked["estimated"]) == (4096, False)
    assert irlens.json(*question, "--triton-version", "3.4")["conversion"]["estimated"]


def test_svg_has_each_cell_and_marks_the_conflicts(irlens, tmp_path):
    path = tmp_path / "grid.svg"
    irlens("layout", "-l", COLUMNS, "-t", TILE, "--shared", PLAIN, "--svg", path)
    grids = [g for g in ET.parse(path).iter(f"{SVG}g") if g.get("class") == "grid"]
    registers, memory = (grid.findall(f"{SVG}rect") for grid in grids)
    assert sorted(Counter(cell.get("fill") for cell in registers).values()) == [256] * 4
    assert registers[33].find(f"{SVG}title").text == "(1, 1): warp 1, lane 1, register 0"
    assert [cell.get("x") for cell in memory if cell.get("class") == "conflict"] == ["0"] * 32


def test_svg_keeps_the_users_text_as_text(irlens):
    tensor = "tensor<256x256x!tt.ptr<f16>>"
    root = ET.fromstring(irlens("layout", "-l", ROWS, "-t", tensor, "--svg", "-").stdout)
    assert "blocked on 256x256x!tt.ptr<f16>" in [text.text for text in root.iter(f"{SVG}text")]


def test_wide_svg_panels_are_stacked(irlens):
    def corners(tensor):
        svg = irlens("layout", "-l", ROWS, "-t", tensor, "--to", COLUMNS, "--svg", "-").stdout
        panels = ET.fromstring(svg).findall(f"{SVG}g")
        return zip(*(re.findall(r"\d+", panel.get("transform")) for panel in panels), strict=True)

    assert [len(set(values)) for values in corners("tensor<16x64xf16>")] == [1, 2]
    assert [len(set(values)) for values in corners("tensor<8x8xf16>")] == [2, 1]


@pytest.mark.parametrize(
    "given", [["-l", "#columns", "-t", TILE], ["-t", TILE[:-1] + ", #columns>"]]
)
def test_a_question_is_about_the_given_layout_not_the_files_first(irlens, costs, given):
    found = irlens.json("layout", "-i", costs, *given, "--shared", "#plain")
    assert [layout["layout"] for layout in found["layouts"]] == [COLUMNS]
    assert found["bank_conflicts"] == 31
    assert irlens("layout", "-i", costs, *given, "--svg", "-").stdout.startswith("<svg")


def test_text_pasted_from_the_ir(irlens, costs):
    assert bases(irlens, f"#blocked1 = {ROWS}", TILE) == bases(irlens, ROWS, TILE)
    buffers = "!ttg.memdesc<3x16x8xf16, #plain, #smem, mutable>"
    assert bases(irlens, PLAIN, buffers) == bases(irlens, PLAIN, "tensor<16x8xf16>")
    (found,) = irlens.json("layout", "-i", costs, "-t", buffers, "--describe")["layouts"]
    assert (found["layout"], found["shape"]) == (PLAIN, [16, 8])


def test_an_alias_with_several_meanings_is_warned_of(irlens):
    text = f"#a = {ROWS}\n#b = {ROWS}\n// -----\n#a = {COLUMNS}\n#b = {ROWS}\n"
    found = irlens.json("layout", "-i", "-", "-t", TILE, "-alias-names=a,b", stdin=text)
    (warning,) = found["warnings"]
    assert warning.startswith("-:4: ")
    assert found["layouts"][0]["layout"] == COLUMNS


@pytest.mark.parametrize(
    ("version", "starts"),
    [
        ("3.2", ["#triton_gpu.shared<{vec = 8,"]),
        ("3.4", ["#ttg.swizzled_shared<{vec = 8,"]),
        ("3.5", ["#ttg.swizzled_shared<", "#ttg.padded_shared<[64:+4] {order = [1, 0]}>"]),
        ("3.6", ["#ttg.swizzled_shared<", "#ttg.padded_shared<[64:+4] {order = [1, 0], shape"]),
    ],
)
def test_proposals_are_spelled_as_the_release_reads_them(irlens, version, starts):
    def proposals(ctas):
        mma, plain = (text.replace("}>", f"{ctas}}}>") for text in (MMA, PLAIN))
        query = ("-l", mma, "-t", "tensor<128x128xf16>", "--shared", plain)
        found = irlens.json("layout", *query, "--triton-version", version)["proposals"]
        return [proposal["layout"] for proposal in found]

    assert all(text.startswith(start) for text, start in zip(proposals(""), starts, strict=True))
    cluster = "CGALayout = [[0, 0], [1, 0]]"
    old = "CTAsPerCGA = [2, 2], CTASplitNum = [2, 1], CTAOrder = [1, 0]"
    assert (cluster if version == "3.6" else old) in proposals(f", {cluster}")[0]


@pytest.mark.parametrize("option", ["-o", "--svg"])
def test_an_output_does_not_replace_the_input(irlens, tmp_path, option):
    path = tmp_path / "aliases.mlir"
    path.write_text(f"#rows = {ROWS}\n")
    done = irlens("layout", "-i", path, "-t", TILE, option, path, status=2)
    assert str(path) in done.stderr
    assert path.read_text() == f"#rows = {ROWS}\n"


def test_an_unreadable_input_is_refused_with_its_cause(irlens, tmp_path):
    path = tmp_path / "aliases.mlir"
    path.write_bytes(b"ML\xefR\0")
    assert "MLIR bytecode" in irlens("layout", "-i", path, "-t", TILE, status=1).stderr
