"""Measures the page on loopback: startup, interactions, load, worst cases and runners-up.

python -m benchmarks.page [--only SECTION ...] [--seconds 30] [--clients 32] [--repeats 5]
python -m benchmarks.page --screenshot docs/screenshot.png
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import page_browser, page_candidates, page_load
from s2s.cli.options import build_range_validator
from tests.browser import ROOT, start_app

SECTIONS = ("interactions", "links", "burst", "load", "worst-case", "candidates")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--seconds", type=build_range_validator(float, 1, 600), default=30)
    parser.add_argument("--clients", type=build_range_validator(int, 1, 200), default=32)
    parser.add_argument("--repeats", type=build_range_validator(int, 1, 100), default=5)
    parser.add_argument(
        "--sentences",
        type=Path,
        default=ROOT.parent / "shared/data/eval/visitors-dev.tsv",
        metavar="FILE",
        help="a TSV file with English in its first column, for the runners-up",
    )
    parser.add_argument("--screenshot", type=Path, metavar="FILE", help="only save a screenshot")
    options = parser.parse_args()

    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as directory, start_app(Path(directory)) as server:
        if options.screenshot:
            page_browser.save_screenshot(server, options.screenshot)
            return 0
        print(f"Startup: {time.perf_counter() - start:.1f} s")
        page_load.warm_up(server)
        # Each prints its figures, and returns its number of errors and wrong responses.
        measurements = {
            "interactions": lambda: page_browser.measure_interactions(server, options.repeats),
            "links": lambda: page_browser.measure_links(server),
            "burst": lambda: page_load.measure_burst(server),
            "load": lambda: page_load.measure_load(server, options.clients, options.seconds),
            "worst-case": lambda: page_load.measure_worst_cases(server),
            "candidates": lambda: page_candidates.measure_candidates(server, options.sentences),
        }
        error_count = sum(measurements[section]() for section in options.only)
    print(f"Total: {time.perf_counter() - start:.0f} s, {error_count} errors")
    return int(error_count > 0)


if __name__ == "__main__":
    sys.exit(main())
