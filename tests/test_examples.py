"""Every example in a docstring, the README and the docs runs, and gives what it says."""

import doctest
import importlib
import pkgutil
import re
from functools import partial
from pathlib import Path

import dask.distributed
import numpy as np
import pytest

import bearinglab as bl

ROOT = Path(__file__).parents[1]
MODULES = [module.name for module in pkgutil.walk_packages(bl.__path__, "bearinglab.") if "__main__" not in module.name]
DOCSTRINGS = [test for name in MODULES for test in doctest.DocTestFinder().find(importlib.import_module(name))]
PAGES = [
    doctest.DocTestParser().get_doctest(
        page.read_text(encoding="utf-8").replace("```", ""), {}, page.name, str(page), 0
    )
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
]


@pytest.mark.parametrize("example", [test for test in DOCSTRINGS + PAGES if test.examples], ids=lambda test: test.name)
def test_example(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example.globs = {"bl": bl, "np": np}
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS).run(example).failed == 0


SCRIPTS = [
    pytest.param(script, id=page.name, marks=[pytest.mark.recordings] if page.name == "data.md" else [])
    for page in sorted(ROOT.glob("docs/*.md"))
    for script in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
]


@pytest.mark.parametrize("script", SCRIPTS)
def test_script(script, tmp_path, monkeypatch):
    """Examples that show no output run in a folder that holds a `run/` of failing records."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run").mkdir()
    for seed in range(3):
        made = bl.simulate.recording(bl.Bearing.named("6205"), rpm=1797, fs=12_000, duration=1, seed=seed)
        np.savetxt(tmp_path / f"run/{seed}.csv", made.signal)
    loopback = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    monkeypatch.setattr(
        dask.distributed, "Client", partial(dask.distributed.Client, dashboard_address=None, **loopback)
    )
    exec(script, names := {"bl": bl})
    assert len(names) > 2  # it made something
    if "life" in names:
        assert names["life"].onset_fault == "outer"
