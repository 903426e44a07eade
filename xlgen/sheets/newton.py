"""The Newton sheet: the workings behind the Fit report.

Nothing here depends on eta or any other SGD setting, so changing those recomputes no fit.
"""

import numpy as np

from xlgen.engine import newton
from xlgen.engine.newton import Status
from xlgen.sheets import formulas, theme
from xlgen.sheets.book import Book
from xlgen.sheets.page import FIRST_ROW, Calc, Fixed, Page
from xlgen.sheets.table import Table
from xlgen.xlsx.description import Cells


def describe(book: Book) -> None:
    page = book.page("newton")
    page.open(across=12)
    table = Table(page, FIRST_ROW + 1)
    _progress(book, table)
    _iterations(book, page, table)
    _before(book, table)
    _after(book, table)
    page.sheet.frozen = (FIRST_ROW + 2, 0)


def terms(book: Book) -> list[str]:
    return [book.words("term.intercept"), *book.data.columns]


def _symbols(book: Book) -> list[str]:
    return ["x0", *book.numbered("x{j}")]


def _information(beta: str) -> str:
    """Σ y(1-y)·x·xᵀ, where y(1-y) is written with TANH so that it cannot overflow."""
    return f"MMULT(TRANSPOSE(design*((1-TANH(MMULT(design,{beta})/2)^2)/4)),design)"


def _inflation(matrix: str) -> str:
    """The diagonal of the guarded inverse, times N."""
    return f"MMULT(MINVERSE({matrix}+ridge*identity)*identity,index*0+sample_count)"


def _progress(book: Book, table: Table) -> None:
    words, fit = book.words, book.study.fit
    start, *rest = fit.iterations
    table.group(words("newton.progress"))
    table.lead, table.body = 1, table.body + 1
    counter = Fixed("newton_i", np.arange(1, len(rest) + 1))
    table.add("i", words("newton.iteration"), theme.PLAIN, counter, theme.WHOLE, Fixed("", 0))
    size = "IF([goes_on(k-1)]=1,SQRT(SUMSQ([step])),[size(k-1)])"
    sizes = Calc("newton_size", size, [each.step_size for each in rest])
    table.add(words("newton.size"), "|Δβ|", theme.CHANGE, sizes, theme.SCIENTIFIC, Fixed("", 0))
    margin = "IF([goes_on(k-1)]=1,MIN((2*data_t-1)*MMULT(design,[beta])),[margin(k-1)])"
    margins = Calc("newton_margin", margin, [each.margin for each in rest], array_rows=1)
    table.add(
        words("newton.margin"), "MIN((2t−1)·z)", theme.PREDICTION, margins, start=Fixed("", 0)
    )
    unfinished = f"[margin]<={newton.SEPARATING_MARGIN:G},[size]>{newton.FINISHED_STEP:G}"
    table.add(
        words("newton.goes_on"),
        words("newton.goes_on_note"),
        theme.PLAIN,
        Calc(
            "newton_goes_on",
            f"IF(AND([goes_on(k-1)]=1,{unfinished}),1,0)",
            [each.goes_on for each in rest],
        ),
        theme.WHOLE,
        start=Calc("newton_starts", f"IF(precheck={Status.OK},1,0)", start.goes_on),
    )


def _iterations(book: Book, page: Page, table: Table) -> None:
    """One band of rows per iteration, below a band that holds the start."""
    words, (start, *rest) = book.words, book.study.fit.iterations
    size = len(start.beta)
    table.group(words("newton.iterations"))
    table.body += size - 1
    counter = Fixed("newton_band", np.repeat(np.arange(1, len(rest) + 1), size))
    first = table.add(
        "i", words("newton.iteration"), theme.PLAIN, counter, theme.WHOLE, Fixed("", [0] * size)
    )
    labels = Fixed("", _symbols(book) * len(rest))
    table.add(
        words("fit.term"), "", theme.PLAIN, labels, theme.PLAIN.word, Fixed("", _symbols(book))
    )

    def stacked(name: str, formula: str, field: str, guarded: bool = True) -> Calc:
        values: Cells = np.concatenate([getattr(each, field) for each in rest])
        idle = "identity*0" if values.ndim == 2 else "index*0"
        template = f"IF([goes_on(k-1)]=1,{formula},{idle})" if guarded else formula
        return Calc(f"newton_{name}", template, values, array_rows=size)

    y = formulas.sigmoid_of_all("MMULT(design,[beta(k-1)])")
    score = stacked("score", f"TRANSPOSE(MMULT(TRANSPOSE(data_t-{y}),design))", "score")
    table.add(words("newton.score"), "g = Σ (t−y)·x", theme.CHANGE, score, theme.FINE)
    information = stacked("information", _information("[beta(k-1)]"), "information")
    table.add(_symbols(book), "H =\nΣ y(1−y)·x·xᵀ", theme.PREDICTION, information)
    step = stacked("step", "MMULT(MINVERSE([information(k,:)]+ridge*identity),[score])", "step")
    table.add("Δβ", "H⁻¹·g", theme.CHANGE, step, theme.FINE)
    beta = stacked("beta", "[beta(k-1)]+[step]", "beta", guarded=False)
    last = table.add("β", "β(i−1) + Δβ", theme.WEIGHT, beta, theme.FINE, Fixed("", start.beta))
    page.sheet.spans["newton_final"] = last._replace(row=last.last_row - size + 1, height=size)
    page.sheet.spans["newton_slopes"] = last._replace(row=last.last_row - size + 2, height=size - 1)
    page.highlight(
        first.through(last), "MOD([newton_band],2)=0", theme.TEXT._replace(fill="FFFFFF")
    )
    table.body -= size


def _before(book: Book, table: Table) -> None:
    words, fit, d = book.words, book.study.fit, book.inputs
    table.group(words("newton.before"))
    table.add(words("fit.term"), "", theme.PLAIN, Fixed("", terms(book)), theme.PLAIN.word)
    table.add("j", "", theme.PLAIN, Fixed("newton_index", np.arange(d + 1)), theme.WHOLE)
    column = "[data_x(:,{0})]".format
    flags = ["0", *(f"IF(MAX({column(j)})-MIN({column(j)})=0,1,0)" for j in range(1, d + 1))]
    constant = Calc("newton_constant", flags, np.append(0, fit.constant))
    table.add(words("newton.constant"), "MAX = MIN", theme.PLAIN, constant, theme.WHOLE)
    products = Calc("newton_products", "MMULT(TRANSPOSE(design),design)", fit.products, d + 1)
    table.add(_symbols(book), "Σ x·xᵀ", theme.PLAIN, products)
    inflation = Calc("newton_inflation_before", _inflation("products"), fit.inflation_before, d + 1)
    table.add("VIF", words("newton.inflation"), theme.PLAIN, inflation, theme.SCIENTIFIC)
    table.add(
        _symbols(book), "I", theme.PLAIN, Fixed("newton_identity", np.eye(d + 1)), theme.WHOLE
    )
    ridge = Calc(
        "newton_ridge", f"{newton.RIDGE:G}*sample_count", newton.RIDGE * book.samples.count, scale=0
    )
    table.add("ε", words("newton.ridge"), theme.PLAIN, ridge, theme.SCIENTIFIC)
    precheck = (
        f"IF(data_fault>0,{Status.BAD_DATA},IF(MAX(data_t)=MIN(data_t),{Status.ONE_CLASS},"
        f"IF(SUM(constant)>0,{Status.CONSTANT},"
        f"IF(MAX(inflation_before)>{newton.COLLINEAR_INFLATION:G},{Status.COLLINEAR},{Status.OK}))))"
    )
    code = Calc("newton_precheck", precheck, int(fit.status_before))
    table.add(words("newton.code"), words("newton.code_note"), theme.PLAIN, code, theme.WHOLE)


def _after(book: Book, table: Table) -> None:
    words, fit, size = book.words, book.study.fit, book.inputs + 1
    last = newton.ITERATIONS
    table.group(words("newton.after"))
    information = Calc("newton_final_information", _information("final"), fit.information, size)
    table.add(_symbols(book), "H", theme.PREDICTION, information)
    inflation = Calc(
        "newton_inflation_after", _inflation("final_information"), fit.inflation_after, size
    )
    table.add("N·H⁻¹", words("newton.diagonal"), theme.PLAIN, inflation, theme.SCIENTIFIC)
    flat = f"MAX(MAX(inflation_after),-MIN(inflation_after))>{newton.FLAT_INFLATION:G}"
    code = (
        f"IF(newton_precheck>0,newton_precheck,"
        f"IF([newton_margin({last})]>{newton.SEPARATING_MARGIN:G},{Status.SEPARATED},"
        f"IF(OR([newton_size({last})]>{newton.CONVERGED_STEP:G},"
        f"{flat.replace('inflation', 'newton_inflation')}),{Status.NOT_CONVERGED},{Status.OK})))"
    )
    table.add(
        words("newton.code"),
        words("newton.code_note"),
        theme.PLAIN,
        Calc("fit_code", code, int(fit.status)),
        theme.WHOLE,
    )
    spread = "ABS(inflation_after)"
    suspect = (
        f"IF(fit_code={Status.CONSTANT},MAX(constant*index),IF(fit_code={Status.COLLINEAR},"
        f"MAX((inflation_before>{newton.COLLINEAR_INFLATION:G}/{size})*index),"
        f"IF(fit_code={Status.NOT_CONVERGED},"
        f"MAX(({spread}>={newton.SUSPECT_SHARE}*MAX({spread}*(index>0)))*index),0)))"
    )
    named = Calc("newton_suspect", suspect, fit.suspect, array_rows=1)
    table.add("j", words("newton.suspect"), theme.PLAIN, named, theme.WHOLE)
    covariance = Calc(
        "newton_covariance",
        f"IF(fit_code={Status.OK},MINVERSE(final_information),identity*0)",
        fit.covariance if fit.ok else np.zeros((size, size)),
        array_rows=size,
    )
    table.add(_symbols(book), words("newton.covariance"), theme.WEIGHT, covariance, theme.FINE)
    zeros = ["1", *(f"-[data_mean(1,{j})]/[data_spread(1,{j})]" for j in range(1, size))]
    table.add(
        words("newton.origin"),
        words("newton.origin_note"),
        theme.PLAIN,
        Calc("newton_origin", zeros, fit.origin),
    )
