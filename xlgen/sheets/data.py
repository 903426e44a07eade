"""The Data sheet: the editable samples, the checks on them, and their standardised form."""

import numpy as np

from xlgen import rules
from xlgen.sheets import theme
from xlgen.sheets.book import Book
from xlgen.sheets.page import Calc, Entry, Fixed
from xlgen.xlsx.description import Area
from xlgen.xlsx.resolve import quote

_WATCHED_ROWS_BELOW = 1000
_FAULTS = ("not_number", "not_binary", "outside", "no_formulas")


def describe(book: Book) -> None:
    table, data, words = book.per_sample, book.data, book.words
    page, rows = table.page, book.samples.count
    page.open(across=max(book.inputs + 2, 12))
    table.group(words("data.samples"))
    n = Calc("data_n", "ROW()-ROW(above)", np.arange(1, rows + 1))
    table.add("n", words("term.sample"), theme.PLAIN, n, theme.WHOLE)
    page.sheet.spans["data_above"] = page.area(table.body - 1, 1)
    inputs = Entry("data_x", data.x, rules.NUMBER)
    x = table.add(data.columns, book.numbered("x{j}"), theme.SAMPLE, inputs, theme.INPUT)
    target = Entry("data_t", data.t, rules.TARGET)
    coding = words("data.target" if data.positive == "1" else "data.coded", positive=data.positive)
    t = table.add(data.target, coding, theme.SAMPLE, target, theme.INPUT)
    page.flag_invalid(x, rules.NUMBER)
    page.flag_invalid(t, rules.TARGET)
    page.sheet.spans["data_names"] = page.area(table.row, x.column, 1, book.inputs + 1)
    # It starts at the equations, so that a row inserted at either end of the table falls inside.
    page.sheet.spans["data_zone"] = page.area(
        table.row + 1, x.column, 1 + table.lead + rows + _WATCHED_ROWS_BELOW, book.inputs + 1
    )
    page.sheet.frozen = (table.row + 1, 1)
    scaled = _standardise(book) if book.standardises else x
    page.sheet.spans["model_x"] = scaled if book.plan.scale else x


def _standardise(book: Book) -> Area:
    table, words, scaling = book.per_sample, book.words, book.samples.scaling
    page, spans = table.page, table.page.sheet.spans
    table.group(words("data.standardised" if book.plan.scale else "data.standardised_for_fit"))
    labels_column, first = table.column, None
    if "fit" in book.plan.sheets:
        ones = Calc("data_one", "1", np.ones(book.samples.count))
        first = table.add("x0", words("term.intercept"), theme.PLAIN, ones, theme.WHOLE)
    else:
        table.gap()
    page.set_widths(labels_column, 76)
    scaled = table.add(
        book.data.columns,
        book.numbered(words.texts["data.scaled_equation"]),
        theme.SAMPLE,
        Calc("data_scaled", "([x]-[mean(1)])/[spread(1)]", book.samples.standardised),
    )
    if first:
        spans["design"] = first.through(scaled)
    column, deviation = "[x(:,j)]", "([x(:,j)]-[mean])"
    spread = f"SQRT(SUMPRODUCT({deviation}*{deviation})/ROWS(data_t))"
    style = theme.PLAIN.number()._replace(italic=True)
    top = table.body - table.lead
    page.put(top, labels_column, [words("data.mean"), words("data.spread")], theme.LABEL)
    page.put(top, scaled.column, Calc("data_mean", f"AVERAGE({column})", [scaling.mean]), style)
    formula = f"IF(MAX({column})-MIN({column})=0,1,{spread})"
    page.put(top + 1, scaled.column, Calc("data_spread", formula, [scaling.spread]), style)
    return scaled


def checks(book: Book) -> list[tuple[str, Calc | Fixed]]:
    """Cells that find bad data. Every result depends on `sample_count`, which fails with them."""
    words, width = book.words, book.inputs
    filled = "COUNT(n)+COUNT(scaled)" if book.standardises else "COUNT(n)"
    filled_width = width + 1 if book.standardises else 1
    tests = (
        f"COUNT(x)<ROWS(x)*{width}",
        "OR(COUNT(t)<ROWS(t),COUNTIF(t,0)+COUNTIF(t,1)<ROWS(t))",
        f"COUNTA(zone)>(ROWS(t)+1)*{width + 1}",
        f"{filled}<ROWS(t)*{filled_width}",
    )
    fault = "".join(f"IF({test},{i}," for i, test in enumerate(tests, 1)) + "0" + ")" * len(tests)
    messages = ",".join(quote(words(f"data.{key}")) for key in _FAULTS)
    count = Calc("sample_count", "IF(data_fault=0,ROWS(data_t),NA())", book.samples.count)
    return [
        (words("checks.data_fault"), Calc("data_fault", fault, 0)),
        (words("checks.data_problem"), Calc("data_problem", f'CHOOSE(fault+1,"",{messages})', "")),
        (words("checks.sample_count"), count),
    ]
