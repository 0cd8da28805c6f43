# SPDX-License-Identifier: Apache-2.0
"""What ML-KEM's inner products and the public arithmetic must compute. Internal."""

from collections.abc import Sequence
from functools import partial

from otbn_pqc.check.exact.adders import RepayingAdder
from otbn_pqc.check.exact.mlkem import Q
from otbn_pqc.check.exact.polynomials import Arithmetic, any_polynomial, put
from otbn_pqc.check.exact.terms import ZERO, Term, bitwise
from otbn_pqc.check.exact.trial import Claims, N, Polynomial, Trial, variables

CLAIMS = {"mlkem": Claims(), "mldsa": Claims()}


def multiply_ntts(f: Polynomial, g: Polynomial) -> list[Term]:
    """FIPS 203, Algorithms 11 and 12"""
    h = []
    for i in range(N // 2):
        (a0, a1), (b0, b1) = f[2 * i : 2 * i + 2], g[2 * i : 2 * i + 2]
        gamma = pow(17, 2 * int(f"{i:07b}"[::-1], 2) + 1, Q)
        h += [a0 * b0 + a1 * b1 * gamma, a0 * b1 + a1 * b0]
    return h


def _inner_product(t: Trial, x10: int, left: Sequence[Polynomial]) -> None:
    arithmetic, vector, out = Arithmetic(t), t.space(), t.space()
    shape, right = t.parameter("vector").shape, []
    for j in range(t.c.K):
        lanes, coefficients = any_polynomial(t, shape)
        put(t, shape, lanes, vector + j * t.c.NTT_BYTES)
        right.append(coefficients)
    t.call(t.name, x10, vector, out)
    wanted = [sum(each, ZERO) for each in zip(*map(multiply_ntts, left, right), strict=True)]
    arithmetic.expect("out", t.parameter("out").shape, out, wanted)


def _rows(values: Polynomial) -> list[Polynomial]:
    return [values[at : at + N] for at in range(0, len(values), N)]


@CLAIMS["mlkem"].about("mlkem_key_product")
def _key_product(t: Trial) -> None:
    fields = variables(0, 4095, t.c.K * N)
    _inner_product(t, t.put(fields, 12), _rows(fields))


@CLAIMS["mlkem"].about("_mlkem_multiply_entries")
def _multiply_entries(t: Trial) -> None:
    """A coefficient of an `entry` is low in its own slot, or high in the one before."""
    lows, highs = (variables(0, 4095, t.c.K * N) for _ in range(2))
    entries = t.put(low + high * 4096 for low, high in zip(lows, highs, strict=True))
    left = [
        list(map(partial(bitwise, "or"), [ZERO, *high], low))
        for low, high in zip(_rows(lows), _rows(highs), strict=True)
    ]
    _inner_product(t, entries, left)


@CLAIMS["mlkem"].about("_mlkem_row_product")
def _row_product(t: Trial) -> None:
    """The sampler leaves a coefficient in the low half of a lane, and anything above."""
    row, junk = variables(0, 4095, t.c.K * N), variables(0, 0xFFFF, t.c.K * N)
    halves = (half for pair in zip(row, junk, strict=True) for half in pair)
    t.write(t.image.symbols["_mlkem_row"].address, halves, 16)
    _inner_product(t, t.space(), _rows(row))


# The public kernels


def _poly_multiply(t: Trial) -> None:
    """For ML-DSA, Algorithm 45 of FIPS 204."""
    arithmetic, a, b = Arithmetic(t), t.within_bounds("a"), t.within_bounds("b")
    t.call(t.name, out := t.space(), t.put(a), t.put(b))
    wanted = multiply_ntts(a, b) if t.c.Q == Q else [x * y for x, y in zip(a, b, strict=True)]
    arithmetic.expect("out", t.parameter("out").shape, out, wanted)


def _poly_sum(t: Trial, sign: int) -> None:
    t.machine.adder = RepayingAdder()
    a, b = t.within_bounds("a"), t.within_bounds("b")
    t.call(t.name, out := t.space(), t.put(a), t.put(b))
    t.expect("out", t.read(out), ((x + y * sign) % t.c.Q for x, y in zip(a, b, strict=True)))


def _poly_transform(t: Trial, name: str) -> None:
    """Around the back end's own, which is proved. That is linear, so a scale may pass it."""
    arithmetic, a = Arithmetic(t), t.within_bounds("a")
    scale = t.c.PRODUCT_SCALE if name == "mlkem_intt" else 1
    result = arithmetic.transform(name, [x * pow(scale, -1, Q) for x in a])
    t.call(t.name, address := t.put(a))
    arithmetic.expect("a", t.parameter("a").shape, address, [x * scale for x in result])


for _scheme, _claims in CLAIMS.items():
    _claims.about(f"{_scheme}_poly_multiply", f"{_scheme}_pointwise")(_poly_multiply)
    for _name, _sign in ("add", 1), ("subtract", -1):
        _claims.about(f"{_scheme}_poly_{_name}")(partial(_poly_sum, sign=_sign))
    for _name in ("ntt", "intt"):
        _own = f"{_scheme}_{_name}"
        _claims.about(f"{_scheme}_poly_{_name}", _own)(partial(_poly_transform, name=_own))
