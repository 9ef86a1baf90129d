"""Compiles kernels.py into cache/, with Triton 3.6 and no GPU: python examples/compile.py"""

import linecache
import os
import shutil
import sys
import types
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
CACHE = HERE / "cache"
os.environ["TRITON_CACHE_DIR"] = str(CACHE)

import triton  # noqa: E402
from triton.backends.compiler import GPUTarget  # noqa: E402
from triton.language import standard  # noqa: E402

TARGETS = [GPUTarget("cuda", 90, 32), GPUTarget("hip", "gfx942", 64)]

# For each kernel: its argument types, its constants, the integers that are not multiples of 16,
# and the tensors of 2 GiB or more. A real launch works these out from its arguments.
LAUNCHES: list[tuple[str, str, dict[str, int], set[str], set[str]]] = [
    ("scale_add", "*fp32 *fp32 *fp32 fp32 i32", {"BLOCK": 1024}, {"count"}, set()),
    ("rms_norm", "*fp16 *fp16 *fp16 i32 i32", {"BLOCK": 2048}, set(), {"x"}),
    ("transpose", "*fp16 *fp16 i32 i32", {"TILE": 64}, set(), set()),
    ("linear_relu", "*fp16 *fp16 *fp32 *fp16 i32 i32", {"TILE": 64, "STEP": 32}, set(), set()),
]


def source_under(name: str, path: Path) -> str:
    """Paths end up in the binaries, so the compiler is given relative ones from the start."""
    text = path.read_text()
    linecache.cache[name] = (len(text), None, text.splitlines(True), name)
    return text


def load_kernels() -> types.ModuleType:
    library = "triton/language/standard.py"
    source_under(library, Path(standard.__file__))
    for value in vars(standard).values():
        if isinstance(value, triton.JITFunction):
            value.fn.__code__ = value.fn.__code__.replace(co_filename=library)
    module = sys.modules["kernels"] = types.ModuleType("kernels")
    name = module.__file__ = "examples/kernels.py"
    exec(compile(source_under(name, HERE / "kernels.py"), name, "exec"), vars(module))
    return module


def compile_all() -> None:
    kernels = load_kernels()
    for name, type_list, constants, unaligned, large in LAUNCHES:
        kernel = getattr(kernels, name)
        kinds = type_list.split() + ["constexpr"] * len(constants)
        signature = dict(zip(kernel.arg_names, kinds, strict=True))
        for target in TARGETS:
            hints: dict[tuple[int], list[Any]] = {}
            for position, (argument, kind) in enumerate(signature.items()):
                if kind[0] in "*i" and argument not in unaligned:
                    hints.setdefault((position,), []).append(["tt.divisibility", 16])
                if kind[0] == "*" and target.backend == "hip" and argument not in large:
                    hints.setdefault((position,), []).append(["tt.pointer_range", 32])
            triton.compile(triton.compiler.ASTSource(kernel, signature, constants, hints), target)


def drop_local_paths() -> None:
    for path in CACHE.glob("*/*.json"):
        text = path.read_text().replace(str(Path(triton.__file__).parent), "triton")
        path.write_text(text.replace(str(HERE), "examples"))


if __name__ == "__main__":
    shutil.rmtree(CACHE, ignore_errors=True)
    compile_all()
    drop_local_paths()
