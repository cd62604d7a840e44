"""Work that depends on the prime alone, and so is done while the program is built."""

from collections.abc import Callable
from functools import cache, wraps
from typing import TypeVar, TypeVarTuple

from isocore.lang import Fp, Fp2, parameters
from isocore.lang.context import evaluating
from isocore.lang.plain import Plain
from isocore.params.bases import Pair
from isocore.params.primes import Params

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


def ahead(function: Callable[[*Arguments], Result]) -> Callable[[*Arguments], Result]:
    """Runs it on plain integers, once for each prime. It must take and give Python's own values."""

    @cache
    def known(params: Params, *arguments: *Arguments) -> Result:
        with evaluating(Plain(params)):
            return function(*arguments)

    @wraps(function)
    def call(*arguments: *Arguments) -> Result:
        return known(parameters(), *arguments)

    return call


def number(value: Fp) -> int:
    """Of a value inside `ahead`."""
    return int(value.handle) % parameters().p


def pair(value: Fp2) -> Pair:
    return number(value.re), number(value.im)
