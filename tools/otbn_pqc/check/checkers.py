# SPDX-License-Identifier: Apache-2.0
"""The list of checkers that `otbn-pqc check` runs. Internal."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from otbn_pqc import catalog
from otbn_pqc.catalog import ParameterSet, Target
from otbn_pqc.check import (
    cases,
    catalog_runs,
    checked_runs,
    constant_time,
    exact,
    faults,
    interface,
    intervals,
    leakage,
    static,
)
from otbn_pqc.check.finding import Finding, Report
from otbn_pqc.errors import InputError


@dataclass(frozen=True)
class Checker:
    """`run` checks all the images of one target and parameter set."""

    claim: str
    run: Callable[..., Report]
    by_default: Callable[[Target], bool] = lambda target: True
    takes_effort: bool = False  # whether `run` has the keyword `effort`
    models_one_execution: bool = False


CHECKERS = {
    static.NAME: Checker("headers, clobber lists, register use and stacks", static.check),
    interface.NAME: Checker("each back end has the declared kernels", interface.check),
    checked_runs.CONSTANT_TIME: Checker(
        "no secret in a branch, loop count, address or 32-bit register", constant_time.check
    ),
    checked_runs.CONTRACTS: Checker(
        "sizes, bounds, secrecy and memory use of every call", catalog_runs.check_contracts
    ),
    intervals.NAME: Checker("exact arithmetic and transforms, for all inputs", intervals.check),
    exact.NAME: Checker(
        "exact rounding, encodings and products, for all inputs",
        exact.check,
        exact.has_own_kernels,
        takes_effort=True,
    ),
    leakage.NAME: Checker(
        "no modelled element depends on a secret",
        cases.check_leakage,
        cases.is_masked,
        takes_effort=True,
        models_one_execution=True,
    ),
    faults.NAME: Checker(
        "no skipped instruction does harm",
        cases.check_faults,
        cases.is_masked,
        takes_effort=True,
        models_one_execution=True,
    ),
}


@dataclass(frozen=True)
class Job:
    """One checker on one target and parameter set."""

    checker: str
    target: str
    pset: ParameterSet
    effort: cases.Effort = cases.QUICK

    def run(self) -> Report:
        """A checker that found nothing to check has failed."""
        checker = CHECKERS[self.checker]
        if checker.models_one_execution and catalog.target(self.target).phased:
            raise InputError(
                f"the checker {self.checker} models one execution, and on {self.target} the "
                "secrets lie unmasked in the host between many"
            )
        options = {"effort": self.effort} if checker.takes_effort else {}
        report = checker.run(self.target, self.pset, **options)
        findings = list(dict.fromkeys(report.findings))
        if not findings and not any(report.checked.values()):
            findings.append(Finding(self.checker, None, "nothing was checked"))
        return replace(report, findings=findings)
