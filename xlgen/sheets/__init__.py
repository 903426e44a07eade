"""Describes a workbook: one module per sheet, each pairing formulas with the engine's values."""

from collections.abc import Callable, Iterable

from xlgen.model import Captions
from xlgen.sheets import (
    about,
    batch,
    compare,
    concepts,
    data,
    exercise,
    fit,
    inputs,
    learning_curve,
    lesson,
    sgd,
)
from xlgen.sheets.book import Book
from xlgen.study import Study
from xlgen.xlsx.description import Sheet

_DESCRIBERS: dict[str, Callable[[Book], None]] = {
    "lesson": lesson.describe,
    "sgd": sgd.describe,
    "fit": fit.describe,
    "batch": batch.describe,
    "concepts": concepts.describe,
    "exercise": exercise.describe,
    "compare": compare.describe,
}
_SUPPORTING = ("inputs", "data", "newton", "plots")


def with_dependencies(chosen: Iterable[str], model_columns: int) -> tuple[str, ...]:
    """The chosen sheets in their order, followed by those that they need."""
    sheets = [*chosen, "sgd"]
    if "batch" in sheets or ("concepts" in sheets and model_columns == 1):
        sheets.append("fit")
    return tuple(dict.fromkeys(sheets))


def describe(study: Study, captions: Captions) -> list[Sheet]:
    book, chosen = Book(study, captions), study.plan.sheets
    data.describe(book)
    if "lesson" not in chosen:
        inputs.describe(book)
    if "lesson" in chosen or "batch" in chosen:
        learning_curve.describe(book)
    for key, describer in _DESCRIBERS.items():
        if key in chosen:
            describer(book)
    keys = [*chosen, *(key for key in _SUPPORTING if key in book.pages), "about"]
    about.describe(book, keys)
    return [book.pages[key].sheet for key in keys]
