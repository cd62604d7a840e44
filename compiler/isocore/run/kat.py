"""NIST's known-answer files for SIKE and SQIsign: reading them, and running their records."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from isocore.host import progress
from isocore.host.errors import InputError
from isocore.host.files import read_text
from isocore.params.primes import BUILT_IN, Params, SidhPrime, SqisignPrime
from isocore.protocols import sike_compressed
from isocore.protocols.sike import message_bytes
from isocore.protocols.sqisign import VERIFY
from isocore.run.backends import Backend, Rejection, Target
from isocore.run.inputs import hex_digits
from isocore.run.job import Run
from isocore.run.secrecy import unknown

SEED_BYTES = 48
FIELDS = ("seed", "pk", "sk", "ct", "ss")
# A signature's file gives each of these lengths in decimal. Verifying needs no seed and no sk.
LENGTHS = {"mlen": "msg", "smlen": "sm"}
SIGNATURE_FIELDS = ("seed", "mlen", "msg", "pk", "sk", "smlen", "sm")
COMPRESSED = sike_compressed.SCHEME
TITLES = {"sike": "SIKE", COMPRESSED.name: "compressed SIKE", "sqisign": "SQIsign"}


class Generator:
    """AES-256 CTR_DRBG with no derivation function (SP 800-90A), as NIST's tests use it."""

    def __init__(self, seed: bytes) -> None:
        self._key, self._counter = bytes(32), 0
        self._update(seed)

    def _stream(self, size: int) -> bytes:
        first = ((self._counter + 1) % 2**128).to_bytes(16, "big")
        self._counter += (size + 15) // 16
        return Cipher(algorithms.AES(self._key), modes.CTR(first)).encryptor().update(bytes(size))

    def _update(self, data: bytes) -> None:
        state = bytes(a ^ b for a, b in zip(self._stream(SEED_BYTES), data, strict=True))
        self._key, self._counter = state[:32], int.from_bytes(state[32:], "big")

    def draw(self, size: int) -> bytes:
        drawn = self._stream(size)
        self._update(bytes(SEED_BYTES))
        return drawn


@dataclass(frozen=True)
class Record:
    count: int
    values: dict[str, bytes] = field(default_factory=dict, repr=False)
    lengths: dict[str, int] = field(default_factory=dict)
    protocol: str = "sike"


@dataclass(frozen=True)
class Failure:
    count: int  # the record's
    problems: list[str]


@dataclass(frozen=True)
class Verdict:
    backend: str
    passed: int
    failed: int
    failures: list[Failure]


Prime = SidhPrime | SqisignPrime


def _protocols(params: Params) -> list[str]:
    """Those that a file for this prime may be of, the usual one first."""
    if isinstance(params, SqisignPrime):
        return ["sqisign"]
    return ["sike", COMPRESSED.name] if COMPRESSED.suits(params) else ["sike"]


def _operations(protocol: str) -> dict[str, tuple[str, ...]]:
    """Each one's inputs."""
    if protocol == "sqisign":
        return {VERIFY: ("pk", "sig", "msg")}
    keygen = "s", "ska" if protocol == COMPRESSED.name else "skb"
    inputs = {"keygen": keygen, "encaps": ("pk", "m"), "decaps": ("sk", "ct")}
    return {f"{protocol}-{command}": names for command, names in inputs.items()}


def field_sizes(params: Prime, protocol: str = "sike") -> dict[str, int]:
    """Of those whose size is fixed."""
    if isinstance(params, SqisignPrime):
        return {"seed": SEED_BYTES, "pk": params.public_key_bytes}
    if protocol == COMPRESSED.name:
        own = sike_compressed.Sizes(params)
        return {"seed": SEED_BYTES, "pk": own.pk, "sk": own.sk, "ct": own.ct, "ss": own.message}
    pk, message = 6 * params.element_bytes, message_bytes(params)
    sk = message + (params.bob_key_bits + 7) // 8 + pk
    return {"seed": SEED_BYTES, "pk": pk, "sk": sk, "ct": pk + message, "ss": message}


def _entries(text: str, origin: str) -> Iterator[tuple[str, str, str]]:
    """The place, name and value of each line that says something."""
    for number, line in enumerate(text.split("\n"), 1):
        if content := line.partition("#")[0].strip():
            name, equals, value = content.partition("=")
            if not equals:
                raise InputError(
                    f"{origin}:{number}: expected NAME = VALUE; is the file truncated?"
                )
            yield f"{origin}:{number}", name.strip().lower(), value.strip()


@cache
def _sets_by_key_size() -> dict[int, str]:
    sets = (make(name=name) for name, make in BUILT_IN.items())
    return {
        field_sizes(params, protocol)["pk"]: params.name
        for params in sets
        if isinstance(params, Prime)
        for protocol in _protocols(params)
    }


def _protocol_of(text: str, params: Prime) -> str:
    """By the size of the first public key."""
    first = re.search(r"^[ \t]*pk[ \t]*=([^#\n]*)", text, re.IGNORECASE | re.MULTILINE)
    size = len("".join(first[1].split())) // 2 if first else 0
    known = _protocols(params)
    return next((name for name in known if field_sizes(params, name)["pk"] == size), known[0])


def _wrong_size(name: str, found: int, needed: int, params: Prime) -> str:
    problem = f"{name} has {found} bytes, but {params.name} needs {needed}"
    if name == "pk" and (other := _sets_by_key_size().get(found)) not in (None, params.name):
        return f"{problem}; the file seems to be for {other}"
    return f"{problem}; the file is truncated, or for another parameter set"


def _number(place: str, name: str, value: str) -> int:
    if not (value.isascii() and value.isdigit() and len(value) < 10):
        raise InputError(f"{place}: the {name} is not a number of up to 9 digits")
    return int(value)


def _require_whole(record: Record, origin: str, needed: Sequence[str]) -> None:
    lacks = f"{origin}: record {record.count} has"
    if missing := [name for name in needed if name not in record.values | record.lengths]:
        raise InputError(f"{lacks} no {', '.join(missing)}; the file is truncated")
    if record.lengths.get("mlen") == 0 and record.values["msg"] == b"\0":
        record.values["msg"] = b""  # NIST's generator writes an empty string so
    for name, length in record.lengths.items():
        if (found := len(record.values[LENGTHS[name]])) != length:
            sizes = f"{name} = {length}, but {found} bytes of {LENGTHS[name]}"
            raise InputError(f"{lacks} {sizes}; the file is truncated")


def parse(text: str, origin: str, params: Prime) -> list[Record]:
    protocol = _protocol_of(text, params)
    sizes, records = field_sizes(params, protocol), list[Record]()
    is_signature = isinstance(params, SqisignPrime)
    fields, other_kind = (SIGNATURE_FIELDS, FIELDS) if is_signature else (FIELDS, SIGNATURE_FIELDS)
    for place, name, value in _entries(text, origin):
        if name == "count":
            records.append(Record(_number(place, name, value), protocol=protocol))
            continue
        if name in other_kind and name not in fields:
            kind = "a key encapsulation" if is_signature else "a signature"
            raise InputError(f"{place}: {name} belongs to {kind}, which is not for {params.name}")
        if name not in fields:
            raise InputError(f"{place}: {unknown('field', name[:30], ('count', *fields))}")
        if not records or name in records[-1].values | records[-1].lengths:
            raise InputError(f"{place}: {name} needs a count line of its own before it")
        if name in LENGTHS:
            records[-1].lengths[name] = _number(place, name, value)
            continue
        digits = hex_digits(f"{place}: {name}", value)
        if name in sizes and len(digits) != 2 * sizes[name]:
            raise InputError(f"{place}: {_wrong_size(name, len(digits) // 2, sizes[name], params)}")
        if len(digits) % 2:
            raise InputError(f"{place}: {name} ends in half a byte; the file is truncated")
        records[-1].values[name] = bytes.fromhex(digits)
    for record in records:
        _require_whole(
            record, origin, ("pk", *LENGTHS, *LENGTHS.values()) if is_signature else FIELDS
        )
    if not records:
        raise InputError(f"{origin} is empty: it has no records")
    return records


def read(path: Path, params: Prime, count: int | None) -> list[Record]:
    records = parse(read_text(path, "the known-answer file"), str(path), params)
    if count is not None and not 1 <= count <= len(records):
        raise InputError(f"--count must be from 1 to {len(records)}, the records in {path}")
    return records[:count]


def secrets_of(seed: bytes, params: SidhPrime, protocol: str = "sike") -> dict[str, bytes]:
    """What the reference code draws for one record."""
    generator = Generator(seed)
    s = generator.draw(message_bytes(params))
    if protocol == COMPRESSED.name:
        key = {"ska": generator.draw((params.alice_key_bits + 7) // 8)}
    else:
        size = (params.bob_key_bits + 7) // 8
        skb = int.from_bytes(generator.draw(size), "little") % 2**params.bob_key_bits
        key = {"skb": skb.to_bytes(size, "little")}
    return {"s": s, **key, "m": generator.draw(len(s))}


def _signature_problems(
    record: Record, params: SqisignPrime, target: Target, backend: Backend
) -> list[str]:
    signed, size = record.values["sm"], params.signature_bytes
    if signed[size:] != record.values["msg"]:
        return ["sm does not end with msg"]
    inputs = {"pk": record.values["pk"], "sig": signed[:size], "msg": signed[size:]}
    problem = Run(target, VERIFY, inputs).on(backend).problem
    return [f"{VERIFY}: {problem}"] if problem else []


def _kem_problems(record: Record, params: SidhPrime, target: Target, backend: Backend) -> list[str]:
    """Runs all three operations on the file's own values, and names each output that differs."""
    known = record.values | secrets_of(record.values["seed"], params, record.protocol)
    found = []
    for name, inputs in _operations(record.protocol).items():
        try:
            job = Run(target, name, {key: known[key] for key in inputs})
        except InputError as error:
            found.append(f"{name}: {error}")
            continue
        try:
            outputs = job.on(backend).outputs
        except Rejection as error:
            found.append(str(error))
            continue
        wrong = (key for key in FIELDS[1:] if outputs.get(key, known[key]) != known[key])
        found += [f"{name}: {key} differs" for key in wrong]
    return found


def operation_for(params: Params, path: Path) -> str:
    """One that the file needs. A pipe cannot be read twice, so it gets the usual protocol."""
    protocol = _protocols(params)[0]
    if isinstance(params, Prime) and os.path.isfile(path):  # noqa: PTH113
        protocol = _protocol_of(read_text(path, "the known-answer file"), params)
    return min(_operations(protocol))


def require_protocol(target: Target, protocols: Sequence[str]) -> None:
    """One of these."""
    if not any(_operations(name).keys() <= target.inputs.keys() for name in protocols):
        wanted = protocols[0]
        raise InputError(f"this build has no {TITLES[wanted]}; make it with --protocol {wanted}")


def prime_of(target: Target) -> Prime:
    params = target.params
    require_protocol(target, _protocols(params))
    if not isinstance(params, Prime):
        raise InputError(f"{params.name} has no known-answer files")
    return params


def failures(records: Sequence[Record], target: Target, backend: Backend) -> list[Failure]:
    params, found = prime_of(target), []
    for done, record in enumerate(records):
        with progress.step("records", done, len(records)):
            if isinstance(params, SqisignPrime):
                problems = _signature_problems(record, params, target, backend)
            else:
                problems = _kem_problems(record, params, target, backend)
        found += [Failure(record.count, problems)] if problems else []
    return found
