# SPDX-License-Identifier: Apache-2.0
"""Running a routine with terms in place of its data. Internal.

A register or a word of memory that nothing has set is a further input, so no result that depends
on it can be proved.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from otbn_pqc.asm import Decoded
from otbn_pqc.asm.isa import CSRS, FLAGS, LANE_BITS, WSRS
from otbn_pqc.check.exact import adders, terms, vector, words
from otbn_pqc.check.exact.terms import BITWISE, ZERO, Term
from otbn_pqc.check.exact.words import Word
from otbn_pqc.check.intervals_lanes import WORD_BITS, Step
from otbn_pqc.check.static_effects import written_x
from otbn_pqc.check.static_flow import RETURN
from otbn_pqc.check.walker import WORD_BYTES, X_MASK, Walker
from otbn_pqc.image import Image

_ZEROS = words.constant(0, WORD_BITS)
_SPECIAL = {WSRS["MOD"]: "MOD", WSRS["ACC"]: "ACC"}
_SUMS = {"add": 1, "addi": 1, "addc": 1, "sub": -1, "subi": -1, "subb": -1}


class _Flags(NamedTuple):
    carry: Term
    result: Word  # what the other three describe


class TermMachine(Walker[Word]):
    """Each word is a row of slices of terms."""

    def __init__(self, image: Image) -> None:
        super().__init__(image)
        self.adder = adders.Adder()
        #: The 32-bit registers that depend on the inputs.
        self.narrow: dict[int, Term] = {}
        self.flags: dict[int, _Flags] = {}
        #: By the address of a routine, what happens in place of it.
        self.stand_ins: dict[int, Callable[[], None]] = {}
        #: Executes an instruction that speaks to other hardware, and says whether it was one.
        self.peripheral: Callable[[Decoded], bool] = lambda instruction: False
        self.visited: set[int] = set()
        self.wide["w31"] = _ZEROS
        for address in range(0, len(image.data) - WORD_BYTES + 1, WORD_BYTES):
            value = int.from_bytes(image.data[address : address + WORD_BYTES], "little")
            self.memory[address] = words.constant(value, WORD_BITS)

    def _fetch(self, address: int) -> Decoded | None:
        if address in self.stand_ins:
            self.stand_ins[address]()
            return RETURN
        self.visited.add(address)
        return super()._fetch(address)

    def _w(self, register: int | str) -> Word:
        name = f"w{register}" if isinstance(register, int) else register
        return self.wide.get(name) or self.wide.setdefault(name, words.anything(WORD_BITS))

    def _load(self, address: int) -> Word:
        if address % WORD_BYTES:
            raise self._stuck("this address is not aligned")
        return self.memory.get(address) or words.anything(WORD_BITS)

    def _store(self, address: int, word: Word) -> None:
        self._load(address)  # which refuses one that is not aligned
        super()._store(address, word)

    def _flags(self, group: int) -> _Flags:
        return self.flags.get(group) or _Flags(terms.variable(0, 1), words.anything(WORD_BITS))

    def _execute(self, instruction: Decoded) -> None:
        mnemonic, fields = instruction.mnemonic, instruction.fields
        if self.peripheral(instruction):
            return
        try:
            if mnemonic in ("bn.lid", "bn.sid", "bn.movr"):
                self._indirect(instruction)
            elif mnemonic == "bn.wsrw" and fields["wsr"] in _SPECIAL:
                self.wide[_SPECIAL[fields["wsr"]]] = self._w(fields["rs1"])
            elif mnemonic == "bn.cmp":
                carry = adders.borrow(self._w(fields["rs1"]), self._shifted(instruction, "rs2"))
                self.flags[fields["fg"]] = _Flags(carry, words.anything(WORD_BITS))
            elif mnemonic.startswith("bn.mulqacc"):
                self._multiply_quarters(instruction)
            elif mnemonic == "bn.trans":
                self._scatter(instruction)
            elif mnemonic.startswith("bn."):
                result = self._wide_result(instruction)
                self.wide[f"w{fields['rd']}"] = result
                if instruction.changes_acc:
                    self.wide.pop("ACC", None)
            else:
                self._narrow(instruction)
        except adders.CarryError:
            raise self._stuck("a lane can carry into the next, or borrow from it") from None

    def _no_model(self, instruction: Decoded) -> Exception:
        return self._stuck(f"the exact check has no model of {instruction}")

    # The 32-bit registers

    def _narrow(self, instruction: Decoded) -> None:
        """Of their operations on data, only those that read a flag or count."""
        mnemonic, fields, result = instruction.mnemonic, instruction.fields, None
        if mnemonic == "csrrs" and fields["rs1"] == 0 and fields["csr"] - CSRS["FG0"] in (0, 1):
            carry, word = self._flags(fields["csr"] - CSRS["FG0"])
            value = words.number(word)
            top, bottom = (terms.digit(value, 1 << bit, 2) for bit in (WORD_BITS - 1, 0))
            others = top + 2 * bottom + 4 * (1 - terms.at_least(value, 1))
            result = carry + 2 * (terms.variable(0, 7) if others.parts else others)
        elif "csr" in fields or not fields:
            raise self._no_model(instruction)
        elif mnemonic == "andi" and fields["rs1"] in self.narrow and fields["imm"] == 1:
            result = self.narrow[fields["rs1"]] % 2
        elif mnemonic == "addi" and fields["rs1"] in self.narrow:
            result = (self.narrow[fields["rs1"]] + fields["imm"]) % (X_MASK + 1)
        self._scalar(instruction)
        for register in written_x(instruction):
            self.narrow.pop(register, None)
            if result:
                self.set_value(register, result)

    def _are_equal(self, first: int, second: int) -> bool:
        """Two counters may depend on the inputs, if their difference does not."""
        difference = self.value(first) - self.value(second)
        return super()._are_equal(first, second) if difference.parts else not difference.offset

    def set_value(self, register: int, value: Term) -> None:
        self.x.pop(register, None)
        self.narrow.pop(register, None)
        if value.parts:
            self.narrow[register] = value
        else:
            self.x[register] = value.offset

    def word(self, register: int | str) -> Word:
        return self._w(register)

    def known_at(self, address: int) -> int | None:
        """32 bits of memory, unless they depend on the inputs."""
        lane = address % WORD_BYTES // 4
        value = words.number(words.cut(self._load(address - 4 * lane), 32 * lane, 32))
        return None if value.parts else value.offset

    def replay(self, addresses: Iterable[int]) -> None:
        """Execute these instructions, of which none is a branch, jump or loop."""
        for address in addresses:
            self._step, instruction = Step(address), self.code[address // 4]
            assert instruction
            self._execute(instruction)

    def value(self, register: int) -> Term:
        """A 32-bit register."""
        if register in self.x:
            return Term(self.x[register])
        return self.narrow.get(register) or terms.variable(0, X_MASK)

    def _narrow_access(self, instruction: Decoded) -> int | None:
        fields = instruction.fields
        address = self._x(fields["rs1"]) + fields["imm"] & X_MASK
        if instruction.mnemonic == "lw":
            return self.known_at(address)
        lane = address % WORD_BYTES // 4
        word = self._load(address - 4 * lane)
        stored = words.holding(self.value(fields["rs2"]), 32)
        self._store(address - 4 * lane, words.replaced(word, lane, stored))
        return None

    # Whole words

    def _shifted(self, instruction: Decoded, operand: str) -> Word:
        fields = instruction.fields
        if operand not in fields:
            return words.constant(fields["imm"], WORD_BITS)
        word = self._w(fields[operand])
        return words.shift(word, fields["shift"], fields["right"]) if fields["shift"] else word

    def _wide_result(self, instruction: Decoded) -> Word:
        name, fields = instruction.mnemonic[3:], instruction.fields
        if name == "wsrr" and fields["wsr"] in _SPECIAL:
            return self._w(_SPECIAL[fields["wsr"]])
        if "elen" in fields:
            return self._vector(instruction)
        if name in (*BITWISE, *_SUMS, "not"):
            flags = self.flags[fields["fg"]] = self._with_flags(instruction)
            return flags.result
        if name == "mov":
            return self._w(fields["rs1"])
        if name not in ("sel", "rshi", "unpk", "pack"):
            raise self._no_model(instruction)
        a, b = self._w(fields["rs1"]), self._w(fields["rs2"])
        if name == "sel":
            if FLAGS[fields["flag"]] != "C":
                raise self._no_model(instruction)
            change = self._flags(fields["fg"]).carry * (words.number(a) - words.number(b))
            return words.holding(words.number(b) + change, WORD_BITS)
        both = [*b, *a]
        if name == "unpk":
            lanes = words.split(words.cut(both, fields["shift"], 8 * 24), 24)
            return [field for lane in lanes for field in (*lane, *words.constant(0, 8))]
        if name == "pack":
            dense = [field for lane in words.split(both, 32) for field in words.cut(lane, 0, 24)]
            both = [*words.constant(0, 64), *dense, *words.constant(0, 64)]
        return words.joined(words.cut(both, fields["shift"], WORD_BITS))

    def _with_flags(self, instruction: Decoded) -> _Flags:
        name, fields = instruction.mnemonic[3:], instruction.fields
        carry = self._flags(fields["fg"]).carry
        if name == "not":
            ones = words.constant(-1, WORD_BITS)
            return _Flags(carry, words.bitwise("xor", self._shifted(instruction, "rs1"), ones))
        a, b = self._w(fields["rs1"]), self._shifted(instruction, "rs2")
        if name in BITWISE:
            return _Flags(carry, words.bitwise(name, a, b))
        sign = _SUMS[name]
        total, carry = self.adder.add(
            a, b, sign, carry * sign if name in ("addc", "subb") else ZERO
        )
        return _Flags(carry * sign, total)

    def _multiply_quarters(self, instruction: Decoded) -> None:
        fields = instruction.fields
        a, b = (words.cut(self._w(fields[f"rs{n}"]), 64 * fields[f"q{n}"], 64) for n in (1, 2))
        start = _ZEROS if fields["zero"] else self._w("ACC")
        self.wide["ACC"] = total = self.adder.multiply(start, a, b, fields["shift"])
        if "upper" in fields:
            self.wide["ACC"] = words.shift(total, 128, True)
            total = words.replaced(self._w(fields["rd"]), fields["upper"], words.cut(total, 0, 128))
        if "rd" in fields:
            self.wide[f"w{fields['rd']}"] = total
            carry = self._flags(fields["fg"]).carry
            self.flags[fields["fg"]] = _Flags(carry, words.anything(WORD_BITS))

    # Lanes

    def _scatter(self, instruction: Decoded) -> None:
        fields = instruction.fields
        bits = LANE_BITS[fields["elen"]]
        source = words.split(self._w(fields["rs1"]), bits)
        for register, lane in zip(instruction.written_words, source, strict=True):
            self.wide[f"w{register}"] = words.replaced(self._w(register), fields["imm"], lane)

    def _vector(self, instruction: Decoded) -> Word:
        try:
            return vector.result(instruction, self._w)
        except vector.NoModelError as error:
            raise self._stuck(f"the exact check has no model of {instruction}{error}") from None
