# SPDX-License-Identifier: Apache-2.0
"""Following a routine's instructions with something else in place of its data. Internal.

Addresses, counts and branches must not depend on that data, so one run stands for all inputs.
"""

import struct
from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from otbn_pqc.asm import Decoded, decode
from otbn_pqc.check.intervals_lanes import WORD_BITS, Blame, Step
from otbn_pqc.check.static_effects import ARITHMETIC, written_wide, written_x
from otbn_pqc.check.static_flow import RETURN, loop_end
from otbn_pqc.image import Image

WORD_BYTES = WORD_BITS // 8
X_MASK = 0xFFFFFFFF
_MAX_INSTRUCTIONS = 200_000

#: What stands for a 256-bit word.
Word = TypeVar("Word")


class StuckError(Exception):
    """The run cannot go on at `blame.address`."""

    def __init__(self, blame: Blame) -> None:
        super().__init__(blame.reason)
        self.blame = blame


class Walker(ABC, Generic[Word]):
    """OTBN's registers and memory. What is missing from `x`, `wide` or `memory` is unknown."""

    def __init__(self, image: Image) -> None:
        words = struct.iter_unpack("<I", image.text)
        self.code = [decode(word, image.features) for (word,) in words]
        self.x: dict[int, int] = {0: 0}
        self.wide: dict[str, Word] = {}  # w0 to w31, ACC and MOD
        self.memory: dict[int, Word] = {}
        #: The instruction that last stored each word.
        self.stored_by: dict[int, int] = {}
        self._step = Step(0)
        self._calls: list[int] = []
        self._loops: list[list[int]] = []  # start, end and iterations left

    @property
    def address(self) -> int:
        """Of the instruction that is running."""
        return self._step.address

    @property
    def is_nested(self) -> bool:
        """Whether that is within a call or a hardware loop."""
        return bool(self._calls or self._loops)

    @abstractmethod
    def _execute(self, instruction: Decoded) -> None:
        """Any instruction but a branch, jump or loop. `_scalar` and `_indirect` do their share."""

    @abstractmethod
    def _w(self, register: int | str) -> Word: ...

    @abstractmethod
    def _load(self, address: int) -> Word: ...

    @abstractmethod
    def _narrow_access(self, instruction: Decoded) -> int | None:
        """Do a `lw` or `sw`, and give what was loaded if that is known."""

    def call(self, address: int) -> None:
        """Run from `address` to its `ret`."""
        calls, loops = self._calls, self._loops = list[int](), list[list[int]]()
        for _ in range(_MAX_INSTRUCTIONS):
            self._step = Step(address)
            instruction = self._fetch(address)
            if instruction is None or (instruction.mnemonic == "jalr" and instruction != RETURN):
                raise self._stuck("a proof cannot follow this instruction")
            mnemonic, fields, following = instruction.mnemonic, instruction.fields, address + 4
            if mnemonic == "jalr":
                if not calls:
                    return
                following = calls.pop()
            elif mnemonic == "jal":
                calls += [following] * (fields["rd"] == 1)
                following = address + fields["imm"]
            elif mnemonic in ("beq", "bne"):
                if self._are_equal(fields["rs1"], fields["rs2"]) == (mnemonic == "beq"):
                    following = address + fields["imm"]
            elif "body" in fields:
                count = fields["imm"] if mnemonic == "loopi" else self._x(fields["rs1"])
                loops.append([following, loop_end(address, instruction), count])
            else:
                self._execute(instruction)
                if loops and loops[-1][1] == following:
                    loops[-1][2] -= 1
                    following = loops[-1][0] if loops[-1][2] else loops.pop()[1]
            address = following
        raise self._stuck(f"still running after {_MAX_INSTRUCTIONS} instructions")

    def _fetch(self, address: int) -> Decoded | None:
        return self.code[address // 4]

    def _stuck(self, reason: str) -> StuckError:
        return StuckError(self._step.blame(reason))

    def _x(self, register: int) -> int:
        if register not in self.x:
            raise self._stuck(
                f"x{register} steers this, but depends on more than the u32 arguments"
            )
        return self.x[register]

    def _are_equal(self, first: int, second: int) -> bool:
        return self._x(first) == self._x(second)

    def _scalar(self, instruction: Decoded) -> None:
        mnemonic, fields = instruction.mnemonic, instruction.fields
        result = None
        if mnemonic == "lui":
            result = fields["imm"] << 12
        elif operation := ARITHMETIC.get(mnemonic.removesuffix("i")):
            left = self.x.get(fields["rs1"])
            right = self.x.get(fields["rs2"]) if "rs2" in fields else fields["imm"] & X_MASK
            result = None if left is None or right is None else operation(left, right) & X_MASK
        elif mnemonic in ("lw", "sw"):
            result = self._narrow_access(instruction)
        for name in written_wide(instruction):
            self.wide.pop(name, None)
        for register in written_x(instruction):
            self.x.pop(register, None)
            if result is not None:
                self.x[register] = result

    def _store(self, address: int, word: Word) -> None:
        self.memory[address] = word
        self.stored_by[address] = self._step.address

    def _indirect(self, instruction: Decoded) -> None:
        mnemonic, fields = instruction.mnemonic, instruction.fields
        source = self._x(fields["rs1"]) + fields.get("imm", 0) & X_MASK
        if mnemonic == "bn.sid":
            self._store(source, self._w(self._x(fields["rs2"])))
        else:
            word = self._load(source) if mnemonic == "bn.lid" else self._w(source)
            self.wide[f"w{self._x(fields['rd'])}"] = word
        for register in written_x(instruction):
            self.x[register] += WORD_BYTES if "imm" in fields and fields["rs1_inc"] else 1
