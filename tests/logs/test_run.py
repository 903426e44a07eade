"""The check of a run's rows against an update rule."""

import numpy as np
from learners import AND, program, task_for

from xlgen.logs.programs import Program
from xlgen.logs.run import Run


def run_at(eta, decimals):
    task, path = task_for(AND), np.array(program(eta=eta))[:, 1:].round(decimals)
    done, error = np.arange(len(path)), np.full((len(path) - 1, 3), 0.5 * 10.0**-decimals)
    before_error = error * (done[:-1, None] > 0)
    in_turn = np.arange(4)[:, None]
    return Run(
        task.inputs, task.t, in_turn, done[:-1], done[1:], path[:-1], path[1:], before_error, error
    )


def test_an_error_that_hides_in_each_row_adds_up_over_the_run():
    run = run_at(0.102, decimals=2)
    assert run.follows(Program(0.1))
    assert not run.fits(Program(0.1))
    assert run.fits(Program(0.102))


def test_no_span_reaches_across_a_gap():
    with_gaps = run_at(0.1, decimals=2)[np.r_[0:13, 50:70, 99:120]]
    assert with_gaps.fits(Program(0.1))
    spans = next(with_gaps.thinned())
    assert (spans.end - spans.begin).sum() == len(with_gaps)
