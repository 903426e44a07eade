"""By default batch descent reaches the optimum, and its chart shows the whole race."""

import numpy as np
import pytest
from books import parts, random_data, stored
from open_book import OpenBook


def share_left(cells):
    """How much of the way from the start's error to the lowest is still to go."""
    errors, lowest = cells["batch_path_error"], cells["fit_error"]
    assert (np.diff(errors) <= 1e-12).all()
    return (errors[-1] - lowest) / (errors[0] - lowest)


@pytest.mark.parametrize(
    "source", ["penguins", random_data(1, 40, 1), random_data(2, 300, 6), random_data(3, 2100, 12)]
)
def test_the_default_rate_reaches_the_optimum(build, source):
    cells = stored(build(source, sheets="batch", steps=20, room=1))
    assert share_left(cells) < 0.01
    assert len(cells["batch_error"]) <= (10 if len(cells["row_count"]) > 2000 else 200)


def test_the_students_reach_the_published_weights(build):
    cells = stored(build("study-hours", sheets="batch", steps=20))
    assert share_left(cells) < 0.001
    assert cells["batch_path"][-1] == pytest.approx([1.5046, -4.0777], rel=0.02)


def test_the_chart_is_a_staircase_on_a_log_scale(build):
    path = build(random_data(4, 200, 2), sheets="batch", steps=40, batch_steps=3, room=1)
    cells = OpenBook(path).type(batch_eta=0.5)
    start, *errors = cells["batch_path_error"]
    assert cells["compared_seen"] == [1, 200, 200, 400, 400, 600, 600]
    assert cells["compared_error"] == [start, start, *np.repeat(errors, 2)[:-1]]
    assert min(cells["compared_updates"]) == 1
    assert np.ravel(cells["compared_lowest"]) == pytest.approx(
        [1, cells["fit_error"], 600, cells["fit_error"]]
    )
    assert cells["compared_lowest_name"] == "lowest possible"
    assert not cells.type(penalty=1)["compared_lowest_name"].strip()
    assert any("log scale" in xml and "logBase" in xml for xml in parts(path).values())
