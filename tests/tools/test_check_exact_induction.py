# SPDX-License-Identifier: Apache-2.0
"""The solver's part of the exact check: its model against the simulator, and what it refuses."""

import random

import pytest
import z3

from otbn_pqc.check.exact.bitvectors import constant
from otbn_pqc.check.exact.induction import Induction, Invariant
from otbn_pqc.check.exact.trial import Trial
from otbn_pqc.check.walker import StuckError
from otbn_pqc.sim import Machine
from tests.tools.asm_support import build, routine

TAGS = "@param[in] x10 a: bytes[64], public", "@param[out] x11 b: bytes[32], public"


def induction(folder, body):
    image = build(folder, routine("f", body, tags=TAGS)).image
    run = Induction(Trial(image, ["f"]))
    return image, run, run.buffer("a"), run.buffer("b")


def random_piece(rng):
    pick, (d, a, b) = rng.choice, (f"x{rng.randrange(4, 8)}" for _ in range(3))
    wide = ", ".join(f"w{rng.randrange(2)}" for _ in range(3))
    step = pick(
        [
            f"{pick(['add', 'sub', 'and', 'or', 'xor', 'sll', 'srl'])} {d}, {a}, {b}",
            f"{pick(['addi', 'andi', 'ori', 'xori'])} {d}, {a}, {rng.randint(-2048, 2047)}",
            f"{pick(['slli', 'srli'])} {d}, {a}, {rng.randrange(32)}",
            f"lui {d}, {rng.getrandbits(20)}",
            f"andi x3, {a}, 28; add x3, x3, x11; {pick([f'lw {d}', f'sw {b}'])}, 0(x3)",
            f"bn.{pick(['add', 'addc', 'and', 'or', 'xor'])} {wide}; csrrs {d}, FG0, x0",
        ]
    )
    branch = f"andi x3, {b}, 1; {pick(['beq', 'bne'])} x3, x0, 1f; {step}; 1:"
    return pick([step, step, branch, f"loopi 3; {step}; endloop"])


@pytest.mark.parametrize("seed", range(10))
def test_the_model_agrees_with_the_simulator(tmp_path, seed):
    rng = random.Random(seed)
    start = [f"lw x{n}, {4 * n}(x10)" for n in range(4, 8)]
    start += ["li x2, 0; bn.lid x2++, 0(x10); bn.lid x2, 32(x10++); bn.sid x2, 0(x11)"]
    body = "; ".join([*start, "bn.add w1, w1, w0", *(random_piece(rng) for _ in range(20))])
    image, run, a, b = induction(tmp_path, body)
    data, real = rng.randbytes(64), Machine(image)
    real.write(0, data)
    real.call("f", x10=0, x11=64)

    def words(string):
        return {
            at: int.from_bytes(string[at : at + 4], "little") for at in range(0, len(string), 4)
        }

    def claim(s):
        registers = [s.x[n] == real.x[n] for n in range(4, 8)] + [s.x[10] == a + real.x[10]]
        memory = [s.written[b + at] == word for at, word in words(real.read(64, 32)).items()]
        return z3.And(*registers, *memory, s.wide[0] == real.w[0], s.wide[1] == real.w[1])

    given = [run.given(constant(a + at)) == word for at, word in words(data).items()]
    loops = [None] * body.count("loopi")
    run.prove([a, b], loops, claim, given)
    with pytest.raises(StuckError, match="it can be wrong"):
        run.prove([a, b], loops, lambda s: z3.Not(claim(s)), given)


def counts_up(s):
    return Invariant([z3.ULT(s.x[2], 9)], s.x[2], [])


COUNT = "li x2, 0; li x3, 9; 1: addi x2, x2, {}; bne x2, x3, 1b"


def test_an_invariant_carries_a_claim_through_a_loop(tmp_path):
    _, run, a, b = induction(tmp_path, COUNT.format(1))
    run.prove([a, b], [counts_up], lambda s: s.x[2] == 9, [])
    with pytest.raises(StuckError, match="it can be wrong"):
        run.prove([a, b], [counts_up], lambda s: s.x[2] == 8, [])


@pytest.mark.parametrize(
    ("body", "loops", "message"),
    [
        (COUNT.format(2), [counts_up], "this loop can be wrong"),  # it passes the end
        (COUNT.format(0), [counts_up], "this loop can be wrong"),  # it never gets there
        (COUNT.format(0), [None], "needs an invariant"),
        (COUNT.format(1), [], "not those of the proof"),
        ("lw x2, 64(x10)", [], "stray"),
        ("lw x2, 2(x10)", [], "can trap"),
        ("sw x0, 0(x10)", [], "stray"),
        ("bn.sid x0, 0(x12)", [], "stray"),
        ("loop x2; nop; endloop", [None], "can trap"),
        ("loopi 2; beq x2, x0, 1f; nop; endloop; 1:", [None], "crosses a hardware loop"),
        ("addi x2, x1, 0", [], "no model of"),
        ("bn.xor w31, w0, w1", [], "no model of"),
        ("bn.sub w0, w0, w1", [], "no model of"),
    ],
)
def test_what_is_refused_whatever_the_claim(tmp_path, body, loops, message):
    _, run, a, b = induction(tmp_path, body)
    with pytest.raises(StuckError, match=message):
        run.prove([a, b], loops, lambda s: z3.BoolVal(True), [])
