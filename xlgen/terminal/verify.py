"""Words `verify`'s result for the terminal."""

import math

from xlgen.commands.verify import VerifyResult
from xlgen.terminal import shown, weights_text
from xlgen.words import Words, words_in


def verified(result: VerifyResult) -> str:
    words = words_in(result.lang)
    fields = {"cells": result.cells_checked, "path": result.path, "engine": result.engine}
    if bad := result.first_mismatch:
        actual = words("verify.empty") if bad.actual is None else shown(bad.actual)
        lines = [
            words("verify.failed", wrong=result.cells_wrong, **fields),
            words("verify.first", cell=bad.cell, name=bad.name, why=words(f"kind.{bad.kind}")),
            words("verify.values", expected=shown(bad.expected), actual=actual),
        ]
    else:
        lines = [
            words("verify.ok_in_part" if result.cells_skipped else "verify.ok", **fields),
            _model(result, words),
        ]
    return "\n".join(filter(None, [*lines, *result.notes]))


def _model(result: VerifyResult, words: Words) -> str:
    if not result.weights:
        return ""
    if not result.coefficients:
        return words("verify.weights", weights=weights_text([*result.weights, result.bias]))
    lines = (
        f"  {term}: {words('verify.no_estimate') if math.isnan(value) else shown(value)}"
        for term, value in zip(result.terms, result.coefficients, strict=True)
    )
    return "\n".join([words("verify.coefficients"), *lines])
