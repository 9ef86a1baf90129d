"""The edits of python/irlens_hook/patching, on files as people write them. No Triton is needed."""

import ast
import subprocess
import sys
from unittest import mock

import pytest
from conftest import ROOT

sys.path.insert(0, str(ROOT / "python"))
from irlens_hook.patching.__main__ import edit
from irlens_hook.patching.source import Refusal, Source

HEAD = "import triton\nimport triton.language as tl\n"
KERNEL = {"name": "k", "parameters": ["x", "n", "B"], "constants": {"(2,)": 64}}


def patched(text, *changes, head=HEAD, path=None):
    """A change is a kind, a part of its line, and any other fields."""
    source = Source((head + text).encode(), path=path)
    lines = (head + text).splitlines()
    usual = {"file": "k.py", "value": "n", "amount": 8, "other": "", "variant": 0, "kernel": KERNEL}
    kernel = next((i for i, x in enumerate(lines, 1) if "def k(" in x), 0)
    usual["definition"] = {"file": "k.py", "line": kernel}
    planned = [
        usual | fields | {"kind": kind, "line": next(i for i, x in enumerate(lines, 1) if at in x)}
        for kind, at, fields in changes
    ]
    edit(source, planned, {"flags": [], "options": [], "is_guarded": False})
    return source


def function_of(source):
    return next(n for n in ast.walk(source.tree) if isinstance(n, ast.FunctionDef))


def code(source):
    return ast.unparse(source.tree)


def assert_edit(statements, change, expected):
    """With nothing expected, the change must be refused."""
    arguments = f"{BODY}    {statements}\n", change
    if expected:
        assert expected in code(patched(*arguments))
    else:
        with pytest.raises(Refusal):
            patched(*arguments)


@pytest.mark.parametrize(
    "signature",
    [
        "x, n, B: tl.constexpr",
        "x, n, B: tl.constexpr = (64)",
        "\n    x,  # in\n    n,\n    B: tl.constexpr,  # a power of two\n",
        "x, n,\n      B: tl.constexpr  # ü)\n",
        "x, n=None, B=1,",
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("indent", ["    ", "\t"])
def test_a_guard_fits_any_signature(tmp_path, signature, newline, indent):
    text = f"@triton.jit\ndef k({signature}):\n{indent}'é'\n{indent}tl.load(x + n)  # end"
    head, text = (each.replace("\n", newline) for each in (HEAD, text))
    source = patched(text, ("guard", "def k", {}), head=head)
    function = function_of(source)
    assert [p.arg for p in function.args.args] == ["x", "n", "B", "N_IS_MULTIPLE_OF_8"]
    assert ast.get_docstring(function) == "é"
    assert source.data.count(b"\n") == source.data.count(newline.encode())
    assert source.data.count(b"#") == text.count("#") + 1
    rule = eval(ast.unparse(function.decorator_list[0].args[0]))["N_IS_MULTIPLE_OF_8"]
    passed = [rule({"n": n}) for n in (1000, 0, -8, 1001, None, 8.0)]
    assert passed == [True] * 3 + [False] * 3

    name = 'a "odd" ü.py'
    (tmp_path / name).write_bytes(source.before)
    subprocess.run(["git", "apply"], input=source.diff(name).encode(), cwd=tmp_path, check=True)
    assert (tmp_path / name).read_bytes() == source.data


def test_the_files_own_names_are_used():
    head = "import triton as tr\nfrom triton import language as L\n"
    text = "@tr.jit\ndef k(x, n, m, IS_ALIGNED):\n    L.load(x + n + m)\n"
    source = patched(text, ("guard", "def k", {}), ("guard", "def k", {"value": "m"}), head=head)
    assert "@tr.heuristics" in code(source) and "IS_ALIGNED_2: L.constexpr" in code(source)


BODY = """@triton.jit
def k(x, n, m, B: tl.constexpr):
    i = tl.program_id(0) * B + tl.arange(0, B)
"""


def test_only_the_bounds_condition_leaves_the_mask():
    source = patched(
        BODY + "    v = tl.load(x + i, (i < n) & (i % m == 0), 0)\n",
        ("mask_last_block", "v =", {}),
    )
    branch = function_of(source).body[-1]
    assert ast.unparse(branch.test) == "tl.program_id(0) * B + (B - 1) < n"
    assert ast.unparse(branch.body) == "v = tl.load(x + i, i % m == 0, 0)"
    assert ast.unparse(branch.orelse) == "v = tl.load(x + i, (i < n) & (i % m == 0), 0)"


@pytest.mark.parametrize(
    "statements",
    [
        "v = tl.load(x + i, mask=(i < n) | (i > m))",
        "v = tl.load(x + i, mask=m - i < n)",
        "v = tl.load(x + i, mask=i * 2 < n)",
        "v = tl.load(x + i, mask=i < n + i)",
        "i += m\n    v = tl.load(x + i, mask=i < n)",
        "live = i < n\n    n = m\n    v = tl.load(x + i, mask=live)",
        "for _ in range(m):\n        v = tl.load(x + i, mask=i < n)\n        i += B",
        "if m:\n        i = i * 2\n    v = tl.load(x + i, mask=i < n)",
        "v = tl.load(x + i, mask=i + tl.load(x + i) < n)",
        "v = tl.load(x + i, mask=i + helper(B) < n)",
        "v = tl.load(x + i, mask=i < helper(n))",
        "v = tl.load(x + i, mask=i.to(tl.int8) < n)",
        "v = tl.load(x + i, mask=i != n)",
        "v = tl.load(x + i, mask=(i % m) < n)",
        "v=m\n    v = v * tl.load(x + i, mask=i < n)",
    ],
)
def test_a_mask_that_no_scalar_test_implies_is_kept(statements):
    with pytest.raises(Refusal):
        patched(f"{BODY}    {statements}\n", ("mask_last_block", "v =", {}))


@pytest.mark.parametrize(
    ("mask", "test"),
    [
        ("i <= n", "LAST <= n"),
        ("n > i", "LAST < n"),
        ("(i >= m) & (i < n)", "FIRST >= m and LAST < n"),
        ("m < i and i < n", "FIRST > m and LAST < n"),
        ("i.to(tl.int64)[:, None] + m < n", "tl.cast(FIRST, tl.int64) + m + (B - 1) < n"),
        ("tl.arange(0, B) < n - m", "B - 1 < n - m"),
        ("(i < n)[None, :] & (m + tl.arange(0, 8) < 9)[:, None]", "LAST < n and m + (8 - 1) < 9"),
    ],
)
@pytest.mark.parametrize("written", ["mask={}", "({})", "(  # )\n{}\n),"])
def test_a_whole_block_is_known_by_its_ends(mask, test, written):
    text = f"{BODY}    tl.store(x + i, (n * 2), {written.format(mask)})\n"
    branch = function_of(patched(text, ("mask_last_block", "store", {}))).body[-1]
    test = test.replace("LAST", "FIRST + (B - 1)").replace("FIRST", "tl.program_id(0) * B")
    assert ast.dump(branch.test) == ast.dump(ast.parse(test, mode="eval").body)
    assert ast.unparse(branch.body) == "tl.store(x + i, n * 2)"


@pytest.mark.parametrize(
    ("between", "branches"),
    [
        ("v = v.to(tl.float32)", 1),
        ("m = m.to(tl.float32)", 2),
        ("H: tl.constexpr = B // 2", 2),
        ("for _ in range(m):\n        v += 1", 2),
    ],
)
def test_what_an_if_would_break_or_repeat_stays_outside(between, branches):
    text = f"{BODY}    v = tl.load(x + i, i < n)\n    {between}\n    tl.store(x + i, v, i < n)\n"
    source = patched(text, ("mask_last_block", "load", {}), ("mask_last_block", "store", {}))
    assert sum(isinstance(each, ast.If) for each in function_of(source).body) == branches
    assert code(source).count("tl.store(x + i, v)") == code(source).count("tl.load(x + i)") == 1


HELPERS = """@triton.jit
def under(at, end, slack=0):
    live = at < end - slack
    return live
@triton.jit
def block(end, SIZE: tl.constexpr):
    at = tl.program_id(1) * SIZE + tl.arange(0, SIZE)
    return at, under(at, end, 1) & (at % 3 == 0)
@triton.jit
def moved(at, end):
    at += end
    return at < end
@triton.jit
def either(at, end):
    if end > 9:
        return at % 2 == 0
    return at < end
@triton.jit
def under_global(at):
    return at < m
@triton.jit
def endless(at):
    return endless(at)
"""
WHOLE = "tl.program_id(0) * B + (B - 1) <"


@pytest.mark.parametrize(
    ("statement", "test", "kept"),
    [
        ("live = under(i, n)", f"{WHOLE} n - 0", ""),
        ("live = under(slack=m, end=n * 2, at=i)[:, None]", f"{WHOLE} n * 2 - m", ""),
        (
            "i, live = block(n, B)",
            "tl.program_id(1) * B + (B - 1) < n - 1",
            ", (tl.program_id(1) * B + tl.arange(0, B)) % 3 == 0",
        ),
        ("n, live = block(n, B)", None, None),
        ("live = under(i, n); n = m", None, None),
        ("live = under(*i, n)", None, None),
        ("under = m; live = under(i, n)", None, None),
        ("live = moved(i, n)", None, None),
        ("live = either(i, n)", None, None),
        ("live = under_global(i)", None, None),
        ("live = endless(i)", None, None),
    ],
)
def test_a_mask_that_a_helper_returns(statement, test, kept):
    text = f"{HELPERS}{BODY}    {statement}\n    tl.store(x + i, 0, live)\n"
    if not test:
        with pytest.raises(Refusal):
            patched(text, ("mask_last_block", "store", {}))
        return
    branch = patched(text, ("mask_last_block", "store", {})).tree.body[-1].body[-1]
    assert ast.unparse(branch.test) == test
    assert ast.unparse(branch.body) == f"tl.store(x + i, 0{kept})"


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(
    ("parameter", "mask", "given"), [("end", "at < end", "n"), ("live", "live", "i < n")]
)
def test_the_kernel_tells_a_helper_of_a_whole_block(parameter, mask, given, is_first):
    helper = f"@triton.jit\ndef get(\n    p,\n    at,\n    {parameter},\n):\n"
    helper += f"    return tl.load(p + at, {mask})\n"
    scattered = given.replace("i", "(i % m)")
    others = f"@triton.jit\ndef other(x, n):\n    get(x, {scattered}, {scattered})\n"
    kernel = f"{BODY}    v = get(x, i, {given}) + get(x, i % m, {scattered})\n"
    text = others + (helper + kernel if is_first else kernel + helper)
    source = patched(text, ("mask_last_block", "load", {}))
    assert f"def get(p, at, {parameter}, is_whole=False):\n    if is_whole:" in code(source)
    assert f"get(x, i, {given}, is_whole={WHOLE} n) +" in code(source)
    assert code(source).count("is_whole") == 3
    before = source.before.splitlines()
    for line, origin in zip(source.lines, source.origins, strict=True):
        assert all(word in before[origin - 1] for word in (b"v =", b"tl.load") if word in line)


def test_a_helper_returns_after_the_branches():
    source = patched(f"{BODY}    return tl.load(x + i, i < n)", ("mask_last_block", "load", {}))
    *_, branch, last = function_of(source).body
    assert ast.unparse([*branch.body, last]) == "result = tl.load(x + i)\nreturn result"
    assert source.origins[5:] == [6] * 5


@pytest.mark.parametrize(
    ("statements", "value", "expected"),
    [
        ("tl.store(x + i[:, None] * n, v * 2)", "i", "x + i[:, None].to(tl.int64) * n, v * 2)"),
        ("tl.store(x + i * n, v * m)", "unseen", "x + tl.cast(i, tl.int64) * n, v * m)"),
        ("return i * n", "unseen", "return tl.cast(i, tl.int64) * n"),
        ("o, w = i * n, v * m", "unseen", None),
        ("w = helper(i * n) + v * m", "unseen", None),
        ("for _ in range(n):\n        i += m", "i", "tl.arange(0, B), tl.int64)\n    for"),
        ("o = i * n\n    h = o * 1103515245 >> 16", "i", None),
        ("o = i * n\n    p = o + 1\n    p ^= p >> 7", "i", None),
        ("o = i * n\n    h = o.to(tl.float32, bitcast=True)", "i", None),
        ("o = i * n\n    h = tl.load(x + o) * 1103515245", "i", "o = tl.cast(i, tl.int64) * n"),
    ],
)
def test_only_an_offset_is_widened(statements, value, expected):
    assert_edit(statements, ("widen_index", statements[:9], {"value": value}), expected)


@pytest.mark.parametrize(
    ("statement", "kind", "value", "expected"),
    [
        ("o = (i * n).to(tl.int32)", "keep_wide", "i * n", "o = (i * n).to(tl.int64)"),
        ("o = i.to(tl.int32) + n.to(tl.int32)", "keep_wide", "i", None),
        ("o = i <= n - m - 1", "compare_strictly", "i <= n - m - 1", "o = i < n - m"),
        ("o = i <= n", "compare_strictly", "i <= n", None),
        ("o = i + n", "annotate", "n", "def k(x, n: tl.int64, m"),
        ("o = (i + n) * 2654435761", "annotate", "n", None),
        ("o = 0 if n is None else n", "annotate", "n", None),
    ],
)
def test_an_edit_is_made_only_where_it_keeps_every_value(statement, kind, value, expected):
    assert_edit(statement, (kind, "o =", {"value": value}), expected)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("x, n, 64", "x, n, 64, num_warps=8"),
        ("x, n, B=64, num_warps=2", "x, n, B=64, num_warps=8"),
        ("x, n, size", "x, n, size, num_warps=8 if size == 64 else 4"),
        ("x, n, B=a | b, num_warps=w", "x, n, B=a | b, num_warps=8 if a | b == 64 else w"),
        ("x, n, 64, num_warps=w", None),
        ("x, n, 64, **options", None),
        ("*arguments, num_warps=2", None),
        ("*arguments, B=64, num_warps=2, **more", "*arguments, B=64, num_warps=8, **more"),
    ],
)
def test_an_option_is_set_only_for_the_recorded_block(call, expected):
    change = ("option", "k[", {"value": "num_warps"})
    if expected:
        assert code(patched(f"k[grid]({call})\n", change, change)).endswith(f"k[grid]({expected})")
    else:
        with pytest.raises(Refusal):
            patched(f"k[grid]({call})\n", change)


def test_assumptions_about_parameters_hold_under_their_guard():
    assumed = {"value": "", "other": "tl.assume(n >= 0); tl.assume(n < 64)"}
    function = function_of(patched(BODY, ("guard", "def k", assumed)))
    rule = eval(ast.unparse(function.decorator_list[0].args[0]))["IS_IN_RANGE"]
    assert [n for n in (-1, 0, 63, 64, None) if rule({"n": n})] == [0, 63]
    assert ast.unparse(function.body[0].body) == assumed["other"].replace("; ", "\n")


def test_a_stride_of_one_keeps_its_declared_width():
    source = patched(BODY.replace(" n,", " n: tl.int64,"), ("guard", "def k", {"amount": 1}))
    assert "n = tl.cast(1, n.dtype)" in code(source)


TUNED = "@triton.autotune(configs, [])\n"


def test_a_guard_under_an_autotuner_gives_torch_compile_a_constant():
    class Symbolic(int):
        def __mod__(self, other):
            return self

        def __eq__(self, other):
            return self

        __hash__ = None

    rules = function_of(patched(TUNED + BODY, ("guard", "def k", {}))).decorator_list[1].args[0]
    (rule,) = eval(ast.unparse(rules)).values()
    assert rule({"n": Symbolic(8)}) is True


@pytest.mark.parametrize(
    ("above", "other", "is_safe"),
    [
        ("", "from lib.k import k\nc = k[g](x)\nprint(c.asm)", True),
        ("", "from lib.k import k\nk.warmup(x)", False),
        ("", "from lib import k as f\n@triton.jit\ndef g(x):\n    f(x)", False),
        ("", "from lib.k import *\nf = k\nwrap_triton(f)[g](x)", False),
        ("", "import lib\ntriton.compile(ASTSource(fn=lib.k))", False),
        ("", "from lib.k import k\nouter[g](x, FN=k)", False),
        ("", "from rival import k\nk(x)", True),
        ("", "def k(): pass\nk()", True),
        (TUNED, "from lib.k import k\nprint(k.best_config)", True),
        (TUNED, "from lib.k import k\nk.fn(x)", False),
        (TUNED, "from lib.k import k\nc = k[g](x)\nc[g](x)", False),
        (TUNED, "from lib.k import k\ncache[key] = k[g](x)", False),
        ("@cached\n", "", False),
    ],
)
def test_a_kernel_that_is_not_just_launched_gets_no_guard(tmp_path, above, other, is_safe):
    for folder in (".git", "lib", "tests"):
        (tmp_path / folder).mkdir()
    (tmp_path / "tests" / "other.py").write_text(other)
    (tmp_path / "rival.py").write_text("def k(): pass")
    arguments = above + BODY, ("guard", "def k", {})
    if is_safe:
        assert "heuristics" in code(patched(*arguments, path=tmp_path / "lib" / "kernel.py"))
    else:
        with pytest.raises(Refusal):
            patched(*arguments, path=tmp_path / "lib" / "kernel.py")
        with pytest.raises(Refusal):
            patched(f"{above}{BODY}{other}\n", arguments[1])


COPY = "tl.store(x + i, tl.load(x + i, i < n) * 2, mask=i < n)"
CDIV = "k[(triton.cdiv(n, 64),)](x, n, 64)"


def with_larger_block(body, launch, more=""):
    text = (
        "@triton.jit\ndef half(v):\n    return tl.exp(v) / 2\n"
        "@triton.jit\ndef total(v):\n    return tl.sum(v)\n"
        "@triton.jit\ndef k(x, n, B: tl.constexpr):\n"
        "    pid = tl.program_id(axis=0)\n    i = pid * B + tl.arange(0, B)\n"
        f"    {body}\nSIZE = 64\n{more}\ndef run(x, n, m):\n    {launch}  # launch\n"
    )
    home = Source((HEAD + text).encode())
    fields = {"amount": 256, "home": home, "definition": {"line": 10}}
    source = patched(text, ("raise_block", "# launch", fields))
    return "; ".join(map(ast.unparse, source.tree.body[-1].body))


@pytest.mark.parametrize(
    ("body", "launch", "wanted"),
    [
        (COPY, CDIV, CDIV.replace("64", "256")),
        (COPY.replace("* 2", "* half(tl.load(x))"), CDIV, CDIV.replace("64", "256")),
        (COPY, CDIV.replace("64", "SIZE"), CDIV.replace("64", "256")),
        (
            COPY,
            "b = 64; k[((n + b - 1) // b,)](x, n, b)",
            "b = 256; k[((n + b - 1) // b,)](x, n, b)",
        ),
        (COPY, "b = 64; k[(cdiv(b, b),)](x, b, b)", "b = 64; k[(cdiv(b, 256),)](x, b, 256)"),
        (
            COPY,
            "g = lambda a: (cdiv(n, a['B']), m); k[g](x, n=n, B=64); print(g)",
            "g = lambda a: (cdiv(n, a['B']), m); k[g](x, n=n, B=256); print(g)",
        ),
        ("tl.store(x + pid * B + tl.arange(0, B), 0)", "k[(8,)](x, n, 64)", "k[(2,)](x, n, 256)"),
    ],
)
def test_a_block_grows_and_its_grid_shrinks(body, launch, wanted):
    assert with_larger_block(body, launch) == "; ".join(map(ast.unparse, ast.parse(wanted).body))


@pytest.mark.parametrize(
    ("body", "launch"),
    [
        *[
            (COPY.replace("2", factor), CDIV)
            for factor in ("B", "pid", "tl.arange(0, B)", "tl.sum(i)", "total(i)", "other(i)")
        ],
        (COPY.replace("2", "tl.num_programs(0)"), CDIV),
        (COPY.replace("2", "i.shape[0]"), CDIV),
        (COPY.replace("tl.store", "tl.atomic_add"), CDIV),
        (COPY.replace(", i < n)", ")"), CDIV),
        (COPY.replace("mask=i < n", "mask=(i < n) | (i > 9)"), CDIV),
        (f"n = n + 100; {COPY}", CDIV),
        (f"i += 1; {COPY}", CDIV),
        (f"tl.store(x, tl.load(x) + 1); {COPY}", CDIV),
        ("p, q = x + i, x; tl.store(q + i, tl.load(p), i < n)", CDIV),
        (COPY, "k[(6,)](x, n, 64)"),
        (COPY, "k[(n // 64,)](x, n, 64)"),
        (COPY, "k[(cdiv(m, 64),)](x, n, 64)"),
        (COPY, "k[(cdiv(n, 128),)](x, n, 64)"),
        (COPY, "k[(cdiv(n, m),)](x, n, m)"),
        (COPY, "g = (cdiv(n, 64),); n = m; k[g](x, n, 64)"),
        (COPY, "g = (cdiv(n, 64),); k[g](x, n, 64); print(g)"),
        (COPY, "k[lambda a: (cdiv(n, a['B']), a['B'])](x, n, 64)"),
        (COPY, f"k = choose(); {CDIV}"),
    ],
)
def test_a_block_stays_where_its_size_could_show(body, launch):
    with pytest.raises(Refusal):
        with_larger_block(body, launch)


@pytest.mark.parametrize(
    ("body", "more"),
    [
        (COPY.replace("2", "half(i)"), "from other import half"),
        (COPY.replace("2", "half(i)"), "half = total"),
        ("half = total; " + COPY.replace("2", "half(i)"), ""),
        (COPY.replace("2", "other.sigmoid(i)"), "import other"),
        (COPY.replace("2", "math.exp(i)"), "from other import math"),
    ],
)
def test_a_block_stays_where_a_name_may_mean_another_function(body, more):
    with pytest.raises(Refusal):
        with_larger_block(body, CDIV, more)


def test_a_block_grows_past_tritons_own_functions():
    body = COPY.replace("2", "libdevice.tanh(tl.math.exp(i.to(tl.float32)))")
    assert "256" in with_larger_block(body, CDIV, "from triton.language.extra import libdevice")


@pytest.mark.parametrize("head", [HEAD, f"import torch\n{HEAD}"])
@pytest.mark.parametrize(("backend", "block"), [("hip", 64), ("hip", 128), ("cuda", 64)])
def test_an_option_of_amds_reaches_no_other_backend(head, backend, block):
    change = "option", "k[g]", {"value": "waves_per_eu", "amount": 2}
    launch = patched("k[g](x, n, block)\n", change, head=head).tree.body[-1].value
    torch, triton = mock.Mock(), mock.Mock()
    torch.version.hip = "7.0" if backend == "hip" else None
    triton.runtime.driver.active.get_current_target().backend = backend
    names = {"k": [lambda *_, **options: options], "g": 0, "x": 0, "n": 0, "block": block}
    passed = eval(ast.unparse(launch), names | {"torch": torch, "triton": triton})
    assert passed == ({"waves_per_eu": 2} if (backend, block) == ("hip", 64) else {})
