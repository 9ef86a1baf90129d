"""`irlens info` on the 200 MB trace, beside `wc -l` and `tritonparse info`."""

from measure import IRLENS, ROOT, big_trace, measure, show, show_ratio, tritonparse_options


def main() -> None:
    parser = tritonparse_options(__doc__)
    peer = parser.parse_args().peer
    trace = big_trace()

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
