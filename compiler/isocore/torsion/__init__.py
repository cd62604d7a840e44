"""Pairings, logarithms, bases and scalars. docs/torsion.md describes these names."""

from isocore.torsion.public import logarithms, tate, torsion_basis
from isocore.torsion.residues import Residue, Ring

__all__ = ["Residue", "Ring", "logarithms", "tate", "torsion_basis"]
