"""The table that `irlens diff` opens with, and where it says that a difference begins."""

import re
import shutil

import pytest
from archives import unpack
from test_cli import documents
from test_diff import BEFORE, log_of


@pytest.fixture(scope="module")
def compiled(fixtures, tmp_path_factory):
    return unpack(fixtures / "findings" / "compiled.tar.xz", tmp_path_factory.mktemp("compiled"))


@pytest.fixture(scope="module")
def sides(compiled, tmp_path_factory):
    """`add` gets narrow, `layer_norm` stops spilling, `linear` loses its pipeline, `sine` stays."""
    folder = tmp_path_factory.mktemp("sides")
    cases = {
        "a": ["good/add", "spills", "good/linear", "good/sine"],
        "b": ["odd_count", "good/layer_norm", "barrier", "good/sine"],
    }
    for side, names in cases.items():
        for number, name in enumerate(names):
            shutil.copytree(compiled / "sm90" / name, folder / side / str(number))
    return folder / "a", folder / "b"


def test_worse_then_better_each_with_its_cause(irlens, sides):
    document = irlens.json("diff", *sides, status=1)
    rows = [(row["name"], row["effect"], row["changes"][0]["kind"]) for row in document["table"]]
    assert rows == [
        ("add", "worse", "narrow_access"),
        ("linear", "worse", "not_pipelined"),
        ("layer_norm", "better", "spills"),
    ]
    assert [k["effect"] for k in document["kernels"] if k["name"] == "sine"] == ["neutral"]
    assert len(irlens("diff", *sides, status=1).stdout.splitlines()) < 24


def test_it_is_worse_where_check_fails(irlens, sides):
    for a, b in sides, sides[::-1]:
        table = irlens.json("diff", a, b, status=1)["table"]
        worse = [
            (r["name"], c["kind"]) for r in table for c in r["changes"] if c["effect"] == "worse"
        ]
        found = irlens.json("check", b, "--baseline", a, status=1)["violations"]
        assert sorted(worse) == sorted((v["kernel"], v["kind"]) for v in found)


def test_detail_comes_on_request(irlens, sides):
    def hunks(*options):
        kernels = irlens.json("diff", *sides, *options, status=1)["kernels"]
        return sum(len(stage["hunks"]) for kernel in kernels for stage in kernel["stages"])

    assert len(irlens("diff", *sides, "--json", status=1).stdout) < 20_000
    assert hunks() == 0 < hunks("--kernel", "linear") < hunks("--full")
    assert hunks("--stage", "ptx") > 0


def test_rows_go_by_the_time_that_they_lose(irlens, fixtures, tmp_path):
    before = unpack(fixtures / "cost" / "model-sm90.tar.xz", tmp_path / "a")
    after = shutil.copytree(before, tmp_path / "b")
    # Each kernel is compiled to another hash, and spends many instructions on nothing.
    for path in after.glob("processes/*/*/*.sass"):
        text = path.read_text()
        idle = re.search(r".*\bS2U?R\b.*\n", text)[0]
        path.write_text(text.replace(idle, idle * 3000, 1))
    table = irlens.json("diff", before, after, status=1)["table"]
    losses = [
        row["added_us"] for row in table if row["added_us"] > 0.02 * row["before"]["estimated_us"]
    ]
    assert len(set(losses)) > 2
    assert losses == sorted(losses, reverse=True)
    assert table[0]["changes"][0]["why"].startswith("its instructions rose")


def test_the_lines_that_hold_more_registers(irlens, compiled):
    amd = compiled / "gfx942"
    [row] = irlens.json("diff", amd / "good" / "layer_norm", amd / "spills", status=1)["table"]
    held = [line for line in row["lines"] if line["what"] == "registers"]
    assert held
    assert all(19 <= line["line"] <= 23 and line["after"] > line["before"] for line in held)


SPECIALIZED = """\
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  tt.func public @linear(%n: i32) {
    ttg.warp_specialize()
    default {
      scf.for %i = %n to %n step %n : i32 {
      }
      ttg.warp_yield
    } : () -> ()
    tt.return
  }
}
"""


def test_specialized_warps_are_no_lost_pipeline(irlens, compiled, tmp_path):
    def highlights(text):
        (tmp_path / "linear.ttgir").write_text(text)
        pipelined = compiled / "sm90" / "good" / "linear" / "linear.ttgir"
        (pair,) = irlens.json("diff", pipelined, tmp_path / "linear.ttgir", status=1)["kernels"]
        return {each["what"] for each in pair["highlights"]}

    assert "pipelined_loops" not in highlights(SPECIALIZED)
    assert "pipelined_loops" in highlights(SPECIALIZED.replace("ttg.warp_specialize", "x.wrap"))


def edited(folder, copy, **edits):
    shutil.copytree(folder, copy)
    for suffix, (old, new) in edits.items():
        [path] = copy.glob(f"*.{suffix}")
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
    return copy


NEW_ATTRIBUTE = ("module attributes {", 'module attributes {"ttng.two-ctas" = false, ')
NARROWER = ("ld.global.v4.b32", "ld.global.v2.b32")
RESPELT = (
    " : tensor<1024x!tt.ptr<f32>, #blocked> loc",
    " {new} : tensor<1024x!tt.ptr<f32>, #blocked> loc",
)
UPGRADE = ('"triton_version": "3.6.0"', '"triton_version": "3.7.0"')


@pytest.mark.parametrize(
    ("edits", "begins"),
    [
        ({}, "lowering"),
        ({"ttgir": NEW_ATTRIBUTE}, "lowering"),
        ({"ttgir": RESPELT}, "ttgir"),
        ({"ttgir": RESPELT, "json": UPGRADE}, "lowering"),
        ({"ttgir": ("arith.addf", "arith.subf"), "json": UPGRADE}, "ttgir"),
        ({"ttgir": ("order = [0]", "order = [0], more"), "json": UPGRADE}, "ttgir"),
        ({"ttgir": ("cmpi slt", "cmpi sle"), "json": UPGRADE}, "ttgir"),
        ({"ttgir": ("addf", "subf"), "ttir": ("addf", "subf")}, "ttir"),
    ],
)
def test_where_a_difference_begins(irlens, compiled, tmp_path, edits, begins):
    good = compiled / "sm90" / "good" / "add"
    after = edited(good, tmp_path / "after", ptx=NARROWER, **edits)
    document = irlens.json("diff", good, after, status=1)
    assert document["table"][0]["begins"]["in"] == begins
    versions = [change["after"]["triton"] for change in document["toolchain_changes"]]
    assert versions == ["3.7.0"] * ("json" in edits)


def test_a_modules_attribute_is_no_cause(irlens, tmp_path):
    dumps = [("mark", "subf"), ("work", "subf"), ("last", "addf")]
    (tmp_path / "a").write_text(log_of(*dumps))

    def marked(log):
        head, rest = log.split(BEFORE, 1)
        return head + BEFORE + rest.replace("module {", "module attributes {a.b = false} {")

    (tmp_path / "b").write_text(marked(log_of(*dumps[:2], ("last", "mulf"))))
    assert (
        irlens.json("diff", tmp_path / "a", tmp_path / "b", status=1)["first_divergence"] == "work"
    )
    (tmp_path / "b").write_text(marked(log_of(*dumps)))
    document = irlens.json("diff", tmp_path / "a", tmp_path / "b", status=1)
    assert (document["same"], document["first_divergence"]) == (False, None)


def test_the_page_has_the_table(irlens, sides, tmp_path):
    table = irlens.json("diff", *sides, "-o", tmp_path / "page.html", status=1)["table"]
    routes = documents((tmp_path / "page.html").read_text())
    on_page = routes["comparisons"]["table"]
    assert [row["changes"] for row in on_page] == [row["changes"] for row in table]
    first = on_page[0]
    assert (
        routes[f"compare/{first['before']['kernel_id']}/{first['after']['kernel_id']}"]["verdict"]
        == first
    )


@pytest.mark.parametrize("first", ["step", "compiled"])
@pytest.mark.parametrize("second", ["step", "compiled"])
def test_the_page_keeps_each_sides_autotuning(irlens, costed, first, second, tmp_path):
    def searches(page):
        routes = documents(page.read_text())
        hashes = {kernel["id"]: kernel["hash"] for kernel in routes["index"]["kernels"]}
        sites = [site for route, site in routes.items() if route.startswith("tuning/")]
        tried = [search["configs"] for site in sites for search in site["searches"]]
        return sorted([hashes[config["id"]] for config in configs] for configs in tried)

    captures, alone = [costed / f"{name}-sm90" for name in (first, second)], []
    for capture in captures:
        irlens("report", capture, "-o", tmp_path / "one.html")
        alone += searches(tmp_path / "one.html")
    irlens("diff", *captures, "-o", tmp_path / "both.html", status=None)
    assert alone
    assert searches(tmp_path / "both.html") == sorted(alone)
