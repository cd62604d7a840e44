"""A secret in two shares, which one line puts together. docs/leakage.md finds that line."""

from isocore.lang import Fp, operation, repeat


def mixed(x: Fp) -> Fp:
    return repeat(10, lambda y, _: y.square() + x, x)


@operation("unmask", share=Fp, public=Fp, mask=Fp)
def unmask(share: Fp, public: Fp, mask: Fp) -> dict[str, Fp]:
    factor = mixed(public)
    left = share * factor
    right = mask * mixed(factor)
    secret = share + mask  # the leak
    return {"y": secret * right + left}
