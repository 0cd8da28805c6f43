# SPDX-License-Identifier: Apache-2.0
"""Sums of rational multiples of terms, modulo 1. Internal.

The scalar back ends hold a residue x as the fraction x / Q, modulo 1 and with some noise. Modulo 1,
a lane's wrapping is nothing, and dropping its low bits is a small error. What remains is a
polynomial in the inputs, and only the fractional parts of its coefficients count.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction

from otbn_pqc.check.exact.terms import Atom, Term, combine
from otbn_pqc.check.noise import UNIT

_Monomial = tuple[Atom, ...]
#: What a lane's lowest bit is worth.
_LEAST = Fraction(1, UNIT)


class _Sum:
    def __init__(self) -> None:
        self.coefficients: dict[_Monomial, Fraction] = defaultdict(Fraction)
        self.errors: list[Fraction] = []  # of each, any part may have been added

    def add(self, factor: Fraction, term: Term, cofactor: _Monomial = ()) -> None:
        if term.offset:
            self.coefficients[cofactor] += factor * term.offset
        for atom, own in term.parts.items():
            self._add_atom(factor * own, atom, cofactor)

    def _add_atom(self, factor: Fraction, atom: Atom, cofactor: _Monomial) -> None:
        match atom.kind, atom.operands, atom.numbers:
            case "digit", [x], [1, size] if size % factor.denominator == 0:
                self.add(factor, x, cofactor)
            case "digit", [x], [unit, size] if size % factor.denominator == 0 and not cofactor:
                self.add(factor / unit, x)
                self.errors.append(-factor)
            case "floor", [x], [unit] if abs(factor) <= _LEAST and not cofactor:
                self.add(factor / unit, x)
                self.errors.append(-factor)
            case "product", [x, y], _ if not x.offset:
                for other, own in x.parts.items():
                    self.add(factor * own, y, (*cofactor, other))
            case _:
                self.coefficients[tuple(sorted((*cofactor, atom), key=id))] += factor

    def excess(self, wholes: Mapping[_Monomial, Fraction | int]) -> tuple[Fraction, Fraction]:
        """Bounds on what is left, with these taken from the coefficients."""
        ranges = [(Fraction(0), error) for error in self.errors]
        for monomial, coefficient in self.coefficients.items():
            if rest := coefficient - wholes[monomial]:
                most = math.prod(max(-atom.low, atom.high) for atom in monomial)
                is_signed = any(atom.low < 0 for atom in monomial)
                least = -most if is_signed else math.prod(atom.low for atom in monomial)
                ranges.append((rest * least, rest * most))
        return sum(map(min, ranges), Fraction(0)), sum(map(max, ranges), Fraction(0))


def distance(multiples: Iterable[tuple[Fraction, Term]]) -> Fraction:
    """A bound on the sum's distance from an integer, for all inputs."""
    total = _Sum()
    for factor, term in multiples:
        total.add(factor, term)
    low, high = total.excess({key: round(each) for key, each in total.coefficients.items()})
    return max(-low, high)


def residue_and_noise(lane: Term, q: int) -> tuple[Term, int, int]:
    """(x, low, high), where the lane is x * 2^32 / q modulo 2^32, plus noise within those bounds.

    Each coefficient is near a multiple of 1 / q, and those multiples give x. A bias is noise.
    """
    total = _Sum()
    total.add(_LEAST, lane)
    multiples = {key: round(each * q) for key, each in total.coefficients.items()}
    multiples[()] = round(total.coefficients[()]) * q
    low, high = total.excess({key: Fraction(k, q) for key, k in multiples.items()})
    x = combine(
        (k % q, math.prod((atom.term for atom in key), start=Term(1)))
        for key, k in multiples.items()
        if k % q
    )
    return x, math.floor(low * UNIT), math.ceil(high * UNIT)
