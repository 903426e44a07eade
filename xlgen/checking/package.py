"""What a saved file says about its own structure: its names, and which cells hold formulas."""

import posixpath
import re
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray
from openpyxl.utils import column_index_from_string, range_boundaries

from xlgen.errors import XlgenError
from xlgen.xlsx.description import Area
from xlgen.xlsx.reading import explaining_damage

_REFERENCE = re.compile(r"=?(?:'((?:[^']|'')+)'|([^'!]+))!(\$?[A-Z]+\$?\d+(?::\$?[A-Z]+\$?\d+)?)")
_CONSTANT = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*+(?<!/)>\s*+<[vi]')
_ARRAY = re.compile(rb't="array"')
_EXTENT = re.compile(rb'ref="([A-Z\d:]+)"')


def _area(sheet: str, address: str) -> Area:
    left, top, right, bottom = (edge or 1 for edge in range_boundaries(address))
    return Area(sheet, top, left, bottom - top + 1, right - left + 1)


class Package:
    def __init__(self, path: Path) -> None:
        self.path = path
        with explaining_damage(), ZipFile(path) as package:
            if "xl/workbook.xml" not in package.namelist():
                raise XlgenError("it is not an xlsx workbook.")
            book = ElementTree.fromstring(package.read("xl/workbook.xml"))
            links = ElementTree.fromstring(package.read("xl/_rels/workbook.xml.rels"))
            targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
            self._parts = {
                sheet.attrib["name"]: posixpath.join("/xl", targets[link])[1:]
                for sheet in book.iterfind(".//{*}sheet")
                for key, link in sheet.items()
                if key.endswith("}id")
            }
        self.titles = list(self._parts)
        self.names = {
            name.attrib["name"].lower(): _area((found[1] or found[2]).replace("''", "'"), found[3])
            for name in book.iterfind(".//{*}definedName")
            if "localSheetId" not in name.attrib
            and (found := _REFERENCE.fullmatch(name.text or ""))
        }

    def area(self, name: str) -> Area:
        if name not in self.names or self.names[name].sheet not in self.titles:
            raise XlgenError(f"the cells named {name} have been deleted. Build it again.")
        return self.names[name]

    def constants(self, title: str) -> NDArray[np.int64]:
        """The row and column of each cell on a sheet that holds a value but no formula."""
        with explaining_damage(), ZipFile(self.path) as package:
            content = package.read(self._parts[title])
        found = _CONSTANT.findall(content)
        numbers = {
            letters: column_index_from_string(letters.decode()) for letters in {f[0] for f in found}
        }
        cells = np.array(
            [(int(row), numbers[letters]) for letters, row in found], dtype=np.int64
        ).reshape(-1, 2)
        # Only the first cell of an array formula carries it; the others look like constants.
        for marker in _ARRAY.finditer(content):
            tag = content[content.rfind(b"<", 0, marker.start()) : content.find(b">", marker.end())]
            if (extent := _EXTENT.search(tag)) and b":" in extent[1]:
                area = _area(title, extent[1].decode())
                first, last = np.searchsorted(cells[:, 0], [area.row, area.last_row + 1])
                columns = cells[first:last, 1]
                columns[(columns >= area.column) & (columns <= area.last_column)] = 0
        return cells
