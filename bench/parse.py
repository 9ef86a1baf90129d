"""`irlens parse` on the 200 MB trace, beside `tritonparse parse`."""

import shutil
from itertools import islice

from measure import IRLENS, WORK, big_trace, measure, show, show_ratio, tritonparse_options


def main() -> None:
    parser = tritonparse_options(__doc__)
    parser.add_argument("--every", type=int, default=1, help="keep only every Nth kernel")
    options = parser.parse_args()
    trace = big_trace()
    if options.every > 1:
        part = WORK / "dedicated_log_triton_trace_part_.ndjson"
        with trace.open("rb") as lines, part.open("wb") as kept:
            kept.writelines(islice(lines, 0, None, options.every))
        trace = part

    out = WORK / "parsed"
    arguments = ["parse", str(trace), "--out", str(out), "--overwrite"]
    ours = show("irlens parse", measure([IRLENS, *arguments], runs=3))
    if options.peer:
        theirs = show("tritonparse parse", measure([options.peer, *arguments], runs=1))
        show_ratio("faster than tritonparse", theirs, ours)
    shutil.rmtree(out)


if __name__ == "__main__":
    main()
