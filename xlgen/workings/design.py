"""The design matrix, which every pass over the data reads, and the statistics of its columns.

It holds a 1 and then the inputs, each less its median. That keeps every digit under a large offset
or beside an outlier. SGD's weights have the bias last, and may be for standardised inputs;
`mapping` turns them into coefficients for the design, which has the intercept first.
"""

from functools import cached_property

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import DESIGN, Book
from xlgen.engine.matrices import gram
from xlgen.layout.page import Calc, Fixed, Named
from xlgen.workings import matrices
from xlgen.workings.rows import Kind, Rows
from xlgen.workings.samples import Samples
from xlgen.workings.workarounds import exceeds

# A value that lies fewer standard deviations than this beyond the training data is within them.
_RANGE_SLACK = 1e-9
# A column that spans less counts as constant, since the square of its spread would come to 0.
_LEAST_RANGE = 1e-140
# A file saved with 15 digits blurs a large number by this share of what `verify` allows for it.
_SAVED = 1e-4
# Taking the squared mean from the mean square loses a digit at most, up to this ratio of the two.
_MOST_CANCELLED = 0.9
# Beyond any input.
_FAR = 1e100


class Design:
    """Each statistic is a row, with a cell for each model column."""

    def __init__(self, book: Book) -> None:
        self._book, self._rows, self._samples = book, book.ask(Rows), book.ask(Samples)
        self._statistics = book.section("statistics")
        self._centre()
        self._find_means()
        self._find_ranges()
        self._find_spreads()
        self._map_weights()

    def _centre(self) -> None:
        rows, section = self._rows, self._book.section("design", DESIGN)
        x = rows.x.values
        self.centre = self._statistics.calc(
            "term_centre",
            f"IFERROR(MEDIAN([{rows.x}(:,j)]),0)",
            [[_median(column[~np.isnan(column)]) for column in x.T]],
            magnitude=_SAVED * np.fmax.reduce(np.abs(x), axis=0, initial=0)[None],
        )
        section.add(rows.complete)
        # An array formula for each column, so that an edit in one leaves the others alone.
        self.centred = section.calc(
            "row_centred",
            f"IFERROR([{rows.x}]-[{self.centre}],0)",
            np.nan_to_num(x - self.centre.values),
            magnitude=_SAVED * np.abs(self.centre.values),
            array="columns",
        )
        self.matrix = Named(
            section.span("row_design", rows.complete, self.centred),
            np.column_stack([rows.complete.values, self.centred.values]),
        )

    @property
    def weights(self) -> str:
        """Each row's training samples, for an array formula that goes on to multiply by the
        design. An empty row is all 0 there, so a plain 1 will do unless a row is idle."""
        count = self._samples.training.count
        if self._book.plan.plain or self._rows.counted:
            return count.name
        return f"IF({self._idle_rows}=0,1,{count})"

    @cached_property
    def gram_values(self) -> Floats:
        """XᵀX over the training samples. Unlike `gram`, this adds no cells."""
        return gram(self.matrix.values, self._samples.training.count.values)

    @cached_property
    def gram(self) -> Calc:
        exact = self.gram_values
        self._book.ask(matrices.constants)
        lower = matrices.lower_gram(self.matrix, self.weights)
        magnitude = matrices.gram_magnitude(exact)
        return matrices.symmetric(self._statistics, "design_gram", lower, exact, magnitude)

    @cached_property
    def positive_sums(self) -> Calc:
        """Xᵀt: each column's sum over the training samples with t = 1, the intercept's first."""
        ones = self._samples.training.ones
        return self._statistics.calc(
            "design_positive_sums",
            f"TRANSPOSE(MMULT(TRANSPOSE({ones}),{self.matrix}))",
            ones.values @ self.matrix.values,
            magnitude=ones.values @ self._sizes,
            array="whole",
        )

    def _find_means(self) -> None:
        """A fit needs the Gram matrix anyway, and that holds each column's sum and squares."""
        book, calc, count = self._book, self._statistics.calc, self._samples.training.count
        x, divisor = self.centred.values, self._samples.divisor
        typical = count.values @ np.abs(x) / divisor.number
        self._typical = np.append(1, typical)
        sums = f"MMULT(TRANSPOSE({count}),{self.centred})"
        if book.has("fit"):
            sums = f"[{self.gram}(1,2:{book.inputs + 1})]"
        # The mean of the centred inputs.
        self.offset = calc(
            "term_offset",
            f"{sums}/{divisor}",
            [count.values @ x / divisor.number],
            magnitude=typical,
            array="whole",
        )
        self.mean = calc(
            "data_mean",
            f"[{self.centre}]+[{self.offset}]",
            self.centre.values + self.offset.values,
            magnitude=np.abs(self.centre.values) + typical,
        )

    def _find_ranges(self) -> None:
        least, self.low = self._extreme("MIN", "term_least", "term_low")
        most, self.high = self._extreme("MAX", "term_most", "term_high")
        self.varies = self._statistics.calc(
            "term_varies",
            f"IF({exceeds(f'([{self.high}]-[{self.low}])', f'{_LEAST_RANGE:G}')},1,0)",
            self.high.values - self.low.values > _LEAST_RANGE,
        )
        # The largest size of each column of the design: among the training samples, and in any row.
        self.reach = self._largest("term_reach", self.low, self.high)
        self._extent = self._largest("term_extent", least, most)

    def _extreme(self, function: str, in_any_row: str, in_training: str) -> tuple[Calc, Calc]:
        """Each column's MIN or MAX, under those two names. A gap counts as the median here, which
        lies between the two. A level's term is 0 or 1, so its column need not be read."""
        calc, samples, centre = self._statistics.calc, self._samples, self.centre
        count, x, column = samples.training.count, self.centred.values, f"[{self.centred}(:,j)]"
        is_level = [bool(term.level) for term in self._rows.terms]
        pick, end, far = (np.min, 0, _FAR) if function == "MIN" else (np.max, 1, -_FAR)
        of_all = calc(
            in_any_row,
            [f"{end}-[{centre}]" if level else f"{function}({column})" for level in is_level],
            np.where(is_level, end - centre.values, pick(x, axis=0)),
            magnitude=0,
            by_column=True,
        )
        if self._book.plan.plain:
            return of_all, of_all
        in_level = f"ROUND([{self.mean}]*{samples.count},0)"
        is_one = f"{in_level}>0" if end else f"{in_level}={samples.count}"
        of_level = f"IF({is_one},1,0)-[{centre}]"
        searched = f"{function}(IF({count},{column},{far:G}))"
        of_number = f"IF({self._idle_rows}=0,[{of_all}],IF({samples.count}=0,0,{searched}))"
        return of_all, calc(
            in_training,
            [f"IF({samples.count}=0,0,{of_level})" if level else of_number for level in is_level],
            [pick(x[count.values > 0] if samples.size else 0 * x, axis=0)],
            magnitude=0,
            by_column=True,
            array="cells",
        )

    def _find_spreads(self) -> None:
        calc, count = self._statistics.calc, self._samples.training.count
        centred, offset, divisor = self.centred, self.offset, self._samples.divisor
        variance = f"MMULT(TRANSPOSE({count}),({centred}-{offset})^2)/{divisor}"
        if self._book.has("fit"):
            squares = calc(
                "term_mean_square",
                [f"[{self.gram}({j + 1},{j + 1})]/{divisor}" for j in self._book.columns],
                [np.diag(self.gram.values)[1:] / divisor.number],
                magnitude=0,
                by_column=True,
            )
            cancels = f"MAX(SIGN({offset}^2-{_MOST_CANCELLED}*{squares}))>0"
            variance = f"IF({cancels},{variance},{squares}-{offset}^2)"
        deviation = np.sqrt(count.values @ (centred.values - offset.values) ** 2 / divisor.number)
        # The standard deviation, or 1 for a constant column.
        self.spread = calc(
            "data_spread",
            f"SQRT({variance})*{self.varies}+ABS({self.varies}-1)",
            np.where(self.varies.values == 1, deviation, 1),
            magnitude=_SAVED * self._typical[1:],
            array="whole",
        )

    @cached_property
    def _idle_rows(self) -> Calc:
        """How many rows hold something, but no training sample."""
        kind, count = self._rows.kind, self._samples.training.count
        return self._book.section("counts").calc(
            "rows_idle",
            f"SUMPRODUCT(({kind}>{Kind.EMPTY})*({count}=0))",
            ((kind.values > Kind.EMPTY) & (count.values == 0)).sum(),
        )

    def _with_intercept(self, name: str, first: int, rest: list[str], values: Floats) -> Calc:
        cells = [str(first), *rest]
        row = [np.append(first, values)]
        return self._statistics.calc(name, cells, row, magnitude=0, by_column=True)

    def _largest(self, name: str, low: Calc, high: Calc) -> Calc:
        sizes = [f"MAX([{high}(1,{j})],-[{low}(1,{j})])" for j in self._book.columns]
        return self._with_intercept(name, 1, sizes, np.maximum(high.values, -low.values))

    def _map_weights(self) -> None:
        """SGD's inputs are gain * design + shift."""
        columns, spread, offset = self._book.columns, self.spread, self.offset
        if self._book.plan.scale:
            gain = [f"1/[{spread}(1,{j})]" for j in columns], 1 / spread.values
            shifts = [f"-[{offset}(1,{j})]/[{spread}(1,{j})]" for j in columns]
            shift = shifts, -offset.values / spread.values
        else:
            gain = ["1"] * len(columns), np.ones(len(columns))
            shift = [f"[{self.centre}(1,{j})]" for j in columns], self.centre.values
        self.gain = self._with_intercept("term_gain", 1, *gain)
        self.shift = self._with_intercept("term_shift", 0, *shift)
        exact = np.diag(self.gain.values[0])
        exact[0] += self.shift.values[0]
        i = f"[{self._statistics.add(Fixed('term_number', np.arange(1, len(exact) + 1)))}]"
        # The bias comes last among the weights, and its input first in the design.
        cells = [
            f"IF({i}={own},[{self.gain}(1,{own})],IF({i}=1,[{self.shift}(1,{own})],0))"
            for own in (*(j + 1 for j in columns), 1)
        ]
        self.mapping = self._statistics.calc(
            "weights_mapping", cells, np.roll(exact, -1, axis=1), magnitude=0, by_column=True
        )

    def to_model(self, x: Floats) -> Floats:
        """Inputs as SGD and batch descent train on them."""
        return (x - self.mean.values[0]) / self.spread.values[0] if self._book.plan.scale else x

    def to_model_formula(self, x: str, j: int) -> str:
        scaled = f"({x}-[{self.mean}(1,{j})])/[{self.spread}(1,{j})]"
        return scaled if self._book.plan.scale else x

    def model_x_formulas(self, place: object) -> list[str]:
        """Each input of the sample at a place, as SGD trains on it."""
        typed = self._samples.x_formula
        return [self.to_model_formula(typed(place, j), j) for j in self._book.columns]

    def model_magnitude(self, x: Floats) -> Floats | float:
        return _SAVED * np.abs(x) / self.spread.values[0] if self._book.plan.scale else 0

    def beyond(self, centred: Floats) -> Floats:
        """1 for each input that lies beyond the training data's range, and else 0."""
        gap = np.maximum(self.low.values - centred, centred - self.high.values)
        return np.asarray(gap / self.spread.values > _RANGE_SLACK, dtype=float)

    def beyond_formula(self, centred: object, j: str = "") -> str:
        """For a whole row of inputs, or for input j alone."""
        low, high, spread = (
            f"[{each}(1,{j})]" if j else each for each in (self.low, self.high, self.spread)
        )
        # This reads the inputs once. Taking `low` off first keeps both ends of the range exact.
        half = f"({high}-{low})/2"
        gap = f"ABS({centred}-{low}-{half})-({half}+{_RANGE_SLACK:G}*{spread})"
        return f"INT((SIGN({gap})+1)/2)"

    def outside(self, centred: Floats) -> Floats:
        """How many of each row's inputs lie beyond the training data's."""
        return np.asarray(self.beyond(centred).sum(axis=1))

    def z(self, weights: Floats) -> Floats:
        """Each row's z, for one set of weights or, a row each, for several."""
        return np.asarray(weights @ self.mapping.values.T @ self.matrix.values.T)

    def z_formula(self, weights: object) -> str:
        """A column of each row's z for each row of weights. Array-entered."""
        return f"MMULT({self.matrix},{self.coefficients_formula(weights)})"

    def z_magnitude(self, weights: Floats) -> Floats:
        return np.asarray(1 + np.abs(weights) @ np.abs(self.mapping.values.T) @ self._sizes.T)

    def coefficients_formula(self, weights: object) -> str:
        """From rows of SGD's weights to columns of coefficients for the design."""
        return f"MMULT({self.mapping},TRANSPOSE({weights}))"

    def largest_z_formula(self, beta: object) -> str:
        """No row's z is larger in size than this."""
        return f"MAX(MMULT({self._extent},ABS({beta})))"

    @cached_property
    def _sizes(self) -> Floats:
        return np.asarray(np.abs(self.matrix.values))

    @cached_property
    def typical_x(self) -> Floats:
        """About the mean size of each of SGD's inputs, and 1 for the bias."""
        return np.asarray(self._typical @ np.abs(self.mapping.values))

    @cached_property
    def largest_x(self) -> Floats:
        return np.asarray(self.reach.values[0] @ np.abs(self.mapping.values))

    def in_data_units(self, weights: Floats) -> tuple[Floats, Floats]:
        """Weights for the inputs as typed, and their magnitudes."""
        if not self._book.plan.scale:
            return weights, np.ones(len(weights))
        slopes, mean = weights[:-1] / self.spread.values[0], self.mean.values[0]
        sizes = np.abs(slopes) + 1 / self.spread.values[0]
        bias, size = weights[-1] - slopes @ mean, 1 + abs(weights[-1]) + sizes @ np.abs(mean)
        return np.append(slopes, bias), np.append(sizes, size)


def _median(values: Floats) -> float:
    # np.median would import numpy.ma, which is slow to load.
    middle = [(len(values) - 1) // 2, len(values) // 2]
    return float(np.partition(values, middle)[middle].sum() / 2) if len(values) else 0
