"""What a sheet holds, with formulas still in symbols. Rows and columns count from 1."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from numpy.typing import ArrayLike, NDArray

from xlgen.addresses import column_letters
from xlgen.rules import Rule

LAST_ROW = 1_048_576

# Floats, where NaN stands for a block's `otherwise`; or objects: float, str, or None for nothing.
Cells = NDArray[Any]
Marker = Literal["circle", "triangle", "diamond", "square", "plus"]
Side = Literal["t", "b", "l", "r", "ctr"]


class Style(NamedTuple):
    color: str = "1F2933"
    fill: str = ""
    border: str = ""
    size: float = 11
    bold: bool = False
    italic: bool = False
    number_format: str = "General"
    align: Literal["left", "center", "right"] = "left"
    fit: Literal["overflow", "wrap", "shrink"] = "overflow"
    at_top: bool = False


class Area(NamedTuple):
    """A rectangle of cells on a titled sheet."""

    sheet: str
    row: int
    column: int
    height: int = 1
    width: int = 1

    @property
    def last_row(self) -> int:
        return self.row + self.height - 1

    @property
    def last_column(self) -> int:
        return self.column + self.width - 1

    @property
    def is_column(self) -> bool:
        return self.height == LAST_ROW

    def cell(self, down: int, across: int) -> "Area":
        return Area(self.sheet, self.row + down, self.column + across)

    def moved(self, across: int) -> "Area":
        return Area(self.sheet, self.row, self.column + across, self.height, self.width)

    def place(self) -> str:
        """For a message."""
        return f"{self.sheet}!{self.address()}"

    def address(self, fix_rows: bool = False, fix_columns: bool = False) -> str:
        _, row, column, height, width = self
        across, down = "$" * fix_columns, "$" * fix_rows
        left = across + column_letters(column)
        if height == width == 1:
            return f"{left}{down}{row}"
        right = across + column_letters(column + width - 1)
        if self.is_column:
            return f"{left}:{right}"
        return f"{left}{down}{row}:{right}{down}{row + height - 1}"

    def absolute(self) -> str:
        title = self.sheet.replace("'", "''")
        return f"'{title}'!{self.address(True, True)}"

    def overlaps(self, other: "Area") -> bool:
        rows = self.row <= other.last_row and other.row <= self.last_row
        columns = self.column <= other.last_column and other.column <= self.last_column
        return self.sheet == other.sheet and rows and columns

    def through(self, other: "Area") -> "Area":
        """The rectangle from this area's first cell to the other's last."""
        return self._replace(
            height=other.last_row - self.row + 1, width=other.last_column - self.column + 1
        )


@dataclass(eq=False, repr=False)
class Block:
    """A rectangle of constants, or of formulas together with the values to store for them."""

    area: Area
    values: Cells
    style: Style
    name: str = ""
    # One template for every cell, or one per row or column; `resolve` gives the syntax.
    formula: str | tuple[str, ...] = ""
    by_column: bool = False
    # If not 0, each band of this many rows, across the block, is one array formula.
    array_rows: int = 0
    # Whether each column of a band is an array formula of its own instead.
    array_columns: bool = False
    # The size of the terms behind each value, which bounds the rounding in a recalculation.
    magnitude: ArrayLike = 1.0
    # What NaN stands for: a text, or one per cell. By default #N/A, or nothing among constants.
    otherwise: str | Cells | None = None
    # For formulas among rows that users insert and delete: the name of the cell above them.
    # Each goes by its distance from there, and any may be missing.
    under: str = ""
    # Whether constants were worked out by the engine, and not given.
    computed: bool = False
    rule: Rule | None = None
    rule_message: str = ""

    @property
    def templates(self) -> tuple[str, ...]:
        return (self.formula,) if isinstance(self.formula, str) else self.formula

    def template(self, k: int, j: int) -> str:
        if isinstance(self.formula, str):
            return self.formula
        return self.formula[j if self.by_column else k]

    def stand_in(self, k: int, j: int) -> str | None:
        """What a NaN in one cell stands for."""
        if self.otherwise is None or isinstance(self.otherwise, str):
            return self.otherwise
        return str(self.otherwise[k, j])


class Highlight(NamedTuple):
    """A conditional format. Only the style's colours, border, boldness and number format apply."""

    area: Area
    condition: str
    style: Style


class Part(NamedTuple):
    """A named block, or one row, column or cell of it, counted from 0."""

    name: str
    row: int | None = None
    column: int | None = None


class Lettering(NamedTuple):
    """How a label that stands at a point is set."""

    color: str = "1F2933"
    size: int = 10
    bold: bool = False
    # On a white ground, for a label that lies on a line.
    boxed: bool = False
    # Turned to read upwards.
    turned: bool = False


class Series(NamedTuple):
    """Points from two named ranges. Without a label, it stays out of the legend."""

    x: str | Part
    y: str | Part
    label: str = ""
    color: str = "000000"
    line: Literal["solid", "dash", "sysDot"] | None = "solid"
    marker: Marker | None = None
    size: float = 2.25
    # A cell to take the label from instead, so that it follows the workbook.
    live_label: Part | None = None
    # If set, the label stands on this side of each point, and not in the legend.
    beside: Side | None = None
    lettering: Lettering = Lettering()
    # The names of how far a bar reaches from each point, to the left and to the right.
    bars: tuple[str, str] | None = None


class Axis(NamedTuple):
    title: str
    low: float | None = None
    high: float | None = None
    unit: float | None = None
    number_format: str = "General"
    logarithmic: bool = False
    numbered: bool = True
    gridlines: bool = True


class Chart(NamedTuple):
    area: Area
    title: str
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    # The pixels to the left, right, top and bottom of the plot, if not the usual ones.
    margins: tuple[int, int, int, int] | None = None
    # If true, the cells show through it, and it has no frame and no lines for its axes.
    transparent: bool = False


@dataclass(eq=False, repr=False)
class Sheet:
    title: str
    tab_color: str
    blocks: list[Block] = field(default_factory=list)
    # Defined names for areas that are not one block.
    spans: dict[str, Area] = field(default_factory=dict)
    # The names that only templates know. The file has their addresses instead.
    unnamed: list[str] = field(default_factory=list)
    merges: list[Area] = field(default_factory=list)
    highlights: list[Highlight] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    # In pixels; 0 hides the row or column.
    widths: dict[int, int] = field(default_factory=dict)
    heights: dict[int, int] = field(default_factory=dict)
    frozen: tuple[int, int] = (0, 0)
    # Where the cursor starts, if not on the first input.
    selected: Area | None = None
    one_page: bool = False
    portrait: bool = False
    # The last cell that prints, if not the sheet's own, and what the footer then says.
    last_printed: Area | None = None
    print_note: str = ""
    hidden: bool = False
    # What to say when someone types over a formula.
    formula_warning: str = ""
    # A table, headings included, that can be sorted and filtered.
    filtered: Area | None = None
    # Cells whose digits are meant as text, such as student numbers. Excel then flags none of them.
    digits_as_text: list[Area] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [*(block.name for block in self.blocks if block.name), *self.spans]
