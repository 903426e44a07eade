"""The whole-data error along the SGD run, at few enough updates to stay light."""

from xlgen.sheets import formulas, theme
from xlgen.sheets.book import Book
from xlgen.sheets.page import Calc, Fixed
from xlgen.xlsx.description import Area, Axis, Chart, Series

_HEADROOM = 1.05
_MOST_TICKS = 5


def describe(book: Book) -> None:
    """The points, which the Lesson and Batch sheets both draw."""
    table, words = book.plots, book.words
    k, errors = book.study.learning_curve
    weights = book.study.training.path[k]
    table.group(words("plots.error"))
    table.add("k", words("term.update"), theme.PLAIN, Fixed("curve_k", k), theme.WHOLE)
    row = Calc(
        "curve_row", "MATCH([curve_k],sgd_path_k,1)", book.witness.positions("sgd_path_k", k)
    )
    table.add(words("plots.row"), words("sgd.tab"), theme.PLAIN, row, theme.WHOLE)
    w = Calc("curve_w", "INDEX(sgd_path,[row],[j])", weights[:, :-1])
    table.add(book.numbered("w{j}"), "", theme.WEIGHT, w)
    b = Calc("curve_b", f"INDEX(sgd_path,[row],{book.inputs + 1})", weights[:, -1])
    table.add("b", "", theme.WEIGHT, b)
    formula = formulas.mean_error(formulas.z_of_all(book.inputs, "[w(k,:)]", "[b]"))
    error = Calc("curve_error", formula, errors, 1, book.samples.error_scale(weights))
    table.add(words("term.mean_error"), words("plots.all_samples"), theme.ERROR, error)


def chart(book: Book, area: Area) -> Chart:
    table, words, run = book.plots, book.words, book.study.training
    step, d = book.settings.shown_step, book.inputs
    weights = run.path[step]
    error = book.samples.mean_errors(weights[None])[0]
    z = formulas.z_of_all(d, "[weights(1,:)]", f"[shown_after({d + 1})]")
    scale = float(book.samples.error_scale(run.path[[step, -1]]).max())
    top = _HEADROOM * book.study.learning_curve[1].max()
    shown = Calc("marker_weights", "[shown_after(j)]", [weights[:-1]])
    height = Calc("marker_error", formulas.mean_error(z), error, 1, scale)
    line = Calc("marker_line", ["0", f"{_HEADROOM}*MAX(curve_error)"], [0, top], scale=scale)
    # Held within the curve's height, so that the axis stays still.
    point = Calc("marker_point", "MIN(error,[line(2)])", [min(error, top)] * 2, scale=scale)
    table.group(words("plots.marker"))
    table.add(book.numbered("w{j}"), "", theme.PLAIN, shown)
    table.add(words("term.mean_error"), "", theme.PLAIN, height)
    table.add("k", words("plots.x"), theme.PLAIN, Calc("marker_k", "shown_step", [step, step]))
    table.add(words("plots.line"), words("plots.y"), theme.PLAIN, line)
    table.add(words("plots.point"), words("plots.y"), theme.PLAIN, point)
    series = (
        Series("curve_k", "curve_error", "", theme.ERROR.strong),
        Series("marker_k", "marker_line", "", "000000", "sysDot", size=1),
        Series("marker_k", "marker_point", words("lesson.shown"), "000000", None, "diamond", 9),
    )
    steps = book.plan.steps
    rounds = (digit * 10**power for power in range(7) for digit in (1, 2, 5))
    unit = next(each for each in rounds if each * _MOST_TICKS >= steps)
    x = Axis(words("lesson.k_axis"), 0, steps, unit, theme.COUNT)
    return Chart(area, words("lesson.error_chart"), x, Axis(words("term.mean_error"), 0), series)
