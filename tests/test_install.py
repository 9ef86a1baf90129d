"""The manual page, completion and `make install`. scripts/test-wheel tries the wheel."""

import re
import shutil
import subprocess

import pytest


def output(*command, stdin=None):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    return done.stdout


@pytest.fixture(scope="module")
def options(irlens):
    """Each command's options, as its help lists them."""
    listing = irlens("--help").stdout.partition("\nCommands\n")[2].partition("\n\n")[0]
    commands = re.findall(r"^  (\w+)", listing, re.MULTILINE)
    assert "run" in commands
    helps = {name: irlens(name, "--help").stdout.partition("\nOptions\n")[2] for name in commands}
    pattern = re.compile(r"^  (?:-\S+, )?(-\S+)", re.MULTILINE)
    return {name: pattern.findall(text) for name, text in helps.items()}


def test_the_manual_has_every_option(irlens, options):
    page = output("groff", "-man", "-ww", "-Tascii", "-P-cbou", stdin=irlens("man").stdout)
    assert ".SH" not in page
    sections = dict(re.findall(r"^   irlens (\w+)\n(.*?)(?=^ {0,3}\S)", page, re.M | re.S))
    for command, names in options.items():
        for name in set(names) - {"--help", "--color"}:
            assert name in sections[command]


def bash_offers(irlens, *words):
    script = irlens("completion", "bash").stdout
    script += 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _irlens; echo "${COMPREPLY[@]}"'
    return output("bash", "-c", script, "bash", *words).split()


def test_bash_completes(irlens, options):
    assert set(bash_offers(irlens, "irlens", "")) == {"help", *options}
    for command, names in options.items():
        assert bash_offers(irlens, "irlens", command, "-") == names
    assert bash_offers(irlens, "irlens", "show", "-s", "tt") == ["ttir", "ttgir"]
    assert bash_offers(irlens, "irlens", "run", "--target", "=", "sm9") == ["sm90"]
    assert bash_offers(irlens, "irlens", "run", "--", "python", "--t") == []


def test_the_zsh_script_parses_and_has_every_option(irlens, options):
    script = irlens("completion", "zsh").stdout
    for command, names in options.items():
        case = script.partition(f"'irlens {command}')")[2].partition(";;")[0]
        assert all(f"'*{name}" in case for name in names)
    output("zsh", "-n", stdin=script)


def test_cmake_installs_under_a_prefix(irlens, tmp_path):
    build = irlens.path.parent
    if not (build / "generated/man/man1/irlens.1").exists():
        pytest.skip("the program is not in a full build")
    output("cmake", "--install", build, "--prefix", tmp_path)
    assert output(tmp_path / "bin/irlens", "--version") == irlens("--version").stdout
    assert (tmp_path / "bin/triton-tensor-layout").samefile(tmp_path / "bin/irlens")
    assert (tmp_path / "share/man/man1/irlens.1").read_text() == irlens("man").stdout
    assert (tmp_path / "share/zsh/site-functions/_irlens").is_file()
    assert (tmp_path / "share/bash-completion/completions/irlens.bash").is_file()
