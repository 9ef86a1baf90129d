"""Asks the installed Triton, 3.7 or later, about random layouts. It needs no GPU.

    python tests/generate_layouts.py --seed 1 --out DIR
    IRLENS_LAYOUT_DATA=DIR build/tests/unit/test_layout_reference

Layouts are made through Gluon's classes, so each row has that Triton's own spelling.
"""

import argparse
import json
import os
import random
import resource
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import triton
from triton._C.libtriton import amd, gluon_ir, ir, nvidia, passes
from triton.experimental.gluon import language as gl
from triton.experimental.gluon.language.nvidia import blackwell

Row = dict[str, Any]
Bases = list[list[int]]

context = ir.context()
for dialects in (ir, nvidia, amd):
    dialects.load_dialects(context)
builder = gluon_ir.GluonOpBuilder(context)


class Case:
    """A random tensor and GPU, and layouts that suit them."""

    def __init__(self, seed: str, *, most_bits: int = 15, clusters: bool = True) -> None:
        self.rng = rng = random.Random(seed)
        self.rank = rng.choice([2, 2, 2, 3])
        self.shape = self.factors(2 ** rng.randint(most_bits - 7, most_bits))
        self.bits = rng.choice([8, 16, 16, 32, 64])
        self.lanes = rng.choice([32, 32, 64])
        self.warps = self.power(8)
        self.cta_bits = rng.choice([0, 0, 1, 2]) if clusters else 0

    def power(self, most: int) -> int:
        return 1 << self.rng.randrange(most.bit_length())

    def factors(self, product: int) -> list[int]:
        axes = self.rng.choices(range(self.rank), k=product.bit_length() - 1)
        return [1 << axes.count(axis) for axis in range(self.rank)]

    def order(self) -> list[int]:
        return self.rng.sample(range(self.rank), self.rank)

    def steps(self, count: int, repeats: float = 0.0) -> Bases:
        """Each basis doubles one axis, or now and then repeats the data."""
        sizes, bases = [1] * self.rank, []
        for axis in self.rng.choices(range(self.rank), k=count):
            bases.append([0] * self.rank)
            if self.rng.random() >= repeats:
                bases[-1][axis] = sizes[axis]
                sizes[axis] *= 2
        return bases

    def cluster(self) -> Bases:
        return self.steps(self.cta_bits, repeats=0.25)

    def blocked(self) -> Any:
        sizes = (self.factors(total) for total in (self.power(16), self.lanes, self.warps))
        return gl.BlockedLayout(*sizes, self.order(), self.cluster())

    def mma(self) -> Any:
        if self.rank == 2 and self.warps >= 4 and self.rng.random() < 0.5:
            rows, columns = self.factors(self.warps // 4)
            shape = [16, 8 * self.power(16), 16]
            return gl.NVMMADistributedLayout([3, 0], [4 * rows, columns], shape, self.cluster())
        shape = [1] * (self.rank - 2) + [self.rng.choice([16, 16, 8]), 8]
        return gl.NVMMADistributedLayout([2, 0], self.factors(self.warps), shape, self.cluster())

    def mfma(self) -> Any:
        shape = self.rng.choice([[32, 32, 8], [16, 16, 16], [64, 4, 64], [4, 64, 64]])
        return gl.amd.AMDMFMALayout(
            version=self.rng.randint(1, 4),
            instr_shape=shape,
            transposed=shape[0] == 64 or self.rng.random() < 0.5,
            warps_per_cta=self.factors(self.warps),
            tiles_per_warp=[1] * (self.rank - 2) + [self.power(2), self.power(2)],
            cga_layout=self.cluster(),
        )

    def wmma(self) -> Any:
        version, warp_bits = self.rng.randint(1, 3), self.warps.bit_length() - 1
        tiles = self.steps(warp_bits + self.rng.randint(0, 2))
        self.rng.shuffle(tiles)
        shapes = [[16, 16, 16], [16, 16, 32], [16, 16, 64], [16, 16, 128], [32, 16, 128]]
        return gl.amd.AMDWMMALayout(
            version=version,
            transposed=self.rng.random() < 0.5,
            warp_bases=tiles[:warp_bits],
            reg_bases=tiles[warp_bits:],
            instr_shape=self.rng.choice(shapes[1:] if version == 3 else shapes[:version]),
            cga_layout=self.cluster(),
            rank=self.rank,
        )

    def linear(self) -> Any:
        lane_bits, warp_bits = self.lanes.bit_length() - 1, self.warps.bit_length() - 1
        bases = self.steps(lane_bits + warp_bits + self.rng.randint(0, 4), repeats=0.1)
        self.rng.shuffle(bases)
        shape = [max(1, 2 * max(column)) for column in zip(*bases, strict=True)]
        lanes, warps = bases[:lane_bits], bases[lane_bits : lane_bits + warp_bits]
        return gl.DistributedLinearLayout(bases[lane_bits + warp_bits :], lanes, warps, [], shape)

    def distributed(self, *, may_slice: bool = True) -> Any:
        if may_slice and self.rank == 2 and self.rng.random() < 0.1:
            self.rank += 1
            parent = self.distributed(may_slice=False)
            self.rank -= 1
            return gl.SliceLayout(self.rng.randint(0, self.rank), parent)
        matrices = [self.mfma] if self.lanes == 64 else [self.mma, self.wmma, self.wmma]
        if self.rng.random() < 0.35:
            return self.rng.choice([self.blocked, self.blocked, self.linear])()
        result = self.rng.choice(matrices)()
        if self.rng.random() < 0.5:
            return result
        return gl.DotOperandLayout(self.rng.randint(0, 1), result, self.power(16))

    def shared(self) -> Any:
        if self.rng.random() < 0.3:
            swizzle = (self.power(16), self.power(4), self.power(16))
            return gl.SwizzledSharedLayout(*swizzle, self.order(), self.cluster())
        width = self.rng.choice([0, 32, 64, 128])
        return gl.NVMMASharedLayout(
            swizzle_byte_width=width,
            element_bitwidth=self.bits,
            rank=self.rank,
            # Triton leaves elements without a place if three axes are transposed at width 0.
            transposed=self.rng.random() < 0.5 and (width > 0 or self.rank == 2),
            fp4_padded=self.bits == 8 and self.rng.random() < 0.3,
            cga_layout=self.cluster(),
        )

    def tensor_memory(self) -> Any:
        self.rank, self.bits = 2, self.rng.choice([8, 16, 32])
        self.shape = [32 * self.power(16), self.power(256)]
        if self.rng.random() < 0.25:
            self.bits = 8
            order = self.rng.choice(["mnThenK", "kThenMn"])
            return builder.get_tensor_memory_scales_layout(self.cluster(), order)
        return blackwell.TensorMemoryLayout(
            block=(self.rng.choice([64, 128]), self.power(256)),
            col_stride=self.power(32 // self.bits),
            cga_layout=self.cluster(),
            two_ctas=self.cta_bits > 0 and self.rng.random() < 0.6,
            fp4_padded=self.bits == 8 and self.rng.random() < 0.3,
        )

    def tensor(self, encoding: str = "") -> str:
        body = "x".join([*map(str, self.shape), f"i{self.bits}"])
        return f"tensor<{body}, {encoding}>" if encoding else f"tensor<{body}>"

    def spelling(self, attribute: Any) -> str:
        element = getattr(builder, f"get_int{self.bits}_ty")()
        printed = str(builder.get_distributed_ty(element, self.shape, attribute))
        return printed.partition(", ")[2][:-1]


def parse(text: str) -> Any:
    with tempfile.TemporaryFile("w+") as file:
        file.write(text)
        file.seek(0)
        module = ir.parse_mlir_module(f"/dev/fd/{file.fileno()}", context)
    module.context = context
    return module


def vector(seed: str) -> Row:
    case = Case(seed)
    make = case.rng.choice([case.distributed, case.distributed, case.shared, case.tensor_memory])
    layout = make()
    attribute = layout._to_ir(builder) if hasattr(layout, "_to_ir") else layout
    found = builder.to_linear_layout(attribute, case.shape)
    fields = {
        "register": "reg_bases",
        "lane": "lane_bases",
        "warp": "warp_bases",
        "offset": "offset_bases",
        "row": "rows",
        "col": "cols",
        "block": "block_bases",
    }
    if list(getattr(found, "shape", case.shape)) != case.shape:
        raise ValueError("the layout does not fit the tensor")
    bases = {key: getattr(found, name) for key, name in fields.items() if hasattr(found, name)}
    return {"layout": case.spelling(attribute), "tensor": case.tensor(), "bases": bases}


def printed(seed: str) -> Row:
    case = Case(seed, most_bits=9)
    layout = case.rng.choice([case.distributed, case.shared])()
    view = case.rng.choice(["tensor", "hw"])
    text = gluon_ir.get_layout_view(layout, case.shape, view == "hw")
    if len(text) > 20_000:
        raise ValueError("too long to keep")
    spelling = case.spelling(layout._to_ir(builder))
    return {"layout": spelling, "tensor": case.tensor(), "view": view, "text": text}


def conversion(seed: str) -> Row:
    case = Case(seed, clusters=False)
    source, target = (case.spelling(case.distributed()._to_ir(builder)) for _ in range(2))
    text = f"""module attributes {{"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = {case.warps} : i32,
        "ttg.threads-per-warp" = {case.lanes} : i32}} {{
      tt.func @f(%x: {case.tensor(source)}) {{
        %y = ttg.convert_layout %x : {case.tensor(source)} -> {case.tensor(target)}
        tt.return
      }}
    }}"""

    def allocated(add_pass: Callable[[Any], None]) -> int:
        module, manager = parse(text), ir.pass_manager(context)
        add_pass(manager)
        manager.run(module, "allocate")
        return int(module.get_int_attr("ttg.shared"))

    generic = allocated(passes.ttgpuir.add_allocate_shared_memory)
    row = {"src": source, "dst": target, "tensor": case.tensor(), "scratch_bytes": generic}
    if case.lanes == 32 and "amd_" not in text:
        for_nvidia = nvidia.passes.ttgpuir.add_allocate_shared_memory_nv
        row["scratch_bytes_sm90"] = allocated(lambda manager: for_nvidia(manager, 90, 87))
    return row


def ask(question: Callable[[str], Row], seed: str) -> str:
    """One line of JSON, or nothing. It forks, because Triton refuses many layouts by aborting."""
    read_end, write_end = os.pipe()
    child = os.fork()
    if not child:
        try:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            row = {"triton": triton.__version__, **question(seed)}
            with open(write_end, "w") as pipe:
                print(json.dumps(row, separators=(",", ":")), file=pipe)
        finally:
            os._exit(0)
    os.close(write_end)
    with open(read_end) as pipe:
        line = pipe.read()
    os.waitpid(child, 0)
    return line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--tries", type=int, default=1000, help="for bases; a third for the rest")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    for name, question, tries in (
        ("vectors", vector, options.tries),
        ("printed", printed, options.tries // 3),
        ("conversions", conversion, options.tries // 3),
    ):
        lines = "".join(ask(question, f"{options.seed} {name} {n}") for n in range(tries))
        (options.out / f"{name}.jsonl").write_text(lines)
        print(f"{name}: Triton answered {len(lines.splitlines())} of {tries}", flush=True)


if __name__ == "__main__":
    main()
