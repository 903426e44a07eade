"""Which of a log's columns may be the weights and the bias."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from xlgen.errors import XlgenError, listing
from xlgen.logs.text.columns import LogColumn, ParsedLog
from xlgen.logs.text.labels import Vocabulary, index_in

# The weights and then the bias.
Layout = list[LogColumn]
_MOST_LAYOUTS = 40


def layouts(log: ParsedLog, vocabulary: Vocabulary) -> list[Layout]:
    """The likeliest comes first. Where names settle the matter, there is just one."""
    inputs = len(vocabulary.inputs)
    weights = _named_weights(log, vocabulary)
    rest = [c for c in log.columns if c not in weights]
    biases = [column for column in rest if vocabulary.role(column.label) == "bias"]
    free = [c for c in rest if vocabulary.role(c.label) not in ("step", "epoch", "sample")]
    free = [column for column in free if not np.isnan(column.values).all()]
    if len(plain := [c for c in free if not _counts(c)]) + len(weights) > inputs:
        free = plain
    found: list[Layout] = []
    if len(biases) > inputs and not weights:
        # As in "w, b = 0.1 0.2 0.3".
        found = list(_windows(biases, inputs))
    elif weights and biases:
        # A line may hold the weights twice: before the update, and after it.
        if len(weights) != inputs * len(biases) and len(weights) != inputs:
            raise _wrong_count(log, weights, inputs)
        sets = [weights[at : at + inputs] for at in range(0, len(weights), inputs)]
        found = [[*own, bias] for own in reversed(sets) for bias in reversed(biases)]
    elif len(weights) == inputs + 1:
        found = list(_windows(weights, inputs))
        if index_in(weights[0].label) == 0:
            found.reverse()
    elif len(weights) == inputs:
        after = log.columns.index(weights[-1])
        free.sort(key=lambda column: abs(log.columns.index(column) - after))
        found = [[*weights, column] for column in free]
    elif len(weights) > inputs:
        raise _wrong_count(log, weights, inputs)
    else:
        found = list(_unnamed([c for c in log.columns if c in free + weights], biases, inputs))
    if not found:
        raise _wrong_count(log, weights, inputs)
    return found[:_MOST_LAYOUTS]


def _named_weights(log: ParsedLog, vocabulary: Vocabulary) -> list[LogColumn]:
    weights = [column for column in log.columns if vocabulary.role(column.label) == "weight"]
    indices = [index_in(column.label) for column in weights]
    if None not in indices and len(set(indices)) == len(indices):
        weights.sort(key=lambda column: index_in(column.label) or 0)
    by_label = {column.label: column for column in reversed(log.columns)}
    for prefix in ("w_", ""):
        own = [by_label.get(prefix + name) for name in vocabulary.inputs]
        if all(own) and len(weights) < len(own):
            return [column for column in own if column]
    return weights


def _counts(column: LogColumn) -> bool:
    return column.is_whole and bool(column.values[1:].any())


def _windows(columns: list[LogColumn], inputs: int) -> Iterator[Layout]:
    """Neighbouring columns, with the bias last or first."""
    for at in range(len(columns) - inputs):
        window = columns[at : at + inputs + 1]
        yield window
        yield [*window[1:], window[0]]


def _unnamed(free: list[LogColumn], biases: list[LogColumn], inputs: int) -> Iterator[Layout]:
    if biases:
        others = [column for column in free if column not in biases]
        starts = reversed(range(len(others) - inputs + 1))
        yield from ([*others[at : at + inputs], biases[0]] for at in starts)
        return
    yield from _windows(free, inputs)
    # A list under an unknown name, with the bias somewhere else on the line.
    for label, members in groupby(free, key=lambda column: column.label):
        if label and len(group := list(members)) == inputs and len(free) > inputs + 1:
            yield from ([*group, column] for column in free if column not in group)


def _wrong_count(log: ParsedLog, weights: list[LogColumn], inputs: int) -> XlgenError:
    if len(weights) > inputs:
        return XlgenError(
            f"{log.label} has {len(weights)} weights in a row, but the data give only "
            f"{inputs} inputs. Name the right SOURCE."
        )
    lacking = f"w{len(weights) + 1}" if len(weights) < inputs else "b"
    labels = listing(dict.fromkeys(filter(None, (c.label for c in log.columns))), 30)
    return XlgenError(
        f"{log.label} has no column {lacking}. This model's log needs "
        f"{listing(f'w{j + 1}' for j in range(inputs))} and b; it has "
        f"{labels or f'{len(log.columns)} unnamed numbers in a row'}."
    )
