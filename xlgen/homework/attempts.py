"""Reads what a student typed into a workbook, by its defined names. Nothing else in it counts."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from openpyxl.utils import range_boundaries

from xlgen import limits
from xlgen.data.files.workbook import Workbook, explaining_damage, require_unpacked_size
from xlgen.data.text import tidy
from xlgen.errors import XlgenError
from xlgen.homework import student_numbers
from xlgen.homework.problems import ANSWERS, EXERCISE, HOMEWORK, Answer, ProblemSet

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_NUMBER, _ANSWERS = "student_number", "exercise_answers"
# 'Sheet'!$A$1:$A$2 in xlsx, and $'Sheet'.$A$1:.$A$2 in ods.
_REFERENCE = re.compile(
    r"=?\$?(?:'((?:[^']|'')+)'|([^'!]+?))[!.](\$?[A-Z]+\$?\d+)(?::(?:.*\.)?(\$?[A-Z]+\$?\d+))?"
)
_TYPED_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?")
# Japanese input methods give a long vowel mark or a dash for the minus key.
_MINUS_SIGNS = str.maketrans("−ー‐–—", "-----")


class Attempt(NamedTuple):
    problems: ProblemSet
    student: str
    answers: list[Answer]


def read_attempt(path: Path) -> Attempt | None:
    """None if the workbook has neither an Exercise nor a Homework sheet."""
    names = _defined_names(path)
    if not names.keys() & {_NUMBER, _ANSWERS}:
        return None
    with Workbook(path, limits.INPUT_BYTES, limits.TABLE_CELLS) as book:
        (number, *_), answers = (_cells(book, names, name) for name in (_NUMBER, _ANSWERS))
    # Rows may have been inserted among the answers, and left blank.
    if len(answers) > ANSWERS:
        answers = [cell for cell in answers if cell is not None]
    if len(answers) != ANSWERS:
        raise XlgenError(f"rows have been added to its {ANSWERS} answers, or deleted.")
    if type(number) in (int, float):
        number = student_numbers.from_number(float(str(number)))
    problems = HOMEWORK if HOMEWORK.draws_name in names else EXERCISE
    return Attempt(problems, tidy(number), list(map(_answer, answers)))


def _defined_names(path: Path) -> dict[str, str]:
    if not is_zipfile(path):
        if path.suffix.lower() == ".xls":
            raise XlgenError("it is in the old xls format. Save it as xlsx.")
        raise XlgenError("it is damaged, protected by a password, or not a workbook.")
    with explaining_damage(), ZipFile(path) as package:
        require_unpacked_size(package, limits.INPUT_BYTES)
        parts = [part for part in ("xl/workbook.xml", "content.xml") if part in package.namelist()]
        if not parts:
            raise XlgenError("it is not an xlsx or ods workbook.")
        tree = ElementTree.fromstring(package.read(parts[0]))
    names = {}
    # Copying a sheet gives the copy names of its own. The workbook's names win.
    for name in sorted(
        tree.iterfind(".//{*}definedName"), key=lambda n: "localSheetId" not in n.attrib
    ):
        names[name.get("name", "").lower()] = name.text or ""
    for name in tree.iterfind(".//{*}named-range"):
        plain = {key.rpartition("}")[2]: value for key, value in name.items()}
        names[plain.get("name", "").lower()] = plain.get("cell-range-address", "")
    return names


def _cells(book: Workbook, names: dict[str, str], name: str) -> list[object]:
    found = _REFERENCE.fullmatch(names.get(name, ""))
    title = found and (found[1] or found[2]).replace("''", "'")
    if not found or title not in book.titles:
        raise XlgenError(f"the cells named {name} have been deleted.")
    with explaining_damage():
        left, top, _, bottom = range_boundaries(f"{found[3]}:{found[4] or found[3]}")
    assert left and top and bottom
    rows = book.rows(str(title))
    # However far a name has been stretched, there is nothing below the sheet's last row.
    wanted = range(top - 1, min(bottom, len(rows) + top + ANSWERS))
    return [
        rows[i][left - 1] if i < len(rows) and left <= len(rows[i]) else None for i in wanted
    ] or [None]


def _answer(cell: object) -> Answer:
    """A number that was pasted or typed as text is still that number."""
    if type(cell) in (int, float):
        return float(str(cell))
    text = unicodedata.normalize("NFKC", tidy(cell)).translate(_MINUS_SIGNS)
    return (
        float(text.replace(",", "."))
        if _TYPED_NUMBER.fullmatch(text.lower())
        else tidy(cell) or None
    )
