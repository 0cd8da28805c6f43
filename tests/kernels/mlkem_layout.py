"""How each ML-KEM back end keeps its polynomials, as its backend.inc describes."""

from tests.kernels.mlkem_model import N, Q

#: The coefficient in each lane of a block of 16, outside and inside the NTT domain.
STANDARD = list(range(16))
PAIRED = [0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15]


def interleaved(order):
    return [order[lane // 2 + 8 * (lane % 2)] for lane in range(16)]


class Integers:
    """Lanes below `bound` that hold `scale` times a coefficient, modulo Q."""

    def __init__(self, kernel, bound, order=STANDARD, scale=1, bits=32):
        self.kernel, self.bound, self.scale, self.bits = kernel, bound, scale, bits
        self.order = [block + i for block in range(0, N, 16) for i in order]
        self.unscale = pow(scale, -1, Q)

    def lane(self, x):
        """The smallest, the largest or any of the lanes that stand for x."""
        lanes = range(x * self.scale % Q, self.bound, Q)
        return lanes[self.kernel.rng.choice((0, -1, self.kernel.rng.randrange(len(lanes))))]

    def coefficient(self, lane):
        assert lane < self.bound
        return lane * self.unscale % Q

    def extremes(self):
        return self.kernel.samples(N, 0, self.bound - 1, random=1)

    def alloc(self):
        return self.kernel.alloc(self.kernel.c.POLY_BYTES)

    def put(self, f):
        return self.kernel.put_lanes([self.lane(f[i]) for i in self.order], self.bits)

    def read(self, buffer):
        """The coefficients in a buffer, whose lanes must be within the bound."""
        return self._coefficients(buffer.lanes(self.bits))

    def samples(self, count=1):
        """Give a buffer of `count` polynomials, and their coefficients, for extreme lanes."""
        for vector in zip(*(self.extremes() for _ in range(count)), strict=True):
            self.kernel.free()
            buffer = self.kernel.put_lanes([x for lanes in vector for x in lanes], self.bits)
            yield buffer, *map(self._coefficients, vector)

    def _coefficients(self, lanes):
        return [self.coefficient(lane) for _, lane in sorted(zip(self.order, lanes, strict=True))]


class Fractions(Integers):
    """Lanes that hold a coefficient divided by Q in units of 2^-32, give or take `bound`."""

    def lane(self, x):
        noise = self.kernel.rng.choice((-1, 0, 1)) * (self.bound - 2)
        return ((x << 32) // Q + noise) % 2**32

    def coefficient(self, lane):
        x = (lane * Q + 2**31) >> 32
        assert abs(lane * Q - (x << 32)) < self.bound * Q
        return x % Q

    def extremes(self):
        return ([self.lane(x) for x in f] for f in self.kernel.samples(N, 0, Q - 1, random=1))


class Layout:
    """The kinds of polynomial at the seam. `inverse` is a sum that has no noise added yet."""

    def __init__(self, kernel):
        c = kernel.c
        if kernel.backend == "base":
            self.poly = self.ntt = Integers(kernel, Q)
            self.product = Fractions(kernel, c.PRODUCT_NOISE)
            self.inverse = Fractions(kernel, 128 * (Q + 2))
            self.sum = Fractions(kernel, c.SUM_NOISE)
            return
        plain, paired, bits, product_scale, sum_scale = {
            "vec": (STANDARD, PAIRED, 32, 1, 128),
            "ext": (interleaved(STANDARD), interleaved(PAIRED), 16, pow(2, -16, Q), 1),
        }[kernel.backend]
        self.poly = Integers(kernel, Q, plain, 1, bits)
        self.ntt = Integers(kernel, c.NTT_BOUND, paired, 1, bits)
        self.product = Integers(kernel, c.PRODUCT_BOUND, paired, product_scale, bits)
        self.inverse = Integers(kernel, c.INTT_BOUND, plain, sum_scale, bits)
        self.sum = Integers(kernel, c.SUM_BOUND, plain, sum_scale, bits)
