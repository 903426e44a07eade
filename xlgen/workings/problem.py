"""From a student number, a character at a time, to the numbers of that student's problem."""

from collections.abc import Sequence

from xlgen.engine import order
from xlgen.homework import problems, student_numbers
from xlgen.homework.problems import ProblemSet
from xlgen.homework.student_numbers import ALPHABET, FORBIDDEN, IGNORED, KINDS, LONGEST
from xlgen.inputs import Input
from xlgen.layout.page import Calc, Fixed, Named
from xlgen.rules import NUMBER, Text
from xlgen.workings import formulas
from xlgen.xlsx.resolve import quote

STUDENT = Input("student_number", Text(LONGEST), None, 2312345, free=True)
ANSWERS = Input(
    "exercise_answers",
    NUMBER,
    None,
    (0.3, 0.574, 0.555, 0.426, -0.1, 0.25, "?", 0.7),
    size=problems.ANSWERS,
    free=True,
    label="exercise.answer",
)


class Draws:
    """`columns` are the workings, for the sheet to hide. The other attributes are templates."""

    def __init__(self, problem_set: ProblemSet, cell: object) -> None:
        """`cell` is what the student has typed as their number."""
        student = "" if cell is None else str(cell)
        if isinstance(cell, float):
            student = student_numbers.from_number(cell)
        self.student, self.is_ready = student, student_numbers.is_valid(student)
        self.problem = problems.problem(problem_set, student)
        drawn = [f"[{problem_set.draws_name}({i + 1})]" for i in range(len(problem_set.choices))]
        self.eta, self.start, self.samples = problems.arranged(drawn)
        self.columns: list[Sequence[Named]] = [
            _characters(student),
            _seed(student),
            _numbers(problem_set, student),
            *([values] for values in _lists(problem_set).values()),
        ]


def _characters(student: str) -> list[Calc]:
    found = f"MOD(FIND(MID(exercise_typed,[k],1),{quote(ALPHABET)})-1,{KINDS})"
    code = f"IF([k]>LEN(exercise_typed),{IGNORED},IFERROR({found},{FORBIDDEN}))"
    letters = f"SUMPRODUCT((exercise_letters>9)*(exercise_letters<{IGNORED}))"
    is_valid = (
        f"AND(LEN(exercise_typed)<={LONGEST},MAX(exercise_letters)<{FORBIDDEN},"
        f"MIN(exercise_letters)<{IGNORED})"
    )
    return [
        Calc("exercise_letters", code, student_numbers.codes(student)),
        Calc("exercise_base", f"IF({letters}>0,{IGNORED},10)", student_numbers.base(student)),
        Calc("exercise_ready", f"IF({is_valid},1,0)", int(student_numbers.is_valid(student))),
    ]


def _seed(student: str) -> list[Calc]:
    is_whole = "AND(student_number=INT(student_number),ABS(student_number)<1E+15)"
    as_text = (
        f'IF(ISNUMBER(student_number),IF({is_whole},FIXED(student_number,0,TRUE),"?"),'
        'IFERROR(student_number&"","?"))'
    )
    running = [
        f"IF([exercise_letters]<{IGNORED},"
        f"MOD({last}*exercise_base+[exercise_letters],{order.MIX_MODULUS}),{last})"
        for last in ("0", *["[exercise_running(k-1)]"] * (LONGEST - 1))
    ]
    return [
        Calc("exercise_running", running, student_numbers.running_seeds(student)),
        Calc("exercise_typed", as_text, student),
    ]


def _lists(problem_set: ProblemSet) -> dict[tuple[float, ...], Fixed]:
    """The values to draw from stand in cells, since LibreOffice's CHOOSE takes only 30."""
    distinct = enumerate(dict.fromkeys(problem_set.choices), 1)
    return {values: Fixed(f"exercise_choices_{i}", values) for i, values in distinct}


def _numbers(problem_set: ProblemSet, student: str) -> list[Calc]:
    seed, choices = student_numbers.running_seeds(student)[-1], problem_set.choices
    mixing = formulas.mixed_seed(f"[exercise_running({LONGEST})]", "exercise_mixed")
    states = order.states(seed, problem_set.skipped + len(choices))
    lists = _lists(problem_set)
    drawn = [
        f"INDEX({lists[values]},{formulas.draw(f'[exercise_state({i})]', len(values))}+1)"
        for i, values in enumerate(choices, problem_set.skipped + 1)
    ]
    drawn[problems.SECOND_TARGET] = f"1-{drawn[problems.FIRST_TARGET]}"
    return [
        Calc("exercise_mixed", mixing, order.mixed(seed)),
        # The first state stands on the last cell of the block above.
        Calc("exercise_state", formulas.next_state("[exercise_state(k-1)]"), states),
        Calc(problem_set.draws_name, drawn, problems.draws(problem_set, student)),
    ]
