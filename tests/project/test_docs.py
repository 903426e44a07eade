"""The docs name everything, and what they show works."""

import dataclasses
import re
import runpy
import shlex
from pathlib import Path

import numpy as np
import pytest
from books import ALL_SHEETS, HOURS, PASSED, ROOT, names, random_data

import xlgen
from xlgen import cli, inputs, limits, recipe, sheets
from xlgen.words import words_in

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def page(name):
    return next(path for path in PAGES if path.stem == name).read_text("utf-8")


def quoted(text):
    return set(re.findall(r"`([^`\n]+)`", text))


def blocks(text):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", text)


def test_every_command_and_option_is_described():
    commands = cli.make_parser()._subparsers._group_actions[0].choices
    assert set(re.findall(r"## `xlgen (\w+)", page("commands"))) == set(commands)
    current = runpy.run_path(ROOT / "docs" / "options.py")["current"]
    assert current(page("commands")) == page("commands"), "run python docs/options.py"
    assert all(f"<!-- options: {name} -->\n|" in page("commands") for name in commands)


def test_every_result_field_recipe_key_and_cause_is_described():
    results = [getattr(xlgen, name) for name in xlgen.__all__]
    fields = {f.name for r in results if dataclasses.is_dataclass(r) for f in dataclasses.fields(r)}
    assert fields <= quoted(page("commands") + page("compare") + page("marking"))
    no_option = (name for name, key in recipe.KEYS.items() if not key.help)
    assert {*no_option, *recipe.examples()} <= quoted(page("recipes"))
    causes = {key.removeprefix("cause.") for key in words_in("en").texts if key[:6] == "cause."}
    assert causes <= quoted(page("compare"))
    kinds = {key.removeprefix("kind.") for key in words_in("en").texts if key[:5] == "kind."}
    assert kinds <= quoted(page("verification"))
    assert set(sheets.choosable()) <= quoted(page("sheets"))


def test_the_stated_limits_are_the_real_ones():
    stated = set(re.findall(r"\| (\d[\d,e+]*\d)", page("commands").partition("## Limits")[2]))
    real = [value for name, value in vars(limits).items() if name.isupper()]
    assert stated == {
        f"{value:,}" for value in (*real, inputs.ETA.rule.high, inputs.SEED.rule.high)
    }


def test_every_documented_name_exists(build):
    log = np.array([[0, 0, -0.05], [0, -0.04875026, -0.09875026]])
    small = {"sheets": ALL_SHEETS, "steps": 9, "batch_steps": 3}
    books = [build(source, **small) for source in ("study-hours", "penguins")]
    defined = {name for path in (*books, xlgen.compare(log).path) for name in names(path)}
    tables = re.findall(
        r"(?m)^\| (?:Name|Panel) \|.*\n(?:\|.*\n)+", "\n".join(p.read_text("utf-8") for p in PAGES)
    )
    listed = {word for table in tables for word in quoted(table) if re.fullmatch(r"[a-z]\w*", word)}
    assert listed - defined <= {*recipe.examples(), *recipe.KEYS}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", path.read_text("utf-8")):
        linked = path.parent / target
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", linked.read_text("utf-8").lower())
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings
            ]


def write_the_readers_files():
    x, t = random_data(1, 60, 2)
    table = np.column_stack([t, x, np.arange(60) % 4 + 1])
    np.savetxt("admissions.csv", table, "%g", ",", header="admit,gre,gpa,rank", comments="")
    rows = [f"{h},{'合格' if p else '不合格'}\n" for h, p in zip(HOURS, PASSED, strict=True)]
    Path("成績.csv").write_text("".join(["勉強時間,合否\n", *rows]), "cp932")
    exec(blocks(page("compare"))[0][1], {})
    people = [f"C{i},{a:.1f},{b:.1f},{own:.0f}" for i, (own, a, b, _) in enumerate(table)]
    Path("customers.csv").write_text("\n".join(["id,age,spend,churned", *people]))
    Path("prospects.csv").write_text("id,age,spend\nP1,30,12\n")
    xlgen.build(output="book.xlsx", steps=9, sheets="sgd")


def follow(text, run):
    """Does what a page shows, and returns each command's status and errors."""
    outcomes = []
    for language, code in blocks(text):
        if language == "python" and "import " in code:
            exec(code, {})
        elif language == "toml":
            Path("shown.toml").write_text(code, "utf-8")
            outcomes.append(run("build", "shown.toml", "--lang", "ja")[::2])
        for command in re.findall(r"(?m)^xlgen ([^#\n]+)", code):
            outcomes.append(run(*shlex.split(command))[::2])
    return outcomes


# The commands of the lesson plans, and those that build the samples, have tests of their own.
WITH_EXAMPLES = [
    path
    for path in PAGES
    if re.search(r"(?m)^(xlgen b|xlgen c|```toml)", path.read_text("utf-8"))
    and not path.stem.startswith(("lesson-plan", "architecture"))
]


@pytest.mark.usefixtures("no_trial")
@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: path.name)
def test_the_examples_run(path, run):
    write_the_readers_files()
    assert set(follow(path.read_text("utf-8"), run)) == {(0, "")}
