"""Holds every contender in a process to one instruction set and one thread count."""

import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from unittest.mock import patch

from cases import Setting
from measure import Timing, measure
from native import CACHE, HERE, PEERS
from rows import Row

LEVELS = {
    "avx512": {"EW_TARGET": "native"},
    "avx2": {
        "EW_TARGET": "x86-64-v3",
        "ONEDNN_MAX_CPU_ISA": "AVX2",  # OpenVINO reads it too
        "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
        "ATEN_CPU_CAPABILITY": "avx2",
        "CXX": f"{HERE}/contenders/g++-avx2",
        "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
        "NUMBA_CPU_NAME": "x86-64-v3",
        "NUMBA_CPU_FEATURES": "",
    },
}
if "avx512vl" not in Path("/proc/cpuinfo").read_text():
    del LEVELS["avx512"]
WIDEST = next(iter(LEVELS))


def environment(level: str, threads: int) -> dict[str, str]:
    return LEVELS[level] | {
        "EW_THREADS": str(threads),
        "OMP_NUM_THREADS": str(threads),
        "NUMEXPR_NUM_THREADS": str(threads),
        "KMP_BLOCKTIME": "1",  # milliseconds of spinning, which would slow the next contender
        # Without this, conda-forge's Inductor finds no vector unit and compiles scalar code.
        "LD_PRELOAD": f"{PEERS}/lib/libsleef.so",
        "TORCHINDUCTOR_CACHE_DIR": f"{CACHE}/inductor-{level}",
        "TORCHINDUCTOR_COMPILE_THREADS": "1",
        "JAX_PLATFORMS": "cpu",
        "JAX_ENABLE_X64": "1",
        "JAX_CPU_ENABLE_ASYNC_DISPATCH": "0",
        "JAX_COMPILATION_CACHE_DIR": f"{CACHE}/xla-{level}",
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    }


class Worker:
    """A process of its own, since peers read their settings once. It has a CPU for each thread."""

    def __init__(self, level: str, threads: int) -> None:
        self.environment = environment(level, threads)
        self.cpus = sorted(os.sched_getaffinity(0))[-threads:]
        self._start()

    def _start(self) -> None:
        spawn = multiprocessing.get_context("spawn")
        self.pool = ProcessPoolExecutor(1, spawn, os.sched_setaffinity, (0, self.cpus))

    def measure(self, row: Row, setting: Setting, names: list[str]) -> dict[str, Timing]:
        """A contender that crashes costs this case, and not the whole run."""
        try:
            with patch.dict(os.environ, self.environment):
                return self.pool.submit(measure, row, setting, names).result()
        except BrokenProcessPool:
            print(f"{row.name} {row.dtype}: the process crashed", file=sys.stderr)
            self._start()
            return {}

    def close(self) -> None:
        self.pool.shutdown()
