"""`irlens info` on the 200 MB trace, beside `wc -l` and `tritonparse info`."""

import argparse
import shutil

from measure import IRLENS, ROOT, SHARED, measure, show, show_ratio, unpacked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--peer",
        default=shutil.which("tritonparseoss"),
        help="the tritonparseoss program, which takes minutes",
    )
    peer = parser.parse_args().peer
    trace = unpacked(SHARED / "bench/trace.ndjson.zst", "dedicated_log_triton_trace_user_.ndjson")

    floor = show("wc -l", measure(["wc", "-l", trace]))
    ours = show("irlens info --json", measure([IRLENS, "info", "--json", trace]))
    show_ratio("slower than wc -l", ours, floor)
    if peer:
        theirs = show("tritonparse info", measure([peer, "info", trace], runs=1))
        show_ratio("faster than tritonparse", theirs, ours)
    entry = next(ROOT.glob("examples/cache/*/linear_relu.amdgcn")).parent
    show("irlens info, one cache entry", measure([IRLENS, "info", entry], runs=21))


if __name__ == "__main__":
    main()
