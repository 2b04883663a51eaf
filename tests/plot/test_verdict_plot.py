"""The marked spectrum behind a verdict."""

import numpy as np
import pytest
import xarray as xr
from matplotlib.figure import Figure

import bearinglab as bl


def verdict(faults, duration=2):
    made = bl.simulate.recording(bl.Bearing.named("6205"), rpm=1800, faults=faults, fs=12_000, duration=duration)
    return bl.diagnose(made.signal.assign_attrs(stand_in=1), bearing="6205")


def marks(ax, name):
    return [line.get_xdata() for line in ax.lines if line.get_label().startswith(name)]


def test_harmonics_and_sidebands_are_marked_from_a_saved_verdict(tmp_path):
    verdict("inner").to_netcdf(tmp_path / "verdict.nc")
    ax = Figure().add_subplot()
    assert bl.plot.diagnosis(xr.load_dataset(tmp_path / "verdict.nc"), ax=ax) is ax
    np.testing.assert_allclose(marks(ax, "found")[0][:3], 162.46 * np.arange(1, 4), rtol=0.003)
    assert np.abs(marks(ax, "sidebands")[0] - 132.46).min() < 1
    assert ax.get_xlabel() == "frequency (Hz)" and "simulated stand-in" in [text.get_text() for text in ax.texts]


def test_both_of_two_faults_are_marked():
    ax = bl.plot.diagnosis(verdict(["outer", "inner"]))
    assert sorted(at[0] for at in marks(ax, "found")) == pytest.approx([107.5, 162.5], rel=0.005)


@pytest.mark.parametrize(("duration", "title"), [(2, "Verdict: none"), (0.05, "Verdict: inconclusive")])
def test_without_a_fault_nothing_is_marked(duration, title):
    ax = bl.plot.diagnosis(verdict("none", duration))
    ax.figure.canvas.draw()
    assert ax.get_title("left").startswith(title) and not marks(ax, "found")


def test_another_fault_may_be_asked_for():
    d = verdict("outer")
    assert "ball scores" in bl.plot.diagnosis(d, fault="ball").get_title("left")
    with pytest.raises(ValueError, match="not 'shaft'"):
        bl.plot.diagnosis(d, fault="shaft")
