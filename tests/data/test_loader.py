"""A Dataset is the user's own table: its rows, roles, levels, counts and rows to predict."""

import gc
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from tables import cells, choices, fitted, load, notes, read, save

from xlgen import XlgenError
from xlgen.data.loader import load_dataset
from xlgen.data.revision import revise_dataset
from xlgen.data.table.frames import Rows
from xlgen.dataset import MISSING_AMONG_NUMBERS, MISSING_TEXTS

STAFF = """name,ok,team,age,grade,note
Ann,yes,red,30,1,
Bo,no,blue,41,2,late

Cy,no,green,,1,
Di,,red,28,2,007
Ed,yes,blue,35,2,
Flo,no,red,52,1,
"""
DOSES = "dose,ok,count\n1,0,18\n1,1,2\n2,0,15\n2,1,5\n3,0,11\n3,1,9\n4,0,6\n4,1,14\n5,0,3\n5,1,19\n"
GROUPS = "dose,n,lived,ok\n1,20,18,2\n2,20,15,5\n3,20,11,9\n4,20,6,14\n5,22,3,19\n"


def staff(**options):
    return read(STAFF, **{"features": "team,age,grade"} | options)


def roles(data):
    return " ".join(f"{field.name}:{field.role[0]}" for field in data.fields)


def test_every_row_stays_with_its_line():
    data = staff()
    assert cells(data) == {
        "ok": ["yes", "no", "no", None, "yes", "no"],
        "team": ["red", "blue", "green", "red", "blue", "red"],
        "age": [30, 41, None, 28, 35, 52],
        "grade": [1, 2, 1, 2, 2, 1],
    }
    assert data.lines.tolist() == [2, 3, 5, 6, 7, 8]
    team = data.features[0]
    assert (team.levels, team.unseen, team.width) == (("blue", "red", "green"), 1, 1)
    for said in ("4 of 6 rows", "left out: 1 (line 5)", "predicted: 1 (line 6)", "team = green"):
        assert said in notes(data)


def test_every_column_keeps_its_place_and_an_unused_one_is_empty():
    data = staff(features="grade,team", keep="age", predict={"team": ["red"], "grade": [1]})
    assert roles(data) == "name:u ok:t team:f age:k grade:f note:u"
    assert [field.name for field in data.features] == ["grade", "team"]
    assert [(len(f.cells), f.filled.any()) for f in data.fields[::5]] == [(7, False)] * 2
    assert roles(read(",x,,x,ok,\n7,1,,1,0,\n9,3,,3,1,\n")) == ":u x:f :u x (2):u ok:t"
    assert cells(staff(keep="note"))["note"] == [None, "late", None, "007", None, None]


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        (["12.50", "3"], [12.5, 3]),
        (["3.1", "3.10"], ["3.1", "3.10"]),
        (["00501", "12345"], ["00501", "12345"]),
        (["12345678901234567", "1"], ["12345678901234567", "1"]),
        (["12%", "NA"], ["12%", "NA"]),
    ],
)
def test_a_kept_column_loses_nothing(written, kept):
    assert cells(read("x,k,ok\n1,{},0\n3,{},1\n".format(*written), keep="k"))["k"] == kept


@pytest.mark.parametrize(
    "levels",
    [
        ("<20", "20-39", "40-79", "120+", "unknown"),
        ("under 5", 5.0, "over 5"),
        ("$900", "$1,000-4,999", "5-20k"),
        ("20歳未満", "20代", "100歳以上"),
        ("(-inf, 0]", "(0, 10]", "(10, 100]"),
        ("grade 2", "Grade 10"),
        (-1.0, 2.0, 2.5, 10.0, "10+"),
        ("3.1", "3.10", "3.9"),
        ("007", "12"),
    ],
)
def test_levels_are_as_written_and_sort_by_their_numbers(levels):
    texts = [level if isinstance(level, str) else f"{level:g}" for level in reversed(levels)]
    body = "".join(f'"{text}",{t}\n' for text in texts for t in (0, 1))
    assert read(f"band,ok\n{body}", categorical="band").features[0].levels == levels


@pytest.mark.parametrize(
    ("labels", "positive", "levels"),
    [
        (["1", "0.0"], None, (0.0, 1.0)),
        (["1.000000e+00", "0.000000e+00"], None, (0.0, 1.0)),
        ([True, False], None, ("FALSE", "TRUE")),
        (["Yes", "Yes"], None, ("No", "Yes")),
        ([0, 0], None, (0.0, 1.0)),
        (["sick", "sick"], "SICK", ("–", "sick")),
        (["a", "A"], "a", ("A", "a")),
        ([1, 2], "1", (2.0, 1.0)),
    ],
)
def test_a_target_has_two_labels(labels, positive, levels):
    target = load({"x": [1, 3], "ok": labels}, positive=positive).target
    assert target.levels == levels
    assert set(target.cells) <= set(levels)


def test_a_files_cells_are_freed_without_the_garbage_collector():
    # The command line turns the collector off, so a cycle would hold them to the end.
    path = save("x,ok\n" + "".join(f"{i / 7},{i % 2}\n" for i in range(5000)))
    load(path)
    gc.disable()
    tracemalloc.start()
    try:
        load(path)
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        gc.enable()
    assert kept < peak / 4


def test_references():
    assert staff(reference={"Team": "RED"}).features[0].reference == 1
    data = staff(categorical="grade", reference={"grade": "2"})
    assert (data.features[2].levels, data.features[2].reference) == ((1.0, 2.0), 1)
    assert "team = blue, grade = 2" in notes(data)


def test_a_categorical_is_a_category_in_its_own_order():
    size = pd.Categorical(["S", "L", "M", "S"], ["XS", "S", "M", "L"], ordered=True)
    frame = pd.DataFrame({"size": size, "rank": pd.Categorical([3, 1, 2, 3]), "ok": [0, 1, 1, 0]})
    assert [f.levels for f in load(frame).features] == [("S", "M", "L"), (1.0, 2.0, 3.0)]


def test_counts_and_trials_give_the_expanded_fit():
    counted, grouped = read(DOSES, count="count"), read(GROUPS, trials="n")
    assert (roles(counted), roles(grouped)) == ("dose:f ok:t count:c", "dose:f n:t lived:u ok:t")
    paired = read(GROUPS, failures="lived")
    assert [field.role for field in paired.fields] == ["feature", "unused", "failures", "target"]
    for data in (counted, grouped, paired, revise_dataset(paired, choices())):
        assert fitted(data) == pytest.approx([-3.156159, 0.998820], abs=1e-6)
        assert "102" in notes(data)
    assert "a rate): lived" in notes(grouped)
    assert roles(read(DOSES, features="dose,count")) == "dose:f ok:t count:f"
    bands = read("age,n,ok\n<20,9,1\n20-39,8,3\n40+,9,7\n", trials="n")
    assert bands.features[0].levels == ("<20", "20-39", "40+")


def test_a_level_with_no_samples_gets_no_column():
    data = read("g,ok,n\na,0,0\nb,0,3\nb,1,1\nc,0,2\nc,1,5\n", count="n")
    assert (data.features[0].levels, data.features[0].unseen) == (("b", "c", "a"), 1)


@pytest.mark.parametrize(
    ("content", "options", "complaint"),
    [
        (DOSES, {}, "--count count .*--features dose,count "),
        (DOSES, {"features": "dose"}, "--count count "),
        (DOSES.replace("count", "mice"), {}, "--count mice "),
        (DOSES.replace("18", "1.5"), {"count": "count"}, "line 2, column 'count'.*whole"),
        (DOSES.replace("15", "-1"), {"count": "count"}, "line 4.*whole"),
        (DOSES.replace("15", "999999990"), {"count": "count"}, "line 4.*1,000,000,000"),
        (DOSES, {"count": "count", "trials": "count"}, "not both"),
        (DOSES, {"count": "count", "features": "dose,count"}, "cannot also be in --features"),
        (GROUPS, {}, "--trials n "),
        (GROUPS.replace(",n,", ",z,"), {}, "--failures lived "),
        (GROUPS.replace(",n,lived", ",z,w"), {}, "--trials or in --failures"),
        (GROUPS.replace("18", "-1"), {"failures": "lived"}, "line 2, column 'lived'.*whole"),
        (GROUPS.replace("14", "21"), {"trials": "n"}, "line 5, column 'ok'.*more than"),
        (STAFF, {"exclude": "note", "reference": {"team": "green"}}, "levels are: blue, red"),
        (STAFF, {"exclude": "note", "reference": {"age": "30"}}, "--categorical age"),
        (STAFF, {"exclude": "nam"}, "--exclude.*Did you mean 'name'"),
    ],
)
def test_refusals(content, options, complaint):
    with pytest.raises(XlgenError, match=complaint):
        read(content, **options)


@pytest.mark.parametrize(
    "new",
    [
        "grade;AGE;team;ok\n1;33,5;Blue;yes\n2;;red;\n",
        "team,age,grade\nblue,33.5,1\nred,NA,2\n",
        "blue,33.5,1\nred,,2\n",
        "Gil,,blue,33.5,1,\nHal,no,red,,2,\n",
        {"team": ["blue", "red"], "grade": [1, 2], "age": [33.5, np.nan]},
        [["blue", 33.5, 1], ["red", None, 2]],
    ],
)
def test_rows_to_predict_are_appended(new):
    data = staff(predict=save(new, "new.csv") if isinstance(new, str) else new)
    tail = {name: column[6:] for name, column in cells(data).items()}
    assert tail == {"ok": [None] * 2, "team": ["blue", "red"], "age": [33.5, None], "grade": [1, 2]}
    assert "4 of 6 rows" in notes(data)
    assert "to be predicted: 2" in notes(data)


def test_one_column_to_predict():
    data = read(DOSES, count="count", predict=save("dose\n0,5\n1,5\n2,5\n", "new.csv"))
    assert [column[10:] for column in cells(data).values()] == [[0.5, 1.5, 2.5], *[[None] * 3] * 2]
    assert data.lines[10:].tolist() == [2, 3, 4]


@pytest.mark.parametrize(
    ("new", "complaint"),
    [
        ("team,age,grade\nred,1,1\npink,2,2\n", "new.csv, line 3, column 'team': 'pink'"),
        ("team,age,grade\ngreen,1,1\n", "'green' is not a level"),
        ("team,age\nred,1\n", "no column 'grade'"),
        ("team,age,grade\nred,3o,1\n", "line 2, column 'age'"),
        ("team,age,grade\nred,30%,1\n", "not in the unit"),
        ("team,age,grade\nred,-999,1\n", "--missing age=-999"),
        ("30,1\n40,2\n", "no header and 2 columns"),
    ],
)
def test_rows_that_cannot_be_predicted(new, complaint):
    with pytest.raises(XlgenError, match=complaint):
        staff(predict=save(new, "new.csv"))


def test_a_recipes_rows():
    rows = Rows(["a", "t"], [[0, 0], [1, 1], [1, 0]])
    data = load_dataset(rows, choices(target="t"), label="gate.toml")
    assert cells(data) == {"a": [0, 1, 1], "t": [0, 1, 0]}
    assert np.isnan(data.lines).all()
    assert notes(data).startswith("Read gate.toml: 3 of 3")
    assert load(rows._replace(lines=[7, 8, 9]), "t").lines.tolist() == [7, 8, 9]


def typed(data, name, row, value):
    field = next(field for field in data.fields if field.name == name)
    field.cells[row] = value
    return data


def described(data):
    return cells(data), [
        (f.role, f.levels, f.reference, f.unseen, f.missing, f.order) for f in data.fields
    ]


def test_a_revision_with_no_choices_changes_nothing():
    for data in (
        staff(keep="name", categorical="grade", reference={"team": "red"}, positive="no"),
        read(DOSES, count="count"),
        read(GROUPS, trials="n"),
        read(DOSES, features="count,dose"),
        read("id,g,ok\n-999,NA,0\n2,EU,1\n", features="id,g", missing=""),
    ):
        assert described(revise_dataset(data, choices())) == described(data)
        empty = tuple(replace(field, cells=field.cells[:0]) for field in data.fields)
        blank = replace(data, fields=empty, lines=data.lines[:0])
        assert described(revise_dataset(blank, choices())) == described(blank)


def test_a_revision_changes_roles():
    def revised(**options):
        return revise_dataset(staff(keep="name,grade"), choices(**options))

    assert roles(revised(features="grade,team")) == "name:k ok:t team:f age:u grade:f note:u"
    assert roles(revised(exclude="name", keep="age")) == "name:u ok:t team:f age:k grade:k note:u"
    assert revised(categorical="grade").features[2].levels == (1.0, 2.0)
    assert revised(positive="no").target.levels == ("yes", "no")
    assert revised(count="grade").counter.cells.tolist() == [1, 2, 1, 2, 2, 1]
    other = revised(target="grade", positive=2, features="ok,age")
    assert (other.target.levels, other.features[0].levels) == ((1.0, 2.0), ("no", "yes"))
    assert cells(revised(predict={"team": ["red"], "age": [9]}))["age"][-1] == 9


def test_a_revision_empties_an_unused_column_unless_it_is_named():
    pasted = typed(staff(features="team,grade"), "age", slice(None), [3, 1, 4, 1, 5, 9])
    data = revise_dataset(pasted, choices())
    assert not data.fields[3].filled.any()
    assert "leaves their values out: age" in notes(data)
    for named in ({"keep": "age"}, {"features": "age"}):
        assert cells(revise_dataset(pasted, choices(**named)))["age"] == [3, 1, 4, 1, 5, 9]
    with pytest.raises(XlgenError, match="only the heading of 'name'"):
        revise_dataset(pasted, choices(features="name"))


def test_each_field_records_what_counts_as_missing_in_it():
    team, age, grade = staff(missing="age=52,team=green").features
    assert age.missing == (*MISSING_TEXTS, *MISSING_AMONG_NUMBERS, 52)
    assert (team.missing, 52 in grade.missing) == ((*MISSING_TEXTS, "green"), False)
    assert staff(missing="-9,none").features[1].missing == (-9, "none")
    revised = revise_dataset(staff(), choices(missing="age=52"))
    assert revised.features[1].missing == age.missing
    assert cells(revised)["age"] == [30, 41, None, 28, 35, None]


def test_a_revision_takes_in_what_was_typed():
    data = typed(staff(reference={"team": "red"}), "team", 0, "Red")
    data = revise_dataset(typed(data, "age", 2, 33), choices())
    team = data.features[0]
    assert (team.levels, team.reference, team.unseen) == (("blue", "green", "Red", "red"), 3, 0)
    assert "New levels in team: Red" in notes(data)
    with pytest.raises(XlgenError, match="line 3, column 'ok': 'No' is not no or yes"):
        revise_dataset(typed(data, "ok", 1, "No"), choices())
