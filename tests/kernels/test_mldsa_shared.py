# SPDX-License-Identifier: Apache-2.0
"""The ML-DSA kernels that all back ends share, against FIPS 204."""

import hashlib

import numpy as np
import pytest

from tests.kernels import mldsa_model as fips
from tests.kernels.mldsa_layout import nibbles, product
from tests.kernels.mldsa_model import N

#: Bytes in a block of SHAKE256.
BLOCK = 136


def inject(kernel, stream):
    kernel.machine.clear_injections()
    kernel.machine.inject_hash_output(stream, function="SHAKE256")


SECRET_SAMPLE = ("mldsa", "mldsa_secret_sample", "mldsa_hash_seed_and_counter")


def check_secret_sample(kernel, seed, counter, stream):
    kernel.free()
    out, guard = kernel.alloc(kernel.c.NIBBLES_BYTES), kernel.put(bytes(32))
    kernel.call("mldsa_hash_seed_and_counter", kernel.put(seed), counter)
    kernel.call("mldsa_secret_sample", 0, 0, out)
    assert out.read() == nibbles(kernel.c, fips.rej_bounded_poly(stream, kernel.c.ETA))
    assert guard.read() == bytes(32)


@pytest.mark.kernel(*SECRET_SAMPLE)
def test_secret_sample(kernel):
    for counter in range(kernel.c.L + kernel.c.K):
        seed = kernel.rng.randbytes(64)
        check_secret_sample(kernel, seed, counter, fips.shake256(seed, counter))


@pytest.mark.kernel(*SECRET_SAMPLE, sets=[44, 65], backends=["kmac"])
def test_secret_sample_with_chosen_rejections(kernel):
    rng, accepted = kernel.rng, 15 if kernel.c.ETA == 2 else 9
    patterns = [[i < count for i in range(count + N)] for count in (0, 1, 15, 16, 17, 4 * BLOCK)]
    patterns += [[rng.random() < rate / 10 for _ in range(16 * N)] for rate in [*range(10)] * 5]
    for pattern in patterns:
        halves = [rng.randrange(*((accepted, 16) if x else (accepted,))) for x in pattern]
        stream = fips.encode(halves + [0] * (N + len(halves) % 2), 4)
        inject(kernel, stream)
        check_secret_sample(kernel, bytes(64), 0, stream)


@pytest.mark.kernel("mldsa", "mldsa_secret_encode")
def test_secret_encode(kernel):
    c = kernel.c
    for s in map(np.array, kernel.samples(N, -c.ETA, c.ETA)):
        out = kernel.alloc(c.S_BYTES)
        kernel.call("mldsa_secret_encode", kernel.put(nibbles(c, s)), out)
        assert out.read() == fips.encode(c.ETA - s, c.S_BITS)


@pytest.mark.kernel("mldsa", "mldsa_secrets_decode", "mldsa_secret_widen")
def test_secrets_decode(kernel):
    c = kernel.c
    count = (c.L + c.K) * N

    def decode(fields):
        kernel.free()
        out = kernel.alloc(count // 8 * c.SECRET_BITS)
        kernel.call("mldsa_secrets_decode", kernel.put(fips.encode(fields, c.S_BITS)), out)
        assert out.read() == fips.encode(fields, c.SECRET_BITS)
        return kernel.x[10]

    for fields in kernel.samples(count, 0, 2 * c.ETA):
        assert decode(fields) == 0
    # Every place in a polynomial, spread over all polynomials, and every field that is too large.
    wrong = range(2 * c.ETA + 1, 1 << c.S_BITS)
    for place in [i % (c.L + c.K) * N + i for i in range(N)] + [count - 1]:
        assert decode(np.where(np.arange(count) == place, wrong[place % len(wrong)], fields)) == 1


def check_sample_in_ball(kernel, c_tilde, stream):
    kernel.free()
    out = kernel.alloc(kernel.c.NIBBLES_BYTES)
    kernel.call("mldsa_sample_in_ball", kernel.put(c_tilde + kernel.rng.randbytes(16)), out)
    assert out.read() == nibbles(kernel.c, fips.sample_in_ball(stream, kernel.c.TAU))


@pytest.mark.kernel("mldsa", "mldsa_sample_in_ball")
def test_sample_in_ball(kernel):
    for _ in range(40):
        c_tilde = kernel.rng.randbytes(kernel.c.CTILDE_BYTES)
        check_sample_in_ball(kernel, c_tilde, hashlib.shake_256(c_tilde).digest(4 * BLOCK))


@pytest.mark.kernel("mldsa", "mldsa_sample_in_ball", backends=["kmac"])
def test_sample_in_ball_with_chosen_positions(kernel):
    steps = range(N - kernel.c.TAU, N)
    for positions in (
        bytes(N),  # each sign is moved on by the next
        bytes(steps),  # j = i
        bytes(i - 1 for i in steps),
        bytes(j for i in steps[:-1] for j in (i + 1, i)) + b"\0",  # j = i + 1 is rejected
        b"\xff" * 3 * BLOCK + bytes(range(N)),
    ):
        for signs in (bytes(8), b"\xff" * 8, kernel.rng.randbytes(8)):
            inject(kernel, signs + positions)
            check_sample_in_ball(kernel, bytes(kernel.c.CTILDE_BYTES), signs + positions)


@pytest.mark.kernel("mldsa", "mldsa_small_product", "mldsa_challenge_prepare")
def test_small_product(kernel):
    eta, one = kernel.c.ETA, np.eye(N, dtype=int)
    fixed = [0 * one[0], one[0], -one[0], one[1], -one[1], one[-1], -one[-1]]
    for c in fips.challenges(kernel.rng, kernel.c.TAU):
        kernel.free()
        factor, out = kernel.alloc(kernel.c.CHALLENGE_BYTES), kernel.alloc(kernel.c.PRODUCT_BYTES)
        kernel.call("mldsa_challenge_prepare", kernel.put(nibbles(kernel.c, c)), factor)
        peaks = [sign * eta * fips.peak(c, k) for k in (0, 1, N - 2, N - 1) for sign in (1, -1)]
        for s in [*fixed, *peaks, *map(np.array, kernel.samples(N, -eta, eta))]:
            secret = kernel.put(fips.encode(eta - s, kernel.c.SECRET_BITS))
            kernel.call("mldsa_small_product", secret, factor, out)
            assert out.read() == product(kernel.c, fips.ring_product(c, s))


def classes(f):
    return fips.encode(f.reshape(-1, 8).T.ravel(), 16)


@pytest.mark.kernel("mldsa", "mldsa_wide_product", "mldsa_wide_challenge")
def test_wide_product(kernel):
    one, limit = np.eye(N, dtype=int), 512
    centre = int.from_bytes(fips.encode([limit] * 16, 16), "little")

    # Single terms make values of -1 modulo 2^512 + 1, the one that does not fit its words.
    fixed = [0 * one[0], *(sign * one[k] for k in (0, 1, 4, 64, N - 1) for sign in (1, -1))]
    for c in fips.challenges(kernel.rng, kernel.c.TAU):
        kernel.free()
        factor, out = (kernel.alloc(kernel.c.CLASSES_BYTES) for _ in range(2))
        work = kernel.alloc(kernel.c.WIDE_WORK_BYTES)
        work.write(classes(c + limit))
        kernel.call("mldsa_wide_challenge", work, factor, w28=centre)
        peaks = [sign * limit * fips.peak(c, k) for k in (0, 120, N - 1) for sign in (1, -1)]
        for f in [*fixed, *peaks, *map(np.array, kernel.samples(N, -limit, limit))]:
            work.write(classes(f + limit))
            kernel.call("mldsa_wide_product", work, factor, out, w28=centre)
            assert out.read() == classes(fips.ring_product(c, f) + kernel.c.WIDE_BIAS)


@pytest.mark.kernel("mldsa", "mldsa_wide_product", "mldsa_wide_challenge", sets=[87])
def test_wide_product_with_chosen_residues(kernel):
    """Residues at the ends of the words, in a factor and in a product, at all eight points."""
    modulus, limit = 2**512 + 1, 512
    centre = int.from_bytes(fips.encode([limit] * 16, 16), "little")
    residues = [x + step for x in (0, 2**256, -(2**256), -(2**160)) for step in (-1, 0, 1)]
    c = fips.sample_in_ball(hashlib.shake_256().digest(4 * BLOCK), kernel.c.TAU)
    factor, out = (kernel.alloc(kernel.c.CLASSES_BYTES) for _ in range(2))
    work = kernel.alloc(kernel.c.WIDE_WORK_BYTES)
    work.write(classes(c + limit))
    kernel.call("mldsa_wide_challenge", work, factor, w28=centre)

    for k in range(8):
        powers = np.arange(N) * (1 + 64 * k) % (2 * N)  # X^i is 4^powers[i] at X = 4 Z^k
        inverse = pow(
            sum(int(a) * 4 ** int(e) for a, e in zip(c, powers, strict=True)), -1, modulus
        )
        for value in (x * scale % modulus for x in residues for scale in (1, inverse)):
            digits = np.array([value >> 2 * i & 3 for i in range(N - 1)] + [value >> 2 * (N - 1)])
            f = np.concatenate([digits, -digits])[powers]
            work.write(classes(f + limit))
            kernel.call("mldsa_wide_product", work, factor, out, w28=centre)
            assert out.read() == classes(fips.ring_product(c, f) + kernel.c.WIDE_BIAS)


def hint_rows(kernel, total):
    """Give the indices of `total` hints in K rows: all in one row, or anywhere."""
    k, rng = kernel.c.K, kernel.rng
    for row in (0, k - 1):
        for indices in (range(total), range(N - total, N)):
            yield [list(indices) * (i == row) for i in range(k)]
    for _ in range(10):
        chosen = sorted(rng.sample(range(k * N), total))
        yield [[x % N for x in chosen if x // N == row] for row in range(k)]


def hint_masks(rows):
    return b"".join(sum(1 << i for i in row).to_bytes(32, "little") for row in rows)


@pytest.mark.kernel("mldsa", "mldsa_hint_encode")
def test_hint_encode(kernel):
    omega, size = kernel.c.OMEGA, 32 * kernel.c.HINT_WORDS
    for total in (0, 1, omega - 1, omega, omega + 1, N):
        for rows in hint_rows(kernel, total):
            kernel.free()
            out = kernel.put(b"\xff" * size)
            kernel.call("mldsa_hint_encode", kernel.put(hint_masks(rows)), out)
            assert kernel.x[10] == (total > omega)
            assert total > omega or out.read() == fips.hint_pack(rows, omega).ljust(size, b"\0")


@pytest.mark.kernel("mldsa", "mldsa_hint_decode")
def test_hint_decode(kernel):
    c, rng = kernel.c, kernel.rng

    def check(y):
        kernel.free()
        out, rows = kernel.alloc(c.K * c.HINTS_BYTES), fips.hint_unpack(y, c.OMEGA)
        kernel.call("mldsa_hint_decode", kernel.put(y.ljust(32 * c.HINT_WORDS, b"\xff")), out)
        assert kernel.x[10] == (rows is None)
        assert rows is None or out.read() == hint_masks(rows)

    for total in (0, 1, c.OMEGA - 1, c.OMEGA):
        for rows in hint_rows(kernel, total):
            y = fips.hint_pack(rows, c.OMEGA)
            check(y)
            for place in [*rng.sample(range(c.OMEGA), 8), *range(c.OMEGA - 1, len(y))]:
                value = rng.choice((y[place - 1], y[place] + 1, y[place] - 1, 255)) % 256
                check(y[:place] + bytes([value]) + y[place + 1 :])


@pytest.mark.kernel("mldsa", "mldsa_shift_response", sets=[65])
def test_shift_response(kernel):
    data = kernel.rng.randbytes(32 + kernel.c.ALIGNED_SIG_BYTES - kernel.c.ALIGNED_Z)
    buffer = kernel.put(data)
    kernel.call("mldsa_shift_response", buffer + 32, buffer, w0=int.from_bytes(data[:32], "little"))
    assert buffer.read()[:-32] == data[16:-16]
    assert kernel.w[0].to_bytes(32, "little") == data[-32:]
