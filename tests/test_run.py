"""`irlens run` as a wrapper of any program, and the reading of captures. No Triton is needed."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys

import pytest

WAIT_FOR_SIGNALS = """
import signal, sys
signals = {signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGHUP}
signal.pthread_sigmask(signal.SIG_BLOCK, signals)
print("ready", flush=True)
first = signal.sigwait(signals)
sys.exit(99 if signal.sigtimedwait(signals, 0.2) else first)
"""


@pytest.fixture
def run(irlens, tmp_path):
    return lambda *args, **options: irlens("run", *args, cwd=tmp_path, **options)


@pytest.fixture
def stored(fixtures, tmp_path):
    return shutil.copytree(fixtures / "capture" / "version-1", tmp_path / "moved")


def test_streams_arguments_and_status_pass_through(run):
    script = 'cat; printf "%s|" "$@"; echo oops >&2; exit 7'
    done = run("sh", "-c", script, "sh", "--help", "a b", "", stdin="in\n", status=7)
    assert done.stdout == "in\n--help|a b||"
    assert done.stderr == (
        "oops\nirlens: the program exited with status 7 before it compiled a Triton kernel.\n"
    )
    assert "check that it keeps PYTHONPATH" in run("true").stderr


def test_it_ends_by_the_signal_that_ended_the_program(run):
    run("--", "sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGHUP])
def test_a_signal_reaches_the_program(irlens, tmp_path, number):
    command = [irlens.path, "run", "--", sys.executable, "-c", WAIT_FOR_SIGNALS]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        process.send_signal(number)
        assert process.wait(60) == number


def test_ctrl_c_reaches_the_program_once(irlens, tmp_path):
    ours, theirs = pty.openpty()
    command = ["setsid", "--ctty", irlens.path, "run", sys.executable, "-c", WAIT_FOR_SIGNALS]
    with subprocess.Popen(command, cwd=tmp_path, stdin=theirs, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        os.write(ours, b"\x03")
        assert process.wait(60) == signal.SIGINT
    os.close(ours)
    os.close(theirs)


def test_the_users_sitecustomize_and_path_survive(irlens, run, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('customised')\nowner = 'user'\n")
    program = [sys.executable, "-c", "import sitecustomize; print(sitecustomize.owner)"]
    env = {"PYTHONPATH": str(tmp_path)}
    assert run(*program, env=env).stdout == "customised\nuser\n"
    nested = run(irlens.path, "run", "-o", "inner", *program, env=env)
    assert nested.stdout == "customised\nuser\n"


def test_the_hook_imports_no_triton_itself(run, tmp_path):
    (tmp_path / "triton.py").write_text("print('imported')\n")
    assert run(sys.executable, "-c", "pass", env={"PYTHONPATH": str(tmp_path)}).stdout == ""


def test_an_unknown_triton_does_not_stop_the_program(run, tmp_path):
    (tmp_path / "triton.py").write_text("")
    done = run(sys.executable, "-c", "import triton; print('went on')")
    assert done.stdout == "went on\n"
    assert "could not record compiles" in done.stderr


@pytest.fixture
def compiles(fixtures):
    """A command that records as the hook would, and then runs `more`."""
    process = next(fixtures.glob("capture/version-1/processes/*"))

    def command(more="true"):
        script = f'mkdir -p "$IRLENS_CAPTURE/processes/new"; cp -r "$0" "$1" "$_"; {more}'
        return "bash", "-c", script, process / "0001-scale", next(process.glob("*.ndjson"))

    return command


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_run_without_a_kernel_costs_nothing(run, stored):
    (stored.parent / "not-on-the-path").touch(0o755)
    before = snapshot(stored)
    run("-o", stored, "no-such-program", status=127)
    run("-o", stored, "not-on-the-path", status=127, env={"PATH": "/bin"})
    run("-o", stored, "./moved", status=126)
    run("-o", stored, sys.executable, "mistyped.py", status=2)
    run("-o", stored, "sh", "-c", "kill -INT $$", status=-signal.SIGINT)
    assert "still holds the earlier capture" in run("-o", stored, "true").stderr
    assert snapshot(stored) == before


def test_it_replaces_a_capture_and_nothing_else(irlens, run, stored, compiles):
    mine = [stored / name for name in ("notes.txt", "sources/notes.txt", "processes/notes.txt")]
    for path in mine:
        path.write_text("mine")
    run("-q", "-o", stored, *compiles())
    assert [kernel["name"] for kernel in irlens.json("info", stored)["kernels"]] == ["scale"]
    assert [path.read_text() for path in mine] == ["mine"] * 3
    assert not list(stored.rglob("*.py.txt"))
    (stored / "capture.json").write_text("{}")
    assert "is not empty, and is not a capture" in run("-o", stored, "true", status=2).stderr


def test_a_capture_outlives_the_killing_of_irlens(irlens, run, stored, compiles):
    run("-o", stored, "sh", "-c", "kill -9 $PPID", status=-signal.SIGKILL)
    assert len(irlens.json("info", stored)["kernels"]) == 2
    run("-o", stored, *compiles("kill -9 $PPID"), status=-signal.SIGKILL)
    document = irlens.json("info", stored)
    assert len(document["kernels"]) == 1
    assert "may lack kernels" in document["warnings"][0]
    run("-q", "-o", stored, *compiles())
    assert irlens.json("info", stored)["warnings"] == []


@pytest.mark.parametrize(
    ("more", "status", "ended"),
    [("true", 0, (0, None)), ("exit 3", 3, (3, None)), ("kill -9 $$", -9, (None, 9))],
)
def test_the_ending_is_recorded_and_the_command_line_is_not(
    irlens, run, tmp_path, compiles, more, status, ended
):
    run("-o", "capture", *compiles(more), "--token", "SECRET", status=status)
    text = (tmp_path / "capture/capture.json").read_text()
    assert json.loads(text)["ended"] == dict(zip(("status", "signal"), ended, strict=True))
    assert "SECRET" not in text
    assert len(irlens.json("info", tmp_path / "capture")["warnings"]) == (status != 0)


def test_two_runs_cannot_share_a_folder(irlens, run):
    assert "by another `irlens run`" in run(irlens.path, "run", "true", status=2).stderr


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["-o", "a:b", "true"], 2, "has a colon"),
        (["-o", "/dev/null/x", "true"], 2, "cannot be written"),
        (["no-such-program"], 127, "cannot run no-such-program"),
        (["/dev/null"], 126, "Permission denied"),
    ],
)
def test_wrong_usage(run, args, status, message):
    assert message in run(*args, status=status).stderr


def test_version_1_opens_anywhere(irlens, stored):
    document = irlens.json("info", stored)
    kernel, failed = document["kernels"]
    assert (kernel["name"], kernel["target"], kernel["launches"]) == ("scale", "gfx942", 1)
    assert kernel["stages"][:5] == ["source", "ttir", "ttgir", "llir", "amdgcn"]
    assert (failed["name"], failed["hash"]) == ("unsupported", None)
    (warning,) = document["warnings"]
    assert warning.endswith("the pass convert-triton-amdgpu-to-llvm failed")


@pytest.mark.parametrize("part", ["", "processes/*/0001-scale", "processes/*/*/scale.ttgir"])
def test_a_capture_brings_its_python(irlens, stored, part):
    path = next(stored.glob(part)) if part else stored
    shown = irlens("show", path, "-k", "scale", "--stage", "ttgir", "--line", "helpers.py:7")
    assert "return tl.load(source + index, mask=index < count)" in shown.stdout


def test_links_in_a_capture_are_not_followed(irlens, stored, tmp_path):
    (tmp_path / "private.py").write_text("private\n" * 10)
    for file in [*stored.rglob("helpers.py.txt"), *stored.rglob("failure.txt")]:
        file.unlink()
        file.symlink_to(tmp_path / "private.py")
    shown = irlens("show", stored, "-k", "scale", "--stage", "ttgir", "--line", "helpers.py:7")
    assert "buffer_load" in shown.stdout
    assert "private" not in shown.stdout + shown.stderr


def test_a_failure_of_nvdisasm_is_told(run, tmp_path, kernels):
    tool = tmp_path / "nvdisasm"
    tool.write_text('#!/bin/sh\necho "nvdisasm fatal: cannot decode" >&2; exit 1\n')
    tool.chmod(0o755)
    as_the_hook = """cd "$IRLENS_CAPTURE"; mkdir -p processes/p/0001-k; cp "$1" processes/p/0001-k
        touch processes/p/0001-k/k.cubin; echo "nvdisasm $2" > .scratch/notes"""
    done = run("-q", "sh", "-c", as_the_hook, "sh", next(kernels.glob("cache/*/*.ttgir")), tool)
    assert "failed on k.cubin: nvdisasm fatal: cannot decode" in done.stderr
    assert not list(tmp_path.rglob("*.sass"))


def test_a_later_version_is_read_with_a_warning(irlens, stored):
    (stored / "capture.json").write_text(json.dumps({"irlens_capture": 3}))
    document = irlens.json("info", stored)
    assert len(document["kernels"]) == 2
    assert "is a capture of version 3" in document["warnings"][0]


def test_a_half_written_file_of_a_killed_compile_is_passed_by(irlens, stored):
    entry = next(stored.glob("processes/*/0001-scale"))
    (entry / "tmp.pid_7_0a1b").mkdir()
    (entry / "tmp.pid_7_0a1b/scale.ttir").write_text((entry / "scale.ttir").read_text()[:900])
    assert len(irlens.json("info", entry)["kernels"]) == 1


def test_files_named_stage_by_stage_join_by_folder(irlens, stored):
    files = [*sorted(stored.rglob("*.ttir")), *sorted(stored.rglob("*.ttgir"))]
    kernels = irlens.json("info", *files)["kernels"]
    assert [kernel["stages"] for kernel in kernels] == [["ttir", "ttgir"]] * 2


def test_a_failure_is_repeated_after_the_findings(run, fixtures):
    script = 'cp -r "$0" "$IRLENS_CAPTURE"; exit 3'
    done = run("sh", "-c", script, fixtures / "capture/version-1/processes", status=3)
    assert (done.stdout + done.stderr).count("its program exited with status 3") == 1


def test_a_process_that_tritonparse_traced_too_gets_a_warning(irlens, stored, tmp_path):
    (trace,) = stored.glob("processes/*/*.ndjson")
    own = shutil.copy(trace, tmp_path / trace.name.replace("_irlens_", "_alice_"))
    alone, both = (irlens.json("launches", *more, stored)["warnings"] for more in ([], [own]))
    assert len(both) == len(alone) + 1


def test_a_capture_says_that_its_disk_was_full(irlens, stored):
    (next(stored.glob("processes/*")) / "warnings.txt").touch()
    assert "is incomplete: its disk was full" in irlens("info", stored).stderr


def test_a_report_of_the_users_stays(run, fixtures, tmp_path):
    script = ["sh", "-c", 'cp -r "$0" "$IRLENS_CAPTURE"', fixtures / "capture/version-1/processes"]
    run(*script)
    page = next(tmp_path.glob("**/report.html"))
    page.write_text("mine")
    done = run(*script)
    assert (page.read_text(), "error:" in done.stderr) == ("mine", False)
    assert "-o FILE" in done.stderr


def test_the_summary_shows_all_that_several_globs_recorded(run, stored):
    record = ["sh", "-c", f'cp -r "{stored}/processes" "$IRLENS_CAPTURE"']
    for globs in (["-k", "scale,other"], ["-k", "scale", "-k", "other"]):
        done = run(*globs, "--", *record)
        assert "scale" in done.stdout
        assert "error" not in done.stderr
