"""One module or folder per tab. Each declares a `TAB`, and is found by its name."""

from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from xlgen import manifest
from xlgen.book import Book
from xlgen.errors import XlgenError, listing, suggestion
from xlgen.layout.page import Fixed
from xlgen.plan import HOMEWORK_ALONE, Plan
from xlgen.sheets.panels import spare_terms
from xlgen.sheets.tab import AFTER, BEFORE, Tab
from xlgen.workings import alerts, plain
from xlgen.workings.wake_up import wake_arrays

# Every workbook but homework has these. About is described last, since it checks all the rest.
_ALWAYS = ("sgd", "about")
# Someone who chooses only among these wants the fitted model, and does not see SGD's sheets.
_FOR_THE_FIT, _FOR_SGD = {"summary", "calculator", "fit", "data"}, ("sgd", "inputs")


def known() -> list[str]:
    found = (path.stem for path in Path(__file__).parent.glob("[a-z]*"))
    return sorted(key for key in found if key not in ("panels", "tab"))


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
    if set(keys) > set(HOMEWORK_ALONE):
        raise XlgenError(
            "Homework is a workbook of its own, because the other sheets can work out its answers. "
            "Build it with --sheets homework alone, or choose exercise for practice."
        )
    return tuple(dict.fromkeys(keys))


def _needed_first(plan: Plan) -> list[str]:
    if plan.is_homework:
        return list(plan.sheets)
    done: list[str] = []
    begun: set[str] = set()

    def visit(key: str) -> None:
        if key not in begun:
            begun.add(key)
            for needed in tab(key).needs(plan):
                visit(needed)
            done.append(key)

    # In a fixed order, whatever the tabs'.
    for key in (*sorted(set(plan.sheets) - set(_ALWAYS)), *_ALWAYS):
        visit(key)
    return done


def with_needs(plan: Plan) -> Plan:
    """The chosen sheets in their order, followed by those that they need."""
    # What a sheet needs can depend on the others, as Inputs stands in for a missing Lesson.
    whole = replace(plan, sheets=(*plan.sheets, *filter(_is_choosable, _needed_first(plan))))
    needed = sorted(_needed_first(whole), key=lambda key: tab(key).place)
    is_fit_alone = "fit" in needed and set(plan.sheets) <= _FOR_THE_FIT

    def brought(key: str, place: int) -> list[str]:
        others = [other for other in tab(key).needs(whole) if tab(other).place == place]
        # With no SGD to see, the table comes ahead of the statistician's sheets.
        others += ["data"] * (is_fit_alone and (key, place) == ("fit", BEFORE))
        return [other for other in others if other not in plan.sheets]

    tabs = [
        each
        for key in (*plan.sheets, *(key for key in needed if tab(key).place > AFTER))
        for each in (*brought(key, BEFORE), key, *brought(key, AFTER))
    ]
    return replace(plan, sheets=tuple(dict.fromkeys(tabs)), hidden=_FOR_SGD * is_fit_alone)


def cells(plan: Plan) -> int:
    return sum(tab(key).cells(plan) for key in plan.sheets)


def describe(book: Book) -> Book:
    for key in _needed_first(book.plan):
        tab(key).describe(book)
        book.pages[key].sheet.hidden = key in book.plan.hidden
    if not book.plan.is_homework:
        alerts.check_inputs(book)
    if book.plan.is_blank:
        spare_terms.hide(book)
    if not book.plan.is_homework:
        wake_arrays(book)
    if book.plan.plain:
        book.define_fewer_names(plain.PUBLIC_NAMES)
    book.lay_out_workings()
    _record_manifest(book)
    defined = {name for sheet in book.sheets() for name in sheet.names}
    if unknown := book.witness.names - defined:
        raise ValueError(f"no sheet holds these results: {listing(sorted(unknown))}")
    return book


def _record_manifest(book: Book) -> None:
    """In hidden rows at the foot of About, or of Homework."""
    page = book.pages["homework" if book.plan.is_homework else "about"]
    record = manifest.record_of(book.plan, book.entered, book.wording, book.data)
    foot = max(block.area.last_row for block in page.sheet.blocks) + 2
    area = page.put(foot, 1, Fixed(manifest.NAME, manifest.as_cells(record)))
    page.name(manifest.seal(record), area)
    page.sheet.heights.update(dict.fromkeys(range(area.row, area.last_row + 1), 0))
