"""Which rows meet which contenders under which settings."""

import os
from dataclasses import dataclass

from cases import SPECIALS
from contenders import CONTENDERS
from levels import LEVELS, WIDEST
from rows import ROWS, Row

PAST_CACHE = 1 << 24


def pick(names: str) -> list[Row]:
    rows = {f"{row.name}:{row.dtype}": row for row in ROWS}
    return [rows[name] for name in names.split()]


@dataclass
class Suite:
    """Runs every combination of its lists. The command's filters have the same names."""

    rows: list[Row]
    levels: tuple[str, ...] = (WIDEST,)
    threads: tuple[int, ...] = (1,)
    sizes: tuple[int, ...] = (65536,)
    data: tuple[str, ...] = ("plain",)
    contenders: tuple[str, ...] = tuple(name for name in CONTENDERS if not name.startswith("ew-"))

    def contenders_of(self, row: Row) -> list[str]:
        """A memory-bound row meets the bare loop, and any other the real peers."""
        return [
            name
            for name in self.contenders
            if name.startswith("ew") or (name == "bare") == (row.group == "memory")
        ]


TYPICAL = pick("tanh:f32 softplus:f32 log:f64 gelu:bf16 swiglu:f32 softshrink:f32 sub:i32")
PRONE_TO_CLIFFS = pick(
    "tanh:f32 softplus:f32 exp:f32 log:f32 sin:f32 sin:f64 tan:f32 pow:f32 fmod:f32 hypot:f32 "
    "erf:f32 asinh:f32 gelu:f32 sigmoid:f64 swiglu:f32"
)
SUITES = {
    "table": Suite(ROWS, levels=tuple(LEVELS)),
    "sizes": Suite(
        TYPICAL, sizes=(16, 2048, 16384, 65536, PAST_CACHE), contenders=tuple(CONTENDERS)
    ),
    "threads": Suite(
        TYPICAL,
        threads=(len(os.sched_getaffinity(0)),),
        sizes=(65536, 1 << 20, PAST_CACHE),
        contenders=tuple(CONTENDERS),
    ),
    "cliffs": Suite(PRONE_TO_CLIFFS, data=("plain", *SPECIALS)),
}
