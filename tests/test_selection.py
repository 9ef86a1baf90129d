"""What `--kernel` and `--line` choose, paths that an editor opens, and errors as JSON."""

import copy
import re
import shutil

import pytest
from archives import unpack
from trace_events import FOLDER, of_kind, read, write


def chosen(irlens, path, wanted):
    return sorted(k["hash"][:8] for k in irlens.json("info", path, "-k", wanted)["kernels"])


@pytest.fixture(scope="module")
def compiled(fixtures, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compiled")
    unpack(fixtures / "findings/compiled.tar.xz", folder / "all")
    return folder / "all/sm90"


@pytest.mark.parametrize(
    ("wanted", "hashes"),
    [
        ("s*", "32bbe6e4 94a73450 d1cc1ece efce6e12"),
        ("*l", "7ec4f502"),
        ("square:BLOCK=256", "d1cc1ece"),
        ("square:BLOCK=2*", "d1cc1ece efce6e12"),
        ("square:BLOCK!=64", "d1cc1ece efce6e12"),
        ("sq*:num_warps=4,BLOCK=2048", "efce6e12"),
        ("square:cuda:90:num_warps=1", "94a73450"),
        ("square:sm*,enable_fp_fusion=true,num_warps=1", "94a73450"),
        (":BLOCK=64", "94a73450"),
        ("negate:count%16!=0", "58aedba3"),
    ],
)
def test_globs_and_conditions(irlens, costed, wanted, hashes):
    assert chosen(irlens, costed / "step-sm90", wanted) == hashes.split()


@pytest.mark.parametrize("wanted", ["s?", "square:gfx942", "square:BLOCK=25", "square:WIDTH!=1"])
def test_a_condition_is_never_ignored(irlens, costed, wanted):
    assert irlens.json("info", costed / "step-sm90", "-k", wanted, status=2)["error"]


@pytest.fixture
def optional_arguments(tmp_path):
    """One function with a pointer or None, and with a tuple of one item or two."""
    model = of_kind(read(FOLDER / "recompiles.ndjson.gz"), "compilation", "unasked")[0]
    events = []
    for index, (n, items) in enumerate([("*fp32", 2), ("constexpr", 2), ("*fp32", 1)]):
        events.append(copy.deepcopy(model))
        metadata = events[-1]["payload"]["metadata"]
        metadata.update(hash=str(index) * 64, src_attrs={})
        metadata["src_signature"].update(n=n, strides=["i32"] * items)
        metadata["src_constants"] = {"(1,)": None} if n == "constexpr" else {}
    return write(tmp_path, events)


def test_a_parameters_name_is_no_property(irlens, compiled, tmp_path):
    for variant in ("good/add", "odd_count"):
        shutil.copytree(compiled / variant, tmp_path / variant)
    before = chosen(irlens, tmp_path, "add:n%16!=0")
    for path in tmp_path.rglob("*.ttir"):
        path.write_text(path.read_text().replace('loc("n"', 'loc("divisible"'))
    assert chosen(irlens, tmp_path, "add:divisible%16!=0") == before


def test_every_label_chooses_its_variant(irlens, costed, kernels, compiled, optional_arguments):
    for path in (costed / "step-sm90", kernels / "cache", compiled, optional_arguments):
        listing = irlens.json("show", path, status=2)["error"]["message"]
        rows = [line.split(maxsplit=3) for line in listing.splitlines()[1:]]
        labelled = [row for row in rows if len(row) == 4]
        assert len(labelled) >= 2
        for short, name, target, label in labelled:
            assert short in (found := chosen(irlens, path, f"{name}:{target} {label}"))
            assert len(found) == sum(row[1:] == [name, target, label] for row in labelled)


def test_a_setting_does_not_empty_the_baseline(irlens, compiled, tmp_path):
    baseline = tmp_path / "baseline.json"
    irlens("check", compiled / "good/add", "--write-baseline", baseline)
    irlens("check", compiled / "good/add", "--baseline", baseline, "-k", "add:num_warps=4")
    words = (compiled / "odd_count", "--baseline", baseline, "-k")
    narrowed, named = (irlens("check", *words, k, status=1) for k in ("add:num_warps=4", "add"))
    assert narrowed.stdout == named.stdout


def test_a_log_takes_globs(irlens, fixtures):
    log = fixtures / "passes/triton/several-kernels.log.zst"
    names = {each["kernel"] for each in irlens.json("passes", log)["pipelines"]}
    found = {each["kernel"] for each in irlens.json("passes", log, "-k", "v*d")["pipelines"]}
    assert found == {"vector_add"} < names


def test_a_line_chooses_the_kernel_to_show(irlens, kernels):
    options = (kernels / "cache", "-s", "ttir", "--line")
    shown = irlens.json("show", *options, "rowwise.py:12:8", "-k", ":sm90")
    assert shown["kernel"] == "row_softmax"
    assert shown["lines"]
    both = irlens.json("show", *options, "rowwise.py:12", status=2)["error"]["message"]
    assert [line.split()[1] for line in both.splitlines()[1:]] == ["row_softmax"] * 2


def line_of(finding):
    return next(f["line"] for f in finding["source"] if f["file"].endswith("kernels.py"))


def test_findings_of_a_line(irlens, compiled):
    everything = irlens.json("findings", compiled)["findings"]
    for line in {line_of(each) for each in everything}:
        found = irlens.json("findings", compiled, "--line", f"kernels.py:{line}")["findings"]
        expected = {(f["kernel"], f["kind"]) for f in everything if line_of(f) == line}
        assert expected <= {(f["kernel"], f["kind"]) for f in found if line_of(f) == line}
        assert len(found) < len(everything)
    nothing = irlens.json("findings", compiled, "--line", "other.py:11")
    assert not nothing["findings"]
    assert nothing["warnings"]


def test_a_kernel_without_lines_is_not_called_clean(irlens, fixtures):
    log = fixtures / "passes/triton/vector_add-gfx942.log.zst"
    bare = irlens("passes", log, "-p", "tritongpu-coalesce", "--test", "--extract", "-").stdout
    document = irlens.json("findings", "-", "--line", "11", stdin=bare)
    assert document["not_judged"]


@pytest.mark.parametrize("folder", ["project", "project/gpu", "elsewhere"])
def test_printed_paths_open_and_are_taken_back(irlens, fixtures, compiled, tmp_path, folder):
    source = tmp_path / "project/gpu/kernels.py"
    source.parent.mkdir(parents=True)
    shutil.copy(fixtures / "findings/kernels.py", source)
    (cwd := tmp_path / folder).mkdir(exist_ok=True)
    options = (compiled / "odd_count", "--source-root", tmp_path / "project")
    for command in ("findings", "explain"):
        places = set(re.findall(r"(\S+\.py):(\d+)", irlens(command, *options, cwd=cwd).stdout))
        assert places
        for path, line in places:
            assert (cwd / path).samefile(source)
            assert path.startswith("/") == (folder == "elsewhere")
            assert irlens.json("findings", *options, "--line", f"{path}:{line}", cwd=cwd)[
                "findings"
            ]


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        (["info", "--nonsense"], "usage"),
        (["report"], "usage"),
        (["cost", "missing"], "failure"),
        (["passes", "kernels/cache"], "failure"),
        (["findings", "kernels/3.9/add.ptx"], "failure"),
        (["explain", "kernels/3.9/add.ptx"], "failure"),
    ],
)
def test_an_error_is_one_json_document(irlens, fixtures, words, kind):
    error = irlens.json(*words, status=2, cwd=fixtures)["error"]
    assert error["kind"] == kind
    assert error["message"] in irlens(*words, "--json", status=2, cwd=fixtures).stderr
