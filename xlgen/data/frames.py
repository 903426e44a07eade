"""Makes a table of arrays, data frames or a recipe's own rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from xlgen import limits
from xlgen.data.table import Table
from xlgen.data.text import tidy
from xlgen.errors import XlgenError


def table_of(source: Any, label: str, most_rows: int) -> Table:
    """A data frame or a mapping keeps its column names. An array's columns are x1, x2, …"""
    if isinstance(source, Mapping):
        named = list(source.items())
    elif hasattr(source, "columns"):
        named = list(zip(source.columns, _frame_columns(source), strict=True))
    elif fields := getattr(getattr(source, "dtype", None), "names", None):
        named = [(name, source[name]) for name in fields]
    else:
        array = source if isinstance(source, np.ndarray) else np.array(source, dtype=object)
        if array.ndim not in (1, 2) or not array.size:
            raise XlgenError(f"The {label} must be a table with at least one row and one column.")
        named = [(f"x{j}", column) for j, column in enumerate(array.reshape(len(array), -1).T, 1)]
    lengths = {len(column) if hasattr(column, "__len__") else 0 for _, column in named}
    if len(lengths) != 1 or 0 in lengths:
        raise XlgenError(
            f"The columns of the {label} must all have the same number of rows, above 0."
        )
    rows = lengths.pop()
    limits.require(rows, most_rows, f"rows in the {label}", "Pass fewer rows.")
    limits.require(rows * len(named), limits.TABLE_CELLS, f"cells in the {label}", "Pass fewer.")
    names = [tidy(name) for name, _ in named]
    columns = [_cells(column, label) for _, column in named]
    return Table(label, names, columns, range(1, rows + 1), ".", row_word="row")


def _frame_columns(frame: Any) -> list[Any]:
    # By position where the library allows it, since pandas lets two columns share a name.
    if hasattr(frame, "items"):
        return [column for _, column in frame.items()]
    return [frame[name] for name in frame.columns]


def _cells(column: Any, label: str) -> Sequence[object]:
    """A column as plain Python values."""
    if isinstance(column, np.ndarray) and column.dtype.kind == "M":
        column = column.astype("datetime64[s]")
    cells = list(column.tolist() if hasattr(column, "tolist") else column)
    kinds = set(map(type, cells))
    if any(issubclass(kind, list | tuple | dict | set | np.ndarray) for kind in kinds):
        raise XlgenError(f"The {label} must hold one value per cell, in rows of equal length.")
    if any(issubclass(kind, np.generic) for kind in kinds):
        return [cell.item() if isinstance(cell, np.generic) else cell for cell in cells]
    return cells
