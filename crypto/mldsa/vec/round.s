/* SPDX-License-Identifier: Apache-2.0 */
/* Power2Round, Decompose and the hints (FIPS 204, Section 7.4), each with its encoding. */

.include "round.inc"

.alias sums, w0           /* to w7 */
.alias nibbles, w8        /* to w15 */
.alias nibble_mask, w22   /* the registers of mldsa_power2round_constants */
.alias eta, w23
.alias half, w24
.alias t0_mask, w25

/**
 * (t1, t0) = Power2Round(a + s2) (FIPS 204, Algorithm 35), encoded as in the keys.
 *
 * With u = t + 2^(d-1) - 1, t1 is u >> d, and the field 2^(d-1) - t0 is the complement of u's low bits.
 *
 * @param[in]  x10 a: poly[1] in [0, Q), secret
 * @param[in]  x11 s2: nibbles[1], secret
 * @param[out] x12 t1_out: bytes[T1_BYTES], secret
 * @param[out] x13 t0_out: bytes[T0_BYTES], secret
 * @category rounding
 * clobbered registers: x2, x4, x5, x10 to x13, w0 to w19, w22 to w27
 * clobbered flag groups: FG0
 */
.routine mldsa_power2round_encode
  .alias t1_out, x12
  .alias t0_out, x13
  .alias t1_index, x4
  .alias t0_index, x5
  .alias t1_partial, w26
  .alias t0_partial, w27

  load_words nibble_mask, 4, mldsa_power2round_constants
  li        t1_index, t1_partial
  li        t0_index, t0_partial
  .for group, 0, GROUPS
    jal       x1, _mldsa_power2round_high
    append_columns T1_BITS, group, nibbles, t1_partial, t1_index, t1_out
    jal       x1, _mldsa_power2round_low
    append_columns T0_BITS, group, nibbles, t0_partial, t0_index, t0_out
  .endr
  ret
.endroutine

/**
 * Put u of the next group in `sums`, and its t1 in `columns`. w22 to w24 hold the constants.
 *
 * @param[in]  x10 a: bytes[POLY_BYTES - GROUP_STRIDE + WORD_BYTES], secret
 * @param[in]  x11 s2: bytes[WORD_BYTES], secret
 * @category rounding
 * clobbered registers: x2, x10, x11, w0 to w18
 * clobbered flag groups: FG0
 */
.routine _mldsa_power2round_high
  .alias a, x10
  .alias s2, x11

  li        x2, columns
  bn.lid    x2, 0(s2++)
  unpack_fields nibbles, 4, nibble_mask
  load_group sums, a
  addi      a, a, WORD_BYTES
  .for word, 0, GROUP_WORDS
    subtract_modular w29, eta, w(nibbles + word)
    add_modular w29, w29, w(sums + word)
    bn.addv.8s w(sums + word), w29, half
    bn.shv.8s w29, w(sums + word) >> D
    pack_field w29, word, T1_BITS
  .endr
  ret
.endroutine

/**
 * Put the fields of t0 in `columns`, from `sums`. w25 holds the mask of a field.
 *
 * @category rounding
 * clobbered registers: w16 to w19
 * clobbered flag groups: FG0
 */
.routine _mldsa_power2round_low
  .for word, 0, GROUP_WORDS
    bn.and    w29, w(sums + word), t0_mask
    pack_field w29, word, T0_BITS
  .endr
  .for column, 0, (GROUP_WORDS * T0_BITS + 31) / 32
    bn.not    w(columns + column), w(columns + column)
  .endr
  ret
.endroutine

.table mldsa_power2round_constants
  lanes     15
  lanes     ETA
  lanes     (1 << (D - 1)) - 1
  lanes     (1 << D) - 1
.endtable

/**
 * Decompose (FIPS 204, Algorithm 36) in place, and w1Encode (Algorithm 28) of the high bits.
 *
 * @param[in,out] x10 row: poly[1] in [0, Q) -> split[1], secret
 * @param[out]    x11 out: bytes[W1_BYTES], secret
 * @category rounding
 * clobbered registers: x2, x4, x5, x10, x11, w0 to w10, w16, w17, w22 to w24, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_decompose_encode
  .alias row, x10
  .alias out, x11
  .alias u_index, x4
  .alias partial_index, x5
  .alias u, w8
  .alias high, w9
  .alias partial, w10
  .alias constants, w22   /* to w24 */
  set_pack_period PERIOD, W1_BITS

  load_decompose_constants constants
  li        u_index, u
  li        partial_index, partial
  loopi     GROUPS / PERIOD
    .for group, 0, PERIOD
      .for word, 0, GROUP_WORDS
        bn.lid    u_index, word * GROUP_STRIDE(row)
        decompose u, high, u, constants
        bn.sid    u_index, word * GROUP_STRIDE(row)
        pack_field high, word, W1_BITS
      .endr
      append_columns W1_BITS, group, w0, partial, partial_index, out
      addi      row, row, WORD_BYTES
    .endr
  endloop
  ret
.endroutine

.table mldsa_decompose_constants
  lanes     GAMMA2
  lanes     (2 << GAMMA2_TWOS) - 1
  .if W1_VALUES != 16
    .wide ODD_RECIPROCAL + ((1 << SPLIT_BITS) - 2 * GAMMA2 << 32)
  .endif
.endtable

/**
 * MakeHint(-c t0, w - c s2 + c t0) (FIPS 204, Algorithm 39), from an r0 that was accepted.
 *
 * The high bits change exactly if r0 + c t0 leaves (-gamma2, gamma2], except that for w1 = 0
 * Decompose also gives -gamma2. In ML-DSA-44, x10 says whether the norm of c t0 is gamma2 or more.
 *
 * @param[in]  x10 row: split[1], secret
 * @param[in]  x11 ct0: poly[1] in [0, Q), secret
 * @param[out] w0  hints: wide, secret
 * @category rounding
 * clobbered registers: x2 to x4, x10, x11, w1 to w11, w16, w21 to w28
 * clobbered flag groups: FG0
 */
.routine mldsa_make_hint
  .alias row, x10
  .alias rejected, x10
  .alias ct0, x11
  .alias hints, w0
  .alias low, w9
  .alias term, w10
  .alias high, w11
  .alias outside, w21
  .alias shift_up, w22    /* the registers of mldsa_make_hint_constants */
  .alias low_mask, w23
  .alias least, w24
  .alias greatest, w25
  .alias sign_bit, w26
  .alias greatest_term, w27

  load_words shift_up, 5 + CT0_CAN_FAIL, mldsa_make_hint_constants
  .if CT0_CAN_FAIL
    bn.mov    outside, wzero
  .endif
  li        x3, low
  li        x4, term
  loopi     GROUPS
    loopi     GROUP_WORDS
      bn.lid    x3, 0(row)
      bn.lid    x4, 0(ct0)
      addi      row, row, GROUP_STRIDE
      addi      ct0, ct0, GROUP_STRIDE
      add_modular term, term, shift_up
      .if CT0_CAN_FAIL
        bn.subv.8s w30, greatest_term, term
        bn.or     outside, outside, w30
      .endif
      bn.subv.8s high, low_mask, low
      bn.shv.8s high, high >> 31                /* 1 if w1 is not 0 */
      bn.and    low, low, low_mask
      bn.addv.8s low, low, term
      bn.subv.8s w30, greatest, low
      bn.subv.8s low, low, high
      bn.subv.8s low, low, least
      bn.or     low, low, w30
      bn.and    low, low, sign_bit
      bn.shv.8s columns, columns >> 1
      bn.or     columns, columns, low
    endloop
    bn.shv.8s columns, columns >> 24
    append_columns 1, 0, w1, hints, x0, x0      /* 64 bits, so nothing is stored */
    addi      row, row, WORD_BYTES - POLY_BYTES
    addi      ct0, ct0, WORD_BYTES - POLY_BYTES
  endloop
  .if CT0_CAN_FAIL
    any_bit   outside, sign_bit
    .declassify FG0, "rejection decision: the bound on c * t0"
    read_carry rejected
  .endif
  ret
.endroutine

/* `term` is c t0 + GAMMA2 - 1, and `low` is r0 + GAMMA2 - PRODUCT_BIAS. */
.table mldsa_make_hint_constants
  lanes     GAMMA2 - 1
  lanes     (1 << SPLIT_BITS) - 1
  lanes     GAMMA2 - 1 - PRODUCT_BIAS
  lanes     3 * GAMMA2 - 1 - PRODUCT_BIAS
  lanes     1 << 31
  .if CT0_CAN_FAIL
    lanes     2 * (GAMMA2 - 1)
  .endif
.endtable

/* Division by GAMMA2_ODD is exact while the reciprocal's error, summed, stays below one. */
.equ RECIPROCAL_BITS, W1_VALUES == 16 ? 25 : 24
.equ RECIPROCAL, (1 << RECIPROCAL_BITS) / GAMMA2_ODD + 1
.equ GREATEST_DIVIDEND, (Q + GAMMA2 - 2) >> GAMMA2_TWOS
.equ RECIPROCAL_ERROR, RECIPROCAL * GAMMA2_ODD - (1 << RECIPROCAL_BITS)
.assert GREATEST_DIVIDEND * RECIPROCAL_ERROR < 1 << RECIPROCAL_BITS, "the reciprocal is too coarse"
.assert GREATEST_DIVIDEND * RECIPROCAL < 1 << 32, "the product must fit a lane"

/**
 * w1Encode(UseHint(h, w)) (FIPS 204, Algorithms 28 and 40).
 *
 * Let g = w / gamma2, rounded up. Then w1 is g >> 1 modulo m = W1_VALUES, and the low bits are
 * positive exactly if g is odd. So the result is (g >> 1) + 2 (g & h) - h, with MOD set to m.
 *
 * @param[in]  x10 row: poly[1] in [0, Q), public
 * @param[in]  x11 h: hints[1], public
 * @param[out] x12 out: bytes[W1_BYTES], public
 * @preserves MOD
 * @category rounding
 * clobbered registers: x2, x4, x5, x10, x12, w0 to w11, w16, w17, w22 to w26, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_use_hint_encode
  .alias row, x10
  .alias h, x11
  .alias out, x12
  .alias g_index, x4
  .alias partial_index, x5
  .alias hints, w0        /* to w7 */
  .alias g, w8
  .alias high, w9
  .alias partial, w10
  .alias later_hints, w11
  .alias one, w22         /* the registers of mldsa_use_hint_constants */
  .alias round_up, w23
  .alias scalars, w24     /* m and RECIPROCAL */
  .alias modulus, w25
  set_pack_period PERIOD, W1_BITS

  load_words one, 3, mldsa_use_hint_constants
  load_words later_hints, 1, 0, h
  bn.wsrr   modulus, MOD
  bn.wsrw   MOD, scalars
  li        g_index, g
  li        partial_index, partial
  loopi     GROUPS / PERIOD
    .for group, 0, PERIOD
      bn.mov    columns, later_hints
      bn.rshi   later_hints, wzero, later_hints >> 64
      unpack_fields hints, 1, one
      .for word, 0, GROUP_WORDS
        bn.lid    g_index, word * GROUP_STRIDE(row)
        bn.addv.8s g, g, round_up
        bn.shv.8s g, g >> GAMMA2_TWOS
        bn.mulvl.8s g, g, scalars, 1
        bn.shv.8s high, g >> (RECIPROCAL_BITS + 1)
        .if RECIPROCAL_BITS % 8 == 0
          bn.and    g, w(hints + word), g >> RECIPROCAL_BITS
        .else
          bn.shv.8s g, g >> RECIPROCAL_BITS
          bn.and    g, g, w(hints + word)
        .endif
        step_modulo high, g, w(hints + word), scalars, one
        pack_field high, word, W1_BITS
      .endr
      append_columns W1_BITS, group, hints, partial, partial_index, out
      addi      row, row, WORD_BYTES
    .endr
  endloop
  bn.wsrw   MOD, modulus
  ret
.endroutine

.table mldsa_use_hint_constants
  lanes     1
  lanes     GAMMA2 - 1
  .wide W1_VALUES + (RECIPROCAL << 32)
.endtable
