"""How hard the personal cases are, and what a class of 200 costs: python tests/benchmarks/course.py [SECRET]"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import bearinglab as bl
from bearinglab.course.cases import DIFFICULTIES

STUDENTS = [f"{number:05}" for number in range(200)]
CLEAR = 5  # a line ratio that no sound bearing's case reaches


def ratios(x, band):
    lines = bl.envelope_spectrum(x, band=band)
    rates = bl.Bearing.named(x.bearing).frequencies(x.rpm)
    return {fault: float(bl.line_ratio(lines, rate)) for fault, rate in rates.items()}


def difficulty(name, secret):
    seen, noise, wrong = {"no filter": [], "kurtogram": [], "key's band": []}, 0, []
    for student in STUDENTS:
        case = bl.course.case(student, secret=secret, difficulty=name)
        x = case.recording()
        for way, band in zip(seen, (None, bl.best_band(bl.kurtogram(x)["kurtosis"]), case.band), strict=True):
            found = ratios(x, band)
            if case.fault == "none":
                noise = max(noise, *found.values())
            else:
                seen[way].append(found[case.fault])
        if (verdict := bl.diagnose(x).verdict) != case.fault:
            wrong.append(f"{student}: {case.fault} as {verdict}")
    print(f"{name}: diagnose agrees in {1 - len(wrong) / len(STUDENTS):.1%}", wrong[:10])
    for way, found in seen.items():
        print(f"  {way}: {np.mean(np.greater(found, CLEAR)):.0%} of {len(found)} show, median {np.median(found):.1f}")
    print(f"  sound bearings: at most {noise:.1f}")


def command(*arguments):
    start = time.perf_counter()
    script = "from bearinglab.cli import main; raise SystemExit(main())"
    _, status, used = os.wait4(subprocess.Popen([sys.executable, "-c", script, *arguments]).pid, 0)
    assert status == 0
    wall, cpu = time.perf_counter() - start, used.ru_utime + used.ru_stime
    print(
        f"{arguments[0]}: {wall:.1f} s ({cpu:.1f} s of CPU), the whole process peaks at {used.ru_maxrss / 1e3:.0f} MB"
    )


if __name__ == "__main__":
    secret = sys.argv[1] if sys.argv[1:] else "benchmark"
    with TemporaryDirectory() as folder:
        roster, key, cases, marks = (Path(folder, name) for name in ("roster.csv", "key.csv", "cases", "marks.csv"))
        roster.write_text("\n".join(["student", *STUDENTS]))
        command("cases", roster, "--secret", secret, "--out", cases, "--key", key)
        command("mark", key, "--key", key, "--out", marks)
    for name in DIFFICULTIES:
        difficulty(name, secret)
