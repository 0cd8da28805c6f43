# SPDX-License-Identifier: Apache-2.0
"""Single instructions on the bit vectors of the Z3 solver, for induction.py. Internal."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import z3

from otbn_pqc.asm import Decoded
from otbn_pqc.asm.isa import CSRS
from otbn_pqc.check.intervals_lanes import WORD_BITS
from otbn_pqc.check.static_effects import written_x
from otbn_pqc.check.walker import WORD_BYTES

Bits: TypeAlias = z3.BitVecRef
Formula: TypeAlias = z3.BoolRef

#: The place in State.x of the iterations that a hardware loop has left.
LEFT = 32

_BITWISE = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}
_NARROW: dict[str, Callable[[Bits, Bits], Bits]] = {
    **_BITWISE,
    "add": operator.add,
    "sub": operator.sub,
    "sll": lambda a, b: a << (b & 31),
    "srl": lambda a, b: z3.LShR(a, b & 31),
}


class NoModelError(Exception):
    """The instruction is not one of the few that are modelled."""


def anything(bits: int = 32) -> Bits:
    return z3.FreshConst(z3.BitVecSort(bits))


def constant(value: int, bits: int = 32) -> Bits:
    return z3.BitVecVal(value, bits)


def known(value: Bits) -> int | None:
    value = z3.simplify(value)
    return value.as_long() if z3.is_bv_value(value) else None


def _bit(value: Bits, index: int) -> Bits:
    return z3.Extract(index, index, value)


def _any_memory() -> z3.ArrayRef:
    """32-bit words by their address."""
    return z3.FreshConst(z3.ArraySort(z3.BitVecSort(32), z3.BitVecSort(32)))


def _is_among(address: Bits, buffers: Sequence[range]) -> Formula:
    is_inside = z3.Or([z3.ULT(address - buffer.start, len(buffer)) for buffer in buffers])
    return z3.And(is_inside, address & 3 == 0)


@dataclass
class Memory:
    """The buffers that a routine may read, with what they hold, and those that it may write."""

    inputs: list[range] = field(default_factory=list)
    given: z3.ArrayRef = field(default_factory=_any_memory)
    outputs: list[range] = field(default_factory=list)


@dataclass
class State:
    """OTBN on one path. Of the flags it has those of FG0."""

    memory: Memory
    x: dict[int, Bits]
    wide: dict[int, Bits]
    flags: Bits
    #: What the outputs hold.
    written: z3.ArrayRef
    #: What must be so, or else an instruction has trapped or strayed.
    demands: list[Formula] = field(default_factory=list)

    @staticmethod
    def unknown(memory: Memory) -> "State":
        """Any registers but x0 and w31, and any outputs. x1 is the call stack, and is left out."""
        x = {0: constant(0)} | {number: anything() for number in range(2, LEFT + 1)}
        wide = {number: anything(WORD_BITS) for number in range(31)} | {31: constant(0, WORD_BITS)}
        return State(memory, x, wide, anything(4), _any_memory())

    def copy(self) -> "State":
        return replace(self, x={**self.x}, wide={**self.wide}, demands=[])

    def merged(self, condition: Formula, other: "State") -> "State":
        """This state if the condition holds, and else the other."""

        def either(a: Bits, b: Bits) -> Bits:
            return a if a.eq(b) else z3.If(condition, a, b)

        x = {number: either(value, other.x[number]) for number, value in self.x.items()}
        wide = {number: either(value, other.wide[number]) for number, value in self.wide.items()}
        flags, written = either(self.flags, other.flags), either(self.written, other.written)
        return State(self.memory, x, wide, flags, written)

    def _load(self, address: Bits) -> Bits:
        is_output = _is_among(address, self.memory.outputs)
        self.demands.append(z3.Or(_is_among(address, self.memory.inputs), is_output))
        return z3.simplify(z3.If(is_output, self.written[address], self.memory.given[address]))

    def _store(self, address: Bits, value: Bits) -> None:
        self.demands.append(_is_among(address, self.memory.outputs))
        self.written = z3.Store(self.written, address, value)

    def execute(self, instruction: Decoded) -> None:
        """Any but a branch, jump or loop, and one that uses x1."""
        name, fields = instruction.mnemonic, instruction.fields
        if name in ("bn.lid", "bn.sid"):
            self._indirect(instruction)
        elif name.startswith("bn."):
            self._wide(instruction)
        elif name == "sw":
            self._store(self.x[fields["rs1"]] + fields["imm"], self.x[fields["rs2"]])
        else:
            result = z3.simplify(self._narrow(instruction))
            self.x |= dict.fromkeys(written_x(instruction), result)

    def _narrow(self, instruction: Decoded) -> Bits:
        name, fields = instruction.mnemonic, instruction.fields
        if name == "lui":
            return constant(fields["imm"] << 12)
        if name == "lw":
            return self._load(self.x[fields["rs1"]] + fields["imm"])
        if name == "csrrs" and (fields["csr"], fields["rs1"]) == (CSRS["FG0"], 0):
            return z3.ZeroExt(28, self.flags)
        if operation := _NARROW.get(name.removesuffix("i")):
            right = self.x[fields["rs2"]] if "rs2" in fields else constant(fields["imm"])
            return operation(self.x[fields["rs1"]], right)
        raise NoModelError

    def _indirect(self, instruction: Decoded) -> None:
        fields, is_load = instruction.fields, instruction.mnemonic == "bn.lid"
        register = known(self.x[fields["rd" if is_load else "rs2"]])
        if register is None or register > 31 - is_load or len(written_x(instruction)) > 1:
            raise NoModelError
        address = self.x[fields["rs1"]] + fields["imm"]
        self.demands.append(address & WORD_BYTES - 1 == 0)
        if is_load:
            self.wide[register] = z3.Concat([self._load(address + at) for at in range(28, -1, -4)])
        else:
            for at in range(0, WORD_BYTES, 4):
                self._store(address + at, z3.Extract(8 * at + 31, 8 * at, self.wide[register]))
        for number in written_x(instruction):
            self.x[number] += WORD_BYTES if fields["rs1_inc"] else 1

    def _wide(self, instruction: Decoded) -> None:
        name, fields = instruction.mnemonic[3:], instruction.fields
        is_modelled = name in (*_BITWISE, "add", "addc")
        if not is_modelled or fields["fg"] or fields["shift"] or fields["rd"] == 31:
            raise NoModelError
        a, b, carry = self.wide[fields["rs1"]], self.wide[fields["rs2"]], _bit(self.flags, 0)
        if name in _BITWISE:
            result = _BITWISE[name](a, b)
        else:
            total = z3.ZeroExt(1, a) + z3.ZeroExt(1, b)
            total += z3.ZeroExt(WORD_BITS, carry) if name == "addc" else 0
            result, carry = z3.Extract(WORD_BITS - 1, 0, total), _bit(total, WORD_BITS)
        is_zero = z3.If(result == 0, constant(1, 1), constant(0, 1))
        self.flags = z3.Concat(is_zero, _bit(result, 0), _bit(result, WORD_BITS - 1), carry)
        self.wide[fields["rd"]] = result
