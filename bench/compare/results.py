"""Measured cases: their ratios, their printed form and their file."""

import csv
import math
from dataclasses import asdict, dataclass
from pathlib import Path

from cases import Setting
from contenders import CONTENDERS
from measure import Timing
from rows import Row

BOUNDS = {"tanh": 2, "elementary": 2, "divider": 0.501, "headline": 4, "activation": 4}


@dataclass
class Result:
    row: Row
    setting: Setting
    timings: dict[str, Timing]

    @property
    def ours(self) -> Timing | None:
        return self.timings.get("ew") or self.timings.get("ew-tensor")

    @property
    def bound(self) -> float:
        """ew's promise for the row. A formula has none, so a peer may have twice ew's error."""
        if self.row.group in BOUNDS:
            half = self.row.dtype in ("f16", "bf16")
            return 1 if half else BOUNDS.get(self.row.name, BOUNDS[self.row.group])
        return 2 * (self.ours.ulp or 0) if self.ours else math.inf

    @property
    def fault(self) -> str | None:
        """What is wrong with ew's own result."""
        if not self.ours:
            return "has no result"
        if self.row.group in BOUNDS and (self.ours.ulp or 0) > self.bound:
            return "is outside its error bound"
        return None

    def peers(self, accurate: bool = False) -> list[str]:
        """Fastest first. With `accurate`, only those within the bound."""
        names = [
            name
            for name, timing in self.timings.items()
            if not name.startswith("ew") and not (accurate and (timing.ulp or 0) > self.bound)
        ]
        return sorted(names, key=lambda name: self.timings[name].ns)

    def ratio(self, accurate: bool = False) -> float | None:
        """How many times as fast ew is as the fastest peer."""
        peers = self.peers(accurate)
        return self.timings[peers[0]].ns / self.ours.ns if peers and self.ours else None


def show_ratio(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.2f}x"


def show_ulp(ulp: float | None) -> str:
    return "-" if ulp is None else f"{ulp:.2f}" if ulp < 10 else f"{ulp:.3g}"


def line(result: Result) -> str:
    ours = [name for name in result.timings if name.startswith("ew")]
    cells = [
        f"{name} {result.timings[name].ns:.3f} ({show_ulp(result.timings[name].ulp)})"
        for name in ours + result.peers()
    ]
    ratios = f"{show_ratio(result.ratio()):>6} {show_ratio(result.ratio(accurate=True)):>6}"
    return f"{result.row.name:<14} {result.row.dtype:<4} {ratios}  {'  '.join(cells)}"


def write(path: Path, results: list[Result]) -> None:
    """One line for each case, with each contender's ns/element and worst ULP."""
    names = [name for name in CONTENDERS if any(name in result.timings for result in results)]
    columns = [f"{name} {unit}" for name in names for unit in ("ns", "ulp")]
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="") as file:
        head = ["row", "type", *asdict(Setting()), *columns]
        table = csv.DictWriter(file, head, lineterminator="\n")
        table.writeheader()
        for result in results:
            cells = {"row": result.row.name, "type": result.row.dtype, **asdict(result.setting)}
            for name, timing in result.timings.items():
                cells[f"{name} ns"] = f"{timing.ns:.3g}"
                cells[f"{name} ulp"] = "" if timing.ulp is None else f"{timing.ulp:.3g}"
            table.writerow(cells)
