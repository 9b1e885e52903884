"""Draws each row's ratio as a dot, by group."""

from pathlib import Path
from statistics import geometric_mean

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from report import GOALS, ratios
from results import Result


@matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "ew", "font.size": 9})
def draw(path: Path, results: list[Result]) -> None:
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    random = np.random.default_rng(1)
    goals = [goal for goal in GOALS if goal.results(results)]
    for y, goal in enumerate(goals):
        found = ratios(goal.results(results))
        spread = y + random.uniform(-0.25, 0.25, len(found))
        dots = axes.plot(found, spread, "o", color="#2a6fb0", markersize=3.5, alpha=0.55)
        mean = axes.vlines(geometric_mean(found), y - 0.4, y + 0.4, color="black", zorder=3)
        if goal.mean:
            aim = axes.vlines(goal.mean, y - 0.4, y + 0.4, color="#d1701c", linestyles=":")
    axes.axvline(1, color="gray", linewidth=0.8)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_xlabel("Speed of ew over the fastest peer: one thread, 65,536 elements")
    axes.set_yticks(range(len(goals)), [goal.label for goal in goals])
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    labels = ["One row", "Geometric mean", "Goal for the mean"]
    figure.legend([dots[0], mean, aim], labels, loc="outside upper right", ncols=3, frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
