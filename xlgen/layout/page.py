"""The tools with which a sheet module declares its cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypedDict, Unpack
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import ArrayLike

from xlgen.layout import theme
from xlgen.results import Result, Witness
from xlgen.rules import Interval, Rule
from xlgen.xlsx.description import Area, Block, Cells, Highlight, Sheet, Style

# Rows 1 and 2 of every sheet hold its title and its banner.
BANNER_ROW, FIRST_ROW = 2, 3
ROW_PIXELS = 20
_TINY_OR_HUGE = "IF(ISNUMBER(@),OR(AND(@<>0,ABS(@)<0.0005),ABS(@)>=1000000),FALSE)"


@dataclass(eq=False, repr=False)
class Named:
    """Some cells and their values. In a formula template it stands for their name."""

    name: str
    values: Any

    def __str__(self) -> str:
        return self.name

    @property
    def number(self) -> float:
        return float(self.values)


class Fixed(Named):
    """Constants."""


class Recorded(Fixed):
    """Constants that the engine worked out at the build."""


@dataclass(eq=False, repr=False)
class Entry(Named):
    """Cells for the user to type in."""

    rule: Rule | None = None
    message: str = ""


class Details(TypedDict, total=False):
    """What a `Calc` may say beyond its name, formula and values."""

    # The size of the terms behind each value. Rounding is in proportion to it, and so is the
    # tolerance of `verify`.
    magnitude: ArrayLike
    # Array formulas: one for the whole block, for each row, column or cell, or for each band of
    # so many rows.
    array: Literal["whole", "rows", "columns", "cells"] | int
    # Whether a list of templates has one for each column, and not for each row.
    by_column: bool
    # What the cells show where the values are NaN: one text, or one for each cell.
    otherwise: str | Cells | None
    # For formulas among rows that users insert and delete: the name of the cell above them.
    under: str


class Calc(Named):
    """Formula cells: a template, or a list of templates, and the engine's values for them."""

    def __init__(
        self, name: str, formula: str | Sequence[str], values: Any, **details: Unpack[Details]
    ) -> None:
        super().__init__(name, values)
        self.formula = formula if isinstance(formula, str) else tuple(formula)
        # What the cells are checked against. `values` is what later results stand on.
        self.expected = values
        self.details = details

    @classmethod
    def of(cls, result: Result, formula: str | Sequence[str], **details: Unpack[Details]) -> "Calc":
        """The formulas for a result that had to be worked out first, as in a recurrence."""
        details["magnitude"] = result.magnitude
        calc = cls(result.name, formula, result.values, **details)
        calc.expected = result.expected
        return calc

    @classmethod
    def witnessed(
        cls,
        witness: Witness,
        name: str,
        formula: str | Sequence[str],
        values: ArrayLike,
        **details: Unpack[Details],
    ) -> "Calc":
        result = witness.result(name, values, details.get("magnitude", 1.0))
        return cls.of(result, formula, **details)

    @property
    def magnitude(self) -> ArrayLike:
        return self.details.get("magnitude", 1.0)

    def copy(self, name: str) -> "Calc":
        """Plain references that show these cells on another sheet."""
        formula = f"[{self}]" if np.size(self.values) > 1 else self.name
        return Calc(name, formula, self.values, otherwise=self.details.get("otherwise"))

    def block(self, area: Area, values: Cells, style: Style) -> Block:
        array = self.details.get("array", 0)
        whole = len(values) if array in ("whole", "columns") else 1
        return Block(
            area,
            values,
            style,
            self.name,
            self.formula,
            by_column=self.details.get("by_column", False),
            array_rows=array if isinstance(array, int) else whole,
            array_columns=array in ("columns", "cells"),
            magnitude=_like(self.magnitude, values),
            otherwise=_like(self.details.get("otherwise"), values),
            under=self.details.get("under", ""),
        )


class Phrase(NamedTuple):
    """A text that a formula works out: that formula, and what it gives now."""

    formula: str
    text: str

    def named(self, name: str) -> Calc:
        return Calc(name, self.formula, self.text)


# A bare text, or a list of texts, is a label.
Content = Named | str | list[str]


class Page:
    def __init__(self, title: str, role: theme.Role, tall_script: bool = False) -> None:
        self.sheet = Sheet(title, role.strong)
        self._tall_script = tall_script

    def area(self, row: int, column: int, height: int = 1, width: int = 1) -> Area:
        return Area(self.sheet.title, row, column, height, width)

    def set_widths(self, first_column: int, *pixels: int) -> None:
        self.sheet.widths.update(enumerate(pixels, first_column))

    def put(
        self,
        row: int,
        column: int,
        content: Content,
        style: Style = theme.TEXT,
        across: int = 1,
        down: int = 1,
    ) -> Area:
        """Place content. A single column of it may be merged `across`, a single cell `down`."""
        if not isinstance(content, Named):
            content = Fixed("", content)
        values = as_cells(content.expected if isinstance(content, Calc) else content.values)
        area = self.area(row, column, *values.shape)
        if self._tall_script and isinstance(values[0, 0], str):
            # Japanese fonts stand taller, and would not sit level with the numbers beside them.
            style = style._replace(size=style.size - 1)
        if isinstance(content, Calc):
            block = content.block(area, values, style)
        else:
            block = Block(area, values, style, content.name, computed=isinstance(content, Recorded))
        if isinstance(content, Entry):
            block.rule, block.rule_message = content.rule, content.message
        self.sheet.blocks.append(block)
        if across > 1 or down > 1:
            self._merge(area, style, across, down)
        return area

    def enter(self, row: int, column: int, entry: Entry, style: Style = theme.INPUT) -> Area:
        """Place an input. Pasting bypasses validation, so a bad number also turns its cell red."""
        area = self.put(row, column, entry, style)
        if isinstance(entry.rule, Interval):
            self.highlight(area, f"NOT({admitted('@', entry.rule)})", theme.ALERT)
        return area

    def _merge(self, area: Area, style: Style, across: int, down: int) -> None:
        rows = range(area.row, area.last_row + 1)
        self.sheet.merges += [self.area(row, area.column, down, across) for row in rows]
        if style.border:
            # Excel draws a merged cell's border from the cells that it covers.
            beside = self.area(area.row, area.column + 1, area.height + down - 1, across - 1)
            beneath = self.area(area.row + 1, area.column, down - 1, 1)
            for covered in (beside, beneath):
                if covered.height and covered.width:
                    blanks = np.full((covered.height, covered.width), None)
                    self.sheet.blocks.append(Block(covered, blanks, style))

    def name(self, name: str, first: Area, last: Area | None = None) -> str:
        """Name an area that is not one block."""
        self.sheet.spans[name] = first.through(last or first)
        return name

    def print_on_one_page(self, rows: int) -> None:
        """The paper stands upright if that many rows are taller than the sheet is wide.

        Their heights are fixed too. LibreOffice would grow those that hold Japanese, and a chart
        would then be out of line with them.
        """
        self.sheet.heights = dict.fromkeys(range(1, rows + 1), ROW_PIXELS) | self.sheet.heights
        height = sum(self.sheet.heights.values())
        self.sheet.one_page, self.sheet.portrait = True, height > sum(self.sheet.widths.values())

    def highlight(self, area: Area, condition: str, style: Style) -> None:
        self.sheet.highlights.append(Highlight(area, condition, style))

    def allow_exponents(self, area: Area) -> None:
        """A number that fixed decimals would show as 0, or could not hold, gets an exponent."""
        self.highlight(area, _TINY_OR_HUGE, Style(number_format=theme.SCIENTIFIC))


def as_cells(values: Any) -> Cells:
    """Values as a two-dimensional array. A flat sequence runs down a column."""
    if isinstance(values, str):
        return np.array([[values]], dtype=object)
    if not isinstance(values, np.ndarray):
        values = np.array(values, dtype=object)
        if not any(issubclass(kind, str | None) for kind in set(map(type, values.flat))):
            values = values.astype(float)
        else:
            # Among texts, a NumPy scalar would not be recognised as a number.
            values.flat = [v.item() if isinstance(v, np.generic) else v for v in values.flat]
    if values.dtype.kind not in "fiO":
        values = values.astype(object if values.dtype.kind == "U" else float)
    cells: Cells = values if values.ndim == 2 else values.reshape(-1, 1)
    return cells


def _like(detail: Any, values: Cells) -> Any:
    """A flat array runs down a column, as the values beside it do."""
    return np.reshape(detail, (-1, 1)) if np.ndim(detail) == 1 and values.shape[1] == 1 else detail


def admitted(cell: str, rule: Interval) -> str:
    """A formula that is true if the cell obeys the rule."""
    whole = f",{cell}=INT({cell})" if rule.whole else ""
    return (
        f"IF(ISNUMBER({cell}),AND({cell}>={rule.low:.15G},{cell}<={rule.high:.15G}{whole}),FALSE)"
    )


def text_pixels(text: str) -> int:
    """About how wide a text is in bold 11-point Calibri, with padding."""
    return 14 + sum(15 if east_asian_width(letter) in "WF" else 7 for letter in text)


def width_for(texts: Sequence[str], least: int, most: int = 220) -> int:
    return min(max([least, *map(text_pixels, texts)]), most)


def stretched(widths: Sequence[int], total: int) -> list[int]:
    """Widths grown in proportion to fill a total. They never shrink."""
    return [max(width, width * total // sum(widths)) for width in widths]
