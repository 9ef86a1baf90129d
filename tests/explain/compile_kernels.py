"""Compiles kernels with any Triton from 3.1 on, without a GPU.

    python compile_kernels.py JOBS.json OUT

A job is {name, source, signature, target, num_warps}. `source` defines `kernel`. `signature` has
a word for each parameter: a number for a constexpr, or a type such as "*fp16" or "i32", with ":16"
where a launch would find a multiple of 16. OUT/NAME gets the source, the stages, the metadata and
the coalescer's debug log.
"""

import importlib.util
import json
import os
import sys
import tempfile
from pathlib import Path

os.environ["TRITON_LLVM_DEBUG_ONLY"] = "tritongpu-coalesce"
os.environ["TRITON_ALWAYS_COMPILE"] = "1"

import triton
from triton.backends.amd.compiler import HIPBackend
from triton.backends.compiler import GPUTarget
from triton.backends.nvidia.compiler import CUDABackend
from triton.compiler import ASTSource

VERSION = tuple(int(part) for part in triton.__version__.split(".")[:2])

# Nothing here reads a binary, and making one is most of the time that a small kernel takes.
CUDABackend.make_cubin = staticmethod(lambda *_: b"")
HIPBackend.make_hsaco = staticmethod(lambda *_: b"")


def attributes(aligned, small):
    if VERSION >= (3, 3):
        found = {(index,): [["tt.divisibility", 16]] for index in aligned}
        for index in small:
            found.setdefault((index,), []).append(["tt.pointer_range", 32])
        return found
    if VERSION == (3, 2):
        from triton.backends.compiler import AttrsDescriptor

        properties = {"tt.divisibility": aligned, "tt.equal_to": []}
        return AttrsDescriptor.from_dict({"arg_properties": properties, "cls": "AttrsDescriptor"})
    from triton.compiler.compiler import AttrsDescriptor

    return AttrsDescriptor(divisible_by_16=aligned, equal_to_1=[])


def specialize(kernel, words, on_amd):
    types, constants, aligned, small = {}, {}, [], []
    for index, (name, word) in enumerate(zip(kernel.arg_names, words, strict=True)):
        key = name if VERSION >= (3, 2) else index
        if word.isdigit():
            constants[key] = int(word)
            if VERSION >= (3, 3):
                types[key] = "constexpr"
            continue
        types[key] = word.removesuffix(":16")
        if word.endswith(":16"):
            aligned.append(index)
        if on_amd and word.startswith("*"):
            small.append(index)
    return ASTSource(kernel, types, constants, attributes(aligned, small))


def compile_job(job, folder):
    folder.mkdir(parents=True)
    path = folder / "kernel.py"
    path.write_text(job["source"])
    spec = importlib.util.spec_from_file_location(job["name"], path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)

    arch = job["target"]
    on_amd = arch.startswith("gfx")
    lanes = 64 if arch.startswith("gfx9") else 32
    target = GPUTarget("hip", arch, lanes) if on_amd else GPUTarget("cuda", int(arch[2:]), 32)
    source = specialize(module.kernel, job["signature"].split(), on_amd)
    terminal = os.dup(2)
    with (folder / "debug.log").open("w") as log:
        os.dup2(log.fileno(), 2)
        try:
            compiled = triton.compile(source, target, {"num_warps": job["num_warps"]})
        finally:
            os.dup2(terminal, 2)
            os.close(terminal)
    for stage in ("ttir", "ttgir", "amdgcn" if on_amd else "ptx"):
        (folder / f"kernel.{stage}").write_text(compiled.asm[stage])
    metadata = {**compiled.metadata._asdict(), "triton_version": triton.__version__}
    (folder / "kernel.json").write_text(json.dumps(metadata, default=vars))


def main():
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TRITON_CACHE_DIR"] = cache
        for job in json.loads(Path(sys.argv[1]).read_text()):
            compile_job(job, Path(sys.argv[2]).resolve() / job["name"])


if __name__ == "__main__":
    main()
