"""binder/, read as repo2docker reads it."""

import re
import tomllib
from pathlib import Path

from charset_normalizer import from_path

ROOT = Path(__file__).parents[1]


def test_the_requirements_name_the_repository_in_whatever_encoding_is_guessed():
    assert "." in str(from_path(ROOT / "binder/requirements.txt").best()).splitlines()


def test_the_runtime_is_one_that_the_package_allows():
    least = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    minor = re.fullmatch(r"python-3\.(\d+)\s*", (ROOT / "binder/runtime.txt").read_text())[1]
    assert int(minor) >= int(least.removeprefix(">=3."))
