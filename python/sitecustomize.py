"""`irlens run` puts this folder first on PYTHONPATH, so every Python process starts here."""

import importlib.util
import os
import sys
from importlib.machinery import PathFinder

import irlens_hook


def run_hidden_sitecustomize() -> None:
    """Imports the sitecustomize that Python would have found without this one."""
    path = [entry for entry in sys.path if not os.path.isdir(os.path.join(entry, "irlens_hook"))]
    spec = PathFinder.find_spec("sitecustomize", path)
    if spec and spec.loader:
        module = sys.modules["sitecustomize"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


irlens_hook.install()
run_hidden_sitecustomize()
