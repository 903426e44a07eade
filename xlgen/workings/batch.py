"""Batch gradient descent: the columns of its table, and its comparison with SGD."""

import numpy as np

from xlgen.book import Book
from xlgen.engine import logistic
from xlgen.inputs import BATCH_ETA, INITIAL_B, INITIAL_W
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Fixed
from xlgen.results import Recurrence
from xlgen.workings.axes import NO_LABEL
from xlgen.workings.design import Design
from xlgen.workings.fit import Fit
from xlgen.workings.learning_curve import LearningCurve
from xlgen.workings.loss import Loss
from xlgen.workings.samples import Samples
from xlgen.workings.sgd import start_weights

# One formula finds every step's error, unless that would hold more numbers at once than this.
_MOST_AT_ONCE = 2_000_000
# More stairs than this would be too small to see.
_MOST_STAIRS = 50


class Batch:
    def __init__(self, book: Book) -> None:
        loss, steps, eta = book.ask(Loss), book.plan.batch_steps, book.checked(BATCH_ETA)
        gradients = Recurrence(book.witness, "batch_gradient", steps)
        weights = Recurrence(book.witness, "batch_weights", steps)
        path = [start_weights(book)[None]]
        for _ in range(steps):
            before = path[-1]
            sizes = book.ask(Design).typical_x * loss.magnitude(before)[0]
            gradient = gradients.add(loss.gradient(before), sizes)
            path.append(weights.add(before - eta.values * gradient, np.abs(before)))
        # Row k holds the weights after step k. Row 0 holds the start.
        self.path = np.concatenate(path)

        first = [*[f"[{book.checked(INITIAL_W)}(j)]"] * book.inputs, str(book.checked(INITIAL_B))]
        self.start = Calc("batch_start", first, self.path[:1], by_column=True)
        self.gradients = Calc.of(
            gradients.result, loss.gradient_formula("[batch_weights(k-1,:)]"), array="rows"
        )
        self.weights = Calc.of(weights.result, f"[batch_weights(k-1)]-{eta}*[{self.gradients}]")
        self.k = Fixed("batch_k", np.arange(1, steps + 1))
        count = book.ask(Samples).count
        self.seen = Calc("batch_seen", f"[{self.k}]*{count}", self.k.values * count.number)
        # SGD starts from the same weights.
        curve, size = book.ask(LearningCurve).error, loss.magnitude(self.path[0])
        self.start_error = book.calc(
            "batch_start_error", f"[{curve}(1)]", curve.values[:1], magnitude=size
        )
        self.errors = _errors(book, self.weights)


def _errors(book: Book, weights: Calc) -> Calc:
    """The mean error at each row of weights."""
    loss, rows = book.ask(Loss), len(weights.values)
    formula, values = loss.mean_formula(f"[{weights}(k,:)]"), loss.mean(weights.values)
    sizes, at_once = loss.magnitude(weights.values), rows * book.plan.room <= _MOST_AT_ONCE
    if at_once and rows > 1:
        return book.calc("batch_error", formula, values, magnitude=sizes, array="whole")
    # Excel drops the braces of a one-cell array formula that is entered again, so these are hidden.
    hidden = book.section("batch").calc(
        "batch_error_array", formula, values, magnitude=sizes, array="rows"
    )
    return book.calc("batch_error", f"[{hidden}]", hidden.values)


class Comparison:
    """The error of SGD and of batch descent, against the number of samples that each has seen."""

    def __init__(self, book: Book) -> None:
        section, curve, batch = book.section("batch"), book.ask(LearningCurve), book.ask(Batch)
        calc, count, best = section.calc, book.ask(Samples).divisor, book.ask(Fit).lowest_error
        # A log scale has no 0, so the start is drawn at 1.
        self.sgd_seen = calc(
            "compared_updates", f"MAX([{curve.k}],1)", np.maximum(curve.k.values, 1)
        )
        # A staircase, since nothing moves until a step has seen every sample.
        steps = logistic.distinct(np.geomspace(1, book.plan.batch_steps, _MOST_STAIRS).round())
        k = section.add(Fixed("compared_k", np.append(0, np.repeat(steps, 2)).astype(int)))
        done = section.add(Fixed("compared_done", k.values - np.arange(len(k.values)) % 2))
        self.batch_seen = seen = calc(
            "compared_seen", f"MAX([{k}]*{count},1)", np.maximum(k.values * count.number, 1)
        )
        self.batch_errors = errors = calc(
            "compared_error",
            f"INDEX(batch_path_error,MATCH([{done}],batch_path_k,0))",
            np.append(batch.start_error.values, batch.errors.values)[done.values],
        )
        # While the lowest error is not known, its line shrinks to nothing at the start.
        known, is_known = f"ISNUMBER({best})", np.isfinite(best.number)
        end = max(book.plan.steps, seen.values[-1]) if is_known else 1
        level = best.number if is_known else errors.values[0]
        self.lowest = calc(
            "compared_lowest",
            [
                f"IF(AND([k]=2,{known}),MAX({book.plan.steps},{seen}),1)",
                f"IF({known},{best},[{errors}(1)])",
            ],
            [[1, level], [end, level]],
            by_column=True,
        )
        name = phrases.when(known, is_known, book.say("term.lowest"), phrases.fixed(NO_LABEL))
        self.lowest_name = section.add(name.named("compared_lowest_name"))
