"""Follows the lesson plans as a teacher would: by the labels on the screen, in both languages."""

import re
import shlex
from functools import cache

import openpyxl
import pytest
from books import ROOT
from open_book import OpenBook

from xlgen import cli

PLANS = sorted((ROOT / "docs" / "guide").glob("lesson-plan*.md"))
PARTS = {
    f"{path.stem}-{part.partition('.')[0]}": (path, part)
    for path in PLANS
    for part in path.read_text("utf-8").split("\n## ")[1:]
}
# A label that needs scrolling does not count as on the screen.
ROWS, COLUMNS = 29, 24


def steps(part):
    """The first two cells of each row of a part's table."""
    return re.findall(r"(?m)^\|([^|]*)\|([^|]*)\|", part)[2:]


def items(text):
    """Reads "Sheet: **label** 1, 2; “some words”" as (sheet, label or words, values)."""
    for item in filter(None, text.strip().split("; ")):
        found = re.fullmatch(r"(?:(\w+): )?(?:\*\*(.+)\*\* (.+)|[“「](.+)[”」])", item)
        if found[1]:
            sheet = found[1]
        yield sheet, found[2] or found[4], found[3].split(", ") if found[3] else []


@cache
def headings(path, sheet):
    """The places of a sheet's headings, which are bold, as its labels are not."""
    book = openpyxl.load_workbook(path, read_only=True)
    cells = (cell for row in book[sheet].iter_rows(max_row=ROWS) for cell in row if cell.value)
    places = {(cell.row, cell.column) for cell in cells if cell.font.bold}
    book.close()
    return places


class Screen:
    def __init__(self, path):
        self.path, self.book = path, OpenBook(path)

    def cells(self, sheet):
        """What is filled in, column by column."""
        values = self.book.read(sheet, 1, 1, ROWS, COLUMNS)
        return {
            (i + 1, j + 1): " ".join(value.split()) if isinstance(value, str) else value
            for j, column in enumerate(values.T)
            for i, value in enumerate(column)
            if value != ""
        }

    def beside(self, sheet, label):
        """The numbers beneath a heading, or the cells to the right of a label."""
        cells = self.cells(sheet)
        texts = {at: value for at, value in cells.items() if isinstance(value, str)}
        # A plan may leave out a label's remark in brackets.
        found = [at for at, text in texts.items() if text == label]
        found += [at for at, text in texts.items() if re.sub(r" \(.*|（.*", "", text) == label]
        row, column = found[0]
        if (row, column) in headings(self.path, sheet):
            found = [at for at in cells if at[1] == column and at[0] > row and at not in texts]
        else:
            found = [at for at in cells if at[0] == row and at[1] > column]
        return [((sheet, *at), cells[at]) for at in found]

    def edits(self, text):
        return {
            at: float(value) if re.fullmatch(r"[-\d.]+", value) else value
            for sheet, label, values in items(text)
            for (at, _), value in zip(self.beside(sheet, label)[: len(values)], values, strict=True)
        }


def like(written, actual):
    """A number, to as many decimals as the plan gives."""
    decimals = len(written.rstrip("%").partition(".")[2])
    return f"{actual:z.{decimals}{'%' if '%' in written else 'f'}}"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Runs a plan's command for one workbook, once."""

    @cache
    def build(plan, name):
        (command,) = re.findall(rf"(?m)^xlgen (build .* -o) {name}$", plan.read_text("utf-8"))
        path = tmp_path_factory.mktemp("plan") / name
        assert cli.run([*shlex.split(command), str(path)]) == 0
        return path

    return build


@pytest.mark.parametrize(("plan", "part"), PARTS.values(), ids=PARTS)
def test_each_step_shows_what_the_plan_says(built, plan, part):
    screen = Screen(built(plan, re.search(r"[a-z]+\.xlsx", part)[0]))
    assert steps(part)
    for typed, seen in steps(part):
        if edits := screen.edits(typed):
            screen.book.type_at(edits)
        assert seen.strip()
        for sheet, label, values in items(seen):
            if values:
                shown = zip(values, screen.beside(sheet, label), strict=False)
                assert [like(value, actual) for value, (_, actual) in shown] == values, label
            else:
                assert any(label in str(text) for text in screen.cells(sheet).values()), label


@pytest.mark.parametrize(
    ("name", "minutes"), [("lesson-plan", 60), ("lesson-plan-overfitting", 20)]
)
def test_both_languages_give_the_same_steps_in_the_stated_time(name, minutes):
    def numbers(text):
        cells = (cell for part in text.split("\n## ")[1:] for step in steps(part) for cell in step)
        return [re.findall(r"-?[\d.]+", str([v for _, _, v in items(cell)])) for cell in cells]

    texts = [
        (ROOT / "docs" / "guide" / f"{name}{end}.md").read_text("utf-8") for end in ("", "-ja")
    ]
    assert numbers(texts[0]) == numbers(texts[1])
    for text in texts:
        assert sum(map(int, re.findall(r"(?m)^## .*[(（](\d+) ", text))) == minutes
