# SPDX-License-Identifier: Apache-2.0
"""Parsing an instruction's operands, as far as is possible without knowing any name. Internal."""

import difflib
import re
from dataclasses import dataclass, field
from functools import lru_cache

from otbn_pqc.asm.errors import AsmError
from otbn_pqc.asm.expression import Expression, parse_expression
from otbn_pqc.asm.isa import CSRS, FLAGS, LANE_SUFFIXES, OPCODES, STAR_OPCODES, WSRS, Opcode
from otbn_pqc.asm.source import split_arguments

_ALIASES = {"nop": ("addi", "x0, x0, 0"), "ret": ("jalr", "x0, x1, 0")}
_ALIASES["unimp"] = ("csrrw", "x0, 0xc00, x0")
_ROLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_FLAG = re.compile(rf"(?:FG([01])\.)?([{FLAGS}])")
_SYNTAX = {
    "x": "xN",
    "w": "wN",
    "index": "xN[++]",
    "number": "NUMBER",
    "target": "LABEL",
    "memory": "OFFSET(xN)",
    "special": "SPECIAL_REGISTER",
    "shifted": "wN [<< or >> BITS]",
    "funnel": "wN >> BITS",
    "quarter": "wN.QUARTER",
    "half": "wN.L or wN.U",
    "group": "[FG0 or FG1]",
    "flag": "[FGn.]FLAG",
}


def _spellings(opcodes: dict[str, Opcode]) -> dict[str, tuple[Opcode, dict[str, int]]]:
    found: dict[str, tuple[Opcode, dict[str, int]]] = {}
    for mnemonic, opcode in opcodes.items():
        for elen in opcode.lanes:
            for name in (mnemonic, opcode.name):
                found[name + LANE_SUFFIXES[elen]] = opcode, {"elen": elen}
        if not opcode.lanes:
            found[mnemonic] = opcode, {}
        if "zero" in opcode.fields:
            found[f"{mnemonic}.z"] = opcode, {"zero": 1}
    return found


_STAR_SPELLINGS = _spellings(STAR_OPCODES)
_SPELLINGS = _STAR_SPELLINGS | _spellings(OPCODES)
MNEMONICS = frozenset({*_SPELLINGS, *_ALIASES, "li", "la", "endloop"})


@dataclass(frozen=True, slots=True)
class RegisterOperand:
    """A register or role by `name`, or w(`number`) or x(`number`), where `name` is the letter."""

    name: str
    number: Expression | None = None


@dataclass(slots=True)
class Template:
    """An instruction's fields: those that are known, and how to compute the others."""

    opcode: Opcode
    known: dict[str, int]
    registers: list[tuple[str, str, RegisterOperand]] = field(default_factory=list)
    #: Field, expression, and the register files whose roles give way to symbols of the same name.
    numbers: list[tuple[str, Expression, str]] = field(default_factory=list)


def _closing(text: str, start: int) -> int:
    """The index of the parenthesis that closes the one at `start`."""
    depth = 0
    for index in range(start, len(text)):
        depth += (text[index] == "(") - (text[index] == ")")
        if depth == 0:
            return index
    raise AsmError(f"')' is missing in '{text}'")


def _take_register(text: str) -> tuple[RegisterOperand, str]:
    """The register that `text` begins with, and what follows it."""
    if text[:2] in ("w(", "x("):
        end = _closing(text, 1)
        return RegisterOperand(text[0], parse_expression(text[2:end])), text[end + 1 :].strip()
    match = _ROLE.match(text)
    if not match:
        raise AsmError(f"expected a register, not '{text}'")
    return RegisterOperand(match[0]), text[match.end() :].strip()


@lru_cache(maxsize=1 << 12)
def parse_register(text: str) -> RegisterOperand:
    """An operand that is a register and nothing else."""
    register, rest = _take_register(text)
    if rest:
        raise AsmError(f"expected a register, not '{text}'")
    return register


def _split_memory(text: str) -> tuple[str, str]:
    """OFFSET(BASE) as its two parts."""
    depth = 0
    for index in reversed(range(len(text) if text.endswith(")") else 0)):
        depth += (text[index] == ")") - (text[index] == "(")
        if depth == 0:
            return text[:index].strip() or "0", text[index + 1 : -1].strip()
    raise AsmError(f"expected OFFSET(REGISTER), not '{text}'")


def _parse_register_operand(template: Template, kind: str, name: str, text: str) -> bool:
    """Parse a register and what is attached to it. False if that is not of this kind."""
    register, rest = _take_register(text)
    template.registers.append((name, "x" if kind in ("x", "index", "memory") else "w", register))
    if "signed" in template.opcode.fields and name == "rs1" and re.match(r"[aA]\s*[<>]", rest):
        template.known["signed"], rest = 1, rest[1:].lstrip()
    if rest == "++" and f"{name}_inc" in template.opcode.fields:
        template.known[f"{name}_inc"] = 1
    elif (kind, rest[:2]) in (("shifted", "<<"), ("shifted", ">>"), ("funnel", ">>")):
        if kind == "shifted":
            template.known["right"] = int(rest[:2] == ">>")
        template.numbers.append(("shift", parse_expression(rest[2:]), ""))
    elif kind == "quarter" and rest.startswith("."):
        template.numbers.append((f"q{name[-1]}", parse_expression(rest[1:]), ""))
    elif kind == "half" and rest.upper() in (".L", ".U"):
        template.known["upper"] = int(rest.upper() == ".U")
    else:
        return not rest and kind not in ("funnel", "quarter", "half")
    return True


def _parse_operand(template: Template, kind: str, name: str, text: str) -> bool:
    """Add one operand to `template`. False if it is not of this kind."""
    if kind == "special" and text.upper() in (special := CSRS if name == "csr" else WSRS):
        template.known[name] = special[text.upper()]
    elif kind in ("number", "special", "target"):
        template.numbers.append((name, parse_expression(text), "xw" if kind == "target" else ""))
    elif kind == "group":
        template.known[name] = int(text.upper() == "FG1")
        return text.upper() in ("FG0", "FG1")
    elif kind == "flag":
        if not (match := _FLAG.fullmatch(text.upper())):
            return False
        template.known.update(fg=int(match[1] or 0), flag=FLAGS.index(match[2]))
    elif kind == "memory":
        offset, base = _split_memory(text)
        template.numbers.append(("imm", parse_expression(offset), "x"))
        return _parse_register_operand(template, kind, name, base)
    else:
        return _parse_register_operand(template, kind, name, text)
    return True


def _unknown(word: str) -> AsmError:
    lanes = word.lower() + LANE_SUFFIXES[0]
    close = difflib.get_close_matches(lanes if lanes in MNEMONICS else word, MNEMONICS, 1, 0.8)
    hint = f"; did you mean {close[0]}?" if close else ""
    return AsmError(f"{word} is not an instruction or a macro{hint}")


@lru_cache(maxsize=1 << 15)
def parse_instruction(word: str, rest: str, star: bool = False) -> Template:
    """Parse an instruction other than li and la. The result is shared: do not change it."""
    mnemonic = word.lower()
    if mnemonic in _ALIASES:
        if rest:
            raise AsmError(f"{word} takes no operands")
        mnemonic, rest = _ALIASES[mnemonic]
    if mnemonic not in _SPELLINGS:
        raise _unknown(word)
    spellings = _STAR_SPELLINGS if star and mnemonic in _STAR_SPELLINGS else _SPELLINGS
    opcode, known = spellings[mnemonic]
    template = Template(opcode, dict(known))
    texts, syntax = split_arguments(rest), opcode.operands
    if mnemonic == "jalr" and len(texts) == 2:
        syntax = (("x", "rd"), ("memory", "rs1"))
    required = sum(name != "body" and kind != "group" for kind, name in syntax)
    usage = ", ".join(_SYNTAX[kind] for kind, _ in syntax) or "no operands"
    if not required <= len(texts) <= len(syntax):
        raise AsmError(f"{word} takes {usage}")
    for (kind, name), text in zip(syntax, texts, strict=False):
        if not _parse_operand(template, kind, name, text):
            raise AsmError(f"expected {_SYNTAX[kind]}, not '{text}': {word} takes {usage}")
    return template
