# SPDX-License-Identifier: Apache-2.0
"""Mistakes that other implementations of these schemes, or other OTBN programs, have made.

Where the edge vectors have the input, a test picks it by its reason and checks that it is there.
"""

import pytest

from otbn_pqc import MLDSA, InputError, catalog, reference
from otbn_pqc.schemes import Runner
from tests.schemes import injection, inputs
from tests.schemes.samples import each_dsa, each_image, each_kem, edge_cases
from tests.schemes.trials import check, from_case, is_masked, valid
from tests.support import each_unphased_target


def check_edges(target, pset, function, patterns, status="OK"):
    for pattern in patterns:
        for case in edge_cases(pset, function, pattern):
            refused = is_masked(target) and case.reason.startswith("SYNTHETIC sk")
            assert check(target, from_case(case)).status == ("BAD_SK" if refused else status), case


@each_dsa
def test_lax_hint_decoding(target, pset):
    patterns = ["repeated", "unsorted", "padding byte", "drops to 0", r"omega\+1", "counts? 255"]
    check_edges(target, pset, "sigVer", patterns, "SIG_BAD_HINT")


@each_dsa
def test_hint_extremes(target, pset):
    patterns = ["no hints at all", "exactly omega hints"]
    check_edges(target, pset, "sigGen", [*patterns, "empty first hint row"])
    check_edges(target, pset, "sigVer", [*patterns, "hint row empty", "omega hints all in"])


@each_dsa
def test_rounding_corners(target, pset):
    patterns = ["-gamma2 with w1 != 0", r"-gamma2 with w1 = 0 \(verifier sees q-gamma2\)"]
    check_edges(target, pset, "sigGen", patterns)
    check_edges(target, pset, "sigVer", [*patterns, r"\(r0 = 0\)", "first that wraps"])


@each_dsa
def test_missing_z_bound(target, pset):
    check_edges(target, pset, "sigVer", ["otherwise valid, but .*z"], "SIG_BAD_NORM")
    check_edges(target, pset, "sigVer", ["accepted with z"])


@each_dsa
def test_order_of_bad_inputs(pset):
    """As in release c8988f4. All targets but earlgrey1 have the same scheme code for it."""
    for trial in inputs.pairs_of_faults(pset):
        check(catalog.DEFAULT_TARGET, trial)


@each_kem
def test_partial_comparison(target, pset):
    patterns = ["only in first byte;", "only in last byte;", "cancels under XOR"]
    check_edges(target, pset, "decapsulation", patterns)


@each_kem
def test_branch_on_the_comparison(target, pset):
    cases = edge_cases(pset, "decapsulation", "base of the one-bit changes|differs only")
    assert len({case.inputs["dk"] for case in cases}) == 1
    results = [check(target, from_case(case), trace=True) for case in cases]
    assert len({result.outputs["ss"] for result in results}) == len(cases) > 1
    assert len({(bytes(r.run.trace.addresses), r.run.cycles) for r in results}) == 1


@each_kem
def test_sampler_refill_from_seeds(target, pset):
    patterns = ["last candidate of SHAKE128 block 3", "first candidate of block 4", "longest"]
    for function in ("keyGen", "encapsulation"):
        check_edges(target, pset, function, patterns)


@each_image
@each_unphased_target
def test_sampler_refill_for_any_number_of_blocks(target, pset, operation):
    trials = injection.sampler_trials(pset, operation)
    cycles = {trial.name: check(target, trial).run.cycles for trial in trials}
    # Unless the injection took effect, these would be equal.
    assert cycles["blocks of rejections last"] > cycles["no rejections"]


@pytest.mark.parametrize(
    ("name", "operation"),
    [(pset.name, op) for pset, op in catalog.operations() if op in ("encaps", "decaps", "sign")],
)
@each_unphased_target
def test_missing_key_checks_and_secrets_after_an_error(target, name, operation):
    """`check` finds all of DMEM zero after each refusal, with the secrets of the run before."""
    pset = catalog.SETS[name]
    used = Runner(pset, target).load(operation)
    check(target, valid(pset, operation), machine=used)
    trials = inputs.refused_keys(pset, operation)
    statuses = {check(target, trial, machine=used.copy()).status for trial in trials}
    assert statuses == {{"encaps": "BAD_EK", "decaps": "BAD_DK", "sign": "BAD_SK"}[operation]}


@each_kem
def test_unreduced_dk(target, pset):
    check_edges(target, pset, "decapsulation", [r"stored as value\+q"])
    for trial in inputs.unreduced_keys(pset):
        check(target, trial)


@each_dsa
def test_lengths(target, pset):
    dsa, (pk, sk) = MLDSA(pset.number, target), valid(pset, "keygen").answer.outputs.values()
    (case,) = edge_cases(pset, "sigVer", "256-byte context")
    with pytest.raises(InputError, match=r"ctx .* length 256"):
        dsa.verify(**case.inputs)
    with pytest.raises(InputError, match=r"ctx .* length 256"):
        dsa.sign(sk, b"", bytes(256))
    for mu in (b"", bytes(63), bytes(65)):
        with pytest.raises(InputError, match="mu has length"):
            dsa.sign_mu(sk, mu)
        with pytest.raises(InputError, match="mu has length"):
            dsa.verify_mu(pk, mu, case.inputs["sig"])
    check_edges(target, pset, "sigGen", ["^0-byte message"])
    check_edges(
        target, pset, "sigVer", [f"^{n}-byte message" for n in (0, 31, 32, 33, 135, 136, 137)]
    )
    for operation in ("sign", "verify"):
        for trial in inputs.refused_lengths(pset, operation):
            check(target, trial)


@each_dsa
def test_mask_counter_passes_255(target, pset):
    check_edges(target, pset, "sigGen", ["counter passes 255"])


@each_dsa
def test_endless_rejection_stops_after_at_least_821_attempts(pset):
    """The loop is the same on all targets, and tests/campaigns takes each one to its end."""
    target = catalog.DEFAULT_TARGET
    machine = Runner(pset, target).load("sign")
    check(target, injection.endless_rejection(pset), machine=machine)
    masks = {session.message for session in machine.hash_sessions if len(session.message) == 66}
    counters = {int.from_bytes(message[64:], "little") for message in masks}
    assert counters >= set(range(821 * reference.library(pset).l))


@each_image
@each_unphased_target
def test_leftover_state(target, pset, operation):
    """A new machine has random registers and unwritten DMEM, and faults on reading the latter."""
    runner, trial = Runner(pset, target, seed=1), valid(pset, operation)
    machine = runner.load(operation)
    first = check(target, trial, machine=machine)
    again = runner.host.decode(operation, runner.execute(machine, operation))
    used_up = is_masked(target) and operation == "sign"
    expected = ("BAD_MODE", {}) if used_up else (first.status, first.outputs)
    assert (again.status, again.outputs) == expected
    check(target, valid(pset, operation, 1), machine=machine)


@each_image
def test_skipped_reductions(target, pset, operation):
    for trial in inputs.extreme_keys(pset, operation):
        check(target, trial)
    if operation == "verify":
        check_edges(target, pset, "sigVer", ["every z coefficient", "t1 all 1023"])
    if operation == "keygen":
        check_edges(target, pset, "keyGen", ["candidate exactly q-1|sees candidates q"])


@each_dsa
def test_loop_stack(target, pset):
    """`check` asserts empty stacks at ecall; these leave each loop that can be left early."""
    check_edges(target, pset, "sigGen", ["rejected only by"])
    for case in edge_cases(pset, "sigVer", "signature all|first row$|first z|last z"):
        check(target, from_case(case))
