"""Numba: a plain loop with fastmath, as a C callback."""

import ctypes
import importlib
import sys

from cases import DTYPES, Case, Runner
from formula import INFIX, LIBM, Dialect, Translation, Unsupported, spell
from native import CACHE, cached, loop_runner

FUNCTIONS = (
    INFIX
    | spell("np.{}", f"{LIBM} sqrt fmod pow:power")
    | spell("math.{}", "erf erfc asin acos atan atan2 asinh acosh atanh")
    | spell("{}", "abs min max")
    | {"select": "({1} if {0} else {2})"}
)
MODULE = """import math, numba, numpy as np
real = np.{dtype}
@numba.cfunc("intc(int64, CPointer(voidptr))", fastmath=True, error_model="numpy", cache=True)
def loop(n, table):  # {level}
    {arrays}
    for i in range(n):
        {body}
    return 0
"""

sys.path.append(str(CACHE))


def prepare(case: Case) -> Runner:
    if case.row.dtype != case.carrier:
        raise Unsupported(case.row.dtype)
    code = Translation(case.row, Dialect(FUNCTIONS, "real({})", load="{}[i]"))
    outputs = [f"out{i}" for i in range(len(code.results))]
    names = code.inputs + outputs
    stores = [f"{name}[i] = {result}" for name, result in zip(outputs, code.results, strict=True)]
    source = MODULE.format(
        dtype=DTYPES[case.row.dtype],
        level=case.level,
        arrays="; ".join(f"{a} = numba.carray(table[{i}], n, real)" for i, a in enumerate(names)),
        body="; ".join(code.statements + stores),
    )
    path = cached(source, ".py", lambda draft: draft.write_text(source))
    importlib.invalidate_caches()
    return loop_runner(case, ctypes.c_void_p(importlib.import_module(path.stem).loop.address))
