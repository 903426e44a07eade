"""The survey of an xls file: BIFF8 records ([MS-XLS]) in a compound file ([MS-CFB])."""

from collections.abc import Iterator, Sequence
from struct import unpack, unpack_from

from xlgen.errors import XlgenError
from xlgen.xlsx.survey import Survey

SIGNATURE = b"\xd0\xcf\x11\xe0"
_END, _PASSWORD, _COLUMNS, _SHEET, _MANY_NUMBERS, _ROW = 0x0A, 0x2F, 0x7D, 0x85, 0xBD, 0x208
_ONE_VALUE = (0x06, 0xFD, 0x203, 0x204, 0x205, 0x27E)
_SMALL_STREAM, _SMALL_SECTOR, _ENTRY = 4096, 64, 128
_PROTECTED = "it is protected by a password. Save a copy without one."


def xls_surveys(content: bytes) -> dict[str, Survey]:
    stream, surveys = _workbook_stream(content), {}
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


def _workbook_stream(content: bytes) -> bytes:
    size = 1 << unpack_from("<H", content, 30)[0]
    directory_at, _, _, small_table_at, _, more_at, more = unpack_from("<7I", content, 48)
    sectors = content[size:]
    # The sectors of the allocation table are listed in the header, and then in a chain.
    listed = list(unpack_from("<109I", content, 76))
    for _ in range(min(more, len(sectors) // size)):
        *further, more_at = _numbers(sectors[more_at * size : (more_at + 1) * size])
        listed += further
    del listed[len(sectors) // size :]
    table = _numbers(b"".join(sectors[i * size : (i + 1) * size] for i in listed))
    directory = _chain(sectors, size, table, directory_at)
    entries = {
        directory[at : at + 64].decode("utf-16-le", "replace").partition("\0")[0]: unpack_from(
            "<II", directory, at + 116
        )
        for at in range(0, len(directory), _ENTRY)
    }
    if "EncryptedPackage" in entries:
        raise XlgenError(_PROTECTED)
    start, length = entries.get("Workbook", (0, 0))
    if 0 < length < _SMALL_STREAM:
        small_table = _numbers(_chain(sectors, size, table, small_table_at))
        small_sectors = _chain(sectors, size, table, unpack_from("<I", directory, 116)[0])
        return _chain(small_sectors, _SMALL_SECTOR, small_table, start)[:length]
    return _chain(sectors, size, table, start)[:length]


def _numbers(content: bytes) -> Sequence[int]:
    return unpack(f"<{len(content) // 4}I", content)


def _chain(sectors: bytes, size: int, table: Sequence[int], at: int) -> bytes:
    pieces: dict[int, bytes] = {}
    while at < len(table) and at not in pieces:
        pieces[at] = sectors[at * size : (at + 1) * size]
        at = table[at]
    return b"".join(pieces.values())
