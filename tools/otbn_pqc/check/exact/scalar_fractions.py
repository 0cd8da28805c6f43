# SPDX-License-Identifier: Apache-2.0
"""The fractions of the scalar back ends: which residue a lane stands for, and its noise. Internal.

crypto/SCHEME/base/fraction.inc defines them. Modulo 1, and but for what rounding down loses, a lane
over 2^32 is a sum of atoms with rational weights. Each weight is near a multiple of 1 / Q. Those
multiples give the residue, and the rest is noise.
"""

import math
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from otbn_pqc.check.exact import terms
from otbn_pqc.check.exact.adders import Adder, CarryError
from otbn_pqc.check.exact.terms import Atom, Term
from otbn_pqc.check.exact.words import Word
from otbn_pqc.check.noise import UNIT


@dataclass(frozen=True)
class FractionAdder(Adder):
    """A carry of several bits is part of a product, and stays exact. A smaller one is noise."""

    #: The lanes of a multiplication, which are wider if it takes whole quarter words.
    product_bits: int = 32

    def _settle(self, value: Term, unreduced: Term, is_top: bool) -> tuple[Term, Term]:
        low, high = value.low >> self.lane_bits, value.high >> self.lane_bits
        if high - low > 2:
            return unreduced, value // (1 << self.lane_bits)
        with suppress(CarryError):
            return super()._settle(value, unreduced, is_top)
        return unreduced, terms.variable(low, high)

    def multiply(self, word: Word, a: Word, b: Word, shift: int) -> Word:
        return Adder.multiply(FractionAdder(self.product_bits), word, a, b, shift)


def fraction(x: Term, q: int, low: int, high: int) -> Term:
    """Any lane that stands for x, with that noise."""
    return x * UNIT // q + terms.variable(low, high + 1)


def residue_and_noise(lane: Term, q: int) -> tuple[Term, int, int]:
    """(x, low, high), where the lane is x * 2^32 / q + noise modulo 2^32, with that noise."""
    weights: dict[Atom, Fraction] = defaultdict(Fraction)
    errors: list[tuple[Fraction, Fraction]] = []

    def add(x: Term, weight: Fraction) -> None:
        constant = (x.offset * weight + Fraction(1, 2)) % 1 - Fraction(1, 2)
        errors.append((constant, constant))
        for atom, factor in x.parts.items():
            own, is_slice = weight * factor, atom.kind in ("floor", "digit")
            wraps = is_slice and all(own * size % 1 == 0 for size in atom.numbers[1:])
            if wraps and (atom.numbers[0] == 1 or abs(own) * UNIT <= 1):
                add(atom.operands[0], own / atom.numbers[0])
                errors.append((own / atom.numbers[0] - own, Fraction(0)))
            else:
                weights[atom] += own

    add(lane, Fraction(1, UNIT))
    multiples = {atom: round(weight * q) for atom, weight in weights.items()}
    for atom, weight in weights.items():
        rest = weight - Fraction(multiples[atom], q)
        errors.append((rest * atom.low, rest * atom.high))
    x = Term(0, {atom: multiple % q for atom, multiple in multiples.items() if multiple % q})
    return x, math.floor(sum(map(min, errors)) * UNIT), math.ceil(sum(map(max, errors)) * UNIT)
