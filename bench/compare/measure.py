"""Times the contenders of one case side by side."""

import importlib
import sys
import time
from dataclasses import dataclass

import numpy as np

from cases import Case, Runner, Setting
from check import Checker
from contenders import CONTENDERS
from formula import Unsupported
from rows import Row

SAMPLE_SECONDS = 400e-6
ROUNDS = 20
# A contender stops early once it has had both this many rounds and this many seconds.
ENOUGH = (8, 0.1)
ENOUGH_FROM_BEHIND = (2, 3e-3)
FAR_BEHIND = 2  # times the best peer's time
THREADS_SETTLE_SECONDS = 3e-3  # lets the last contender's threads stop spinning


@dataclass
class Timing:
    ns: float  # per element
    ulp: float | None


def seconds_per_call(run: Runner, count: int) -> float:
    start = time.perf_counter()
    run(count)
    return (time.perf_counter() - start) / count


def prepare(name: str, case: Case) -> Runner:
    module, function = CONTENDERS[name].split(".")
    runner: Runner = getattr(importlib.import_module(f"contenders.{module}"), function)(case)
    return runner


def race(case: Case, runners: dict[str, Runner], best: dict[str, float]) -> None:
    """Lowers each contender's best time over short turns, so that all meet the same drift."""
    spent = dict.fromkeys(runners, 0.0)
    for round_number in range(ROUNDS):
        peers = [seconds for name, seconds in best.items() if not name.startswith("ew")]
        limit = FAR_BEHIND * min(peers, default=np.inf)
        for name, run in runners.items():
            behind = best[name] > limit and not name.startswith("ew")
            rounds, seconds = ENOUGH_FROM_BEHIND if behind else ENOUGH
            if round_number >= rounds and spent[name] > seconds:
                continue
            if case.threads > 1:
                time.sleep(THREADS_SETTLE_SECONDS)
            if best[name] < 10 * SAMPLE_SECONDS:
                run(1)
            count = max(1, round(SAMPLE_SECONDS / best[name]))
            seconds = seconds_per_call(run, count)
            best[name] = min(best[name], seconds)
            spent[name] += min(seconds, 2 * best[name]) * count  # a stall is not a fair turn


@np.errstate(all="ignore")
def measure(row: Row, setting: Setting, names: list[str]) -> dict[str, Timing]:
    case = Case(row, setting)
    checker = Checker(case)
    runners, best, errors = {}, {}, {}
    for name in names:
        try:
            run = prepare(name, case)
            for output in case.outputs:
                output.view(np.uint8)[:] = 0x7B  # nobody is credited with another's results
            start = time.perf_counter()
            results = run(1)
            seconds = time.perf_counter() - start
            errors[name] = None if name == "bare" else checker.error(results)
            runners[name], best[name] = run, seconds
        except Unsupported:
            continue
        except RuntimeError as error:
            print(f"{row.name} {row.dtype}: {name} is left out: {error}", file=sys.stderr)
    race(case, runners, best)
    return {name: Timing(best[name] * 1e9 / case.size, errors[name]) for name in runners}
