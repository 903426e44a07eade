"""Whether the fit's probabilities come true: the training samples in tenths, and their test."""

import numpy as np

from xlgen.engine import classification, inference
from xlgen.engine.classification import BESIDE, FAR, LEAST_VARIANCE
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed
from xlgen.layout.panel import Panel
from xlgen.parts import fitted, passes, ranking
from xlgen.parts.book import Book
from xlgen.parts.learning_curve import OUT_OF_SIGHT
from xlgen.results import Result
from xlgen.study.assessment import GROUPS
from xlgen.xlsx.description import Axis, Chart, Series, Style

_CHART_ROWS = 13


def _groups(book: Book) -> Result:
    """The workings. Returns each group's part of the statistic."""
    table, words, fit, found = (
        book.tables["plots"],
        book.words,
        book.study.fit,
        book.study.assessment,
    )
    groups, (count, ones), key = found.groups, book.rows.training, found.key
    g = Fixed("group_number", np.arange(1, GROUPS + 1))
    place = f"INT(({book.rows.count}-1)*[{g}]/{GROUPS})+1"
    if book.rows.counted:
        short = f"({found.training.zeros_so_far}+{found.training.ones_so_far}<{place})"
        cut = f"MIN({ranking.LIMITS}+{2 * FAR**2}*{short})"
    else:
        cut = f"SMALL({key}+{2 * FAR}*(1-{count}),{place})+{BESIDE:G}"
    table.group(words("report.calibration"))
    table.add(words("report.group"), "", theme.PLAIN, g, theme.WHOLE)
    cuts = Calc.of(groups.cut, f"IF({fit.exists}=1,{cut},0)", array_rows=1)
    table.add(words("plots.limit"), "", theme.PLAIN, cuts)
    # The three totals share one pass. No key equals a cut, so each sign is 1 or -1.
    weights = f"{count}*{{1,0,0}}+{ones}*{{0,1,0}}+{count}*{passes.sigmoids(fit.z)}*{{0,0,1}}"
    signed = f"TRANSPOSE(MMULT(TRANSPOSE({weights}),SIGN(TRANSPOSE({cuts})-{key})+1))/2"
    so_far = Calc(
        "group_so_far",
        f"IF({fit.exists}=1,{signed},0)",
        np.column_stack([np.cumsum(each.expected) for each in groups[1:]]),
        scale=np.array([[each.scale for each in groups[1:]]]),
        array_rows=GROUPS,
    )
    headings = [words(f"report.{key}") for key in ("samples", "observed", "expected")]
    zeros = Fixed("", np.zeros((1, len(headings))))
    table.add(headings, words("plots.running"), theme.SAMPLE, so_far, start=zeros)
    for j, (heading, result) in enumerate(zip(headings, groups[1:], strict=True), 1):
        own = Calc.of(result, f"[{so_far}(k,{j})]-[{so_far}(k-1,{j})]")
        table.add(heading, "", theme.SAMPLE, own)
    n, seen, expected = (f"[{each}]" for each in groups[1:])
    variance = f"{expected}*(1-{expected}/MAX({n},1))"
    parts = classification.hosmer_lemeshow(*(each.values for each in groups[1:]))
    rest = np.maximum(groups.count.values - groups.expected.values, LEAST_VARIANCE)
    part = book.result("group_part", parts, 1 + parts * groups.count.values / rest * 1e-3)
    content = fitted.only_if(
        f"{variance}>{LEAST_VARIANCE:G}", part, f"({seen}-{expected})^2/({variance})"
    )
    table.add("χ²", "(O−E)²/V", theme.ERROR, content)
    return part


def test(book: Book, panel: Panel) -> None:
    """Hosmer and Lemeshow's. It needs three groups."""
    words, part, testable = book.words, book.part(_groups), book.study.fit.testable
    degrees = int(np.isfinite(part.values).sum()) - 2
    holds = bool(testable.number) and degrees > 0
    condition = f"AND({testable}=1,COUNT({part})>2)"
    statistic = book.result("fit_hosmer", np.nansum(part.values) if holds else np.nan)
    df = book.result("fit_hosmer_df", degrees if holds else np.nan)
    tail = inference.chi_square_tail(statistic.number, degrees) if holds else np.nan
    p = book.result("fit_hosmer_p", tail, 1e3)
    for key, result, formula, shown in (
        ("hosmer", statistic, f"SUM({part})", theme.DECIMALS),
        ("hosmer_df", df, f"COUNT({part})-2", theme.WHOLE),
        ("hosmer_p", p, f"CHIDIST({statistic},{df})", theme.DECIMALS),
    ):
        content = fitted.only_if(condition, result, formula)
        area = panel.line(words(f"report.{key}"), (content, theme.ERROR.number(shown)))
    panel.page.allow_exponents(area)


def describe(book: Book, panel: Panel) -> None:
    words, groups, table = book.words, book.study.assessment.groups, book.tables["plots"]
    book.part(_groups)
    n, sizes = groups.count, np.where(groups.count.values > 0, groups.count.values, np.nan)

    def column(
        key: str, formula: str, values: object, shown: str, role: theme.Role
    ) -> tuple[str, theme.Role, Calc, Style]:
        content = fitted.only_if(f"[{n}]>0", book.result(f"decile_{key}", values), formula)  # type: ignore[arg-type]
        return words(f"report.{key}"), role, content, role.number(shown)

    columns = [
        column("samples", f"[{n}]", sizes, theme.COUNT, theme.SAMPLE),
        column(
            "observed",
            f"[{groups.ones}]",
            groups.ones.values + 0 * sizes,
            theme.COUNT,
            theme.SAMPLE,
        ),
        column(
            "share",
            f"[{groups.ones}]/[{n}]",
            groups.ones.values / sizes,
            theme.DECIMALS,
            theme.SAMPLE,
        ),
        column(
            "probability",
            f"[{groups.expected}]/[{n}]",
            groups.expected.values / sizes,
            theme.DECIMALS,
            theme.PREDICTION,
        ),
    ]
    panel.heading(words("report.calibration"))
    numbers = Fixed("", np.arange(1, GROUPS + 1))
    panel.columns((words("report.group"), theme.PLAIN, numbers, theme.PLAIN.word), *columns)

    points = []
    for key, name, total in (
        ("probability", "predicted", groups.expected),
        ("share", "observed", groups.ones),
    ):
        values = np.nan_to_num(total.values / sizes, nan=OUT_OF_SIGHT)
        points.append(book.result(f"calibration_{name}", values))
        content = Calc.of(points[-1], f"IF([{n}]>0,[{total}]/[{n}],{OUT_OF_SIGHT})")
        table.add(words(f"report.{key}"), words("plots.empty_bin"), theme.PREDICTION, content)
    # The diagonal reaches only as far as the points, so that a rare event still fills the chart.
    top = max(0, *(each.values.max() for each in points))
    ends = Calc("calibration_ends", ["0", f"MAX(0,{points[0]},{points[1]})"], [0, top])
    table.add(words("plots.diagonal"), "", theme.PLAIN, ends)
    series = (
        Series(ends.name, ends.name, "", theme.MUTED, "dash", size=1),
        Series(points[0].name, points[1].name, "", theme.PREDICTION.strong, None, "circle", 7),
    )
    area = panel.page.area(panel.row, panel.column, _CHART_ROWS, panel.width)
    axes = Axis(words("report.probability_axis"), 0), Axis(words("report.share_axis"), 0)
    panel.page.sheet.charts.append(Chart(area, "", *axes, series))
