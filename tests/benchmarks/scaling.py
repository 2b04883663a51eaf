"""Every method, with its defaults, from 2,000 samples to eight channels of a minute: python tests/benchmarks/scaling.py

Names given as arguments pick methods. Each call runs in a process of its own, so that its memory is the real peak above
the level before the call. Linux only.
"""

import ctypes
import multiprocessing
import re
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import bearinglab as bl

FS, RPM, BEARING = 51_200, 1490, bl.Bearing.named("6205")
SHAPES = [(1, 2000), (1, 30_011), (1, 300_007), (1, 3_072_007), (8, 3_072_007)]  # all but the first are prime
PLAIN = """rms kurtosis crest_factor spectrum envelope envelope_spectrum spectrogram kurtogram infogram emd
hilbert_spectrum correlogram whiteness ar_criteria ar_model prewhiten compare_models fast_ica emd_ica mend_gaps
ksvd ukf_dictionary tssa count_sources separate_faults diagnose"""


def saved_and_restored(x):
    with tempfile.TemporaryDirectory() as folder:
        bl.save(x, Path(folder, "x.nc"))
        return bl.restore(Path(folder, "x.nc"))


@cache
def model():
    return bl.ukf_dictionary(recording(1, 2000), steps=2)


METHODS = {name: getattr(bl, name) for name in PLAIN.split()} | {
    "bandpass": lambda x: bl.bandpass(x, band=(5000, 9000)),
    "lrantd": lambda x: bl.fused_spectrum(bl.lrantd(bl.spectrogram_tensor(x))),
    "reconstruct": lambda x: bl.reconstruct(x, model()),
    "save, restore": saved_and_restored,
    "plot.waveform": lambda x: bl.plot.waveform(x).figure.canvas.draw(),
}


def recording(channels, length):
    x = bl.simulate.recording(BEARING, rpm=RPM, fs=FS, duration=length / FS, resonance=7000, snr=-5).signal
    if channels > 1:
        x = bl.signal([np.roll(x.values, 1000 * shift) for shift in range(channels)], fs=FS)
    return x.assign_attrs(rpm=RPM, bearing="6205")


def process_megabytes(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def _measure(method, x, answer):
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    level, times, peak = process_megabytes("VmRSS"), [], None
    try:
        while len(times) < 5 and sum(times) < 1:
            start = time.process_time()
            method(x)
            times.append(time.process_time() - start)
            peak = peak or process_megabytes("VmHWM") - level
        answer.send((min(times), peak))
    except ValueError:
        answer.send((time.process_time() - start, None))


def cost(method, x):
    """CPU seconds, and megabytes or `None` for a refusal."""
    result, answer = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=_measure, args=(method, x, answer))
    process.start()
    answer.close()
    process.join()
    return result.recv()


if __name__ == "__main__":
    signals = [recording(*shape) for shape in SHAPES]
    print("| Method |", *(f"{channels} x {length:,} |" for channels, length in SHAPES), "Growth |")
    for name in sys.argv[1:] or METHODS:
        METHODS[name](signals[1][:8000])  # imports
        with threadpool_limits(1):
            costs = [cost(METHODS[name], x) for x in signals]
        cells = [f"{1000 * s:,.0f} ms, " + ("refused" if size is None else f"{size:,.0f} MB") for s, size in costs]
        growth = "" if costs[2][1] is None else "{:.0f}, {:.0f}".format(*np.divide(costs[2], costs[1]))
        print(f"| `{name}` |", " | ".join(cells), f"| {growth} |", flush=True)
