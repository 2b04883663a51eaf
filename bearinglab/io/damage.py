"""Two checks that the libraries lack: one wrong byte can crash SciPy's MAT reader, or hang HDF5, and the kernel too."""

import math
import re
import struct
import zlib
from collections.abc import Iterator

import numpy as np

from bearinglab.io.table import CUT_SHORT

HEADER, MATRIX, COMPRESSED = 128, 14, 15
PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
CHARACTERS, SPARSE, LAST_NUMERIC, COMPLEX = 4, 5, 15, 0x800  # an array's classes, and one of its flags
MAX_UNPACKED = 800_000_000  # bytes
DAMAGED = "It is damaged: its parts are not as it says they are. Save or download it again."


def check_heaps(content: bytes) -> None:
    """Refuse an HDF5 file (netCDF 4, MAT 7.3) in which a walk through a global heap would not end."""
    for heap in re.finditer(rb"GCOL\x01...(.{8})", content, re.DOTALL):
        at, end = heap.end(), heap.start() + int.from_bytes(heap[1], "little")
        while at + 16 <= end <= len(content):
            index, size = struct.unpack_from("<H6xQ", content, at)
            step = 16 + size + -size % 8 if index else size
            if not 0 < step <= end - at:
                raise ValueError(DAMAGED)
            at += step


def check_tags(content: bytes) -> None:
    """Refuse a version 5 MAT file unless each array has the parts that its class calls for."""
    order, room = "<" if content[HEADER - 2 : HEADER] == b"IM" else ">", MAX_UNPACKED
    for kind, body in _elements(memoryview(content)[HEADER:], order):
        if kind == COMPRESSED:
            unpacked = zlib.decompressobj().decompress(body, room + 1)
            if (room := room - len(unpacked)) < 0:
                raise ValueError(f"It unpacks to more than the limit of {MAX_UNPACKED:,} bytes. Save a shorter part.")
            _, body = next(_elements(memoryview(unpacked), order))
        _check_array(body, order)


def _check_array(body: memoryview, order: str) -> None:
    if not (parts := list(_elements(body, order))):
        return
    (flags,) = struct.unpack_from(order + "I", parts[0][1])
    kinds, array_class = [kind for kind, _ in parts], flags & 0xFF
    if CHARACTERS <= array_class <= LAST_NUMERIC:
        count = 4 + 2 * (array_class == SPARSE) + bool(flags & COMPLEX)
        if len(parts) != count or not PLAIN_TYPES.issuperset(kinds) or len(parts[1][1]) < 8:
            raise ValueError(DAMAGED)
    elif array_class < CHARACTERS and math.prod(np.frombuffer(parts[1][1], order + "u4").tolist()) > len(body):
        raise ValueError(DAMAGED)  # room would be made for all its cells before the first is read
    for kind, part in parts:
        if kind == MATRIX:
            _check_array(part, order)


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """Each element's type and contents. One of up to four bytes shares a word between its type and its size."""
    at = 0
    while at + 8 <= len(data):
        kind, size = struct.unpack_from(order + "II", data, at)
        kind, size, start = (kind & 0xFFFF, kind >> 16, at + 4) if kind >> 16 else (kind, size, at + 8)
        if start + size > len(data):
            raise ValueError(CUT_SHORT)
        yield kind, data[start : start + size]
        at = start + size + (0 if kind == COMPRESSED else (at - start - size) % 8)
