"""`irlens check`, on the kernels of fixtures/findings."""

import json
import re

import pytest
from archives import copy_without, unpack

EVERY_LIMIT = [
    "--min-width",
    128,
    "--no-spills",
    "--max-registers",
    255,
    "--max-shared",
    1 << 16,
    "--no-bank-conflicts",
]


@pytest.fixture(scope="module")
def compiled(fixtures, tmp_path_factory):
    return unpack(fixtures / "findings" / "compiled.tar.xz", tmp_path_factory.mktemp("check"))


def violations(irlens, *args):
    document = irlens.json("check", *args, status=1)
    assert document["passed"] is False
    return document["violations"]


def messages(irlens, *args):
    return [violation["message"] for violation in violations(irlens, *args)]


def test_good_kernels_pass(irlens, compiled):
    paths = [compiled / t / "good" / k for t in ("sm90", "gfx942") for k in ("add", "sine")]
    done = irlens("check", *paths, *EVERY_LIMIT, "--require-buffer-ops")
    assert (done.stdout, done.stderr) == ("", "check passed: 4 kernels\n")
    document = irlens.json("check", *paths, *EVERY_LIMIT)
    assert (document["passed"], document["violations"]) == (True, [])


def test_lines_start_with_the_python_line(irlens, compiled):
    done = irlens("check", compiled / "sm90" / "odd_count", "--min-width", 64, status=1)
    pattern = (
        r"/project/kernels\.py:(\d+): add \(sm90 \w{8}\): (\w+) of 32 bits, .*`n`.* \[min-width\]"
    )
    lines = [re.fullmatch(pattern, line).groups() for line in done.stdout.splitlines()]
    assert lines == [("11", "load"), ("12", "store")]
    irlens("check", compiled / "sm90" / "odd_count", "--min-width", 32)


def test_without_locations_it_names_the_ir(irlens, fixtures):
    path = fixtures / "findings" / "columns.ttgir"
    done = irlens("check", path, "--no-bank-conflicts", status=1)
    assert done.stdout.startswith(f"{path}:9: columns (sm70): shared load with 32-way bank")


@pytest.mark.parametrize(
    ("case", "option", "value"),
    [("sm90/spills", "--max-registers", 64), ("sm90/conversion", "--max-shared", 16384)],
)
def test_a_limit_is_inclusive(irlens, compiled, case, option, value):
    irlens("check", compiled / case, option, value)
    [violation] = violations(irlens, compiled / case, option, value - 1)
    assert (violation["value"], violation["limit"]) == (value, value - 1)


def test_spills(irlens, compiled):
    assert messages(irlens, compiled / "sm90" / "spills", "--no-spills") == ["1312 bytes spilled"]
    assert "225 vector registers spilled" in messages(
        irlens, compiled / "gfx942" / "spills", "--no-spills"
    )


def test_buffer_ops(irlens, compiled):
    found = messages(irlens, compiled / "gfx942" / "large", "--require-buffer-ops")
    assert [re.search(r"`(\w)` is not known", message).group(1) for message in found] == ["x", "y"]


def test_block_io(irlens, tmp_path):
    from test_block_io import block_pointer

    (tmp_path / "good.ttgir").write_text(block_pointer(order="0, 1"))
    (tmp_path / "bad.ttgir").write_text(block_pointer(base="%loose"))
    irlens("check", tmp_path / "good.ttgir", "--require-block-io")
    [message] = messages(irlens, tmp_path / "bad.ttgir", "--require-block-io")
    assert message.endswith("(base_alignment)")


def test_ignoring(irlens, compiled):
    small, odd = compiled / "sm90" / "small_block", compiled / "sm90" / "odd_count"
    irlens("check", small, "--min-width", 128, "--ignore", "small_block")
    irlens("check", odd, "--min-width", 128, "--ignore", "small_block", status=1)
    found = violations(irlens, odd, "--min-width", 128, "--ignore", "kernels.py:11")
    assert [violation["line"] for violation in found] == [12]


@pytest.mark.parametrize(
    ("file", "limit"),
    [
        ("add.ttgir", ["--no-spills"]),
        ("add.ttgir", ["--max-registers", 255]),
        ("add.ttgir", ["--max-shared", 1 << 20]),
        ("add.ttir", ["--no-bank-conflicts"]),
        ("add.ttir", ["--require-buffer-ops"]),
        ("add.cubin", ["--min-width", 8]),
        ("", ["--require-buffer-ops"]),
        ("", ["--require-block-io"]),
    ],
)
def test_what_cannot_be_evaluated_fails(irlens, compiled, file, limit):
    found = violations(irlens, compiled / "sm90" / "good" / "add" / file, *limit)
    assert {(v["rule"], v["evaluated"]) for v in found} == {(limit[0][2:], False)}


def test_assembly_alone_has_widths(irlens, compiled):
    irlens("check", compiled / "sm90" / "good" / "sine" / "sine.ptx", "--min-width", 32)
    found = messages(irlens, compiled / "sm90" / "odd_count" / "add.ptx", "--min-width", 64)
    assert "`st.global.b32` moves 32 bits, under the limit of 64" in found


@pytest.mark.parametrize("file", ["add.ttir", "add.ttgir", "add.ptx", "add.cubin", "add.json"])
def test_a_damaged_input_fails(irlens, compiled, tmp_path, file):
    folder = copy_without(compiled / "sm90" / "good" / "add", tmp_path / "add")
    irlens("check", folder)
    data = (folder / file).read_bytes()
    (folder / file).write_bytes(data[: len(data) // 3])
    assert [violation["rule"] for violation in violations(irlens, folder)] == ["input"]


def test_a_baseline_passes_itself_and_what_is_better(irlens, compiled):
    irlens("check", compiled, "--baseline", compiled)
    amd = compiled / "gfx942"
    irlens("check", amd / "good" / "add", "--baseline", amd / "large", "--tolerance", 100)


@pytest.mark.parametrize(
    ("case", "baseline", "expected"),
    [
        ("sm90/odd_count", "sm90/good/add", "width of loads from `x` fell from 128 to 32 bits"),
        (
            "gfx942/large",
            "gfx942/good/add",
            "no more buffer ops for loads from `y`, as the baseline had",
        ),
        ("sm90/spills", "sm90/good/layer_norm", "spills rose from 0 to 1312 bytes"),
        ("sm90/barrier", "sm90/good/linear", "pipelined loops fell from 1 to 0"),
    ],
)
def test_regressions(irlens, compiled, case, baseline, expected):
    assert expected in messages(irlens, compiled / case, "--baseline", compiled / baseline)


def test_a_width_that_became_unknown_fails(irlens, compiled, tmp_path):
    before = compiled / "sm90" / "good" / "add" / "add.ttir"
    (tmp_path / "add.ttir").write_text(before.read_text().replace("arith.muli", "future.muli"))
    for rule in (["--baseline", before], ["--min-width", 32]):
        found = violations(irlens, tmp_path / "add.ttir", *rule)
        assert {(v["evaluated"], v["value"]) for v in found} == {(False, None)}


def test_tolerance(irlens, compiled, tmp_path):
    before = compiled / "sm90" / "conversion"
    after = copy_without(before, tmp_path / "after")
    path = after / "sum_with_transposes.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "shared": 17000}))
    assert messages(irlens, after, "--baseline", before, "--tolerance", 3) == [
        "shared memory rose from 16384 to 17000 bytes"
    ]
    irlens("check", after, "--baseline", before, "--tolerance", 4)


def test_what_only_the_baseline_has_fails(irlens, compiled, tmp_path):
    good = compiled / "sm90" / "good"
    gone = violations(irlens, good / "add", good / "sine", good / "linear", "--baseline", good)
    assert sorted(violation["kernel"] for violation in gone) == ["layer_norm", "transpose"]
    irlens("check", good / "add", "--baseline", good, "--kernel", "add")
    assert irlens.json("check", good, "--baseline", good / "add")["new_kernels"] == 4
    thin = copy_without(good / "add", tmp_path / "thin", "*.cubin")
    assert any(
        "cannot compare registers" in m for m in messages(irlens, thin, "--baseline", good / "add")
    )


@pytest.mark.parametrize(
    "options",
    [
        ["--min-width", "wide"],
        ["--tolerance", 5],
        ["--ignore", "a b"],
        ["--target", "cpu"],
        ["--baseline", "/nowhere"],
    ],
)
def test_wrong_usage(irlens, compiled, options):
    assert "error: " in irlens("check", compiled / "sm90" / "good", *options, status=2).stderr
