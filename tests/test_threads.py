"""Results do not depend on the number of threads."""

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
    (["findings", "--json"], [KERNELS, TRACE]),
    (["launches", "--json"], [TRACE]),
    (["launches"], [TRACE]),
    (["passes", "--json"], [LOG]),
    (["passes", "--diff"], [LOG]),
    (["blame", "--op", "tt.load"], [LOG]),
    (["diff"], [KERNELS, KERNELS]),
    (["diff", "--json"], [LOG, LOG]),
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
