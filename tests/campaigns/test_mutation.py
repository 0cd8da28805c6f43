"""The tests catch at least 95% of single-instruction mutants, and each survivor is explained.

The output shows what caught how many, and lists the survivors.
"""

from collections import Counter

import pytest

from otbn_pqc import catalog
from tests.campaigns.judges import caught_by
from tests.campaigns.mutants import NOP, TARGET, Mutant, mutants, words
from tests.campaigns.size import FULL
from tests.campaigns.survivors import explanation

MUTANTS, BATCH = (2000, 400) if FULL else (200, 200)


@pytest.mark.parametrize("first", range(0, MUTANTS, BATCH))
def test_mutants_are_caught(first, capsys):
    verdicts = {mutant: caught_by(mutant) for mutant in mutants(first, first + BATCH)}
    survivors = {mutant: explanation(mutant) for mutant, judge in verdicts.items() if not judge}
    with capsys.disabled():
        print("\nCaught by:", dict(Counter(filter(None, verdicts.values()))))
        for mutant, reason in survivors.items():
            print(f"Survived: {mutant}\n  {reason}")
    assert len(verdicts) == BATCH
    assert len(survivors) <= 0.05 * BATCH
    assert not [str(mutant) for mutant, reason in survivors.items() if not reason]


def test_the_judges_let_an_unchanged_image_pass():
    pset = catalog.SETS["ML-KEM-512"]
    image = catalog.image(TARGET, pset, "keygen")
    address = image.symbols["mlkem_ntt"].address
    assert caught_by(Mutant(pset, "keygen", address, words(image)[address], "none")) is None
    deleted = Mutant(pset, "keygen", address, NOP, "delete")
    assert caught_by(deleted) == "image_tests"
