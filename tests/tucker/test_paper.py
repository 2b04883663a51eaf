"""The paper's results on the real recordings, scored without the package's own spectra."""

from functools import cache

import numpy as np
import pytest
from scipy.stats import kurtosis

import bearinglab as bl

pytestmark = pytest.mark.recordings

OUTER = 107.91
RANKS = {66: (4, 4, 2), 78: (3, 3, 2), 80: (3, 3, 2)}


@cache
def record(number):
    return bl.datasets.xjtu("Bearing1_1", number)


def ratio(freq, amplitude, line=OUTER):
    return amplitude[abs(freq - line) <= 0.015 * line].max(axis=0) / amplitude[freq <= 400].mean(axis=0)


def ratios(patterns, line=OUTER):
    values, n = patterns.values, 4 * len(patterns)
    amplitude = abs(np.fft.rfft(values - values.mean(axis=0), n, axis=0))
    return ratio(np.fft.rfftfreq(n, float(patterns.time[1] - patterns.time[0])), amplitude, line)


def as_in_the_paper(number, gain=1, **settings):
    x = gain * record(number).sel(channel="horizontal")
    return bl.lrantd(bl.spectrogram_tensor(x, **bl.tucker.PAPER), ranks=RANKS[number], **settings)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("number", "least", "peaks", "largest_kurtosis"),
    [(66, 4.0, [11_500], None), (78, 8.5, [11_750, 7500], 19.5), (80, 24, [1200, 7500, 11_500], 8.06)],
)
def test_the_three_cases(number, least, peaks, largest_kurtosis, seed):
    fit = as_in_the_paper(number, seed=seed)
    assert ratios(bl.telling_pattern(fit)) >= least
    for peak in peaks:
        assert abs(fit.spectral.idxmax("freq") - peak).min() <= 750
    if largest_kurtosis:
        assert kurtosis(fit.temporal, fisher=False).max() == pytest.approx(largest_kurtosis, rel=0.1)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("number", "papers"), [(66, 5.74), (78, 10.90), (80, 28.05)])
def test_our_defaults_beat_the_papers_fusion(number, papers, seed):
    fit = bl.lrantd(bl.spectrogram_tensor(record(number)), seed=seed)
    fused = bl.fused_spectrum(fit)
    assert ratios(fit.temporal).max() > papers
    assert ratio(fused.freq.values, fused.values) > papers


@pytest.mark.parametrize("number", RANKS)
@pytest.mark.parametrize("gain", [1e-6, 1e4])
def test_the_unit_changes_no_ratio(number, gain):
    def by_default(number, gain=1):
        return bl.lrantd(bl.spectrogram_tensor(gain * record(number)))

    for fit in (as_in_the_paper, by_default):
        np.testing.assert_allclose(ratios(fit(number, gain).temporal), ratios(fit(number).temporal), rtol=0.02)


def test_the_error_is_as_low_as_tensorlys():
    """On a fifth of the paper's length; tests/benchmarks/tucker.py compares the whole tensors."""
    tensor = bl.spectrogram_tensor(record(80).sel(channel="horizontal"), **{**bl.tucker.PAPER, "length": 2928})
    ours, theirs = (bl.lrantd(tensor, ranks=RANKS[80], solver=name).error[-1] for name in ("lrantd", "tensorly"))
    assert ours <= theirs + 0.003


@pytest.mark.parametrize(
    ("name", "key", "line"),
    [
        ("cwru", (105,), 5.4152 * 1797 / 60),
        ("cwru", (130,), 3.5848 * 1797 / 60),
        ("ims", (2, 701), 236.4),
        ("mfpt", ("InnerRaceFault_vload_3",), 4.755 * 25),
        ("mfpt", ("OuterRaceFault_vload_3",), 3.245 * 25),
    ],
)
def test_the_telling_pattern_shows_the_fault_on_other_rigs(name, key, line):
    fit = bl.lrantd(bl.spectrogram_tensor(getattr(bl.datasets, name)(*key)[0]))
    assert ratios(bl.telling_pattern(fit), line) > max(8, ratios(fit.temporal, line).max() / 2)
