"""Times xlgen beside its peers: `python benchmarks/run.py [SECTION...]`. Needs Linux or macOS.

Each figure is the best of a few whole processes, taken in turn with those it is compared to.
"""

import compileall
import json
import os
import pickle
import re
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
XLGEN = [sys.executable, "-m", "xlgen"]
# Debian's own Python is the one that can drive LibreOffice.
UNO_PYTHON = os.environ.get("UNO_PYTHON", "/usr/bin/python3")
# Release 0.2.0.
BASELINE = "4b9f27c"
Command = list[str]
Delays = dict[str, float]


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def run_once(command: Command) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {' '.join(command)}")
    per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(time.perf_counter() - start, usage.ru_maxrss / per_megabyte)


def race(*commands: Command, rounds: int = 3) -> list[Cost]:
    results = [[run_once(command) for command in commands] for _ in range(rounds)]
    return [min(costs) for costs in zip(*results, strict=True)]


def build(*arguments: object, output: str = "book.xlsx") -> Command:
    return [*XLGEN, "build", *map(str, arguments), "-o", output, "--force"]


def prepare(*arguments: object) -> None:
    """Runs a job below in a process of its own, since a child inherits this one's peak memory."""
    subprocess.run([sys.executable, __file__, "--prepare", *map(str, arguments)], check=True)


def write_table(name: str, rows: str, inputs: str) -> None:
    import numpy as np

    generator, width = np.random.default_rng(int(rows)), int(inputs)
    x = generator.normal(size=(int(rows), width))
    t = generator.logistic(size=len(x)) < x @ generator.normal(size=width) / width**0.5
    header = ",".join([*(f"v{j}" for j in range(width)), "t"])
    table = np.column_stack([x * 10 + 50, t])
    np.savetxt(name, table, "%.5g", ",", header=header, comments="")


def write_survey(name: str, rows: str) -> None:
    """Twenty model columns as real tables have them: three categories, and gaps."""
    import numpy as np

    generator, size = np.random.default_rng(int(rows)), int(rows)
    levels, x = generator.integers(0, 4, (size, 3)), generator.normal(size=(size, 11))
    t = generator.logistic(size=size) < x @ generator.normal(size=11) / 4 + (levels[:, 0] - 1.5) / 2
    numbers = np.where(generator.random(x.shape) < 0.005, "", np.char.mod("%.5g", x * 10 + 50))
    texts = np.array(["north", "south", "east", "west"])[levels]
    header = ",".join([*(f"v{j}" for j in range(14)), "t"])
    table = np.column_stack([texts, numbers, np.where(t, "yes", "no")])
    np.savetxt(name, table, "%s", ",", header=header, comments="")


def write_workbook_of(table: str, name: str) -> None:
    """A text table as an xlsx file, with its numbers as numbers."""
    import csv

    import xlsxwriter

    with xlsxwriter.Workbook(name, {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(csv.reader(Path(table).read_text().splitlines())):
            sheet.write_row(row, 0, cells)


def write_cells(book: str) -> None:
    """The SGD table's formulas and values, for the peers."""
    import numpy as np
    import openpyxl
    from python_calamine import CalamineWorkbook

    opened = openpyxl.load_workbook(book, read_only=True)
    first, sheet = (
        int(re.search(r"\$(\d+)", opened.defined_names["sgd_n"].attr_text)[1]),
        opened["SGD"],
    )
    row = next(sheet.iter_rows(first, first, values_only=True))

    def template(formula: str) -> str:
        return re.sub(
            rf"(?<=[A-Z])({first - 1}|{first})\b",
            lambda found: f"{{{first - int(found[0])}}}",
            formula,
        )

    formulas = [template(cell) if isinstance(cell, str) else "" for cell in row]
    rows = (
        CalamineWorkbook.from_path(book)
        .get_sheet_by_name("SGD", load_merged_cells=False)
        .to_python()[first - 1 :]
    )
    Path("cells.pickle").write_bytes(pickle.dumps((first, formulas, np.array(rows, dtype=float))))


def write_log(name: str, steps: str) -> None:
    import numpy as np

    from xlgen.engine import sgd

    x, t = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0.0, 0, 0, 1])
    path = sgd.train(x, t, np.arange(int(steps)) % 4 + 1, np.zeros(3), 0.1)
    np.savetxt(name, path[1:], "%.8f", ",", header="w1,w2,b", comments="")


def hand_in(book: str, folder: str, students: str) -> None:
    """Copies of a homework workbook, each with a student's number and answers."""
    import openpyxl

    from xlgen.homework import problems, rule

    Path(folder).mkdir()
    opened = openpyxl.load_workbook(book)
    (title, number), (_, answers) = (
        next(opened.defined_names[name].destinations)
        for name in ("student_number", "exercise_answers")
    )
    for student in range(1, int(students) + 1):
        opened[title][number] = student
        key = rule.mark(problems.problem(problems.HOMEWORK, str(student)), [None] * 21).key
        for (cell,), answer in zip(opened[title][answers], key, strict=True):
            cell.value = round(float(answer), 3)
        opened.save(f"{folder}/{student}.xlsx")


def against_peers(title: str, *arguments: object) -> None:
    ours = build(*arguments, "--sheets", "sgd", output="xlgen.xlsx")
    run_once(ours)
    prepare("write_cells", "xlgen.xlsx")
    peers = ("XlsxWriter", "openpyxl", "jetxl")
    commands = [
        [sys.executable, str(HERE / "peers.py"), p, "cells.pickle", f"{p}.xlsx"] for p in peers
    ]
    costs = race(ours, *commands)
    print(title)
    for name, cost in zip(("xlgen", *peers), costs, strict=True):
        size = Path(f"{name}.xlsx").stat().st_size / 2**20
        print(f"  {name:<11}{cost}, file {size:.1f} MB, {cost.seconds / costs[0].seconds:.1f}x")


def writers() -> None:
    against_peers("100,000 steps, 2 inputs", "--steps", 100_000)
    prepare("write_table", "wide.csv", 200, 30)
    against_peers(
        "10,000 steps, 30 inputs", "wide.csv", "--target", "t", "--steps", 10_000, "--eta", 0.01
    )


def long_run() -> None:
    lengths = (100_000, 300_000, 1_000_000)
    costs = race(*(build("--sheets", "sgd", "--steps", steps) for steps in lengths))
    for steps, cost in zip(lengths, costs, strict=True):
        print(f"{steps:,} steps: {cost}")


def start_up() -> None:
    ours, bare = race(build(), [sys.executable, "-c", "import numpy, openpyxl"], rounds=40)
    print(f"default build: {ours}; imports alone: {bare}; {ours.seconds / bare.seconds:.2f}x")


def in_libreoffice(*books: str, names: str = "eta,data_x", rounds: int = 3) -> list[Delays]:
    """The best of some rounds. Each book gets a LibreOffice of its own, since one that has closed
    a large book is slower with the next. A first small book, not reported, warms it up."""

    def delays(book: str) -> Delays:
        command = [UNO_PYTHON, str(HERE / "edit_delay.py"), names, "warm.xlsx", book]
        printed = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
        return json.loads(printed.splitlines()[-1])

    run_once(build(output="warm.xlsx"))
    by_book = zip(*([*map(delays, books)] for _ in range(rounds)), strict=True)
    return [{key: min(run[key] for run in runs) for key in runs[0]} for runs in by_book]


def listed(seconds: Delays) -> str:
    return ", ".join(f"{key} {value:.3f} s" for key, value in seconds.items())


@cache
def last_release() -> Command:
    """The command that runs the baseline."""
    archive = subprocess.check_output(["git", "-C", str(HERE.parent), "archive", BASELINE])
    Path("baseline").mkdir()
    subprocess.run(["tar", "-x", "-C", "baseline"], input=archive, check=True)
    compileall.compile_dir("baseline/xlgen", quiet=1)
    return ["env", "PYTHONPATH=baseline", *XLGEN]


def side_by_side(title: str, *arguments: object) -> None:
    sides = ((last_release(), "old.xlsx"), (XLGEN, "new.xlsx"))
    built = race(*([*run, *build(*arguments, output=book)[3:]] for run, book in sides))
    checked = race(*([*run, "verify", book] for run, book in sides))
    before, now = in_libreoffice("old.xlsx", "new.xlsx")
    pairs = {key: (before[key], now[key], "s") for key in ("open", "data_x", "eta")}
    pairs["verify"] = (*(cost.seconds for cost in checked), "s")
    pairs["build"] = (*(cost.seconds for cost in built), "s")
    pairs["memory"] = (*(cost.megabytes for cost in built), "MB")
    print(title)
    for key, (then, ours, unit) in pairs.items():
        print(f"  {key:<7}{then:.3g} {unit} in 0.2.0, now {ours:.3g} {unit}: {then / ours:.2f}x")


def baseline() -> None:
    """Beside 0.2.0, with the same updates and room."""
    alike = "--target", "t", "--eta", 0.01, "--steps", 2000, "--room", 250
    prepare("write_table", "table.csv", 10_000, 20)
    side_by_side("10,000 x 20, complete", "table.csv", *alike)
    prepare("write_survey", "survey.csv", 10_000)
    side_by_side("10,000 x 20, categories, gaps, hold-out", "survey.csv", *alike, "--holdout", 0.2)
    side_by_side("The article's workbook", "article")


def growth() -> None:
    for rows in (1000, 10_000, 100_000):
        prepare("write_table", "rows.csv", rows, 5)
        (built,) = race(build("rows.csv", "--target", "t"), rounds=2)
        verified = run_once([*XLGEN, "verify", "book.xlsx"])
        again = run_once(build("book.xlsx", output="again.xlsx"))
        print(f"{rows:,} rows: build {built}; verify {verified}; build again {again}")
        print(f"  {listed(in_libreoffice('book.xlsx', rounds=1)[0])}")


def edits() -> None:
    examples = ("article", "or", "xor", "study-hours", "penguins", "overfitting", "blank")
    for example in examples:
        run_once(build(example, output=f"{example}.xlsx"))
    prepare("write_survey", "blank.csv", 300)
    names = "eta,data_x,shown_step,seed,threshold,holdout,penalty,confidence,new_case_2"
    books = [f"{name}.xlsx" for name in examples]
    for book, seconds in zip(books, in_libreoffice(*books, names=names), strict=True):
        print(f"{book}: {listed(seconds)}")


def blank() -> None:
    """A table pasted into the blank workbook, beside one built from it with the same sheets."""
    prepare("write_survey", "blank.csv", 1000)
    alike = "--sheets", "data,fit,lesson,sgd", "--steps", 1000, "--eta", 0.04
    run_once(build("blank", output="blank.xlsx"))
    run_once(build("blank.csv", "--target", "t", *alike, output="built.xlsx"))
    pasted, built = in_libreoffice("blank.xlsx", "built.xlsx")
    print(f"1,000 rows, 20 model columns. Pasted: {listed(pasted)}\n  Built: {listed(built)}")
    size = Path("blank.xlsx").stat().st_size / 2**20
    print(f"  A data edit takes {pasted['data_x'] / built['data_x']:.2f}x; file {size:.1f} MB")


def commands() -> None:
    """The other commands and shapes, through the command line and then inside Python."""
    prepare("write_table", "small.csv", 50, 3)
    prepare("write_table", "wide.csv", 2000, 100)
    prepare("write_table", "long-table.csv", 20_000, 3)
    prepare("write_survey", "survey.csv", 3000)
    prepare("write_workbook_of", "survey.csv", "survey.xlsx")
    run_once(build("--sheets", "homework", output="homework.xlsx"))
    prepare("hand_in", "homework.xlsx", "class", 40)
    prepare("write_log", "short.csv", 400)
    prepare("write_log", "long.csv", 100_000)
    calls = [
        ("build", "article", {}),
        ("verify", "book.xlsx", {}),
        ("build", "small.csv", {"target": "t"}),
        ("verify", "book.xlsx", {}),
        ("build", "wide.csv", {"target": "t"}),
        ("verify", "book.xlsx", {}),
        ("build", "book.xlsx", {"output": "again.xlsx"}),
        ("build", "small.csv", {"target": "t", "predict": "long-table.csv"}),
        ("build", "survey.csv", {"target": "t", "sheets": "fit"}),
        ("verify", "book.xlsx", {}),
        ("build", "survey.xlsx", {"target": "t", "sheets": "fit"}),
        ("build", "blank", {}),
        ("verify", "book.xlsx", {}),
        ("mark", "class", {}),
        ("compare", "short.csv", {}),
        ("compare", "long.csv", {}),
    ]
    for name, source, options in calls:
        options = options if name == "verify" else {"output": "book.xlsx", **options, "force": True}
        flags = [f"--{key}" + f"={value}" * (value is not True) for key, value in options.items()]
        (cost,) = race([*XLGEN, name, source, *flags], rounds=2)
        call = f"xlgen.{name}({source!r}, **{options})"
        timer = f"print(min(timeit.repeat(lambda: {call}, number=1, repeat=2)))"
        warm = float(
            subprocess.check_output([sys.executable, "-c", f"import timeit, xlgen; {timer}"])
        )
        print(f"{name} {source}: command {cost}; Python, once imported, {warm:.2f} s")


SECTIONS = {
    f.__name__: f for f in (writers, long_run, start_up, baseline, growth, edits, blank, commands)
}

if __name__ == "__main__":
    if sys.argv[1:2] == ["--prepare"]:
        globals()[sys.argv[2]](*sys.argv[3:])
    else:
        # An installed package has its bytecode; a checkout may not.
        compileall.compile_dir(HERE.parent / "xlgen", quiet=1)
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            for section in sys.argv[1:] or SECTIONS:
                print(f"\n== {section}", flush=True)
                SECTIONS[section]()
