"""`xlgen.mark`."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from glob import glob
from pathlib import Path
from typing import Any

from xlgen.commands.build import StrPath, checked_output
from xlgen.commands.compare import task_of
from xlgen.data.text import fold, tidy
from xlgen.defaults import plan_book
from xlgen.engine import exercise, student
from xlgen.engine.exercise import ANSWERS, QUANTITIES, Mark
from xlgen.errors import XlgenError, listing
from xlgen.homework import mark_sheet
from xlgen.homework.attempts import Attempt, read_attempt
from xlgen.homework.results import Marked, MarkResult
from xlgen.logs.task import Task
from xlgen.logs.verdict import judge, rival_names
from xlgen.sheets.exercise import TOLERANCE
from xlgen.source import load_source
from xlgen.words import Words, words_in
from xlgen.xlsx.writer import Progress, write_workbook

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
# Lock files, and what operating systems leave in folders and archives.
_CLUTTER = re.compile(r"[.~].*|__macosx|thumbs\.db|desktop\.ini", re.IGNORECASE)
_STUDENT_IN_NAME = re.compile(r"(?<![a-z\d])(?=(?:[a-z]*\d){4})[a-z\d]{4,20}(?![a-z\d])")
# Fewer answers than this may match another student's by chance.
_FEWEST_COPIED = len(QUANTITIES)


def mark(
    files: StrPath | Iterable[StrPath],
    output: StrPath | None = None,
    *,
    tolerance: float | None = None,
    source: Any = "article",
    force: bool = False,
    progress: Progress | None = None,
    **options: Any,
) -> MarkResult:
    """Mark homework or exercise workbooks, logs, or folders of them, and write the results.

    `source` and the options say what the programs behind the logs were meant to do, as for
    `compare`. `progress` hears the files done, and their total. A file that cannot be marked is
    listed as unreadable; a bad option, or no file at all, raises XlgenError.
    """
    tolerance = exercise.TOLERANCE if tolerance is None else tolerance
    if not TOLERANCE.rule.admits(tolerance):
        wanted = words_in("en").rule(TOLERANCE.rule)
        raise XlgenError(f"tolerance must be {wanted}, not {tolerance!r}.")
    loaded = load_source(source, options)
    words = words_in(loaded.lang)
    paths = _gathered([files] if isinstance(files, str | os.PathLike) else list(files))
    # The results of an earlier run may lie among the files.
    paths = [path for path in paths if not mark_sheet.holds_results(path)]
    if not paths:
        raise XlgenError("There are no files to mark. Name workbooks, logs or a folder of them.")
    path = checked_output(output, "marks", force, [*loaded.files, *filter(Path.exists, paths)])

    @cache
    def task() -> Task:
        return task_of(plan_book(replace(loaded, recipe=replace(loaded.recipe, sheets=("sgd",)))))

    marked = []
    for done, each in enumerate(paths, 1):
        marked.append(_marked(each, tolerance, task, words))
        if progress:
            progress(done, len(paths))
    marked = _cross_checked(marked, words)
    ok = not any(each.verdict == "unreadable" or each.notes for each in marked)
    result = MarkResult(ok, path, words.lang, float(tolerance), tuple(marked))
    write_workbook([mark_sheet.describe(result)], words("mark.title"), path, force)
    return result


def _gathered(given: list[StrPath]) -> list[Path]:
    """Each file once, with folders opened."""
    paths: list[Path] = []
    for each in map(Path, given):
        # Windows' shells leave * to the program.
        matches = [] if os.path.exists(each) else sorted(glob(str(each)))  # noqa: PTH110, PTH207
        for path in map(Path, matches or [str(each)]):
            paths += _within(path) if os.path.isdir(path) else [path]  # noqa: PTH112
    if not any(map(os.path.exists, paths)) and paths:
        raise XlgenError(f"There is no such file or folder: {listing(paths)}.")
    once = {os.path.realpath(path): path for path in reversed(paths)}
    return [
        path
        for path in dict.fromkeys(paths)
        if path is once[os.path.realpath(path)] and path.name[:2] != "~$"
    ]


def _within(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not any(map(_CLUTTER.fullmatch, path.relative_to(folder).parts)):
            yield path


def _marked(path: Path, tolerance: float, task: Callable[[], Task], words: Words) -> Marked:
    is_workbook = path.suffix.lower() in _WORKBOOKS
    try:
        if not os.path.isfile(path):  # noqa: PTH113
            raise XlgenError("there is no such file.")
        if is_workbook and (attempt := read_attempt(path)):
            return _marked_attempt(path, attempt, tolerance, words)
    except XlgenError as error:
        return _unreadable(path, words("mark.refused", reason=error))
    # A fault in the lecturer's own options stops the run, so it is raised outside the `try`.
    meant = task()
    try:
        found = judge(path, meant, words).judgement
    except XlgenError as error:
        refused = _unreadable(path, words("mark.foreign") if is_workbook else str(error))
        return replace(refused, student=_student_in(path))
    explanation = ""
    if found.cause:
        cause = words(f"brief.{found.cause}")
        if found.rivals:
            cause = words("mark.one_of", rivals=rival_names(found.rivals, words))
        elif number := found.parameter or found.log_eta:
            cause += f" ({number:g})"
        explanation = words("mark.log_slip", step=found.first_wrong_step, cause=cause)
    elif found.rivals:
        explanation = words("mark.doubt", rivals=rival_names(found.rivals, words))
    step = found.first_wrong_step
    return Marked(path, found.verdict, _student_in(path), None, step, found.cause, explanation)


def _unreadable(path: Path, reason: str) -> Marked:
    return Marked(path, "unreadable", explanation=reason.replace(path.name, tidy(path.name)))


def _student_in(path: Path) -> str | None:
    """The one word of a file's name that looks like a student number."""
    found = _STUDENT_IN_NAME.findall(fold(path.stem))
    return found[0].upper() if len(found) == 1 else None


def _marked_attempt(path: Path, attempt: Attempt, tolerance: float, words: Words) -> Marked:
    number, answers = attempt
    if not student.is_valid(number):
        return _unreadable(
            path, words("mark.bad_number" if number else "mark.no_number", typed=number)
        )
    marking = exercise.mark(exercise.problem(number), answers, tolerance)
    counted = tuple(each in (Mark.RIGHT, Mark.FOLLOWS) for each in marking.marks)
    marked = Marked(path, "marked", number, marking.score, answers=tuple(answers), counted=counted)
    if marking.foreign and any(answer is not None for answer in answers):
        marked = replace(marked, notes=(words("mark.not_own", most=exercise.MOST_BY_CHANCE),))
    if sum(counted) == ANSWERS:
        return marked
    slip = counted.index(False)
    update, which = divmod(slip, len(QUANTITIES))
    answer = answers[slip]
    explanation = words(
        "mark.blank" if answer is None else "mark.slip",
        step=update + 1,
        quantity=mark_sheet.quantity_name(which, words),
        typed=f"{answer:g}" if isinstance(answer, float) else f"'{str(answer)[:30]}'",
        right=f"{marking.key[slip]:z.{3 if tolerance >= 0.001 else 6}f}",
    )
    return replace(marked, step=update + 1, cause=QUANTITIES[which], explanation=explanation)


def _cross_checked(marked: list[Marked], words: Words) -> list[Marked]:
    """Note each student number that is used twice, and each copy under another number."""

    def number(each: Marked) -> str | None:
        return student.canonical(each.student) if each.student else None

    def twins(key: Callable[[Marked], Hashable]) -> Iterator[tuple[int, list[Marked]]]:
        groups = defaultdict(list)
        for i, each in enumerate(marked):
            if value := key(each):
                groups[value].append(i)
        for group in groups.values():
            yield from ((i, [marked[j] for j in group if j != i]) for i in group)

    def typed(each: Marked) -> Hashable:
        return len(set(each.answers)) >= _FEWEST_COPIED and each.answers

    notes = defaultdict(list)
    # A student may hand in one workbook and one log.
    for i, others in twins(lambda each: number(each) and (number(each), bool(each.answers))):
        if others:
            notes[i].append(
                words("mark.twice", files=listing((tidy(o.file.name) for o in others), 3))
            )
    for i, others in twins(typed):
        if copies := [o.student for o in others if number(o) != number(marked[i])]:
            notes[i].append(words("mark.same_answers", students=listing(copies, 3)))
    return [replace(each, notes=(*each.notes, *notes[i])) for i, each in enumerate(marked)]
