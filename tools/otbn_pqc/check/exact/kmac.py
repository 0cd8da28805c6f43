# SPDX-License-Identifier: Apache-2.0
"""KMAC for the proofs: always ready, and with any output, in any two shares. Internal."""

from collections.abc import Callable, Iterable, Iterator

from otbn_pqc.asm import Decoded
from otbn_pqc.asm.isa import CSRS, WSRS
from otbn_pqc.check.exact import words
from otbn_pqc.check.exact.trial import Constants, Trial
from otbn_pqc.check.exact.words import Word

_FIRST, _SECOND = WSRS["KMAC_DATA_S0"], WSRS["KMAC_DATA_S1"]
_LANE_BITS = 64

#: What hash_init leaves in the hash's own registers.
IDLE = {"x30": 1, "x31": 0}


def reads_output(instruction: Decoded) -> bool:
    return instruction.mnemonic == "bn.wsrr" and instruction.fields["wsr"] in (_FIRST, _SECOND)


def status_after(c: Constants, commands: Iterable[int]) -> int:
    last = [c.KMAC_DONE, *(each for each in commands if each in (c.KMAC_PROCESS, c.KMAC_DONE))][-1]
    return c.KMAC_READY | c.KMAC_RSP_VALID * (last == c.KMAC_PROCESS)


class Kmac:
    """`output` gives the string of bits for a message, whichever `function` is chosen."""

    def __init__(self, t: Trial, output: Callable[[Word], Word]) -> None:
        self._t, self._output = t, output
        self.status, self._strobe = t.c.KMAC_READY, 0
        self._data = self._mask = words.anything(_LANE_BITS)
        self._message: Word = []
        self._lanes: Iterator[Word] = iter(())
        self.function: int | None = None
        self.lanes_read = 0  # of this message's output

    def command(self, command: int) -> None:
        c = self._t.c
        if command == c.KMAC_SEND:
            sent = words.cut(self._data, 0, 8 * self._strobe.bit_count())
            self._message = [*self._message, *sent]
        elif command == c.KMAC_PROCESS:
            self._lanes = iter(words.split(self._output(self._message), _LANE_BITS))
            self._message, self.status, self.lanes_read = [], status_after(c, [command]), 0
        elif command == c.KMAC_DONE:
            self._lanes, self.status = iter(()), status_after(c, [command])

    def _share(self, wsr: int) -> Word:
        if wsr == _SECOND:
            return self._mask
        self._mask, self.lanes_read = words.anything(_LANE_BITS), self.lanes_read + 1
        return words.bitwise("xor", next(self._lanes, words.anything(_LANE_BITS)), self._mask)

    def execute(self, instruction: Decoded) -> bool:
        """Whether the instruction was KMAC's."""
        t, fields = self._t, instruction.fields
        csr, wsr = fields.get("csr"), fields.get("wsr")
        if csr == CSRS["KMAC_STATUS"] and fields["rd"]:
            t.machine.narrow.pop(fields["rd"], None)
            t.machine.x[fields["rd"]] = self.status
        elif csr == CSRS["KMAC_CTRL"] and not fields["rd"]:
            self.command(t.known(fields["rs1"]))
        elif csr == CSRS["KMAC_STRB"] and not fields["rd"]:
            self._strobe = t.known(fields["rs1"])
        elif csr == CSRS["KMAC_CFG"] and not fields["rd"]:
            self.function = t.known(fields["rs1"])
        elif wsr in (_FIRST, _SECOND) and "rd" in fields:
            t.machine.wide[f"w{fields['rd']}"] = [*self._share(wsr), *words.constant(0, 192)]
        elif wsr == _FIRST:
            self._data = t.machine.word(fields["rs1"])
        else:
            return wsr == _SECOND
        return True
