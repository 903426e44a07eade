"""Adds a large entry to a zip file, compressing it with ISA-L on a second thread.

zlib would take twice as long as formatting the rows does, and `zipfile` accepts no other deflater.
So the deflated bytes go in as a stored entry, which is then labelled as what it really is.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from isal import isal_zlib

_RAW_DEFLATE = -15
_CHUNKS_AHEAD = 3
_BYTES_WORTH_A_THREAD = 1_000_000


def add_entry(package: ZipFile, file: IO[bytes], name: str, chunks: Iterable[bytes]) -> None:
    """`file` is the one that `package` writes to. The entry is undated, so its bytes repeat."""
    info = ZipInfo(name)
    compressor = isal_zlib.compressobj(2, wbits=_RAW_DEFLATE)
    size = checksum = 0
    with package.open(info, "w") as entry:

        def compress(chunk: bytes) -> None:
            nonlocal size, checksum
            size, checksum = size + len(chunk), isal_zlib.crc32(chunk, checksum)
            entry.write(compressor.compress(chunk))

        _beside(compress, iter(chunks))
        entry.write(compressor.flush())
    info.compress_type, info.file_size, info.CRC = ZIP_DEFLATED, size, checksum
    end = file.tell()
    file.seek(info.header_offset)
    file.write(info.FileHeader(zip64=False))
    file.seek(end)


def _beside(compress: Callable[[bytes], None], chunks: Iterator[bytes]) -> None:
    """A small entry is done before a thread would have paid for its start."""
    size = 0
    for chunk in chunks:
        compress(chunk)
        if (size := size + len(chunk)) > _BYTES_WORTH_A_THREAD:
            break
    else:
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[None]] = deque()
    with ThreadPoolExecutor(1) as worker:
        for chunk in chunks:
            pending.append(worker.submit(compress, chunk))
            if len(pending) > _CHUNKS_AHEAD:
                pending.popleft().result()
        for task in pending:
            task.result()
