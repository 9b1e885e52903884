"""NumPy, with SciPy for the functions that it lacks."""

from typing import Any

import numpy as np
import scipy

from cases import Case, Runner, define, python_runner
from formula import INFIX, LIBM, Dialect, Translation, spell

UFUNCS = "sqrt abs square reciprocal fmod logaddexp min:minimum max:maximum"
FUNCTIONS = (
    INFIX
    | spell("np.{}", f"{LIBM} {UFUNCS} select:where")
    | spell("scipy.special.{}", "erf erfc ndtr")
)


def eager_runner(
    code: Translation, inputs: list[Any], outputs: list[Any], store: str = "{}", **names: Any
) -> Runner:
    """A last operation that takes `out=` writes to our array. Any other allocates its result."""
    results = code.results
    code.results = [store.format(result) for result in results]
    plain = define(code.python(), **names)
    code.results = [f"{result[:-1]}, out=out{i})" for i, result in enumerate(results)]
    try:
        direct = define(code.python(*(f"out{i}" for i in range(len(outputs)))), **names)
        direct(*inputs, *outputs)
    except (SyntaxError, TypeError):
        return python_runner(plain, *inputs)
    return python_runner(direct, *inputs, *outputs)


def prepare(case: Case) -> Runner:
    code = Translation(case.row, Dialect(FUNCTIONS))
    store = "np.asarray({}, stored)"  # half types get promoted on the way
    names = {"np": np, "scipy": scipy, "stored": case.outputs[0].dtype}
    return eager_runner(code, case.inputs, case.outputs, store, **names)
