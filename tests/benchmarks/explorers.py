"""Key to picture in JupyterLab in Chromium: python tests/benchmarks/explorers.py

The baseline is `ipywidgets.interact` redrawing all of the same explorer's panels, from results already computed.
"""

import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "browser"))
import jupyterlab_driver as driver

BASELINE = """
import ipywidgets, matplotlib.pyplot as plt

@ipywidgets.interact(redraw=ipywidgets.IntSlider(0, max=99))
def baseline(redraw):
    fig = explorer.figure(plt.figure(figsize=(9.8, 2.5 * ((len(explorer.pictures) + 1) // 2)), dpi=130))
    fig.text(0, 0, redraw)
    plt.show()
"""
# The time from the key until the last image to change has been painted.
STOPWATCH = """
document.addEventListener("keydown", () => { window.pressed = performance.now(); window.painted = null; }, true);
document.addEventListener("load", () => requestAnimationFrame(() => { window.painted = performance.now(); }), true);
"""
SETTLED = "window.painted && performance.now() - window.painted > 500 && !document.querySelector('.bl-busy')"
THERE_AND_BACK = ["ArrowRight"] * 3 + ["ArrowLeft"] * 3


def key_to_picture(page, handle, keys):
    """The median, in milliseconds."""
    handle.focus()
    times = []
    for key in keys:
        page.keyboard.press(key)
        page.wait_for_function(SETTLED, polling=200)
        times.append(page.evaluate("window.painted - window.pressed"))
    return statistics.median(times)


def measure(lab, call, controls):
    """Print each control's time beside the baseline's. `controls` maps a slider's label to the keys to press."""
    with lab.notebook(f"import bearinglab as bl\nexplorer = {call}\nexplorer", BASELINE, height=2200) as page:
        page.locator(".widget-interact img").wait_for()
        page.evaluate(STOPWATCH)
        baseline = key_to_picture(page, page.locator(".widget-interact .noUi-handle"), ["ArrowRight"] * 11)
        for label, keys in controls.items():
            time = key_to_picture(page, driver.handle(page, label).first, keys)
            print(f"{call}, {label}: {time:.0f} ms, {time / baseline:.2f} of the baseline's {baseline:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, driver.serve(folder) as lab:
        measure(lab, "bl.explore.envelope()", {"band (Hz)": ["PageUp"] * 15})
        sliders = dict.fromkeys(["spectral rank", "temporal rank", "window"], THERE_AND_BACK * 2)
        measure(lab, "bl.explore.lrantd()", sliders)
        measure(lab, 'bl.explore.lrantd(recipe="paper", channel="horizontal", segments=8, power=1)', sliders)
