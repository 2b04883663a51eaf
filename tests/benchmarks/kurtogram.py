"""The kurtogram against openconmo's: pip install --no-deps openconmo==0.0.6 && python tests/benchmarks/kurtogram.py"""

import time
import timeit

import numpy as np
from openconmo.kurtogram import fast_kurtogram
from threadpoolctl import threadpool_limits

import bearinglab as bl


def milliseconds(call):
    return 1000 * min(timeit.repeat(call, timer=time.process_time, number=1, repeat=15))


if __name__ == "__main__":
    impacts = bl.simulate.impacts(rate=23, resonance=3400, fs=12_000, duration=10)
    x = impacts / impacts.std() + np.random.default_rng(0).normal(scale=2, size=impacts.size)
    with threadpool_limits(1):
        ours = milliseconds(lambda: bl.kurtogram(x, levels=7))
        theirs = milliseconds(lambda: fast_kurtogram(x.values, 12_000, 7))
    print(f"Ten seconds at 12 kHz, seven levels: {ours:.1f} ms, {theirs / ours:.0f} times openconmo's {theirs:.0f} ms")
    print("A resonance at 3400 Hz is found in", bl.best_band(bl.kurtogram(x, levels=7)["kurtosis"]))
