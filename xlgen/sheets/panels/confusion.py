"""A confusion matrix, with the target's own labels."""

from xlgen.book import Book
from xlgen.layout import phrases, theme
from xlgen.layout.page import Calc
from xlgen.layout.panel import Panel
from xlgen.workings import classes


def describe(book: Book, panel: Panel, scope: str, tn: Calc, fp: Calc, fn: Calc, tp: Calc) -> None:
    """In a panel of three columns. The four counts are named `<scope>_confusion`."""
    page, labels, left = panel.page, classes.labels(book), panel.column
    role, counts = theme.PREDICTION, theme.PREDICTION.number(theme.COUNT)._replace(align="center")
    page.put(panel.row, left + 1, book.words("fit.predicted"), role.heading, across=2)
    page.put(panel.row + 1, left, book.words("fit.actual"), theme.SAMPLE.heading)
    page.put(panel.row + 1, left + 1, phrases.row(f"{scope}_predicted", labels), role.word)
    top = panel.row + 2
    page.put(top, left, phrases.column(f"{scope}_actual", labels), theme.SAMPLE.word)
    areas = [
        page.put(top + i // 2, left + 1 + i % 2, cell, counts._replace(bold=cell in (tn, tp)))
        for i, cell in enumerate((tn, fp, fn, tp))
    ]
    page.name(f"{scope}_confusion", areas[0], areas[-1])
    panel.row = top + 2
