"""Writes a workbook: openpyxl's package, with the rows streamed into each sheet."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from xlgen.xlsx import destination
from xlgen.xlsx.deflate import add_entry
from xlgen.xlsx.description import Area, Sheet
from xlgen.xlsx.resolve import Resolver
from xlgen.xlsx.rows import stream_rows
from xlgen.xlsx.skeleton import build_skeleton

# Hears the cells written so far, and their total.
Progress = Callable[[int, int], None]

_EMPTY_ROWS = re.compile(rb"<sheetData\s*/>|<sheetData></sheetData>")
_DIMENSION = re.compile(rb'(?<=<dimension ref=")[^"]*')
_TIMESTAMPS = re.compile(rb"<dcterms:(created|modified)\b.*?</dcterms:\1>")


def write_workbook(
    sheets: Sequence[Sheet], title: str, path: Path, force: bool, progress: Progress | None = None
) -> int:
    """Write the sheets to `path`, all or nothing, and return the number of cells."""
    resolver = Resolver(sheets)
    # openpyxl goes through temporary files, for which there may be no room either.
    with destination.explaining(path):
        skeleton, style_ids = build_skeleton(sheets, resolver, title)
    by_part = {f"xl/worksheets/sheet{i}.xml": sheet for i, sheet in enumerate(sheets, 1)}
    total = sum(block.values.size for sheet in sheets for block in sheet.blocks)
    written = 0

    def advance(cells: int) -> None:
        nonlocal written
        written += cells
        if progress:
            progress(written, total)

    with (
        destination.replacing(path, force) as file,
        ZipFile(skeleton) as parts,
        ZipFile(file, "w") as package,
    ):
        for name in parts.namelist():
            content = parts.read(name)
            if sheet := by_part.get(name):
                rows = stream_rows(sheet, resolver, style_ids, advance)
                add_entry(package, file, name, _with_rows(content, sheet, rows))
            else:
                package.writestr(ZipInfo(name), _TIMESTAMPS.sub(b"", content), ZIP_DEFLATED)
        package.comment = destination.mark(package)
    return total


def _with_rows(empty_sheet: bytes, sheet: Sheet, rows: Iterable[bytes]) -> Iterator[bytes]:
    areas = [block.area for block in sheet.blocks]
    corner = Area("", max(a.last_row for a in areas), max(a.last_column for a in areas))
    head, tail = _EMPTY_ROWS.split(empty_sheet)
    yield _DIMENSION.sub(f"A1:{corner.address()}".encode(), head) + b"<sheetData>"
    yield from rows
    yield b"</sheetData>" + tail
