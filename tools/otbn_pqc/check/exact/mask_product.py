# SPDX-License-Identifier: Apache-2.0
"""What the loop of mldsa_mask_product must do, around routines that are proved. Internal."""

from otbn_pqc.check.exact import words
from otbn_pqc.check.exact.kmac import IDLE, Kmac
from otbn_pqc.check.exact.terms import variable
from otbn_pqc.check.exact.trial import Claims, N, Trial, variables
from otbn_pqc.check.exact.words import Word

CLAIMS = Claims()
_PRODUCT = "_mldsa_matrix_multiply_in_place"


@CLAIMS.about("mldsa_mask_product", "mldsa_ntt", _PRODUCT, when=lambda on, pset: on.hash == "kmac")
def _mask_product(t: Trial) -> None:
    """FIPS 204, Algorithm 34 and line 12 of Algorithm 7, for any kappa and output of the hash."""
    c, seed, kappa = t.c, variables(0, 255, 64), variable(*t.bounds("kappa"))
    outputs = [variables(0, 2 * c.GAMMA1 - 1) for _ in range(c.L)]
    y_hat = [variables(0, c.NTT_BOUND - 1) for _ in range(c.L)]
    product = variables(0, (1 << 32) - 1, c.K * N)
    hashed, transformed = iter(range(c.L)), iter(range(c.L))

    def output(message: Word) -> Word:
        r = next(hashed, 0)
        t.require(sum(field.bits for field in message) == 8 * 66, "it hashes the wrong length")
        wanted = [*seed, (kappa + r) % 256, (kappa + r) // 256]
        t.expect("what is hashed", map(words.number, words.split(message, 8)), wanted)
        return [field for x in outputs[r] for field in words.holding(x, c.Z_BITS)]

    def ntt(address: int) -> None:
        r = next(transformed, 0)
        t.expect(
            "y", t.read_kind("POLY", address), (c.POLY_CENTRE + c.GAMMA1 - x for x in outputs[r])
        )
        t.put_kind("NTT", y_hat[r], address)

    def multiply(v: int) -> None:
        for r, wanted in enumerate(y_hat):
            t.expect("what is multiplied", t.read_kind("NTT", v + r * c.NTT_BYTES), wanted)
        t.write(v, product, 32)

    t.machine.peripheral = Kmac(t, output).execute
    t.stand_in("mldsa_ntt", ntt)
    t.stand_in(_PRODUCT, multiply)
    encoded, sums = t.space(), t.space()
    t.call(t.name, t.put(seed, 8), x11=kappa, x12=encoded, x13=sums, **IDLE)
    t.expect("y_encoded", t.read(encoded, c.Z_BITS, c.L * N), (x for y in outputs for x in y))
    t.expect("sums", t.read(sums, 32, len(product)), product)
