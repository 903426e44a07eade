"""The Concepts sheet: odds, the logit, the logistic function and the logistic distribution."""

from xlgen.book import Book
from xlgen.layout import theme
from xlgen.layout.page import FIRST_ROW, Entry, Named
from xlgen.layout.series import layered
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import Tab
from xlgen.workings import concepts
from xlgen.workings.concepts import Distribution, LogisticFunction, Odds, Quantile, Topic
from xlgen.xlsx.description import Axis, Chart, Series

_PANELS, _PANEL_PIXELS, _GAP_PIXELS = 4, (76, 62, 76, 62), 10
_WIDTH = len(_PANEL_PIXELS)
_HEADING_ROW = FIRST_ROW + 1
_CELLS_ROW = _HEADING_ROW + 2
_CHART_ROW, _CHART_ROWS = _CELLS_ROW + 3, 13


class _Panel:
    """From the top: a heading, an equation, some labelled cells, a chart and a small table."""

    def __init__(self, book: Book, topic: Topic, position: int) -> None:
        self._book, self._page, self._topic = book, book.pages["concepts"], topic
        self._left = left = 1 + position * (_WIDTH + 1)
        self._page.set_widths(left, *_PANEL_PIXELS, _GAP_PIXELS)
        self._page.put(_HEADING_ROW, left, self.word("heading"), theme.SECTION, _WIDTH)
        equation = self.word("equation")
        self._page.put(_HEADING_ROW + 1, left, equation, theme.PREDICTION.equation, _WIDTH)

    def word(self, key: str) -> str:
        return self._book.words(f"concepts.{self._topic.key}_{key}")

    def cells(self, *halves: dict[str, str]) -> None:
        """For the left half and the right one: the label of each cell, by its key."""
        page = self._page
        for column, labels in zip((self._left, self._left + 2), halves, strict=True):
            page.put(_CELLS_ROW, column, list(labels.values()), theme.LABEL._replace(align="right"))
            for row, key in enumerate(labels, _CELLS_ROW):
                if isinstance(content := self._topic.cells[key], Entry):
                    page.enter(row, column + 1, content)
                else:
                    page.put(row, column + 1, content, theme.PREDICTION.number())

    def table(self, *headings: str) -> None:
        top, columns = _CHART_ROW + _CHART_ROWS, self._topic.table.values()
        for i, (heading, content) in enumerate(zip(headings, columns, strict=True)):
            role, shown = (theme.PREDICTION, theme.DECIMALS) if i else (theme.SAMPLE, "0.00")
            self._page.put(top, self._left + i, heading, role.heading)
            self._page.put(top + 1, self._left + i, content, role.number(shown))

    def curve(self, key: str, label: str = "", color: str = theme.PREDICTION.strong) -> Series:
        curves = self._topic.curves
        return Series(curves["argument"].name, curves[key].name, label, color)

    def chart(self, across: Axis, up: Axis, curves: list[Series], x: Named, y: Named) -> None:
        point = Series(x.name, y.name, "", theme.ERROR.strong, None, "diamond", 9)
        area = self._page.area(_CHART_ROW, self._left, _CHART_ROWS, _WIDTH)
        self._page.sheet.charts.append(Chart(area, "", across, up, layered(*curves, point)))


def describe(book: Book) -> None:
    page, across = book.page("concepts", theme.PREDICTION), _PANELS * (_WIDTH + 1) - 1
    open_page(book, "concepts", across)
    usual = dict.fromkeys(range(FIRST_ROW, _CHART_ROW + _CHART_ROWS), theme.ROW_PIXELS)
    page.sheet.heights |= usual | {FIRST_ROW: 26 if book.inputs == 1 else 4, _HEADING_ROW + 1: 42}
    for panel in (_odds, _function, _distribution, _quantile):
        panel(book)
    if book.inputs == 1:
        style = theme.LABEL._replace(bold=True, size=12, color=theme.PREDICTION.strong)
        page.put(FIRST_ROW, 1, book.ask(concepts.fitted_sentence), style, across)
    page.sheet.one_page = True


def _probability_axis(book: Book) -> Axis:
    return Axis(book.words("concepts.odds_axis"), 0, 1, 0.25)


def _odds(book: Book) -> None:
    topic = book.ask(Odds)
    panel = _Panel(book, topic, 0)
    odds, logit = panel.word("odds"), panel.word("logit")
    panel.cells(
        {"p": "p", "from_p": odds, "logit_from_p": logit},
        {"logit": logit, "from_logit": odds, "p_from_logit": "p"},
    )
    point = topic.cells["p"], topic.cells["logit_from_p"]
    panel.chart(_probability_axis(book), Axis(logit), [panel.curve("logit")], *point)
    panel.table("p", odds, logit)


def _function(book: Book) -> None:
    topic = book.ask(LogisticFunction)
    panel = _Panel(book, topic, 1)
    panel.cells({key: panel.word(key) for key in ("l", "rate", "x0")}, {"x": "x", "value": "f(x)"})
    panel.chart(Axis("x"), Axis("f(x)"), [panel.curve("f")], topic.cells["x"], topic.cells["value"])
    panel.table("x", "f(x)")


def _distribution(book: Book) -> None:
    topic = book.ask(Distribution)
    panel = _Panel(book, topic, 2)
    panel.cells(
        {key: panel.word(key) for key in ("mu", "s")},
        {"a": "a", "b": "b", "between": "P(a < X ≤ b)"},
    )
    curves = [
        panel.curve("cdf", panel.word("cdf")),
        panel.curve("density", panel.word("density"), theme.CHANGE.strong),
    ]
    panel.chart(Axis("x"), Axis("F(x), f(x)", 0, 1, 0.25), curves, topic.ends, topic.ends_cdf)
    panel.table("x", "F(x)", "f(x)")


def _quantile(book: Book) -> None:
    topic = book.ask(Quantile)
    panel = _Panel(book, topic, 3)
    panel.cells(
        {"p": "p", "value": "Q(p)", "back": "F(Q(p))"},
        {key: panel.word(key) for key in ("median", "deviation")},
    )
    point = topic.cells["p"], topic.cells["value"]
    panel.chart(_probability_axis(book), Axis("Q(p)"), [panel.curve("q")], *point)
    panel.table("p", "Q(p)")


TAB = Tab(describe, needs=lambda plan: ("sgd", *["fit"] * (plan.inputs == 1)))
