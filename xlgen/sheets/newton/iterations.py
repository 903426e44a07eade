"""Newton's iterations: a row of progress for each, and a band of rows with its vectors."""

import numpy as np

from xlgen import inputs
from xlgen.engine import newton
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed
from xlgen.parts import passes
from xlgen.parts.book import Book
from xlgen.parts.passes import DESIGN
from xlgen.results import Result
from xlgen.sheets.newton.matrices import IDENTITY, Workings, outer, scaled_inverse
from xlgen.study.iterations import NO_ERROR_YET


def describe(book: Book, sheet: Workings) -> None:
    _progress(book, sheet)
    _bands(book, sheet)


def _progress(book: Book, sheet: Workings) -> None:
    fit, done = book.study.fit, book.study.fit.iterations
    beta, going, best = f"[{done.beta}]", f"[{done.goes_on}(k-1)]=1", f"[{done.best}(k-1)]"
    z = f"MMULT({DESIGN},{beta})"
    total = passes.total_errors(book, z, fit.live, passes.largest_z(book, beta))
    kept, change = f"[{done.keeps}(k-1)]=1", f"[{done.change}]"
    measured = f"SUM({total})+SUM({fit.penalties}*{beta}*{beta})/2"
    error = f"IF({going},IF({kept},{best},{measured}),0)"
    accepted = f"IF({going},IF([{done.error}]<={best}+{newton.SLACK:G}*(1+{best}),1,0),0)"
    exact = f"IF({kept},{change}/{newton.LAST_MOVE:G}<1,TRUE)"
    finished = f"OR(AND([{done.gain}]/{fit.last_gain}<1,{exact}),[{done.best}]<{fit.floor})"
    near = f"IF({kept},[{done.change}(k-1)]/{newton.SHRINKING},{newton.NEAR})"
    keeps = f"IF(AND([{done.goes_on}]=1,[{done.accepted}]=1,{change}<{near}),1,0)"
    unexplained = f"1-[{done.gain}]/MAX(SUM({fit.live.count}),1)"
    stretch = f"IF([newton_i]=1,1/MAX({unexplained},{newton.LEAST_UNEXPLAINED}),1)"
    largest = f"[{done.stretch}]*{passes.largest_z(book, f'[{done.step}]')}"
    goes_on = f"IF({going},IF(AND([{done.accepted}]=1,{finished}),0,1),0)"
    starts = Calc("newton_starts", f"IF({fit.precheck}=0,1,0)", not fit.precheck.number)
    floor = f"IF({book.checked(inputs.PENALTY)}>0,0,{newton.SEPARATED_ERROR})"
    last_gain = f"{newton.LAST_GAIN:G}*MAX(1,{book.rows.count}/1000)"
    sheet.group("progress")
    sheet.add("last_gain", Calc.of(fit.last_gain, last_gain), theme.SCIENTIFIC)
    sheet.add("floor", Calc.of(fit.floor, floor))
    sheet.add(
        "i", Fixed("newton_i", np.arange(1, newton.ITERATIONS + 1)), theme.WHOLE, Fixed("", 0)
    )
    sheet.add("error", Calc.of(done.error, error, array_rows=1), theme.FINE)
    sheet.add("accepted", Calc.of(done.accepted, accepted), theme.WHOLE)
    lowest = Calc.of(done.best, f"IF([{done.accepted}]=1,[{done.error}],{best})")
    sheet.add("best", lowest, theme.AS_TYPED, Fixed("", NO_ERROR_YET))
    gain = Calc.of(done.gain, f"SUMPRODUCT([{done.score}],[{done.step}])")
    sheet.add("gain", gain, theme.SCIENTIFIC)
    sheet.add("stretch", Calc.of(done.stretch, stretch), start=Fixed("", 1))
    sheet.add("change", Calc.of(done.change, largest, array_rows=1), theme.SCIENTIFIC, Fixed("", 0))
    sheet.add("goes_on", Calc.of(done.goes_on, goes_on), theme.WHOLE, starts)
    sheet.add("keeps", Calc.of(done.keeps, keeps), theme.WHOLE, Fixed("", 0))


def _bands(book: Book, sheet: Workings) -> None:
    fit, done, size = book.study.fit, book.study.fit.iterations, book.inputs + 1
    (count, ones), active, beta = fit.live, fit.active, f"[{done.beta}]"
    z, zeros = f"MMULT({DESIGN},{beta})", f"[{IDENTITY}(:,1)]*0"

    def banded(result: Result, formula: str, otherwise: str = "") -> Calc:
        template = f"IF([{done.accepted}]=1,{formula},{otherwise})" if otherwise else formula
        return Calc.of(result, template, array_rows=size)

    pull = f"TRANSPOSE(MMULT(TRANSPOSE({ones}-{count}*{passes.sigmoids(z)}),{DESIGN}))"
    # At the start every row has the same y, so the products serve and the data are not read.
    at_start = f"{fit.products}*(1-TANH([{fit.start}(1)]/2)^2)/4"
    anywhere = f"MMULT(TRANSPOSE({DESIGN}*({count}*(1-TANH({z}/2)^2)/4)),{DESIGN})"
    curvature = f"IF(AND([newton_i]=1,SUM({fit.decided})=0),{at_start},{anywhere})"
    fresh = f"{outer(curvature, active)}+{IDENTITY}*(1-{active}+{fit.penalties})"
    information = f"IF([{done.keeps}(k-1)]=1,[{done.information}(k-1,:)],{fresh})"
    matrix, unit = f"[{done.information}(k,:)]", f"[{done.unit}]"
    diagonal = f"MMULT({matrix}*{IDENTITY},{zeros}+1)"
    inverse = scaled_inverse(matrix, unit, f"{newton.RIDGE:G}")
    shorter = f"MAX({newton.RETREAT},[{done.error}]/(1+[{done.best}]))"
    retreat = f"[{done.step}(k-1)]/IF([{done.goes_on}(k-1)]=1,{shorter},1)"
    start = [f"LN((SUM({ones})+0.5)/(SUM({count})-SUM({ones})+0.5))", *["0"] * book.inputs]

    sheet.group("iterations", lead=size)
    band = Fixed("newton_band", np.repeat(np.arange(1, newton.ITERATIONS + 1), size))
    first = sheet.add("i", band, theme.WHOLE, Fixed("", [0] * size))
    trial = f"[{done.base}(k-1)]+[{done.stretch}(k-1)]*[{done.step}(k-1)]"
    sheet.add("trial", banded(done.beta, trial), theme.FINE)
    base = banded(done.base, beta, f"[{done.base}(k-1)]")
    sheet.add("base", base, theme.FINE, Calc.of(fit.start, start))
    score = banded(done.score, f"{active}*({pull}-{fit.penalties}*{beta})", zeros)
    sheet.add("score", score, theme.FINE)
    sheet.matrix("information", banded(done.information, information, f"{IDENTITY}*0"))
    sheet.add("unit", banded(done.unit, f"1/SQRT(1-SIGN({diagonal})+{diagonal})", zeros))
    step = banded(done.step, f"{unit}*MMULT({inverse},{unit}*[{done.score}])", retreat)
    last = sheet.add("step", step, theme.FINE, Fixed("", [0] * size))
    white = theme.TEXT._replace(fill="FFFFFF")
    sheet.table.page.highlight(first.through(last), f"MOD([{band}],2)=0", white)
