# SPDX-License-Identifier: Apache-2.0
"""The exact check's own parts: terms against integers, and its machine against the simulator."""

import itertools
import random
from contextlib import suppress
from functools import cache

import pytest

from otbn_pqc.check.exact import adders, exhaustion, terms, words
from otbn_pqc.check.exact.machine import TermMachine
from otbn_pqc.check.exact.modulo_one import residue_and_noise
from otbn_pqc.check.walker import StuckError
from otbn_pqc.image import STOCK, Feature
from otbn_pqc.sim import Machine
from tests.tools.asm_support import build, routine

Q = 3329


def evaluator(values):
    """The value of a term at one point. KeyError if it depends on anything else."""

    @cache
    def of_atom(atom):
        operands, numbers = [of_term(operand) for operand in atom.operands], atom.numbers
        value = {
            "input": lambda: values[atom],
            "same": lambda x: x,
            "floor": lambda x: x // numbers[0],
            "digit": lambda x: x // numbers[0] % numbers[1],
            "step": lambda x: int(x >= 0),
            "product": lambda x, y: x * y,
            **terms.BITWISE,
        }[atom.kind](*operands)
        assert atom.low <= value <= atom.high
        return value

    def of_term(term):
        return term.offset + sum(factor * of_atom(atom) for atom, factor in term.parts.items())

    return of_term


def random_step(rng):
    """A function of two terms, and the same of two integers."""
    k, unit = rng.randint(-9, 9), rng.choice([1, 2, 3, 4, 8, 16, 21])
    name, size = rng.choice(list(terms.BITWISE)), rng.choice([2, 3, 4, 7, 8])
    plain = [
        *(lambda a, b: a * unit + b, lambda a, b: a - b * k + unit, lambda a, b: a * b),
        *(lambda a, b: a // unit, lambda a, b: (a + b) % size, lambda a, b: (a - k) % unit),
    ]
    return rng.choice(
        [
            *zip(plain, plain, strict=True),
            (lambda a, b: terms.at_least(a, k), lambda a, b: int(a >= k)),
            (lambda a, b: terms.digit(a, unit, size), lambda a, b: a // unit % size),
            (lambda a, b: terms.unfolded(a, size) % size, lambda a, b: a % size),
            (
                lambda a, b: terms.fold(a, size) % size + terms.fold(b % 8, 4),
                lambda a, b: a % size + b % 4,
            ),
            (
                lambda a, b: terms.bitwise(name, a % size, b % 2),
                lambda a, b: terms.BITWISE[name](a % size, b % 2),
            ),
        ]
    )


def test_terms_have_the_values_of_integers_and_exhaustion_loses_none():
    rng, exact = random.Random(0), 0
    for _ in range(150):
        lows = [rng.randint(-6, 6) for _ in range(3)]
        ranges = [range(low, low + rng.choice([2, 3, 9])) for low in lows]
        points = list(itertools.product(*ranges))
        found = [terms.variable(each[0], each[-1]) for each in ranges]
        at = [evaluator({x.atom: v for x, v in zip(found, p, strict=True)}) for p in points]
        wanted = [list(column) for column in zip(*points, strict=True)]
        for _ in range(8):
            symbolic, plain = random_step(rng)
            i, j = rng.choice([-1, rng.randrange(len(found))]), rng.randrange(len(found))
            found.append(symbolic(found[i], found[j]))
            wanted.append(values := list(map(plain, wanted[i], wanted[j])))
            with suppress(KeyError):  # a number of which only the residue is known
                assert [value(found[-1]) for value in at] == values
            low, high = exhaustion.extremes(found[-1])
            assert (
                max(low, found[-1].low) <= min(values) <= max(values) <= min(high, found[-1].high)
            )
            assert not (any(values) and exhaustion.is_zero(found[-1]))
            exact += (low, high) == (min(values), max(values))
    assert exact > 1000


@pytest.mark.parametrize("needle", [0, 1, 1 << 14, 99_999, 100_000])
def test_exhaustion_finds_a_single_point(needle):
    x, y = terms.variable(0, 100_000), terms.variable(0, 2)
    hit = terms.at_least(x, needle) * terms.at_least(0 - x, -needle) * terms.at_least(y, 2)
    assert not exhaustion.is_zero(hit)
    assert exhaustion.extremes(hit) == (0, 1)


@pytest.mark.parametrize("factor", [1, 1 << 60])
def test_exhaustion_refuses_too_many_points_and_numbers_that_are_too_large(factor):
    x, y = (terms.variable(0, 7 if factor > 1 else 1 << 14) for _ in range(2))
    with pytest.raises(exhaustion.TooLargeError):
        exhaustion.is_zero(x * y * factor)


def test_a_fraction_has_the_residue_and_no_more_than_the_noise_that_is_found():
    rng, unit = random.Random(0), 1 << 32
    for _ in range(100):
        a, b, c = (terms.variable(rng.randrange(9), 1 << rng.randrange(4, 20)) for _ in range(3))
        short, long = ((rng.randrange(Q) << bits) // Q for bits in (32, 64))
        lane = (a % 256 * short + (a * b * long + c) // unit - rng.randrange(99)) % unit
        residue, low, high = residue_and_noise(lane, Q)
        assert high - low < 1 << 21
        for _ in range(10):
            atoms = (x.atom for x in (a, b, c))
            value = evaluator(
                {x: rng.choice([x.low, x.high, rng.randint(x.low, x.high)]) for x in atoms}
            )
            noise = value(lane) * Q - value(residue) * unit  # times Q, and modulo that many units
            assert (noise - low * Q) % (Q * unit) <= (high - low) * Q


def random_instruction(rng, is_star):
    d, a, b = (f"w{rng.randrange(6)}" for _ in range(3))
    pick, lanes, way = rng.choice, rng.choice([".8s", ".16h"]), rng.choice(["<<", ">>"])
    shifted = f"{b} {way} {pick([0, 0, 8, 32, 136])}"
    half = f"{d}.{pick('LU')}"
    quarters = f"{a}.{rng.randrange(4)}, {b}.{rng.randrange(4)}, {pick([0, 64, 192])}"
    masters = [
        f"bn.mulvl{lanes} {d}, {a}, {b}, {rng.randrange(8)}",
        f"bn.trn{pick('12')}{pick(['.8s', '.4d', '.2q', '.16h'])} {d}, {a}, {b}",
        f"bn.{pick(['pack', 'unpk'])} {d}, {a}, {b}, {pick([0, 64, 128, 192])}",
        f"bn.{pick(['addv', 'subv', 'addvm', 'subvm'])}{pick(['.4d', '.2q'])} {d}, {a}, {b}",
    ]
    stars = [
        f"bn.mulv{pick(['', 'm'])}.l{lanes} {d}, {a}, {b}, {rng.randrange(8)}",
        f"bn.shv{lanes} {d}, {a} {pick(['a >>', '>>', '<<'])} {rng.randrange(32)}",
        f"bn.mov w20, {a}; bn.trans.8s w0, w20, {rng.randrange(8)}",
    ]
    return pick(
        [
            *(stars if is_star else masters),
            f"bn.{pick(['add', 'sub', 'addc', 'subb'])} {d}, {a}, {shifted}",
            f"bn.{pick(['and', 'or', 'xor'])} {d}, {a}, {shifted}",
            f"bn.{pick(['addi', 'subi'])} {d}, {a}, {rng.randrange(1024)}",
            f"bn.not {d}, {shifted}",
            f"bn.rshi {d}, {a}, {b} >> {rng.randrange(256)}",
            f"bn.cmp {pick([a, 'w31'])}, {shifted}; bn.sel {d}, {a}, {b}, C",
            f"bn.mulqacc.z {quarters}; bn.mulqacc.so {half}, {quarters}; bn.wsrr {a}, ACC",
            f"bn.mulqacc.wo.z {d}, {quarters}",
            f"bn.{pick(['addv', 'subv', 'mulv', 'addvm', 'subvm'])}{lanes} {d}, {a}, {b}",
            f"bn.mulvm{lanes} {d}, {a}, w5; bn.addvm{lanes} {d}, {d}, w31",
            f"bn.shv{lanes} {d}, {a} {way} {rng.randrange(16)}",
        ]
    )


ADDERS = (
    adders.Adder(),
    adders.RepayingAdder(),
    adders.LongAdder(),
    adders.FractionAdder(product_bits=128),
)


@pytest.mark.parametrize("adder", ADDERS)
@pytest.mark.parametrize("features", [STOCK | {Feature.EXT}, frozenset({Feature.STAR})])
def test_the_machine_agrees_with_the_simulator(tmp_path, monkeypatch, features, adder):
    monkeypatch.setattr(exhaustion, "LIMIT", 1 << 12)
    rng, count, compared = random.Random(f"{adder} {len(features)}"), 40, 0
    start = "bn.wsrw MOD, w6; bn.add w7, w31, w31"
    bodies = [
        "; ".join([start, *(random_instruction(rng, Feature.STAR in features) for _ in range(4))])
        for _ in range(count)
    ]
    source = "".join(routine(f"f{n}", body) for n, body in enumerate(bodies))
    image = build(tmp_path, source, features=features).image
    modulus = Q | pow(-Q, -1, 1 << 32) << 32
    for n, body in enumerate(bodies):
        machine = TermMachine(image)
        machine.adder, machine.wide["w6"] = adder, words.constant(modulus, 256)
        highs = [rng.choice([0, 1, 200, Q - 1, 2**32 - 1]) for _ in range(5)] + [Q - 1]
        lanes = [[terms.variable(rng.choice([0, h // 2]), h) for _ in range(8)] for h in highs]
        for number, row in enumerate(lanes):
            machine.wide[f"w{number}"] = [field for x in row for field in words.holding(x, 32)]
        before = [words.number(machine.word(number)) for number in range(6)]
        try:
            machine.call(image.symbols[f"f{n}"].address)
        except StuckError:
            continue
        after = [words.number(machine.word(number)) for number in range(6)]
        for _ in range(3):
            atoms = (x.atom for row in lanes for x in row if x.atom)
            value = evaluator(
                {a: rng.choice([a.low, a.high, rng.randint(a.low, a.high)]) for a in atoms}
            )
            real = Machine(image)
            real.call(
                f"f{n}", w6=modulus, w31=0, **{f"w{i}": value(x) for i, x in enumerate(before)}
            )
            for number, term in enumerate(after):
                with suppress(KeyError):
                    assert value(term) == real.w[number], body
                    compared += term != before[number]
    assert compared > 3 * count
