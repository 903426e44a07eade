"""Makes a field of a column, and stops where its cells could mean two things."""

import re
from dataclasses import replace

import numpy as np

from xlgen import limits
from xlgen.data.advice import option
from xlgen.data.columns import levels
from xlgen.data.columns.column import DATE, SourceColumn, missing_option
from xlgen.data.text import LONGEST_CELL, narrow, tidy
from xlgen.dataset import Field, Note, Role
from xlgen.engine.logistic import distinct
from xlgen.errors import XlgenError
from xlgen.recipe import Recipe

_WITH_UNIT = re.compile(r"[-+]?[\d.,]+ ?([^\d\s.,]{1,8})")
_FEW_LEVELS = 6
_LOSES_DIGITS = re.compile(r"(?m)^\+|^-?0\d|\d{16}")


def ways_out(column: SourceColumn, recipe: Recipe) -> str:
    """The end of a sentence on how to get past a column that cannot be read as numbers."""
    advice = (
        f", or pass {option('--exclude', *recipe.exclude, column.name)} to leave the column out"
    )
    if column.plain is None and len(column.distinct) <= limits.MODEL_COLUMNS:
        as_levels = option("--categorical", *recipe.categorical, column.name)
        advice += f", or {as_levels} if it holds categories"
    return f"{advice}."


def read_feature(
    column: SourceColumn, recipe: Recipe, is_category: bool
) -> tuple[Field, list[Note]]:
    if not is_category and (column.is_numeric or column.is_date):
        values = column.numbers(advice=ways_out(column, recipe))
        field = Field(column.name, "feature", values, missing=column.missing(among_numbers=True))
        return field, number_notes(column)
    if not is_category:
        refuse_units(column, recipe)
    _refuse_doubtful_na(column)
    same = _same_levels(column, recipe, is_category)
    cells, found, merged = levels.read_categories(column, same)
    field = Field(column.name, "feature", cells, found, missing=column.missing())
    return field, levels.merging_notes(column.name, merged)


def number_notes(column: SourceColumn) -> list[Note]:
    """How numbers were read, where another reading was possible."""
    if column.unit == DATE:
        return [Note("day_numbers", {"column": column.name})]
    if column.thousands and not column.table.decimal:
        return [Note("thousands", {"column": column.name, "mark": column.thousands})]
    return []


def refuse_units(column: SourceColumn, recipe: Recipe) -> None:
    """Measurements such as `70 kg` must not pass for names or categories."""
    if len(column.counts) <= _FEW_LEVELS or column.name in column.table.declared:
        return
    units = {found[1] if (found := _WITH_UNIT.fullmatch(text)) else None for text in column.counts}
    if len(units) == 1 and None not in units:
        row = column.first_row(next(code for code, text in enumerate(column.written) if text))
        raise column.fault(row, f"is a number with a unit. Remove it{ways_out(column, recipe)}")


def _refuse_doubtful_na(column: SourceColumn) -> None:
    """Among codes such as EU and AS, NA may be North America, unless numbers have it too."""
    table, codes = column.table, set(filter(None, column.written))
    is_answered = table.missing is not None or column.name in table.missing_in
    if is_answered or "NA" not in column.distinct or len(codes) < 2:
        return
    if not all(re.fullmatch("[A-Z]{2}", code) for code in codes):
        return
    columns = [SourceColumn(table, index) for index in range(len(table.names))]
    if not any("NA" in other.cells and other.is_numeric for other in columns):
        # Only a list that replaces the defaults can leave NA out.
        others = {text: None for each in columns for text in each.read_as_missing() if text != "NA"}
        raise column.fault(
            column.cells.index("NA"),
            f"could be missing, or a code like {min(codes)}. "
            f"Pass {missing_option(table, {column.name: ['NA']})} if it is missing, "
            f"or {missing_option(replace(table, missing=tuple(others)), {})} if it is a level.",
        )


def _same_levels(column: SourceColumn, recipe: Recipe, is_category: bool) -> list[str]:
    """The loose forms whose spellings are one level."""
    if column.name in column.table.declared:
        return []
    groups, same = levels.spellings(column), []
    for key, texts in groups.items():
        if len(texts) == 1 or levels.is_genotype(key):
            continue
        differ_in_case = len({narrow(text).rstrip(".。") for text in texts}) > 1
        if not differ_in_case or levels.is_word(key, groups):
            same.append(key)
        elif not is_category:
            apart = option("--categorical", *recipe.categorical, column.name)
            raise column.fault(
                column.first_row(column.written.index(texts[1])),
                f"differs from '{texts[0]}' only in case. Spell them alike if they are one level, "
                f"or pass {apart} to keep them apart.",
            )
    return same


def read_counts(column: SourceColumn, role: Role) -> Field:
    return Field(column.name, role, column.numbers(), missing=column.missing(among_numbers=True))


def unused(name: str, rows: int) -> Field:
    """A column that keeps its heading and its place. Its values stay out of the workbook."""
    return Field(name, "unused", np.full(rows, np.nan))


def read_kept(column: SourceColumn) -> Field:
    """A column that is only carried along: as numbers if that loses nothing, and else as text."""
    texts = [tidy(cell, LONGEST_CELL) if cell == cell else "" for cell in column.distinct]
    typed = "\n".join(cell.strip() for cell in column.distinct if isinstance(cell, str))
    has_long_integers = any(isinstance(c, int) and abs(c) >= 10**15 for c in column.distinct)
    if column.is_numeric and not has_long_integers and not _LOSES_DIGITS.search(typed):
        try:
            values = column.numbers()
        except XlgenError:
            pass
        else:
            # 3.1 and 3.10 are two versions, and 1 and 1.0 one number.
            fractions = {t for t in column.counts if not re.fullmatch(r"-?\d+([.,]0+)?", t)}
            if not column.unit and len(fractions) <= len(distinct(values[values % 1 > 0])):
                return Field(column.name, "kept", values)
    cells = np.array([text or None for text in texts], dtype=object)
    return Field(column.name, "kept", cells[column.codes])
