# SPDX-License-Identifier: Apache-2.0
"""What ML-DSA's rounding and encodings must compute, as FIPS 204 writes it. Internal."""

from collections.abc import Callable

from otbn_pqc.catalog import ParameterSet, Target
from otbn_pqc.check.exact import words
from otbn_pqc.check.exact.adders import Adder, SpillingAdder
from otbn_pqc.check.exact.kmac import IDLE, Kmac
from otbn_pqc.check.exact.terms import Term, any_of, at_least, variable
from otbn_pqc.check.exact.trial import Claims, Constants, N, Polynomial, Trial, variables
from otbn_pqc.check.intervals_lanes import WORD_BITS
from otbn_pqc.image import Feature

Q, D = 8380417, 13
CLAIMS = Claims()


def centred(r: Term, alpha: int) -> Term:
    """r mod± alpha, for an even alpha."""
    return (r + (alpha // 2 - 1)) % alpha - (alpha // 2 - 1)


def power2round(r: Term) -> tuple[Term, Term]:
    """Algorithm 35"""
    r0 = centred(r % Q, 1 << D)
    return (r % Q - r0) // (1 << D), r0


def decompose(r: Term, gamma2: int) -> tuple[Term, Term]:
    """Algorithm 36"""
    r0 = centred(r % Q, 2 * gamma2)
    is_last = at_least(r % Q - r0, Q - 1)
    return (r % Q - r0 - is_last * (Q - 1)) // (2 * gamma2), r0 - is_last


def use_hint(h: Term, r: Term, gamma2: int) -> Term:
    """Algorithm 40"""
    r1, r0 = decompose(r, gamma2)
    return (r1 + h * (2 * at_least(r0, 1) - 1)) % ((Q - 1) // (2 * gamma2))


def reaches(x: Term, bound: int) -> Term:
    """Whether |x| >= bound."""
    return any_of([at_least(x, bound), at_least(0 - x, bound)])


def split_lane(c: Constants, w1: Term, w0: Term) -> Term:
    """A lane of the type `split`."""
    return w1 * (1 << c.SPLIT_BITS) + w0 + c.SPLIT_OFFSET


def _product(t: Trial) -> tuple[int, list[Term]]:
    """Any c * s, as mldsa_small_product leaves it."""
    cs = variables(-t.c.BETA, t.c.BETA)
    return t.put((x + t.c.PRODUCT_BIAS for x in cs[::2] + cs[1::2]), t.c.PRODUCT_BITS), cs


def below(bound: int) -> list[Term]:
    """Any polynomial with a norm below the bound."""
    return variables(1 - bound, bound - 1)


# Keys


@CLAIMS.about("mldsa_nibbles_decode")
def _nibbles_decode(t: Trial) -> None:
    t.call(t.name, t.put(fields := variables(0, 15), 4), out := t.space())
    t.expect("out", t.read_kind("POLY", out), (t.c.POLY_CENTRE + t.c.ETA - x for x in fields))


@CLAIMS.about("mldsa_secret_encode")
def _secret_encode(t: Trial) -> None:
    t.call(t.name, t.put(fields := variables(0, 2 * t.c.ETA), 4), out := t.space())
    t.expect("out", t.read(out, t.c.S_BITS), fields)


@CLAIMS.about("mldsa_secrets_decode")
def _secrets_decode(t: Trial) -> None:
    t.machine.adder = Adder(WORD_BITS)
    fields = variables(0, (1 << t.c.S_BITS) - 1, (t.c.L + t.c.K) * N)
    t.call(t.name, t.put(fields, t.c.S_BITS), out := t.space())
    t.expect("out", t.read(out, t.c.SECRET_BITS, len(fields)), fields)
    t.expect_verdict([reaches(t.c.ETA - x, t.c.ETA + 1) for x in fields])


@CLAIMS.about("mldsa_power2round_encode")
def _power2round_encode(t: Trial) -> None:
    a, s2, t1, t0 = t.within_bounds("a"), below(t.c.ETA + 1), t.space(), t.space()
    t.call(t.name, t.put_kind("POLY", a), t.put((t.c.ETA - x for x in s2), 4), t1, t0)
    parts = [power2round(x + y) for x, y in zip(a, s2, strict=True)]
    t.expect("t1", t.read(t1, t.c.T1_BITS), (high for high, _ in parts))
    t.expect("t0", t.read(t0, D), ((1 << D - 1) - low for _, low in parts))


# Signing


@CLAIMS.about(
    "mldsa_expand_mask", "mldsa_hash_seed_and_counter", when=lambda on, pset: on.hash == "kmac"
)
def _expand_mask(t: Trial) -> None:
    """Algorithm 34, line 5, for any output of the hash."""
    c, fields = t.c, variables(0, 2 * t.c.GAMMA1 - 1)
    string = [field for x in fields for field in words.holding(x, c.Z_BITS)]
    t.machine.peripheral = Kmac(t, lambda message: string).execute
    t.call("mldsa_hash_seed_and_counter", t.space(), 0, **IDLE)
    t.call(t.name, x12=(encoded := t.space()), x13=(y := t.space()), x29=t.known(29), **IDLE)
    t.expect("y_encoded", t.read(encoded, c.Z_BITS), fields)
    t.expect("y", t.read_kind("POLY", y), (c.POLY_CENTRE + c.GAMMA1 - x for x in fields))


@CLAIMS.about("mldsa_mask_decode")
def _mask_decode(t: Trial) -> None:
    c, y = t.c, variables(1 - t.c.GAMMA1, t.c.GAMMA1)
    t.call(t.name, t.put((c.GAMMA1 - x for x in y), c.Z_BITS), out := t.space())
    t.expect("out", t.read_kind("POLY", out), (c.POLY_CENTRE + x for x in y))


def _expect_decomposed(t: Trial, row: int, w: Polynomial) -> None:
    t.call(t.name, row, out := t.space())
    parts = [decompose(x, t.c.GAMMA2) for x in w]
    t.expect("w1", t.read(out, t.c.W1_BITS), (w1 for w1, _ in parts))
    t.expect("row", t.read_kind("POLY", row), (split_lane(t.c, *pair) for pair in parts))


@CLAIMS.about("mldsa_decompose_encode")
def _decompose_encode(t: Trial) -> None:
    w = t.within_bounds("row")
    _expect_decomposed(t, t.put_kind("POLY", w), w)


def is_fused(on: Target, pset: ParameterSet) -> bool:
    """Whether the back end defines FUSED_KERNELS."""
    return Feature.VECTOR in on.features


def half_transformed(t: Trial) -> tuple[int, list[Term]]:
    """Any row after mldsa_intt_begin, and what the rest of the proved transform makes of it."""
    lanes = t.within_bounds("row")
    t.call("_mldsa_intt_end", copy := t.put(lanes))
    return t.put(lanes), t.read_kind("POLY", copy)


@CLAIMS.about("mldsa_intt_decompose", "_mldsa_intt_end", when=is_fused)
def _intt_decompose(t: Trial) -> None:
    _expect_decomposed(t, *half_transformed(t))


def _subtract_cs2(
    t: Trial, w1: Polynomial, w0: Callable[[int, Term], Term]
) -> tuple[int, Polynomial]:
    """Run it on a row whose w0 may depend on c * s2. Gives the row, and w - c * s2."""
    c, (product, cs2) = t.c, _product(t)
    low = [w0(i, cs2[i]) for i in range(N)]
    row = t.put_kind("POLY", [split_lane(c, w1[i], low[i]) for i in range(N)])
    t.call("mldsa_subtract_cs2", row, product)
    return row, [w1[i] * (2 * c.GAMMA2) + low[i] - cs2[i] for i in range(N)]


@CLAIMS.about("mldsa_subtract_cs2")
def _bound_on_r0(t: Trial) -> None:
    """Algorithm 7, lines 21 and 23. The claim on the hints covers the row that it leaves."""
    c, w0 = t.c, below(t.c.GAMMA2 + 1)
    _, r = _subtract_cs2(t, variables(0, c.W1_VALUES - 1), lambda i, _: w0[i])
    t.expect_verdict([reaches(decompose(x, c.GAMMA2)[1], c.GAMMA2 - c.BETA) for x in r])


@CLAIMS.about("mldsa_make_hint", "mldsa_subtract_cs2")
def _make_hint(t: Trial) -> None:
    """Lines 26 and 28, for any r0 that was accepted. HighBits(w - c * s2) is then w1."""
    c, largest = t.c, t.c.TAU << D - 1
    w1, r0 = variables(0, c.W1_VALUES - 1), below(c.GAMMA2 - c.BETA)
    row, r = _subtract_cs2(t, w1, lambda i, cs2: r0[i] + cs2)
    if largest >= c.GAMMA2:
        ct0 = below(largest + 1)
        t.call(t.name, row, t.put_kind("POLY", [x % Q for x in ct0]))
        t.expect_verdict([reaches(x, c.GAMMA2) for x in ct0])
    ct0 = below(min(largest + 1, c.GAMMA2))
    t.call(t.name, row, t.put_kind("POLY", [x % Q for x in ct0]))
    hints = map(words.number, words.split(t.machine.word(0), 1))
    changes = (decompose(r[i] + ct0[i], c.GAMMA2)[0] - w1[i] for i in range(N))
    t.expect("hints", hints, (reaches(change, 1) for change in changes))


@CLAIMS.about("mldsa_add_cs1")
def _add_cs1(t: Trial) -> None:
    """Lines 20 and 23: the encoding of any z that is accepted, and the verdict for any y."""
    c, (product, cs1) = t.c, _product(t)
    z, y = below(c.GAMMA1 - c.BETA), variables(1 - c.GAMMA1, c.GAMMA1)
    encoded = t.put((c.GAMMA1 - (z[i] - cs1[i]) for i in range(N)), c.Z_BITS)
    t.call(t.name, encoded, product)
    t.expect("z", t.read(encoded, c.Z_BITS), (c.GAMMA1 - x for x in z))
    t.machine.adder = SpillingAdder()
    t.call(t.name, t.put((c.GAMMA1 - x for x in y), c.Z_BITS), product)
    t.expect_verdict([reaches(y[i] + cs1[i], c.GAMMA1 - c.BETA) for i in range(N)])


@CLAIMS.about("mldsa_shift_response", when=lambda on, pset: pset.number == 65)
def _shift_response(t: Trial) -> None:
    """In place, and one word down."""
    for distance in (0, WORD_BITS // 8):
        previous, *halves = variables(0, (1 << 128) - 1, 1 + 2 * t.c.RESPONSE_WORDS)
        source = t.write(t.space() + distance, halves, 128)
        t.call(
            t.name, source, source - distance, w0=previous * (1 << 128) + variable(0, 2**128 - 1)
        )
        t.expect("the copy", t.read(source - distance, 128, len(halves)), [previous, *halves[:-1]])


# Verification


@CLAIMS.about("mldsa_z_decode")
def _z_decode(t: Trial) -> None:
    c, z = t.c, variables(1 - t.c.GAMMA1, t.c.GAMMA1)
    t.call(t.name, t.put((c.GAMMA1 - x for x in z), c.Z_BITS), out := t.space())
    t.expect("out", t.read_kind("POLY", out), (c.POLY_CENTRE + x for x in z))
    t.expect_verdict([reaches(x, c.GAMMA1 - c.BETA) for x in z])


@CLAIMS.about("mldsa_use_hint_encode")
def _use_hint_encode(t: Trial) -> None:
    w, h = t.within_bounds("row"), variables(0, 1)
    t.call(t.name, t.put_kind("POLY", w), t.put(h, 1), out := t.space())
    t.expect("w1", t.read(out, t.c.W1_BITS), (use_hint(h[i], w[i], t.c.GAMMA2) for i in range(N)))
