"""SQIsign's one operation here. Signing needs quaternion algebra, which the core lacks."""

from random import Random

from isocore.chains.gluing import OWN_STEPS
from isocore.host.errors import InputError
from isocore.ir.signature import VERDICT
from isocore.lang import Bit, Bytes, Claim, Message, operation
from isocore.params.sqisign import SqisignPrime
from isocore.protocols.scheme import Offer, Request, Scheme
from isocore.protocols.sqisign.verify import verify, walk_length

VERIFY = "sqisign-verify"
SAMPLE_MESSAGE_BYTES = 33  # as in the first of NIST's records


def _offer(request: Request) -> Offer:
    params = request.params
    if not isinstance(params, SqisignPrime):
        raise InputError(f"SQIsign needs a set such as sqisign1, and {params.name} is none")
    key, signature = Claim(params.public_key_bytes), Claim(params.signature_bytes)

    @operation(VERIFY, pk=key, sig=signature, msg=Message)
    def verification(pk: Bytes, sig: Bytes, msg: Message) -> dict[str, Bit]:
        return {VERDICT: verify(params, request.techniques, pk, sig, msg)}

    def sample(random: Random) -> dict[str, bytes]:
        """It is not valid, but only a hint's search and the message's length change the cycles."""
        hint = b"\2"
        return {
            "pk": random.randbytes(params.public_key_bytes - 1) + hint,
            "sig": random.randbytes(params.signature_bytes - 2) + 2 * hint,
            "msg": random.randbytes(SAMPLE_MESSAGE_BYTES),
        }

    chains = [walk_length(params), params.chain_length - OWN_STEPS]
    return Offer([verification], {VERIFY: sample}, chains=chains)


SCHEME = Scheme("sqisign", ("verify",), lambda params: isinstance(params, SqisignPrime), _offer)
