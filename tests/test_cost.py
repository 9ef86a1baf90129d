"""A run's times: the autotuner's choice, profiles, and the closing screen."""

import fcntl
import json
import os
import pty
import shutil
import struct
import subprocess
import termios

import pytest
from costs import marks, rewritten
from profile_files import Ran, kineto


@pytest.fixture
def step(costed):
    return costed / "step-sm90"


def squares(irlens, *paths):
    kernels = irlens.json("cost", *paths, "--kernel", "square")["kernels"]
    return {int(k["variant"].split()[0].removeprefix("BLOCK=")): k for k in kernels}


def test_the_best_estimate_stands_for_an_untimed_choice(irlens, step):
    variants = squares(irlens, step)
    assert {
        block: (k["calls"], k["chosen_by"], k["only_tried"]) for block, k in variants.items()
    } == {
        64: (0, None, True),
        256: (0, None, True),
        2048: (7, "estimate", False),
    }
    assert variants[64]["variant"] == "BLOCK=64 num_warps=1"
    assert variants[64]["slowdown"] > variants[256]["slowdown"] > variants[2048]["slowdown"] == 1
    large, small = (launch["estimated_us"] for launch in variants[2048]["launches"])
    # The last call has a size that no trial had, half of `small`.
    assert variants[2048]["estimated_us"] == pytest.approx(3 * large + 3.5 * small, rel=0.01)
    alone = irlens.json("cost", step, "--kernel", variants[2048]["hash"])["kernels"]
    assert [kernel["estimated_us"] for kernel in alone] == [variants[2048]["estimated_us"]]


def record_card(capture, name, count):
    for path in capture.rglob("*.ndjson"):
        events = [json.loads(line) for line in path.read_text().splitlines()]
        for event in events:
            if event["event_type"] == "compilation":
                event["payload"]["provenance"] |= {"gpu_name": name, "gpu_multiprocessors": count}
        path.write_text("".join(json.dumps(event) + "\n" for event in events))


@pytest.mark.parametrize(
    ("name", "count", "source"),
    [
        ("NVIDIA H100 80GB HBM3", 132, "recorded"),
        ("NVIDIA H100 80GB HBM3 MIG 1g.10gb", 16, "scaled"),
        ("NVIDIA H100 80GB HBM3", 66, "scaled"),
        ("NVIDIA H20", 78, "scaled"),
    ],
)
def test_waves_are_those_of_the_card_that_ran(irlens, step, tmp_path, name, count, source):
    capture = shutil.copytree(step, tmp_path / "capture")
    record_card(capture, name, count)
    usual, ran = (squares(irlens, path)[2048] for path in (step, capture))
    assert ran["gpu_from"] == source
    waves = usual["launches"][0]["waves"] * 132 / count
    assert ran["launches"][0]["waves"] == pytest.approx(waves, rel=0.001)
    assert squares(irlens, capture)[64]["slowdown"] > ran["slowdown"] == 1
    assert squares(irlens, capture, "--gpu", "H200")[2048]["gpu"] == "H200"
    assert (name in irlens("cost", capture).stdout) == (source == "scaled")


def test_a_config_that_would_lose_fails_no_check(irlens, step):
    findings = irlens.json("findings", step, "--kernel", "square")["findings"]
    assert {(f["severity"], f["saved_us"], f["only_tried"]) for f in findings} == {("low", 0, True)}
    irlens("check", step, "--kernel", "square")


def test_the_choice_of_a_real_gpu_stands(irlens, step, tmp_path):
    capture = rewritten(step, tmp_path / "capture", lambda launch: [launch | {"executed": True}])
    variants = squares(irlens, capture)
    assert [(variants[n]["calls"], variants[n]["chosen_by"]) for n in (64, 2048)] == [
        (7, None),
        (0, None),
    ]
    irlens("check", capture, "--kernel", "square", status=1)


def profile(tmp_path, *run):
    path = tmp_path / "trace.json"
    path.write_text(kineto(run))
    return path


def test_a_profile_tells_which_config_ran(irlens, step, tmp_path):
    ran = [Ran("square", 300_000, (programs, 1, 1)) for programs in (1 << 18, 1 << 16)]
    variants = squares(irlens, step, profile(tmp_path, *ran))
    assert (variants[256]["calls"], variants[256]["chosen_by"]) == (7, "profile")
    assert variants[2048]["only_tried"]


def test_a_measurement_outranks_an_estimate(irlens, step, tmp_path):
    trace = profile(tmp_path, Ran("silu", 900_000_000, (65536, 1, 1)), Ran("total", 500, (1, 1, 1)))
    assert irlens.json("findings", step)["findings"][0]["kernel"] != "silu"
    first = irlens.json("findings", step, trace)["findings"][0]
    assert first["kernel"] == "silu"
    assert first["saved_us"] == pytest.approx(900_000 * (1 - 1 / first["gain"]), rel=0.01)
    assert irlens.json("cost", step, trace)["kernels"][0]["name"] == "silu"


@pytest.mark.parametrize("text", [kineto([Ran("other", 5000)]), kineto([Ran("silu", 5000)])[:330]])
def test_a_foreign_or_damaged_profile_hides_no_estimate(irlens, step, tmp_path, text):
    (tmp_path / "trace.json").write_text(text)
    document = irlens.json("cost", step, tmp_path / "trace.json")
    times = [
        [(kernel["hash"], kernel["estimated_us"], kernel["share"]) for kernel in each["kernels"]]
        for each in (document, irlens.json("cost", step))
    ]
    assert times[0] == times[1]
    assert any("trace.json" in warning for warning in document["warnings"])


@pytest.mark.parametrize("case", ["step", "pairs", "bounds", "compiled"])
def test_the_summary_fits_one_screen(irlens, costed, case):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, 100, 0, 0))
    command = [irlens.path, f"{case}-sm90", "--color", "never"]
    subprocess.run(command, stdout=theirs, cwd=costed, check=True, timeout=60)
    os.write(theirs, b"\0")
    text = b""
    while not text.endswith(b"\0"):
        text += os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    assert 20 < sum((len(line) + 99) // 100 or 1 for line in text[:-1].decode().splitlines()) <= 40


def many_loads(count, launches):
    """A trace of a kernel whose loads each have a stride of their own."""
    ints, pointers = "tensor<512xi32, #b>", "tensor<512x!tt.ptr<f32>, #b>"
    body = "".join(
        f"%s{i} = arith.constant dense<{i + 2}> : {ints}\n"
        f"%o{i} = arith.muli %i, %s{i} : {ints}\n"
        f"%p{i} = tt.addptr %base, %o{i} : {pointers}, {ints}\n"
        f'%v{i} = tt.load %p{i} : {pointers} loc("k.py":{i + 3}:0)\n'
        for i in range(count)
    )
    ttgir = f"""
#b = #ttg.blocked<{{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}}>
module attributes {{"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"}} {{
tt.func public @k(%x: !tt.ptr<f32> {{tt.divisibility = 16 : i32}} loc("x"("k.py":2:0))) {{
%i = tt.make_range {{end = 512 : i32, start = 0 : i32}} : {ints}
%base = tt.splat %x : !tt.ptr<f32> -> {pointers}
{body}tt.return
}}
}}"""
    metadata = {"hash": "ab", "name": "k", "arch": "sm90", "num_warps": 4, "shared": 0}
    payload = {"metadata": metadata, "file_content": {"k.ttgir": ttgir}}
    launch = {"event_type": "launch", "name": "k", "compilation_metadata": metadata}
    launch["extracted_args"] = {"x": {"type": "tensor", "data_ptr": "0x1000"}}
    events = [{"event_type": "compilation", "payload": payload}]
    events += [launch | {"grid": [1000 + i]} for i in range(launches)]
    return "".join(json.dumps(event) + "\n" for event in events)


def test_hundreds_of_small_findings_are_weighed_as_one(irlens, tmp_path):
    (tmp_path / "trace.ndjson").write_text(many_loads(300, 1))
    findings = irlens.json("findings", tmp_path / "trace.ndjson")["findings"]
    (summed,) = (finding for finding in findings if finding["kind"] == "uncoalesced")
    assert (len(summed["places"]), summed["severity"]) == (300, "high")
    assert summed["saved_us"] > 0


def test_instructions_and_registers_are_given_by_line(irlens, costed):
    kernels = irlens.json("cost", costed / "pairs-sm90", "-k", "doubles*")["kernels"]
    faulty, sound = sorted(kernels, key=lambda kernel: kernel["name"])
    ((_, _, marked),) = (mark for mark in marks("pairs.py") if mark[0] == "doubles")
    mix, sound_mix = (kernel["launches"][0]["instructions"] for kernel in (faulty, sound))
    assert (mix["from"], mix["estimated"]) == ("sass", False)
    assert sum(line["instructions"] for line in mix["lines"]) == mix["instructions"]
    for unit, count in mix["by_unit"].items():
        assert sum(line["by_unit"][unit] for line in mix["lines"]) == count
    # Each of 4 warps loads two vectors and the scale, and stores two vectors.
    assert mix["by_unit"]["global"] == 4 * 5
    assert [line["line"] for line in mix["lines"] if line["fp64"]] == [marked - 1, marked]
    assert mix["by_unit"]["fp64"] > sound_mix["by_unit"]["fp64"] == 0

    registers = faulty["live_registers"]
    assert registers["peak"]["line"] == marked
    assert registers["live"] == max(line["live"] for line in registers["lines"])
    held = {value["name"]: value["registers"] for value in registers["peak"]["values"]}
    assert held["tl.load(x + i)"] == 1024 // 128
    assert sound["live_registers"]["live"] < registers["live"]
