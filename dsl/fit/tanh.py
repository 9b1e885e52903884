"""Fits the tables, polynomials and rational function of tanh.ew."""

import sys
from dataclasses import dataclass
from typing import Any

import mpmath as mp
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
mp.mp.prec = 200


@dataclass(frozen=True)
class Layout:
    """Intervals of |x| + offset: four octaves, each cut into size / 4 equal parts."""

    name: str
    format: Any
    size: int
    offset: float
    limit: float
    terms: int


LAYOUTS = [
    Layout("WIDE_F32", np.float32, 16, 0.625, 9.125, 2),
    Layout("WIDE_F64", np.float64, 16, 1.5, 19.125, 8),
    Layout("NARROW_F32", np.float32, 8, 0.75, 9.125, 3),
    Layout("NARROW_F64", np.float64, 8, 1.5, 19.125, 13),
]


def print_table(name: str, values: Any) -> None:
    print(f"const {name} = [")
    for start in range(0, len(values), 3):
        print("   ", *(f"{float(value).hex()}," for value in values[start : start + 3]))
    print("]")


def minimax(basis: Array, target: Array) -> Array:
    """The c that minimises max |basis c - target|, by Lawson's reweighted least squares."""
    norms = np.abs(basis).max(axis=0)
    weights = np.ones(len(target))
    for _ in range(300):
        root = np.sqrt(weights)
        solution = np.linalg.lstsq(basis / norms * root[:, None], target * root)[0] / norms
        weights *= np.abs(basis @ solution - target)
        weights /= weights.max()
    return np.asarray(solution, np.float64)


def intervals(layout: Layout) -> dict[int, tuple[float, float]]:
    """The range of |x| for each table index."""
    parts = layout.size // 4
    found = {}
    for exponent in range(-2, 6):
        for part in range(parts):
            low, high = (2.0**exponent * (1 + p / parts) - layout.offset for p in (part, part + 1))
            if high > 0 and low < layout.limit:
                found[(exponent - 1) % 4 * parts + part] = (max(low, 0), min(high, layout.limit))
    return found


def centre(layout: Layout, low: float, high: float) -> tuple[float, float]:
    """A float near the middle whose tanh is nearly a float, and that float."""
    if low == 0:
        return 0, 0
    value = layout.format(mp.tanh((low + high) / 2))
    for _ in range(100_000):
        point = layout.format(mp.atanh(float(value)))
        if abs(mp.tanh(float(point)) - float(value)) < float(np.spacing(value)) / 200:
            return float(point), float(value)
        value = np.nextafter(value, layout.format(0))
    raise ArithmeticError(f"no centre in [{low}, {high}]")


def print_layout(layout: Layout) -> None:
    """Fits Q in r coth r = 1 + r^2 Q(r^2), weighted by its effect on the result in ULP."""
    centres, values = np.zeros(layout.size), np.zeros(layout.size)
    squares, exact, weights = [], [], []
    for index, (low, high) in intervals(layout).items():
        centres[index], values[index] = centre(layout, low, high)
        value = mp.mpf(values[index])
        for x in np.linspace(low, high, 80):
            r = mp.mpf(x) - centres[index]
            if r != 0:
                slope = (1 - value**2) * r / (mp.coth(r) + value) ** 2
                squares.append(r * r)
                exact.append((r * mp.coth(r) - 1) / r**2)
                weights.append(float(abs(slope)) / float(np.spacing(layout.format(np.tanh(x)))))

    def errors() -> Array:
        fitted = (mp.polyval(list(poly[::-1]), square) for square in squares)
        return np.array([float(e - f) * w for e, f, w in zip(exact, fitted, weights, strict=True)])

    basis = np.vander(np.array(squares, float), layout.terms, True) * np.array(weights)[:, None]
    poly = np.zeros(layout.terms)
    for first in [0, *range(layout.terms)]:  # The later terms make up for each one's rounding.
        poly[first:] = layout.format(poly[first:] + minimax(basis[:, first:], errors()))
    print(f"{layout.name}: fitted within {np.abs(errors()).max():.2f} ULP", file=sys.stderr)
    print(f"const TANH_OFFSET_{layout.name} = {layout.offset}")
    print_table(f"TANH_CENTRES_{layout.name}", centres)
    print_table(f"TANH_VALUES_{layout.name}", values)
    print_table(f"TANH_COTH_{layout.name}", poly)


def horner_f32(x: Array, poly: Array) -> Array:
    """A polynomial as f32 fused multiply-adds give it."""
    total = np.zeros_like(x)
    for coefficient in poly[::-1]:
        total = (total * x + coefficient).astype(np.float32).astype(np.float64)
    return total


def print_rational() -> None:
    """Fits x P(x^2) / Q(x^2) for the half types, and finds the first f32 where it gives 1."""
    x = np.linspace(0.01, 5, 1000)
    w, ratio = x * x, np.tanh(x) / x
    basis = np.stack([w, w * w, -ratio * w, -ratio * w * w], axis=1)
    bottom = np.ones(1)
    for _ in range(8):
        weight = 1 / (ratio * np.polyval(bottom[::-1], w))
        fitted = minimax(basis * weight[:, None], (ratio - 1) * weight).astype(np.float32)
        top, bottom = np.array([1.0, *fitted[:2]]), np.array([1.0, *fitted[2:]])
    grid = np.arange(4, 8, 2.0**-21)
    square = horner_f32(grid * grid, np.array([0, 1]))
    results = np.float32(grid * horner_f32(square, top)) / np.float32(horner_f32(square, bottom))
    first = np.argmax(results >= 1)
    assert results[first] == 1
    print(f"const TANH_LIMIT_HALF = {grid[first].hex()}")
    print_table("TANH_TOP_HALF", top)
    print_table("TANH_BOTTOM_HALF", bottom)


for each in LAYOUTS:
    print_layout(each)
print(f"const TANH_LIMIT_F32 = {LAYOUTS[0].limit}")
print(f"const TANH_LIMIT_F64 = {LAYOUTS[1].limit}")
print_rational()
