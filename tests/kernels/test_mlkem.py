# SPDX-License-Identifier: Apache-2.0
"""The ML-KEM kernels of every back end against FIPS 203."""

import hashlib
from contextlib import contextmanager

import pytest

from tests.kernels import mlkem_model as fips
from tests.kernels.mlkem_inputs import candidate_streams, every_value
from tests.kernels.mlkem_layout import Layout
from tests.kernels.mlkem_model import N, Q


@pytest.fixture
def kinds(kernel):
    return Layout(kernel)


def fields(kernel, bits):
    """Give polynomials of `bits`-bit values: extreme ones, then all values."""
    for values in kernel.samples(N, 0, (1 << bits) - 1, random=0):
        kernel.free()
        yield values
    yield from every_value(kernel, 1 << bits)


@pytest.mark.kernel("mlkem", "mlkem_ntt", "mlkem_init")
def test_ntt(kernel, kinds):
    for buffer, f in kinds.poly.samples():
        kernel.call("mlkem_ntt", buffer)
        assert kinds.ntt.read(buffer) == fips.ntt(f)


@pytest.mark.kernel("mlkem", "mlkem_intt")
def test_intt(kernel, kinds):
    for buffer, f in kinds.product.samples():
        kernel.call("mlkem_intt", buffer)
        assert fips.ntt(kinds.inverse.read(buffer)) == f


@pytest.mark.kernel("mlkem", "mlkem_fast_intt")
def test_fast_intt(kernel, kinds):
    for buffer, f in kinds.product.samples():
        kernel.call("mlkem_fast_intt", buffer)
        assert fips.ntt(kinds.inverse.read(buffer)) == f


@contextmanager
def pumping(kernel, pumps):
    """The kernel called within must absorb the start of a message, a block for each pump."""
    data = kernel.rng.randbytes(1024)
    message, digest = kernel.put(data), kernel.alloc(32)
    kernel.call("begin_SHA3_256", x26=message, x27=32)
    yield
    assert 32 - kernel.x[27] == (-(-136 * pumps // 32) if kernel.target.endswith("kmac") else 0)
    kernel.call("hash_drain")
    kernel.call("hash_absorb_last", message, 0)
    kernel.call("hash_digest", digest, 1)
    assert digest.read() == hashlib.sha3_256(data).digest()


PUMPING = {
    "sources": ["hash_probe.s"],
    "link": ["begin_SHA3_256", "hash_drain", "hash_absorb_last", "hash_digest"],
}


@pytest.mark.kernel("mlkem", "mlkem_pumping_ntt", **PUMPING)
def test_pumping_ntt(kernel, kinds):
    for buffer, f in kinds.poly.samples():
        with pumping(kernel, 6):
            kernel.call("mlkem_pumping_ntt", buffer)
        assert kinds.ntt.read(buffer) == fips.ntt(f)


@pytest.mark.kernel("mlkem", "mlkem_pumping_encode", **PUMPING)
def test_pumping_encode(kernel, kinds):
    for buffer, f in kinds.ntt.samples():
        out = kernel.alloc(kernel.c.ENCODED_BYTES)
        with pumping(kernel, 1 if kernel.target.startswith("base") else 2):
            kernel.call("mlkem_pumping_encode", buffer, out)
        assert out.read() == fips.encode(f, 12)


def extreme_noise(eta):
    """Fields whose coefficients are -eta or eta: all the same, or with the signs of one row of the
    NTT's first four layers, which takes that row furthest from zero."""
    lowest, highest = (1 << eta) - 1 << eta, (1 << eta) - 1
    rows = [[498 * pow(17, 8 * m * (i // 16), Q) % Q for i in range(N)] for m in (1, 11, 21, 31)]
    for row in [[0] * N, *rows]:
        yield [lowest if factor > Q // 2 else highest for factor in row]
        yield [highest if factor > Q // 2 else lowest for factor in row]


@pytest.mark.kernel("mlkem", "mlkem_noise_ntt")
def test_noise_ntt(kernel, kinds):
    eta = kernel.c.ETA1
    for values in [*extreme_noise(eta), *fields(kernel, 2 * eta)]:
        kernel.free()
        data, out = fips.encode(values, 2 * eta), kinds.ntt.alloc()
        kernel.call("mlkem_noise_ntt", kernel.put(data), out)
        assert kinds.ntt.read(out) == fips.ntt(fips.cbd(data, eta))


@pytest.mark.kernel("mlkem", "mlkem_key_product")
def test_key_product_takes_any_twelve_bits(kernel, kinds):
    k = kernel.c.K
    for vector, *right in kinds.ntt.samples(k):
        out, key = kinds.product.alloc(), kernel.alloc(kernel.c.VECTOR_BYTES)
        for values in kernel.samples(k * N, 0, 4095, random=1):
            key.write(fips.encode(values, 12))
            kernel.call("mlkem_key_product", key, vector, out)
            left = [values[j * N : (j + 1) * N] for j in range(k)]
            assert kinds.product.read(out) == fips.inner_product(left, right)


def matrix_product(kernel, kinds, rho, vector, index, step):
    seed, out = kernel.put(rho), kinds.product.alloc()
    kernel.call("mlkem_xof_start", seed, w0=index)
    kernel.call("mlkem_matrix_product", seed, vector, out, w0=index, w1=step)
    assert kernel.failure == 0
    return kinds.product.read(out)


@pytest.mark.kernel("mlkem", "mlkem_matrix_product", "mlkem_xof_start")
def test_matrix_product(kernel, kinds):
    k = kernel.c.K
    for vector, *right in kinds.ntt.samples(k):
        for index, step in [(256 * (k - 1), 1), (k - 1, 256)]:
            rho = kernel.rng.randbytes(32)
            left = [fips.sample_ntt(rho, index + j * step) for j in range(k)]
            found = matrix_product(kernel, kinds, rho, vector, index, step)
            assert found == fips.inner_product(left, right)


@pytest.mark.kernel("mlkem", "mlkem_matrix_product", "mlkem_xof_start", backends=["kmac"])
def test_matrix_product_on_unlikely_hash_output(kernel, kinds):
    k = kernel.c.K
    vector, *right = list(kinds.ntt.samples(k))[-1]  # the random one
    for candidates in candidate_streams(kernel.rng):
        stream = fips.encode(candidates + [0] * (len(candidates) % 2), 12)
        kernel.machine.clear_injections()
        kernel.machine.inject_hash_output(stream, function="SHAKE128")
        found = matrix_product(kernel, kinds, bytes(32), vector, 0, 1)
        assert found == fips.inner_product([fips.accepted(stream)] * k, right)


@pytest.mark.kernel("mlkem", "mlkem_encode", backends=["vec", "base", "ext"])
def test_encode(kernel, kinds):
    for buffer, f in kinds.ntt.samples():
        out = kernel.alloc(kernel.c.ENCODED_BYTES)
        kernel.call("mlkem_encode", buffer, out)
        assert out.read() == fips.encode(f, 12)


@pytest.mark.kernel("mlkem", "mlkem_encode_sum")
def test_encode_sum(kernel, kinds):
    for f in every_value(kernel, Q):
        # Sums on both sides of Q, and any others.
        g = [kernel.rng.choice((Q - 1 - x, -x % Q, 0, Q - 1, kernel.rng.randrange(Q))) for x in f]
        out = kernel.alloc(kernel.c.ENCODED_BYTES)
        kernel.call("mlkem_encode_sum", kinds.product.put(f), out, kinds.ntt.put(g))
        assert out.read() == fips.encode(fips.add(f, g), 12)


@pytest.mark.kernel("mlkem", "mlkem_decompress_u")
def test_decompress_u_exhaustively(kernel, kinds):
    bits = kernel.c.DU
    for values in fields(kernel, bits):
        out = kinds.poly.alloc()
        kernel.call("mlkem_decompress_u", kernel.put(fips.encode(values, bits)), out)
        assert kinds.poly.read(out) == fips.decompress(values, bits)


def noisy(kernel, kinds, f):
    """Buffers with a sum and with the bytes of some noise, which add up to f."""
    data = kernel.rng.randbytes(kernel.c.ETA2_BYTES)
    rest = [(x - e) % Q for x, e in zip(f, fips.cbd(data, kernel.c.ETA2), strict=True)]
    return kinds.inverse.put(rest), kernel.put(data)


@pytest.mark.kernel("mlkem", "mlkem_finish_u")
def test_finish_u_exhaustively(kernel, kinds):
    bits = kernel.c.DU
    for _ in range(4):
        for f in every_value(kernel, Q):
            (u, noise), out = noisy(kernel, kinds, f), kernel.alloc(kernel.c.U_BYTES)
            kernel.call("mlkem_finish_u", u, out, x13=noise)
            assert out.read() == fips.encode(fips.compress(f, bits), bits)


@pytest.mark.kernel("mlkem", "mlkem_finish_v")
def test_finish_v_exhaustively(kernel, kinds):
    bits = kernel.c.DV
    for f in every_value(kernel, Q):
        message = kernel.rng.choices((0, 1), k=N)
        for m in (message, [1 - bit for bit in message]):
            (v, noise), out = noisy(kernel, kinds, f), kernel.alloc(kernel.c.V_BYTES)
            kernel.call("mlkem_finish_v", v, out, kernel.put(fips.encode(m, 1)), noise)
            expected = fips.compress(fips.add(f, fips.decompress(m, 1)), bits)
            assert out.read() == fips.encode(expected, bits)


@pytest.mark.kernel("mlkem", "mlkem_add_noise", backends=["base"])
def test_adding_noise_to_extreme_lanes(kernel, kinds):
    for buffer, f in kinds.inverse.samples():
        data = kernel.rng.randbytes(kernel.c.ETA2_BYTES)
        kernel.call("mlkem_add_noise", buffer, x13=kernel.put(data))
        assert kinds.sum.read(buffer) == fips.add(f, fips.cbd(data, kernel.c.ETA2))


@pytest.mark.kernel("mlkem", "mlkem_recover_message")
def test_recover_message_exhaustively(kernel, kinds):
    bits = kernel.c.DV
    for w in every_value(kernel, Q):
        first = kernel.rng.choices(range(1 << bits), k=N)
        for shift in range(1 << bits):
            kernel.free()
            v, out = [(y + shift) % (1 << bits) for y in first], kernel.alloc(32)
            encoded = kernel.put(fips.encode(v, bits))
            kernel.call("mlkem_recover_message", kinds.inverse.put(w), out, encoded)
            difference = [a - b for a, b in zip(fips.decompress(v, bits), w, strict=True)]
            assert out.read() == fips.encode(fips.compress(difference, 1), 1)


@pytest.mark.kernel("mlkem", "mlkem_check_modulus")
def test_modulus_check_sees_every_coefficient(kernel):
    count, key = kernel.c.K * N, kernel.alloc(kernel.c.VECTOR_BYTES)

    def valid(number):
        key.write(number.to_bytes(key.size, "little"))
        kernel.call("mlkem_check_modulus", key)
        return kernel.x[11]

    for values in kernel.samples(count, 0, Q - 1, random=1):
        number = int.from_bytes(fips.encode(values, 12), "little")
        assert valid(number) == 1
        for place, value in enumerate(values):
            bad = kernel.rng.choice((Q, 4095, kernel.rng.randrange(Q, 4096)))
            assert valid(number + (bad - value << 12 * place)) == 0
    assert valid((1 << 12 * count) - 1) == 0
