"""SIKE with compressed keys, byte for byte as in version 3.5.1 of Microsoft's SIDH library."""

from isocore.protocols.sike_compressed.formats import Sizes
from isocore.protocols.sike_compressed.operations import SCHEME, registers

__all__ = ["SCHEME", "Sizes", "registers"]
