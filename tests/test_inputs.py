"""How files become kernels, and files that are damaged."""

import gzip
import json
import pickle
import shutil
import zlib

import pytest
from archives import unzstd, zstd

TTGIR = "cache/row_softmax-sm90/row_softmax.ttgir"


@pytest.fixture(scope="module")
def trace(kernels):
    return unzstd((kernels / "launches.ndjson.zst").read_bytes())


def figures(document):
    keys = ("name", "hash", "target", "stages", "counts", "resources", "widths", "launches")
    return [{key: kernel[key] for key in keys} for kernel in document["kernels"]]


def test_a_parsed_trace_reads_as_the_raw_one(irlens, kernels):
    raw, parsed = kernels / "launches.ndjson.zst", kernels / "launches_mapped.ndjson.gz"
    documents = [irlens.json("info", *paths) for paths in ([raw], [parsed], [raw, parsed])]
    assert figures(documents[0]) == figures(documents[1]) == figures(documents[2])
    assert [document["warnings"] for document in documents] == [[], [], []]


@pytest.mark.parametrize("before", ["", "Starting\n"])
def test_a_trace_whose_stages_come_before_its_event_types(irlens, trace, tmp_path, before):
    def turn(pairs):
        return dict(reversed(pairs))

    lines = [json.dumps(json.loads(line, object_pairs_hook=turn)) for line in trace.splitlines()]
    (tmp_path / "turned").write_text(before + "\n".join(lines))
    clean = figures(irlens.json("info", "-", stdin=trace))
    assert figures(irlens.json("info", tmp_path / "turned")) == clean


def test_a_pretty_printed_trace(irlens, trace):
    spread = "\n".join(json.dumps(json.loads(line), indent=2) for line in trace.splitlines())
    clean = figures(irlens.json("info", "-", stdin=trace))
    assert figures(irlens.json("info", "-", stdin=spread)) == clean
    records = [json.loads(line) for line in trace.splitlines()]
    for indent in (2, "\t", None):
        listed = irlens.json("info", "-", stdin=json.dumps(records, indent=indent))
        assert (figures(listed), listed["warnings"]) == (clean, [])
    joined = irlens.json("info", "-", stdin=json.dumps(records, sort_keys=True))
    assert "the rest of a line" in joined["warnings"][0]


def test_renamed_stages_still_form_one_kernel(irlens, kernels, tmp_path):
    entry = kernels / "cache/row_softmax-gfx950"
    for number, path in enumerate(entry.glob("row_softmax.*")):
        shutil.copy(path, tmp_path / f"file{number}")
    assert figures(irlens.json("info", tmp_path)) == figures(irlens.json("info", entry))


def test_an_inductor_tree(irlens, kernels, tmp_path):
    shutil.copytree(kernels / "cache/row_softmax-sm90", tmp_path / "triton/0/ABCD")
    (tmp_path / "xy").mkdir()
    (tmp_path / "xy/cxy.py").write_text('code = """\n%0 = tt.load %p : !tt.ptr<f32>\n"""\n')
    (tmp_path / "xy/cxy.best_config").write_text('{"XBLOCK": 128, "configs_hash": "ab"}')
    ttgir = (kernels / TTGIR).read_bytes()
    (tmp_path / "xy/graph").write_bytes(pickle.dumps([b"\n" + ttgir]))
    (tmp_path / "loop").symlink_to(tmp_path)
    document = irlens.json("info", tmp_path)
    assert [kernel["name"] for kernel in document["kernels"]] == ["row_softmax"]
    assert document["warnings"] == []


def read_trace(irlens, tmp_path, lines):
    path = tmp_path / "t.ndjson"
    path.write_bytes(b"".join(lines))
    document = irlens.json("info", path)
    return document, [warning.removeprefix(str(tmp_path) + "/") for warning in document["warnings"]]


@pytest.mark.parametrize(
    ("record", "warning"),
    [
        (b'{"event_type": "compilation", "payload": {"metadata": {"na\n', "cut or corrupt"),
        (b'{"event_type": "compilation", "payload": {"metadata": {"na', "cut or corrupt"),
        (b'{"event_type": "compilation", "payload": "\xff"}\n', "UTF-8"),
        (b'{"event_type": "weather"}\n', 'unknown event "weather"'),
        (b"Traceback (most recent call last):\n", "not a record"),
    ],
)
def test_a_bad_record_costs_only_itself(irlens, trace, tmp_path, record, warning):
    lines = trace.splitlines(True)
    document, warnings = read_trace(irlens, tmp_path, [lines[0], record, *lines[1:]])
    assert figures(document) == figures(irlens.json("info", "-", stdin=trace))
    assert len(warnings) == 1
    assert warnings[0].startswith("t.ndjson:2: ")
    assert warning in warnings[0]


def test_a_bare_nan_costs_only_its_value(irlens, trace, tmp_path):
    record = json.loads(trace.splitlines()[0])
    record["payload"]["metadata"]["num_stages"] = float("nan")
    document, warnings = read_trace(irlens, tmp_path, [json.dumps(record).encode()])
    config = document["kernels"][0]["config"]
    assert (config["num_stages"], config["num_warps"]) == (None, 4)
    assert "t.ndjson:1: read a bare NaN" in warnings[0]


def test_a_stage_missing_from_a_trace(irlens, trace, tmp_path):
    record = json.loads(trace.splitlines()[0])
    record["payload"]["file_content"]["vector_add.ttgir"] = "<file too large: 11 MB>"
    document, warnings = read_trace(irlens, tmp_path, [json.dumps(record).encode()])
    counts = document["kernels"][0]["counts"]
    assert (counts["ttgir"], counts["ptx"]["ld.global"]) == (None, 4)
    assert "vector_add.ttgir" in warnings[0]


@pytest.mark.parametrize("compress", [gzip.compress, zstd])
def test_a_damaged_member_costs_only_itself(irlens, trace, tmp_path, compress):
    members = [compress(line) for line in trace.splitlines(True)]
    members.insert(1, members[0][: len(members[0]) // 2] + b"\xff" * 40)
    document, warnings = read_trace(irlens, tmp_path, members)
    assert figures(document) == figures(irlens.json("info", "-", stdin=trace))
    assert warnings


def test_damage_costs_no_block_before_it(irlens):
    def launches(data):
        return irlens.json("info", "-", stdin=data)["kernels"][0]["launches"]

    launch = b'{"event_type":"launch","compilation_metadata":{"hash":"a"},"pid":%d}\n'
    packed = zstd(b"".join(launch % (number * number) for number in range(12_000)))
    for end in range(len(packed) // 3, len(packed), len(packed) // 6):
        assert launches(packed[:end] + b"\xff" * len(packed)) >= launches(packed[:end]) > 1000


def test_a_gzip_header_may_straddle_two_reads(irlens, tmp_path):
    """The padding puts each byte of the header in turn at the end of a read."""
    launch = b'{"event_type":"launch","compilation_metadata":{"hash":"a"}}\n'
    body = gzip.compress(launch)[10:]
    header = b"\x1f\x8b\x08\x1e" + bytes(6) + b"\x04\x00AB\x00\x00" + b"name\0"
    header += b"comment\0"
    member = header + (zlib.crc32(header) & 0xFFFF).to_bytes(2, "little") + body
    for padding in range(len(member)):
        first = gzip.compress(launch) + bytes(padding)
        (tmp_path / f"{padding}.gz").write_bytes(first + member * 200)
    document = irlens.json("info", tmp_path)
    assert (document["kernels"][0]["launches"], document["warnings"]) == (201 * len(member), [])


def test_a_damaged_cache_entry(irlens, kernels, tmp_path):
    entry = shutil.copytree(kernels / "cache/row_softmax-sm90", tmp_path / "entry")
    (entry / "row_softmax.ttir").unlink()
    for name in ("row_softmax.ptx", "row_softmax.cubin", "row_softmax.ttgir"):
        data = (entry / name).read_bytes()
        (entry / name).write_bytes(data[: len(data) // 2])
    document = irlens.json("info", entry)
    (kernel,) = document["kernels"]
    assert kernel["counts"]["ttgir"]["load"] == 1
    assert kernel["resources"]["registers"] is None
    for name in ("ttir", "ttgir:", "ptx:", "cubin"):
        assert any(f"row_softmax.{name}" in warning for warning in document["warnings"]), name


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"Dear diary\n", "is not compiler output"),
        (b"ML\xefR\x00", "MLIR bytecode"),
    ],
)
def test_an_unreadable_file_names_the_cause_and_what_is_read(irlens, tmp_path, data, cause):
    (tmp_path / "input").write_bytes(data)
    done = irlens(tmp_path / "input", status=2)
    assert cause in done.stderr
    assert "TRITON_CACHE_DIR" in done.stderr
    assert done.stdout == ""


def test_an_empty_or_missing_folder(irlens, tmp_path):
    assert "TRITON_KERNEL_DUMP" in irlens(tmp_path, status=2).stderr
    assert "No such file" in irlens("info", tmp_path / "absent", status=2).stderr


def test_kernels_printed_into_one_file_are_taken_apart(irlens, kernels):
    entries = [kernels / "cache/row_softmax-sm90", kernels / "cache/histogram-gfx942"]
    paths = [
        p
        for e in entries
        for s in ("ttir", "ttgir", "llir", "ptx", "amdgcn")
        for p in e.glob(f"*.{s}")
    ]
    text = "".join(f"== next ==\n{path.read_text()}\n" for path in paths)
    assert figures(irlens.json("info", "-", stdin=text)) == figures(irlens.json("info", *paths))
    for name, entry in zip(("row_softmax", "histogram"), entries, strict=True):
        joined, alone = (
            [line["source"] for line in shown["lines"] if line["source"]]
            for shown in (
                irlens.json("show", "-", "-k", name, "-s", "ttgir", stdin=text),
                irlens.json("show", entry, "-s", "ttgir"),
            )
        )
        assert joined == alone


def test_stages_for_different_gpus_do_not_join(irlens, kernels, tmp_path):
    shutil.copy(kernels / "cache/row_softmax-sm90/row_softmax.ptx", tmp_path / "after.ptx")
    (tmp_path / "before.ttgir").write_text(
        (kernels / TTGIR).read_text().replace("cuda:90", "cuda:80")
    )
    assert [kernel["target"] for kernel in irlens.json("info", tmp_path)["kernels"]] == [
        "sm90",
        "sm80",
    ]


def test_gluons_first_ir_is_a_stage_of_its_own(irlens, kernels, tmp_path):
    entry = shutil.copytree(kernels / "cache/row_softmax-sm90", tmp_path / "entry")
    shutil.copy(entry / "row_softmax.ttgir", entry / "row_softmax.glir")
    (kernel,) = irlens.json("info", entry)["kernels"]
    assert kernel["stages"] == ["glir", "ttir", "ttgir", "llir", "ptx"]
    assert "rowwise.py:" in irlens("info", entry / "row_softmax.glir").stdout
