"""One layout query as a whole process, beside asking Triton from Python."""

import argparse
import subprocess

from measure import IRLENS, measure, show, show_ratio

BLOCKED = (
    "#ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], "
    "order = [1, 0]}>"
)
MMA = "#ttg.nvidia_mma<{versionMajor = 2, warpsPerCTA = [2, 2], instrShape = [16, 8]}>"
PLAIN = "#ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>"

# The least that Triton 3.6 or later needs to print BLOCKED. It does not import torch.
ASK_TRITON = """
import sys
from triton._C.libtriton import gluon_ir, ir, linear_layout
from triton.experimental.gluon.language import BlockedLayout
shape = [int(sys.argv[1])] * 2
context = ir.context()
ir.load_dialects(context)
builder = gluon_ir.GluonOpBuilder(context)
layout = BlockedLayout([1, 8], [4, 8], [4, 1], [1, 0])._to_ir(builder)
found = builder.to_linear_layout(layout, shape)
bases = [("register", found.reg_bases), ("lane", found.lane_bases), ("warp", found.warp_bases),
         ("block", found.block_bases)]
linear = linear_layout.LinearLayout.from_bases(bases, ["dim0", "dim1"], shape)
sys.stdout.write(linear.get_distributed_view(False))
"""


def query(layout: str, size: int, *options: str) -> list[str]:
    return [str(IRLENS), "layout", "-l", layout, "-t", f"tensor<{size}x{size}xf16>", *options]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a Python that has Triton 3.6 or later")
    peer = parser.parse_args().peer

    show("an empty process", measure(["true"], runs=51))
    for size in (16, 256):
        command = query(BLOCKED, size)
        ours = show(f"print {size} x {size}", measure(command, runs=51))
        if not peer:
            continue
        asking = [peer, "-c", ASK_TRITON, str(size)]
        if not subprocess.check_output(command).endswith(subprocess.check_output(asking)):
            raise SystemExit("Triton prints something else")
        show_ratio("faster than Triton", show("the same from Python", measure(asking)), ours)
    for job, command, status in (
        ("bases as JSON", query(MMA, 128, "--json"), 0),
        ("bank conflicts, with the search", query(MMA, 128, "--shared", PLAIN), 0),
        ("a conversion", query(MMA, 128, "--to", BLOCKED, "--target", "sm90"), 0),
        ("refusing 65536 x 65536", query(MMA, 65536), 1),
    ):
        show(job, measure(command, runs=51, statuses=(status,)))


if __name__ == "__main__":
    main()
