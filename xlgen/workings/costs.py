"""What each threshold would flag and cost, at the user's prices for mistakes."""

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import Book
from xlgen.engine import logistic
from xlgen.engine.classification import FAR
from xlgen.inputs import Input
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Fixed, Named
from xlgen.rules import Interval
from xlgen.workings import formulas, guards, roc
from xlgen.workings.fit import Fit
from xlgen.workings.formulas import UNDEFINED
from xlgen.workings.performance import fairest
from xlgen.workings.samples import Samples, Weights
from xlgen.workings.workarounds import is_above
from xlgen.xlsx.resolve import quote

_PRICE = Interval(0, 1_000_000_000_000)
FALSE_POSITIVE = Input("cost_false_positive", _PRICE, 1, 2)
FALSE_NEGATIVE = Input("cost_false_negative", _PRICE, 1, 7)
_PERCENTAGES = (1, 2, 5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70, 80, 90, 95, 99)
# Two probabilities, or two costs, that differ only by rounding count as equal.
_ROUNDING = 1e-9


class Costs:
    """A row for each threshold, for Report to place. They count the held-out samples if there are
    any, and otherwise the training samples."""

    def __init__(self, book: Book) -> None:
        self._book, self._section = book, book.section("thresholds")
        self.thresholds = Fixed("cost_threshold", np.array(_PERCENTAGES) / 100)
        self._count_mistakes()
        fp, fn, n, events = self.false_positives, self.false_negatives, self._count, self._events
        found, tp = f"({events}-[{fn}])", events.number - fn.values
        self.flagged = self._column("flagged", f"{found}+[{fp}]", tp + fp.values)
        self.recall = self._share("recall", found, str(events), tp, events.values)
        self.precision = self._share(
            "precision", found, f"[{self.flagged}]", tp, self.flagged.values
        )
        right = n.number - fp.values - fn.values
        self.accuracy = self._share("accuracy", f"({n}-[{fp}]-[{fn}])", str(n), right, n.values)
        self._price()

    def _column(self, key: str, formula: str | list[str], values: Floats) -> Calc:
        return guards.given(self._book, self._book.ask(Fit).exists, f"cost_{key}", formula, values)

    def _share(self, key: str, part: str, whole: str, parts: Floats, wholes: Floats) -> Calc:
        fit = self._book.ask(Fit)
        return guards.given(
            self._book,
            fit.exists,
            f"cost_{key}",
            f"IF({whole}=0,{quote(UNDEFINED)},{part}/{whole})",
            parts / np.where(wholes, wholes, np.nan),
            otherwise=UNDEFINED * fit.ok,
        )

    def _count_mistakes(self) -> None:
        book, section, samples = self._book, self._section, self._book.ask(Samples)
        # A workbook of 0.2.0 counts the training samples here, and `verify` must do the same.
        is_earlier = book.witness.training_split(book.plan.room) is not None

        def tested(name: str, training: Named, held: Named) -> Calc:
            return fairest(book, name, training, training if is_earlier else held)

        self._count = section.add(tested("cost_samples", samples.count, samples.held_count))
        self._events = section.add(tested("cost_events", samples.positives, samples.held_positives))
        # The limits are on the scale of the rows' sort keys.
        rows = range(1, len(_PERCENTAGES) + 1)
        logits = (formulas.logit(f"[{self.thresholds}({i})]") for i in rows)
        keys = np.arcsinh(logistic.logit(self.thresholds.values)) - _ROUNDING
        limits = Calc(
            "cost_limit",
            [f"-{FAR}", *(f"ASINH({logit})-{_ROUNDING:G}" for logit in logits), str(FAR)],
            np.concatenate([[-FAR], keys, [FAR]]),
        )
        # No cells hold these weights: their formulas stand in the place of their names.
        picked = map(tested, ("", ""), samples.training, samples.held)
        among = Weights(*(Named(str(each.formula), each.values) for each in picked))
        _, _, zeros, ones = roc.tallies(book, section, "cost", among, section.add(limits))
        self.false_positives = self._column(
            "false_positives",
            [f"{self._count}-{self._events}-[{zeros}({i + 1})]" for i in rows],
            zeros.values[-1] - zeros.values[1:-1],
        )
        self.false_negatives = self._column(
            "false_negatives", [f"[{ones}({i + 1})]" for i in rows], ones.values[1:-1]
        )

    def _price(self) -> None:
        book, fp, fn = self._book, self.false_positives, self.false_negatives
        per_fp, per_fn = book.checked(FALSE_POSITIVE), book.checked(FALSE_NEGATIVE)
        self.total = total = self._column(
            "total",
            f"[{fp}]*{per_fp}+[{fn}]*{per_fn}",
            fp.values * per_fp.values + fn.values * per_fn.values,
        )
        dearer = is_above(f"[{total}]", f"MIN({total})*(1+{_ROUNDING:G})")
        marks = [
            phrases.when(
                f"IF({book.ask(Fit).exists}=1,NOT({dearer}),FALSE)",
                cost <= total.values.min() * (1 + _ROUNDING),
                book.say("report.cheapest"),
            )
            for cost in total.values
        ]
        self.cheapest = phrases.column("cost_cheapest", marks)
