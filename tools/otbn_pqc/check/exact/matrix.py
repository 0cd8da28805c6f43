# SPDX-License-Identifier: Apache-2.0
"""What ML-DSA's vector matrix product must compute, from KMAC's output to the sums. Internal.

The claims are for all values of the candidates, the vector and the sums. They follow the path on
which no candidate is rejected, and rejections.py shows that every other path comes to the same.
"""

from otbn_pqc.asm import Decoded
from otbn_pqc.catalog import ParameterSet, Target
from otbn_pqc.check.exact import candidates, words
from otbn_pqc.check.exact.kmac import IDLE, Kmac, reads_output
from otbn_pqc.check.exact.mldsa import Q, is_fused
from otbn_pqc.check.exact.rejections import Rejections
from otbn_pqc.check.exact.terms import ZERO, Term
from otbn_pqc.check.exact.trial import Claims, N, Polynomial, Trial, variables
from otbn_pqc.check.exact.words import Word
from otbn_pqc.check.intervals_lanes import WORD_BITS

CLAIMS = Claims()

_CACHED = "mldsa_matrix_column_cached"
_SAMPLING = "mldsa_ntt", candidates.DROP


class Matrix:
    """A, and the hash's output that it is sampled from (Algorithms 30 and 32)."""

    def __init__(self, t: Trial) -> None:
        self._t, self.rho, self._kmac = t, t.space(), Kmac(t, self._output)
        self._entries: dict[tuple[int, int], list[Term]] = {}
        t.machine.memory[self.rho] = words.anything(WORD_BITS)
        t.machine.peripheral = self._execute

    def _execute(self, instruction: Decoded) -> bool:
        return self._kmac.execute(instruction)

    def _candidates(self, row: int, column: int) -> list[Term]:
        return self.entry(row, column)

    def _output(self, message: Word) -> Word:
        rho, nonce = words.cut(message, 0, WORD_BITS), words.cut(message, WORD_BITS, WORD_BITS)
        is_entry = [rho] == self._t.words(self.rho, 1) and sum(f.bits for f in nonce) == 16
        self._t.require(self._kmac.function == self._t.c.SHAKE128, "it does not use SHAKE128")
        self._t.require(is_entry and not words.number(nonce).parts, "it hashes no entry of A")
        return candidates.as_output(self._candidates(*divmod(words.number(nonce).offset, 256)))

    def call(self, name: str, *arguments: int) -> None:
        """A kernel that takes rho first."""
        t = self._t
        t.call(name, self.rho, *arguments, **IDLE)
        is_idle = self._kmac.status == t.c.KMAC_READY and t.known(31) == IDLE["x31"]
        t.require(is_idle, "it leaves a session open")

    def entry(self, row: int, column: int) -> list[Term]:
        if (row, column) not in self._entries:
            self._entries[row, column] = variables(0, Q - 1)
        return self._entries[row, column]


class _Matrix(Matrix):
    """With the other paths of the vector sampler."""

    def __init__(self, t: Trial) -> None:
        super().__init__(t)
        self._rejections = Rejections(t)

    def _execute(self, instruction: Decoded) -> bool:
        if reads_output(instruction) and not self._kmac.lanes_read:
            self._rejections.begin_entry()
        return super()._execute(instruction)


def _applies(on: Target, pset: ParameterSet) -> bool:
    return on.hash == "kmac" and "vec" in on.kernels


def _bounds(t: Trial, columns: int) -> tuple[int, int]:
    """Of a sum of so many products, as in the headers."""
    return t.c.ACCUM_LOW, Q + columns * t.c.COLUMN_EXCESS - 1


def _expect_sums(t: Trial, address: int, wanted: list[list[Term]], columns: int) -> None:
    for row, lanes in enumerate(wanted):
        at = address + row * t.c.ACCUM_BYTES
        t.expect_residues(f"row {row}", "ACCUM", at, lanes, _bounds(t, columns))


def _add_column(t: Trial, name: str, matrix: _Matrix, column: int, x14: int) -> None:
    """Any v that the transforms can leave, and any sums that the columns before can."""
    c, v, address, rows = t.c, variables(0, t.c.COLUMN_BOUND - 1), t.space(), t.space()
    sums: list[Polynomial] = [[ZERO] * N] * c.K
    if column:
        sums = [variables(*_bounds(t, column)) for _ in range(c.K)]
        for row, lanes in enumerate(sums):
            t.put_kind("ACCUM", lanes, rows + row * c.ACCUM_BYTES)
    if name.endswith("_small"):
        t.transform("_mldsa_ntt_of_nibbles", [address, x14], "NTT", v)
    else:
        t.transform("mldsa_ntt", [address], "NTT", v)
    matrix.call(name, column, address, rows, x14, t.space())
    wanted = [
        [sums[row][i] + a * v[i] * c.ACCUM_SCALE for i, a in enumerate(matrix.entry(row, column))]
        for row in range(c.K)
    ]
    _expect_sums(t, rows, wanted, column + 1)


def _columns(t: Trial) -> None:
    matrix = _Matrix(t)
    for column in range(t.c.L):
        _add_column(t, t.name, matrix, column, t.space())


CLAIMS.about("mldsa_matrix_column", *_SAMPLING, when=_applies)(_columns)
CLAIMS.about(
    "mldsa_matrix_column_small",
    "_mldsa_ntt_of_nibbles",
    candidates.DROP,
    when=lambda *case: _applies(*case) and is_fused(*case),
)(_columns)


@CLAIMS.about(_CACHED, *_SAMPLING, when=_applies)
def _cached(t: Trial) -> None:
    """An attempt that fills the cache, and one that uses it."""
    matrix = _Matrix(t)
    for filled in range(1 + t.c.READS_CACHE):
        for column in range(t.c.L):
            _add_column(t, t.name, matrix, column, filled)


@CLAIMS.about("_mldsa_matrix_multiply_in_place", _CACHED, *_SAMPLING, when=_applies)
def _whole_product(t: Trial) -> None:
    c, matrix, rows = t.c, _Matrix(t), t.space()
    wanted = [[ZERO] * N for _ in range(c.K)]
    for column in range(c.L):
        _add_column(t, _CACHED, matrix, column, 0)
        v = variables(0, c.NTT_BOUND - 1)
        t.put_kind("NTT", v, rows + column * c.NTT_BYTES)
        for row, sums in enumerate(wanted):
            for i, a in enumerate(matrix.entry(row, column)):
                sums[i] += a * v[i] * c.ACCUM_SCALE
    t.call(t.name, rows)
    _expect_sums(t, rows, wanted, c.L)
