"""Finds the numbers, such as 999 and -1, that surveys and instruments write for "no value"."""

import re
from collections.abc import Iterable

import numpy as np

from xlgen.arrays import Floats
from xlgen.data.columns.column import SourceColumn, missing_option
from xlgen.data.text import tidy
from xlgen.engine.logistic import distinct
from xlgen.errors import XlgenError, listing

# 99 is "no answer", and 98, 97 or 88 are its variants, such as "refused" and "does not apply".
_CODE = re.compile(r"-?(9+[6-9]?(\.9+)?|88+|77+)|-[1-8]")
# A column has only a few codes, and they are its lowest or its highest values.
_MOST_CODES = 4
# A number that fills nearly the whole column works as a flag, like 999 days for "never".
_LARGEST_SHARE = 0.9


def looks_like_code(value: object) -> bool:
    return bool(_CODE.fullmatch(tidy(value)))


def far_codes(values: Floats) -> list[float]:
    """The numbers that look like codes and stand far apart from the rest of their column."""
    values = values[~np.isnan(values)]
    found = distinct(values)
    low = _codes_below(found)
    high = _far_end(found[len(low) :], least=0)
    # In a column of counts, one 9 may well stand apart. A code is used more than once.
    if high == [9] and (values == 9).sum() == 1:
        high = []
    codes = low + high
    return codes if codes and np.isin(values, codes).mean() < _LARGEST_SHARE else []


def _far_end(ascending: Floats, least: float) -> list[float]:
    """The codes at the top that are much larger than any other value."""
    for count in range(1, min(_MOST_CODES, len(ascending) - 2) + 1):
        code, rest = ascending[-count], ascending[:-count]
        if code <= least or not looks_like_code(code):
            break
        # 99 can be a real age or score, so it must stand further apart than 999 must.
        if code > (2 if code <= 99 else 1.5) * max(rest[-1], -rest[0]):
            return list(ascending[-count:].tolist())
    return []


def _codes_below(ascending: Floats) -> list[float]:
    negative, rest = ascending[ascending < 0], ascending[ascending >= 0]
    are_codes = 0 < len(negative) <= _MOST_CODES and all(map(looks_like_code, negative))
    if are_codes and len(rest) and (negative[-1] < -9 or _is_off_the_scale(negative, rest)):
        return list(negative.tolist())
    return [-code for code in _far_end(-ascending[::-1], least=9)]


def _is_off_the_scale(negative: Floats, rest: Floats) -> bool:
    """-1 is a value if it is the next step down from 1 and 0, if the scale is symmetrical, or if
    the gap is small beside the spread of the other values, as in the tail of a test score."""
    if len(rest) < 2 or np.array_equal(-negative[::-1], rest):
        return False
    gap = rest[0] - negative[-1]
    # A scale that skips 0 does not go on below it.
    steps = 1.5 if rest[0] > 0 else 2
    return bool(gap > steps * np.median(np.diff(rest)) and gap > rest.std() / 4)


def refuse_codes(suspects: Iterable[tuple[SourceColumn, Floats, list[float]]]) -> None:
    """Ask about every column at once. Each comes with its numbers, and the codes among them."""
    asked, places = {}, []
    for column, values, codes in suspects:
        table = column.table
        # A list for all columns is complete, and COL= with no text says that COL has no code.
        if codes and table.missing is None and "" not in table.missing_in.get(column.name, ()):
            asked[column.name] = list(map(tidy, codes))
            places.append(table.place(int(np.argmax(np.isin(values, codes))), column.index))
    if not asked:
        return
    (_, first), *others = asked.items()
    also = listing(f"{' and '.join(texts)} in '{name}'" for name, texts in others)
    raise XlgenError(
        f"{places[0]}: {' and '.join(first)} may be a code for a missing value, because it is far "
        f"from the column's other values.{f' The same goes for {also}.' * bool(others)} "
        f"Pass {missing_option(table, asked)} to treat such codes as missing, "
        f"or {missing_option(table, dict.fromkeys(asked, ('',)))} to use them as numbers."
    )
