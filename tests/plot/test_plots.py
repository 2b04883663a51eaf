import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import bearinglab as bl
from bearinglab.plot.peaks import extremes


@pytest.fixture(scope="module")
def x():
    impacts = bl.simulate.impacts(rate=100, resonance=3000, fs=12_000, duration=0.5)
    return (impacts + np.random.default_rng(0).normal(scale=0.1, size=impacts.size)).assign_attrs(units="g")


def fit(x):
    return bl.lrantd(bl.spectrogram_tensor(x), ranks=(3, 2, 2))


PICTURES = {
    "waveform": lambda x: x,
    "spectrum": bl.spectrum,
    "spectrogram": bl.spectrogram,
    "kurtogram": bl.kurtogram,
    "stack": lambda x: bl.emd(x, n_modes=2),
    "trend": lambda x: bl.rms(x).expand_dims(record=[1, 2]),
    "spectral_factors": fit,
    "temporal_factors": fit,
    "segmental_factors": fit,
    "core": fit,
}


@pytest.mark.parametrize("name", PICTURES)
@pytest.mark.parametrize("stand_in", [0, 1])
def test_a_picture_goes_on_the_given_axes_and_owns_up_to_a_stand_in(name, stand_in, x):
    ax = Figure().add_subplot()
    assert getattr(bl.plot, name)(PICTURES[name](x.assign_attrs(stand_in=stand_in)), ax=ax) is ax
    ax.figure.draw_without_rendering()
    assert ax.has_data()
    assert ax.get_xlabel()
    assert sum("stand-in" in text.get_text() for text in ax.texts) == stand_in


def test_units_reach_the_labels(x):
    ax = bl.plot.spectrum(bl.envelope_spectrum(x, squared=True))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("frequency (Hz)", "amplitude (g²)")
    assert ax.get_ylim()[0] == 0


def test_cursors_stand_at_the_harmonics(x):
    ax = bl.plot.spectrum(bl.spectrum(x.assign_attrs(rpm=60)), bearing="6205", faults=["inner"], harmonics=2)
    at = [segment[0, 0] for cursors in ax.collections for segment in cursors.get_segments()]
    assert at == pytest.approx([1, 5.4152, 10.8304], rel=1e-4)


def test_cursors_need_a_speed(x):
    with pytest.raises(ValueError, match="rpm="):
        bl.plot.spectrum(bl.spectrum(x), bearing="6205")


def test_names_stay_text(x):
    names = ["$\\nonsense$", "_b"]
    ax = bl.plot.waveform(bl.signal([x, x], fs=10, channels=names, units="$\\g$"))
    ax.figure.canvas.draw()
    assert [text.get_text().replace("\\$", "$") for text in ax.get_legend().get_texts()] == names


@given(length=st.integers(2, 50_000), place=st.floats(0, 1), columns=st.integers(1, 900))
def test_thinning_keeps_a_lone_peak_where_it_is(length, place, columns):
    y = np.zeros(length)
    y[peak := round(place * (length - 1))] = -1
    x, thinned = extremes(np.arange(length), y, columns)
    assert len(x) <= 2 * columns
    assert thinned.min() == -1
    assert abs(x[thinned.argmin()] - peak) <= length / columns


def test_zooming_brings_back_every_sample():
    x = bl.signal(np.random.default_rng(0).normal(size=500_000), fs=1000)
    ax = bl.plot.waveform(x)
    ax.set_xlim(100, 100.1)
    ax.figure.canvas.draw()
    assert set(x.sel(time=slice(100, 100.1)).values) <= set(ax.lines[0].get_ydata())


def test_a_hinton_squares_area_is_its_entry(x):
    result = fit(x)
    squares = bl.plot.core(result).collections[1].get_paths()
    areas = np.array([np.ptp(square.vertices, axis=0).prod() for square in squares])
    np.testing.assert_allclose(areas / areas.max(), result.core.values.ravel() / result.core.values.max(), atol=1e-6)
