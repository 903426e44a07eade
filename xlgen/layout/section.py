"""A group of workings on a hidden sheet. Each is headed by its defined name."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar, Unpack

from numpy.typing import ArrayLike

from xlgen.layout import theme
from xlgen.layout.page import FIRST_ROW, Calc, Details, Fixed, Named, Page, as_cells, text_pixels
from xlgen.results import Witness
from xlgen.xlsx.description import Area

_Cells = TypeVar("_Cells", bound=Named)
_HEADING_ROW, _NOTE_ROW = FIRST_ROW + 1, FIRST_ROW + 2
_COLUMN_PIXELS, _GAP_PIXELS, _NOTE_ROW_PIXELS = 84, 14, 56
# These are merged across wide blocks, where a border would need a blank cell in every column.
_HEADING = theme.PLAIN.heading._replace(align="left", border="")
_NOTE = theme.PLAIN.equation._replace(align="left", border="")
_BODY = theme.PLAIN.number(theme.AS_TYPED)


class Section:
    """It grows to the right on a page of its own, so workings may ask for each other freely.

    `note` gives what there is to say about a name. `start_rows` stay free above the cells, for
    the values from which a recurrence starts.
    """

    def __init__(
        self, page: Page, title: str, witness: Witness, note: Callable[[str], str], start_rows: int
    ) -> None:
        self.page, self.width = page, 0
        self._witness, self._note, self._top = witness, note, _NOTE_ROW + 1 + start_rows
        self._areas: dict[str, Area] = {}
        page.put(FIRST_ROW, 1, title, theme.TEXT._replace(bold=True))

    def add(self, content: _Cells, start: Named | None = None) -> _Cells:
        page, column = self.page, self.width + 1
        if start:
            top = self._top - len(as_cells(start.values))
            page.put(top, column, start, _BODY._replace(italic=True))
        area = self._areas[content.name] = page.put(self._top, column, content, _BODY)
        page.put(_HEADING_ROW, column, content.name, _HEADING, area.width)
        page.put(_NOTE_ROW, column, self._note(content.name), _NOTE, area.width)
        pixels = max(_COLUMN_PIXELS, text_pixels(content.name) // area.width)
        page.set_widths(column, *[pixels] * area.width)
        self.width += area.width
        return content

    def calc(
        self,
        name: str,
        formula: str | Sequence[str],
        values: ArrayLike,
        start: ArrayLike | None = None,
        **details: Unpack[Details],
    ) -> Calc:
        """Add formula cells that later values stand on."""
        content = Calc.witnessed(self._witness, name, formula, values, **details)
        return self.add(content, None if start is None else Fixed("", start))

    def area(self, content: Named) -> Area:
        return self._areas[content.name]

    def span(self, name: str, first: Named, last: Named) -> str:
        """Name some neighbouring workings as one."""
        return self.page.name(name, self.area(first), self.area(last))

    def with_start(self, name: str, content: Named) -> str:
        """Name a working together with the start row above it."""
        area = self.area(content)
        return self.page.name(name, area._replace(row=area.row - 1), area)


def side_by_side(sections: Iterable[Section], page: Page) -> None:
    sheet, taken = page.sheet, 0
    sheet.heights[_NOTE_ROW] = _NOTE_ROW_PIXELS
    for section in sections:
        own = section.page.sheet
        for block in own.blocks:
            block.area = block.area.moved(taken)
        sheet.blocks += own.blocks
        sheet.spans |= {name: area.moved(taken) for name, area in own.spans.items()}
        sheet.merges += [area.moved(taken) for area in own.merges]
        page.set_widths(taken + 1, *own.widths.values(), _GAP_PIXELS)
        taken += section.width + 1
