"""Reads tables through `xlgen.data`, and fits them with statsmodels."""

from pathlib import Path

import numpy as np

from xlgen.data.loader import load_dataset
from xlgen.recipe import Recipe
from xlgen.words import words_in


def choices(**given):
    return Recipe().updated(given)


def save(content, name="table.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def load(source, target="ok", **options):
    source = Path(source) if isinstance(source, str) else source
    return load_dataset(source, choices(target=target, **options))


def read(content, target="ok", name="table.csv", **options):
    return load(save(content, name), target, **options)


def notes(data):
    for note in data.notes:
        assert words_in("ja").note(note)
    return " ".join(map(words_in("en").note, data.notes))


def cells(data):
    """Each column but the unused ones as a list, with None where it is empty."""
    filled = [field for field in data.fields if field.role != "unused"]
    return {f.name: [c if c == c else None for c in f.cells.tolist()] for f in filled}


def matrix(data):
    """The model columns' names, their values and the targets, in the rows used."""
    columns = {}
    for field in data.features:
        values = field.cells[data.used]
        if not field.levels:
            columns[field.name] = values
        for level in field.levels[: len(field.levels) - field.unseen]:
            if level != field.levels[field.reference]:
                shown = level if isinstance(level, str) else f"{level:g}"
                columns[f"{field.name} = {shown}"] = values == level
    t = data.target.cells[data.used]
    t = t == data.target.levels[1] if data.target.levels else t
    x = np.column_stack(list(columns.values())).astype(float)
    return list(columns), x.tolist(), t.astype(float).tolist()


def fitted(data):
    """The coefficients, intercept first."""
    import statsmodels.api as sm

    _, x, t = matrix(data)
    counts = data.samples[data.used]
    ones = np.array(t) * (counts if data.target.levels else 1)
    outcomes = np.column_stack([ones, counts - ones])
    return sm.GLM(outcomes, np.insert(x, 0, 1, axis=1), sm.families.Binomial()).fit().params


def survey():
    """Sixty ages from 20 to 69, and an outcome that grows more likely with age."""
    generator = np.random.default_rng(1)
    ages = generator.integers(20, 70, 60)
    return {"age": ages.tolist(), "ok": (generator.logistic(ages, 12) > 45).astype(int).tolist()}
