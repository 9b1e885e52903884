"""Holds every contender in a process to one instruction set and one thread count."""

import multiprocessing
import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from unittest.mock import patch

from native import CACHE, HERE, PEERS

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


@contextmanager
def worker(level: str, threads: int) -> Iterator[ProcessPoolExecutor]:
    """A fresh process, since peers read their settings once. It has one CPU for each thread."""
    cpus = sorted(os.sched_getaffinity(0))[-threads:]
    spawn = multiprocessing.get_context("spawn")
    with (
        patch.dict(os.environ, environment(level, threads)),
        ProcessPoolExecutor(1, spawn, os.sched_setaffinity, (0, cpus)) as process,
    ):
        yield process
