"""Seeded kernels whose addresses and masks mix all the arithmetic that the axis rules cover."""

import random

PARAMETERS = "x, y, table, out, a, b, c, count"
LOADS = 8


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.scalars = ["a", "b", "c", "pid", "start", "chosen"]

    def pick(self, *weighted):
        weights, makers = zip(*weighted, strict=True)
        return self.random.choices(makers, weights)[0]()

    def number(self):
        return str(self.random.choice([2, 3, 4, 8, 12, 16, 32, 64, 100]))

    def scalar(self, depth=2):
        if not depth:
            return self.random.choice(self.scalars)
        return self.pick(
            (5, lambda: self.random.choice(["a", "b"])),
            (1, lambda: self.scalar(0)),
            (3, lambda: f"({self.scalar(depth - 1)} * {self.number()})"),
            (2, lambda: f"({self.scalar(depth - 1)} * {self.scalar(depth - 1)})"),
            (1, lambda: f"({self.scalar(depth - 1)} + {self.number()})"),
            (1, lambda: f"({self.scalar(depth - 1)} // {self.number()})"),
            (1, lambda: f"({self.scalar(depth - 1)} % {self.number()})"),
            (1, lambda: f"({self.scalar(depth - 1)} {self.random.choice(['<<', '>>'])} 2)"),
            (1, lambda: f"tl.minimum({self.scalar(depth - 1)}, {self.scalar(depth - 1)})"),
        )

    def index(self, depth=2):
        if not depth:
            return self.random.choice(["i", "i", "j"])
        inner = self.index(depth - 1)
        bound = self.random.choice([self.number(), self.scalar(1)])
        return self.pick(
            (6, lambda: inner),
            (6, lambda: f"({inner} + {self.scalar()})"),
            (1, lambda: f"({inner} - {self.scalar()})"),
            (1, lambda: f"({self.scalar()} - {inner})"),
            (1, lambda: f"({inner} * {bound})"),
            (2, lambda: f"({inner} % {bound})"),
            (2, lambda: f"({inner} % {bound} + {inner} // {bound} * {self.scalar()})"),
            (1, lambda: f"({inner} + {self.index(depth - 1)})"),
            (1, lambda: f"tl.minimum({inner}, {self.index(depth - 1)})"),
            (1, lambda: f"tl.where({self.mask()}, {inner}, {self.index(depth - 1)})"),
            (1, lambda: f"tl.where(count > 3, {inner}, {self.index(depth - 1)})"),
            (1, lambda: f"tl.max_contiguous(tl.multiple_of({inner} ^ a, 4), 4)"),
            (1, lambda: f"{inner}.to(tl.int64).to(tl.int32)"),
        )

    def mask(self):
        operator = self.random.choice(["<", "<", "<", ">=", "<=", ">", "!="])
        sides = [self.index(0), self.scalar(1)]
        if self.random.random() < 0.2:
            sides.reverse()
        return f"({sides[0]} {operator} {sides[1]})"

    def load(self, rows):
        address, mask = self.index(), self.mask()
        if rows:
            address = f"(r[:, None] * {self.scalar(1)} + {address}[None, :])"
            mask = f"{mask}[None, :] & (r[:, None] < count)"
        masked = f", mask={mask}" if self.random.random() < 0.4 else ""
        base = self.random.choice("xxxxy")
        return f"total += tl.load({base} + {address}{masked}).to(tl.float32)"


def random_job(seed, target):
    writer = Writer(seed)
    rows = writer.random.choice([0, 0, 16, 64])
    width = writer.random.choice([4, 16, 64] if rows else [256, 1024, 2048])
    shape, place = (
        (f"({rows}, {width})", f"r[:, None] * {width} + i[None, :]")
        if rows
        else (f"({width},)", "i")
    )
    lines = [
        "pid = tl.program_id(0)",
        "start = tl.load(table + pid)",
        f"i = pid * {width} + tl.arange(0, {width})",
        f"r = tl.arange(0, {rows or 2})",
        f"total = tl.zeros({shape}, tl.float32)",
        "chosen = a * 2",
        "j = i",
        "if count > 7:",
        "    tl.store(table, pid)",
        "    chosen = b",
        f"    j = {writer.index(1)}",
        *(writer.load(rows) for _ in range(LOADS // 2)),
        f"for k in range({writer.scalar(1)}, count, {writer.number()}):",
    ]
    writer.scalars += ["k"] * 4
    lines += [f"    {writer.load(rows)}" for _ in range(LOADS // 2)]
    lines += [f"    j += {writer.scalar(1)}", f"tl.store(out + {place}, total)"]
    element = writer.random.choice(["fp16", "fp32", "i8", "fp64"])
    body = "".join(f"    {line}\n" for line in lines)
    return {
        "name": f"random_{target}_{seed}",
        "source": "import triton\nimport triton.language as tl\n\n\n@triton.jit\n"
        f"def kernel({PARAMETERS}):\n{body}",
        "signature": f"*{element}:16 *{element} *i32:16 *fp32:16 i32:16 i32:16 i32 i32",
        "target": target,
        "num_warps": writer.random.choice([2, 4]),
    }
