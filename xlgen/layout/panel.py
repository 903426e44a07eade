"""A panel that grows downwards, one heading or line at a time."""

from collections.abc import Iterable

from xlgen.layout import theme
from xlgen.layout.page import Content, Entry, Named, Page, as_cells
from xlgen.xlsx.description import Area, Style


class Panel:
    """`row` is always the first free row, so whatever follows can stack beneath it."""

    def __init__(self, page: Page, row: int, column: int, width: int) -> None:
        self.page, self.top, self.row, self.column, self.width = page, row, row, column, width

    def heading(self, text: Content) -> Area:
        return self.text(text, theme.SECTION)

    def text(self, text: Content, style: Style = theme.NOTE, pixels: int = 0) -> Area:
        """A text across the whole panel, in a row of the given height."""
        area = self.page.put(self.row, self.column, text, style, self.width)
        if pixels:
            self.page.sheet.heights[self.row] = pixels
        self.row += area.height
        return area._replace(width=self.width)

    def line(self, label: Content, *values: tuple[Content, Style]) -> Area:
        """A label, with one value in each of the last columns. Returns the values' cells."""
        across = self.width - len(values)
        self.page.put(self.row, self.column, label, theme.LABEL, across)
        return self._place(values, self.column + across)

    def columns(self, *columns: tuple[Content, theme.Role, Named, Style]) -> list[Area]:
        """A small table: for each column a heading, its role, the content and its style."""
        areas = []
        for at, (heading, role, content, style) in enumerate(columns, self.column):
            self.page.put(self.row, at, heading, role.heading)
            areas.append(self._put(self.row + 1, at, content, style))
        self.row += 1 + max(len(as_cells(content.values)) for _, _, content, _ in columns)
        return areas

    def gap(self, pixels: int = 0) -> None:
        if pixels:
            self.page.sheet.heights[self.row] = pixels
        self.row += 1

    def _place(self, values: Iterable[tuple[Content, Style]], column: int) -> Area:
        areas = [self._put(self.row, at, *value) for at, value in enumerate(values, column)]
        self.row += max(area.height for area in areas)
        return areas[0].through(areas[-1])

    def _put(self, row: int, column: int, content: Content, style: Style) -> Area:
        if isinstance(content, Entry):
            return self.page.enter(row, column, content, style)
        return self.page.put(row, column, content, style)


def below(*panels: Panel) -> int:
    """The first row that is free beneath some panels."""
    return max(panel.row for panel in panels)
