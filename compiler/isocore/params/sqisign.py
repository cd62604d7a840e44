"""The primes of SQIsign, with the sizes that its verifier needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from isocore.host.errors import InputError
from isocore.params.family import MAX_CHAIN_BITS, Params, product_less_one, require_prime

LEAST_CHAIN = 4

# The round-3 sets (SQISign/the-sqisign, tag nist-v3, Apache-2.0), by their security level.
LEVELS: dict[int, dict[str, Any]] = {
    1: {
        "e2": 324,
        "cofactor": 3,
        "challenge_bits": 128,
        "chain_length": 196,
        "basis": (
            0x2F5794AC8C12FD0AA9EECCE1EF59C845E644EFB1D83BFE12D9D1144BADB77C74F532D79D7AF17BC4D3,
            0x1F5213AD2A961E68B62DD1E7A52F8A3773A68FCA0FD2DE384700119CCAD18F95397269898753BA602E,
            0x17FF26F770AAA7AA48966AEDB5EF8C28B0849E0672CA488A3484A008019F4BF11279512257B1A6385B,
            0x1DA20DC6DE567FD2BF17E29FA4A4C8A42BEF024ED5030C5FAC90D216A62228926FCBEE6D95945B36BB,
        ),
    },
    3: {
        "e2": 500,
        "cofactor": 27,
        "challenge_bits": 192,
        "chain_length": 302,
        "basis": (
            0x9FAFE5085FCB1F13D5E487F010C8026ABE233871B01F4A3587F06737F9BC686BA009922E2D459EC8F149C4C4083604E7842A612B6FDF8180025CDEB187B4C0,
            0xC42A516EF3CF80D3E2E7A2D88FABA1E46785DDCE14F150FF4D204A43D47AD8D01940B2EBA9AAAC28B7198E48ED9281128F5782CDD197F48CDDFBFFE867063D,
            0xBCE91BE61859CD3DDCD3F8408657D1D43C6F2764437E66E96371E74BC4B725F0CB99B58B09A91E872AFCEBB4608219F68AA3572C70EF5E6E654099BFC8AA09,
            0xA48C9987DE3810ADBF0813505A561E134F31D64466875F90E21DD7C6B44EB81BED0E58D70EBD39FD9443A7523049993BD75145D72EC8F52BE58B7086FFFBE8,
        ),
    },
    5: {
        "e2": 664,
        "cofactor": 17,
        "challenge_bits": 256,
        "chain_length": 400,
        "basis": (
            0xB66B93A890673A0D7E33340C53B6B986C1BBB905054419C400E5458A8655C166345ABC1E4D70516E0DFCD03F7CBCA2A87DA6EF003F9301AA1E3A662F2DB25E00F57345FAA348B8C78D403891C85677B4B8D62CE,
            0x900D04C251411F3BE86FC8BC618B7D4CAEFB2A31C23B1CD9F86FCFB8CB114BF6FE9E19BCA9FDD6E150B8FCCA7EB7C7B71DCEEA11ABFF9DA7DBAB00E5D6E1DBE6B449796C96B4F2F5A5BF4E3CB04973BC3FDB8C9,
            0xF4F3311A4DF85D112F2EC580F3F677F1D80C2105CF9E7DEA9F8B06D3B412AA14A0E1D1AE2DBF8B5D8FCA950F0D355FA25CD98E4E14D58DF00ADA18C8453D45702AD7B8188D55A8DF97C0DC87782F17E9E99452C,
            0x2B3E8126B1983E58E41E2ED4EF551B7F4617364B1C3F04F072D50E9D77E5AE2ECEDF5D924FE21E881A085764064BC175DAA0308F13D6A1B760378C23AA4C912FE365CE0D5673B4EDF297440304F2C1415D2B502,
        ),
    },
}


@dataclass(frozen=True)
class SqisignPrime(Params):
    """p + 1 = 2^e2 * cofactor."""

    name: str
    p: int
    challenge_bits: int
    chain_length: int  # of the (2,2)-isogenies that a signature stands for
    basis: tuple[int, ...]  # x(P) and x(Q) of order 2^e2 on the curve A = 0, real parts first
    e2: int
    cofactor: int

    @property
    def entry_bytes(self) -> int:
        """Of an entry of a signature's matrix."""
        return (self.chain_length + 2 + 7) // 8

    @property
    def public_key_bytes(self) -> int:
        """A curve and a hint."""
        return 2 * self.element_bytes + 1

    @property
    def signature_bytes(self) -> int:
        """A curve, the matrix, the challenge and two hints."""
        return 2 * self.element_bytes + 4 * self.entry_bytes + self.challenge_bits // 8 + 2

    @property
    def formula(self) -> str:
        return product_less_one([f"2^{self.e2}", self.cofactor])

    @property
    def purpose(self) -> str:
        return "SQIsign"

    @property
    def _shape(self) -> dict[str, Any]:
        names = ("e2", "cofactor", "challenge_bits", "chain_length")
        return {name: getattr(self, name) for name in names}

    def definition(self) -> dict[str, Any]:
        return self._shape | {"basis": [f"{part:#x}" for part in self.basis]}

    def summary(self) -> dict[str, Any]:
        return super().summary() | self._shape

    def details(self) -> dict[str, Any]:
        sizes = {"pk_bytes": self.public_key_bytes, "sig_bytes": self.signature_bytes}
        parts = self.definition()["basis"]
        return super().details() | sizes | {"xP": parts[:2], "xQ": parts[2:]}


def sqisign_prime(
    e2: int,
    cofactor: int,
    challenge_bits: int,
    chain_length: int,
    basis: Sequence[int],
    name: str | None = None,
) -> SqisignPrime:
    if max(e2, cofactor.bit_length()) > MAX_CHAIN_BITS:
        raise InputError(f"this prime would be past the limit of {MAX_CHAIN_BITS} bits")
    if cofactor < 1 or cofactor % 2 == 0:
        raise InputError(f"the 'cofactor' must be positive and odd, not {cofactor}")
    if challenge_bits % 8 or not 8 <= challenge_bits <= e2 - 2:
        raise InputError("'challenge_bits' must be a multiple of 8, from 8 to e2 - 2")
    if not LEAST_CHAIN <= chain_length <= e2 - 2:
        raise InputError(f"'chain_length' must be from {LEAST_CHAIN} to e2 - 2")
    p = (cofactor << e2) - 1
    if len(basis) != 4 or not all(0 <= part < p for part in basis):
        raise InputError("'basis' must list four numbers below p: re and im of x(P), then of x(Q)")
    name = name or f"p{p.bit_length()}"
    params = SqisignPrime(name, p, challenge_bits, chain_length, tuple(basis), e2, cofactor)
    require_prime(params, MAX_CHAIN_BITS)
    return params
