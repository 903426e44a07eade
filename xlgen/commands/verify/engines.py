"""The spreadsheet engines. Each recalculates every formula and ignores the stored values."""

import io
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from itertools import repeat
from pathlib import Path
from typing import Protocol
from zipfile import ZipFile

import numpy as np

from xlgen import limits
from xlgen.commands.verify.package import Package
from xlgen.errors import XlgenError
from xlgen.xlsx import reading
from xlgen.xlsx.description import Area, Cells

ENGINES = ("ironcalc", "libreoffice")
_LIBREOFFICE_SECONDS = 1800
_USUAL_PLACES = (
    "soffice",
    "libreoffice",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.exe",
)
# By default LibreOffice trusts stored values, and the check would compare NumPy with itself.
_ALWAYS_RECALCULATE = """<?xml version="1.0"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode"><value>0</value></prop></item>
</oor:items>"""


class Values(Protocol):
    def read(self, area: Area) -> Cells:
        """Floats if the area holds nothing else; otherwise objects."""


def _cells(columns: Sequence[Sequence[object]]) -> Cells:
    numeric = all(set(map(type, column)) <= {float, int} for column in columns)
    return np.array(columns, dtype=float if numeric else object).T


def open_within_limits(path: Path) -> reading.Workbook:
    return reading.Workbook(path, limits.VERIFY_BYTES, 2 * limits.WORKBOOK_CELLS)


class Stored:
    """The values in a file as it stands."""

    def __init__(self, book: reading.Workbook) -> None:
        self._sheets = {title: book.rows(title) for title in book.titles}

    def read(self, area: Area) -> Cells:
        rows = self._sheets[area.sheet][area.row - 1 : area.last_row]
        width, missing = len(rows[0]) if rows else 0, [None] * (area.height - len(rows))
        return _cells(
            [
                [row[j] for row in rows] + missing if j < width else [None] * area.height
                for j in range(area.column - 1, area.last_column)
            ]
        )


class IronCalc:
    def __init__(self, package: Package) -> None:
        import ironcalc

        with ZipFile(io.BytesIO(ironcalc.create("plain", "en", "UTC").to_xlsx())) as plain:
            styles = plain.read("xl/styles.xml")
        with tempfile.TemporaryDirectory() as scratch, reading.explaining_damage():
            package.save_bare_copy(Path(scratch, "book.xlsx"), styles)
            self._model = ironcalc.load_from_xlsx(str(Path(scratch, "book.xlsx")), "en", "UTC")
        sheets = self._model.get_worksheets_properties()
        self._index = {sheet["name"]: i for i, sheet in enumerate(sheets)}
        self.recalculate()

    def recalculate(self) -> None:
        with reading.explaining_damage():
            self._model.evaluate()

    def read(self, area: Area) -> Cells:
        value, sheet = self._model.get_cell_value, repeat(self._index[area.sheet])
        rows = range(area.row, area.last_row + 1)
        return _cells(
            [
                list(map(value, sheet, rows, repeat(j)))
                for j in range(area.column, area.last_column + 1)
            ]
        )

    def write(self, area: Area, values: Sequence[float | str]) -> None:
        """Type values down a column. The file is not touched."""
        sheet, column = self._index[area.sheet], area.column
        # Clearing also drops the cells' styles, which the bare copy no longer defines.
        self._model.range_clear_all(sheet, area.row, column, area.last_row, column)
        for row, value in enumerate(values, area.row):
            self._model.set_user_input(sheet, row, column, str(value))


def find_libreoffice() -> str | None:
    return next(filter(None, map(shutil.which, _USUAL_PLACES)), None)


def recalculate_in_libreoffice(paths: Sequence[Path], folder: Path) -> None:
    """Save a recalculated copy of each workbook in `folder`, under the same name."""
    program = find_libreoffice()
    if not program:
        raise XlgenError("LibreOffice was not found. Install it, or leave out --engine.")
    with tempfile.TemporaryDirectory() as profile:
        settings = Path(profile, "user", "registrymodifications.xcu")
        settings.parent.mkdir()
        settings.write_text(_ALWAYS_RECALCULATE)
        command = [program, f"-env:UserInstallation={Path(profile).as_uri()}", "--headless"]
        command += ["--convert-to", "xlsx", "--outdir", str(folder), *map(str, paths)]
        try:
            run = subprocess.run(command, capture_output=True, timeout=_LIBREOFFICE_SECONDS)
        except subprocess.TimeoutExpired as error:
            raise XlgenError("LibreOffice did not finish within 30 minutes.") from error
    if not all((folder / path.name).exists() for path in paths):
        raise XlgenError(
            f"LibreOffice could not open it. {run.stderr.decode(errors='replace').strip()}"
        )


def libreoffice_values(path: Path) -> Stored:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copyfile(path, Path(scratch, "book.xlsx")))
        recalculate_in_libreoffice([copy], Path(scratch, "out"))
        with open_within_limits(Path(scratch, "out", copy.name)) as book:
            return Stored(book)
