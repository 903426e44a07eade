"""Reads a log: each update's weights, its sample if given, and the digits that were printed."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from xlgen import limits
from xlgen.data import frames
from xlgen.data.columns import Column
from xlgen.data.finding import read_table
from xlgen.data.table import Table
from xlgen.data.text import fold
from xlgen.engine.logistic import Floats
from xlgen.errors import XlgenError, listing

_BIAS_NAMES = ("b", "bias", "intercept", "バイアス", "切片")
_SAMPLE_NAMES = ("n", "sample")
_STEP_NAMES = ("k", "step", "update", "iteration", "iter")
_PRINTED = re.compile(r"(?m)^[^\d.,\n]*(\d*)[.,]?(\d*)(?:e([-+]?\d{1,3}))?.*$")
_SAMPLED_ROWS = 2000


class LogTable(NamedTuple):
    label: str
    # NaN from where the program overflowed.
    weights: Floats
    blur: Floats
    samples: Floats | None
    # Whether the first row looks like the start, and not like an update.
    opens_with_start: bool
    steps_from_zero: bool


def read_log(source: Any, names: Sequence[str], start: Floats) -> LogTable:
    table = _table(source, len(names))
    found = {fold(name): i for i, name in reversed(list(enumerate(table.names)))}
    rows = np.arange(len(table.lines))

    def take(*candidates: str) -> Column | None:
        key = next((fold(name) for name in candidates if fold(name) in found), None)
        return None if key is None else Column(table, found.pop(key))

    # Programs that count from 0 print w0, w1, ...
    first = int("w0" not in found or f"w{len(names)}" in found)
    wanted = [
        (f"w{j}", f"w_{j}", f"w[{j}]", name, f"w_{name}", *["w"] * (len(names) == 1))
        for j, name in enumerate(names, first)
    ]
    columns = []
    for candidates in (*wanted, _BIAS_NAMES):
        if not (column := take(*candidates)):
            raise XlgenError(
                f"{table.label} has no column {candidates[0]}. This model's log needs "
                f"{listing(each[0] for each in wanted)} and b; "
                f"it has {listing(filter(None, table.names), 30)}."
            )
        columns.append(column)
    if (extra := f"w{len(names) + first}") in found:
        raise XlgenError(
            f"{table.label} has a column {extra}, but the data give only {len(names)} inputs. "
            "Name the right SOURCE."
        )
    weights = np.column_stack([column.numbers(None, rows, finite=False) for column in columns])
    for row, j in np.argwhere(np.isnan(weights))[:_SAMPLED_ROWS].tolist():
        if not fold(columns[j].cells[row]):
            raise XlgenError(f"{table.place(row, columns[j].index)} is empty.")
    weights[np.abs(weights) > limits.MAGNITUDE] = np.nan
    blur = _blur(columns, weights)
    sample_column, step_column = take(*_SAMPLE_NAMES), take(*_STEP_NAMES)
    samples = sample_column.numbers(None, rows, finite=False) if sample_column else None
    steps = step_column.numbers(None, rows, finite=False) if step_column else rows + 1.0
    if step_column and (skips := np.flatnonzero(np.diff(steps) != 1)).size:
        raise XlgenError(
            f"{table.place(skips[0] + 1, step_column.index)}: the steps do not go up by 1. "
            "Log the weights after every update."
        )
    no_sample = samples is not None and np.isnan(samples[0])
    unmoved = np.allclose(weights[0], start, rtol=1e-6, atol=0) and (weights != weights[0]).any()
    return LogTable(
        table.label,
        weights,
        blur,
        samples,
        len(rows) > 1 and bool(no_sample or unmoved),
        steps[0] == 0,
    )


def _table(source: Any, inputs: int) -> Table:
    if isinstance(source, str | os.PathLike):
        return read_table(Path(source), _BIAS_NAMES, None, None, limits.STEPS)
    table = frames.table_of(source, "log", limits.STEPS)
    if table.names == [f"x{j + 1}" for j in range(inputs + 1)]:
        # A bare array holds the weights and then the bias.
        table.names[:] = [*(f"w{j + 1}" for j in range(inputs)), "b"]
    return table


def _blur(columns: list[Column], weights: Floats) -> Floats:
    """Half a unit in the last printed place, whether decimals or significant digits were fixed.

    Trailing zeros are often dropped, so the most digits seen in a column stand for all its cells.
    """
    digits = np.array([_digits(column) for column in columns])
    # A column that hardly varies says little about the format, so it borrows from the others.
    varied = np.array([len(np.unique(cells[:_SAMPLED_ROWS])) > 3 for cells in weights.T])
    decimals, significant = np.where(varied[:, None], digits, digits.max(axis=0)).T
    with np.errstate(divide="ignore"):
        magnitude = np.floor(np.log10(np.abs(np.nan_to_num(weights))))
    return np.asarray(np.maximum(10.0**-decimals, 10.0 ** (magnitude - significant + 1)) / 2)


def _digits(column: Column) -> tuple[int, int]:
    """The most decimal places, and the most significant digits, in a column."""
    cells = column.cells[:: len(column.cells) // _SAMPLED_ROWS + 1]
    printed = _PRINTED.findall("\n".join(map(fold, cells)))
    decimals = max(len(fraction) - int(exponent or 0) for _, fraction, exponent in printed)
    return decimals, max(
        1, *(len((whole + fraction).lstrip("0")) for whole, fraction, _ in printed)
    )
