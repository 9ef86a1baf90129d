"""`irlens layout PATH`: a kernel's layouts, what moving between them costs, and shared memory."""

import pytest
from explain.large_kernels import as_ttgir, function


@pytest.fixture(scope="module")
def costs(fixtures):
    return fixtures / "layouts/costs.ttgir"


def test_lists_each_layout_with_its_shapes_ops_and_lines(irlens, costs):
    layouts = irlens.json("layout", costs)["layouts"]
    assert [(layout["name"], layout["shape"]) for layout in layouts] == [
        ("#rows", [32, 32]),
        ("#plain", [32, 32]),
        ("#columns", [32, 32]),
        ("#plain", [16, 16]),
        ("#padded", [32, 32]),
    ]
    assert layouts[0]["ops"] == {"arith.constant": 1, "ttg.convert_layout": 1}
    assert [line["line"] for line in layouts[0]["lines"]] == [2, 5]
    assert layouts[0]["bases"]["warp"] == [[4, 0], [8, 0]]


def test_every_access_and_conversion(irlens, costs):
    (kernel,) = irlens.json("layout", costs)["kernels"]
    assert [
        (a["op"], a["line"], a["bank_conflicts"], a["simulation"]["ways"], bool(a["proposals"]))
        for a in kernel["accesses"]
    ] == [
        ("ttg.local_alloc", 3, 0, 1, False),
        ("ttg.local_load", 4, 31, 32, True),
        ("ttg.local_store", 6, None, 1, False),
    ]
    (conversion,) = kernel["conversions"]
    assert (conversion["class"], conversion["scratch_bytes"]) == ("shared_memory", 4096)


def test_shared_memory_by_buffer_and_line(irlens, costs):
    memory = irlens.json("layout", costs)["kernels"][0]["shared_memory"]
    # Triton 3.6 allocates 5120 bytes for this file.
    assert (memory["compiler_bytes"], memory["peak_bytes"]) == (None, 5120)
    assert [(b["bytes"], b["at_peak"]) for b in memory["buffers"]] == [
        (4096, False),
        (1024, True),
        (4096, True),
        (4592, False),
    ]
    lines = [(line["line"], line["bytes"], line["bytes_at_peak"]) for line in memory["lines"]]
    assert lines == [(5, 4096, 4096), (3, 5120, 1024), (6, 4592, 0)]


def test_the_peak_is_what_triton_allocated(irlens, examples):
    kernels = irlens.json("layout", examples / "cache")["kernels"]
    memories = [kernel["shared_memory"] for kernel in kernels]
    assert any(memory["compiler_bytes"] for memory in memories)
    assert [m["peak_bytes"] for m in memories] == [m["compiler_bytes"] for m in memories]


def test_an_unknown_layout_costs_only_itself(irlens, costs):
    text = costs.read_text().replace("#columns = #ttg.blocked", "#columns = #future.tiled")
    found = irlens.json("layout", "-", stdin=text)
    assert [layout["bases"] is None for layout in found["layouts"]].count(True) == 1
    assert "#future.tiled" in found["warnings"][0]
    (kernel,) = found["kernels"]
    assert [access["simulation"] is None for access in kernel["accesses"]] == [False, True, False]
    assert kernel["conversions"][0]["scratch_bytes"] is None


def test_many_kernels_give_a_table(irlens, examples):
    assert irlens("layout", examples / "cache").stdout.startswith("KERNEL")
    assert "\nLayouts\n" in irlens("layout", examples / "cache", "--full").stdout


def test_the_corpus_agrees_with_the_compiler(irlens, shared):
    found = irlens.json("layout", shared / "corpus/cache")
    assert found["warnings"] == []
    assert all(layout["bases"] for layout in found["layouts"])
    for kernel in found["kernels"]:
        memory = kernel["shared_memory"]
        # Barriers leave gaps between aligned buffers.
        assert 0 <= memory["compiler_bytes"] - memory["peak_bytes"] < 256, kernel["hash"]
        # Triton swizzles what its tensor cores read, a part of a buffer included.
        for access in kernel["accesses"]:
            if "matrix" in access["simulation"]["instruction"]:
                assert access["simulation"]["ways"] == 1, kernel["hash"]


@pytest.mark.parametrize("allocates", [False, True])
def test_each_specialised_partition_keeps_its_own_peak(irlens, costs, allocates):
    aliases = "".join(costs.read_text().splitlines(keepends=True)[:5])
    source, target = "tensor<32x32xf32, #columns>", "tensor<32x32xf32, #rows>"
    later = f"ttg.convert_layout %x : {source} -> {target}"
    if allocates:
        later = f"ttg.local_alloc %x : ({source}) -> !ttg.memdesc<32x32xf32, #plain, #smem>"
    body = f"""%x = arith.constant dense<1.0> : {source}
        %y = ttg.convert_layout %x : {source} -> {target}
        %z = {later}"""
    text = f"""{aliases}module attributes {{"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"}} {{
      tt.func @f() {{
        ttg.warp_specialize()
        default {{
        {body}
        ttg.warp_yield
        }}
        partition0() num_warps(4) {{
        {body}
        ttg.warp_return
        }} : () -> ()
        tt.return
      }}
    }}"""
    memory = irlens.json("layout", "-", stdin=text)["kernels"][0]["shared_memory"]
    assert [buffer["at_peak"] for buffer in memory["buffers"]] == [True, False, True, False]
    assert memory["peak_bytes"] == 2 * 4096


def test_a_buffer_is_followed_through_a_branch(irlens, costs):
    buffer = "!ttg.memdesc<32x32xf32, #plain, #smem>"
    branch = f"cf.br ^next(%a : {buffer})\n^next(%passed: {buffer}):\n"
    spare = f"%spare = ttg.local_alloc : () -> {buffer}\n"
    text = costs.read_text().replace(
        "%y = ttg.local_load %a", f"{branch}{spare}%y = ttg.local_load %passed"
    )
    (kernel,) = irlens.json("layout", "-", stdin=text)["kernels"]
    assert kernel["shared_memory"]["peak_bytes"] == 2 * 4096
    # The proposal still serves the store before the branch too.
    (straight,) = irlens.json("layout", costs)["kernels"]
    assert kernel["accesses"][1]["proposals"] == straight["accesses"][1]["proposals"]


@pytest.mark.parametrize("name", ["ttng.tensormap_create", "tt.experimental_tensormap_create"])
def test_making_a_tensor_map_takes_scratch(irlens, costs, name):
    text = costs.read_text().replace("tt.return", f'"{name}"() : () -> ()\ntt.return')
    last = irlens.json("layout", "-", stdin=text)["kernels"][0]["shared_memory"]["buffers"][-1]
    assert (last["op"], last["bytes"]) == (name, 128)


def test_an_unknown_cost_is_not_zero(irlens, costs, tmp_path):
    text = costs.read_text().replace("#columns = #ttg.blocked", "#columns = #future.tiled")
    memory = irlens.json("layout", "-", stdin=text)["kernels"][0]["shared_memory"]
    assert memory["peak_bytes"] is None
    assert {line["line"]: line["bytes"] for line in memory["lines"]} == {3: 5120, 5: None, 6: 4592}
    for name in "abcd":
        (tmp_path / f"{name}.ttgir").write_text(text.replace("@costs", f"@{name}"))
    first_row = irlens("layout", tmp_path).stdout.splitlines()[1]
    assert first_row.split()[-3:] == ["n/a", "n/a", "n/a"]


@pytest.mark.parametrize(("block", "shape"), [("1x128", [8, 128]), ("1x256x64", [256, 64])])
def test_a_descriptor_has_the_layout_of_the_buffer_that_it_fills(irlens, block, shape):
    layout = "#ttg.nvmma_shared<{swizzlingByteWidth = 128, elementBitWidth = 16}>"
    text = as_ttgir(function([], [f"%d: !tt.tensordesc<tensor<{block}xf16, {layout}>>"]), "sm90")
    assert irlens.json("layout", "-", stdin=text)["layouts"][0]["shape"] == shape
