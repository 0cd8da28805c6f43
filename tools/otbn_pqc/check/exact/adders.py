# SPDX-License-Identifier: Apache-2.0
"""Additions across a whole word, and what a proof makes of their carries. Internal."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from otbn_pqc.check.exact import exhaustion, terms, words
from otbn_pqc.check.exact.terms import ZERO, Term
from otbn_pqc.check.exact.words import Word
from otbn_pqc.check.intervals_lanes import WORD_BITS

#: The top word of a long integer has at most these, and a sign.
_SMALL_BITS = 224

#: A sum, and what it carries out: -1 for a borrow.
Total = tuple[Word, Term]


class CarryError(Exception):
    """What one lane carries into the next depends on the inputs."""


@dataclass(frozen=True)
class Adder:
    """For lanes that must not carry into each other."""

    lane_bits: int = 32

    def _settle(self, value: Term, unreduced: Term, is_top: bool) -> tuple[Term, Term]:
        """The lane and its carry, where the bounds of the lane's sum do not decide that."""
        unit = 1 << self.lane_bits
        with suppress(exhaustion.TooLargeError):
            low, high = exhaustion.extremes(value)
            if low // unit == high // unit:
                return terms.narrowed(value, low, high) - low // unit * unit, Term(low // unit)
        if not is_top:
            raise CarryError
        return unreduced, value // unit

    def _total(self, word: Word, addends: Iterable[Word | Term], sign: int, carry: Term) -> Total:
        """Add to each lane a lane, or a number of any size."""
        bits, result = self.lane_bits, list[words.Field]()
        lanes = zip(words.split(word, bits), addends, strict=True)
        for end, (lane, other) in enumerate(lanes, 1):
            addend = (other if isinstance(other, Term) else words.number(other)) * sign
            if addend == ZERO and carry == ZERO:
                result += lane
                continue
            before = words.number(lane)
            value = terms.add(before, addend) + carry
            if (turns := value.low >> bits) == value.high >> bits:
                value, carry = value - (turns << bits), Term(turns)
            else:
                alike = other if isinstance(other, Term) else words.unreduced(other)
                unreduced = words.unreduced(lane) + alike * sign + carry
                value, carry = self._settle(value, unreduced, end * bits == WORD_BITS)
            result += words.holding(value, bits)
        return result, carry

    def add(self, a: Word, b: Word, sign: int, carry: Term) -> Total:
        """a + sign * b + carry"""
        if (
            sign < 0
            and carry == ZERO
            and all(v in (u, (v.bits, 0, 0)) for u, v in words.pairs(a, b))
        ):
            return words.bitwise("xor", a, b), ZERO  # b is some of the bits of a
        return self._total(a, words.split(b, self.lane_bits), sign, carry)

    def multiply(self, word: Word, a: Word, b: Word, shift: int) -> Word:
        """word + (a * b << shift), for quarter words a and b."""
        bits = min(self.lane_bits, 64)
        columns = [ZERO] * (WORD_BITS // self.lane_bits)
        left, right = ([words.number(lane) for lane in words.split(x, bits)] for x in (a, b))
        for i, u in enumerate(left):
            for j, v in enumerate(right):
                column, position = divmod(shift + bits * (i + j), self.lane_bits)
                if column < len(columns):
                    columns[column] += u * v * (1 << position)
        return self._total(word, columns, 1, ZERO)[0]


class SpillingAdder(Adder):
    """For lanes that may: the carry is then a further input, which can have any of its values."""

    def _settle(self, value: Term, unreduced: Term, is_top: bool) -> tuple[Term, Term]:
        return unreduced, terms.variable(value.low >> self.lane_bits, value.high >> self.lane_bits)


class RepayingAdder(Adder):
    """For lanes that borrow until a later sum repays it, and for fields that lie across lanes.
    Where lanes cannot be kept apart, the word is one number."""

    def add(self, a: Word, b: Word, sign: int, carry: Term) -> Total:
        with suppress(CarryError):
            return super().add(a, b, sign, carry)
        total = words.unreduced(a) + words.unreduced(b) * sign + carry
        return words.holding(total, WORD_BITS), terms.variable(min(sign, 0), max(sign, 0))


@dataclass(frozen=True)
class LongAdder(Adder):
    """For long integers, where each carry is a term. A word that is small keeps its sign."""

    lane_bits: int = WORD_BITS

    def _settle(self, value: Term, unreduced: Term, is_top: bool) -> tuple[Term, Term]:
        return value, value // (1 << WORD_BITS)

    def add(self, a: Word, b: Word, sign: int, carry: Term) -> Total:
        unit, (u, v) = 1 << WORD_BITS, map(_signed_if_small, (a, b))
        total = u + v * sign + carry
        return words.holding(total, WORD_BITS), total // unit - u // unit - v // unit * sign


@dataclass(frozen=True)
class FractionAdder(Adder):
    """For fractions. A large carry is part of a product, and stays exact. A small one is noise."""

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


def _signed_if_small(word: Word) -> Term:
    value = words.unreduced(word)
    return words.number(word) if max(-value.low, value.high) >> _SMALL_BITS else value


def borrow(a: Word, b: Word) -> Term:
    """Whether a < b. If a is never the greater, any one of their differences decides."""
    difference = words.number(a) - words.number(b)
    if difference.high:
        return 1 - terms.at_least(difference, 0)
    return terms.any_of(
        terms.at_least(atom.high - atom.term if factor > 0 else atom.term - atom.low, 1)
        for atom, factor in difference.parts.items()
    )
