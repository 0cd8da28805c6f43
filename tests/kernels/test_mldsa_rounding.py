# SPDX-License-Identifier: Apache-2.0
"""Decoding, rounding and the bounds of signing, in every ML-DSA back end, against FIPS 204.

ML-DSA-65 and -87 share gamma1 and gamma2, so the exhaustive tests take only one of them.
"""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.kernels import mldsa_model as fips
from tests.kernels.mldsa_layout import Layout, nibbles, product
from tests.kernels.mldsa_model import D, N, Q, every_value

#: Places for one special coefficient: every word and lane of either layout, and both ends.
PLACES = sorted({0, N - 1, *range(0, N, 3)})


def samples(kernel, low, high):
    for values in kernel.samples(N, low, high):
        kernel.free()
        yield np.array(values)


def call_on_each(kernel, routine, inputs, sizes):
    """Call a routine for each polynomial of a batch, and return the bytes of all its arguments.

    The first arguments are filled from `inputs`; `sizes` has the bytes of one call's.
    """
    kernel.free()
    machine, addresses = kernel.machine, [int(kernel.alloc(size)) for size in sizes]
    results = [bytearray() for _ in sizes]
    for index in range(len(inputs[0]) // sizes[0]):
        for address, size, data in zip(addresses, sizes, inputs, strict=False):
            machine.write(address, data[index * size : (index + 1) * size])
        kernel.call(routine, *addresses)
        for address, size, result in zip(addresses, sizes, results, strict=True):
            result += machine.read(address, size)
    return results


def check_decoder(kernel, routine, bits, greatest, coefficients):
    """`coefficients` gives the polynomial that fields up to `greatest` stand for."""
    kinds = Layout(kernel)
    for fields in [*samples(kernel, 0, greatest), *every_value(0, greatest)]:
        sizes = [32 * bits, kernel.c.POLY_BYTES]
        _, out = call_on_each(kernel, routine, [fips.encode(fields, bits)], sizes)
        found = kinds.decoded.coefficients(kinds.decoded.in_standard_order(out))
        assert_array_equal(found, coefficients(fields) % Q)


@pytest.mark.kernel("mldsa", "mldsa_nibbles_decode")
def test_poly_from_nibbles(kernel):
    check_decoder(kernel, "mldsa_nibbles_decode", 4, 2 * kernel.c.ETA, lambda x: kernel.c.ETA - x)


@pytest.mark.kernel("mldsa", "mldsa_z_decode", sets=[44, 65])
def test_z_decode(kernel):
    c = kernel.c
    check_decoder(kernel, "mldsa_z_decode", c.Z_BITS, 2 * c.GAMMA1 - 1, lambda x: c.GAMMA1 - x)


def around_bound(kernel, bound, *beyond):
    """Give polynomials with a norm below `bound`, then with one coefficient at or beyond it."""
    for f in samples(kernel, 1 - bound, bound - 1):
        yield f
    for value in (bound, -bound, *beyond):
        for place in PLACES:
            kernel.free()
            yield np.where(np.arange(N) == place, value, f)


@pytest.mark.kernel("mldsa", "mldsa_z_decode")
def test_z_decode_bound(kernel):
    c = kernel.c
    for z in around_bound(kernel, c.GAMMA1 - c.BETA, c.GAMMA1, 1 - c.GAMMA1):
        encoded = kernel.put(fips.encode(c.GAMMA1 - z, c.Z_BITS))
        kernel.call("mldsa_z_decode", encoded, kernel.alloc(c.POLY_BYTES))
        assert kernel.x[10] == (abs(z).max() >= c.GAMMA1 - c.BETA)


@pytest.mark.kernel("mldsa", "mldsa_expand_mask", link=["mldsa_hash_seed_and_counter"])
def test_expand_mask(kernel):
    c, kinds = kernel.c, Layout(kernel)
    for counter in (0, 255, 256, 0xFFFF):
        seed, encoded, y = kernel.rng.randbytes(64), kernel.alloc(c.Z_BYTES), kinds.decoded.alloc()
        kernel.call("mldsa_hash_seed_and_counter", kernel.put(seed), counter)
        kernel.call("mldsa_expand_mask", 0, 0, encoded, y)
        assert encoded.read() == fips.shake256(seed, counter, c.Z_BYTES)
        assert fips.encode((c.GAMMA1 - kinds.decoded.read(y)) % Q, c.Z_BITS) == encoded.read()


@pytest.mark.kernel("mldsa", "mldsa_mask_decode")
def test_mask_decode(kernel):
    c, kinds = kernel.c, Layout(kernel)
    for encoded in (bytes(c.Z_BYTES), b"\xff" * c.Z_BYTES, kernel.rng.randbytes(c.Z_BYTES)):
        y = kinds.decoded.alloc()
        kernel.call("mldsa_mask_decode", kernel.put(encoded), y)
        assert fips.encode((c.GAMMA1 - kinds.decoded.read(y)) % Q, c.Z_BITS) == encoded


def check_power2round(kernel, t):
    c, generator = kernel.c, np.random.default_rng(kernel.rng.getrandbits(32))
    s2 = generator.integers(-c.ETA, c.ETA + 1, len(t))
    inputs = [Layout(kernel).reduced.in_lane_order((t - s2) % Q), nibbles(c, s2)]
    sizes = [c.POLY_BYTES, c.NIBBLES_BYTES, c.T1_BYTES, c.T0_BYTES]
    *_, high, low = call_on_each(kernel, "mldsa_power2round_encode", inputs, sizes)
    t1, t0 = fips.power2round(t)
    assert high == fips.encode(t1, 10)
    assert low == fips.encode(2 ** (D - 1) - t0, D)


@pytest.mark.kernel("mldsa", "mldsa_power2round_encode")
def test_power2round_where_the_sum_wraps(kernel):
    for t in samples(kernel, -2 * kernel.c.ETA, 2 * kernel.c.ETA):
        check_power2round(kernel, t % Q)


@pytest.mark.kernel("mldsa", "mldsa_power2round_encode", sets=[65])
def test_power2round_on_every_value(kernel):
    for t in every_value(0, Q - 1):
        check_power2round(kernel, t)


def check_decompose(kernel, w):
    c, kinds = kernel.c, Layout(kernel)
    inputs, sizes = [kinds.reduced.in_lane_order(w)], [c.POLY_BYTES, c.W1_BYTES]
    split, high = call_on_each(kernel, "mldsa_decompose_encode", inputs, sizes)
    w1, w0 = fips.decompose(w, c.GAMMA2)
    assert high == fips.encode(w1, c.W1_BITS)
    assert np.array_equal(kinds.low_bits(split), w0)


@pytest.mark.kernel("mldsa", "mldsa_decompose_encode", sets=[44, 65])
def test_decompose_on_every_value(kernel):
    for w in every_value(0, Q - 1):
        check_decompose(kernel, w)


@pytest.mark.kernel("mldsa", "mldsa_decompose_encode")
def test_decompose_at_each_step_in_every_place(kernel):
    steps = np.arange(kernel.c.GAMMA2, Q, 2 * kernel.c.GAMMA2)
    check_decompose(kernel, np.repeat([steps, steps + 1], N))


@pytest.mark.kernel("mldsa", "mldsa_use_hint_encode", sets=[44, 65])
def test_use_hint_on_every_value(kernel):
    c, kinds = kernel.c, Layout(kernel)
    generator, modulus = np.random.default_rng(kernel.rng.getrandbits(32)), kernel.machine.mod
    for w in every_value(0, Q - 1):
        lanes, h = kinds.reduced.in_lane_order(w), generator.integers(0, 2, len(w))
        sizes = [c.POLY_BYTES, c.HINTS_BYTES, c.W1_BYTES]
        for hints in (h, 1 - h):
            *_, out = call_on_each(
                kernel, "mldsa_use_hint_encode", [lanes, fips.encode(hints, 1)], sizes
            )
            assert out == fips.encode(fips.use_hint(hints, w, c.GAMMA2), c.W1_BITS)
    assert kernel.machine.mod == modulus


def products(kernel):
    """A polynomial like c * s, mostly at its bounds."""
    beta = kernel.c.BETA
    return np.array(kernel.rng.choices((-beta, beta, kernel.rng.randint(-beta, beta)), k=N))


def with_high_bits(kernel, low):
    """Add high bits to a polynomial: the least, the greatest and others."""
    values = kernel.c.W1_VALUES
    high = kernel.rng.choices((0, 1, values - 1, kernel.rng.randrange(values)), k=N)
    return (np.array(high) * 2 * kernel.c.GAMMA2 + low) % Q


def subtract_cs2(kernel, r, cs2):
    """Run the kernels on w = r + cs2, and return the split."""
    row = Layout(kernel).put_reduced(r + cs2)
    kernel.call("mldsa_decompose_encode", row, kernel.alloc(kernel.c.W1_BYTES))
    kernel.call("mldsa_subtract_cs2", row, kernel.put(product(kernel.c, cs2)))
    return row


@pytest.mark.kernel("mldsa", "mldsa_subtract_cs2", link=["mldsa_decompose_encode"])
def test_subtract_cs2(kernel):
    c = kernel.c
    for low in around_bound(kernel, c.GAMMA2 - c.BETA, c.GAMMA2, -c.GAMMA2, 1 - c.GAMMA2):
        r = with_high_bits(kernel, low)
        subtract_cs2(kernel, r, products(kernel))
        assert kernel.x[10] == (abs(fips.decompose(r, c.GAMMA2)[1]).max() >= c.GAMMA2 - c.BETA)


@pytest.mark.kernel("mldsa", "mldsa_add_cs1")
def test_add_cs1(kernel):
    c = kernel.c
    for z in around_bound(kernel, c.GAMMA1 - c.BETA, c.GAMMA1 + c.BETA, 1 - c.GAMMA1 - c.BETA):
        y = np.clip(z - products(kernel), 1 - c.GAMMA1, c.GAMMA1)
        encoded = kernel.put(fips.encode(c.GAMMA1 - y, c.Z_BITS))
        kernel.call("mldsa_add_cs1", encoded, kernel.put(product(c, z - y)))
        too_large = abs(z).max() >= c.GAMMA1 - c.BETA
        assert kernel.x[10] == too_large
        assert too_large or encoded.read() == fips.encode(c.GAMMA1 - z, c.Z_BITS)


def check_hints(kernel, r, ct0):
    """`r` is w - c * s2."""
    row = subtract_cs2(kernel, r, products(kernel))
    assert kernel.x[10] == 0
    kernel.call("mldsa_make_hint", row, Layout(kernel).put_reduced(ct0))
    too_large = abs(ct0).max() >= kernel.c.GAMMA2
    if kernel.c.CT0_CAN_FAIL:
        assert kernel.x[10] == too_large
    expected = fips.encode(fips.make_hint(-ct0, r + ct0, kernel.c.GAMMA2), 1)
    assert too_large or kernel.w[0].to_bytes(32, "little") == expected


HINT_STEPS = ["mldsa_decompose_encode", "mldsa_subtract_cs2"]


@pytest.mark.kernel("mldsa", "mldsa_make_hint", link=HINT_STEPS)
def test_make_hint(kernel):
    c = kernel.c
    r0_limit, ct0_limit = c.GAMMA2 - c.BETA - 1, min(c.GAMMA2 - 1, c.TAU << D - 1)
    for r0 in samples(kernel, -r0_limit, r0_limit):
        targets = [np.full(N, sign * c.GAMMA2 + miss) for sign in (-1, 1) for miss in (-1, 0, 1)]
        for ct0 in [*(target - r0 for target in targets), *samples(kernel, -ct0_limit, ct0_limit)]:
            kernel.free()
            check_hints(kernel, with_high_bits(kernel, r0), np.clip(ct0, -ct0_limit, ct0_limit))


@pytest.mark.kernel("mldsa", "mldsa_make_hint", sets=[44], link=HINT_STEPS)
def test_make_hint_bound(kernel):
    largest = kernel.c.TAU << D - 1
    for ct0 in around_bound(kernel, kernel.c.GAMMA2, largest, -largest):
        check_hints(kernel, with_high_bits(kernel, 0), ct0)
