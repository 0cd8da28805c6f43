# SPDX-License-Identifier: Apache-2.0
"""The arithmetic of a back end, for all inputs. Internal.

Vector arithmetic runs on intervals: each routine starts from the bounds in its header, and must
reach the bounds there with no lane having wrapped. One with a single input must also be affine
modulo q. Arithmetic on fractions has its noise bounded instead, in noise.py. Either way,
unit_vectors.py then proves the transforms.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from otbn_pqc import catalog
from otbn_pqc.catalog import ParameterSet
from otbn_pqc.check import noise, public_kernels, unit_vectors
from otbn_pqc.check.finding import Finding, Report
from otbn_pqc.check.intervals_lanes import WORD_BITS, Blame, Field, Step, Word, anything, unknown
from otbn_pqc.check.intervals_machine import IntervalMachine
from otbn_pqc.check.walker import WORD_BYTES, StuckError
from otbn_pqc.contracts import Contract, ContractError, Parameter, Shape, parse_contract
from otbn_pqc.image import Image
from otbn_pqc.sim import OtbnFault

NAME = "intervals"

_MAX_CASES = 64


def _must_be_affine(contract: Contract) -> bool:
    """Whether it has only one input, apart from its u32 arguments."""
    return sum(bool(p.before) and p.name not in contract.numbers for p in contract.parameters) == 1


def _input_word(shape: Shape, arguments: Mapping[str, int]) -> Word:
    if bounds := shape.bounds(arguments):
        return [unknown(shape.lane_bits, *bounds) for _ in range(WORD_BITS // shape.lane_bits)]
    return anything()


def _lane_problem(
    step: Step, lane: Field, name: str, bounds: tuple[int, int], linear: bool
) -> Blame | None:
    """What is wrong with one lane of a result."""
    if bounds[0] < 0:  # two's complement: read the lane as a number from the lower bound up
        lane = step.number(lane._replace(low=lane.low - bounds[0], high=lane.high - bounds[0]))
        lane = lane._replace(low=lane.low + bounds[0], high=lane.high + bounds[0])
    else:
        lane = step.number(lane)
    if fault := lane.lost_bits():
        return fault
    if linear and lane.bend:
        return lane.bend._replace(reason=f"{lane.bend.reason}, so {name} is not shown to be linear")
    if lane.low < bounds[0] or lane.high > bounds[1]:
        found, promised = [lane.low, lane.high], list(bounds)
        return step.blame(f"a lane of {name} is in {found}, but the header says {promised}")
    return None


class _Proof:
    """One routine, with one choice of its u32 arguments."""

    def __init__(self, image: Image, contract: Contract, arguments: Mapping[str, int]) -> None:
        self.image, self.contract, self.arguments = image, contract, arguments
        self.machine = IntervalMachine(image, contract.routine.constants.get("Q", 0))

    def _addresses(self, parameter: Parameter, shape: Shape) -> range:
        """Where a buffer's words are. Each one behind a pointer has a place of its own."""
        if parameter.register:
            start = 2 * self.image.memory.dmem * (1 + self.contract.parameters.index(parameter))
        else:
            symbol = self.image.symbols.get(parameter.name)
            if symbol is None:
                return range(0)
            start = symbol.address
        return range(start, start + shape.size(self.arguments), WORD_BYTES)

    def _enter(self) -> None:
        machine = self.machine
        machine.x = {0: 0} | {x: self.arguments[n] for n, x in self.contract.numbers.items()}
        machine.wide = {name: machine.wide[name] for name in ("w31", "MOD") if name in machine.wide}
        for parameter in self.contract.parameters:
            register, before = parameter.register, parameter.before
            if register and parameter.shape.is_pointer:
                machine.x[int(register[1:])] = self._addresses(parameter, parameter.shape).start
            if before and before.is_pointer:
                for address in self._addresses(parameter, before):
                    machine.memory[address] = _input_word(before, self.arguments)
            elif before and register and before.kind == "wide":
                machine.wide[register] = _input_word(before, self.arguments)

    def _check_result(self, parameter: Parameter, after: Shape) -> Iterator[Blame]:
        routine, bounds = self.contract.routine, after.bounds(self.arguments)
        assert bounds
        name, affine = f"{routine.name}'s {parameter.name}", _must_be_affine(self.contract)
        for address in self._addresses(parameter, after):
            step = Step(self.machine.stored_by.get(address, routine.address))
            if address not in self.machine.memory:
                yield step.blame(f"part of {name} is never written")
                continue
            for lane in step.lanes(self.machine.memory[address], after.lane_bits):
                if blame := _lane_problem(step, lane, name, bounds, affine):
                    yield blame

    def problem(self, setup: str | None) -> Blame | None:
        """The first thing that goes wrong."""
        try:
            if setup:
                self.machine.call(self.image.symbols[setup].address)
            self._enter()
            self.machine.call(self.contract.routine.address)
        except StuckError as error:
            return error.blame
        results = _results(self.contract)
        return next((blame for result in results for blame in self._check_result(*result)), None)


def _results(contract: Contract) -> list[tuple[Parameter, Shape]]:
    """Those in memory."""
    return [(p, p.after) for p in contract.parameters if p.after and p.after.is_pointer]


def _finding(image: Image, blame: Blame) -> Finding:
    return Finding(NAME, image.locations[blame.address // 4], blame.reason)


def prove(image: Image, contract: Contract, setup: str | None = None) -> Finding | None:
    """Check one routine for all inputs. The routine `setup` runs before it, to set MOD."""
    routine, bounds = contract.routine, contract.argument_bounds()
    ranges = [range(low, high + 1) for low, high in bounds.values()]
    if {shape.limits is not None for _, shape in _results(contract)} != {True}:
        return Finding(NAME, routine.location, f"{routine.name} gives no bounds for a result")
    if bounds.keys() != contract.numbers.keys() or math.prod(map(len, ranges)) > _MAX_CASES:
        message = f"the u32 arguments of {routine.name} need bounds that leave {_MAX_CASES} cases"
        return Finding(NAME, routine.location, f"{message} at most")
    for values in itertools.product(*ranges):
        if blame := _Proof(image, contract, dict(zip(bounds, values, strict=True))).problem(setup):
            return _finding(image, blame)
    return None


def arithmetic(target: str, pset: ParameterSet) -> dict[str, tuple[Image, Contract]]:
    """By name, a back end's arithmetic routines that leave a result in memory, and its proofs/.

    Where a transform is part of a larger kernel, a routine in the back end's proofs/ folder holds
    it alone.
    """
    on = catalog.target(target)
    folders = [catalog.CRYPTO_DIR / pset.scheme / name for name in on.kernels]
    proofs = [path for folder in folders for path in sorted((folder / "proofs").glob("*.s"))]
    roots = [f"{pset.scheme}_{name}" for name in ("init", "ntt", "intt")]
    images = [*public_kernels.all_images(target, pset), catalog.library(on, pset, roots, proofs)]
    found: dict[str, tuple[Image, Contract]] = {}
    for image in images:
        for routine in image.routines:
            path = Path(routine.location.file if routine.location else "")
            if routine.name not in found and (path in proofs or path.parent in folders):
                contract = parse_contract(routine)
                is_arithmetic = contract.category == "arithmetic" and _results(contract)
                if is_arithmetic or path in proofs or routine.name in roots[1:]:
                    found[routine.name] = image, contract
    return found


def _is_transform(contract: Contract) -> bool:
    """Whether it is named as one, and works in place on the back end's own kinds of polynomial."""
    if not contract.routine.name.endswith(("_ntt", "_intt")) or len(contract.parameters) != 1:
        return False
    before = contract.parameters[0].before
    return before is not None and before.kind != "u32"


def _prove_transform(image: Image, contract: Contract, scheme: str) -> Iterator[Finding]:
    routine = contract.routine
    if contract.unproved or len(contract.parameters) != 1:
        yield Finding(NAME, routine.location, f"{routine.name} needs a proof, and one parameter")
        return
    inverse = routine.name.endswith("_intt")
    if (index := unit_vectors.first_wrong(image, contract, f"{scheme}_init", inverse)) is not None:
        where = f"unit vector {index - 1}" if index else "its lowest input"
        yield Finding(NAME, routine.location, f"{routine.name} is wrong on {where}")


def _check_fractions(
    target: str,
    pset: ParameterSet,
    found: Mapping[str, tuple[Image, Contract]],
    checked: Counter[str],
) -> Iterator[Finding]:
    scheme = pset.scheme
    image, contract = found[f"{scheme}_intt"]
    yield from (_finding(image, blame) for blame in noise.budget_problems(scheme, contract))
    for name in (f"{scheme}_ntt", f"{scheme}_intt"):
        image, contract = found[name]
        tracker = noise.NoiseTracker(scheme, image, contract)
        if blame := tracker.problem():
            yield _finding(image, blame)
        checked["noise bounds"] += tracker.conversions
    source = catalog.CRYPTO_DIR / "common" / "proofs" / "rounding.s"
    image = catalog.library(target, pset, ["_round_fractions"], [source])
    [routine] = image.routines
    if (residue := noise.misrounded(image, parse_contract(routine))) is not None:
        yield Finding(NAME, routine.location, f"{residue} is misrounded within the tolerance")
    checked["residues"] += routine.constants["Q"]


def check(target: str, pset: ParameterSet) -> Report:
    """Check the arithmetic of a parameter set."""
    scheme, checked = pset.scheme, Counter[str]()
    target = catalog.kernel_target(target).name
    findings: list[Finding] = []
    try:
        found = arithmetic(target, pset)
        transforms = [found[f"{scheme}_{name}"] for name in ("ntt", "intt")]
        if "FRACTION_TOLERANCE" in transforms[0][1].routine.constants:
            findings += _check_fractions(target, pset, found, checked)
            proved = transforms
        else:
            proved = [subject for subject in found.values() if not subject[1].unproved]
            findings += filter(None, (prove(*subject, f"{scheme}_init") for subject in proved))
        transforms += [s for s in proved if _is_transform(s[1]) and s not in transforms]
        for subject in transforms:
            findings += _prove_transform(*subject, scheme)
    except (ContractError, OtbnFault) as error:
        message = str(error).removeprefix(f"{error.location}: ")
        return Report([*findings, Finding(NAME, error.location, message)], checked)
    names = {contract.routine.name for _, contract in proved}
    left = len({n for n, (_, c) in found.items() if c.category == "arithmetic"} - names)
    totals = {"routines proved": len(proved), "left to tests": left}
    return Report(findings, {**totals, "unit vectors": len(transforms) * unit_vectors.N, **checked})
