"""Times the tensor call on broadcast, stepped and transposed operands, beside NumPy and PyTorch."""

import argparse
import ctypes
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float32]
Run = Callable[[], object]
EW_F32 = 12


class View(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("dtype", ctypes.c_int),
        ("rank", ctypes.c_int),
        ("shape", ctypes.c_void_p),
        ("strides", ctypes.c_void_p),
    )


class Options(ctypes.Structure):
    _fields_ = (("threads", ctypes.c_int), ("unused", ctypes.c_void_p * 2))


def compile_kernel(ew: ctypes.CDLL, formula: str) -> ctypes.c_void_p:
    source = f"kernel k(a: f32, b: f32) -> f32 {{ return {formula} }}".encode()
    module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
    length = ctypes.c_size_t(len(source))
    if ew.ew_parse(b"k.ew", source, length, ctypes.byref(module), None) or ew.ew_compile(
        module, None, None, ctypes.byref(kernel), None
    ):
        raise SystemExit(f"cannot compile {formula}")
    return kernel


def bind(ew: ctypes.CDLL, kernel: ctypes.c_void_p, arrays: list[Array], threads: int) -> Run:
    layouts = [np.array([x.shape, x.strides], np.int64) for x in arrays]
    views = (View * len(arrays))()
    for i, (x, layout) in enumerate(zip(arrays, layouts, strict=True)):
        views[i] = View(x.ctypes.data, EW_F32, x.ndim, layout[0].ctypes.data, layout[1].ctypes.data)
    options = ctypes.pointer(Options(threads))
    return lambda: ew.ew_call(kernel, views, len(layouts), options, None)


def add(peer: Any, a: Any, b: Any, out: Any) -> object:
    return peer.add(a, b, out=out)


def sin_cos(peer: Any, a: Any, b: Any, out: Any) -> object:
    return peer.multiply(peer.sin(a), peer.cos(b), out=out)


FORMULAS: dict[Any, str] = {add: "a + b", sin_cos: "sin(a) * cos(b)"}


def new(*shape: int) -> Array:
    """Random values that start on a cache line, as PyTorch's own tensors do."""
    count = int(np.prod(shape))
    memory = np.random.default_rng(count).random(count + 16, np.float32)
    return memory[-memory.ctypes.data % 64 // 4 :][:count].reshape(shape)


def cases(n: int) -> Iterator[tuple[str, Any, Array, Array]]:
    """Each has about n * n elements in its result, which is packed in C order."""
    size = n * n
    x, y, wide = new(n, n), new(n, n), new(n, 2 * n)
    pixels, planes = new(size // 3, 3), new(3, size // 3)
    yield "row", add, x, new(n)
    yield "column", add, x, new(n, 1)
    yield "scalar", add, x, new()
    yield "row + column", add, new(n), new(n, 1)
    yield "sin(row) * cos(column)", sin_cos, new(n), new(n, 1)
    yield "channel, NCHW 14x14", add, new(max(size // 196 // 64, 1), 64, 14, 14), new(64, 1, 1)
    yield "channel, NCHW 7x7", add, new(max(size // 49 // 64, 1), 64, 7, 7), new(64, 1, 1)
    yield "channel, NHWC 64", add, new(size // 64, 64), new(64)
    yield "N x 3 + 3", add, pixels, new(3)
    yield "N x 3 + N x 1", add, pixels, new(size // 3, 1)
    yield "N x 3 of N x 4", add, new(size // 3, 4)[:, :3], pixels
    yield "step 2", add, wide[:, ::2], x
    yield "step 2, both", add, wide[:, ::2], wide[:, 1::2]
    yield "step 3", add, new(n, 3 * n)[:, ::3], x
    yield "reversed", add, x[:, ::-1], y
    yield "half rows", add, wide[:, :n], wide[:, n:]
    yield "transposed", add, x.T, y
    yield "transposed, both", add, x.T, y.T
    yield "transposed, odd side", add, new(n - 7, n - 7).T, new(n - 7, n - 7)
    yield "planes to pixels", add, planes.T, new(3)
    yield "pixels to planes", add, pixels.T, new(3, 1)


def best_times(runs: list[Run], seconds: float) -> list[float]:
    """The least time of each, taking turns. A turn's first call warms the cache for its second."""
    best = [float("inf")] * len(runs)
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        for i, run in enumerate(runs):
            for _ in range(3):
                start = time.perf_counter()
                run()
                best[i] = min(best[i], time.perf_counter() - start)
    return best


def compare(
    ew: ctypes.CDLL, kernel: ctypes.c_void_p, formula: Any, a: Array, b: Array, threads: int
) -> list[float]:
    """The nanoseconds per element of ew, NumPy, and PyTorch if it takes these strides."""
    out = new(*np.broadcast_shapes(a.shape, b.shape))
    runs: list[Run] = [bind(ew, kernel, [a, b, out], threads), lambda: formula(np, a, b, out)]
    if min(a.strides) >= 0:
        tensors = [torch.from_numpy(x) for x in (a, b, out)]
        runs.append(lambda: formula(torch, *tensors))
    if runs[0]() != 0 or not np.allclose(out, np.asarray(formula(np, a, b, None)), rtol=1e-6):
        raise SystemExit("ew's result differs from NumPy's")
    return [seconds * 1e9 / out.size for seconds in best_times(runs, 0.03)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libew.so")
    parser.add_argument("--sides", type=int, nargs="+", default=[256, 1024, 4096])
    parser.add_argument("--threads", type=int, default=1, help="for ew and PyTorch")
    parser.add_argument("--only", default="", help="a part of the names of the rows to run")
    arguments = parser.parse_args()
    ew = ctypes.CDLL(arguments.library)
    kernels = {formula: compile_kernel(ew, text) for formula, text in FORMULAS.items()}
    torch.set_num_threads(arguments.threads)
    for side in arguments.sides:
        print(f"\n{f'{side}^2 f32, ns/element':24}      ew   NumPy PyTorch   ratio")
        ratios = []
        for name, formula, a, b in cases(side):
            if arguments.only in name:
                times = compare(ew, kernels[formula], formula, a, b, arguments.threads)
                ratios.append(min(times[1:]) / times[0])
                columns = "".join(f"{t:8.3f}" for t in times)
                print(f"{name:24}{columns:24}{ratios[-1]:8.2f}", flush=True)
        if ratios:
            print(
                f"geometric mean {statistics.geometric_mean(ratios):.2f}, least {min(ratios):.2f}"
            )


if __name__ == "__main__":
    main()
