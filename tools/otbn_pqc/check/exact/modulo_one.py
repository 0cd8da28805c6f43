# SPDX-License-Identifier: Apache-2.0
"""How far a sum of rational multiples of terms can be from an integer. Internal.

The scalar back ends hold a residue x as the fraction x / Q, modulo 1 and with some noise. Modulo 1,
a lane's wrapping is nothing, and dropping its low bits is a small error. What remains is a
polynomial in the inputs, and only the fractional parts of its coefficients count.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

from otbn_pqc.check.exact.terms import Atom, Term

_Monomial = tuple[Atom, ...]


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
            case "product", [x, y], _ if not x.offset:
                for other, own in x.parts.items():
                    self.add(factor * own, y, (*cofactor, other))
            case _:
                self.coefficients[tuple(sorted((*cofactor, atom), key=id))] += factor


def distance(multiples: Iterable[tuple[Fraction, Term]]) -> Fraction:
    """A bound on that distance, for all inputs."""
    total = _Sum()
    for factor, term in multiples:
        total.add(factor, term)
    ranges = [(Fraction(0), error) for error in total.errors]
    for monomial, coefficient in total.coefficients.items():
        if rest := coefficient - round(coefficient):
            most = math.prod(max(-atom.low, atom.high) for atom in monomial)
            least = -most if any(atom.low < 0 for atom in monomial) else 0
            ranges.append((rest * least, rest * most))
    return max(-sum(map(min, ranges), Fraction(0)), sum(map(max, ranges), Fraction(0)))
