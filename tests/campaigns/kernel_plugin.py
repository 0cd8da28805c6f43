"""A pytest plugin that runs the kernel tests of some routines with one instruction changed."""

import json
import os
from dataclasses import replace

from otbn_pqc import catalog
from tests.campaigns.mutants import TARGET

VARIABLE = "OTBN_PQC_MUTANT"


def environment(pset, routines, routine, offset, old, new):
    return {VARIABLE: json.dumps([pset.name, routines, routine, offset, old, new])}


def pytest_collection_modifyitems(items):
    name, routines, routine, offset, old, new = json.loads(os.environ[VARIABLE])

    def wanted(item):
        case = item.callspec.params.get("kernel") if hasattr(item, "callspec") else None
        if getattr(case, "target", None) != TARGET:
            return False
        return (case.pset.name == name or not case.scheme) and set(routines) & {*case.covers}

    items[:] = filter(wanted, items)
    link = catalog.library

    def mutated(*arguments, **options):
        image = link(*arguments, **options)
        if routine in image.symbols:
            at, text = image.symbols[routine].address + offset, image.text
            # An instruction that holds an address is another word here, and stays as it is.
            if text[at : at + 4] == old.to_bytes(4, "little"):
                return replace(image, text=text[:at] + new.to_bytes(4, "little") + text[at + 4 :])
        return image

    catalog.library = mutated
