"""The panels of inputs and of SGD's weights, which one sheet or another plays host to."""

from xlgen import inputs
from xlgen.dataset import Field
from xlgen.inputs import Input
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed, Page, fitted
from xlgen.layout.panel import Panel
from xlgen.parts import formulas, passes, phrases
from xlgen.parts.book import Book
from xlgen.parts.formulas import SIGMOID_EQUATION, UNDEFINED
from xlgen.rules import Choice
from xlgen.study.training import Predictions
from xlgen.xlsx.description import Area, Style

ROW_LABEL = theme.WEIGHT.word._replace(align="left")


def list_inputs(book: Book, panel: Panel, *names: str) -> None:
    """A line for each setting of some panels."""
    for cell in inputs.SETTINGS:
        if cell.panel in names:
            panel.line(*book.line(cell))


def reference_input(number: int, field: Field) -> Input:
    levels = field.levels[: field.width + 1]
    rule = Choice(levels, f"references_{number}")
    return Input(f"reference_level_{number}", rule, levels[0], levels[-1], label="input.reference")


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
            phrases.column("feature_labels", book.features),
            ROW_LABEL,
        ),
        (words("inputs.use"), theme.SAMPLE, book.entry(inputs.USE_INPUT), theme.INPUT),
    )
    column = panel.column + 2
    panel.page.put(top - 1, column, words("inputs.reference"), theme.SAMPLE.heading)
    for i, field in enumerate(book.data.features):
        if field.levels:
            cell = reference_input(i + 1, field)
            label = book.say(cell.label, column=book.features[i])
            entry = book.entry(cell, field.levels[field.reference], label)
            panel.page.enter(top + i, column, entry, level_style(field))
        else:
            panel.page.put(top + i, column, UNDEFINED, theme.WEIGHT.word)


def training_panel(book: Book, page: Page, row: int) -> Panel:
    """An empty panel in the page's first columns, as wide as the table of weights."""
    labels = book.weight_labels("").values
    page.set_widths(1, fitted(labels, 122, 136), 58, 70, *[60] * book.plan.scale)
    return Panel(page, row, 1, 4 if book.plan.scale else 3)


def training(book: Book, panel: Panel, *first: Input) -> None:
    """SGD's settings. Without Fit, also the threshold and hold-out, whose home that is."""
    panel.heading(book.words("inputs.heading"))
    for cell in first:
        panel.line(*book.line(cell))
    list_inputs(book, panel, "training", *["model"] * (not book.has("fit")))


def switches(book: Book, panel: Panel) -> None:
    """The switches and reference levels, for a workbook without Fit."""
    if not book.has("fit"):
        panel.heading(book.words("fit.features"))
        features(book, panel)


def predictions(book: Book, found: Predictions, weights: str, title: str) -> list[Area]:
    """Columns on Rows with what a row of weights makes of each row of the data.

    Returns where the probabilities and the classes are.
    """
    table, words, role = book.tables["rows"], book.words, theme.PREDICTION
    z, y, predicted = found
    table.group(title)
    every_z = f"MMULT({passes.DESIGN},{passes.coefficients(book, weights)})"
    table.add("z", book.sum_equation, role, Calc.array(z, every_z))
    known = f'IF([{book.rows.complete}]=1,{{}},"")'.format
    chances = Calc.of(y, known(formulas.sigmoid(f"[{z}]")), otherwise="")
    areas = [table.add("y", SIGMOID_EQUATION, role, chances)]
    classes = Calc.of(predicted, known(formulas.predicted_class(f"[{y}]")), otherwise="")
    areas.append(
        table.add(words("term.class"), words("term.class_rule"), role, classes, theme.WHOLE)
    )
    return areas


def final_predictions(book: Book) -> Predictions:
    found, title = book.study.training.final_predictions, book.words("rows.after_training")
    areas = predictions(book, found, f"[sgd_weights({book.plan.steps},:)]", title)
    for name, area in zip(("sample_y", "sample_class"), areas, strict=True):
        book.pages["rows"].name(name, area._replace(height=book.plan.rows or area.height))
    return found


def weights(book: Book, panel: Panel) -> None:
    """The start weights beside the final ones."""
    words, run, d, page = book.words, book.study.training, book.inputs, panel.page
    keys, last = ["weight", "start", "final", "original"][: panel.width], book.plan.steps
    panel.heading(words("inputs.scaled_weights" if book.plan.scale else "inputs.weights"))
    headings = Fixed("", [[words(f"inputs.{key}") for key in keys]])
    page.put(panel.row, 1, headings, theme.PLAIN.heading)
    top, style = panel.row + 1, theme.PLAIN.number()
    panel.row = page.put(top, 1, book.weight_labels("weight_labels"), ROW_LABEL).last_row + 1

    page.name(
        "initial_weights",
        page.enter(top, 2, book.entry(inputs.INITIAL_W)),
        page.enter(top + d, 2, book.entry(inputs.INITIAL_B)),
    )
    final = page.name(
        "final_weights",
        page.put(top, 3, Calc("final_w", f"[{run.w}({last},k)]", run.final[:-1]), style),
        page.put(top + d, 3, Calc("final_b", f"[{run.b}({last})]", run.final[-1]), style),
    )
    if book.plan.scale:
        mean, spread = book.samples.mean, book.samples.spread
        values, sizes = book.samples.in_data_units(run.final)
        shifts = "".join(formulas.each_input(d, f"-[final_original(#)]*[{mean}(1,#)]"))
        rows = [*[f"[{final}]/[{spread}(1,k)]"] * d, f"final_b{shifts}"]
        page.allow_exponents(
            page.put(top, 4, Calc("final_original", rows, values, scale=sizes), style)
        )


def incomplete(book: Book, scope: str) -> Calc:
    """How many rows are left out for want of a value."""
    count = book.rows.incomplete
    return Calc(f"{scope}_incomplete", str(count), count.values)
