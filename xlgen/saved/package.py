"""What a saved file says about its own structure: its names, and which cells hold formulas."""

import posixpath
import re
from html import escape
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from xlgen import limits
from xlgen.data.files.survey import xlsx_hidden
from xlgen.data.files.workbook import explaining_damage, require_unpacked_size
from xlgen.errors import XlgenError
from xlgen.saved.sheet_xml import (
    Scan,
    area_at,
    array_cells,
    formulas_written,
    indexed,
    last_row,
    rows_alone,
    scan,
    without_array_results,
    without_readings,
)
from xlgen.xlsx.description import LAST_ROW, Area

_ON_PLOTS = "plots_workings"
_REFERENCE = re.compile(r"=?(?:'((?:[^']|'')+)'|([^'!]+))!([A-Z$]+[\d$]*(?::[A-Z$]+[\d$]*)?)")


def deletion(name: str) -> XlgenError:
    return XlgenError(
        f"the cells named {name} have been deleted. Undo that, or run xlgen build on this "
        "workbook to get a complete one."
    )


def _area_of(reference: str) -> Area | None:
    found = _REFERENCE.fullmatch(reference)
    return found and area_at((found[1] or found[2]).replace("''", "'"), found[3])


class Package:
    def __init__(self, path: Path) -> None:
        self.path = path
        with explaining_damage(), ZipFile(path) as package:
            if "xl/workbook.xml" not in package.namelist():
                raise XlgenError("it is not an xlsx workbook.")
            require_unpacked_size(package, limits.VERIFY_BYTES)
            self.size = sum(part.file_size for part in package.infolist())
            book = ElementTree.fromstring(package.read("xl/workbook.xml"))
            links = ElementTree.fromstring(package.read("xl/_rels/workbook.xml.rels"))
            targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
            self._parts = {
                sheet.attrib["name"]: posixpath.join("/xl", targets[link])[1:]
                for sheet in book.iterfind(".//{*}sheet")
                for key, link in sheet.items()
                if key.endswith("}id")
            }
        self._scans: dict[str, Scan] = {}
        self._short_sheets: dict[str, bytes] = {}
        self.titles = list(self._parts)
        defined = {
            name.attrib["name"].lower(): _area_of(name.text or "")
            for name in book.iterfind(".//{*}definedName")
            if "localSheetId" not in name.attrib
        }
        defined = self._indexed(defined.get(_ON_PLOTS)) | defined
        self.names = {name: a for name, a in defined.items() if a and a.sheet in self._parts}
        # A name outlives the deletion of its cells.
        self.broken_names = defined.keys() - self.names.keys()

    def _indexed(self, plots: Area | None) -> dict[str, Area | None]:
        """The blocks that have no defined name, but an entry in the index on Plots."""
        if not plots or plots.sheet not in self._parts:
            return {}
        with explaining_damage(), ZipFile(self.path) as package:
            listed = indexed(package.read(self._parts[plots.sheet]))
        own = plots.absolute().rpartition("!")[0]
        return {
            n: _area_of(cells if "!" in cells else f"{own}!{cells}") for n, cells in listed.items()
        }

    @property
    def own_titles(self) -> list[str]:
        """The sheets that hold named cells, as all of xlgen's do."""
        named = {area.sheet for area in self.names.values()}
        return [title for title in self.titles if title in named]

    def area(self, name: str) -> Area:
        if name not in self.names:
            raise deletion(name)
        return self.names[name]

    def scan(self, title: str) -> Scan:
        if title not in self._scans:
            self._scans[title] = scan(self._short_sheet(self._parts[title]))
        return self._scans[title]

    def _short_sheet(self, part: str) -> bytes:
        if part not in self._short_sheets:
            with explaining_damage(), ZipFile(self.path) as package:
                self._short_sheets[part] = without_array_results(package.read(part))
        return self._short_sheets[part]

    def formulas(self, title: str) -> NDArray[np.int64]:
        """The row and column of each cell in which a formula is written."""
        with explaining_damage(), ZipFile(self.path) as package:
            return formulas_written(package.read(self._parts[title]))

    def formula_cells(self, title: str) -> NDArray[np.int64]:
        """Those cells, and the others that array formulas fill."""
        rests = (
            np.add(np.argwhere(np.ones((area.height, area.width)))[1:], (area.row, area.column))
            for area in self.scan(title).arrays
        )
        return np.vstack([self.formulas(title), *rests])

    def hidden_columns(self, title: str) -> list[int]:
        with explaining_damage(), ZipFile(self.path) as package:
            runs = xlsx_hidden(package, self._parts[title]).hidden_columns
        return [column + 1 for run in runs for column in run]

    def _addresses(self) -> dict[bytes, bytes]:
        # ironcalc visits every cell of a whole column, so those end past the last that is read.
        tables = [area for name, area in self.names.items() if name in ("row_number", "data_rows")]
        top = self.names["data_corner"].row if "data_corner" in self.names else 0
        ends = {area.sheet for area in self.names.values() if area.last_row == LAST_ROW}
        filled = max((last_row(self._short_sheet(self._parts[t])) for t in ends), default=0)
        rows = min(max([filled, *(top + area.last_row for area in tables)]), LAST_ROW - 1)
        room = self.names["row_number"].height if "row_number" in self.names else 0
        columns = {n: area for n, area in self.names.items() if area.last_row == LAST_ROW and room}
        below_headings = {
            f"INDEX({name},{offset}+1,1):INDEX({name},{offset}+{room},1)": area._replace(
                row=top + 1, height=room, width=1
            )
            for name, area in columns.items()
            for offset in ("data_top", "pasted_top", "1")
        }
        below_the_room = {
            f"INDEX({name},data_top+{room + 1},1):INDEX({name},ROWS({name}),1)": area._replace(
                row=top + room + 1, height=max(rows - top - room, 2), width=1
            )
            for name, area in columns.items()
        }
        return {
            escape(name, quote=False).encode().lower(): escape(
                (area._replace(height=rows) if area.last_row == LAST_ROW else area).absolute(),
                quote=False,
            ).encode()
            for name, area in (self.names | below_headings | below_the_room).items()
        }

    def save_bare_copy(self, target: Path, styles: bytes) -> None:
        """Write the cells and names alone, with other styles.

        Programs save formatting in many ways, and ironcalc prints warnings or panics on some.
        It also searches all the names at each use of one, so formulas get addresses instead.
        """
        filled = sum(array_cells(self._short_sheet(part)) for part in self._parts.values())
        remedy = "Delete any that you have added."
        limits.require(filled, limits.VERIFY_CELLS, "cells in array formulas", remedy)
        addresses = self._addresses()
        with ZipFile(self.path) as package, ZipFile(target, "w") as copy:
            for name in package.namelist():
                if name in self._parts.values():
                    copy.writestr(name, rows_alone(self._short_sheet(name), addresses))
                elif name == "xl/sharedStrings.xml":
                    copy.writestr(name, without_readings(package.read(name)))
                elif not name.startswith(("xl/worksheets/", "xl/media/")):
                    copy.writestr(name, styles if name == "xl/styles.xml" else package.read(name))
