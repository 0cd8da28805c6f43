"""The targets, parameter sets and operations, and the sources of each image. Internal.

The table itself is crypto/catalog.json, which Bazel reads too.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from otbn_pqc import asm
from otbn_pqc.image import Feature, Image


def data_dir(name: str) -> Path:
    """Find a folder of the repository: inside the package if installed, else in the checkout."""
    package = Path(__file__).parent
    installed = package / name
    return installed.resolve() if installed.is_dir() else package.parent.parent / name


CRYPTO_DIR = data_dir("crypto")


@dataclass(frozen=True)
class Target:
    """An instruction set and a source of Keccak."""

    name: str
    features: frozenset[Feature]
    kernels: tuple[str, ...]  # folders; a file hides one of the same name in a later folder
    hash: str

    @property
    def stock(self) -> bool:
        """Whether OpenTitan's hardware and tools can run it."""
        return Feature.EXT not in self.features


@dataclass(frozen=True)
class ParameterSet:
    """A parameter set of FIPS 203 or FIPS 204."""

    name: str  # "ML-KEM-768"
    scheme: str  # "mlkem"
    number: int
    operations: tuple[str, ...]

    def image_name(self, operation: str) -> str:
        """Name one of its images, like `mlkem768_encaps`."""
        return f"{self.scheme}{self.number}_{operation}"


_TABLE = json.loads((CRYPTO_DIR / "catalog.json").read_text(encoding="utf-8"))

TARGETS: Mapping[str, Target] = {
    name: Target(name, frozenset(map(Feature, row["features"])), tuple(row["kernels"]), row["hash"])
    for name, row in _TABLE["targets"].items()
}
DEFAULT_TARGET: str = _TABLE["default_target"]
SETS: Mapping[str, ParameterSet] = {
    f"{row['title']}-{number}": ParameterSet(
        f"{row['title']}-{number}", scheme, number, tuple(row["operations"])
    )
    for scheme, row in _TABLE["schemes"].items()
    for number in row["sets"]
}


def target(name: Target | str) -> Target:
    """Look a target up by name."""
    if isinstance(name, Target):
        return name
    if name not in TARGETS:
        raise ValueError(f"unknown target {name!r}: choose from {', '.join(TARGETS)}")
    return TARGETS[name]


def parameter_set(name: ParameterSet | str) -> ParameterSet:
    """Look a set up by name, in any case and with or without hyphens: ML-KEM-768, mlkem768."""
    if isinstance(name, ParameterSet):
        return name
    bare = name.lower().replace("-", "").replace("_", "")
    for pset in SETS.values():
        if bare == f"{pset.scheme}{pset.number}":
            return pset
    raise ValueError(f"unknown parameter set {name!r}: choose from {', '.join(SETS)}")


def operations() -> Iterator[tuple[ParameterSet, str]]:
    """List the 18 operations."""
    return ((pset, operation) for pset in SETS.values() for operation in pset.operations)


def program(on: Target | str, pset: ParameterSet | str, operation: str) -> asm.Program:
    """Assemble the image of one operation."""
    on, pset = target(on), parameter_set(pset)
    if operation not in pset.operations:
        choices = ", ".join(pset.operations)
        raise ValueError(f"{pset.name} has no operation {operation!r}: choose from {choices}")
    entry = CRYPTO_DIR / pset.scheme / "images" / f"{operation}.s"
    return _assemble(on, pset, pset.image_name(operation), (entry,), ())


def image(on: Target | str, pset: ParameterSet | str, operation: str) -> Image:
    """Give the image of one operation."""
    return program(on, pset, operation).image


def library(
    on: Target | str, pset: ParameterSet | str, roots: Iterable[str], sources: Iterable[Path] = ()
) -> Image:
    """Link some routines and what they reach, without an entry point, to be called by name.

    They may also come from `sources`, or from crypto/reference, which no operation uses.
    """
    on, pset = target(on), parameter_set(pset)
    extra = (*sources, *sorted((CRYPTO_DIR / "reference").glob("*.s")))
    return _assemble(on, pset, pset.image_name("library"), extra, tuple(sorted(roots))).image


def _folders(on: Target, pset: ParameterSet) -> list[Path]:
    scheme = CRYPTO_DIR / pset.scheme
    shared = [CRYPTO_DIR / "common", CRYPTO_DIR / "hash", CRYPTO_DIR / "hash" / on.hash, scheme]
    return shared + [scheme / name for name in on.kernels]


@cache
def _assemble(
    on: Target, pset: ParameterSet, name: str, first: tuple[Path, ...], keep: tuple[str, ...]
) -> asm.Program:
    folders = _folders(on, pset)
    sources = [
        path for folder in folders[: -len(on.kernels)] for path in sorted(folder.glob("*.s"))
    ]
    kernels = {
        path.name: path
        for folder in reversed(folders[-len(on.kernels) :])
        for path in folder.glob("*.s")
    }
    return asm.assemble(
        [*first, *sources, *(kernels[file] for file in sorted(kernels))],
        name=name,
        include_dirs=folders,
        defines={"PARAMETER_SET": pset.number},
        features=on.features,
        keep=keep,
    )


def constants(on: Target | str, pset: ParameterSet | str) -> Mapping[str, int]:
    """Give the values that params.inc and status.inc define."""
    on, pset = target(on), parameter_set(pset)
    return _constants(on, pset)


@cache
def _constants(on: Target, pset: ParameterSet) -> Mapping[str, int]:
    return asm.constants(
        [CRYPTO_DIR / "common" / "status.inc", CRYPTO_DIR / pset.scheme / "params.inc"],
        include_dirs=_folders(on, pset),
        defines={"PARAMETER_SET": pset.number},
    )
