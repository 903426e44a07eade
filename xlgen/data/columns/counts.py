"""Tables in which a row stands for many samples."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from xlgen import limits
from xlgen.arrays import Floats, Mask
from xlgen.data.advice import option
from xlgen.data.columns.column import SourceColumn
from xlgen.data.table import Table
from xlgen.data.text import fold, tidy
from xlgen.dataset import Dataset
from xlgen.errors import XlgenError

_COUNT_NAME = re.compile(
    r"counts?|cnt|freq(uency)?|n|num(ber)?|total|cases|weights?|wt|anzahl|häufigkeit"
    r"|度数|頻度|人数|件数|個数"
)
_TRIALS_NAME = re.compile(
    rf"{_COUNT_NAME.pattern}|(.*[\W_])?(trials|total|tested|exposed|size)|合計|総数|試行(回)?数"
)
_FAILURES_NAME = re.compile(
    r".*(controls?|fail(ures?|ed)?|healthy|alive|lived|survived|対照群?|失敗数?|生存数?)"
    r"|(non|not[\W_]|非).+"
)


def check_counts(data: Dataset, table: Table) -> None:
    """Refuse counts that are not whole, or that contradict each other."""
    if (counter := data.counter) is None:
        return

    def refuse(name: str, cells: Floats, wrong: Mask, complaint: str) -> None:
        if wrong.any():
            row = int(np.argmax(wrong))
            place = table.place(row, table.names.index(name))
            raise XlgenError(f"{place}: '{tidy(float(cells[row]))}' {complaint}")

    for field in (counter,) if counter.role == "count" else (counter, data.target):
        wrong = (field.cells < 0) | (field.cells % 1 > 0)
        refuse(field.name, field.cells, wrong, "is not a count. It must be a whole number from 0.")
    if counter.role == "trials":
        successes = data.target.cells
        complaint = f"is more than the trials in '{counter.name}', which must include the failures."
        refuse(data.target.name, successes, successes > counter.cells, complaint)
    complaint = f"takes the total past the limit of {limits.SAMPLES:,} samples."
    refuse(counter.name, counter.cells, np.nancumsum(data.samples) > limits.SAMPLES, complaint)


def _whole_numbers(column: SourceColumn) -> Floats | None:
    try:
        values = column.numbers() if column.is_numeric and not column.is_empty else None
    except XlgenError:
        return None
    return None if values is None or (values < 0).any() or (values % 1 > 0).any() else values


def could_be_counts(target: SourceColumn, columns: Sequence[SourceColumn]) -> bool:
    """A quick test, which spares reading the columns that are not in use."""
    return _is_balanced(target) or any(map(_has_count_name, columns))


def _has_count_name(column: SourceColumn) -> bool:
    return bool(_COUNT_NAME.fullmatch(fold(column.name)))


def _is_balanced(target: SourceColumn) -> bool:
    outcomes = np.bincount(target.codes)
    return bool(len(outcomes) == 2 and outcomes[0] == outcomes[1] > 2)


def refuse_uncounted(
    target: SourceColumn, others: Sequence[SourceColumn], named: set[int], features: Sequence[str]
) -> None:
    """Stop at a table that lists each combination once, with a column for how often it occurs."""
    for column in others:
        has_name = _has_count_name(column)
        # With no telling name, it takes a whole table: both outcomes for every combination.
        if column.index in named or not (
            has_name or (column is others[-1] and _is_balanced(target))
        ):
            continue
        values = _whole_numbers(column)
        if values is None or np.nanmax(values) < 2 or not (has_name or len(column.distinct) > 3):
            continue
        codes = [other.codes.tolist() for other in others if other is not column]
        patterns = list(zip(*codes, strict=True)) or [()] * len(values)
        paired = sum(count for count in Counter(patterns).values() if count > 1)
        is_listed_once = len(set(zip(patterns, target.codes.tolist(), strict=True))) == len(values)
        if codes and is_listed_once and paired >= len(values) * (0.5 if has_name else 1):
            inputs = option("--features", *dict.fromkeys([*features, column.name]))
            raise XlgenError(
                f"{target.table.label} looks like a table of counts: it lists each combination "
                f"once. Pass {option('--count', column.name)} if '{column.name}' says how many "
                f"samples a row stands for, or {inputs} if it is an input."
            )


def successes_advice(target: SourceColumn) -> str:
    """What to do if a target of whole numbers counts successes."""
    table, successes = target.table, _whole_numbers(target)
    for index, name in enumerate(table.names):
        is_failures = _FAILURES_NAME.fullmatch(fold(name))
        if index == target.index or not (is_failures or _TRIALS_NAME.fullmatch(fold(name))):
            continue
        if successes is None or (counts := _whole_numbers(SourceColumn(table, index))) is None:
            continue
        if is_failures:
            return (
                f"Pass {option('--failures', name)} if it counts successes, and '{name}' failures."
            )
        if not (successes > counts).any():
            return f"Pass {option('--trials', name)} if it counts successes out of '{name}'."
    return "If it counts successes, name another column in --trials or in --failures."
