"""otbn_sim_test on OpenTitan's `exp`, `dexp` and `testcase` files. Internal.

docs/bazel.md describes the formats.
"""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import hjson

from bazel import program
from otbn_pqc.image import Image
from otbn_pqc.sim import Machine, OtbnFault

_REGISTER = re.compile(r"[xw]([12]?[0-9]|3[01])")
_HEX = "(?:[0-9a-fA-F]{2})+"


@dataclass
class State:
    """Register values, and little-endian bytes by DMEM label or address."""

    regs: dict[str, int] = field(default_factory=dict)
    dmem: dict[str, bytes] = field(default_factory=dict)


@dataclass
class Case:
    """What to run, on what, and what must come out."""

    entry: int | None = None  # a routine's address, or None for the whole program
    given: State = field(default_factory=State)
    expected: State = field(default_factory=State)


def _assignments(path: Path, separator: str, value: str) -> dict[str, str]:
    """Read lines of the form NAME SEPARATOR VALUE."""
    found: dict[str, str] = {}
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        if line := line.partition("#")[0].strip():
            match = re.fullmatch(rf"(\w+)\s*{separator}\s*({value})", line)
            if not match:
                raise ValueError(f"{path}:{number}: expected NAME {separator} VALUE")
            if match[1] in found:
                raise ValueError(f"{path}:{number}: {match[1]} is given twice")
            found[match[1]] = match[2]
    return found


def read_expectations(exp: Path | None, dexp: Path | None) -> Case:
    """Read an `exp` file, a `dexp` file, or both."""
    regs = _assignments(exp, "=", "0x[0-9a-fA-F]+|0|[1-9][0-9]*") if exp else {}
    dmem = _assignments(dexp, ":", _HEX) if dexp else {}
    return Case(
        expected=State(
            {name: int(text, 0) for name, text in regs.items()},
            {name: bytes.fromhex(text)[::-1] for name, text in dmem.items()},
        )
    )


def _table(value: Any, what: str, keys: Sequence[str] | None = None) -> Mapping[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be an object")
    if keys and (unknown := set(value) - set(keys)):
        raise ValueError(f"{what} has the unknown key {min(unknown)!r}")
    return value


def _address(image: Image, label: str) -> int:
    if re.fullmatch("0x[0-9a-fA-F]+", label):
        return int(label, 16)
    if label not in image.symbols:
        raise ValueError(f"the program has no symbol {label!r}")
    return image.symbols[label].address


def _bytes(image: Image, text: Any) -> bytes:
    """A big-endian hex string, or the address of a symbol."""
    if not isinstance(text, str):
        raise ValueError(f'{text!r} must be a string: "0x..." or a symbol')
    text = "".join(text.split())
    if digits := re.fullmatch("0x([0-9a-fA-F]+)", text):
        return int(text, 16).to_bytes((len(digits[1]) + 1) // 2, "little")
    return _address(image, text).to_bytes(4, "little")


def _state(image: Image, value: Any, what: str) -> State:
    parts = _table(value, what, ["regs", "dmem"])
    regs, dmem = (_table(parts.get(key, {}), f"{what}.{key}") for key in ("regs", "dmem"))
    return State(
        {name: int.from_bytes(_bytes(image, text), "little") for name, text in regs.items()},
        {name: _bytes(image, text) for name, text in dmem.items()},
    )


def _mismatches(machine: Machine, image: Image, case: Case) -> Iterator[str]:
    for name in case.given.regs:
        if not _REGISTER.fullmatch(name):
            raise ValueError(f"{name} cannot be an input: only x and w registers can")
    for label, data in case.given.dmem.items():
        machine.write(_address(image, label), data + bytes(-len(data) % 4), pad=False)

    special = {"ERR_BITS": 0}
    registers: dict[str, Any] = case.given.regs
    try:
        if case.entry is None:
            run = machine.run(**registers)
        else:
            run = machine.call(case.entry, **registers)
        special["INSN_CNT"] = run.instructions
    except OtbnFault as fault:
        if not case.expected.regs.get("ERR_BITS"):
            yield f"unexpected fault: {fault}"
            return
        special |= {"ERR_BITS": fault.err_bits, "INSN_CNT": fault.instructions}

    for name, wanted in case.expected.regs.items():
        if _REGISTER.fullmatch(name):
            actual = (machine.x if name[0] == "x" else machine.w)[int(name[1:])]
        elif name in special:
            actual = special[name]
        else:
            raise ValueError(f"{name} cannot be checked: use x0-x31, w0-w31, {', '.join(special)}")
        if actual != wanted:
            yield f"{name} is {actual:#x}, not {wanted:#x}"
    for label, data in case.expected.dmem.items():
        found = machine.read(_address(image, label), len(data))
        if found != data:
            yield f"{label} is 0x{found[::-1].hex()}, not 0x{data[::-1].hex()}"


def check(arguments: Sequence[str]) -> list[str]:
    """Run the test that a command line describes, and list what differs."""
    parser = program.parser()
    for kind in ("exp", "dexp", "testcase"):
        parser.add_argument(f"--{kind}", type=Path)
    options = parser.parse_args(arguments)

    if options.testcase:
        document = hjson.loads(options.testcase.read_text(encoding="utf-8-sig"))
        table = _table(document, str(options.testcase), ["entrypoint", "input", "output"])
        entry = str(table.get("entrypoint", 0))
        entry = hex(int(entry)) if entry.isdecimal() else entry
        image = program.assemble(options, () if entry.startswith("0x") else (entry,)).image
        states = (_state(image, table.get(key, {}), key) for key in ("input", "output"))
        case = Case(None if entry == "0x0" else _address(image, entry), *states)
    else:
        image = program.assemble(options).image
        case = read_expectations(options.exp, options.dexp)
    if case.expected == State():
        raise ValueError("the test expects nothing, so it could not fail")
    return list(_mismatches(Machine(image), image, case))


if __name__ == "__main__":
    try:
        sys.exit("\n".join(check(sys.argv[1:])) or 0)
    except ValueError as error:
        sys.exit(f"error: {error}")
