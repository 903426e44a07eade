"""Scans a saved sheet's XML with patterns, which is many times faster than parsing it."""

import re
from collections.abc import Mapping
from html import unescape
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlgen.addresses import corner
from xlgen.xlsx.description import LAST_ROW, Area

# A formula of numbers, texts, operators and functions alone refers to no cell and no name.
_REFERS_TO_NOTHING = (
    rb'<f[^>]*+(?<!/)>(?:[^<A-Za-z_"&\x80-\xff]++|"[^"]*+"|&quot;(?:[^&<]++|&(?!quot;))*+&quot;'
    rb"|&\w++;|(?<=[\d.])[Ee]|[A-Z][A-Z\d.]*+\(|TRUE|FALSE)*+</f>"
)
_LIFELESS = re.compile(
    rb'<c r="([A-Z]{1,3}+\d{1,7}+)"[^>]*+(?<!/)>\s*+(?:<[vi]|(%s))' % _REFERS_TO_NOTHING
)
_FORMULA_CELL = re.compile(rb'<c r="([A-Z]{1,3}+\d{1,7}+)"[^>]*+(?<!/)>\s*+<f')
_FORMULA = re.compile(rb"(<f(?: [^>]*+)?(?<!/)>)([^<]++)")
# Texts, sheets' titles and XML's escapes are matched too, so that nothing is found within them.
# A range within a column of Data counts as one name, since ironcalc cannot work it out.
_NAME = re.compile(
    rb"INDEX\(\w++,\w++\+\d++,1\):INDEX\(\w++,(?:\w++\+\d++|ROWS\(\w++\)),1\)|"
    rb'"[^"]*+"|&quot;.*?&quot;|\'[^\']*+\'|&apos;.*?&apos;|&\w+;|(?<![\w\x80-\xff])[a-z]\w*+(?![!(\x80-\xff])',
    re.DOTALL,
)
# An entry of the index that `layout/index.py` writes: a reference, and a name.
_INDEX_ENTRY = re.compile(rb'>IF\(ROWS\(([^<]+?)\)(?:&gt;|>)0,(?:"|&quot;)(\w+)')
_ROW = re.compile(rb'<row [^>]*?r="(\d+)"')
_ARRAY = re.compile(rb't="array"')
_EXTENT = re.compile(rb'ref="([A-Z\d:]+)"')
# The reading that Japanese Excel keeps with a typed text, which ironcalc would append to it.
_READING = re.compile(rb"<rPh\b.*?</rPh>", re.DOTALL)
# Each with a piece that is quick to look for.
_DIALECTS = (
    # openpyxl's emptied cell, which ironcalc would read as 0.
    (b't="n"', re.compile(rb't="n" ?(?:/>|></c>)'), b"/>"),
    # Gnumeric's formula with a text result, which ironcalc would complain of on standard output.
    (b't="s">', re.compile(rb't="s">\s*<f'), b't="str"><f'),
    # A formula saved with no value at all, of which it would complain likewise.
    (b"</f></c>", re.compile(rb"(</f>|<f [^>]*/>)</c>"), rb"\1<v/></c>"),
    # A what-if table, which ironcalc refuses. It keeps its last values.
    (b'"dataTable"', re.compile(rb'<f [^>]*t="dataTable"[^>]*?(?:/>|>[^<]*</f>)'), b""),
    (b"<rPh", _READING, b""),
    # An escaped underscore, which ironcalc decodes in a shared string but not in the sheet.
    (b"_x005F_", re.compile(rb"_x005F_"), b"_"),
)


class Scan(NamedTuple):
    """Rows and columns, in row order."""

    # The cells that hold a value but no formula, and those whose formula refers to nothing.
    constants: NDArray[np.int64]
    frozen: NDArray[np.int64]
    arrays: list[Area]


def area_at(sheet: str, address: str) -> Area:
    ends = address.split(":")
    (top, left), (bottom, right) = corner(ends[0]), corner(ends[-1])
    row, column = top or 1, left or 1
    return Area(sheet, row, column, (bottom or LAST_ROW) - row + 1, (right or 1) - column + 1)


def last_row(sheet: bytes) -> int:
    """The last with a value. After a deletion, LibreOffice saves empty rows at the very foot."""
    end = max(sheet.rfind(b"</v>"), sheet.rfind(b"</is>"))
    found = _ROW.match(sheet, max(sheet.rfind(b"<row ", 0, end), 0))
    return int(found[1]) if found else LAST_ROW


def indexed(sheet: bytes) -> dict[str, str]:
    """The reference of each name that a sheet's index lists."""
    return {name.decode(): unescape(cells.decode()) for cells, name in _INDEX_ENTRY.findall(sheet)}


def without_readings(texts: bytes) -> bytes:
    return _READING.sub(b"", texts)


def arrays(sheet: bytes) -> list[Area]:
    """The cells of each array formula that has several."""
    markers = (marker.start() for marker in _ARRAY.finditer(sheet))
    tags = (sheet[sheet.rfind(b"<", 0, at) : sheet.find(b">", at)] for at in markers)
    extents = (found[1].decode() for tag in tags if (found := _EXTENT.search(tag)))
    return [area_at("", extent) for extent in extents if ":" in extent]


def without_array_results(sheet: bytes) -> bytes:
    """A sheet without its last rows, if those hold only what array formulas above them gave.
    That is half of a long table's workbook, and a recalculation has no use for it."""
    cut = sheet.find(b"<row ", sheet.rfind(b"<f", 0, end := sheet.rfind(b"</sheetData>")))
    if cut < 0 or not (first := _ROW.match(sheet, cut)):
        return sheet
    results = sum(max(area.last_row + 1 - int(first[1]), 0) * area.width for area in arrays(sheet))
    return sheet[:cut] + sheet[end:] if sheet.count(b"<c ", cut) == results else sheet


def array_cells(sheet: bytes) -> int:
    return sum(area.height * area.width for area in arrays(sheet))


def rows_alone(sheet: bytes, addresses: Mapping[bytes, bytes]) -> bytes:
    """A sheet without its formatting, merges and drawings, and with some names written out."""

    def address(token: re.Match[bytes]) -> bytes:
        return addresses.get(token[0].lower(), token[0])

    start, end = sheet.find(b"<sheetData>"), sheet.rfind(b"</sheetData>")
    opening = sheet[: sheet.index(b">", sheet.find(b"<worksheet")) + 1]
    rows = sheet[start:end] if start > 0 else b"<sheetData>"
    for sign, pattern, plain_form in _DIALECTS:
        if sign in rows:
            rows = pattern.sub(plain_form, rows)
    rows = _FORMULA.sub(lambda formula: formula[1] + _NAME.sub(address, formula[2]), rows)
    return b"".join([opening, rows, b"</sheetData></worksheet>"])


def _places(addresses: list[bytes]) -> NDArray[np.int64]:
    """The rows and columns of many cells, worked out a character at a time for all of them."""
    rows, columns = places = np.zeros((2, len(addresses)), dtype=np.int64)
    for codes in np.array(addresses, dtype="S10").view(np.uint8).reshape(-1, 10).T:
        is_letter = codes >= ord("A")
        np.copyto(columns, columns * 26 + codes - ord("@"), where=is_letter)
        np.copyto(rows, rows * 10 + codes - ord("0"), where=~is_letter & (codes > 0))
    return places.T


def scan(sheet: bytes) -> Scan:
    found = _LIFELESS.findall(sheet)
    constants = _places([address for address, formula in found if not formula])
    frozen = _places([address for address, formula in found if formula])
    # Only the first cell of an array formula carries it; the others look like constants.
    in_arrays = np.zeros(len(constants), dtype=bool)
    for area in (filled := arrays(sheet)):
        first, last = np.searchsorted(constants[:, 0], [area.row, area.last_row + 1])
        columns = constants[first:last, 1]
        in_arrays[first:last] |= (columns >= area.column) & (columns <= area.last_column)
    return Scan(constants[~in_arrays], frozen, filled)


def formulas_written(sheet: bytes) -> NDArray[np.int64]:
    return _places(_FORMULA_CELL.findall(sheet))
