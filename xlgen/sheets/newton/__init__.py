"""The Newton sheet: the workings behind the fit, from left to right.

Nothing here depends on eta or the start weights, so changing those recomputes no fit.
"""

import numpy as np

from xlgen import inputs
from xlgen.engine import newton, rank
from xlgen.engine.newton import FAR
from xlgen.layout import theme
from xlgen.layout.page import FIRST_ROW, Calc, Fixed
from xlgen.layout.table import Table
from xlgen.parts import fitted, formulas, passes, phrases
from xlgen.parts.book import Book, Tab
from xlgen.parts.passes import DESIGN
from xlgen.sheets.newton import iterations
from xlgen.sheets.newton.matrices import IDENTITY, Workings, outer, scaled_inverse
from xlgen.study.fitting import LEAST_LEAN, LEAST_MOVE, NEARLY_AS_HIGH, SCREENED_ROWS, State, Status


def describe(book: Book) -> None:
    page = book.page("newton")
    book.open("newton", across=12)
    page.sheet.frozen, page.sheet.prints = (FIRST_ROW + 2, 0), False
    sheet = Workings(book, Table(page, FIRST_ROW + 1, lead=1))
    _choose_terms(book, sheet)
    _set_decided_rows_aside(book, sheet)
    iterations.describe(book, sheet)
    _outcome(book, sheet)
    _find_unbounded_terms(book, sheet)
    _judge(book, sheet)
    _covariance(book, sheet)


def _products(weights: object) -> str:
    return f"MMULT(TRANSPOSE({DESIGN}*{weights}),{DESIGN})"


def _choose_terms(book: Book, sheet: Workings) -> None:
    fit, rows, samples, d = book.study.fit, book.rows, book.samples, book.inputs
    penalty = book.checked(inputs.PENALTY)
    sheet.group("before")
    sheet.add("term", phrases.column("newton_terms", fitted.terms(book)), theme.PLAIN.word)
    sheet.matrix("identity", Fixed(IDENTITY, np.eye(d + 1)), theme.WHOLE)
    one_class = f"OR({rows.positives}=0,{rows.positives}={rows.count})"
    precheck = (
        f"IF(ISERROR({rows.count}+{penalty}),{Status.BAD_INPUT},IF({rows.count}=0,{Status.NO_DATA},"
        f"IF({one_class},{Status.ONE_CLASS},{Status.OK})))"
    )
    sheet.add("code", Calc.of(fit.precheck, precheck), theme.WHOLE)
    varies = ["1", *formulas.each_input(d, f"[{samples.varies}(1,#)]")]
    sheet.add("varies", Calc.of(fit.varies, varies), theme.WHOLE)
    sheet.matrix("products", Calc.array(fit.products, _products(rows.training.count)))
    sheet.rank(fit.rank, fit.products, fit.varies)
    active = f"IF({penalty}>0,[{fit.varies}],[{fit.rank.kept}])"
    sheet.add("active", Calc.of(fit.active, active), theme.WHOLE)
    weight = f"{penalty}*[{samples.spread}(1,#)]^2*[{fit.active}]"
    sheet.add("penalty", Calc.of(fit.penalties, ["0", *formulas.each_input(d, weight)]))


def _set_decided_rows_aside(book: Book, sheet: Workings) -> None:
    fit, rows, samples, words = book.study.fit, book.rows, book.samples, book.words
    (count, ones), x = rows.training, f"[{samples.centred}(:,k)]"
    wanted = (
        f"IF({fit.precheck}>0,0,IF({book.checked(inputs.PENALTY)}>0,0,[{fit.active}({{}})]*{{}}))"
    )
    sums = f"MMULT(TRANSPOSE({ones}),{samples.centred})"
    lean = f"TRANSPOSE(({sums}-{rows.positives}*{samples.offset})/{samples.spread})"

    def extremes(run: str) -> tuple[str, str]:
        own, every, some = (
            f"[{each}({run},{j})]" for each, j in ((samples.centred, "k"), (count, 1), (ones, 1))
        )
        signed = f"[{fit.way}]*{own}"
        return f"MAX(IF({every}-{some},{signed},-{FAR:G}))", f"MIN(IF({some},{signed},{FAR:G}))"

    # The classes nearly always overlap within the first rows, and then the rest need not be read.
    early_top, early_bottom = extremes(f"1:{min(SCREENED_ROWS, book.plan.room)}")
    tested = [
        wanted.format(j + 2, f"IF(SIGN({early_bottom}-{early_top})<0,0,1)")
        for j in range(book.inputs)
    ]
    top, bottom = (f"IF([{fit.tested}]=1,{each},0)" for each in extremes(":"))
    decides = f"IF([{fit.tested}]=1,IF(SIGN([{fit.bottom}]-[{fit.top}])<0,0,[{fit.way}]),0)"
    decided = f"IF([{fit.sign}]=0,0,SUM({count}*ABS(SIGN({x}-[{fit.cut}]))))"
    sheet.group("decides")
    sheet.add("term", phrases.column("decides_terms", book.terms), theme.PLAIN.word)
    sheet.add("lean", Calc.array(fit.lean, lean))
    sheet.add("way", Calc.of(fit.way, f"IF([{fit.lean}]<-{LEAST_LEAN:G},-1,1)"), theme.WHOLE)
    sheet.add("tested", Calc.of(fit.tested, tested, array_rows=1), theme.WHOLE)
    sheet.add("top", Calc.of(fit.top, top, array_rows=1))
    sheet.add("bottom", Calc.of(fit.bottom, bottom, array_rows=1))
    sheet.add("sign", Calc.of(fit.sign, decides), theme.WHOLE)
    sheet.add("cut", Calc.of(fit.cut, f"[{fit.way}]*[{fit.top}]"))
    sheet.add("decided", Calc.of(fit.decided, decided, array_rows=1), theme.WHOLE)

    table = book.tables["rows"]
    side = fitted.side(book, f"{samples.centred}-TRANSPOSE({fit.cut})")
    sides = f"IF(SUM({fit.decided})>0,{side}*{rows.complete},{rows.complete}*0)"
    table.group(words("rows.at_fit"))
    table.add(words("newton.side"), "", theme.PLAIN, Calc.array(fit.side, sides), theme.WHOLE)
    for key, live, every in zip(("count", "ones"), fit.live, rows.training, strict=True):
        undecided = Calc.array(live, f"{every}*(1-ABS({fit.side}))")
        table.add(words(f"rows.{key}"), words("newton.live"), theme.SAMPLE, undecided, theme.WHOLE)


def _outcome(book: Book, sheet: Workings) -> None:
    fit, rows, words, last = book.study.fit, book.rows, book.words, newton.ITERATIONS
    done = fit.iterations
    outcome = (
        f"IF({fit.precheck}>0,{fit.precheck},IF([{done.best}({last})]<{fit.floor},"
        f"{Status.SEPARATED},{Status.NOT_CONVERGED}*[{done.goes_on}({last})]))"
    )
    testable = f"IF({fit.exists}=1,IF({book.checked(inputs.PENALTY)}=0,1,0),0)"
    end = f"({len(done.base.values) - book.inputs}:{len(done.base.values)})"
    sheet.group("after", lead=1)
    sheet.add("code", Calc.of(fit.outcome, outcome), theme.WHOLE)
    sheet.add("exists", Calc.of(fit.exists, f"IF({fit.outcome}=0,1,0)"), theme.WHOLE)
    sheet.add("testable", Calc.of(fit.testable, testable), theme.WHOLE)
    sheet.add("beta", Calc.array(fit.beta, f"[{done.base}{end}]+[{done.step}{end}]"), theme.FINE)
    z = f"MMULT({DESIGN},{fit.beta})*(1-ABS({fit.side}))+{newton.DECIDED_Z}*{fit.side}"
    table = book.tables["rows"]
    every_z = Calc.array(fit.z, f"IF({fit.exists}=1,{z},{rows.complete}*0)")
    table.add("z", "β0 + Σ x·β", theme.PREDICTION, every_z)
    errors = Calc.array(fit.errors, passes.row_errors(fit.z, rows.training))
    table.add(words("term.error"), "", theme.ERROR, errors)


def _find_unbounded_terms(book: Book, sheet: Workings) -> None:
    fit, count = book.study.fit, book.rows.training.count
    bound, is_open = fit.bound, f"({fit.errors}/{fit.last_gain}>{newton.SETTLED})"
    settled = f"IF({fit.testable}=1,SUM({count}*(1-{is_open})),0)"
    products = f"IF({fit.settled}>0,{_products(f'({count}*{is_open})')},{fit.products})"
    explained = f"MMULT({bound.inverse}*{bound.kept},{bound.scaled})"
    flat = f"({IDENTITY}-{explained})*TRANSPOSE({fit.rank.kept}-{bound.kept})"
    origin = ["1", *formulas.each_input(book.inputs, f"-[{book.samples.centre}(1,#)]")]
    sheet.group("bounded")
    sheet.add("settled", Calc.array(fit.settled, settled), theme.WHOLE)
    sheet.matrix("open_products", Calc.array(fit.open_products, products))
    sheet.rank(bound, fit.open_products, fit.rank.kept)
    sheet.matrix("flat_raw", Calc.array(fit.flat_raw, flat))
    cleaned = f"{fit.flat_raw}*(ABS({fit.flat_raw})>{rank.LEAST_PART:G})"
    sheet.matrix("flat", Calc.array(fit.flat, cleaned))
    sheet.add("origin", Calc.of(fit.origin, origin))

    size, drift, (live, ones) = book.inputs + 1, fit.drift, fit.live
    blend = Fixed("newton_blend", np.sqrt(np.arange(2, size + 2)))
    step = (
        f"[{fit.iterations.step}({(newton.ITERATIONS - 1) * size + 1}:{newton.ITERATIONS * size})]"
    )
    moved = f"ABS(MMULT({DESIGN},{drift}))-{rank.LEAST_PART:G}*MMULT(ABS({DESIGN}),ABS({drift}))"
    stays = f"SIGN(2*{ones}-{live})*MMULT({DESIGN},{step})<={LEAST_MOVE}"
    unproven = f"IF(SUMSQ({fit.flat})>0,SUM(SIGN({live})*(SIGN({moved})>0)*({stays})),0)"
    sheet.add("blend", blend)
    sheet.add("drift", Calc.array(drift, f"{bound.unit}*MMULT({fit.flat},{blend})"))
    sheet.add("unproven", Calc.array(fit.unproven, unproven), theme.WHOLE)


def _judge(book: Book, sheet: Workings) -> None:
    fit, rows, switches = book.study.fit, book.rows, book.checked(inputs.USE_INPUT)

    def first_of(tests: dict[State, str]) -> str:
        nested = "".join(f"IF({test},{state}," for state, test in tests.items())
        return f"{nested}{State.ESTIMATED}{')' * len(tests)}"

    no_fit = {State.NO_FIT: f"{fit.exists}=0"}
    doubt, adrift = f"{fit.unproven}>0", f"NOT({fitted.estimable(book, fit.origin)})"
    states = [
        first_of({**no_fit, State.UNDETERMINED: f"AND({adrift},{doubt})", State.UNBOUNDED: adrift})
    ]
    adrift = f"SUMSQ([{fit.flat}(k,:)])>0"
    for j, term in enumerate(rows.terms, 1):
        tests = {
            State.OFF: f"IFERROR([{switches}({term.feature + 1})]=0,FALSE)",
            State.EMPTY: f"IFERROR([{rows.term_on}(1,{j})]=0,FALSE)",
            **no_fit,
            State.CONSTANT: f"[{fit.varies}]=0",
            State.REDUNDANT: f"[{fit.active}]=0",
            State.UNDETERMINED: f"AND({adrift},{doubt},[{fit.sign}({j})]=0)",
            State.UNBOUNDED: adrift,
        }
        states.append(first_of(tests))
    lacking = "+".join(f"COUNTIF({fit.states},{state})" for state in State if state > State.NO_FIT)
    sheet.group("verdict")
    sheet.add("state", Calc.of(fit.states, states, array_rows=1), theme.WHOLE)
    for key, result, formula in (
        ("lacking", fit.lacking, lacking),
        ("unbounded", fit.unbounded, f"SUMPRODUCT(({fit.states}>{State.REDUNDANT})*1)"),
        ("code", fit.code, f"IF({fit.outcome}>0,{fit.outcome},MIN({fit.lacking},1))"),
        ("degrees", fit.degrees, f"SUM({fit.active})-1"),
    ):
        sheet.add(key, Calc.of(result, formula), theme.WHOLE)
    perfect = f"OR({fit.code}={Status.ONE_CLASS},{fit.code}={Status.SEPARATED})"
    lowest = f'IF({perfect},0,IF({fit.testable}=1,SUM({fit.errors})/{rows.count},""))'
    sheet.add("lowest", Calc.of(fit.lowest_error, lowest, otherwise=""))
    scaled, inverse, kept = fit.rank.scaled, fit.rank.inverse, fit.rank.kept
    inflation = [
        f"[{kept}({j})]*[{inverse}({j},{j})]*(1-[{scaled}(1,{j})]^2)"
        for j in range(2, book.inputs + 2)
    ]
    sheet.add("vif", Calc.of(fit.inflation, inflation))
    sheet.add("j", Fixed("newton_j", np.arange(1, book.inputs + 1)), theme.WHOLE)
    for key, result, among, share in (
        ("most_inflated", fit.most_inflated, fit.inflation, NEARLY_AS_HIGH),
        ("decider", fit.decider, fit.decided, 1),
    ):
        last = Calc.array(result, f"MAX(({among}>={share}*MAX({among}))*newton_j)")
        sheet.add(key, last, theme.WHOLE)


def _covariance(book: Book, sheet: Workings) -> None:
    fit = book.study.fit
    matrix, unit = fit.information, fit.final_unit
    weights = f"({fit.live.count}*(1-TANH({fit.z}/2)^2)/4)"
    information = f"IF({fit.testable}=1,{_products(weights)},{IDENTITY}*0)"
    diagonal = f"[{matrix}(k,k)]"
    units = f"IF({fit.testable}=1,[{fit.bound.kept}]/SQRT(1-SIGN({diagonal})+{diagonal}),0)"
    inverse = scaled_inverse(matrix, unit, f"(1-SIGN({unit})+{newton.FINAL_RIDGE:G})")
    sheet.group("covariance")
    sheet.matrix("information", Calc.array(matrix, information))
    sheet.add("unit", Calc.of(unit, units))
    sheet.matrix("inverse", Calc.array(fit.covariance, outer(inverse, unit)), theme.FINE)


TAB = Tab(
    describe,
    needs=lambda _: ("rows",),
    cells=lambda plan: (newton.ITERATIONS + 14) * (plan.inputs + 8) ** 2 + 10 * plan.room,
    choosable=False,
    place=7,
)
