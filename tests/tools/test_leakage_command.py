# SPDX-License-Identifier: Apache-2.0
"""`otbn-pqc leakage` on a user's program, and the controls of `otbn-pqc check`."""

import json

import pytest

from otbn_pqc import catalog
from otbn_pqc.check import cases
from otbn_pqc.check.checkers import CHECKERS, Checker
from otbn_pqc.check.finding import Report
from otbn_pqc.check.leakage import Case
from tests.tools.command import otbn_pqc

PROGRAM = """\
.section .text.start
  li x2, 0
  li x3, 1
  la x4, s0
  la x5, s1
  bn.lid x2, 0(x4)
  {between}
  bn.lid x3, 0(x5)
  ecall

add_shares:
  bn.wsrw MOD, w2
  bn.addvm.8s w4, w0, w1
  ret

.section .data
.balign 32
public: .zero 32
s0: .zero 32
s1: .zero 32
"""


@pytest.fixture
def leakage(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, between="nop", status=1):
        (tmp_path / "mine.s").write_text(PROGRAM.format(between=between))
        return otbn_pqc("leakage", "mine.s", *arguments, status=status)

    return run


def test_a_leak_is_named_and_its_cure_passes(leakage):
    result = leakage("--secret", "s0^s1:32")
    assert result.stdout.startswith("mine.s:8: DMEM read path: the mean depends on the secret")
    result = leakage("--secret", "s0^s0@32:32", between="lw x6, 0(x0)", status=0)
    assert "mine: passed on 7 points with 500 traces a class" in result.stdout
    assert "mine.s:6: result" in leakage("--secret", "s0:32", between="lw x6, 0(x0)").stdout


def test_a_fault_fails_the_test(leakage):
    result = leakage("--secret", "s0^s1:32", between="lw x6, 2(x0)")
    assert "mine.s:7: address 0x2 is not a multiple of 4" in result.output


def test_a_testcase_gives_the_routine_and_the_fixed_secret(leakage, tmp_path):
    def leaks(fixed):
        inputs = {"w0": hex(fixed), "w2": hex(3329)}
        case = {"entrypoint": "add_shares", "input": {"regs": inputs}}
        (tmp_path / "case.hjson").write_text(json.dumps(case))
        result = leakage("--secret", "w0+w1%3329:4", "--testcase", "case.hjson", "--json")
        return {leak["element"]: leak for leak in json.loads(result.stdout)["findings"]}

    leak = leaks(0)["result"]
    assert (leak["file"], leak["line"]) == ("mine.s", 13)
    assert "the mean" in leak["message"]
    assert "the variance" in leaks(0b111111)["result"]["message"]  # its weight is near the mean


def test_a_longer_run_has_progress_json_and_a_plot(leakage, tmp_path):
    arguments = "--secret", "s0^s1:32", "--traces", "600", "--json", "--plot", "t.svg"
    result = leakage(*arguments, between="lw x6, 0(x0)", status=0)
    report = json.loads(result.stdout)
    assert (report["passed"], report["traces"]) == (True, 600)
    assert report["max_t"] == max(report["curve"]["mean"] + report["curve"]["variance"]) < 6
    assert result.stderr.splitlines()[-1] == "Traces: 600/600"
    assert "mine: 600 traces a class" in (tmp_path / "t.svg").read_text()
    assert "already exists" in leakage(*arguments, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "Missing option '--secret'"),
        (("--secret", "s0*s1"), "is not like"),
        (("--secret", "s0^s1"), "the size is not clear"),
        (("--secret", "s0^key:32"), "key is neither"),
        (("--secret", "x5:4"), "x5 is neither"),
        (("--secret", "s0^s1:30"), "not whole 32-bit words"),
        (("--secret", "s0@2:4"), "does not start a 32-bit word"),
        (("--secret", "w0^w1:64"), "64 bytes do not fit w0"),
        (("--secret", "s1:32768"), "do not fit s1"),
        (("--secret", "s0^s1:64"), "overlap"),
        (("--secret", "w0^w1", "--secret", "w1"), "overlap"),
        (("--secret", "s0+s1%1:32"), "the modulus must be"),
        (("--secret", "w0", "--plot", "t.txt"), "must end in"),
    ],
)
def test_bad_arguments_get_status_2_and_the_cause(leakage, arguments, cause):
    result = leakage(*arguments, status=2)
    assert cause in result.stderr


def check(checker, *arguments):
    where = "--target", "vec-kmac", "--set", "ML-KEM-512", "--jobs", "1"
    return otbn_pqc("check", "--checker", checker, *where, *arguments, status=1)


def test_the_unmasked_target_fails_the_leakage_check(tmp_path):
    plot = tmp_path / "t.png"
    result = check("leakage", "--traces", "50", "--json", "--plot", str(plot))
    (job,) = json.loads(result.stdout)["checks"]
    leaks = [finding for finding in job["findings"] if "element" in finding]
    assert [case["traces"] for case in job["cases"]] == [50]
    assert {leak["element"] for leak in leaks} >= {"result", "read port A", "DMEM word"}
    assert any(leak["file"].endswith("ntt.s") for leak in leaks)
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_the_unmasked_target_fails_the_fault_check():
    result = check("faults")
    assert "if this is skipped, the status is OK and an output is wrong" in result.stdout


@pytest.mark.parametrize(
    ("effort", "name", "main", "further"),
    [
        (cases.Effort(), "ML-DSA-44", 500, 500),
        (cases.Effort(long=True), "ML-DSA-44", 30_000, 30_000),
        (cases.Effort(long=True), "ML-KEM-512", 30_000, 30_000),
        (cases.Effort(long=True), "ML-KEM-768", 30_000, 500),
        (cases.Effort(long=True, exhaustive=True), "ML-KEM-768", 30_000, 30_000),
        (cases.Effort(long=True, traces=9), "ML-DSA-87", 9, 9),
    ],
)
def test_the_effort_of_each_setting(effort, name, main, further):
    pset = catalog.parameter_set(name)
    both = [Case("", None, None, quick) for quick in (True, False)]
    assert [effort.traces_a_class(case, pset) for case in both] == [main, further]


@pytest.mark.parametrize(
    "option", [("--long",), ("--exhaustive",), ("--traces", "9"), ("--plot", "t.png")]
)
def test_an_unmasked_target_has_neither_check_by_default(option):
    assert "need" in otbn_pqc("check", "--target", "vec-kmac", *option, status=2).stderr


def test_the_exact_check_takes_long_by_name(monkeypatch):
    def run(target, pset, effort):
        return Report([], {"long runs": int(effort.long)})

    monkeypatch.setitem(CHECKERS, "exact", Checker("nothing", run, takes_effort=True))
    arguments = "--checker", "exact", "--target", "vec-kmac", "--long", "--jobs", "1"
    assert "6 long runs" in otbn_pqc("check", *arguments).stdout


def test_a_checker_s_name_alone_selects_only_masked_targets(monkeypatch):
    def is_masked(target):
        return target.name == "vec-soft"

    idle = Checker("nothing", lambda target, pset: Report([], {"runs": 1}), is_masked)
    monkeypatch.setitem(CHECKERS, "leakage", idle)
    result = otbn_pqc("check", "--checker", "leakage", "--jobs", "1")
    assert result.stdout.endswith("18 images of vec-soft\n")
