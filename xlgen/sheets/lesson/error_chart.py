"""The Lesson sheet's chart of the error along the run, with the shown update marked."""

import numpy as np

from xlgen import inputs
from xlgen.book import Book
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed
from xlgen.sheets.lesson import shown
from xlgen.workings import learning_curve
from xlgen.workings.formulas import OUT_OF_SIGHT
from xlgen.workings.learning_curve import LearningCurve
from xlgen.xlsx.description import Area, Axis, Chart, Series

_HEADROOM = 1.05
_MOST_TICKS = 4


def chart(book: Book, area: Area) -> Chart:
    section = book.section("error_chart")
    words, steps = book.words, book.plan.steps
    curve = book.ask(LearningCurve)
    held = curve.held_error
    lowest, now = book.ask(learning_curve.lowest), book.ask(shown.scored)
    k, top = book.checked(inputs.SHOWN_STEP), _HEADROOM * np.max([curve.error.values, held.values])
    at = Calc("marker_k", str(k), [k.values] * 2)
    line = Calc("marker_line", ["0", f"{_HEADROOM}*MAX({curve.error},{held})"], [0, top])
    errors = (now.mean_error, now.held_error)
    # Held within the curves' height, so that the axis stays still.
    points = Calc(
        "marker_point",
        [f"IF(ISNUMBER({each}),MIN({each},[{line}(2)]),{OUT_OF_SIGHT})" for each in errors],
        np.nan_to_num(np.minimum([each.values for each in errors], top), nan=OUT_OF_SIGHT),
        magnitude=np.array([each.magnitude for each in errors]),
    )
    ends = Fixed("curve_ends", [0, steps])
    section.add(at)
    section.add(line)
    section.add(points)
    section.add(ends)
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
