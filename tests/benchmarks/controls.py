"""Every explorer on its own example: python tests/benchmarks/controls.py

Prints the kernel's CPU time for the slowest moves; with --leaks, its memory over 500 moves and 50 openings.
"""

import gc
import sys
import threading
import time
from itertools import cycle, islice

import numpy as np
from matplotlib.figure import Figure
from scaling import process_megabytes

import bearinglab as bl

SLIDERS = {"bearing": "rpm", "envelope": "band", "lrantd": "patterns", "prewhiten": "order", "dictionary": "step"}
SLIDERS |= {"tssa": "rank", "life": "record", "recording": "trim"}


def positions(control):
    """Up to five values from one end of a control to the other."""
    if hasattr(control, "options"):
        values = [option[1] if isinstance(option, tuple) else option for option in control.options]
        values = [values[round(place)] for place in np.linspace(0, len(values) - 1, min(len(values), 5))]
        return [(low, values[-1]) for low in values[:-1]] if isinstance(control.index, tuple) else values
    if hasattr(control, "min"):
        values = np.linspace(control.min, control.max, 5).tolist()
        if isinstance(control.value, tuple):
            return [(low, control.max) for low in values[:-1]]
        return [type(control.value)(value) for value in values]
    return [not control.value] if isinstance(control.value, bool) else []


def slowest_moves(explorer):
    slowest = {}
    for name, control in explorer.controls.items():
        start = control.value
        for value in positions(control):
            began = time.process_time()
            control.value = value
            slowest[name] = max(slowest.get(name, (0, "")), (time.process_time() - began, str(value)))
        control.value = start
    return sorted(slowest.items(), key=lambda item: item[1], reverse=True)


def memory_over(actions):
    """Megabytes after a fifth of the actions, and after all."""
    levels = []
    for count, action in enumerate(actions, 1):
        action()
        if count in (len(actions) // 5, len(actions)):
            gc.collect()
            levels.append(process_megabytes("VmRSS"))
    return "{:.0f} to {:.0f} MB".format(*levels)


def leaks(name, slider):
    explorer = getattr(bl.explore, name)()
    values = islice(cycle(positions(explorer.controls[slider])), 500)
    moves = memory_over([lambda value=value, move=explorer.set: move(**{slider: value}) for value in values])
    explorer.close()
    del explorer
    openings = memory_over([lambda: getattr(bl.explore, name)().close()] * 50)
    figures = sum(isinstance(each, Figure) for each in gc.get_objects())
    print(f"{name}: 500 moves, {moves}; 50 openings, {openings}; {figures} figures, {threading.active_count()} threads")


if __name__ == "__main__":
    if "--leaks" in sys.argv:
        for name in bl.explore.__all__:
            leaks(name, SLIDERS[name])
    else:
        for name in bl.explore.__all__:
            explorer = getattr(bl.explore, name)()
            moves = slowest_moves(explorer)[:4]
            print(name, *(f"{control}={value}: {1000 * took:.0f} ms;" for control, (took, value) in moves), flush=True)
            explorer.close()
