"""What Lesson draws of the model after the shown update, and of the samples."""

import numpy as np

from xlgen import inputs
from xlgen.arrays import Floats, Ints
from xlgen.book import Book
from xlgen.engine import boundary, classification, logistic
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Fixed
from xlgen.workings import formulas, shown
from xlgen.workings.axes import NO_LABEL, OUTSIDE, DataAxes, key_entry
from xlgen.workings.design import Design
from xlgen.workings.listing import most_samples
from xlgen.workings.samples import Samples
from xlgen.workings.shown import ShownUpdate

_MOST_POINTS = 300
# The sigmoid is drawn this far either side of 0, where it is within 0.003 of its limits.
Z_REACH = 6
_CURVE_POINTS = 49
# The probabilities that get a line in the plane of two inputs. The boundaries follow them.
LEVELS = (0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9)
BEFORE, AFTER = len(LEVELS), len(LEVELS) + 1
# Where along its line a level's label stands, and the boundary's before and after the update.
# A few samples lie at the corners, and many lie in the middle.
_LABELS_AMONG_FEW, _LABELS_AMONG_MANY = (0.17, 0.88, 0.3), (0.05, 0.18, 0.92)
FEW_SAMPLES = 40
# A level is drawn only while z changes by less than this from the frame's centre to its edge.
# Otherwise it would lie too close to the next line.
_STEEPEST = (14, 3.6, 7, 3.6, 3.6, 7, 3.6, 14)
# Keeps the logit of the threshold finite. As a power of 2, it leaves 1 - floor exact.
_THRESHOLD_FLOOR = 2**-30
# A line that nearly touches the frame's edge has ends that magnify any rounding.
_END_MAGNITUDE = 100


def sigmoid_curve(book: Book) -> tuple[Fixed, Calc]:
    """Some values of z, and their y."""
    section = book.section("model_chart")
    z = section.add(Fixed("plot_z", np.linspace(-Z_REACH, Z_REACH, _CURVE_POINTS)))
    return z, section.calc("plot_sigmoid", formulas.sigmoid(f"[{z}]"), logistic.sigmoid(z.values))


def threshold_line(book: Book) -> Calc:
    """Both ends of a level line across the chart."""
    threshold, reach = book.checked(inputs.THRESHOLD), 1 if book.inputs == 1 else Z_REACH
    return book.section("model_chart").calc(
        "plot_threshold",
        [f"{reach}*(2*[k]-3)", str(threshold)],
        [[-reach, threshold.values], [reach, threshold.values]],
        by_column=True,
    )


class Points:
    """Up to a few hundred samples, and that of the shown update.

    One input is drawn against t, and two against each other. With more, z is drawn against t.
    """

    def __init__(self, book: Book) -> None:
        self._book, self._samples = book, book.ask(Samples)
        self._section, update = book.section("model_chart"), book.ask(ShownUpdate)
        samples, calc, n = self._samples, self._section.calc, self._picks()
        numbers = n.values.astype(int)
        place = samples.places(self._section, "plot_place", n)
        t = calc("plot_t", samples.t_formula(f"[{place}]", f"[{n}]"), samples.listed(numbers)[1])
        self.all = self._located("plot_points", place, numbers, t)
        self.current = self._located(
            "plot_current", update.place, np.array([update.n.values]), update.t
        )
        # For t = 0 and t = 1, the height of each point that is of that class.
        self.by_class = calc(
            "plot_classes",
            [f"IF([{t}]={target},[{self.all}(k,2)],{OUTSIDE})" for target in (0, 1)],
            np.where(t.values[:, None] == [0, 1], self.all.values[:, 1:], OUTSIDE),
            by_column=True,
        )

    def _picks(self) -> Calc:
        """The samples' numbers, by `classification.stratified_picks`, or 0 while there are none."""
        total, count = self._samples.count, int(min(most_samples(self._book), _MOST_POINTS))
        i = self._section.add(Fixed("plot_i", np.arange(count)))
        start, end = (f"INT({each}*{total}/{count})" for each in (f"[{i}]", f"([{i}]+1)"))
        numerator, denominator = classification.GOLDEN_RATIO
        within = f"INT(({end}-{start})*MOD([{i}]*{numerator},{denominator})/{denominator})"
        picks = classification.stratified_picks(self._samples.size, count) + np.sign(total.number)
        return self._section.calc("plot_n", f"{start}+{within}+SIGN({total})", picks)

    def _located(self, name: str, place: Calc, n: Ints, t: Calc) -> Calc:
        book, samples = self._book, self._samples
        if book.inputs > 2:
            z, rows = book.ask(shown.every_z), np.maximum(samples.visits(n).rows, 1)
            row = samples.row_formula(f"[{place}]")
            columns = [formulas.clamp(f"INDEX({z},{row})", -Z_REACH, Z_REACH)]
            values, magnitude = np.clip(z.values[rows - 1], -Z_REACH, Z_REACH), np.ones(1)
        else:
            frame = book.ask(DataAxes)
            columns = [
                f"({samples.x_formula(f'[{place}]', j)}-[{frame.centre}])/[{frame.reach}]"
                for j in book.columns
            ]
            values = (samples.listed(n)[0] - frame.centre.values) / frame.reach.values
            magnitude = frame.magnitude
        if book.inputs != 2:
            columns, values = [*columns, f"[{t}]"], np.column_stack([values, t.values.reshape(-1)])
        return self._section.calc(name, columns, values, magnitude=magnitude, by_column=True)


def frame_weights(book: Book) -> Calc:
    """The weights that give z from a place in the frame: a column before the update, and one
    after it. The last row is z at the centre."""
    design, frame, update = book.ask(Design), book.ask(DataAxes), book.ask(ShownUpdate)
    weights = np.column_stack([update.before.values, update.after.values])
    stretch = frame.reach.values[0] * design.gain.values[0, 1:]
    centre = design.to_model(frame.centre.values[0])
    sizes = np.abs(centre) + np.abs(frame.centre.values[0]) * design.gain.values[0, 1:]

    def weight(j: int) -> str:
        return f"CHOOSE([j],[{update.before}({j})],[{update.after}({j})])"

    slopes = [
        f"{weight(j)}*[{frame.reach}(1,{j})]*[{design.gain}(1,{j + 1})]" for j in book.columns
    ]
    pairs = (
        (design.to_model_formula(f"[{frame.centre}(1,{j})]", j), weight(j)) for j in book.columns
    )
    return book.section("model_chart").calc(
        "plot_weights",
        [*slopes, formulas.weighted_sum(pairs, weight(book.inputs + 1))],
        np.vstack([weights[:-1] * stretch[:, None], logistic.weighted_sum(centre, weights.T)]),
        magnitude=1 + np.append(sizes, 1) @ np.abs(weights),
    )


def curves(book: Book) -> tuple[Fixed, Calc]:
    """For one input: places across the frame, and y there before and after the update."""
    section, weights = book.section("model_chart"), book.ask(frame_weights)
    across = section.add(Fixed("plot_across", np.linspace(-1, 1, _CURVE_POINTS)))
    slope, at_centre = weights.values
    return across, section.calc(
        "plot_curves",
        formulas.sigmoid(f"[{across}]*[{weights}(1,j)]+[{weights}(2,j)]"),
        logistic.sigmoid(across.values[:, None] * slope + at_centre),
        magnitude=1 + np.abs(weights.values).sum(axis=0),
    )


class LevelLines:
    """For two inputs: a row for each of LEVELS, and for the boundary BEFORE and AFTER the update.

    y is constant where z is, so each is the straight line across*u + up*v + offset = 0.
    """

    def __init__(self, book: Book) -> None:
        self._book, self._section = book, book.section("model_chart")
        self._lines = self._equations()
        across, up, offset = self._terms = [f"[{self._lines}(k,{j})]" for j in (1, 2, 3)]
        crosses = f"ABS({across})+ABS({up})-ABS({offset})>{boundary.NEGLIGIBLE:G}"
        tests = [f"AND({crosses},{across}^2+{up}^2<{each}^2)" for each in _STEEPEST]
        is_gentle = np.hypot(*self._lines.values[AFTER, :2]) < [*_STEEPEST, np.inf, np.inf]
        self._drawn = self._section.calc(
            "line_drawn",
            [f"IF({test},1,0)" for test in (*tests, crosses, crosses)],
            boundary.crosses_square(*self._lines.values.T) * is_gentle,
        )
        # Each has a column for each end.
        self.u, self.v = self._ends()
        self.label_places, self.labels = self._label_places(), self._labels()

    def _equations(self) -> Calc:
        threshold, weights = self._book.checked(inputs.THRESHOLD), self._book.ask(frame_weights)
        floor = f"1/{1 / _THRESHOLD_FLOOR:.0f}"
        kept = np.clip(threshold.values, _THRESHOLD_FLOOR, 1 - _THRESHOLD_FLOOR)
        y = self._section.calc(
            "line_y",
            [*map(str, LEVELS), *[formulas.clamp(threshold, floor, f"1-{floor}")] * 2],
            [*LEVELS, kept, kept],
        )
        before, after = weights.values.T
        exact = np.array([before if row == BEFORE else after for row in range(len(y.values))])
        exact[:, 2] -= logistic.logit(y.values)
        own = [f"INDEX([{weights}({j},:)],1,IF([k]={BEFORE + 1},1,2))" for j in (1, 2, 3)]
        own[2] += "-" + formulas.logit(f"[{y}]")
        sizes = 1 + np.abs(weights.values).max()
        return self._section.calc("line_terms", own, exact, magnitude=sizes, by_column=True)

    def _ends(self) -> tuple[Calc, Calc]:
        (across, up, offset), tiny, side = self._terms, f"{boundary.NEGLIGIBLE:G}", "(2*[j]-3)"
        ends = np.array([boundary.ends_in_square(*line) for line in self._lines.values])

        def if_drawn(name: str, formula: str, values: Floats) -> Calc:
            return self._section.calc(
                name,
                f"IF([{self._drawn}]=1,{formula},{OUTSIDE})",
                np.where(self._drawn.values[:, None], values, OUTSIDE),
                magnitude=_END_MAGNITUDE,
            )

        at_side = formulas.clamp(f"-({offset}+{across}*{side})/{up}", -1, 1)
        v = if_drawn("line_v", f"IF(ABS({up})<{tiny},{side},{at_side})", ends[:, 1])
        at_v = formulas.clamp(f"-({offset}+{up}*[{v}])/{across}", -1, 1)
        formula = f"IF(OR(ABS([{v}])<1,ABS({across})<{tiny}),{side},{at_v})"
        return if_drawn("line_u", formula, ends[:, 0]), v

    def _label_places(self) -> Calc:
        are_few = self._book.plan.rows <= FEW_SAMPLES
        shares = np.repeat(
            _LABELS_AMONG_FEW if are_few else _LABELS_AMONG_MANY, (len(LEVELS), 1, 1)
        )
        along = self._section.add(Fixed("line_along", shares))
        ends = self.u, self.v
        return self._section.calc(
            "line_label_places",
            [f"[{end}(k,1)]+[{along}]*([{end}(k,2)]-[{end}(k,1)])" for end in ends],
            np.column_stack(
                [end.values[:, 0] + along.values * np.diff(end.values)[:, 0] for end in ends]
            ),
            by_column=True,
        )

    def _labels(self) -> Calc:
        texts = [phrases.fixed(str(level)) for level in LEVELS]
        texts += [self._book.say("lesson.before"), self._book.say("lesson.after")]
        labels = [
            phrases.when(f"[{self._drawn}]=1", is_drawn, text, phrases.fixed(NO_LABEL))
            for text, is_drawn in zip(texts, self._drawn.values, strict=True)
        ]
        return self._section.add(phrases.column("line_labels", labels))


def key(book: Book) -> Calc:
    """The chart's key to t = 0, to t = 1 and to sample n. It names only what is drawn."""
    samples = book.ask(Samples)
    count, ones = samples.count, samples.positives
    current = book.say("lesson.current", n=phrases.whole(book.ask(ShownUpdate).n))
    entries = [
        key_entry(f"{ones}<{count}", ones.number < count.number, phrases.fixed("● t = 0")),
        key_entry(f"{ones}>0", ones.number, phrases.fixed("▲ t = 1")),
        key_entry(f"{count}>0", count.number, current),
    ]
    return book.section("model_chart").add(phrases.column("plot_key", entries))
