"""Compiles a kernel or an expression for the types of a call, and keeps the code."""

import functools
import re
from typing import Any, NamedTuple

import numpy as np

from . import _core

CACHE_SIZE = 256
SPELLED_OUT = {"i": "int", "u": "uint", "f": "float", "bf": "bfloat"}
CODES = {
    re.sub(r"^[a-z]+(?=\d)", lambda kind: SPELLED_OUT[kind[0]], name): code
    for code, name in enumerate(_core.DTYPES)
    if code
}


class Argument(NamedTuple):
    name: str
    role: str  # "input", "param" or "output"
    variable: str | None
    default: str | None
    code: int  # of its type, or 0 where that is not fixed


class Definition(NamedTuple):
    module: object
    name: str
    declaration: str
    doc: str
    arguments: list[Argument]  # inputs and params
    outputs: list[Argument]


def definitions(module: object) -> list[Definition]:
    found = []
    for name, declaration, doc, rows in _core.signatures(module):
        arguments = [Argument(*row) for row in rows if row[1] != "output"]
        outputs = [Argument(*row) for row in rows[len(arguments) :]]
        found.append(Definition(module, name, declaration, doc, arguments, outputs))
    return found


def code_of(dtype: Any) -> int:
    """The code for a dtype of NumPy or torch, or a name that they or ew have for one."""
    if isinstance(dtype, str) and dtype in ("i8", "u8"):
        long = SPELLED_OUT[dtype[0]]
        raise TypeError(
            f"dtype '{dtype}' has 8 bits in ew and 64 in NumPy; write '{long}8' or '{long}64'"
        )
    if isinstance(dtype, str) and dtype in _core.DTYPES[1:]:
        return _core.DTYPES.index(dtype)
    name = str(dtype).removeprefix("torch.")
    if name not in CODES:
        name = str(np.dtype(dtype))
    if name not in CODES:
        raise TypeError(f"ew has no dtype {name}; it has {', '.join(CODES)}, in native byte order")
    return CODES[name]


@functools.lru_cache(CACHE_SIZE, typed=True)
def specialise(
    target: _core.Kernel | str, names: tuple[str, ...], codes: bytes, dtype: Any
) -> object:
    """The code for a call. `codes` has the arguments' and then, if it was given, those of `out`."""
    operands = tuple((name, code) for name, code in zip(names, codes, strict=False) if code)
    if isinstance(target, str):
        [kernel] = definitions(_core.parse_expression(target, operands))
    else:
        kernel = target._definition
    outs = codes[len(names) :] or bytes(len(kernel.outputs))
    if len(outs) != len(kernel.outputs):
        raise ValueError(
            f"'{kernel.name}' has {len(kernel.outputs)} result(s), and out has {len(outs)}; "
            "pass a tuple with an array or None for each"
        )

    def build(outs: bytes, types: str | None) -> object:
        stored = [(out.name, code) for out, code in zip(kernel.outputs, outs, strict=True) if code]
        try:
            return _core.compile(kernel.module, kernel.name, (*operands, *stored), types)
        except SyntaxError as error:
            if option := re.search("unknown name '(out|dtype|shape)'", error.msg):
                error.add_note(f"evaluate keeps the keyword {option[1]}= for itself; rename it")
            raise

    if dtype is None or (isinstance(dtype, str) and "=" in dtype):
        return build(outs, dtype)

    # As in NumPy, dtype is the type to compute in. Where the operands do not widen to it, or the
    # results' type is no variable, they are computed as usual and then converted.
    code = code_of(dtype)
    name = _core.DTYPES[code]
    variables = sorted({out.variable for out in kernel.outputs if out.variable})
    wanted = [code if out.variable or not variables else 0 for out in kernel.outputs]
    conflicts = any(out and want and out != want for out, want in zip(outs, wanted, strict=True))
    if variables:
        try:
            return build(outs, ",".join(f"{variable}={name}" for variable in variables))
        except TypeError:
            if conflicts:
                raise
    if conflicts:
        raise TypeError(f"dtype is {name}, but out has another type; leave dtype out")
    return build(bytes(out or want for out, want in zip(outs, wanted, strict=True)), name)


def cache_info() -> functools._CacheInfo:
    """Counts for the cache of compiled code. Each of its `misses` is one compile."""
    return specialise.cache_info()
