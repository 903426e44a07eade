"""Follows the lesson plans as a teacher would, by the labels on the screen."""

import re
import shlex
from functools import cache

import numpy as np
import openpyxl
import pytest
from books import ROOT
from open_book import OpenBook
from python_calamine import CalamineWorkbook

from xlgen import cli
from xlgen.words import words_in

PLANS = {"lesson-plan": 60, "lesson-plan-overfitting": 20}


def text_of(plan):
    return (ROOT / "docs" / "guide" / f"{plan}.md").read_text("utf-8")


def parts_of(plan):
    return text_of(plan).split("\n## ")[1:]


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

    def values(self, sheet):
        return self.book.read(sheet, 1, 1, ROWS, COLUMNS)

    def cells(self, sheet):
        """What is filled in, column by column."""
        return {
            (i + 1, j + 1): " ".join(value.split()) if isinstance(value, str) else value
            for j, column in enumerate(self.values(sheet).T)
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


class StoredScreen(Screen):
    """The workbook as it opens, which is enough to find where a label leads."""

    def __init__(self, path):
        self.path, self.book = path, CalamineWorkbook.from_path(path)

    def values(self, sheet):
        rows = self.book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(
            skip_empty_area=False, nrows=ROWS
        )
        return np.array(rows, dtype=object)[:, :COLUMNS]


def like(written, actual):
    """A number, to as many decimals as the plan gives."""
    decimals = len(written.rstrip("%").partition(".")[2])
    return f"{actual:z.{decimals}{'%' if '%' in written else 'f'}}"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Runs a plan's command for one workbook, once."""

    @cache
    def build(plan, name):
        (command,) = re.findall(rf"(?m)^xlgen (build .* -o) {name}$", text_of(plan))
        path = tmp_path_factory.mktemp("plan") / name
        assert cli.run([*shlex.split(command), str(path)]) == 0
        return path

    return lambda plan, part: build(plan, re.search(r"[a-z]+\.xlsx", part)[0])


@pytest.mark.parametrize(
    ("plan", "number"), [(plan, i) for plan in PLANS for i in range(1, len(parts_of(plan)) + 1)]
)
def test_each_step_shows_what_the_plan_says(built, plan, number):
    part = parts_of(plan)[number - 1]
    screen = Screen(built(plan, part))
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


@pytest.mark.parametrize("plan", PLANS)
def test_the_japanese_plan_has_the_same_values_in_the_same_cells(built, plan):
    catalogue = " ".join(words_in("ja").texts.values())

    def cells(plan):
        screens = cache(StoredScreen)
        for part in parts_of(plan):
            screen = screens(built(plan, part))
            for sheet, label, values in (
                item for step in steps(part) for cell in step for item in items(cell)
            ):
                if values:
                    places = [at[1:] for at, _ in screen.beside(sheet, label)[: len(values)]]
                    yield (
                        screen.book.sheet_names.index(sheet),
                        places,
                        re.findall(r"-?[\d.]+", str(values)),
                    )
                elif plan.endswith("-ja"):
                    assert label in catalogue

    assert list(cells(f"{plan}-ja")) == list(cells(plan))


@pytest.mark.parametrize("language", ["", "-ja"])
@pytest.mark.parametrize(("plan", "minutes"), PLANS.items())
def test_the_parts_add_up_to_the_stated_time(plan, minutes, language):
    assert sum(map(int, re.findall(r"(?m)^## .*[(（](\d+) ", text_of(plan + language)))) == minutes
