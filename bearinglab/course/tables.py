"""Rosters, keys, answers and marks: small tables with a `student` column, which live in spreadsheets."""

import csv
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bearinglab.course.students import identity
from bearinglab.io.cells import Rows, sheets
from bearinglab.io.files import existing, naming, replacing
from bearinglab.io.saving import as_text

MAX_BYTES, MAX_STUDENTS = 10_000_000, 5000
HEADINGS = {  # in small letters, without spaces and units; the first that a table has is taken
    "student": ("student", "studentid", "studentnumber", "studentno", "students"),
    "fault": ("fault", "faulttype", "diagnosis"),
    "frequency": ("frequency", "faultfrequency", "freq"),
    "band": ("band", "frequencyband"),
    "low": ("low", "bandlow", "lowband"),
    "high": ("high", "bandhigh", "highband"),
}
SPILT = "has more cells than there are headings. Put a cell that holds a comma in quotes."


class Row(NamedTuple):
    """The `cells` under the headings that we know, and whether others have `spilt` past the last heading."""

    number: int
    cells: dict[str, str]
    spilt: bool


def read_rows(path: Path, *needed: str) -> list[Row]:
    """The rows under the first line that has the `needed` headings, less those that are empty or repeat it."""
    file = existing(path)
    with naming(file):
        if not file.is_file() or file.stat().st_size > MAX_BYTES:
            raise ValueError(f"It is not a file of up to {MAX_BYTES // 10**6} MB. Give a CSV file or a workbook.")
        tables = {name: rows for name, cells in sheets(file).items() if (rows := _table(cells, needed))}
        if len(tables) > 1:
            raise ValueError(f"The sheets {', '.join(map(quoted, tables))} all list students. Save one on its own.")
        if not tables:
            raise ValueError(f"It has no rows under a heading {' and a heading '.join(needed)}. Check its first lines.")
        (rows,) = tables.values()
        if len(rows) > MAX_STUDENTS:
            raise ValueError(f"It has {len(rows):,} rows, over the limit of {MAX_STUDENTS:,}. Split the class.")
    return rows


def read_class(path: Path, *needed: str) -> dict[str, dict[str, str]]:
    """Each student's cells in a roster or a key, where everyone must stand exactly once."""
    rows, faults, seen = read_rows(path, "student", *needed), [], defaultdict(list)
    for row in rows:
        student = row.cells["student"]
        if row.spilt:
            faults.append(f"Row {row.number} ({quoted(student)}) {SPILT}")
        elif not identity(student):
            faults.append(f"Row {row.number} has no student. Fill it in or delete it.")
        elif re.fullmatch(r"(grand )?totals?:?|```", identity(student)):
            faults.append(f"Row {row.number} ({quoted(student)}) is a sum or a fence, not a student. Delete it.")
        elif re.fullmatch(r"\d[.,]\d+E\+\d+", student):
            faults.append(f"A spreadsheet has rounded the id {student} in row {row.number}. Format the ids as text.")
        else:
            seen[identity(student)].append(row)
    for same in seen.values():
        if len(same) > 1:
            places = " and ".join(f"{quoted(row.cells['student'])} in row {row.number}" for row in same)
            faults.append(f"A student is listed more than once: {places}. Keep one, or give each an id of their own.")
    if faults:
        raise ValueError(f"Cannot use {path}. " + "\n".join(faults))
    return {row.cells["student"]: row.cells for row in rows}


def write_rows(file: Path, rows: Sequence[dict[str, object]], *, private: bool) -> None:
    """A CSV file in which no cell is a formula. A new `private` file can be read by its owner alone."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as draft:
        draft.touch(0o600 if private else 0o666)
        cells = [["" if value is None else as_text(str(value)) for value in row.values()] for row in rows]
        text = "".join(cell for row in cells for cell in row)
        # Excel reads UTF-8 only after a byte-order mark, and in much of the world it splits at a bare semicolon.
        with draft.open("w", encoding="utf-8" if text.isascii() else "utf-8-sig", newline="") as opened:
            csv.writer(opened, quoting=csv.QUOTE_ALL if ";" in text else csv.QUOTE_MINIMAL).writerows([rows[0], *cells])


def check_targets(targets: Sequence[Path], *, inputs: Sequence[Path], overwrite: bool) -> None:
    """Refuse to write over an input or a folder, or, unless told to, over any file."""
    for target in targets:
        if target.suffix.lower() in (".xlsx", ".xls", ".ods"):
            raise ValueError(f"{target} would hold CSV, which a spreadsheet opens only if the name ends in .csv.")
    taken = [target for target in targets if target.exists() or target.is_symlink()]
    if taken and not overwrite:
        which = f"{taken[0]} and {len(taken) - 1} more files are" if taken[1:] else f"{taken[0]} is"
        raise ValueError(f"{which} already there, so nothing was written. Choose another name, or use --overwrite.")
    for target in taken:
        if target.is_dir() or any(same_file(target, source) for source in inputs):
            raise ValueError(f"{target} is a folder or one of the inputs, and is never replaced. Choose another name.")


def same_file(one: Path, other: Path) -> bool:
    """Whether both are there, and are one file or folder under two names."""
    return one.exists() and other.exists() and one.samefile(other)


def quoted(text: str) -> str:
    """A user's text for a message: short, and with nothing that a terminal or a spreadsheet would act on."""
    return repr(text[:80].replace(";", ","))


def _table(lines: Rows, needed: Sequence[str]) -> list[Row]:
    top = next((at for at, line in enumerate(lines) if _columns(line).keys() >= {*needed}), None)
    if top is None:
        return []
    header, rows = lines[top], []
    columns = _columns(header)
    for number, line in enumerate(lines[top + 1 :], start=top + 2):
        if any(line) and line != header:
            cells = {name: _cell(line, at, header[at]) for name, at in columns.items()}
            rows.append(Row(number, cells, any(line[len(header) :])))
    return rows


def _columns(line: list[str]) -> dict[str, int]:
    plain = [re.sub(r"(in)?k?hz$", "", re.sub(r"[\W_]", "", cell.casefold())) for cell in line]
    columns = {}
    for name, spellings in HEADINGS.items():
        if heading := next((spelling for spelling in spellings if spelling in plain), None):
            if plain.count(heading) > 1:
                raise ValueError(f"It has more than one column {name}. Keep one, or rename the others.")
            columns[name] = plain.index(heading)
    return columns


def _cell(line: list[str], at: int, heading: str) -> str:
    """One cell on one line, without what cannot be seen or the mark of `as_text`, and with its heading's unit."""
    cell = "".join(filter(str.isprintable, " ".join(line[at].split()))).strip() if at < len(line) else ""
    cell = cell.removeprefix("'")
    return f"{cell} kHz" if "khz" in heading.casefold() and cell[-1:].isdigit() else cell
