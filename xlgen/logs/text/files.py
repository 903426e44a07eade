"""Opens a log, whether it is a file, standard input or a table in memory."""

import os
import re
import sys
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from xlgen import limits
from xlgen.data.files.delimited import decoded
from xlgen.data.files.workbook import Workbook
from xlgen.data.table import frames
from xlgen.data.text import fold
from xlgen.errors import XlgenError
from xlgen.logs.text.columns import Column, Printed
from xlgen.logs.text.labels import Names
from xlgen.logs.text.lines import read_lines
from xlgen.logs.text.tables import read_table

STANDARD_INPUT = "-"
# How a zip file and an old Excel file begin.
WORKBOOK_START = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_SHORTER = "Log fewer updates."
# Each record may take several lines, and chatter more.
_LINES_PER_UPDATE = 5


def open_log(source: Any, names: Names) -> Printed:
    if isinstance(source, str) and source == STANDARD_INPUT:
        content = sys.stdin.buffer.read(limits.INPUT_BYTES + 1)
        limits.require(len(content), limits.INPUT_BYTES, "bytes on standard input", _SHORTER)
        printed = _from_bytes("standard input", content, names)
    elif isinstance(source, str | os.PathLike):
        printed = _from_file(Path(source), names)
    else:
        table = frames.table_of(source, "log", limits.STEPS + 1)
        is_named = isinstance(source, Mapping) or hasattr(source, "columns")
        is_named |= bool(getattr(getattr(source, "dtype", None), "names", None))
        labels = [fold(name) if is_named else "" for name in table.names]
        printed = Printed("the log", list(map(Column, labels, table.columns)), table.lines, "row")
    # A start row may come on top of the updates.
    limits.require(len(printed.lines) - 1, limits.STEPS, f"rows in {printed.label}", _SHORTER)
    return printed


def _from_file(path: Path, names: Names) -> Printed:
    try:
        limits.require(path.stat().st_size, limits.INPUT_BYTES, f"bytes in {path.name}", _SHORTER)
        content = path.read_bytes()
    except OSError as error:
        raise XlgenError(f"Cannot read {path}: {error.strerror}.") from error
    if not content.startswith(WORKBOOK_START):
        return _from_bytes(path.name, content, names)
    try:
        with Workbook(path, limits.INPUT_BYTES, limits.TABLE_CELLS) as book:
            tabs = [book.rows(title) for title in book.visible_titles]
    except XlgenError as error:
        raise XlgenError(f"Cannot read {path.name}: {error}") from error

    def as_text(row: list[object]) -> str:
        return "\t".join("" if cell is None else " ".join(str(cell).split()) for cell in row)

    def names_weights(rows: list[list[object]]) -> bool:
        return any(
            names.role(fold(cell)) in ("weight", "bias") for row in rows[:60] for cell in row
        )

    rows = max(tabs, key=lambda rows: (names_weights(rows), len(rows)), default=[])
    return _from_text(path.name, "\n".join(map(as_text, rows)), names)._replace(row_word="row")


def _from_bytes(label: str, content: bytes, names: Names) -> Printed:
    return _from_text(label, decoded(label, content, None)[0], names)


def _from_text(label: str, text: str, names: Names) -> Printed:
    text = unicodedata.normalize("NFKC", _TERMINAL_CODES.sub("", text.removeprefix("\ufeff")))
    for odd, plain in (("\r\n", "\n"), ("\r", "\n"), ("−", "-"), ("\0", ""), ("\u200b", "")):
        text = text.replace(odd, plain)
    most = _LINES_PER_UPDATE * limits.STEPS
    limits.require(text.count("\n"), most, f"lines in {label}", _SHORTER)
    printed = read_table(label, text.split("\n"), names) or read_lines(label, text, names)
    if printed is None:
        raise XlgenError(f"{label} holds no numbers. Print the weights and bias after each update.")
    return printed
