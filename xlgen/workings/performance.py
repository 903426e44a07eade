"""How well the fit predicts the training samples, and the held-out ones."""

from typing import NamedTuple

import numpy as np

from xlgen.book import Book
from xlgen.engine import classification, logistic
from xlgen.inputs import THRESHOLD
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Details, Fixed, Named, Phrase
from xlgen.workings import formulas, guards, roc
from xlgen.workings.fit import Fit
from xlgen.workings.formulas import INFINITE, OUT_OF_SIGHT, UNDEFINED
from xlgen.workings.roc import Roc
from xlgen.workings.samples import Samples
from xlgen.workings.workarounds import failing_with
from xlgen.xlsx.resolve import quote

# Newton's method leaves an unbounded coefficient at about 25. A held-out sample this far on the
# wrong side of such a fit has an infinite error, and the size of z would only be an accident.
CONTRADICTED_Z = 15
# A chart cannot show more corners of the ROC curve than this.
_CURVE_POINTS = 250


class Points(NamedTuple):
    x: Calc
    y: Calc


class Measures:
    """Of one set of samples, for sheets to place. They are blank with no fit or no samples."""

    def __init__(self, book: Book, held_out: bool) -> None:
        fit, samples = book.ask(Fit), book.ask(Samples)
        self._book, self._scope = book, "test" if held_out else "fit"
        self._among = samples.held if held_out else samples.training
        self.count = samples.held_count if held_out else samples.count
        self.events = samples.held_positives if held_out else samples.positives
        self.negatives = book.calc(
            f"{self._scope}_negatives",
            f"{self.count}-{self.events}",
            self.count.number - self.events.number,
        )
        self._exist = f"IF({fit.exists}=1,{self.count}>0,FALSE)"
        self._do_exist = fit.ok and self.count.number > 0
        self.auc = book.ask(Roc).auc(f"{self._scope}_auc", held_out)
        if held_out:
            self.log_loss = _held_out_log_loss(book)
        else:
            mean = -fit.loglik.number / samples.divisor.number
            self.log_loss = self._measure("error", f"-{fit.loglik}/{self.count}", mean)
        self._classify()
        self._draw_roc(held_out)

    def _measure(self, key: str, formula: str, value: float) -> Calc:
        return guards.only_if(
            self._book,
            self._exist,
            f"{self._scope}_{key}",
            formula,
            value if self._do_exist else np.nan,
            otherwise=UNDEFINED if self._do_exist else "",
        )

    def _classify(self) -> None:
        """The confusion matrix at the threshold, and the rates that follow from it."""
        predicted, (count, ones) = self._book.ask(roc.fitted).predicted, self._among
        (tn, fp), (fn, tp) = classification.confusion(
            np.nan_to_num(predicted.values), *self._among.values
        )
        checked = failing_with(self._book.checked(THRESHOLD))
        self.tp = self._measure("tp", f"SUMPRODUCT({ones},{predicted}){checked}", tp)
        self.fp = self._measure("fp", f"SUMPRODUCT({count},{predicted})-{self.tp}", fp)
        self.fn = self._measure("fn", f"{self.events}-{self.tp}", fn)
        self.tn = self._measure("tn", f"{self.negatives}-{self.fp}", tn)

        def rate(key: str, right: list[Calc], wrong: list[Calc]) -> Calc:
            part, whole = ("+".join(map(str, cells)) for cells in (right, right + wrong))
            found, total = (sum(c.number for c in cells) for cells in (right, right + wrong))
            formula = f"IF({whole}=0,{quote(UNDEFINED)},({part})/({whole}))"
            return self._measure(key, formula, found / total if total else np.nan)

        self.accuracy = rate("accuracy", [self.tp, self.tn], [self.fp, self.fn])
        self.precision = rate("precision", [self.tp], [self.fp])
        self.recall = rate("recall", [self.tp], [self.fn])
        self.specificity = rate("specificity", [self.tn], [self.fp])

    def _draw_roc(self, held_out: bool) -> None:
        """The curve, and the threshold's point on it. Both are out of sight with one class."""
        book, calc = self._book, self._book.section("performance").calc
        tallies = book.ask(Roc).held if held_out else book.ask(Roc).training
        scope, band = "roc_held" if held_out else "roc", book.ask(_drawn_bands)
        others = self.negatives
        self.has_curve = drawn = calc(
            f"{scope}_drawn",
            f"IF({self._exist},SIGN({self.events}*{others}),0)",
            self._do_exist and 0 < self.events.number < self.count.number,
        )

        def coordinate(key: str, formula: str, values: np.ndarray) -> Calc:
            return calc(
                f"{scope}_{key}",
                f"IF({drawn}=1,{formula},{OUT_OF_SIGHT})",
                np.where(drawn.number, values, OUT_OF_SIGHT),
            )

        def rate(key: str, so_far: Calc, total: object) -> Calc:
            # From whole counts, so that the last point is exactly 1 and stays on the chart.
            values = 1 - so_far.values[band.values.astype(int) - 1] / max(so_far.values[-1], 1)
            return coordinate(key, f"1-INDEX({so_far},[{band}])/{total}", values)

        self.curve = Points(
            rate("false_rate", tallies.zeros_so_far, others),
            rate("true_rate", tallies.ones_so_far, self.events),
        )
        self.at_threshold = Points(
            coordinate("threshold_x", f"1-{self.specificity}", 1 - self.specificity.values),
            coordinate("threshold_y", str(self.recall), self.recall.values),
        )


class Performance:
    def __init__(self, book: Book) -> None:
        self.training, self.held = Measures(book, held_out=False), Measures(book, held_out=True)
        # Only the training samples' confusion matrix has a place of its own on Fit.
        for cell in (self.held.tn, self.held.fp, self.held.fn, self.held.tp):
            book.section("performance").add(cell)


def fairest(book: Book, name: str, training: Named, held: Named) -> Calc:
    """A figure of the held-out samples if there are any, and otherwise of the training samples."""
    count = book.ask(Samples).held_count
    shown = held if count.number else training
    details = shown.details if isinstance(shown, Calc) else Details()
    return Calc(name, f"IF({count}>0,{held},{training})", shown.values, **details)


def fairest_heading(book: Book, scope: str) -> Phrase:
    """Says which samples `fairest` takes, in the words of one section of the catalogues."""
    count = book.ask(Samples).held_count
    held, training = book.say(f"{scope}.on_held_out"), book.say(f"{scope}.on_training")
    return phrases.when(f"IFERROR({count}>0,FALSE)", count.number, held, training)


def _drawn_bands(book: Book) -> Calc:
    """Every band of z that makes a corner of the curve, or evenly spaced ones if there are many."""
    section, found, far = book.section("performance"), book.ask(Roc), classification.FAR
    points = min(len(found.limits.values), _CURVE_POINTS)
    i = section.add(Fixed("roc_point", np.arange(points)))
    last = section.calc(
        "roc_last",
        f"2*SUMPRODUCT(({found.edges}<{far})*1)+1",
        2 * (found.edges.values < far).sum() + 1,
    )
    return section.calc(
        "roc_place", f"INT([{i}]*{last}/{points - 1})+1", i.values * last.number // (points - 1) + 1
    )


def _held_out_log_loss(book: Book) -> Calc:
    fit, samples = book.ask(Fit), book.ask(Samples)
    z, (count, ones), total = fit.z, samples.held, samples.held_count
    worst = f"MAX(MAX({z}*({count}>{ones})),MAX(-{z}*({ones}>0)))"
    error = (
        f"IF(AND({fit.unbounded}>0,{worst}>{CONTRADICTED_Z}),{quote(INFINITE)},"
        f"SUM({formulas.row_errors(z, count, ones)})/{total})"
    )
    wrong_way = np.maximum(z.values * (count.values > ones.values), -z.values * (ones.values > 0))
    is_infinite = bool(fit.unbounded.number) and wrong_way.max() > CONTRADICTED_Z
    is_number = fit.ok and total.number and not is_infinite
    errors = logistic.row_errors(z.values, count.values, ones.values)
    working = guards.only_if(
        book,
        f"IF({fit.exists}=1,{total}>0,FALSE)",
        "held_log_loss",
        error,
        errors.sum() / total.number if is_number else np.nan,
        otherwise=INFINITE * bool(is_infinite),
        array="whole",
    )
    return book.section("performance").add(working).copy("test_error")
