import numpy as np
import pytest

import bearinglab as bl

X = bl.separation.paper_signal().signal


def test_a_spindle_is_widest_at_its_terms_frequency_and_names_its_source():
    fit = bl.tssa(X, rank=6, groups=[[2], [1, 5]])
    ax = bl.plot.terms(fit)
    outline = ax.collections[0].get_paths()[0].vertices
    assert outline[outline[:, 0].argmax(), 1] == pytest.approx(10, abs=1.5)
    assert [(text.get_position()[0], text.get_text()) for text in ax.texts] == [(1, "2"), (2, "1"), (5, "2")]


def test_convergence_shows_each_fit_and_names_one_that_was_cut_short():
    fits = bl.tssa(X, rank=4), bl.tssa(X, rank=4, iterations=3)
    lines = bl.plot.convergence(*fits).lines
    np.testing.assert_allclose(lines[1].get_ydata() ** 2 / 2, fits[1].loss)
    assert [line.get_label() for line in lines] == ["CP-WOPT", "CP-WOPT, not converged"]


def test_the_count_is_marked():
    count = bl.count_sources(X[:1000], method="bic")
    assert list(bl.plot.source_count(count).lines[1].get_xdata()) == [int(count)]


@pytest.mark.parametrize("name", ["terms", "convergence", "source_count"])
def test_a_signal_is_refused(name):
    with pytest.raises(ValueError, match=r"bl\."):
        getattr(bl.plot, name)(X)
