"""Kernels with one narrow load each, marked `# narrow`, and how a user would follow the advice."""

import re
from dataclasses import dataclass, replace

HEADER = "import triton\nimport triton.language as tl\n\n\n@triton.jit\n"


@dataclass(frozen=True)
class Kernel:
    name: str
    causes: str
    parameters: str  # "name=type" or "NAME=number"
    body: str
    prefers_hint: bool = False  # where the advice offers a choice
    target: str = "sm90"
    num_warps: int = 4

    def job(self, suffix):
        pairs = [word.split("=") for word in self.parameters.split()]
        names = ", ".join(n + ": tl.constexpr" * n.isupper() for n, _ in pairs)
        body = "".join(f"    {line}\n" for line in self.body.strip("\n").splitlines())
        return {
            "name": f"{self.name}_{suffix}",
            "source": f"{HEADER}def kernel({names}):\n{body}",
            "signature": " ".join(value for _, value in pairs),
            "target": self.target,
            "num_warps": self.num_warps,
        }

    def narrow_line(self):
        lines = self.job("")["source"].splitlines()
        return next(number for number, line in enumerate(lines, 1) if "# narrow" in line)

    def passing(self, name, change):
        pattern = rf"\b{name}=(\S+)"
        return replace(
            self, parameters=re.sub(pattern, lambda m: f"{name}={change(m[1])}", self.parameters)
        )

    def with_constant(self, old, new):
        return replace(self, parameters=re.sub(rf"={old}\b", f"={new}", self.parameters))

    def rewriting(self, old, new):
        """Replaces the last mention, which for a variable is its use."""
        before, found, after = self.body.rpartition(old)
        assert found, f"the advice quotes {old!r}, which the kernel does not hold"
        return replace(self, body=before + new + after)

    def fixed(self, cause):
        """Does what the fix says, going by its words alone."""
        fix = cause["fix"]
        rounding = re.search(r"start the kernel with `(.+?)`", fix)
        if rounding and self.prefers_hint:
            return replace(self, body=f"\n{rounding[1]}{self.body}")
        hint = re.search(r"replace `(.+?)` with `(.+?)`", fix)
        if hint and (self.prefers_hint or not fix.startswith("pass")):
            return self.rewriting(*hint.groups())
        if found := re.match(r"pass a (?:tensor|multiple of 16) for `(\w+)`", fix):
            return self.passing(found[1], lambda kind: f"{kind}:16")
        if found := re.match(r"pass 1 for `(\w+)`", fix):
            return self.passing(found[1], lambda _: 1)
        if found := re.match(r"launch with `num_warps=(\d+)`", fix):
            return replace(self, num_warps=int(found[1]))
        if found := re.match(r"(?:raise|widen) .* from (\d+) to (\d+)", fix):
            return self.with_constant(*found.groups())
        if found := re.match(r"pad .* such as (\d+)", fix):
            return self.with_constant(cause["value"], found[1])
        if found := re.match(r"index with `(.+?)`, and pass `(.+?)` instead", fix):
            return self.rewriting(cause["value"], ", ".join(found.groups()))
        raise AssertionError(f"cannot follow: {fix}")


RMS_NORM = """
row = tl.program_id(0)
cols = tl.arange(0, WIDTH)
v = tl.load(src + row * pitch + cols).to(tl.float32)  # narrow
tl.store(dst + row * WIDTH + cols, v / tl.sqrt(tl.sum(v * v) / WIDTH))
"""
SCALE = """
at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
v = tl.load(src + at, mask=at < size)  # narrow
tl.store(dst + at, v + v)
"""
COLUMN_SUMS = """
rows = tl.arange(0, ROWS)
cols = tl.arange(0, COLS)
tile = src + rows[:, None] * pitch + cols[None, :] * step
total = tl.zeros((ROWS, COLS), tl.float32)
for _ in range(trips):
    total += tl.load(tile)  # narrow
    tile += ROWS * pitch
tl.store(dst + cols, tl.sum(total, 0))
"""
FLATTENED = """
at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
v = tl.load(src + (at % width + at // width * pitch))  # narrow
tl.store(dst + at, v)
"""
SUMS = "src=*fp16:16 dst=*fp32:16 trips=i32"

KERNELS = [
    Kernel(
        "pitch_hint",
        "stride_alignment",
        "src=*fp16:16 dst=*fp32:16 pitch=i32 WIDTH=2048",
        RMS_NORM,
        True,
    ),
    Kernel(
        "odd_pitch", "odd_constant", "src=*bf16:16 dst=*fp32:16 pitch=1030 WIDTH=1024", RMS_NORM
    ),
    Kernel(
        "pitch_and_bound",
        "stride_alignment",
        "src=*fp16:16 dst=*fp32:16 pitch=i32 WIDTH=2048",
        RMS_NORM.replace("pitch + cols)", "pitch + cols, mask=cols < pitch)"),
        True,
    ),
    Kernel(
        "wrapped_columns",
        "div_mod",
        f"{SUMS} pitch=1 step=i32:16 height=i32 ROWS=32 COLS=64",
        COLUMN_SUMS.replace("(0, ROWS)", "(0, ROWS) % height"),
    ),
    Kernel("ragged_size", "mask_bound", "src=*i8:16 dst=*i8:16 size=i32 BLOCK=4096", SCALE),
    Kernel(
        "sliced_and_ragged",
        "base_alignment mask_bound",
        "src=*fp32 dst=*fp32:16 size=i32 BLOCK=1024",
        SCALE,
        target="gfx942",
    ),
    Kernel(
        "many_warps",
        "small_block",
        "src=*fp16:16 dst=*fp16:16 size=i32:16 BLOCK=512",
        SCALE,
        num_warps=8,
    ),
    Kernel("tiny_block", "small_block", "src=*fp16:16 dst=*fp16:16 size=i32:16 BLOCK=64", SCALE),
    Kernel(
        "column_step",
        "inner_stride stride_alignment",
        f"{SUMS} pitch=i32 step=i32 ROWS=32 COLS=64",
        COLUMN_SUMS,
    ),
    Kernel("thin_tile", "short_row", f"{SUMS} pitch=i32:16 step=1 ROWS=512 COLS=2", COLUMN_SUMS),
    Kernel(
        "partial_gain",
        "stride_alignment small_block",
        f"{SUMS} pitch=i32 step=1 ROWS=16 COLS=32",
        COLUMN_SUMS,
    ),
    Kernel(
        "paged",
        "offset_alignment",
        "src=*fp16:16 pages=*i32:16 dst=*fp16:16 BLOCK=1024",
        """
lanes = tl.arange(0, BLOCK)
first = tl.load(pages + tl.program_id(0))
v = tl.load(src + first + lanes)  # narrow
tl.store(dst + lanes, v)
""",
    ),
    Kernel(
        "ring",
        "div_mod",
        "src=*fp32:16 dst=*fp32:16 length=i32 BLOCK=1024",
        """
at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
v = tl.load(src + at % length)  # narrow
tl.store(dst + at, v)
""",
        True,
    ),
    Kernel(
        "flattened",
        "div_mod",
        "src=*fp16:16 dst=*fp16:16 width=i32 pitch=i32:16 BLOCK=1024",
        FLATTENED,
    ),
    Kernel(
        "flattened_rounded",
        "div_mod",
        "src=*fp16:16 dst=*fp16:16 width=i32 pitch=i32:16 BLOCK=1024",
        FLATTENED,
        True,
    ),
    Kernel(
        "permuted",
        "gather",
        "src=*fp32:16 order=*i32:16 dst=*fp32:16 BLOCK=512",
        """
at = tl.arange(0, BLOCK)
picked = tl.load(order + at)
v = tl.load(src + picked)  # narrow
tl.store(dst + at, v)
""",
    ),
    Kernel(
        "inclusive",
        "mask_per_element",
        "src=*fp32:16 dst=*fp32:16 size=i32:16 BLOCK=512",
        SCALE.replace("< size", "<= size - 1"),
    ),
    Kernel(
        "clamped",
        "opaque_index",
        "src=*fp16:16 dst=*fp16:16 size=i32:16 BLOCK=1024",
        SCALE.replace("at, mask=at < size", "tl.minimum(at, size - 1)"),
    ),
]
