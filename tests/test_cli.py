"""What all commands share: options, help, colour, and output that stays text."""

import base64
import contextlib
import fcntl
import gzip
import json
import os
import pty
import re
import shlex
import struct
import subprocess
import termios

import pytest


def commands(irlens):
    listing = irlens("--help").stdout.split("Commands\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def test_every_command_has_help_with_examples(irlens):
    assert {"info", "show", "report"} <= set(commands(irlens))
    for command in commands(irlens):
        text = irlens(command, "--help").stdout
        assert irlens("help", command).stdout.startswith(text.partition("\n`irlens help")[0])
        assert text.startswith(f"Usage: irlens {command}")
        assert f"irlens {command}" in text.split("Examples\n")[1]


def test_options_take_one_dash_or_two(irlens, examples):
    outputs = {
        irlens("info", examples, *args).stdout
        for args in (["--kernel", "rms"], ["-kernel=rms_norm"], ["-k", "rms_norm"])
    }
    assert len(outputs) == 1
    assert "rms_norm" in irlens("info", examples, "-k", "nothing", status=2).stderr


def test_choices_are_listed_as_the_table_lists_them(irlens, examples):
    table = [row.split()[:3] for row in irlens("info", examples).stdout.splitlines()[1:]]
    choices = irlens("show", examples, status=2).stderr.splitlines()[1:]
    assert [row.split() for row in choices] == [[key, name, gpu] for name, key, gpu in table]


def test_a_number_may_follow_its_letter(irlens, examples):
    def diff(*context):
        return irlens("diff", examples, examples, "-k16b2", "-k", "a44f", *context, status=1).stdout

    assert diff("-U0") == diff("-U", "0") != diff()


def test_the_version(irlens):
    assert "--version" in irlens("--help").stdout
    for args in (["--version"], ["-version"], ["--color=never", "--version"]):
        assert re.fullmatch(r"irlens [\d.]+\n", irlens(*args).stdout)


def on_terminal(irlens, columns, *args, no_color="1"):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    env = {**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
    shown = b""
    with subprocess.Popen([irlens.path, *args], stdout=theirs, env=env) as child:
        os.close(theirs)
        with contextlib.suppress(OSError):  # how a terminal says that it has ended
            while part := os.read(ours, 4096):
                shown += part
    os.close(ours)
    assert child.returncode == 0
    return shown.decode().replace("\r\n", "\n")


def test_help_fits_a_terminal(irlens):
    for command in [[], *([name] for name in commands(irlens))]:
        text = on_terminal(irlens, 80, *command, "--help")
        assert text.split() == irlens(*command, "--help").stdout.split()
        assert max(map(len, text.partition("Examples\n")[0].splitlines())) <= 80, command


def test_the_kernel_table_fits_a_terminal_and_names_what_it_leaves_out(irlens, examples):
    whole = irlens("info", examples).stdout
    widest = max(map(len, whole.splitlines()))
    assert on_terminal(irlens, widest, "info", examples) == whole
    heading, *rows, note = on_terminal(irlens, 100, "info", examples).splitlines()
    assert "TILE, WARPS, STAGES, OCCUPANCY;" in note
    assert heading.split()[:5] == ["KERNEL", "HASH", "TARGET", "REGS", "SPILLS"]
    kept = [row.split()[:3] + row.split()[7:] for row in whole.splitlines()[1:]]
    assert [row.split() for row in rows] == kept
    assert max(map(len, [heading, *rows])) <= 100


def test_suggested_commands_can_be_pasted_whole(irlens, examples, fixtures):
    log = fixtures / "passes/debug/buffer-ops.vector_add-gfx942-onerange.with-passes.log.zst"
    for path in (examples, log):
        lines = irlens(path).stdout.partition("\nNext\n")[2].splitlines()
        assert len({line.index("  # ") for line in lines}) == 1
        _, *words = shlex.split(lines[0], comments=True)
        assert irlens(*words).stdout


@pytest.mark.parametrize("suffix", ["ttir", "ptx", "mlir"])
def test_only_commands_that_suit_the_input_are_suggested(irlens, examples, tmp_path, suffix):
    path = next(examples.glob(f"cache/*/scale_add.{suffix}"), tmp_path / "plain.mlir")
    (tmp_path / "plain.mlir").write_text("module {\n  func.func @f() {\n    return\n  }\n}\n")
    lines = irlens(path).stdout.partition("\nNext\n")[2].splitlines()
    commands = [shlex.split(line, comments=True)[1:] for line in lines]
    assert ("explain" in [words[0] for words in commands]) == (suffix == "ttir")
    assert all(irlens(*words).stdout for words in commands if words[0] != "report")


def test_colour_is_for_terminals_or_on_request(irlens, examples):
    assert "\x1b[1m" in on_terminal(irlens, 80, examples, no_color="")
    assert "\x1b" not in on_terminal(irlens, 80, examples)
    assert "\x1b" not in irlens(examples).stdout
    assert "\x1b[1m" in irlens(examples, "--color=always").stdout


HOSTILE = 'tt.func public @"\\1B]0;x\\07</script>"() {\n  tt.return loc("\\1B[2J.py":1:1)\n}\n'


def test_escapes_in_the_input_do_not_reach_the_terminal(irlens):
    for command in (["info"], ["show"], ["info", "-k", "nothing"], []):
        done = irlens(*command, "-", stdin=HOSTILE, status=2 if "-k" in command else 0)
        assert not re.search("[\x07\x1b]", done.stdout + done.stderr)
        assert "\\x1b" in done.stdout + done.stderr


@pytest.mark.parametrize("control", ["\x01", "\x1f", "\x7f", "\x9b"])
def test_a_control_is_escaped_wherever_it_falls_in_a_line(irlens, control):
    comments = "".join(f"// {'~' * i}{control}{' ' * (17 - i)}é\n" for i in range(18))
    shown = irlens("show", "-", stdin=HOSTILE + "\n" * 300 + comments).stdout
    assert control not in shown
    assert shown.count(f"\\x{ord(control):02x}") == shown.count("é") == 18


def documents(page):
    routes = json.loads(re.search(r'id="routes">(.*?)</script>', page)[1])
    blobs = dict(re.findall(r'id="blob-(\d+)">(.*?)</script>', page))
    return {
        route: json.loads(gzip.decompress(base64.b64decode(blobs[str(blob)])))
        for route, blob in routes.items()
    }


def test_a_report_holds_what_the_commands_print(irlens, kernels):
    entry = kernels / "cache/row_softmax-sm90"
    found = documents(irlens("report", entry, "--source-root", kernels, "-o", "-").stdout)
    (kernel,) = irlens.json("info", entry, "--source-root", kernels)["kernels"]
    assert {key: found["kernel/0"][key] for key in kernel} == kernel
    assert found["kernel/0/stage/ptx"]["text"] == (entry / "row_softmax.ptx").read_text()
    python = (kernels / "python/rowwise.py").read_text().splitlines()
    assert found["kernel/0/file/0"]["text"].splitlines()[2:] == python[2:14]


def test_no_source_keeps_all_python_out_of_a_report(irlens, kernels):
    def text(*more):
        page = irlens("report", kernels / "launches.ndjson.zst", "-o", "-", *more).stdout
        return json.dumps(documents(page))

    assert "tl.load(lhs" in text()
    assert "tl.load(lhs" not in text("--no-source")


def test_a_report_embeds_only_python_files(irlens, tmp_path):
    (tmp_path / "secret.txt").write_text("hunter2\n")
    ir = f'%0 = x.y loc("{tmp_path}/secret.txt":1:1)\n'
    page = irlens("report", "-", "-o", "-", stdin=ir).stdout
    assert "hunter2" not in json.dumps(documents(page))


def test_too_much_for_one_page_points_to_serve(irlens, tmp_path):
    with (tmp_path / "k.ttir").open("w") as sparse:
        sparse.write("tt.func public @k() {\n" + "  tt.return\n" * 4000)
        sparse.truncate(2 << 30)
    done = irlens("report", tmp_path / "k.ttir", "-o", tmp_path / "out.html", status=2)
    assert "--kernel" in done.stderr
    assert "irlens serve" in done.stderr
    assert not (tmp_path / "out.html").exists()


def test_a_report_never_replaces_its_input(irlens, tmp_path):
    path = tmp_path / "k.mlir"
    path.write_text(HOSTILE)
    assert str(path) in irlens("report", path, "-o", path, status=2).stderr
    assert path.read_text() == HOSTILE
    assert "--input" in irlens("report", path, "--input", tmp_path / "absent", status=2).stderr
    assert "no/r.html" in irlens("report", path, "-o", tmp_path / "no/r.html", status=2).stderr


@pytest.mark.parametrize("command", ["cost", "findings", "check", "fix", "report"])
def test_a_card_of_another_vendor_is_refused(irlens, examples, command):
    done = irlens(command, examples, "-k", ":gfx942", "--gpu", "H100", status=2)
    assert "--target sm90" in done.stderr
