"""The Report sheet: the rest of what a statistician asks of the fit."""

import numpy as np

from xlgen.book import Book
from xlgen.engine import inference, logistic
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc
from xlgen.layout.panel import Panel
from xlgen.sheets.panels import settings
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.report import calibration, thresholds
from xlgen.sheets.tab import Tab
from xlgen.workings import formulas, guards
from xlgen.workings.covariance import Covariance
from xlgen.workings.design import Design
from xlgen.workings.fit import Fit, State
from xlgen.workings.names import Names
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples
from xlgen.workings.sgd import Sgd
from xlgen.workings.terms import Terms

_WIDTHS = (156, 60, 72, 82, 8, 46, 62, 56, 64, 68, 8, 70, 70, 70, 68, 76, 88)
_TERMS, _CALIBRATION, _THRESHOLDS = (1, 4), (6, 5), (12, 6)
_NOTABLE_INFLATION = 10


def describe(book: Book) -> None:
    page = book.page("report", theme.WEIGHT)
    open_page(book, "report", len(_WIDTHS))
    page.set_widths(1, *_WIDTHS)
    calibration.describe(book, Panel(page, FIRST_ROW, *_CALIBRATION))
    thresholds.describe(book, Panel(page, FIRST_ROW, *_THRESHOLDS))
    panel = Panel(page, FIRST_ROW, *_TERMS)
    _whole_model(book, panel)
    _categories(book, panel)
    _terms(book, panel)
    page.sheet.one_page = True


def _whole_model(book: Book, panel: Panel) -> None:
    samples = book.ask(Samples)
    fit, count = book.ask(Fit), samples.count
    gain = f"(1-EXP(-MAX(2*({fit.loglik}-fit_null_loglik),0)/{count}))"
    formula = f"{gain}/(1-EXP(2*fit_null_loglik/{count}))"
    most = -np.expm1(2 * fit.summary.null_loglik / samples.divisor.number)
    content = guards.given(
        book, fit.exists, "fit_nagelkerke", formula, fit.summary.nagelkerke, 1 / most
    )
    panel.heading(book.words("fit.model"))
    panel.line(book.words("report.nagelkerke"), (content, theme.ERROR.number()))
    calibration.test(book, panel)


def _categories(book: Book, panel: Panel) -> None:
    """Wald's test that all of a category's estimated coefficients are 0."""
    fit, words, terms = book.ask(Fit), book.words, book.ask(Rows).terms
    categories = [i for i, field in enumerate(book.data.features) if field.levels]
    if not categories:
        return
    counts, tests, degrees, statistics = [], [], [], []
    for i in categories:
        own = [j for j, term in enumerate(terms, 1) if term.feature == i]
        run = f"{own[0] + 1}:{own[-1] + 1}"
        has = f"([{fit.states}({run})]={State.ESTIMATED})"
        b = f"([{fit.beta}({run})]*{has})"
        matrix = f"[{book.ask(Covariance).matrix}({run},{run})]*{has}*TRANSPOSE({has})"
        padding = f"[newton_identity({run},{run})]*(1-{has})"
        counts.append(f"SUMPRODUCT({has}*1)")
        tests.append(f"SUM(MMULT(MINVERSE({matrix}+{padding}),{b})*{b})")
        used = [j for j in own if fit.estimated[j] and fit.testable.number]
        covariance = book.ask(Covariance).matrix.values[np.ix_(used, used)]
        degrees.append(len(used))
        statistics.append(
            inference.wald(fit.beta.values[used], covariance) if used else (np.nan, 1)
        )
    df = book.result("category_df", np.where(fit.testable.number, degrees, np.nan))
    chi_square = book.result("category_chi_square", *np.transpose(statistics))
    tails = [
        inference.chi_square_tail(x, n) if n else np.nan
        for x, n in zip(chi_square.values, degrees, strict=True)
    ]
    p = book.result("category_p", tails, 1e3)
    some = f"IF({fit.testable}=1,[{df}]>0,FALSE)"
    names = phrases.column("category_name", [book.ask(Names).features[i] for i in categories])
    panel.heading(words("report.categories"))
    *_, area = panel.columns(
        (words("inputs.feature"), theme.WEIGHT, names, settings.ROW_LABEL),
        (
            words("report.df"),
            theme.PLAIN,
            guards.only_if(f"{fit.testable}=1", df, counts),
            theme.PLAIN.number(theme.WHOLE),
        ),
        (
            "χ²",
            theme.PLAIN,
            guards.only_if(some, chi_square, tests, array="rows"),
            theme.PLAIN.number("0.00"),
        ),
        (
            words("fit.p"),
            theme.PLAIN,
            guards.only_if(some, p, f"CHIDIST([{chi_square}],[{df}])"),
            theme.PLAIN.number(),
        ),
    )
    panel.page.allow_exponents(area)


def _terms(book: Book, panel: Panel) -> None:
    design = book.ask(Design)
    words, fit, d = book.words, book.ask(Fit), book.inputs
    (count, ones), has_fit = book.ask(Samples).training, f"{fit.exists}=1"
    residual = ones.values - count.values * logistic.sigmoid(fit.z.values)
    x = np.column_stack([design.matrix.values[:, 0], np.nan_to_num(book.ask(Rows).x.values)])
    sizes = count.values @ (np.abs(x) + np.abs(design.matrix.values))
    score = book.result("fit_score", np.where(fit.ok, residual @ x, np.nan), sizes)
    gaps = f"TRANSPOSE({ones}-{count}*{formulas.sigmoids(fit.z)})"
    centred = book.result("newton_centred_score", residual @ design.matrix.values * fit.ok, sizes)
    workings = f"IF({has_fit},TRANSPOSE(MMULT({gaps},{design.matrix})),{fit.beta}*0)"
    book.section("score").add(Calc.of(centred, workings, array="whole"))
    scores = [
        f"[{centred}]",
        *[f"[{centred}]+[{centred}(1)]*[{design.centre}(1,{j})]" for j in book.columns],
    ]

    vif = book.ask(Terms).inflation
    inflation = np.append(np.nan, np.where(fit.ok & (vif.values > 0), vif.values, np.nan))
    factors = [
        '""',
        *[f'IF([{vif}({j})]>0,[{vif}({j})],"")' for j in book.columns],
    ]
    trained = "final_original" if book.plan.scale else "final_weights"
    ended, blur = (np.roll(each, 1) for each in design.in_data_units(book.ask(Sgd).final))
    sgd = Calc(
        "fit_sgd", [f"[{trained}({j})]" for j in (d + 1, *range(1, d + 1))], ended, magnitude=blur
    )
    panel.heading(words("report.terms"))
    _, inflated, _, last = panel.columns(
        (
            words("fit.term"),
            theme.WEIGHT,
            phrases.column("report_terms", book.ask(Names).terms_with_intercept),
            settings.ROW_LABEL,
        ),
        (
            "VIF",
            theme.PLAIN,
            guards.only_if(has_fit, book.result("fit_vif", inflation), factors),
            theme.PLAIN.number("#,##0.00"),
        ),
        (
            words("report.score"),
            theme.CHANGE,
            guards.only_if(has_fit, score, scores),
            theme.CHANGE.number(theme.FINE),
        ),
        (words("report.sgd"), theme.PLAIN, sgd, theme.PLAIN.number(theme.FINE)),
    )
    panel.page.highlight(inflated, f"IF(ISNUMBER(@),@>{_NOTABLE_INFLATION},FALSE)", theme.CAUTION)
    panel.page.allow_exponents(last)


TAB = Tab(describe, needs=lambda _: ("fit",), choosable=False, place=0)
