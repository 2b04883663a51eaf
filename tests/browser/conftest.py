import pytest
from jupyterlab_driver import CHROMIUM, serve


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("needs Chromium: put it on PATH, or set BEARINGLAB_CHROMIUM")
    with serve(tmp_path_factory.mktemp("lab")) as lab:
        yield lab
