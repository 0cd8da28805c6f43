"""The inputs of checked runs: every mode, every failure, and the paths that are rare. Internal."""

import random
import re
from collections.abc import Iterator
from functools import cache

from otbn_pqc import catalog, kat
from otbn_pqc.image import Feature
from otbn_pqc.schemes import MODE_MU, MODE_RND, MSG_MAX_BYTES, OPERATIONS, Runner, sizes
from otbn_pqc.schemes.runner import Inputs
from otbn_pqc.sim.machine import Hook

#: By function, patterns for the reasons of edge cases. The first case that matches each is run.
_RARE = {
    "keyGen": ("longest found", "candidate exactly q ", "t1 = 1023"),
    "encapsulation": ("longest found", "every ek coefficient = q-1"),
    "decapsulation": ("longest found", "all 0xFF", r"value\+q"),
    "encapsulationKeyCheck": ("last coefficient of ek = 4095",),
    "decapsulationKeyCheck": (r"H\(ek\) wrong",),
    "sigGen": ("only by hint count", "only by .*ct0", "no hints at all"),
    "sigVer": (
        *("exactly omega hints", "no hints at all", "repeated hint", "padding", "count drops"),
        *("last hint count 255", "otherwise valid, but z", "c~ changed", "every z coefficient"),
    ),
}
#: Not a whole number of words, and more than one block of SHAKE256.
_MESSAGE_BYTES = 205


@cache
def _edge_cases() -> list[kat.Case]:
    return list(kat.read_cases([kat.OWN_VECTORS / "edge"]))


def valid_inputs(runner: Runner) -> dict[str, dict[str, bytes]]:
    """For each operation, inputs on which it succeeds."""
    rng, size = random.Random(runner.pset.name), sizes(runner.pset)

    def outputs(operation: str, inputs: Inputs) -> dict[str, bytes]:
        result = runner.run(operation, inputs)
        return {name: result.outputs.get(name, bytes(size[name])) for name in size}

    seed = {"seed": rng.randbytes(size["seed"])}
    keys = outputs("keygen", seed)
    if runner.pset.scheme == "mlkem":
        encaps = {"ek": keys["ek"], "m": rng.randbytes(size["m"])}
        decaps = {"dk": keys["dk"], "ct": outputs("encaps", encaps)["ct"]}
        return {"keygen": seed, "encaps": encaps, "decaps": decaps}
    message = rng.randbytes(_MESSAGE_BYTES)
    sign = {"sk": keys["sk"], "rnd": rng.randbytes(size["rnd"]), "msg": message}
    verify = {"pk": keys["pk"], "sig": outputs("sign", sign)["sig"], "msg": message}
    return {"keygen": seed, "sign": sign, "verify": verify}


def run_all(runner: Runner) -> Iterator[str]:
    """Put every scenario through `runner`. Yields a line for each that does not end as it must."""
    plain = Runner(runner.pset, runner.target, images=runner.images)
    for operation, inputs in valid_inputs(plain).items():
        for name, status, expected in _statuses(runner, operation, inputs):
            if status != expected:
                yield f"{operation} with {name} gives {status}, not {expected}"
    cases = [case for case in _edge_cases() if case.pset == runner.pset]
    for function, patterns in _RARE.items():
        for pattern in patterns:
            matching = (c for c in cases if c.function == function and re.search(pattern, c.reason))
            if (case := next(matching, None)) and (problem := kat.check_case(case, runner)):
                yield f"{case}: {problem}"


def _statuses(
    runner: Runner, operation: str, inputs: dict[str, bytes]
) -> Iterator[tuple[str, str, str]]:
    """Run one image's scenarios: a description, the status, and the right status of each."""
    for name, given, mode, expected in _variations(runner, operation, inputs):
        yield name, runner.run(operation, given, mode).status, expected
    if Feature.KMAC in catalog.target(runner.target).features:
        for name, inject, expected in _injections(runner, operation):
            machine = runner.load(operation)
            runner.write(machine, inputs)
            inject(machine)
            yield name, runner.execute(machine, operation).status, expected


def _variations(
    runner: Runner, operation: str, inputs: dict[str, bytes]
) -> Iterator[tuple[str, Inputs, int, str]]:
    """A description, the inputs, the mode and the status that they must give."""
    interface, size = OPERATIONS[runner.pset.scheme][operation], sizes(runner.pset)
    yield "valid inputs", inputs, 0, "OK"
    yield "an unknown mode", inputs, 1 << 31, "BAD_MODE"
    if interface.modes:
        unused = (interface.random, "msg")
        other = {name: value for name, value in inputs.items() if name not in unused}
        if interface.modes & MODE_MU:
            other["mu"] = bytes(size["mu"])
        name = "RND" if interface.modes == MODE_RND else "mu"
        yield name, other, interface.modes, "SIG_MISMATCH" if operation == "verify" else "OK"
    if "msg" in inputs:
        yield "too long a message", {**inputs, "msg_len": MSG_MAX_BYTES + 1}, 0, "BAD_MSG_LEN"
    if "sk" in inputs:
        sk = inputs["sk"]
        yield "s1 out of range", {**inputs, "sk": sk[:128] + b"\xff" + sk[129:]}, 0, "BAD_SK"


def _injections(runner: Runner, operation: str) -> Iterator[tuple[str, Hook, str]]:
    """A description, what to do to KMAC, and the status that valid inputs must then give."""
    yield "a KMAC error", lambda m: m.inject_kmac_error(session=2), "KMAC_ERROR"
    yield "a silent KMAC", lambda m: m.inject_kmac_hang(session=1, step="done"), "KMAC_TIMEOUT"
    if operation in ("sign", "verify"):
        length = catalog.constants(runner.target, runner.pset)["CTILDE_BYTES"]
        yield (
            "a block of rejections in SampleInBall",
            lambda m: m.inject_hash_output(b"\xff" * 136, function="SHAKE256", length=length),
            "OK" if operation == "sign" else "SIG_MISMATCH",
        )
