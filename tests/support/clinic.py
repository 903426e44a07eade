"""A made-up table with a category, two numbers and a labelled target."""

import random

HEADINGS = ("group", "dose", "age", "outcome")
GROUPS = ("a", "b", "c")
LABELS = ("no", "yes")


def patients(seed, count):
    draw = random.Random(seed)
    doses = [round(draw.uniform(1, 9), 2) for _ in range(count)]
    return [
        [GROUPS[i % 3], dose, draw.randint(20, 70), LABELS[draw.uniform(-9, 19) < dose]]
        for i, dose in enumerate(doses)
    ]


def columns(headings, rows):
    return dict(zip(headings, map(list, zip(*rows, strict=True)), strict=True))


def typed_from(row, rows):
    """Rows of cells, in the form that `books.edit` takes."""
    return {(row + i, j): cell for i, cells in enumerate(rows) for j, cell in enumerate(cells)}
