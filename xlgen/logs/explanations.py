"""Puts a diagnosis into words: how the log was read, and what its program does."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from xlgen.errors import listing
from xlgen.logs.diagnosis import Diagnosis
from xlgen.logs.movements import Movement
from xlgen.logs.observations import Observation
from xlgen.logs.programs import MOST_SHRINKAGE
from xlgen.logs.readings import Readings
from xlgen.logs.task import Task
from xlgen.logs.text.columns import LogColumn
from xlgen.words import Words

# A model with many inputs must still get an explanation that people will read.
_MOST_NAMES, _MOST_SENTENCES = 6, 8


def rival_names(keys: tuple[str, ...], words: Words) -> str:
    return words("reading.comma").join(words(f"brief.{key}") for key in keys)


def cause_in_words(task: Task, diagnosis: Diagnosis, words: Words) -> str:
    cause, space = diagnosis.cause, words("reading.space")
    assert cause
    if diagnosis.rivals:
        return words("result.more_digits", rivals=rival_names(diagnosis.rivals, words))
    if cause.key == "unknown" and diagnosis.observation:
        return space.join(_observed(diagnosis.observation, task, words))
    fields = {
        "rows": f"{len(task.t):,}",
        "eta": f"{task.eta:g}",
        "other": f"{cause.eta or task.eta:.7g}",
        "parameter": f"{cause.parameter or 0:.7f}".rstrip("0").rstrip("."),
        "samples": listing(n + 1 for n in diagnosis.skipped),
    }
    sentences = [words(f"cause.{cause.key}", **fields)]
    if cause.key.endswith("batch") and cause.eta:
        is_sum = np.isclose(cause.eta, task.eta * (cause.parameter or 0))
        sentences.append(words("result.summed" if is_sum else "result.at_rate", **fields))
    if cause.key in ("l2", "momentum") and cause.eta:
        sentences.append(words("result.own_rate", **fields))
    if cause.schedule and cause.schedule.restarts:
        sentences.append(words("result.restarts"))
    if cause.schedule and cause.schedule.alpha:
        sentences.append(words("result.penalty", alpha=cause.schedule.alpha))
    if diagnosis.scaling:
        sentences.insert(0, words(f"cause.{diagnosis.scaling}"))
    return space.join(sentences)


def _observed(seen: Observation, task: Task, words: Words) -> list[str]:
    if seen.run.stride > 1:
        return [words("cause.unknown")]
    span = words("observed.span", first=int(seen.run.end[0]), last=int(seen.run.end[-1]))
    if seen.rates and not seen.is_fully_described:
        precise = seen.rates.known_within(0.05)
        factors = seen.rates.values[precise if len(precise) else slice(None)] / task.eta
        return [
            span,
            words("observed.direction", low=factors.min(), high=factors.max()),
            words("observed.depends_on_y", formula=seen.factor_of_y)
            if seen.factor_of_y
            else words("observed.check_residual"),
        ]
    # Weights of which the same is true share a sentence.
    names: defaultdict[str, list[str]] = defaultdict(list)
    inputs = len(seen.movements) - 1
    for j, movement in enumerate(seen.movements):
        count, rows = int(seen.wrong_cells[:, j].sum()), len(seen.run)
        unexplained = words("observed.unexplained", weights="{}", count=count, rows=rows)
        for sentence in _movement(movement, j, inputs, words) if movement else [unexplained]:
            names[sentence].append(f"w{j + 1}" if j < inputs else "b")
    sentences = [each.format(listing(names[each], _MOST_NAMES)) for each in names]
    if seen.wrong_residual:
        sentences[:0] = [words(f"cause.{seen.wrong_residual}"), words("observed.besides")]
    return [span, *sentences[:_MOST_SENTENCES]]


def _movement(movement: Movement, j: int, inputs: int, words: Words) -> Iterator[str]:
    """Sentences on weight j, with {} in the place of its name."""

    def say(key: str, **fields: object) -> str:
        return words(key, weights="{}", **fields)

    source, factor, growth, carry = movement
    if movement == Movement(j):
        yield say("observed.right")
    if source != j:
        key = "observed.other_input" if source < inputs else "observed.no_input"
        yield say(key, input=f"x{source + 1}")
    if factor != 1:
        yield say("observed.factor" if factor else "observed.still", factor=factor)
    if growth == -1:
        yield say("observed.discarded")
    elif growth:
        said = say("observed.grows" if growth > 0 else "observed.shrinks", share=abs(growth))
        is_too_strong = growth <= -MOST_SHRINKAGE
        yield said + (words("reading.space") + words("observed.too_strong")) * is_too_strong
    if carry:
        yield say("observed.accumulates" if carry == 1 else "observed.carries", share=carry)


def reading_in_words(readings: Readings, diagnosis: Diagnosis, words: Words) -> str:
    reading, columns = diagnosis.reading, readings.log.columns

    def called(column: LogColumn) -> str:
        alike = [each for each in columns if each.label == column.label]
        if not column.label:
            return words("reading.position", number=columns.index(column) + 1)
        return column.label + (f"[{alike.index(column)}]" if len(alike) > 1 else "")

    *weights, bias = map(called, reading.layout)
    if len(weights) > 4:
        weights = [weights[0], "…", weights[-1]]
    lengths = np.sort(reading.run.end - reading.run.begin)
    stride, samples = int(lengths[len(lengths) // 2]), len(readings.task.t)
    parts = [words("reading.columns", weights=words("reading.comma").join(weights), bias=bias)]
    if stride in (1, samples):
        parts.append(words("reading.each_update" if stride == 1 else "reading.each_epoch"))
    elif stride % samples == 0 and reading.timing.by_epoch:
        parts.append(words("reading.epochs", count=stride // samples))
    else:
        parts.append(words("reading.updates", count=stride))
    if reading.start == "printed":
        is_before = reading.samples == "column_before"
        parts.append(words("reading.before" if is_before else "reading.start"))
    elif reading.start == "unknown":
        parts.append(words("reading.unknown_start"))
    if reading.gaps:
        parts.append(words("reading.gaps", count=reading.gaps))
    if reading.column:
        fields = {"column": called(reading.column), "first": reading.first_sample}
        parts.append(words("reading.column", **fields))
    elif not (diagnosis.cause and diagnosis.cause.key.endswith("batch")):
        parts.append(words(f"reading.{reading.samples}", seed=readings.task.seed))
    count = len(readings.log.lines)
    return words("reading.read", rows=count, parts=words("reading.semicolon").join(parts))
