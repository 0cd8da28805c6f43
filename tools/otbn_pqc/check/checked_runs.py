"""Runs whole images while the simulator follows secrets and checks contracts. Internal."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache

from otbn_pqc.catalog import ParameterSet
from otbn_pqc.check import scenarios
from otbn_pqc.check.finding import Finding
from otbn_pqc.check.rules import Rulebook
from otbn_pqc.image import Image, Location
from otbn_pqc.schemes import OPERATIONS, Result, Runner, sizes
from otbn_pqc.sim import Machine, OtbnFault
from otbn_pqc.sim.checks import Violations

CONSTANT_TIME = "constant-time"
CONTRACTS = "contracts"

#: The inputs that are secret from their first bit to their last, public parts of keys included.
SECRET_INPUTS = ("seed", "m", "dk", "sk", "rnd")


class Findings:
    """Each broken rule of each source line once, with the details of its first sighting."""

    def __init__(self) -> None:
        self._details: dict[Finding, str] = {}

    def add(self, rulebook: Rulebook, violations: Violations) -> None:
        for checker, found in zip((CONSTANT_TIME, CONTRACTS), violations, strict=True):
            for violation in found:
                self._details.setdefault(*rulebook.finding(checker, violation))

    def note(self, message: str, location: Location | None = None) -> None:
        """Record a gap in the runs, which is one for both checkers."""
        for checker in (CONSTANT_TIME, CONTRACTS):
            self._details[Finding(checker, location, message)] = ""

    def of(self, checker: str) -> list[Finding]:
        return [
            replace(finding, message=f"{finding.message}: {details}") if details else finding
            for finding, details in self._details.items()
            if finding.checker == checker
        ]


class CheckedRunner(Runner):
    """A runner whose every execution is a checked run."""

    def __init__(
        self, pset: ParameterSet, target: str, images: Mapping[str, Image] | None = None
    ) -> None:
        super().__init__(pset, target, images=images, run_options={"profile": True})
        self._routines_run: set[str] = set()
        self.findings = Findings()
        self._rulebooks = {name: Rulebook(self.image(name)) for name in pset.operations}

    def execute(self, machine: Machine, operation: str) -> Result:
        rulebook, size = self._rulebooks[operation], sizes(self.pset)
        inputs = OPERATIONS[self.pset.scheme][operation].inputs
        secrets = [(machine.address(name), size[name]) for name in inputs if name in SECRET_INPUTS]
        self.run_options["rules"] = rulebook.rules(secrets)
        result = super().execute(machine, operation)
        assert result.run.violations and result.run.profile
        self._routines_run.update(result.run.profile.routines)
        self.findings.add(rulebook, result.run.violations)
        return result

    def run_scenarios(self) -> Findings:
        try:
            for problem in scenarios.run_all(self):
                self.findings.note(problem)
        except OtbnFault as fault:
            self.findings.note(str(fault).removeprefix(f"{fault.location}: "), fault.location)
            return self.findings
        for routine in (r for book in self._rulebooks.values() for r in book.image.routines):
            if routine.name not in self._routines_run:
                message = f"{routine.name} is unchecked: no input in check/scenarios.py reaches it"
                self.findings.note(message, routine.location)
        return self.findings


@cache
def findings(target: str, pset: ParameterSet) -> Findings:
    """What the checked runs of one parameter set's images show. Both checkers share them."""
    return CheckedRunner(pset, target).run_scenarios()


def check_contracts(target: str, pset: ParameterSet) -> Iterable[Finding]:
    return findings(target, pset).of(CONTRACTS)
