"""Judges random logs. `python tests/support/sweep.py [FIRST] END` counts the outcomes."""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from books import random_data
from learners import (
    AND,
    FORMS,
    METHODS,
    MISTAKES,
    SPARSE_FORMS,
    STUDENTS,
    UNNAMED,
    program,
    standard_scores,
    task_for,
)

from xlgen import XlgenError
from xlgen.logs.verdict import judge
from xlgen.words import words_in

FINE = ("{}", "{:.8f}", "{:.6f}", "{:.6g}", "{:.5e}")
COARSE = ("{:.4f}", "{:.3f}", "{:.2f}")
FAULTS = ("FALSE ACCUSATION", "WRONG CAUSE", "MISSED MISTAKE")
XOR = [(x, int(sum(x) == 1)) for x, _ in AND]


def random_case(seed):
    """A program's kind, data and rate, the text of its log, and the other choices behind that."""
    draw = random.Random(seed)
    pick = draw.choice
    x, t = random_data(seed, pick((5, 12, 40)), pick((1, 2, 3, 8)))
    own = list(zip(standard_scores(x).tolist(), t.tolist(), strict=True))
    data = pick((AND, XOR, STUDENTS, own, own))
    kind = pick([None] * 16 + MISTAKES + UNNAMED + [*METHODS] * 2)
    form, style, eta = pick(list(FORMS)), pick(FINE + COARSE), pick((0.02, 0.1, 0.1, 0.5))
    order = "in turn" if kind == "batch" else pick(("in turn", "in turn", "shuffled", "drawn"))
    steps = pick((5, 12)) * max(len(data), 10) if form in SPARSE_FORMS else pick((24, 100, 200))
    spread = 0 if kind == "integer_weights" else pick((0, 0, 0.01, 1))
    start = [draw.gauss(0, spread) for _ in range(len(data[0][0]) + 1)]
    with np.errstate(all="ignore"):
        rows = program(data, kind, eta, steps, order, start, pick((float, float, np.float32)))
    per_epoch = {"batch": 1, "mini_batch": -(-len(data) // 2)}.get(kind, len(data))
    choices = (len(data), len(start) - 1, form, style, order, steps, spread)
    return kind, data, eta, FORMS[form](rows, style, per_epoch), choices


def outcome(seed, folder):
    """What came of one random case, and the case."""
    kind, data, eta, text, choices = random_case(seed)
    (folder / "log.txt").write_text(text, "utf-8")
    group = "right" if kind is None else "sound" if kind in METHODS else "wrong"
    digits, case = "fine" if choices[3] in FINE else "coarse", (seed, kind, eta, *choices)
    try:
        found = judge(folder / "log.txt", task_for(data, eta), words_in("en")).judgement
    except XlgenError as error:
        result = "cannot be judged" if "cannot be judged" in str(error) else "refused"
        return (group, digits, result), (*case, str(error)[:80])
    return (group, digits, _result(kind, group, found)), (*case, found.cause, found.rivals)


def _result(kind, group, found):
    if group != "wrong" and found.verdict == "wrong":
        return FAULTS[0]
    if group == "wrong" and found.verdict != "wrong":
        return "passed, with a warning" if found.ok and found.rivals else FAULTS[2]
    if found.ok:
        return "passed"
    if found.cause == "unknown":
        return "failed, with rivals" if found.rivals else "described"
    # With one input, the neighbouring input is the bias's 1.
    causes = (METHODS.get(kind, kind), "missing_x" if kind == "wrong_input" else kind)
    return "named" if found.cause in causes else FAULTS[1]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        outcomes = [outcome(seed, Path(scratch)) for seed in range(*map(int, sys.argv[1:]))]
    for result, count in sorted(Counter(result for result, _ in outcomes).items()):
        print(f"{count:6}", *result)
    for result, case in outcomes:
        if result[-1] in (*FAULTS, "refused"):
            print(result[-1], case)
