"""The marking rule of `homework/rule.py` in formulas. Most blocks have a row for each answer."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from xlgen.homework import rule
from xlgen.homework.problems import ANSWERS, ERROR, QUANTITIES, RESIDUAL, UPDATES, W1, W2, B, Y, Z
from xlgen.homework.rule import Cap, Mark, Marking
from xlgen.homework.solution import LEAST_PROBABILITY, ROUNDING
from xlgen.layout.page import Calc, Named
from xlgen.workings import formulas
from xlgen.workings.problem import Draws

_OWN = "exercise_carried"


class _Update:
    """One update's cells and equations, which stand on the earlier values in the block `source`.
    It mirrors `solution.Update`."""

    def __init__(self, draws: Draws, k: int, source: str) -> None:
        self.rows = range(k * len(QUANTITIES), (k + 1) * len(QUANTITIES))
        self.own = _cells(source, self.rows)
        *self.x, self.t = draws.samples[k]
        self.eta, self.start = draws.eta, draws.start
        self.before = _cells(source, range(self.rows[0] - 3, self.rows[0])) if k else draws.start
        self.step = f"{self.eta}*{self.own[RESIDUAL]}"
        self.likelihood = f"IF({self.t}=1,{self.own[Y]},1-{self.own[Y]})"

    def z(self, weights: Sequence[str]) -> str:
        return formulas.weighted_sum(zip(self.x, weights[:2], strict=True), weights[2])

    def moved(self, weights: Sequence[str], step: str) -> dict[int, str]:
        (w1, w2, b), (x1, x2) = weights, self.x
        return {W1: f"{w1}+{step}*{x1}", W2: f"{w2}+{step}*{x2}", B: f"{b}+{step}"}

    def equations(self) -> list[str]:
        z, y = self.own[Z], self.own[Y]
        from_z = f"MAX({z},0)-{self.t}*{z}+LN(1+EXP(-ABS({z})))"
        error = f"IF({self.likelihood}>{LEAST_PROBABILITY:G},-LN({self.likelihood}),{from_z})"
        weights = self.moved(self.before, self.step).values()
        return [self.z(self.before), formulas.sigmoid(z), error, f"{self.t}-{y}", *weights]

    def alternatives(self) -> dict[int, str]:
        error = f"MAX({self.own[ERROR]},-LN(MAX({self.likelihood},0)+{ROUNDING}))"
        lowest = f"{self.likelihood}-{ROUNDING}"
        error = f"IF({lowest}>{LEAST_PROBABILITY:G},MIN({error},-LN({lowest})),{error})"
        return {ERROR: error} | self.moved(self.before, f"{self.eta}*({self.t}-{self.own[Y]})")


def _other_step(u: _Update) -> dict[int, str]:
    w1, w2, b = (f"({new}-{old})" for new, old in zip(u.own[W1:], u.before, strict=True))
    return {
        W1: f"{u.before[0]}+{b}*{u.x[0]}",
        W2: f"{u.before[1]}+{w1}/{u.x[0]}*{u.x[1]}",
        B: f"{u.before[2]}+{w2}/{u.x[1]}",
    }


# Each is written in the row of the answer that it gives.
_FOLLOWS = "[exercise_follows]"
_MISTAKES: dict[str, Callable[[_Update], dict[int, str]]] = {
    "no_bias": lambda u: {Z: f"{_FOLLOWS}-{u.before[2]}"},
    "bias_sign": lambda u: {Z: f"{_FOLLOWS}-2*{u.before[2]}"},
    "start_weights": lambda u: {Z: u.z(u.start)} | u.moved(u.start, u.step),
    "sigmoid_sign": lambda _: {Y: f"1-{_FOLLOWS}"},
    "log10": lambda _: {ERROR: f"{_FOLLOWS}/LN(10)"},
    "error_sign": lambda _: {ERROR: f"-{_FOLLOWS}"},
    "residual_sign": lambda _: {RESIDUAL: f"-{_FOLLOWS}"},
    "subtracted": lambda u: u.moved(u.before, f"(-{u.step})"),
    "no_eta": lambda u: u.moved(u.before, u.own[RESIDUAL]),
    "swapped_inputs": lambda u: {
        W1: f"{u.before[0]}+{u.step}*{u.x[1]}",
        W2: f"{u.before[1]}+{u.step}*{u.x[0]}",
    },
    "no_input": lambda u: {W1: f"{u.before[0]}+{u.step}", W2: f"{u.before[1]}+{u.step}"},
    "fixed_bias": lambda u: {B: u.before[2]},
    "other_step": _other_step,
}


def columns(draws: Draws, marking: Marking, tolerance: Named) -> list[list[Calc]]:
    """The workings, for the sheet to hide."""
    updates = [_Update(draws, k, _OWN) for k in range(UPDATES)]
    near = Calc("exercise_near", f"MAX({tolerance},{rule.TOLERANCE})+{rule.SLACK:G}", marking.near)
    by_answer = [
        *_solution(draws, updates, marking),
        *_slips(updates, marking),
        _codes(draws, marking, tolerance),
    ]
    return [*([block] for block in by_answer), [near, *_cap(updates, marking)]]


def score(marking: Marking) -> Calc:
    earned = f"COUNTIF(exercise_code,{Mark.RIGHT})+COUNTIF(exercise_code,{Mark.FOLLOWS})"
    most = f"IF(exercise_cap={Cap.NONE},{ANSWERS},{rule.CAP})"
    return Calc("exercise_score", f"MIN({earned},{most})", marking.score)


def _solution(draws: Draws, updates: list[_Update], marking: Marking) -> list[Calc]:
    answer = "[exercise_answers]"
    given = f"IF(ISNUMBER({answer}),IF(ABS({answer})<{rule.LARGEST_ANSWER},1,0),0)"
    key = [row for k in range(UPDATES) for row in _Update(draws, k, "exercise_truth").equations()]
    follows = [value for update in marking.updates for value in update.follows]
    own = [value for update in marking.updates for value in update.own]
    size = max(1, *np.abs([*own, *follows]))
    distances = []
    for update in updates:
        others = update.alternatives()
        for quantity in range(len(QUANTITIES)):
            accepted = filter(None, ["[exercise_truth]", _FOLLOWS, others.get(quantity)])
            distances.append(f"MIN({','.join(map(_distance, accepted))})")
    equations = [row for update in updates for row in update.equations()]
    return [
        Calc("exercise_given", given, _flags(marking.given)),
        Calc("exercise_truth", key, marking.key),
        Calc("exercise_follows", equations, follows, magnitude=size),
        Calc(_OWN, f"IF([exercise_given]=1,{answer},{_FOLLOWS})", own, magnitude=size),
        Calc("exercise_distance", distances, marking.distances, magnitude=size),
    ]


def _slips(updates: list[_Update], marking: Marking) -> list[Calc]:
    """A block for each mistake, and then the slips that none of them explains."""
    is_wrong = "[exercise_distance]>exercise_near"
    blocks, excuses = [], [list[str]() for _ in range(ANSWERS)]
    for mistake, fits in marking.fits.items():
        name, rows = f"exercise_{mistake}", ["0"] * ANSWERS
        for update in updates:
            for quantity, value in _MISTAKES[mistake](update).items():
                i = update.rows[quantity]
                rows[i] = f"IF(AND({is_wrong},{_distance(value)}<=exercise_near),1,0)"
                excuses[i].append(f"AND([{name}]=1,SUM({name})>={rule.REPEATED})")
        blocks.append(Calc(name, rows, _flags(fits)))
    slips = [f"IF({is_wrong},IF(OR({','.join(excuse)}),0,1),0)" for excuse in excuses]
    return [*blocks, Calc("exercise_slip", slips, _flags(marking.slips))]


def _cap(updates: list[_Update], marking: Marking) -> list[Calc]:
    def is_repeated(i: int) -> str:
        given, given_before = _cells("exercise_given", (i, i - len(QUANTITIES)))
        own, own_before = _cells(_OWN, (i, i - len(QUANTITIES)))
        return f"{given}={given_before},{given}*{own}={given}*{own_before}"

    def is_outside(size: str, least: float = 0) -> str:
        return f"OR({size}<={least},{size}>=1)"

    def has_impossible_slip(update: _Update) -> str:
        slipped = _cells("exercise_slip", update.rows)
        y = is_outside(update.own[Y])
        residual = is_outside(f"ABS({update.own[RESIDUAL]})", rule.TOLERANCE)
        return f"OR(AND({slipped[Y]}=1,{y}),AND({slipped[RESIDUAL]}=1,{residual}))"

    def share_of_slips(rows: Sequence[int]) -> str:
        slips, given = ("+".join(_cells(f"exercise_{name}", rows)) for name in ("slip", "given"))
        return f"({slips})/MAX({given},1)"

    repeats = ["0", *(f"IF(AND({','.join(map(is_repeated, u.rows))}),1,0)" for u in updates[1:])]
    is_one_number = f"SUMPRODUCT(exercise_given*({_OWN}<>[{_OWN}(1)]))=0"
    y1, y2, y3 = (update.own[Y] for update in updates)
    tests = {
        Cap.CONSTANT: f"AND(SUM(exercise_given)>{rule.CAP},"
        f"OR(AND([exercise_given(1)]=1,{is_one_number}),SUM(exercise_repeats)={UPDATES - 1}))",
        Cap.IMPOSSIBLE: f"OR(AND({y1}={y2},{y2}={y3},{is_outside(y1)}),"
        f"AND({','.join(map(has_impossible_slip, updates))}))",
        Cap.NOT_OWN: f"AND(SUM(exercise_slip)>{rule.FORGIVEN_SLIPS},"
        f"{share_of_slips(rule.TELLING)}>1/2,{share_of_slips(rule.PERSONAL)}>1/3)",
    }
    cap = f"IF(exercise_ready=1,{formulas.first_that_holds(tests, Cap.NONE)},{Cap.NONE})"
    return [
        Calc("exercise_repeats", repeats, _flags(marking.repeats)),
        Calc("exercise_cap", cap, int(marking.cap)),
    ]


def _codes(draws: Draws, marking: Marking, tolerance: Named) -> Calc:
    """Each answer's `Mark`."""
    allowed, codes = f"{tolerance}+{rule.SLACK:G}", []
    for k, sample in enumerate(draws.samples):
        differs = ",".join(f"{a}<>{b}" for a, b in zip(sample, draws.samples[k - 1], strict=True))
        is_filler = f"AND([exercise_repeats({k + 1})]=1,OR({differs}))"
        tests = {
            Mark.BLANK: 'OR(exercise_ready=0,IFERROR([exercise_answers]&"","?")="")',
            Mark.NOT_NUMBER: "[exercise_given]=0",
            Mark.RIGHT: f"{_distance('[exercise_truth]')}<={allowed}",
            Mark.WRONG: f"[exercise_distance]>{allowed}",
            Mark.UNEARNED: f"OR(exercise_cap<>{Cap.NONE},{is_filler})",
        }
        codes += [formulas.first_that_holds(tests, Mark.FOLLOWS)] * len(QUANTITIES)
    return Calc("exercise_code", codes, _flags(marking.marks))


def _cells(block: str, rows: Iterable[int]) -> list[str]:
    return [f"[{block}({row + 1})]" for row in rows]


def _distance(value: str) -> str:
    return f"ABS({value}-[{_OWN}])"


def _flags(values: Iterable[int]) -> list[int]:
    return list(map(int, values))
