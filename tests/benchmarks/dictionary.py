"""The dictionary paper's figures: python tests/benchmarks/dictionary.py [quality] [peers] [browser]"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from numpy.lib.stride_tricks import sliding_window_view
from statsmodels.tsa.ar_model import ar_select_order
from threadpoolctl import threadpool_limits

import bearinglab as bl

sys.path.insert(1, str(Path(__file__).parents[1] / "dictionary"))
import held_out
import peers as plain
from explorers import THERE_AND_BACK, driver, measure
from tucker import megabytes, seconds


def quality(seeds=range(200, 224)):
    methods = {
        "untrained": partial(bl.ukf_dictionary, steps=0),
        "K-SVD": bl.ksvd,
        "kurtosis": partial(bl.ukf_dictionary, observation="kurtosis"),
        "negentropy": bl.ukf_dictionary,
    }
    for name, case in held_out.CASES.items():
        ratios = held_out.ratios(case, seeds, methods.values())
        means, sixes = ratios.mean(axis=0), ratios.reshape(-1, 6, ratios.shape[1]).mean(axis=1)
        scores = ", ".join(f"{method} {mean:.1f}" for method, mean in zip(["band", *methods], means, strict=True))
        gains = (sixes[:, -1] / sixes[:, 0]).round(2)
        print(f"{name}: {scores}; {means[-1] / means[0]:.2f} times the band; by six seeds {gains}")


def race(name, ours, theirs):
    mine, other = seconds(ours), seconds(theirs, 1)
    print(f"{name}: {1000 * mine:.1f} ms, {megabytes(ours):.0f} MB; peer {other:.2f} s; {other / mine:.0f} times")


def peers():
    x = bl.datasets.ims(2, 571).sel(channel="bearing1")
    start = bl.ukf_dictionary(x, steps=0)
    atoms, frames = start["atoms"].values, sliding_window_view(x.values, 20)
    race("OMP", partial(bl.omp, frames, atoms), partial(plain.sklearn_codes, frames, atoms))
    race("AR order", partial(bl.ar_criteria, x, max_order=60), partial(ar_select_order, x.values, 60))

    def train(y, observation):
        plain.plain_weights(plain.plain_contributions(y.values, atoms), start["weights"].values[0], observation)

    passed = bl.bandpass(x, band=bl.best_band(bl.infogram(bl.prewhiten(x, order=30), levels=3)["ses"]))
    for name, y in {"best band": passed, "whole band": x}.items():
        for observation in (plain.negentropy, plain.kurtosis):
            ours = partial(bl.ukf_dictionary, y, observation=observation.__name__)
            race(f"training, {name}, {observation.__name__}", ours, partial(train, y, observation))


def browser():
    with tempfile.TemporaryDirectory() as folder, driver.serve(folder) as lab:
        measure(lab, "bl.explore.envelope()", {"band (Hz)": ["PageUp"] * 15})
        sliders = {"step": ["ArrowLeft"] * 15} | dict.fromkeys(["alpha", "process noise", "sparsity"], THERE_AND_BACK)
        measure(lab, "bl.explore.dictionary()", sliders)
        measure(lab, "bl.explore.prewhiten()", {"AR order": THERE_AND_BACK * 2})


if __name__ == "__main__":
    bl.dictionary  # noqa: B018 (loads SciPy's BLAS, so that the limit reaches it too)
    with threadpool_limits(1):
        for part in (quality, peers, browser):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part()
