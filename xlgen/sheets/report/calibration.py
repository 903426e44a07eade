"""Whether the fit's probabilities come true: the training samples in tenths, and their test."""

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import Book
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed
from xlgen.layout.panel import Panel
from xlgen.workings import guards
from xlgen.workings.calibration import GROUPS, Calibration
from xlgen.workings.formulas import OUT_OF_SIGHT
from xlgen.xlsx.description import Axis, Chart, Series, Style

_CHART_ROWS = 13


def test(book: Book, panel: Panel) -> None:
    found = book.ask(Calibration)
    for key, content, shown in (
        ("hosmer", found.statistic, theme.DECIMALS),
        ("hosmer_df", found.degrees, theme.WHOLE),
        ("hosmer_p", found.p, theme.DECIMALS),
    ):
        area = panel.line(book.words(f"report.{key}"), (content, theme.ERROR.number(shown)))
    panel.page.allow_exponents(area)


def describe(book: Book, panel: Panel) -> None:
    words, groups, section = book.words, book.ask(Calibration), book.section("calibration")
    n, ones, expected = groups.count, groups.ones, groups.expected
    sizes = np.where(n.values > 0, n.values, np.nan)

    def column(
        key: str, formula: str, values: Floats, shown: str, role: theme.Role = theme.SAMPLE
    ) -> tuple[str, theme.Role, Calc, Style]:
        content = guards.only_if(f"[{n}]>0", book.result(f"decile_{key}", values), formula)
        return words(f"report.{key}"), role, content, role.number(shown)

    mean = f"[{expected}]/[{n}]", expected.values / sizes
    share = f"[{ones}]/[{n}]", ones.values / sizes
    panel.heading(words("report.calibration"))
    panel.columns(
        (words("report.group"), theme.PLAIN, Fixed("", np.arange(1, GROUPS + 1)), theme.PLAIN.word),
        column("samples", f"[{n}]", sizes, theme.COUNT),
        column("observed", f"[{ones}]", ones.values + 0 * sizes, theme.COUNT),
        column("share", *share, theme.DECIMALS),
        column("probability", *mean, theme.DECIMALS, theme.PREDICTION),
    )
    x, y = (
        section.calc(
            f"calibration_{name}",
            f"IF([{n}]>0,{formula},{OUT_OF_SIGHT})",
            np.nan_to_num(values, nan=OUT_OF_SIGHT),
        )
        for name, (formula, values) in (("predicted", mean), ("observed", share))
    )
    # The diagonal reaches only as far as the points, so that a rare event still fills the chart.
    top = max(0, x.values.max(), y.values.max())
    ends = section.add(Calc("calibration_ends", ["0", f"MAX(0,{x},{y})"], [0, top]))
    series = (
        Series(ends.name, ends.name, "", theme.MUTED, "dash", size=1),
        Series(x.name, y.name, "", theme.PREDICTION.strong, None, "circle", 7),
    )
    area = panel.page.area(panel.row, panel.column, _CHART_ROWS, panel.width)
    axes = Axis(words("report.probability_axis"), 0), Axis(words("report.share_axis"), 0)
    panel.page.sheet.charts.append(Chart(area, "", *axes, series))
