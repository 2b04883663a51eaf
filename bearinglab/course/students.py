"""Students' ids, as people type them and spreadsheets change them."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

PLAIN = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))[a-z\d]([\w.@-]{0,60}\w)?", re.ASCII | re.IGNORECASE)


def identity(student: str) -> str:
    """What two spellings of one id share. A leading apostrophe only tells a spreadsheet that the cell is text."""
    return " ".join(unicodedata.normalize("NFKC", student).casefold().split()).lstrip("' ")


def folder_name(student: str) -> str:
    """The id itself if every disk can hold it, or else its letters with a hash that keeps it apart from others."""
    if PLAIN.fullmatch(student):
        return student
    letters = unicodedata.normalize("NFKD", student).encode("ascii", "ignore").decode()
    stem = "-".join(re.findall(r"[A-Za-z\d]+", letters))[:40] or "student"
    return f"{stem}~{hashlib.sha256(identity(student).encode()).hexdigest()[:10]}"


class Register:
    """Finds an id among those enrolled, even after a spreadsheet has taken it for a number."""

    def __init__(self, students: Iterable[str]) -> None:
        self._exact = {identity(student): student for student in students}
        self._numbers = defaultdict(list)
        for student in self._exact.values():
            self._numbers[_as_number(student)].append(student)

    def matches(self, typed: str) -> list[str]:
        """Those whom it may mean: none, one, or several that differ only in their leading zeros."""
        exact = self._exact.get(identity(typed))
        return [exact] if exact else self._numbers.get(_as_number(typed), [])


def _as_number(student: str) -> str:
    number = re.fullmatch(r"(\d+)([.,]0+)?", identity(student))
    return number[1].lstrip("0") or "0" if number else identity(student)
