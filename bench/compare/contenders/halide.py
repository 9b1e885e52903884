"""Halide: a vectorised pipeline, compiled ahead of time with no assertions."""

import contextlib
import io
from importlib.metadata import version
from pathlib import Path

import halide as hl

from cases import Case, Runner, define
from contenders.loops import lanes
from formula import INFIX, LIBM, Dialect, Translation, spell
from native import cached, library, loop_runner

TYPES = {"f16": hl.Float(16), "bf16": hl.BFloat(16), "f32": hl.Float(32), "f64": hl.Float(64)}
TARGETS = {"avx512": "host", "avx2": "x86-64-linux-sse41-avx-f16c-fma-avx2"}
FUNCTIONS = INFIX | spell("hl.{}", f"{LIBM} sqrt abs min max select")
for missing in "exp2 expm1 log2 log10 log1p erfc cbrt".split():
    del FUNCTIONS[missing]

CALLER = """#include <HalideRuntime.h>
    int pipeline_argv(void **);
    int loop(int64_t n, void **table) {{
        halide_dimension_t dimension = {{0, n, 1}};
        struct halide_buffer_t buffers[{count}];
        void *arguments[{count}];
        for (int i = 0; i < {count}; i++) {{
            buffers[i] = (struct halide_buffer_t){{.host = table[i], .dim = &dimension}};
            arguments[i] = &buffers[i];
        }}
        return pipeline_argv(arguments);
    }}"""


def prepare(case: Case) -> Runner:
    # Halide has erf in f32 alone.
    functions = {k: v for k, v in FUNCTIONS.items() if k != "erf" or case.carrier == "f32"}
    load, store = "hl.cast(carrier, {})", "hl.cast(stored, {})"
    source = Translation(
        case.row, Dialect(functions, load.format("hl.f64({})"), load=load, store=store)
    ).python()
    stored = TYPES[case.row.dtype]
    target = f"{TARGETS[case.level]}-no_runtime-no_asserts-no_bounds_query"
    width = min(2 * lanes(case), case.size // case.threads)

    def generate(path: Path) -> None:
        i, result = hl.Var(), hl.Func()
        inputs = [hl.ImageParam(stored, 1) for _ in case.inputs]
        kernel = define(source, hl=hl, carrier=TYPES[case.carrier], stored=stored)
        result[i] = kernel(*(array[i] for array in inputs))
        result.vectorize(i, width, hl.TailStrategy.RoundUp)
        with contextlib.redirect_stdout(io.StringIO()):  # a warning that half types are widened
            result.compile_to_object(str(path), inputs, "pipeline", hl.Target(target))

    key = f"{version('halide')} {source} {case.row.dtype} {target} {width}"
    flags = [f"-I{hl.install_dir()}/include", str(cached(key, ".o", generate)), "-lm"]
    return loop_runner(case, library(CALLER.format(count=len(case.arrays)), *flags).loop)
