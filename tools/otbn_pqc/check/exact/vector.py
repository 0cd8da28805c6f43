# SPDX-License-Identifier: Apache-2.0
"""The instructions that work lane by lane, on terms. Those of OTBN* are among them. Internal."""

from collections.abc import Callable

from otbn_pqc.asm import Decoded
from otbn_pqc.asm.isa import LANE_BITS
from otbn_pqc.check.exact import terms, words
from otbn_pqc.check.exact.terms import Term
from otbn_pqc.check.exact.words import Word

_OPERATIONS: dict[str, Callable[[Term, Term], Term]] = {
    "addv": terms.add,
    "subv": Term.__sub__,
    "mulv": Term.__mul__,
}


class NoModelError(Exception):
    """Its text says under which condition."""


def _shifted(lane: Word, instruction: Decoded, bits: int) -> Word:
    fields = instruction.fields
    count = min(fields["shift"], bits)
    if fields.get("signed") and fields["right"]:
        return words.holding(words.signed(lane) // (1 << count), bits)
    return words.shift(lane, count, fields["right"])


def _reduced(name: str, x: Term, q: int, bits: int) -> Term:
    """What master's modular instructions make of a sum, difference or product."""
    if name == "mulv":  # (x + t q) / radix, for some t below the radix
        radix = 1 << bits
        low, high = x.low >> bits, x.high + (radix - 1) * q >> bits
        return terms.congruent(x * pow(radix, -1, q), q, low, high)
    # a - b, plus q if negative, is a - b + q, less q unless below q
    return terms.fold(x + q * (name == "subv"), q)


def _centred(name: str, x: Term, q: int) -> Term:
    """The same for OTBN*. To a sum it adds q, or takes q from it, once at most."""
    half = q // 2
    if name == "mulv" or max(-x.low, x.high) <= q + half:
        return (x + half) % q - half
    if x.low > half:
        return x - q
    return terms.congruent(x, q, min(x.low + q, -half), max(x.high - q, half))


def _modular(instruction: Decoded, name: str, mod: Word, bits: int) -> Callable[[Word, Word], Term]:
    """One lane of "addvm", "subvm" or "mulvm", where `name` lacks the m."""
    modulus, mu = (words.number(words.cut(mod, at, bits)) for at in (0, 32))
    q, operation = modulus.offset, _OPERATIONS[name]
    if modulus.parts or q < 2 or (instruction.star and q % 2 == 0):
        raise NoModelError(" without a known modulus")
    if instruction.star:
        return lambda a, b: _centred(name, operation(words.signed(a), words.signed(b)), q)
    if name == "mulv" and (mu.parts or (q * mu.offset + 1) % (1 << bits)):
        raise NoModelError(" unless MOD holds q and -1/q")

    def lane(a: Word, b: Word) -> Term:
        value = _reduced(name, operation(words.number(a), words.number(b)), q, bits)
        return terms.fold(value, q) if instruction.fields.get("reduce") else value

    return lane


def result(instruction: Decoded, register: Callable[[int | str], Word]) -> Word:
    name, fields = instruction.mnemonic[3:], instruction.fields
    bits = LANE_BITS[fields["elen"]]
    a = words.split(register(fields["rs1"]), bits)
    if name == "shv":
        return [field for lane in a for field in _shifted(lane, instruction, bits)]
    b = words.split(register(fields["rs2"]), bits)
    if name in ("trn1", "trn2"):
        return [field for i in range(name == "trn2", len(a), 2) for field in (*a[i], *b[i])]
    if name in ("mulvl", "mulvml"):
        name, b = name.removesuffix("l"), [b[fields["imm"]]] * len(a)
    if name in _OPERATIONS:
        lanes = map(_OPERATIONS[name], map(words.unreduced, a), map(words.unreduced, b))
    elif name in ("addvm", "subvm", "mulvm"):
        lanes = map(_modular(instruction, name[:-1], register("MOD"), bits), a, b)
    else:
        raise NoModelError
    return [field for lane in lanes for field in words.holding(lane, bits)]
