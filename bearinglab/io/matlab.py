"""MATLAB files: each vector, and each column of a matrix, is a column, however deep in a struct."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from bearinglab.io.table import Table

RATE = re.compile(r"(.*\.)?(fs|sr|sampl(e|ing)_?(rate|freq(uency)?))", re.IGNORECASE)  # MFPT's `rate` is the shaft's
CWRU_CHANNEL = re.compile(r"X(?P<record>\d+)_(?P<channel>DE|FE|BA)_time")


def read(path: Path) -> Table:
    """The file's arrays, and its rate if a variable such as `fs` or `sr` holds one."""
    found = variables(path)
    rates = {name: float(value) for name, value in found.items() if value.ndim == 0 and RATE.fullmatch(name)}
    if len(set(rates.values())) > 1:
        raise ValueError(f"It states several sampling rates, {rates}. Save one recording in a file of its own.")
    records = {match["record"] for match in map(CWRU_CHANNEL.fullmatch, found) if match}
    if len(records) > 1:
        raise ValueError(f"It holds the records {' and '.join(sorted(records))}. Save one in a file of its own.")
    if records:  # some of CWRU's files carry leftovers of a workspace
        found = {name: value for name, value in found.items() if CWRU_CHANNEL.fullmatch(name)}
    columns: dict[str, np.ndarray] = {}
    for name, value in found.items():
        if value.ndim > 2 or value.dtype.kind == "c":
            raise ValueError(f"{name} is {value.dtype} of shape {value.shape}. Save real vectors or one real matrix.")
        if value.ndim == 2:
            rows = value.T if len(value) > value.shape[1] else value
            columns |= {f"{name}[{index}]": row.astype(float) for index, row in enumerate(rows)}
        elif value.ndim == 1:
            columns[name] = value.astype(float)
    return Table(columns, next(iter(rates.values()), None))


def variables(path: Path) -> dict[str, np.ndarray]:
    """Every numeric variable, with a struct's fields as `struct.field`."""
    from pymatreader import read_mat

    with path.open("rb") as file:
        if file.read(64).lstrip().startswith(b"<"):
            raise ValueError("It is a web page, not a MAT file. Download it again.")
    try:
        return dict(_numeric(read_mat(path), ""))
    except Exception as error:  # a damaged file fails in the library in a dozen ways
        raise ValueError(f"It is damaged or not a MAT file ({error}). Save or download it again.") from None


def _numeric(struct: dict[str, Any], prefix: str) -> Iterator[tuple[str, np.ndarray]]:
    for name, value in struct.items():
        if isinstance(value, dict):
            yield from _numeric(value, f"{prefix}{name}.")
        elif isinstance(value, list) and not name.startswith("__"):
            yield from _numeric({f"{name}{{{index}}}": item for index, item in enumerate(value, start=1)}, prefix)
        elif (array := np.squeeze(value)).dtype.kind in "fiuc" and array.size:
            yield prefix + name, array
