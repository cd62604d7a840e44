"""(2,2)-isogenies in theta coordinates of level 2. docs/theta.md describes these names."""

from isocore.curves.theta.product import (
    Couple,
    Gluing,
    Multiple,
    Split,
    double_multiple,
    glue,
    gluing,
    split,
)
from isocore.curves.theta.surface import (
    Surface,
    ThetaPair,
    ThetaPoint,
    check,
    double,
    double_pair,
    evaluate,
    evaluate_pair,
    hadamard,
    isogeny,
)

__all__ = [
    "Couple",
    "Gluing",
    "Multiple",
    "Split",
    "Surface",
    "ThetaPair",
    "ThetaPoint",
    "check",
    "double",
    "double_multiple",
    "double_pair",
    "evaluate",
    "evaluate_pair",
    "glue",
    "gluing",
    "hadamard",
    "isogeny",
    "split",
]
