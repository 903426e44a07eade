"""Words results for the terminal."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xlgen import BuildResult, CompareResult, MarkResult, VerifyResult

_BAR_WIDTH = 30
_CELLS_WORTH_A_BAR = 500_000
_KINDS = {
    "value": "Its formula gives the wrong value.",
    "typed_over": "Its formula has been typed over with a constant.",
    "stored": "Its formula is right, but its stored value is not. Recalculate and save the file.",
    "not_live": "Its formula suits the current inputs only. These are from a trial of others.",
}


def progress_bar() -> Callable[[int, int], None] | None:
    def draw(done: int, total: int) -> None:
        if total >= _CELLS_WORTH_A_BAR:
            filled = "#" * (_BAR_WIDTH * done // total)
            bar = f"Writing [{filled:<{_BAR_WIDTH}}] {done / total:4.0%}"
            line = bar if done < total else " " * len(bar) + "\r"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    return draw if sys.stderr.isatty() else None


def as_json(result: VerifyResult | CompareResult | MarkResult) -> str:
    return json.dumps(asdict(result), default=str, indent=2)


def _shown(value: float | str | None) -> str:
    if value is None:
        return "an empty cell"
    return f"{value:.12g}" if isinstance(value, float) else repr(value)


def _weights(values: Iterable[float]) -> str:
    *weights, bias = values
    return ", ".join(
        [*(f"w{j} = {_shown(w)}" for j, w in enumerate(weights, 1)), f"b = {_shown(bias)}"]
    )


def built(result: BuildResult) -> str:
    lines = [*result.notes, ""]
    scaled = ", on standardised inputs" if result.scaled else ""
    lines.append(
        f"SGD: {result.steps:,} updates at eta {result.eta:g}, in {result.order} order{scaled}."
    )
    columns = {"final weight": [*result.weights, result.bias]}
    if result.scaled:
        columns["original units"] = [*result.original_weights, result.original_bias]
    fit = result.fit
    if fit and fit.coefficients:
        columns["best fit"] = [*fit.coefficients[1:], fit.coefficients[0]]
        columns["std. error"] = [*fit.standard_errors[1:], fit.standard_errors[0]]
    lines.append(" " * 6 + "".join(f"{heading:>17}" for heading in columns))
    symbols = [*(f"w{j}" for j in range(1, len(result.columns) + 1)), "b"]
    # Names come last, where their width cannot disturb the numbers.
    for symbol, name, *values in zip(
        symbols, [*result.columns, "(bias)"], *columns.values(), strict=True
    ):
        lines.append(f"  {symbol:<4}{''.join(f'{value:>17.9g}' for value in values)}  {name}")
    lines.append(f"Mean error: {result.mean_error:.9g}")
    if fit and fit.log_likelihood is not None:
        lines.append(f"Fit: {fit.status}, with mean error {-fit.log_likelihood / result.rows:.9g}")
    elif fit:
        lines.append(f"Fit: {fit.status}")
    return "\n".join([*lines, "", f"Wrote {result.path} ({', '.join(result.sheets)})"])


def verified(result: VerifyResult) -> str:
    cells = f"{result.cells_checked:,} formula cells"
    if bad := result.first_mismatch:
        lines = [
            f"FAILED: {result.cells_wrong:,} of {cells} in {result.path} "
            f"disagree with NumPy ({result.engine}).",
            f"First bad cell: {bad.cell} ({bad.name}). {_KINDS[bad.kind]}",
            f"  expected {_shown(bad.expected)}",
            f"  actual   {_shown(bad.actual)}",
        ]
    else:
        lines = [
            f"OK: all {cells} in {result.path}, recalculated by {result.engine}, agree with NumPy.",
            f"Final weights: {_weights([*result.weights, result.bias])}",
        ]
    return "\n".join([*lines, *result.notes])
