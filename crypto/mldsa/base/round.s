/* SPDX-License-Identifier: Apache-2.0 */
/* Rounding and hints (FIPS 204, Section 7.4). */

.include "lanes.inc"

.alias row, x10
.alias chunk_pointer, x4
.alias high_index, x3

.alias high, w3

/* The constants of `decompose`. */
.alias rounding, w4
.alias low_16_bits, w5
.alias low_8_bits, w6
.alias reciprocal, w7
.alias divisor, w8

/* 2 * GAMMA2 is 256 * d, and d divides 2^24 - 16. */
.equ RECIPROCAL, ((1 << 24) - 16) * 256 / (2 * GAMMA2)
.assert RECIPROCAL * 2 * GAMMA2 == ((1 << 24) - 16) * 256, "the reciprocal is off by 16"

.macro begin_decompose
  splat     rounding, GAMMA2 - 1 + 256
  make_mask low_16_bits, 16
  splat     low_8_bits, 0xff
  load_number reciprocal, RECIPROCAL
  load_number divisor, 2 * GAMMA2
  .if W1_BITS > 4
    make_field_masks W1_BITS
  .endif
  li        chunk_pointer, _mldsa_chunks
  li        high_index, high
.endm

/* Split `value` in [0, Q) as high * 2 * GAMMA2 + r0, with r0 in (-GAMMA2, GAMMA2], and leave
 * r0 + SPLIT_OFFSET - 1 in `value`. This is Decompose without its special case, so `high` can be
 * W1_VALUES.
 *
 * With v = (value + GAMMA2 - 1) / 256, high is v / d. (v + 1) * RECIPROCAL / 2^24 falls short of
 * (v + 1) / d by more than 0 and less than 1 / d, so it rounds down to the same number.
 */
.macro decompose
  bn.add    value, value, rounding
  bn.and    high, low_16_bits, value >> 8
  multiply_word high, high, reciprocal.0
  bn.and    high, low_8_bits, high >> 24
  multiply_word temp, high, divisor.0
  bn.sub    value, value, temp
.endm

/* Store `high` as the next chunk of w1Encode. */
.macro store_high
  .if W1_BITS > 4
    gather_fields high, W1_BITS
  .else
    gather_small_fields high, W1_BITS
  .endif
  bn.sid    high_index, 0(chunk_pointer++)
.endm

.macro join_high bytes
  li        chunk_pointer, _mldsa_chunks
  join_fields \bytes, chunk_pointer, W1_BITS
.endm

/**
 * Decompose w in place, and encode its high bits (FIPS 204, Algorithms 36 and 28).
 *
 * @param[in,out] x10 row: poly[1] in [0, Q) -> split[1], secret
 * @param[out]    x11 out: bytes[W1_BYTES], secret
 * @uses _mldsa_chunks
 * @category rounding
 * clobbered registers: x2 to x4, x10, x11, w0 to w10, w23 to w25, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_decompose_encode
  .alias out, x11
  .alias last_high, w9
  .alias bit_8, w10
  .alias ordinary, w30

  begin_decompose
  splat     last_high, 256 + W1_VALUES - 1
  splat     bit_8, 256
  loopi     POLY_WORDS
    bn.lid    x0, 0(row)
    decompose
    /* The special case has high = 0 and r0 one less; the others get the missing 1 of the offset. */
    bn.sub    ordinary, last_high, high
    bn.and    ordinary, ordinary, bit_8
    bn.add    value, value, ordinary >> 8
    bn.sub    ordinary, ordinary, ordinary >> 8
    bn.and    high, high, ordinary
    bn.or     value, value, high << SPLIT_BITS
    bn.sid    x0, 0(row++)
    store_high
  endloop
  join_high out
  ret
.endroutine

/**
 * w1Encode(UseHint(h, w)) for one row (FIPS 204, Algorithms 40 and 28).
 *
 * In Decompose's special case r0 is not positive with or without its correction, and a high part
 * of W1_VALUES is 0 after the final reduction. So the case needs no code here.
 *
 * @param[in]  x10 row: poly[1] in [0, Q), public
 * @param[in]  x11 h: hints[1], public
 * @param[out] x12 out: bytes[W1_BYTES], public
 * @uses _mldsa_chunks
 * @category rounding
 * clobbered registers: x2 to x4, x10, x12, w0 to w15, w23 to w26, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_use_hint_encode
  .alias h, x11
  .alias out, x12
  .alias row_hints, w9
  .alias hint, w10
  .alias low_byte, w11
  .alias spreader, w12
  .alias ones, w13
  .alias to_positive, w14
  .alias modulus, w15

  begin_decompose
  li        x2, row_hints
  bn.lid    x2, 0(h)
  load_words spreader, 1, _mldsa_hint_spreader
  load_number low_byte, 0xff
  splat     ones, 1
  splat     to_positive, FLAG - SPLIT_OFFSET
  splat     modulus, W1_VALUES
  splat     flags, FLAG
  loopi     POLY_WORDS
    bn.lid    x0, 0(row++)
    decompose

    bn.and    temp, row_hints, low_byte
    bn.rshi   row_hints, wzero, row_hints >> 8
    .for quarter, 0, 4
      multiply_quarter hint, quarter, temp.0, spreader.quarter
    .endr
    bn.and    hint, ones, hint >> 8

    /* A hint takes one away, and adds two if r0 is positive. */
    bn.add    value, value, to_positive
    bn.and    value, hint, value >> FLAG_BIT
    bn.add    high, high, modulus
    bn.sub    high, high, hint
    bn.add    high, high, value
    bn.add    high, high, value
    .if W1_VALUES == 1 << W1_BITS
      bn.sub    temp, modulus, ones
      bn.and    high, high, temp
    .else
      reduce_once high, modulus
      reduce_once high, modulus
    .endif
    store_high
  endloop
  join_high out
  ret
.endroutine

/* A byte times lane l of this has its bit l at bit 8. */
.table _mldsa_hint_spreader
  .for lane, 0, 8
    .word 256 >> lane
  .endr
.endtable

/**
 * The hints of one row (FIPS 204, Algorithm 39, as line 26 of Algorithm 7 uses it).
 *
 * Adding c * t0 changes the high bits exactly if it takes r0 above GAMMA2 or below -GAMMA2, or to
 * -GAMMA2 unless w1 is 0. In ML-DSA-44, x10 says whether c * t0 is too large.
 *
 * @param[in]  x10 row: split[1], secret
 * @param[in]  x11 ct0: poly[1] in [0, Q), secret
 * @param[out] w0  hints: wide, secret
 * @category rounding
 * clobbered registers: x3, x10, x11, w1, w3 to w10, w22, w26 to w28
 * clobbered flag groups: FG0
 */
.routine mldsa_make_hint
  .alias ct0, x11
  .alias row_hints, w1
  .alias modulus, w4
  .alias centering, w5
  .alias ones, w7
  .alias lower_end, w8
  .alias upper_end, w9
  .alias hint, w10
  .equ CENTER, 1 << 22

  .if CT0_CAN_FAIL
    begin_range_check CENTER, GAMMA2
  .else
    splat     flags, FLAG
  .endif
  splat     modulus, Q
  splat     centering, CENTER
  splat     low_8_bits, 0xff
  splat     ones, 1
  /* One FLAG more at one end makes the two differ outside the range, not inside. */
  splat     lower_end, 2 * FLAG - (CENTER + SPLIT_OFFSET - GAMMA2)
  splat     upper_end, FLAG - (CENTER + SPLIT_OFFSET + GAMMA2 + 1)
  li        high_index, high
  loopi     POLY_WORDS
    bn.lid    x0, 0(ct0++)
    bn.add    value, value, centering
    reduce_once value, modulus
    .if CT0_CAN_FAIL
      check_range value
    .endif

    bn.lid    high_index, 0(row++)
    bn.add    value, value, high
    bn.and    high, low_8_bits, high >> SPLIT_BITS
    bn.add    high, high, low_8_bits
    bn.and    high, ones, high >> 8        /* 1 unless w1 is 0 */
    bn.add    hint, value, lower_end
    bn.sub    hint, hint, high
    bn.add    value, value, upper_end
    bn.xor    hint, hint, value
    bn.and    hint, ones, hint >> FLAG_BIT
    gather_small_fields hint, 1
    bn.rshi   row_hints, hint, row_hints >> 8
  endloop
  bn.mov    w0, row_hints
  .if CT0_CAN_FAIL
    range_verdict secret=1
  .endif
  ret
.endroutine

/**
 * Power2Round(a + s2), encoded (FIPS 204, Algorithms 35, 22 and 24).
 *
 * With u = t + 2^(D - 1) - 1, t1 is u / 2^D, and the field of t0, 2^(D - 1) - t0, is the complement
 * of the low D bits of u.
 *
 * @param[in]  x10 a: poly[1] in [0, Q), secret
 * @param[in]  x11 s2: nibbles[1], secret
 * @param[out] x12 t1_out: bytes[T1_BYTES], secret
 * @param[out] x13 t0_out: bytes[T0_BYTES], secret
 * @uses _mldsa_chunks, _mldsa_spare
 * @category rounding
 * clobbered registers: x2 to x5, x10 to x13, w0 to w5, w21, w23 to w26
 * clobbered flag groups: FG0
 */
.routine mldsa_power2round_encode
  .alias s2, x11
  .alias t1_out, x12
  .alias t0_out, x13
  .alias a, x5
  .alias sums, x10
  .alias t_index, x3
  .alias t, w3
  .alias modulus, w5

  addi      a, x10, 0
  addi      x10, s2, 0
  li        x11, _mldsa_chunks
  jal       x1, mldsa_nibbles_decode  /* Q + s2 */

  li        sums, _mldsa_spare
  li        chunk_pointer, _mldsa_chunks
  li        t_index, t
  splat     modulus, Q
  splat     flags, FLAG
  splat     rounding, (1 << (D - 1)) - 1
  make_field_masks T0_BITS
  loopi     POLY_WORDS
    bn.lid    t_index, 0(a++)
    bn.lid    x0, 0(chunk_pointer)
    bn.add    t, t, value
    reduce_once t, modulus
    reduce_once t, modulus
    bn.add    t, t, rounding
    bn.sid    t_index, 0(sums++)
    bn.not    value, t
    gather_fields value, T0_BITS
    bn.sid    x0, 0(chunk_pointer++)
  endloop
  li        chunk_pointer, _mldsa_chunks
  join_fields t0_out, chunk_pointer, T0_BITS

  li        chunk_pointer, _mldsa_chunks
  make_field_masks T1_BITS
  loopi     POLY_WORDS
    bn.lid    x0, -POLY_BYTES(sums++)
    bn.rshi   value, wzero, value >> D
    gather_fields value, T1_BITS
    bn.sid    x0, 0(chunk_pointer++)
  endloop
  li        chunk_pointer, _mldsa_chunks
  join_fields t1_out, chunk_pointer, T1_BITS
  ret
.endroutine
