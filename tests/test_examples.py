"""Every example in a docstring, the README and the docs runs, and gives what it says."""

import doctest
import importlib
import pkgutil
from pathlib import Path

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
