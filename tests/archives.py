"""Fixtures that are kept packed."""

import shutil
import subprocess
import tarfile


def zstd(data):
    return subprocess.run(["zstd", "-q"], input=data, capture_output=True, check=True).stdout


def unzstd(data):
    return subprocess.run(["zstd", "-qd"], input=data, capture_output=True, check=True).stdout


def unpack(archive_path, folder):
    with tarfile.open(archive_path) as archive:
        for member in archive:
            path = folder / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())
    return folder


def copy_without(source, target, *patterns):
    return shutil.copytree(source, target, ignore=shutil.ignore_patterns(*patterns))
