"""The Lesson sheet's chart of the error along the run, with the shown update marked."""

import numpy as np

from xlgen import inputs
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed
from xlgen.parts import learning_curve
from xlgen.parts.book import Book
from xlgen.parts.learning_curve import OUT_OF_SIGHT
from xlgen.sheets.lesson import shown
from xlgen.xlsx.description import Area, Axis, Chart, Series

_HEADROOM = 1.05
_MOST_TICKS = 4


def chart(book: Book, area: Area) -> Chart:
    table, words, steps = book.tables["plots"], book.words, book.plan.steps
    curve, held = book.part(learning_curve.describe), book.part(learning_curve.held_out)
    lowest, now = book.part(learning_curve.lowest), book.part(shown.scored)
    k, top = book.checked(inputs.SHOWN_STEP), _HEADROOM * np.max([curve.error.values, held.values])
    at = Calc("marker_k", str(k), [k.values] * 2)
    line = Calc("marker_line", ["0", f"{_HEADROOM}*MAX({curve.error},{held})"], [0, top])
    errors = (now.mean_error, now.held_error)
    # Held within the curves' height, so that the axis stays still.
    points = Calc(
        "marker_point",
        [f"IF(ISNUMBER({each}),MIN({each},[{line}(2)]),{OUT_OF_SIGHT})" for each in errors],
        np.nan_to_num(np.minimum([each.values for each in errors], top), nan=OUT_OF_SIGHT),
        scale=np.array([each.scale for each in errors]),
    )
    ends = Fixed("curve_ends", [0, steps])
    table.group(words("plots.marker"))
    table.add("k", words("plots.x"), theme.PLAIN, at)
    table.add(words("plots.line"), words("plots.y"), theme.PLAIN, line)
    table.add(words("plots.point"), words("plots.y"), theme.PLAIN, points)
    table.add("k", words("plots.x"), theme.PLAIN, ends, theme.WHOLE)
    # No line is dashed: LibreOffice would widen every key, and the legend would wrap.
    series = [
        Series(curve.k.name, curve.error.name, words("term.training"), theme.ERROR.strong),
        Series(curve.k.name, held.name, words("term.held_out"), theme.CHANGE.strong),
        Series(at.name, line.name, "", theme.INK, size=0.75),
        Series(at.name, points.name, "", theme.INK, None, "diamond", 9),
    ]
    if lowest:
        series.append(
            Series(ends.name, lowest.name, words("lesson.lowest"), theme.MUTED, size=1.25)
        )
    rounds = (digit * 10**power for power in range(7) for digit in (1, 2, 5))
    unit = next(each for each in rounds if each * _MOST_TICKS >= steps)
    x = Axis(words("lesson.k_axis"), 0, steps, unit, theme.COUNT)
    return Chart(
        area, words("lesson.error_chart"), x, Axis(words("term.mean_error"), 0), tuple(series)
    )
