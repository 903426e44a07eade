"""The Lesson sheet: one update worked from left to right, on one projector screen."""

import numpy as np

from xlgen.engine import logistic, sgd
from xlgen.sheets import formulas, inputs, learning_curve, model_chart, theme
from xlgen.sheets.book import Book
from xlgen.sheets.inputs import RESULTS_ROW, WEIGHTS_ROW
from xlgen.sheets.page import FIRST_ROW, Calc, Fixed, Page
from xlgen.sheets.sgd import ERROR_SCALE

_GAP = 8
_LISTED_SAMPLES = 20
_CHART_ROW_PIXELS = 23
# The first stages lie under the model's chart, the rest under the error's.
_STAGES_UNDER_MODEL = 5


def describe(book: Book) -> None:
    page = book.page("lesson", theme.PREDICTION)
    left = inputs.panel(book, page) + 2
    right = _arithmetic(book, page, left)
    _predictions(book, page)
    end = _sample_list(book, page, right + 1)
    page.open(across=end - 1, title=book.captions.title)
    page.set_widths(left - 1, _GAP)
    page.set_widths(right, _GAP)
    height, middle = WEIGHTS_ROW - FIRST_ROW, left + _STAGES_UNDER_MODEL
    page.sheet.charts += [
        model_chart.chart(book, page.area(FIRST_ROW, left, height, middle - left)),
        learning_curve.chart(book, page.area(FIRST_ROW, middle, height, right - middle)),
    ]
    page.sheet.heights.update(dict.fromkeys(range(FIRST_ROW, WEIGHTS_ROW), _CHART_ROW_PIXELS))
    page.sheet.one_page = True


def _arithmetic(book: Book, page: Page, left: int) -> int:
    """Lay out the stages of the shown update, and return the column after the last."""
    words, run, d = book.words, book.study.training, book.inputs
    step, eta = book.settings.shown_step, book.settings.eta
    i = step - 1
    z = formulas.weighted_sum(
        d, lambda j: f"[x({j})]", lambda j: f"[before({j})]", f"[before({d + 1})]"
    )
    error = "-" + formulas.log_likelihood("z", "y", "t")
    x_rows = [*["INDEX(model_x,n,[k])"] * d, "1"]
    change = sgd.change(run.x[i], np.asarray(run.residual[i]), eta)
    x_format = theme.DECIMALS if book.plan.scale else theme.AS_TYPED
    sample, prediction, weight, decimals = (
        theme.SAMPLE,
        theme.PREDICTION,
        theme.WEIGHT,
        theme.DECIMALS,
    )
    n = Calc("shown_n", "INDEX(sgd_n,[rows(2)]-1)", run.n[i])
    t = Calc("shown_t", "INDEX(data_t,n)", run.t[i])
    x = Calc("shown_x", x_rows, np.append(run.x[i], 1))
    before = Calc("shown_before", "INDEX(sgd_path,[rows(1)],[k])", run.path[i])
    stages = [
        ("sample", "n", 40, sample, n, theme.WHOLE),
        ("sample", "t", 40, sample, t, theme.WHOLE),
        ("sample", words("lesson.x_note"), 72, sample, x, x_format),
        ("sum", f"z = {book.sum_equation}", 122, prediction,
         Calc("shown_z", z, run.z[i], scale=run.z_scale[i]), decimals),
        ("probability", "y =\n1 / (1 + EXP(−z))", 112, prediction,
         Calc("shown_y", formulas.sigmoid("z"), run.y[i]), decimals),
        ("error", "−t·LN(y)\n−(1−t)·LN(1−y)", 106, theme.ERROR,
         Calc("shown_error", error, run.error[i], scale=ERROR_SCALE), decimals),
        ("change", "t − y", 66, theme.CHANGE,
         Calc("shown_residual", "t-y", run.residual[i]), decimals),
        ("change", "Δ =\nη·(t−y)·x", 72, theme.CHANGE,
         Calc("shown_change", "eta*residual*[x]", change, scale=run.weight_scale), decimals),
        ("before", "w(k−1)", 68, weight, before, decimals),
        ("after", "w(k) =\nw(k−1) + Δ", 76, weight,
         Calc("shown_after", "[before]+[change]", run.after[i], scale=run.weight_scale), decimals),
    ]  # fmt: skip
    keys = [stage[0] for stage in stages]
    for offset, (key, equation, pixels, role, content, number_format) in enumerate(stages):
        column, style = left + offset, role.number(number_format)
        page.set_widths(column, pixels)
        if keys.index(key) == offset:
            page.put(WEIGHTS_ROW + 1, column, words(f"lesson.{key}"), role.heading, keys.count(key))
        page.put(WEIGHTS_ROW + 2, column, equation, role.equation)
        if np.ndim(content.values):
            page.put(WEIGHTS_ROW + 3, column, content, style._replace(bold=key == "after"))
        else:
            big = style._replace(size=14, bold=True, align="center")
            page.put(WEIGHTS_ROW + 3, column, content, big, down=min(d + 1, 3))
    sentence = formulas.sentence(words.texts["lesson.update"], k="shown_step")
    heading = Calc("shown_heading", sentence, words("lesson.update", k=step))
    page.section(WEIGHTS_ROW, left, len(stages), heading)
    return left + len(stages)


def _predictions(book: Book, page: Page) -> None:
    """What the final weights make of every sample, on the Data sheet."""
    table, words, samples = book.per_sample, book.words, book.samples
    z, y, predicted = book.study.training.predictions
    formula = formulas.weighted_sum(
        book.inputs, lambda j: f"[model_x(k,{j})]", lambda j: f"[final_w({j})]", "final_b"
    )
    table.group(words("data.after_training"))
    table.add("z", book.sum_equation, theme.PREDICTION, Calc("sample_z", formula, z))
    table.add(
        "y", "1 / (1 + EXP(−z))", theme.PREDICTION, Calc("sample_y", formulas.sigmoid("[z]"), y)
    )
    classes = Calc("sample_class", formulas.predicted_class("[y]"), predicted)
    table.add(words("term.class"), words("term.class_rule"), theme.PREDICTION, classes, theme.WHOLE)
    correct = Calc(
        "accuracy",
        "SUMPRODUCT(1-(sample_class-data_t)*(sample_class-data_t))/sample_count",
        float((predicted == samples.t).mean()),
    )
    style = theme.PREDICTION.number(theme.PERCENT)
    page.lines(RESULTS_ROW + 4, 1, 2, (words("lesson.accuracy"), correct, style))


def _sample_list(book: Book, page: Page, left: int) -> int:
    """List the first samples with their final predictions, and return the next free column."""
    words, data = book.words, book.data
    _, y, predicted = book.study.training.predictions
    listed = min(book.plan.rows, _LISTED_SAMPLES)
    columns = [("n", "n", "data_n", np.arange(1, len(y) + 1), theme.SAMPLE, theme.WHOLE, 30)]
    if book.inputs <= 2 and not book.plan.scale:
        columns += [
            (
                f"x{j}",
                f"x{j}",
                f"[data_x(:,{j})]",
                data.x[:, j - 1],
                theme.SAMPLE,
                theme.AS_TYPED,
                40,
            )
            for j in range(1, book.inputs + 1)
        ]
    columns += [
        ("t", "t", "data_t", data.t, theme.SAMPLE, theme.WHOLE, 26),
        ("y", "y", "sample_y", y, theme.PREDICTION, "0.000", 50),
        (
            "class",
            words("term.class"),
            "sample_class",
            predicted,
            theme.PREDICTION,
            theme.WHOLE,
            46,
        ),
    ]
    heading = "lesson.samples" if listed == book.plan.rows else "lesson.first_samples"
    page.section(FIRST_ROW, left, len(columns), words(heading, count=listed))
    for column, (key, title, source, values, role, number_format, pixels) in enumerate(
        columns, left
    ):
        shown = [*values[:listed].tolist(), *[""] * (listed - len(values))]
        formula = f'IF([k]>sample_count,"",INDEX({source},[k]))'
        page.put(FIRST_ROW + 1, column, Fixed("", title), role.heading)
        style = role.number(number_format)._replace(align="center")
        area = page.put(FIRST_ROW + 2, column, Calc(f"listed_{key}", formula, shown), style)
        page.set_widths(column, pixels)
    page.highlight(area, "@<>[listed_t]", theme.CAUTION._replace(italic=True))
    page.highlight(area._replace(column=left), "@=shown_n", theme.CURRENT)
    return left + len(columns)
