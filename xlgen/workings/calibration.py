"""The training samples in tenths by probability, and Hosmer and Lemeshow's test on them."""

import numpy as np

from xlgen.book import Book
from xlgen.engine import classification, inference, logistic
from xlgen.engine.classification import BESIDE, FAR, LEAST_VARIANCE
from xlgen.layout.page import Calc, Fixed
from xlgen.workings import formulas, guards
from xlgen.workings.fit import Fit
from xlgen.workings.roc import Roc, sort_key
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples
from xlgen.workings.workarounds import zeros_like

GROUPS = 10


class Calibration:
    """Tied samples stay in one group, so a group may be empty."""

    def __init__(self, book: Book) -> None:
        self._book, self._fit, self._samples = book, book.ask(Fit), book.ask(Samples)
        self._section, self._key = book.section("calibration"), book.ask(sort_key)
        self._count_up_to(self._upper_limits())
        self._test()

    def _upper_limits(self) -> Calc:
        samples, key, count = self._samples, self._key, self._samples.training.count
        group = self._section.add(Fixed("group_number", np.arange(1, GROUPS + 1)))
        last = f"INT(({samples.count}-1)*[{group}]/{GROUPS})+1"
        lasts, limits = (samples.size - 1) * group.values // GROUPS + 1, np.zeros(GROUPS)
        if self._book.ask(Rows).counted:
            roc = self._book.ask(Roc)
            _, _, zeros, ones = roc.training
            formula = f"MIN({roc.limits}+{2 * FAR**2}*({zeros}+{ones}<{last}))"
            if self._fit.ok:
                limits = roc.limits.values[np.searchsorted(zeros.values + ones.values, lasts)]
        else:
            formula = f"SMALL({key}+{2 * FAR}*(1-{count}),{last})+{BESIDE:G}"
            if self._fit.ok:
                limits = np.sort(key.values[count.values > 0])[lasts - 1] + BESIDE
        guarded = f"IF({self._fit.exists}=1,{formula},0)"
        return self._section.calc("group_limit", guarded, limits, array="rows")

    def _count_up_to(self, limits: Calc) -> None:
        fit, key, (count, ones) = self._fit, self._key, self._samples.training
        chances = f"{count}*{formulas.sigmoids(fit.z)}"
        # The three totals share one pass.
        weights = f"{count}*{{1,0,0}}+{ones}*{{0,1,0}}+{chances}*{{0,0,1}}"
        totals = f"TRANSPOSE(MMULT(TRANSPOSE({weights}),1*({key}<=TRANSPOSE({limits}))))"
        group = np.searchsorted(limits.values, key.values)
        columns = count.values, ones.values, count.values * logistic.sigmoid(fit.z.values)
        found = [np.bincount(group, each, GROUPS + 1)[:GROUPS] * fit.ok for each in columns]
        magnitudes = [1, 1, 1 + self._samples.size * 1e-4]
        so_far = Calc(
            "group_so_far",
            f"IF({fit.exists}=1,{totals},{zeros_like(limits)}*{{1,1,1}})",
            np.cumsum(found, axis=1).T,
            magnitude=np.array([magnitudes]),
            array="whole",
        )
        self._section.add(so_far, start=Fixed("", np.zeros((1, len(found)))))
        self.count, self.ones, self.expected = (
            self._section.calc(
                f"group_{name}",
                f"[{so_far}(k,{j + 1})]-[{so_far}(k-1,{j + 1})]",
                found[j],
                magnitude=magnitudes[j],
            )
            for j, name in enumerate(("count", "ones", "expected"))
        )

    def _test(self) -> None:
        """It needs three groups. A sheet places its statistic, degrees of freedom and p."""
        book, n, seen, expected = self._book, self.count, self.ones, self.expected
        variance = f"[{expected}]*(1-[{expected}]/MAX([{n}],1))"
        parts = classification.hosmer_lemeshow(n.values, seen.values, expected.values)
        rest = np.maximum(n.values - expected.values, LEAST_VARIANCE)
        part = guards.only_if(
            book,
            f"{variance}>{LEAST_VARIANCE:G}",
            "group_part",
            f"([{seen}]-[{expected}])^2/({variance})",
            parts,
            magnitude=1 + parts * n.values / rest * 1e-3,
        )
        self._section.add(part)

        degrees = int(np.isfinite(part.values).sum()) - 2
        holds = bool(self._fit.testable.number) and degrees > 0
        condition = f"AND({self._fit.testable}=1,COUNT({part})>2)"
        total = np.nansum(part.values) if holds else np.nan
        self.statistic = guards.only_if(book, condition, "fit_hosmer", f"SUM({part})", total)
        self.degrees = guards.only_if(
            book, condition, "fit_hosmer_df", f"COUNT({part})-2", degrees if holds else np.nan
        )
        self.p = guards.only_if(
            book,
            condition,
            "fit_hosmer_p",
            f"CHIDIST({self.statistic},{self.degrees})",
            inference.chi_square_tail(self.statistic.number, degrees) if holds else np.nan,
            magnitude=guards.DISTRIBUTION,
        )


class Deciles:
    """The groups as Report shows them, and its chart's points. An empty group is blank."""

    def __init__(self, book: Book) -> None:
        groups, section = book.ask(Calibration), book.section("calibration")
        n, ones, expected = groups.count, groups.ones, groups.expected
        sizes = np.where(n.values > 0, n.values, np.nan)
        self.samples, self.events, self.share, self.probability = (
            guards.only_if(book, f"[{n}]>0", f"decile_{key}", formula, values)
            for key, formula, values in (
                ("samples", f"[{n}]", sizes),
                ("observed", f"[{ones}]", ones.values + 0 * sizes),
                ("share", f"[{ones}]/[{n}]", ones.values / sizes),
                ("probability", f"[{expected}]/[{n}]", expected.values / sizes),
            )
        )
        self.x, self.y = (
            section.calc(
                f"calibration_{key}",
                f"IF([{n}]>0,[{shown}],{formulas.OUT_OF_SIGHT})",
                np.nan_to_num(shown.values, nan=formulas.OUT_OF_SIGHT),
            )
            for key, shown in (("predicted", self.probability), ("observed", self.share))
        )
