"""ew itself through libew: the flat call, the tensor call, and an object built ahead of time."""

import ctypes
import functools
import os
import weakref
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from cases import Case, Runner
from formula import Unsupported, result_count
from native import cached, library, native_runner
from rows import Row

PARAM = 1  # EW_PARAM


def struct(**fields: Any) -> Any:
    return type("Struct", (Structure,), {"_fields_": list(fields.items())})


# These mirror <ew/ew.h>.
Error = struct(status=c_int, line=c_int, column=c_int, index=c_int64, message=ctypes.c_char * 1024)
View = struct(data=c_void_p, dtype=c_int, rank=c_int, shape=POINTER(c_int64), strides=c_void_p)
Argument = struct(
    name=c_char_p, role=c_int, dtype=c_int, variable=c_int, text=c_char_p, default=c_void_p
)
Signature = struct(
    names=c_char_p * 3,
    variables=c_void_p,
    arguments=POINTER(Argument),
    variable_count=c_int,
    argument_count=c_int,
)
CompileOptions = struct(
    types=c_char_p, operands=c_void_p, count=c_int, promote=ctypes.c_bool, target=c_char_p
)
CallOptions = struct(threads=c_int, parallel_for=c_void_p, context=c_void_p)
BuildItem = struct(module=c_void_p, name=c_char_p, types=c_char_p)
Buffer = struct(data=c_void_p, size=c_size_t)


def built(name: str) -> Path:
    """A file of the build that is being measured."""
    path = Path(os.environ["EW_BENCH_BUILD"], name).resolve()
    if not path.is_file():
        raise SystemExit(f"{path} is missing: build it, or give another --build")
    return path


@functools.cache
def libew() -> ctypes.CDLL:
    ew = ctypes.CDLL(str(built("libew.so")))
    ew.ew_kernel_function.restype = c_void_p
    ew.ew_kernel_signature.restype = POINTER(Signature)
    return ew


def succeed(function: Any, *arguments: Any) -> None:
    error = Error()
    if function(*arguments, byref(error)):
        raise RuntimeError(error.message.decode())


def source(row: Row) -> str:
    *assignments, results = row.formula.split(";")
    inputs = ", ".join(f"{name}: {row.dtype}" for name in row.inputs)
    outputs = ", ".join(f"out{i}: {row.result}" for i in range(result_count(row)))
    lets = "".join(f"let {assignment}; " for assignment in assignments)
    return f"kernel row({inputs}) -> ({outputs}) {{ {lets}return {results} }}"


class Kernel:
    def __init__(self, row: Row) -> None:
        ew = libew()
        self.module, self.handle = c_void_p(), c_void_p()
        self.name, self.types = row.name.encode(), row.dtype.encode()
        if not row.is_call:
            text = source(row).encode()
            succeed(ew.ew_parse, self.name, text, c_size_t(len(text)), byref(self.module))
            weakref.finalize(self, ew.ew_module_free, self.module)
            self.name, self.types = b"row", b""
        options = CompileOptions(self.types or None)
        succeed(ew.ew_compile, self.module, self.name, byref(options), byref(self.handle))
        signature = ew.ew_kernel_signature(self.handle).contents
        self.arguments = signature.arguments[: signature.argument_count]

    def flat_runner(self, case: Case, function: Any) -> Runner:
        if case.threads > 1:
            raise Unsupported("a flat call stays on its thread")
        param = ctypes.c_double if case.carrier == "f64" else ctypes.c_float
        arrays = (c_void_p(array.ctypes.data) for array in case.arrays)
        values = [
            param.from_address(argument.default) if argument.role == PARAM else next(arrays)
            for argument in self.arguments
        ]
        return native_runner(function, [c_int64(case.size), *values], case.outputs)


def flat(case: Case) -> Runner:
    kernel = Kernel(case.row)
    return kernel.flat_runner(case, c_void_p(libew().ew_kernel_function(kernel.handle)))


def tensor(case: Case) -> Runner:
    kernel = Kernel(case.row)
    shape = (c_int64 * 1)(case.size)
    arrays = (array.ctypes.data for array in case.arrays)
    views = [
        View(None, a.dtype) if a.role == PARAM else View(next(arrays), a.dtype, 1, shape)
        for a in kernel.arguments
    ]
    arguments = [kernel.handle, (View * len(views))(*views), c_int(len(views))]
    arguments += [byref(CallOptions(case.threads)), None]
    return native_runner(libew().ew_call, arguments, case.outputs)


def ahead_of_time(case: Case) -> Runner:
    kernel = Kernel(case.row)
    item, code, header = (
        BuildItem(kernel.module, kernel.name, kernel.types or None),
        Buffer(),
        Buffer(),
    )
    target = None if case.level == "avx512" else b"x86-64-v3"
    succeed(libew().ew_build, byref(item), 1, b"aot_", target, byref(code), byref(header))
    data = ctypes.string_at(code.data, code.size)
    path = cached(data.hex(), ".o", lambda draft: draft.write_bytes(data))
    symbol = b"_".join(filter(None, [b"aot", kernel.name, kernel.types])).decode()
    linked = library(f"int {symbol}(); void *entry = {symbol};", str(path))
    return kernel.flat_runner(case, c_void_p.in_dll(linked, "entry"))
