"""Times xlgen beside its peers: `python benchmarks/run.py [SECTION...]`. Needs Linux or macOS.

Each figure is the best of a few whole processes, taken in turn with those it is compared to.
"""

import compileall
import os
import pickle
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
XLGEN = [sys.executable, "-m", "xlgen"]
# Debian's own Python is the one that can drive LibreOffice.
UNO_PYTHON = os.environ.get("UNO_PYTHON", "/usr/bin/python3")
Command = list[str]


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
    return [*XLGEN, "build", *map(str, arguments), "-o", output]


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


def write_cells(book: str) -> None:
    """The SGD table's formulas and values, for the peers."""
    import numpy as np
    import openpyxl
    from python_calamine import CalamineWorkbook

    first = 6
    sheet = openpyxl.load_workbook(book, read_only=True)["SGD"]
    row = next(sheet.iter_rows(first, first, values_only=True))

    def template(formula: str) -> str:
        return re.sub(r"(?<=[A-Z])[56]\b", lambda found: f"{{{first - int(found[0])}}}", formula)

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
    ours, bare = race(build(), [sys.executable, "-c", "import numpy, openpyxl"], rounds=20)
    print(f"default build: {ours}; imports alone: {bare}; {ours.seconds / bare.seconds:.2f}x")


def verifying() -> None:
    run_once(build("--sheets", "sgd", "--steps", 100_000))
    load = "import ironcalc; ironcalc.load_from_xlsx('book.xlsx', 'en', 'UTC').evaluate()"
    ours, bare = race([*XLGEN, "verify", "book.xlsx"], [sys.executable, "-c", load])
    print(f"verify: {ours}; ironcalc alone: {bare}; {ours.seconds / bare.seconds:.2f}x")


def in_libreoffice(book: str) -> str:
    command = [UNO_PYTHON, str(HERE / "edit_delay.py"), book]
    full, eta, step = map(
        float, subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).split()
    )
    return f"LibreOffice: everything {full:.2f} s, new eta {eta:.2f} s, new step {step:.3f} s"


def growth() -> None:
    for rows in (1000, 10_000, 100_000):
        prepare("write_table", "rows.csv", rows, 5)
        built, verified = race(
            build("rows.csv", "--target", "t"), [*XLGEN, "verify", "book.xlsx"], rounds=2
        )
        print(f"{rows:,} rows: build {built}; verify {verified}; {in_libreoffice('book.xlsx')}")


def edits() -> None:
    for example in ("article", "or", "xor", "study-hours", "penguins"):
        run_once(build(example))
        print(f"{example}: {in_libreoffice('book.xlsx')}")


def commands() -> None:
    """The other commands and shapes, through the command line and then inside Python."""
    prepare("write_table", "small.csv", 50, 3)
    prepare("write_table", "wide.csv", 2000, 100)
    prepare("write_log", "short.csv", 400)
    prepare("write_log", "long.csv", 100_000)
    calls = [
        ("build", "article", {}),
        ("verify", "book.xlsx", {}),
        ("build", "small.csv", {"target": "t"}),
        ("verify", "book.xlsx", {}),
        ("build", "wide.csv", {"target": "t"}),
        ("verify", "book.xlsx", {}),
        ("compare", "short.csv", {}),
        ("compare", "long.csv", {}),
    ]
    for name, source, options in calls:
        options |= {} if name == "verify" else {"output": "book.xlsx"}
        flags = [part for key, value in options.items() for part in (f"--{key}", value)]
        (cost,) = race([*XLGEN, name, source, *flags], rounds=2)
        call = f"xlgen.{name}({source!r}, **{options})"
        timer = f"print(min(timeit.repeat(lambda: {call}, number=1, repeat=2)))"
        warm = float(
            subprocess.check_output([sys.executable, "-c", f"import timeit, xlgen; {timer}"])
        )
        print(f"{name} {source}: command {cost}; Python, once imported, {warm:.2f} s")


SECTIONS = {
    f.__name__: f for f in (writers, long_run, start_up, verifying, growth, edits, commands)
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
