"""oneDNN's eltwise primitive, for the rows that are one of its algorithms."""

import ctypes

from cases import Case, Runner
from formula import Unsupported
from native import HERE, library, loop_runner, parts

# Our name: the algorithm, then alpha and beta where they are not 0.
ALGORITHMS: dict[str, tuple[str, *tuple[float, ...]]] = {
    **{name: (name,) for name in ("tanh", "exp", "log", "sqrt", "relu", "mish", "gelu_tanh")},
    "softplus": ("soft_relu", 1),
    "soft_relu": ("soft_relu", 1),
    "logsigmoid": ("soft_relu", -1),
    "sigmoid": ("logistic",),
    "silu": ("swish", 1),
    "swish": ("swish", 1),
    "gelu": ("gelu_erf",),
    "elu": ("elu", 1),
    "celu": ("elu", 1),
    "leaky_relu": ("relu", 0.01),
    "hardsigmoid": ("hardsigmoid", 1 / 6, 0.5),
    "hardswish": ("hardswish", 1 / 6, 0.5),
    "reciprocal": ("pow", 1, -1),
}


def prepare(case: Case) -> Runner:
    if not case.row.is_call or case.row.name not in ALGORITHMS:
        raise Unsupported(case.row.name)
    algorithm, *params = ALGORITHMS[case.row.name]
    alpha, beta = map(ctypes.c_float, [*params, 0, 0][:2])
    shim = library((HERE / "contenders" / "onednn.c").read_text(), "-ldnnl")
    shim.create.restype = ctypes.c_void_p
    names = f"eltwise_{algorithm}".encode(), case.row.dtype.encode()
    size = ctypes.c_int64(case.size // case.threads)
    calls = [
        shim.create(*names, alpha, beta, size, *map(ctypes.c_void_p, part)) for part in parts(case)
    ]
    if None in calls:
        raise Unsupported(case.row.dtype)
    return loop_runner(case, shim.loop, [[call] for call in calls])
