import numpy as np
import pytest

import bearinglab as bl
from bearinglab.dictionary.unscented import Belief


@pytest.fixture(scope="module")
def x():
    return bl.simulate.impacts(rate=100, resonance=3000, fs=12_000, duration=0.3, snr=0).assign_attrs(stand_in=1)


@pytest.fixture(scope="module")
def model(x):
    return bl.ukf_dictionary(x, steps=4)


def test_the_bars_are_the_weights_of_the_step(model):
    pruned = bl.dictionary.prune(model, keep=10)
    tops = np.array([path.vertices[2] for path in bl.plot.weights(pruned, step=2).collections[0].get_paths()])
    np.testing.assert_allclose(tops, np.column_stack([pruned["atom"] + 0.4, pruned["weights"][2]]))


def test_the_dots_mark_the_chosen_orders(x):
    criteria = bl.ar_criteria(x)
    marked = [line.get_markevery() for line in bl.plot.ar_criteria(criteria).lines]
    assert marked == [[criteria[name].idxmin()] for name in ("aic", "bic")]


def test_the_ellipse_lies_at_two_standard_deviations():
    ellipse = bl.plot.sigma_points(Belief([1, 0], np.diag([4, 1]))).lines[-1].get_xydata()
    np.testing.assert_allclose(ellipse.max(axis=0), [5, 2], atol=0.01)


def test_a_stand_in_is_stamped(x, model):
    pictures = [draw(model) for draw in (bl.plot.atoms, bl.plot.weights, bl.plot.learning)]
    pictures += [getattr(bl.plot, name)(getattr(bl, name)(x)) for name in ("ar_criteria", "correlogram", "infogram")]
    assert all(ax.texts[-1].get_text() == "simulated stand-in" for ax in pictures)


@pytest.mark.parametrize("name", ["atoms", "weights", "learning", "ar_criteria", "correlogram"])
def test_a_signal_is_not_a_result(x, name):
    with pytest.raises(ValueError, match=r"bl\."):
        getattr(bl.plot, name)(x)
