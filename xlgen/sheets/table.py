"""A table that grows to the right, one group of columns at a time."""

import numpy as np

from xlgen.sheets import theme
from xlgen.sheets.page import Calc, Entry, Fixed, Page, as_cells, fitted
from xlgen.sheets.theme import Role
from xlgen.xlsx.description import Area, Style

_GAP_PIXELS = 14


class Table:
    """Headings in `row`, equations beneath them, `lead` rows for start values, then the body."""

    def __init__(self, page: Page, row: int, column: int = 1, lead: int = 0) -> None:
        self.page, self.row, self.column, self.lead = page, row, column, lead
        self.body = row + 2 + lead
        page.sheet.heights[row + 1] = 38

    def add(
        self,
        heading: str | list[str],
        equation: str | list[str],
        role: Role,
        content: Calc | Entry | Fixed,
        style: Style | str = theme.DECIMALS,
        start: Calc | Fixed | None = None,
    ) -> Area:
        """Append columns. `style` may be just a number format. `start` sits above the body."""
        page, values = self.page, as_cells(content.values)
        style = role.number(style) if isinstance(style, str) else style
        headings, equations = (
            [text] * values.shape[1] if isinstance(text, str) else text
            for text in (heading, equation)
        )
        page.put(self.row, self.column, Fixed("", [headings]), role.heading)
        page.put(self.row + 1, self.column, Fixed("", [equations]), role.equation)
        if start:
            height = len(as_cells(start.values))
            page.put(self.body - height, self.column, start, style._replace(italic=True))
        area = page.put(self.body, self.column, content._replace(values=values), style)
        for j, texts in enumerate(zip(headings, equations, strict=True)):
            sample = _widest_number(values[:, j], style.number_format)
            page.set_widths(self.column + j, fitted([texts[0], sample, *_lines(texts[1])], 48))
        self.column += values.shape[1]
        return area

    def name_from_start(self, name: str, first: Area, last: Area | None = None) -> None:
        """Name some columns together with the start row above them.

        Lookups use these names: ironcalc cannot INDEX a name that is a single cell.
        """
        self.page.sheet.spans[name] = first._replace(row=first.row - 1).through(last or first)

    def gap(self) -> None:
        self.page.set_widths(self.column, _GAP_PIXELS)
        self.column += 1

    def group(self, title: str) -> None:
        """Leave a gap, then name the columns that follow."""
        if self.column > 1:
            self.gap()
        self.page.put(self.row - 1, self.column, title, theme.TEXT._replace(bold=True))


def _lines(equation: str) -> list[str]:
    # Equations are set smaller and lighter than the width estimate assumes.
    return [line[: len(line) * 7 // 8 + 1] for line in equation.split("\n")]


def _widest_number(values: np.ndarray, number_format: str) -> str:
    if values.dtype == object:
        return "-0000.0000"
    largest = np.nanmax(np.abs(values), initial=0)
    decimals = "." + "0" * len(number_format.partition(".")[2])
    if number_format == theme.AS_TYPED:
        decimals = ".000" if (values[:1000] % 1).any() else "."
    return f"-{min(largest, 1e12):.0f}{decimals}"
