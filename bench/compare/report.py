"""Sums results up as Markdown tables, and puts them into the performance page."""

import os
import platform
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean

from native import PEERS
from results import Result, show_ratio, show_ulp
from rows import FLOATS

FULL, HALF = ("f32", "f64"), ("f16", "bf16")


@dataclass
class Goal:
    label: str
    groups: str
    types: tuple[str, ...] | None = None
    mean: float | None = None
    least: float | None = None
    level: str = "avx512"

    def results(self, results: Iterable[Result]) -> list[Result]:
        return [
            result
            for result in results
            if result.setting.level == self.level
            and result.row.group in self.groups.split()
            and result.row.dtype in (self.types or [result.row.dtype])
            and result.ratio()
        ]


GOALS = [
    Goal("tanh, softplus: f32", "headline", ("f32",), 2, 2),
    Goal("tanh, softplus: other types", "headline", ("f64", *HALF), 2, 1.3),
    Goal("Fused formulas", "fused", None, 2, 1.3),
    Goal("Fused formulas, held out", "held-out", None, 2, 1.3),
    Goal("Activations", "activation", None, 1.5, 1),
    Goal("Elementary: f32, f64", "elementary", FULL, 1.5, 1),
    Goal("Elementary: f16, bf16", "elementary", HALF),
    Goal("Division, square root", "divider"),
    Goal("Memory-bound, to a bare loop", "memory", None, 0.9, 0.85),
    Goal(
        "AVX2: compute-bound", "headline fused held-out activation elementary", None, 1.3, 1, "avx2"
    ),
    Goal("AVX2: memory-bound", "memory", level="avx2"),
]


def markdown(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [head, ["---"] * len(head), *rows])


def ratios(results: Iterable[Result], accurate: bool = False) -> list[float]:
    return [ratio for result in results if (ratio := result.ratio(accurate))]


def summary(results: list[Result]) -> str:
    table = []
    for goal in GOALS:
        if not (found := goal.results(results)):
            continue
        worst = min(found, key=lambda result: result.ratio() or 0)
        accurate = ratios(found, accurate=True)
        short = sum(ratio < goal.least for ratio in ratios(found)) if goal.least else None
        table.append(
            [
                goal.label,
                show_ratio(geometric_mean(ratios(found))),
                f"{goal.mean}x" if goal.mean else "-",
                show_ratio(geometric_mean(accurate) if accurate else None),
                f"{show_ratio(worst.ratio())} {worst.row.name} {worst.row.dtype}",
                f"{short} of {len(found)} below {goal.least}x" if goal.least else "-",
            ]
        )
    head = [
        "Rows",
        "Geometric mean",
        "Goal",
        "To accurate peers",
        "Worst row",
        "Short of the floor",
    ]
    return markdown(head, table)


def marked(result: Result) -> str:
    """The ratio, in bold for a loss."""
    ratio = result.ratio()
    floor = 0.85 if result.row.group == "memory" else 1
    return f"**{show_ratio(ratio)}**" if ratio and ratio < floor else show_ratio(ratio)


def versus(result: Result) -> str:
    if not result.ours or not result.peers():
        return "-"
    return f"{result.ours.ns:.3g}, {marked(result)} {result.peers()[0]}"


def with_error(result: Result) -> str:
    """Adds the fastest peer's error where that is past the bound."""
    peers = result.peers()
    if not peers or peers[:1] == result.peers(accurate=True)[:1]:
        return versus(result)
    return f"{versus(result)} ({show_ulp(result.timings[peers[0]].ulp)})"


def grid(
    results: Iterable[Result],
    column: Callable[[Result], str],
    cell: Callable[[Result], str],
    row: Callable[[Result], str] = lambda result: f"{result.row.name} {result.row.dtype}",
) -> str:
    cells = {(row(result), column(result)): cell(result) for result in results}
    rows, columns = (list(dict.fromkeys(key[axis] for key in cells)) for axis in (0, 1))
    return markdown(["", *columns], ([r, *(cells.get((r, c), "") for c in columns)] for r in rows))


def by_type(results: list[Result]) -> str:
    found = [result for result in results if result.row.group != "memory"]
    return grid(found, lambda r: r.row.dtype, with_error, lambda r: r.row.name)


def memory(results: list[Result]) -> str:
    cells: dict[str, list[str]] = {}
    for result in results:
        if result.row.group == "memory":
            name = result.row.name + " (integers)" * (
                result.row.is_call and result.row.dtype not in FLOATS
            )
            cells.setdefault(name, []).append(f"{result.row.dtype} {marked(result)}")
    return markdown(["", "To the bare loop"], ([name, ", ".join(c)] for name, c in cells.items()))


def calls(result: Result) -> str:
    timings = [result.timings.get(name) for name in ("ew", "ew-aot", "ew-tensor")]
    return " / ".join(f"{timing.ns:.3f}" if timing else "-" for timing in timings)


def setup() -> str:
    cpu = dict(re.findall(r"(?m)^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text()))
    packages = "numpy scipy torch jax numba numexpr halide openvino".split()
    versions = {name: version(name) for name in packages} | {"glibc": platform.libc_ver()[1]}
    for name in ("onednn", "sleef"):
        versions[name] = next(PEERS.glob(f"conda-meta/{name}-[0-9]*")).name.split("-")[1]
    return (
        f"CPU: {cpu['model name']} (family {cpu['cpu family']}, model {cpu['model']}), "
        f"{len(os.sched_getaffinity(0))} cores.\n"
        f"Peers: {', '.join(f'{name} {number}' for name, number in versions.items())}."
    )


def sections(suite: str, results: list[Result]) -> dict[str, str]:
    """The page's generated parts, from a suite at one level. The first is printed too."""

    def size(result: Result) -> str:
        return f"{result.setting.size:,}"

    match suite:
        case "table":
            level = results[0].setting.level
            return {
                f"{level} summary": f"{summary(results)}\n\n{setup()}",
                f"{level} rows": by_type(results),
                f"{level} memory": memory(results),
            }
        case "sizes":
            return {suite: grid(results, size, versus), "calls": grid(results, size, calls)}
        case "threads":
            return {suite: grid(results, size, versus)}
    return {suite: grid(results, lambda result: result.setting.data, versus)}


def rewrite(page: Path, parts: dict[str, str]) -> None:
    text = page.read_text()
    for name, part in parts.items():
        start, end = f"<!-- generated: {name} -->", "<!-- end -->"
        text, count = re.subn(f"{start}.*?{end}", f"{start}\n\n{part}\n\n{end}", text, flags=re.S)
        if count != 1:
            raise SystemExit(f"{page} needs one `{start}`, with `{end}` after it")
    page.write_text(text)
