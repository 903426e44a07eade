"""Students' answers to the exercise, worked without xlgen's marking."""

import math

from xlgen.homework import problems

# Mistakes that a student makes in every update. xlgen has a name for these,
NAMED = (
    "no_bias",
    "bias_sign",
    "start_weights",
    "sigmoid_sign",
    "log10",
    "error_sign",
    "residual_sign",
    "subtracted",
    "no_eta",
    "swapped_inputs",
    "no_input",
    "fixed_bias",
    "other_step",
)
# and none for these.
UNNAMED = ("swapped_weights", "power_of_ten", "log2", "bias_no_eta")


def worked(problem, slips=None, habits=(), digits=3, carries_digits=False):
    """The answers, and what each one's equation gives from the answers before it.

    `slips` changes some answers, by position. The student goes on from each rounded answer, unless
    a calculator `carries_digits`.
    """
    answers, following = [], []

    def write(value, right):
        value = (slips or {}).get(len(answers), float)(value)
        answers.append(float(round(value, digits)))
        following.append(right)
        return value if carries_digits else answers[-1]

    def times(habit, factor):
        return factor if habit in habits else 1

    eta, start, samples = problem
    w1, w2, b = start
    for x1, x2, t in samples:
        v1, v2, c = start if "start_weights" in habits else (w1, w2, b)
        bias = c * times("no_bias", 0) * times("bias_sign", -1)
        products = x1 * v2 + x2 * v1 if "swapped_weights" in habits else x1 * v1 + x2 * v2
        z = write(products + bias, x1 * w1 + x2 * w2 + b)
        exact = 1 / (1 + math.exp(-z))
        power = z * times("sigmoid_sign", -1) * times("power_of_ten", math.log(10))
        y = write(1 / (1 + math.exp(-power)), exact)
        likelihood = y if t else 1 - y
        error = -math.log(likelihood) if likelihood > 0 else math.log1p(math.exp(-z if t else z))
        base = times("log10", math.log(10)) * times("log2", math.log(2))
        write(error / base * times("error_sign", -1), error)
        residual = write((t - y) * times("residual_sign", -1), t - y)
        right = eta * residual
        step = right * times("subtracted", -1) * times("no_eta", 1 / eta) * times("other_step", 0.6)
        u1, u2 = (x2, x1) if "swapped_inputs" in habits else (x1, x2)
        u1, u2 = (1, 1) if "no_input" in habits else (u1, u2)
        change = step * times("fixed_bias", 0) * times("bias_no_eta", 1 / eta)
        w1, w2, b = (
            write(v1 + step * u1, w1 + right * x1),
            write(v2 + step * u2, w2 + right * x2),
            write(c + change, b + right),
        )
    return answers, following


def answers_of(student, slips=None, habits=(), of=problems.HOMEWORK):
    return worked(problems.problem(of, student), slips, habits)[0]


def shown_problem(cells):
    samples = zip(cells["exercise_x1"], cells["exercise_x2"], cells["exercise_t"], strict=True)
    return cells["exercise_eta"], cells["exercise_start"], list(map(list, samples))


def typed(answers):
    return {(i, 0): answer for i, answer in enumerate(answers)}


def slip(value):
    return value + 0.25
