"""Finds the files that a class has handed in."""

import os
import re
from collections.abc import Iterable, Iterator
from glob import glob
from pathlib import Path

from xlgen.data.text import fold
from xlgen.errors import XlgenError, listing

# Lock files, and what operating systems leave in folders and archives.
_CLUTTER = re.compile(r"[.~].*|__macosx|thumbs\.db|desktop\.ini", re.IGNORECASE)
# A word of 4 to 20 letters and digits, at least four of them digits.
_STUDENT_IN_NAME = re.compile(r"(?<![a-z\d])(?=(?:[a-z]*\d){4})[a-z\d]{4,20}(?![a-z\d])")
# What students hand in by mistake: documents, photographs, and other programs' own formats.
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".numbers", ".htm", ".html")
_PICTURES = (".png", ".jpg", ".jpeg", ".heic", ".gif", ".webp")
# The part of the sheet's equation for y that reads the same in every encoding.
_EQUATION = b"1 / (1 + EXP("
# An exported sheet shows that equation within its first few rows.
_EXPORT_BYTES = 10_000


def gather(given: Iterable[Path]) -> list[Path]:
    """Each file once, with folders opened."""
    paths: list[Path] = []
    for each in given:
        # Windows' shells leave * to the program.
        matches = [] if os.path.exists(each) else sorted(glob(str(each)))  # noqa: PTH110, PTH207
        for path in map(Path, matches or [str(each)]):
            paths += _within(path) if os.path.isdir(path) else [path]  # noqa: PTH112
    if not any(map(os.path.exists, paths)) and paths:
        raise XlgenError(f"There is no such file or folder: {listing(paths)}.")
    once: dict[str, Path] = {}
    for path in paths:
        once.setdefault(os.path.realpath(path), path)
    return [path for path in once.values() if not path.name.startswith("~$")]


def _within(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not any(map(_CLUTTER.fullmatch, path.relative_to(folder).parts)):
            yield path


def student_in_name(path: Path) -> str | None:
    """The one word of a file's name that looks like a student number."""
    found = _STUDENT_IN_NAME.findall(fold(path.stem))
    return found[0].upper() if len(found) == 1 else None


def is_export(path: Path) -> bool:
    """Whether a file is a document, a picture, or the sheet saved as text. None is a log."""
    if path.suffix.lower() in (*_DOCUMENTS, *_PICTURES):
        return True
    with path.open("rb") as file:
        # UTF-16 has a zero byte beside each of these characters.
        start = file.read(_EXPORT_BYTES).replace(b"\0", b"")
    return start.startswith(b"%PDF") or _EQUATION in start
