"""The figures of `irlens info`, against the compiler's own."""

import json
import re

import pytest
from explain import large_kernels as large

NOT_IN_A_CACHE = {"spill_store_bytes", "spill_load_bytes"}


def cases(folder):
    for version in json.loads((folder / "expected.json").read_text()).values():
        yield from version.values()


def check_cache(irlens, folder):
    document = irlens.json("info", folder / "cache")
    assert document["warnings"] == []
    found = {kernel["hash"]: kernel for kernel in document["kernels"]}
    assert len(found) == len(document["kernels"]) == len(list(cases(folder)))
    for case in cases(folder):
        kernel = found[case["hash"]]
        assert (kernel["name"], kernel["target"]) == (case["kernel"], case["target"])
        assert kernel["counts"] == {
            "ttgir": case["ttgir"],
            "ptx": case.get("ptx"),
            "amdgcn": case.get("amdgcn"),
            "sass": None,
        }
        has_cubin = any((folder / case["dir"]).glob("*.cubin"))
        absent = NOT_IN_A_CACHE | (set() if has_cubin else {"registers", "stack_bytes"})
        known = {key: value for key, value in kernel["resources"].items() if value is not None}
        assert known == {k: v for k, v in case["resources"].items() if k not in absent}


def test_fixtures_match_the_compiler(irlens, kernels):
    check_cache(irlens, kernels)


def test_corpus_matches_the_compiler(irlens, shared):
    check_cache(irlens, shared / "corpus")


def test_corpus_traces_match_the_compiler(irlens, shared):
    expected = {case["hash"]: case for case in cases(shared / "corpus")}
    compared = set()
    for trace in sorted(shared.glob("corpus/traces/*/*")):
        document = irlens.json("info", trace)
        assert document["warnings"] == []
        for kernel in document["kernels"]:
            for stage, counts in kernel["counts"].items():
                if counts is not None:
                    assert counts == expected[kernel["hash"]][stage]
                    compared.add(stage)
    assert compared == {"ttgir", "ptx", "amdgcn", "sass"}


def test_tritonparse_samples_open_without_a_warning(irlens, shared):
    document = irlens.json("info", shared / "public/tritonparse")
    assert document["warnings"] == []
    assert {"add_kernel", "matmul_kernel"} <= {kernel["name"] for kernel in document["kernels"]}


@pytest.fixture
def detail(irlens, kernels):
    def read(case):
        path = kernels / "cache" / case
        return irlens.json("info", path, "--source-root", kernels / "python")["kernels"][0]

    return read


def test_a_dump_folder_has_sass_and_no_metadata(irlens, kernels):
    (kernel,) = irlens.json("info", kernels / "dump/row_softmax")["kernels"]
    case = next(c for c in cases(kernels) if c["dir"] == "cache/row_softmax-sm90")
    assert kernel["counts"]["sass"] == case["sass"]
    assert kernel["hash"] is None
    assert kernel["resources"]["registers"] == case["resources"]["registers"]
    assert kernel["resources"]["shared_bytes"] is None


def test_a_dump_folder_of_two_targets_is_two_kernels(irlens, kernels):
    found = irlens.json("info", kernels / "dump/two-targets")["kernels"]
    assert {kernel["target"]: kernel["stages"] for kernel in found} == {
        "gfx942": ["ttir", "ttgir", "llir", "amdgcn"],
        "sm80": ["ptx", "sass"],
    }


def test_the_lines_that_stayed_global(detail):
    kernel = detail("vector_add-gfx942-onerange")
    assert kernel["buffer_ops"]["verdict"] == "some"
    assert kernel["buffer_ops"]["ttgir"]["load"] == {"buffer": 1, "global": 1}
    assert kernel["buffer_ops"]["amdgcn"]["store"] == {"buffer": 0, "global": 1}
    assert [(line["kind"], line["line"]) for line in kernel["global_lines"]] == [
        ("load", 12),
        ("store", 13),
    ]
    assert kernel["global_lines"][0]["text"].startswith("right = tl.load(rhs")


def test_a_name_is_not_an_instruction(detail):
    kernel = detail("global_load_to_buffer_store-gfx942")
    assert kernel["counts"]["amdgcn"]["global_load"] == 0
    assert kernel["buffer_ops"]["verdict"] == "all"


def test_loads_into_lds_are_async_copies(detail):
    widths = detail("matmul-gfx950-async")["widths"]
    assert widths["load"] == []
    assert [width["bits"] for width in widths["async_copy"]] == [128]


@pytest.mark.parametrize(
    ("case", "fetch", "ahead"),
    [
        ("matmul-sm80-stages3", "async copy", 2),
        ("matmul-gfx950-async", "buffer load to shared", 1),
        ("matmul_descriptor-sm90", "TMA load", 2),
    ],
)
def test_a_pipelined_loop(detail, case, fetch, ahead):
    (loop,) = detail(case)["loops"]
    assert (loop["pipelined"], loop["prefetched"]) == (True, ahead)
    assert loop["text"].startswith("for ")
    assert [step["kind"] for step in loop["prologue"]].count(fetch) == 2 * ahead
    assert [step["kind"] for step in loop["body"]].count(fetch) == 2
    assert all("tl.dot" in step["text"] for step in loop["body"] if step["kind"] == "dot")


def test_a_loop_without_locations_keeps_its_schedule(irlens, kernels):
    text = (kernels / "cache/matmul-sm80-stages3/matmul.ttgir").read_text()
    bare = re.sub(
        r' loc\((#loc\d*|"\w+"\(#loc\d*\)|unknown)\)', "", re.sub(r"(?m)^#loc.*\n", "", text)
    )
    (loop,) = irlens.json("info", "-", stdin=bare)["kernels"][0]["loops"]
    assert (loop["pipelined"], loop["prefetched"], loop["line"]) == (True, 2, None)


NESTED = """
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:80"} {
  tt.func public @k(%p: !tt.ptr<f32>, %n: i32) {
    %q = tt.load %p : !tt.ptr<f32> loc("k.py":2:0)
    scf.for %i = %n to %n step %n : i32 {
      %a = tt.load %p : !tt.ptr<f32> loc("k.py":5:0)
      %last = scf.for %j = %n to %n step %n iter_args(%now = %a) -> (f32) : i32 {
        %b = tt.load %p : !tt.ptr<f32> loc("k.py":5:0)
        scf.yield %b : f32
      } {tt.num_stages = 2 : i32} loc("k.py":4:0)
      tt.store %p, %a : !tt.ptr<f32> loc("k.py":6:0)
    } loc("k.py":3:0)
    tt.return
  }
}
"""


def test_each_unrolled_copy_of_a_load_has_its_reason(irlens):
    loads = [f"%v{k} = tt.load %p : {large.PTR}" for k in range(2)]
    body = [f"%p = tt.addptr %xs, %i : {large.PTR}, {large.I32}"]
    body += ["scf.for %t = %c0 to %n step %c1 : i32 {", *loads, "} {tt.num_stages = 3 : i32}"]
    text = large.as_ttgir(large.function(body), "sm90")
    text = re.sub(r'(tt.load .*loc\("k.py"):\d+', r"\1:99", text)
    text = text.replace("f32", "f16").replace(" {tt.divisibility = 16 : i32}", "")
    (loop,) = irlens.json("info", "-", stdin=text)["kernels"][0]["loops"]
    assert [cause["cause"] for cause in loop["causes"]] == ["narrow_load"]


def test_an_inner_prologue_is_not_part_of_the_outer_body(irlens):
    outer, inner = irlens.json("info", "-", stdin=NESTED)["kernels"][0]["loops"]
    assert (outer["pipelined"], outer["prologue"]) == (False, [])
    assert [step["line"] for step in outer["body"]] == [6]
    assert (inner["depth"], inner["pipelined"], inner["requested_stages"]) == (1, True, 2)


def test_a_prologue_that_left_the_outer_loop(irlens):
    text = NESTED.replace("tt.load", "ttg.async_copy_global_to_local").replace('":2:0', '":5:0')
    lines = [line for line in text.replace("= %a)", "= %q)").splitlines() if "%a" not in line]
    outer, inner = irlens.json("info", "-", stdin="\n".join(lines))["kernels"][0]["loops"]
    assert (outer["pipelined"], inner["pipelined"], inner["prefetched"]) == (False, True, 1)


def test_constants_take_their_names_from_the_python(irlens, kernels):
    kernel = irlens.json("info", kernels / "launches.ndjson.zst")["kernels"][0]
    assert kernel["config"]["constants"] == {"BLOCK": "1024"}


def test_inline_ptx_is_counted_in_any_layout(irlens):
    body = [
        "\tmov.u32 %r1, 0; ld.global.b32 %r1, [%rd1];",
        "\tagain: ld.global.b32 %r1, [%rd1];",
        "\t{ .reg .pred p; @p ld.global.b32 %r1, [%rd1]; }",
        "\tadd.s32 %r1,\n\t\tld.global, 1;",
        "\tmov.u32 %r1, 0; // ld.global.b32 %r1, [%rd1];",
    ]
    text = ".address_size 64\n.visible .entry k()\n{\n" + "\n".join(body) + "\n}\n"
    assert irlens.json("info", "-", stdin=text)["kernels"][0]["counts"]["ptx"]["ld.global"] == 3


def test_the_tile_is_the_one_that_was_written(irlens, kernels, tmp_path):
    entry = kernels / "cache/matmul-sm80-stages3"
    (tmp_path / "matmul.ttir").write_text((entry / "matmul.ttir").read_text())
    (tmp_path / "matmul.ttgir").write_text(
        (entry / "matmul.ttgir").read_text().replace("64x32x", "64x16x")
    )
    assert irlens.json("info", tmp_path)["kernels"][0]["config"]["tile"] == "64x64x32"
