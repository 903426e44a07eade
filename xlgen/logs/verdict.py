"""Reads and diagnoses a log, and puts the outcome into numbers and words."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from xlgen.engine import logistic
from xlgen.errors import listing
from xlgen.logs.diagnosis import Diagnosis, diagnose
from xlgen.logs.programs import Program
from xlgen.logs.readings import Log
from xlgen.logs.task import Task
from xlgen.logs.text.columns import Column
from xlgen.logs.text.files import open_log
from xlgen.logs.text.labels import Names
from xlgen.words import Words

# Causes that are no mistake.
_METHODS = ("batch", "mini_batch", "l2", "decay")
_SCALINGS = ("unscaled", "unscaled_sequential", "scaled", "sample_deviation", "min_max")


@dataclass(frozen=True)
class Working:
    """The arithmetic of one right update. The bias comes last in `before` and `after`."""

    step: int
    sample: int
    x: tuple[float, ...]
    t: float
    before: tuple[float, ...]
    z: float
    y: float
    after: tuple[float, ...]


@dataclass(frozen=True)
class Judgement:
    ok: bool
    # right, other_method or wrong.
    verdict: str
    lang: str
    steps: int
    eta: float
    # How the log was read, in words.
    reading: str
    # Keys of the causes that the log's digits cannot rule out.
    rivals: tuple[str, ...] = ()
    # The rest describe the first departure from plain SGD, and are None or empty without one.
    first_wrong_step: int | None = None
    # A key that docs/guide/compare.md lists, and the same in words.
    cause: str | None = None
    explanation: str | None = None
    # The learning rate that the log really used, if it is another.
    log_eta: float | None = None
    # The size of a batch, the penalty, or the rate that a decay ends at.
    parameter: float | None = None
    # The weights and then the bias.
    expected: tuple[float, ...] = ()
    actual: tuple[float, ...] = ()
    working: Working | None = None


class Examined(NamedTuple):
    judgement: Judgement
    diagnosis: Diagnosis


def judge(source: Any, task: Task, words: Words) -> Examined:
    names = Names(task.columns)
    # Wrong programs overflow, and so do right ones under a wrong reading.
    with np.errstate(all="ignore"):
        log = Log(open_log(source, names), task, names)
        diagnosis = diagnose(log)
        return Examined(_judgement(log, diagnosis, words), diagnosis)


def _judgement(log: Log, diagnosis: Diagnosis, words: Words) -> Judgement:
    run, row, cause, eta = diagnosis.run, diagnosis.row, diagnosis.cause, log.task.eta
    steps, reading = int(diagnosis.reading.run.end[-1]), _reading(log, diagnosis, words)
    judgement = Judgement(True, "right", words.lang, steps, eta, reading, diagnosis.rivals)
    if row is None or cause is None:
        return judgement
    is_known = cause.key != "unknown"
    judgement = replace(
        judgement,
        ok=False,
        verdict="other_method" if cause.key in _METHODS + _SCALINGS else "wrong",
        first_wrong_step=int(run.end[row]) if row < len(run) else steps + 1,
        cause=cause.key,
        explanation=_explanation(log.task, diagnosis, words),
        log_eta=cause.eta if is_known else None,
        parameter=cause.parameter if is_known else None,
    )
    if cause.key in ("overflow", "skipped_samples"):
        return judgement
    wrong = run[row : row + 1]
    n = int(run.order[wrong.begin[0] % len(run.order), 0])
    x, before = run.x[n, :-1], wrong.before[0]
    z = float(logistic.weighted_sum(x, before))
    after = replace(wrong, end=wrong.begin + 1).advance(Program(eta), wrong.before)[0]
    working = Working(
        int(wrong.begin[0]) + 1,
        n + 1,
        tuple(x.tolist()),
        float(run.t[n]),
        tuple(before.tolist()),
        z,
        float(logistic.sigmoid(z)),
        tuple(after.tolist()),
    )
    expected = tuple(wrong.advance(Program(eta), wrong.before)[0].tolist())
    actual = tuple(wrong.after[0].tolist())
    return replace(judgement, expected=expected, actual=actual, working=working)


def rival_names(keys: tuple[str, ...], words: Words) -> str:
    return words("reading.comma").join(words(f"brief.{key}") for key in keys)


def _explanation(task: Task, diagnosis: Diagnosis, words: Words) -> str:
    cause = diagnosis.cause
    assert cause
    if diagnosis.rivals:
        return words("result.more_digits", rivals=rival_names(diagnosis.rivals, words))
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
    if diagnosis.scaling:
        sentences.insert(0, words(f"cause.{diagnosis.scaling}"))
    return words("reading.space").join(sentences)


def _reading(log: Log, diagnosis: Diagnosis, words: Words) -> str:
    reading, columns = diagnosis.reading, log.printed.columns

    def called(column: Column) -> str:
        alike = [each for each in columns if each.label == column.label]
        if not column.label:
            return words("reading.position", number=columns.index(column) + 1)
        return column.label + (f"[{alike.index(column)}]" if len(alike) > 1 else "")

    *weights, bias = map(called, reading.layout)
    if len(weights) > 4:
        weights = [weights[0], "…", weights[-1]]
    lengths = reading.run.end - reading.run.begin
    stride, rows = int(lengths[len(lengths) // 2]), len(log.task.t)
    parts = [words("reading.columns", weights=words("reading.comma").join(weights), bias=bias)]
    is_batched = diagnosis.cause is not None and diagnosis.cause.key.endswith("batch")
    if stride == rows > 1 or stride == 1:
        parts.append(words("reading.each_update" if stride == 1 else "reading.each_epoch"))
    elif stride % rows == 0 and reading.timing.by_epoch:
        parts.append(words("reading.epochs", count=stride // rows))
    else:
        parts.append(words("reading.updates", count=stride))
    if reading.has_start:
        is_before = reading.samples == "column_before"
        parts.append(words("reading.before" if is_before else "reading.start"))
    if reading.column:
        fields = {"column": called(reading.column), "first": reading.first_sample}
        parts.append(words("reading.column", **fields))
    elif not is_batched:
        parts.append(words(f"reading.{reading.samples}", seed=log.task.seed))
    count = len(log.printed.lines)
    return words("reading.read", rows=count, parts=words("reading.semicolon").join(parts))
