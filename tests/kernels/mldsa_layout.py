"""How each ML-DSA back end keeps its polynomials, as its backend.inc describes."""

import numpy as np

from tests.kernels.mldsa_model import N, Q, encode

#: Orders: the coefficient in each lane.
STANDARD = np.arange(N)
GROUPED = STANDARD // 8 % 4 * 64 + STANDARD % 8 * 8 + STANDARD // 32
EVEN_THEN_ODD = STANDARD // 16 * 16 + STANDARD % 8 * 2 + STANDARD // 8 % 2


class Integers:
    """Lanes in [low, bound) that hold `scale` times a coefficient, modulo Q."""

    def __init__(self, kernel, order, low, bound, scale=1):
        self.kernel, self.order, self.low, self.bound = kernel, order, low, bound
        self.unscale = pow(scale, -1, Q)

    def extremes(self):
        return self.kernel.samples(N, self.low, self.bound - 1, random=1)

    def coefficients(self, lanes):
        assert self.low <= lanes.min() <= lanes.max() < self.bound
        return lanes % Q * self.unscale % Q

    def in_lane_order(self, values):
        """The bytes of any number of polynomials whose lanes hold `values`."""
        return np.reshape(values, (-1, N))[:, self.order].astype("<u4").tobytes()

    def in_standard_order(self, data):
        """The reverse of in_lane_order."""
        lanes = np.frombuffer(data, "<u4").reshape(-1, N)
        return lanes[:, np.argsort(self.order)].ravel().astype(np.int64)

    def alloc(self, count=1):
        return self.kernel.alloc(count * self.kernel.c.POLY_BYTES)

    def read(self, buffer):
        """The coefficients in a buffer, whose lanes must be within the bounds."""
        return self.coefficients(self.in_standard_order(buffer.read()))

    def samples(self):
        """Give a buffer and its coefficients, for extreme lanes and then random ones."""
        for lanes in self.extremes():
            buffer = self.kernel.put_lanes(lanes)
            yield buffer, self.read(buffer)


class Fractions(Integers):
    """Lanes that hold scale * coefficient / Q in units of 2^-32, give or take `bound`."""

    def extremes(self):
        for f in self.kernel.samples(N, 0, Q - 1, random=1):
            yield [((x << 32) + Q // 2) // Q for x in f]

    def coefficients(self, lanes):
        x = (lanes * Q + 2**31) >> 32
        assert abs(lanes * Q - (x << 32)).max() <= self.bound * Q
        return x % Q * self.unscale % Q


class Layout:
    """The kinds of polynomial at the seam.

    `decoded` goes into ntt and `reduced` comes out of intt. The low bits of a split are
    w0 + `split_offset`.
    """

    def __init__(self, kernel):
        self.kernel, c = kernel, kernel.c
        if kernel.backend == "base":
            self.decoded = Integers(kernel, STANDARD, 0, c.POLY_BOUND)
            self.reduced = Integers(kernel, STANDARD, 0, Q)
            self.ntt = Integers(kernel, EVEN_THEN_ODD, 0, Q, c.NTT_SCALE)
            self.accum = Fractions(kernel, EVEN_THEN_ODD, 0, c.ACCUM_NOISE, pow(N, -1, Q))
            self.split_offset = c.SPLIT_OFFSET
        else:
            self.decoded = Integers(kernel, GROUPED, c.POLY_LOW, c.POLY_BOUND)
            self.reduced = Integers(kernel, GROUPED, 0, Q)
            self.ntt = Integers(kernel, STANDARD, 0, c.NTT_BOUND)
            self.accum = Integers(kernel, STANDARD, 0, c.ACCUM_BOUND, pow(2, -32, Q))
            self.split_offset = c.GAMMA2

    def put_reduced(self, f):
        return self.kernel.put(self.reduced.in_lane_order(np.asarray(f) % Q))

    def low_bits(self, split):
        """w0, from the bytes of what decompose_encode leaves."""
        lanes = self.reduced.in_standard_order(split)
        return lanes % (1 << self.kernel.c.SPLIT_BITS) - self.split_offset


def nibbles(c, f):
    """The bytes of the shared type `nibbles`."""
    return encode(c.ETA - np.asarray(f), 4)


def product(c, f):
    """The bytes of the shared type `product`."""
    return encode(np.concatenate([f[0::2], f[1::2]]) + c.PRODUCT_BIAS, c.PRODUCT_BITS)
