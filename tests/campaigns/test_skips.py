# SPDX-License-Identifier: Apache-2.0
"""No one skipped instruction, of the CPU or of OTBN, makes an invalid signature valid.

This is a sample on ML-DSA-65. //tests/campaigns:skips_all skips every instruction that runs.
`pytest -s` shows the counts.
"""

import os
import random
from itertools import islice
from pathlib import Path

import pytest

from otbn_pqc import catalog
from otbn_pqc.check import faults
from otbn_pqc.chip import Chip
from otbn_pqc.firmware.compiler import find_compiler
from otbn_pqc.firmware.driver import Driver, Message, Rv32, firmware, image
from otbn_pqc.schemes import MSG_MAX_BYTES, Runner, sizes
from otbn_pqc.sim import skips
from tests.campaigns.fitted import fitted_signatures
from tests.campaigns.forgeries import forgeries
from tests.campaigns.size import FULL
from tests.campaigns.skipping import OK, OTBN_CONTROL, Campaign
from tests.firmware.samples import flipped, mu_of, name_of, slot, values
from tests.firmware.toolchain import Build
from tests.support import each_unphased_target

DSA = catalog.SETS["ML-DSA-65"]
SETS = [pset for pset in catalog.SETS.values() if pset.scheme == "mldsa"] if FULL else [DSA]
#: In the sample, these get every instruction that decides. The others get some at random.
THOROUGH = ("wrong message", "wrong z", "long signature", "non-zero last hint padding byte")
RANDOM_SKIPS = 40
SIG_BYTES = sizes(DSA)["sig"]
TWICE = {"otbn_pqc_mldsa_verify_twice", "not_again"}


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """OTBN_PQC_CC names another compiler, and OTBN_PQC_PORT=cryptolib takes OPENTITAN_DIR."""
    compiler = find_compiler(name) if (name := os.environ.get("OTBN_PQC_CC")) else None
    in_tree = os.environ.get("OTBN_PQC_PORT") == "cryptolib"
    checkout = Path(os.environ["OPENTITAN_DIR"]) if in_tree else None
    choices = catalog.DEFAULT_TARGET, [pset.name for pset in SETS]
    return Build(tmp_path_factory.mktemp("skips"), *choices, compiler=compiler, opentitan=checkout)


@pytest.fixture(scope="module")
def hardened(build):
    return build.link("hardened", build.release_objects)


@pytest.mark.parametrize("name", forgeries(DSA) if FULL else (*THOROUGH, "wrong long message"))
def test_no_skip_joins_two_executions_wrongly(hardened, name):
    campaign = Campaign.of_forgery(hardened, DSA, name, "mldsa_verify_twice")
    chosen = [skip for skip in campaign.timeline.every() if campaign.function(skip) in TWICE]
    assert set(map(campaign.function, chosen)) == TWICE
    assert not set(campaign.accepted(chosen))


@pytest.mark.parametrize(
    ("pset", "name"), [(pset, name) for pset in SETS for name in forgeries(pset)], ids=name_of
)
def test_no_skip_makes_it_valid(hardened, pset, name):
    campaign, rng = Campaign.of_forgery(hardened, pset, name), random.Random(name)
    if FULL:
        chosen = list(campaign.timeline.every())
    else:
        sample = list(campaign.timeline.sample(rng))
        chosen = rng.sample(sample, min(RANDOM_SKIPS, len(sample)))
        chosen += campaign.decisive() if name in THOROUGH else []
    print(f"\n{pset.name}, {name}: {len(chosen):,} skips")
    assert not set(campaign.accepted(chosen))


@pytest.fixture(scope="module")
def booting(build):
    """Gives the campaign on a bad slot, just after a good one has booted."""
    example = [build.driver / "examples/secure_boot.c"]
    objects = [*build.release_objects, *build.compile("boot", example, build.compiler.flags)]
    program, key, good = firmware(build.link("boot", objects)), values(DSA)["pk"], slot(b"payload")

    def campaign(bad):
        chip = Chip(program, stack_bytes=0x1000)
        key_at = chip.place(key), len(key)
        assert chip.call("secure_boot_verify", *key_at, chip.place(good), len(good)).result == OK
        return Campaign(chip, DSA, "secure_boot_verify", *key_at, chip.place(bad), len(bad))

    return campaign


@pytest.mark.parametrize("wrong_byte", [-1, 3311], ids=["payload", "length"])
def test_no_skip_makes_the_example_boot(booting, wrong_byte):
    campaign = booting(flipped(slot(b"payload"), wrong_byte))
    own = {"secure_boot_verify", "verdict", "not_verdict", "take_steps", "check_slot"}
    own |= {"wipe_frame", "otbn_pqc_release"} | TWICE
    chosen = (
        campaign.decisive()
        if FULL
        else [skip for skip in campaign.timeline.every() if campaign.function(skip) in own]
    )
    assert len(chosen) > 50
    assert not set(campaign.accepted(chosen))


def test_a_signature_that_fits_a_skip_passes_one_call_but_does_not_boot(hardened, booting):
    key, genuine = values(DSA)["pk"], slot(bytes(MSG_MAX_BYTES))
    sig, body = genuine[:SIG_BYTES], flipped(genuine[SIG_BYTES:], -1)
    mu, passed = mu_of(DSA, b"\0\4boot" + body), 0
    for address, forged in fitted_signatures(DSA, key, mu, sig):
        driver = Driver(Rv32(hardened, heap_bytes=0x8000))
        arguments = image(DSA, "verify"), key, Message(mu, form="EXTERNAL_MU"), forged
        once = Campaign(driver.chip, DSA, *driver.prepare("mldsa_verify", *arguments))
        if any(once.accepted(once.on_otbn(address))):
            passed += 1
            twice = booting(forged + body)
            assert not set(twice.accepted(twice.on_otbn(address)))
    print(f"\n{passed} signatures pass one call")
    assert passed, "the control: docs/firmware.md says that some do"


@pytest.fixture(scope="module")
def unhardened(build):
    return build.link("unhardened", build.rv32_objects("off", ["-DOTBN_PQC_CONFIRM_VERIFY=0"]))


@pytest.mark.parametrize(
    ("name", "processor"),
    [
        ("wrong message", "cpu"),
        ("long signature", "cpu"),
        ("non-zero last hint padding byte", "otbn"),
        ("otherwise valid, but z = gamma1-beta", "otbn"),
    ],
)
def test_without_the_hosts_verdict_some_do(unhardened, name, processor):
    campaign = Campaign.of_forgery(unhardened, DSA, name)
    sample = [s for s in campaign.timeline.sample(random.Random(0)) if s.processor == processor]
    assert list(islice(campaign.accepted(reversed(sample)), 1))


def otbn_accepts(target, pset, edit=None):
    """The image alone, as Python and other drivers use it, just after a valid run."""
    runner, known = Runner(pset, target), values(pset)
    machine, given = runner.load("verify"), {name: known[name] for name in ("pk", "sig", "msg")}
    assert runner.run("verify", given, machine=machine).status == "OK"
    runner.write(machine, given | {"msg": flipped(known["msg"], -1)})
    if edit:
        edit(machine)

    def judge(outcome):
        status = int.from_bytes(outcome.machine.read("status", 4), "little")
        return "it is accepted" if (outcome.end, status) == ("ecall", OK) else None

    timeline = skips.Timeline(machine)
    control = [r.name for r in machine.image.routines if r.name.startswith(OTBN_CONTROL)]
    everywhere = FULL or (target == catalog.DEFAULT_TARGET and not edit)
    return faults.campaign(
        timeline, judge, faults.sample(timeline, None if everywhere else control)
    )


@each_unphased_target
@pytest.mark.parametrize("pset", SETS, ids=name_of)
def test_the_image_alone_accepts_no_wrong_message(target, pset):
    assert not otbn_accepts(target, pset).findings


def test_without_its_second_comparison_it_does():
    def edit(machine):
        start = machine.image.routines[0]
        addresses = range(start.address, start.address + start.size, 4)
        machine.patch([at for at in addresses if machine.mnemonic(at) == "jal"][-2], 0x13)

    assert otbn_accepts(catalog.DEFAULT_TARGET, DSA, edit).findings
