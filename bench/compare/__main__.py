"""Compares ew's speed with its peers'. docs/performance.md has the method."""

import argparse
import dataclasses
import importlib
import itertools
import os
import subprocess
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import report
import results
from cases import SPECIALS, Setting
from contenders import CONTENDERS
from latency import LATENCIES
from levels import LEVELS, Worker
from native import HERE
from results import Result
from rows import ROWS
from suites import SUITES, Suite

ROOT = HERE.parents[1]
PAGE = ROOT / "docs" / "performance.md"
OVERRIDES = ("levels", "threads", "sizes", "data", "contenders")
# Suites that are programs of their own, with their arguments. They only print.
SCRIPTS = {"layouts": ["layouts/layouts.py", "{}/libew.so"], "python": ["python/calls.py"]}
LEGEND = "ratio to the fastest peer, to the fastest accurate one, then ns/element (worst ULP)"


def some_of(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        if unknown := set(text.split(",")) - set(known):
            raise argparse.ArgumentTypeError(f"{unknown.pop()!r} is not one of {', '.join(known)}")
        return text.split(",")

    return parse


def counts(text: str) -> list[int]:
    numbers = [int(word) for word in text.split(",")]
    if min(numbers) < 1:
        raise ValueError(text)
    return numbers


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/run PEERS", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the build of ew to measure")
    parser.add_argument("--save", action="store_true", help="rewrite bench/results and the page")
    lists = parser.add_argument_group("lists, with commas").add_argument
    suites = [*SUITES, *LATENCIES, *SCRIPTS]
    lists("--suites", type=some_of(suites), help=", ".join(suites))
    names = dict.fromkeys([row.group for row in ROWS] + [row.name for row in ROWS])
    lists("--rows", type=some_of(names), help="rows or their groups")
    lists("--types", type=some_of({row.dtype for row in ROWS}))
    lists("--contenders", type=some_of(CONTENDERS), help=", ".join(CONTENDERS))
    lists("--levels", type=some_of(LEVELS), help=", ".join(LEVELS))
    lists("--data", type=some_of(["plain", *SPECIALS]), help=", ".join(SPECIALS))
    lists("--sizes", type=counts, help="in elements")
    lists("--threads", type=counts)
    options = parser.parse_args()
    filtered = any(getattr(options, name) for name in ("rows", "types", *OVERRIDES))
    if options.save and filtered:
        parser.error("--save takes whole suites: leave out the other lists")
    if options.save and "avx512" not in LEVELS and options.suites != ["table"]:
        parser.error("without AVX-512, --save needs --suites table: the page's others use it")
    options.suites = options.suites or (["table"] if filtered else suites)
    return options


def narrowed(suite: Suite, options: argparse.Namespace) -> Suite:
    changes: dict[str, Any] = {k: getattr(options, k) for k in OVERRIDES if getattr(options, k)}
    changes["rows"] = [
        row
        for row in suite.rows
        if (not options.rows or row.name in options.rows or row.group in options.rows)
        and (not options.types or row.dtype in options.types)
    ]
    if not changes["rows"]:
        raise SystemExit("no row of this suite matches --rows and --types")
    return dataclasses.replace(suite, **changes)


def run(suite: Suite, level: str) -> Iterator[Result]:
    for threads in suite.threads:
        with closing(Worker(level, threads)) as worker:
            for size, data in itertools.product(suite.sizes, suite.data):
                # Threads get equal parts, of whole cache lines.
                size += -size % (64 * threads) if threads > 1 else 0
                setting = Setting(level, threads, size, data)
                print(f"\n# {level}, threads={threads}, size={size}, {data} data: {LEGEND}")
                for row in suite.rows:
                    timings = worker.measure(row, setting, suite.contenders_of(row))
                    result = Result(row, setting, timings)
                    print(results.line(result), flush=True)
                    yield result


def publish(parts: dict[str, str], save: bool) -> None:
    print(f"\n{next(iter(parts.values()))}", flush=True)
    if save:
        report.rewrite(PAGE, parts)


def run_level(name: str, suite: Suite, level: str, save: bool) -> list[str]:
    """Returns what was wrong with ew's results."""
    found = list(run(suite, level))
    publish(report.sections(name, found), save)
    if save:
        results.write(ROOT / "bench" / "results" / f"{name}-{level}.csv", found)
    if save and (name, level) == ("table", "avx512"):  # matplotlib is slow to import
        importlib.import_module("chart").draw(PAGE.with_suffix(".svg"), found)
    return [f"{r.row.name} {r.row.dtype}: ew {r.fault}" for r in found if r.fault]


def run_script(words: list[str], build: Path) -> bool:
    command = [sys.executable, *(word.format(build) for word in words)]
    environment = os.environ | {"PYTHONPATH": str(build / "python")}
    return subprocess.call(command, cwd=ROOT / "bench", env=environment) == 0


def main() -> str | None:
    """Returns what was wrong with ew's results, which fails the command."""
    options = parse_arguments()
    os.environ["EW_BENCH_BUILD"] = str(options.build)
    faults = []
    for name in options.suites:
        if name in SCRIPTS:
            if not run_script(SCRIPTS[name], options.build.resolve()):
                faults.append(f"the {name} suite failed")
        elif name in LATENCIES:
            publish({name: LATENCIES[name]()}, options.save)
        else:
            suite = narrowed(SUITES[name], options)
            for level in suite.levels:
                wrong = run_level(name, suite, level, options.save)
                faults += wrong if "ew" in suite.contenders else []
    return "\n".join(dict.fromkeys(faults)) or None


if __name__ == "__main__":
    sys.exit(main())
