"""The operations of SIKE with compressed keys."""

from typing import Any

from isocore.host.errors import InputError
from isocore.lang import Bytes, Data, Fp2, Joined, Key, select, shake256
from isocore.params.primes import Params, SidhPrime
from isocore.protocols.scheme import Offer, Request, Scheme
from isocore.protocols.sike.operations import kem_samples
from isocore.protocols.sike_compressed.kem import Kem

LEAST_EXPONENT = 16  # smaller ones leave no room for limbs of whole bytes
WORKING_REGISTERS, BLOCK_RAM_WORDS = 256, 512


def _suits(params: Params) -> bool:
    is_plain = isinstance(params, SidhPrime) and not params.e5 and params.cofactor == 1
    return is_plain and min(params.e2, params.e3) >= LEAST_EXPONENT


def registers(params: Params) -> int:
    """Enough for a walk, and for the kernel of each of its steps until the pull-back."""
    needed = 4 * max(params.e3, params.e2 // 2) + WORKING_REGISTERS
    return -(-needed // BLOCK_RAM_WORDS) * BLOCK_RAM_WORDS


def _offer(request: Request) -> Offer:
    params = request.params
    if not (isinstance(params, SidhPrime) and _suits(params)):
        raise InputError(
            f"compressed SIKE needs a prime 2^e2 * 3^e3 - 1, with both exponents at least "
            f"{LEAST_EXPONENT}, and {params.name} is none"
        )
    kem = Kem(params, request)
    sizes, operation = kem.sizes, kem.owner.operation
    message = Key(8 * sizes.message)

    @operation("sike-compressed-keygen", s=message, ska=Key(8 * sizes.even.size))
    def keygen(s: Bytes, ska: Bytes, seed: Bytes | None = None) -> dict[str, Bytes]:
        k, pk, x = kem.keys(ska, seed)
        return {"pk": pk, "sk": Bytes.join(s, k, pk, x.to_bytes())}

    @operation("sike-compressed-encaps", pk=Data(sizes.pk), m=message)
    def encaps(pk: Bytes, m: Bytes, seed: Bytes | None = None) -> dict[str, Bytes]:
        ct = kem.ciphertext(pk, m, seed)
        return {"ct": ct, "ss": shake256(sizes.message, m, ct)}

    private = Joined(s=message, ska=Key(params.e2), pk=Data(sizes.pk), x=Fp2)

    @operation("sike-compressed-decaps", sk=private, ct=Data(sizes.ct))
    def decaps(sk: dict[str, Any], ct: Bytes, seed: Bytes | None = None) -> dict[str, Bytes]:
        m, is_honest = kem.opened(sk["ska"], sk["pk"], sk["x"], ct, seed)
        return {"ss": shake256(sizes.message, select(is_honest, m, sk["s"]), ct)}

    samples = kem_samples(params, keygen, encaps, decaps)
    return Offer([keygen, encaps, decaps], samples, chains=kem.chains)


SCHEME = Scheme("sike-compressed", ("keygen", "encaps", "decaps"), _suits, _offer)
