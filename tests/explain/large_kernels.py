"""Kernels of ordinary shape and any size. Each function takes a count and returns IR text."""

F32, I32, I1, PTR = (f"tensor<1024x{e}>" for e in ("f32", "i32", "i1", "!tt.ptr<f32>"))
TARGETS = {"sm90": ("cuda:90", 32), "gfx942": ("hip:gfx942", 64), "xpu": ("xpu", 16)}


def function(body, parameters=()):
    """`body` may use the run `%i`, the splats `%xs` and `%ns`, and `%c0`, `%c1` and `%c16`."""
    lines = [
        *(f"%c{n} = arith.constant {n} : i32" for n in (0, 1, 16)),
        f"%i = tt.make_range {{end = 1024 : i32, start = 0 : i32}} : {I32}",
        f"%ns = tt.splat %n : i32 -> {I32}",
        f"%xs = tt.splat %x : !tt.ptr<f32> -> {PTR}",
        *body,
        "tt.return",
    ]
    located = (
        line if line.endswith("{") else f'{line} loc("k.py":{number}:4)'
        for number, line in enumerate(lines, 2)
    )
    signature = ", ".join(["%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}", "%n: i32", *parameters])
    return f"tt.func public @k({signature}) {{\n" + "\n".join(located) + "\n}\n"


def as_ttir(text):
    return f"module {{\n{text}}}\n"


def as_ttgir(text, target):
    """Gives each tensor of 1024 elements a layout."""
    name, lanes = TARGETS[target]
    for plain in (F32, I32, I1, PTR):
        text = text.replace(plain, f"{plain[:-1]}, #b>")
    flag = ", ttig.support_2d_block_io" * (target == "xpu")
    return (
        f"#b = #ttg.blocked<{{sizePerThread = [4], threadsPerWarp = [{lanes}], "
        "warpsPerCTA = [4], order = [0]}>\n"
        f'module attributes {{"ttg.num-warps" = 4 : i32, ttg.target = "{name}", '
        f'"ttg.threads-per-warp" = {lanes} : i32{flag}}} {{\n{text}}}\n'
    )


def load(k, index, base="%xs", mask=""):
    return [
        f"%p{k} = tt.addptr {base}, {index} : {PTR}, {I32}",
        f"%v{k} = tt.load %p{k}{mask} : {PTR}",
    ]


def unrolled(count):
    """Independent accesses, each masked by `i < n`."""
    body = []
    for k in range(count):
        body += [
            f"%k{k} = arith.constant dense<{1024 * k}> : {I32}",
            f"%j{k} = arith.addi %i, %k{k} : {I32}",
            f"%m{k} = arith.cmpi slt, %j{k}, %ns : {I32}",
            *load(k, f"%j{k}", mask=f", %m{k}"),
        ]
    return function(body)


def chain(count):
    """Each load's index is the one before it plus `n`."""
    body = [f"%j0 = arith.addi %i, %ns : {I32}"]
    for k in range(count):
        body += [*load(k, f"%j{k}"), f"%j{k + 1} = arith.addi %j{k}, %ns : {I32}"]
    return function(body)


def fan(count):
    """All loads hang off the end of one long chain."""
    body = [f"%j0 = arith.addi %i, %ns : {I32}"]
    body += [f"%j{k + 1} = arith.addi %j{k}, %ns : {I32}" for k in range(count)]
    return function(body + [line for k in range(count) for line in load(k, f"%j{count}")])


def loop(name, starts, body, ends, bound="%n"):
    types = ", ".join([PTR] * len(starts))
    carried = ", ".join(f"%{name}a{k} = {start}" for k, start in enumerate(starts))
    return [
        f"%{name}:{len(starts)} = scf.for %{name}t = %c0 to {bound} step %c1 "
        f"iter_args({carried}) -> ({types}) : i32 {{",
        *body,
        f"scf.yield {', '.join(ends)} : {types}",
        "}",
    ]


def carried(count):
    """One loop advances many tensors of pointers."""
    body = []
    for k in range(count):
        body += load(k, "%ns", base=f"%la{k}")
    first = [f"%first = tt.addptr %xs, %i : {PTR}, {I32}"]
    return function(first + loop("l", ["%first"] * count, body, [f"%p{k}" for k in range(count)]))


def nested(count, depth=40):
    """Loops of 16 trips within each other, which all carry the same pointers."""
    each = range(max(count // depth, 2))
    body = [line for k in each for line in load(k, "%ns", base=f"%l{depth - 1}_a{k}")]
    ends = [f"%p{k}" for k in each]
    for level in reversed(range(depth)):
        starts = [f"%l{level - 1}_a{k}" if level else "%first" for k in each]
        body = loop(f"l{level}_", starts, body, ends, "%c16")
        ends = [f"%l{level}_#{k}" for k in each]
    return function([f"%first = tt.addptr %xs, %i : {PTR}, {I32}", *body])


def loops(count):
    """Loops of 1,000 trips one after another, each with an offset that grows."""
    body = ["%trips = arith.constant 1000 : i32", f"%step = arith.constant dense<1024> : {I32}"]
    for k in range(count):
        body += [
            f"%l{k} = scf.for %t{k} = %c0 to %trips step %c1 iter_args(%j{k} = %i) "
            f"-> ({I32}) : i32 {{",
            f"%at{k} = arith.addi %j{k}, %ns : {I32}",
            *load(k, f"%at{k}"),
            f"%next{k} = arith.addi %j{k}, %step : {I32}",
            f"scf.yield %next{k} : {I32}",
            "}",
        ]
    return function(body)


def arguments(count):
    """Each load has its own pointer and its own offset."""
    body, parameters = [], []
    for k in range(count):
        parameters += [f"%x{k}: !tt.ptr<f32>", f"%n{k}: i32"]
        body += [
            f"%xs{k} = tt.splat %x{k} : !tt.ptr<f32> -> {PTR}",
            f"%ns{k} = tt.splat %n{k} : i32 -> {I32}",
            f"%j{k} = arith.addi %i, %ns{k} : {I32}",
            *load(k, f"%j{k}", base=f"%xs{k}"),
        ]
    return function(body, parameters)


def layouts(count):
    """Tiles that go through shared memory, no two in the same layout. Only for `as_ttgir`."""
    body = []
    for k in range(count):
        rows, columns = (64 << k % 3, 64 << k // 3 % 3)
        held, lanes = 1 << k // 9 % 4, 1 << k // 36 % 6
        blocked = (
            f"#ttg.blocked<{{sizePerThread = [1, {held}], threadsPerWarp = [{32 // lanes}, "
            f"{lanes}], warpsPerCTA = [4, 1], order = [1, 0]}}>"
        )
        swizzle = f"vec = 1, perPhase = {k + 1}, maxPhase = 1, order = [1, 0]"
        tile = f"tensor<{rows}x{columns}xf16, {blocked}>"
        buffer = (
            f"!ttg.memdesc<{rows}x{columns}xf16, #ttg.swizzled_shared<{{{swizzle}}}>, "
            "#ttg.shared_memory>"
        )
        body += [
            f"%t{k} = arith.constant dense<1.0> : {tile}",
            f"%s{k} = ttg.local_alloc %t{k} : ({tile}) -> {buffer}",
            f"%u{k} = ttg.local_load %s{k} : {buffer} -> {tile}",
            f"%w{k} = ttg.convert_layout %u{k} : {tile} -> {tile.replace('[4, 1]', '[1, 4]')}",
        ]
    return function(body)


def branches(count):
    """Each branch may advance the pointers that the one before it chose."""
    body = [f"%q0 = tt.addptr %xs, %i : {PTR}, {I32}"]
    for k in range(count):
        body += [
            f"%q{k + 1} = scf.if %test -> ({PTR}) {{",
            f"%a{k} = tt.addptr %q{k}, %i : {PTR}, {I32}",
            f"scf.yield %a{k} : {PTR}",
            "} else {",
            f"%b{k} = tt.addptr %q{k}, %ns : {PTR}, {I32}",
            f"scf.yield %b{k} : {PTR}",
            "}",
            f"%v{k} = tt.load %q{k + 1} : {PTR}",
        ]
    return function(body, ["%test: i1"])
