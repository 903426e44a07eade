"""Reads the outcome column, and decides which of its labels counts as 1."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from xlgen.data import numerals
from xlgen.data.advice import option
from xlgen.data.columns import codes, counts, levels
from xlgen.data.columns.column import SourceColumn, UnreadableCell, missing_option
from xlgen.data.columns.fields import read_counts
from xlgen.data.columns.levels import Categories, loose, shown
from xlgen.data.table import Table
from xlgen.data.text import could_be_missing, tidy
from xlgen.dataset import DASHES, KNOWN_PAIRS, Field, Level, Note
from xlgen.errors import XlgenError, listing

# The second label, where a table has only one and nothing tells what the other would be.
NO_LABEL = "–"


def read_target(
    column: SourceColumn, positive: object | None, is_successes: bool
) -> tuple[Field, list[Note]]:
    if is_successes:
        if positive is not None:
            raise XlgenError("The target counts successes, so leave out --positive")
        return read_counts(column, "target"), []
    cells, labels, merged = found = _labels(column)
    where = f"{column.table.label}, column '{column.name}'"
    if not labels:
        raise XlgenError(f"{where} has no values. If it holds formulas, open the file and save it.")
    if len(labels) > 2:
        raise _too_many(column, found, where)
    labels = ordered_labels(labels, positive, where, cells)
    missing = tuple(each for each in column.missing() if each not in labels)
    if column.table.missing is None and not set(labels) & set(DASHES):
        missing += DASHES
    field = Field(column.name, "target", cells, labels, missing=missing)
    return field, levels.merging_notes(column.name, merged)


def _labels(column: SourceColumn) -> Categories:
    """That a target has two labels is the evidence for reading stray spellings as those two."""
    groups = levels.spellings(column)
    # Beside two real labels, a dash means that the outcome is missing.
    answers = groups.keys() - set(DASHES)
    blank = DASHES if len(answers) > 1 and column.table.missing is None else ()
    is_known = any(answers <= set(pair) for pair in KNOWN_PAIRS)
    same = [
        key
        for key in groups
        if is_known
        or levels.is_word(key, groups)
        or (len(answers) > 1 and not levels.is_genotype(key))
    ]
    return levels.read_categories(column, same, blank)


def ordered_labels(
    labels: Sequence[Level], positive: object | None, where: str, cells: NDArray[Any]
) -> tuple[Level, ...]:
    """The negative label and the positive one, from the one or two that occur."""
    keys = list(map(_key, labels))
    pair = next((pair for pair in KNOWN_PAIRS if set(keys) <= set(pair)), None)
    both = list(labels)
    if len(both) == 1:
        both.append(_spelt_like(labels[0], pair[1 - pair.index(keys[0])]) if pair else NO_LABEL)
    holds = " and ".join(map(shown, labels))
    if positive is not None:
        chosen = levels.matching(positive, both)
        if chosen is None:
            raise XlgenError(f"--positive '{tidy(positive)}': {where} holds only {holds}.")
    elif pair:
        chosen = next(label for label in both if _key(label) == pair[1])
    else:
        offers = (
            f"{option('--positive', shown(label))} ({(cells == label).sum():,} of the rows)"
            for label in labels
        )
        raise XlgenError(
            f"{where} holds {holds}. Say which is the event to predict, with {' or '.join(offers)}."
        )
    return tuple(sorted(both, key=lambda label: label == chosen))


def _key(label: Level) -> str:
    """A label as the known pairs spell it."""
    text = loose(shown(label))
    value = numerals.parse(text, ".")
    return text if value is None else shown(value + 0)


def _spelt_like(label: Level, partner: str) -> Level:
    if not isinstance(label, str):
        return float(partner)
    return partner.upper() if label.isupper() else partner.title() if label.istitle() else partner


def _too_many(column: SourceColumn, found: Categories, where: str) -> XlgenError:
    cells, table = found.cells.tolist(), column.table
    tally = Counter(cell for cell in cells if cell is not None).most_common()
    rarest = tally[-1][0]
    advice = "Correct it, or choose another --target"
    if len(tally) == 3 and (could_be_missing(rarest) or codes.looks_like_code(rarest)):
        missing = missing_option(table, {column.name: [shown(rarest)]})
        advice = f"Correct it, or pass {missing} if it means missing"
    elif all(isinstance(label, float) and label >= 0 and label % 1 == 0 for label, _ in tally):
        advice = (
            f"{counts.successes_advice(column)} Otherwise correct it, or choose another --target"
        )
    strays = {label for label, _ in tally[2:]}
    return UnreadableCell(
        f"{where} has {len(tally)} different values, but a target needs two: "
        f"{listing(f'{shown(label)} ({count}×)' for label, count in tally)}. "
        f"The rarest is on {table.row_word} {table.lines[cells.index(rarest)]}. {advice}",
        next(row for row, cell in enumerate(cells) if cell in strays),
    )


def missing_target(table: Table) -> XlgenError:
    """The error for when no target is named: it lists the columns that could be one."""
    offers = {}
    for index, name in enumerate(table.names):
        column = SourceColumn(table, index)
        if name and len(column.distinct) <= 20 and len(labels := _labels(column).levels) == 2:
            offers[name] = f"{name} ({' / '.join(map(shown, labels))})"
    if offers:
        found = f"These columns have two values: {listing(offers.values(), 30)}. "
        found += f"For example: {option('--target', list(offers)[-1])}"
    else:
        found = f"None of these has two values: {listing(filter(None, table.names), 30)}."
    return XlgenError(f"{table.label} needs --target to name the column to predict. {found}")
