"""Reads a text file or a workbook into grids, and names the formats that it cannot read."""

import re
from collections.abc import Collection
from pathlib import Path

from xlgen import limits
from xlgen.data.files import delimited
from xlgen.data.files.grid import TRIM, Grid
from xlgen.errors import XlgenError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_WORKBOOK_START = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_EXPORT = "Export the table as CSV."
_UNPACK = "Unpack it first."
# Each format's suffixes, how its content starts, and what to do.
_FOREIGN = {
    "an ARFF file": (".arff", rb"(?i)(\s*%[^\n]*\n)*\s*@relation\s", _EXPORT),
    "a LIBSVM file": (
        ".libsvm .svm",
        rb"([-+]?[\d.]+( +\d+:[-+.\deE]+)+ *\r?\n){2}(?!.*:0\d)",
        _EXPORT,
    ),
    "a Stata file": (".dta", rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01\x00", _EXPORT),
    "an SPSS file": (".sav .zsav .por", rb"\$FL[23]@", _EXPORT),
    "a SAS file": (".sas7bdat .xpt", rb"HEADER RECORD\*{7}", _EXPORT),
    "an R data file": (".rds .rda .rdata", rb"RD[AX][23]\n", _EXPORT),
    "a MATLAB file": (".mat", rb"MATLAB \d\.\d MAT", _EXPORT),
    "a Parquet or Arrow file": (".parquet .feather .arrow", rb"PAR1\x15|ARROW1\0", _EXPORT),
    "a NumPy or pickle file": (".npy .npz .pkl .pickle", rb"\x93NUMPY", _EXPORT),
    "an SQLite database": (".sqlite", rb"SQLite format 3\0", _EXPORT),
    "a Numbers file": (".numbers", None, _EXPORT),
    "a PDF or Word file": (".pdf .docx .doc", rb"%PDF-\d", _EXPORT),
    "JSON": (".json .jsonl", rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:', _EXPORT),
    "HTML or XML": (".html .htm .xml", rb"(?i)\s*<(!doctype|html|\?xml|table)\b", _EXPORT),
    "a compressed archive": (".zip .gz .bz2 .xz .7z", rb"\x1f\x8b\x08", _UNPACK),
}


def read_grids(
    path: Path, tab: str | None, encoding: str | None, lone: Collection[str] = ()
) -> list[Grid | XlgenError]:
    """One grid for a text file. For a workbook, each candidate tab's grid or why it has none."""
    try:
        limits.require(path.stat().st_size, limits.INPUT_BYTES, f"bytes in {path.name}", TRIM)
        with path.open("rb") as file:
            start = file.read(4096)
            _refuse_foreign(path, start)
            if _is_workbook(path, start):
                from xlgen.data.files.tabs import read_tabs

                return read_tabs(path, tab)
            content = (
                start + file.read() if path.is_file() else start + file.read(limits.INPUT_BYTES)
            )
    except (OSError, ValueError) as error:
        raise XlgenError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from error
    limits.require(len(content), limits.INPUT_BYTES, f"bytes in {path.name}", TRIM)
    text, guess = delimited.decoded(path.name, content, encoding)
    return [delimited.split(path.name, text, lone)._replace(guess=guess)]


def _is_workbook(path: Path, start: bytes) -> bool:
    """By its content, since programs export text under the name .xls."""
    is_text = start.startswith((b"\xff\xfe", b"\xfe\xff")) or (start and b"\0" not in start)
    return start.startswith(_WORKBOOK_START) or (
        path.suffix.lower() in WORKBOOK_SUFFIXES and not is_text
    )


def _refuse_foreign(path: Path, start: bytes) -> None:
    for kind, (suffixes, pattern, advice) in _FOREIGN.items():
        if path.suffix.lower() in suffixes.split() or (pattern and re.match(pattern, start)):
            raise XlgenError(f"{path.name} is {kind}, which xlgen does not read. {advice}")
