"""Fits the tables, polynomials and rational function of tanh.ew."""

import sys
from dataclasses import dataclass
from typing import Any

import mpmath as mp
import numpy as np
from numpy.typing import NDArray
from tables import print_table

Array = NDArray[np.float64]
mp.mp.prec = 200
SHARES = np.sin(np.linspace(0.001, np.pi / 2, 60)) ** 2  # Denser toward an interval's ends.


@dataclass(frozen=True)
class Layout:
    """Intervals of |x| + offset: four octaves, each cut into size / 4 equal parts."""

    name: str
    format: Any
    size: int
    offset: float
    limit: float
    p_terms: int
    q_degree: int = 0
    has_slopes: bool = False  # A table stands for 1 - t^2, and takes up part of the error.


LAYOUTS = [
    Layout("WIDE_F32", np.float32, 32, 0.640625, 9.125, 1, has_slopes=True),
    Layout("WIDE_F64", np.float64, 16, 1.5, 19.125, 3, 2),
    Layout("NARROW_F32", np.float32, 8, 0.75, 9.125, 3),
    Layout("NARROW_F64", np.float64, 8, 1.5, 19.125, 4, 3),
]


def minimax(basis: Array, target: Array) -> Array:
    """The c that minimises max |basis c - target|, by Lawson's reweighted least squares."""
    norms = np.abs(basis).max(axis=0)
    weights = np.ones(len(target))
    for _ in range(300):
        root = np.sqrt(weights)
        solution = np.linalg.lstsq(basis / norms * root[:, None], target * root)[0] / norms
        weights *= np.abs(basis @ solution - target)
        weights = weights / weights.max() + 1e-12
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
    # An error on the left of the centre weighs more, and the more so in a wide interval.
    order = 2 * (layout.p_terms + layout.q_degree) + 3
    value = layout.format(mp.tanh((low + high) / 2 - (high - low) ** 2 / order / 4))
    for _ in range(100_000):
        point = layout.format(mp.atanh(float(value)))
        if abs(mp.tanh(float(point)) - float(value)) < float(np.spacing(value)) / 200:
            return float(point), float(value)
        value = np.nextafter(value, layout.format(0))
    raise ArithmeticError(f"no centre in [{low}, {high}]")


def print_layout(layout: Layout) -> None:
    """Fits r coth r = 1 + r^2 P(r^2) / Q(r^2), and any slopes, to the result's error in ULP."""
    centres, values = np.zeros(layout.size), np.zeros(layout.size)
    points = []
    for index, (low, high) in intervals(layout).items():
        centres[index], values[index] = centre(layout, low, high)
        points += [(index, low + (high - low) * share) for share in SHARES]
    slopes = np.array([float(1 - mp.mpf(value) ** 2) for value in values])
    tuned = sorted({i for i, _ in points if values[i] > 0}) if layout.has_slopes else []
    terms = layout.p_terms + layout.q_degree

    def equation(index: int, x: float) -> list[Any]:
        """The error in ULP at x, as a constant and a factor for each unknown."""
        r, t = mp.mpf(x) - centres[index], mp.mpf(values[index])
        rise = mp.tanh(x) - t
        by_q = rise * (1 + t * r) - (0 if index in tuned else (1 - t * t) * r)
        row = [by_q, *(rise * r ** (2 * n + 2) for n in range(layout.p_terms))]
        row += [by_q * r ** (2 * n + 2) for n in range(layout.q_degree)]
        row += [-r * (i == index) for i in tuned]
        # In the first interval the rounding of the quotient leaves only a third as much to spend.
        unit = float(np.spacing(layout.format(np.tanh(x)))) / (1 if t else 3)
        return [entry / (unit * r * (mp.coth(r) + t)) for entry in row]

    equations = np.array([equation(*point) for point in points])
    basis = equations[:, 1:].astype(float)
    unknowns = np.array([0.0] * terms + [slopes[i] for i in tuned])
    for first in [0, 0, *range(terms + bool(tuned))]:  # Later ones absorb each one's rounding.
        errors = (equations @ [1, *unknowns]).astype(float)
        unknowns[first:] = layout.format(unknowns[first:] - minimax(basis[:, first:], errors))
    print(f"{layout.name}: fitted within {np.abs(errors).max():.2f} ULP", file=sys.stderr)
    print(f"const TANH_OFFSET_{layout.name} = {layout.offset}")
    print_table(f"TANH_CENTRES_{layout.name}", centres)
    print_table(f"TANH_VALUES_{layout.name}", values)
    print_table(f"TANH_P_{layout.name}", unknowns[: layout.p_terms])
    if layout.q_degree:
        print_table(f"TANH_Q_{layout.name}", [1, *unknowns[layout.p_terms : terms]])
    if tuned:
        slopes[tuned] = unknowns[terms:]
        print_table(f"TANH_SLOPES_{layout.name}", slopes)


def print_quadratics() -> None:
    """Fits a quadratic in |x| for the half types about each of 32 multiples of a step."""
    density = 6.75
    rows = []
    for index in range(31):
        x = np.linspace(max(index - 0.5, 0.01), index + 0.5, 100) / density
        basis = np.vander(x, 3, True) / np.tanh(x)[:, None]
        if index == 0:  # It starts as x does.
            rows.append([0, 1, *minimax(basis[:, 2:], 1 - basis[:, 1])])
        else:
            rows.append(list(minimax(basis, np.ones(len(x)))))
    print(f"const TANH_DENSITY_HALF = {density}")
    for power, column in enumerate(np.array([*rows, [1, 0, 0]], np.float32).T):
        print_table(f"TANH_QUADRATIC_{power}", column)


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
    above, below = grid * horner_f32(square, top), horner_f32(square, bottom)
    results = above.astype(np.float32) / below.astype(np.float32)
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
print_quadratics()
