"""Finds the rows below a header that are no samples: totals, remarks and repeated headers.

A word alone proves nothing, since `Total` and `Average` also name operations and grades.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial
from math import fsum, isclose

from xlgen.data import numerals
from xlgen.data.files.grid import Row
from xlgen.data.table.header import is_quantity
from xlgen.data.text import could_be_missing, fold, is_filled
from xlgen.dataset import DASHES

_TOTAL_WORD = (
    r"(grand |sub-?)?totals?|sum|average|avg|mean|(zwischen|gesamt)?summe|gesamt(ergebnis)?"
    r"|insgesamt|mittelwert|durchschnitt|ergebnis|合計|総計|総合計|小計|集計|計|平均"
)
_TOTAL = re.compile(rf"({_TOTAL_WORD})(\W.*)?|.*\W({_TOTAL_WORD})")
_NEARLY_A_NUMBER = re.compile(r"((about|approx\.?|ca\.?|[<>~≈約]) ?)?-?\d\S*( \S+)?")
_SAMPLED_ROWS = 200
_EDGE_ROWS = 10
_MOST_TOTALS = 2000


def find_asides(header: Sequence[Row], rows: Sequence[Row]) -> set[int]:
    """The positions of the rows that are no samples."""
    body = _Body(rows)
    found = {i for i, row in enumerate(rows) if row in header}
    # Units and descriptions stand under the header, and sources and legends at the foot.
    for edge in (range(len(rows)), reversed(range(len(rows)))):
        for _, i in zip(range(_EDGE_ROWS), edge, strict=False):
            if i not in found and not body.is_remark(i):
                break
            found.add(i)
    labelled: dict[object, list[int]] = defaultdict(list)
    is_total = cache(lambda cell: bool(_TOTAL.fullmatch(fold(cell))))
    for i, row in enumerate(rows):
        first = row[0] or next(filter(is_filled, row))
        if not isinstance(first, str) or (first[-1].isdigit() and first[0] in "0123456789.-"):
            continue
        if is_total(first):
            labelled[first].append(i)
        elif len(row) - row.count("") - row.count(None) == 1 and body.is_remark(i):
            found.add(i)
    suspects = found.union(*labelled.values())
    for positions in labelled.values() if len(suspects) <= _MOST_TOTALS else ():
        # A label that stands on one true sample is a level.
        if all(body.is_total(i, suspects) for i in positions):
            found.update(positions)
    last = next((i for i in reversed(range(len(rows))) if i not in found), 0)
    if last > 2 and body.is_bare_total(last, found):
        found.add(last)
    return found


def _holds_numbers(sampled: Sequence[Row], j: int) -> bool:
    texts = [fold(cell) for cell in _cells(sampled, j) if not could_be_missing(cell)]
    return 2 * sum(map(is_quantity, texts)) > len(texts)


def _values(rows: Sequence[Row], sampled: Sequence[Row], j: int) -> list[float | None]:
    cells = _cells(rows, j)
    shown = numerals.marks_shown(fold(c) for c in _cells(sampled, j) if isinstance(c, str))
    mark = max(".,", key=shown.count)
    parsed = {c: numerals.parse(fold(c), mark if isinstance(c, str) else ".") for c in {*cells}}
    return [parsed[cell] for cell in cells]


class _Body:
    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.sampled = rows[:: len(rows) // _SAMPLED_ROWS + 1]
        # Cached methods would make a cycle, which would keep the file's cells in memory.
        self.holds_numbers = cache(partial(_holds_numbers, self.sampled))
        self.values = cache(partial(_values, rows, self.sampled))

    def _texts(self, i: int) -> dict[int, str]:
        return {
            j: fold(c) for j, c in enumerate(self.rows[i]) if c != "" and not could_be_missing(c)
        }

    def is_remark(self, i: int) -> bool:
        """Whether a row holds words where the others hold numbers, and nothing that they hold."""
        texts = self._texts(i)
        if all(cell in DASHES for cell in self.rows[i] if is_filled(cell)):
            return True
        if not texts or any(
            is_quantity(text) for j, text in texts.items() if self.holds_numbers(j)
        ):
            return False
        among_numbers = [text for j, text in texts.items() if self.holds_numbers(j)]
        if any(map(_NEARLY_A_NUMBER.fullmatch, among_numbers)):
            return False
        is_sentence = len(texts) == 1 and re.search(r"^[#*※`]|[:。]|( .+){3}", min(texts.values()))
        return bool(among_numbers or is_sentence) and not any(
            text == fold(cell)
            for j, text in texts.items()
            if not self.holds_numbers(j)
            for cell in _cells((row for row in self.sampled if row is not self.rows[i]), j)
        )

    def is_total(self, i: int, others: set[int]) -> bool:
        """Whether a row with a label such as `Total` bears that label out."""
        texts = self._texts(i)
        figures = [j for j, text in texts.items() if is_quantity(text)]
        if list(texts) == [0] and len(self.rows[i]) > 2:
            return True
        if texts and self.holds_numbers(min(texts)):
            return True
        group_start = max((k + 1 for k in others if k < i), default=0)
        is_outermost = i < _EDGE_ROWS or i >= len(self.rows) - _EDGE_ROWS
        spans = [range(group_start, i), *[range(len(self.rows))] * is_outermost]
        for span in spans if figures else ():
            sums = sum(self._sums_up(i, j, span, others, or_mean=False) for j in figures)
            # A sample can be near the mean in one column, so a row of means must be so in all.
            is_means = len(figures) == len(texts) - 1 and all(
                self._sums_up(i, j, span, others, or_mean=True) for j in figures
            )
            if is_means or 2 * sums >= len(figures):
                return True
        return False

    def is_bare_total(self, i: int, others: set[int]) -> bool:
        """Whether a row with no label holds nothing but sums of the rows above."""
        texts = self._texts(i)
        if len(texts) < 2 or not all(map(numerals.looks_numeric, texts.values())):
            return False
        # Spares reading whole columns: a sum is no value that a sample has.
        earlier = [row for row in self.sampled if row is not self.rows[i]]
        if any(self.rows[i][j] in _cells(earlier, j) for j in texts):
            return False
        return all(self._sums_up(i, j, range(i), others | {i}, or_mean=False) for j in texts)

    def _sums_up(self, i: int, j: int, span: range, others: set[int], or_mean: bool) -> bool:
        values = self.values(j)
        terms = [term for k in span if k not in others and (term := values[k]) is not None]
        claimed = values[i]
        if claimed is None or len(terms) < 2 or max(map(abs, terms)) > 1e300:
            return False
        total = fsum(terms)
        # A sum that one of its terms equals, as in 0 + 0 + 1, proves nothing.
        if isclose(claimed, total, rel_tol=1e-6) and claimed not in terms:
            return True
        decimals = len(f"{claimed:.15g}".partition(".")[2])
        slack = 0.5 * 10.0**-decimals if decimals else 0
        mean = total / len(terms)
        return or_mean and isclose(claimed, mean, abs_tol=slack)


def _cells(rows: Iterable[Row], j: int) -> list[object]:
    return [row[j] if j < len(row) else None for row in rows]
