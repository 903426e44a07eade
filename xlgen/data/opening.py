"""Makes a table of whatever holds one."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from xlgen import limits
from xlgen.arrays import Floats
from xlgen.data import frames
from xlgen.data.choices import Choices
from xlgen.data.frames import Rows
from xlgen.data.table import Table, with_distinct_names


def open_table(
    source: Any, choices: Choices, wanted: Sequence[str], label: str, is_main: bool = True
) -> Table:
    """`wanted` are the columns that it must have."""
    if isinstance(source, str | os.PathLike):
        from xlgen.data.finding import read_table

        table = read_table(
            Path(source),
            wanted,
            choices.tab if is_main else None,
            choices.encoding,
            limits.DATA_ROWS,
            header=choices.header,
            least_columns=2 if is_main else min(len(wanted), 2),
            offers_tab=is_main,
        )
    elif isinstance(source, Table):
        table = source
    else:
        table = frames.table_of(source, label or "data", limits.DATA_ROWS)
    table = replace(table, label=label or table.label)
    table = replace(table, missing=choices.missing, decimal=choices.decimal)
    return with_distinct_names(table, wanted)


def source_lines(source: Any, table: Table) -> Floats:
    """Each row's line in its file, or NaN if it comes from none."""
    has_lines = isinstance(source, str | os.PathLike) or (
        isinstance(source, Rows) and source.lines is not None
    )
    return np.array(table.lines, dtype=float) if has_lines else np.full(len(table.lines), np.nan)
