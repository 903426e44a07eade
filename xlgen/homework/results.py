"""What `mark` finds."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Marked:
    """One file's result."""

    file: Path
    # marked, for a workbook; the verdict of `compare`, for a log; or unreadable.
    verdict: str
    # As typed in a workbook, or as found in a log's file name.
    student: str | None = None
    score: int | None = None
    # The update of the first slip, and the quantity or the cause's key.
    step: int | None = None
    cause: str | None = None
    # The first slip, or why the file is unreadable, in words.
    explanation: str = ""
    # A student number that is used twice, answers that match another file's, and the like.
    notes: tuple[str, ...] = ()
    # A workbook's answers as typed, and whether each one counts.
    answers: tuple[float | str | None, ...] = ()
    counted: tuple[bool, ...] = ()
    # The problems that a workbook sets: homework or exercise.
    problems: str | None = None
    # The keys of the mistakes that a workbook's answers repeat.
    mistakes: tuple[str, ...] = ()


@dataclass(frozen=True)
class MarkResult:
    # Whether every file was marked, and none has a note.
    ok: bool
    # The workbook of results.
    path: Path
    lang: str
    tolerance: float
    files: tuple[Marked, ...]
    # How many workbooks repeat each mistake, with the most common first.
    mistakes: dict[str, int]
