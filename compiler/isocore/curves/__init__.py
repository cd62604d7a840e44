"""Formulas on Montgomery curves. docs/programs.md describes these names."""

from isocore.curves.conditions import Conditions
from isocore.curves.isogenies import (
    evaluate_2,
    evaluate_3,
    evaluate_4,
    evaluate_5,
    isogeny_2,
    isogeny_3,
    isogeny_4,
    isogeny_5,
)
from isocore.curves.montgomery import (
    Curve,
    Point,
    add,
    affine,
    curve_through,
    double,
    j_invariant,
    quintuple,
    triple,
)

__all__ = [
    "Conditions",
    "Curve",
    "Point",
    "add",
    "affine",
    "curve_through",
    "double",
    "evaluate_2",
    "evaluate_3",
    "evaluate_4",
    "evaluate_5",
    "isogeny_2",
    "isogeny_3",
    "isogeny_4",
    "isogeny_5",
    "j_invariant",
    "quintuple",
    "triple",
]
