"""Runs the engine for one workbook. Each result is computed once, when a sheet first asks."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from xlgen.dataset import Dataset
from xlgen.inputs import BATCH_ETA, PENALTY, Input
from xlgen.plan import Log, Plan
from xlgen.results import Witness
from xlgen.study.descent import Descent
from xlgen.study.rows import Rows
from xlgen.study.samples import Samples
from xlgen.study.training import Training

if TYPE_CHECKING:
    from xlgen.study.assessment import Assessment
    from xlgen.study.fitting import Fit


@dataclass(eq=False, repr=False)
class Study:
    plan: Plan
    data: Dataset
    witness: Witness
    log: Log | None = None

    def typed(self, cell: Input) -> Any:
        return self.witness.typed(cell.within(self.plan))

    @cached_property
    def rows(self) -> Rows:
        return Rows(self.plan, self.data, self.witness)

    @cached_property
    def samples(self) -> Samples:
        return Samples(self.rows, self.plan.scale)

    @cached_property
    def training(self) -> Training:
        return Training(self.samples, self.plan, self.log)

    @cached_property
    def descent(self) -> Descent:
        return Descent(self.samples, self.plan, self.typed(BATCH_ETA))

    @cached_property
    def fit(self) -> "Fit":
        from xlgen.study.fitting import Fit

        return Fit(self.samples, self.typed(PENALTY), self.witness)

    @cached_property
    def unpenalised(self) -> "Fit":
        """What SGD and batch descent are tuned towards. No sheet need show it."""
        from xlgen.study.fitting import Fit

        is_shown = "fit" in self.plan.sheets and not self.typed(PENALTY)
        return self.fit if is_shown else Fit(self.samples, 0, Witness({}))

    @cached_property
    def assessment(self) -> "Assessment":
        from xlgen.study.assessment import Assessment

        return Assessment(self.fit, self.plan)
