"""Words `build`'s result for the terminal."""

import math
import shlex
from collections.abc import Iterator

from xlgen.commands.build import BuildResult, FitResult
from xlgen.engine.logistic import LARGEST_EXPONENT
from xlgen.terminal import right_aligned
from xlgen.words import Words, words_in

_WIDTH = 15


def built(result: BuildResult) -> str:
    """A workbook that opens on the fit leads with it, and gives SGD only a few lines."""
    words = words_in(result.lang)
    wrote = words("built.wrote", path=result.path, sheets=", ".join(result.sheets))
    if not result.steps:
        return "\n\n".join([*result.notes, wrote])
    leads = result.sheets[0] == words("fit.tab")
    sgd = "\n".join(_sgd(result, words, brief=leads))
    fit = "\n".join(_fit(result, result.fit, words)) if result.fit else ""
    parts = ((fit, sgd) if leads else (sgd, fit)) if result.rows else (words("data.begin"),)
    return "\n\n".join(filter(None, ["\n".join(result.notes), *parts, wrote]))


def _line(cells: list[str], name: str = "") -> str:
    # Names come last, where their width cannot disturb the numbers.
    return f"{''.join(right_aligned(cell, _WIDTH) for cell in cells)}  {name}".rstrip()


def _sgd(result: BuildResult, words: Words, brief: bool) -> Iterator[str]:
    yield words(
        "built.sgd_scaled" if result.scaled else "built.sgd",
        steps=result.steps,
        eta=result.eta,
        order=words(f"sample_order.{result.order}"),
    )
    if not (brief and result.fit and result.fit.coefficients):
        columns = {words("built.weight"): [*result.weights, result.bias]}
        if result.scaled:
            columns[words("built.original")] = [*result.original_weights, result.original_bias]
        names = [f"w{j}  {name}" for j, name in enumerate(result.columns, 1)]
        yield _line(list(columns))
        for name, *values in zip([*names, words("term.bias")], *columns.values(), strict=True):
            yield _line([f"{value:.9g}" for value in values], name)
    yield words("built.mean_error", error=result.mean_error)


def _odds_ratio(coefficient: float) -> str:
    """With the digits that it takes to differ from 1."""
    digits = 4 - min(math.floor(math.log10(abs(coefficient))), 0) if coefficient else 4
    return f"{math.exp(coefficient):.{min(digits, 15)}g}" if coefficient < LARGEST_EXPONENT else "∞"


def _fit(result: BuildResult, fit: FitResult, words: Words) -> Iterator[str]:
    yield words("built.fit", status=fit.status)
    if fit.separating:
        yield words("built.exclude", option=f"--exclude {shlex.quote(','.join(fit.separating))}")
    if fit.log_likelihood is None:
        return
    yield _line([words(f"fit.{key}") for key in ("coef", "se", "odds", "p")])
    terms = [words("term.intercept"), *result.columns]
    for name, b, se, p, reason in zip(
        terms, fit.coefficients, fit.standard_errors, fit.p_values, fit.reasons, strict=True
    ):
        if reason:
            yield _line([""] * 4, f"{name}: {words(f'fit.is_{reason}')}")
        else:
            error, chance = ("" if math.isnan(se) else text for text in (f"{se:.7g}", f"{p:.3g}"))
            yield _line([f"{b:.7g}", error, _odds_ratio(b), chance], name)
    mean = -fit.log_likelihood / result.rows
    yield words("built.training", samples=result.rows, error=mean, auc=fit.auc)
    if fit.test_error is not None:
        auc = "–" if fit.test_auc is None else f"{fit.test_auc:.4f}"
        yield words("built.held_out", error=fit.test_error, accuracy=fit.test_accuracy, auc=auc)
    if fit.remarks:
        yield fit.remarks
