"""One module or folder per tab. Each declares a `TAB`, and is found by its name."""

from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from xlgen.errors import XlgenError, listing, suggestion
from xlgen.parts.book import Book, Tab
from xlgen.plan import Plan
from xlgen.study import Study
from xlgen.words import Words, words_in
from xlgen.xlsx.description import Sheet

# Every workbook has these. The last is described last, since it lists and checks all the rest.
_ALWAYS = ("sgd", "about")


def known() -> list[str]:
    return sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*"))


def tab(key: str) -> Tab:
    declared: Tab = import_module(f"xlgen.sheets.{key}").TAB
    return declared


def _is_choosable(key: str) -> bool:
    return tab(key).choosable


def choosable() -> list[str]:
    return list(filter(_is_choosable, known()))


def checked(names: Iterable[str]) -> tuple[str, ...]:
    """The sheets that a user has asked for."""
    keys = tuple(name.strip().lower() for name in names)
    for key in keys:
        if key not in known() or not tab(key).choosable:
            options = choosable()
            raise XlgenError(
                f"sheets must be one of {listing(map(repr, options))}, not {key!r}."
                f"{suggestion(key, options)}"
            )
        if tab(key).excludes in keys:
            other = tab(key).excludes
            raise XlgenError(f"{other} holds the key to {key}. Choose one of them in --sheets.")
    return keys


def _needed_first(plan: Plan) -> list[str]:
    done: list[str] = []
    begun: set[str] = set()

    def visit(key: str) -> None:
        if key not in begun:
            begun.add(key)
            for needed in tab(key).needs(plan):
                visit(needed)
            done.append(key)

    # In a fixed order, whatever the tabs', since sheets share the tables of workings.
    for key in (*sorted(set(plan.sheets) - set(_ALWAYS)), *_ALWAYS):
        visit(key)
    return done


def with_needs(plan: Plan) -> Plan:
    """The chosen sheets in their order, followed by those that they need."""
    # What a sheet needs can depend on the others, as Inputs stands in for a missing Lesson.
    whole = replace(plan, sheets=(*plan.sheets, *filter(_is_choosable, _needed_first(plan))))
    needed = sorted(_needed_first(whole), key=lambda key: tab(key).place)
    tabs = [
        each
        for key in (*plan.sheets, *(key for key in needed if tab(key).place))
        for each in (key, *(other for other in tab(key).needs(whole) if not tab(other).place))
    ]
    return replace(plan, sheets=tuple(dict.fromkeys(tabs)))


def cells(plan: Plan) -> int:
    return sum(tab(key).cells(plan) for key in plan.sheets)


def describe(study: Study, words: Words | None = None) -> Book:
    book = Book(study, words or words_in(study.plan.lang))
    for key in _needed_first(study.plan):
        tab(key).describe(book)
    defined = {name for sheet in in_order(book) for name in sheet.names}
    if unknown := study.witness.names - defined:
        raise ValueError(f"no sheet holds these results: {listing(sorted(unknown))}")
    return book


def in_order(book: Book) -> list[Sheet]:
    return [book.pages[key].sheet for key in book.plan.sheets]
