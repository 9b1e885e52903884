"""What is timed whole and not by the element: compiling, and the command on a large file."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from contenders.ew import Kernel, built
from native import CACHE
from report import markdown
from rows import Row

FILE_BYTES = 1 << 30


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def compile_times() -> str:
    sums = [("tanh(x + {})", 4), ("tanh(x + {})", 16), ("tanh(x + {})", 64)]
    sums += [("x * {}", 100), ("x * {}", 500), ("x * {}", 2000)]
    formulas = {f"`{text}`": text for text in ("x + x", "tanh(x)", "softplus(x)", "sin(x)")}
    for term, count in sums:
        terms = " + ".join(term.format(k + 2) for k in range(count))
        formulas[f"A sum of {count} terms `{term.format('k')}`"] = terms
    table = []
    for label, text in formulas.items():
        row = Row("timed", "compile", "f32", "f32", text, {"x": (0, 1)})
        times = [seconds(partial(Kernel, row)) for _ in range(3 if len(text) > 100 else 11)]
        table.append([label, f"{1e3 * statistics.median(times):.1f}"])
    return markdown(["f32 kernel", "ms"], table)


def file_times() -> str:
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        source, target = Path(folder, "in.npy"), Path(folder, "out.npy")
        pattern = np.linspace(-5, 5, 65536, dtype=np.float32)
        np.save(source, np.tile(pattern, FILE_BYTES // pattern.nbytes))
        script = "import numpy as np; np.save('out.npy', np.tanh(np.load('in.npy', 'r')))"
        commands = {
            "`ew run tanh`": [
                str(built("ew")),
                "run",
                "tanh",
                "x=in.npy",
                "-o",
                "out.npy",
            ],
            "NumPy: map, `tanh`, save": [sys.executable, "-c", script],
            "`cp`": ["cp", "--reflink=never", "in.npy", "out.npy"],
        }
        times: dict[str, list[float]] = {label: [] for label in commands}
        for _ in range(3):
            for label, command in commands.items():
                times[label].append(seconds(partial(subprocess.check_call, command, cwd=folder)))
                expected = pattern if command[0] == "cp" else np.tanh(pattern)
                np.testing.assert_allclose(np.load(target, "r")[-pattern.size :], expected, 1e-6)
                target.unlink()
    return markdown(["Command", "Seconds"], [[k, f"{min(v):.2f}"] for k, v in times.items()])


LATENCIES = {"compile": compile_times, "file": file_times}
