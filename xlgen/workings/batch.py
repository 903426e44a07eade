"""Batch gradient descent: the columns of its table, for the Batch sheet to place."""

import numpy as np

from xlgen.book import Book
from xlgen.inputs import BATCH_ETA, INITIAL_B, INITIAL_W
from xlgen.layout.page import Calc
from xlgen.results import Recurrence
from xlgen.workings.design import Design
from xlgen.workings.loss import Loss
from xlgen.workings.sgd import start_weights

# One formula finds every step's error, unless that would hold more numbers at once than this.
_MOST_AT_ONCE = 2_000_000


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
        errors, sizes = loss.mean(self.path), loss.magnitude(self.path)
        self.start_error = book.calc(
            "batch_start_error",
            loss.mean_formula(self.start),
            errors[0],
            magnitude=sizes[0],
            array="whole",
        )
        self.errors = book.calc(
            "batch_error",
            loss.mean_formula(f"[{self.weights}(k,:)]"),
            errors[1:],
            magnitude=sizes[1:],
            array="whole" if steps * book.plan.room <= _MOST_AT_ONCE else "rows",
        )
