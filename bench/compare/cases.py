"""One row under one set of conditions, its arrays, and what a contender makes of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from formula import result_count
from rows import Row

Array = NDArray[Any]

DTYPES: dict[str, np.dtype[Any]] = {
    "bool": np.dtype(bool),
    "bf16": np.dtype(ml_dtypes.bfloat16),
    **{f"f{8 * size}": np.dtype(f"f{size}") for size in (2, 4, 8)},
    **{f"{kind}{8 * size}": np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)},
}
# What replaces one element in a hundred of the first input, given its type's limits.
SPECIALS: dict[str, Callable[[Any], float]] = {
    "nans": lambda limits: float("nan"),
    "subnormals": lambda limits: float(limits.smallest_normal) / 4,
    "huge": lambda limits: float(limits.max) / 3,
}
PATTERN = 65536  # longer inputs repeat
PAGE = 4096
HUGE_PAGE = 2 << 20


@dataclass(frozen=True)
class Setting:
    level: str = "avx512"
    threads: int = 1
    size: int = 65536
    data: str = "plain"


def allocate(dtypes: Sequence[np.dtype[Any]], size: int) -> list[Array]:
    """Arrays that start on page boundaries, side by side so that they share the cache evenly."""
    spans = [-(-size * dtype.itemsize // PAGE) * PAGE for dtype in dtypes]
    block = np.empty(sum(spans) + 2 * HUGE_PAGE, np.uint8)
    start = -block.ctypes.data % HUGE_PAGE
    starts = start + np.cumsum([0, *spans[:-1]])
    return [block[at:][: size * t.itemsize].view(t) for at, t in zip(starts, dtypes, strict=True)]


class Case:
    def __init__(self, row: Row, setting: Setting) -> None:
        self.row = row
        self.level, self.threads, self.size = setting.level, setting.threads, setting.size
        count = len(row.inputs)
        dtypes = [DTYPES[row.dtype]] * count + [DTYPES[row.result]] * result_count(row)
        self.arrays = allocate(dtypes, self.size)
        self.inputs, self.outputs = self.arrays[:count], self.arrays[count:]
        random = np.random.default_rng(1)
        for array, (low, high) in zip(self.inputs, row.inputs.values(), strict=True):
            values = random.uniform(low, high, min(self.size, PATTERN))
            if setting.data != "plain" and array is self.inputs[0]:
                special = SPECIALS[setting.data](ml_dtypes.finfo(array.dtype))
                values[random.random(values.size) < 0.01] = special
            array[:] = np.resize(values.astype(array.dtype), self.size)

    @property
    def carrier(self) -> str:
        """The type that a float row's arithmetic is done in."""
        return "f64" if self.row.dtype == "f64" else "f32"


# Computes a case the given number of times, and returns the last results.
Runner = Callable[[int], Sequence[Any]]


def python_runner(function: Callable[..., Sequence[Any]], *arguments: Any) -> Runner:
    def run(count: int) -> Sequence[Any]:
        for _ in range(count - 1):
            function(*arguments)
        return function(*arguments)

    return run


def define(source: str, **names: Any) -> Any:
    """The function `kernel` of Python source that uses `names`."""
    exec(source, names)
    return names["kernel"]
