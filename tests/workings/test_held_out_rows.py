"""The hold-out's formulas, recalculated."""

import numpy as np
import pytest
from books import edit, recalculate_all, recalculated, stored

import xlgen

QUICK = {"target": "t", "steps": 5, "eta": 0.1, "room": 3, "sheets": "sgd"}


def test_each_class_gives_its_share_though_every_fifth_row_is_a_case(build):
    table = {"x": list(range(100)), "t": [1, 0, 0, 0, 0] * 20}
    path = edit(build(table, **QUICK), holdout=0.6)
    cells = recalculated(path)
    is_held = np.array(cells["data_state"][:100]) == "held out"
    assert (is_held[::5].sum(), is_held.sum()) == (12, 60)
    assert cells["results_held_out"] == "48 / 12"


def test_erased_and_repeated_line_numbers_keep_the_share(build):
    table = {"x": [i * i % 7 for i in range(20)], "t": [0, 1] * 10}
    lines = {(row, 0): [None, 3, "a", 1e30, -2.5][row % 5] for row in range(20)}
    path = edit(build(table, holdout=0.5, **QUICK), data_lines=lines)
    assert recalculated(path)["results_held_out"] == "5 / 5"
    assert xlgen.verify(path).ok


@pytest.mark.parametrize("program", ["ironcalc", "gnumeric"])
def test_a_table_of_counts_is_split_by_class(build, program, tmp_path):
    table = {"x": [1, 2, 3, 4], "t": [1, 3, 6, 10**8 + 1], "n": [9, 7, 0, 10**8 + 3]}
    path = build(table, failures="n", holdout=0.3, **QUICK)
    (cells,) = recalculate_all(program, [path], tmp_path / "fresh")
    assert (cells["held_negatives"], cells["held_positives"]) == (30_000_006, 30_000_003)
    assert cells["row_count"] == stored(path)["row_count"]
