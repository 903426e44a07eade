"""Replaces the output file atomically, and never one that holds someone's work."""

import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from xlgen.errors import XlgenError

_MARK_LENGTH = 14


def mark(package: ZipFile) -> bytes:
    """The zip comment of an untouched xlgen file.

    Spreadsheet programs drop the comment on saving. The checksum catches tools that keep it.
    """
    contents = ",".join(f"{part.filename}:{part.CRC}" for part in package.infolist())
    return b"xlgen %08x" % zlib.crc32(contents.encode())


def check(path: Path, force: bool) -> None:
    """Refuse a destination that must not be replaced."""
    if path.suffix.lower() != ".xlsx":
        raise XlgenError(f"The output file must end in .xlsx, but it is {path}.")
    if "\0" in str(path):
        raise XlgenError("The output file's name holds a NUL character.")
    with explaining(path):
        try:
            # Unlike `exists`, this reports a loop of links.
            mode = path.stat().st_mode
        except FileNotFoundError:
            return
        if not stat.S_ISREG(mode):
            raise XlgenError(f"{path} is not a file. Choose another name with -o.")
        if not force and not mode & stat.S_IWUSR:
            raise XlgenError(
                f"{path} is read-only. Choose another name with -o, or replace it with --force."
            )
        if not force and not _untouched(path):
            raise XlgenError(
                f"{path} was saved by another program and may hold someone's work. "
                "Choose another name with -o, or replace it with --force."
            )


@contextmanager
def replacing(path: Path, force: bool) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is complete."""
    with explaining(path):
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".xlgen-{os.urandom(6).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode | stat.S_IWUSR)
                yield file
                file.flush()
                os.fsync(file.fileno())
            # Someone may have saved the old file while this one was being written.
            check(path, force)
            with _writable(target):
                draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _writable(path: Path) -> Iterator[None]:
    """Windows cannot replace a read-only file. Whichever file has its name afterwards is read-only
    again."""
    mode = path.stat().st_mode if path.exists() else stat.S_IWUSR
    if mode & stat.S_IWUSR:
        yield
        return
    # Someone else's file keeps its mode, and other systems replace it all the same.
    with suppress(PermissionError):
        path.chmod(mode | stat.S_IWUSR)
    try:
        yield
    finally:
        with suppress(PermissionError):
            path.chmod(mode)


def holds(path: Path, digest: bytes) -> bool:
    """Whether `path` is an untouched file whose comment ends in this digest of its description."""
    with explaining(path):
        if not (path.is_file() and _untouched(path)):
            return False
        with ZipFile(path) as package:
            return package.comment[_MARK_LENGTH:] == digest


def _untouched(path: Path) -> bool:
    try:
        with ZipFile(path) as package:
            return package.comment[:_MARK_LENGTH] == mark(package)
    except (BadZipFile, NotImplementedError, ValueError):
        return False


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    """Report a failure of the file system as a refusal to write `path`."""
    try:
        yield
    except OSError as error:
        hint = " If it is open in Excel, close it." if isinstance(error, PermissionError) else ""
        raise XlgenError(
            f"Cannot write {path}: {error.strerror or error}.{hint} Nothing was changed."
        ) from error
