"""Describes a workbook: one module per sheet, each pairing formulas with the engine's values."""

from collections.abc import Iterable
from importlib import import_module

from xlgen.errors import XlgenError
from xlgen.model import SHEETS, Captions
from xlgen.sheets import about, data, inputs, learning_curve
from xlgen.sheets.book import Book
from xlgen.study import Study
from xlgen.xlsx.description import Sheet

_SUPPORTING = ("inputs", "data", "newton", "plots")


def with_dependencies(chosen: Iterable[str], model_columns: int) -> tuple[str, ...]:
    """The chosen sheets in their order, followed by those that they need."""
    sheets = [*chosen, "sgd"]
    if {"exercise", "homework"} <= set(sheets):
        raise XlgenError("exercise holds the key to homework. Choose one of them in --sheets.")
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
    # In a fixed order, whatever the tabs', since sheets share the tables on Data and Plots.
    for key in (*SHEETS, "compare"):
        if key in chosen:
            import_module(f"xlgen.sheets.{key}").describe(book)
    keys = [*chosen, *(key for key in _SUPPORTING if key in book.pages), "about"]
    about.describe(book, keys)
    return [book.pages[key].sheet for key in keys]
