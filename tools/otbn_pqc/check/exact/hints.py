# SPDX-License-Identifier: Apache-2.0
"""What the encoding of ML-DSA's hints must be, as FIPS 204 writes it. Internal.

The solver's claims are about one byte or bit of the output, the probe, which can be any of them.
To trust one, read its definitions and `claim`. The invariants are only the way there.
"""

from functools import partial

import z3
from z3 import ULE, ULT, And, If, Implies, LShR, Or

from otbn_pqc.check.exact.bitvectors import LEFT, Bits, Formula, State, anything, constant
from otbn_pqc.check.exact.induction import Every, Induction, Invariant
from otbn_pqc.check.exact.terms import ZERO, Term, variable
from otbn_pqc.check.exact.trial import Claims, N, Trial, variables

CLAIMS = Claims()
_ROW_WORDS = N // 32


def _byte(word: Bits, index: Bits) -> Bits:
    return LShR(word, 8 * (index & 3)) & 255


def _lowest_one(bits: Bits) -> Bits:
    """Its place, or 32 if there is none."""
    place = constant(32)
    for at in reversed(range(32)):
        place = If(z3.Extract(at, at, bits) == 1, at, place)
    return place


@CLAIMS.about("mldsa_hint_encode")
def _hint_encode(t: Trial) -> None:
    """Algorithm 20, or a refusal if its Index would pass omega."""
    omega, words, run = t.c.OMEGA, t.c.K * _ROW_WORDS, Induction(t)
    h, y, probe = run.buffer("h"), run.buffer("out"), anything()
    # Index and y[probe], when the algorithm is about to look at bit j of a 32-bit word of h
    index, byte = (z3.FreshFunction(*[z3.BitVecSort(32)] * 3) for _ in range(2))
    start, total = [index(0, 0) == 0, byte(0, 0) == 0], index(words, 0)

    def to_next_hint(word: Bits, j: Bits, hint: Bits) -> Formula:
        """Lines 5 to 8. Index never falls."""
        is_here, coefficient = index(word, j) == probe, (32 * word + hint) % N
        return And(
            byte(word, hint + 1) == If(is_here, coefficient, byte(word, j)),
            index(word, hint + 1) == index(word, j) + 1,
            ULE(index(word, hint + 1), total),
        )

    def to_next_word(word: Bits, j: Bits) -> Formula:
        """Line 10, if only zeros are left."""
        is_here = And((word + 1) % _ROW_WORDS == 0, probe == omega + LShR(word, 3))
        return Implies(
            LShR(run.given(h + 4 * word), j) == 0,
            And(
                byte(word + 1, 0) == If(is_here, index(word, j), byte(word, j)),
                index(word + 1, 0) == index(word, j),
            ),
        )

    def steps(word: Bits, j: Bits) -> list[Formula]:
        hint = _lowest_one(run.given(h + 4 * word) & constant(-1) << j)
        takes_one = And(to_next_hint(word, j, hint), to_next_word(word, hint + 1))
        return [If(hint == 32, to_next_word(word, j), takes_one)]

    def found(s: State) -> Bits:
        return _byte(s.written[y + (probe & -4)], probe)

    def claim(s: State) -> Formula:
        return If(ULE(total, omega), And(s.x[10] == 0, found(s) == byte(words, 0)), s.x[10] == 1)

    def loop(depth: int, s: State) -> Invariant:
        """Over rows, words and hints."""
        count, bits, coefficient, next_first, row_end, pointer = (s.x[n] for n in range(5, 11))
        word, j = LShR(pointer - h, 2) - depth // 2, constant(0)
        first = 32 * word % N
        holds = [pointer & 3 == 0, ULT(word, words), row_end == omega + LShR(word, 3)]
        holds += [first == (0, next_first, next_first - 32)[depth]]
        if depth == 2:  # bit 0 of `bits` is cleared once it is done
            rest = LShR(run.given(h + 4 * word), coefficient - first)
            j = If(bits == rest, coefficient, coefficient + 1) - first
            holds += [ULT(coefficient - first, 32), bits != 0, Or(bits == rest, bits == rest & ~1)]
        is_to_come = Or(And(ULE(count, probe), ULT(probe, omega)), ULE(row_end, probe))
        holds += [count == index(word, j), ULE(count, omega)]
        holds += [found(s) == byte(word, j), Implies(is_to_come, found(s) == 0)]
        return Invariant(holds, 64 * word + j + depth, steps(word, j))

    start += [ULT(probe, t.parameter("out").shape.size())]
    run.prove([h, y], [None, *(partial(loop, depth) for depth in range(3))], claim, start)


@CLAIMS.about("mldsa_hint_decode")
def _hint_decode(t: Trial) -> None:
    """Algorithm 21"""
    k, omega, run = t.c.K, t.c.OMEGA, Induction(t)
    encoded, h, probe = run.buffer("y"), run.buffer("h"), anything()
    row, coefficient = LShR(probe, 8), probe % N

    def y(index: Bits) -> Bits:
        return _byte(run.given(encoded + (index & -4)), index)

    def first(i: Bits) -> Bits:
        """Index, when row i begins."""
        return If(i == 0, constant(0), y(omega + i - 1))

    firsts = [z3.simplify(first(constant(i))) for i in range(k + 1)]
    # Lines 4, 9 and 17 refuse nothing, and line 12 never sets the probe
    counts = [And(ULE(firsts[i], firsts[i + 1]), ULE(firsts[i + 1], omega)) for i in range(k)]
    rising = Every(
        lambda n: Or(*(n == each for each in firsts), ULT(y(n - 1), y(n))), firsts[0], firsts[k]
    )
    padding = Every(lambda n: y(n) == 0, firsts[k], constant(omega))
    misses = Every(lambda n: y(n) != coefficient, first(row), first(row + 1))

    def is_clear(s: State) -> Formula:
        return LShR(s.written[h + 4 * LShR(probe, 5)], probe & 31) & 1 == 0

    def claim(s: State) -> Formula:
        is_right = And(s.x[10] == 0, is_clear(s) == misses.holds)
        return If(And(*counts, rising.holds, padding.holds), is_right, s.x[10] == 1)

    def rows(is_inner: bool, s: State) -> Invariant:
        """Over rows, and over the hints of one."""
        index, i, previous = s.x[5] - encoded, s.x[9] - encoded - omega, s.x[7]
        holds = [ULT(i, k), s.x[11] == h + N // 8 * i]
        holds += [Implies(ULT(n, i + is_inner), each) for n, each in enumerate(counts)]
        holds += [Implies(And(counts), (s.x[14] < 0) == rising.before(index))]
        holds += [Implies(ULT(row, i), is_clear(s) == misses.holds)]
        if is_inner:
            holds += [ULE(first(i), index), ULT(index, first(i + 1))]
            holds += [s.x[LEFT] == first(i + 1) - index]
            holds += [previous == If(index == first(i), -1, y(index - 1))]
            holds += [Implies(row == i, is_clear(s) == misses.before(index))]
        else:
            holds += [index == first(i)]
        return Invariant(holds, N * i + index + is_inner, [rising.step(index), misses.step(index)])

    def zeros(s: State) -> Invariant:
        index = s.x[5] - encoded
        holds = [ULE(firsts[k], index), ULT(index, omega), padding.before(index)]
        holds += [*counts, rising.holds, is_clear(s) == misses.holds]
        return Invariant(holds, N * k + index, [padding.step(index)])

    start = [rising.begins, padding.begins, misses.begins, ULT(probe, k * N)]
    run.prove([encoded, h], [partial(rows, False), partial(rows, True), zeros], claim, start)


# The public kernels, around those two


@CLAIMS.about("mldsa_poly_hint_encode", "mldsa_hint_encode")
def _poly_hint_encode(t: Trial) -> None:
    c, h, out = t.c, variables(0, 1, t.c.K * N), t.space()
    y, too_many = variables(0, 255, 32 * c.HINT_WORDS), variable(0, 1)

    def encode(bits: int, encoded: int) -> dict[int, Term]:
        t.expect("the bits", t.read(bits, 1, len(h)), h)
        t.write(encoded, y, 8)
        return {10: too_many}

    t.stand_in("mldsa_hint_encode", encode)
    t.call(t.name, out, t.put(h))
    t.expect("out", [*t.read(out, 8, len(y)), t.machine.value(10)], [*y, too_many])


@CLAIMS.about("mldsa_poly_hint_decode", "mldsa_hint_decode")
def _poly_hint_decode(t: Trial) -> None:
    c, h = t.c, variables(0, 1, t.c.K * N)
    y = variables(0, 255, 32 * c.HINT_WORDS)

    def decode(malformed: Term, encoded: int, bits: int) -> dict[int, Term]:
        t.expect("what is decoded", t.read(encoded, 8, len(y)), y)
        t.write(bits, h, 1)
        return {10: malformed}

    for malformed, wanted in (ZERO, h), (Term(1), [ZERO] * len(h)):
        t.stand_in("mldsa_hint_decode", partial(decode, malformed))
        t.call(t.name, out := t.space(), t.put(y, 8))
        t.expect("out", [*t.read(out, 32, len(h)), t.machine.value(10)], [*wanted, malformed])
