"""`irlens fix` with a real Triton. It takes the first of IRLENS_TRITON_PYTHON that has PyTorch."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from test_cost import record_card
from test_run_triton import PYTHONS

FIXTURES = Path(__file__).parent / "fixtures" / "fix"
# The kernel, and then the finding and the safety of its patch.
PATCHED = {
    "sm90": {
        "scale_rows": ("narrow_access", "guarded"),
        "add_one": ("narrow_access", "always"),
        "sum_row": ("narrow_access", "always"),
        "stepped": ("narrow_access", "guarded"),
        "small_block": ("narrow_access", "guarded"),
        "many_blocks": ("narrow_access", "always"),
        "far_rows": ("index_overflow", "always"),
        "far_tiles": ("index_overflow", "always"),
        "odd_tiles": ("narrow_access", "always"),
        "helped": ("narrow_access", "always"),
        "shift": ("recompiles", "always"),
        "segments": ("narrow_access", "promise"),
        "clip": ("costly_arithmetic", "promise"),
    },
    "gfx942": {
        "big_copy": ("no_buffer_op", "always"),
        "big_strides": ("no_buffer_op", "guarded"),
        "crowded": ("spills", "always"),
        "held": ("spills", "always"),
    },
}


def has_torch(python):
    test = "import importlib.util as u, sys; sys.exit(not u.find_spec('torch'))"
    return not subprocess.run([python, "-c", test], check=False).returncode


class Project:
    """A copy of the fixture's files, and their capture."""

    def __init__(self, irlens, folder, target, names, edit=lambda data: data):
        self.python = next((os.path.abspath(p) for p in PYTHONS if has_torch(p)), None)
        if not self.python:
            pytest.skip("IRLENS_TRITON_PYTHON names no Python with PyTorch")
        self.irlens, self.folder, self.target, self.names = irlens, folder, target, names
        self.env = {
            "PATH": f"{Path(self.python).parent}:{os.environ['PATH']}",
            "PYTHONDONTWRITEBYTECODE": "1",
            "TMPDIR": str(folder / "temporary"),
        }
        shutil.copytree(FIXTURES, folder, dirs_exist_ok=True)
        (folder / "temporary").mkdir()
        self.file = folder / "kernels.py"
        self.file.write_bytes(edit(self.file.read_bytes()))
        self.original = self.file.read_bytes()
        self.capture("capture")

    def __call__(self, *args, status=0):
        return self.irlens(*args, status=status, env=self.env, cwd=self.folder)

    def capture(self, name):
        command = [self.python, "program.py", *self.names]
        self("run", "-q", "--no-passes", "--target", self.target, "-o", name, "--", *command)

    def fix(self, *options, status=0, capture="capture"):
        done = self("fix", capture, "--python", self.python, "--json", *options, status=status)
        return json.loads(done.stdout)

    def git_apply(self, diff, *options):
        subprocess.run(["git", "apply", *options], input=diff.encode(), cwd=self.folder, check=True)


@pytest.mark.parametrize("target", PATCHED)
def test_patches_remove_their_findings_and_change_no_result(irlens, tmp_path, target):
    wanted = PATCHED[target]
    advised = ["columns_of", *["recurrence"] * (target == "sm90")]
    project = Project(irlens, tmp_path, target, [*wanted, *advised])
    document = project.fix()
    fixes = {fix["kernel"]: fix for fix in document["fixes"] if fix["verified"]}
    fixes.pop("columns_of", None)  # its store is narrow too on AMD
    assert {name: (fix["kind"], fix["safety"]) for name, fix in fixes.items()} == wanted
    for fix in fixes.values():
        project.git_apply(fix["patch"], "--check")
        assert fix["selected"] == (fix["safety"] != "promise") == (not fix["promise"])
        assert fix["after"]["spills"] <= fix["before"]["spills"]
        if fix["kind"] == "narrow_access":
            assert fix["before"]["narrowest_bits"] < fix["after"]["narrowest_bits"] == 128
    unpatched = document["advice"] + [fix for fix in document["fixes"] if not fix["verified"]]
    advice = [each for each in unpatched if each["kernel"] == "columns_of" and each["advice"]]
    assert max(each["gain"] for each in advice) > 1.3
    kinds = {each["kind"] for each in document["advice"] if each["kernel"] == "recurrence"}
    assert ("not_pipelined" in kinds) == ("recurrence" in advised)
    assert project.file.read_bytes() == project.original
    assert not [path for path in (tmp_path / "temporary").iterdir() if "irlens" in path.name]

    project.git_apply(document["diff"])
    project.capture("patched")
    left = json.loads(project("findings", "patched", "--json").stdout)["findings"]
    safe = [name for name, (_, safety) in wanted.items() if safety != "promise"]
    assert {f["kernel"] for f in left if f["kind"] == wanted.get(f["kernel"], [0])[0]} == {
        *wanted
    } - {*safe}
    command = [project.python, "interpret.py", FIXTURES / "kernels.py", "kernels.py", *safe]
    ran = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True)
    assert {line.split()[0] for line in ran.stdout.splitlines()} == set(safe)


def test_apply_keeps_the_rest_of_the_file_and_does_nothing_twice(irlens, tmp_path):
    def as_on_windows(data):
        return b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n").rstrip()

    project = Project(irlens, tmp_path, "sm90", ["add_one", "segments"], as_on_windows)
    project.file.chmod(0o640)
    printed = project("fix", "capture", "--python", project.python, "--apply")
    patched = project.file.read_bytes()
    assert b"multiple_of" not in patched
    assert patched.count(b"\n") == patched.count(b"\r\n") > project.original.count(b"\n")
    assert set(project.original.split()) <= set(patched.split())
    assert project.file.stat().st_mode & 0o777 == 0o640

    again = project.fix("--apply")
    assert (again["fixes"], again["applied"]) == ([], False)
    project.capture("patched")
    assert not project.fix("--apply", "-k", "add_one", capture="patched")["fixes"]
    assert project.file.read_bytes() == patched
    project.git_apply(printed.stdout, "--reverse")
    assert project.file.read_bytes() == project.original

    # The user saves the file while its patch is compiled, and then takes that back.
    saving = tmp_path / "saving"
    saving.write_text(
        f'#!/bin/sh\ncp kernels.kept kernels.py\n"{project.python}" "$@" || exit\n'
        "echo >> kernels.py\n"
    )
    saving.chmod(0o755)
    shutil.copy(project.file, tmp_path / "kernels.kept")
    options = ["--apply", "--allow-promises", "-k", "segments", "--json"]
    refused = project("fix", "capture", "--python", saving, *options, status=1)
    document = json.loads(refused.stdout)
    assert (document["applied"], [f["verified"] for f in document["fixes"]]) == (False, [True])
    assert "has just changed" in refused.stderr
    assert project.file.read_bytes() == project.original + b"\n"
    project.file.write_bytes(project.original)

    assert project.fix("--apply", "--allow-promises", "-k", "segments")["applied"]
    assert b"start = tl.multiple_of(tl.load(" in project.file.read_bytes()


def test_nothing_is_applied_without_proof_or_to_a_changed_file(irlens, tmp_path):
    project = Project(irlens, tmp_path, "gfx942", ["add_one"])
    bare = tmp_path / "bare"
    bare.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    bare.chmod(0o755)
    document = project.fix("--apply", "--python", bare, status=1)
    assert [(f["verified"], f["after"]) for f in document["fixes"]] == [(False, None)]
    project.git_apply(project("fix", "capture", "--python", bare).stdout, "--check")
    assert project.file.read_bytes() == project.original

    edited = project.original + b"# far from any kernel\n"
    project.file.write_bytes(edited)
    assert project.fix("--apply", status=1)["changed_files"] == [str(project.file.resolve())]
    assert project.file.read_bytes() == edited


def test_a_patch_that_harms_another_variant_is_rejected(irlens, tmp_path):
    def masks_by_step(data):
        return data.replace(b"x + offsets) + step", b"x + offsets, mask=offsets < step)")

    project = Project(irlens, tmp_path, "sm90", ["shift_far"], masks_by_step)
    record_card(
        tmp_path / "capture", "NVIDIA H20", 78
    )  # the proof outlasts the view that scales it
    (fix,) = [fix for fix in project.fix()["fixes"] if fix["kind"] == "recompiles"]
    assert not fix["verified"] and not fix["selected"] and fix["variants"] == 3


def test_a_cache_gets_unverified_patches(irlens, examples):
    document = irlens.json("fix", examples, "-k", "scale_add:sm90", "--python", sys.executable)
    (fix,) = document["fixes"]
    assert (fix["verified"], fix["safety"], fix["after"]) == (False, "always", None)
    assert fix["patch"] == document["diff"]
