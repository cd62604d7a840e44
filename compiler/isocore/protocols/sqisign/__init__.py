"""The verifier of SQIsign, as it stands in round 3 of NIST's process (version 3.0)."""

from isocore.protocols.sqisign.operations import SCHEME, VERIFY

__all__ = ["SCHEME", "VERIFY"]
