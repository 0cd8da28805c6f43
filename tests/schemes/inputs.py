# SPDX-License-Identifier: Apache-2.0
"""Trials that differ from a valid one in their inputs alone."""

import hashlib
import itertools
import random

from otbn_pqc import catalog, reference
from otbn_pqc.schemes import MODE_MU, MODE_RND, MSG_MAX_BYTES, OPERATIONS
from otbn_pqc.schemes.interface import MODE_DERIVE, declared
from tests.schemes.samples import KEM_Q, flipped, with_field, with_secret_coefficient
from tests.schemes.trials import valid


def allowed_modes(pset, operation):
    """Each combination of the bits that an image takes."""
    base, allowed = valid(pset, operation), OPERATIONS[pset.scheme][operation].modes
    yield base
    if allowed & MODE_RND:
        yield base.but("RND", mode=MODE_RND)
    if allowed & MODE_MU:
        key = base.inputs
        tr = key["sk"][64:128] if "sk" in key else hashlib.shake_256(key["pk"]).digest(64)
        inputs = dict(base.inputs)
        inputs["mu"] = hashlib.shake_256(tr + inputs.pop("msg")).digest(64)
        for mode in {MODE_MU, allowed}:
            yield base.but(f"mode {mode}", inputs=inputs, mode=mode)


def refused_modes(pset, operation, target=catalog.DEFAULT_TARGET):
    base, allowed = valid(pset, operation), declared(target, pset, operation).modes
    for mode in [1 << bit | allowed for bit in range(32) if not allowed >> bit & 1] + [2**32 - 1]:
        yield base.failing(f"mode {mode:#x}", "BAD_MODE", mode=mode)


def message_lengths(pset, operation):
    """Around a word and the ends of the buffer. Verification gets a signature of each."""
    signing, rng = valid(pset, "sign"), random.Random(pset.name)
    for length in (0, 31, 32, MSG_MAX_BYTES - 1, MSG_MAX_BYTES):
        # What follows the message in its last word must not matter.
        msg = rng.randbytes(length + -length % 32)
        trial = signing.given(f"msg_len {length}", msg=msg, msg_len=length)
        if operation == "verify":
            sig = trial.answer.outputs["sig"]
            trial = valid(pset, "verify").given(trial.name, msg=msg, msg_len=length, sig=sig)
        assert trial.answer.statuses == ("OK",)
        yield trial


def refused_lengths(pset, operation):
    base = valid(pset, operation)
    for length in (MSG_MAX_BYTES + 1, 2**12, 2**16, 2**31 - 1, 2**31, 2**31 + 2**11, 2**32 - 1):
        inputs = base.inputs | {"msg_len": length}
        yield base.failing(f"msg_len {length:#x}", "BAD_MSG_LEN", inputs=inputs)


def _places(polynomials):
    """A coefficient in each lane of 16 and in each polynomial, with the first and the last."""
    last = 256 * polynomials - 1
    return sorted({*range(0, last, 17), last})


def refused_keys(pset, operation):
    """One bad coefficient or hash byte at a time, all over the key."""
    base, library = valid(pset, operation), reference.library(pset)

    def trial(name, status, **key):
        return base.failing(name, status, inputs=base.inputs | key)

    if operation == "encaps":
        for index in _places(library.k):
            for value in (KEM_Q, 4095):
                ek = with_field(base.inputs["ek"], 0, index, 12, value)
                yield trial(f"ek[{index}] = {value}", "BAD_EK", ek=ek)
    if operation == "decaps":
        for index in (384 * library.k, -65, *range(-64, -32)):
            dk = flipped(base.inputs["dk"], index, 1 << index % 8)
            yield trial(f"byte {index} of dk", "BAD_DK", dk=dk)
    if operation == "sign":
        codes = range(2 * library.eta + 1, 1 << (2 * library.eta).bit_length())
        for number, index in enumerate(_places(library.k + library.l)):
            code = codes[number % len(codes)]
            sk = with_secret_coefficient(pset, base.inputs["sk"], index, code)
            yield trial(f"s[{index}] stored as {code}", "BAD_SK", sk=sk)


def derived_keys(target, pset, operation):
    """Key generation from the rho, s1 and s2 of a given key: a good one, and one out of range."""
    if declared(target, pset, operation).modes & MODE_DERIVE:
        base = valid(pset, operation)
        sk = base.answer.outputs["sk"]
        yield base.but("a given key", inputs={"sk": sk}, mode=MODE_DERIVE)
        bad = with_secret_coefficient(pset, sk, 0, 2 * reference.library(pset).eta + 1)
        yield base.failing("a bad given key", "BAD_SK", inputs={"sk": bad}, mode=MODE_DERIVE)


def _filled(value, bits, count):
    return sum(value << bits * index for index in range(count)).to_bytes(
        bits * count // 8, "little"
    )


def dk_from(s, ek, z):
    return s + ek + hashlib.sha3_256(ek).digest() + z


def extreme_keys(pset, operation):
    """Keys that pass the checks, with all coefficients at one end of their range."""
    base, library = valid(pset, operation), reference.library(pset)
    given, count = base.inputs, 256 * library.k
    if operation == "encaps":
        yield base.given("t all q - 1", ek=_filled(KEM_Q - 1, 12, count) + given["ek"][-32:])
    if operation == "decaps":
        for value in (KEM_Q - 1, 4095):
            vector = _filled(value, 12, count)
            dk = dk_from(vector, vector + given["dk"][-96:-64], given["dk"][-32:])
            yield base.given(f"s and t all {value}", dk=dk, ct=b"\xff" * len(given["ct"]))
    if operation == "sign":
        bits = (2 * library.eta).bit_length()
        for code in (0, 2 * library.eta):
            s = _filled(code, bits, count + 256 * library.l)
            sk = given["sk"][:128] + s + given["sk"][128 + len(s) :]
            yield base.given(f"s all {library.eta - code}", sk=sk)
    if operation == "verify":
        yield base.given("t1 all 1023", pk=given["pk"][:32] + b"\xff" * (len(given["pk"]) - 32))


def unreduced_keys(pset):
    """A valid ciphertext must still decapsulate when dk stores coefficients as value + q."""
    base = valid(pset, "decaps")
    dk, end = base.inputs["dk"], 384 * reference.library(pset).k

    def unreduced(vector):
        number = int.from_bytes(vector, "little")
        for at in range(0, 8 * len(vector), 12):
            number += KEM_Q << at if (number >> at & 0xFFF) + KEM_Q < 4096 else 0
        return number.to_bytes(len(vector), "little")

    yield base.but("s + q", inputs=base.inputs | {"dk": unreduced(dk[:end]) + dk[end:]})

    # Here H(ek) changes, so make the ciphertext for the new hash.
    kem, m = reference.library(pset), bytes(range(32))
    other = dk_from(dk[:end], unreduced(dk[end : 2 * end]) + dk[-96:-64], dk[-32:])
    ss, coins = kem._G(m + other[-64:-32])
    trial = base.given("t + q", dk=other, ct=kem._k_pke_encrypt(dk[end:-64], m, coins))
    assert trial.answer.outputs["ss"] == ss
    yield trial


def changed_ciphertexts(pset):
    """One low bit in each word of the ciphertext: the comparison must see them all."""
    base = valid(pset, "decaps")
    ct, z = base.inputs["ct"], base.inputs["dk"][-32:]
    for word in range(len(ct) // 32):
        other = flipped(ct, 32 * word + word % 32)
        answer = reference.Answer(outputs={"ss": hashlib.shake_256(z + other).digest(32)})
        yield base.but(f"word {word} of ct", inputs=base.inputs | {"ct": other}, answer=answer)


def large_responses(pset):
    """One coefficient of z at a time is just too large. The status tells that from a mismatch."""
    base, library = valid(pset, "verify"), reference.library(pset)
    bits, offset = library.gamma_1.bit_length(), library.c_tilde_bytes
    for index in _places(library.l):
        for code in (library.beta, 2 * library.gamma_1 - library.beta):  # gamma1 - z
            inputs = base.inputs | {
                "sig": with_field(base.inputs["sig"], offset, index, bits, code)
            }
            yield base.failing(f"z[{index}] stored as {code}", "SIG_BAD_NORM", inputs=inputs)


def changed_hints(pset):
    """Every bit of a position, of the padding and of a count matters."""
    base, library = valid(pset, "verify"), reference.library(pset)
    for index in (-library.k - library.omega, -library.k - 1, -1):
        for bit in range(8):
            inputs = base.inputs | {"sig": flipped(base.inputs["sig"], index, 1 << bit)}
            name = f"bit {bit} of hint byte {index}"
            yield base.failing(name, "SIG_BAD_HINT", "SIG_MISMATCH", inputs=inputs)


def pairs_of_faults(pset):
    """Two bad inputs to verification at once. The status is that of the earlier in this list."""
    base, library = valid(pset, "verify"), reference.library(pset)
    last_z = library.c_tilde_bytes, 256 * library.l - 1, library.gamma_1.bit_length()
    faults = {
        "BAD_MODE": lambda given: given | {"mode": MODE_RND},
        "BAD_MSG_LEN": lambda given: given | {"msg_len": MSG_MAX_BYTES + 1},
        "SIG_BAD_HINT": lambda given: given | {"sig": given["sig"][:-1] + b"\xff"},
        "SIG_BAD_NORM": lambda given: given | {"sig": with_field(given["sig"], *last_z, 0)},
        "SIG_MISMATCH": lambda given: given | {"sig": flipped(given["sig"], 0)},
    }
    for first, second in itertools.combinations(faults, 2):
        inputs = faults[first](faults[second](dict(base.inputs)))
        mode = inputs.pop("mode", 0)
        yield base.failing(f"{first} and {second}", first, inputs=inputs, mode=mode)


def input_trials(target, pset, operation):
    """All of the above for one image."""
    yield from allowed_modes(pset, operation)
    yield from refused_modes(pset, operation, target)
    yield from refused_keys(pset, operation)
    yield from extreme_keys(pset, operation)
    if operation in ("sign", "verify"):
        yield from refused_lengths(pset, operation)
        yield from message_lengths(pset, operation)
    if operation == "decaps":
        yield from unreduced_keys(pset)
        yield from changed_ciphertexts(pset)
    if operation == "verify":
        yield from large_responses(pset)
        yield from changed_hints(pset)
