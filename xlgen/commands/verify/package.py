"""What a saved file says about its own structure: its names, and which cells hold formulas."""

import posixpath
import re
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from xlgen import limits
from xlgen.commands.verify.sheet_xml import area_at, find_constants, rows_alone
from xlgen.errors import XlgenError
from xlgen.xlsx.description import Area
from xlgen.xlsx.reading import explaining_damage, require_unpacked_size

_REFERENCE = re.compile(r"=?(?:'((?:[^']|'')+)'|([^'!]+))!(\$?[A-Z]+\$?\d+(?::\$?[A-Z]+\$?\d+)?)")


class Package:
    def __init__(self, path: Path) -> None:
        self.path = path
        with explaining_damage(), ZipFile(path) as package:
            if "xl/workbook.xml" not in package.namelist():
                raise XlgenError("it is not an xlsx workbook.")
            require_unpacked_size(package, limits.VERIFY_BYTES)
            book = ElementTree.fromstring(package.read("xl/workbook.xml"))
            links = ElementTree.fromstring(package.read("xl/_rels/workbook.xml.rels"))
            targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
            self._parts = {
                sheet.attrib["name"]: posixpath.join("/xl", targets[link])[1:]
                for sheet in book.iterfind(".//{*}sheet")
                for key, link in sheet.items()
                if key.endswith("}id")
            }
        self._constants: dict[str, NDArray[np.int64]] = {}
        self.titles = list(self._parts)
        self.names = {
            name.attrib["name"].lower(): area_at(
                (found[1] or found[2]).replace("''", "'"), found[3]
            )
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
        if title not in self._constants:
            with explaining_damage(), ZipFile(self.path) as package:
                self._constants[title] = find_constants(package.read(self._parts[title]))
        return self._constants[title]

    def save_bare_copy(self, target: Path, styles: bytes) -> None:
        """Write the cells and names alone, with other styles.

        Programs save formatting in many ways, and ironcalc prints warnings or panics on some.
        """
        titles = {part: title for title, part in self._parts.items()}
        with ZipFile(self.path) as package, ZipFile(target, "w") as copy:
            for name in package.namelist():
                if name in titles:
                    content = package.read(name)
                    self._constants[titles[name]] = find_constants(content)
                    copy.writestr(name, rows_alone(content))
                elif not name.startswith(("xl/worksheets/", "xl/media/")):
                    copy.writestr(name, styles if name == "xl/styles.xml" else package.read(name))
