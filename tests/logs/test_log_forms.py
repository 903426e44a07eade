"""One right run, printed as programs really print."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from books import random_data
from learners import AND, FORMS, STUDENTS, program, table, task_for

import xlgen
from xlgen.logs.verdict import judge
from xlgen.words import words_in

ROWS = program(steps=40)
FRAME = pd.DataFrame(ROWS[1:], columns=["n", "w1", "w2", "b"])


def judged(log, data=AND, encoding="utf-8"):
    if isinstance(log, str):
        Path("log.txt").write_bytes(log.encode(encoding))
        log = "log.txt"
    names = ("hours",) if data is STUDENTS else ("x1", "x2") if data is AND else None
    return judge(log, task_for(data, names=names), words_in("en")).judgement


def printed(line, rows=ROWS, head="", foot=""):
    lines = [line(k, n, np.array(w), b) for k, (n, *w, b) in enumerate(rows)][1:]
    return "\n".join([head, *filter(None, lines), foot])


LINES = {
    "arrays": lambda k, n, w, b: f"step {k} w={w} b={b}",
    "unlabelled": lambda k, n, w, b: f"{k} {w} {b}",
    "tuple": lambda k, n, w, b: f"{(k, w, np.float64(b))}",
    "numpy scalars": lambda k, n, w, b: f"{list(w)} {b}",
    "column vector": lambda k, n, w, b: f"W = {w[:, None]}\nb = [{b}]",
    "torch": lambda k, n, w, b: (
        f"iter{k}: weight tensor([{w.round(4).tolist()}], requires_grad=True) bias tensor([{b:.4f}])"  # noqa: E501
    ),
    "json": lambda k, n, w, b: json.dumps(
        {"step": k, "loss": 1 / k if k else 0, "w": list(w), "b": b}
    ),
    "logging": lambda k, n, w, b: f"2027-01-02 5:50:{k:02},{k:03} \x1b[1mw: {w}\x1b[m, b: {b}",
    "unknown words": lambda k, n, w, b: f"Schritt {k}: Versatz {b:.6f}, Gewichte {w}",
    "unknown bias": lambda k, n, w, b: f"loss={1 / (k + 1):.4f} w={w} c={b}",
    "locale": lambda k, n, w, b: f"w1={w[0]:.5f} w2={w[1]:.5f} b={b:.5f}".replace(".", ","),
    "one label": lambda k, n, w, b: f"w, b = {w[0]}, {w[1]}, {b}",
    "bias in w": lambda k, n, w, b: f"w = {np.append(b, w)}",
    "a line each": lambda k, n, w, b: f"Update #{k}\n w[0] = {w[0]}\n w[1] = {w[1]}\n b = {b}\n",
    "gradients": lambda k, n, w, b: f"x={AND[n - 1][0]} grad w={w / 3} grad b={b / 3} w={w} b={b}",
    "remarks": lambda k, n, w, b: f"k={k} w={w} b={b} {'hit' if k % 3 else 'miss, by 1'}",
    "summaries": lambda k, n, w, b: (
        f"w={w} b={b}" + f"\nEpoch {k // 4} ends: w={w.round(3)} b={b:.3f}" * (n == 4)
    ),
    "before and after": lambda k, n, w, b: (
        f"old w={np.array(ROWS[k - 1][1:3])} b={ROWS[k - 1][3]}\nnew w={w} b={b}"
    ),
    "restarting": lambda k, n, w, b: f"epoch {(k - 1) // 4} i={n - 1} w={w} b={b}",
    "every other": lambda k, n, w, b: f"epoch {(k - 1) // 4} step {n} w={w} b={b}" * (n % 2 == 0),
    "k % 10 == 0": lambda k, n, w, b: f"{k - 1} {w} {b}" * (k % 10 == 1 or k == 40),
    "no counter": lambda k, n, w, b: f"{w} {b}" * (k % 5 == 0),
    "japanese": lambda k, n, w, b: f"第{k}回　重み１＝{w[0]}　重み２＝{w[1]}　バイアス＝{b}",
    "markdown": lambda k, n, w, b: f"| {k} | {w[0]} | {w[1]} | {b} |",
}


@pytest.mark.parametrize("form", LINES)
def test_printed_lines_among_chatter(form):
    head, foot = "Training on 4 samples, eta=0.1", "Accuracy 3/4 in 0.01 s"
    result = judged(printed(LINES[form], head=head, foot=foot))
    assert (result.ok, result.steps) == (True, 40)
    if form != "no counter":
        wrong = printed(LINES[form], program(kind="sigmoid_sign", steps=40), head, foot)
        assert form == "before and after" or judged(wrong).cause == "sigmoid_sign"


@pytest.mark.parametrize("form", [form for form in FORMS if form != "hidden gaps"])
def test_tables_and_strides(form):
    assert judged(FORMS[form](program(STUDENTS), "{:.6f}", 20), STUDENTS).ok


TABLES = {
    "pandas": FRAME.to_csv(),
    "pandas, unnamed": pd.DataFrame(FRAME.values[:, 1:]).to_csv(),
    "aligned": FRAME.to_string(),
    "savetxt": "# w1 w2 b\n"
    + FRAME.iloc[:, 1:].to_csv(sep=" ", header=False, index=False, float_format="%.18e"),
    "german": "Mein Lauf für 2027\r\n" + FRAME.to_csv(sep=";", decimal=",", lineterminator="\r\n"),
    "quoted": FRAME.to_csv(decimal=",", quoting=1, index=False),
    "other columns": FRAME.assign(at="12:00", note="a, b", loss=None)[
        ["at", "b", "note", "w2", "loss", "w1"]
    ].to_csv(),
    "from w0": table(ROWS).replace("w1,w2", "w0,w1"),
    "japanese": table(ROWS).replace("w1,w2,b", "重み1,重み2,切片"),
    "chatter": table(ROWS).replace("\n", "\nloss is 0.5\n", 9) + "Done.\n",
    "final row again": table([*ROWS, ROWS[-1]]),
    "blank start": "k,n,w1,w2,b\n0,,0,0,0\n" + FRAME.set_axis(range(1, 41)).to_csv(header=False),
}


@pytest.mark.parametrize("form", TABLES)
def test_tables_as_they_are_saved(form):
    for encoding in ("utf-8-sig", "utf-16", "cp1252" if form == "german" else "cp932"):
        result = judged(TABLES[form], encoding=encoding)
        assert (result.ok, result.steps) == (True, 40)


def test_start_and_final_lines_in_other_words():
    rows = program(start=[0.3, -0.2, 0.1], order="shuffled", steps=40)
    text = printed(LINES["arrays"], rows, "Initial w=[ 0.3 -0.2] b=0.1", "Final w=[0.5 0.1] b=-1")
    assert judged(text).reading == (
        "Read 41 rows: weights from w[0], w[1] and bias from b; a row per update; the first row is "
        "the start; samples in another order, inferred from the updates."
    )


def test_arrays_that_wrap_and_change_notation():
    x, t = random_data(3, 50, 12)
    data = list(zip((x / 30 * np.logspace(-4, 0, 12)).tolist(), t, strict=True))
    with np.printoptions(precision=4):
        text = printed(LINES["arrays"], program(data, order="shuffled"))
    assert "e-0" in text and judged(text, data).ok


@pytest.mark.parametrize("start", [0.0, 0.3])
def test_tables_in_memory_and_in_workbooks(start):
    log = pd.DataFrame(program(start=start), columns=["n", "x1", "x2", "bias"]).assign(k=range(121))
    book = openpyxl.Workbook()
    for row in [["My run"], [], list(log), *log.values.tolist()]:
        book.active.append(row)
    book.create_sheet("Notes").append(["nothing"])
    book.save("log.xlsx")
    for form in (log, log.to_dict("list"), log.values[:, 1:4], Path("log.xlsx")):
        assert (judged(form).ok, judged(form).steps) == (True, 120)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "holds no numbers"),
        ("w1,b\n0.1,0.2\n", "no column w2"),
        ("w1,w2\n0.1,0.2\n", "no column b"),
        ("w1,w2,w3,b\n0,0,0,-0.05\n", "only 2 inputs"),
        ("n,w1,w2,b\n9,0,0,-0.07\n", "n is 9"),
        ("w1,w2,b\n0,0,-0.05\n0,x,1\n", "line 3, column 'w2'"),
        ("w1,w2,b\n0,0,-0.05\n0,,1\n", "is empty"),
        ("w1,w2,b\nnan,0,0\n", "not a finite number"),
        ("k,w1,w2,b\n10,0,0,-0.05123\n20,0,1,1\n", "after every update"),
        ("0.1234 0.4321 0.5678 0.8765\n0.9876 0.1357 0.2468 0.3579\n" * 3, "which numbers"),
        ("0.5 " * 500_000, "Too many characters in line 1"),
        (("0.5 " * 1001 + "\n") * 2, "Too many numbers in a row"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_log_exits_2_and_writes_nothing(run, text, complaint):
    Path("log.csv").write_text(text)
    status, _, err = run("compare", "log.csv")
    assert (status, complaint in err) == (2, True), err
    assert not Path("output").exists()


def test_a_dump_of_the_data_is_passed_over():
    assert judged("X = " + "0.5 " * 50_000 + "\n" + printed(LINES["arrays"])).ok


def test_a_missing_log_is_refused():
    with pytest.raises(xlgen.XlgenError, match="Cannot read"):
        xlgen.compare("missing.csv")
