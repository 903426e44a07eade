"""Writes a workbook: openpyxl's package, with the rows streamed into each sheet."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from xlgen.xlsx import destination
from xlgen.xlsx.description import Area, Sheet
from xlgen.xlsx.resolve import Resolver
from xlgen.xlsx.rows import stream_rows
from xlgen.xlsx.skeleton import build_skeleton

# Hears the cells written so far, and their total.
Progress = Callable[[int, int], None]

_EMPTY_ROWS = re.compile(rb"<sheetData\s*/>|<sheetData></sheetData>")
_DIMENSION = re.compile(rb'(?<=<dimension ref=")[^"]*')
_TIMESTAMPS = re.compile(rb"<dcterms:(created|modified)\b.*?</dcterms:\1>")
_CHUNKS_AHEAD = 4


def write_workbook(
    sheets: Sequence[Sheet], title: str, path: Path, force: bool, progress: Progress | None = None
) -> int:
    """Write the sheets to `path`, all or nothing, and return the number of cells."""
    resolver = Resolver(sheets)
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
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as package,
    ):
        for name in parts.namelist():
            content = parts.read(name)
            # Opening by name leaves the entry undated, so the same inputs give the same bytes.
            with package.open(name, "w") as entry:
                if sheet := by_part.get(name):
                    rows = stream_rows(sheet, resolver, style_ids, advance)
                    _deflate_alongside(_with_rows(content, sheet, rows), entry)
                else:
                    entry.write(_TIMESTAMPS.sub(b"", content))
        package.comment = destination.mark(package)
    return total


def _with_rows(empty_sheet: bytes, sheet: Sheet, rows: Iterable[bytes]) -> Iterator[bytes]:
    areas = [block.area for block in sheet.blocks]
    corner = Area("", max(a.last_row for a in areas), max(a.last_column for a in areas))
    head, tail = _EMPTY_ROWS.split(empty_sheet)
    yield _DIMENSION.sub(f"A1:{corner.address()}".encode(), head) + b"<sheetData>"
    yield from rows
    yield b"</sheetData>" + tail


def _deflate_alongside(chunks: Iterable[bytes], entry: IO[bytes]) -> None:
    """Compress on a second thread while this one formats: deflate releases the GIL."""
    pending: deque[Future[int]] = deque()
    with ThreadPoolExecutor(1) as compressor:
        for chunk in chunks:
            pending.append(compressor.submit(entry.write, chunk))
            if len(pending) > _CHUNKS_AHEAD:
                pending.popleft().result()
        for write in pending:
            write.result()
