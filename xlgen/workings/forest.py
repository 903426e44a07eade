"""The points of the forest plot, which stands beside the rows of the regression table.

A chart's own log axis ends at powers of ten, and cannot follow a cell. So this plot draws its own:
x is the log odds ratio as a share of that at the last tick, and y counts rows down from 0.
"""

import numpy as np

from xlgen.book import Book
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Fixed, Phrase
from xlgen.workings import formulas
from xlgen.workings.lines import Line
from xlgen.workings.regression_table import RegressionTable

# The plot takes the first row of ticks that holds every interval, or else the last.
_TICKS = np.array(
    [
        [0.8, 0.9, 1, 1.1, 1.25],
        [0.5, 0.7, 1, 1.4, 2],
        [0.2, 0.5, 1, 2, 5],
        [0.1, 0.3, 1, 3, 10],
        [0.05, 0.2, 1, 5, 20],
        [0.01, 0.1, 1, 10, 100],
    ]
)
# The axis runs this far to each side, a little past its last ticks.
REACH = 1.1
# A point at this height lies above the chart, and is not drawn.
_OUT_OF_SIGHT = 1


class Forest:
    def __init__(self, book: Book) -> None:
        self._table, self._section = book.ask(RegressionTable), book.section("forest")
        self._choose_ticks()
        self._draw_intervals()
        self._draw_axis()

    def _choose_ticks(self) -> None:
        table, calc = self._table, self._section.calc
        sizes = calc(
            "forest_size",
            f"ABS([{table.log_ratio}])+[{table.margin}]",
            np.abs(table.log_ratio.values) + table.margin.values,
        )
        reaches = REACH * np.log(_TICKS[:-1, -1])
        too_short = "+".join(f"IF(MAX({sizes})>{reach:.6f},1,0)" for reach in reaches)
        scale = calc(
            "forest_scale", f"1+{too_short}", 1 + (sizes.values.max() > reaches.round(6)).sum()
        )
        choices = self._section.add(Fixed("forest_scales", _TICKS))
        self._ticks = calc(
            "forest_tick", f"INDEX({choices},{scale},[k])", _TICKS[int(scale.number) - 1]
        )
        self._unit = calc("forest_unit", f"LN(MAX({self._ticks}))", np.log(self._ticks.values[-1]))

    def _draw_intervals(self) -> None:
        table, calc, unit = self._table, self._section.calc, self._unit
        middle, row = f"0.5-[{table.row}]", 0.5 - table.row.values

        def across(name: str, sign: int) -> Calc:
            place = f"([{table.log_ratio}]{sign:+}*[{table.margin}])/{unit}"
            values = (table.log_ratio.values + sign * table.margin.values) / unit.number
            return calc(name, formulas.clamp(place, -REACH, REACH), np.clip(values, -REACH, REACH))

        def height(name: str, test: str, holds: np.ndarray) -> Calc:
            formula = f"IF({test},{middle},{_OUT_OF_SIGHT})"
            return calc(name, formula, np.where(holds, row, _OUT_OF_SIGHT))

        self.x = x = across("forest_x", 0)
        self.low, self.high = across("forest_low", -1), across("forest_high", 1)
        self.left = calc("forest_left", f"[{x}]-[{self.low}]", x.values - self.low.values)
        self.right = calc("forest_right", f"[{self.high}]-[{x}]", self.high.values - x.values)
        estimated = table.estimated
        self.y = height("forest_y", f"[{estimated}]=1", estimated.values == 1)
        kind = table.kind
        self.reference = height(
            "forest_reference",
            f"AND([{kind}]={Line.REFERENCE},MAX({estimated})=1)",
            (kind.values == Line.REFERENCE) & estimated.values.any(),
        )
        # An estimate beyond the axis has no square, and an interval that is cut has a mark there.
        self.square = height(
            "forest_square",
            f"AND([{estimated}]=1,ABS([{x}])<{REACH})",
            (estimated.values == 1) & (np.abs(x.values) < REACH),
        )
        self.cut_low = height(
            "forest_cut_low", f"[{self.low}]<=-{REACH}", self.low.values <= -REACH
        )
        self.cut_high = height(
            "forest_cut_high", f"[{self.high}]>={REACH}", self.high.values >= REACH
        )
        self.is_cut = calc(
            "forest_is_cut",
            f"IF(MIN({self.cut_low},{self.cut_high})<0,1,0)",
            min(self.cut_low.values.min(), self.cut_high.values.min()) < 0,
        )

    def _draw_axis(self) -> None:
        """It lies under the table's last row in use, with a grid line up from each tick."""
        table, section, ticks = self._table, self._section, self._ticks
        any_estimate, is_drawn = f"MAX({table.estimated})=1", table.estimated.values.any()
        foot = section.calc(
            "forest_foot",
            f"IF({any_estimate},-{table.length},{_OUT_OF_SIGHT})",
            -table.length.number if is_drawn else _OUT_OF_SIGHT,
        )
        self.foot = foot
        self.axis_x = section.add(Fixed("forest_axis_x", [-REACH, REACH]))
        self.axis_y = section.calc("forest_axis_y", str(foot), [foot.number] * 2)
        places = np.log(ticks.values) / self._unit.number
        # A row for each tick, with the two ends of its grid line.
        self.grid_x = section.calc(
            "forest_grid_x", f"LN([{ticks}])/{self._unit}", np.column_stack([places, places])
        )
        self.grid_y = section.calc(
            "forest_grid_y",
            [str(foot), f"MAX({foot},0)"],
            [[foot.number, max(foot.number, 0)]],
            by_column=True,
        )
        # Gnumeric would turn 0.01 into 0.00999..., unless it is told how many decimals to write.
        decimals = f"(ROUND([{ticks}],0)<>[{ticks}])+(ROUND([{ticks}],1)<>[{ticks}])"
        label = f"FIXED([{ticks}],{decimals})"
        labels = (
            phrases.when(any_estimate, is_drawn, Phrase(label, f"{tick:g}"))
            for tick in ticks.values
        )
        self.tick_labels = section.add(phrases.with_figures("forest_tick_label", *labels))
