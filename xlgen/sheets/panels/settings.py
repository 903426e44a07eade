"""The panels of settings, of switches and of SGD's weights, which several sheets show."""

from xlgen import inputs
from xlgen.book import Book
from xlgen.dataset import Field
from xlgen.inputs import Input, reference_input
from xlgen.layout import phrases, theme
from xlgen.layout.page import Fixed, Page
from xlgen.layout.panel import Panel
from xlgen.workings import scores
from xlgen.workings.blank.model import references
from xlgen.workings.formulas import UNDEFINED
from xlgen.workings.names import Names
from xlgen.xlsx.description import Style

ROW_LABEL = theme.WEIGHT.word._replace(align="left")


def list_inputs(book: Book, panel: Panel, *names: str) -> None:
    """A line for each setting of some panels."""
    for name in names:
        for cell in inputs.SETTINGS:
            is_left_out = book.plan.plain and cell is inputs.HOLDOUT
            if cell.within(book.plan).panel == name and not is_left_out:
                panel.line(*book.line(cell))


def level_style(field: Field) -> Style:
    has_text = any(isinstance(level, str) for level in field.levels)
    return theme.TEXT_INPUT if has_text else theme.INPUT


def features(book: Book, panel: Panel) -> None:
    """A row per feature, in the panel's first three columns: its switch and reference level."""
    words, top = book.words, panel.row + 1
    panel.columns(
        (
            words("inputs.feature"),
            theme.SAMPLE,
            phrases.column("feature_labels", book.ask(Names).features),
            ROW_LABEL,
        ),
        (words("inputs.use"), theme.SAMPLE, book.entry(inputs.USE_INPUT), theme.INPUT),
    )
    column = panel.column + 2
    panel.page.put(top - 1, column, words("inputs.reference"), theme.SAMPLE.heading)
    if book.plan.is_blank:
        for row, entry in enumerate(book.ask(references), top):
            panel.page.enter(row, column, entry, theme.TEXT_INPUT)
        return
    for i, field in enumerate(book.data.features):
        if field.levels:
            cell = reference_input(i + 1, field)
            label = book.say(cell.label, column=book.ask(Names).features[i])
            entry = book.entry(cell, field.levels[field.reference], label)
            panel.page.enter(top + i, column, entry, level_style(field))
        else:
            panel.page.put(top + i, column, UNDEFINED, theme.WEIGHT.word)


def training_panel(book: Book, page: Page, row: int) -> Panel:
    """An empty panel in the page's first columns, as wide as the table of weights."""
    page.set_widths(1, 136, 58, 68, *[62] * book.plan.scale)
    return Panel(page, row, 1, 4 if book.plan.scale else 3)


def training(book: Book, panel: Panel, *first: Input) -> None:
    """SGD's settings. The threshold and the hold-out stand here if there is no Fit sheet."""
    panel.heading(book.words("inputs.heading"))
    for cell in first:
        panel.line(*book.line(cell))
    list_inputs(book, panel, "training", *["model"] * (not book.has("fit")))


def switches(book: Book, panel: Panel) -> None:
    """The switches and reference levels, for a workbook without Fit."""
    if not (book.has("fit") or book.plan.plain):
        panel.heading(book.words("inputs.switches"))
        features(book, panel)


def weights(book: Book, panel: Panel) -> None:
    """The start weights beside the final ones."""
    words, page, style = book.words, panel.page, theme.PLAIN.number()
    keys = ["weight", "start", "final", "original"][: panel.width]
    panel.heading(words("inputs.scaled_weights" if book.plan.scale else "inputs.weights"))
    headings = Fixed("", [[words(f"inputs.{key}") for key in keys]])
    notes = ["", "k = 0", f"k = {book.plan.steps}", words("inputs.original_note")][: panel.width]
    page.put(panel.row, 1, headings, theme.PLAIN.heading)
    page.put(panel.row + 1, 1, Fixed("", [notes]), theme.PLAIN.equation._replace(fit="shrink"))
    top = panel.row + 2
    bias_row = page.put(top, 1, book.ask(Names).weight_labels("weight_labels"), ROW_LABEL).last_row
    page.name(
        "initial_weights",
        page.enter(top, 2, book.entry(inputs.INITIAL_W)),
        page.enter(bias_row, 2, book.entry(inputs.INITIAL_B)),
    )
    w, b = book.ask(scores.final_weights)
    page.name("final_weights", page.put(top, 3, w, style), page.put(bias_row, 3, b, style))
    if book.plan.scale:
        page.allow_exponents(page.put(top, 4, book.ask(scores.unscaled_weights), style))
    panel.row = bias_row + 1
