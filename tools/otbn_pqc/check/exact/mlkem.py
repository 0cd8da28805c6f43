# SPDX-License-Identifier: Apache-2.0
"""What ML-KEM's compression and encodings must compute, as FIPS 203 writes it. Internal."""

from functools import partial

from otbn_pqc.catalog import ParameterSet, Target
from otbn_pqc.check.exact import words
from otbn_pqc.check.exact.adders import RepayingAdder, SpillingAdder
from otbn_pqc.check.exact.polynomials import Arithmetic, any_polynomial, put
from otbn_pqc.check.exact.terms import Term
from otbn_pqc.check.exact.trial import Claims, N, Trial, variables
from otbn_pqc.check.noise import declared_noise

Q = 3329
CLAIMS = Claims()


def compress(x: Term, d: int) -> Term:
    """Equation 4.7"""
    return (x % Q * (2 << d) + Q) // (2 * Q) % (1 << d)


def decompress(y: Term, d: int) -> Term:
    """Equation 4.8"""
    return (y * Q + (1 << d - 1)) // (1 << d)


def _fields(t: Trial, d: int) -> tuple[int, list[Term]]:
    """Any string of d-bit fields."""
    fields = variables(0, (1 << d) - 1)
    return t.put(fields, d), fields


def _polynomial(t: Trial, name: str) -> tuple[int, list[Term]]:
    """Any polynomial that the header allows: its address, and its coefficients modulo Q."""
    shape = t.parameter(name).shape
    if declared_noise(shape):
        t.machine.adder = SpillingAdder()
    lanes, coefficients = any_polynomial(t, shape)
    return put(t, shape, lanes, t.space()), coefficients


def _noise(t: Trial, eta: int) -> tuple[int, list[Term]]:
    """Any bytes, and SamplePolyCBD of them (Algorithm 8)."""
    bits = variables(0, 1, 2 * eta * N)
    ones = [sum(bits[at + 1 : at + eta], bits[at]) for at in range(0, len(bits), eta)]
    return t.put(bits, 1), [x - y for x, y in zip(ones[::2], ones[1::2], strict=True)]


def _is_fused(on: Target, pset: ParameterSet) -> bool:
    return on.kernels[0] == "vec"


@CLAIMS.about("mlkem_noise_ntt", "mlkem_ntt", when=lambda *case: not _is_fused(*case))
def _noise_ntt(t: Trial) -> None:
    arithmetic, (seed, e) = Arithmetic(t), _noise(t, t.c.ETA1)
    t.machine.adder = RepayingAdder()  # fields of three bits lie across lanes
    e_hat = arithmetic.transform("mlkem_ntt", e)
    t.call(t.name, seed, out := t.space())
    arithmetic.expect("out", t.parameter("out").shape, out, e_hat)


@CLAIMS.about("mlkem_noise_ntt", "_mlkem_small_ntt", "_mlkem_transform_small", when=_is_fused)
def _fused_noise_ntt(t: Trial) -> None:
    """The transform gets the same w1 to w16 as from _mlkem_small_ntt, which `intervals` proves."""
    (seed, e), e_hat, given = _noise(t, t.c.ETA1), t.within_bounds("out"), []

    def transform(out: int) -> None:
        lanes = (lane for n in range(1, 17) for lane in words.split(t.machine.word(n), 32))
        given.append(list(map(words.number, lanes)))
        t.put_kind("NTT", e_hat, out)

    t.stand_in("_mlkem_transform_small", transform)
    t.call("_mlkem_small_ntt", t.put_kind("POLY", e))
    t.call(t.name, seed, out := t.space())
    t.expect("out", t.read_kind("NTT", out), e_hat)
    t.expect("the transform's input", given[-1], given[0])


def _encode(t: Trial) -> None:
    (address, f), out = _polynomial(t, "f"), t.space()
    t.call(t.name, address, out, x27=0)  # with no words to pump
    t.expect("out", t.read(out, 12), (x % Q for x in f))


CLAIMS.about("mlkem_encode")(_encode)
CLAIMS.about("mlkem_pumping_encode")(_encode)


@CLAIMS.about("mlkem_encode_sum")
def _encode_sum(t: Trial) -> None:
    (first, f), (second, g), out = _polynomial(t, "f"), _polynomial(t, "g"), t.space()
    t.call(t.name, first, out, second)
    t.expect("out", t.read(out, 12), ((x + y) % Q for x, y in zip(f, g, strict=True)))


@CLAIMS.about("mlkem_decompress_u")
def _decompress_u(t: Trial) -> None:
    (encoded, fields), u = _fields(t, t.c.DU), t.space()
    t.call(t.name, encoded, u)
    wanted = [decompress(y, t.c.DU) for y in fields]
    t.expect_residues("u", "POLY", u, wanted, t.bounds("u"))


@CLAIMS.about("mlkem_finish_u")
def _finish_u(t: Trial) -> None:
    (address, u), (seed, e), out = _polynomial(t, "u"), _noise(t, t.c.ETA2), t.space()
    t.call(t.name, address, out, x13=seed)
    t.expect("out", t.read(out, t.c.DU), (compress(u[i] + e[i], t.c.DU) for i in range(N)))


@CLAIMS.about("mlkem_finish_v")
def _finish_v(t: Trial) -> None:
    (address, v), (seed, e), out = _polynomial(t, "v"), _noise(t, t.c.ETA2), t.space()
    message, m = _fields(t, 1)
    t.call(t.name, address, out, message, seed)
    wanted = (compress(v[i] + e[i] + decompress(m[i], 1), t.c.DV) for i in range(N))
    t.expect("out", t.read(out, t.c.DV), wanted)


@CLAIMS.about("mlkem_recover_message")
def _recover_message(t: Trial) -> None:
    (address, product), (encoded, v) = _polynomial(t, "product"), _fields(t, t.c.DV)
    t.call(t.name, address, message := t.space(), encoded)
    wanted = (compress(decompress(v[i], t.c.DV) - product[i], 1) for i in range(N))
    t.expect("message", t.read(message, 1), wanted)


# The public kernels


def _poly_compress(t: Trial, d: int) -> None:
    t.machine.adder = SpillingAdder()
    t.call(t.name, out := t.space(), t.put(a := t.within_bounds("a")))
    t.expect("out", t.read(out), (compress(x, d) for x in a))


def _poly_decompress(t: Trial, d: int) -> None:
    t.call(t.name, out := t.space(), t.put(a := t.within_bounds("a")))
    t.expect("out", t.read(out), (decompress(y, d) for y in a))


def _poly_encode(t: Trial, d: int) -> None:
    t.call(t.name, out := t.space(), t.put(a := t.within_bounds("a")))
    t.expect("out", t.read(out, d), a)


def _poly_decode(t: Trial, d: int) -> None:
    encoded, fields = _fields(t, d)
    t.call(t.name, out := t.space(), encoded)
    t.expect("out", t.read(out), (y % Q for y in fields))


def _poly_sample_cbd(t: Trial, eta: int) -> None:
    t.machine.adder = RepayingAdder()  # fields of three bits lie across lanes
    seed, e = _noise(t, eta)
    t.call(t.name, out := t.space(), seed)
    t.expect("out", t.read(out), (x % Q for x in e))


for _eta in (2, 3):
    CLAIMS.about(f"mlkem_poly_sample_cbd_{_eta}")(partial(_poly_sample_cbd, eta=_eta))
for _prove in (_poly_compress, _poly_decompress, _poly_encode, _poly_decode):
    for _d in range(1, 12 + (_prove in (_poly_encode, _poly_decode))):
        CLAIMS.about(f"mlkem{_prove.__name__}_{_d}")(partial(_prove, d=_d))
