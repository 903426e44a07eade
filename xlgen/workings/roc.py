"""The fit's predictions, its ROC curve and the area under that, the AUC.

Sorting in a spreadsheet takes time quadratic in the rows. So only some rows' z are sorted, the
edges, and the samples are counted in the bands at and between them. The curve is exact if the edges
include every row of one class. If both classes have too many rows for that, the edges are a
stratified sample, half from each class.
"""

from typing import NamedTuple

import numpy as np

from xlgen.book import PREDICTIONS, ROWS, Book
from xlgen.engine import classification
from xlgen.engine.classification import BESIDE, FAR, KEYS_PER_UNIT
from xlgen.layout.page import Calc, Fixed, Named
from xlgen.layout.section import Section
from xlgen.workings import predictions
from xlgen.workings.fit import Fit
from xlgen.workings.formulas import UNDEFINED
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples, Weights
from xlgen.xlsx.resolve import quote

MOST_EDGES = 1000
# Enough binary digits for any count.
_BITS = 30


class Tallies(NamedTuple):
    """Each class's samples by band of z, and their running totals."""

    zeros: Calc
    ones: Calc
    zeros_so_far: Calc
    ones_so_far: Calc


def fitted(book: Book) -> predictions.Predictions:
    """Each row's probability and class."""
    fit, complete = book.ask(Fit), book.ask(Rows).complete
    test, known = f"{fit.exists}*{complete}", (complete.values == 1) & fit.ok
    names = "row_probability", "fitted_class"
    return predictions.from_z(book, book.section("fit", PREDICTIONS), names, fit.z, test, known)


def sort_key(book: Book) -> Calc:
    z = book.ask(Fit).z
    # ROUND does not work element by element in every program.
    formula = f"INT(ASINH({z})*{KEYS_PER_UNIT:G}+0.5)/{KEYS_PER_UNIT:G}"
    keys = classification.keys(z.values)
    return book.section("fit", PREDICTIONS).calc("fitted_key", formula, keys, array="whole")


class Roc:
    def __init__(self, book: Book) -> None:
        self._book, self._fit, self._samples = book, book.ask(Fit), book.ask(Samples)
        self._section, self._key, room = book.section("edges"), book.ask(sort_key), book.plan.room
        self._size = min(room if book.ask(Rows).counted else room // 2 + 1, MOST_EDGES)
        self._i = self._section.add(Fixed("edge_i", np.arange(1, self._size + 1)))
        self.edges = self._sorted(self._picked(self._tickets()))
        section = book.section("bands")
        band = section.add(Fixed("roc_band", np.arange(1, 2 * self._size + 3)))
        # Each edge gives a limit just below it and one just above.
        beside = f"INDEX({self.edges},INT([{band}]/2))+{BESIDE:G}*(2*MOD([{band}],2)-1)"
        formula = f"IF([{band}]=1,-{FAR},IF([{band}]>{2 * self._size + 1},{FAR**2},{beside}))"
        # Not `section.calc`: in a file saved with 15 digits, a limit falls back onto its edge.
        self.limits = section.add(
            Calc("roc_limit", formula, classification.limits_around(self.edges.values))
        )
        self.training = tallies(book, section, "roc", self._samples.training, self.limits)
        self.held = tallies(book, section, "roc_held", self._samples.held, self.limits)

    def _tickets(self) -> Calc:
        """The running total of the rows' tickets in the draw for edges."""
        calc, samples, every = self._section.calc, self._samples, self._samples.per_row
        ones = f"({samples.training.ones}+{samples.held.ones})"
        row_ones = samples.training.ones.values + samples.held.ones.values
        positives, negatives = row_ones.sum(), every.values.sum() - row_ones.sum()
        class_sizes = calc(
            "edge_class_size",
            [f"SUM({every})-[edge_class_size(2)]", f"{samples.positives}+{samples.held_positives}"],
            [negatives, positives],
        )
        rarer = calc(
            "edge_rarer", f"IF([{class_sizes}(2)]<=[{class_sizes}(1)],1,0)", positives <= negatives
        )
        of_rarer = f"IF({rarer}=1,{ones},{every}-{ones})"
        in_rarer = row_ones if rarer.number else every.values - row_ones
        if self._book.ask(Rows).counted:
            # The calibration's groups are cut at the edges too, so they want every row.
            wanted, is_wanted = f"SIGN({every})", every.values > 0
            rows = f"SUMPRODUCT(({every}>0)*1)"
        else:
            rows, wanted, is_wanted = f"MIN({class_sizes})", of_rarer, in_rarer > 0
        smaller, larger = sorted((positives, negatives))
        # The extra tickets for a sample of the rarer class, or -1 while there are edges enough.
        extra = calc(
            "edge_extra",
            f"IF({rows}<={self._size},-1,INT(MAX({class_sizes})/MAX(MIN({class_sizes}),1))-1)",
            -1 if is_wanted.sum() <= self._size else larger // max(smaller, 1) - 1,
        )
        # With only array formulas on Predictions, `verify` need not load that sheet's values.
        per_row = self._book.section("edges", ROWS).calc
        tickets = per_row(
            "fitted_tickets",
            f"IF({extra}<0,{wanted},{every}+{extra}*{of_rarer})",
            is_wanted if extra.number < 0 else every.values + extra.number * in_rarer,
            array="whole",
        )
        running = f"[fitted_tickets_so_far(k-1)]+[{tickets}]"
        return per_row("fitted_tickets_so_far", running, np.cumsum(tickets.values), start=0)

    def _picked(self, tickets: Calc) -> Calc:
        """The keys of the rows whose tickets are drawn."""
        calc, i, size, key = self._section.calc, self._i, self._size, self._key
        total = calc("edge_total", f"MAX({tickets})", tickets.values[-1])
        numerator, denominator = classification.GOLDEN_RATIO
        start, end = f"INT(([{i}]-1)*{total}/{size})", f"INT([{i}]*{total}/{size})"
        within = f"INT(({end}-{start})*MOD(([{i}]-1)*{numerator},{denominator})/{denominator})"
        # The fraction keeps any two apart: programs differ on which of two equal limits counts.
        picks = calc(
            "edge_pick",
            f"{start}+{within}+[{i}]/{size + 1}",
            classification.stratified_picks(round(total.number), size) + i.values / (size + 1),
        )
        above = np.searchsorted(tickets.values, picks.values)
        passed = calc(
            "edge_passed", f"FREQUENCY({tickets},{picks})", np.diff(above, prepend=0), array="whole"
        )
        row = calc("edge_row", f"[edge_row(k-1)]+[{passed}]", above + 1, start=1)
        is_there = f"AND({self._fit.exists}=1,[{row}]<={self._book.plan.room})"
        keys = np.append(key.values, 0)[above] * self._fit.ok
        return calc("edge_key", f"IF({is_there},INDEX({key},[{row}]),0)", keys)

    def _sorted(self, picked: Calc) -> Calc:
        """Each different key once, in order."""
        calc, i = self._section.calc, f"[{self._i}]"
        ranked = calc("edge_ranked", f"SMALL({picked},{i})", np.sort(picked.values), start=-FAR)
        different = calc(
            "edge_different",
            f"[edge_different(k-1)]+SIGN([{ranked}]-[{ranked}(k-1)])",
            np.cumsum(np.diff(ranked.values, prepend=-np.inf) > 0),
            start=0,
        )
        kinds = calc("edge_kinds", f"MAX({different})", different.values[-1])
        own = f"INDEX({ranked},MATCH({i}+0.5,{different},1))"
        edges = classification.distinct_edges(ranked.values)
        return calc("edge_sorted", f"IF({i}<={kinds},{own},{FAR}+{i}-{kinds})", edges)

    def auc(self, name: str, held_out: bool) -> Calc:
        """For a sheet to place. It is blank with no fit or samples, and a dash with one class."""
        samples, (zeros, ones, zeros_so_far, _) = (
            self._samples,
            self.held if held_out else self.training,
        )
        count, positives = samples.count, samples.positives
        if held_out:
            count, positives = samples.held_count, samples.held_positives
        pairs = f"{positives}*({count}-{positives})"
        area = f"SUMPRODUCT({ones}*({zeros_so_far}-{zeros}/2))/({pairs})"
        return self._book.calc(
            name,
            f"IF(IF({self._fit.exists}=1,{count}>0,FALSE),"
            f'IF({pairs}=0,{quote(UNDEFINED)},{area}),"")',
            classification.area_under_curve(zeros.values, ones.values),
            otherwise=UNDEFINED if self._fit.ok and count.number else "",
        )


def tallies(book: Book, section: Section, scope: str, among: Weights, limits: Named) -> Tallies:
    """Each class's samples in the bands that run up to some limits, of which the first is -FAR."""
    fit, key, (count, ones) = book.ask(Fit), book.ask(sort_key), among
    wanted = f"IF({fit.exists}=1,SUM({count})>0,FALSE)"
    found = [
        section.calc(
            f"{scope}_{name}",
            f"IF({wanted},{_tally(book, formula, limits)},{limits}*0)",
            classification.tally(key.values, weights, limits.values) * fit.ok,
            array="whole",
        )
        for name, formula, weights in (
            ("zeros", f"({count}-{ones})", count.values - ones.values),
            ("ones", str(ones), ones.values),
        )
    ]
    so_far = (
        section.calc(
            f"{own}_so_far", f"[{own}_so_far(k-1)]+[{own}]", np.cumsum(own.values), start=0
        )
        for own in found
    )
    return Tallies(*found, *so_far)


def _tally(book: Book, weights: str, limits: Named) -> str:
    """FREQUENCY takes no weights, so it counts each binary digit of them in turn. Rows that are
    not wanted fall into the first band, which is then wiped."""
    key, bins = book.ask(sort_key), f"[{limits}(1:{len(limits.values) - 1})]"

    def count(bit: str) -> str:
        return f"FREQUENCY({key}-{2 * FAR}*(1-{bit}),{bins})"

    total = count(weights)
    if book.ask(Rows).counted:
        digits = {
            2**i: f"(INT({weights}/{2**i})-2*INT({weights}/{2 ** (i + 1)}))" for i in range(_BITS)
        }
        largest = book.ask(_largest_count)
        total = "+".join(
            f"IF({largest}<{value},0,{value}*{count(digit)})" for value, digit in digits.items()
        )
    return f"({total})*({limits}>-{FAR})"


def _largest_count(book: Book) -> Calc:
    samples = book.ask(Samples).per_row
    return book.section("counts").calc("largest_count", f"MAX({samples})", samples.values.max())
