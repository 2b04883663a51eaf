"""LRANTD against tensorly on the paper's three tensors: python tests/benchmarks/tucker.py"""

import time
import tracemalloc
from functools import partial

import numpy as np
from tensorly.decomposition import non_negative_tucker_hals
from threadpoolctl import threadpool_limits

import bearinglab as bl


def seconds(job, repeats=7):
    """The best CPU time."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def megabytes(job):
    """The peak above the level before the call."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def factors(x, ranks=(4, 4, 2), **settings):
    return bl.lrantd(bl.spectrogram_tensor(x, **settings), ranks=ranks)


def against_tensorly(number, ranks):
    x = bl.datasets.xjtu("Bearing1_1", number).sel(channel="horizontal")
    job = partial(factors, x, ranks, **bl.tucker.PAPER)
    stored = np.ascontiguousarray(bl.spectrogram_tensor(x, **bl.tucker.PAPER), dtype=float)
    error = np.linalg.norm(stored - bl.tucker.rebuild(job()).values) / np.linalg.norm(stored)
    ours, start = seconds(job), time.process_time()
    _, errors = non_negative_tucker_hals(
        stored, list(ranks), n_iter_max=20, init="random", random_state=0, tol=0, return_errors=True
    )
    theirs = time.process_time() - start
    print(
        f"record {number}: {1000 * ours:.0f} ms, {megabytes(job):.0f} MB, error {error:.4f}; "
        f"tensorly {theirs:.1f} s, error {errors[-1]:.4f}; {theirs / ours:.0f} times as fast"
    )


def refits():
    x = bl.datasets.xjtu("Bearing1_1", 78)
    for name, settings in {"defaults": {}, "paper's settings": {**bl.tucker.PAPER, "length": None}}.items():
        tensor = bl.spectrogram_tensor(x, **settings)
        times = [seconds(partial(bl.lrantd, tensor, ranks=(rank, rank, 2))) for rank in range(1, 9)]
        print(f"a whole two-channel record, {name}, ranks 1 to 8:", *(f"{1000 * t:.0f}" for t in times), "ms")


if __name__ == "__main__":
    bl.tucker  # noqa: B018 (loads SciPy's BLAS, so that the limit reaches it too)
    with threadpool_limits(1):
        for case in ((66, (4, 4, 2)), (78, (3, 3, 2)), (80, (3, 3, 2))):
            against_tensorly(*case)
        refits()
