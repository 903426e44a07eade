"""Reads a text file or a workbook into rows of cells."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from xlgen import limits
from xlgen.errors import XlgenError, listing, suggestion
from xlgen.xlsx import reading

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_ENCODINGS = ["utf_8", "utf_16", "cp932", "cp1252"]
_DELIMITERS = [",", ";", "\t", "|", " "]
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_SNIFFED_LINES, _SNIFFED_MOST = 60, 100_000
# Titles, blank rows and totals may stand around the data.
_SPARE_ROWS = 1000
_TRIM = "Save a copy with fewer rows or columns."


class Grid(NamedTuple):
    """Rows as they were saved, with the line of the file that each starts on."""

    label: str
    rows: Sequence[Sequence[object]]
    lines: Sequence[int]
    # Empty for a workbook.
    delimiter: str = ""
    # The encoding, where the bytes alone could not prove it.
    guess: str = ""


def read_grids(path: Path, tab: str | None, encoding: str | None, most_rows: int) -> list[Grid]:
    """The file's table: one grid for a text file, and one per candidate tab for a workbook."""
    try:
        limits.require(path.stat().st_size, limits.INPUT_BYTES, f"bytes in {path.name}", _TRIM)
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            return _workbook(path, tab, most_rows)
        return [_text_file(path, encoding, most_rows)]
    except OSError as error:
        raise XlgenError(f"Cannot read {path}: {error.strerror}.") from error


def _require_size(name: str, rows: int, cells: int, most_rows: int) -> None:
    if rows > most_rows + _SPARE_ROWS:
        limits.require(rows, most_rows, f"rows in {name}", _TRIM)
    limits.require(cells, limits.TABLE_CELLS, f"cells in {name}", _TRIM)


def _text_file(path: Path, encoding: str | None, most_rows: int) -> Grid:
    content = path.read_bytes()
    if encoding:
        try:
            return _delimited(path.name, content.decode(encoding), most_rows)
        except (LookupError, UnicodeError) as error:
            raise XlgenError(
                f"Cannot read {path.name} with --encoding {encoding}: {error}."
            ) from error
    from charset_normalizer import from_bytes

    # The defaults suit prose: long chunks drown a few words in digits, and ○ and × count as noise.
    readings = from_bytes(content, cp_isolation=_ENCODINGS, chunk_size=256, threshold=100)
    # They come best first; but other encodings are almost never valid UTF-8 by chance.
    best = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    if best is None:
        raise XlgenError(
            f"{path.name} is not text in UTF-8, UTF-16, Shift JIS or Windows-1252. "
            "Name its encoding with --encoding, or save it as CSV UTF-8 or xlsx."
        )
    grid = _delimited(path.name, str(best), most_rows)
    return grid if best.encoding.startswith("utf") else grid._replace(guess=best.encoding)


def _delimited(name: str, text: str, most_rows: int) -> Grid:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    if stated := _SEPARATOR_LINE.match(text):
        delimiter, text = stated[1], text[stated.end() - 1 :]
    else:
        delimiter = _sniff(text)
    if delimiter == " ":
        text = re.sub(r"(?m)^ +| +$", "", text)
    bare_lines = len(re.findall(rf"\n[{re.escape(delimiter)} ]*(?=\n)", text))
    _require_size(name, text.count("\n") - bare_lines, text.count(delimiter), most_rows)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows, lines = [], [1]
    try:
        for row in reader:
            rows.append(row)
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        raise XlgenError(f"{name}, line {lines[-1]}: {error}. Is a quote left open?") from error
    width = max(map(len, rows), default=0)
    for row, line, following in zip(rows, lines, lines[1:], strict=False):
        # A stray quote makes one cell of the rows that follow, which would silently vanish.
        if following - line > 1 and any(_holds_rows(cell, delimiter, width) for cell in row):
            raise XlgenError(f"{name}, line {line}: a quote is opened and not closed on that line.")
    return Grid(name, rows, lines[:-1], delimiter)


def _holds_rows(cell: str, delimiter: str, width: int) -> bool:
    first, *rest = cell.split("\n")
    whole_rows = [line for line in rest if line.count(delimiter) >= max(width - 1, 1)]
    return delimiter != " " and bool(whole_rows) and (delimiter in first or len(whole_rows) > 1)


def _sniff(text: str) -> str:
    from clevercsv import Sniffer

    lines = text[:_SNIFFED_MOST].split("\n")[:_SNIFFED_LINES]
    # Sniffing is slow, and long lines tell as much in fewer.
    sample = "\n".join(lines[: max(12, 8000 // (max(map(len, lines)) + 1))])
    # Columns lined up with runs of spaces would look like a ragged table.
    sample = re.sub(r"(?m)^ +| +$|(?<=[ ,;\t|]) +| +(?=[,;\t|])", "", sample)
    dialect = Sniffer().sniff(sample, delimiters=_DELIMITERS)
    return (dialect and dialect.delimiter) or ","


def _workbook(path: Path, tab: str | None, most_rows: int) -> list[Grid]:
    try:
        with reading.Workbook(path, limits.INPUT_BYTES, limits.TABLE_CELLS) as book:
            if tab is not None and tab not in book.titles:
                raise XlgenError(
                    f"it has no tab '{tab}'.{suggestion(tab, book.titles)} "
                    f"Its tabs are: {listing(book.titles)}."
                )
            tabs = {title: book.rows(title) for title in ([tab] if tab else book.visible_titles)}
    except XlgenError as error:
        raise XlgenError(f"Cannot read {path.name}: {error}") from error
    for rows in tabs.values():
        _require_size(path.name, len(rows), 0, most_rows)
    return [
        Grid(f"{path.name} [{title}]", rows, range(1, len(rows) + 1))
        for title, rows in tabs.items()
    ]
