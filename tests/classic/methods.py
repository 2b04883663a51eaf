"""The classic methods, for test_contract.py."""

from xarray import DataArray

import bearinglab as bl

METHODS = {
    "rms": (bl.rms, 1),
    "kurtosis": (bl.kurtosis, 0),
    "crest_factor": (bl.crest_factor, 0),
    "spectrum": (bl.spectrum, 1),
    "averaged spectrum": (lambda x: bl.spectrum(x, window=500), 1),
    "envelope_spectrum": (bl.envelope_spectrum, 1),
    "spectrogram": (bl.spectrogram, 1),
    "bandpass": (lambda x: bl.bandpass(x, band=(2000, 4000)), 1),
    "envelope": (bl.envelope, 1),
    "squared envelope spectrum": (lambda x: bl.envelope_spectrum(x, band=(2000, 6000), squared=True), 2),
    "line_ratio": (lambda x: bl.line_ratio(bl.envelope_spectrum(x), frequency=100), 0),
    "kurtogram": (lambda x: bl.kurtogram(x)["kurtosis"], 0),
    "best_band": (lambda x: DataArray(list(bl.best_band(bl.kurtogram(x)["kurtosis"])), attrs=x.attrs), 0),
    "emd": (lambda x: bl.emd(x, n_modes=2), 1),
    "hilbert_spectrum": (lambda x: bl.hilbert_spectrum(x, n_modes=2, bins=8, columns=8), 1),
    "infogram": (lambda x: bl.infogram(x)["mean"], 0),
    "infogram of packets": (lambda x: bl.infogram(x, bank="packets")["mean"], 0),
    "ar_criteria": (lambda x: bl.ar_criteria(x)["bic"], 0),
    "ar_model": (lambda x: bl.ar_model(x)["coefficients"], 0),
    "prewhiten": (bl.prewhiten, 1),
    "correlogram": (lambda x: bl.correlogram(x, lags=50)["pacf"], 0),
    "whiteness": (lambda x: bl.whiteness(x)["statistic"], 0),
    "compare_models": (lambda x: bl.compare_models(x, orders=[(4, 0, 0), (2, 0, 2)])["bic"], 0),
}
