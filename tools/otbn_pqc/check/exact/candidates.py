# SPDX-License-Identifier: Apache-2.0
"""How the vector sampler of A finds rejected candidates, and takes them out. Internal.

mldsa/vec/matrix.inc has the registers, and explains the queue.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from otbn_pqc.asm import Decoded
from otbn_pqc.asm.isa import CSRS
from otbn_pqc.check.exact import kmac, words
from otbn_pqc.check.exact.mldsa import Q
from otbn_pqc.check.exact.names import LANES
from otbn_pqc.check.exact.terms import ZERO, Term, any_of, at_least, variable
from otbn_pqc.check.exact.trial import Claims, Trial, variables
from otbn_pqc.check.exact.words import Word
from otbn_pqc.check.intervals_lanes import WORD_BITS

CLAIMS = Claims()
DROP = "_mldsa_matrix_drop_rejected"

BLOCK = 56  # candidates in a block of SHAKE128
LARGEST = (1 << 23) - 1
QUEUE = [f"w{number}" for number in range(1 + BLOCK // LANES)]
GAP, _REGULAR_IF, _LAST_WORDS = 7, 10, 11


def as_output(candidates: Sequence[Term]) -> Word:
    """Three bytes for each, with any top bit (FIPS 204, Algorithm 14)."""
    return [field for x in candidates for field in (*words.holding(x, 23), *words.anything(1))]


def constants(t: Trial) -> dict[str, Word]:
    table = t.words(t.image.symbols["mldsa_matrix_constants"].address, 3)
    return dict(zip(("w26", "w27", "w28"), table, strict=True))


def _lanes(t: Trial, registers: Sequence[str]) -> list[Term]:
    fields = (field for register in registers for field in t.machine.word(register))
    return [*map(words.number, words.split(fields, 32))]


def reads_verdict(instruction: Decoded) -> bool:
    fields = instruction.fields
    return instruction.mnemonic == "csrrs" and (fields["csr"], fields["rs1"]) == (CSRS["FG0"], 0)


def expect_verdict(t: Trial, candidates: Sequence[Term]) -> None:
    """That FG0 has Z alone if all are accepted, and else no flag."""
    t.require(0 in t.machine.flags, "nothing has set the flags that it reads")
    carry, result = t.machine.flags[0]
    bits = [*map(words.number, words.split(result, 1))]
    t.expect("the flags", (carry, bits[0], bits[-1]), [ZERO] * 3)
    t.expect_verdict([at_least(x, Q) for x in candidates], any_of(bits))


def judged(parent: Trial, registers: Mapping[str, Word], reading: Sequence[int]) -> int:
    """How many candidates these instructions read, from the start of a block. They must leave them
    in the queue, and their verdict in FG0."""
    t, block = Trial(parent.image, [parent.name]), variables(0, LARGEST, BLOCK)
    hash_ = kmac.Kmac(t, lambda message: as_output(block))
    hash_.command(t.c.KMAC_PROCESS)
    t.machine.peripheral, t.machine.wide = hash_.execute, dict(registers)
    t.machine.replay(reading)
    count, rest = divmod(hash_.lanes_read, 3)
    t.require(count and not rest and count * LANES <= BLOCK, "it judges no whole registers")
    t.expect("the block", _lanes(t, QUEUE[1 : 1 + count]), block[: count * LANES])
    expect_verdict(t, block[: count * LANES])
    return count * LANES


def after_drop(t: Trial) -> dict[int, int]:
    """What DROP leaves in these registers."""
    return {_REGULAR_IF: t.c.NEVER % (1 << 32), _LAST_WORDS: t.c.LAST_WORDS + 1}


class PausedError(Exception):
    """A run has come as far as its proof goes."""


def _one_turn(t: Trial, queue: Sequence[Term], gap: Term) -> tuple[list[Term], bool]:
    """The queue after DROP has returned or gone round once, and whether it has gone round."""
    machine, seen = t.machine, set[int]()

    def stop_at_second_turn(instruction: Decoded) -> bool:
        if machine.address in seen:
            raise PausedError
        seen.add(machine.address)
        return False

    lanes = [field for lane in queue for field in words.holding(lane, 32)]
    registers = dict(zip(QUEUE, words.split(lanes, WORD_BITS), strict=True))
    machine.peripheral, has_turned = stop_at_second_turn, True
    with suppress(PausedError):
        t.call(DROP, **registers, **constants(t), x7=gap)
        has_turned = False
    t.require(after_drop(t).items() <= machine.x.items(), "it does not mark the entry as irregular")
    return _lanes(t, QUEUE), has_turned


@CLAIMS.about(DROP, "mldsa_matrix_column", when=lambda on, pset: "vec" in on.kernels)
def _drop_rejected(t: Trial) -> None:
    """By induction: a turn takes out the lowest rejected candidate, and with none it returns."""
    for good in range(LANES, LANES + BLOCK + 1):
        below, gap = variables(0, Q - 1, good), variable(0, LANES + BLOCK)
        rest = [variable(Q, LARGEST), *variables(0, LARGEST, BLOCK)][: LANES + BLOCK - good]
        queue, has_turned = _one_turn(t, [*below, *rest], gap)
        t.require(has_turned == bool(rest), "it does not end with the last rejection")
        t.expect("the queue", queue, [*[ZERO] * has_turned, *below, *rest[1:]])
        t.expect("the gap", [t.machine.value(GAP)], [gap + has_turned])
