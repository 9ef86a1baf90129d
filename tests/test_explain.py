"""`irlens explain` on recorded compiler output and on small modules."""

import collections
import json
import re

import pytest
from advice import fix_kinds, fixes
from archives import unpack

FACTS = ("contiguity", "divisibility", "constancy")
POINTERS = "tensor<1024x!tt.ptr<f32>>"
INTS = "tensor<1024xi32>"


@pytest.fixture
def cases(fixtures):
    return fixtures / "explain"


def accesses(irlens, *args, **options):
    (kernel,) = irlens.json("explain", *args, **options)["kernels"]
    return kernel["accesses"]


def names(access):
    return [cause["cause"] for cause in access["causes"]]


def loading(body, index="%j", mask=""):
    """A kernel that loads from `%x + index`, where `body` may use the run `%i`."""
    return f"""module {{
  tt.func public @k(%x: !tt.ptr<f32> {{tt.divisibility = 16 : i32}}, %n: i32, %c: i1) {{
    %i = tt.make_range {{end = 1024 : i32, start = 0 : i32}} : {INTS}
    %ns = tt.splat %n : i32 -> {INTS}
    {body}
    %xs = tt.splat %x : !tt.ptr<f32> -> {POINTERS}
    %p = tt.addptr %xs, {index} : {POINTERS}, {INTS}
    %v = tt.load %p{mask} : {POINTERS}
    tt.return
  }}
}}
"""


def load_in(irlens, text, *args):
    return accesses(irlens, "-", *args, stdin=text)[-1]


def test_a_cause_carries_its_chain_and_what_its_hint_promises(irlens, cases):
    load, _ = accesses(irlens, cases / "nv_stride_unhinted")
    (cause,) = load["causes"]
    assert (cause["cause"], cause["value"]) == ("stride_alignment", "stride")
    assert (load["vector_bits"], cause["fixed_bits"], load["estimated"]) == (16, 128, False)
    assert cause["promise"] == "`tl.program_id(0) * stride` is always a multiple of 8"
    assert [(step["source"][0]["line"], step["fact"]) for step in cause["chain"]] == [
        (111, "divisibility 2 bytes, needs 16"),
        (110, "divisibility 1, needs 8"),
        (110, "divisibility 1, needs 8"),
        (109, "divisibility 1, needs 8"),
    ]


@pytest.mark.parametrize(
    ("case", "stages", "index", "bits", "origin", "causes"),
    [
        ("amd_clamped", "*", 0, 16, "isa", ["opaque_index"]),
        ("amd_clamped", "*.ttgir", 0, 16, "ttgir", ["opaque_index"]),
        ("amd_clamped", "*.ttgir", 1, 128, "ttgir", []),
        ("amd_base_hint_on_address", "*", 0, 16, "isa", ["hint_dropped"]),
        ("amd_base_hint_on_address", "*.ttir", 0, 16, "ttir", ["hint_dropped"]),
        ("amd_merged_buffer", "*", 0, 128, "isa", []),
        ("amd_merged_buffer", "*.ttgir", 0, 32, "ttgir", ["odd_constant"]),
        ("amd_matmul_f16", "*.ttgir", 2, 64, "ttgir", ["layout"]),
        ("amd_matmul_f16", "*.ttir", 2, 64, "ttir", ["layout"]),
    ],
)
def test_the_width_comes_from_the_latest_stage(
    irlens, cases, case, stages, index, bits, origin, causes
):
    access = accesses(irlens, *sorted((cases / case).glob(stages)))[index]
    assert (access["vector_bits"], access["width_from"], names(access)) == (bits, origin, causes)
    assert access["estimated"] == (origin != "isa")


def test_defaults_are_stated_and_options_replace_them(irlens):
    text = loading("", "%i")
    (kernel,) = irlens.json("explain", "-", stdin=text)["kernels"]
    assert [item.split(" (")[0] for item in kernel["assumed"]] == ["sm90", "4 warps", "Triton 3.6"]
    assert "assuming sm90 (--target), 4 warps" in irlens("explain", "-", stdin=text).stdout
    assert kernel["accesses"][0]["vector_bits"] == 128
    assert load_in(irlens, text, "--num-warps", 16)["vector_bits"] == 64
    assert load_in(irlens, text, "--num-warps", 16, "--target", "gfx942")["vector_bits"] == 32


def test_other_options_than_the_compiled_ones_ask_what_if(irlens, cases):
    _, store = accesses(irlens, cases / "amd_clamped", "--num-warps", 8)
    assert (store["vector_bits"], store["estimated"], names(store)) == (64, True, ["small_block"])


@pytest.mark.parametrize("option", ["--target=z80", "--num-warps=3", "--triton-version=2.1"])
def test_a_bad_option_is_wrong_usage(irlens, option):
    assert "--help" in irlens("explain", "-", option, stdin=loading("", "%i"), status=2).stderr


def test_assembly_alone_is_refused(irlens, cases):
    assert "no TTIR" in irlens("explain", cases / "nv_mask_unhinted/masked.ptx", status=2).stderr


SIXTEEN = f"%k = arith.constant dense<16> : {INTS}\n%m = arith.muli %ns, %k : {INTS}\n"
TWO = f"%two = arith.constant dense<2> : {INTS}\n"
SCALAR_REMAINDER = f"""%k = arith.constant 16 : i32
    %m = arith.muli %n, %k : i32
    %r = arith.remsi %m, %k : i32
    %rs = tt.splat %r : i32 -> {INTS}
    %j = arith.addi %rs, %i : {INTS}"""


@pytest.mark.parametrize(
    ("body", "widths"),
    [
        (SIXTEEN + f"%j = arith.subi %m, %i : {INTS}", {"3.1": 128, "3.2": 32}),
        (
            SIXTEEN + TWO + f"%h = arith.divsi %m, %two : {INTS}\n%j = arith.addi %h, %i : {INTS}",
            {"3.3": 32, "3.4": 128},
        ),
        (SCALAR_REMAINDER, {"3.4": 128, "3.5": 32, "3.8": 32, "3.9": 128}),
        (f"%j = tt.trans %i {{order = array<i32: 0>}} : {INTS} -> {INTS}", {"3.5": 32, "3.6": 128}),
        (f"%j = tt.reshape %i : {INTS} -> {INTS}", {"3.7": 32, "3.8": 128}),
    ],
)
def test_rules_follow_the_release(irlens, body, widths):
    for version, bits in widths.items():
        assert load_in(irlens, loading(body), "--triton-version", version)["vector_bits"] == bits


@pytest.mark.parametrize(
    "body",
    [
        f"""%j = scf.while (%a = %i) : ({INTS}) -> {INTS} {{
      scf.condition(%c) %a : {INTS}
    }} do {{
    ^bb0(%b: {INTS}):
      %next = arith.addi %b, %ns : {INTS}
      scf.yield %next : {INTS}
    }}""",
        f"""%shifted = arith.addi %i, %ns : {INTS}
    cf.cond_br %c, ^bb1(%i : {INTS}), ^bb1(%shifted : {INTS})
  ^bb1(%j: {INTS}):""",
        f'%j = "arith.addi"(%i, %ns) : ({INTS}, {INTS}) -> {INTS}',
    ],
)
def test_causes_are_followed_through_control_flow_and_generic_syntax(irlens, body):
    (cause,) = load_in(irlens, loading(body))["causes"]
    assert (cause["value"], cause["limit_bits"], cause["fixed_bits"]) == ("n", 32, 128)


def test_every_binding_cause_is_listed_most_limiting_first(irlens):
    body = TWO + f"%j = arith.addi %i, %two : {INTS}\n%m = arith.cmpi slt, %i, %ns : {INTS}"
    load = load_in(irlens, loading(body, mask=", %m"))
    assert [(c["cause"], c["limit_bits"], c["fixed_bits"]) for c in load["causes"]] == [
        ("mask_bound", 32, 64),
        ("odd_constant", 64, 32),
    ]
    assert load["fixed_bits"] == 128


def test_a_mask_spoilt_by_the_address_is_no_second_cause(irlens):
    body = SIXTEEN + f"%j = arith.remsi %i, %ns : {INTS}\n%in = arith.cmpi slt, %j, %m : {INTS}"
    assert names(load_in(irlens, loading(body, mask=", %in"))) == ["div_mod"]


def test_an_unknown_op_makes_the_width_unknown(irlens):
    text = loading(f"%j = future.shuffle %i : {INTS}")
    load = load_in(irlens, text)
    assert (load["vector_bits"], load["fixed_bits"], names(load)) == (None, None, ["unknown"])
    assert "`future.shuffle`" in irlens("explain", "-", stdin=text).stdout
    assert load_in(irlens, loading(f"%j = future.shuffle %i : {INTS}", "%i"))["vector_bits"] == 128


def test_names_come_from_the_python_where_the_ir_has_none(irlens, tmp_path):
    source = tmp_path / "k.py"
    source.write_text(
        "def k(data, unit, BLOCK: tl.constexpr, shift, flag):\n"
        "    at = tl.arange(0, BLOCK) * unit + shift\n"
        "    tl.load(data + at)\n"
    )
    text = loading(f'%j = arith.addi %i, %ns : {INTS} loc("{source}":2:38)')
    text = text.replace(f"{POINTERS}, {INTS}", f'{POINTERS}, {INTS} loc("{source}":3:19)')
    text = text.replace("  }\n", f'  }} loc("{source}":1:0)\n')
    for number, name in enumerate(["x", "n", "c", "i", "ns", "j", "xs", "p", "v"]):
        text = re.sub(rf"%{name}\b", f"%arg{number}" if number < 3 else f"%{number}", text)
    (cause,) = load_in(irlens, text)["causes"]
    assert [step["value"] for step in cause["chain"]] == [
        "data + at",
        "at = tl.arange(0, 1024) + shift",
        "shift",
    ]


def test_the_trace_goes_to_stderr_by_channel_and_irlens_log_reads_it(irlens, cases):
    case = cases / "nv_mask_unhinted"
    quiet, traced = irlens("explain", case), irlens("explain", case, "-debug")
    assert (quiet.stderr, quiet.stdout) == ("", traced.stdout)
    assert set(re.findall(r"^\[(.*?)\]: ", traced.stderr, re.M)) == {
        "axis-info",
        "tritongpu-coalesce",
    }
    trace = irlens("explain", case, "-debug-only=tritongpu-coalesce").stderr
    records = irlens.json("log", "-", stdin=trace)["records"]
    assert {record["channel"] for record in records} == {"tritongpu-coalesce"}
    widths = [(r["source"][0]["line"], r["message"]) for r in records if "vec =" in r["message"]]
    assert widths == [(54, "vec = 1 (32 bits)"), (55, "vec = 1 (32 bits)")]


def test_the_compilers_log_is_shown_as_evidence(irlens, cases):
    inputs = cases / "nv_mask_unhinted", cases / "nv_mask_unhinted.log"
    (load,) = accesses(irlens, *inputs, "--line", "kernels.py:54")
    assert "perThread: 4" in [record["message"] for record in load["evidence"]]
    assert "[tritongpu-coalesce]: perThread: 4" in irlens("explain", *inputs).stdout


def test_long_chains_and_damaged_text_do_no_harm(irlens, cases):
    chain = "".join(f"%j{n + 1} = arith.addi %j{n}, %m : {INTS}\n" for n in range(50_000))
    body = SIXTEEN + f"%j0 = arith.addi %i, %ns : {INTS}\n" + chain
    (cause,) = load_in(irlens, loading(body, "%j50000"))["causes"]
    assert (cause["value"], cause["fixed_bits"], len(cause["chain"])) == ("n", 128, 12)

    lines = (cases / "amd_matmul_f16/matmul.ttgir").read_text().splitlines(keepends=True)
    start = next(n for n, line in enumerate(lines) if "tt.func" in line) + 1
    for dropped in range(start, start + 40, 3):
        assert accesses(irlens, "-", stdin="".join(lines[:dropped] + lines[dropped + 1 :]))


def reference(shared):
    by_case = collections.defaultdict(list)
    for line in (shared / "access/expected.jsonl").read_text().splitlines():
        by_case[json.loads(line)["case"]].append(json.loads(line))
    return by_case


@pytest.mark.parametrize("stages", ["ttir json ttgir ptx amdgcn", "ttgir", "ttir json"])
def test_agrees_with_the_reference_cases(irlens, shared, stages):
    expected = reference(shared)
    files = [
        path
        for case in expected
        for path in sorted((shared / "access/cases" / case).iterdir())
        if path.suffix[1:] in stages.split()
    ]
    kernels = irlens.json("explain", *files)["kernels"]
    for rows, kernel in zip(expected.values(), kernels, strict=True):
        ours = sorted(kernel["accesses"], key=lambda access: access["line"])
        for row, access in zip(rows, ours, strict=True):
            assert (
                access["vector_bits"] == row["vector_bits" if "ptx" in stages else "lowered_bits"]
            )
            if "ttir" in stages:
                assert [access[fact] for fact in FACTS] == [row[fact] for fact in FACTS], row
            if "ptx" in stages:
                assert names(access) == ([row["cause"]] if row["cause"] else []), row


def test_agrees_with_the_remarks_of_tritons_alignment_test(irlens, shared):
    path = shared / "access/public/triton-3.6.0/test-alignment.mlir"
    trace = irlens("explain", path, "-debug-only=axis-info", "--triton-version=3.6").stderr
    ours = collections.defaultdict(list)
    for line, facts in re.findall(r"line (\d+): (?!<block).*\n\[axis-info\]: -- (.*)", trace):
        ours[int(line)].append(facts)
    waiting, checked = [], 0
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if remark := re.search(r"expected-remark @below \{\{(.*)\}\}", line):
            waiting.append(remark[1])
        elif line.strip() and not line.strip().startswith("//"):
            for expected in waiting:
                assert any(expected in facts for facts in ours[number]), (number, ours[number])
            checked += len(waiting)
            waiting = []
    assert checked == path.read_text().count("expected-remark")


def test_a_pass_log_alone_is_enough(irlens, shared):
    load, _ = accesses(irlens, shared / "access/logs/amd_big_negative.log")
    assert (load["line"], load["vector_bits"], load["width_from"]) == (217, 128, "ttgir")
    assert [cause["cause"] for cause in load["buffer_causes"]] == ["negative_offset"]
    assert "tritonamdgpu-convert-buffer-ops" in [record["channel"] for record in load["evidence"]]


def constant(name, number):
    return f"%{name} = arith.constant dense<{number}> : {INTS}\n"


@pytest.mark.parametrize(
    ("body", "causes"),
    [
        (f"%j = arith.xori %i, %one : {INTS}", ["opaque_index"]),
        (f"%j = arith.shrsi %i, %one : {INTS}", ["div_mod"]),
        (f"%q = arith.divsi %i, %big : {INTS}\n%j = arith.remsi %q, %big : {INTS}", ["div_mod"]),
        (f"%q = arith.divsi %i, %ns : {INTS}\n%j = arith.remsi %q, %ns : {INTS}", ["div_mod"]),
        (
            f"%q = arith.addi %i, %one : {INTS}\n%j = arith.remsi %q, %ns : {INTS}",
            ["div_mod", "odd_constant"],
        ),
        (
            f"%q = arith.andi %i, %one : {INTS}\n%odd = arith.cmpi eq, %q, %one : {INTS}\n"
            f"%j = arith.select %odd, %big, %i : tensor<1024xi1>, {INTS}",
            ["opaque_index"],
        ),
    ],
)
def test_no_hint_is_advised_that_the_index_contradicts(irlens, body, causes):
    load = load_in(irlens, loading(constant("one", 1) + constant("big", 64) + body))
    assert names(load) == causes
    assert [cause["promise"] for cause in load["causes"] if cause["promise"]] == []


def test_a_hint_that_may_hold_is_advised(irlens):
    load = load_in(irlens, loading(constant("eight", 8) + f"%j = arith.xori %i, %eight : {INTS}"))
    assert "hint_runs" in fix_kinds(load["causes"][0])


def test_one_block_over_a_whole_row_has_no_last_block(irlens):
    load = load_in(irlens, loading(f"%m = arith.cmpi slt, %i, %ns : {INTS}", "%i", ", %m"))
    assert fixes(load["causes"][0])[-1] == ("round_argument", "n", 4)


def test_a_scalar_load_on_amd_is_read_from_the_assembly(irlens, shared):
    start = accesses(irlens, shared / "access" / "cases" / "amd_offset_loaded")[0]
    assert (start["address"], start["vector_bits"], start["estimated"]) == ("scalar", 32, False)


@pytest.fixture(scope="module")
def launched(fixtures, tmp_path_factory):
    """The trace of `irlens run --target gfx942` on the launched.py beside it, with Triton 3.6."""
    return unpack(fixtures / "explain" / "launched.tar.xz", tmp_path_factory.mktemp("launched"))


@pytest.mark.parametrize(
    ("kernel", "fix"),
    [
        ("even", ("round_argument", "n", 8)),
        ("odd", ("pass_multiple", "n", 16)),
        ("unspecialised", ("round_argument", "n", 8)),
    ],
)
def test_the_fix_follows_what_was_launched(irlens, launched, kernel, fix):
    (cause,) = accesses(irlens, launched, "--kernel", kernel)[0]["causes"]
    assert fixes(cause)[0] == fix
    assert bool(cause["promise"]) == (kernel != "odd")
    assert cause["fixed_bits"] == 128


def test_a_helper_is_listed_with_its_caller(irlens, launched):
    for command in ("explain", "findings"):
        text = irlens(command, launched, "--kernel", "twice").stdout
        assert len(set(re.findall(r"called from (launched.py:\d+)", text))) == 2


def test_booleans_are_passed_as_bytes_to_get_a_buffer_op(irlens, launched):
    (cause,) = accesses(irlens, launched, "--kernel", "scaled")[-1]["buffer_causes"]
    assert fixes(cause)[0] == ("pass_as_bytes", "positive", None)


def test_a_scale_for_each_group_is_a_low_finding(irlens, launched):
    findings = irlens.json("findings", launched, "--kernel", "scaled")["findings"]
    assert {finding["severity"] for finding in findings} <= {"low"}
    assert accesses(irlens, launched, "--kernel", "scaled")[1]["fixed_bits"] is None


def test_narrow_loads_stop_amds_pipeliner(irlens, launched):
    findings = irlens.json("findings", launched, "--kernel", "product")["findings"]
    assert [names(f) for f in findings if f["kind"] == "not_pipelined"] == [["narrow_load"]]


def test_a_comparison_of_comparisons_keeps_its_brackets(irlens):
    body = f"""%1 = arith.cmpi slt, %i, %ns : {INTS}
    %2 = arith.cmpi ne, %1, %1 : tensor<1024xi1>"""
    (load,) = accesses(irlens, "-", stdin=loading(body, "%i", ", %2"))
    side = "(tl.arange(0, 1024) < n)"
    assert load["causes"][0]["chain"][0]["value"] == f"{side} != {side}"


def test_narrow_still_counts_the_widths_that_are_unknown(irlens):
    body = f"""%j = arith.addi %i, %ns : {INTS}
    %q = new.addresses : {POINTERS}
    %w = tt.load %q : {POINTERS}"""
    (kernel,) = irlens.json("explain", "-", "--narrow", stdin=loading(body))["kernels"]
    assert (len(kernel["accesses"]), kernel["unknown_widths"]) == (1, 1)


def test_findings_and_check_state_their_defaults(irlens):
    text = loading("", "%i")
    assert "assuming sm90, 4 warps" in irlens("findings", "-", stdin=text).stdout
    assert "assuming sm90, 4 warps" in irlens("check", "-", "--min-width", 8, stdin=text).stderr


def test_check_fails_on_a_width_that_it_cannot_know(irlens):
    unknown_op = loading("", "%i").replace("tt.load", "acme.load")
    block_pointer = """tt.func public @k(%p: !tt.ptr<tensor<32x32xf16>>) {
      %v = tt.load %p : !tt.ptr<tensor<32x32xf16>>
      tt.return
    }"""
    for text in (unknown_op, block_pointer):
        found = irlens.json("check", "-", "--min-width", 8, stdin=text, status=1)["violations"]
        assert [(v["rule"], v["evaluated"]) for v in found] == [("min-width", False)]


def test_an_unknown_op_on_pointers_is_listed(irlens):
    text = loading("", index="%i").replace("tt.load", "vendor.fetch")
    (kernel,) = irlens.json("explain", "-", stdin=text)["kernels"]
    assert kernel["accesses"] == []
    assert [(op["op"], op["ir_line"]) for op in kernel["unknown_ops"]] == [("vendor.fetch", 8)]
    assert "vendor.fetch, width n/a" in irlens("explain", "-", "--narrow", stdin=text).stdout


@pytest.mark.parametrize(
    ("op", "listed"),
    [
        ('%r = tt.elementwise_inline_asm "ld" {} %i, %p : %s, %s -> %s', True),
        ("my.scatter %i, %p : %s, %s", True),
        ("ttg.warp_yield %i, %p : %s, %s", False),
    ],
)
def test_pointers_in_any_operand_may_be_accessed(irlens, op, listed):
    op = op.replace("%s, %s", f"{INTS}, {POINTERS}").replace("%s", INTS)
    text = loading("", "%i").replace("tt.return", f"{op}\ntt.return")
    irlens("check", "-", "--min-width", "128", stdin=text, status=int(listed))
    (kernel,) = irlens.json("explain", "-", stdin=text)["kernels"]
    assert len(kernel["unknown_ops"]) == listed


def test_a_cause_names_the_member_of_a_tuple(irlens, cases):
    def culprits(*args, **options):
        found = accesses(irlens, *args, **options)
        return [cause["value"] for access in found for cause in access["causes"]]

    path = cases / "tuples.ttir"
    assert culprits(path, "--source-root", cases) == ["strides[1]", "xs[1]", "st.row", "inner[1]"]
    store = accesses(irlens, path, "--source-root", cases)[-1]
    assert store["causes"][0]["fix"].endswith("replace `inner[1]` with `(inner[1] // 4 * 4)`")
    assert culprits(path) == ["strides[...]", "xs[...]", "st", "strides[...]"]
    newer = loading(f"%j = arith.addi %i, %ns : {INTS}").replace(
        "%n: i32", '%n: i32 loc("sizes.3.1"("k.py":1:0))'
    )
    assert culprits("-", stdin=newer) == ["sizes[3][1]"]


def test_a_cast_index_is_named_by_its_variable(irlens):
    body = f"""%ps = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<i16>>
    %raw = tt.load %ps : tensor<1024x!tt.ptr<i16>> loc("ids"("k.py":3:8))
    %j = arith.extsi %raw : tensor<1024xi16> to {INTS} loc("ids"("k.py":3:20))"""
    body = body.replace("%ps = ", "%base = ").replace(
        "%raw =", f"%ps = tt.addptr %base, %i : tensor<1024x!tt.ptr<i16>>, {INTS}\n%raw ="
    )
    (cause,) = load_in(irlens, loading(body))["causes"]
    assert (cause["cause"], cause["value"]) == ("gather", "ids")


def test_a_step_back_is_padded_away_from_zero(irlens):
    text = loading(constant("back", -1) + f"%j = arith.addi %i, %back : {INTS}")
    (cause,) = load_in(irlens, text)["causes"]
    assert cause["fix"].endswith("such as -4, unless it is there to reach neighbours")


def test_a_guard_at_the_first_element_is_kept_for_one_block(irlens):
    text = loading(constant("zero", 0) + f"%m = arith.cmpi sgt, %i, %zero : {INTS}", "%i", ", %m")
    (cause,) = load_in(irlens, text)["causes"]
    assert fix_kinds(cause) == ["mask_last_block"]
    assert (cause["promise"], cause["fixed_bits"]) == (None, 128)


@pytest.mark.parametrize("case", ["side_scales", "side_epilogue"])
def test_ttir_foresees_the_layout_that_a_small_load_takes(irlens, cases, case):
    foreseen = accesses(irlens, cases / case / "kernel.ttir", cases / case / "kernel.json")
    real = accesses(irlens, cases / case)
    assert {access["width_from"] for access in real} == {"ttgir"}
    assert [a["vector_bits"] for a in foreseen] == [a["vector_bits"] for a in real]
    small = [a for a in real if len(a["shape"]) == 1]
    assert max(a["vector_bits"] for a in small) > 16 == min(a["vector_bits"] for a in small)
    assert all(cause["fix"] is None for access in small for cause in access["causes"])
