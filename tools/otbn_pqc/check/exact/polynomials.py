# SPDX-License-Identifier: Apache-2.0
"""Polynomials modulo Q, in whichever order, scale and form a header's type gives them. Internal."""

from otbn_pqc.asm import Decoded
from otbn_pqc.check.exact import exhaustion, words
from otbn_pqc.check.exact.adders import FractionAdder
from otbn_pqc.check.exact.modulo_one import residue_and_noise
from otbn_pqc.check.exact.terms import ZERO, Atom, Term, combine, congruent, unfolded, variable
from otbn_pqc.check.exact.trial import N, Polynomial, Trial, variables
from otbn_pqc.check.noise import UNIT, declared_noise
from otbn_pqc.contracts import Shape

#: By modulus: the instruction with which fraction.inc begins to round, a field that tells it from
#: others, and the operand that has the fractions. Then the lanes in which it multiplies.
_ROUNDING = {3329: ("bn.add", ("rs2", 27), "rs1"), 8380417: ("bn.rshi", ("shift", 10), "rs2")}
_PRODUCT_BITS = {3329: 32, 8380417: 128}


def _scale(t: Trial, shape: Shape) -> int:
    return 1 if shape.kind == "u32" else getattr(t.c, f"{shape.kind.upper()}_SCALE")


def _bounds(shape: Shape) -> tuple[int, int]:
    return shape.bounds() or (0, (1 << shape.lane_bits) - 1)


def _fraction(x: Term, q: int, low: int, high: int) -> Term:
    """Any lane that stands for x, with that noise."""
    return x * UNIT // q + variable(low, high + 1)


def any_polynomial(t: Trial, shape: Shape) -> tuple[list[Term], list[Term]]:
    """Any that the type allows: its lanes, and its coefficients."""
    if noise := declared_noise(shape):
        values = variables(0, t.c.Q - 1)
        lanes = [_fraction(x, t.c.Q, -noise, noise) for x in values]
    else:
        values = lanes = variables(*_bounds(shape))
    inverse = pow(_scale(t, shape), -1, t.c.Q)
    return lanes, [x * inverse for x in values]


def put(t: Trial, shape: Shape, lanes: Polynomial, address: int) -> int:
    if shape.kind == "u32":
        return t.write(address, lanes, 32)
    return t.put_kind(shape.kind.upper(), lanes, address)


def _commuted(x: Term) -> Term:
    """x, with the factors of each product in one order, so that a * b cancels b * a."""

    def in_order(atom: Atom) -> Term:
        return (
            Term.__mul__(*sorted(atom.operands, key=hash)) if atom.kind == "product" else atom.term
        )

    return combine(((k, in_order(atom)) for atom, k in x.parts.items()), x.offset)


class Arithmetic:
    """For claims about values modulo Q. On a scalar back end, the machine follows fractions."""

    def __init__(self, t: Trial) -> None:
        self._t, self._q = t, t.c.Q
        #: The inputs that took the place of a fraction's residue, and that residue.
        self._residues: dict[Atom, Term] = {}
        if "FRACTION_BIAS" in t.c.values:
            t.machine.adder = FractionAdder(product_bits=_PRODUCT_BITS[self._q])
            t.machine.peripheral = self._before_rounding

    def _before_rounding(self, instruction: Decoded) -> bool:
        """In place of fractions that are about to be rounded, put any with the same residues and
        noise, as those are few enough to try. This would be sound before any instruction."""
        mnemonic, mark, operand = _ROUNDING[self._q]
        if instruction.mnemonic == mnemonic and mark in instruction.fields.items():
            register, word = f"w{instruction.fields[operand]}", list[words.Field]()
            lanes = map(words.number, words.split(self._t.machine.word(register), 32))
            residues, lows, highs = zip(
                *(residue_and_noise(x, self._q) for x in lanes), strict=True
            )
            for residue in residues:
                x = variable(0, self._q - 1)
                self._residues |= dict.fromkeys(x.parts, residue)
                word += words.holding(_fraction(x, self._q, min(lows), max(highs)), 32)
            self._t.machine.wide[register] = word
        return False

    def _rounded(self, what: str, lane: Term) -> Term:
        """A lane that comes from such a fraction must be its residue."""
        for atom in exhaustion.inputs(lane) if self._residues else ():
            if atom in self._residues:
                self._t.expect(f"the rounding of {what}", [lane], [atom.term])
                return congruent(self._residues[atom], self._q, 0, self._q - 1)
        return lane

    def expect(self, what: str, shape: Shape, address: int, wanted: Polynomial) -> None:
        """That this polynomial is in memory, within the type's bounds or noise."""
        t, q, scale, (low, high) = self._t, self._q, _scale(self._t, shape), _bounds(shape)
        if shape.kind == "u32":
            lanes = t.read(address)
        else:
            lanes = t.read_kind(shape.kind.upper(), address, signed=low < 0)
        if noise := declared_noise(shape):
            found, low, high = [residue_and_noise(lane, q) for lane in lanes], -noise, noise
        else:
            found = [(x, x.low, x.high) for x in (self._rounded(what, lane) for lane in lanes)]
        differences = (unfolded(x - y * scale, q) for (x, *_), y in zip(found, wanted, strict=True))
        t.expect(what, (_commuted(x) % q for x in differences), [ZERO] * N)
        t.require(all(low <= a and b <= high for _, a, b in found), f"{what} can leave its bounds")

    def transform(self, name: str, given: Polynomial) -> Polynomial:
        """Stand in for a transform that must get this polynomial, and name its result."""
        [parameter] = self._t.parameters(name)
        before, after = parameter.before, parameter.after
        assert before and after
        lanes, result = any_polynomial(self._t, after)

        def effect(address: int) -> None:
            self.expect(f"{name}'s input", before, address, given)
            put(self._t, after, lanes, address)

        self._t.stand_in(name, effect)
        return result
