"""Delimited text: at most one row of names, then nothing but rows of numbers."""

import csv
import re
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from bearinglab.io.table import SECONDS, Table

NUMBER = re.compile(r"[-+]?([\d.,]+(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
PADDING = ",; \t\r\n"
MAX_COLUMNS = 256


def read(path: Path) -> Table:
    """The columns under their names, or numbered from 0 if the file has no header."""
    decoded = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if decoded is None:
        raise ValueError("It is not a text file. Export the recording as CSV or MAT.")
    # Spreadsheets pad rows, and the end of the file, with separators.
    lines = [line.rstrip(PADDING) for line in str(decoded).rstrip(PADDING).splitlines()]
    if len(lines) < 2:
        raise ValueError("It has no samples, or only one row. Save one column per channel and one row per sample.")
    separator = next((mark for mark in ";\t," if mark in lines[-1]), None)
    first = _cells(lines[0], separator)
    if len(first) > MAX_COLUMNS:
        raise ValueError(f"It has {len(first):,} columns, over the limit of {MAX_COLUMNS}. Save one per channel.")
    numbered = [str(index) for index in range(len(first))]  # which is also how pandas heads unnamed columns
    has_header = not any(map(NUMBER.fullmatch, first)) or (first == numbered and len(first) > 1)
    names = first if has_header else numbered
    rows = lines[has_header:]
    if any(map(SECONDS.fullmatch, names)):  # the time column will tell if an empty row was a sample
        rows = list(filter(None, rows))
    if separator == "," and not has_header and not any("." in row for row in rows):
        raise ValueError("Its commas may be decimal commas or separators. Add a first row that names each column.")
    values = _numbers(rows, separator)
    if not len(names) == len(set(names)) == values.shape[1]:
        raise ValueError(f"Its first row, {lines[0][:80]!r}, must name each of the {values.shape[1]} columns once.")
    return Table(dict(zip(names, values.T, strict=True)))


def _cells(line: str, separator: str | None) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if separator else line.split()
    return [cell.strip() for cell in cells]


def _numbers(rows: list[str], separator: str | None) -> np.ndarray:
    advice = "Keep only one row of names and then full rows of numbers, with decimal points."
    if not all(rows):
        raise ValueError(f"It has an empty row, which may be a lost sample. {advice}")
    try:
        return np.loadtxt(rows, delimiter=separator, quotechar='"', comments=None, ndmin=2)
    except ValueError as error:
        raise ValueError(f"It is not a plain table ({str(error).split(';')[0].rstrip('.')}). {advice}") from None
