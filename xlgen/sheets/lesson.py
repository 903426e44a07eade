"""The Lesson sheet: one update worked from left to right, on one projector screen."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlgen.engine import sgd
from xlgen.sheets import formulas, inputs, learning_curve, model_chart, theme
from xlgen.sheets.book import Book
from xlgen.sheets.formulas import SIGMOID_EQUATION
from xlgen.sheets.inputs import RESULTS_ROW, WEIGHTS_ROW
from xlgen.sheets.page import FIRST_ROW, Calc, Page
from xlgen.sheets.sgd import ERROR_SCALE
from xlgen.xlsx.description import Area

_GAP = 8
_WEIGHT_ROWS_IN_VIEW = 7
_LISTED_SAMPLES = 20
_CHART_ROW_PIXELS = 26


def describe(book: Book) -> None:
    page = book.page("lesson", theme.PREDICTION)
    inputs.panel(book, page)
    left = inputs.panel_width(book) + 2
    right = _arithmetic(book, page, left)
    _predictions(book, page)
    end = _sample_list(book, page, right + 1)
    page.open(across=end - 1, title=book.captions.title)
    page.set_widths(left - 1, _GAP)
    page.set_widths(right, _GAP)
    page.sheet.heights.update(dict.fromkeys(range(FIRST_ROW, WEIGHTS_ROW), _CHART_ROW_PIXELS))
    edges = np.cumsum([page.sheet.widths[column] for column in range(left, end)])
    middle = left + 1 + int(np.abs(edges - edges[-1] / 2).argmin())
    height = WEIGHTS_ROW - FIRST_ROW
    page.sheet.charts += [
        model_chart.chart(book, page.area(FIRST_ROW, left, height, middle - left)),
        learning_curve.chart(book, page.area(FIRST_ROW, middle, height, end - middle)),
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


def _stages(book: Book) -> list[_Stage]:
    run, d, i = book.study.training, book.inputs, book.settings.shown_step - 1
    n = Calc("shown_n", "INDEX(sgd_path_n,[rows(2)])", run.n[i])
    t = Calc("shown_t", "INDEX(data_t,n)", run.t[i])
    x = Calc("shown_x", [*["INDEX(model_x,n,[k])"] * d, "1"], np.append(run.x[i], 1))
    terms = formulas.weighted_sum(d, "[x(#)]", "[before(#)]", f"[before({d + 1})]")
    z = Calc("shown_z", terms, run.z[i], scale=run.z_scale[i])
    y = Calc("shown_y", formulas.sigmoid("z"), run.y[i])
    loss = "-" + formulas.log_likelihood("z", "y", "t")
    error = Calc("shown_error", loss, run.error[i], scale=ERROR_SCALE)
    residual = Calc("shown_residual", "t-y", run.residual[i])
    moves = sgd.change(run.x[i], np.asarray(run.residual[i]), book.settings.eta)
    change = Calc("shown_change", "eta*residual*[x]", moves, scale=run.weight_scale)
    before = Calc("shown_before", "INDEX(sgd_path,[rows(1)],[k])", run.path[i])
    after = Calc("shown_after", "[before]+[change]", run.after[i], scale=run.weight_scale)
    return [
        _Stage("sample", "n", 32, theme.SAMPLE, n, theme.WHOLE),
        _Stage("sample", "t", 26, theme.SAMPLE, t, theme.WHOLE),
        _Stage("sample", book.words("lesson.x_note"), 58, theme.SAMPLE, x, book.x_format),
        _Stage("sum", f"z =\n{book.sum_equation}", 104, theme.PREDICTION, z),
        _Stage("probability", f"y =\n{SIGMOID_EQUATION}", 90, theme.PREDICTION, y),
        _Stage("error", "−t·LN(y)\n−(1−t)·LN(1−y)", 94, theme.ERROR, error),
        _Stage("change", "t − y", 62, theme.CHANGE, residual),
        _Stage("change", "Δ =\nη·(t−y)·x", 62, theme.CHANGE, change),
        _Stage("before", "w(k−1)", 58, theme.WEIGHT, before),
        _Stage("after", "w(k) =\nw(k−1)+Δ", 64, theme.WEIGHT, after),
    ]


def _lay_out(book: Book, page: Page, left: int, stages: list[_Stage], centred: bool) -> Area:
    """Put each stage under its heading and equation. Returns the last one's cells."""
    keys = [stage.key for stage in stages]
    for offset, (key, equation, pixels, role, content, number_format) in enumerate(stages):
        column, style, down = left + offset, role.number(number_format), 1
        page.set_widths(column, pixels)
        if keys.index(key) == offset:
            heading = book.words(f"lesson.{key}")
            page.put(WEIGHTS_ROW + 1, column, heading, role.heading, keys.count(key))
        page.put(WEIGHTS_ROW + 2, column, equation, role.equation)
        style = style._replace(bold=key == "after", align="center" if centred else "right")
        if not np.ndim(content.values):
            style = style._replace(size=13, bold=True, align="center")
            down = min(book.inputs + 1, _WEIGHT_ROWS_IN_VIEW)
        area = page.put(WEIGHTS_ROW + 3, column, content, style, down=down)
    return area


def _arithmetic(book: Book, page: Page, left: int) -> int:
    """Show the update's stages, and return the column after the last."""
    words, stages = book.words, _stages(book)
    sentence = formulas.sentence(words.texts["lesson.update"], k="shown_step")
    heading = Calc("shown_heading", sentence, words("lesson.update", k=book.settings.shown_step))
    page.section(WEIGHTS_ROW, left, len(stages), heading)
    return _lay_out(book, page, left, stages, centred=False).column + 1


def _predictions(book: Book, page: Page) -> None:
    """What the final weights make of every sample, on the Data sheet."""
    table, words, role = book.per_sample, book.words, theme.PREDICTION
    z, y, predicted = book.study.training.predictions
    terms = formulas.weighted_sum(book.inputs, "[model_x(k,#)]", "[final_w(#)]", "final_b")
    table.group(words("data.after_training"))
    table.add("z", book.sum_equation, role, Calc("sample_z", terms, z))
    table.add("y", SIGMOID_EQUATION, role, Calc("sample_y", formulas.sigmoid("[z]"), y))
    classes = Calc("sample_class", formulas.predicted_class("[y]"), predicted)
    table.add(words("term.class"), words("term.class_rule"), role, classes, theme.WHOLE)
    correct = Calc(
        "accuracy",
        "1-SUMPRODUCT(sample_class-data_t,sample_class-data_t)/sample_count",
        float((predicted == book.samples.t).mean()),
    )
    line = (words("lesson.accuracy"), correct, role.number(theme.PERCENT))
    page.lines(RESULTS_ROW + 4, 1, inputs.panel_width(book) - 1, line)


def _sample_list(book: Book, page: Page, left: int) -> int:
    """List the first samples with their final predictions, and return the next free column."""
    words, data = book.words, book.data
    _, y, predicted = book.study.training.predictions
    count = min(book.plan.rows, _LISTED_SAMPLES)

    def listed(key: str, source: str, values: NDArray[Any]) -> Calc:
        shown = [*values[:count].tolist(), *[""] * (count - len(values))]
        return Calc(f"listed_{key}", f'IF([k]>sample_count,"",INDEX({source},[k]))', shown)

    def of_sample(key: str, pixels: int, source: str, values: NDArray[Any]) -> _Stage:
        content = listed(key, source, values)
        return _Stage("sample", key, pixels, theme.SAMPLE, content, theme.AS_TYPED)

    # Only small unscaled inputs have room here, and mean something at a glance.
    shown_inputs = range(1, book.inputs + 1) if book.inputs <= 2 and not book.plan.scale else ()
    classes = listed("class", "sample_class", predicted)
    stages = [
        of_sample("n", 26, "data_n", np.arange(1, len(y) + 1)),
        *(of_sample(f"x{j}", 38, f"[data_x(:,{j})]", data.x[:, j - 1]) for j in shown_inputs),
        of_sample("t", 24, "data_t", data.t),
        _Stage("prediction", "y", 46, theme.PREDICTION, listed("y", "sample_y", y), "0.000"),
        _Stage("prediction", words("term.class"), 38, theme.PREDICTION, classes, theme.WHOLE),
    ]
    heading = "lesson.samples" if count == book.plan.rows else "lesson.first_samples"
    page.section(WEIGHTS_ROW, left, len(stages), words(heading, count=count))
    area = _lay_out(book, page, left, stages, centred=True)
    page.highlight(area, "@<>[listed_t]", theme.CAUTION)
    page.highlight(area._replace(column=left), "@=shown_n", theme.CURRENT)
    return left + len(stages)
