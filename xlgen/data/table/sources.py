"""Makes a table of whatever holds one."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from xlgen import limits
from xlgen.arrays import Floats
from xlgen.data.table import Table, frames, with_distinct_names
from xlgen.data.table.frames import Rows
from xlgen.errors import XlgenError
from xlgen.recipe import Recipe


def open_table(
    source: Any, recipe: Recipe, wanted: Sequence[str], label: str, is_main: bool = True
) -> Table:
    """`wanted` are the columns that it must have."""
    if isinstance(source, str | os.PathLike):
        from xlgen.data.table.finder import read_table

        table = read_table(Path(source), recipe, wanted, is_main)
    elif recipe.range and is_main:
        raise XlgenError("--range reads a part of a file, but this table is not in one.")
    elif isinstance(source, Table):
        table = source
    else:
        table = frames.table_of(source, label or "data", limits.DATA_ROWS)
    table = replace(table, label=label or table.label, decimal=recipe.decimal)
    return with_distinct_names(table, wanted)


def source_lines(source: Any, table: Table) -> Floats:
    """Each row's line in its file, or NaN if it comes from none."""
    has_lines = isinstance(source, str | os.PathLike) or (
        isinstance(source, Rows) and source.lines is not None
    )
    return np.array(table.lines, dtype=float) if has_lines else np.full(len(table.lines), np.nan)
