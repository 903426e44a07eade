"""Marks one file, which is a workbook or a log, and puts the outcome into words."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from xlgen.data.text import tidy
from xlgen.errors import XlgenError
from xlgen.homework import rule, student_numbers, submissions
from xlgen.homework.attempts import WORKBOOK_SUFFIXES, Attempt, read_attempt
from xlgen.homework.problems import QUANTITIES, problem, quantity_name
from xlgen.homework.results import Marked
from xlgen.logs.diagnosis import UncertainLogError
from xlgen.logs.task import Task
from xlgen.logs.verdict import Judgement, judge, rival_names
from xlgen.words import Words

_LONGEST_QUOTE = 30


def mark_file(path: Path, tolerance: float, task: Callable[[], Task], words: Words) -> Marked:
    """`task` gives what a log's program was meant to do. It is called only if there is a log."""
    is_workbook = path.suffix.lower() in WORKBOOK_SUFFIXES
    try:
        if not os.path.isfile(path):  # noqa: PTH113
            raise XlgenError("there is no such file.")
        if not is_workbook and submissions.is_export(path):
            return _unreadable(path, words("mark.hand_in"))
        if is_workbook and (attempt := read_attempt(path)):
            return _marked_attempt(path, attempt, tolerance, words)
    except XlgenError as error:
        return _unreadable(path, words("mark.refused", reason=error))
    except OSError as error:
        return _unreadable(path, words("mark.refused", reason=f"{error.strerror}."))
    # A fault in the lecturer's own options stops the run, so it is raised outside the `try`.
    meant = task()
    try:
        return _marked_log(path, judge(path, meant, words).judgement, words)
    except XlgenError as error:
        is_foreign = is_workbook and not isinstance(error, UncertainLogError)
        reason = str(error).replace(path.name, tidy(path.name))
        return _unreadable(path, words("mark.foreign") if is_foreign else reason)


def _unreadable(path: Path, reason: str) -> Marked:
    return Marked(path, "unreadable", submissions.student_in_name(path), explanation=reason)


def _marked_log(path: Path, found: Judgement, words: Words) -> Marked:
    explanation, step = "", found.first_wrong_step
    if found.cause:
        cause = words(f"brief.{found.cause}")
        if found.rivals:
            cause = words("mark.one_of", rivals=rival_names(found.rivals, words))
        elif found.cause == "unknown" and found.explanation:
            cause = found.explanation.rstrip(".。")
        elif number := found.parameter or found.log_eta:
            cause += f" ({number:g})"
        explanation = words("mark.log_slip", step=step, cause=cause)
    elif found.rivals:
        explanation = words("mark.doubt", rivals=rival_names(found.rivals, words))
    student = submissions.student_in_name(path)
    return Marked(path, found.verdict, student, None, step, found.cause, explanation)


def _marked_attempt(path: Path, attempt: Attempt, tolerance: float, words: Words) -> Marked:
    problems, student, answers = attempt
    if not student_numbers.is_valid(student):
        reason = words("mark.bad_number", typed=student) if student else words("mark.no_number")
        return _unreadable(path, reason)
    marking = rule.mark(problem(problems, student), answers, tolerance)
    marked = Marked(
        path,
        "marked",
        student,
        marking.score,
        notes=(words(f"cap.{marking.cap.name.lower()}", most=rule.CAP),) if marking.cap else (),
        answers=tuple(answers),
        counted=tuple(marking.counted),
        problems=problems.name,
        mistakes=tuple(marking.mistakes),
    )
    if all(marking.counted):
        return marked
    first = marking.counted.index(False)
    update, quantity = divmod(first, len(QUANTITIES))
    answer = answers[first]
    # Enough decimals to show a difference of the tolerance.
    decimals = 3 if tolerance >= 0.001 else 6
    explanation = words(
        "mark.blank" if answer is None else "mark.slip",
        step=update + 1,
        quantity=quantity_name(quantity, words),
        typed=f"{answer:g}" if isinstance(answer, float) else f"'{tidy(answer, _LONGEST_QUOTE)}'",
        right=f"{marking.key[first]:z.{decimals}f}",
    )
    return replace(marked, step=update + 1, cause=QUANTITIES[quantity], explanation=explanation)
