"""The names under which programs print their weights and counters."""

import re
from collections.abc import Iterable

from xlgen.data.text import fold

WEIGHT_STEMS = r"w|ws|weights?|theta|θ|beta|β|coefs?|coefficients?|params?|重み|係数|パラメータ"
_SUFFIX = r"(?:[_ ]?(?:new|next|after|now))?"
_ROLES = {
    "weight": rf"(?:new[_ ]?)?(?:{WEIGHT_STEMS})_?(?: ?[\[(]?(\d+)[\])]?)?{_SUFFIX}",
    "bias": rf"(?:new[_ ]?)?(?:b|bias|intercept|const|バイアス|切片|定数項)(?:_|0|\[0\])?{_SUFFIX}",
    "sample": r"n|i|idx|index|row|sample(?:[_ ]?(?:id|no|index))?|(?:データ|サンプル)(?:番号)?",
    "step": r"k|steps?|updates?|iter|iterations?|it|count|回数?|更新(?:回数)?|ステップ|反復",
    "epoch": r"epochs?|ep|pass|エポック",
}
_PATTERNS = {role: re.compile(pattern) for role, pattern in _ROLES.items()}


class Vocabulary:
    def __init__(self, columns: Iterable[str]) -> None:
        self.inputs = [fold(name) for name in columns]

    def role(self, label: str) -> str:
        """weight, bias, sample, step or epoch; input for the data's own name; or nothing."""
        known = next((role for role, rule in _PATTERNS.items() if rule.fullmatch(label)), "")
        return known or ("input" if label.removeprefix("w_") in self.inputs else "")


def index_in(label: str) -> int | None:
    """The 2 of w2 or theta[2]."""
    found = _PATTERNS["weight"].fullmatch(label)
    return int(found[1]) if found and found[1] else None
