# SPDX-License-Identifier: Apache-2.0
"""What a claim about a kernel is written with: arguments, calls and comparisons. Internal."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from otbn_pqc.catalog import ParameterSet, Target
from otbn_pqc.check.exact import exhaustion, terms, words
from otbn_pqc.check.exact.machine import TermMachine
from otbn_pqc.check.exact.terms import ZERO, Term
from otbn_pqc.check.exact.words import Word
from otbn_pqc.check.intervals_lanes import WORD_BITS, Blame
from otbn_pqc.check.walker import WORD_BYTES, StuckError
from otbn_pqc.contracts import Parameter, parse_contract
from otbn_pqc.image import Image

N = 256
Polynomial = Sequence[Term]
Condition = Callable[[Target, ParameterSet], bool]


def variables(low: int, high: int, count: int = N) -> list[Term]:
    """Coefficients that can each have any value from `low` to `high`."""
    return [terms.variable(low, high, index) for index in range(count)]


class Constants:
    """The assembly's constants, as attributes."""

    def __init__(self, values: Mapping[str, int]) -> None:
        self.values = values

    def __getattr__(self, name: str) -> int:
        if name not in self.values:
            raise StuckError(Blame(0, f"the proof needs the constant {name}"))
        return self.values[name]


class Trial:
    """Some routines of an image. What fails raises StuckError."""

    def __init__(self, image: Image, routines: Sequence[str], is_long: bool = False) -> None:
        #: Whether a claim must also prove again what differs only in pointers and counts.
        self.is_long = is_long
        self.image, self.machine, self.name = image, TermMachine(image), routines[0]
        self._routines = {routine.name: routine for routine in image.routines}
        self.c = Constants(ChainMap(*(dict(self._routines[name].constants) for name in routines)))
        self._free, self._apart = 0, 2 * image.memory.dmem

    def require(self, condition: object, reason: str) -> None:
        if not condition:
            raise StuckError(Blame(self._routines[self.name].address, f"{self.name}: {reason}"))

    # Arguments and results

    def parameters(self, routine: str = "") -> Sequence[Parameter]:
        """From the header of a routine: by default, the one that the claim is about."""
        return parse_contract(self._routines[routine or self.name]).parameters

    def parameter(self, name: str, routine: str = "") -> Parameter:
        found = [parameter for parameter in self.parameters(routine) if parameter.name == name]
        self.require(found, f"its header has no parameter {name}")
        return found[0]

    def bounds(self, name: str, routine: str = "") -> tuple[int, int]:
        shape = self.parameter(name, routine).shape
        return shape.bounds() or (0, (1 << shape.lane_bits) - 1)

    def within_bounds(self, name: str) -> list[Term]:
        """Any lanes that the header allows an argument."""
        return variables(*self.bounds(name))

    def space(self) -> int:
        """A buffer that overlaps no other."""
        self._free += self._apart
        return self._free

    def write(self, address: int, values: Iterable[Term], bits: int) -> int:
        string = (field for value in values for field in words.holding(value, bits))
        for index, word in enumerate(words.split(string, WORD_BITS)):
            self.machine.memory[address + index * WORD_BYTES] = word
        return address

    def put(self, values: Iterable[Term], bits: int = 32) -> int:
        return self.write(self.space(), values, bits)

    def words(self, address: int, count: int) -> list[Word]:
        addresses = range(address, address + count * WORD_BYTES, WORD_BYTES)
        return [self.machine.memory.get(at) or words.anything(WORD_BITS) for at in addresses]

    def read(
        self, address: int, bits: int = 32, count: int = N, signed: bool = False
    ) -> list[Term]:
        string = (f for word in self.words(address, bits * count // WORD_BITS) for f in word)
        return list(map(words.signed if signed else words.number, words.split(string, bits)))

    def _order(self, kind: str) -> list[int]:
        """The coefficient in each lane."""
        order = getattr(self.c, f"{kind}_ORDER")
        return [sum((i >> b & 1) << (order >> 4 * b & 15) for b in range(8)) for i in range(N)]

    def put_kind(self, kind: str, f: Polynomial, address: int | None = None) -> int:
        """A polynomial in the order and width of one of the back end's kinds, such as POLY."""
        lanes = (f[index] for index in self._order(kind))
        address = self.space() if address is None else address
        return self.write(address, lanes, getattr(self.c, f"{kind}_LANE_BITS"))

    def read_kind(self, kind: str, address: int, signed: bool = False) -> list[Term]:
        lanes = self.read(address, getattr(self.c, f"{kind}_LANE_BITS"), signed=signed)
        by_index = dict(zip(self._order(kind), lanes, strict=True))
        return [by_index[index] for index in range(N)]

    # Calls

    def call(self, name: str, *arguments: int, **others: int | Term | Word) -> None:
        """With arguments from x10 on, and others by their register. Only memory and MOD last."""
        machine = self.machine
        machine.x, machine.narrow, machine.flags = {0: 0, **dict(enumerate(arguments, 10))}, {}, {}
        machine.wide = {each: machine.wide[each] for each in ("w31", "MOD") if each in machine.wide}
        for register, value in others.items():
            if isinstance(value, int):
                machine.x[int(register[1:])] = value
            elif not isinstance(value, Term):
                machine.wide[register] = value
            elif register.startswith("x"):
                machine.narrow[int(register[1:])] = value
            else:
                machine.wide[register] = words.holding(value, WORD_BITS)
        machine.call(self._routines[name].address)

    def known(self, register: int) -> int:
        self.require(register in self.machine.x, f"x{register} must not depend on the inputs")
        return self.machine.x[register]

    def stand_in(self, name: str, effect: Callable[..., Mapping[int, Term] | None]) -> None:
        """Replace a routine that is proved elsewhere, and does not hash. `effect` gets its pointers
        and writes its results, or returns those in 32-bit registers. The other registers that its
        header lets it change are then unknown."""
        machine, contract = self.machine, parse_contract(self._routines[name])
        pointers = [p for p in contract.parameters if p.register and p.shape.is_pointer]

        def run() -> None:
            results = effect(*(self.known(int(str(p.register)[1:])) for p in pointers))
            for register in contract.clobbers | {"w29", "w30"}:
                machine.wide.pop(register, None)
                for registers in (machine.x, machine.narrow) if register[0] == "x" else ():
                    registers.pop(int(register[1:]), None)
            machine.flags = {}
            for number, value in (results or {}).items():
                machine.set_value(number, value)

        machine.stand_ins[contract.routine.address] = run

    def transform(self, name: str, buffers: Sequence[int], kind: str, result: Polynomial) -> None:
        """Stand in for a transform, which must get these buffers as the caller gave them."""

        def effect(*pointers: int) -> None:
            changed = {address // self._apart for address in self.machine.stored_by}
            is_intact = changed.isdisjoint(address // self._apart for address in buffers)
            self.require(is_intact and [*pointers] == buffers, f"{name} gets the wrong input")
            self.put_kind(kind, result, buffers[0])

        self.stand_in(name, effect)

    # Comparisons

    def expect(self, what: str, found: Iterable[Term], wanted: Iterable[Term]) -> None:
        """That they are equal, for all inputs."""
        for index, (a, b) in enumerate(zip(found, wanted, strict=True)):
            try:
                is_equal, reason = exhaustion.is_zero(a - b), "can be wrong"
            except exhaustion.TooLargeError:
                is_equal, reason = False, "depends on too much to be tried"
            self.require(is_equal, f"coefficient {index} of {what} {reason}")

    def expect_residues(
        self, what: str, kind: str, address: int, wanted: Polynomial, bounds: tuple[int, int]
    ) -> None:
        """That a polynomial in memory is this one modulo Q, with its lanes within the bounds."""
        (low, high), q = bounds, self.c.Q
        found = self.read_kind(kind, address, signed=low < 0)
        self.expect(what, ((a - b) % q for a, b in zip(found, wanted, strict=True)), [ZERO] * N)
        self.require(
            all(low <= x.low and x.high <= high for x in found), f"{what} can leave its bounds"
        )

    def expect_verdict(self, failures: Polynomial, verdict: Term | None = None) -> None:
        """That the verdict, by default x10, is 1 if any coefficient fails, and else 0."""
        groups: list[list[Term]] = [[] for _ in failures]
        for term in terms.alternatives(verdict or self.machine.value(10)):
            indices = [atom.numbers[0] for atom in exhaustion.inputs(term)]
            groups[min(max([0, *indices]), len(groups) - 1)].append(term)
        self.expect("the verdict", map(terms.any_of, groups), failures)


@dataclass(frozen=True)
class Claim:
    """`prove` is about the first of `routines`, and may call the others."""

    routines: tuple[str, ...]
    prove: Callable[[Trial], None]
    applies: Condition


class Claims(list[Claim]):
    def about(
        self, *routines: str, when: Condition = lambda on, pset: True
    ) -> Callable[[Callable[[Trial], None]], None]:
        """A decorator that adds one."""
        return lambda prove: self.append(Claim(routines, prove, when))
