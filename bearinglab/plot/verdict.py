"""The marked spectrum that a verdict rests on."""

from matplotlib.axes import Axes
from xarray import Dataset

from bearinglab.plot.curves import spectrum


def diagnosis(d: Dataset, *, ax: Axes | None = None) -> Axes:
    """The envelope spectrum behind a result of `diagnose`."""
    ax = spectrum(d["spectrum"].sel(fault=d["score"].idxmax()), ax=ax)
    ax.set_title(d.verdict)
    return ax
