"""Learners' programs, right and wrong, and how they print. They share no maths with xlgen."""

import math
import random
from pathlib import Path

import numpy as np
from books import HOURS, PASSED

from xlgen.logs.task import Task
from xlgen.logs.verdict import judge
from xlgen.words import words_in

AND = [([0, 0], 0), ([0, 1], 0), ([1, 0], 0), ([1, 1], 1)]
STUDENTS = [([hours], passed) for hours, passed in zip(HOURS, PASSED, strict=True)]
MISTAKES = """flipped_sign other_eta flipped_other_eta divided_by_n bias_not_updated y_recomputed
    missing_x thresholded_y squared_error plus_minus_labels sigmoid_sign sigmoid_brackets
    no_sigmoid no_bias_in_z integer_weights""".split()  # noqa: SIM905
# Mistakes that have no cause of their own, and get the general diagnosis.
UNNAMED = """bias_without_eta wrong_input assigned accumulated penalty_added penalty_too_strong
    rate_by_y two_mistakes""".split()  # noqa: SIM905
# Each sound method with its cause. Those that xlgen does not know have None.
METHODS = {
    **{kind: kind for kind in ("batch", "mini_batch", "l2", "decay", "momentum")},
    **dict.fromkeys(("sawtooth", "halved_each_epoch", "l2_and_decay"), "decay"),
    **dict.fromkeys(("l1", "adagrad", "warm_up", "cyclical"), None),
}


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
        exp = math.exp(min(z if kind in ("sigmoid_sign", "two_mistakes") else -z, 700))
        y = number(1 / (1 + exp))
        y = {"thresholded_y": float(z >= 0), "sigmoid_brackets": 1 + exp, "no_sigmoid": z}.get(
            kind, y
        )
        t = 2 * t - 1 if kind == "plus_minus_labels" else t
        return (t - y) * {"squared_error": y * (1 - y), "rate_by_y": 1.5 - y}.get(kind, 1)

    def scheduled(k):
        epoch, position = divmod(k, len(data))
        return {
            "decay": rate / (1 + 0.01 * k),
            "l2_and_decay": rate / (1 + 0.01 * k),
            "sawtooth": rate / (1 + 0.1 * epoch + 0.2 * position) + rate / 20,
            "halved_each_epoch": rate * max(0.5**epoch, 0.1),
            "warm_up": rate * min((k + 1) / 5, 1),
            "cyclical": rate * (1 - abs(k % 6 - 3) / 4),
        }.get(kind, rate)

    def penalty(weight):
        alpha = {"l2": 0.01, "l2_and_decay": 0.05, "penalty_added": -0.05}.get(kind, 0)
        alpha = {"penalty_too_strong": 0.7 / eta, "assigned": 1 / eta}.get(kind, alpha)
        return 0.01 * np.sign(weight) if kind == "l1" else alpha * weight

    velocity, squares = [0.0] * (len(w) + 1), [1e-16] * (len(w) + 1)

    def change(j, gradient, k):
        carry = {"momentum": 0.9, "accumulated": k % len(data) > 0}.get(kind, 0)
        velocity[j] = carry * velocity[j] + gradient
        squares[j] += gradient * gradient
        return scheduled(k) * velocity[j] / (math.sqrt(squares[j]) if kind == "adagrad" else 1)

    for k in range(steps):
        batch = [next(samples) for _ in range({"batch": len(data), "mini_batch": 2}.get(kind, 1))]
        errors = [residual(*data[n]) / len(batch) for n in batch]
        for j in range(len(w)):
            source = j - 1 if kind == "wrong_input" and j == len(w) - 1 else j
            inputs = [1 if kind == "missing_x" else [*data[n][0], 1][source] for n in batch]
            gradient = sum(e * x for e, x in zip(errors, inputs, strict=True))
            w[j] = number(w[j] + change(j, gradient - penalty(w[j]), k))
            if kind == "y_recomputed":
                errors = [residual(*data[batch[0]])]
            if kind == "integer_weights":
                w[j] = float(int(w[j]))
        factor = {"bias_not_updated": 0, "two_mistakes": 2, "bias_without_eta": 1 / eta}
        b = b * (kind != "assigned") + change(-1, sum(errors), k) * factor.get(kind, 1)
        b = number(b + 0.01 * (kind == "blip" and k == 49))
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


def _some(line, is_printed):
    """A form that prints line(k, epoch, i, n, weights) where is_printed(k, epoch). k is from 1."""

    def form(rows, style, samples):
        texts = []
        for k, (n, *w, b) in enumerate(rows[1:], 1):
            epoch, i = divmod(k - 1, samples)
            weights = f"w=[{', '.join(map(style.format, w))}] b={style.format(b)}"
            texts += [line(k, epoch, i, n, weights)] * is_printed(k, epoch)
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
    "k and n": _some(lambda k, e, i, n, w: f"k = {k} n = {n} {w}", lambda k, e: True),
    "epoch labels": _some(lambda k, e, i, n, w: f"epoch {e + 1}: {w}", lambda k, e: True),
    "some epochs": _some(lambda k, e, i, n, w: f"epoch={e} {w}", lambda k, e: e % 3 == 0),
    "later epochs": _some(lambda k, e, i, n, w: f"epoch {e + 1} i={i} {w}", lambda k, e: e % 2),
    "epoch headings": _some(
        lambda k, e, i, n, w: f"== Epoch {e} ==\n" * (i == 0) + w, lambda k, e: e % 3 == 0
    ),
    "counted gaps": _some(lambda k, e, i, n, w: f"step {k} {w}", lambda k, e: 0 < k % 17 < 9),
    "hidden gaps": _some(lambda k, e, i, n, w: w, lambda k, e: e % 3 == 0),
    "iterations": _each(lambda k, n, w, b, _: f"iter {k}: theta = {b} {' '.join(w)}", 1, "epoch"),
}
# These need several epochs to show their gaps.
SPARSE_FORMS = ("epochs", "tenths", "iterations", "some epochs", "later epochs", "epoch headings")
SPARSE_FORMS += ("hidden gaps",)


def standard_scores(x):
    return (x - x.mean(axis=0)) / np.where(x.std(axis=0) > 0, x.std(axis=0), 1)


def task_for(data, eta=0.1, start=0.0, names=None):
    """What `xlgen compare` would expect of a program that trains on `data` as they are."""
    x, t = (np.array(each, dtype=float) for each in zip(*data, strict=True))
    names = names or tuple(f"input {j}" for j in range(x.shape[1]))
    start = np.zeros(x.shape[1] + 1) + start
    return Task(x, t, standard_scores(x), False, names, eta, start, "sequential", 1)


def judged(text, data=AND, lang="en", **task):
    """The judgement of a log, without the workbook that `compare` would write."""
    Path("log.txt").write_text(text, "utf-8")
    return judge("log.txt", task_for(data, **task), words_in(lang)).judgement
