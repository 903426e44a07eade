"""Reads a saved workbook's values, within limits on its size."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from xlgen import limits
from xlgen.addresses import column_letters
from xlgen.data.files import survey, survey_xls
from xlgen.data.files.survey import Survey
from xlgen.errors import XlgenError

# A sheet this small is read however empty it is.
_SMALL_SHEET = 2_000_000


class TooLarge(XlgenError):
    """One sheet is past the limit. The others may still be read."""


@contextmanager
def explaining_damage() -> Iterator[None]:
    """Report whatever a parser raises about a file, a Rust panic included, as bad input."""
    try:
        yield
    except (XlgenError, KeyboardInterrupt, SystemExit):
        raise
    except (BadZipFile, ZlibError, EOFError) as error:
        raise XlgenError(f"it is damaged, or not an xlsx file ({error}).") from error
    except BaseException as error:
        # olefile reports damage as an OSError that has no reason from the system.
        if isinstance(error, OSError) and error.strerror:
            raise XlgenError(f"{error.strerror}.") from error
        raise XlgenError(f"it is damaged, or not a workbook ({error}).") from error


class Workbook:
    """The stored values of an xlsx, xls or ods file.

    A sheet runs from A1 to its furthest value. Values must fill `least_share` of a large one.
    """

    def __init__(
        self, path: Path, most_bytes: int, most_cells: int, least_share: float = 0
    ) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        self._path, self._most_cells, self._least_share = path, most_cells, least_share
        self._parts: dict[str, str] = {}
        self._surveys: dict[str, Survey] = {}
        with explaining_damage(), path.open("rb") as file:
            if file.read(4) == survey_xls.SIGNATURE:
                suffix, self._surveys = ".xls", survey_xls.xls_surveys(file)
            else:
                with ZipFile(file) as package:
                    require_unpacked_size(package, most_bytes)
                    if "content.xml" in package.namelist():
                        suffix, self._surveys = ".ods", survey.ods_surveys(package)
                    else:
                        suffix, self._parts = ".xlsx", survey.xlsx_parts(package)
            # Opening an xls or ods file loads all its sheets.
            for title, found in self._surveys.items():
                self._require_size(title, found)
            file.seek(0)
            is_true_name = path.suffix == suffix
            self._book = CalamineWorkbook.from_object(path if is_true_name else file)
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.titles = [sheet.name for sheet in sheets]
        self.visible_titles = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
        self._tells_merges = suffix != ".ods"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._book.close()

    def rows(self, title: str) -> list[list[object]]:
        """Every row from A1. An empty cell is None, and an error is its text, such as #N/A."""
        return self._read(title, with_merges=False)[0]

    def surveyed_rows(self, title: str) -> tuple[list[list[object]], Survey]:
        """The rows, and what is merged or hidden in them."""
        rows, merges = self._read(title, self._tells_merges)
        found = self._surveys.get(title, Survey())
        if title in self._parts:
            with explaining_damage(), ZipFile(self._path) as package:
                found = survey.xlsx_hidden(package, self._parts[title])
        return rows, replace(found, merges=merges or found.merges)

    def _read(self, title: str, with_merges: bool) -> tuple[list[list[object]], list[survey.Merge]]:
        from python_calamine import CellError

        with explaining_damage():
            if title in self._parts:
                with ZipFile(self._path) as package:
                    found = survey.xlsx_reach(package, self._parts[title], self._most_cells)
                self._require_size(title, found)
            sheet = self._book.get_sheet_by_name(title, load_merged_cells=with_merges)
            rows: list[list[object]] = sheet.to_python(  # type: ignore[assignment]
                skip_empty_area=False, preserve_errors=True, empty_as_none=True
            )
            merges = sheet.merged_cell_ranges if with_merges else []
        for row in rows:
            if CellError in map(type, row):
                row[:] = [cell.value if isinstance(cell, CellError) else cell for cell in row]
        return rows, merges

    def _require_size(self, title: str, found: Survey) -> None:
        cells = found.height * found.width
        is_sparse = cells > _SMALL_SHEET and found.filled < self._least_share * cells
        if is_sparse or cells > self._most_cells:
            column = column_letters(found.width) if found.width <= 16_384 else found.width
            cause = (
                "is nearly empty. Delete the stray cells far from the table."
                if is_sparse
                else f"the limit is {self._most_cells:,} cells. Delete rows or columns."
            )
            raise TooLarge(
                f"its tab '{title}' has values as far out as row {found.height} and column "
                f"{column}, {'but' if is_sparse else 'and'} {cause}"
            )


def require_unpacked_size(package: ZipFile, most_bytes: int) -> None:
    size = sum(part.file_size for part in package.infolist())
    limits.require(size, most_bytes, "bytes once unpacked", "Use a smaller workbook.")
