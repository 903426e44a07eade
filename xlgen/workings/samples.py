"""How many training and held-out samples each row stands for, and in which row sample n is."""

from typing import NamedTuple

import numpy as np

from xlgen.arrays import Floats, Ints
from xlgen.book import ROWS, SAMPLES, Book
from xlgen.engine import order
from xlgen.inputs import SEED
from xlgen.layout.page import Calc, Fixed, Named
from xlgen.layout.section import Section
from xlgen.workings import formulas, holdout
from xlgen.workings.rows import Kind, Rows
from xlgen.workings.workarounds import after_chain, failing_with

# With more rows than this, Rows lists each sample's place, since ironcalc searches slowly.
_MOST_ROWS_SEARCHED = 1500


class Weights(NamedTuple):
    """How many samples each row stands for, and how many of those have t = 1."""

    count: Named  # type: ignore[assignment]
    ones: Named

    @property
    def values(self) -> tuple[Floats, Floats]:
        return self.count.values, self.ones.values


class Visits(NamedTuple):
    """Some samples: for each, its Data row from 1, and its place from 1 in `x` and `t`."""

    rows: Ints
    places: Ints
    x: Floats
    t: Floats


def mixed_seed(book: Book) -> Calc:
    """The seed after each of three rounds of scrambling. The last starts every random choice."""
    seed = book.checked(SEED)
    rounds = formulas.mixed_seed(seed, "seed_mixed")
    return book.section("counts").calc(
        "seed_mixed", rounds, order.mixed(int(seed.values)), magnitude=0
    )


class Samples:
    def __init__(self, book: Book) -> None:
        self._book, self._rows = book, book.ask(Rows)
        self._section, self._counts = book.section("samples", SAMPLES), book.section("counts")
        self._is_long = book.plan.room > _MOST_ROWS_SEARCHED
        # A table with counts may have too many samples to list.
        self._is_listed = self._is_long and not self._rows.counted
        self._split()
        self._total()
        if self._is_listed:
            self._list_places()

    def _split(self) -> None:
        book, rows, section = self._book, self._rows, self._section
        is_labelled, labelled = f"({rows.kind}={Kind.LABELLED})", rows.kind.values == Kind.LABELLED
        t = np.where(labelled, rows.t.values, 0)
        formula, sizes = f"1*{is_labelled}", 1.0 * labelled
        if counted := rows.counted:
            size, sizes = str(counted), np.where(labelled, counted.values, 0)
            if rows.values.counter_role == "failures":
                size, sizes = f"{rows.t}+{counted}", t + sizes
            formula = f"IF({is_labelled},{size},0)"
        self.per_row = every = section.calc("row_samples", formula, sizes, array="whole")
        # Each row's samples of each class. These need no cells of their own.
        all_ones = Named(f"({every}*({rows.t}=1))", every.values * t)
        if rows.has_trials:
            all_ones = Named(f"IF({is_labelled},{rows.t},0)", t)
        all_zeros = Named(f"({every}-{all_ones})", every.values - all_ones.values)
        held, held_ones = holdout.held_out(book, book.ask(mixed_seed), all_zeros, all_ones)

        # The start row stands for sample 0.
        count = section.calc(
            "row_count", f"{every}-{held}", every.values - held.values, start=1, array="whole"
        )
        # Each row's training samples, and beside them its held-out ones.
        self.both = section.span("row_split", count, section.add(held))
        values = all_ones.values - held_ones.values
        ones = section.calc("row_ones", f"{all_ones}-{held_ones}", values, start=0, array="whole")
        self.training, self.held = Weights(count, ones), Weights(held, section.add(held_ones))
        # The training samples in the rows above.
        above = np.cumsum(count.values) - count.values
        self.before = section.calc("row_before", f"[row_before(k-1)]+[{count}(k-1)]", above, -1)
        self._ones_with_start = section.with_start("path_ones", ones)
        self._before_with_start = section.with_start("path_before", self.before)

    def _total(self) -> None:
        def total(name: str, column: Named) -> Calc:
            return self._counts.calc(name, f"SUM({column})", column.values.sum())

        count = self.training.count
        # Whatever looks up a sample needs N first, so the places are worked out from their top.
        # Otherwise LibreOffice may search a long chain while that is only partly worked out.
        in_order = after_chain("path_place" if self._is_listed else self._before_with_start)
        # Every result stands on N, so a fault in the table or a bad reference level stops them all.
        levels = failing_with("SUM(term_level)")
        formula = f"IF(data_fault=0,SUM({count}){in_order}{levels},NA())"
        self.count = self._counts.calc("sample_count", formula, count.values.sum())
        self.size = int(self.count.number)
        self.divisor = self._counts.calc(
            "sample_divisor", f"MAX({self.count},1)", max(self.size, 1)
        )
        self.positives = total("sample_positives", self.training.ones)
        self.held_count = total("held_count", self.held.count)
        self.held_positives = total("held_positives", self.held.ones)
        self.held_negatives = self._counts.calc(
            "held_negatives",
            f"{self.held_count}-{self.held_positives}",
            self.held_count.number - self.held_positives.number,
        )

    def _list_places(self) -> None:
        """Here row i is for sample i. Any number past the last sample gets the last row."""
        section = self._book.section("places", ROWS)
        places = self.visits(np.arange(1, self._book.plan.room + 1)).rows + 1
        formula = f"FREQUENCY({self.before},{self._rows.position}-(0.5{after_chain(self.before)}))"
        passed = section.add(Calc("row_passed", formula, np.diff(places, prepend=1), array="whole"))
        running = Calc("row_place", f"[row_place(k-1)]+[{passed}]", places)
        section.with_start("path_place", section.add(running, start=Fixed("", 1)))

    def visits(self, n: Ints) -> Visits:
        """Sample 0 stands in while there are none: it has no inputs, and is of neither class."""
        rows = np.searchsorted(self.before.values, n - 0.5)
        x = np.vstack([np.zeros(self._book.inputs), np.nan_to_num(self._rows.x.values)])
        if not self._rows.has_trials:
            return Visits(rows, rows + 1, x, np.append(0.5, self._rows.t.values))
        last_one = np.append(-1, self.before.values + self.training.ones.values)
        places = 2 * rows + (n <= last_one[rows]) + 1
        return Visits(rows, places, np.repeat(x, 2, axis=0), np.arange(2.0 * len(x)) % 2)

    def listed(self, n: Ints) -> tuple[Floats, Floats]:
        """Some samples' inputs, in the data's units, and their targets."""
        _, places, x, t = self.visits(n)
        return x[places - 1], t[places - 1]

    def place_formula(self, n: object) -> str:
        """Where sample n stands: its row of the table, plus 1 for the start row."""
        if self._is_listed:
            return f"INDEX(path_place,{n}+1)"
        return f"MATCH({n}-0.5,{self._before_with_start},1)"

    def places(self, section: Section, name: str, n: Calc) -> Calc:
        """Add the places of some samples to a section."""
        places = self.visits(n.values.astype(int)).rows + 1
        return section.calc(name, self.place_formula(f"[{n}]"), places)

    def row_formula(self, place: object) -> str:
        """The row of the table at a place. The first row stands in for the start row."""
        return f"MAX({place}-1,1)"

    def x_formula(self, place: object, j: int) -> str:
        """Input j, from 1, as it was typed."""
        x = self._rows.values.x_with_start
        if self._is_long:
            # LibreOffice goes over all that INDEX is given, once for each column of formulas.
            return f"INDEX([{x}(:,{j})],{place})"
        return f"INDEX({x},{place},{j})"

    def t_formula(self, place: object, n: object) -> str:
        if not self._rows.has_trials:
            return f"INDEX({self._rows.values.t_with_start},{place})"
        within_row = f"{n}-INDEX({self._before_with_start},{place})"
        return f"IF({within_row}<=INDEX({self._ones_with_start},{place}),1,0)"
