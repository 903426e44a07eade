"""The workbook of results: a row per file, in plain values, so that students' text stays text."""

import math
import os
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path
from unicodedata import east_asian_width
from zipfile import ZipFile

import numpy as np

from xlgen.data.text import tidy
from xlgen.homework.problems import ANSWERS, QUANTITIES, quantity_name
from xlgen.homework.results import Marked, MarkResult
from xlgen.layout import theme
from xlgen.words import Words, words_in
from xlgen.xlsx.description import Area, Block, Sheet, Style

_HEADING_ROW = 3
_FILES = "marks_file"
_TEXT = theme.PLAIN.word._replace(align="left", number_format="@", fit="wrap", size=10)
_NUMBER = theme.PLAIN.number(theme.AS_TYPED)
_LOST = _NUMBER._replace(color=theme.CAUTION.color, fill=theme.CAUTION.fill)
# In pixels. A text that is wider than its column runs on to further lines.
_LETTER, _PADDING, _LINE, _NARROWEST, _WIDEST = 7, 14, 20, 64, 244
# A defined name, a heading and the values.
_Column = tuple[str, str, Sequence[object]]


def holds_results(path: Path) -> bool:
    try:
        with ZipFile(path) as package, package.open("xl/workbook.xml") as part:
            return package.comment.startswith(b"xlgen") and _FILES.encode() in part.read(10_000)
    except Exception:
        # Whatever is wrong with it is reported when it is marked.
        return False


def width_of(text: str) -> int:
    """In the columns of a terminal."""
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def short_names(files: Sequence[Marked]) -> list[str]:
    """Each file's path, without the folders that all share."""
    parts = [Path(os.path.abspath(each.file)).parts for each in files]  # noqa: PTH100
    levels = zip(*(each[:-1] for each in parts), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return [tidy("/".join(each[shared:])) for each in parts]


def mistake_names(keys: Iterable[str], words: Words) -> str:
    return words("mark.separator").join(words(f"mistake.{key}") for key in keys)


def describe(result: MarkResult) -> list[Sheet]:
    words = words_in(result.lang)
    sheets = [_marks(result, words)]
    if result.mistakes:
        sheets.append(_mistakes(result, words))
    return sheets


def _marks(result: MarkResult, words: Words) -> Sheet:
    files, subtitle = result.files, words("mark.subtitle", tolerance=f"{result.tolerance:g}")
    mistakes = [mistake_names(each.mistakes, words) for each in files]
    columns: list[_Column] = [
        (_FILES, words("mark.file"), short_names(files)),
        ("marks_student", words("input.student_number"), [each.student for each in files]),
        ("marks_score", words("mark.score", most=ANSWERS), [each.score for each in files]),
        ("marks_verdict", words("mark.verdict"), [words(f"mark.{each.verdict}") for each in files]),
        ("marks_slip", words("mark.first_slip"), [each.explanation for each in files]),
        ("marks_mistakes", words("mark.mistakes"), mistakes),
        ("marks_notes", words("mark.notes"), [" ".join(each.notes) for each in files]),
    ]
    sheet = _table(words("mark.tab"), subtitle, columns)
    if any(each.answers for each in files):
        _add_answers(sheet, len(columns) + 1, files, words)
    return sheet


def _add_answers(sheet: Sheet, left: int, files: Sequence[Marked], words: Words) -> None:
    for i in range(ANSWERS):
        update, quantity = divmod(i, len(QUANTITIES))
        heading = f"{update + 1}: {quantity_name(quantity, words)}"
        _put(sheet, _HEADING_ROW, left + i, [heading], theme.SAMPLE.heading)
        sheet.widths[left + i] = _NARROWEST
        for row, each in enumerate(files, _HEADING_ROW + 1):
            if each.answers:
                _put(sheet, row, left + i, [each.answers[i]], _NUMBER if each.counted[i] else _LOST)


def _mistakes(result: MarkResult, words: Words) -> Sheet:
    marked = sum(each.verdict == "marked" for each in result.files)
    names = [words(f"mistake.{key}") for key in result.mistakes]
    columns: list[_Column] = [
        ("mistakes_name", words("mark.mistakes"), names),
        ("mistakes_count", words("mark.workbooks"), list(result.mistakes.values())),
    ]
    return _table(words("mark.mistakes_tab"), words("mark.mistakes_note", total=marked), columns)


def _table(title: str, subtitle: str, columns: Sequence[_Column]) -> Sheet:
    sheet = Sheet(title, theme.ERROR.strong, frozen=(_HEADING_ROW, 0), heights={1: 28})
    _put(sheet, 1, 1, [title], theme.TITLE._replace(fit="overflow"))
    _put(sheet, 2, 1, [subtitle], theme.NOTE)
    for column, (name, heading, values) in enumerate(columns, 1):
        cells = [None if value == "" else value for value in values]
        style = theme.PLAIN.word if any(isinstance(cell, int) for cell in cells) else _TEXT
        _put(sheet, _HEADING_ROW, column, [heading], theme.WEIGHT.heading)
        _put(sheet, _HEADING_ROW + 1, column, cells, style, name)
        if style is _TEXT:
            sheet.digits_as_text.append(sheet.blocks[-1].area)
        pixels = [_LETTER * width_of(str(text or "")) + _PADDING for text in (heading, *cells)]
        width = sheet.widths[column] = min(max(*pixels, _NARROWEST), _WIDEST)
        for row, needed in enumerate(pixels[1:], _HEADING_ROW + 1):
            lines = math.ceil((needed - _PADDING) / width) or 1
            sheet.heights[row] = max(sheet.heights.get(row, 0), _LINE * lines)
    return sheet


def _put(
    sheet: Sheet, row: int, column: int, values: Sequence[object], style: Style, name: str = ""
) -> None:
    cells = np.array(values, dtype=object).reshape(-1, 1)
    sheet.blocks.append(Block(Area(sheet.title, row, column, len(cells)), cells, style, name))
