"""Trends: workers, memory, sizes and the explorer. python tests/benchmarks/trend.py [--browser]

It reads XJTU-SY Bearing1_1 from BEARINGLAB_DATA. The workers are timed by the clock, so the machine should be idle.
"""

import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import dask
import numpy as np
import xarray as xr
from distributed import Client, LocalCluster
from threadpoolctl import threadpool_limits
from tucker import megabytes, seconds

import bearinglab as bl

PATHS = [Path(os.environ["BEARINGLAB_DATA"], f"xjtu/Bearing1_1/{number}.csv") for number in range(3, 124, 3)]
trend = partial(bl.trend, bearing="UER204", rpm=2100, fs=25_600, progress=False)


def by_the_clock(executor):
    """The time, this process's own CPU time, and the result."""
    start, own = time.perf_counter(), time.process_time()
    life = trend(PATHS, executor=executor)
    return time.perf_counter() - start, time.process_time() - own, life


def untrimmed(settings):
    with dask.config.set({"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}):
        return LocalCluster(n_workers=2, **settings)


def workers(repeats=3):
    """The kinds take turns, so that a busy spell slows them all. Each pool's first run only starts it."""
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1, "silence_logs": 50}
    with (
        ProcessPoolExecutor(1) as one,
        ProcessPoolExecutor(2) as two,
        untrimmed(local) as first,  # before the other, which leaves its setting in this process's environment
        LocalCluster(n_workers=2, **local) as second,
        Client(first) as keeping,
        Client(second) as trimming,
    ):
        pools = {"no executor": None, "one process": one, "two processes": two, "two Dask workers": trimming}
        pools["two Dask workers that keep their memory"] = keeping
        alone, times, own = trend(PATHS), {name: [] for name in pools}, {}
        for name in [*pools] * repeats:
            took, own[name], life = by_the_clock(pools[name])
            xr.testing.assert_identical(life, alone)
            times[name].append(took)
    single = min(times["no executor"] + times["one process"])
    for name, took in times.items():
        ratio = f"{single / min(took):.2f} times as fast as one worker"
        print(f"{len(PATHS)} files, {name}: {min(took):.2f} s, {ratio}; the caller's CPU time {own[name]:.2f} s")


def memory():
    trend(PATHS[:2])
    for count in (10, 100):  # the same ten files, since a verdict's own memory depends on the record
        print(f"{count} files: a peak of {megabytes(partial(trend, PATHS[:40:4] * (count // 10))):.2f} MB")


def sizes():
    for shape in (2000, 30_011, 300_007, 3_072_000, (8, 3_072_000)):
        x = bl.signal(np.random.default_rng(0).normal(size=shape), fs=51_200)
        ours = seconds(partial(bl.trend, [x] * 3, bearing="6205", rpm=1800, progress=False), 1) / 3
        bare = seconds(partial(bl.diagnose, x, bearing="6205", rpm=1800), 2)
        print(f"{shape} samples: {1000 * ours:.0f} ms a record, of which the verdict takes {1000 * bare:.0f} ms")
    for count in (100, 1000, 10_000):
        took = seconds(partial(bl.sweep, lambda n: n, n=range(count), progress=False), 1)
        print(f"a sweep of {count} settings adds {1000 * took / count:.2f} ms to each")


if __name__ == "__main__":
    if "--browser" in sys.argv:
        from explorers import THERE_AND_BACK, driver, measure

        with tempfile.TemporaryDirectory() as folder, driver.serve(folder) as lab:
            measure(lab, "bl.explore.life()", {"record": THERE_AND_BACK * 2})
    else:
        trend(PATHS[:1])  # loads SciPy's BLAS, so that the limit reaches it too
        with threadpool_limits(1):
            memory()
            sizes()
            workers()
