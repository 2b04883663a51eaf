"""Signals, and the input checks that every method shares.

A signal is a `DataArray` with a `time` dimension in seconds, and `channel` if it has several.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from xarray import DataArray, Dataset, Variable

Band = tuple[float, float]

MAX_SAMPLES = 100_000_000  # over all channels: four minutes of eight channels at 51.2 kHz


def signal(
    values: ArrayLike, *, fs: float, units: str | None = None, channels: Sequence[str] | None = None
) -> DataArray:
    """Label samples taken `fs` times a second: `(time)` from 1-D values, `(channel, time)` from 2-D.

    Examples
    --------
    >>> bl.signal([0.0, 1.0, 0.0, -1.0], fs=4, units="g").time.values.tolist()
    [0.0, 0.25, 0.5, 0.75]
    """
    check_positive("fs", fs)
    _check_size(np.size(values))
    samples = _real(np.asanyarray(values))
    if samples.ndim not in (1, 2):
        raise ValueError(f"The values have shape {samples.shape}; give one row of samples, or one row per channel.")
    coords: dict[str, Any] = {"time": time_axis(np.arange(samples.shape[-1]) / fs)}
    if samples.ndim == 2:
        if len(samples) > samples.shape[1]:
            raise ValueError(f"The values have shape {samples.shape}: more channels than samples. Transpose them.")
        coords = {"channel": list(map(str, range(len(samples))) if channels is None else channels), **coords}
    if channels is not None and (samples.ndim == 1 or not len(channels) == len(set(channels)) == len(samples)):
        raise ValueError(f"channels={channels!r} must name each row of 2-D values once; the shape is {samples.shape}.")
    return DataArray(np.array(samples), coords, tuple(coords), attrs={"units": units} if units else {})


def sampling_rate(x: DataArray | Dataset) -> float:
    """Samples per second, read from the `time` coordinate.

    Examples
    --------
    >>> bl.sampling_rate(bl.signal(range(100), fs=25_600)[::2])
    12800.0
    """
    if not isinstance(x, DataArray | Dataset) or "time" not in x.dims or "time" not in x.coords:
        raise ValueError(f"This {type(x).__name__} has no time axis. Make a signal with bl.signal(values, fs=...).")
    time = x["time"].values
    if time.dtype.kind not in "fiu":
        raise ValueError(f"The time axis holds {time.dtype} values; it must hold seconds as numbers.")
    if time.size < 2:
        raise ValueError(f"The signal is empty or nearly so ({time.size} samples). Check the slice that made it.")
    span, steps = float(time[-1]) - float(time[0]), np.diff(time)
    step, rounding = span / steps.size, float(np.spacing(max(abs(time[0]), abs(time[-1]))))
    if not (steps.min() > 0 and steps.max() - steps.min() <= 0.01 * step + 2 * rounding):
        raise ValueError(
            f"The time axis is uneven: its steps run from {steps.min():.6g} to {steps.max():.6g} s. "
            "Take one unbroken stretch, or interpolate onto evenly rising times."
        )
    # Keep only the digits that the stamps can vouch for, so that 25,600 Hz is not 25,599.999999996.
    digits = int(np.clip(-np.log10(2 * rounding / span), 6, 12))
    return float(f"{1 / step:.{digits}g}")


def checked(x: DataArray, *, gaps: bool = False, dead: bool = False) -> tuple[DataArray, float]:
    """The signal in float64 with time last, and its rate; or an error that says why no method can use it.

    The samples may be the caller's own, so a method must not write to them. `gaps` lets NaN through, and `dead`
    a constant channel beside a live one.
    """
    if isinstance(x, Dataset):
        raise ValueError(f"This is a Dataset, not a signal. Pick one of its variables: {list(x.data_vars)}.")
    fs = sampling_rate(x)
    _check_size(x.size)
    x = with_units(x).transpose(..., "time")
    x = x.copy(deep=False, data=_real(x.values))
    if not np.isfinite(x.values).all():
        _refuse(x, np.isinf(x.values), "infinite", "Cut them out with x.sel(time=slice(start, end)).")
        if not gaps:
            _refuse(x, np.isnan(x.values), "missing", "bl.mend_gaps(x) fills short gaps or takes a whole stretch.")
    varies = np.fmax.reduce(x.values, axis=-1) > np.fmin.reduce(x.values, axis=-1)
    if not (varies.any() if dead else varies.all()):
        where = zip(x.dims, np.argwhere(~varies)[0], strict=False)
        name = "".join(f" in {dim} {x[dim].values.tolist()[index]!r}" for dim, index in where)
        raise ValueError(f"The signal is constant or has no known sample{name}. Check the sensor, or leave it out.")
    return x, fs


def with_units(x: DataArray) -> DataArray:
    """Channels that differ in unit have a `units` coordinate. Once those chosen agree, it moves to `attrs`."""
    if "units" not in x.coords or len(units := np.unique(x["units"])) != 1:
        return x
    return x.drop_vars("units").assign_attrs(made_from(x, units=str(units[0]) or None))


def raised(x: DataArray, power: float) -> DataArray:
    """`x`, labelled with its unit to a `power`."""

    def spelled(unit: str) -> str:
        base = unit if unit.isalpha() else f"({unit})"
        return unit and {1: unit, 2: f"{base}²", 0.5: f"√{base}"}.get(power, f"{base}^{power:g}")

    if "units" in x.coords:
        return x.assign_coords(units=x["units"].copy(data=np.vectorize(spelled)(x["units"].values)))
    return x.assign_attrs(units=spelled(x.attrs["units"])) if "units" in x.attrs else x


def unitless(x: DataArray) -> DataArray:
    """`x` without its unit and the name of its quantity, which do not hold for a result that is a pure number."""
    bare = x.drop_vars("units", errors="ignore").copy(deep=False)
    bare.attrs = made_from(x, units=None, long_name=None)
    return bare


def standardised(samples: np.ndarray) -> np.ndarray:
    """Each row about its mean and at a power of 1, so that no threshold depends on the signal's unit."""
    centred = samples - samples.mean(axis=-1, keepdims=True)
    return centred / np.sqrt(np.vecdot(centred, centred) / centred.shape[-1])[..., None]


def one_channel(x: DataArray, along: Hashable = "time") -> DataArray:
    """`x` with `along` as its only dimension. Where that would mean choosing, the caller is asked to choose."""
    if along not in getattr(x, "dims", ()):
        raise ValueError(f"Expected a DataArray with a {along!r} dimension, not this {type(x).__name__}.")
    for dim in x.dims:
        if dim != along and x.sizes[dim] != 1:
            names = x[dim].values.tolist()
            raise ValueError(f"This needs one {dim}, but there are {names}. Pick one: .sel({dim}={names[0]!r}).")
    return x.squeeze([dim for dim in x.dims if dim != along])


def check_positive(name: str, value: float) -> None:
    """Refuse a setting that is not a finite number above zero."""
    if not isinstance(value, Real) or not 0 < value < np.inf:
        raise ValueError(f"{name} must be a number above zero, not {value!r}.")


def check_range(name: str, value: float, least: float, most: float) -> None:
    """Refuse a setting that is not a number from `least` to `most`."""
    if not isinstance(value, Real) or not least <= value <= most:
        raise ValueError(f"{name} must be a number from {least:g} to {most:g}, not {value!r}.")


def check_count(name: str, value: int, *, least: int = 1, most: float = np.inf, limit: str = "") -> None:
    """Refuse a setting that is not a whole number from `least` to `most`; `limit` says what sets `most`."""
    if not isinstance(value, Integral) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    if value > most:
        raise ValueError(f"{name}={value} is more than {limit or 'the limit'}: use at most {most:,.0f}.")


def check_choice(name: str, value: Any, options: Iterable[Any]) -> None:
    """Refuse a setting that is not one of the `options`."""
    if value not in (options := list(options)):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")


def check_result(result: Any, maker: str, *parts: str) -> None:
    """Refuse anything but a Dataset with the `parts`, variables or attributes, that `maker` gives its results."""
    if not isinstance(result, Dataset) or not {*parts} <= {*result.variables, *result.attrs}:
        raise ValueError(f"Expected the result of {maker}, not this {type(result).__name__}.")


def check_band(band: Band, fs: float) -> Band:
    """The band as two floats, if it lies between 0 and half the rate."""
    try:
        low, high = map(float, band)
    except (TypeError, ValueError):
        raise ValueError(f"A band is two frequencies in Hz, (low, high), not {band!r}.") from None
    if not 0 <= low < high:
        raise ValueError(f"The band ({low:g}, {high:g}) Hz is empty or negative: it needs 0 <= low < high.")
    if high > fs / 2 * (1 + 1e-9):
        raise ValueError(f"The band ends at {high:g} Hz, beyond half the sampling rate: use at most {fs / 2:g} Hz.")
    return low, min(high, fs / 2)


def made_from(x: DataArray | Dataset, **settings: Any) -> dict[Hashable, Any]:
    """The `attrs` of a result: those of its input and the settings, as netCDF can hold them. `None` removes one."""
    attrs = {**x.attrs, **settings}
    return {name: _storable(value) for name, value in attrs.items() if value is not None}


def scored(
    x: DataArray, scores: Mapping[str, tuple[np.ndarray, str]], along: Mapping[str, Variable], **settings: Any
) -> Dataset:
    """Pure numbers for each channel of `x`, as values and their long name, `along` coordinates of one dimension."""
    x = unitless(x)
    attrs, dims = made_from(x, **settings), (*x.dims[:-1], *{coord.dims[0] for coord in along.values()})
    variables = {name: (dims, values, attrs | {"long_name": text}) for name, (values, text) in scores.items()}
    return Dataset(variables, {**timeless_coords(x), **along}, attrs)


def timeless_coords(x: DataArray) -> dict[Hashable, Variable]:
    """The coordinates that still hold once a method has used up the time axis."""
    return coords_without(x, "time")


def coords_without(x: DataArray, dim: str) -> dict[Hashable, Variable]:
    """The coordinates that do not run along `dim`."""
    return {name: coord for name, coord in x.coords.variables.items() if dim not in coord.dims}


def time_axis(seconds: ArrayLike) -> Variable:
    """A `time` coordinate."""
    return Variable("time", seconds, {"units": "s"})


def freq_axis(hertz: ArrayLike) -> Variable:
    """A `freq` coordinate."""
    return Variable("freq", hertz, {"units": "Hz"})


def _storable(value: Any) -> Any:
    if isinstance(value, bool | np.bool_):
        return int(value)
    return list(value) if isinstance(value, tuple) else value


def _real(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind not in "fiub":
        raise ValueError(f"Samples must be real numbers, not {values.dtype}.")
    return np.ma.filled(values.astype(float, copy=False), np.nan)


def _check_size(size: int) -> None:
    if size == 0:
        raise ValueError("The signal is empty: it has no samples.")
    if size > MAX_SAMPLES:
        raise ValueError(f"The signal has {size:,} samples, over the limit of {MAX_SAMPLES:,}. Take a shorter part.")


def _refuse(x: DataArray, bad: np.ndarray, kind: str, advice: str) -> None:
    if bad.any():
        times = x["time"].values[bad.reshape(-1, bad.shape[-1]).any(axis=0)]
        count = f"{bad.sum():,} {kind} sample{'s' if bad.sum() > 1 else ''}"
        where = f"at {times[0]:.6g} s" if len(times) == 1 else f"from {times[0]:.6g} s to {times[-1]:.6g} s"
        raise ValueError(f"The signal has {count}, {where}. {advice}")
