# SPDX-License-Identifier: Apache-2.0
"""Proofs by the Z3 solver, for a routine whose path or carries depend on its data. Internal.

A claim gives an invariant for each loop. The solver takes all paths from the entry, or from any
state that meets an invariant, to the next loop's head or to a return. It shows that the invariant
or the claim holds there, that the run has made progress, and that no access has strayed from the
arguments and tables. By induction the routine always returns, and with the result that is claimed.
So the invariants need no trust: a wrong one can only make the proof fail.
"""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from typing import NamedTuple

import z3

from otbn_pqc.asm import Decoded
from otbn_pqc.check.exact.bitvectors import (
    LEFT,
    Bits,
    Formula,
    Memory,
    NoModelError,
    State,
    constant,
    known,
)
from otbn_pqc.check.exact.trial import Trial
from otbn_pqc.check.intervals_lanes import Blame
from otbn_pqc.check.static_effects import written_wide, written_x
from otbn_pqc.check.static_flow import RETURN, loop_end
from otbn_pqc.check.walker import StuckError

#: Where the solver gives up. This counts its steps, so that the computer's speed does not matter.
_EFFORT = 200_000_000
_MAX_INSTRUCTIONS = 1000
#: Down to single bits, which is many times faster here than Z3's own choice.
_TACTICS = "propagate-values solve-eqs bvarray2uf simplify ackermannize_bv simplify bit-blast sat"


class Invariant(NamedTuple):
    """What is so at the head of a loop. Constants that the loops leave alone go without saying."""

    holds: list[Formula]
    #: A number without a sign that is greater at each head than at the one before.
    progress: Bits
    #: Those cases of the claim's own definitions that the paths from here need. They are trusted.
    definitions: list[Formula]


class Every:
    """That a condition holds for each number from `start` to before `end`."""

    def __init__(self, condition: Callable[[Bits], Formula], start: Bits, end: Bits) -> None:
        self._condition, self._start, self._end = condition, start, end
        #: The same with another end.
        self.before = z3.FreshFunction(z3.BitVecSort(32), z3.BoolSort())
        self.holds: Formula = self.before(end)
        self.begins: Formula = self.before(start)

    def step(self, n: Bits) -> Formula:
        """The case of the definition that leads from n to n + 1."""
        goes_on = self.before(n + 1) == z3.And(self.before(n), self._condition(n))
        is_part = z3.Implies(self.holds, self.before(n + 1))
        is_inside = z3.And(z3.ULE(self._start, n), z3.ULT(n, self._end))
        return z3.Implies(is_inside, z3.And(goes_on, is_part))


class _Path(NamedTuple):
    address: int
    state: State
    condition: Formula = z3.BoolVal(True)  # under which it is taken
    body: range | None = None  # of the hardware loop that is running


def _fork(path: _Path, condition: Formula, taken: _Path) -> list[_Path]:
    ways = (taken, z3.simplify(condition)), (path, z3.simplify(z3.Not(condition)))
    possible = ((way, when) for way, when in ways if not z3.is_false(when))
    return [way._replace(condition=z3.And(way.condition, when)) for way, when in possible]


def _step(path: _Path, instruction: Decoded) -> list[_Path]:
    """Where an instruction can lead. It changes the path's state."""
    (address, state, _, body), name, fields = path, instruction.mnemonic, instruction.fields
    following, is_last = path._replace(address=address + 4), body and address == body[-1]
    if re.search(r"\bx1\b", str(instruction)):  # the call stack
        raise NoModelError
    if name in ("beq", "bne") and not is_last:
        is_equal = state.x[fields["rs1"]] == state.x[fields["rs2"]]
        taken = path._replace(address=address + fields["imm"])
        return _fork(following, is_equal if name == "beq" else z3.Not(is_equal), taken)
    if name in ("loop", "loopi") and not body:
        state.x[LEFT] = state.x[fields["rs1"]] if name == "loop" else constant(fields["imm"])
        state.demands.append(state.x[LEFT] != 0)
        return [following._replace(body=range(address + 4, loop_end(address, instruction), 4))]
    state.execute(instruction)
    if not (body and is_last):
        return [following]
    state.x[LEFT] = z3.simplify(state.x[LEFT] - 1)
    return _fork(following._replace(body=None), state.x[LEFT] != 0, path._replace(address=body[0]))


class Induction:
    """The routine that a claim is about. It calls no other, and nests no hardware loops."""

    def __init__(self, t: Trial) -> None:
        self._t, self._memory = t, Memory()
        [routine] = (routine for routine in t.image.routines if routine.name == t.name)
        self._span = range(routine.address, routine.address + routine.size, 4)
        for table in (t.image.symbols[name] for name in sorted(routine.references)):
            t.require(table.address + table.size <= len(t.image.data), "it may only name tables")
            self._memory.inputs.append(range(table.address, table.address + table.size))
            for at in self._memory.inputs[-1][::4]:
                word = int.from_bytes(t.image.data[at : at + 4], "little")
                self._memory.given = z3.Store(self._memory.given, at, word)
        t.machine.visited.add(routine.address)

    def buffer(self, name: str) -> int:
        """An address for a parameter, which is either an input or an output."""
        parameter, start = self._t.parameter(name), self._t.space()
        buffers = self._memory.outputs if parameter.after else self._memory.inputs
        buffers.append(range(start, start + parameter.shape.size()))
        return start

    def given(self, address: Bits) -> Bits:
        """A 32-bit word of an input."""
        return self._memory.given[address]

    def prove(
        self,
        arguments: Sequence[int],
        loops: Sequence[Callable[[State], Invariant] | None],
        claim: Callable[[State], Formula],
        definitions: Sequence[Formula],
    ) -> None:
        """With arguments from x10 on, and an invariant for each loop in the order of their heads.
        A `loopi` may have None, and is then followed to its end."""
        ends = dict(sorted(self._loops()))
        self._t.require(len(ends) == len(loops), "its loops are not those of the proof")
        heads = {head: loop for head, loop in zip(ends, loops, strict=True) if loop}
        entry = State.unknown(self._memory)
        entry.x |= dict(enumerate(map(constant, arguments), 10))
        starts: dict[int, _Path] = {}
        waiting: list[tuple[_Path, Invariant | None]] = [(_Path(self._span.start, entry), None)]
        for start, before in waiting:
            given = [*definitions, *(before.holds + before.definitions if before else ())]
            for address, state, condition, body in self._paths(start, heads, given):
                if address not in heads:
                    self._show(address, [*given, condition], claim(state), "it can be wrong")
                    continue
                if address not in starts:
                    some = self._any_like(state, range(min(heads), max(ends.values()), 4))
                    starts[address] = _Path(address, some, body=body)
                    waiting.append((starts[address], heads[address](some)))
                self._t.require(starts[address].body == body, "a branch crosses a hardware loop")
                after = heads[address](state)
                goals = [*after.holds, *_same_constants(starts[address].state, state)]
                goals += [z3.UGT(after.progress, before.progress)] if before else []
                self._show(address, [*given, condition], z3.And(goals), "this loop can be wrong")

    def _instruction(self, address: int) -> Decoded:
        instruction = self._t.machine.code[address // 4] if address in self._span else None
        self._t.require(instruction and address % 4 == 0, "a path leaves it")
        assert instruction
        return instruction

    def _loops(self) -> Iterator[tuple[int, int]]:
        """The head and the end of each."""
        for address in self._span:
            instruction = self._instruction(address)
            if "body" in instruction.fields:
                yield address + 4, loop_end(address, instruction)
            elif instruction.mnemonic in ("beq", "bne") and instruction.fields["imm"] <= 0:
                yield address + instruction.fields["imm"], address + 4

    def _any_like(self, first: State, loops: range) -> State:
        """Any state that has those constants of the first which the loops seem to leave alone."""
        state, code = State.unknown(self._memory), list(map(self._instruction, loops))
        changed = {f"x{number}" for each in code for number in written_x(each)} | {f"x{LEFT}"}
        changed.update(name for each in code for name in written_wide(each))
        for prefix, old, new in ("x", first.x, state.x), ("w", first.wide, state.wide):
            for number, value in old.items():
                if f"{prefix}{number}" not in changed and known(value) is not None:
                    new[number] = z3.simplify(value)
        return state

    def _paths(self, start: _Path, heads: Container[int], given: list[Formula]) -> Iterator[_Path]:
        """The ways from the start to each head or return. Those that meet go on as one."""
        waiting = {start.address: start}
        for _ in range(_MAX_INSTRUCTIONS):
            if not waiting:
                return
            path = waiting.pop(min(waiting, key=lambda address: (address in heads, address)))
            address, instruction = path.address, self._instruction(path.address)
            if (path is not start and address in heads) or instruction == RETURN:
                self._t.require(address in heads or not path.body, "it returns from a loop")
                yield path
                continue
            state = path.state.copy()
            try:
                ways = _step(path._replace(state=state), instruction)
            except NoModelError:
                raise self._stuck(address, f"the solver has no model of {instruction}") from None
            reason = "this can trap, or stray from its buffers"
            self._show(address, [*given, path.condition], z3.And(state.demands), reason)
            for way in ways:
                if other := waiting.get(way.address):
                    self._t.require(other.body == way.body, "a branch crosses a hardware loop")
                    both = way.state.merged(way.condition, other.state)
                    way = way._replace(state=both, condition=z3.Or(way.condition, other.condition))
                waiting[way.address] = way
        raise self._stuck(start.address, "a loop after this needs an invariant")

    def _show(self, address: int, given: list[Formula], goal: Formula, reason: str) -> None:
        if z3.is_true(z3.simplify(goal)):
            return
        solver = z3.Then(z3.With("simplify", blast_select_store=True), *_TACTICS.split()).solver()
        solver.set(rlimit=_EFFORT)
        solver.add(*given, z3.Not(goal))
        if (answer := solver.check()) != z3.unsat:
            raise self._stuck(address, reason if answer == z3.sat else "the solver gives up")

    def _stuck(self, address: int, reason: str) -> StuckError:
        return StuckError(Blame(address, f"{self._t.name}: {reason}"))


def _same_constants(model: State, state: State) -> Iterator[Formula]:
    for wanted, found in (model.x, state.x), (model.wide, state.wide):
        yield from (found[n] == value for n, value in wanted.items() if z3.is_bv_value(value))
