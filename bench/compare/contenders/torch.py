"""PyTorch, eager and compiled by Inductor."""

from pathlib import Path
from typing import Any

import torch
from torch._inductor.utils import run_and_get_code
from torch.fx.experimental.proxy_tensor import make_fx

from cases import Array, Case, Runner, define, python_runner
from contenders.numpy import eager_runner
from formula import INFIX, LIBM, Dialect, Translation, spell
from native import cached

TORCH = "sqrt rsqrt abs square reciprocal fmod logaddexp sigmoid relu selu celu hardshrink"
# torch.nn.functional wraps these, and hides their `out=`.
NN = (
    "softplus silu mish gelu elu leaky_relu hardsigmoid hardswish softshrink logsigmoid:log_sigmoid"
)
FUNCTIONS = (
    INFIX
    | spell("torch.{}", f"{LIBM} {TORCH} select:where ndtr:special.ndtr")
    | spell("torch._C._nn.{}", NN)
    | {"gelu_tanh": "torch._C._nn.gelu({}, approximate='tanh')"}
)
del FUNCTIONS["cbrt"]


def tensors(arrays: list[Array]) -> list[torch.Tensor]:
    return [torch.frombuffer(a.view("u1"), dtype=getattr(torch, a.dtype.name)) for a in arrays]


def eager(case: Case) -> Runner:
    code = Translation(case.row, Dialect(FUNCTIONS))
    return eager_runner(code, tensors(case.inputs), tensors(case.outputs), torch=torch)


def inductor(case: Case) -> Runner:
    """Calls the generated kernel itself, with none of torch.compile's guards or allocations."""
    source = Translation(case.row, Dialect(FUNCTIONS)).python()
    inputs: list[Any] = tensors(case.inputs)
    outputs = tensors(case.outputs)

    def generate(path: Path) -> None:
        graph = make_fx(define(source, torch=torch))(*inputs)
        path.write_text(run_and_get_code(torch._inductor.compile, graph, inputs)[1][0])

    key = f"{torch.__version__} {source} {case.row.dtype} {case.level} {case.threads} {case.size}"
    wrapper: dict[str, Any] = {"__name__": __name__}
    exec(cached(key, ".py", generate).read_text(), wrapper)

    # One run of the wrapper shows what the kernel takes.
    [name] = [name for name in wrapper if name.startswith("cpp_fused")]
    kernel, seen = wrapper[name], list[torch.Tensor]()
    wrapper[name] = lambda *arguments: seen.extend(arguments)
    results = wrapper["call"](list(inputs))
    ours = {result.data_ptr(): output for result, output in zip(results, outputs, strict=True)}
    run = python_runner(kernel, *(ours.get(tensor.data_ptr(), tensor) for tensor in seen))
    return lambda count: run(count) or outputs
