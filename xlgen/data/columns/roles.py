"""Finds the columns that the user named, and gives every column its field."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from xlgen.data.columns.fields import unused
from xlgen.data.table import Table
from xlgen.dataset import COUNTER_ROLES, Field, Role
from xlgen.errors import XlgenError
from xlgen.recipe import Recipe


class Named(NamedTuple):
    """Positions in a table. No column has two roles: --exclude overrides --keep and --features."""

    target: int
    counter: int | None
    counter_role: Role
    features: list[int] | None
    excluded: list[int]
    kept: list[int]
    categorical: list[int]

    @property
    def counts_successes(self) -> bool:
        return self.counter_role != "count"

    @property
    def taken(self) -> set[int | None]:
        """The columns that cannot be inputs."""
        return {self.target, self.counter, *self.excluded, *self.kept}


def find_named(table: Table, recipe: Recipe, target: str, counter: Field | None = None) -> Named:
    """`counter` is the one that the table has already, if any."""
    given = [role for role in COUNTER_ROLES if getattr(recipe, role) is not None]
    if len(given) > 1:
        raise XlgenError(f"Pass either --{given[0]} or --{given[1]}, not both.")
    excluded = table.find_all(recipe.exclude, "--exclude")
    kept = table.find_all(recipe.keep, "--keep")
    features = table.find_all(recipe.features or (), "--features")
    categorical = table.find_all(recipe.categorical, "--categorical")
    lists = {"--exclude": excluded, "--keep": kept, "--features": features}
    lists["--categorical"] = categorical
    target_at = table.find(target, "--target")

    role = given[0] if given else "count"
    name = getattr(recipe, role)
    counter_at = None if name is None else table.find(name, f"--{role}")
    if counter_at == target_at:
        raise XlgenError(f"'{table.names[target_at]}' is the target, so it cannot be in --{role}")
    if name is None and counter:
        held = table.names.index(counter.name)
        if held != target_at and not any(held in each for each in lists.values()):
            counter_at, role = held, counter.role
    for index, part in ((target_at, "the target"), (counter_at, f"in --{role}")):
        for flag, indexes in lists.items():
            if index in indexes:
                raise XlgenError(
                    f"'{table.names[index]}' is {part}, so it cannot also be in {flag}"
                )
    left_out = {*excluded, *kept}
    if recipe.features is not None and (stray := set(categorical) - {*features, *left_out}):
        raise XlgenError(f"'{table.names[min(stray)]}' is in --categorical but not in --features")
    return Named(
        target_at,
        counter_at,
        role,
        None if recipe.features is None else [i for i in features if i not in left_out],
        excluded,
        [i for i in kept if i not in excluded],
        [i for i in categorical if i not in left_out],
    )


def in_place(
    table: Table, features: Mapping[int, Field], others: Mapping[int, Field]
) -> tuple[Field, ...]:
    """A field for every column of the table. The features come in the model's order."""
    is_reordered = list(features) != sorted(features)
    fields = dict(others)
    for order, (index, feature) in enumerate(features.items()):
        fields[index] = replace(feature, order=order * is_reordered)
    rows = len(table.lines)
    return tuple(fields.get(index) or unused(name, rows) for index, name in enumerate(table.names))
