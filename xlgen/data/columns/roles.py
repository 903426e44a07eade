"""Finds the columns that the user named, and puts the fields in the Data sheet's order."""

from collections.abc import Mapping
from typing import NamedTuple

from xlgen.data.table import Table
from xlgen.dataset import Field, Role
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
    def taken(self) -> set[int | None]:
        """The columns that cannot be inputs."""
        return {self.target, self.counter, *self.excluded, *self.kept}


def find_named(table: Table, recipe: Recipe, target: str, counter: Field | None = None) -> Named:
    """`counter` is the one that the table has already, if any."""
    if recipe.count is not None and recipe.trials is not None:
        raise XlgenError("Pass either --count or --trials, not both.")
    excluded = table.find_all(recipe.exclude, "--exclude")
    kept = table.find_all(recipe.keep, "--keep")
    features = table.find_all(recipe.features or (), "--features")
    categorical = table.find_all(recipe.categorical, "--categorical")
    lists = {"--exclude": excluded, "--keep": kept, "--features": features}
    lists["--categorical"] = categorical
    target_at = table.find(target, "--target")

    role: Role = "count" if recipe.trials is None else "trials"
    name = recipe.count if recipe.trials is None else recipe.trials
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
    unused = {*excluded, *kept}
    if recipe.features is not None and (stray := set(categorical) - {*features, *unused}):
        raise XlgenError(f"'{table.names[min(stray)]}' is in --categorical but not in --features")
    return Named(
        target_at,
        counter_at,
        role,
        None if recipe.features is None else [i for i in features if i not in unused],
        excluded,
        [i for i in kept if i not in excluded],
        [i for i in categorical if i not in unused],
    )


def arranged(features: Mapping[int, Field], others: Mapping[int, Field]) -> tuple[Field, ...]:
    """The features together, with each other column on the side where the file has it."""
    edge = min(features, default=0)
    before = [others[i] for i in sorted(others) if i < edge]
    return (*before, *features.values(), *(others[i] for i in sorted(others) if i >= edge))
