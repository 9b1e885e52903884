"""XLA through JAX. The repeats are a loop inside the compiled program, so dispatch is paid once."""

from typing import Any

import jax
import jax.scipy.special

from cases import DTYPES, Case, Runner, define
from contenders.loops import VECTOR_BYTES
from formula import INFIX, LIBM, Dialect, Translation, spell

FUNCTIONS = (
    INFIX
    | spell("jax.numpy.{}", f"{LIBM} sqrt abs fmod logaddexp min:minimum max:maximum select:where")
    | spell("jax.lax.{}", "erf erfc rsqrt")
    | spell("jax.nn.{}", "softplus sigmoid silu mish elu selu relu logsigmoid:log_sigmoid")
    | spell("jax.nn.{}", "gelu_tanh:gelu")
)


def function(case: Case) -> Any:
    dialect = Dialect(FUNCTIONS, load="{}.astype(carrier)", store="{}.astype(stored)")
    types = {"carrier": DTYPES[case.carrier], "stored": DTYPES[case.row.result]}
    return define(Translation(case.row, dialect).python(), jax=jax, **types)


def prepare(case: Case, **options: Any) -> Runner:
    kernel = function(case)

    def repeat(count: int, inputs: Any, outputs: Any) -> Any:
        return jax.lax.fori_loop(0, count, lambda *_: kernel(*inputs), outputs)

    inputs = [jax.device_put(array) for array in case.inputs]
    outputs = tuple(jax.numpy.array(array) for array in case.outputs)
    # With these passes the results would be computed once, and not on every repeat.
    options["xla_disable_hlo_passes"] = "while-loop-invariant-code-motion,small-while-loop-hoisting"
    compiled = jax.jit(repeat, donate_argnums=2).lower(1, inputs, outputs).compile(options)

    def run(count: int) -> Any:
        nonlocal outputs
        outputs = jax.block_until_ready(compiled(count, inputs, outputs))
        return outputs

    return run


def tuned(case: Case) -> Runner:
    """Full-width vectors and the older code generator: up to three times the defaults' speed."""
    bits = 8 * VECTOR_BYTES[case.level]
    return prepare(case, xla_cpu_prefer_vector_width=bits, xla_cpu_use_fusion_emitters=False)
