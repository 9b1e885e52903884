"""numexpr, compiled once, with one expression for each result."""

import re

import numexpr
import numpy as np

from cases import Array, Case, Runner, python_runner
from formula import INFIX, Dialect, Translation, Unsupported, spell

FUNCTIONS = (
    INFIX
    | spell("{}", "exp expm1 log log2 log10 log1p sin cos tan sinh cosh tanh sqrt abs fmod hypot")
    | {name: f"arc{name[1:]}({{all}})" for name in "asin acos atan atan2 asinh acosh atanh".split()}
    | spell("{}", "select:where min:minimum max:maximum")
    | {"pow": "({} ** {})"}
)
OPTIONS = {"casting": "same_kind", "ex_uses_vml": False}


def prepare(case: Case) -> Runner:
    if case.row.dtype != case.carrier:
        raise Unsupported(case.row.dtype)
    code = Translation(case.row, Dialect(FUNCTIONS, literal="[{}]", binding=None))
    values = dict(zip(code.inputs, case.inputs, strict=True))

    def constant(match: re.Match[str]) -> str:  # a literal would make the arithmetic f64
        name = f"c{len(values)}"
        values[name] = np.array(float(match[1]), case.inputs[0].dtype)
        return name

    programs = []
    for result, output in zip(code.results, case.outputs, strict=True):
        text = re.sub(r"\[(.*?)\]", constant, result)
        used = [name for name in values if re.search(rf"\b{name}\b", text)]
        signature = [(name, numexpr.necompiler.getType(values[name])) for name in used]
        programs.append((numexpr.NumExpr(text, signature), [values[name] for name in used], output))

    def call() -> list[Array]:
        return [run(*arrays, out=out, **OPTIONS) for run, arrays, out in programs]

    return python_runner(call)
