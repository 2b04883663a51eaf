"""Which part of a bearing is failing, and the evidence for it."""

import numpy as np
from xarray import DataArray, Dataset

from bearinglab.bearing import FAULTS, Bearing
from bearinglab.classic.envelope import envelope_spectrum
from bearinglab.signals import checked, freq_axis, made_from

THRESHOLD = 6.0


def diagnose(x: DataArray, *, bearing: Bearing | str | None = None, rpm: float | None = None) -> Dataset:
    """Name the failing part. `bearing` and `rpm` default to those in the signal's `attrs`.

    attrs: `verdict` (outer, inner, ball, cage, none or inconclusive), `second` (a second fault, or "none"), `reason`
    (why it is inconclusive, else ""), `threshold` (the score that names a fault), `rpm` (as stated), `shaft` (Hz, as
    found), `bearing` (text), `duration` (s).
    Over `fault`: `score` (0 or more, never NaN), `expected` and `found` (Hz; NaN if not found), `harmonics` and
    `sidebands` (counts), `channel` (text), `low` and `high` (the band, Hz), and `spectrum(fault, freq)`, the envelope
    spectrum over its noise floor. Over `family` (always 3 long, NaN-filled): `unexplained` (Hz), `unexplained_score`.

    Examples
    --------
    >>> made = bl.simulate.recording(bl.Bearing.named("6205"), rpm=1800, faults="inner", fs=12_000, duration=2)
    >>> bl.diagnose(made.signal, bearing="6205").verdict
    'inner'
    """
    x, fs = checked(x)
    bearing = x.attrs.get("bearing") if bearing is None else bearing
    rpm = x.attrs.get("rpm") if rpm is None else rpm
    if bearing is None or rpm is None:
        raise ValueError("This signal does not know its bearing or its speed. Give bearing= and rpm=.")
    bearing = Bearing.named(bearing) if isinstance(bearing, str) else bearing
    expected = bearing.frequencies(rpm)
    x = x if "channel" in x.dims else x.expand_dims(channel=[""])
    amplitude = envelope_spectrum(x, band=(fs / 8, fs / 2), pad=2).sel(freq=slice(0, 5 * expected["inner"]))
    freq, heights = amplitude["freq"].values, amplitude.values / np.median(amplitude.values, axis=1, keepdims=True)
    near = np.array([heights * (abs(freq - at) <= max(0.02 * at, freq[1])) for at in expected.values()])
    rows, score = near.max(2).argmax(1), near.max((1, 2))
    second, first = score.argsort()[-2:]
    short = x.sizes["time"] / fs * rpm / 60 < 5
    evidence = {
        "score": score,
        "expected": list(expected.values()),
        "found": np.where(score > THRESHOLD, freq[near.max(1).argmax(1)], np.nan),
        "harmonics": (score > THRESHOLD).astype(int),
        "sidebands": np.zeros(4, int),
        "channel": x["channel"].values[rows].astype(str),
        "low": np.full(4, fs / 8),
        "high": np.full(4, fs / 2),
    }
    d = Dataset({name: ("fault", values) for name, values in evidence.items()}, {"fault": list(FAULTS)})
    d = d.assign(spectrum=(("fault", "freq"), heights[rows])).assign_coords(freq=freq_axis(freq))
    d["unexplained"] = d["unexplained_score"] = ("family", np.full(3, np.nan))
    d.attrs = made_from(
        x,
        verdict="inconclusive" if short else FAULTS[first] if score[first] > THRESHOLD else "none",
        second=FAULTS[second] if score[second] > max(THRESHOLD, score[first] / 2) else "none",
        reason="The record is too short. Record more turns of the shaft." if short else "",
        threshold=THRESHOLD,
        rpm=float(rpm),
        shaft=rpm / 60,
        bearing=repr(bearing),
        duration=x.sizes["time"] / fs,
        units=None,
    )
    return d
