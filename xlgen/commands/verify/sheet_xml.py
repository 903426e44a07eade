"""Scans a saved sheet's XML with patterns, which is many times faster than parsing it."""

import re
from functools import cache

import numpy as np
from numpy.typing import NDArray
from openpyxl.utils import column_index_from_string, range_boundaries

from xlgen.xlsx.description import Area

_CONSTANT = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*+(?<!/)>\s*+<[vi]')
_ARRAY = re.compile(rb't="array"')
_DIALECTS = (
    # openpyxl's emptied cell, which ironcalc would read as 0.
    (re.compile(rb't="n" ?(?:/>|></c>)'), b"/>"),
    # Gnumeric's formula with a text result, which ironcalc would complain of on standard output.
    (re.compile(rb't="s">\s*<f'), b't="str"><f'),
)
_EXTENT = re.compile(rb'ref="([A-Z\d:]+)"')


def area_at(sheet: str, address: str) -> Area:
    left, top, right, bottom = (edge or 1 for edge in range_boundaries(address))
    return Area(sheet, top, left, bottom - top + 1, right - left + 1)


def rows_alone(sheet: bytes) -> bytes:
    """A sheet without its formatting, merges and drawings."""
    start, end = sheet.find(b"<sheetData>"), sheet.rfind(b"</sheetData>")
    opening = sheet[: sheet.index(b">", sheet.find(b"<worksheet")) + 1]
    rows = memoryview(sheet)[start:end] if start > 0 else b"<sheetData>"
    for pattern, plain_form in _DIALECTS:
        rows = pattern.sub(plain_form, rows)
    return b"".join([opening, rows, b"</sheetData></worksheet>"])


def find_constants(sheet: bytes) -> NDArray[np.int64]:
    """The row and column of each cell that holds a value but no formula, in row order."""
    found = _CONSTANT.findall(sheet)
    column_of = cache(lambda letters: column_index_from_string(letters.decode()))
    pairs = [(int(row), column_of(letters)) for letters, row in found]
    cells = np.array(pairs, dtype=np.int64).reshape(-1, 2)
    # Only the first cell of an array formula carries it; the others look like constants.
    for marker in _ARRAY.finditer(sheet):
        tag = sheet[sheet.rfind(b"<", 0, marker.start()) : sheet.find(b">", marker.end())]
        if (extent := _EXTENT.search(tag)) and b":" in extent[1]:
            area = area_at("", extent[1].decode())
            first, last = np.searchsorted(cells[:, 0], [area.row, area.last_row + 1])
            columns = cells[first:last, 1]
            columns[(columns >= area.column) & (columns <= area.last_column)] = 0
    return cells[cells[:, 1] > 0]
