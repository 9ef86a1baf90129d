"""Compiled kernels that are kept as archives among the fixtures."""

import shutil
import tarfile


def unpack(archive_path, folder):
    with tarfile.open(archive_path) as archive:
        for member in archive:
            path = folder / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())
    return folder


def copy_without(source, target, *patterns):
    return shutil.copytree(source, target, ignore=shutil.ignore_patterns(*patterns))
