import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

import bearinglab as bl
from bearinglab.separation import default_window, embed, false_neighbours, unembed


def noise(length, seed=0):
    return bl.signal(np.random.default_rng(seed).normal(size=length), fs=1000, units="g")


def test_equation_2():
    x = noise(60)
    tensor = embed(x, segments=3, window=8, delay=3)
    assert tensor.shape == (3, 5, 8)
    for i, j, k in np.ndindex(tensor.shape):
        assert tensor.values[i, j, k] == x.values.reshape(3, 20)[i, k + 3 * j]


@given(st.integers(120, 400), st.integers(2, 5), st.integers(4, 20), st.integers(1, 4), st.booleans())
def test_the_inverse_is_exact_at_any_length(length, segments, window, delay, gap):
    x = noise(length + 7, seed=length)[7:]
    if gap:
        x[20:30] = np.nan
    xr.testing.assert_identical(unembed(embed(x, segments=segments, window=window, delay=delay)), x)


def test_the_inverse_of_another_tensor_is_the_nearest_signal():
    tensor = embed(noise(31), segments=2, window=5, delay=2)
    other = tensor.copy(data=np.random.default_rng(1).normal(size=tensor.shape))
    picks = np.eye(31)[np.round(1000 * tensor.time.values).astype(int).ravel()]
    np.testing.assert_allclose(unembed(other), np.linalg.lstsq(picks, other.values.ravel())[0], atol=1e-12)


def test_false_neighbours_find_the_dimension_of_the_henon_map():
    values = [0.1, 0.1]
    for _ in range(2000):
        values.append(1 - 1.4 * values[-1] ** 2 + 0.3 * values[-2])
    shares = false_neighbours(bl.signal(values[100:], fs=1))
    assert shares.chosen == 2
    assert shares[0] > 0.5


def test_false_neighbours_choose_a_tiny_window_for_a_noisy_signal():
    assert embed(bl.separation.paper_signal().signal, window="fnn").window < 10


def test_the_default_window_is_as_long_as_a_ring():
    x = bl.simulate.impacts(rate=50, resonance=2000, fs=12_000, duration=1, snr=0, jitter=0.01)
    assert 20 <= default_window(x) <= 50
    assert default_window(noise(1200)) == 100


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"window": 40}, "window=40 is more than a segment of 34 samples"),
        ({"window": "long"}, "'fnn'"),
        ({"window": 4, "delay": 5}, "skip samples"),
        ({"window": 4, "delay": 5.5}, "whole number"),
        ({"segments": 0}, "segments"),
        ({"segments": 1, "window": 9, "delay": 5}, "overrun"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        embed(noise(100), **settings)


def test_only_a_whole_tensor_is_inverted():
    with pytest.raises(ValueError, match="Keep it whole"):
        unembed(embed(noise(100))[:2])
    with pytest.raises(ValueError, match="from embed"):
        unembed(noise(100))
