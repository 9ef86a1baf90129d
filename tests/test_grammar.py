"""MLIR and Python mean the same in every spelling that their grammars allow."""

import re

import pytest


def replacing(*pairs, head=""):
    def respell(text):
        for old, new in pairs:
            assert old in text
            text = text.replace(old, new)
        return head + text

    return respell


def on_one_line(text):
    return " ".join(text.split()) + "\n"


SPELLINGS = {
    "hex constant": replacing(("constant 1024", "constant 0x400")),
    "hex attributes": replacing(("= 16 :", "= 0x10 :"), ("end = 1024", "end = 0x400")),
    "hex splat": replacing(
        ("%i = arith.addi %s, %r", "%j = arith.addi %s, %r"),
        (
            "    %xs =",
            "    %d = arith.constant dense<0xFFFFFFF0> : tensor<1024xi32>\n"
            "    %i = arith.addi %j, %d : tensor<1024xi32>\n    %xs =",
        ),
    ),
    "aliased constant": replacing(("constant 1024 : i32", "constant #n"), head="#n = 1024 : i32\n"),
    "aliased attributes": replacing(
        ("= 16 : i32", "= #align"),
        ("end = 1024 : i32", "end = #end"),
        head="#sixteen = 0x10 : i32\n#align = #sixteen\n#end =\n  1024 : i32\n",
    ),
    "aliased types": replacing(("!tt.ptr<f32>", "!p"), head="!e = f32\n!p = !tt.ptr<!e>\n"),
    "dashes": replacing(("%xp", "%x-p"), ("%ys", "%-y--s"), ("%o", "%o-"), ("%v", "%v-1")),
    "spaced result number": replacing(
        ("%p = tt.get", "%q : 2 = scf.execute_region -> (i32, i32) {\n %p = tt.get"),
        ("%o = arith.muli %p, %c : i32", "%o = arith.muli %q #1, %c : i32"),
        ("x : i32\n", "x : i32\n scf.yield %p, %p : i32, i32 }\n"),
    ),
    "space before angle": replacing(("tensor<", "tensor <")),
    "break before angle": replacing(("tensor<", "tensor\n<")),
    "spaces in types": replacing(("<1024x", "< 1024 x "), ("<f32>", "< f32 >"), ("loc(", "loc (")),
    "no spaces": replacing((" = ", "="), (" : ", ":"), (", ", ","), (" {", "{")),
    "opaque types": replacing(("!tt.ptr<f32>", "!tt<ptr<f32>>")),
    "comments before types": replacing((" : ", " // a note\n : ")),
    "locations on their own lines": replacing((" loc(", "\nloc(")),
    "one line": on_one_line,
    "one line with aliases": lambda text: on_one_line(SPELLINGS["aliased attributes"](text)),
}


def widths(irlens, path):
    document = irlens.json("explain", path, "--target", "sm80")
    assert document["warnings"] == []
    (kernel,) = document["kernels"]
    return [(each["kind"], each["line"], each["vector_bits"]) for each in kernel["accesses"]]


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_spelling_keeps_the_widths(irlens, fixtures, tmp_path, name):
    path = tmp_path / "k.ttir"
    path.write_text(SPELLINGS[name]((fixtures / "readers/copy.ttir").read_text()))
    assert widths(irlens, path) == [("load", 7, 128), ("store", 8, 128)]


def test_a_hex_value_is_read_and_not_assumed(irlens, fixtures, tmp_path):
    path = tmp_path / "k.ttir"
    text = (fixtures / "readers/copy.ttir").read_text()
    path.write_text(text.replace("constant 1024", "constant 0x402"))
    assert widths(irlens, path) == [("load", 7, 64), ("store", 8, 64)]


def test_aliases_that_never_end(irlens, fixtures, tmp_path):
    doubling = "".join(f"#a{n + 1} = [{', '.join([f'#a{n}'] * 30)}]\n" for n in range(40))
    path = tmp_path / "k.ttir"
    path.write_text("#a0 = [#a0]\n" + doubling + (fixtures / "readers/copy.ttir").read_text())
    assert widths(irlens, path) == [("load", 7, 128), ("store", 8, 128)]


def test_module_attributes_and_layouts(irlens, fixtures, tmp_path):
    plain = fixtures / "readers/early_layouts/put.ttgir"
    text = re.sub(r"#ttg\.(\w+(<\{.*\}>)?)", r"#ttg<\1>", plain.read_text())
    respell = replacing(
        ('"cuda:90"', "#gpu"), ('warps" = 4', 'warps" = 0x4'), head='#gpu = "cuda:90"\n'
    )
    path = tmp_path / "put.ttgir"
    path.write_text(respell(text))
    (got,), (expected,) = (irlens.json("info", each)["kernels"] for each in (path, plain))
    assert (got["target"], got["config"]) == ("sm90", expected["config"])
    (kernel,) = irlens.json("explain", path)["kernels"]
    assert [each["vector_bits"] for each in kernel["accesses"]] == [128]


def test_real_kernels_on_one_line(irlens, kernels, tmp_path):
    def facts(path):
        document = irlens.json("explain", path)
        assert document["warnings"] == []
        return [
            (each["kind"], each["line"], each["vector_bits"])
            for each in document["kernels"][0]["accesses"]
        ]

    for path in sorted(kernels.glob("cache/*/*.ttgir")):
        (tmp_path / path.name).write_text(on_one_line(path.read_text()))
        assert facts(tmp_path / path.name) == facts(path), path


def test_a_python_comment_names_no_value(irlens, fixtures, tmp_path):
    cases = fixtures / "explain"
    lines = (cases / "tuples.py").read_text().splitlines()
    comment = "  # not xs.load(), st.load() or strides.load()"
    (tmp_path / "tuples.py").write_text(
        "".join(f"{line}{comment if 'tl.load' in line else ''}\n" for line in lines)
    )
    (kernel,) = irlens.json("explain", cases / "tuples.ttir", "--source-root", tmp_path)["kernels"]
    values = [cause["value"] for access in kernel["accesses"] for cause in access["causes"]]
    assert values == ["strides[1]", "xs[1]", "st.row", "inner[1]"]
