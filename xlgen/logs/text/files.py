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
from xlgen.logs.text.columns import LogColumn, ParsedLog
from xlgen.logs.text.labels import Vocabulary
from xlgen.logs.text.lines import read_lines
from xlgen.logs.text.tables import read_table

STANDARD_INPUT = "-"
# How a zip file and an old Excel file begin.
WORKBOOK_START = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_SHORTER = "Log fewer updates."
# Each record may take several lines, and chatter more.
_LINES_PER_UPDATE = 5
# A longer line holds too many numbers, so it is passed over unread. It may be a dump of the data.
_LONGEST_LINE = 30 * limits.NUMBERS_IN_LOG_ROW
_ONE_PER_LINE = "Print each update on a line of its own."


def open_log(source: Any, vocabulary: Vocabulary) -> ParsedLog:
    if isinstance(source, str) and source == STANDARD_INPUT:
        content = sys.stdin.buffer.read(limits.INPUT_BYTES + 1)
        limits.require(len(content), limits.INPUT_BYTES, "bytes on standard input", _SHORTER)
        log = _from_bytes("standard input", content, vocabulary)
    elif isinstance(source, str | os.PathLike):
        log = _from_file(Path(source), vocabulary)
    else:
        table = frames.table_of(source, "log", limits.STEPS + 1)
        is_named = isinstance(source, Mapping) or hasattr(source, "columns")
        is_named |= bool(getattr(getattr(source, "dtype", None), "names", None))
        labels = [fold(name) if is_named else "" for name in table.names]
        log = ParsedLog("the log", list(map(LogColumn, labels, table.columns)), table.lines, "row")
    what = f"numbers in a row of {log.label}"
    limits.require(len(log.columns), limits.NUMBERS_IN_LOG_ROW, what, _ONE_PER_LINE)
    # A start row may come on top of the updates.
    limits.require(len(log.lines) - 1, limits.STEPS, f"rows in {log.label}", _SHORTER)
    return log


def _from_file(path: Path, vocabulary: Vocabulary) -> ParsedLog:
    try:
        limits.require(path.stat().st_size, limits.INPUT_BYTES, f"bytes in {path.name}", _SHORTER)
        content = path.read_bytes()
    except OSError as error:
        raise XlgenError(f"Cannot read {path}: {error.strerror}.") from error
    if not content.startswith(WORKBOOK_START):
        return _from_bytes(path.name, content, vocabulary)
    try:
        with Workbook(path, limits.INPUT_BYTES, limits.TABLE_CELLS) as book:
            tabs = [book.rows(title) for title in book.visible_titles]
    except XlgenError as error:
        raise XlgenError(f"Cannot read {path.name}: {error}") from error

    def as_text(row: list[object]) -> str:
        return "\t".join("" if cell is None else " ".join(str(cell).split()) for cell in row)

    def names_weights(rows: list[list[object]]) -> bool:
        return any(
            vocabulary.role(fold(cell)) in ("weight", "bias") for row in rows[:60] for cell in row
        )

    rows = max(tabs, key=lambda rows: (names_weights(rows), len(rows)), default=[])
    return _from_text(path.name, "\n".join(map(as_text, rows)), vocabulary)._replace(row_word="row")


def _from_bytes(label: str, content: bytes, vocabulary: Vocabulary) -> ParsedLog:
    return _from_text(label, decoded(label, content, None)[0], vocabulary)


def _from_text(label: str, text: str, vocabulary: Vocabulary) -> ParsedLog:
    text = unicodedata.normalize("NFKC", _TERMINAL_CODES.sub("", text.removeprefix("\ufeff")))
    for odd, plain in (("\r\n", "\n"), ("\r", "\n"), ("−", "-"), ("\0", ""), ("\u200b", "")):
        text = text.replace(odd, plain)
    most = _LINES_PER_UPDATE * limits.STEPS
    limits.require(text.count("\n"), most, f"lines in {label}", _SHORTER)
    lines = text.split("\n")
    longest = max(lines, key=len)
    short = [line if len(line) <= _LONGEST_LINE else "" for line in lines]
    log = read_table(label, short, vocabulary) or read_lines(label, "\n".join(short), vocabulary)
    if log is None or len(log.lines) < 2:
        what = f"characters in line {lines.index(longest) + 1} of {label}"
        limits.require(len(longest), _LONGEST_LINE, what, _ONE_PER_LINE)
    if log is None:
        raise XlgenError(f"{label} holds no numbers. Print the weights and bias after each update.")
    return log
