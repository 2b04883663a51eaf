"""Empirical mode decomposition: peel a signal into oscillations, the fastest first."""

import numpy as np
from xarray import DataArray

from bearinglab.signals import check_count, checked, made_from

MAX_SAMPLES = 4_000_000  # over all channels; every mode is as large as the signal
MAX_MODES = 24


def emd(x: DataArray, *, n_modes: int = 10, sifts: int = 10) -> DataArray:
    """The first `n_modes` intrinsic mode functions (IMFs), then what is left, along `mode`. They add up to `x`.

    A sift subtracts the mean of the splines through the maxima and the minima. Each mode gets a fixed number of
    `sifts` (Wu and Huang, 2009, advise ten), so the time is proportional to the length. A signal that runs out of
    oscillations has fewer modes; where only some channels do, their missing modes are zero.

    Examples
    --------
    >>> t = np.arange(2000) / 1000
    >>> modes = bl.emd(bl.signal(np.sin(2 * np.pi * 100 * t) + np.sin(2 * np.pi * 7 * t), fs=1000))
    >>> bl.spectrum(modes.sel(mode=[1, 2])).idxmax("freq").values.tolist()
    [100.0, 7.0]
    """
    x, _ = checked(x)
    check_count("n_modes", n_modes, most=MAX_MODES)
    check_count("sifts", sifts, most=1000)
    if x.size > MAX_SAMPLES:
        raise ValueError(f"EMD takes at most {MAX_SAMPLES:,} samples, not {x.size:,}. Take a part, or one channel.")
    found = {row: _sift(x.values[row], n_modes, sifts) for row in np.ndindex(x.shape[:-1])}
    modes = np.zeros((max(map(len, found.values())) + 1, *x.shape))
    for row, imfs in found.items():
        modes[:, *row][: len(imfs)] = imfs
    modes[-1] = x.values - modes.sum(axis=0)
    coords = {"mode": np.arange(1, len(modes) + 1), **x.coords}
    return DataArray(modes, coords, ("mode", *x.dims), "modes", made_from(x, n_modes=n_modes, sifts=sifts))


def _sift(samples: np.ndarray, n_modes: int, sifts: int) -> np.ndarray:
    from PyEMD import EMD  # slow to import

    scale = samples.std()  # PyEMD's thresholds are absolute, so it is given a signal without a unit
    sifter = EMD(FIXE=sifts)
    sifter.emd((samples - samples.mean()) / scale, max_imf=n_modes)
    return scale * sifter.get_imfs_and_residue()[0]
