"""Start-up times, and each tutorial from top to bottom on one CPU: python tests/benchmarks/tutorials.py (Linux)"""

import os
import subprocess
import sys
import time
import timeit
from pathlib import Path

import nbformat
from nbclient import NotebookClient

PEAK = "import resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000)"


def start_up(*command):
    return min(timeit.repeat(lambda: subprocess.run(command, check=True, capture_output=True), number=1, repeat=5))


if __name__ == "__main__":
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for module in ("xarray", "bearinglab"):
        print(f"import {module}: {start_up(sys.executable, '-c', f'import {module}'):.2f} s")
    print(f"bearinglab --help: {start_up(Path(sys.executable).with_name('bearinglab'), '--help'):.2f} s")
    for path in sorted(Path(__file__).parents[2].glob("tutorials/*.ipynb")):
        notebook, start = nbformat.read(path, as_version=4), time.perf_counter()
        notebook.cells.append(nbformat.v4.new_code_cell(PEAK))
        NotebookClient(notebook).execute()
        peak = notebook.cells[-1].outputs[0].text.strip()
        print(f"{path.stem}: {time.perf_counter() - start:.0f} s, {peak} MB", flush=True)
