"""Every option that a message offers can be pasted into a shell, and leads to a fit."""

import re
import shlex

import numpy as np
import pytest
from tables import fitted, load, notes, save, survey

from xlgen import XlgenError
from xlgen.cli import make_parser
from xlgen.recipe import KEYS

ROWS = 60
AGES = survey()["age"]
_VALUE = r"""(?:"[^"]*"|'[^']*'|[^\s'"])+"""


def text(**columns):
    """The survey as a CSV. Other columns are given as values that repeat, or as `a|b|c`."""
    table = survey()
    for name, values in columns.items():
        table[name] = np.resize(values.split("|") if isinstance(values, str) else values, ROWS)
    rows = [table, *zip(*table.values(), strict=True)]
    return "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows)


def labelled(negative, positive):
    return text(ok=[positive if t else negative for t in survey()["ok"]])


def workings():
    z = 0.09 * np.array(AGES) - 4
    p = 1 / (1 + np.exp(-z))
    error = -np.log(np.where(survey()["ok"], p, 1 - p))
    return text(z=z.round(3), p=p.round(4), error=error.round(3))


def offered(message):
    found = re.findall(rf"(?:[Pp]ass|with|or) (--[a-z]+[ =]{_VALUE})", message)
    for option in found:
        # Nothing that a shell would act on is left bare, or within double quotes.
        assert not re.search(r"[$`!]", re.sub(r"""'[^']*'|"'\"""", "", option))
        assert not re.search(r"[<>&;()|*?#]", re.sub(r"""'[^']*'|"[^"]*\"""", "", option))
    return found


def with_options(path, *options):
    words = [word for option in options for word in shlex.split(option)]
    given = vars(make_parser().parse_args(["build", "--target", "ok", *words]))
    return load(path, **{key: value for key, value in given.items() if key in KEYS})


SPARSE = {f"role{j}": [j + i if i % 3 == j else "" for i in range(ROWS)] for j in range(3)}
WEATHER = "sun,sun,rain,rain\n,ok,,ok\n" + "".join(
    f"{age},{t},{age % 7},{age % 2}\n" for age, t in zip(*survey().values(), strict=True)
)
STOPS = {
    "labels that a shell redirects": (labelled("<=5", ">5"), 2),
    "labels that a shell expands": (labelled("$0", "it's `$1`!"), 2),
    "labels like options": (labelled("-a", "-b"), 2),
    "code in the target": (text() + "40,-999\n", 1),
    "code 999": (text(age=[*AGES[:-2], 999, 999]), 2),
    "code -1": (text(age=[*AGES[:-1], -1]), 2),
    "code below a scale": (text(v="1|2|3|4|5|-1|2|3"), 2),
    "code among negatives": (text(v="-12|7|-999|3|0|-4|9"), 2),
    "codes in two columns": (text(**{"a, b": "1|2|98|4|99|3|NA", "c": "0|1|-9|1|0"}), 2),
    "NA among codes": (text(v="EU|NA|AS|EU|AS|?|NA"), 2),
    "case": (text(**{"state (US)": "ny|NY|CA|CA|NY"}), 1),
    "word among numbers": (text(**{"$ & £": "1|2|unknown|2|1|refused|1"}), 3),
    "record numbers or amounts": (
        text(x=[1_000_003 + 7919 * i * i % 899_999 for i in range(60)]),
        2,
    ),
    "rows or doses": ("dose mg,x,ok\n1,3,0\n2,1,1\n3,4,0\n4,1,0\n5,5,1\n6,2,1\n7,2,0\n8,3,1\n", 2),
    "counts": ("a b,ok,Freq\n1,0,8\n1,1,2\n2,0,5\n2,1,5\n3,0,4\n3,1,9\n", 2),
    "trials": ("x,all trials,ok\n1,9,2\n2,9,5\n4,9,7\n", 1),
    "failures": ("x,ok,controls\n1,2,9\n2,5,6\n4,7,3\n", 1),
    "too many levels": (
        "a,b,x,ok\n" + "".join(f"a{i % 113},b{i % 107},{i % 7},{i % 3 % 2}\n" for i in range(600)),
        1,
    ),
    "gaps": (text(**SPARSE), 1),
    "workings": (workings(), 1),
    "shared part of a heading": (WEATHER, 2),
    "coefficients below": (text() + "\nb0,-4.1\nb1,0.09\n", 1),
    "coefficients right below": (text() + "b0,-4.1\nb1,0.09\n", 1),
    "wider table below": (text() + "\nterm,b,se\nb0,-4.1,1.2\nb1,0.09,0.02\n", 1),
}


@pytest.mark.parametrize("case", STOPS)
def test_each_option_that_a_refusal_offers_leads_to_a_fit(case):
    content, count = STOPS[case]
    with pytest.raises(XlgenError) as refusal:
        load(save(content))
    options = offered(str(refusal.value))
    assert len(options) == count, refusal.value
    for option in options:
        assert np.abs(fitted(with_options("table.csv", option))).max() < 20, option


@pytest.mark.parametrize(
    ("columns", "inputs", "rows"),
    [
        ({"course": [f"course {chr(97 + i % 15)}" for i in range(ROWS)]}, ["age", "course"], ROWS),
        ({"phone": [7_296_729_875 + i**5 for i in range(ROWS)]}, ["age", "phone"], ROWS),
        ({"v": "1|5|2|7|3|9|4|1|8|2||3", "w": "1||2||5"}, ["age", "v"], 55),
    ],
)
def test_each_option_that_a_note_offers_does_what_it_says(columns, inputs, rows):
    (option,) = offered(notes(load(save(text(**columns)))))
    data = with_options("table.csv", option)
    assert ([field.name for field in data.features], data.used.sum()) == (inputs, rows)
    assert np.isfinite(fitted(data)).all()


def test_both_labels_are_offered_with_their_counts():
    with pytest.raises(XlgenError, match=r"--positive lost \(1 of.*--positive won \(2 of"):
        load({"x": [1, 3, 4], "ok": ["won", "lost", "won"]})


def test_the_column_whose_gaps_cost_most_is_named_first():
    columns = {f"v{j}": ["", *np.roll(AGES, j + 1)[1:]] for j in range(14)}
    said = notes(load(save(text(**columns, last="3||5||1|"))))
    assert "by column: last: 30, v0: 1," in said
    assert "--exclude last to use 59 rows" in said


def test_an_answer_about_one_code_leaves_the_question_about_another():
    path = save(text(v="1|2|unknown|4|99|3"))
    with pytest.raises(XlgenError, match="--missing v=unknown,v=99 "):
        load(path, missing="v=unknown")


def test_the_range_that_is_offered_ends_above_every_block():
    content = "Survey,\n,\n" + text().replace('\n"5', '\n\n"5') + "\nb0,-4.1\n\nfit,0.8\nn,60\n"
    last = content[: content.index("\nb0")].count("\n")
    with pytest.raises(XlgenError, match=f"--range A3:B{last}$"):
        load(save(content))
    with pytest.raises(XlgenError) as slip:
        load(save(text() + "40,2\n"))
    assert "--range" not in str(slip.value)
