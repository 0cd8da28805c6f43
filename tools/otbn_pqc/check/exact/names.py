# SPDX-License-Identifier: Apache-2.0
"""Running a routine with a name in place of each 32-bit lane. Internal.

It follows where lanes go, and knows no arithmetic: the same instruction on the same names gives the
same new names. So two runs that leave the same names leave the same values. That is quick enough to
try many thousands of paths.
"""

from collections.abc import Hashable
from itertools import count, islice

from otbn_pqc.asm import Decoded
from otbn_pqc.asm.isa import WSRS
from otbn_pqc.check.exact import words
from otbn_pqc.check.exact.machine import TermMachine
from otbn_pqc.check.walker import WORD_BYTES, X_MASK, Walker
from otbn_pqc.image import Image

LANES = 8
#: A lane with a negative name can hold other values on other paths, and so can what it is used for.
UNKNOWN = -1
ZERO = 1 << 16  # the names below it are the caller's to give

Names = tuple[int, ...]

_NOTHING = (UNKNOWN,) * LANES
_OF_OPERANDS_ALONE = {"and", "or", "xor", "add", "addi", "rshi", "pack", "unpk"}
_REGISTER_FIELDS = {"rd", "rs1", "rs2"}


class NameMachine(Walker[Names]):
    """It goes on from where `origin` is. `memory` has only what was stored since."""

    def __init__(self, image: Image, origin: TermMachine) -> None:
        super().__init__(image)
        self._origin, self._unused = origin, count(ZERO + 1)
        self._names: dict[Hashable, Names] = {}

    def _named(self, *how: Hashable) -> Names:
        if how not in self._names:
            self._names[how] = tuple(islice(self._unused, LANES))
        return self._names[how]

    def as_at_origin(self, register: str) -> Names:
        word = self._origin.word(register)
        return (ZERO,) * LANES if word == words.constant(0, 32 * LANES) else self._named(register)

    def _w(self, register: int | str) -> Names:
        return self.wide.get(f"w{register}" if isinstance(register, int) else register, _NOTHING)

    def _load(self, address: int) -> Names:
        if address % WORD_BYTES:
            raise self._stuck("this address is not aligned")
        return self.memory.get(address) or self._named(address)

    def _narrow_access(self, instruction: Decoded) -> int | None:
        address = self._x(instruction.fields["rs1"]) + instruction.fields["imm"] & X_MASK
        if instruction.mnemonic == "sw" or address - address % WORD_BYTES in self.memory:
            raise self._stuck("the proof cannot follow part of a word here")
        return self._origin.known_at(address)

    def _execute(self, instruction: Decoded) -> None:
        mnemonic, fields = instruction.mnemonic, instruction.fields
        if mnemonic in ("bn.lid", "bn.sid", "bn.movr"):
            self._indirect(instruction)
        elif mnemonic.startswith("bn."):
            result = self._wide_result(instruction)
            self.wide[f"w{fields['rd']}"] = result
        elif fields and "csr" not in fields:
            self._scalar(instruction)
        else:
            raise self._stuck(f"the exact check has no model of {instruction}")

    def _wide_result(self, instruction: Decoded) -> Names:
        name, fields = instruction.mnemonic[3:], instruction.fields
        if name == "wsrr" and fields["wsr"] == WSRS["MOD"]:
            return self._w("MOD")
        if name == "mov":
            return self._w(fields["rs1"])
        if name == "trans" or not (name in _OF_OPERANDS_ALONE or "elen" in fields):
            raise self._stuck(f"the exact check has no model of {instruction}")
        a, b = self._w(fields["rs1"]), self._w(fields["rs2"]) if "rs2" in fields else ()
        if name == "rshi" and fields["shift"] % 32 == 0:
            return (b + a)[fields["shift"] // 32 :][:LANES]
        operands = a + b + self._w("MOD")
        if min(operands) < 0:
            return _NOTHING
        options = (value for field, value in fields.items() if field not in _REGISTER_FIELDS)
        return self._named(name, *options, operands)
