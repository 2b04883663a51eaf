"""Settings for the whole test run: no downloads, and notebooks checked as strictly as the data allows."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["BEARINGLAB_OFFLINE"] = "1"
DATA = os.environ.get("BEARINGLAB_DATA")
HAS_RECORDINGS = bool(DATA) and all((Path(DATA) / name).is_dir() for name in ("xjtu", "ims", "cwru", "mfpt"))
if DATA:
    os.environ["BEARINGLAB_DATA"] = str(Path(DATA).resolve())  # kernels start in other folders

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")


def pytest_configure(config):
    # The stored outputs come from the real recordings, so stand-ins can only be held to the notebooks' assertions.
    config.option.nbval = HAS_RECORDINGS
    config.option.nbval_lax = not HAS_RECORDINGS
    config.option.nbval_current_env = True
    config.option.nbval_sanitize_with = str(Path(__file__).with_name("nbval.cfg"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("recordings") and not HAS_RECORDINGS:
        pytest.skip("needs the real recordings: set BEARINGLAB_DATA")
