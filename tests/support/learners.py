"""Learners' programs, right and wrong, and the ways they print. They share no code with xlgen."""

import math
import random

import numpy as np
from books import HOURS, PASSED

AND = [([0, 0], 0), ([0, 1], 0), ([1, 0], 0), ([1, 1], 1)]
STUDENTS = [([hours], passed) for hours, passed in zip(HOURS, PASSED, strict=True)]
MISTAKES = """flipped_sign other_eta flipped_other_eta divided_by_n bias_not_updated y_recomputed
    missing_x thresholded_y squared_error plus_minus_labels sigmoid_sign sigmoid_brackets
    no_sigmoid no_bias_in_z integer_weights""".split()  # noqa: SIM905
METHODS = ["batch", "mini_batch", "l2", "decay"]


def visits(rows, order, seed=4):
    draw = random.Random(seed)
    while True:
        if order == "drawn":
            yield draw.randrange(rows)
        else:
            yield from draw.sample(range(rows), rows) if order == "shuffled" else range(rows)


def program(data=AND, kind=None, eta=0.1, steps=120, order="in turn", start=0.0, number=float):
    """Rows of the sample from 1, the weights and the bias: at the start, and after each update."""
    *w, b = map(number, np.broadcast_to(start, len(data[0][0]) + 1).tolist())
    rates = {"flipped_sign": -eta, "divided_by_n": eta / len(data), "other_eta": 2.5 * eta}
    rate = (rates | {"flipped_other_eta": -eta / 2}).get(kind, eta)
    samples, rows = visits(len(data), order), [(0, *w, b)]

    def residual(x, t):
        z = sum(xj * wj for xj, wj in zip(x, w, strict=True)) + b * (kind != "no_bias_in_z")
        exp = math.exp(min(z if kind == "sigmoid_sign" else -z, 700))
        y = number(1 / (1 + exp))
        y = {"thresholded_y": float(z >= 0), "sigmoid_brackets": 1 + exp, "no_sigmoid": z}.get(
            kind, y
        )
        t = 2 * t - 1 if kind == "plus_minus_labels" else t
        return (t - y) * (y * (1 - y) if kind == "squared_error" else 1)

    for k in range(steps):
        batch = [next(samples) for _ in range({"batch": len(data), "mini_batch": 2}.get(kind, 1))]
        step = rate / (1 + 0.01 * k) if kind == "decay" else rate / len(batch)
        errors = [residual(*data[n]) for n in batch]
        for j in range(len(w)):
            inputs = [1 if kind == "missing_x" else data[n][0][j] for n in batch]
            w[j] -= rate * 0.01 * w[j] * (kind == "l2")
            w[j] += step * sum(e * x for e, x in zip(errors, inputs, strict=True))
            if kind == "y_recomputed":
                errors = [residual(*data[batch[0]])]
            if kind == "integer_weights":
                w[j] = float(int(w[j]))
        b += step * sum(errors) * (kind != "bias_not_updated")
        b += 0.01 * (kind == "blip" and k == 49)
        rows.append((batch[0] + 1, *w, b))
    return rows


def table(rows, style="{:.6f}", with_n=False, first_n=1):
    header = ["n", *(f"w{j}" for j in range(1, len(rows[0]) - 1)), "b"]
    lines = [header, *([str(n - 1 + first_n), *map(style.format, rest)] for n, *rest in rows[1:])]
    return "".join(",".join(line[not with_n :]) + "\n" for line in lines)


def _each(line, first=1, stride=1, head=""):
    """A form that prints line(k, n, weights, bias, next n) for every `stride` updates."""

    def form(rows, style, samples):
        every = samples if stride == "epoch" else stride
        texts = [head.format(w=",".join(f"w{j}" for j in range(1, len(rows[0]) - 1)))]
        for k in range(first * every, len(rows) - (first == 0), every):
            n, *w, b = rows[k]
            following = rows[(k + 1) % len(rows)][0]
            count = k // every if stride == "epoch" else k
            texts.append(line(count, n, list(map(style.format, w)), style.format(b), following))
        return "\n".join(texts) + "\n"

    return form


def _pairs(w, pattern, first=1):
    return " ".join(pattern.format(j, each) for j, each in enumerate(w, first))


FORMS = {
    "table": lambda rows, style, _: table(rows, style),
    "n from 0": lambda rows, style, _: table(rows, style, True, 0),
    "bare": _each(lambda k, n, w, b, _: " ".join([*w, b])),
    "bare, bias first": _each(lambda k, n, w, b, _: "\t".join([str(k - 1), b, *w])),
    "list": _each(
        lambda k, n, w, b, _: f"step {k}: w = [{', '.join(w)}] b = {b}", head="Go, 3 2 1"
    ),
    "theta": _each(lambda k, n, w, b, _: f"[INFO] it={k} " + _pairs([b, *w], "theta[{}]={}", 0)),
    "two lines": _each(
        lambda k, n, w, b, _: f"-- {k}回目 --\n重み: [{' '.join(w)}]\nバイアス: {b}"
    ),
    "commas": _each(lambda k, n, w, b, _: ";".join([str(k), *w, b]).replace(".", ",")),
    "before": _each(lambda k, _, w, b, n: ",".join([str(k), str(n), *w, b]), 0, head="k,n,{w},b"),
    "start row": _each(lambda k, n, w, b, _: f"{_pairs(w, 'w{}: {},')} bias: {b}", 0),
    "epochs": _each(lambda k, n, w, b, _: f"Epoch {k - 1}/99 w=[{' '.join(w)}] b={b}", 1, "epoch"),
    "tenths": _each(lambda k, n, w, b, _: ",".join([str(k), *w, b]), 1, 10, "step,{w},b"),
}


def standard_scores(x):
    return (x - x.mean(axis=0)) / np.where(x.std(axis=0) > 0, x.std(axis=0), 1)
