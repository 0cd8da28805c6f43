"""Our simulator against OpenTitan's, on random programs.

recorded.json holds OpenTitan's results for some of them, so that those are checked without it.
After a change to programs.py, write it again:

    python -m tests.opentitan.test_random_programs OPENTITAN_CHECKOUT
"""

import json
import sys
import tempfile
from functools import cache
from pathlib import Path

import pytest

from otbn_pqc.sim import COSTS, ErrBits, Machine
from tests.opentitan import programs
from tests.opentitan.outcome import comparable, simulate, summary
from tests.opentitan.referee import Referee

RECORDED = Path(__file__).with_name("recorded.json")
RECORDED_SEEDS = range(40)


@cache
def recorded_images():
    return {f"seed {seed}": programs.random_image(seed) for seed in RECORDED_SEEDS} | {
        error: programs.failing_image(error) for error in programs.ERRORS
    }


def record(referee):
    outcomes = referee.simulate([(image, {}) for image in recorded_images().values()])
    return dict(zip(recorded_images(), map(summary, outcomes), strict=True))


def test_we_give_the_recorded_results():
    ours = {name: summary(simulate(image)[0]) for name, image in recorded_images().items()}
    assert ours == json.loads(RECORDED.read_text())


def test_the_recorded_programs_cover_the_instruction_set_kmac_and_errors():
    mnemonics, directions, functions, statuses, errors = set(), set(), set(), 0, 0
    for image in recorded_images().values():
        outcome, profile = simulate(image)
        errors |= outcome["err_bits"]
        if profile is None:
            continue
        rows = profile.instructions
        mnemonics |= {row.mnemonic for row in rows.values()}
        directions |= {(rows[address].mnemonic, taken) for address, taken in profile.branches}

        def note_status(machine):
            nonlocal statuses
            statuses |= machine.x[22]

        # x22 holds a polled status here; the last poll of a session follows CLOSE.
        polls = [at + 4 for at in rows if image.text[at : at + 4] == bytes.fromhex("732bb07d")]
        machine = Machine(image, iss_defaults=True)
        machine.run(hooks=dict.fromkeys(polls, note_status))
        functions |= {session.function for session in machine.hash_sessions}
    assert mnemonics == set(COSTS)
    assert len(directions) == 4
    assert functions == {None, "SHAKE128", "SHAKE256", *(f"SHA3-{n}" for n in (224, 256, 384, 512))}
    assert statuses & 7 == 7
    # OpenTitan's simulator always has a key, and reports neither of the other two.
    beyond = ErrBits.KEY_INVALID | ErrBits.IMEM_INTG_VIOLATION | ErrBits.REG_INTG_VIOLATION
    assert errors | beyond == sum(ErrBits)


def test_opentitan_gives_the_recorded_results(referee):
    assert record(referee) == json.loads(RECORDED.read_text())


@pytest.mark.parametrize("first", range(RECORDED_SEEDS.stop, 200, 40))
def test_both_simulators_agree_on_more_programs(referee, first):
    images = {seed: programs.random_image(seed) for seed in range(first, first + 40)}
    theirs = referee.simulate([(image, {}) for image in images.values()])
    for (seed, image), outcome in zip(images.items(), theirs, strict=True):
        assert comparable(simulate(image)[0]) == comparable(outcome), f"seed {seed}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        results = record(Referee(Path(sys.argv[1]).resolve(), work))
    RECORDED.write_text(json.dumps(results, indent=2) + "\n")
