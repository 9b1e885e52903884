"""Compares ew's speed with its peers'. docs/performance.md has the method."""

import argparse
import itertools
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import results
from cases import SPECIALS, Setting
from contenders import CONTENDERS
from levels import LEVELS, environment
from measure import measure
from native import HERE
from results import Result
from rows import ROWS


def words(text: str) -> list[str]:
    return text.split(",")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, default=HERE.parents[1] / "build", help="the folder ew is built in")
    add("--rows", type=words, help="rows or groups")
    add("--types", type=words)
    add("--peers", type=words, default=[c for c in CONTENDERS if not c.startswith("ew-")])
    add("--levels", type=words, default=list(LEVELS))
    add("--sizes", type=words, default=["65536"])
    add("--threads", type=words, default=["1"])
    add("--data", type=words, default=["plain"], help=", ".join(SPECIALS))
    add("--output", type=Path)
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    rows = [r for r in ROWS if not options.rows or {r.name, r.group} & set(options.rows)]
    rows = [r for r in rows if not options.types or r.dtype in options.types]
    os.environ["EW_BENCH_BUILD"] = str(options.build)
    base, cpus, found = dict(os.environ), sorted(os.sched_getaffinity(0)), []
    for level, threads in itertools.product(options.levels, map(int, options.threads)):
        os.environ.clear()
        os.environ.update(base | environment(level, threads))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), os.sched_setaffinity, (0, cpus[-threads:])) as worker:
            for size, data in itertools.product(options.sizes, options.data):
                setting = Setting(level, threads, int(size), data)
                print(f"# {setting}: vs fastest, vs fastest within the bound, then ns/element (worst ULP)")
                for row in rows:
                    names = [n for n in options.peers if n.startswith("ew") or (n == "bare") == (row.group == "memory")]
                    found.append(Result(row, setting, worker.submit(measure, row, setting, names).result()))
                    print(results.line(found[-1]), flush=True)
    if options.output:
        results.write(options.output, found)


if __name__ == "__main__":
    main()
