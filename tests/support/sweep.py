"""Judges random logs. `python tests/sweep.py [FIRST] END` counts the outcomes."""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from books import random_data
from learners import AND, FORMS, METHODS, MISTAKES, STUDENTS, program, standard_scores

from xlgen import XlgenError
from xlgen.logs.task import Task
from xlgen.logs.verdict import judge
from xlgen.words import words_in

STYLES = ("{}", "{:.8f}", "{:.6f}", "{:.6g}", "{:.5e}", "{:.4f}", "{:.3f}", "{:.2f}")
FAULTS = ("RIGHT PROGRAM FAILED", "WRONG CAUSE", "WRONG PROGRAM PASSED")


def outcome(seed, folder):
    """What came of one random case, and the case."""
    pick = random.Random(seed).choice
    x, t = random_data(seed, pick((5, 12, 40)), pick((1, 2, 3, 8)))
    own = list(zip(((x - x.mean(axis=0)) / x.std(axis=0)).tolist(), t.tolist(), strict=True))
    xor = [(x, int(sum(x) == 1)) for x, _ in AND]
    data, kind = pick((AND, xor, STUDENTS, own, own)), pick([None] * 9 + MISTAKES + METHODS)
    form, style, eta = pick(list(FORMS)), pick(STYLES), pick((0.02, 0.1, 0.1, 0.5))
    skips = form in ("epochs", "tenths")
    order = "in turn" if kind in METHODS[:2] else pick(("in turn", "in turn", "shuffled", "drawn"))
    steps = pick((5, 12)) * max(len(data), 10) if skips else pick((24, 100, 200))
    with np.errstate(all="ignore"):
        rows = program(data, kind, eta, steps, order, 0.0, pick((float, float, np.float32)))
    text = FORMS[form](rows, style, 1 if kind == "batch" else len(data))
    (folder / "log.txt").write_text(text, "utf-8")
    x, t = (np.array(each, dtype=float) for each in zip(*data, strict=True))
    names = tuple(f"input {j}" for j in range(x.shape[1]))
    task = Task(
        x, t, standard_scores(x), False, names, eta, np.zeros(len(names) + 1), "sequential", 1
    )
    case = (seed, kind, x.shape, form, style, eta, order, steps)
    group = ("right" if kind is None else "other", "coarse" if style in STYLES[-3:] else "fine")
    try:
        found = judge(folder / "log.txt", task, words_in("en")).judgement
    except XlgenError as error:
        return (
            *group,
            "asked for every update"
            if "apart" in str(error)
            else "asked for digits"
            if "digits" in str(error)
            else str(error),
        ), case
    if kind is None:
        result = "passed" if found.ok else FAULTS[0]
    elif found.ok:
        # A sound method that the digits cannot tell from SGD has nothing to fail for.
        is_owned = kind in found.rivals or (kind in METHODS and group[1] == "coarse")
        result = "passed, within the digits" if is_owned else FAULTS[2]
    elif found.cause == "unknown":
        result = "failed, asked for digits" if found.rivals else "failed, no cause"
    else:
        result = "named" if found.cause == kind else FAULTS[1]
    return (*group, result), (*case, found.cause, found.rivals)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        outcomes = [outcome(seed, Path(scratch)) for seed in range(*map(int, sys.argv[1:]))]
    for result, count in sorted(Counter(result for result, _ in outcomes).items()):
        print(f"{count:6}", *result)
    for result, case in outcomes:
        if result[-1] in FAULTS or (result[0] == "right" and result[-1] != "passed"):
            print(result[-1], case)
