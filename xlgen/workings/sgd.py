"""Stochastic gradient descent: the columns of the article's table, for the SGD sheet to place."""

from functools import cached_property

import numpy as np

from xlgen import inputs
from xlgen.arrays import Floats, Ints
from xlgen.book import Book
from xlgen.engine import logistic, order, sgd
from xlgen.layout.page import Calc
from xlgen.workings import formulas
from xlgen.workings.design import Design
from xlgen.workings.samples import Samples, mixed_seed
from xlgen.workings.workarounds import failing_with

# The textbook form of E keeps only nine digits just before the other form takes over.
ERROR_MAGNITUDE = 100


def start_weights(book: Book) -> Floats:
    return np.append(book.typed(inputs.INITIAL_W), book.typed(inputs.INITIAL_B)).astype(float)


def drawn(book: Book, steps: int) -> Ints:
    """The sample that each update takes, in sequential or random order."""
    count = book.ask(Samples).size
    if not count:
        return np.zeros(steps, dtype=np.int64)
    return order.samples(book.typed(inputs.ORDER), int(book.typed(inputs.SEED)), steps, count)


def update_row(k: object) -> str:
    """Where update k stands in the SGD table. It is sought only if a row has been inserted."""
    return f"IF(INDEX(sgd_path_k,{k}+1)={k},{k}+1,MATCH({k},sgd_path_k,0))"


class Sgd:
    def __init__(self, book: Book) -> None:
        self._book, self._samples, self._design = book, book.ask(Samples), book.ask(Design)
        self.eta: float = book.typed(inputs.ETA)
        self.order: str = book.typed(inputs.ORDER)
        self.start = start_weights(book)
        self.k = Calc("sgd_k", "[sgd_k(k-1)]+1", np.arange(1, book.plan.steps + 1))
        self._take_samples()
        # Row k holds the weights after update k, with the bias last. Row 0 holds the start.
        self.path = self._path()
        self.final = self.path[-1]
        self._predict()
        self._update()

    def _take_samples(self) -> None:
        book, samples, design = self._book, self._samples, self._design
        count, steps, seed = samples.count, book.plan.steps, book.ask(mixed_seed)
        states = order.states(int(book.typed(inputs.SEED)), steps)
        self.state = Calc("sgd_state", formulas.next_state("[sgd_state(k-1)]"), states)
        self.start_state = Calc("sgd_start_state", f"[{seed}(3)]", seed.values[-1])
        picks = [f"MOD([{self.k}]-1,{count})+1", formulas.draw(f"[{self.state}]", count) + "+1"]
        n = drawn(book, steps)
        if book.log:
            picks.append(f"INDEX(log_path_n,[{self.k}]+1)")
            n = book.log.samples if samples.size and self.order == inputs.LOGGED_ORDER else n
        picked = f"CHOOSE({book.checked(inputs.ORDER)},{','.join(picks)})"
        self._visits = rows, places, x, t = samples.visits(n)
        if book.plan.plain:
            self.n = self.place = Calc("sgd_n", picked, n)
        else:
            self.n = Calc("sgd_n", f"IF({count}=0,0,{picked})", n)
            self.place = Calc("sgd_place", samples.place_formula(f"[{self.n}]"), rows + 1)
        self.x = book.calc(
            "sgd_x",
            design.model_x_formulas(f"[{self.place}]"),
            design.to_model(x[places - 1]),
            magnitude=design.model_magnitude(x[places - 1]),
            by_column=True,
        )
        self.t = book.calc(
            "sgd_t", samples.t_formula(f"[{self.place}]", f"[{self.n}]"), t[places - 1]
        )

    def _predict(self) -> None:
        calc, x, t, before = self._book.calc, self.x, self.t, self.path[:-1]
        pairs = ((f"[{x}(k,{j})]", f"[sgd_w(k-1,{j})]") for j in self._book.columns)
        self.z = z = calc(
            "sgd_z",
            formulas.weighted_sum(pairs, "[sgd_b(k-1)]"),
            logistic.weighted_sum(x.values, before),
            magnitude=logistic.weighted_sum(np.abs(x.values), np.abs(before)),
        )
        self.y = y = calc(
            "sgd_y", formulas.sigmoid(f"[{z}]"), logistic.sigmoid(z.values), magnitude=1e-3
        )
        error = logistic.row_errors(z.values, np.ones(len(before)), t.values)
        article_e = formulas.log_likelihood(f"[{z}]", f"[{y}]", f"[{t}]")
        self.loglik = calc("sgd_loglik", article_e, 0 - error, magnitude=ERROR_MAGNITUDE)
        self.error = calc("sgd_error", f"-[{self.loglik}]", error, magnitude=ERROR_MAGNITUDE)
        self.residual = calc("sgd_residual", f"[{t}]-[{y}]", t.values - y.values)

    def _update(self) -> None:
        book, x, residual = self._book, self.x, self.residual
        after = sgd.change(x.values, residual.values, self.eta)
        after += self.path[:-1]
        # For each weight, the size of the terms in an update.
        self.weight_magnitude = sizes = self.eta * self._design.largest_x
        self.w = book.calc(
            "sgd_w",
            f"[sgd_w(k-1)]+eta*[{residual}]*[{x}]",
            after[:, :-1],
            magnitude=sizes[None, :-1],
        )
        self.b = book.calc(
            "sgd_b", f"[sgd_b(k-1)]+eta*[{residual}]", after[:, -1], magnitude=sizes[-1]
        )
        self.start_w = Calc("sgd_start_w", self._start(inputs.INITIAL_W), [self.start[:-1]])
        self.start_b = Calc("sgd_start_b", self._start(inputs.INITIAL_B), self.start[-1])

    def _start(self, cell: inputs.Input) -> str:
        """A bad start weight or eta must stop the run. In a plain workbook, N sees to that."""
        if self._book.plan.plain:
            return f"[{cell.name}(j)]"
        checked = self._book.checked
        return f"[{checked(cell)}(j)]{failing_with(checked(inputs.ETA))}"

    def _path(self) -> Floats:
        """`verify` checks each update from the workbook's own row before it."""
        witness, plan = self._book.witness, self._book.plan
        w, b = witness.seen("sgd_w", plan.steps * plan.inputs), witness.seen("sgd_b", plan.steps)
        if w is None or b is None:
            return self.whole_run()
        # A cell that is no number is reported under its own name; here it must only not spread.
        after = np.column_stack([w.reshape(len(b), -1), b])
        return np.asarray(np.nan_to_num(np.vstack([self.start, after])))

    def whole_run(self) -> Floats:
        """The weights by NumPy alone, from the start to the end."""
        _, places, x, t = self._visits
        return sgd.train(self._design.to_model(x), t, places, self.start, self.eta)

    @cached_property
    def reproducible_steps(self) -> int:
        return sgd.reproducible_steps(self.x.values, self.y.values, self.eta)
