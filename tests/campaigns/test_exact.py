# SPDX-License-Identifier: Apache-2.0
"""The exact check refuses a planted mistake in each claim, and fails closed.

In full every mistake is planted, or else one in three. test_check.py runs it on the real sources.
"""

import pytest

from otbn_pqc import catalog
from otbn_pqc.check import exact
from otbn_pqc.check.cases import Effort
from otbn_pqc.check.checkers import Job
from otbn_pqc.check.exact.trial import Claims
from tests.campaigns.size import FULL
from tests.tools.checked_programs import edited

WRONG, CARRY = "can be wrong", "can carry into the next"
NOT_PRODUCT, NOT_SUM = "not shown to be the product", "of row"
REJECTION, VERDICT = "a rejection can change more", "the verdict"
COLUMN = "mldsa_matrix_column"
DROP, REPLACE = "_mldsa_matrix_drop_rejected", "_mldsa_replace_rejected"


def find_claim(backend, pset, name):
    on, pset = catalog.target(f"{backend}-kmac"), catalog.parameter_set(pset)
    [claim] = [
        c for c in exact.CLAIMS[pset.scheme] if c.routines[0] == name and c.applies(on, pset)
    ]
    return on, pset, claim


def objection(*case, is_long=False):
    on, pset, claim = find_claim(*case)
    finding, _ = exact.prove(exact.link(on, pset, claim), claim, pset.scheme, is_long)
    return finding and finding.message


#: By back end and set: the routine, the file of the scheme to edit, the edit, and the objection.
#: Most of the mistakes show on only a few inputs.
MISTAKES = {
    ("vec", "mlkem1024"): [
        ("mlkem_encode", "vec/pack.s", "bn.addvm.8s high, high, wzero", "nop", WRONG),
        ("mlkem_encode_sum", "vec/pack.s", "addvm.8s low, low, w(", "addv.8s low, low, w(", WRONG),
        ("mlkem_decompress_u", "vec/compress.s", r"1 << \d - 1 :", r"(1 << \d - 1) - 1 :", WRONG),
        ("mlkem_finish_u", "vec/finish.s", "(1 << 21) - HALF", "-HALF", CARRY),
        ("mlkem_finish_v", "vec/compress.inc", "(Q - 1) / 2\n", "(Q + 255) / 2\n", WRONG),
        ("mlkem_recover_message", "vec/compress.s", r"- 1) - 1", "- 1)", WRONG),
        ("mlkem_poly_compress_11", "rounding.inc", ") - 1024", ")", WRONG),
        ("mlkem_poly_decompress_4", "rounding.inc", "0xfff\n", "0x7ff\n", WRONG),
        ("mlkem_poly_encode_11", "fields.inc", r"(1 << (\bits)) - 1, 64", "1023, 64", WRONG),
        ("mlkem_poly_decode_12", "poly_pack.s", r"reduce_once \value", "nop", WRONG),
        ("mlkem_poly_sample_cbd_2", "vec/noise.inc", "0xcccccccc", "0x4ccccccc", WRONG),
        ("mlkem_check_modulus", "modulus.s", "4096 - Q, 12", "4094 - Q, 12", WRONG),
        ("mlkem_check_modulus", "modulus.s", "addc   sum, wzero", "add    sum, wzero", WRONG),
        ("mlkem_noise_ntt", "vec/noise.s", "repeated  7, 16", "repeated  3, 16", "transform's"),
        ("mlkem_key_product", "vec/pointwise.s", "lanes     0xfff", "lanes     0x7ff", "of out"),
        ("_mlkem_multiply_entries", "vec/lanes.inc", "256 - 32 + 12", "256 - 32 + 13", "of out"),
        ("mlkem_poly_multiply", "vec/pointwise.s", "(pair, 7)", "(pair % 127, 7)", "254 of out"),
        ("mlkem_poly_intt", "vec/canonical.s", "modinv(SUM_SCALE, Q)", "3302", "of a"),
    ],
    ("ext", "mlkem512"): [
        ("mlkem_finish_u", "ext/backend.inc", "0x76542103", "0x76542130", WRONG),
        ("mlkem_key_product", "ext/backend.inc", "bn.addvm.16h ", "bn.addv.16h ", "its bounds"),
    ],
    ("base", "mlkem512"): [
        ("mlkem_finish_u", "base/fraction.inc", "/ Q + (1 << 15)", "/ Q + (1 << 18)", WRONG),
        ("mlkem_noise_ntt", "base/noise.s", r"lanes     Q - \eta", r"lanes 2 * Q - \eta", "bounds"),
        ("mlkem_key_product", "base/backend.inc", "NOISE, 1 << 16", "NOISE, 1 << 14", "its bounds"),
        ("_mlkem_row_product", "base/pointwise.s", "<< 64) / Q", "<< 40) / Q << 24", "its bounds"),
        ("mlkem_poly_multiply", "base/fraction.inc", "/ Q + (1 << 15)", "/ Q * 2", "the rounding"),
        ("mlkem_poly_add", "base/canonical.s", "(1 << 16) - Q", "(1 << 16) - Q - 1", WRONG),
    ],
    ("vec", "mldsa44"): [
        ("mldsa_nibbles_decode", "vec/pack.s", "constants 4, ETA", "constants 3, ETA", WRONG),
        ("mldsa_secret_encode", "secret_coding.s", "step, 0, 6\n        ", "step, 0, 5\n", WRONG),
        ("mldsa_secrets_decode", "secret_coding.s", "- 1 - 2 * ETA,", "- 2 - 2 * ETA,", WRONG),
        ("mldsa_power2round_encode", "vec/round.s", "(1 << (D - 1)) - 1", "1 << (D - 1)", WRONG),
        ("mldsa_expand_mask", "vec/pack.s", "Z_BITS, GAMMA1", "Z_BITS, GAMMA1 - 1", WRONG),
        ("mldsa_decompose_encode", "vec/round.s", "(2 << GAMMA2_TWOS) - 1", "2046", WRONG),
        ("mldsa_subtract_cs2", "vec/respond.s", "SPLIT_BITS) - 1 - 2", "SPLIT_BITS) - 2", WRONG),
        ("mldsa_make_hint", "vec/round.s", "bn.subv.8s low, low, high", "nop", WRONG),
        ("mldsa_make_hint", "vec/round.s", "2 * (GAMMA2 - 1)", "2 * GAMMA2 - 1", WRONG),
        ("mldsa_add_cs1", "vec/respond.s", "31) - 1 - 2", "31) - 2 - 2", WRONG),
        ("mldsa_z_decode", "vec/pack.s", "2 * (GAMMA1 - BETA - 1)", "2 * (GAMMA1 - BETA)", WRONG),
        ("mldsa_use_hint_encode", "vec/round.s", "- 1\n  .wide W1", "\n.wide W1", WRONG),
        ("mldsa_poly_power2round", "poly_round.s", "(1 << D - 1) - 1", "1 << D - 1", WRONG),
        ("mldsa_poly_make_hint", "poly_round.s", "bn.add    w0, w0, high_mask", "nop", WRONG),
        ("mldsa_poly_use_hint", "poly_pack.s", "encode    1, SIMPLE", "encode    1, 1", WRONG),
        ("mldsa_poly_check_norm", "poly_round.s", "upper, Q", "upper, Q - 1", VERDICT),
        ("mldsa_poly_z_encode", "poly_pack.s", "Z_BITS, GAMMA1", "Z_BITS, GAMMA1 - 1", WRONG),
        ("mldsa_hint_encode", "hint.s", "omega, OMEGA\n", "omega, OMEGA - 1\n", WRONG),
        ("mldsa_hint_encode", "hint.s", "loopi     HINT_WORDS", "loopi     2", WRONG),
        ("mldsa_hint_encode", "hint.s", "16, 8, 4, 2, 1", "16, 8, 4, 1, 1", WRONG),
        ("mldsa_hint_decode", "hint.s", "ous, coefficient, 0", "ous, coefficient, -1", WRONG),
        ("mldsa_hint_decode", "hint.s", "branch_less limit, next, done", "nop", WRONG),
        ("mldsa_hint_decode", "hint.s", "bne       coefficient, x0, done", "nop", WRONG),
        ("mldsa_hint_decode", "hint.s", "beq       count, x0, row_done", "nop", "can trap"),
        ("mldsa_poly_hint_encode", "poly_pack.s", "row, row, POLY_BYTES", "row, row, 0", WRONG),
        ("mldsa_poly_hint_decode", "poly_pack.s", "store_words wzero, 1, 0, bits", "nop", "of out"),
        ("mldsa_mask_product", "vec/mask_product.s", "x11, counter, 0", "x11, end, -1", "hashed"),
        ("mldsa_small_product", "product.s", "long_carry factor, WORDS", "nop", "can overflow"),
        ("mldsa_small_product", "product.s", "wzero, 4 * RADIX", "wzero, RADIX", NOT_PRODUCT),
        ("mldsa_wide_product", "long.inc", "long_carry TOP, 1", "nop", NOT_PRODUCT),
        ("mldsa_wide_product", "wide_product.s", "w30 << 160", "w30 << 120", "can overflow"),
        ("mldsa_multiply_t0", "vec/key_product.s", "<< 3", "<< 2", "of out"),
        ("mldsa_multiply_t0", "vec/key_product.s", "  0, 16", " 513, 16", "size 513"),
        (COLUMN, "vec/multiply.inc", "bn.addvm.8s", "bn.addv.8s", "its bounds"),
        (COLUMN, "vec/matrix.inc", "bn.or     seen", "bn.xor seen", VERDICT),
        (COLUMN, "vec/sample.s", "(1 << 23) - Q", "(1 << 23) - Q - 1", VERDICT),
        (COLUMN, "vec/matrix.inc", "gap, 7\n  beq", "gap, 23\n  beq", REJECTION),
        (COLUMN, "vec/matrix.inc", "beq       verdict, x0, whole_block", "", REJECTION),
        ("mldsa_matrix_column_small", "vec/matrix.inc", "held, next_held", "held, w7", REJECTION),
        (DROP, "vec/sample.s", "addi      gap, gap, 1", "nop", "the gap"),
        (DROP, "vec/sample.s", "bn.rshi   held,", "bn.rshi w30,", "the queue"),
        ("mldsa_matrix_column_cached", "vec/matrix.s", "SETTING, add_", "KEEPING, add_", NOT_SUM),
        ("_mldsa_matrix_multiply_in_place", "vec/mask_product.s", "j > 0,", "j > 1,", NOT_SUM),
    ],
    ("vec", "mldsa65"): [
        ("mldsa_intt_decompose", "vec/round.inc", r"bn.or     \wd, \wd, \low_ones", "nop", WRONG),
        ("mldsa_intt_use_hint", "vec/ct1.inc", "w30, w30, unbias", "w30, w30, wzero", "of w1"),
        ("mldsa_intt_use_hint", "vec/key_product.s", "total << 9", "total << 8", "mldsa_ct1_rest"),
        ("mldsa_shift_response", "hint.s", "w0, w1 >> 128", "w1, w0 >> 128", "the copy"),
    ],
    ("star", "mlkem512"): [
        ("mlkem_decompress_u", "star/compress.inc", "w(word) a >>", "w(word) >>", WRONG),
        ("mlkem_key_product", "star/pointwise.s", "addvm.16h sums", "addv.16h sums", "its bounds"),
    ],
    ("star", "mldsa44"): [
        ("mldsa_multiply_t0", "star/key_product.s", "+ (1 << D - 1)", "+ 4095", "ntt's input"),
        ("mldsa_subtract_ct1", "star/key_product.s", "bn.addvm.8s", "bn.addv.8s", "its bounds"),
    ],
    ("base", "mldsa65"): [
        ("mldsa_decompose_encode", "base/round.s", "GAMMA2 - 1 + 256", "GAMMA2 + 256", WRONG),
        ("mldsa_subtract_cs2", "base/backend.inc", "OFFSET, GAMMA2 + 256", "OFFSET, GAMMA2", CARRY),
        ("mldsa_wide_product", "wide_product.inc", "1 << 15", "65535 - 512 * TAU", "lose a carry"),
        ("mldsa_poly_multiply", "base/fraction.inc", "BIAS, 384", "BIAS, 256", "the rounding"),
        ("mldsa_mask_decode", "base/pack.s", "Z_BITS, Q + GAMMA1", "Z_BITS, GAMMA1", CARRY),
        (COLUMN, "base/matrix.s", ".dword    -modinv", ".dword 1 - modinv", NOT_SUM),
        (COLUMN, "base/backend.inc", "ACCUM_NOISE, 11", "ACCUM_NOISE, 7", NOT_SUM),
        (COLUMN, "base/sample.s", "bn.or     carries", "bn.xor carries", VERDICT),
        (COLUMN, "base/sample.s", "beq       none_rejected, x0, later", "", "unsorted"),
        ("mldsa_matrix_column_cached", "base/matrix.s", "entry, column", "entry, x0", NOT_SUM),
        (REPLACE, "base/sample.s", "unread, 8 * BLOCK_GROUPS", "unread, 48", "its place"),
        (COLUMN, "base/sample.s", r"\wd, GROUP_LANES", r"\wd, GROUP_LANES + 1", VERDICT),
        (COLUMN, "base/sample.s", "hash_begin SHAKE128", "hash_begin SHAKE256", "SHAKE128"),
        (COLUMN, "base/sample.s", "beq       rows_left, x0, finish", "", "a session open"),
        (REPLACE, "base/sample.s", "found >> FIELD_BITS", "found", "the groups"),
        ("mldsa_subtract_ct1", "base/key_product.s", "sixty_four, 64", "sixty_four, 63", "of row"),
    ],
}  # fmt: skip
CASES = [(*where, *mistake) for where, mistakes in MISTAKES.items() for mistake in mistakes]
CHOSEN = CASES if FULL else CASES[::3]


@pytest.mark.parametrize("case", CHOSEN, ids=lambda case: "-".join(case[:3]))
def test_a_planted_mistake(tmp_path, monkeypatch, case):
    backend, pset, name, file, old, new, message = case
    with edited(tmp_path, monkeypatch, f"{pset[:5]}/{file}", old, new):
        assert message in (objection(backend, pset, name) or "no objection")


def test_a_long_run_takes_the_paths_of_every_entry(tmp_path, monkeypatch):
    only_in_one_row = "irregular:\nli temp, 2\nbne rows, temp, 1f\nbn.mov held, wzero\n1:"
    with edited(tmp_path, monkeypatch, "mldsa/vec/matrix.inc", "irregular:", only_in_one_row):
        assert REJECTION in objection("vec", "mldsa44", COLUMN, is_long=True)


@pytest.mark.parametrize("target", ["vec-kmac", "earlgrey1"])
def test_a_long_check_makes_long_trials(monkeypatch, target):
    found, claims = [], Claims()
    claims.about("mlkem_encode")(lambda t: found.append(t.is_long))
    monkeypatch.setitem(exact.CLAIMS, "mlkem", claims)
    for long in (False, True):
        Job(exact.NAME, target, catalog.SETS["ML-KEM-512"], Effort(long)).run()
    assert found == [False, True]


def test_each_kind_of_claim_has_a_planted_mistake():
    def kinds(claims):
        return {getattr(claim.prove, "func", claim.prove) for claim in claims}

    for _, pset, _, file, old, _, _ in CASES:
        assert (catalog.CRYPTO_DIR / pset[:5] / file).read_text().count(old) == 1, (file, old)
    planted = kinds(find_claim(*case[:3])[2] for case in CASES)
    assert planted == kinds(claim for claims in exact.CLAIMS.values() for claim in claims)


@pytest.mark.parametrize(
    ("backend", "pset", "name"), sorted({case[:3] for case in CHOSEN if case[0] != "vec"})
)
def test_without_the_mistake_there_is_no_objection(backend, pset, name):
    assert objection(backend, pset, name) is None


def test_a_kernel_that_no_claim_runs_is_a_finding(monkeypatch):
    monkeypatch.setitem(exact.CLAIMS, "mlkem", [find_claim("vec", "mlkem512", "mlkem_encode")[2]])
    report = exact.check("vec-kmac", catalog.SETS["ML-KEM-512"])
    messages = {finding.message for finding in report.findings}
    assert report.checked["claims proved"] == 1
    assert {"no proof runs mlkem_finish_u", "no proof runs _mlkem_u_chunks"} < messages
    assert "no proof runs mlkem_encode" not in messages


@pytest.mark.parametrize(
    ("instruction", "message"),
    [
        ("bn.addm high, high, wzero", "has no model of bn.addm"),
        ("bn.addv.8s high, high, w20", "coefficient 2 of out"),
        ("lw x7, 0(x10)\nbeq x7, x0, 1f\n1:", "x7 steers this"),
        ("bn.shv.8s w7, w20 >> 23\nbn.xor high, high, w7", "depends on too much"),
        ("bn.wsrw MOD, w20", "without a known modulus"),
    ],
)
def test_what_cannot_be_followed_is_a_finding(tmp_path, monkeypatch, instruction, message):
    line = "bn.addvm.8s high, high, wzero"
    with edited(tmp_path, monkeypatch, "mlkem/vec/pack.s", line, f"{instruction}\n{line}"):
        assert message in objection("vec", "mlkem512", "mlkem_encode")
