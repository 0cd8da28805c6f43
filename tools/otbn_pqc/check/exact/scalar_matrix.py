# SPDX-License-Identifier: Apache-2.0
"""What ML-DSA's scalar matrix product must compute, from KMAC's output to the sums. Internal.

Its lanes are fractions, and carry into each other on purpose. The claims are that a column adds the
right products, and no more than its share of the noise that the inverse NTT takes.

The path through an entry depends only on which of its five blocks is the first with a rejection, if
any is. From there on, the candidates can be anything until scalar_candidates.py has sorted them.
"""

from fractions import Fraction

from otbn_pqc.asm import Decoded
from otbn_pqc.catalog import ParameterSet, Target
from otbn_pqc.check.exact import candidates, modulo_one, scalar_candidates, words
from otbn_pqc.check.exact.candidates import BLOCK, LARGEST
from otbn_pqc.check.exact.matrix import Matrix
from otbn_pqc.check.exact.mldsa import Q
from otbn_pqc.check.exact.scalar_candidates import GROUP, GROUP_POINTER, REPLACE, STORE_POINTER
from otbn_pqc.check.exact.terms import ZERO, Term
from otbn_pqc.check.exact.trial import Claims, N, Trial, variables
from otbn_pqc.check.noise import UNIT
from otbn_pqc.check.walker import WORD_BYTES

CLAIMS = Claims()

_PATHS = N // BLOCK + 2


class _Matrix(Matrix):
    """Row r takes path r + `turn`: so many blocks have no rejection, and the next has one."""

    def __init__(self, t: Trial) -> None:
        super().__init__(t)
        self.turn = 0
        self._entry, self._accepted, self._unsorted = list[Term](), list[Term](), list[Term]()
        t.machine.adder = scalar_candidates.GroupAdder()
        t.stand_in(REPLACE, self._replace_rejected)

    def _candidates(self, row: int, column: int) -> list[Term]:
        self._entry = self.entry(row, column)
        self._accepted = self._entry[: (row + self.turn) % _PATHS * BLOCK]
        self._unsorted = variables(0, LARGEST, N - len(self._accepted))
        return self._accepted + self._unsorted

    def _read(self) -> int:
        return self._kmac.lanes_read * GROUP // 3

    def _execute(self, instruction: Decoded) -> bool:
        count = self._read() - len(self._accepted)
        if count <= 0 or not candidates.reads_verdict(instruction):
            return super()._execute(instruction)
        self._t.require(count >= len(self._unsorted[:BLOCK]), "it judges only part of a block")
        candidates.expect_verdict(self._t, self._unsorted[:count])
        self._t.machine.x[instruction.fields["rd"]] = 0
        return True

    def _replace_rejected(self) -> None:
        t, start = self._t, self._t.image.symbols["_mldsa_chunks"].address
        groups, rest = divmod(t.known(GROUP_POINTER) - start, WORD_BYTES)
        is_behind = not rest and 0 <= groups * GROUP <= min(len(self._accepted), N - GROUP)
        is_whole = (t.known(STORE_POINTER), self._read()) == (start + N // GROUP * WORD_BYTES, N)
        t.require(is_behind and is_whole, f"{REPLACE} does not get all that is unsorted")
        constants = scalar_candidates.constants()
        found = (words.number(t.machine.word(register)) for register in constants)
        t.expect("the constants", found, constants.values())
        scalar_candidates.expect_groups(t, start, self._accepted + self._unsorted)
        scalar_candidates.put_groups(t, start, self._entry)


def _add_column(t: Trial, matrix: _Matrix, column: int, filled: int) -> None:
    c, v, address, rows = t.c, variables(0, t.c.NTT_BOUND - 1), t.space(), t.space()
    sums = [variables(0, UNIT - 1) if column else [ZERO] * N for _ in range(c.K)]
    for row, lanes in enumerate(sums if column else ()):
        t.put_kind("ACCUM", lanes, rows + row * c.ACCUM_BYTES)
    t.transform("mldsa_ntt", [address], "NTT", v)
    matrix.call(t.name, column, address, rows, filled, t.space())
    scale = Fraction(c.ACCUM_SCALE * pow(c.NTT_SCALE, -1, Q), Q)
    for row, before in enumerate(sums):
        after = t.read_kind("ACCUM", rows + row * c.ACCUM_BYTES)
        for i, a in enumerate(matrix.entry(row, column)):
            gain = Fraction(1, UNIT), after[i] - before[i]
            noise = modulo_one.distance([gain, (-scale, a * v[i])]) * UNIT
            t.require(noise * c.L <= c.ACCUM_NOISE, f"coefficient {i} of row {row} can be wrong")


def _sample_all(t: Trial, matrix: _Matrix) -> None:
    """Each row takes each path in some column, and in a long trial in every column."""
    for step in range(t.c.L * _PATHS if t.is_long else max(t.c.L, _PATHS)):
        matrix.turn = step // t.c.L if t.is_long else step
        _add_column(t, matrix, step % t.c.L, 0)


def _applies(on: Target, pset: ParameterSet) -> bool:
    return on.hash == "kmac" and "base" in on.kernels


@CLAIMS.about("mldsa_matrix_column", "mldsa_ntt", REPLACE, when=_applies)
def _columns(t: Trial) -> None:
    _sample_all(t, _Matrix(t))


@CLAIMS.about("mldsa_matrix_column_cached", "mldsa_ntt", REPLACE, when=_applies)
def _cached(t: Trial) -> None:
    """Attempts that fill the cache, and one that uses it."""
    _sample_all(t, matrix := _Matrix(t))
    for column in range(t.c.L):
        _add_column(t, matrix, column, 1)
