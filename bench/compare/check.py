"""Measures a contender's error against the formula evaluated in 80-bit floats."""

import ctypes
from collections.abc import Sequence
from typing import Any

import ml_dtypes
import numpy as np

from cases import DTYPES, Array, Case
from formula import INFIX, LIBM, Dialect, Translation, spell
from native import c_loop, library, pointers
from rows import FLOATS

SAMPLE = 8192
EXACT = "sqrt fma fmod floor ceil trunc round:rint copysign abs:fabs fmin fmax min:fmin max:fmax"
REFERENCE = Dialect(
    INFIX
    | spell("__builtin_{}l", f"{LIBM} {EXACT}")
    | spell("!!__builtin_{}", "isnan isinf isfinite signbit")
    | {name: "{}" if name in FLOATS else "__builtin_truncl({})" for name in DTYPES}
    | {
        "select": "({} ? {} : {})",
        "softplus": "({0} > 1000 ? {0} : __builtin_log1pl(__builtin_expl({0})))",
        "sign": "(({0} > 0) - ({0} < 0))",
        "floor_div": "__builtin_floorl({} / {})",
        "saturating": "{}",  # no row's inputs reach a limit
        "nextafter": "{}",  # the true result counts as 1 ULP off
    },
    literal="({}L)",
    binding="long double {} = {};",
    load="{}[i]",
)


def sample(array: Any) -> Array:
    """Elements from all over a contender's array."""
    picked = array[:: len(array) // SAMPLE | 1]  # an odd step does not beat with the pattern
    exact = picked.double() if hasattr(picked, "double") else picked  # NumPy cannot read torch bf16
    return np.asarray(exact, np.float64)


class Checker:
    def __init__(self, case: Case) -> None:
        code = Translation(case.row, REFERENCE)
        count = len(case.inputs)
        body = [f"long double *{name} = p{i};" for i, name in enumerate(code.inputs)]
        body += code.statements
        body += [f"p{i}[i] = {result};" for i, result in enumerate(code.results, count)]
        arrays = [sample(array).astype(np.longdouble) for array in case.arrays]
        loop = library(c_loop(["long double"] * len(arrays), 1, body), "-lm").loop
        loop(ctypes.c_int64(arrays[0].size), pointers([array.ctypes.data for array in arrays]))

        true = np.concatenate(arrays[count:])
        self.high = true.astype(np.float64)
        self.low = (true - self.high).astype(np.float64)
        self.rounded = self.high.astype(DTYPES[case.row.result]).astype(np.float64)
        self.ulp = np.ones_like(self.high)
        if case.row.result in FLOATS:
            limits = ml_dtypes.finfo(DTYPES[case.row.result])
            magnitude = np.maximum(np.abs(self.high), float(limits.smallest_normal))
            self.ulp = np.ldexp(float(limits.eps), np.frexp(magnitude)[1] - 1)

    def error(self, results: Sequence[Any]) -> float:
        """The worst error in ULP. Raises if the results are not this formula's at all."""
        got = np.concatenate([sample(result) for result in results])
        distance = np.abs(got - self.high - self.low)
        same = (got == self.rounded) | (np.isnan(got) & np.isnan(self.rounded))
        if np.mean(same | (distance <= 0.05 * np.abs(self.high) + 1e-3)) < 0.9:
            raise RuntimeError("more than a tenth of the results are wrong")
        ulps = np.where(same & ~np.isfinite(got), 0, distance / self.ulp)
        return float(np.where(np.isnan(ulps), np.inf, ulps).max())
