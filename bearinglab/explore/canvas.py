"""A figure that stays alive between pictures, since making axes and ticks costs more than drawing the data."""

from collections.abc import Callable, Sequence
from io import BytesIO
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

SIZE = (4.9, 2.5)  # inches: two fit side by side in JupyterLab at 1280 px
DPI = 130
MARGINS = {"left": 0.155, "right": 0.97, "bottom": 0.18, "top": 0.86}
BESIDE_COLORBAR = 0.84


class Canvas:
    """One pair of axes, drawn into frames for the browser."""

    def __init__(self) -> None:
        self.figure = Figure(SIZE, DPI, facecolor="white", layout="none")
        self.agg = FigureCanvasAgg(self.figure)
        self.ax = self.figure.add_subplot()
        self._home = self.ax.get_xlim()
        self._zoom: tuple[float, float] | None = None

    def redraw(self, draw: Callable[[Axes], object]) -> dict[str, Any]:
        """Replace the data. A zoom is kept for as long as the picture spans about the same range."""
        ax = self.ax
        for artist in [*ax.lines, *ax.collections, *ax.patches, *ax.images, *ax.texts, *ax.child_axes, ax.get_legend()]:
            if artist is not None:
                artist.remove()
        ax.ignore_existing_data_limits = True
        ax.set_autoscale_on(True)
        draw(ax)
        self.figure.subplots_adjust(**MARGINS | ({"right": BESIDE_COLORBAR} if ax.child_axes else {}))
        (left, right), (old_left, old_right) = ax.get_xlim(), self._home
        self._home = left, right
        moved = abs(left - old_left) + abs(right - old_right) > 0.05 * abs(right - left)
        return self.zoom(None if moved else self._zoom)

    def zoom(self, limits: Sequence[float] | None) -> dict[str, Any]:
        """Show a part of the horizontal axis, or for `None` what was first drawn."""
        self._zoom = None if limits is None else (limits[0], limits[1])
        self.ax.set_xlim(self._zoom or self._home)
        self.agg.draw()
        return self._frame()

    def _frame(self) -> dict[str, Any]:
        ax, png = self.ax, BytesIO()
        image = Image.frombuffer("RGBA", self.agg.get_width_height(), self.agg.buffer_rgba())
        image.convert("RGB").save(png, "png", compress_level=1)
        return {
            "png": png.getvalue(),
            "box": ax.get_position().extents.tolist(),
            "x": list(ax.get_xlim()),
            "y": list(ax.get_ylim()),
            "whole": [min(ax.dataLim.x0, *self._home), max(ax.dataLim.x1, *self._home)],
            "log": ax.get_yscale() == "log",
            "labels": [ax.get_xlabel(), ax.get_ylabel()],
        }
