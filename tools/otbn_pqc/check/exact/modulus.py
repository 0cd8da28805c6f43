# SPDX-License-Identifier: Apache-2.0
"""What ML-KEM's modulus check must decide (FIPS 203, Section 7.2). Internal."""

from z3 import ULT, And, Concat, Extract, If

from otbn_pqc.check.exact.bitvectors import LEFT, Bits, Formula, State, constant
from otbn_pqc.check.exact.induction import Every, Induction, Invariant
from otbn_pqc.check.exact.mlkem import Q
from otbn_pqc.check.exact.trial import Claims, N, Trial

CLAIMS = Claims()
#: A group of 64 coefficients fills three words.
_GROUP_BYTES = 96


@CLAIMS.about("mlkem_check_modulus")
def _check_modulus(t: Trial) -> None:
    """ByteEncode(ByteDecode(key)) is the key if, and only if, each 12-bit field is below Q."""
    run, groups = Induction(t), t.c.K * N // 64
    key = run.buffer("key")

    def is_below(group: Bits) -> Formula:
        start = key + _GROUP_BYTES * group
        string = Concat([run.given(start + at) for at in reversed(range(0, _GROUP_BYTES, 4))])
        return And([ULT(Extract(at + 11, at, string), Q) for at in range(0, string.size(), 12)])

    valid = Every(is_below, constant(0), constant(groups))

    def claim(s: State) -> Formula:
        return s.x[11] == If(valid.holds, constant(1), constant(0))

    def loop(s: State) -> Invariant:
        group, pairs = groups - s.x[LEFT], [(s.wide[3 + i], s.wide[6 + i]) for i in range(3)]
        none_carried = And(s.flags & 1 == 0, *(flipped == ones for ones, flipped in pairs))
        holds = [ULT(group, groups), s.x[10] == key + _GROUP_BYTES * group]
        holds += [flipped & ~ones == 0 for ones, flipped in pairs]
        return Invariant([*holds, none_carried == valid.before(group)], group, [valid.step(group)])

    run.prove([key], [None, loop], claim, [valid.begins])
