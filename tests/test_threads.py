"""Results do not depend on the number of threads, and an interrupted command leaves nothing."""

import os
import pty
import resource
import signal
import subprocess

import pytest

KERNELS = "kernels/cache"
LOG = "passes/triton/several-kernels.log.zst"
TRACE = "traces/train.ndjson.gz"

COMMANDS = [
    (["info", "--full", "--json"], [KERNELS, TRACE]),
    (["--json"], [KERNELS, LOG]),
    (["explain", "--json"], [KERNELS]),
    (["layout", "--json"], [KERNELS]),
    (["check", "--json", "--max-registers", "999"], [KERNELS]),
    (["launches", "--json"], [TRACE]),
    (["passes", "--diff"], [LOG]),
    (["blame", "--op", "tt.load"], [LOG]),
    (["diff"], [KERNELS, KERNELS]),
    (["report", "-o", "-"], [KERNELS, TRACE, LOG]),
]


@pytest.mark.parametrize(("command", "paths"), COMMANDS, ids=lambda words: words[0])
def test_any_number_of_threads_gives_one_output(irlens, fixtures, command, paths):
    one, many = (irlens(*command, *paths, "--jobs", jobs, cwd=fixtures) for jobs in (1, 5))
    assert one.stdout
    assert (one.stdout, one.stderr) == (many.stdout, many.stderr)


def test_any_number_of_threads_parses_alike(irlens, fixtures, tmp_path):
    def parsed(jobs):
        out = tmp_path / str(jobs)
        irlens("parse", fixtures / TRACE, "--out", out, "--jobs", jobs)
        return {path.relative_to(out): path.read_bytes() for path in out.rglob("*.gz")}

    assert parsed(1) == parsed(5) != {}


@pytest.fixture(params=["report", "parse"])
def writing(request, irlens, tmp_path):
    """A command that writes into `tmp_path`, without its input."""
    return [irlens.path, request.param, "-o", tmp_path / "out"]


def test_a_full_disk_leaves_nothing(writing, fixtures, tmp_path):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    done = subprocess.run(
        [*writing, fixtures / TRACE], capture_output=True, preexec_fn=limit_file_size, check=False
    )
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert b"File too large" in done.stderr


def test_long_work_shows_progress_and_ctrl_c_leaves_nothing(writing, fixtures, tmp_path):
    terminal, stderr = pty.openpty()
    env = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen([*writing, "-"], stdin=subprocess.PIPE, stderr=stderr, env=env) as child:
        os.close(stderr)
        child.stdin.write((fixtures / TRACE).read_bytes())
        child.stdin.flush()
        assert b"Reading" in os.read(terminal, 100)
        child.send_signal(signal.SIGINT)
        assert child.wait(timeout=60) == -signal.SIGINT
    os.close(terminal)
    assert list(tmp_path.iterdir()) == []


def test_a_closed_pipe_ends_it_quietly(irlens, fixtures):
    command = [irlens.path, "passes", "--diff", fixtures / LOG]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert (child.wait(), child.stderr.read()) == (-signal.SIGPIPE, b"")
