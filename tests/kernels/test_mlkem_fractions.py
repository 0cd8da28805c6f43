"""The worst noise in the scalar ML-KEM back end's fractions: computed, then reached.

crypto/mlkem/base/fraction.inc defines the terms. Noise is in units of 2^-32.
"""

from fractions import Fraction

import pytest

from tests.kernels import mlkem_model as fips
from tests.kernels.mlkem_layout import Layout
from tests.kernels.mlkem_model import N, Q

ONE = 1 << 32
BASE = {"backends": ["base"], "link": ["round_fractions"], "sources": ["mlkem_fraction_probe.s"]}


def noise_range(largest, factor):
    """The least and the most noise of integers up to `largest` times the fraction of `factor`."""
    exact = Fraction(factor % Q * ONE, Q)
    return largest * (int(exact) - exact), largest * int(exact) >> 32


def worst_noise(lanes):
    return max(abs(Fraction((lane * Q + ONE // 2) % ONE - ONE // 2, Q)) for lane in lanes)


@pytest.mark.kernel("mlkem", sets=[768], **BASE)
def test_rounding_is_exact_at_both_ends_of_the_tolerance(kernel):
    # The rounding is monotonic, so the ends stand for all between. Carries take one unit.
    reach = kernel.c.FRACTION_TOLERANCE - 2
    for start in range(0, Q, 4):
        cases = [(x % Q, noise) for x in range(start, start + 4) for noise in (-reach, reach)]
        lanes = [(x * ONE // Q + noise) % ONE for x, noise in cases]
        kernel.call("round_fractions", w0=sum(lane << 32 * i for i, lane in enumerate(lanes)))
        assert [kernel.w[0] >> 32 * i & ONE - 1 for i in range(8)] == [x for x, _ in cases]


@pytest.mark.kernel("mlkem", "mlkem_ntt", **BASE)
def test_ntt_noise(kernel):
    # Each layer adds one product and one carry to the noise of the first conversion.
    largest = kernel.c.POLY_BOUND - 1
    product = max(abs(end) for zeta in range(Q) for end in noise_range(largest, zeta))
    assert 8 * (product + 1) < kernel.c.FRACTION_TOLERANCE - 2
    buffer = kernel.put_lanes([largest] * N)
    kernel.call("mlkem_ntt", buffer)
    assert buffer.lanes() == fips.ntt([largest % Q] * N)


@pytest.mark.kernel("mlkem", "mlkem_intt", **BASE)
def test_inverse_ntt_noise(kernel):
    # The first pair of outputs sums 128 scaled inputs. Any other sums at most 64 products.
    low, high = noise_range(Q - 1, pow(128, -1, Q))
    bound = 128 * (max(-low, high) + 1)
    assert bound >= 64 * (Q + 1)
    error, message = kernel.c.POLY_BOUND, Q
    assert bound + error + message < kernel.c.SUM_NOISE

    # Lanes take the carry of the lane below, so the worst case alternates.
    reached = 0
    for pair in ([Q - 1, 0], [0, Q - 1], [Q - 1, Q - 1]):
        buffer = kernel.put_lanes([x * ONE // Q for x in pair] * (N // 2))
        kernel.call("mlkem_intt", buffer)
        assert fips.ntt(Layout(kernel).inverse.read(buffer)) == pair * (N // 2)
        reached = max(reached, worst_noise(buffer.lanes()))
    assert 0.99 * bound < reached <= bound


@pytest.mark.kernel("mlkem", "mlkem_key_product", **BASE)
def test_product_noise(kernel):
    k = kernel.c.K
    largest = 2 * k * 4095 * (Q - 1)
    assert largest < 1 << 27
    halves = noise_range(0xFFFF, 1), noise_range(largest >> 16, 1 << 16)
    bound = max(-sum(low for low, _ in halves), sum(high for _, high in halves)) + 4
    assert bound < kernel.c.PRODUCT_NOISE

    # The low half decides, so search for the largest one.
    a, b = max(
        ((a, b) for a in range(4064, 4096) for b in range(Q - 32, Q)),
        key=lambda pair: 2 * k * pair[0] * pair[1] & 0xFFFF,
    )
    out = kernel.alloc(kernel.c.POLY_BYTES)
    key = kernel.put(fips.encode([a] * (k * N), 12))
    kernel.call("mlkem_key_product", key, kernel.put_lanes([b] * (k * N)), out)
    assert Layout(kernel).product.read(out) == fips.inner_product([[a] * N] * k, [[b] * N] * k)
    assert 0.9 * bound < worst_noise(out.lanes()) <= bound
