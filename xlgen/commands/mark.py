"""`xlgen.mark`."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from xlgen.commands.build import StrPath, checked_output
from xlgen.commands.compare import task_of
from xlgen.defaults import plan_book
from xlgen.errors import XlgenError
from xlgen.homework import cross_checks, mark_sheet, rule, submissions
from xlgen.homework.marks import mark_file
from xlgen.homework.results import MarkResult
from xlgen.logs.task import Task
from xlgen.source import load_source
from xlgen.words import words_in
from xlgen.xlsx.writer import Progress, write_workbook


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
    tolerance = rule.TOLERANCE if tolerance is None else tolerance
    if not rule.TOLERANCES.admits(tolerance):
        wanted = words_in("en").rule(rule.TOLERANCES)
        raise XlgenError(f"tolerance must be {wanted}, not {tolerance!r}.")
    loaded = load_source(source, options)
    words = words_in(loaded.lang)
    given = [files] if isinstance(files, str | os.PathLike) else files
    # The results of an earlier run may lie among the files.
    paths = [p for p in submissions.gather(map(Path, given)) if not mark_sheet.holds_results(p)]
    if not paths:
        raise XlgenError("There are no files to mark. Name workbooks, logs or a folder of them.")
    path = checked_output(output, "marks", force, [*loaded.files, *filter(Path.exists, paths)])

    @cache
    def task() -> Task:
        return task_of(plan_book(replace(loaded, recipe=replace(loaded.recipe, sheets=("sgd",)))))

    marked = []
    for done, each in enumerate(paths, 1):
        marked.append(mark_file(each, tolerance, task, words))
        if progress:
            progress(done, len(paths))
    marked = cross_checks.with_advice(cross_checks.with_notes(marked, words), words)
    ok = not any(each.verdict == "unreadable" or each.notes for each in marked)
    mistakes = dict(Counter(key for each in marked for key in each.mistakes).most_common())
    result = MarkResult(ok, path, words.lang, float(tolerance), tuple(marked), mistakes)
    write_workbook(mark_sheet.describe(result), words("mark.title"), path, force)
    return result
