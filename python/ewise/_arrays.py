"""Views other kinds of array as plain NumPy arrays, and gives results their kind.

bf16 travels as the two-byte void dtype. torch and ml_dtypes are used only if already imported.
"""

import sys
from typing import Any

import numpy as np

from . import _core
from ._code import CODES

Array = np.ndarray[Any, Any]
PLAIN_ITEMS = {float, int, bool}
NUMPY_DTYPES = {code: np.dtype(name) for name, code in CODES.items() if name != "bfloat16"}


def refuse_richer_arrays(value: Any, name: str) -> None:
    """Raises for what holds more than its elements, or does not hold them in memory."""
    kind = type(value)
    masked = sys.modules.get("numpy.ma")
    if masked and isinstance(value, masked.MaskedArray):
        raise TypeError(f"'{name}' has a mask, which ewise would drop; pass .filled() or .data")
    if (
        getattr(kind, "__array_ufunc__", np.ndarray.__array_ufunc__)
        is not np.ndarray.__array_ufunc__
    ):
        package = kind.__module__.partition(".")[0]
        cure = {
            "dask": "call the kernel through dask.array.map_blocks",
            "xarray": "call the kernel through xarray.apply_ufunc",
        }.get(package, "pass numpy.asarray() of it, if its bare elements are what you mean")
        raise TypeError(f"'{name}' is a {package} {kind.__name__}, not a plain array; {cure}")
    if isinstance(value, list | tuple) and not PLAIN_ITEMS.issuperset(map(type, value)):
        for item in value:
            refuse_richer_arrays(item, name)


def adopt_tensor(torch: Any, tensor: Any, name: str, is_output: bool) -> Array:
    if type(tensor) is not torch.Tensor and type(tensor) is not torch.nn.Parameter:
        kind = type(tensor).__name__
        raise TypeError(f"'{name}' is a {kind}; pass .as_subclass(torch.Tensor) for its elements")
    if not tensor.is_cpu or tensor.layout is not torch.strided or tensor.is_nested:
        raise TypeError(f"'{name}' is not a dense tensor on the CPU; use .cpu() or .to_dense()")
    is_dual = torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None
    if is_dual or (tensor.requires_grad and torch.is_grad_enabled()):
        raise TypeError(
            f"'{name}' requires grad, which ewise does not compute; pass .detach(), or call it "
            "under torch.no_grad()"
        )
    if tensor.is_neg():
        if is_output:
            raise ValueError("out is a negated view; pass a tensor for which .is_neg() is false")
        tensor = tensor.resolve_neg()
    # Unlike .numpy(), this takes bf16 and leaves the tensor's storage resizable.
    array = _core.from_dlpack(torch.to_dlpack(tensor), True)
    if is_output:
        torch.autograd.graph.increment_version(tensor)
    return array


def adopt_dlpack(value: Any) -> Array:
    try:
        capsule = value.__dlpack__(max_version=(1, 0))
    except TypeError:  # the producer is older than that keyword
        capsule = value.__dlpack__()
    return _core.from_dlpack(capsule, False)


def adopt_list(items: Any, name: str, kernel: _core.Kernel | None) -> Array:
    """A list has no dtype, so it takes its argument's where that is fixed and of no lower kind."""
    array = np.asarray(items)
    for argument in kernel._definition.arguments if kernel else ():
        if argument.name == name and (dtype := NUMPY_DTYPES.get(argument.code)) is not None:
            kinds = {"b": "b", "f": "biuf"}.get(dtype.kind, "biu")
            if array.dtype.kind in kinds or array.size == 0:
                return np.array(array.tolist(), dtype).reshape(array.shape)  # refuses to wrap
    return array


def adopt(value: Any, argument: str | None, kernel: _core.Kernel | None) -> Array:
    """An array over the value's own memory, where it has any. `argument` is None for an output."""
    name = argument or "out"
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor):
        return adopt_tensor(torch, value, name, argument is None)
    refuse_richer_arrays(value, name)
    if argument is None and isinstance(value, np.generic):
        raise TypeError("out is a scalar, which cannot be written to; pass an array")
    if interface := getattr(value, "__array_interface__", None):
        if interface.get("mask") is not None:
            raise TypeError(f"'{name}' has a mask, which ewise would drop; fill it first")
        return np.asarray(value)
    try:
        return np.asarray(memoryview(value))
    except (TypeError, BufferError):
        if hasattr(value, "__dlpack__"):
            return adopt_dlpack(value)
    if argument and isinstance(value, list | tuple | range):
        return adopt_list(value, argument, kernel)
    if argument and (isinstance(value, int | float) or hasattr(value, "__array__")):
        return np.asarray(value)
    wanted = "an array, a list or a number" if argument else "an array to write to"
    raise TypeError(f"'{name}' is a {type(value).__name__}; pass {wanted}")


def present(result: Array, operands: tuple[Any, ...], dtype: Any) -> Any:
    """A new result in the form that the call's operands and `dtype` ask for."""
    is_void = result.dtype.type is np.void
    if torch := sys.modules.get("torch"):
        for value in (*operands, dtype):
            if isinstance(value, (torch.Tensor, torch.dtype)):
                if result.dtype.kind != "V":
                    return torch.from_numpy(result)
                return torch.from_numpy(result.view(np.int16)).view(torch.bfloat16)
    if is_void:
        if "ml_dtypes" not in sys.modules:
            raise TypeError("the result is bf16, which NumPy lacks; import ml_dtypes, or pass out=")
        result = result.view(sys.modules["ml_dtypes"].bfloat16)
    subclassed = [v for v in operands if isinstance(v, np.ndarray) and type(v) is not np.ndarray]
    if subclassed:
        first = max(subclassed, key=lambda array: array.__array_priority__)
        return first.__array_wrap__(result, None, result.ndim == 0)
    return result if result.ndim else result[()]
