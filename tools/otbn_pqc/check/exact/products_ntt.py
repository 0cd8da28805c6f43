# SPDX-License-Identifier: Apache-2.0
"""What c * t0 and c * t1 must compute where they go through the proved transforms. Internal."""

from otbn_pqc.check.exact.mldsa import D, Q
from otbn_pqc.check.exact.polynomials import Arithmetic
from otbn_pqc.check.exact.products import challenge, goes_through_ntt
from otbn_pqc.check.exact.trial import Claims, N, Polynomial, Trial, variables

CLAIMS = Claims()
_TRANSFORMS = "mldsa_ntt", "mldsa_intt"


def _prepare(t: Trial, name: str) -> Polynomial:
    """NTT(c)"""
    nibbles, c = challenge(t)
    c_hat = Arithmetic(t).transform("mldsa_ntt", c)
    t.call(name, nibbles, t.space())
    return c_hat


@CLAIMS.about("mldsa_multiply_t0", "mldsa_t0_factor", *_TRANSFORMS, when=goes_through_ntt)
def _multiply_t0(t: Trial) -> None:
    """Algorithm 7, line 25"""
    c_hat, fields = _prepare(t, "mldsa_t0_factor"), variables(0, (1 << D) - 1)
    t0_hat = Arithmetic(t).transform("mldsa_ntt", [(1 << D - 1) - x for x in fields])
    ct0 = Arithmetic(t).transform("mldsa_intt", [t0_hat[i] * c_hat[i] for i in range(N)])
    t.call(t.name, t.put(fields, D), t.space(), out := t.space(), t.space())
    t.expect("out", t.read_kind("POLY", out), (x % Q for x in ct0))


@CLAIMS.about("mldsa_subtract_ct1", "mldsa_t1_factor", *_TRANSFORMS, when=goes_through_ntt)
def _subtract_ct1(t: Trial) -> None:
    """Algorithm 8, line 9"""
    c_hat, t1, w_hat = _prepare(t, "mldsa_t1_factor"), variables(0, 1023), t.within_bounds("row")
    minus_t1_hat = Arithmetic(t).transform("mldsa_ntt", [0 - x for x in t1])
    r_hat = [w_hat[i] + minus_t1_hat[i] * c_hat[i] * (1 << D) for i in range(N)]
    r, row = Arithmetic(t).transform("mldsa_intt", r_hat), t.put_kind("ACCUM", w_hat)
    t.call(t.name, row, t.put(t1, t.c.T1_BITS), t.space(), t.space())
    t.expect("row", t.read_kind("POLY", row), (x % Q for x in r))
