"""Fits the rational functions and tables of normal.ew."""

import sys
from collections.abc import Callable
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


def tuned_piece(g: Function, low: float, high: float) -> list[float]:
    """A centre, and a quartic about it whose first two coefficients lose nothing as f32."""
    shares = (1 - np.cos(np.pi * (np.arange(5) + 0.5) / 5)) / 2
    nodes = low + (high - low) * shares
    values = np.array([float(g(mp.mpf(a))) for a in nodes])
    if low == 0:
        rest = Polynomial.fit(nodes[1:], (values[1:] - float(g(0))) / nodes[1:], 3).convert()
        return [0, float(g(0)), *rest.coef]
    quartic = Polynomial.fit(nodes, values, 4)
    tried = (low + high) / 2 + (high - low) * np.linspace(-0.05, 0.05, 100_001)
    centres = tried.astype(np.float32).astype(np.float64)
    rows = [quartic.deriv(n)(centres) / factorial(n) for n in range(5)]
    lost = [abs(row - row.astype(np.float32)) for row in rows]
    best = np.argmin(lost[0] + lost[1] * (high - low) / 2)
    return [centres[best], *(row[best] for row in rows)]


def print_pieces(name: str, rate: float, share: float, density: float) -> None:
    """log2(share erfc(a sqrt(rate))), in 32 pieces about the multiples of 1 / density."""

    def g(a: Any) -> Any:
        return mp.log(share * mp.erfc(a * mp.sqrt(rate)), 2)

    rows = [tuned_piece(g, max(i - 0.5, 0) / density, (i + 0.5) / density) for i in range(32)]
    print(f"const {name}_DENSITY = {density}")
    for suffix, column in zip(["CENTRES", *"01234"], np.array(rows, np.float32).T, strict=True):
        print_table(f"{name}_{suffix}", column)


def print_octave() -> None:
    """2^f = 1 + f P(f). The quartics' curvature takes f a little below -1/2."""
    low = -0.555
    top, _, _ = fit(
        lambda a: mp.powm1(2, a + low) / (a + low),
        lambda a: max(abs(a + low), 0.1) / 2 ** (a + low),
        0.501 - low,
        5,
        0,
    )
    shifted = Polynomial([float(c) for c in top])(Polynomial([-low, 1]))
    print_table("NORMAL_OCTAVE", shifted.coef.astype(np.float32))


for prefix, gaussian_rate, at_zero in ("ERFC", 1.0, 1.0), ("NORMAL", 0.5, 0.5):
    narrow, wide = (deviations / (2 * gaussian_rate) ** 0.5 for deviations in (14.5, 39))
    print_half(f"{prefix}_BF16", gaussian_rate, at_zero, narrow, 2)
    print_half(f"{prefix}_F16", gaussian_rate, at_zero, narrow, 3)
    print_divisor(f"{prefix}_F32", gaussian_rate, narrow, 24, 4)
    print_divisor(f"{prefix}_F64", gaussian_rate, wide, 53, 9)
print_pieces("ERFC_LOG", 1, 1, 3.0625)
print_pieces("NORMAL_LOG", 0.5, 0.5, 2.15625)
print_octave()
