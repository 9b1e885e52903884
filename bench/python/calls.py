"""Times ewise from Python, the result's allocation included, beside NumPy, numexpr and jax.jit.

Run it with a Python that has ewise and the peers. Arguments name the tables to print.
"""

import sys
import time
import timeit
from collections.abc import Callable, Iterator
from typing import Any

import ewise
import numpy as np

Row = tuple[str, float, float]  # a label, then ewise's seconds and the peer's
FORMULAS = ["2 * a + 3 * b", "a * b - 4.1 * a > 2.5 * b", "sin(a) ** 2 + exp(-b * b)"]


def race(label: str, ours: str, theirs: str, **names: Any) -> Row:
    """Checks that two statements agree, and gives the best of interleaved repeats of each."""
    names |= {"ewise": ewise, "np": np}
    samples = [eval(code, names).ravel()[::997].copy() for code in (ours, theirs)]
    np.testing.assert_allclose(samples[0], samples[1], rtol=1e-5)
    timers = [timeit.Timer(code, globals=names) for code in (ours, theirs)]
    once = timers[1].timeit(1)
    number, repeats = max(1, int(2e-3 / once)), min(25, max(3, int(0.3 / once)))
    times = [[timer.timeit(number) / number for timer in timers] for _ in range(repeats)]
    our_time, their_time = np.min(times, axis=0)
    return label, our_time, their_time


def small() -> Iterator[Row]:
    """16 elements, against NumPy"""
    for dtype in ("float32", "float64"):
        x = np.linspace(-2, 2, 16, dtype=dtype)
        for call in ("tanh(x)", "tanh(x, out=y)", "add(x, x)", "add(x, 1.5)"):
            yield race(f"`{call}`, {dtype}", f"ewise.{call}", f"np.{call}", x=x, y=x.copy())


def against_numexpr(powers: range) -> Iterator[Row]:
    import numexpr

    for power in powers:
        a = np.linspace(0.1, 3, 10**power)
        b = 3.5 - a
        for formula in FORMULAS:
            ours = f"ewise.evaluate({formula!r}, a=a, b=b)"
            theirs = f"numexpr.evaluate({formula!r}, operands)"
            names = {"a": a, "b": b, "operands": {"a": a, "b": b}, "numexpr": numexpr}
            yield race(f"`{formula}`, 10^{power}", ours, theirs, **names)


def sizes() -> Iterator[Row]:
    """float64 on all threads, against numexpr"""
    return against_numexpr(range(1, 8))


def huge() -> Iterator[Row]:
    """The same, in 3 GB of memory"""
    return against_numexpr(range(8, 9))


def layouts() -> Iterator[Row]:
    """`evaluate("a + b")` in float32, against NumPy's `a + b`"""
    for side in (6, 96, 360, 2040):
        x, y = np.random.default_rng(0).random((2, side, side), np.float32)
        cases = {
            "packed": (x, y),
            "Fortran": (x.T, y.T),
            "transposed": (x, y.T),
            "row": (x, y[0]),
            "column": (x, y[:, :1]),
            "outer": (x[:, :1], y[0]),
            "number": (x, 1.5),
            "channel": (x.reshape(-1, 3), y[0, :3]),
            "stepped": (x[:, ::2], y[:, ::2]),
            "reversed": (x[:, ::-1], y),
            "window": (x[1:, 1:], y[:-1, :-1]),
        }
        for name, (a, b) in cases.items():
            yield race(f"{name}, {side}²", "ewise.evaluate('a + b', a=a, b=b)", "a + b", a=a, b=b)


def first_calls() -> Iterator[Row]:
    """A new expression's first call (best of 30), against jax.jit"""
    import jax

    a = np.linspace(0.1, 3, 1000, dtype=np.float32)
    names = {**vars(jax.numpy), "sigmoid": jax.nn.sigmoid}
    for formula in (
        "a * b + {}",
        "a * sigmoid(b) + {}",
        "tanh(a) + exp(-b * {})",
        "sin(a) * b + {}",
    ):
        times = []
        for k in range(2, 32):
            text = formula.format(k)
            function = jax.jit(eval(f"lambda a, b: {text}", names))
            start = time.perf_counter()
            ours = ewise.evaluate(text, a=a, b=a)
            middle = time.perf_counter()
            theirs = function(a, a).block_until_ready()
            times.append((middle - start, time.perf_counter() - middle))
            np.testing.assert_allclose(ours, theirs, rtol=1e-5)
        our_time, their_time = np.min(times, axis=0)
        yield f"`{formula.format('k')}`", our_time, their_time


TABLES: dict[str, Callable[[], Iterator[Row]]] = {
    table.__name__: table for table in (small, sizes, huge, layouts, first_calls)
}

if __name__ == "__main__":
    if not TABLES.keys() >= set(sys.argv[1:]):
        sys.exit(f"usage: calls.py [{' | '.join(TABLES)}]...")
    for table in map(TABLES.__getitem__, sys.argv[1:] or TABLES):
        print(f"\n| {table.__doc__} | ewise, µs | Peer, µs | Ratio |\n|---|---|---|---|")
        for label, ours, theirs in table():
            print(
                f"| {label} | {ours * 1e6:.3f} | {theirs * 1e6:.3f} | {theirs / ours:.2f} |",
                flush=True,
            )
