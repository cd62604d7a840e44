"""The language of formulas. docs/programs.md describes these names; the rest is private."""

from isocore.lang.context import parameters
from isocore.lang.control import (
    cost,
    declassify,
    reject_if,
    repeat,
    repeat_until,
    repeat_while,
    routine,
    select,
    swap,
    together,
    when,
)
from isocore.lang.exchanges import Exchange, Round
from isocore.lang.fp2 import Fp2
from isocore.lang.hashes import Message, shake256
from isocore.lang.index import Index
from isocore.lang.lists import collect, lookup
from isocore.lang.operations import Claim, Data, Elements, Joined, Key, operation, replaces
from isocore.lang.values import Bit, Bytes, Fp

__all__ = [
    "Bit",
    "Bytes",
    "Claim",
    "Data",
    "Elements",
    "Exchange",
    "Fp",
    "Fp2",
    "Index",
    "Joined",
    "Key",
    "Message",
    "Round",
    "collect",
    "cost",
    "declassify",
    "lookup",
    "operation",
    "parameters",
    "reject_if",
    "repeat",
    "repeat_until",
    "repeat_while",
    "replaces",
    "routine",
    "select",
    "shake256",
    "swap",
    "together",
    "when",
]
