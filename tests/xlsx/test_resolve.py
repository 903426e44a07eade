import numpy as np
import pytest

from xlgen.xlsx.description import Area, Block, Sheet, Style
from xlgen.xlsx.resolve import Resolver, quote

AREAS = {
    "eta": Area("In", 1, 1),
    "row": Area("In", 2, 1, 1, 2),
    "t_w": Area("T", 5, 2, 3, 2),
    "t_r": Area("T", 5, 1, 3, 1),
    "tall": Area("T", 10, 1, 6, 1),
    "beside": Area("In", 1, 5, 3, 1),
    "r": Area("In", 9, 9),
}


def resolved(template):
    resolver = Resolver([Sheet("T", "", spans=AREAS)])
    block = Block(AREAS["t_w"], np.zeros((3, 2)), Style(), "t_w", template)
    return resolver.formula(block, 1, 1), resolver.fills_down(block, 1)


@pytest.mark.parametrize(
    ("template", "formula", "fills_down"),
    [
        ("[t_w(k-1)]+eta*[t_r]", "C5+eta*A6", True),
        ("[row]+[t_w(k,1)]+[j]+r", "'In'!$B$2+B6+2+r", True),
        (
            "SUM([t_w(k,:)],[t_w(:,j)],t_w,[tall(2:3)])",
            "SUM(B6:C6,$C$5:$C$7,t_w,$A$11:$A$12)",
            True,
        ),
        ('"[t_w] eta"&[k]&0.5', '"[t_w] eta"&2&0.5', False),
        ("SUM([tall])", "SUM(A12:A13)", False),
        ("SUM([t_w(:k-1,j)])", "SUM($C$4:$C$5)", False),
        ("[beside]", "'In'!E2", False),
    ],
)
def test_symbols(template, formula, fills_down):
    assert resolved(template) == (formula, fills_down)


@pytest.mark.parametrize(
    ("template", "complaint"),
    [("[nope]", "nope"), ("etta", "etta"), ("[w]", "no sheet defines"), ("[t_w(4)]", "outside")],
)
def test_bad_symbols_are_rejected(template, complaint):
    with pytest.raises(ValueError, match=complaint):
        resolved(template)


def test_long_and_quoted_texts():
    assert quote('a"b') == '"a""b"'
    assert quote("x" * 251) == f'"{"x" * 250}"&"x"'
