"""Reading a fit: which temporal pattern tells of a fault, in which band, and its spectrum (sections 3.2.4 and 6.1)."""

import numpy as np
from xarray import DataArray, Dataset

from bearinglab.classic.spectra import spectrum
from bearinglab.signals import Band, made_from
from bearinglab.tucker.decomposition import check_fit


def pattern_scores(fit: Dataset) -> DataArray:
    """Scores."""
    check_fit(fit)
    amplitudes = np.abs(np.fft.rfft(fit.temporal.values, axis=0))[8:]
    return DataArray(amplitudes.max(axis=0) / amplitudes.mean(axis=0), {"pattern": fit.pattern})


def profile_band(profile: DataArray) -> Band:
    """The frequencies around a spectral profile's peak over which it stays above half of that peak.

    Examples
    --------
    >>> from xarray import DataArray
    >>> bl.tucker.profile_band(DataArray([0.9, 0.1, 0.6, 1.0, 0.2], {"freq": [0, 100, 200, 300, 400]}))
    (150.0, 350.0)
    """
    freq, heights = profile["freq"].values, profile.values
    edges = np.concatenate([freq[:1], (freq[:-1] + freq[1:]) / 2, freq[-1:]])
    outside, peak = np.flatnonzero(heights < heights.max() / 2), heights.argmax()
    first, last = max(outside[outside < peak], default=-1) + 1, min(outside[outside > peak], default=len(freq))
    return float(edges[first]), float(edges[last])


def telling_pattern(fit: Dataset) -> DataArray:
    """The temporal pattern that repeats most regularly, as a signal."""
    pattern = int(pattern_scores(fit).idxmax())
    profile = int(fit.core.sel(pattern=pattern).max("group").idxmax())
    spectral = fit.spectral.sel(profile=profile)
    attrs = made_from(fit, profile=profile, peak=float(spectral.idxmax()), band=profile_band(spectral))
    return fit.temporal.sel(pattern=pattern).assign_attrs(attrs)


def fused_spectrum(fit: Dataset) -> DataArray:
    """The spectrum of the telling pattern."""
    return spectrum(telling_pattern(fit))
