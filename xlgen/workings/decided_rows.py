"""The rows whose class one input alone decides. Newton's method runs on the others."""

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import NEWTON, PREDICTIONS, Book
from xlgen.engine import separation
from xlgen.inputs import PENALTY
from xlgen.layout.page import Calc, Named
from xlgen.workings.design import Design
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples, Weights
from xlgen.workings.terms import Terms
from xlgen.workings.workarounds import is_above, is_below

# The classes nearly always overlap within so many rows, and then the rest need not be read.
_SCREENED_ROWS = 200


class DecidedRows:
    """Each of its columns on Newton has a cell for each model column."""

    def __init__(self, book: Book) -> None:
        self._book, self._samples, self._design = book, book.ask(Samples), book.ask(Design)
        self._section = book.section("decided", NEWTON)
        self._find_directions()
        self._find_boundaries()
        self._set_rows_aside()
        self._find_separating_features()

    def _find_directions(self) -> None:
        design, positives = self._design, self._samples.positives
        offset, spread = design.offset.values[0], design.spread.values[0]
        sums = design.positive_sums.values[1:]
        # The sum of each standardised input over the samples with t = 1.
        association = self._section.calc(
            "decided_association",
            [
                f"([{design.positive_sums}({j + 1})]-{positives}*[{design.offset}(1,k)])"
                f"/[{design.spread}(1,k)]"
                for j in self._book.columns
            ],
            (sums - positives.number * offset) / spread,
            magnitude=(np.abs(sums) + positives.number * np.abs(offset)) / spread,
        )
        self._towards_ones = self._section.calc(
            "decided_towards_ones",
            f"IF([{association}]<-{separation.LEAST_ASSOCIATION:G},-1,1)",
            separation.directions(association.values),
        )

    def _extremes(self, rows: str) -> tuple[str, str]:
        count, ones = (f"[{each}({rows},1)]" for each in self._samples.training)
        x, far = f"[{self._design.centred}({rows},k)]", f"{separation.BEYOND_ANY_INPUT:G}"
        signed = f"[{self._towards_ones}]*{x}"
        return f"MAX(IF({count}-{ones},{signed},-{far}))", f"MIN(IF({ones},{signed},{far}))"

    def _find_boundaries(self) -> None:
        book, calc, terms = self._book, self._section.calc, self._book.ask(Terms)
        penalty, towards, centred = book.checked(PENALTY), self._towards_ones, self._design.centred
        count, ones = self._samples.training.values
        signed, early = centred.values * towards.values, slice(_SCREENED_ROWS)
        zero, one = self._extremes(f"1:{min(_SCREENED_ROWS, book.plan.room)}")
        wanted = terms.free.values[1:] * (not penalty.values and not terms.obstacle.number)
        highest, lowest = separation.class_extremes(signed[early], count[early], ones[early])
        tested = calc(
            "decided_tested",
            [
                f"IF({terms.obstacle}>0,0,IF({penalty}>0,0,"
                f"[{terms.free}({j + 1})]*IF({is_below(one, zero)},0,1)))"
                for j in book.columns
            ],
            wanted * (lowest >= highest),
            array="rows",
        )
        self._highest_zero, self._lowest_one = (
            calc(
                name, f"IF([{tested}]=1,{formula},0)", x * tested.values, magnitude=0, array="rows"
            )
            for name, formula, x in zip(
                ("decided_highest_zero", "decided_lowest_one"),
                self._extremes(":"),
                separation.class_extremes(signed, count, ones),
                strict=True,
            )
        )
        overlap = is_below(f"[{self._lowest_one}]", f"[{self._highest_zero}]")
        decides = tested.values * (self._lowest_one.values >= self._highest_zero.values)
        # 1 or -1 for an input that decides some rows, and 0 for any other.
        self.direction = calc(
            "decided_direction",
            f"IF([{tested}]=1,IF({overlap},0,[{towards}]),0)",
            towards.values * decides,
        )
        self.boundary = calc(
            "decided_boundary",
            f"[{towards}]*[{self._highest_zero}]",
            towards.values * self._highest_zero.values,
            magnitude=0,
        )
        beside = f"ABS(SIGN([{centred}(:,k)]-[{self.boundary}]))"
        self.samples = calc(
            "decided_samples",
            f"IF([{self.direction}]=0,0,SUM({self._samples.training.count}*{beside}))",
            count @ (centred.values != self.boundary.values) * decides,
            array="rows",
        )

    def forced_class(self, centred: Floats) -> Floats:
        return separation.forced_classes(centred, self.boundary.values, self.direction.values)

    def forced_class_formula(self, centred: object) -> str:
        """1 or -1 for each row that an input puts in class 1 or class 0. Array-entered."""
        return f"SIGN(MMULT(SIGN({centred}-TRANSPOSE({self.boundary})),{self.direction}))"

    def _set_rows_aside(self) -> None:
        section, complete = self._book.section("fit", PREDICTIONS), self._book.ask(Rows).complete
        centred = self._design.centred
        exist = self.samples.values.any()
        self.exist = self._section.calc("decided_exist", f"SIGN(SUM({self.samples}))", exist)
        self.forced = forced = section.calc(
            "row_forced",
            f"IF({self.exist}=1,{self.forced_class_formula(centred)}*{complete},{complete}*0)",
            self.forced_class(centred.values) * complete.values,
            array="whole",
        )

        def undecided(every: Named, if_none: object) -> Named:
            """No cells hold these: a piece of an array formula stands in the place of the name."""
            formula = f"IF({self.exist}=1,{every}*(1-ABS({forced})),{if_none})"
            return Named(formula, every.values * (forced.values == 0))

        count, ones = self._samples.training
        self.rest = Weights(undecided(count, count), undecided(ones, ones))
        # Their counts again, in the form of `Design.weights`.
        self.weights = undecided(count, self._design.weights)
        # How many samples are left, and how many of those have t = 1.
        self.rest_sizes = self._section.calc(
            "undecided_sizes",
            [f"SUM({each})" for each in self.rest],
            [each.values.sum() for each in self.rest],
            array="rows",
        )

    def _find_separating_features(self) -> None:
        """Those that separate the classes completely, as a column that restates the target does."""
        book, samples, design, calc = self._book, self._samples, self._design, self._section.calc
        count, positives, terms = samples.count, samples.positives, book.ask(Rows).terms

        def of_levels(name: str, formulas: list[str], values: Floats) -> Calc:
            is_level = [bool(term.level) for term in terms]
            cells = [
                f"ROUND({f},0)" if level else "0"
                for f, level in zip(formulas, is_level, strict=True)
            ]
            return calc(name, cells, np.round(values * is_level))

        # For a category's term, these are its level's samples and those of them with t = 1.
        level_count = of_levels(
            "level_count",
            [f"{count}*[{design.mean}(1,k)]"] * len(terms),
            count.number * design.mean.values[0],
        )
        sums, centre = design.positive_sums, design.centre
        level_ones = of_levels(
            "level_ones",
            [f"[{sums}({j + 1})]+{positives}*[{centre}(1,k)]" for j in book.columns],
            sums.values[1:] + positives.number * centre.values[0],
        )
        tests, holds = [], []
        for i in range(terms[-1].feature + 1):
            own = [j for j, term in enumerate(terms) if term.feature == i]
            run = f"({own[0] + 1}:{own[-1] + 1})"
            if terms[own[0]].level:
                n, ones = f"[{level_count}{run}]", f"[{level_ones}{run}]"
                rest, rest_ones = f"({count}-SUM({n}))", f"({positives}-SUM({ones}))"
                tests.append(f"SUMPRODUCT({ones}*({n}-{ones}))+{rest_ones}*({rest}-{rest_ones})=0")
                by_level = (
                    np.append(each.values[own], total.number - each.values[own].sum())
                    for each, total in ((level_count, count), (level_ones, positives))
                )
                holds.append(not separation.mixed_pairs(*by_level))
            else:
                tests.append(is_above(f"[{self._lowest_one}{run}]", f"[{self._highest_zero}{run}]"))
                holds.append(self._lowest_one.values[own[0]] > self._highest_zero.values[own[0]])
        # 1 for each such feature. It means something only where both classes occur.
        self.separating = calc("decided_separating", [f"IF({test},1,0)" for test in tests], holds)
