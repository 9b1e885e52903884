"""Fits the rational functions of normal.ew."""

import sys
from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any

import mpmath as mp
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


def print_half(name: str, rate: float, reach: float, terms: int) -> None:
    """1 / divisor(a) = P(a) / Q(a), which is exactly 1 at 0."""
    top, bottom, error = fit(
        lambda a: 1 / divisor(a, rate), lambda a: divisor(a, rate), reach, terms, terms, True
    )
    print_ratio(name, top, bottom, 24, error)


for prefix, gaussian_rate in ("ERFC", 1.0), ("NORMAL", 0.5):
    narrow, wide = (deviations / (2 * gaussian_rate) ** 0.5 for deviations in (14.5, 39))
    print_half(f"{prefix}_BF16", gaussian_rate, narrow, 2)
    print_half(f"{prefix}_F16", gaussian_rate, narrow, 3)
    print_divisor(f"{prefix}_F32", gaussian_rate, narrow, 24, 4)
    print_divisor(f"{prefix}_F64", gaussian_rate, wide, 53, 9)
