"""Reads and diagnoses a log, and puts the outcome into numbers and words."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from xlgen.engine import logistic
from xlgen.logs.diagnosis import Diagnosis, diagnose
from xlgen.logs.explanations import cause_in_words, reading_in_words, rival_names
from xlgen.logs.programs import Program
from xlgen.logs.readings import Readings
from xlgen.logs.task import Task
from xlgen.logs.text.files import open_log
from xlgen.logs.text.labels import Vocabulary
from xlgen.words import Words

__all__ = ["Judgement", "Working", "judge", "rival_names"]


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
    # Fewer than `steps` if the start is unknown, or the log has gaps that cannot be followed.
    steps_checked: int = 0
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
    """Raises XlgenError if the log cannot be read, or cannot be judged."""
    vocabulary = Vocabulary(task.columns)
    # Wrong programs overflow, and so do right ones under a wrong reading.
    with np.errstate(all="ignore"):
        readings = Readings(open_log(source, vocabulary), task, vocabulary)
        diagnosis = diagnose(readings)
        return Examined(_judgement(readings, diagnosis, words), diagnosis)


def _judgement(readings: Readings, diagnosis: Diagnosis, words: Words) -> Judgement:
    run, row, cause, eta = diagnosis.run, diagnosis.row, diagnosis.cause, readings.task.eta
    steps = int(diagnosis.reading.logged.end[-1])
    reading = reading_in_words(readings, diagnosis, words)
    judgement = Judgement(True, "right", words.lang, steps, eta, reading, diagnosis.rivals)
    judgement = replace(judgement, steps_checked=int((run.end - run.begin).sum()))
    if row is None or cause is None:
        return judgement
    is_known = cause.key != "unknown"
    judgement = replace(
        judgement,
        ok=False,
        verdict="other_method" if cause.is_sound else "wrong",
        first_wrong_step=int(run.end[row]) if row < len(run) else steps + 1,
        cause=cause.key,
        explanation=cause_in_words(readings.task, diagnosis, words),
        log_eta=cause.eta if is_known else None,
        parameter=cause.parameter if is_known else None,
    )
    if cause.key == "other_start":
        return replace(judgement, first_wrong_step=1)
    if cause.key in ("overflow", "skipped_samples"):
        return judgement
    wrong = run[row : row + 1]
    n = int(wrong.samples()[0, 0])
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
