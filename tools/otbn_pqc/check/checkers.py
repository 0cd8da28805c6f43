"""The list of checkers that `otbn-pqc check` runs. Internal."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from otbn_pqc.catalog import ParameterSet
from otbn_pqc.check import static
from otbn_pqc.check.finding import Finding


@dataclass(frozen=True)
class Checker:
    """`run` checks all the images of one target and parameter set."""

    claim: str
    run: Callable[[str, ParameterSet], Iterable[Finding]]


CHECKERS = {
    static.NAME: Checker("headers, clobber lists, register use and stacks", static.check),
}


@dataclass(frozen=True)
class Job:
    """One checker on one target and parameter set."""

    checker: str
    target: str
    pset: ParameterSet

    def run(self) -> list[Finding]:
        return list(dict.fromkeys(CHECKERS[self.checker].run(self.target, self.pset)))
