# SPDX-License-Identifier: Apache-2.0
"""Rounding, encodings and products are exact, for all inputs. Internal.

A kernel's assembled instructions run on terms in place of data (machine.py). Each coefficient of
its result must then equal the standard's formula: as written, or else on every value of the inputs
that the two depend on (exhaustion.py). The claims are in the modules that CLAIMS names, and are
written with trial.py and polynomials.py. Those in hints.py and modulus.py go to a solver instead
(induction.py).
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from otbn_pqc import asm, catalog
from otbn_pqc.catalog import ParameterSet, Target
from otbn_pqc.check import public_kernels
from otbn_pqc.check.cases import QUICK, Effort
from otbn_pqc.check.exact import (
    arithmetic,
    candidates,
    hints,
    mask_product,
    matrix,
    mldsa,
    mldsa_public,
    mlkem,
    modulus,
    products,
    products_ntt,
    scalar_candidates,
    scalar_matrix,
    terms,
)
from otbn_pqc.check.exact.trial import Claim, Trial
from otbn_pqc.check.finding import Finding, Report
from otbn_pqc.check.walker import StuckError
from otbn_pqc.contracts import Contract, parse_contract
from otbn_pqc.image import Image

NAME = "exact"

CLAIMS = {
    "mlkem": [*mlkem.CLAIMS, *modulus.CLAIMS, *arithmetic.CLAIMS["mlkem"]],
    "mldsa": [
        *mldsa.CLAIMS,
        *mldsa_public.CLAIMS,
        *hints.CLAIMS,
        *arithmetic.CLAIMS["mldsa"],
        *products.CLAIMS,
        *products_ntt.CLAIMS,
        *candidates.CLAIMS,
        *matrix.CLAIMS,
        *scalar_candidates.CLAIMS,
        *scalar_matrix.CLAIMS,
        *mask_product.CLAIMS,
    ],
}


def _first_alike(on: Target) -> Target:
    return next(other for other in catalog.TARGETS.values() if other.kernels == on.kernels)


def has_own_kernels(on: Target) -> bool:
    """Whether it is the first target with its back end. The others have the same kernels."""
    return on == _first_alike(on)


def link(on: Target, pset: ParameterSet, claim: Claim, images: Sequence[Image] = ()) -> Image:
    """One of the product's own images, unless none has all that the claim needs."""
    names = {f"{pset.scheme}_init", *claim.routines}
    for image in images:
        if names <= image.symbols.keys():
            return image
    folders = (catalog.CRYPTO_DIR / pset.scheme / name / "proofs" for name in on.kernels)
    return catalog.library(on, pset, names, [p for f in folders for p in sorted(f.glob("*.s"))])


def prove(
    image: Image, claim: Claim, scheme: str, is_long: bool = False
) -> tuple[Finding | None, set[str]]:
    """What is wrong, and the routines that the proof ran."""
    trial, finding = Trial(image, claim.routines, is_long), None
    try:
        trial.call(f"{scheme}_init")
        claim.prove(trial)
    except StuckError as error:
        address, reason = error.blame
        headers = {routine.address: routine.location for routine in image.routines}
        finding = Finding(NAME, headers.get(address) or image.locations[address // 4], reason)
    terms.forget()
    return finding, {r.name for r in image.routines if r.address in trial.machine.visited}


def _subjects(pset: ParameterSet, images: Sequence[Image]) -> Iterator[Contract]:
    """The scheme's routines for rounding and packing."""
    for routine in {r.name: r for image in images for r in image.routines}.values():
        if routine.location and pset.scheme in Path(routine.location.file).parts[-3:-1]:
            contract = parse_contract(routine)
            if contract.category in ("rounding", "packing"):
                yield contract


def check(target: str, pset: ParameterSet, effort: Effort = QUICK) -> Report:
    """Prove each claim whose kernel the back end has. Only `@unproved` lets one go without."""
    on = catalog.target(target)
    if on.layer:  # its own routines have no claims
        on = _first_alike(on)
    findings, ran, proved = list[Finding](), set[str](), 0
    try:
        images = public_kernels.all_images(on.name, pset)
        units = catalog.scheme_units(on, pset.scheme, PARAMETER_SET=pset.number)
        routines = asm.declarations(units).routines
        for claim in CLAIMS[pset.scheme]:
            if claim.applies(on, pset) and claim.routines[0] in routines:
                finding, visited = prove(
                    link(on, pset, claim, images), claim, pset.scheme, effort.long
                )
                findings += filter(None, [finding])
                ran, proved = ran | visited, proved + (finding is None)
        left = [each for each in _subjects(pset, images) if each.routine.name not in ran]
    except asm.AsmError as error:
        return Report([*findings, Finding(NAME, error.location, error.message)], {})
    for routine in (contract.routine for contract in left if not contract.unproved):
        findings.append(Finding(NAME, routine.location, f"no proof runs {routine.name}"))
    return Report(findings, {"claims proved": proved, "left to tests": len(left)})
