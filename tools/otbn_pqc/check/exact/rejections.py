# SPDX-License-Identifier: Apache-2.0
"""Which candidates the vector sampler of A rejects makes no difference to its product. Internal.

matrix.py proves the product where nothing is rejected. As an entry begins, this takes every other
path through it. All must leave the same memory and say the same to KMAC, if the accepted candidates
are the same (FIPS 204, Algorithm 30).

candidates.py proves the two steps that look into a lane. The sampler's others move whole lanes. So
the effect of a block depends only on how many of its candidates are accepted, and the paths that
come to the same state are followed once: a few thousand states in all.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from otbn_pqc.asm import Decoded
from otbn_pqc.asm.isa import CSRS
from otbn_pqc.check.exact import candidates, kmac, names
from otbn_pqc.check.exact.candidates import BLOCK, DROP, GAP, QUEUE
from otbn_pqc.check.exact.names import LANES, NameMachine, Names
from otbn_pqc.check.exact.trial import N, Trial

_CONSTANTS = ["MOD", "w31", *(f"w{number}" for number in range(20, 29))]
_TEMPORARIES = 2, 3, 17
_ONLY_Z = 8

# Accepted candidate i has the name i. These are for other lanes.
_SPENT = -2  # any value below Q
_UNSORTED = tuple(range(-3, -3 - BLOCK, -1))  # a block's candidates, some of them rejected


class _State(NamedTuple):
    address: int | None  # None after the routine's return
    x: frozenset[tuple[int, int]]
    wide: frozenset[tuple[str, Names]]
    memory: frozenset[tuple[int, Names]] = frozenset()
    #: Each register of KMAC that was written, and its value.
    sent: tuple[tuple[int, Names], ...] = ()
    accepted: int = 0  # by the blocks that are settled
    #: The wide instructions since this block began. None once all of it is judged and sorted.
    reading: tuple[int, ...] | None = None
    has_rejection: bool = False


class _ChoiceError(Exception):
    """The run has come to where paths part or meet. It goes on from each of `args`."""


class _Paths(NameMachine):
    """The paths from the first read of an entry to that of the next, or to the return."""

    def __init__(self, t: Trial) -> None:
        super().__init__(t.image, t.machine)
        self._t, self._drop = t, t.image.symbols[DROP].address
        self._judged: dict[tuple[int, ...], int] = {}
        self._constants = {r: self.as_at_origin(r) for r in _CONSTANTS if r in t.machine.wide}
        wide = frozenset([*self._constants.items(), ("w0", self.as_at_origin("w0"))])
        self._state = self._start = _State(t.machine.address, frozenset(t.machine.x.items()), wide)
        self.visited: set[int] = set()

    def ends(self, with_rejections: bool) -> Iterator[_State]:
        self._t.require(not self._t.machine.is_nested, "an entry begins within a call or loop")
        waiting, seen = [self._start], set[_State]()
        while waiting:
            state = self._state = waiting.pop()
            self.x, self.wide, self.memory = dict(state.x), dict(state.wide), dict(state.memory)
            try:
                self.call(state.address or 0)
            except _ChoiceError as choice:
                for following in choice.args if with_rejections else choice.args[:1]:
                    if following.sent:
                        yield following
                    elif following not in seen:
                        seen.add(following)
                        waiting.append(following)
            else:
                yield self._now(None)

    def _now(self, address: int | None, keeping: Sequence[str] | None = None) -> _State:
        """With `keeping`, it forgets all but those and the constants, so that paths can meet."""
        x, wide = self.x, self.wide
        if self.is_nested:
            raise self._stuck("paths cannot part within a call or loop")
        if keeping is not None:
            x = {number: x[number] for number in x if number not in _TEMPORARIES}
            wide = {name: wide[name] for name in (*keeping, *_CONSTANTS) if name in wide}
        x_items, wide_items = frozenset(x.items()), frozenset(wide.items())
        memory = frozenset(self.memory.items())
        return self._state._replace(address=address, x=x_items, wide=wide_items, memory=memory)

    def _fetch(self, address: int) -> Decoded | None:
        self.visited.add(address)
        instruction = super()._fetch(address)
        is_call = instruction and instruction.mnemonic == "jal" and instruction.fields["rd"] == 1
        if instruction and is_call and address + instruction.fields["imm"] == self._drop:
            raise _ChoiceError(*self._after_drop())
        return instruction

    def _execute(self, instruction: Decoded) -> None:
        state, fields = self._state, instruction.fields
        if kmac.reads_output(instruction) and (state.sent or state.reading is None):
            raise _ChoiceError(self._now(self.address) if state.sent else self._new_block())
        if state.reading is not None and instruction.mnemonic.startswith("bn."):
            state = self._state = state._replace(reading=(*state.reading, self.address))
        if kmac.reads_output(instruction):
            self.wide.pop(f"w{fields['rd']}", None)
        elif instruction.mnemonic == "bn.wsrw":
            self._send(~fields["wsr"], self._w(fields["rs1"]))
        elif "csr" not in fields:
            super()._execute(instruction)
        elif candidates.reads_verdict(instruction):
            raise _ChoiceError(*self._after_verdict(fields["rd"]))
        elif fields["csr"] == CSRS["KMAC_STATUS"] and not fields["rs1"]:
            commands = (value for csr, (value, *_) in state.sent if csr == CSRS["KMAC_CTRL"])
            self.x[fields["rd"]] = kmac.status_after(self._t.c, [self._t.c.KMAC_PROCESS, *commands])
        else:
            self.x.pop(fields["rd"] or -1, None)
            self._send(fields["csr"], (self._x(fields["rs1"]),))

    def _send(self, register: int, value: Names) -> None:
        """A wide register's number is complemented, to keep it apart from the others."""
        self._state = self._state._replace(sent=(*self._state.sent, (register, value)))

    def _put(self, lanes: Sequence[int], registers: Sequence[str]) -> None:
        starts = range(0, len(lanes), LANES)
        self.wide |= zip(registers, (tuple(lanes[at : at + LANES]) for at in starts), strict=False)

    def _held(self) -> list[int]:
        """The first register of the queue. What whole words have used of it is _SPENT."""
        used = self._state.accepted // LANES * LANES
        return [_SPENT if x == names.ZERO or 0 <= x < used else x for x in self._w(0)]

    def _new_block(self) -> _State:
        if self._state.accepted >= N:
            raise self._stuck("the entry is complete, but this reads on")
        self._put(self._held(), QUEUE)
        return self._now(self.address, QUEUE[:1])._replace(reading=())

    def _after_verdict(self, register: int) -> Iterator[_State]:
        """First with all candidates so far accepted, unless it is known that they are not."""
        state = self._state
        if state.reading is None or state.sent or not self._has_constants():
            raise self._stuck("this is no verdict on a block of candidates")
        if state.reading not in self._judged:
            constants = {name: self._t.machine.wide[name] for name in self._constants}
            self._judged[state.reading] = candidates.judged(self._t, constants, state.reading)
        count = self._judged[state.reading]
        if not state.has_rejection:
            self._put(range(state.accepted, state.accepted + count), QUEUE[1:])
            self.x[register] = _ONLY_Z
            following = self._now(self.address + 4)
            settled = following._replace(accepted=state.accepted + count, reading=None)
            yield settled if count == BLOCK else following
        self._put(_UNSORTED[:count], QUEUE[1:])
        self.x[register] = 0
        yield self._now(self.address + 4)._replace(has_rejection=True)

    def _has_constants(self) -> bool:
        return self._constants.items() <= self.wide.items()

    def _after_drop(self) -> Iterator[_State]:
        """What candidates.py has proved of it, for each number of rejections."""
        state, held, gap = self._state, self._held(), self._x(GAP)
        block = tuple(lane for register in QUEUE[1:] for lane in self._w(register))
        is_queue = block == _UNSORTED and all(x == _SPENT or 0 <= x < N for x in held)
        if not (is_queue and state.has_rejection and self._has_constants()) or state.sent:
            raise self._stuck(f"{DROP} does not get a whole block with a rejection")
        self.x |= candidates.after_drop(self._t)
        for rejected in range(1, BLOCK + 1):
            accepted = state.accepted + BLOCK - rejected
            self._put([*[_SPENT] * rejected, *held, *range(state.accepted, accepted)], QUEUE)
            self.x[GAP] = gap + rejected
            following = self._now(self.address + 4, QUEUE)
            yield following._replace(accepted=accepted, reading=None, has_rejection=False)


class Rejections:
    """Call `begin_entry` when the trial's machine is at the first read of each.

    Entries are of one kind if they run the same instructions when nothing is rejected. They then
    differ only in pointers, counts and the nonce, and only a long trial takes the paths of each.
    """

    def __init__(self, t: Trial) -> None:
        self._t = t
        #: By kind of entry: the registers that all its paths leave alike.
        self._kept: dict[frozenset[int], set[int | str]] = {}
        self._after_previous: set[int | str] | None = None

    def begin_entry(self) -> None:
        t, machine = self._t, self._t.machine
        if (kept := self._after_previous) is not None:
            machine.x = {number: x for number, x in machine.x.items() if number in kept}
            machine.wide = {name: word for name, word in machine.wide.items() if name in kept}
            machine.narrow, machine.flags = {}, {}
        t.require(candidates.constants(t).items() <= machine.wide.items(), "it lacks its constants")
        paths = _Paths(t)
        [plain] = paths.ends(with_rejections=False)
        if (kind := frozenset(paths.visited)) not in self._kept or t.is_long:
            self._kept[kind] = self._agreement(plain, paths.ends(with_rejections=True))
        self._after_previous = None if plain.address is None else self._kept[kind]

    def _agreement(self, plain: _State, ends: Iterator[_State]) -> set[int | str]:
        effects = (*plain.memory, *plain.sent)
        self._t.require(all(min(lanes) >= 0 for _, lanes in effects), "it uses what is not judged")
        x, wide, wanted = plain.x, plain.wide, (plain.address, plain.memory, plain.sent)
        for end in ends:
            is_same = (end.address, end.memory, end.sent) == wanted
            self._t.require(is_same, "a rejection can change more than which candidates it takes")
            x, wide = x & end.x, wide & end.wide
        return {*(number for number, _ in x), *(name for name, lanes in wide if min(lanes) >= 0)}
