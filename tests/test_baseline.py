"""Baseline files, and what `irlens check` takes for harm. Most cases edit a kernel's record."""

import copy
import gzip
import json
import random
import re
import shutil
import subprocess

import pytest
from archives import unpack


@pytest.fixture(scope="module")
def compiled(fixtures, tmp_path_factory):
    return unpack(fixtures / "findings" / "compiled.tar.xz", tmp_path_factory.mktemp("compiled"))


@pytest.fixture(scope="module")
def capture(fixtures, tmp_path_factory):
    return unpack(fixtures / "cost" / "model-sm90.tar.xz", tmp_path_factory.mktemp("capture"))


def written(irlens, *args):
    return irlens("check", *args, "--write-baseline", "-").stdout


def judged(irlens, path, baseline, *options):
    """The whole document, for a baseline that is given as data."""
    args = ["check", path, "--baseline", "-", "--json", *options]
    done = irlens(*args, stdin=json.dumps(baseline), status=None)
    document = json.loads(done.stdout)
    assert done.returncode == (not document["passed"])
    return document


def harms(irlens, path, edit, *options):
    """What the kernels have lost against an earlier record of them, which `edit` makes."""
    baseline = json.loads(written(irlens, path, *options[:2] if "-k" in options else ()))
    for record in baseline["kernels"]:
        record.update(edit) if isinstance(edit, dict) else edit(record)
    return [v["kind"] for v in judged(irlens, path, baseline, *options)["violations"]]


def test_a_baseline_is_small_and_holds_no_place(irlens, compiled, capture):
    text = written(irlens, compiled, capture)
    baseline = json.loads(text)
    assert baseline["irlens_baseline"] == 1
    assert len(baseline["kernels"]) > 24
    assert max(map(len, text.split("\n    }"))) < 3000
    assert not re.search(r"/|\.py|[0-9a-f]{16}", text)


def test_a_baseline_survives_moves_and_any_order(irlens, compiled, tmp_path):
    folders = sorted(path.parent for path in compiled.rglob("*.ttgir"))
    assert written(irlens, *folders) == written(irlens, *reversed(folders), "-j", 1)
    moved = shutil.copytree(compiled / "sm90" / "odd_count", tmp_path / "moved")
    for path in moved.glob("*.tt*"):
        path.write_text(re.sub(r'kernels\.py":(\d+)', r'other.py":1\1', path.read_text()))
    ptx = moved / "add.ptx"
    ptx.write_text(
        re.sub(r"(\.loc\s+1 )", r"\g<1>1", ptx.read_text()).replace("kernels.", "other.")
    )
    assert written(irlens, moved) == written(irlens, compiled / "sm90" / "odd_count")


@pytest.mark.parametrize(
    ("now", "before", "kinds"),
    [
        ("sm90/odd_count", "sm90/good/add", {"narrow_access"}),
        ("gfx942/large", "gfx942/good/add", {"no_buffer_op"}),
        ("sm90/spills", "sm90/good/layer_norm", {"spills", "low_occupancy"}),
        ("sm90/barrier", "sm90/good/linear", {"not_pipelined"}),
    ],
)
def test_a_file_gives_the_verdict_of_its_kernels(irlens, compiled, now, before, kinds):
    by_file = judged(irlens, compiled / now, json.loads(written(irlens, compiled / before)))
    assert by_file == irlens.json(
        "check", compiled / now, "--baseline", compiled / before, status=1
    )
    assert {violation["kind"] for violation in by_file["violations"]} == kinds


def test_every_kernel_passes_its_own_record(irlens, compiled, capture):
    for path in compiled, capture:
        document = judged(irlens, path, json.loads(written(irlens, path)))
        assert (document["passed"], document["new_kernels"], document["notes"]) == (True, 0, [])


@pytest.mark.parametrize(
    "save",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
        lambda text: json.dumps(json.loads(text), sort_keys=True, indent=4).encode(),
    ],
)
def test_a_baseline_as_it_is_saved(irlens, compiled, tmp_path, save):
    (tmp_path / "saved").write_bytes(save(written(irlens, compiled / "sm90" / "good" / "add")))
    args = ["check", compiled / "sm90" / "odd_count", "--baseline", tmp_path / "saved"]
    assert len(irlens.json(*args, status=1)["violations"]) == 3


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:300], "is damaged"),
        (lambda text: text.replace('baseline": 1', 'baseline": 2'), "has format 2"),
        (lambda text: text.replace('"kernels"', '"other"'), "lacks"),
        (lambda text: text.replace('      "spills', '<<<<<<< HEAD\n"spills'), "merge conflict"),
        (lambda text: text.replace('"num_warps": 4', '"num_warps": "4"'), "base.json:9: "),
        (lambda text: text.replace('"x": "128"', '"x": "4000000000x 128"'), "does not write"),
        (lambda text: text.replace('"x": "128"', '"x": "wide"'), "does not write"),
    ],
)
def test_a_damaged_baseline_is_refused(irlens, compiled, tmp_path, damage, words):
    add = compiled / "sm90" / "good" / "add"
    (tmp_path / "base.json").write_text(damage(written(irlens, add)))
    assert words in irlens("check", add, "--baseline", tmp_path / "base.json", status=2).stderr


def test_other_json_is_refused(irlens, compiled, tmp_path):
    add = compiled / "sm90" / "good" / "add"
    commands = [["info"], ["check"], ["show", "--stage", "ttgir"]]
    outputs = [irlens(*command, add, "--json").stdout for command in commands]
    for text in [*outputs, "{}", (add / "add.json").read_text()]:
        (tmp_path / "base.json").write_text(text)
        done = irlens("check", add, "--baseline", tmp_path / "base.json", status=2)
        assert "is no baseline" in done.stderr


def test_a_baseline_replaces_only_a_baseline(irlens, compiled, tmp_path):
    folder = shutil.copytree(compiled / "sm90" / "good" / "add", tmp_path / "add")
    path, text = folder / "base.json", written(irlens, folder)
    path.write_text(text.replace("128", "64"))
    irlens("check", folder, "--write-baseline", path)
    assert path.read_text() == text
    assert "is a baseline" in irlens("check", path, folder, status=2).stderr
    path.write_text('{"mine": 1}')
    irlens("check", folder, "--write-baseline", path, status=2)
    assert path.read_text() == '{"mine": 1}'


def test_no_baseline_is_written_of_a_damaged_input(irlens, compiled, tmp_path):
    folder = shutil.copytree(compiled / "sm90" / "good" / "add", tmp_path / "add")
    (folder / "add.ttgir").write_text((folder / "add.ttgir").read_text()[:900])
    irlens("check", folder, "--write-baseline", tmp_path / "base.json", status=1)
    assert not (tmp_path / "base.json").exists()


@pytest.mark.parametrize(
    ("edit", "options", "kinds"),
    [
        ({"registers": 53}, [], []),
        ({"registers": 48, "resident_warps": 40}, [], ["low_occupancy"]),
        ({"registers": 48, "resident_warps": 40}, ["--tolerance", 20], []),
        ({"registers": 53}, ["--tolerance", 0], ["registers"]),
        ({"registers": 53, "resident_warps": None}, [], ["registers"]),
        ({"resident_warps": 64}, [], []),  # as after another num_warps
    ],
)
def test_registers_count_when_they_cost_occupancy(irlens, compiled, edit, options, kinds):
    assert harms(irlens, compiled / "sm90" / "good" / "layer_norm", edit, *options) == kinds


@pytest.mark.parametrize(
    ("loads", "count"),
    [
        ({"x": "32", "y": "32"}, 0),
        ({"x": "128", "y": "32"}, 1),
        ({"x": "128, 32", "y": "16"}, 0),  # a wide load went, and another rose
        ({"x": "2x 128", "y": "32"}, 1),
        ({"left": "128", "right": "128"}, 2),  # renamed
        ({"left": "32", "y": "32", "gone": "128"}, 0),
        ({"y": "32"}, 0),  # a tensor is new
    ],
)
def test_widths_go_by_tensor(irlens, compiled, loads, count):
    found = harms(
        irlens, compiled / "sm90" / "odd_count", lambda r: r["accesses"].update(loads=loads)
    )
    assert found == ["narrow_access"] * count


@pytest.mark.parametrize(("names_move", "kinds"), [(True, set()), (False, {"narrow_access"})])
def test_tensors_that_swap_names_and_those_that_swap_widths(irlens, costed, names_move, kinds):
    swapped = []

    def swap(record):
        accesses = record["accesses"]
        loads = accesses.get("loads", {})
        narrow, wide = ([name for name in loads if loads[name] == bits] for bits in ("32", "64"))
        if narrow and wide:
            other = {narrow[0]: wide[0], wide[0]: narrow[0]}
            swapped.append(record["name"])
            for kind, tensors in accesses.items() if names_move else ():
                accesses[kind] = {other.get(name, name): runs for name, runs in tensors.items()}
            loads[narrow[0]], loads[wide[0]] = "64", "32"

    assert set(harms(irlens, costed / "compiled-sm90", swap)) == kinds
    assert swapped


@pytest.mark.parametrize(("spills", "kinds"), [(0, ["spills"]), (1000, ["spills"]), (1300, [])])
def test_spills(irlens, compiled, spills, kinds):
    assert harms(irlens, compiled / "sm90" / "spills", {"spills": spills}) == kinds


def test_matrix_instructions(irlens, compiled):
    good = compiled / "sm90" / "good"
    [dot] = json.loads(written(irlens, good / "linear"))["kernels"][0]["dots"]
    faster = {**dot, "instruction": "wgmma.e4m3", "rate": 2 * dot["rate"]}
    assert harms(irlens, good / "linear", {"dots": [faster]}) == ["matrix_unit"]
    assert harms(irlens, good / "linear", {"dots": [{**dot, "instruction": "other shape"}]}) == []
    assert harms(irlens, good / "linear", {"dots": [{**dot, "count": 2}]}) == []
    assert harms(irlens, good / "add", {"dots": [dot]}) == ["matrix_unit"]


def was_faster(factor, field="us", **changes):
    def edit(record):
        for launch in record["launches"]:
            launch.update({field: launch[field] / factor, **changes})

    return edit


@pytest.mark.parametrize(
    ("edit", "options", "kinds"),
    [
        (was_faster(1.04), [], []),
        (was_faster(1.06), [], ["slower"]),
        (was_faster(1.06), ["--max-slowdown", 10], []),
        (was_faster(1.06, integers="other"), [], ["slower"]),
        (was_faster(1.1, "filled_us"), [], []),
        (was_faster(1.3, "filled_us"), [], ["slower"]),
        (was_faster(1.3, "filled_us", us=1e6), [], []),
    ],
)
def test_a_slower_estimate(irlens, capture, edit, options, kinds):
    assert harms(irlens, capture, edit, "-k", "two_passes", *options) == kinds


@pytest.mark.parametrize("other", ["sizes", "gpu", "irlens"])
def test_times_that_cannot_be_compared_are_said_to_be(irlens, capture, other):
    baseline = json.loads(written(irlens, capture, "-k", "two_passes"))
    [record] = baseline["kernels"]
    was_faster(2)(record)
    for holder in {"sizes": record["launches"], "gpu": [record], "irlens": [baseline]}[other]:
        holder[other] = "7"
    document = judged(irlens, capture, baseline, "-k", "two_passes")
    assert document["passed"]
    assert [note.startswith("time was not compared") for note in document["notes"]] == [True]


def test_a_variant_is_held_to_its_own_record(irlens, compiled):
    odd, even = compiled / "sm90" / "odd_count", compiled / "sm90" / "good" / "add"
    baseline = json.loads(written(irlens, odd, even))
    assert irlens.json("check", odd, even, "--baseline", even)["new_kernels"] == 1
    assert judged(irlens, even, baseline)["passed"]
    # Two variants became one, as after `do_not_specialize`.
    assert not judged(irlens, odd, baseline)["passed"]
    swapped = copy.deepcopy(baseline)
    first, second = swapped["kernels"]
    first["accesses"], second["accesses"] = second["accesses"], first["accesses"]
    found = irlens.json("check", odd, even, "--baseline", "-", stdin=json.dumps(swapped), status=1)
    assert len(found["violations"]) == 3


def test_one_variant_is_chosen_by_its_hash_or_settings(irlens, compiled):
    odd, even = compiled / "sm90" / "odd_count", compiled / "sm90" / "good" / "add"
    baseline = written(irlens, odd, even, compiled / "gfx942" / "good" / "add")
    [kernel] = irlens.json("info", odd)["kernels"]
    for wanted in kernel["hash"][:8], "add:sm90,num_warps=4":
        found = irlens.json("check", odd, even, "--baseline", "-", "-k", wanted, stdin=baseline)
        assert (found["passed"], found["new_kernels"]) == (True, 0)


def test_a_baseline_that_loses_kernels_says_so(irlens, compiled, tmp_path):
    args = ["check", compiled / "sm90" / "good", "--write-baseline", tmp_path / "base.json"]
    assert irlens.json(*args, "-k", "add")["warnings"] == []
    assert irlens.json(*args)["warnings"] == []
    assert "no longer guards" in irlens.json(*args, "-k", "add")["warnings"][0]


def test_the_same_kernel_on_another_part_of_its_tensors_is_not_slower(irlens, capture):
    edit = was_faster(2, integers="other", dram=1000)
    assert harms(irlens, capture, edit, "-k", "two_passes") == []


def test_an_autotuners_choice_answers_to_the_one_before(irlens, capture):
    baseline = json.loads(written(irlens, capture, "-k", "two_passes"))
    [record] = baseline["kernels"]
    other = {**copy.deepcopy(record), "num_warps": 2}
    was_faster(2)(other)
    for tried, passes in (other, True), (record, False):
        baseline["kernels"] = [{**each, "only_tried": each is tried} for each in (record, other)]
        assert judged(irlens, capture, baseline, "-k", "two_passes")["passed"] == passes


def test_any_value_anywhere_is_judged_or_refused(irlens, capture):
    text, rng = written(irlens, capture, "-k", "skinny"), random.Random(1)
    values = ["null", "-1", "0", "1e999", "2147483647", "true", '""', '"?"', "[]", "{}", "[[]]"]
    spots = list(re.finditer(r'(?<=": )[^{[,\n]+|(?<=":)[^ ,}]+', text))
    for spot in rng.sample(spots, 60):
        changed = text[: spot.start()] + rng.choice(values) + text[spot.end() :]
        command = [irlens.path, "check", capture, "-k", "skinny", "--baseline", "-"]
        done = subprocess.run(command, input=changed, capture_output=True, text=True, check=False)
        assert re.match("check (passed|failed)|error: <stdin>", done.stderr.splitlines()[-1]), (
            changed
        )
