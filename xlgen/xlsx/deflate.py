"""Adds entries to a zip file, compressing them with ISA-L on a second thread.

zlib would take twice as long as formatting the rows does, and `zipfile` accepts no other deflater.
So the deflated bytes go in as a stored entry, which is then labelled as what it really is.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from isal import isal_zlib

_RAW_DEFLATE = -15
_CHUNKS_AHEAD = 8
_BYTES_WORTH_A_THREAD = 1_000_000


class _Entry:
    def __init__(self, name: str) -> None:
        # It is undated, so its bytes repeat.
        self.info = ZipInfo(name)
        self.size = self.checksum = 0
        self._compressor = isal_zlib.compressobj(2, wbits=_RAW_DEFLATE)

    def deflate(self, chunk: bytes | None) -> tuple["_Entry", bytes]:
        """None marks the end."""
        if chunk is None:
            return self, self._compressor.flush()
        self.size, self.checksum = self.size + len(chunk), isal_zlib.crc32(chunk, self.checksum)
        return self, self._compressor.compress(chunk)


def add_entries(
    package: ZipFile, file: IO[bytes], entries: Iterable[tuple[str, Iterable[bytes]]]
) -> None:
    """`file` is the one that `package` writes to. An entry is a name and its chunks."""
    for entry, pieces in groupby(_deflated(_chunks(entries)), itemgetter(0)):
        info = entry.info
        with package.open(info, "w") as stored:
            stored.writelines(piece for _, piece in pieces)
        info.compress_type, info.file_size, info.CRC = ZIP_DEFLATED, entry.size, entry.checksum
        end = file.tell()
        file.seek(info.header_offset)
        file.write(info.FileHeader(zip64=False))
        file.seek(end)


def _chunks(
    entries: Iterable[tuple[str, Iterable[bytes]]],
) -> Iterator[tuple[_Entry, bytes | None]]:
    for name, chunks in entries:
        entry = _Entry(name)
        yield from ((entry, chunk) for chunk in chunks)
        yield entry, None


def _deflated(chunks: Iterator[tuple[_Entry, bytes | None]]) -> Iterator[tuple[_Entry, bytes]]:
    """A small file is done before a thread would have paid for its start."""
    size = 0
    for entry, chunk in chunks:
        yield entry.deflate(chunk)
        if (size := size + len(chunk or b"")) > _BYTES_WORTH_A_THREAD:
            break
    else:
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[tuple[_Entry, bytes]]] = deque()
    with ThreadPoolExecutor(1) as worker:
        for entry, chunk in chunks:
            pending.append(worker.submit(entry.deflate, chunk))
            if len(pending) > _CHUNKS_AHEAD:
                yield pending.popleft().result()
        for task in pending:
            yield task.result()
