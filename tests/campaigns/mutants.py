"""Images with one instruction changed into another legal one."""

import hashlib
import random
from collections import Counter
from dataclasses import dataclass, replace

from otbn_pqc import catalog
from otbn_pqc.asm.isa import OPCODES, decode
from otbn_pqc.sim.faults import routine_at

TARGET = "vec-kmac"
NOP = 0x13

#: What an instruction may become. Not or for xor or add, which are the same on disjoint fields.
OPPOSITES = [
    ("add", "sub"),
    ("and", "or"),
    ("xor", "and"),
    ("sll", "srl"),
    ("addi", "andi"),
    ("andi", "ori"),
    ("xori", "andi"),
    ("slli", "srli"),
    ("beq", "bne"),
    ("bn.add", "bn.sub"),
    ("bn.and", "bn.or"),
    ("bn.xor", "bn.and"),
    ("bn.addc", "bn.subb"),
    ("bn.addi", "bn.subi"),
    ("bn.addm", "bn.subm"),
    ("bn.addv", "bn.subv"),
    ("bn.addvm", "bn.subvm"),
    ("bn.trn1", "bn.trn2"),
    ("bn.pack", "bn.unpk"),
]
OPPOSITE = {second: first for first, second in OPPOSITES} | dict(OPPOSITES)
REGISTERS = ("rd", "rs1", "rs2")
NUMBERS = ("imm", "shift", "q1", "q2", "body", "flag", "zero", "upper")
#: Changed only where they are in use: `>> 0` is `<< 0`, and most registers die with their last use.
SWITCHES = {"right": "shift", "rd_inc": "rd_inc", "rs1_inc": "rs1_inc", "rs2_inc": "rs2_inc"}


def words(image):
    """The instructions by address."""
    addresses = range(0, len(image.text), 4)
    return {at: int.from_bytes(image.text[at : at + 4], "little") for at in addresses}


def places(image, routine, word):
    """The addresses at which a routine has an instruction."""
    symbol, code = image.symbols[routine], words(image)
    return [at for at in range(symbol.address, symbol.address + symbol.size, 4) if code[at] == word]


def with_word(image, address, word):
    text = image.text
    return replace(image, text=text[:address] + word.to_bytes(4, "little") + text[address + 4 :])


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
        return with_word(self.original, self.address, self.word)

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
    """Delete it, or change its opcode, a register or one bit of a number: each equally likely."""
    old = decode(word)
    opcode, fields = OPCODES[old.mnemonic], old.fields
    # x0 as a destination, or as the mask of csrrs, stands for no operand at all.
    absent = {"rd"} if ("x", "rd") in opcode.operands and not fields["rd"] else set()
    absent |= {"rs1"} if old.mnemonic == "csrrs" and not fields["rs1"] else set()
    numbers = [name for name in NUMBERS if name in fields]
    kinds = [
        ["delete"],
        ["opcode"] if old.mnemonic in OPPOSITE else [],
        [name for name in REGISTERS if name in fields and name not in absent],
        numbers + [name for name, use in SWITCHES.items() if name in fields and fields[use]],
    ]
    change = rng.choice(rng.choice([kind for kind in kinds if kind]))
    if change == "delete":
        return change, NOP
    if change == "opcode":
        return change, OPCODES[OPPOSITE[old.mnemonic]].encode(fields)
    if change in REGISTERS:
        return change, opcode.encode(fields | {change: rng.randrange(32)})
    positions = [bit for high, low in opcode.fields[change].bits for bit in range(low, high + 1)]
    return change, word ^ 1 << rng.choice(positions)


def _instructions():
    """Each instruction but `nop`, with a name that outlasts changes to other code."""
    for pset, operation in catalog.operations():
        image, seen = catalog.image(TARGET, pset, operation), Counter()
        code = words(image)
        for routine in image.routines:
            for address in range(routine.address, routine.address + routine.size, 4):
                kind = f"{image.name} {routine.name} {decode(code[address]).mnemonic}"
                seen[kind] += 1
                if code[address] != NOP:
                    yield f"{kind} {seen[kind]}", pset, operation, address, code[address]


def mutants(first, end):
    """Part of a fixed random order of all instructions, each with one random change.

    Tuning a routine changes the sample in that routine only.
    """
    order = sorted(_instructions(), key=lambda item: hashlib.sha256(item[0].encode()).digest())
    for name, pset, operation, address, old in order[first:end]:
        rng, word = random.Random(name), old
        while word == old:
            change, word = _changed(rng, old)
        yield Mutant(pset, operation, address, word, change)
