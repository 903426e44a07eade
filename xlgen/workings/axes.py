"""Axes whose range, numbers and titles follow the cells.

A chart's own axes are either fixed or chosen by the program. Excel then starts them at 0, which
squeezes heights of 140 to 195 into a fifth of the chart. So the chart has a fixed frame, formulas
place everything within it, and the numbers and titles are the labels of unseen points.
"""

from collections.abc import Sequence

import numpy as np

from xlgen.book import Book
from xlgen.engine import axes
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Named, Phrase
from xlgen.layout.section import Section
from xlgen.workings.design import Design

# The frame runs from -1 to 1 both ways. A chart leaves out a point that lies here.
OUTSIDE = -9
# An empty label would be replaced by the name that the program makes up for its series.
NO_LABEL = "\u00a0"
# An empty line, which lifts a label clear of what stands on the plot's top edge.
LIFT = "\n\u00a0"
# The frame is this much wider than the data. Round data then put no number just on its edge.
_MARGIN = 1.23
TICKS = 7
_UNITS = (1, 2, 5, 10)


def round_up_formula(size: object, units: Sequence[float]) -> str:
    power = f"10^INT(LN({size})/LN(10))"
    steps = "".join(f"IF({size}/{power}<{unit}," + f"{unit}," for unit in units[1:-1])
    return f"{power}*{steps}{units[-1]}{')' * (len(units) - 2)}"


def axis_titles(section: Section, name: str, across: Phrase, up: Phrase | None = None) -> Calc:
    """Empty lines keep each title clear of the axis's numbers."""
    titles = [phrases.joined(phrases.fixed("\u00a0\n"), across)]
    if up:
        titles.append(phrases.joined(up, phrases.fixed("\n\u00a0\n\u00a0")))
    return section.add(phrases.column(name, titles))


def key_entry(condition: str, holds: object, text: Phrase) -> Phrase:
    """A chart's own legend would also name an empty series, so charts get a key of labels."""
    return phrases.when(
        condition, holds, phrases.joined(text, phrases.fixed(LIFT)), phrases.fixed(NO_LABEL)
    )


class DataAxes:
    """A frame around the training samples, with a column for each of the one or two inputs."""

    def __init__(self, book: Book) -> None:
        design, calc = book.ask(Design), book.section("model_chart").calc
        low, high = design.low, design.high
        sizes = np.abs(design.centre.values) + high.values - low.values
        self.centre = centre = calc(
            "plot_centre",
            f"[{design.centre}]+([{high}]+[{low}])/2",
            design.centre.values + (high.values + low.values) / 2,
            magnitude=sizes,
        )
        # From the centre to the frame's edge, in the data's units.
        self.reach = reach = calc(
            "plot_reach",
            f"IF([{design.varies}]=1,[{high}]-[{low}],1)*{_MARGIN / 2}",
            np.where(design.varies.values, high.values - low.values, 1) * _MARGIN / 2,
            magnitude=0,
        )
        # The size of the terms behind a place in the frame.
        self.magnitude = 1 + np.abs(centre.values) / reach.values
        unit = calc(
            "plot_unit",
            round_up_formula(f"([{reach}]/{TICKS / 2})", _UNITS),
            axes.round_up(reach.values / (TICKS / 2), _UNITS),
            magnitude=0,
        )
        self.numbers = calc(
            "plot_numbers",
            f"[{unit}]*(INT(([{centre}]-[{reach}])/[{unit}])+[k])",
            unit.values
            * (
                np.floor((centre.values - reach.values) / unit.values)
                + np.arange(1, TICKS + 1)[:, None]
            ),
            magnitude=unit.values,
        )
        # Those beyond the frame's edge are not drawn.
        self.places = calc(
            "plot_ticks",
            f"([{self.numbers}]-[{centre}])/[{reach}]",
            (self.numbers.values - centre.values) / reach.values,
            magnitude=self.magnitude,
        )
        self.labels = book.section("model_chart").add(self._labels(self.numbers, self.places))

    @staticmethod
    def _labels(numbers: Named, places: Named) -> Calc:
        return Calc(
            "plot_tick_labels",
            f'IF([{places}]>1,"{NO_LABEL}",[{numbers}])',
            np.where(places.values > 1, np.nan, numbers.values),
            otherwise=NO_LABEL,
        )
