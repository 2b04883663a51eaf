"""What every plot and explorer promises: the same picture of a signal, whatever its type, unit or first time."""

from contextlib import closing

import numpy as np
import pytest
import xarray as xr
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import bearinglab as bl

MACHINE = {"bearing": "6205", "rpm": 1797}
STRIKES = bl.simulate.impacts(rate=107.4, resonance=3000, fs=12_000, duration=0.5, snr=0)
X = bl.signal((1000 * STRIKES.values).round(), fs=12_000, units="g").assign_attrs(MACHINE)
BOTH = xr.concat([X, X.copy(data=X.values[::-1])], "channel").assign_coords(channel=["forth", "back"])
CHANGES = {
    "float32": lambda x: x.astype("float32"),
    "int16": lambda x: x.astype("int16"),
    "unit": lambda x: x.copy(data=x.values * 2.0**-30),
    "start": lambda x: x.assign_coords(time=x.time + 17.25),
}


def tucker(x):
    return bl.lrantd(bl.spectrogram_tensor(x), ranks=(2, 2, 1))


def dictionary(x):
    return bl.ukf_dictionary(x, n_atoms=10, steps=3)


def life(x):
    return bl.trend([x, x], progress=False)


SUBJECTS = {
    **dict.fromkeys(["waveform", "stack"], lambda x: x),
    **{name: getattr(bl, name) for name in ("spectrum", "spectrogram", "kurtogram", "infogram", "ar_criteria")},
    **dict.fromkeys(["spectral_factors", "temporal_factors", "segmental_factors", "core", "factors"], tucker),
    **dict.fromkeys(["atoms", "weights", "learning"], dictionary),
    **dict.fromkeys(["terms", "convergence"], lambda x: bl.tssa(x, rank=4, iterations=5)),
    **dict.fromkeys(["life", "waterfall"], life),
    "correlogram": lambda x: bl.correlogram(x, lags=50),
    "source_count": bl.separation.bic_curve,
    "diagnosis": bl.diagnose,
    "trend": lambda x: life(x)["rms"],
    "sweep": lambda x: bl.sweep(lambda n: bl.rms(x.head(time=n)), n=[100, 300, 900], progress=False),
}


def picture(name, x):
    """The pixels of the data, without the numbers on the axes."""
    fig = Figure((4, 2), dpi=50)
    getattr(bl.plot, name)(SUBJECTS[name](x), **{"fig": fig} if name == "factors" else {"ax": fig.add_subplot()})
    for ax in fig.axes:
        for each in (ax, *ax.child_axes):
            each.set_axis_off()
    canvas = FigureCanvasAgg(fig)
    canvas.draw()
    return np.array(canvas.buffer_rgba(), float)[..., :3]


def test_every_plot_is_here():
    public = {name for name in bl.plot.__all__ if callable(getattr(bl.plot, name))}
    assert public - set(SUBJECTS) == {"report", "sigma_points"}  # the first is below, and the second takes no signal


@pytest.mark.parametrize("name", SUBJECTS)
def test_a_plot_looks_the_same(name):
    plain = picture(name, X)
    ink = (255 - plain).sum()
    for change, changed in CHANGES.items():
        assert np.abs(picture(name, changed(X)) - plain).sum() < 0.05 * ink, change


@pytest.mark.parametrize("name", SUBJECTS)
def test_a_plot_draws_several_channels_or_asks_for_one(name):
    try:
        assert picture(name, BOTH).min() < 200
    except ValueError as error:
        assert ".sel(channel=" in str(error)


def test_a_report_says_the_same():
    words = bl.explain(bl.diagnose(X)).replace("'", "&#x27;")
    assert all(words in bl.plot.report(bl.diagnose(changed(X))) for changed in CHANGES.values())
    assert "The outer race is damaged" in bl.plot.report(bl.diagnose(BOTH))


ANSWERS = {
    "envelope": lambda lines: lines,
    "lrantd": lambda fit: fit["spectral"],
    "prewhiten": lambda residual: residual,
    "dictionary": lambda model: model["observed"][:5],
    "tssa": lambda fit: fit["sources"],
    "life": lambda d: d["score"],
    "recording": lambda d: d["score"],
}


def answer(name, x):
    with closing(getattr(bl.explore, name)([x] if name == "life" else x)) as explorer:
        assert not explorer.message
        found = ANSWERS[name](explorer.result).values
    return found / abs(found).max()


@pytest.mark.parametrize("name", sorted(set(bl.explore.__all__) - {"bearing"}))  # that one takes no signal
def test_an_explorer_answers_the_same(name):
    plain = answer(name, X)
    for change, changed in CHANGES.items():
        np.testing.assert_allclose(answer(name, changed(X)), plain, atol=5e-3, err_msg=change)
    assert np.isfinite(answer(name, BOTH)).all()
