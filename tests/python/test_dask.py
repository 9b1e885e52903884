"""Kernels travel to Dask's workers, and lazy or labelled arrays are not read by accident."""

import dask.array as da
import ewise
import numpy as np
import pytest
import xarray
from distributed import Client, LocalCluster

WORKERS, MEMORY_LIMIT = 2, 400 << 20


def test_an_array_larger_than_the_workers_memory():
    kernel = ewise.compile("kernel f(x: i64, param k: i64) -> i64 { return x * k + 1 }").f
    n = 120_000_000
    x = da.arange(n, chunks=2_000_000, dtype=np.int64)
    assert x.nbytes > WORKERS * MEMORY_LIMIT
    cluster = LocalCluster(
        n_workers=WORKERS,
        threads_per_worker=1,
        memory_limit=MEMORY_LIMIT,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster) as client:
        assert x.map_blocks(kernel, k=3).sum().compute() == 3 * n * (n - 1) // 2 + n
        assert max(client.run(lambda: ewise.cache_info().misses).values()) == 1
        with pytest.raises(OverflowError, match="overflow"):
            x[:9].map_blocks(ewise.mul, 2**62, dtype=np.int64).compute()


def test_dask_and_xarray_objects_are_refused_with_the_cure():
    with pytest.raises(TypeError, match="map_blocks"):
        ewise.neg(da.ones(3))
    labelled = xarray.DataArray([1, 2], coords={"t": [5, 6]})
    with pytest.raises(TypeError, match="apply_ufunc"):
        ewise.neg(labelled)
    assert xarray.apply_ufunc(ewise.neg, labelled).identical(-labelled)
