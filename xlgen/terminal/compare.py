"""Words a comparison for the terminal."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from xlgen.logs.verdict import Judgement, Working, rival_names
from xlgen.words import Words, words_in

if TYPE_CHECKING:
    from xlgen.commands.compare import CompareResult

_TERMS_SHOWN = 4


def compared(result: "CompareResult") -> str:
    words = words_in(result.lang)
    lines = [result.reading, *_verdict(result, words), *result.notes]
    return "\n".join([*lines, words("result.wrote", path=result.path)])


def _verdict(result: Judgement, words: Words) -> Iterator[str]:
    if result.ok:
        key = "result.right" if result.steps_checked == result.steps else "result.right_in_part"
        yield words(key, steps=result.steps_checked, eta=f"{result.eta:g}")
        if result.rivals:
            yield words("result.not_ruled_out", rivals=rival_names(result.rivals, words))
        return
    step, working = result.first_wrong_step, result.working
    if result.verdict == "other_method":
        yield words("result.other_method", step=step)
        yield str(result.explanation)
        return
    is_span = working is not None and working.step != step
    first = working.step if working else step
    yield words("result.wrong_within" if is_span else "result.wrong", step=step, first=first)
    yield str(result.explanation)
    if working:
        yield ""
        yield words("result.working", step=working.step, sample=working.sample)
        yield from (f"  {line}" for line in _arithmetic(result, working))
        yield words("result.after", step=step)
        yield f"  {words('result.expected')} {_weights(result.expected)}"
        yield f"  {words('result.logged')} {_weights(result.actual)}"
        yield ""


def _number(value: float) -> str:
    return f"{value + 0:.9g}"


def _factor(value: float) -> str:
    return f"({_number(value)})" if value < 0 else _number(value)


def _weights(values: Iterable[float]) -> str:
    *weights, bias = map(_number, values)
    return ", ".join([*(f"w{j} = {w}" for j, w in enumerate(weights, 1)), f"b = {bias}"])


def _arithmetic(result: Judgement, working: Working) -> Iterator[str]:
    """In plain ASCII, as it would stand in a program."""
    x, (*w, b), residual = working.x, working.before, working.t - working.y
    yield f"x = [{', '.join(map(_number, x))}], t = {working.t:g}"
    terms = [f"{_factor(xj)}*{_factor(wj)}" for xj, wj in zip(x, w, strict=True)]
    terms[_TERMS_SHOWN:] = ["..."] * (len(terms) > _TERMS_SHOWN)
    yield f"z = {' + '.join(terms)} + {_factor(b)} = {_number(working.z)}"
    yield f"y = 1/(1 + exp(-z)) = {_number(working.y)}"
    yield f"t - y = {_number(residual)}"
    step = f"{result.eta:g}*{_factor(residual)}"
    # Of many weights, those that are furthest off.
    by_gap = sorted(range(len(w)), key=lambda j: -abs(result.expected[j] - result.actual[j]))
    for j in sorted(by_gap[:_TERMS_SHOWN]):
        yield f"w{j + 1} = {_number(w[j])} + {step}*{_factor(x[j])} = {_number(working.after[j])}"
    yield f"b = {_number(b)} + {step} = {_number(working.after[-1])}"
