"""SIKE's key encapsulation, each operation from one start to one done."""

from random import Random

from isocore.lang import Bytes, Data, Fp2, Joined, Key, select, shake256
from isocore.lang.operations import Operation
from isocore.params.primes import Params
from isocore.protocols import sidh
from isocore.protocols.scheme import Offer, Request, Sample, Scheme, drawn, outputs, reject_any
from isocore.protocols.sidh import curve_of, malformations, public_key_bytes, public_key_from


def message_bytes(params: Params) -> int:
    """The length of m, s and the shared secret."""
    return 16 if params.bits < 480 else 24 if params.bits < 660 else 32


def kem_samples(
    params: Params, keygen: Operation, encaps: Operation, decaps: Operation
) -> dict[str, Sample]:
    def encaps_sample(random: Random) -> dict[str, bytes]:
        return drawn(encaps, params, random, **outputs(keygen, params, random))

    def decaps_sample(random: Random) -> dict[str, bytes]:
        keys = outputs(keygen, params, random)
        return drawn(decaps, params, random, **keys, **outputs(encaps, params, random, **keys))

    return {
        keygen.name: lambda random: drawn(keygen, params, random),
        encaps.name: encaps_sample,
        decaps.name: decaps_sample,
    }


def _offer(request: Request) -> Offer:
    alice, bob = sidh.parties(request)
    params = alice.params
    size, pk_size = message_bytes(params), params.public_key_bytes
    message = Key(8 * size)

    def ephemeral_key(m: Bytes, pk: Bytes) -> Bytes:
        """The ladder reads only the low e2 bits, so nothing need mask the rest."""
        return shake256((alice.key_bits + 7) // 8, m, pk)

    def pad(j: Fp2) -> Bytes:
        return shake256(size, j.to_bytes())

    @bob.operation("sike-keygen", s=message, skb=bob.key)
    def keygen(s: Bytes, skb: Bytes, seed: Bytes | None = None) -> dict[str, Bytes]:
        pk = public_key_bytes(bob.public_key(skb, seed))
        return {"pk": pk, "sk": Bytes.join(s, skb, pk)}

    @alice.operation("sike-encaps", pk=Data(pk_size), m=message)
    def encaps(pk: Bytes, m: Bytes, seed: Bytes | None = None) -> dict[str, Bytes]:
        # Work on bytes keeps its order, and in this one the checks' arithmetic hides in the hash.
        xs, r = public_key_from(pk), ephemeral_key(m, pk)
        _, discriminant = curve_of(xs)
        reject_any(malformations(pk, discriminant))
        c0, j = alice.both(r, xs, seed)
        ct = public_key_bytes(c0) + (m ^ pad(j))
        return {"ct": ct, "ss": shake256(size, m, ct)}

    private = Joined(s=message, skb=bob.key, pk=Data(pk_size))

    @bob.operation("sike-decaps", sk=private, ct=Data(pk_size + size))
    def decaps(sk: dict[str, Bytes], ct: Bytes, seed: Bytes | None = None) -> dict[str, Bytes]:
        c0, c1 = ct[:pk_size], ct[pk_size:]
        m = c1 ^ pad(bob.shared_secret(sk["skb"], public_key_from(c0), seed))
        is_honest = alice.has_public_key(ephemeral_key(m, sk["pk"]), c0, seed)
        return {"ss": shake256(size, select(is_honest, m, sk["s"]), ct)}

    samples = kem_samples(params, keygen, encaps, decaps)
    chains = [*alice.lengths, *bob.lengths]
    return Offer([keygen, encaps, decaps], samples, chains=chains, takes_replacements=True)


SCHEME = Scheme("sike", ("keygen", "encaps", "decaps"), sidh.SCHEME.suits, _offer)
