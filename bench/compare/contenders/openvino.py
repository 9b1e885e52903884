"""OpenVINO's CPU plugin, on tensors that share our arrays."""

import openvino as ov
import openvino.opset13 as ops

from cases import Case, Runner, define, python_runner
from formula import INFIX, Dialect, Translation, Unsupported, spell

SAME = "exp log sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf sqrt abs select"
ACTIVATIONS = "softplus sigmoid mish relu softsign silu:swish hardsigmoid:hsigmoid hardswish:hswish"
FUNCTIONS = (
    INFIX
    | spell("ops.{}", f"{SAME} {ACTIVATIONS} greater neg:negative pow:power fmod:mod")
    | spell("ops.{}", "min:minimum max:maximum")
    | {"gelu": "ops.gelu({}, 'erf')", "gelu_tanh": "ops.gelu({}, 'tanh')", "elu": "ops.elu({}, 1)"}
)
CORE = ov.Core()


def prepare(case: Case) -> Runner:
    if case.carrier == "f64":
        raise Unsupported("it would compute in f32")
    stored = getattr(ov.Type, case.row.dtype)
    dialect = Dialect(FUNCTIONS, "ops.constant({}, ov.Type.f32)")
    if case.row.dtype != "f32":
        dialect.load, dialect.store = "ops.convert({}, 'f32')", "ops.convert({}, stored)"
    kernel = define(Translation(case.row, dialect).python(), ov=ov, ops=ops, stored=stored)
    parameters = [ops.parameter([case.size], stored) for _ in case.inputs]
    model = ov.Model(list(kernel(*parameters)), parameters)
    options = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": case.threads}
    compiled = CORE.compile_model(model, "CPU", options | {"ENABLE_CPU_PINNING": False})
    request = compiled.create_infer_request()
    for port, array in zip([*compiled.inputs, *compiled.outputs], case.arrays, strict=True):
        request.set_tensor(
            port, ov.Tensor(array.view(f"f{array.itemsize}"), ov.Shape([case.size]), stored)
        )
    # The base class's method skips the Python wrapper's handling of arguments.
    run = python_runner(ov._pyopenvino.InferRequest.infer, request, {}, True, False)
    return lambda count: (run(count), case.outputs)[1]
