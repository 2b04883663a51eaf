"""The recording that an explorer works on: the user's own, or examples from a bearing's life."""

from typing import Any

import ipywidgets as widgets
from matplotlib.axes import Axes
from xarray import DataArray

from bearinglab import plot
from bearinglab.bearing import Bearing
from bearinglab.classic.spectra import line_ratio
from bearinglab.explore.controls import menu
from bearinglab.explore.panel import Panel
from bearinglab.explore.script import Script
from bearinglab.io import datasets
from bearinglab.plot.style import GREY
from bearinglab.signals import check_positive, sampling_rate

EXAMPLES = {"66: first signs (A)": 66, "78: spikiest (B)": 78, "80: severe (C)": 80, "1: new bearing": 1}
STRUCK = ("outer", "inner", "ball")


class Source:
    """A recording with its bearing and speed, the controls that choose from it, and the pictures that need both."""

    def __init__(
        self, x: DataArray | None, bearing: Bearing | str | None, rpm: float | None, *, together: bool = False
    ) -> None:
        self.given = {} if x is None else {"x": x}
        self.first = _example(Script({}), next(iter(EXAMPLES.values()))) if x is None else x
        self.fs = sampling_rate(self.first)
        self.length = self.first.sizes["time"]
        self.channels = self.first["channel"].values.tolist() if "channel" in self.first.dims else []
        self.bearing, self.rpm = _machine(self.first, bearing, rpm)
        self.rates = self.bearing.frequencies(self.rpm) if self.bearing and self.rpm else {}
        self.controls: dict[str, widgets.ValueWidget] = {"record": menu("record", EXAMPLES)} if x is None else {}
        if self.channels:
            both = {"all together": None} if together and len(self.channels) > 1 else {}
            self.controls["channel"] = menu("channel", both | {str(name): name for name in self.channels})

    def read(self, run: Script, record: int | None = None, channel: Any = None) -> DataArray:
        """The signal that the controls have chosen."""
        x = self.given["x"] if record is None else _example(run, record)
        return x if channel is None else run("y", DataArray.sel, x, channel=channel)

    def lines_panel(self, title: str) -> Panel:
        """The envelope spectrum called `lines`, with the bearing's cursors and ratios, over the pinned one."""
        return Panel(title, self._draw_lines, self._ratios)

    def _draw_lines(self, ax: Axes, lines: DataArray, pinned: dict[str, Any] | None) -> None:
        fmax = 3.25 * self.rates["inner"] if self.rates else self.fs / 20
        if pinned:
            plot.spectrum(pinned["lines"], fmax=fmax, ax=ax, color=GREY, linewidth=1.6, label="pinned")
        plot.spectrum(lines, bearing=self.bearing, rpm=self.rpm, fmax=fmax, ax=ax, label="now")

    def _ratios(self, lines: DataArray, pinned: dict[str, Any] | None) -> str:
        if not self.rates:
            return "Give bearing= and rpm= to mark the fault frequencies."
        spectra = [lines, pinned["lines"]] if pinned else [lines]
        scores = []
        for fault in STRUCK:
            if all(self.rates[fault] < each["freq"].values[-1] for each in spectra):
                now, *before = (float(line_ratio(each, self.rates[fault])) for each in spectra)
                scores.append(f"{fault} {now:.1f}" + "".join(f" (was {ratio:.1f})" for ratio in before))
        return "Line over floor: " + ", ".join(scores)


def _example(run: Script, record: int) -> DataArray:
    return run("x", datasets.xjtu, "Bearing1_1", record, stand_in=True)


def _machine(x: DataArray, bearing: Bearing | str | None, rpm: float | None) -> tuple[Bearing | None, float | None]:
    """The bearing and the speed as given, or else as the recording knows them."""
    rpm = x.attrs.get("rpm") if rpm is None else rpm
    if rpm is None and bearing is not None:
        raise ValueError("The bearing's fault frequencies need the shaft's speed too. Give rpm=.")
    if rpm is None:
        return None, None
    check_positive("rpm", rpm)
    bearing = x.attrs.get("bearing") if bearing is None else bearing
    return Bearing.named(bearing) if isinstance(bearing, str) else bearing, rpm
