# SPDX-License-Identifier: Apache-2.0
"""`otbn-pqc check`. Internal."""

from collections import Counter
from pathlib import Path

import click
from rich.table import Table

from otbn_pqc import catalog
from otbn_pqc.catalog import ParameterSet
from otbn_pqc.check import exact, faults, leakage
from otbn_pqc.check.cases import Effort
from otbn_pqc.check.checkers import CHECKERS, Job
from otbn_pqc.check.finding import Finding, Report
from otbn_pqc.cli import common
from otbn_pqc.cli.leakage import check_plot, leakage_options, write_plot
from otbn_pqc.parallel import parallel_map
from otbn_pqc.progress import with_progress


def _where(jobs: list[Job]) -> str:
    targets = ", ".join(dict.fromkeys(job.target for job in jobs))
    sets = ", ".join(dict.fromkeys(job.pset.name for job in jobs))
    return f"{targets}; {sets}"


def _summary(results: dict[Job, Report]) -> Table:
    table = Table("Checker", "Checks", "Checked", "Result")
    for name in dict.fromkeys(job.checker for job in results):
        reports = [report for job, report in results.items() if job.checker == name]
        found = {finding for report in reports for finding in report.findings}
        checked = sum((Counter(report.checked) for report in reports), Counter[str]())
        amounts = "\n".join(f"{count:,} {what}" for what, count in checked.items()) or "nothing"
        verdict = f"{len(found)} finding{'s' * (len(found) != 1)}" if found else "passed"
        table.add_row(name, CHECKERS[name].claim, amounts, verdict)
    return table


def _print(results: dict[Job, Report]) -> None:
    # Most sources are in many images, so the same finding comes up many times.
    sightings: dict[Finding, list[Job]] = {}
    for job, report in results.items():
        for finding in report.findings:
            sightings.setdefault(finding, []).append(job)
    for finding, found_by in sightings.items():
        text = str(finding).replace(str(catalog.CRYPTO_DIR), catalog.CRYPTO_DIR.name)
        click.echo(f"{text} ({_where(found_by)})")
    common.console().print(_summary(results))


def _document(job: Job, report: Report) -> dict[str, object]:
    return {
        "checker": job.checker,
        "target": job.target,
        "set": job.pset.name,
        "checked": dict(report.checked),
        "findings": [finding.document() for finding in report.findings],
        "cases": report.cases,
    }


@click.command()
@common.targets_option(default="all")
@common.sets_option
@click.option(
    "--checker",
    "names",
    type=click.Choice(list(CHECKERS)),
    multiple=True,
    help="Checker; may be repeated.  [default: all that apply to the target]",
)
@click.option(
    "--long",
    is_flag=True,
    help=f"All cases. Each operation gets {leakage.LONG_TRACES:,} leakage traces a class and every "
    "skip; so do its further inputs and modes, in the smallest set of a scheme. The proofs take "
    "every path through every entry of ML-DSA's matrix.",
)
@click.option("--exhaustive", is_flag=True, help="As --long, with that effort for every case.")
@leakage_options
@common.json_option
@common.jobs_option
def command(
    targets: list[str],
    sets: list[ParameterSet],
    names: tuple[str, ...],
    long: bool,
    exhaustive: bool,
    traces: int | None,
    plot: Path | None,
    force: bool,
    as_json: bool,
    jobs: int | None,
) -> None:
    """Check what the assembly promises: constant time, contracts, bounds, masking and hardening.

    To test a program of your own for leakage, use `otbn-pqc leakage`.
    """
    long |= exhaustive
    both_named = bool(names) and targets != list(catalog.TARGETS)
    work = [
        Job(name, target, pset, Effort(long, traces, exhaustive))
        for target in targets
        for pset in sets
        for name in dict.fromkeys(names or CHECKERS)
        if both_named or CHECKERS[name].by_default(catalog.target(target))
    ]
    if not work:
        raise click.UsageError("no target has these checkers by default; name one with --target")
    running = {job.checker for job in work}
    if (traces or plot) and leakage.NAME not in running:
        raise click.UsageError("--traces and --plot need the checker leakage")
    # `exact` counts only by name, lest a long pass suggest that masking was checked.
    if long and exact.NAME not in names and not running & {leakage.NAME, faults.NAME}:
        raise click.UsageError(
            "--long and --exhaustive need the checker leakage or faults, or --checker exact"
        )
    check_plot(plot, force)
    outcomes = with_progress(parallel_map(Job.run, work, jobs), len(work), "Checking")
    results = dict(zip(work, outcomes, strict=True))

    passed = not any(report.findings for report in results.values())
    if as_json:
        common.print_json({"passed": passed, "checks": [_document(*r) for r in results.items()]})
    else:
        _print(results)
        covered = list(dict.fromkeys(job.target for job in work))
        images = len(covered) * sum(len(pset.operations) for pset in sets)
        click.echo(f"{images} images of {', '.join(covered)}")
    measurements = {
        f"{job.target} {job.pset.name} {case['case']}": case
        for job, report in results.items()
        for case in report.cases
        if job.checker == leakage.NAME
    }
    if plot and measurements:
        write_plot(plot, measurements, force)
    common.exit_unless(passed)
