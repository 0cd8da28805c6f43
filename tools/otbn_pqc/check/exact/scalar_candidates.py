# SPDX-License-Identifier: Apache-2.0
"""How the scalar sampler of A replaces rejected candidates (FIPS 204, Algorithm 30). Internal.

mldsa/base/sample.s has the registers. The proof is an induction over the loop at `search`. There,
all candidates before the cursor are accepted, the stored ones from it on are the next that the hash
gave, and those in `reserve` and then the hash's follow. A turn moves the cursor over a group with
no rejection, or else takes the first rejected candidate out of that sequence.
"""

import itertools
from collections.abc import Sequence
from contextlib import suppress

from otbn_pqc.asm import Decoded
from otbn_pqc.check.exact import candidates, kmac, words
from otbn_pqc.check.exact.adders import Adder, CarryError, SpillingAdder, Total
from otbn_pqc.check.exact.candidates import BLOCK, LARGEST, PausedError
from otbn_pqc.check.exact.mldsa import Q
from otbn_pqc.check.exact.terms import ZERO, Term, variable
from otbn_pqc.check.exact.trial import Claims, N, Trial, variables
from otbn_pqc.check.exact.words import Word
from otbn_pqc.check.intervals_lanes import WORD_BITS
from otbn_pqc.check.walker import WORD_BYTES

CLAIMS = Claims()
REPLACE = "_mldsa_replace_rejected"

GROUP = 8
GROUP_POINTER, STORE_POINTER = 4, 9
_CURSOR, _UNREAD, _RESERVE = 3, 8, "w1"
_FIELD_BITS = 24


def group(fields: Sequence[Term]) -> Word:
    word = [piece for x in fields for piece in words.holding(x, _FIELD_BITS)]
    return [*word, *words.constant(0, WORD_BITS - _FIELD_BITS * len(fields))]


def constants() -> dict[str, Term]:
    values = {"w15": LARGEST, "w16": LARGEST + 1 - Q, "w17": LARGEST + 1}
    return {name: words.number(group([Term(value)] * GROUP)) for name, value in values.items()}


def put_groups(t: Trial, address: int, fields: Sequence[Term]) -> None:
    for at in range(0, len(fields), GROUP):
        t.machine.memory[address + at // GROUP * WORD_BYTES] = group(fields[at : at + GROUP])


def expect_groups(t: Trial, address: int, fields: Sequence[Term]) -> None:
    wanted = (group(fields[at : at + GROUP]) for at in range(0, len(fields), GROUP))
    found = t.words(address, len(fields) // GROUP)
    t.expect("the groups", map(words.number, found), map(words.number, wanted))


class GroupAdder(SpillingAdder):
    """A constant is added to fields that must not carry. Products and other sums may."""

    def add(self, a: Word, b: Word, sign: int, carry: Term) -> Total:
        if words.number(b).parts:
            return super().add(a, b, sign, carry)
        total, carry = Adder(_FIELD_BITS).add(a, b, sign, carry)
        used = WORD_BITS - WORD_BITS % _FIELD_BITS
        above = (words.number(words.shift(word, used, 1)) for word in (a, b))
        if any(x != ZERO for x in (carry, *above)):
            raise CarryError
        return [*total, *words.constant(0, WORD_BITS - used)], ZERO

    def multiply(self, word: Word, a: Word, b: Word, shift: int) -> Word:
        return SpillingAdder(64).multiply(word, a, b, shift)


def _turn(t: Trial, fields: list[Term], unread: int) -> None:
    """From `search`, with these fields from the cursor on, and so many left of the block."""
    machine, following, end = t.machine, variables(0, LARGEST, GROUP), t.space()
    cursor, search = end - len(fields) // GROUP * WORD_BYTES, list[int]()
    hash_ = kmac.Kmac(t, lambda message: candidates.as_output(following))
    reserve = group(following) if unread % GROUP else words.anything(WORD_BITS)

    def execute(instruction: Decoded) -> bool:
        if machine.address in search:
            raise PausedError
        if not search and instruction.mnemonic.startswith("bn."):
            start = machine.x.pop(GROUP_POINTER, None), -N % BLOCK
            t.require((t.known(_CURSOR), t.known(_UNREAD)) == start, "it begins in the wrong place")
            search.append(machine.address)
            machine.x[_UNREAD], machine.wide[_RESERVE] = unread, reserve
        return hash_.execute(instruction)

    put_groups(t, cursor, fields)
    hash_.command(t.c.KMAC_PROCESS)
    machine.peripheral, machine.stored_by, has_returned = execute, {}, False
    with suppress(PausedError):
        t.call(REPLACE, **constants(), x4=cursor, x9=end, x29=hash_.status)
        has_returned = True

    t.require(all(cursor <= at < end for at in machine.stored_by), "it strays from the entry")
    if bad := [index for index, x in enumerate(fields[:GROUP]) if x.low >= Q]:
        expect_groups(t, cursor, [*fields[: bad[0]], *fields[bad[0] + 1 :], following[0]])
        lanes_read = 0 if unread % GROUP else 3
        unread, reserve = (unread - 1) % BLOCK, group(following[1:])
    else:
        expect_groups(t, cursor, fields)
        lanes_read, cursor = 0, cursor + WORD_BYTES
    found = t.known(_CURSOR), t.known(_UNREAD), hash_.lanes_read, has_returned
    t.require(found == (cursor, unread, lanes_read, cursor == end), "it can lose its place")
    t.expect("the reserve", [words.number(machine.word(_RESERVE))], [words.number(reserve)])


@CLAIMS.about(REPLACE, when=lambda on, pset: on.hash == "kmac")
def _replace_rejected(t: Trial) -> None:
    """For each place in the entry. Only a long trial takes each with each place in the block."""
    t.machine.adder, unread = GroupAdder(), itertools.cycle(range(BLOCK))
    accepted, unknown = variables(0, Q - 1, GROUP), variables(0, LARGEST)
    for count, good in itertools.product(range(GROUP, N + 1, GROUP), range(GROUP + 1)):
        first = [*accepted[:good], variable(Q, LARGEST)][:GROUP]
        for _ in range(BLOCK if t.is_long else 1):
            _turn(t, [*first, *unknown][:count], next(unread))
