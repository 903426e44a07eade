"""The design matrix on Rows, and what is measured on its columns, which stands on Plots."""

from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed
from xlgen.layout.table import Table
from xlgen.parts import formulas, passes, phrases
from xlgen.parts.book import Book
from xlgen.results import Result
from xlgen.study.rows import Kind
from xlgen.study.samples import LEAST_RANGE


def describe(book: Book, table: Table) -> None:
    words, rows, samples = book.words, book.rows, book.samples
    kind, filled = f"[{rows.kind}]", f"IF(COUNT([{rows.x}(k,:)])={book.inputs},1,0)"
    complete = f"IF({kind}={Kind.LABELLED},1,IF({kind}={Kind.EMPTY},0,{filled}))"
    centred = f"IFERROR([{rows.x}]-[{samples.centre}],0)"
    table.group(words("rows.design"))
    table.page.name(
        passes.DESIGN,
        table.add(
            "x0",
            words("rows.complete"),
            theme.SAMPLE,
            Calc.of(rows.complete, complete),
            theme.WHOLE,
        ),
        table.add(
            book.numbered("x{j}"),
            words("rows.centred"),
            theme.SAMPLE,
            Calc.each_column(samples.centred, centred),
        ),
    )
    _measures(book)


def _measures(book: Book) -> None:
    """A row for each measure, and a column for each model column."""
    table, words, rows, s, d = (
        book.tables["plots"],
        book.words,
        book.rows,
        book.samples,
        book.inputs,
    )
    page, count, divisor = table.page, rows.training.count, rows.divisor
    raw, column = f"[{rows.x}(:,j)]", f"[{s.centred}(:,j)]"
    mean = f"MMULT(TRANSPOSE({count}),{{}})/{divisor}".format
    variance = mean(f"({s.centred}-{s.offset})^2")
    if not rows.counted:
        # With every row counted once, the median lies within one standard deviation of the mean,
        # so this subtraction loses no digits. It reads only the column that was edited.
        variance = f"IF(rows_idle=0,{s.squares}/{divisor}-{s.offset}^2,{variance})"

    def extreme(result: Result, of_all: Result, function: str) -> Calc:
        # Picking out the training samples is slow, and needless while no other row holds a number.
        picked = f"{function}(IF({count},{column}))"
        return Calc.each_cell(result, f"IF(rows_idle=0,[{of_all}],{picked})")

    def with_bias(result: Result, first: str, template: str) -> Calc:
        return Calc.of(result, [first, *formulas.each_input(d, template)], by_column=True)

    scale = book.plan.scale
    switches = [f"[{rows.on}({term.feature + 1})]" for term in rows.terms]
    lines = {
        "on": Calc.of(rows.term_on, switches, by_column=True),
        "centre": Calc.of(s.centre, f"IFERROR(MEDIAN({raw}),0)"),
        # A gap counts as the median here, which lies between the two.
        "least": Calc.of(s.least, f"MIN({column})"),
        "most": Calc.of(s.most, f"MAX({column})"),
        "low": extreme(s.low, s.least, "MIN"),
        "high": extreme(s.high, s.most, "MAX"),
        "varies": Calc.of(s.varies, f"IF(([{s.high}]-[{s.low}])/{LEAST_RANGE:G}>1,1,0)"),
        "offset": Calc.array(s.offset, mean(s.centred)),
        "mean": Calc.of(s.mean, f"[{s.centre}]+[{s.offset}]"),
        "squares": Calc.of(s.squares, f"SUMSQ({column})"),
        "spread": Calc.array(s.spread, f"SQRT({variance})*{s.varies}+ABS({s.varies}-1)"),
        "gain": with_bias(s.gain, "1", f"1/[{s.spread}(1,#)]" if scale else "1"),
        "shift": with_bias(
            s.shift, "0", f"-[{s.offset}(1,#)]/[{s.spread}(1,#)]" if scale else f"[{s.centre}(1,#)]"
        ),
        "reach": with_bias(s.reach, "1", f"MAX([{s.high}(1,#)],-[{s.low}(1,#)])"),
        "extent": with_bias(s.extent, "1", f"MAX([{s.most}(1,#)],-[{s.least}(1,#)])"),
    }
    table.group(words("rows.measures"))
    labels = table.add(
        "", "", theme.PLAIN, Fixed("", [words(f"measure.{key}") for key in lines]), theme.PLAIN.word
    )
    names = phrases.row("measure_names", [book.say("term.intercept"), *book.terms])
    left = labels.column + 1
    page.put(table.row, left, Fixed("", [["x0", *book.numbered("x{j}")]]), theme.SAMPLE.heading)
    page.put(table.row + 1, left, names, theme.SAMPLE.equation)
    page.set_widths(left, *[90] * (d + 1))
    for row, content in enumerate(lines.values(), table.body):
        skipped = d + 1 - content.values.shape[1]
        page.put(row, left + skipped, content, theme.SAMPLE.number(theme.AS_TYPED))
    table.column += d + 1

    # The bias comes last among the weights, and its input first in the design.
    columns = [
        f"IF([k]={own},[{s.gain}(1,{own})],IF([k]=1,[{s.shift}(1,{own})],0))"
        for own in (*range(2, d + 2), 1)
    ]
    table.group(words("rows.mapping"))
    table.add(book.weight_symbols, "", theme.WEIGHT, Calc.of(s.mapping, columns, by_column=True))
