"""Images with one instruction changed into another legal one."""

import random
from dataclasses import dataclass, replace
from functools import cache

import pytest

from otbn_pqc import catalog
from otbn_pqc.asm.isa import OPCODES, decode
from otbn_pqc.sim import OtbnFault
from otbn_pqc.sim.faults import routine_at
from tests.campaigns import corpus

TARGET = "vec-kmac"
NOP = 0x13
HANG_CYCLES = 1_000_000

#: Instructions that have the same operands, and that a slip could exchange.
FAMILIES = [
    ["add", "sub", "and", "or", "xor"],
    ["sll", "srl"],
    ["addi", "andi", "ori", "xori"],
    ["slli", "srli"],
    ["beq", "bne"],
    ["bn.add", "bn.sub", "bn.and", "bn.or", "bn.xor"],
    ["bn.addc", "bn.subb"],
    ["bn.addi", "bn.subi"],
    ["bn.addm", "bn.subm"],
    ["bn.addv", "bn.subv"],
    ["bn.addvm", "bn.subvm"],
    ["bn.trn1", "bn.trn2"],
    ["bn.pack", "bn.unpk"],
]
REGISTERS = ("rd", "rs1", "rs2")
NUMBERS = ("imm", "shift", "q1", "q2", "body", "flag", "right", "zero", "upper")
INCREMENTS = ("rd_inc", "rs1_inc", "rs2_inc")


def words(image):
    """The instructions by address."""
    addresses = range(0, len(image.text), 4)
    return {at: int.from_bytes(image.text[at : at + 4], "little") for at in addresses}


@dataclass(frozen=True)
class Mutant:
    pset: catalog.ParameterSet
    operation: str
    address: int
    word: int
    change: str  # "delete", "opcode", or the name of the field

    @property
    def original(self):
        return catalog.image(TARGET, self.pset, self.operation)

    @property
    def image(self):
        text, at = self.original.text, self.address
        return replace(
            self.original, text=text[:at] + self.word.to_bytes(4, "little") + text[at + 4 :]
        )

    @property
    def routine(self):
        return routine_at(self.original, self.address).name

    @property
    def before(self):
        return decode(words(self.original)[self.address])

    def __str__(self):
        image = self.original
        change = f"`{self.before}` became `{decode(self.word)}`"
        return f"{image.locations[self.address // 4]}: {image.name}, {self.routine}: {change}"


def _changed(rng, word):
    """One of four kinds of change, each as likely as the others that apply."""
    old = decode(word)
    opcode, fields = OPCODES[old.mnemonic], old.fields
    siblings = [name for family in FAMILIES if old.mnemonic in family for name in family]
    kinds = [["delete"], ["opcode"] if siblings else []]
    kinds += [
        [name for name in names if name in fields] for names in (REGISTERS, NUMBERS + INCREMENTS)
    ]
    change = rng.choice(rng.choice([kind for kind in kinds if kind]))
    if change == "delete":
        return change, NOP
    if change == "opcode":
        return change, OPCODES[rng.choice(siblings)].encode(fields)
    if change in REGISTERS:
        return change, opcode.encode(fields | {change: rng.randrange(32)})
    positions = [bit for high, low in opcode.fields[change].bits for bit in range(low, high + 1)]
    return change, word ^ 1 << rng.choice(positions)


def mutant(number):
    """Mutant n depends on n and the images alone. Every instruction is as likely as any other."""
    rng, images = random.Random(number), list(catalog.operations())
    lengths = [len(catalog.image(TARGET, *image).text) for image in images]
    while True:
        ((pset, operation),) = rng.choices(images, lengths)
        code = words(catalog.image(TARGET, pset, operation))
        address = rng.choice(list(code))
        change, word = _changed(rng, code[address])
        if word != code[address]:
            return Mutant(pset, operation, address, word, change)


@cache
def _tests(pset, operation):
    return [
        *corpus.built_tests(TARGET, pset, operation),
        *corpus.edge_tests(TARGET, pset, operation),
    ]


@cache
def _baseline(pset, operation, index):
    """What a test runs of the true image, which must pass it, and its longest run in cycles."""
    runs = _tests(pset, operation)[index](catalog.image(TARGET, pset, operation), profile=True)
    addresses = {address for run in runs for address in run.profile.instructions}
    return addresses, max((run.cycles for run in runs), default=0)


def is_caught(mutant):
    """Whether some test fails. Being slower does not count, short of seeming to hang."""
    image = mutant.image
    for index, test in enumerate(_tests(mutant.pset, mutant.operation)):
        addresses, cycles = _baseline(mutant.pset, mutant.operation, index)
        if mutant.address in addresses:
            try:
                test(image, max_cycles=4 * cycles + HANG_CYCLES)
            except (AssertionError, OtbnFault, ValueError, pytest.fail.Exception):
                return True  # ValueError: an output was never written
    return False
