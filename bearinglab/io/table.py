"""What a reader found in a file, and how that becomes a signal: which column is time, and what the rate is."""

import re
from typing import NamedTuple

import numpy as np
from xarray import DataArray

from bearinglab.signals import check_positive, sampling_rate, signal

SECONDS = re.compile(r"(t|time)[ _]*(s|\(s\)|\[s\])?", re.IGNORECASE)
SLOWEST = 300  # Hz; stamps that give less may well be milliseconds
SAME_RATE = 1e-3  # rates closer than this, relatively, differ only by rounding


class Table(NamedTuple):
    """Columns of numbers by name, and the sampling rate if the file states one."""

    columns: dict[str, np.ndarray]
    fs: float | None = None


def to_signal(table: Table, fs: float | None) -> DataArray:
    """The table's channels, at the one rate on which the caller, the file and its time column agree."""
    channels = dict(table.columns)
    rates = {"fs=": fs, "the file": table.fs}
    if len({values.size for values in channels.values()}) > 1:
        sizes = ", ".join(f"{name} ({values.size:,})" for name, values in channels.items())
        raise ValueError(f"Its arrays differ in length: {sizes}. Save one recording in a file of its own.")
    for name, values in table.columns.items():
        if SECONDS.fullmatch(name):
            rates[f"the column {name!r}"] = _rate_of(name, channels.pop(name))
        elif _counts(values):
            raise ValueError(
                f"The column {name!r} runs like a clock or a counter, not a vibration. "
                "Name it 'time' if it holds seconds; otherwise remove it and give fs=."
            )
    if not channels:
        raise ValueError("It has no samples of any channel. Export the recording again.")
    return signal(np.stack(list(channels.values())), fs=_agreed(rates), channels=list(channels))


def _rate_of(name: str, stamps: np.ndarray) -> float:
    if (stamps == stamps.round()).all():
        raise ValueError(f"The column {name!r} holds whole numbers, so probably not seconds. Remove it and give fs=.")
    rate = sampling_rate(DataArray(stamps, {"time": stamps}))
    if rate < SLOWEST and name.lower() in ("t", "time"):
        raise ValueError(
            f"The column {name!r} has no unit, and in seconds it would mean only {rate:g} Hz. "
            "If that is right, name it 'time_s'; otherwise remove it and give fs=."
        )
    return rate


def _counts(values: np.ndarray) -> bool:
    """Vibration falls about as often as it rises; a clock falls only when it wraps round."""
    steps = np.diff(values)
    rises, falls = (steps > 0).sum(), (steps < 0).sum()
    return bool(rises > 5 * falls or (falls and not rises))


def _agreed(rates: dict[str, float | None]) -> float:
    known = {origin: rate for origin, rate in rates.items() if rate is not None}
    if not known:
        raise ValueError("No sampling rate was found in it. Give the rate in Hz, as in bl.load(path, fs=25_600).")
    for origin, rate in known.items():
        check_positive(f"The rate from {origin}", rate)
    if max(known.values()) > min(known.values()) * (1 + SAME_RATE):
        claims = " but ".join(f"{rate:g} Hz from {origin}" for origin, rate in known.items())
        raise ValueError(f"The sampling rates disagree: {claims}. Remove the one that is wrong.")
    return next(iter(known.values()))
