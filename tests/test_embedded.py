"""IR inside other files, beside diagnostics, and in crash reproducers."""

import json
import pprint

import pytest
from archives import packed, report_text, unzstd
from notebooks import notebook, stream, value

ENTRY = "cache/row_softmax-sm90"
STAGES = ["ttir", "ttgir", "llir", "ptx"]
PROSE = "Why is tl.load(x) < 128 bits? See ttg.blocked\ntorch.compile is slow (too\n"


def one_literal_a_line(text):
    return "".join(f"    {json.dumps(line)}\n" for line in text.splitlines(True))


# The text, and how many lines come before the IR.
HOSTS = {
    "issue.md": (lambda ir: f"# a = b\n{PROSE}```mlir\n{ir}```\n\n- {PROSE}", 4),
    "list.md": (lambda ir: "1. Run it:\n\n" + "".join(f"    {x}\n" for x in ir.splitlines()), 2),
    "mail.txt": (lambda ir: f"{PROSE}{ir}  {PROSE}", 2),
    "logger.txt": (
        lambda ir: "".join(f"I1231 1{i % 10} k.py:7] {x}\n" for i, x in enumerate(ir.splitlines())),
        0,
    ),
    "label.txt": (lambda ir: f"kernel.ttgir\nTTGIR:\n{ir}", 2),
    "test.py": (
        lambda ir: f'import x\ndef test():\n    ir = """\n{ir}"""\n    x.run(ir, {{}})\n',
        3,
    ),
    "tight.py": (lambda ir: f"import x\nx.run(r'''{ir.strip()}''')\nx.y(1 < 2)\n", 1),
    "raw.cpp": (
        lambda ir: f'#include <x>\nvoid f() {{\n  auto ir = R"ir({ir.strip()})ir";\n  g();\n}}\n',
        2,
    ),
    "lines.cpp": (lambda ir: f"// it's IR\nconst char *ir =\n{one_literal_a_line(ir)};\n", 2),
    "caret.log": (
        lambda ir: f"k.mlir:6:12: error: no\n  %0 = tt.load %p : !tt.ptr<f32>\n       ^~~\n{ir}",
        3,
    ),
}


def figures(document):
    keys = ("name", "target", "stages", "counts", "resources", "widths")
    return [{key: kernel[key] for key in keys} for kernel in document["kernels"]], document[
        "warnings"
    ]


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("stage", STAGES)
def test_ir_in_another_file_keeps_its_figures_and_its_lines(irlens, kernels, tmp_path, host, stage):
    clean = kernels / ENTRY / f"row_softmax.{stage}"
    embed, lines_before = HOSTS[host]
    (tmp_path / host).write_text(embed(clean.read_text()))
    assert figures(irlens.json("info", tmp_path / host)) == figures(irlens.json("info", clean))

    def sources(path):
        lines = irlens.json("show", path)["lines"]
        return [(i, line["source"]) for i, line in enumerate(lines) if line["source"]]

    assert sources(tmp_path / host) == [(i + lines_before, s) for i, s in sources(clean)]


def test_the_alias_after_a_caret_is_kept(irlens, fixtures):
    document = irlens.json("explain", fixtures / "pasted/caret_before_ir.log")
    (store,) = document["kernels"][0]["accesses"]
    assert (store["vector_bits"], store["ir_line"], document["warnings"]) == (32, 13, [])


@pytest.mark.parametrize(
    "damage", ["}\n", "#loc99\n", "ed = #ttg.blocked<{}>\n", "%5 = \n"], ids=str.strip
)
def test_damaged_ir_is_not_taken_for_other_output(irlens, kernels, damage):
    text = (kernels / ENTRY / "row_softmax.ttgir").read_text()
    (warning,) = irlens.json("info", "-", stdin=text + damage)["warnings"]
    assert f":{len(text.splitlines()) + 1}: " in warning


def test_ir_that_was_written_by_hand_loses_no_line(irlens):
    ir = (
        "#map =\n  affine_map<(i)\n    -> (i)>\n"
        "func.func private @declared(i32)\n    -> i32\n"
        "func.func @f(%x: i32)\n    -> i32\n    attributes {a}\n{\n  return %x : i32\n}\n"
    )
    shown = irlens.json("show", "-", stdin=f"Look:\n{ir}  Thanks\n")
    assert [line["text"] for line in shown["lines"]] == ["", *ir.splitlines(), ""]


def test_mlir_may_begin_a_line_with_a_bracket(irlens):
    text = "#a = #x.y<\n  1\n>\nmodule {\n  x.y {a = #x.y<\n>}\n}\n"
    shown = irlens.json("show", "-", stdin=text)
    assert ([line["text"] for line in shown["lines"]], shown["warnings"]) == (text.splitlines(), [])


@pytest.fixture
def asm(kernels):
    """As `kernel.asm` is."""
    stages = {stage: (kernels / ENTRY / f"row_softmax.{stage}").read_text() for stage in STAGES}
    cubin = (kernels / ENTRY / "row_softmax.cubin").read_bytes()
    return {"source": stages["ttir"], **stages, "cubin": cubin}


@pytest.mark.parametrize(
    "show",
    [repr, pprint.pformat, lambda asm: f"it's here: {asm}\n", lambda asm: notebook(value(asm))],
    ids=["repr", "pprint", "label", "notebook"],
)
def test_a_printed_dictionary_is_one_kernel(irlens, asm, tmp_path, show):
    for stage, data in asm.items():
        (tmp_path / f"k.{stage}").write_bytes(data if stage == "cubin" else data.encode())
    clean = figures(irlens.json("info", tmp_path))
    assert clean[0][0]["resources"]["registers"] > 0
    assert figures(irlens.json("info", "-", stdin=show(asm))) == clean


@pytest.mark.parametrize("label", ["{}: ", "{} ", "== {} ==\n", "INFO:root:{}="])
def test_stages_printed_with_labels(irlens, asm, label):
    clean = irlens.json("info", "-", stdin="".join(asm[stage] for stage in STAGES))
    text = "".join(label.format(stage) + asm[stage] + "\n" for stage in STAGES)
    assert figures(irlens.json("info", "-", stdin=text)) == figures(clean)
    text = asm["ttir"] + repr(asm["ttgir"]) + "\n" + asm["llir"] + asm["ptx"]
    assert figures(irlens.json("info", "-", stdin=text)) == figures(clean)


def test_the_stages_in_a_trace_stay_its_own(irlens, kernels, asm, tmp_path):
    trace = unzstd((kernels / "launches.ndjson.zst").read_bytes()).decode()
    records = (dict(reversed(json.loads(line).items())) for line in trace.splitlines())
    (tmp_path / "turned").write_text("".join(json.dumps(record) + "\n" for record in records))
    clean = figures(irlens.json("info", "-", stdin=trace))
    assert figures(irlens.json("info", tmp_path)) == clean
    both, _ = figures(irlens.json("info", "-", stdin=f"{asm['ttgir']!r}\n{'.' * 20000}\n{trace}"))
    assert [kernel for kernel in both if kernel["name"] != "row_softmax"] == clean[0]
    assert len(both) == len(clean[0]) + 1


def test_a_notebook_with_a_log_and_a_stage(irlens, fixtures, asm):
    log = unzstd((fixtures / "passes/triton/filtered-to-gather.log.zst").read_bytes())
    outputs = stream(log[:500], "stderr"), stream(asm["ptx"].encode()), stream(log[500:], "stderr")
    saved = notebook(*outputs)
    assert irlens.json("info", "-", stdin=saved)["kernels"][0]["stages"] == ["ptx"]
    assert irlens.json("passes", "-", stdin=saved) == irlens.json("passes", "-", stdin=log)
    assert "skipped this notebook" in irlens("info", "-", stdin=saved[:-99], status=2).stderr


@pytest.mark.parametrize(
    "save",
    [
        lambda ir: ir.encode("utf-16"),
        lambda ir: "".join(f"> {line}\r" for line in ir.splitlines()).encode(),
        lambda ir: repr({"ttgir": ir}).encode(),
        lambda ir: notebook(stream(ir.encode())),
        lambda ir: packed({"README": b"hello", "k.ttgir": ir.encode()}),
        lambda ir: HOSTS["issue.md"][0](ir).encode(),
    ],
    ids=["utf-16", "quoted", "repr", "notebook", "zip", "markdown"],
)
def test_a_file_that_an_option_names(irlens, asm, tmp_path, save):
    def answers(data):
        (tmp_path / "ir").write_bytes(data)
        log = "// -----// IR Dump After A (a) //----- //\n" + asm["ttgir"].replace("addf", "mulf")
        return (
            irlens("layout", "-i", tmp_path / "ir", "-t", "tensor<128xf32>").stdout,
            irlens.json("passes", "-", "--input", tmp_path / "ir", stdin=log),
        )

    assert answers(save(asm["ttgir"])) == answers(asm["ttgir"].encode())


@pytest.mark.parametrize(
    ("passes", "target", "warps"),
    [
        (None, "sm80", 8),
        ("a{num-ctas=1 num-warps=2 target=hip:gfx950 threads-per-warp=64}", "gfx950", 2),
        ("a{arch-generation-name=gfx90a kPack=1}", "gfx90a", None),
        ("a{ftz=true gfx-arch=gfx1100}", "gfx1100", None),
        ("a{arch=gfx942}", "gfx942", None),
        ("a{compute-capability=100 ptx-version=88}", "sm100", None),
    ],
)
def test_a_reproducer_names_its_target_and_warps(irlens, fixtures, passes, target, warps):
    text = (fixtures / "pasted/reproducer.mlir").read_text()
    module, resource = text.split("{-#")
    if passes:
        resource = resource.split('"')[0] + f'"builtin.module({passes})"' + resource.split('"')[2]
    saved = module + "// far below\n" * 9999 + "{-#" + resource
    (kernel,) = irlens.json("info", "-", stdin=saved)["kernels"]
    assert (kernel["target"], kernel["config"]["num_warps"]) == (target, warps)
    options = ["--target", target] + ["--num-warps", warps] * bool(warps)
    assert irlens.json("explain", "-", stdin=saved) == irlens.json(
        "explain", "-", *options, stdin=module
    )


def test_a_reproducer_names_its_warp_size_though_the_module_names_the_rest(irlens):
    text = """module attributes {"ttg.num-warps" = 2 : i32, ttg.target = "hip:gfx1100"} {
  tt.func public @k(%p: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
    %r = tt.make_range {end = 256 : i32, start = 0 : i32} : tensor<256xi32>
    %s = tt.splat %p : !tt.ptr<f32> -> tensor<256x!tt.ptr<f32>>
    %a = tt.addptr %s, %r : tensor<256x!tt.ptr<f32>>, tensor<256xi32>
    %v = tt.load %a : tensor<256x!tt.ptr<f32>>
    tt.return
  }
}
{-# external_resources: { mlir_reproducer: {
  pipeline: "builtin.module(a{num-warps=2 target=hip:gfx1100 threads-per-warp=LANES})"
} } #-}
"""
    for lanes, bits in (("32", 128), ("64", 64)):
        (kernel,) = irlens.json("explain", "-", stdin=text.replace("LANES", lanes))["kernels"]
        assert [access["vector_bits"] for access in kernel["accesses"]] == [bits]


SECRET = "hf_s3cret"
PYTHON_AROUND = f'''\
# {SECRET}
import os
os.environ.update({{
    "TOKEN": "{SECRET}",
}})
@pytest.mark.parametrize("token", ["{SECRET}"])
def test(token = "{SECRET}"):
    global_token = "{SECRET}"
'''
CPP_AROUND = f'// {SECRET}\nvoid f() {{\n  login("{SECRET}");\n}}\n// {SECRET}\n'
WITH_SECRETS = {
    "test.py": lambda ir: f'{PYTHON_AROUND}    ir = """\n{ir}"""\n{PYTHON_AROUND}',
    "tight.py": lambda ir: (
        f'{PYTHON_AROUND}    run("""{ir.strip()}""", "{SECRET}")\n{PYTHON_AROUND}'
    ),
    "twice.py": lambda ir: f'{PYTHON_AROUND}    ir = """\n{ir}"""\n' * 2,
    "cut.py": lambda ir: f'ir = """\n{ir[: len(ir) // 3]}\n"""\n{PYTHON_AROUND}',
    "repr.py": lambda ir: f"{PYTHON_AROUND}    ir = {ir!r}\n{PYTHON_AROUND}",
    "raw.cpp": lambda ir: f'{CPP_AROUND}auto ir = R"ir({ir.strip()})ir";\n{CPP_AROUND}',
    "issue.md": lambda ir: f"export T={SECRET}\n```\n{ir}```\n{SECRET}\n",
    "after.out": lambda ir: f"{ir}token: {SECRET}\n",
    "between.out": lambda ir: f"{ir}token: {SECRET}\n{ir}",
    "after.ttgir": lambda ir: f"{ir}  token: {SECRET}\n",
    "cut.out": lambda ir: f"{ir[: len(ir) // 3]}\ntoken: {SECRET}\n",
    "caret.log": lambda ir: f"k.c:1:1: error: no\n  f('{SECRET}')\n  ^\n{ir}",
}


@pytest.mark.parametrize("host", WITH_SECRETS)
def test_a_report_holds_only_the_ir_of_another_file(irlens, kernels, tmp_path, host):
    paths = [kernels / ENTRY / f"row_softmax.{stage}" for stage in STAGES]
    paths += [
        kernels / "cache/row_softmax-gfx950/row_softmax.amdgcn",
        kernels / "dump/row_softmax/row_softmax.sass",
    ]
    for path in paths:
        (tmp_path / host).write_text(WITH_SECRETS[host](path.read_text()))
        irlens("report", host, "-o", "report.html", cwd=tmp_path)
        documents = report_text(tmp_path / "report.html")
        assert "row_softmax" in documents and SECRET not in documents, path


@pytest.mark.parametrize("host", [host for host in WITH_SECRETS if host != "between.out"])
@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("triton/filtered-to-gather", "tt.func"),
        ("mlir-opt/after-all", "func.func"),
        ("debug/buffer-ops.vector_add-gfx942-onerange", "Pattern matched"),
    ],
)
def test_a_report_holds_only_the_log_in_another_file(irlens, fixtures, tmp_path, host, name, shown):
    log = unzstd((fixtures / f"passes/{name}.log.zst").read_bytes()).decode()
    (tmp_path / host).write_text(WITH_SECRETS[host](log))
    irlens("report", host, "-o", "report.html", cwd=tmp_path)
    documents = report_text(tmp_path / "report.html")
    assert shown in documents and SECRET not in documents


@pytest.mark.parametrize("host", ["test.py", "issue.md", "after.out"])
def test_a_debug_log_in_another_file_keeps_its_records(irlens, fixtures, host):
    log = unzstd((fixtures / "passes/debug/pipeline.matmul-sm90-stages3.log.zst").read_bytes())

    def messages(text):
        return [record["message"] for record in irlens.json("log", "-", stdin=text)["records"]]

    assert messages(WITH_SECRETS[host](log.decode())) == messages(log)
