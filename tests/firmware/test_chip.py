"""The model refuses what the hardware refuses, when real instructions try it."""

from contextlib import closing

import pytest

from tests.firmware import chip as hw
from tests.firmware.chip import BusError, Chip
from tests.firmware.cpus import Rv32
from tests.firmware.driver import Driver
from tests.firmware.samples import KEM, values
from tests.firmware.toolchain import RV32

PROBES = """\
#include <stdint.h>
uint32_t load32(volatile uint32_t *p) { return *p; }
uint32_t load8(volatile uint8_t *p) { return *p; }
void store32(volatile uint32_t *p, uint32_t value) { *p = value; }
void store16(volatile uint16_t *p) { *p = 0; }
void store8(volatile uint8_t *p) { *p = 0; }
"""
DMEM = hw.OTBN_BASE + hw.DMEM


@pytest.fixture(scope="module")
def probes(build):
    source = build.work / "probes.c"
    source.write_text(PROBES)
    return build.link("probes", build.compile("probes", [source], RV32))


@pytest.fixture
def cpu(probes):
    with closing(Rv32(probes, Chip())) as cpu:
        cpu.chip.hold(hw.IDLE)
        cpu.invoke("store32", DMEM, 7)
        assert cpu.invoke("load32", DMEM) == 7
        yield cpu


@pytest.mark.parametrize(
    ("probe", "address", "cause"),
    [
        ("load8", DMEM, "only whole words"),
        ("store8", DMEM + 1, "only whole words"),
        ("store16", hw.OTBN_BASE + hw.IMEM, "only whole words"),
        ("store32", DMEM + 0x4000, "hidden upper half"),
        ("load32", DMEM + 0x7FFC, "hidden upper half"),
        ("load32", DMEM + 4, "unwritten word"),
        ("load32", hw.OTBN_BASE + hw.IMEM, "unwritten word"),
    ],
)
def test_refused_access(cpu, probe, address, cause):
    with pytest.raises(BusError, match=cause):
        cpu.invoke(probe, address)


@pytest.mark.parametrize("probe", ["load32", "store32"])
def test_access_while_busy_is_fatal(cpu, probe):
    cpu.chip.hold(hw.RUNNING)
    cpu.invoke(probe, DMEM)
    assert cpu.invoke("load32", hw.OTBN_BASE + hw.STATUS) == hw.LOCKED
    assert cpu.invoke("load32", hw.OTBN_BASE + hw.ERR_BITS) == hw.ILLEGAL_BUS_ACCESS
    assert not cpu.chip.holds_data


def test_a_skipped_wipe_is_noticed(rv32):
    rv32.chip.drop_command = 3
    with pytest.raises(AssertionError, match="left data in DMEM"):
        rv32.run(KEM, "keygen", values(KEM)["seed"])


def test_a_skipped_kmac_set_up_is_noticed(build):
    objects = build.rv32_objects("no_kmac", ["-DOTBN_PQC_USE_KMAC=0"])
    cpu = Rv32(build.link("no_kmac", objects), Chip())
    with closing(cpu), pytest.raises(BusError, match="masks were not set up"):
        Driver(cpu).run(KEM, "keygen", values(KEM)["seed"])


def test_the_sanitizers_are_on(native):
    """Claim that a one-byte piece is longer."""
    cpu = native.cpu
    state, key = cpu.place(bytes(208)), cpu.place(b"k")
    arguments = cpu.place(native.words([state, 0, key, 1312, 0, 0]))
    with pytest.raises(AssertionError, match="heap-buffer-overflow"):
        cpu.invoke("call_otbn_pqc_mldsa_mu_init", arguments)
