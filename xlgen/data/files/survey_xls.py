"""The survey of an xls file: BIFF8 records ([MS-XLS]) in a compound file ([MS-CFB])."""

from collections.abc import Iterator
from struct import unpack, unpack_from
from typing import BinaryIO

from xlgen.data.files.survey import Survey
from xlgen.errors import XlgenError

SIGNATURE = b"\xd0\xcf\x11\xe0"
_END, _PASSWORD, _COLUMNS, _SHEET, _MANY_NUMBERS, _ROW = 0x0A, 0x2F, 0x7D, 0x85, 0xBD, 0x208
_ONE_VALUE = (0x06, 0xFD, 0x203, 0x204, 0x205, 0x27E)
_PROTECTED = "it is protected by a password. Save a copy without one."


def xls_surveys(file: BinaryIO) -> dict[str, Survey]:
    stream, surveys = _workbook_stream(file), {}
    for kind, body in _records(stream, 0):
        if kind == _PASSWORD:
            raise XlgenError(_PROTECTED)
        if kind == _SHEET:
            title = body[8:].decode("utf-16-le" if body[7] & 1 else "latin-1")
            surveys[title] = _survey(stream, unpack_from("<I", body)[0])
    return surveys


def _survey(stream: bytes, start: int) -> Survey:
    survey = Survey()
    for kind, body in _records(stream, start):
        if kind in _ONE_VALUE or kind == _MANY_NUMBERS:
            row, first = unpack_from("<HH", body)
            last = unpack("<H", body[-2:])[0] if kind == _MANY_NUMBERS else first
            survey.reach(row + 1, last + 1, last - first + 1)
        elif kind == _COLUMNS:
            first, last, width, _, flags = unpack_from("<5H", body)
            survey.hidden_columns += [range(first, last + 1)] * (flags & 1 or not width)
        elif kind == _ROW and body[12] & 0x20:
            (row,) = unpack_from("<H", body)
            survey.hidden_rows.append(range(row, row + 1))
    return survey


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    while at + 4 <= len(stream):
        kind, size = unpack_from("<HH", stream, at)
        if kind == _END:
            return
        yield kind, stream[at + 4 : at + 4 + size]
        at += 4 + size


def _workbook_stream(file: BinaryIO) -> bytes:
    import olefile  # type: ignore[import-untyped]

    compound = olefile.OleFileIO(file)
    if compound.exists("EncryptedPackage"):
        raise XlgenError(_PROTECTED)
    # Excel 95 names its stream Book and has other records, so it goes without a survey.
    return bytes(compound.openstream("Workbook").read()) if compound.exists("Workbook") else b""
