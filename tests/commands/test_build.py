"""Recipes, options, defaults and the command line."""

import json
import re
import time
from pathlib import Path

import numpy as np
import pytest
from books import ALL_SHEETS, EXAMPLES, HOURS, PASSED, parts, random_data, recalculated, stored
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import xlgen
from xlgen.terminal.build import built as report

RECIPE = 'target = "t"\ncolumns = ["x", "t"]\nrows = [[1, 0], [3, 1], [2, 1], [2.5, 0]]\n'


def test_the_default_build(run):
    status, out, err = run("build")
    assert (status, err) == (0, "")
    for printed in (str(Path("output/article.xlsx")), "1.81802157", "-2.93684159", "0.255683425"):
        assert printed in out
    assert "(Lesson, Derivation, SGD, Data, About)" in out
    assert run("verify", "output/article.xlsx")[0] == 0


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_printed_example_builds_the_same_table(run, build, name):
    assert name in run("examples")[1]
    Path("mine.toml").write_text(run("examples", name)[1], "utf-8")
    assert stored(build("mine.toml", steps=9))["sgd_w"] == stored(build(name, steps=9))["sgd_w"]


def test_options_override_a_recipe_whose_data_lie_beside_it():
    Path("course").mkdir()
    Path("course/d.csv").write_text("x,t\n1,0\n3,1\n2,1\n2.5,0\n")
    Path("course/r.toml").write_text(
        'data = "d.csv"\ntarget = "t"\neta = 0.5\nsteps = 7\n', "utf-8-sig"
    )
    result = xlgen.build("course/r.toml", eta=0.25)
    assert (result.path, result.eta, result.steps) == (Path("output/r.xlsx"), 0.25, 7)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("etta = 1", "Unknown key 'etta'. Did you mean 'eta'?"),
        ("eta = 0", "eta must be a number above 0"),
        ("eta = nan", "eta must be"),
        ('eta = "0.1"', "eta must be"),
        ("steps = 2.5", "steps must be a whole number"),
        ("steps = true", "steps must be"),
        ("steps = 1_000_001", "to 1,000,000"),
        ("seed = -1", "seed must be"),
        ('order = "randm"', "Did you mean 'random'"),
        ('sheets = ["lessons"]', "Did you mean 'lesson'"),
        ('scale = "no"', "scale must be true or false"),
        ("initial_w = [1, 2]", "initial_w needs 1"),
        ("steps = 5\nshown_step = 6", "shown_step is 6"),
        ('data = "d.csv"', "either as data"),
        ("format = 2", "newer format"),
        ("ja = { titel = 'x' }", "Did you mean 'title'"),
        ("eta 0.1", "line 4"),
        (f"title = {'[' * 2000}{']' * 2000}", "nested too deeply"),
        (f"steps = {'9' * 5000}", "r.toml"),
        (f"steps = 0x{'f' * 5000}", "steps must be"),
        ("holdout = 1", "holdout must be a number from 0 to 0.9"),
        ('reference = "x"', "a column and a level"),
    ],
    ids=lambda text: text[:24],
)
def test_a_bad_recipe_is_refused_by_name(run, line, complaint):
    Path("r.toml").write_text(RECIPE + line)
    status, out, err = run("build", "r.toml")
    assert (status, out, complaint in err) == (2, "", True), err
    assert not Path("output").exists()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["articel"], "Did you mean 'article'"),
        (["no.csv"], "No such file"),
        (["-o", "a.csv"], ".xlsx"),
        (["--lang", "fr"], "'en', 'ja'"),
    ],
)
def test_bad_arguments_exit_2(run, arguments, complaint):
    status, _, err = run("build", *arguments)
    assert (status, complaint in err) == (2, True), err


def test_the_cell_budget_refuses_before_training(monkeypatch):
    monkeypatch.delattr("xlgen.engine.sgd.train")
    with pytest.raises(xlgen.XlgenError, match=r"cells in the workbook.*--steps"):
        xlgen.build(random_data(1, 50, 40), steps=1_000_000)


def test_the_widest_model_builds_and_verifies(build):
    assert xlgen.verify(build(random_data(1, 120, 100), steps=5, eta=0.1, sheets="lesson")).ok


@pytest.mark.parametrize(
    ("chosen", "titles"),
    [
        ("sgd", ("SGD", "Inputs", "Data", "About")),
        (
            "batch",
            ("Batch", "SGD", "Summary", "Calculator", "Fit", "Report", "Inputs", "Data", "About"),
        ),
        ("exercise,lesson", ("Exercise", "Lesson", "SGD", "Data", "About")),
    ],
)
def test_sheets_bring_what_they_need(chosen, titles):
    assert xlgen.build(sheets=chosen).sheets == titles


@pytest.mark.parametrize(
    "source", [random_data(1, 40, 1), random_data(2, 400, 5), random_data(3, 3000, 12), "penguins"]
)
def test_defaults_open_on_the_report_and_end_near_the_best_error(source):
    result = xlgen.build(source)
    assert (result.sheets[0], result.order, result.scaled) == ("Summary", "random", True)
    assert result.mean_error <= 1.05 * -result.fit.log_likelihood / result.rows


def test_weights_in_original_units_give_the_same_probabilities(build):
    x, t = random_data(4, 30, 3)
    cells = recalculated(build((x, t), steps=100))
    *w, b = cells["final_original"]
    assert 1 / (1 + np.exp(-(x @ w + b))) == pytest.approx(cells["sample_y"])


def test_users_text_stays_text():
    def built(label, output):
        table = {label: HOURS, "kind": [label + "!", "~"] * 10, label + "?": PASSED}
        small = {"steps": 8, "eta": 0.1, "batch_steps": 3, "room": 3}
        return xlgen.build(table, output, target=label + "?", sheets=ALL_SHEETS, **small)

    def formulas(path):
        return set(re.findall(r"<f[^>]*>([^<]*)</f>", "".join(parts(path).values())))

    shown = '=1+1 [x1] eta <&> "{j}" @# _x0041_x1_ +a'
    result = built(f"\x1b[31m{shown}\x07", "odd.xlsx")
    assert formulas(result.path) == formulas(built("plain", "plain.xlsx").path)
    assert stored(result.path)["data_headings"][0] == shown
    assert shown in report(result)
    assert "\x1b" not in report(result)
    assert xlgen.verify(result.path).first_mismatch is None


def test_no_folder_name_leaks_into_the_workbook(build, tmp_path):
    (tmp_path / "d.csv").write_text("name,x,t\nsecret1,1,0\nsecret2,3,1\nsecret3,2,0\n")
    content = "".join(parts(build(tmp_path / "d.csv", target="t")).values())
    assert "d.csv" in content
    assert tmp_path.name not in content
    assert "secret" not in content


def test_the_same_inputs_give_the_same_bytes(build, monkeypatch):
    first = build("penguins", steps=3000).read_bytes()
    monkeypatch.setattr(time, "time", lambda: 1e9)
    assert build("penguins", steps=3000).read_bytes() == first
    assert "dcterms:created" not in parts(build())["docProps/core.xml"]


def test_progress_counts_up_to_the_total():
    calls = []
    result = xlgen.build(steps=5000, progress=lambda *call: calls.append(call))
    assert calls == sorted(calls)
    assert calls[-1] == (result.cells, result.cells)


values = st.sampled_from([0.0, 1.0, 2.0, -1.0]) | st.floats(-1e6, 1e6).map(lambda v: round(v, 3))


# Shrinking a failure would take minutes.
@settings(max_examples=3, phases=[Phase.generate])
@given(
    st.tuples(st.integers(2, 12), st.integers(1, 4)).flatmap(
        lambda shape: st.tuples(
            arrays(float, shape, elements=values, fill=st.nothing()),
            arrays(bool, shape[0], fill=st.nothing()),
        )
    ),
    st.fixed_dictionaries(
        {
            "eta": st.sampled_from([0.001, 0.1, 3, 100]),
            "steps": st.integers(1, 30),
            "scale": st.booleans(),
            "order": st.sampled_from(["sequential", "random"]),
            "lang": st.sampled_from(["en", "ja"]),
            "threshold": st.sampled_from([0, 0.3, 0.5, 1]),
        }
    ),
)
def test_a_random_small_table_builds_and_verifies(data, options):
    features = [f"x{j + 1}" for j in range(data[0].shape[1])]
    result = xlgen.build(
        data, features=features, missing="NA", sheets=ALL_SHEETS, room=3, batch_steps=3, **options
    )
    assert xlgen.verify(result.path).first_mismatch is None


def test_the_notes_say_which_columns_a_translation_renames():
    notes = xlgen.build("study-hours", lang="ja", steps=3, sheets="sgd").notes
    assert "hours → 勉強時間, pass → 合格" in notes[-1]


def test_json_holds_null_where_a_result_has_no_number(build, run):
    assert json.loads(run("verify", build(sheets="homework"), "--json")[1])["bias"] is None
