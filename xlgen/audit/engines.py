"""The spreadsheet engines. Each recalculates every formula and ignores the stored values."""

import io
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import cycle, repeat
from pathlib import Path
from typing import Self
from zipfile import ZipFile

import numpy as np

from xlgen.data.files.workbook import explaining_damage
from xlgen.errors import XlgenError
from xlgen.saved.package import Package
from xlgen.saved.values import Stored, from_rows, open_within_limits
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


@contextmanager
def _beyond_ironcalc() -> Iterator[None]:
    """The package has been read by now, so the trouble may well be ironcalc's own."""
    try:
        with explaining_damage():
            yield
    except XlgenError as error:
        raise XlgenError(
            f"the built-in engine cannot load it ({error.__cause__}). Try --engine libreoffice"
        ) from error


@contextmanager
def bare_copy(package: Package) -> Iterator[Path]:
    """The workbook in the form in which ironcalc loads it."""
    import ironcalc

    with ZipFile(io.BytesIO(ironcalc.create("plain", "en", "UTC").to_xlsx())) as plain:
        styles = plain.read("xl/styles.xml")
    with tempfile.TemporaryDirectory() as scratch:
        with explaining_damage():
            package.save_bare_copy(Path(scratch, "book.xlsx"), styles)
        yield Path(scratch, "book.xlsx")


class IronCalc:
    """Until it is told to recalculate, it holds the stored values, but not those of long arrays."""

    def __init__(self, package: Package, copy: Path | None = None) -> None:
        """`copy` is the package's bare copy, if one is at hand."""
        import ironcalc

        with nullcontext(copy) if copy else bare_copy(package) as path, _beyond_ironcalc():
            self._model = ironcalc.load_from_xlsx(str(path), "en", "UTC")
        sheets = self._model.get_worksheets_properties()
        self._index = {sheet["name"]: i for i, sheet in enumerate(sheets)}
        self._last_rows: dict[str, int] = {}

    def last_row(self, sheet: str) -> int:
        if sheet not in self._last_rows:
            self._last_rows[sheet] = self._model.get_sheet_dimensions(self._index[sheet])[1]
        return self._last_rows[sheet]

    def recalculate(self) -> Self:
        with _beyond_ironcalc():
            self._model.evaluate()
        self._last_rows.clear()
        return self

    def read(self, area: Area) -> Cells:
        value, sheet = self._model.get_cell_value, repeat(self._index[area.sheet])
        rows = range(area.row, area.last_row + 1)
        columns = range(area.column, area.last_column + 1)
        # Row by row, which is how ironcalc holds them.
        each_row = np.repeat(rows, area.width).tolist()
        return from_rows(list(map(value, sheet, each_row, cycle(columns))), area.width)

    def write(self, cell: Area, value: float | str | None) -> None:
        """Type a value. The file is not touched."""
        at = self._index[cell.sheet], cell.row, cell.column
        # Clearing also drops the cell's style, which the bare copy no longer defines.
        self._model.range_clear_all(*at, cell.row, cell.column)
        if isinstance(value, str):
            self._model.update_cell_with_text(*at, value)
        elif value is not None:
            self._model.update_cell_with_number(*at, value)


def find_libreoffice() -> str | None:
    return next(filter(None, map(shutil.which, _USUAL_PLACES)), None)


def _recalculated_by_libreoffice(path: Path, scratch: Path) -> Path:
    """A copy of the workbook in `scratch`. LibreOffice keeps its settings there too, so the user's
    own stay as they are."""
    program = find_libreoffice()
    if not program:
        raise XlgenError("LibreOffice was not found. Install it, or leave out --engine.")
    profile, copy = scratch / "profile", shutil.copyfile(path, scratch / "book.xlsx")
    (profile / "user").mkdir(parents=True)
    (profile / "user" / "registrymodifications.xcu").write_text(_ALWAYS_RECALCULATE)
    command = [program, f"-env:UserInstallation={profile.as_uri()}", "--headless"]
    command += ["--convert-to", "xlsx", "--outdir", str(scratch / "out"), str(copy)]
    try:
        run = subprocess.run(command, capture_output=True, timeout=_LIBREOFFICE_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise XlgenError("LibreOffice did not finish within 30 minutes.") from error
    if not (result := scratch / "out" / copy.name).exists():
        raise XlgenError(
            f"LibreOffice could not open it. {run.stderr.decode(errors='replace').strip()}"
        )
    return result


def libreoffice_values(package: Package) -> Stored:
    with (
        tempfile.TemporaryDirectory() as scratch,
        open_within_limits(_recalculated_by_libreoffice(package.path, Path(scratch))) as book,
    ):
        return Stored(book).whole(package.own_titles)
