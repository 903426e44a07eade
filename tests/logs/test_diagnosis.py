"""A program is called wrong only if the reading of its log is certain."""

import numpy as np
import pytest
from books import random_data
from learners import AND, FORMS, STUDENTS, judged, program, standard_scores, table
from sweep import FAULTS, outcome

from xlgen import XlgenError
from xlgen.logs.diagnosis import LOGGING_LINE

X, T = random_data(7, 6, 3)
SIX = list(zip(standard_scores(X).tolist(), T.tolist(), strict=True))
START = [0.3, -0.7, 0.5, 0.2]
# Seeds of the sweep at which a wrong verdict or a wrong cause comes close to fitting.
HARD_CASES = (1307, 2145, 2247, 3258, 3997)


def log(form, data=AND, **options):
    return FORMS[form](program(data, **options), "{:.6f}", len(data))


@pytest.mark.parametrize("order", ["in turn", "shuffled"])
def test_an_unprinted_start_is_no_evidence(order):
    right = judged(log("table", SIX, start=START, order=order), SIX)
    assert (right.ok, right.steps, right.steps_checked) == (True, 120, 119)
    assert "the first row is not checked" in right.reading
    wrong = judged(log("table", SIX, kind="missing_x", start=START, order=order), SIX)
    assert (wrong.cause, wrong.first_wrong_step) == ("missing_x", 2)


def test_another_start_than_the_user_gave_is_named_and_is_no_mistake():
    assert judged(log("table", start=0.3), start=0.3).steps_checked == 120
    found = judged(log("table", start=0.3), start=0.5)
    assert (found.verdict, found.cause, found.first_wrong_step) == (
        "other_method",
        "other_start",
        1,
    )


@pytest.mark.parametrize("form", ["some epochs", "later epochs", "epoch headings", "counted gaps"])
def test_a_jump_in_a_counter_is_a_gap(form):
    in_turn = judged(log(form, SIX), SIX)
    assert in_turn.steps >= 114
    assert (in_turn.ok, in_turn.steps_checked) == (True, in_turn.steps)
    shuffled = judged(log(form, SIX, order="shuffled"), SIX)
    assert (shuffled.ok, shuffled.steps) == (True, in_turn.steps)
    assert "gaps that are not checked" in shuffled.reading
    assert judged(log(form, SIX, kind="no_sigmoid"), SIX).cause == "no_sigmoid"


def test_a_mistake_after_a_gap_keeps_its_own_step_number():
    lines = log("k and n", kind="blip", order="drawn").splitlines()
    found = judged("\n".join(lines[:10] + lines[40:]))
    assert (found.verdict, found.first_wrong_step) == ("wrong", 50)


@pytest.mark.parametrize(
    ("form", "options", "reason"),
    [
        ("hidden gaps", {}, "line 7 does not follow"),
        ("iterations", {"order": "shuffled", "start": START}, "several updates apart"),
    ],
)
def test_an_uncertain_log_is_told_what_to_print(form, options, reason):
    with pytest.raises(XlgenError, match=f"cannot be judged: .*{reason}") as refusal:
        judged(log(form, SIX, **options), SIX)
    assert str(refusal.value).endswith(LOGGING_LINE)


@pytest.mark.parametrize(("form", "lost"), [("epoch labels", 1), ("table", 8)])
def test_a_lost_line_is_no_mistake(form, lost):
    lines = log(form, steps=24).splitlines()
    del lines[lost]
    with pytest.raises(XlgenError, match="cannot be judged"):
        judged("\n".join(lines))


def test_a_log_whose_epochs_end_alike_is_not_taken_for_stuck_weights():
    rows = "".join(f"{epoch},0.921965,-0.087931,0.152195\n" for epoch in range(1, 6))
    with pytest.raises(XlgenError, match="cannot be judged"):
        judged("epoch,w1,w2,b\n" + rows)


def test_the_line_that_is_asked_for_settles_the_matter(capsys):
    for kind, verdict in ((None, "right"), ("two_mistakes", "wrong")):
        for k, (n, *w, b) in enumerate(program(SIX, kind, order="drawn", start=START)[1:]):
            exec(LOGGING_LINE, {"k": k, "n": n, "w": np.array(w), "b": b})
        assert judged(capsys.readouterr().out, SIX).verdict == verdict


@pytest.mark.parametrize(
    ("kind", "cause", "words"),
    [
        ("sawtooth", "decay", "starts again at the next"),
        ("l2_and_decay", "decay", "alpha = 0.05"),
        ("momentum", "momentum", "momentum 0.9"),
    ],
)
def test_schedules_and_momentum_are_methods(kind, cause, words):
    found = judged(log("table", SIX, kind=kind, order="shuffled", start=START), SIX)
    assert (found.verdict, found.cause) == ("other_method", cause)
    assert words in found.explanation


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("l1", "a penalty"),
        ("adagrad", "such as Adam"),
        ("warm_up", "a schedule"),
        ("cyclical", "a schedule"),
    ],
)
def test_a_method_that_xlgen_does_not_know_is_not_called_wrong(kind, words):
    with pytest.raises(XlgenError, match=f"cannot be judged: .*{words}"):
        judged(log("k and n", STUDENTS, kind=kind, steps=40), STUDENTS)


@pytest.mark.parametrize(
    ("kind", "order", "step", "words"),
    [
        ("bias_without_eta", "shuffled", 1, "w1, w2, w3: right. b: the change is 10 times"),
        ("wrong_input", "shuffled", 1, "w1, w2, b: right. w3: updated with x2,"),
        ("assigned", "shuffled", 2, "w1, w2, w3, b: the old weight is thrown away"),
        ("accumulated", "in turn", 2, "w1, w2, w3, b: each change includes the previous one"),
        ("penalty_added", "in turn", 2, "adds 0.005 times the old weight"),
        ("penalty_too_strong", "in turn", 2, "takes away 0.7 times the old weight"),
        ("rate_by_y", "in turn", 2, "proportional to 0.15 − 0.1·y"),
        ("two_mistakes", "in turn", 1, "Apart from that: w1, w2, w3: right. b: the change is 2"),
    ],
)
def test_the_general_diagnosis_says_what_the_log_shows(kind, order, step, words):
    found = judged(log("table", SIX, kind=kind, order=order, steps=36), SIX)
    assert (found.verdict, found.cause, found.first_wrong_step) == ("wrong", "unknown", step)
    assert words in found.explanation


def test_a_rate_that_depends_on_y_is_a_mistake_even_where_it_falls():
    # On AND, y(1-y) falls throughout the first epochs.
    found = judged(table(program(kind="squared_error", eta=0.3, steps=8), "{}"), lang="ja")
    assert found.verdict == "wrong" and "y(1−y)" in found.explanation
    # Later on, y rises within each epoch, so this rate falls and starts again.
    assert judged(table(program(kind="rate_by_y", start=[1, 1.2, -2]))).verdict == "wrong"


def test_no_fault_in_a_sweep(tmp_path):
    outcomes = [outcome(seed, tmp_path) for seed in (3579, 3751, 5002, 5003, *HARD_CASES)]
    assert [each for each in outcomes if each[0][-1] in FAULTS] == []
    assert any(result[-1] in ("passed", "named") for result, _ in outcomes)
