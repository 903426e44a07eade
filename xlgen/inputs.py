"""The cells that users type in.

One declaration drives the recipe key, the option, the cell, its validation and alert, reading it
back, and `verify`'s trial. Settings are declared here; a sheet declares its other inputs itself.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from xlgen import limits
from xlgen.dataset import Field
from xlgen.plan import Plan
from xlgen.rules import NUMBER, Choice, Interval, Rule, one_to

# The third order of a workbook made by `compare`.
LOGGED_ORDER = "log"
ORDERS = ("sequential", "random")


@dataclass(frozen=True)
class Input:
    # The defined name. The label is `input.<name>` in the catalogues, and a choice with no
    # `source` is shown as `<name>.<option>`.
    name: str
    rule: Rule
    default: Any
    # What `verify` types in its place. A tuple is repeated down the cells.
    trial: Any
    # The recipe key and Python keyword, if there is one; with `help`, an option too.
    key: str = ""
    help: str = ""
    # The panel that lists it, unless a sheet has placed it first.
    panel: str = ""
    # The sheet without which it has no effect.
    sheet: str = "data"
    # The number of cells, if it is a list.
    size: int = 0
    # If true, it may hold anything, and the sheet deals with that itself.
    free: bool = False
    # If true, its trial value switches results off, so it also gets a trial without.
    drastic: bool = False
    # Another label's key, or the fields that depend on the workbook.
    label: str = ""
    shaped: Callable[[Plan], dict[str, Any]] | None = None

    def within(self, plan: Plan) -> "Input":
        return replace(self, **self.shaped(plan), shaped=None) if self.shaped else self

    def shown(self, value: Any, words: Callable[[str], str]) -> Any:
        """A value as its cell holds it."""
        is_key = isinstance(self.rule, Choice) and not self.rule.source
        return words(f"{self.name}.{value}") if is_key else value

    def worded(self, words: Callable[[str], str]) -> Rule:
        """The rule for what its cell holds."""
        if isinstance(self.rule, Choice):
            return replace(
                self.rule, options=tuple(self.shown(o, words) for o in self.rule.options)
            )
        return self.rule


SHOWN_STEP = Input(
    "shown_step",
    one_to(limits.STEPS),
    1,
    2,
    key="shown_step",
    sheet="lesson",
    shaped=lambda plan: {
        "rule": one_to(plan.steps),
        "default": (plan.steps + 1) // 2,
        "trial": plan.steps,
    },
)
ETA = Input(
    "eta",
    Interval(0, 1_000_000),
    0.1,
    0.083,
    key="eta",
    help="the learning rate, above 0 (default: found by trial)",
    panel="training",
)
ORDER = Input(
    "sample_order",
    Choice(ORDERS),
    "random",
    "sequential",
    key="order",
    help="take the samples in turn, or draw one for each update (default: random)",
    panel="training",
    shaped=lambda plan: {"rule": Choice(ORDERS + (LOGGED_ORDER,) * ("compare" in plan.sheets))},
)
SEED = Input(
    "seed",
    # The generator's first product must stay exact in every spreadsheet program.
    Interval(0, 999_999_999, whole=True),
    1,
    2,
    key="seed",
    help="the seed of the random order and the hold-out (default: 1)",
    panel="training",
    shaped=lambda plan: (
        {} if plan.shows("sgd") else {"panel": "split", "label": "input.split_seed"}
    ),
)
THRESHOLD = Input(
    "threshold",
    Interval(0, 1),
    0.5,
    0.67,
    key="threshold",
    help="a probability at or above this is class 1 (default: 0.5)",
    panel="model",
)
HOLDOUT = Input(
    "holdout",
    Interval(0, 0.9),
    0,
    0.25,
    key="holdout",
    help="the share of samples to keep out of training, up to 0.9 (default: 0)",
    panel="model",
)
PENALTY = Input(
    "penalty",
    Interval(0, 1_000_000_000),
    0,
    1.5,
    key="penalty",
    help="the fit's L2 penalty (default: 0)",
    panel="fit",
    sheet="fit",
    drastic=True,
)
BATCH_ETA = Input(
    "batch_eta",
    ETA.rule,
    1,
    0.37,
    key="batch_eta",
    help="the learning rate of batch descent (default: found by trial)",
    sheet="batch",
)
INITIAL_W = Input(
    "initial_w",
    NUMBER,
    0,
    (0.011, -0.007, 0.005),
    key="initial_w",
    size=1,
    shaped=lambda plan: {"size": plan.inputs},
)
INITIAL_B = Input("initial_b", NUMBER, 0, 0.13, key="initial_b")
USE_INPUT = Input(
    "use_input",
    Interval(0, 1, whole=True),
    1,
    (0, 1, 1, 1, 1),
    size=1,
    drastic=True,
    shaped=lambda plan: {"size": plan.features},
)

SETTINGS = tuple(value for value in globals().values() if isinstance(value, Input))


def reference_input(number: int, field: Field) -> Input:
    """The reference level of a category, which is feature `number`, from 1."""
    levels = field.levels[: field.width + 1]
    rule = Choice(levels, f"references_{number}")
    return Input(f"reference_level_{number}", rule, levels[0], levels[-1], label="input.reference")
