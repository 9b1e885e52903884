"""The cache, threads, fork and pickling."""

import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import ewise
import numpy as np
import pytest
from numpy.testing import assert_array_equal

SOURCE = "kernel scale<T: float>(x: T, param by: T = 2) -> T { return x * by }"


def test_new_numbers_and_shapes_need_no_compile():
    scale = ewise.compile(SOURCE).scale
    before = ewise.cache_info().misses
    for n in range(1, 5):
        x = np.ones((n, n))[::-1]
        for given in ({}, {"by": n}, {"by": n / 2}, {"by": np.float32(n)}):
            assert scale(x, **given)[0, 0] == given.get("by", 2)
        assert ewise.evaluate("x - k", x=x, k=n / 2)[0, 0] == 1 - n / 2
        pickle.loads(pickle.dumps(scale))(x)
    assert ewise.cache_info().misses == before + 2


def test_one_expression_follows_the_names_and_types_of_each_call():
    for _ in range(2):
        assert ewise.evaluate("a - b", a=5, b=3) == 2
        assert ewise.evaluate("a - b", b=5, a=3) == -2
        assert ewise.evaluate("a - b", b=5, a=3.5) == -1.5
        assert ewise.evaluate("a - b", b=5, a=3.5, dtype="f16").dtype == np.float16


def test_the_cache_is_bounded_and_evicts_no_running_code():
    limit = ewise.cache_info().maxsize
    x, done = np.arange(200_000), threading.Event()

    def keep_running():
        while not done.is_set():
            assert_array_equal(ewise.evaluate("x * 3", x=x), x * 3)
            ewise._code.specialise.cache_clear()

    def compile_and_check(k):
        assert_array_equal(ewise.evaluate(f"x + {k}", x=x), x + k)

    with ThreadPoolExecutor(4) as pool:
        runner = pool.submit(keep_running)
        try:
            list(pool.map(compile_and_check, range(30)))
        finally:
            done.set()
        runner.result()
        list(pool.map(compile_and_check, range(limit + 10)))
    assert ewise.cache_info().currsize == limit


@pytest.mark.parametrize("work", ["run", "compile"])
def test_other_threads_go_on_meanwhile(work):
    """With switching put off, the other thread can run only if this one lets go of the GIL."""
    x = np.ones(1_000_000 if work == "run" else 1)
    ewise.evaluate("sin(x) + 0", x=x)
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: (go.wait(), ran.append(True)))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        for k in range(200):
            if not ran:
                ewise.evaluate(f"sin(x) + {0 if work == 'run' else k}", x=x)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_calls_leak_no_references():
    x, out, number = np.ones(3), np.ones(3), float("1.5")
    counts = [sys.getrefcount(item) for item in (x, out, number, x.dtype)]
    for _ in range(10):
        ewise.add(x, number, out=out)
        ewise.evaluate("x + k, x", x=memoryview(x), k=number, out=(out, None), dtype=float)
        with pytest.raises(ValueError):
            ewise.add(x, x[:2], out=out)
    after = [sys.getrefcount(item) for item in (x, out, number, x.dtype)]
    assert after == counts


def test_kernels_pickle_into_another_process(run_script):
    module = ewise.compile(SOURCE)
    data = pickle.dumps((ewise.neg, ewise.evaluate, module, module.scale))
    run_script(f"""
        import pickle
        neg, evaluate, module, scale = pickle.loads({data!r})
        assert (neg(1), evaluate("a + 1", a=1), module.scale(2.0), scale(2.0, 3)) == (-1, 2, 4, 6)
    """)


def test_fork_while_other_threads_compile_and_run(run_script):
    run_script("""
        import itertools, multiprocessing, threading, numpy as np, ewise
        x, done = np.ones(4_000_000), threading.Event()

        def check(k):
            return ewise.evaluate(f"sqrt(x) + {k}", x=x)[-1] == k + 1

        def churn():
            all(check(k) and not done.is_set() for k in itertools.count(100))

        check(0)
        thread = threading.Thread(target=churn)
        thread.start()
        try:
            for k in range(6):
                with multiprocessing.get_context("fork").Pool(1) as pool:
                    assert pool.apply_async(check, [k]).get(60)
        finally:
            done.set()
    """)


def test_exit_while_daemon_threads_compile(run_script):
    for _ in range(8):
        run_script("""
            import itertools, threading, ewise
            started = threading.Event()

            def churn(first):
                for k in itertools.count(first):
                    ewise.evaluate(f"sin(x) + {k}", x=[1.0])
                    started.set()

            for first in range(0, 6000, 1000):
                threading.Thread(target=churn, args=[first], daemon=True).start()
            started.wait()
        """)
