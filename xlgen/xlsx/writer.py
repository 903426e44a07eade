"""Writes a workbook: openpyxl's package, with the rows streamed into each sheet."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from zipfile import ZipFile

from xlgen.version import __version__
from xlgen.xlsx import charts, destination
from xlgen.xlsx.deflate import add_entry
from xlgen.xlsx.description import Area, Sheet
from xlgen.xlsx.resolve import Resolver
from xlgen.xlsx.rows import escape, stream_rows
from xlgen.xlsx.skeleton import build_skeleton

# Hears the cells written so far, and their total.
Progress = Callable[[int, int], None]

_EMPTY_ROWS = re.compile(rb"<sheetData\s*/>|<sheetData></sheetData>")
_DRAWING_OR_END = re.compile(rb"(?=<drawing\b|</worksheet>)")
_DIMENSION = re.compile(rb'(?<=<dimension ref=")[^"]*')
_NO_NAMES = re.compile(rb"<definedNames\s*/>")
_END_OF_NAMES = b"</definedNames>"
_TIMESTAMPS = re.compile(rb"<dcterms:(created|modified)\b.*?</dcterms:\1>")


def write_workbook(
    sheets: Sequence[Sheet], title: str, path: Path, force: bool, progress: Progress | None = None
) -> int:
    """Write the sheets to `path`, all or nothing, and return the number of cells."""
    total = sum(block.values.size for sheet in sheets for block in sheet.blocks)
    digest = _digest(sheets, title)
    if not force and destination.holds(path, digest):
        return total
    resolver = Resolver(sheets)
    # openpyxl goes through temporary files, for which there may be no room either.
    with destination.explaining(path):
        skeleton, style_ids = build_skeleton(sheets, resolver, title)
    by_part = {f"xl/worksheets/sheet{i}.xml": sheet for i, sheet in enumerate(sheets, 1)}
    plotted = charts.plotted_values(sheets)
    # With no sheet of workings, nothing has LibreOffice work a shared formula out in time.
    may_share = len(sheets) > 1
    written = 0

    def advance(cells: int) -> None:
        nonlocal written
        written += cells
        if progress:
            progress(written, total)

    def chunks(name: str, content: bytes) -> Iterable[bytes]:
        if sheet := by_part.get(name):
            rows = stream_rows(sheet, resolver, style_ids, may_share, advance)
            return _with_rows(content, sheet, rows)
        if name.startswith("xl/charts/"):
            return [charts.with_points(content, plotted)]
        if name == "xl/workbook.xml":
            return [_with_names(content, resolver)]
        return [_TIMESTAMPS.sub(b"", content)]

    with (
        destination.replacing(path, force) as file,
        ZipFile(skeleton) as parts,
        ZipFile(file, "w") as package,
    ):
        for name in parts.namelist():
            add_entry(package, file, name, chunks(name, parts.read(name)))
        package.comment = destination.mark(package) + digest
    return total


def _digest(sheets: Sequence[Sheet], title: str) -> bytes:
    """Of everything but the values that were worked out, whose last digits vary with the
    processor. A file with the same digest is as good as a new one, and is left as it is."""
    digest = hashlib.sha256(f"{__version__} {title}".encode(errors="replace"))
    for sheet in sheets:
        blocks = [
            (*b.area, *b.style, b.name, b.formula, b.array_rows, b.rule, b.rule_message)
            for b in sheet.blocks
        ]
        digest.update(ascii(vars(sheet) | {"blocks": blocks}).encode())
        for block in sheet.blocks:
            if not (block.formula or block.computed):
                typed = block.values
                digest.update(
                    ascii(typed.tolist()).encode() if typed.dtype == object else typed.tobytes()
                )
    return b" " + digest.hexdigest()[:32].encode()


def _with_names(book: bytes, resolver: Resolver) -> bytes:
    """openpyxl would take longer over the names than over all the styles."""
    head, tail = _NO_NAMES.sub(b"<definedNames>" + _END_OF_NAMES, book).split(_END_OF_NAMES)
    names = "".join(
        f'<definedName name="{name}">{escape(area.absolute())}</definedName>'
        for name, area in sorted(resolver.areas.items())
        if name not in resolver.unnamed
    )
    return head + names.encode() + _END_OF_NAMES + tail


def _with_rows(empty_sheet: bytes, sheet: Sheet, rows: Iterable[bytes]) -> Iterator[bytes]:
    areas = [block.area for block in sheet.blocks]
    corner = Area("", max(a.last_row for a in areas), max(a.last_column for a in areas))
    head, tail = _EMPTY_ROWS.split(empty_sheet)
    yield _DIMENSION.sub(f"A1:{corner.address()}".encode(), head) + b"<sheetData>"
    yield from rows
    yield b"</sheetData>" + _with_ignored_errors(tail, sheet)


def _with_ignored_errors(tail: bytes, sheet: Sheet) -> bytes:
    """openpyxl does not write this element, which must come just before the sheet's drawing."""
    if not sheet.digits_as_text:
        return tail
    cells = " ".join(area.address() for area in sheet.digits_as_text)
    ignored = f'<ignoredError sqref="{cells}" numberStoredAsText="1"/>'
    return _DRAWING_OR_END.sub(f"<ignoredErrors>{ignored}</ignoredErrors>".encode(), tail, 1)
