"""Reads a saved workbook's values, within limits on its size."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self
from zipfile import BadZipFile, ZipFile, is_zipfile
from zlib import error as ZlibError

from openpyxl.utils import column_index_from_string

from xlgen import limits
from xlgen.errors import XlgenError

_DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d+)"')


@contextmanager
def explaining_damage() -> Iterator[None]:
    """Report whatever a parser raises about a file, a Rust panic included, as bad input."""
    try:
        yield
    except (XlgenError, KeyboardInterrupt, SystemExit):
        raise
    except (BadZipFile, ZlibError, EOFError) as error:
        raise XlgenError(f"it is damaged, or not an xlsx file ({error}).") from error
    except OSError as error:
        raise XlgenError(f"{error.strerror or error}.") from error
    except BaseException as error:
        raise XlgenError(f"it is damaged, or not a workbook ({error}).") from error


class Workbook:
    """The stored values of an xlsx, xls or ods file."""

    def __init__(self, path: Path, most_bytes: int, most_cells: int) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        with explaining_damage():
            if is_zipfile(path):
                _require_size(path, most_bytes, most_cells)
            self._book = CalamineWorkbook.from_path(path)
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.titles = [sheet.name for sheet in sheets]
        self.visible_titles = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._book.close()

    def rows(self, title: str) -> list[list[object]]:
        """Every row from A1. An empty cell is None, and an error is its text, such as #N/A."""
        from python_calamine import CellError

        with explaining_damage():
            sheet = self._book.get_sheet_by_name(title, load_merged_cells=False)
            rows: list[list[object]] = sheet.to_python(  # type: ignore[assignment]
                skip_empty_area=False, preserve_errors=True, empty_as_none=True
            )
        for row in rows:
            if CellError in map(type, row):
                row[:] = [cell.value if isinstance(cell, CellError) else cell for cell in row]
        return rows


def require_unpacked_size(package: ZipFile, most_bytes: int) -> None:
    size = sum(part.file_size for part in package.infolist())
    limits.require(size, most_bytes, "bytes once unpacked", "Use a smaller workbook.")


def _require_size(path: Path, most_bytes: int, most_cells: int) -> None:
    with ZipFile(path) as package:
        require_unpacked_size(package, most_bytes)
        for part in package.infolist():
            with package.open(part) as content:
                extent = _DIMENSION.search(content.read(2000))
            # A sheet is read as a full rectangle, so one far-off cell could exhaust memory.
            if extent:
                cells = column_index_from_string(extent[1].decode()) * int(extent[2])
                corner = (extent[1] + extent[2]).decode()
                remedy = f"Delete the unused rows and columns up to {corner}."
                limits.require(cells, most_cells, "cells on one sheet", remedy)
