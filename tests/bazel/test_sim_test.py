"""otbn_sim_test fails when it should. The examples in BUILD.bazel show it passing."""

from pathlib import Path

import pytest

from bazel.sim_test import check

HERE = Path(__file__).parent
PROGRAM = [
    "--name=example",
    f"--source={HERE / 'example.s'}",
    f"--source={HERE / 'sum.s'}",
    f"--include={HERE}",
    "--define=SCALE=3",
]


@pytest.fixture
def run(tmp_path):
    def run(kind, text, *more):
        (tmp_path / "case").write_bytes(text.encode())
        return check([*PROGRAM, f"--{kind}={tmp_path / 'case'}", *more])

    return run


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("exp", "\ufeffx10\t= 0x6C\r\nERR_BITS = 0 # none\r\n"),
        ("dexp", "total: 0000006C\r\n"),
        (
            "testcase",
            '{entrypoint: 32, input: {regs: {x10: "0x0"}}, output: {regs: {x10: "0x6c"}}}',
        ),
        ("testcase", '{input: {regs: {w7: "0x1234"}}, output: {regs: {w7: "0x1234"}}}'),
        ("testcase", '{input: {dmem: {"0x0": "0x00000002"}}, output: {dmem: {total: "0x6f"}}}'),
        (
            "testcase",
            '{entrypoint: "scaled_sum", input: {regs: {x10: "0x1"}},'
            ' output: {regs: {ERR_BITS: "0x1"}}}',
        ),
    ],
)
def test_accepts(run, kind, text):
    assert run(kind, text) == []


@pytest.mark.parametrize(
    ("kind", "text", "complaint"),
    [
        ("exp", "x10 = 109", "x10 is 0x6c, not 0x6d"),
        ("exp", "w0 = 1", "w0 is 0x8"),
        ("exp", "ERR_BITS = 4", "ERR_BITS is 0x0, not 0x4"),
        ("exp", "INSN_CNT = 1", "INSN_CNT is"),
        ("dexp", "total: 6c000000", "total is 0x0000006c, not 0x6c000000"),
        (
            "testcase",
            '{entrypoint: "scaled_sum", input: {regs: {x10: "0x1"}}, output: {regs: {x0: "0x0"}}}',
            "sum.s:7",
        ),
    ],
)
def test_reports_a_difference(run, kind, text, complaint):
    (found,) = run(kind, text)
    assert complaint in found


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("exp", "# nothing", "expects nothing"),
        ("exp", "x10 108", "case:1: expected NAME = VALUE"),
        ("exp", "x10 = 1\nx10 = 2", "case:2: x10 is given twice"),
        ("exp", "x32 = 0", "x32 cannot be checked"),
        ("dexp", "sum: 00", "no symbol 'sum'"),
        ("testcase", "{outputs: {}}", "unknown key 'outputs'"),
        ("testcase", "{output: {regs: {x10: 108}}}", "must be a string"),
        ("testcase", "{output: {", "line 1"),
    ],
)
def test_refuses(run, kind, text, cause):
    with pytest.raises(ValueError, match=cause):
        run(kind, text)


def test_refuses_two_values_of_a_define(run):
    with pytest.raises(ValueError, match="SCALE is both 3 and 4"):
        run("exp", "x10 = 108", "--define=SCALE=4")
