"""The tools with which a sheet module declares its cells."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import ArrayLike

from xlgen.rules import Choice, Rule, Text
from xlgen.sheets import theme
from xlgen.words import Words
from xlgen.xlsx.description import Area, Block, Cells, Highlight, Sheet, Style
from xlgen.xlsx.resolve import quote

# Rows 1 and 2 of every sheet hold its title and its banner.
FIRST_ROW = 3


class Calc(NamedTuple):
    """Named formula cells: their template, or one per row, and the engine's values for them."""

    name: str
    formula: str | Sequence[str]
    values: Any
    array_rows: int = 0
    scale: ArrayLike = 1.0


class Entry(NamedTuple):
    """Named cells for the user to type in."""

    name: str
    values: Any
    rule: Rule


class Fixed(NamedTuple):
    """Named constants."""

    name: str
    values: Any


# A bare text, or a list of texts, is a label.
Content = Calc | Entry | Fixed | str | list[str]
# A label, and the value to its right.
Line = tuple[str, Content, Style]


class Page:
    def __init__(self, key: str, words: Words, role: theme.Role = theme.PLAIN) -> None:
        self.key, self.words = key, words
        self.sheet = Sheet(words(f"{key}.tab"), role.strong)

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
        if isinstance(content, str | list):
            content = Fixed("", content)
        values = as_cells(content.values)
        area = self.area(row, column, *values.shape)
        if self.words.lang == "ja" and isinstance(values[0, 0], str):
            # Japanese fonts stand taller, and would not sit level with the numbers beside them.
            style = style._replace(size=style.size - 1)
        details: dict[str, Any] = {}
        if isinstance(content, Calc):
            formula = content.formula
            details = {
                "formula": formula if isinstance(formula, str) else tuple(formula),
                "array_rows": content.array_rows,
                "scale": content.scale,
            }
        elif isinstance(content, Entry):
            message = self.words("rule.enter", rule=self.words.rule(content.rule))
            details = {"rule": content.rule, "rule_message": message}
        self.sheet.blocks.append(Block(area, values, style, content.name, **details))
        if across > 1 or down > 1:
            self._merge(area, style, across, down)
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

    def open(self, across: int, title: str = "", subtitle: str = "") -> None:
        """The title, and a line that turns into a red message when an input is bad."""
        self.put(1, 1, title or self.words(f"{self.key}.title"), theme.TITLE, across)
        subtitle = subtitle or self.words(f"{self.key}.subtitle")
        banner = Calc(f"{self.key}_banner", f'IF(alert="",{quote(subtitle)},alert)', subtitle)
        area = self.put(2, 1, banner, theme.NOTE._replace(fit="shrink"), across)
        self.highlight(area, 'alert<>""', theme.ALERT)
        self.sheet.heights[1] = 28

    def section(self, row: int, column: int, across: int, text: Content) -> None:
        self.put(row, column, text, theme.SECTION, across)

    def lines(self, row: int, column: int, across: int, *items: Line) -> list[Area]:
        """A list of labels, each `across` columns wide, with a value to the right of each."""
        self.put(row, column, [label for label, _, _ in items], theme.LABEL, across)
        return [
            self.put(at, column + across, content, style)
            for at, (_, content, style) in enumerate(items, row)
        ]

    def highlight(self, area: Area, condition: str, style: Style) -> None:
        self.sheet.highlights.append(Highlight(area, condition, style))

    def flag_invalid(self, area: Area, rule: Rule) -> None:
        """Pasting bypasses validation, so a bad value also turns its cell red."""
        self.highlight(area, f"NOT({admitted('@', rule)})", theme.ALERT)


def as_cells(values: Any) -> Cells:
    """Values as a two-dimensional array. A flat sequence runs down a column."""
    if not isinstance(values, np.ndarray):
        values = np.array(values, dtype=object)
        if not any(value is None or isinstance(value, str) for value in values.flat):
            values = values.astype(float)
        else:
            # Among texts, a NumPy scalar would not be recognised as a number.
            values.flat = [v.item() if isinstance(v, np.generic) else v for v in values.flat]
    cells: Cells = values if values.dtype.kind in "fiO" else values.astype(float)
    return cells if cells.ndim == 2 else cells.reshape(-1, 1)


def admitted(cell: str, rule: Rule) -> str:
    """A formula that is true if the cell obeys the rule."""
    if isinstance(rule, Choice):
        return f"OR({','.join(f'{cell}={quote(option)}' for option in rule.options)})"
    if isinstance(rule, Text):
        return f"LEN({cell})<={rule.longest}"
    whole = f",{cell}=INT({cell})" if rule.whole else ""
    return (
        f"IF(ISNUMBER({cell}),AND({cell}>={rule.low:.15G},{cell}<={rule.high:.15G}{whole}),FALSE)"
    )


def text_pixels(text: str) -> int:
    """About how wide a text is in bold 11-point Calibri, with padding."""
    return 14 + sum(15 if east_asian_width(letter) in "WF" else 7 for letter in text)


def fitted(texts: Sequence[str], least: int, most: int = 220) -> int:
    return min(max(least, *map(text_pixels, texts)), most)
