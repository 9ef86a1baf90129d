"""`irlens explain` on one cache entry, and on a 200 MB trace against `wc -l`."""

from measure import IRLENS, ROOT, SHARED, measure, show, show_ratio, unpacked


def main() -> None:
    entries = sorted((ROOT / "examples" / "cache").iterdir())
    largest = max(entries, key=lambda entry: sum(file.stat().st_size for file in entry.iterdir()))
    show("explain, the largest example entry", measure([IRLENS, "explain", largest], runs=21))

    trace = unpacked(SHARED / "bench" / "trace.ndjson.zst")
    counting = show("wc -l, the trace", measure(["wc", "-l", trace]))
    explaining = show("explain --json, the trace", measure([IRLENS, "explain", trace, "--json"]))
    show_ratio("explain against wc -l (goal: under 60)", explaining, counting)


if __name__ == "__main__":
    main()
