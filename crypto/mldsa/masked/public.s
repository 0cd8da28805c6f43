/* SPDX-License-Identifier: Apache-2.0 */
/* Kernels on opened values, for the commitment and the final check. */

.include "round.inc"

/**
 * w1Encode (FIPS 204, Algorithm 28) of one row, into the hash.
 *
 * @param[in]  x10 high: poly[1] in [0, W1_VALUES), public
 * @param[out] x11 spare: bytes[W1_BYTES], public
 * @category packing
 * clobbered registers: x2, x4, x10, x11, w0 to w8, w16, w17
 * clobbered flag groups: FG0
 */
.routine mldsa_masked_absorb_w1
  pack_groups W1_BITS, x4
  addi      x10, x11, -W1_BYTES
  li        x11, W1_BYTES / WORD_BYTES
  jal       x0, hash_absorb
.endroutine

/**
 * BitPack(z, gamma1 - 1, gamma1) (FIPS 204, Algorithm 17), from the fields gamma1 - z.
 *
 * @param[in]  x10 fields: poly[1], public
 * @param[out] x11 out: bytes[Z_BYTES], public
 * @category packing
 * clobbered registers: x2, x4, x10, x11, w0 to w8, w16 to w20
 * clobbered flag groups: FG0
 */
.routine mldsa_masked_z_encode
  pack_groups Z_BITS, x4
  ret
.endroutine

/**
 * Take c * t1 * 2^d from one row of A * z, in the NTT domain (FIPS 204, Algorithm 8, line 9).
 *
 * mldsa_subtract_ct1 is faster, but a skipped carry in it changes one coefficient a little. The
 * final check could miss that, and give a wrong hint. A fault here changes many coefficients.
 *
 * @param[in,out] x12 row: accum[1] in [0, ACCUM_BOUND), public
 * @param[in]     x13 encoded: bytes[T1_BYTES], public
 * @param[in]     x14 c: ntt[1] in [0, NTT_BOUND), public
 * @param[out]    x15 spare: ntt[1], public
 * @category arithmetic
 * clobbered registers: x2 to x4, x10, x12 to x15, w0 to w23, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_masked_subtract_ct1
  .alias row, x12
  .alias encoded, x13
  .alias c, x14
  .alias spare, x15
  .alias field_mask, w22  /* the registers of mldsa_masked_t1_constants */
  .alias centre, w23
  .assert NTT_BOUND * NTT_BOUND >> 32 < Q, "one subtraction must reduce a product"

  load_words field_mask, 2, mldsa_masked_t1_constants
  addi      x10, spare, 0
  loopi     GROUPS
    load_string encoded, 8 * T1_BITS
    unpack_fields w0, T1_BITS, field_mask
    .for word, 0, GROUP_WORDS
      bn.shv.8s w(word), w(word) << D
      bn.addv.8s w(word), w(word), centre
    .endr
    store_group w0, x10
    addi      encoded, encoded, 8 * T1_BITS
    addi      x10, x10, WORD_BYTES
  endloop
  addi      x10, spare, 0
  jal       x1, mldsa_ntt

  li        x3, w0
  li        x4, w1
  loopi     POLY_WORDS
    bn.lid    x3, 0(spare++)
    bn.lid    x4, 0(c++)
    bn.mulvm.8s w1, w0, w1
    bn.addvm.8s w1, w1, wzero
    bn.lid    x3, 0(row)
    bn.subvm.8s w0, w0, w1
    bn.sid    x3, 0(row++)
  endloop
  ret
.endroutine

.table mldsa_masked_t1_constants
  lanes     (1 << T1_BITS) - 1
  lanes     POLY_CENTRE
.endtable

.alias row, x10
.alias sum, w9
.alias high, w10
.alias least, w21         /* the registers of mldsa_z_bounds; it has another `greatest` */
.alias sign_bit, w23
.alias gamma2, w24        /* those of mldsa_masked_hint_constants */
.alias round_up, w25
.alias factors, w26
.alias greatest, w27

/**
 * HighBits(v) for v = row - c * t0, and whether LowBits(v) breaks the bound on r0.
 *
 * In ML-DSA-44, x11 says whether the norm of c * t0 is gamma2 or more.
 *
 * @param[in]  x10 row: poly[1] in [0, Q), public
 * @param[in]  x11 ct0: poly[1] in [0, Q), public
 * @param[out] x12 high_out: poly[1] in [0, W1_VALUES), public
 * @param[out] x10 too_large: u32 in [0, 1], public
 * @category rounding
 * clobbered registers: x2 to x5, x11, x12, w9 to w14, w21 to w27, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_masked_check_row
  .alias too_large, x10
  .alias ct0, x11
  .alias ct0_too_large, x11
  .alias high_out, x12
  .alias term, w11
  .alias outside, w12
  .alias ct0_inside, w13
  .alias twice_gamma2, w14

  load_words least, 3, mldsa_z_bounds
  load_words gamma2, 4, mldsa_masked_hint_constants
  bn.mov    outside, wzero
  .if CT0_CAN_FAIL
    bn.mov    ct0_inside, sign_bit
    bn.addv.8s twice_gamma2, gamma2, gamma2
  .endif
  li        x3, sum
  li        x4, term
  li        x5, high
  loopi     POLY_WORDS
    bn.lid    x3, 0(row++)
    bn.lid    x4, 0(ct0++)
    bn.subvm.8s term, gamma2, term
    .if CT0_CAN_FAIL                  /* it must lie in (0, 2 gamma2) */
      bn.subv.8s w30, wzero, term
      bn.subv.8s w29, term, twice_gamma2
      bn.and    w30, w30, w29
      bn.and    ct0_inside, ct0_inside, w30
    .endif
    bn.addvm.8s sum, sum, term
    divide_by_product high, sum, round_up, factors
    bn.sid    x5, 0(high_out++)
    bn.mulvl.8s w30, high, factors, 1
    bn.subv.8s sum, sum, w30          /* LowBits(v) + gamma2 */
    bn.subv.8s w30, sum, least
    bn.or     outside, outside, w30
    bn.subv.8s w30, greatest, sum
    bn.or     outside, outside, w30
  endloop
  .if CT0_CAN_FAIL
    bn.cmp    ct0_inside, sign_bit
    read_carry ct0_too_large
  .endif
  any_bit   outside, sign_bit
  read_carry too_large
  ret
.endroutine

/**
 * The hints of a row of A * z - c * t1 * 2^d: where its HighBits are not w1 (FIPS 204, Algorithm 39).
 *
 * @param[in]  x10 row: poly[1] in [0, Q), public
 * @param[in]  x11 w1_row: poly[1] in [0, W1_VALUES), public
 * @param[out] x12 out: hints[1], public
 * @category rounding
 * clobbered registers: x2 to x4, x10, x11, w0 to w4, w9, w10, w16, w23 to w26, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_masked_hints
  .alias w1_row, x11
  .alias out, x12
  .alias hints, w0

  load_words sign_bit, 1, mldsa_z_bounds + 2 * WORD_BYTES
  load_words gamma2, 3, mldsa_masked_hint_constants
  li        x3, sum
  li        x4, high
  loopi     GROUPS
    loopi     GROUP_WORDS
      bn.lid    x3, 0(row)
      bn.lid    x4, 0(w1_row)
      addi      row, row, GROUP_STRIDE
      addi      w1_row, w1_row, GROUP_STRIDE
      bn.addvm.8s sum, sum, gamma2
      divide_by_product sum, sum, round_up, factors
      bn.xor    sum, sum, high
      bn.subv.8s sum, wzero, sum
      bn.and    sum, sum, sign_bit
      bn.shv.8s columns, columns >> 1
      bn.or     columns, columns, sum
    endloop
    bn.shv.8s columns, columns >> 24
    append_columns 1, 0, w1, hints, x0, x0      /* 64 bits, so nothing is stored */
    addi      row, row, WORD_BYTES - POLY_BYTES
    addi      w1_row, w1_row, WORD_BYTES - POLY_BYTES
  endloop
  store_words hints, 1, 0, out
  ret
.endroutine

.table mldsa_masked_hint_constants
  lanes     GAMMA2
  lanes     (2 << GAMMA2_TWOS) - 1
  .wide ODD_RECIPROCAL + (2 * GAMMA2 << 32)
  lanes     2 * GAMMA2 - BETA - 1
.endtable

/**
 * Fail with STATUS_FAULT unless two public strings are equal.
 *
 * @param[in]  x10 left: bytes[WORD_BYTES * words], public
 * @param[in]  x11 right: bytes[WORD_BYTES * words], public
 * @param[in]  x12 words: u32 in [1, 512], public
 * @category control
 * clobbered registers: x2, x3, x10, x11, w0
 * clobbered flag groups: FG0
 */
.routine mldsa_masked_expect_same
  jal       x1, compare_words
  jal       x0, masked_expect_zero
.endroutine

/* w0 = a checksum of x11 words at x10. It is against accidents, and would not stop a forger. */
.macro sum_words
  li        x2, w1
  bn.mov    w0, wzero
  loop      x11
    bn.lid    x2, 0(x10++)
    bn.rshi   w0, w0, w0 >> 1
    bn.add    w0, w0, w1
  endloop
.endm

/**
 * The checksum of some words.
 *
 * @param[in]  x10 data: bytes[WORD_BYTES * words], public
 * @param[in]  x11 words: u32 in [1, 512], public
 * @param[out] w0  checksum: wide, public
 * @category packing
 * clobbered registers: x2, x10, w1
 * clobbered flag groups: FG0
 */
.routine mldsa_masked_checksum
  sum_words
  ret
.endroutine

/**
 * The checksum of all tables.
 *
 * @param[out] w0  checksum: wide, public
 * @category packing
 * clobbered registers: x2, x10, x11, w1
 * clobbered flag groups: FG0
 */
.routine mldsa_masked_constants_checksum
  li        x10, 0
  li        x11, _dmem_bss_start / WORD_BYTES
  sum_words
  ret
.endroutine
