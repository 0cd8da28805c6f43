"""Two ways to run the driver against a Chip: on an emulated rv32imc CPU, or as a process.

Both can `place` bytes in memory, `read` them back, `release` them, and `invoke` a function.
"""

import struct
import subprocess
import tempfile
from collections import Counter
from functools import cache

import unicorn
from unicorn import riscv_const as riscv

from tests.firmware.chip import BLOCK_BYTES, KMAC_BASE, BusError
from tests.firmware.objects import addresses, open_elf

_PAGE = 0x1000
_HEAP, _HEAP_BYTES = 0x30000000, 0x100000
_STACK, _STACK_BYTES = 0x38000000, 0x2000
_RETURN = 0x3C000000
_PAINT = b"\xa5"
_MAX_INSTRUCTIONS = 10_000_000

_addresses = cache(addresses)


@cache
def _segments(path):
    loaded = [s for s in open_elf(path).iter_segments("PT_LOAD") if s["p_memsz"]]
    return [(s["p_vaddr"], s.data().ljust(s["p_memsz"], b"\0"), s["p_flags"] & 2) for s in loaded]


class Rv32:
    """unicorn, with flash that cannot be written and the chip's two blocks on its bus."""

    WORD = "I"

    def __init__(self, elf, chip):
        self.chip, self.symbols = chip, _addresses(elf)
        self.stack_used = 0  # by the last call
        self._uc = uc = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
        self._next, self._refusal = _HEAP, None
        self._ram = [(_STACK, _STACK_BYTES)]
        pages = {}
        for address, data, writable in _segments(elf):
            for page in range(address - address % _PAGE, address + len(data), _PAGE):
                pages[page] = pages.get(page, 0) | writable
            self._ram += [(address, len(data))] if writable else []
        for page, writable in pages.items():
            other = unicorn.UC_PROT_WRITE if writable else unicorn.UC_PROT_EXEC
            uc.mem_map(page, _PAGE, unicorn.UC_PROT_READ | other)
        for address, data, _ in _segments(elf):
            uc.mem_write(address, data)
        for address, size in ((_HEAP, _HEAP_BYTES), (_STACK, _STACK_BYTES)):
            uc.mem_map(address, size, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE)
        uc.mem_map(_RETURN, _PAGE)
        uc.mmio_map(
            KMAC_BASE,
            2 * BLOCK_BYTES,
            self._on_read,
            None,
            lambda uc, offset, size, value, _: chip.write(KMAC_BASE + offset, value, size),
            None,
        )

    def _on_read(self, uc, offset, size, _):
        try:
            return self.chip.read(KMAC_BASE + offset, size)
        except BusError as error:  # unicorn needs a number even so
            self._refusal = error
            uc.emu_stop()
            return 0

    def close(self):
        del self._uc

    def place(self, data):
        address = self._next
        self._next += len(data) + -len(data) % 16 + 16
        self._uc.mem_write(address, data)
        return address

    def read(self, address, size):
        return bytes(self._uc.mem_read(address, size))

    def release(self):
        self._next = _HEAP

    def own_memory(self):
        """The stack and the program's variables: all RAM but the caller's buffers."""
        return b"".join(self.read(*area) for area in self._ram)

    def invoke(self, function, *words):
        uc = self._uc
        uc.mem_write(_STACK, _PAINT * _STACK_BYTES)
        uc.reg_write(riscv.UC_RISCV_REG_SP, _STACK + _STACK_BYTES)
        uc.reg_write(riscv.UC_RISCV_REG_RA, _RETURN)
        for number, word in enumerate(words):
            uc.reg_write(riscv.UC_RISCV_REG_A0 + number, word)
        uc.emu_start(self.symbols[function], _RETURN, count=_MAX_INSTRUCTIONS)
        if self._refusal:
            raise self._refusal
        assert uc.reg_read(riscv.UC_RISCV_REG_PC) == _RETURN, f"{function} does not return"
        touched = len(self.read(_STACK, _STACK_BYTES).lstrip(_PAINT))
        self.stack_used = touched + -touched % 16
        return uc.reg_read(riscv.UC_RISCV_REG_A0)

    def count_instructions(self, function):
        """From now on count into the Counter returned: "all", and "inside" one function."""
        counts, entry, back = Counter(), self.symbols[function], None

        @cache
        def length(address, size):
            code, at, instructions = self.read(address, size), 0, 0
            while at < size:
                at, instructions = at + (4 if code[at] & 3 == 3 else 2), instructions + 1
            return instructions

        def on_block(uc, address, size, _):
            nonlocal back
            if address == entry:
                back = uc.reg_read(riscv.UC_RISCV_REG_RA)
            elif address == back:
                back = None
            counts["all"] += length(address, size)
            counts["inside"] += length(address, size) if back else 0

        self._uc.hook_add(unicorn.UC_HOOK_BLOCK, on_block)
        self._uc.ctl_flush_tb()
        return counts


class Native:
    """The other end of native_host.c. A sanitizer's finding ends the process and fails the test."""

    WORD = "Q"
    _MESSAGE = struct.Struct("<3Q")

    def __init__(self, program, chip):
        self.chip, self.symbols = chip, _addresses(program)
        self._blocks = []
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives until `close`)
        self._process = subprocess.Popen(
            [program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            # The driver has no heap, and the leak check needs ptrace, which sandboxes may refuse.
            env={"ASAN_OPTIONS": "detect_leaks=0:detect_stack_use_after_return=1"},
        )

    def close(self):
        self._process.communicate()
        self._log.close()

    def _send(self, kind, first, second=0, data=b""):
        self._process.stdin.write(self._MESSAGE.pack(ord(kind), first, second) + data)
        self._process.stdin.flush()

    def _receive(self, size):
        data = self._process.stdout.read(size)
        if len(data) < size:
            self._process.wait()
            self._log.seek(0)
            raise AssertionError(f"the driver crashed:\n{self._log.read().decode()}")
        return data

    def _result(self):
        while True:
            kind, first, second = self._MESSAGE.unpack(self._receive(self._MESSAGE.size))
            if kind == ord("w"):
                self.chip.write(first, second)
            elif kind == ord("r"):
                self._send("=", self.chip.read(first))
            else:
                return first

    def place(self, data):
        self._send("a", len(data), data=data)
        self._blocks.append(self._result())
        return self._blocks[-1]

    def read(self, address, size):
        self._send("g", address, size)
        return self._receive(size)

    def release(self):
        while self._blocks:
            self._send("f", self._blocks.pop())

    def invoke(self, function, argument):
        self._send("c", self.symbols[function], argument)
        return self._result()
