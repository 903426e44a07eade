"""The Calculator sheet: the fit's prediction for one case. Nothing here changes the model."""

from xlgen.book import Book
from xlgen.inputs import THRESHOLD
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc, Content, Fixed
from xlgen.layout.panel import Panel
from xlgen.sheets.panels import settings
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import BEFORE, Tab
from xlgen.workings import case, classes
from xlgen.workings.case import Prediction
from xlgen.workings.case_inputs import CaseInputs, Hint
from xlgen.workings.names import Names
from xlgen.workings.odds_ratios import confidence_level
from xlgen.xlsx.description import Style

_WIDTHS = (200, 150, 96, 100, 170, 16, 196, 70, 28, 104)
_INPUTS, _RESULT = (1, 5), (7, 4)
_ROW_PIXELS = 24
# With more inputs than fit on a screen, the result is repeated in a row that does not scroll.
_INPUTS_ON_SCREEN = 18
# No case is certain, so a probability never reads as 0.0% or 100.0%.
_PERCENT = '[<0.001]"<0.1%";[>0.999]">99.9%";0.0%'
_CARD = Style(theme.PREDICTION.strong, theme.PREDICTION.light, align="center", fit="shrink")


def describe(book: Book) -> None:
    page = book.page("calculator", theme.PREDICTION)
    open_page(book, "calculator", len(_WIDTHS))
    page.set_widths(1, *_WIDTHS)
    inputs, result = Panel(page, FIRST_ROW + 1, *_INPUTS), Panel(page, FIRST_ROW + 1, *_RESULT)
    _inputs(book, inputs)
    _result(book, result)
    _details(book, result)
    end = max(inputs.row, result.row)
    page.sheet.heights |= {FIRST_ROW: 8, **dict.fromkeys(range(inputs.top, end), _ROW_PIXELS)}
    if book.plan.features > _INPUTS_ON_SCREEN:
        _keep_in_view(book)
    page.print_on_one_page(end)


def _inputs(book: Book, panel: Panel) -> None:
    words, page, rows, top = book.words, panel.page, book.ask(CaseInputs), panel.row + 1
    heading, muted = theme.WEIGHT.heading._replace(border=""), theme.NOTE._replace(fit="shrink")
    corner = Fixed("calculator_corner", words("calculator.input"))
    page.put(panel.row, 1, corner, heading._replace(align="left"))
    page.put(panel.row, 2, words("calculator.value"), heading)
    extremes = Fixed("", [[words("calculator.lowest"), words("calculator.highest")]])
    page.put(panel.row, 3, extremes, heading._replace(align="right"))
    page.put(panel.row, panel.width, "", heading)
    page.put(top, 1, rows.labels, theme.LABEL._replace(bold=True))
    entries = zip(book.data.features, book.ask(case.typed_case), strict=True)
    for row, (field, entry) in enumerate(entries, top):
        page.enter(row, 2, entry, settings.level_style(field)._replace(align="center"))
    page.put(top, 3, rows.lowest, muted._replace(align="right"))
    page.put(top, 4, rows.highest, muted._replace(align="right"))
    hints = page.put(top, 5, rows.hints, muted._replace(align="center"))
    hint = f"INDEX({rows.hints_from_heading},ROW()-ROW(calculator_corner)+1)"
    page.highlight(hints, f"{hint}>={Hint.OUTSIDE}", theme.CAUTION)
    cells = page.area(top, 2, hints.height)
    page.highlight(cells, f"{hint}={Hint.UNUSED}", theme.INVISIBLE)
    page.highlight(cells, f"{hint}={Hint.SWITCHED_OFF}", Style(theme.MUTED, theme.PLAIN.light))
    panel.row = hints.last_row + 1


def _heading(book: Book, name: str) -> Calc:
    return book.say("calculator.chance", target=book.ask(Names).outcome).named(name)


def _result(book: Book, panel: Panel) -> None:
    page, found, left = panel.page, book.ask(Prediction), panel.column
    panel.text(_heading(book, "calculator_heading"), theme.PREDICTION.heading._replace(size=13))
    large = _CARD._replace(size=48, bold=True, number_format=_PERCENT)
    page.put(panel.row, left, found.probability, large, panel.width, down=4)
    panel.row += 4

    tested, level = book.ask(case.Case).tested, confidence_level(book)
    label, dash = (
        phrases.with_figures(name, phrases.when(f"{tested}=1", tested.number, text))
        for name, text in (
            ("calculator_interval", book.say("calculator.interval", level=level)),
            ("calculator_to", book.say("calculator.to")),
        )
    )
    limit = _CARD._replace(size=14, bold=True, number_format=_PERCENT)
    cells: list[tuple[Content, Style]] = [
        (label, _CARD._replace(size=12, align="right")),
        (found.low, limit._replace(align="right")),
        (dash, _CARD._replace(size=12)),
        (found.high, limit._replace(align="left")),
    ]
    for column, (content, style) in enumerate(cells, left):
        page.put(panel.row, column, content, style)
    panel.gap()
    note = _CARD._replace(size=10, fit="wrap")
    area = page.put(panel.row, left, case.caution(book).named("case_heading"), note, panel.width, 2)
    page.highlight(area, '@<>""', theme.CAUTION)
    panel.row += 3


def _details(book: Book, panel: Panel) -> None:
    words, page, found = book.words, panel.page, book.ask(Prediction)
    threshold = phrases.short_percent(book.checked(THRESHOLD))
    at_threshold = book.say("calculator.predicted", threshold=threshold)
    known = book.ask(case.Case).known
    label = phrases.chosen(
        str(found.predicted), known.number and found.predicted.number, classes.labels(book)
    )
    verdict = phrases.when(f"{known}=1", known.number, label).named("calculator_class")
    lines: list[tuple[Content, Calc, str]] = [
        (words("calculator.base_rate"), found.base_rate, _PERCENT),
        (phrases.with_figures("calculator_threshold", at_threshold), verdict, theme.AS_TYPED),
        (words("calculator.class"), found.predicted, theme.WHOLE),
        (words("calculator.odds"), found.odds, theme.DECIMALS),
        (words("calculator.logit"), found.logit, theme.DECIMALS),
    ]
    style = theme.LABEL._replace(color=theme.MUTED)
    for text, content, shown in lines:
        page.put(panel.row, panel.column, text, style)
        number = style._replace(number_format=shown, align="right")
        area = page.put(panel.row, panel.column + 1, content, number, panel.width - 1)
        if shown == theme.DECIMALS:
            page.allow_exponents(area)
        panel.gap()


def _keep_in_view(book: Book) -> None:
    page, style = book.pages["calculator"], _CARD._replace(size=13, bold=True)
    page.put(FIRST_ROW, 1, _heading(book, "calculator_top_heading"), style._replace(align="left"))
    again = book.ask(Prediction).probability.copy("calculator_top_probability")
    page.put(FIRST_ROW, 2, again, style._replace(number_format=_PERCENT))
    page.sheet.heights[FIRST_ROW], page.sheet.frozen = _ROW_PIXELS, (FIRST_ROW, 0)


TAB = Tab(describe, needs=lambda _: ("fit",), cells=lambda plan: 30 * plan.inputs, place=BEFORE)
