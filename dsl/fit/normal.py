"""Fits the rational functions and tables of normal.ew."""

import sys
from collections.abc import Callable
from functools import reduce
from itertools import accumulate, pairwise
from math import factorial
from typing import Any

import mpmath as mp
import numpy as np
from numpy.polynomial import Polynomial
from tables import print_table

Function = Callable[[Any], Any]
mp.mp.prec = 300


def evaluate(top: list[Any], bottom: list[Any], a: Any) -> Any:
    return mp.polyval(top[::-1], a) / mp.polyval(bottom[::-1], a)


def interpolate(f: Function, nodes: list[Any], terms: int) -> tuple[list[Any], list[Any]]:
    """The rational function through f at the nodes. Its top has `terms`; its bottom is monic."""
    order = len(nodes) - terms
    rows = [[a**i for i in range(terms)] + [-f(a) * a**i for i in range(order)] for a in nodes]
    solution = list(mp.lu_solve(rows, [f(a) * a**order for a in nodes]))
    return solution[:terms], [*solution[terms:], 1]


def fit(
    f: Function, weight: Function, reach: float, terms: int, order: int, pinned: bool = False
) -> tuple[list[Any], list[Any], float]:
    """Moves the nodes in [0, reach] until the error between each two is equal; pinned adds 0."""
    gaps = [mp.mpf(1 + i) for i in range(terms + order + 1 - pinned)]
    for _ in range(40):
        edges = [0, *(reach * total / sum(gaps) for total in accumulate(gaps))]
        top, bottom = interpolate(f, edges[1 - pinned : -1], terms)
        peaks = []
        for low, high in pairwise(edges):
            points = mp.linspace(low + (high - low) / 100, high, 9)
            peaks.append(max(abs(evaluate(top, bottom, a) - f(a)) * weight(a) for a in points))
        gaps = [gap * peak**-0.12 for gap, peak in zip(gaps, peaks, strict=True)]
    return top, bottom, float(max(peaks))


def print_ratio(name: str, top: list[Any], bottom: list[Any], bits: int, error: float) -> None:
    print(f"{name}: fitted within 2^{float(mp.log(error, 2)):.1f}", file=sys.stderr)
    with mp.workprec(bits):
        print_table(f"{name}_TOP", [+mp.mpf(c) for c in top])
        print_table(f"{name}_BOTTOM", [+mp.mpf(c) for c in bottom])


def divisor(a: Any, rate: float) -> Any:
    return mp.exp(-rate * a * a) / mp.erfc(a * mp.sqrt(rate))


def print_divisor(name: str, rate: float, reach: float, bits: int, order: int) -> None:
    """divisor(a) = slope a + 1 + a P(a) / Q(a)."""

    def fit_rest(slope: Any, terms: int) -> tuple[list[Any], list[Any], float]:
        return fit(
            lambda a: (divisor(a, rate) - 1) / a - slope,
            lambda a: a / divisor(a, rate),
            reach,
            terms,
            order,
        )

    with_constant, _, _ = fit_rest(0, order + 1)
    with mp.workprec(bits):
        slope = +with_constant[-1]
    top, bottom, error = fit_rest(slope, order)
    print(f"const {name}_SLOPE = {float(slope).hex()}")
    print_ratio(name, top, bottom, bits, error)


def print_half(name: str, rate: float, share: float, reach: float, terms: int) -> None:
    """share / divisor(a) = P(a) / Q(a), which is exact at 0."""
    top, bottom, error = fit(
        lambda a: 1 / divisor(a, rate), lambda a: divisor(a, rate), reach, terms, terms, True
    )
    print_ratio(name, [share * c for c in top], bottom, 24, error)


def single(values: Any) -> Any:
    return values.astype(np.float32).astype(np.float64)


def fit_piece(f: Function, low: float, high: float, degree: int) -> Polynomial:
    """A polynomial of nearly least relative error. A piece that starts at 0 is exact there."""
    nodes = low + (high - low) * (1 - np.cos(np.pi * (np.arange(40) + 0.5) / 40)) / 2
    values = np.array([float(f(mp.mpf(a))) for a in nodes])
    if low > 0:
        return Polynomial.fit(nodes, values, degree, w=1 / values)
    start = float(f(0))
    rest = Polynomial.fit(nodes, (values - start) / nodes, degree - 1, w=nodes / values)
    return Polynomial([start, *rest.convert().coef])


def centred(piece: Polynomial, low: float, high: float, at_zero: float) -> list[float]:
    """A centre, and the piece about it, whose first two coefficients lose nothing as f32.

    The centre is near the piece's small end, so that little cancels. The value at 0 stays exact.
    """
    centres = single(low + (high - low) * np.linspace(0.72, 0.82, 100_001))
    rows = [piece.deriv(n)(centres) / factorial(n) for n in range(piece.degree() + 1)]
    lost = abs(rows[0] - single(rows[0])) + abs(rows[1] - single(rows[1])) * (high - low) / 4
    if low == 0:
        value = reduce(lambda total, row: single(single(row) - total * centres), rows[::-1], 0)
        lost[value != at_zero] = np.inf
    best = np.argmin(lost)
    return [centres[best], *(row[best] for row in rows)]


def print_body(name: str, tail: Function, step: int, degree: int = 8) -> None:
    """Defines name(a): the tail in 16 pieces that narrow as it steepens, indexed by a^2 / step."""
    edges = np.sqrt(np.maximum(np.arange(17) - 0.5, 0) * step)
    start = float(tail(0))
    rows = [centred(fit_piece(tail, a, b, degree), a, b, start) for a, b in pairwise(edges)]
    print(f"const {name.upper()}_END = {np.floor(edges[-1] * 100) / 100}")
    tables = [f"{name.upper()}_{suffix}" for suffix in ["CENTRES", *range(degree + 1)]]
    for table, column in zip(tables, np.array(rows, np.float32).T, strict=True):
        print_table(table, column)
    centre, *terms = (f"_lookup<f32>({table}, i)" for table in tables)
    print(f"fn {name}(a: f32) -> f32 {{")
    print(f"    let i = bitcast<i32>(fma(a, a, {step} * rounding_shifter<f32>()))")
    print(f"    let d = a - {centre}\n    let p{degree} = {terms[degree]}")
    for n in reversed(range(degree)):
        print(f"    let p{n} = fma(p{n + 1}, d, {terms[n]})")
    print("    return p0\n}")


for prefix, gaussian_rate, at_zero in ("ERFC", 1.0, 1.0), ("NORMAL", 0.5, 0.5):
    narrow, wide = (deviations / (2 * gaussian_rate) ** 0.5 for deviations in (14.5, 39))
    print_half(f"{prefix}_BF16", gaussian_rate, at_zero, narrow, 2)
    print_half(f"{prefix}_F16", gaussian_rate, at_zero, narrow, 3)
    print_divisor(f"{prefix}_F32", gaussian_rate, narrow, 24, 4)
    print_divisor(f"{prefix}_F64", gaussian_rate, wide, 53, 9)
print_body("erfc_body", mp.erfc, 2)
print_body("normal_body", lambda a: mp.ncdf(-a), 4)
