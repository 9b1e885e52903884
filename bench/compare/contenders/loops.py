"""Vector loops in C: over SLEEF, over libmvec, over nothing, and bare ones that only move data."""

import re

from cases import Case, Runner
from formula import INFIX, LIBM, Dialect, Translation, Unsupported, spell
from native import MARCH, c_loop, library, loop_runner

VECTOR_BYTES = {"avx512": 64, "avx2": 32}
SLEEF_U35 = "exp2 log log2 sin cos tan asin acos atan atan2 sinh cosh tanh cbrt hypot".split()
SLEEF_SUFFIXES = {"erfc": "u15", "hypot": "u05", "fmod": ""}

PRELUDE = """#include <stdint.h>
    #define VECTOR __attribute__((ext_vector_type({lanes})))
    typedef {real} R; typedef R V VECTOR; typedef {stored} S VECTOR; typedef uint32_t U VECTOR;
    // Hides a value's origin from clang, which would narrow a select to f16, lane by lane.
    static V opaque(V v) {{ __asm__("" : "+v"(v)); return v; }}
    static V load(S s) {{ return opaque({load}); }}
    static S store(V v) {{ v = opaque(v); return {store}; }}
    static V max(V a, V b) {{ return a > b ? a : b; }}
    static V min(V a, V b) {{ return a < b ? a : b; }}
"""
STORED = {"f16": "_Float16", "bf16": "uint16_t", "f32": "float", "f64": "double"}
BF16_LOAD = "(V)(__builtin_convertvector(s, U) << 16)"
BF16_STORE = "__builtin_convertvector(((U)v + 0x7fff + ((U)v >> 16 & 1)) >> 16, S)"


def lanes(case: Case) -> int:
    return VECTOR_BYTES[case.level] // (8 if case.carrier == "f64" else 4)


def vector_loop(case: Case, symbols: dict[str, str], link: str, needs: str = "") -> Runner:
    """The formula in one pass, with `symbols` for its functions. Half types are widened."""
    if case.size // case.threads % lanes(case):
        raise Unsupported("a partial vector")
    functions = INFIX | spell("__builtin_elementwise_{}", "sqrt abs") | spell("{}", "min max")
    functions |= {name: symbol + "({all})" for name, symbol in symbols.items()}
    functions["select"] = "({} ? {} : {})"
    code = Translation(case.row, Dialect(functions, "((V)(R){})", "V {} = {};"))
    body = [f"V {name} = load(*(S *)(p{i} + i));" for i, name in enumerate(code.inputs)]
    body += code.statements
    body += [
        f"*(S *)(p{i} + i) = store({r});" for i, r in enumerate(code.results, len(code.inputs))
    ]
    stored, bf16 = STORED[case.row.dtype], case.row.dtype == "bf16"
    loop = c_loop([stored] * len(case.arrays), lanes(case), body)
    if needs not in loop:
        raise Unsupported("the same loop as another contender's")

    source = PRELUDE.format(
        lanes=lanes(case),
        real=STORED[case.carrier],
        stored=stored,
        load=BF16_LOAD if bf16 else "__builtin_convertvector(s, V)",
        store=BF16_STORE if bf16 else "__builtin_convertvector(v, S)",
    )
    for name, symbol in symbols.items():
        if re.search(rf"\b{symbol}\(", loop):
            source += f"__attribute__((const)) V {symbol}({', '.join('V' * arity(name))});\n"
    return loop_runner(case, library(source + loop, *MARCH[case.level].split(), link).loop)


def arity(name: str) -> int:
    return 2 if name in ("atan2", "pow", "hypot", "fmod") else 1


def sleef_symbols(case: Case, suffixes: dict[str, str]) -> dict[str, str]:
    shape = f"{'d' if case.carrier == 'f64' else 'f'}{lanes(case)}"
    isa = {"avx512": "avx512f", "avx2": "avx2"}[case.level]
    names = [*LIBM.split(), "fmod"]
    return {name: f"Sleef_{name}{shape}_{suffixes.get(name, 'u10')}{isa}" for name in names}


def sleef(case: Case) -> Runner:
    return vector_loop(case, sleef_symbols(case, SLEEF_SUFFIXES), "-lsleef", needs="Sleef_")


def sleef_u35(case: Case) -> Runner:
    suffixes = SLEEF_SUFFIXES | dict.fromkeys(SLEEF_U35, "u35")
    return vector_loop(case, sleef_symbols(case, suffixes), "-lsleef", needs="_u35")


def libmvec(case: Case) -> Runner:
    prefix = f"_ZGV{'e' if case.level == 'avx512' else 'd'}N{lanes(case)}"
    suffix = "f" * (case.carrier == "f32")
    symbols = {name: f"{prefix}{'v' * arity(name)}_{name}{suffix}" for name in LIBM.split()}
    return vector_loop(case, symbols, "-lmvec", needs=prefix)


def plain(case: Case) -> Runner:
    """For the formulas that need no library."""
    return vector_loop(case, {}, "-lm")


def bare(case: Case) -> Runner:
    """The same loads and stores as the row, with an exclusive or between them."""
    types = [f"uint{8 * array.itemsize}_t" for array in case.arrays]
    count = len(case.inputs)
    value = " ^ ".join([f"p{i}[i]" for i in range(count)] or ["7"])
    body = [f"p{i}[i] = {value};" for i in range(count, len(types))]
    flags = [*MARCH[case.level].split(), "-fno-builtin"]
    return loop_runner(case, library(c_loop(types, 1, body), *flags).loop)
