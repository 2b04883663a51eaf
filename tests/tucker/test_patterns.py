import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kurtosis

import bearinglab as bl


def fitted(x):
    return bl.lrantd(bl.spectrogram_tensor(x))


@given(rate=st.integers(40, 150), resonance=st.sampled_from([2000, 3000]), seed=st.integers(0, 99))
def test_finds_impacts_beside_a_far_larger_knock(rate, resonance, seed):
    x = bl.simulate.impacts(rate=rate, resonance=resonance, fs=12_000, duration=2)
    since = abs(x.time.values - 1.2)
    knock = 40 * np.exp(-300 * since) * np.sin(2 * np.pi * 5000 * since)
    fit = fitted(x + float(x.std()) * (knock + np.random.default_rng(seed).normal(size=x.size)))
    pattern = bl.telling_pattern(fit)
    assert pattern.band[0] < resonance < pattern.band[1]
    assert pattern.pattern != kurtosis(fit.temporal).argmax() + 1
    assert bl.fused_spectrum(fit).sel(freq=slice(20, None)).idxmax() == pytest.approx(rate, rel=0.02)


def test_the_pattern_is_a_signal_that_says_where_it_came_from():
    x = bl.simulate.impacts(rate=100, resonance=3000, fs=12_000, duration=1).assign_attrs(units="m/s²", rpm=1500)
    fit = bl.lrantd(bl.spectrogram_tensor(x[3000:], power=1, hop=2))
    pattern = bl.telling_pattern(fit)
    assert pattern.dims == ("time",)
    assert bl.sampling_rate(pattern) == 6000
    assert pattern.peak == fit.spectral.sel(profile=pattern.profile).idxmax()
    assert (bl.fused_spectrum(fit).units, bl.fused_spectrum(fit).rpm) == ("m/s²", 1500)


@pytest.mark.parametrize("seed", range(3))
def test_noise_scores_low(seed):
    fit = fitted(bl.signal(np.random.default_rng(seed).normal(size=(2, 32_768)), fs=25_600))
    assert bl.tucker.pattern_scores(fit).max() < 4.5
    assert bl.line_ratio(bl.fused_spectrum(fit), frequency=108) < 4


def test_a_very_short_fit_still_has_a_pattern():
    assert bl.telling_pattern(fitted(bl.signal(np.random.default_rng(0).normal(size=120), fs=1000))).size == 8


def test_only_a_fit_is_accepted():
    with pytest.raises(ValueError, match=r"result of bl\.lrantd"):
        bl.telling_pattern(bl.signal([1, 2, 3], fs=1))
