"""The list of checkers that `otbn-pqc check` runs. Internal."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from otbn_pqc.catalog import ParameterSet
from otbn_pqc.check import checked_runs, constant_time, intervals, static
from otbn_pqc.check.finding import Finding


@dataclass(frozen=True)
class Checker:
    """`run` checks all the images of one target and parameter set."""

    claim: str
    run: Callable[[str, ParameterSet], Iterable[Finding]]


CHECKERS = {
    static.NAME: Checker("headers, clobber lists, register use and stacks", static.check),
    checked_runs.CONSTANT_TIME: Checker(
        "no secret in a branch, loop count, address or 32-bit register", constant_time.check
    ),
    checked_runs.CONTRACTS: Checker(
        "sizes, bounds, secrecy and memory use of every call", checked_runs.check_contracts
    ),
    intervals.NAME: Checker("no overflow in vector arithmetic, for all inputs", intervals.check),
}


@dataclass(frozen=True)
class Job:
    """One checker on one target and parameter set."""

    checker: str
    target: str
    pset: ParameterSet

    def run(self) -> list[Finding]:
        return list(dict.fromkeys(CHECKERS[self.checker].run(self.target, self.pset)))
