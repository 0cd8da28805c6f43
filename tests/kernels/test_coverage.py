"""Every public kernel has a test on every target."""

import importlib
import re
from pathlib import Path

import pytest

from otbn_pqc import catalog
from tests.kernels.harness import cases

HERE = Path(__file__).parent


def public_routines(folders):
    """The routines in some folders. A file hides one of the same name in a later folder."""
    files = {path.name: path for folder in reversed(folders) for path in folder.glob("*.s")}
    texts = (path.read_text(encoding="utf-8") for path in files.values())
    pattern = re.compile(r"^\s*\.routine\s+([A-Za-z]\w*)\s*(?:/\*.*)?$", re.MULTILINE)
    return {name for text in texts for name in pattern.findall(text)}


def all_cases():
    for path in sorted(HERE.glob("test_*.py")):
        module = importlib.import_module(f"tests.kernels.{path.stem}")
        for name, function in vars(module).items():
            if name.startswith("test_"):
                for mark in getattr(function, "pytestmark", []):
                    if mark.name == "kernel":
                        yield from cases(HERE, *mark.args, **mark.kwargs)


def untested(target, scheme, found):
    """Routines directly in crypto/<scheme> are left out: they are tested as whole images."""
    on, root = catalog.target(target), catalog.CRYPTO_DIR
    if scheme:
        routines = public_routines([root / scheme / folder for folder in on.kernels])
    else:
        shared = ["common", "hash", f"hash/{on.hash}", "reference"]
        routines = set().union(*(public_routines([root / folder]) for folder in shared))
    assert routines, "no routines were found"
    tests = [case for case in found if case.target == target and scheme in (None, case.scheme)]
    return routines - {name for case in tests for name in case.covers}


@pytest.mark.parametrize("scheme", [None, *sorted({p.scheme for p in catalog.SETS.values()})])
def test_every_public_routine_has_a_test(target, scheme):
    missing = untested(target, scheme, all_cases())
    assert not missing, f"no kernel test covers {', '.join(sorted(missing))}"


def test_a_missing_test_is_noticed():
    others = [case for case in all_cases() if "hash_init" not in case.covers]
    assert "hash_init" in untested(catalog.DEFAULT_TARGET, None, others)
