"""The workbook of results: a row per file, in plain values, so that students' text stays text."""

import os
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from unicodedata import east_asian_width
from zipfile import ZipFile

import numpy as np

from xlgen.data.text import tidy
from xlgen.engine.exercise import ANSWERS, QUANTITIES
from xlgen.homework.results import Marked, MarkResult
from xlgen.layout import theme
from xlgen.words import Words, words_in
from xlgen.xlsx.description import Area, Block, Sheet, Style

_HEADING_ROW = 3
_FILES = "marks_file"
_TEXT = theme.PLAIN.word._replace(align="left", number_format="@", fit="overflow")
_NUMBER = theme.PLAIN.number(theme.AS_TYPED)
_PIXELS_PER_LETTER, _NARROWEST, _WIDEST = 7, 64, 460


def holds_results(path: Path) -> bool:
    try:
        with ZipFile(path) as package, package.open("xl/workbook.xml") as part:
            return package.comment.startswith(b"xlgen") and _FILES.encode() in part.read(10_000)
    except Exception:
        # Whatever is wrong with it is reported when it is marked.
        return False


def quantity_name(which: int, words: Words) -> str:
    name = QUANTITIES[which]
    return {"error": words("term.error"), "residual": "t − y"}.get(name, name)


def width_of(text: str) -> int:
    """In the columns of a terminal."""
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def short_names(files: Sequence[Marked]) -> list[str]:
    """Each file's path, without the folders that all share."""
    parts = [Path(os.path.abspath(each.file)).parts for each in files]  # noqa: PTH100
    levels = zip(*(each[:-1] for each in parts), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return [tidy("/".join(each[shared:])) for each in parts]


def describe(result: MarkResult) -> Sheet:
    words, files = words_in(result.lang), result.files
    sheet = Sheet(words("mark.tab"), theme.ERROR.strong, frozen=(_HEADING_ROW, 0), heights={1: 28})

    def put(row: int, column: int, values: Sequence[object], style: Style, name: str = "") -> None:
        cells = np.array(values, dtype=object).reshape(-1, 1)
        sheet.blocks.append(Block(Area(sheet.title, row, column, len(cells)), cells, style, name))

    put(1, 1, [words("mark.title")], theme.TITLE._replace(fit="overflow"))
    put(2, 1, [words("mark.subtitle", tolerance=f"{result.tolerance:g}")], theme.NOTE)
    columns: list[tuple[str, str, Sequence[object]]] = [
        (_FILES, words("mark.file"), short_names(files)),
        ("marks_student", words("input.student_number"), [each.student for each in files]),
        ("marks_score", words("mark.score", most=ANSWERS), [each.score for each in files]),
        ("marks_verdict", words("mark.verdict"), [words(f"mark.{each.verdict}") for each in files]),
        ("marks_slip", words("mark.first_slip"), [each.explanation or None for each in files]),
        ("marks_notes", words("mark.notes"), [" ".join(each.notes) or None for each in files]),
    ]
    for column, (name, heading, values) in enumerate(columns, 1):
        put(_HEADING_ROW, column, [heading], theme.WEIGHT.heading)
        put(_HEADING_ROW + 1, column, values, _NUMBER if name == "marks_score" else _TEXT, name)
        letters = max(width_of(str(text or "")) for text in (heading, *values))
        sheet.widths[column] = min(max(_PIXELS_PER_LETTER * letters + 14, _NARROWEST), _WIDEST)
    for i in range(ANSWERS) if any(each.answers for each in files) else ():
        column, (update, which) = len(columns) + 1 + i, divmod(i, len(QUANTITIES))
        heading = f"{update + 1}: {quantity_name(which, words)}"
        put(_HEADING_ROW, column, [heading], theme.SAMPLE.heading)
        sheet.widths[column] = _NARROWEST
        for row, each in enumerate(files, _HEADING_ROW + 1):
            if each.answers:
                lost = _NUMBER._replace(color=theme.CAUTION.color, fill=theme.CAUTION.fill)
                put(row, column, [each.answers[i]], _NUMBER if each.counted[i] else lost)
    return sheet
