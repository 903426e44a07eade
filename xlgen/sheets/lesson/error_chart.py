"""The Lesson sheet's chart of the error along the run, with the shown update marked."""

from xlgen import inputs
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed
from xlgen.parts import learning_curve, passes
from xlgen.parts.book import Book
from xlgen.xlsx.description import Area, Axis, Chart, Series

_HEADROOM = 1.05
_MOST_TICKS = 5


def chart(book: Book, area: Area) -> Chart:
    table, words, run, samples = book.tables["plots"], book.words, book.study.training, book.samples
    curve, held = book.part(learning_curve.describe), book.part(learning_curve.held_out)
    lowest, k, steps = (
        book.part(learning_curve.lowest),
        book.checked(inputs.SHOWN_STEP),
        book.plan.steps,
    )
    weights = run.path[[int(k.values)]]
    error = book.result(
        "marker_error", samples.mean_errors(weights)[0], samples.error_scale(weights)[0]
    )
    top = _HEADROOM * curve.error.values.max()
    row = Calc("marker_weights", "[shown_after(j)]", weights, scale=[run.weight_scale])
    at = Calc("marker_k", str(k), [k.values] * 2)
    line = Calc("marker_line", ["0", f"{_HEADROOM}*MAX({curve.error})"], [0, top])
    # Held within the curve's height, so that the axis stays still.
    point = Calc("marker_point", f"MIN({error},[{line}(2)])", [min(error.number, top)] * 2)
    ends = Fixed("curve_ends", [0, steps])
    table.group(words("plots.marker"))
    table.add(book.weight_symbols, "", theme.PLAIN, row)
    table.add(
        words("term.mean_error"),
        "",
        theme.PLAIN,
        Calc.array(error, passes.mean_errors(book, str(row))),
    )
    table.add("k", words("plots.x"), theme.PLAIN, at)
    table.add(words("plots.line"), words("plots.y"), theme.PLAIN, line)
    table.add(words("plots.point"), words("plots.y"), theme.PLAIN, point)
    table.add("k", words("plots.x"), theme.PLAIN, ends, theme.WHOLE)
    series = [
        Series(curve.k.name, curve.error.name, words("term.training"), theme.ERROR.strong),
        Series(curve.k.name, held.name, words("term.held_out"), theme.CHANGE.strong),
        Series(at.name, line.name, "", "000000", "sysDot", size=1),
        Series(at.name, point.name, "", "000000", None, "diamond", 9),
    ]
    if lowest:
        series.append(
            Series(ends.name, lowest.name, words("term.lowest"), theme.MUTED, "dash", size=1.25)
        )
    rounds = (digit * 10**power for power in range(7) for digit in (1, 2, 5))
    unit = next(each for each in rounds if each * _MOST_TICKS >= steps)
    x = Axis(words("lesson.k_axis"), 0, steps, unit, theme.COUNT)
    return Chart(
        area, words("lesson.error_chart"), x, Axis(words("term.mean_error"), 0), tuple(series)
    )
