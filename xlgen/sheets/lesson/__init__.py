"""The Lesson sheet: one update worked from left to right, on one projector screen."""

from typing import NamedTuple

import numpy as np

from xlgen import inputs
from xlgen.layout import theme
from xlgen.layout.page import FIRST_ROW, Calc, Fixed, Page
from xlgen.parts import lookup, phrases, settings
from xlgen.parts.book import Book, Tab
from xlgen.parts.formulas import SIGMOID_EQUATION
from xlgen.sheets.lesson import error_chart, model_chart, shown
from xlgen.xlsx.description import Area

_GAP = 8
_WEIGHT_ROWS_IN_VIEW = 7
_LISTED_SAMPLES = 20
_CHART_ROW_PIXELS = 26


def describe(book: Book) -> None:
    words, page = book.words, book.page("lesson", theme.PREDICTION)
    panel = settings.training_panel(book, page, FIRST_ROW)
    panel.heading(words("inputs.heading"))
    panel.line(*book.line(inputs.SHOWN_STEP))
    settings.list_inputs(book, panel, "training")
    settings.results(book, panel)
    incomplete = settings.incomplete(book, "lesson")
    area = panel.line(words("term.incomplete"), (incomplete, theme.SAMPLE.number(theme.COUNT)))
    page.highlight(area, "@>0", theme.CAUTION)
    top, left = panel.row, panel.width + 2
    settings.weights(book, panel)
    settings.model_choices(book, panel)
    right = _arithmetic(book, page, top, left)
    end = _sample_list(book, page, top, right + 1)
    book.open("lesson", end - 1, book.title)
    page.set_widths(left - 1, _GAP)
    page.set_widths(right, _GAP)
    page.sheet.heights.update(dict.fromkeys(range(FIRST_ROW, top), _CHART_ROW_PIXELS))
    edges = np.cumsum([page.sheet.widths[column] for column in range(left, end)])
    middle = left + 1 + int(np.abs(edges - edges[-1] / 2).argmin())
    page.sheet.charts += [
        model_chart.chart(book, page.area(FIRST_ROW, left, top - FIRST_ROW, middle - left)),
        error_chart.chart(book, page.area(FIRST_ROW, middle, top - FIRST_ROW, end - middle)),
    ]
    page.sheet.one_page = True


class _Stage(NamedTuple):
    """A column of the worked update. Neighbours with the same key share a heading."""

    key: str
    equation: str
    pixels: int
    role: theme.Role
    content: Calc
    number_format: str = theme.DECIMALS


def _lay_out(
    book: Book, page: Page, top: int, left: int, stages: list[_Stage], centred: bool
) -> Area:
    """Put each stage under its heading and equation. Returns the last one's cells."""
    keys = [stage.key for stage in stages]
    for offset, (key, equation, pixels, role, content, number_format) in enumerate(stages):
        column, style, down = left + offset, role.number(number_format), 1
        page.set_widths(column, pixels)
        if keys.index(key) == offset:
            page.put(top + 1, column, book.words(f"lesson.{key}"), role.heading, keys.count(key))
        page.put(top + 2, column, equation, role.equation)
        style = style._replace(bold=key == "after", align="center" if centred else "right")
        if not np.ndim(content.values):
            style = style._replace(size=13, bold=True, align="center")
            down = min(book.inputs + 1, _WEIGHT_ROWS_IN_VIEW)
        area = page.put(top + 3, column, content, style, down=down)
    return area


def _arithmetic(book: Book, page: Page, top: int, left: int) -> int:
    """Show the update's stages, and return the column after the last."""
    update = book.part(shown.update)
    stages = [
        _Stage("sample", "n", 32, theme.SAMPLE, update.n, theme.WHOLE),
        _Stage("sample", "t", 26, theme.SAMPLE, update.t, theme.AS_TYPED),
        _Stage("sample", book.words("lesson.x_note"), 58, theme.SAMPLE, update.x, book.x_format),
        _Stage("sum", f"z =\n{book.sum_equation}", 104, theme.PREDICTION, update.z),
        _Stage("probability", f"y =\n{SIGMOID_EQUATION}", 90, theme.PREDICTION, update.y),
        _Stage("error", "−t·LN(y)\n−(1−t)·LN(1−y)", 94, theme.ERROR, update.error),
        _Stage("change", "t − y", 62, theme.CHANGE, update.residual),
        _Stage("change", "Δ =\nη·(t−y)·x", 62, theme.CHANGE, update.change),
        _Stage("before", "w(k−1)", 58, theme.WEIGHT, update.before),
        _Stage("after", "w(k) =\nw(k−1)+Δ", 64, theme.WEIGHT, update.after),
    ]
    heading = book.say("lesson.update", k=phrases.whole(book.checked(inputs.SHOWN_STEP)))
    page.put(top, left, heading.named("shown_heading"), theme.SECTION, len(stages))
    return _lay_out(book, page, top, left, stages, centred=False).column + 1


def _sample_list(book: Book, page: Page, top: int, left: int) -> int:
    """List the first samples with their final predictions, and return the next free column."""
    words, (_, y, predicted) = book.words, book.part(settings.final_predictions)
    i = np.arange(1, _LISTED_SAMPLES + 1)
    n = Fixed("listed_i", i)
    rows, (x, t) = book.samples.visits(i).rows, book.samples.listed(i)
    place = Calc("listed_place", lookup.place(f"[{n}]"), rows + 1)
    book.tables["plots"].group(words("lesson.samples"))
    for content in (n, place):
        book.tables["plots"].add("", "", theme.PLAIN, content, theme.WHOLE)

    def listed(key: str, formula: str, values: np.ndarray) -> Calc:
        known = np.where(i <= book.samples.count, values, np.nan)
        return Calc(
            f"listed_{key}", f'IF([{n}]>{book.rows.count},"",{formula})', known, otherwise=""
        )

    def of_sample(key: str, pixels: int, formula: str, values: np.ndarray) -> _Stage:
        return _Stage(
            "sample", key, pixels, theme.SAMPLE, listed(key, formula, values), theme.AS_TYPED
        )

    # Only small unscaled inputs have room here, and mean something at a glance.
    shown_inputs = range(1, book.inputs + 1) if book.inputs <= 2 and not book.plan.scale else ()
    chance = listed("y", f"INDEX({y},[{place}]-1)", y.values[rows - 1])
    classes = listed("class", f"INDEX({predicted},[{place}]-1)", predicted.values[rows - 1])
    stages = [
        of_sample("n", 26, f"[{n}]", i),
        *(of_sample(f"x{j}", 38, lookup.raw_x(f"[{place}]", j), x[:, j - 1]) for j in shown_inputs),
        of_sample("t", 24, lookup.target(book, f"[{place}]", f"[{n}]"), t),
        _Stage("prediction", "y", 46, theme.PREDICTION, chance, "0.000"),
        _Stage("prediction", words("term.class"), 38, theme.PREDICTION, classes, theme.WHOLE),
    ]
    page.put(top, left, words("lesson.samples"), theme.SECTION, len(stages))
    area = _lay_out(book, page, top, left, stages, centred=True)
    page.highlight(area, "@<>[listed_t]", theme.CAUTION)
    page.highlight(area._replace(column=left), "@=shown_n", theme.CURRENT)
    return left + len(stages)


TAB = Tab(describe, cells=lambda plan: 5000 + 3 * plan.room)
