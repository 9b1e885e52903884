"""Compiles C into cached libraries, and repeats native calls without Python between them."""

import ctypes
import functools
import hashlib
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from cases import Array, Case, Runner

PEERS = Path(sys.prefix)
CACHE = PEERS / "var" / "cache" / "ew-bench"
HERE = Path(__file__).parent
MARCH = {"avx512": "-march=native -mprefer-vector-width=512", "avx2": "-march=x86-64-v3"}
C_TYPES: dict[type, str] = {
    ctypes.c_int: "int",
    ctypes.c_int64: "int64_t",
    ctypes.c_float: "float",
    ctypes.c_double: "double",
}


def cached(key: str, suffix: str, make: Callable[[Path], object]) -> Path:
    """The file that `make` writes, which is made once for each key."""
    path = CACHE / f"k{hashlib.sha256(key.encode()).hexdigest()[:24]}{suffix}"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        draft = path.with_stem(f"{path.stem}_{os.getpid()}")
        make(draft)
        draft.rename(path)
    return path


@functools.cache
def library(source: str, *flags: str) -> ctypes.CDLL:
    command = ["clang-19", "-O3", "-mtune=native", "-fno-math-errno", "-ffp-contract=fast"]
    command += ["-shared", "-fPIC", "-fno-plt", f"-I{PEERS}/include", f"-L{PEERS}/lib"]
    command += [f"-Wl,-rpath,{PEERS}/lib", *flags, "-xc", "-"]

    def build(path: Path) -> None:
        subprocess.run([*command, "-o", path], input=source, text=True, check=True)

    return ctypes.CDLL(str(cached(source + " ".join(command), ".so", build)))


def native_runner(function: Any, arguments: Sequence[Any], results: Sequence[Array]) -> Runner:
    """Repeats a C function that returns 0 on success. The arguments are ctypes values."""
    types = [C_TYPES.get(type(argument), "void *") for argument in arguments]
    names = [f"a{i}" for i in range(len(types))]
    declared = ", ".join(f"{t} {name}" for t, name in zip(types, names, strict=True))
    repeat = library(f"""#include <stdint.h>
        int repeat(int count, int (*function)({declared}), {declared}) {{
            int status = 0;
            while (count--) status |= function({", ".join(names)});
            return status;
        }}""").repeat

    def run(count: int) -> Sequence[Array]:
        if status := repeat(count, function, *arguments):
            raise RuntimeError(f"the call returned {status}")
        return results

    return run


def pointers(addresses: Sequence[int]) -> Any:
    return (ctypes.c_void_p * len(addresses))(*addresses)


def parts(case: Case) -> list[list[int]]:
    """For each thread, the address of its equal part of each array."""
    return [
        [array.ctypes.data + array.nbytes // case.threads * thread for array in case.arrays]
        for thread in range(case.threads)
    ]


def loop_runner(case: Case, loop: Any, tables: list[list[int]] | None = None) -> Runner:
    """Runs `int loop(int64_t n, void **table)` on each thread. A table is by default its arrays."""
    tables = tables or parts(case)
    arguments = [ctypes.c_int64(case.size // case.threads), pointers(sum(tables, []))]
    if case.threads == 1:
        return native_runner(loop, arguments, case.outputs)
    split = library((HERE / "split.c").read_text(), "-fopenmp").split
    shape = [ctypes.c_int(len(tables[0])), ctypes.c_int(case.threads)]
    return native_runner(split, [loop, *arguments, *shape], case.outputs)


def c_loop(types: Sequence[str], lanes: int, body: Sequence[str]) -> str:
    """The source of such a loop, whose body sees the index i and the arrays p0, p1, ..."""
    arrays = "".join(f"{t} *restrict p{i} = table[{i}]; " for i, t in enumerate(types))
    return f"""#include <stdint.h>
        int loop(int64_t n, void **table) {{
            {arrays}
            for (int64_t i = 0; i < n; i += {lanes}) {{ {" ".join(body)} }}
            return 0;
        }}"""
