"""Adds an entry to a zip file, compressing it with ISA-L.

zlib would take twice as long as formatting the rows does, and `zipfile` accepts no other deflater.
So the deflated bytes go in as a stored entry, which is then labelled as what it really is.
"""

from collections.abc import Iterable
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from isal import isal_zlib

_RAW_DEFLATE = -15


def add_entry(package: ZipFile, file: IO[bytes], name: str, chunks: Iterable[bytes]) -> None:
    """`file` is the one that `package` writes to."""
    # The entry is undated, so its bytes repeat.
    info, size, checksum = ZipInfo(name), 0, 0
    compressor = isal_zlib.compressobj(1, wbits=_RAW_DEFLATE)
    with package.open(info, "w") as stored:
        for chunk in chunks:
            size, checksum = size + len(chunk), isal_zlib.crc32(chunk, checksum)
            stored.write(compressor.compress(chunk))
        stored.write(compressor.flush())
    info.compress_type, info.file_size, info.CRC = ZIP_DEFLATED, size, checksum
    end = file.tell()
    file.seek(info.header_offset)
    file.write(info.FileHeader(zip64=False))
    file.seek(end)
