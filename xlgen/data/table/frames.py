"""Makes a table of arrays, data frames or a recipe's own rows."""

import datetime
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from xlgen import limits
from xlgen.data.table import Table
from xlgen.data.text import tidy
from xlgen.errors import XlgenError

_PLAIN = (str, int, float, type(None), datetime.date, datetime.time, datetime.timedelta)
_PANDAS_MISSING = ("NAType", "NaTType")
_SUPPORTED = "a data frame, a mapping of names to columns, an array or a list of rows"


class Rows(NamedTuple):
    """A recipe's own rows."""

    names: Sequence[str]
    rows: Sequence[Sequence[object]]
    lines: Sequence[int] | None = None


def table_of(source: Any, label: str, most_rows: int) -> Table:
    """A data frame or a mapping keeps its column names. An array's columns are x1, x2, …"""
    named, has_names = _named_columns(source, label)
    for name, column in named:
        is_column = hasattr(column, "__len__") and getattr(column, "ndim", 1) == 1
        if not is_column or isinstance(column, str | bytes | Mapping | Set):
            raise XlgenError(
                f"Column '{tidy(name)}' of the {label} is of type {type(column).__name__}. "
                "It must be a list, a series or an array with one value for each row."
            )
    _require_same_index((column for _, column in named), f"The columns of the {label}")
    lengths = {len(column) for _, column in named}
    if len(lengths) != 1 or 0 in lengths:
        raise XlgenError(
            f"The columns of the {label} must all have the same number of rows, above 0."
        )
    rows = lengths.pop()
    limits.require(rows, most_rows, f"rows in the {label}", "Pass fewer rows.")
    limits.require(rows * len(named), limits.TABLE_CELLS, f"cells in the {label}", "Pass fewer.")
    lines = source.lines if isinstance(source, Rows) else None
    return Table(
        label,
        [tidy(name) for name, _ in named],
        [_cells(column, label) for _, column in named],
        range(1, rows + 1) if lines is None else lines,
        ".",
        row_word="row" if lines is None else "line",
        headerless=not has_names,
        declared={
            tidy(name): column.dtype.categories.tolist() if column.dtype.ordered else ()
            for name, column in named
            if hasattr(getattr(column, "dtype", None), "categories") and hasattr(column, "tolist")
        },
    )


def with_outcomes(source: Any, outcomes: Any, label: str) -> Table:
    """A table of the inputs, with the target's values as its last column."""
    table = table_of(source, label, limits.DATA_ROWS)
    column = table_of(outcomes, "target", limits.DATA_ROWS)
    if len(column.columns) > 1 or len(column.lines) != len(table.lines):
        raise XlgenError(
            f"The target must be one column with {len(table.lines):,} rows, like the data."
        )
    parts = source.values() if isinstance(source, Mapping) else [source]
    _require_same_index([*parts, outcomes], "The data and the target")
    name = tidy(getattr(outcomes, "name", None)) if column.headerless else column.names[0]
    if not name:
        name = "target" if "t" in table.names else "t"
    return replace(table, names=[*table.names, name], columns=[*table.columns, *column.columns])


def _named_columns(source: Any, label: str) -> tuple[list[tuple[object, Any]], bool]:
    """The columns, and whether their names are their own."""
    if isinstance(source, type):
        raise XlgenError(f"The {label} must be {_SUPPORTED}, not the class {source.__name__}.")
    if isinstance(source, Rows):
        if any(len(row) != len(source.names) for row in source.rows):
            raise XlgenError(f"Each row of {label} must have {len(source.names)} values.")
        return [
            (name, [row[j] for row in source.rows]) for j, name in enumerate(source.names)
        ], True
    if hasattr(source, "to_pydict"):
        source = source.to_pydict()
    # pandas lets two columns share a name, so it is asked for them in turn.
    if isinstance(source, Mapping) or (hasattr(source, "columns") and hasattr(source, "items")):
        return list(source.items()), True
    if hasattr(source, "columns") and hasattr(source, "__len__"):
        return [(name, source[name]) for name in source.columns], True
    if fields := getattr(getattr(source, "dtype", None), "names", None):
        return [(name, source[name]) for name in fields], True
    if getattr(source, "ndim", None) == 1:
        return [("x1", source)], False
    try:
        array = source if isinstance(source, np.ma.MaskedArray) else _array(source)
    except (TypeError, ValueError, RuntimeError):
        array = np.empty(())
    if array.ndim == 0:
        raise XlgenError(f"The {label} must be {_SUPPORTED}, not of type {type(source).__name__}.")
    if array.ndim > 2 or not array.size:
        raise XlgenError(f"The {label} must be a table with at least one row and one column.")
    return [(f"x{j}", column) for j, column in enumerate(array.reshape(len(array), -1).T, 1)], False


def _array(source: Any) -> Any:
    return np.asarray(source, dtype=None if isinstance(source, np.ndarray) else object)


def _require_same_index(parts: Iterable[Any], what: str) -> None:
    """pandas pairs rows by their index, and xlgen by their position, so the two must agree."""
    indexes = [part.index for part in parts if hasattr(getattr(part, "index", None), "equals")]
    if not all(index is indexes[0] or index.equals(indexes[0]) for index in indexes):
        raise XlgenError(
            f"{what} have different indexes, so their rows may not belong together. Align them, "
            "as in y.loc[X.index], or pair them by position with .to_numpy()."
        )


def _cells(column: Any, label: str) -> Sequence[object]:
    """A column as plain Python values."""
    if isinstance(column, np.ndarray) and column.dtype.kind in "Mm":
        column = column.astype(f"{column.dtype.kind}8[s]")
    listed = getattr(column, "tolist", None) or getattr(column, "to_pylist", None)
    cells = list(listed() if listed else column)
    odd = {
        kind
        for kind in set(map(type, cells))
        if not issubclass(kind, _PLAIN)
        or issubclass(kind, np.generic)
        or kind.__name__ in _PANDAS_MISSING
    }
    return [_plain(cell, label) if type(cell) in odd else cell for cell in cells] if odd else cells


def _plain(cell: Any, label: str) -> object:
    kind = type(cell)
    if kind.__name__ in _PANDAS_MISSING:
        return None
    if isinstance(cell, np.datetime64):
        return cell.astype("M8[s]").item()
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if hasattr(cell, "as_integer_ratio") and not isinstance(cell, np.integer):
        return float(cell)
    if isinstance(cell, np.generic) and not isinstance(cell, np.complexfloating | np.void):
        return cell.item()
    if hasattr(cell, "__len__"):
        raise XlgenError(f"The {label} must hold one value per cell, in rows of equal length.")
    # An interval or a member of an enum has a text that can be a level.
    if isinstance(cell, complex | np.generic) or callable(cell) or " at 0x" in str(cell):
        raise XlgenError(
            f"The {label} holds a value of type {kind.__name__}, not a number or text."
        )
    return str(cell)
