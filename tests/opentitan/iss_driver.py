"""Runs jobs on OpenTitan's simulator: JSON in on stdin, JSON out. `Referee.simulate` starts it."""

import importlib
import json
import struct
import sys

from sim.decode import decode_words
from sim.state import FsmState

from sim import standalonesim


class StoppedError(Exception):
    """Ends a run before the secure wipe, which would erase the registers."""


def execute(job):
    # The module keeps its place among the RND values; every job should start at the first.
    iss = importlib.reload(standalonesim).StandaloneSim()
    state, step = iss.state, iss.step
    words = struct.iter_unpack("<I", bytes.fromhex(job["text"]))
    iss.load_program(decode_words(0, [(True, word) for (word,) in words]))
    for address, data in job["dmem"]:
        state.dmem.load_le_words(bytes.fromhex(data), False, address // 4)
    state.wsrs.set_sideload_keys(int("deadbeef" * 12, 16), int("baadf00d" * 12, 16))
    state.ext_regs.commit()
    cycles = -1  # the first cycle of an execution only fetches

    def counted_step(verbose):
        nonlocal cycles
        cycles += state.get_fsm_state() == FsmState.EXEC
        step(verbose)
        if state.get_fsm_state() not in (FsmState.PRE_EXEC, FsmState.EXEC):
            raise StoppedError

    iss.step = counted_step
    iss.start(collect_stats=False)
    try:
        iss.run(verbose=False, dump_file=None)
    except StoppedError:
        state.ext_regs.commit()
    return {
        "err_bits": state.ext_regs.read("ERR_BITS", False),
        "pc": state.ext_regs.read("STOP_PC", False),
        "cycles": cycles,
        "instructions": state.ext_regs.read("INSN_CNT", False),
        "call_depth": len(state.peek_call_stack()),
        "x": state.gprs.peek_unsigned_values()[2:],
        "w": state.wdrs.peek_unsigned_values(),
        "flags": state.csrs.flags.read_unsigned(),
        "mod": state.wsrs.MOD.read_unsigned(),
        "dmem": [
            word if valid else None for valid, word in struct.iter_unpack("<BI", iss.dump_data())
        ],
    }


if __name__ == "__main__":
    json.dump([execute(job) for job in json.load(sys.stdin)], sys.stdout)
