"""Delimited text and workbooks: find the block of numbers, its dialect and its headings, and let pandas read it."""

import re
import warnings
from collections import Counter
from io import BytesIO
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bearinglab.io import cells
from bearinglab.io.cells import Rows, split
from bearinglab.io.names import GROUPED, is_unit, seconds_in, stated_rates
from bearinglab.io.table import CUT_SHORT, MAX_CHANNELS, NO_SAMPLES, Column, Table, called_time

MARGIN = 1000  # lines that may stand above the numbers, and below
MISSING = ["", "-", "--", "---", "?", "NaN", "nan", "NAN", "-nan", "NA", "N/A", "n/a", "null", "NULL", "None"]
MISSING += ["#N/A", "#NV", "#NUM!", "#VALUE!", "#DIV/0!"]
NUMBER = re.compile(rf"[-+−]?(({GROUPED}|\d+)([.,]\d*)?|[.,]\d+|inf|∞)([ed][-+−]?\d+)?", re.IGNORECASE)
VALUE = re.compile(
    rf"{NUMBER.pattern}|(\d+ days? |[\d./-]{{6,10}}[ T,_]+)?\d+:\d[\d:.,]*( ?[ap]m|z| ?[-+][\d:]+| utc)?", re.I
)
WRAPPED = re.compile(rb'(?<![^\n\t;,])"[^"\n]{1,80}\n[^"]{0,80}"(?=[\n\t;,])')  # a heading with a line break in it


def read(path: Path) -> dict[str, Table]:
    """The one table of a text file."""
    return {"": _table(*cells.declared(cells.utf8(path)))}


def read_workbook(path: Path) -> dict[str, Table]:
    """A table for each sheet that holds more than a few numbers. The other sheets may state the rate."""
    sheets = cells.workbook(path)
    sizes = {
        name: sum(bool(NUMBER.fullmatch(c)) for row in rows[:MARGIN] for c in row) for name, rows in sheets.items()
    }
    least = min(32, max(sizes.values(), default=0))
    notes = ["\t".join(row) for name, rows in sheets.items() if sizes[name] < least for row in rows]
    tables = {}
    for name in [name for name in sheets if sizes[name] >= least]:
        try:
            tables[name] = _table(cells.joined(sheets.pop(name)), "\t")
            tables[name].rates = tables[name].rates or stated_rates(notes)
        except ValueError as error:  # which matters only if this sheet is the one to be loaded
            tables[name] = Table([], fault=str(error))
    return tables


def _table(text: bytes, separator: str | None) -> Table:
    if b"\0" in text:
        raise ValueError("It is damaged, or in no known format. Export the recording as CSV, WAV or MAT.")
    if wrapped := WRAPPED.findall(text[:4000]):
        for heading in wrapped:
            text = text.replace(heading, heading.replace(b"\n", b" "), 1)
    head = [line.decode() for line in islice(BytesIO(text), 2 * MARGIN)]
    sample = [line[:5000] for line in head[len(head) // 2 if len(head) > MARGIN else 0 :] if re.search(r"\d", line)]
    sample = sample[-400:]
    separator = separator or _separator(sample, head)
    rows = [split(line, separator) for line in head]
    used = _used_columns([split(line, separator) for line in sample])
    width = max(map(len, rows))
    if width > max(len(rows), 16) and len(rows) < MAX_CHANNELS:  # one row for each channel
        lying = [row for row in rows if len(row) > width // 2 and any(map(VALUE.fullmatch, row[1:9]))]
        if lying:
            standing = list(zip_longest(*lying, fillvalue=""))
            table = _table(cells.joined(standing), "\t")
            table.rates += stated_rates([" ".join(row) for row in rows if len(row) <= width // 2])
            return table
    start = _first_row(rows, used, separator)
    end, footer = _end(text, separator, used)
    if (
        not text.endswith(b"\n")
        and not footer
        and len(split(text[text.rfind(b"\n") + 1 :].decode(), separator)) <= used[-1]
    ):
        raise ValueError(f"{CUT_SHORT} Or delete its last line.")
    numbers = [cell for row in rows[start:][-400:] for cell in row]
    decimal = _decimal(numbers, "," if separator in ";," else ".")
    names, units = _headings(head[:start], separator, used)
    # A remark such as "Rate: 25,600 Hz" may have been split at a comma that is no separator.
    remarks = [(line, split(line, separator)) for line in head[:start] + footer]
    notes = [line.replace('"', "") if re.search(r"\d", row[0]) else "\t".join(row) for line, row in remarks]
    spaced = not any(line.strip() for line in head[start + 1 :: 2])
    options = {"skip_blank_lines": len(used) > 1 or spaced, "names": range(max(map(len, rows[start:])))}
    text = text[sum(len(line.encode()) for line in head[:start]) : end]
    del head, rows, numbers
    columns = _columns(text, separator, decimal, options)
    kept = [place for place in range(len(columns)) if place in used or names.get(place)]
    found = [Column(names.get(place, ""), columns[place], units.get(place, "")) for place in kept]
    return Table(found, stated_rates(notes, decimal))


def _separator(sample: list[str], head: list[str]) -> str:
    """The mark that leaves the most text in cells that hold a value."""
    scores = {}
    for mark in [*cells.SEPARATORS, " "]:
        rows = [split(line, mark) for line in sample[-100:]]
        if sum(len(row) > 1 for row in rows) > len(rows) / 2:
            scores[mark] = sum(len(cell) + 1 for row in rows for cell in row if VALUE.fullmatch(cell))
    whole = sum(len(line.strip()) + 1 for line in sample[-100:] if NUMBER.fullmatch(line.strip().strip('"')))
    best = next((mark for mark in scores if scores[mark] >= 0.85 * max(scores.values())), ";")
    if best != "," or any("." in line or '"' in line for line in sample[len(sample) // 2 :]):
        return best
    # Whole numbers and commas: is 0,25 one number or two? No whole number is written as 025 or as -0.
    numbers = [line for line in sample if re.fullmatch(r"[-+\d,eE\s]+", line)]
    fractions = any(re.search(r",0\d|(?<![eE\d])-0,", line) for line in numbers)
    named = any(len(split(line, ",")) > 1 and not re.search(r"^[-+\d\s]*,[-+\d]", line) for line in head[:MARGIN])
    single = whole > scores[best] / 2
    if single and fractions:
        return ";"
    if (single and not named) or (fractions and len({len(cell) for line in numbers for cell in split(line, ",")}) > 2):
        raise ValueError("Its commas may be decimal commas or separators. Export it with semicolons or decimal points.")
    return best


def _used_columns(sample: Rows) -> list[int]:
    """The columns that hold a value in most rows, or in many of the last."""
    sample = [row for row in sample if any(map(VALUE.fullmatch, row))]
    sample = sample[len(sample) // 2 :]
    counts = Counter(place for row in sample for place, cell in enumerate(row) if VALUE.fullmatch(cell))
    if not counts:
        raise ValueError(NO_SAMPLES)
    return sorted(place for place, count in counts.items() if count > 0.2 * max(counts.values()))


def _is_data(row: list[str], used: list[int]) -> bool:
    """A row of values. One that begins with a word is a heading or a summary, and one that ends early a remark."""
    found = [row[place] for place in used if place < len(row)]
    values = sum(bool(VALUE.fullmatch(cell)) or cell.lower() == "nan" for cell in found)
    if len(found) < len(used) or not values:
        return False
    blanks = sum(cell in MISSING for cell in found)
    return values + blanks >= len(used) or (2 * values > len(used) and bool(VALUE.fullmatch(found[0])))


def _first_row(rows: Rows, used: list[int], separator: str) -> int:
    """Where the values begin: below the last line of words that has only a few stray numbers above it."""
    data = list(islice((place for place, row in enumerate(rows) if _is_data(row, used)), 6))
    if not data:
        raise ValueError(NO_SAMPLES)
    start = data[0]
    for above, place in zip(data, data[1:], strict=False):
        words = [row for row in rows[above + 1 : place] if len(row) > used[-1] and all(row[at] for at in used[1:])]
        if words and (len(used) > 1 or any(called_time(row[0]) for row in words)):
            start = place if not any(map(VALUE.fullmatch, words[-1])) else start
    # pandas heads unnamed columns with 0, 1, 2, and leaves its index without a heading.
    first, below = rows[start], [row[0] for row in rows[start + 1 : start + 9]]
    counted = first[first[0] == "" :]
    if len(first) > 1 and counted == list(map(str, range(len(counted)))) and not (first[0] and _rises(below)):
        return start + 1
    while len(used) == 1 and start > 1 and rows[start - 1][used[0] :][:1] in [[gap] for gap in MISSING[1:]]:
        start -= 1
    return start


def _rises(texts: list[str]) -> bool:
    return bool(pd.to_numeric(pd.Series(texts), errors="coerce").is_monotonic_increasing)


def _end(text: bytes, separator: str, used: list[int]) -> tuple[int, list[str]]:
    """Where the values end, and the remarks below them."""
    end = len(text)
    for block in range(len(text), 0, -(2**16)):  # spreadsheets may add a million empty rows
        if kept := text[max(block - 2**16, 0) : block].rstrip(b",;\t\n "):
            end = text.find(b"\n", max(block - 2**16, 0) + len(kept)) % (len(text) + 1)
            break
    footer: list[str] = []
    while end > 0 and len(footer) < MARGIN:
        start = text.rfind(b"\n", 0, end) + 1
        line = text[start:end].decode()
        row = split(line, separator)
        if _is_data(row, used) or (end == len(text) and len(row) <= used[-1] and VALUE.fullmatch(row[0])):
            return end, footer
        footer.append(line)
        end = start - 1
    raise ValueError("It ends in a long run of lines that are not like its first rows. Save one table in a file.")


def _headings(lines: list[str], separator: str, used: list[int]) -> tuple[dict[int, str], dict[int, str]]:
    """The columns' names and units, from the lines above the values."""
    rows = [_heading_cells(line, separator, used[-1] + 1) for line in lines]
    rows = [row for row in rows if any(row)][-12:]
    full = [row for row in rows if len(row) > used[-1] and all(row[place] for place in used[len(used) > 1 :])]
    units: list[str] = []
    for row in reversed(rows[1:]):
        labelled = [cell for cell in row[row[0].lower().startswith("unit") :] if cell]
        timed = len(row) > used[0] and seconds_in(row[used[0]]) and any(called_time(r[used[0]]) for r in full)
        named = [other for other in full if other is not row]
        if named and labelled and (timed or all(is_unit(cell) or cell[0] in "([-" for cell in labelled)):
            units, full = [re.sub(r"^[(\[](.*)[)\]]$|(?i:^units?:?$)", r"\1", cell) for cell in row], named
            break
    if not full:
        return {}, {}
    # A row that ends the preamble with a value, such as "Points,400", names nothing.
    full = (
        [row for row in full if called_time(row[used[0]]) and not any(map(VALUE.fullmatch, row))][-1:]
        if _doubtful(full[-1], used)
        else full
    )
    names = full[-1] if full else []
    return dict(enumerate(names)), dict(enumerate(units))


def _doubtful(row: list[str], used: list[int]) -> bool:
    numbers = [row[place] for place in used if VALUE.fullmatch(row[place])]
    return bool(stated_rates(["\t".join(row)])) or not all(re.fullmatch(r"\d\d?", cell) for cell in numbers)


def _heading_cells(line: str, separator: str, width: int) -> list[str]:
    line = re.sub(r"^\s*(#|%|//) ?(?=\s*[\w\"(\[])", "", line)  # as NumPy and MATLAB write a header
    if separator != " ":
        row = split(line, separator)
        return row if len(row) >= width or separator in line else _heading_cells(line, " ", width)
    ways = (split(line, " "), re.split(r"\s+(?![\s(\[])", line.strip()), re.split(r"\s\s+|\t|, *", line.strip()))
    return next((row for row in ways if len(row) == width), [line.strip()])


def _decimal(texts: list[str], usual: str) -> str:
    """The decimal mark. A number such as 1,234 gets a vote only if no other shows it."""
    numbers = [text.lstrip("+-−") for text in texts if NUMBER.fullmatch(text) and re.search("[.,]", text)]
    plain = [number for number in numbers if not re.fullmatch(GROUPED, number)]
    marks = Counter(re.findall("[.,]", number)[-1] for number in plain or numbers)
    return marks.most_common(1)[0][0] if marks else usual


def _columns(text: bytes, separator: str, decimal: str, options: dict[str, Any]) -> list[np.ndarray]:
    """Every column: as numbers, or as text if it is mostly that."""
    options |= {"sep": r"\s+" if separator == " " else separator, "skipinitialspace": True, "header": None}
    options |= {"na_values": MISSING, "keep_default_na": False, "decimal": "." if separator == "," else decimal}
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(BytesIO(text), **options)
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise ValueError(f"Its rows of values are not alike ({cause}). Mend that row, or export it again.") from None
    if separator == " " and frame.iloc[:, -1].hasnans and len({len(line.split()) for line in BytesIO(text)} - {0}) > 1:
        raise ValueError("Some rows lack a cell, and blanks do not show which. Export it with commas or tabs.")
    columns = [frame[place].to_numpy() for place in frame]
    if mixed := [place for place, values in enumerate(columns) if values.dtype.kind not in "fiu"]:
        texts = (
            pd.read_csv(BytesIO(text), **options, usecols=mixed, dtype=object)
            if _has_numbers(columns, mixed)
            else frame
        )
        for place in mixed:
            columns[place] = _numbers(texts[place].astype(object), place, decimal)
    return columns


def _has_numbers(columns: list[np.ndarray], mixed: list[int]) -> bool:
    return any(pd.api.types.infer_dtype(columns[place]) != "string" for place in mixed)


def _numbers(texts: pd.Series, place: int, decimal: str) -> np.ndarray:
    """Numbers that pandas left as text: quoted with decimal commas, grouped in thousands, or beside a stray word."""
    known = texts.dropna()
    sample = [cell.strip() for cell in known.iloc[:: len(known) // 500 + 1]]
    if sum(bool(NUMBER.fullmatch(cell)) for cell in sample) <= len(sample) / 2:
        return texts.to_numpy()
    if not all(re.fullmatch(rf"[-+−]?({GROUPED}|\d+)", cell) for cell in sample):
        decimal = _decimal(sample, decimal)
    grouping = "'’ \xa0\u202f" + ("," if decimal == "." else ".")
    spelling = str.maketrans(dict.fromkeys(grouping, "") | {decimal: ".", "−": "-", "∞": "inf", "D": "e", "d": "e"})
    marked, numbers = re.compile(f"[{grouping}]"), np.full(len(texts), np.nan)
    for row, cell in zip(known.index, map(str.strip, known), strict=True):
        try:
            if marked.search(cell) and not re.fullmatch(rf"[-+−]?{GROUPED}(\{decimal}\d*)?", cell):
                raise ValueError
            numbers[row] = np.nan if cell in MISSING else float(cell.translate(spelling))
        except ValueError:
            raise ValueError(
                f"Row {row + 1:,} of its values has {cell[:40]!r} in column {place + 1}, where a number belongs. "
                "Mend or empty that cell; if another table begins there, save it in a file of its own."
            ) from None
    return numbers
