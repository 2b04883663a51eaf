"""A bearing's life: each fault's score, and the envelope spectra, record by record."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter
from xarray import DataArray, Dataset

from bearinglab.bearing import FAULTS
from bearinglab.plot.curves import CURSORS
from bearinglab.plot.style import COLORMAP, GREY, axes, colorbar, finish, label

MARKERS = dict(zip(FAULTS, "os^D", strict=True))
PAPER = {"facecolor": "white", "edgecolor": "none", "alpha": 0.7, "pad": 0.5}


def life(run: Dataset, *, ax: Axes | None = None) -> Axes:
    """Each fault's score over a result of `trend`. A filled marker is a verdict, and a cross a record that gave none.

    Examples
    --------
    >>> made = bl.simulate.recording(bl.Bearing.named("6205"), rpm=1800, fs=12_000, duration=1)
    >>> bl.plot.life(bl.trend([made.signal] * 3, bearing="6205", rpm=1800)).get_ylabel()
    'score'
    """
    _check(run)
    ax, at, threshold = axes(ax, height=3), places(run), float(run["threshold"].median())
    ax.set_yscale("symlog", linthresh=threshold, linscale=0.7)
    for fault in FAULTS:
        score, named = run["score"].sel(fault=fault).values, run["verdict"].values == fault
        ink, dashes = CURSORS[fault]
        style = {"color": ink, "marker": MARKERS[fault], "markersize": 3.5, "markevery": named.tolist()}
        ax.plot(at, score, linestyle=dashes, linewidth=1, label=fault)[0].set(**style)
    mute = ~np.isin(run["verdict"].values, [*FAULTS, "none"])
    ax.plot(at[mute], np.zeros(mute.sum()), "x", color="black", markersize=5, clip_on=False, in_layout=False)
    ax.axhline(threshold, color=GREY, linewidth=0.8)
    if run.onset_fault != "none":
        onset = at[run.get_index("record").get_loc(run.onset)]
        ax.axvline(onset, color="black", linewidth=0.8)
        ax.text(onset, 1.01, "onset", transform=ax.get_xaxis_transform(), ha="center", va="bottom", size="small")
    top = 1.5 * max(float(run["score"].max()), 2 * threshold)
    ticks = [0, threshold, *(tick for tick in 10.0 ** np.arange(9) if 2 * threshold < tick < top)]
    ax.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.set_yticks([], minor=True)
    ax.set_ylim(0, top)
    ax.legend(loc="upper left", fontsize="small", ncols=2, columnspacing=1, framealpha=0.6)
    return _over_records(ax, run, "score")


def waterfall(run: Dataset, *, ax: Axes | None = None) -> Axes:
    """The envelope spectra of a result of `trend`, side by side. A fault is a line that starts and stays.

    The frequencies are in Hz, or in multiples of the shaft's speed if that differs between records.

    Examples
    --------
    >>> made = bl.simulate.recording(bl.Bearing.named("6205"), rpm=1800, fs=12_000, duration=1)
    >>> bl.plot.waterfall(bl.trend([made.signal] * 3, bearing="6205", rpm=1800)).get_ylabel()
    'frequency (Hz)'
    """
    _check(run)
    steady = float(run["rpm"].min()) == float(run["rpm"].max())
    scale = float(run["rpm"].max()) / 60 if steady else 1
    ax, rising = axes(ax, height=3.4), np.argsort(places(run))
    heights, across = _pooled(run["spectrum"].values[rising], places(run)[rising], ax.bbox.width)
    heights, up = _pooled(heights.T, scale * run["order"].values, ax.bbox.height)
    lines = heights[np.isfinite(heights)]
    low = max(float(np.median(lines)) if lines.size else 0, 1)
    norm = LogNorm(low, max(float(lines.max(initial=0)), 10 * low), clip=True)
    image = ax.pcolorfast(across, up, np.maximum(heights, low), cmap=COLORMAP, norm=norm)
    orders, edge = (run["expected"] / run["rpm"] * 60).median("record"), ax.get_yaxis_transform()
    for fault, indent in zip(FAULTS, (0.02, 0.13, 0.24, 0.02), strict=True):  # close frequencies leave no room above
        level, (ink, _) = scale * float(orders.sel(fault=fault)), CURSORS[fault]
        ax.plot(0, level, ">", color=ink, markersize=4, transform=edge, clip_on=False, in_layout=False, scalex=False)
        ax.text(indent, level, fault, color=ink, size="x-small", va="center", transform=edge, bbox=PAPER, clip_on=True)
    ax.set(xlim=across[[0, -1]], ylim=(0, up[-1]))
    colorbar(ax, image, label(run["spectrum"]))
    scale_axis = ax.child_axes[-1].yaxis
    scale_axis.set_major_locator(LogLocator(subs=(1, 3)))
    scale_axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    scale_axis.set_minor_formatter(NullFormatter())
    return _over_records(ax, run, "frequency (Hz)" if steady else "frequency (× shaft)")


def places(run: Dataset) -> np.ndarray:
    """Where each record is drawn: at its number, or if it has a name or a date, at its place from 1."""
    records = run["record"].values
    return records if records.dtype.kind in "fiu" else np.arange(1, records.size + 1)


def cell_edges(at: np.ndarray) -> np.ndarray:
    """The edges of cells around rising places, halfway between neighbours."""
    if at.size < 2:
        return at.sum() + np.array([-0.5, 0.5])[: at.size + 1]
    middles = (at[1:] + at[:-1]) / 2
    return np.concatenate([[2 * at[0] - middles[0]], middles, [2 * at[-1] - middles[-1]]])


def _pooled(values: np.ndarray, at: np.ndarray, pixels: float) -> tuple[np.ndarray, np.ndarray]:
    """Rows merged by their highest, and their edges. A row under two pixels thick could be missed in drawing."""
    starts = np.unique(np.linspace(0, at.size, max(1, int(pixels / 2)), endpoint=False).astype(int))
    return np.fmax.reduceat(values, starts), cell_edges(at)[[*starts, -1]]


def _over_records(ax: Axes, run: Dataset, ylabel: str) -> Axes:
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    return finish(ax, run["score"], label(run["record"]), ylabel)


def _check(run: Dataset | DataArray) -> None:
    if not isinstance(run, Dataset) or "record" not in run.dims or not {"score", "spectrum"} <= set(run):
        raise ValueError("This picture needs the result of bl.trend. For one indicator, use bl.plot.trend.")
