"""Turns the outcome column into 0 and 1."""

from typing import NamedTuple

import numpy as np

from xlgen.data import numbers
from xlgen.data.columns import Column
from xlgen.data.table import Table
from xlgen.data.text import DASHES, fold
from xlgen.engine.logistic import Floats, Ints
from xlgen.errors import XlgenError, listing

_PAIRS = (
    "0 1; -1 1; - +; false true; f t; no yes; n y; fail pass; failed passed; failure success; "
    "negative positive; falsch wahr; nein ja; 不合格 合格; 否 合; いいえ はい; 偽 真; 無 有; "
    "なし あり; 無し 有り; 陰性 陽性; 失敗 成功; 不可 可; × ○; × 〇; × ◯; ✕ ○"
)
# Each is (negative, positive).
_KNOWN = [tuple(pair.split()) for pair in _PAIRS.split("; ")]


class Outcome(NamedTuple):
    # NaN where it is missing.
    t: Floats
    negative: str
    positive: str


def _key(label: object) -> str:
    text = fold(label)
    value = numbers.parse(text.replace(",", "."), ".")
    return text.rstrip(".。") if value is None else f"{value + 0:.15g}"


def read_target(column: Column, rows: Ints, positive: object | None) -> Outcome:
    codes, labels = column.categories(rows)
    if len(labels) > 2:
        # Beside two real labels, a dash means that the outcome is missing.
        answered = np.array([column.texts[row] not in DASHES for row in rows])
        codes[~answered] = -1
        codes[answered], labels = column.categories(rows[answered])
    keys = [_key(label) for label in labels]
    where = f"{column.table.label}, column '{column.name}'"
    if not labels:
        raise XlgenError(f"{where} has no values. If it holds formulas, open the file and save it.")
    if len(labels) > 2:
        counts = np.bincount(codes[codes >= 0])
        found = listing(f"{labels[i]} ({counts[i]}×)" for i in np.argsort(-counts, kind="stable"))
        line = column.table.lines[rows[np.argmax(codes == counts.argmin())]]
        raise XlgenError(
            f"{where} has {len(labels)} different values, but a target needs two: {found}. "
            f"The rarest is on {column.table.row_word} {line}. "
            "Correct it, or choose another --target."
        )
    if positive is not None:
        positive_key = _key(positive)
        if positive_key not in keys:
            raise XlgenError(f"--positive {positive}: {where} holds only {' and '.join(labels)}.")
    elif pair := next((pair for pair in _KNOWN if set(keys) <= set(pair)), None):
        positive_key = pair[1]
    else:
        raise XlgenError(
            f"{where} holds {' and '.join(labels)}. Say which counts as 1, "
            f"for example with --positive {labels[-1]}"
        )
    is_positive = [key == positive_key for key in keys]
    named = dict(zip(is_positive, labels, strict=True))
    t = np.array([*is_positive, np.nan], dtype=float)[codes]
    return Outcome(t, named.get(False, "–"), named.get(True, positive_key))


def missing_target(table: Table) -> XlgenError:
    """The error for when no target is named: it lists the columns that could be one."""
    rows, offers = np.arange(len(table.lines)), []
    for index, name in enumerate(table.names):
        column = Column(table, index)
        if name and len(column.counts) <= 10 and len(labels := column.categories(rows)[1]) == 2:
            offers.append(f"{name} ({' / '.join(labels)})")
    if offers:
        found = f"These columns have two values: {listing(offers, 30)}."
    else:
        found = (
            f"It needs two values, and none of these has: {listing(filter(None, table.names), 30)}."
        )
    return XlgenError(f"Name the column of {table.label} to predict, with --target. {found}")
