"""Settings for the whole test run: no downloads, and notebooks checked as strictly as the data allows."""

import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings
from matplotlib import pyplot

os.environ["BEARINGLAB_OFFLINE"] = "1"
DATA = os.environ.get("BEARINGLAB_DATA")
HAS_RECORDINGS = bool(DATA) and all((Path(DATA) / name).is_dir() for name in ("xjtu", "ims", "cwru", "mfpt"))
if DATA:
    os.environ["BEARINGLAB_DATA"] = str(Path(DATA).resolve())  # kernels start in other folders

matplotlib.use("agg")
settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.register_profile("thorough", max_examples=300, deadline=None, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


def pytest_configure(config):
    # The stored outputs come from the real recordings, so stand-ins can only be held to the notebooks' assertions.
    config.option.nbval = HAS_RECORDINGS
    config.option.nbval_lax = not HAS_RECORDINGS
    config.option.nbval_current_env = True
    config.option.nbval_sanitize_with = str(Path(__file__).parent / "tests" / "nbval.cfg")


def pytest_runtest_setup(item):
    if item.get_closest_marker("recordings") and not HAS_RECORDINGS:
        pytest.skip("needs the real recordings: set BEARINGLAB_DATA")


@pytest.fixture(autouse=True)
def _no_figures_left():
    yield
    pyplot.close("all")


def pytest_sessionfinish(session):
    """With BEARINGLAB_NO_SKIPS=1, a run in which anything was skipped fails."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("BEARINGLAB_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
