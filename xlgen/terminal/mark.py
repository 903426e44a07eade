"""Words a class's marks for the terminal."""

import sys
from collections.abc import Callable

from xlgen.homework.mark_sheet import mistake_names, short_names, width_of
from xlgen.homework.problems import ANSWERS
from xlgen.homework.results import Marked, MarkResult
from xlgen.words import words_in


def progress_count() -> Callable[[int, int], None] | None:
    def draw(done: int, total: int) -> None:
        count = f"{done}/{total}"
        line = count if done < total else " " * len(count) + "\r"
        print(f"\r{line}", end="", file=sys.stderr, flush=True)

    return draw if sys.stderr.isatty() else None


def marked(result: MarkResult) -> str:
    words, files = words_in(result.lang), result.files

    def outcome(each: Marked) -> str:
        return words(f"mark.{each.verdict}") if each.score is None else f"{each.score:2}/{ANSWERS}"

    def remarks(each: Marked) -> str:
        repeated = words("mark.repeats", mistakes=mistake_names(each.mistakes, words))
        return " ".join([each.explanation, *[repeated] * bool(each.mistakes), *each.notes]).strip()

    rows = [
        (name, each.student or "-", outcome(each), remarks(each))
        for name, each in zip(short_names(files), files, strict=True)
    ]
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            text + " " * (width - width_of(text)) for text, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]
    if result.mistakes:
        lines += ["", words("mark.class_mistakes")]
        lines += [f"{count:4}  {words(f'mistake.{key}')}" for key, count in result.mistakes.items()]
    unreadable = sum(each.verdict == "unreadable" for each in files)
    summary = words("mark.summary", marked=len(files) - unreadable, total=len(files))
    if scores := [each.score for each in files if each.score is not None]:
        summary += words("mark.mean", mean=sum(scores) / len(scores), most=ANSWERS)
    if noted := sum(bool(each.notes) for each in files):
        summary += words("mark.noted", count=noted)
    return "\n".join([*lines, "", summary, words("result.wrote", path=result.path)])
