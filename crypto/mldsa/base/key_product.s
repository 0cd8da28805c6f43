/* SPDX-License-Identifier: Apache-2.0 */
/* c * t0 and c * t1 with no NTT: the steps between mldsa_wide_product, the keys and a `poly`.
 *
 * Class j of a polynomial is lane j of all its words, so going to classes and back is a
 * transposition.
 */

.include "decode.inc"
.include "fraction.inc"
.include "wide_product.inc"

.alias centre, w28

/* Ten bits, less this, are in the range of mldsa_wide_product. */
.equ HALF, 512

/* wd = number in each 16 bits. */
.macro splat_digits wd, number
  load_number \wd, \number
  replicate \wd, 16, 16
.endm

/* Load or store w0 to w15 at `pointer`, which advances. A loop, as signing nearly fills IMEM. */
.macro move_half instruction, pointer
  li        x2, w0
  loopi     POLY_WORDS / 2
    \instruction x2, 0(\pointer++)
    addi      x2, x2, 1
  endloop
.endm

/**
 * Transpose the lanes of w0 to w7.
 *
 * @category packing
 * clobbered registers: x2, w0 to w7, w21 to w28
 * clobbered flag groups: FG0
 */
.routine _mldsa_transpose_lanes
  load_fraction_constants
  .irp lanes, 4, 2, 1
    .for word, 0, 8
      .if (word & \lanes) == 0
        exchange_lanes w(word), w(word + \lanes), \lanes
      .endif
    .endr
  .endr
  ret
.endroutine

/**
 * Sort a polynomial into classes.
 *
 * @param[in]  x10 poly: poly[1] in [0, 1 << 16), secret
 * @param[out] x11 out: classes[1], secret
 * @category packing
 * clobbered registers: x2, x10, x11, w0 to w15, w21 to w28
 * clobbered flag groups: FG0
 */
.routine _mldsa_to_classes
  .alias poly, x10
  .alias out, x11

  loopi     2
    move_half bn.lid, poly
    .for word, 0, 8
      bn.or     w(word), w(2 * word), w(2 * word + 1) << 16
    .endr
    jal       x1, _mldsa_transpose_lanes
    store_words w0, CLASSES, 0, out, CLASS_BYTES
    addi      out, out, WORD_BYTES
  endloop
  ret
.endroutine

/**
 * The reverse of _mldsa_to_classes. The classes may be the upper half of the polynomial.
 *
 * @param[in]  x10 digits: classes[1], secret
 * @param[out] x11 poly: poly[1] in [0, 1 << 16), secret
 * @category packing
 * clobbered registers: x2, x10, x11, w0 to w16, w21 to w28
 * clobbered flag groups: FG0
 */
.routine _mldsa_from_classes
  .alias digits, x10
  .alias poly, x11
  .alias digit_mask, w16

  make_mask digit_mask, 16
  loopi     2
    load_words w0, CLASSES, 0, digits, CLASS_BYTES
    jal       x1, _mldsa_transpose_lanes
    .for word, 7, -1, -1
      bn.and    w(2 * word + 1), digit_mask, w(word) >> 16
      bn.and    w(2 * word), digit_mask, w(word)
    .endr
    move_half bn.sid, poly
    addi      digits, digits, WORD_BYTES
  endloop
  ret
.endroutine

/**
 * Prepare c for mldsa_multiply_t0.
 *
 * @param[in]  x10 c: nibbles[1], public
 * @param[out] x11 out: bytes[WIDE_WORK_BYTES], public
 * @uses _mldsa_chunks
 * @category arithmetic
 * clobbered registers: x2, x3, x10, x11, w0 to w28
 * clobbered flag groups: FG0
 */
.routine mldsa_t0_factor
  .alias out, x3

  addi      out, x11, 0
  li        x11, _mldsa_chunks
  decode    4, 2 * ETA                /* c + ETA */
  li        x10, _mldsa_chunks
  addi      x11, out, 0
  jal       x1, _mldsa_to_classes
  splat_digits centre, ETA
  addi      x10, out, 0
  addi      x11, out, 0
  jal       x0, mldsa_wide_challenge
.endroutine

/* Split the classes in _mldsa_chunks: the low three bits go to `low`, and the rest stay. */
.macro split_t0 low
  .alias part, w1
  .alias low_mask, w2

  li        x10, _mldsa_chunks
  addi      x11, \low, 0
  li        x2, part
  splat_digits low_mask, 7
  loopi     CLASSES_BYTES / WORD_BYTES
    bn.lid    x0, 0(x10)
    bn.and    part, value, low_mask
    bn.sub    value, value, part
    bn.rshi   value, wzero, value >> 3
    bn.sid    x0, 0(x10++)
    bn.sid    x2, 0(x11++)
  endloop
.endm

/* The poly at `high` = 8 times itself + that in _mldsa_chunks, without their biases and modulo Q. */
.macro join_t0_products high
  .alias part, w1
  .alias modulus, w3
  .alias unbias, w4

  li        x11, _mldsa_chunks
  li        x2, part
  splat     unbias, Q - 9 * WIDE_BIAS
  splat     modulus, Q
  splat     flags, FLAG
  loopi     POLY_WORDS
    bn.lid    x0, 0(\high)
    bn.lid    x2, 0(x11++)
    bn.rshi   value, value, wzero >> (256 - 3)
    bn.add    value, value, part
    bn.add    value, value, unbias
    reduce_once value, modulus
    bn.sid    x0, 0(\high++)
  endloop
.endm

/**
 * c * t0 (FIPS 204, Algorithm 7, line 25), from one polynomial of the secret key.
 *
 * Its digits would need 19 bits, so it takes two products: t0 = 8 (high - HALF) + low.
 *
 * @param[in]  x10 encoded: bytes[T0_BYTES], secret
 * @param[in]  x11 c: bytes[WIDE_FACTOR_BYTES], public
 * @param[out] x12 out: poly[1] in [0, Q), secret
 * @param[out] x13 spare: classes[1], secret
 * @uses _mldsa_chunks
 * @category packing
 * clobbered registers: x2 to x4, x10 to x12, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_multiply_t0
  .alias c, x3
  .alias out, x4
  .alias spare, x13

  addi      c, x11, 0
  addi      out, x12, 0
  addi      x11, out, 0
  decode    T0_BITS, 1 << D           /* t0 + 2^(D - 1) */
  addi      x10, out, 0
  li        x11, _mldsa_chunks
  jal       x1, _mldsa_to_classes
  split_t0  out

  /* c * (high - HALF) replaces high, and c * low goes to `spare`. */
  splat_digits centre, HALF
  li        x10, _mldsa_chunks
  addi      x11, c, 0
  addi      x12, x10, 0
  jal       x1, mldsa_wide_product
  bn.mov    centre, wzero
  addi      x10, out, 0
  addi      x11, c, 0
  addi      x12, spare, 0
  jal       x1, mldsa_wide_product

  li        x10, _mldsa_chunks
  addi      x11, out, 0
  jal       x1, _mldsa_from_classes
  addi      x10, spare, 0
  li        x11, _mldsa_chunks
  jal       x1, _mldsa_from_classes
  join_t0_products out
  ret
.endroutine

/**
 * Prepare c for mldsa_subtract_ct1.
 *
 * That multiplies c by HALF - t1. The rest of -c * t1 is the same for all rows: c times the
 * polynomial whose coefficients are all -HALF.
 *
 * @param[in]  x10 c: nibbles[1], public
 * @param[out] x11 out: bytes[WIDE_WORK_BYTES], public
 * @param[out] mldsa_ct1_rest: poly[1] in [0, 1 << 16), public
 * @uses _mldsa_chunks
 * @category arithmetic
 * clobbered registers: x2 to x4, x10 to x12, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_t1_factor
  .alias out, x4

  addi      out, x11, 0
  jal       x1, mldsa_t0_factor
  li        x10, _mldsa_chunks
  li        x2, wzero
  loopi     CLASSES_BYTES / WORD_BYTES
    bn.sid    x2, 0(x10++)
  endloop
  splat_digits centre, HALF
  li        x10, _mldsa_chunks
  addi      x11, out, 0
  addi      x12, x10, 0
  jal       x1, mldsa_wide_product
  li        x10, _mldsa_chunks
  li        x11, mldsa_ct1_rest
  jal       x0, _mldsa_from_classes
.endroutine

/**
 * _mldsa_chunks = c * (HALF - t1) + WIDE_BIAS, from one polynomial of the public key.
 *
 * @param[in]  x11 encoded: bytes[T1_BYTES], public
 * @param[in]  x12 c: bytes[WIDE_FACTOR_BYTES], public
 * @param[out] x13 spare: bytes[WIDE_WORK_BYTES], public
 * @uses _mldsa_chunks
 * @category packing
 * clobbered registers: x2, x10 to x12, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine _mldsa_multiply_t1
  .alias c, x12
  .alias spare, x13

  addi      x10, x11, 0
  li        x11, _mldsa_chunks
  decode    T1_BITS, 1023
  li        x10, _mldsa_chunks
  addi      x11, spare, 0
  jal       x1, _mldsa_to_classes
  splat_digits centre, HALF - 1
  addi      x10, spare, 0
  addi      x11, c, 0
  addi      x12, spare, 0
  jal       x1, mldsa_wide_product
  li        x11, _mldsa_chunks
  jal       x0, _mldsa_from_classes
.endroutine

/**
 * Take c * t1 * 2^d from a row, after _mldsa_multiply_t1.
 *
 * The two products add up to 2^16 - c * t1. Let x be 64 less: as 64 * 1023 * 2^d = -64 modulo Q,
 * the row needs x * 2^d + 64. For x = 2^10 high + low, x * 2^d = (low + high) * 2^d - high
 * modulo Q, which is below 9 Q / 8.
 *
 * @param[in,out] x3 row: poly[1] in [0, Q), public
 * @param[in]     mldsa_ct1_rest: poly[1] in [0, 1 << 16), public
 * @uses _mldsa_chunks
 * @category packing
 * clobbered registers: x2, x3, x10, x11, w0 to w4, w26
 * clobbered flag groups: FG0
 */
.routine _mldsa_subtract_products
  .alias row, x3
  .alias product, x10
  .alias rest, x11
  .alias part, w1
  .alias low_10_bits, w2
  .alias modulus, w3
  .alias sixty_four, w4

  li        product, _mldsa_chunks
  li        rest, mldsa_ct1_rest
  li        x2, part
  make_mask low_10_bits, T1_BITS
  splat     sixty_four, 64
  splat     modulus, Q
  splat     flags, FLAG
  loopi     POLY_WORDS
    bn.lid    x0, 0(product++)
    bn.lid    x2, 0(rest++)
    bn.add    value, value, part
    bn.sub    value, value, sixty_four
    shift_and_mask part, value, T1_BITS, low_10_bits
    bn.and    value, value, low_10_bits
    bn.add    value, value, part
    bn.rshi   value, value, wzero >> (256 - D)
    bn.sub    value, value, part
    bn.lid    x2, 0(row)
    bn.add    value, value, part
    bn.add    value, value, sixty_four
    reduce_once value, modulus
    reduce_once value, modulus
    bn.sid    x0, 0(row++)
  endloop
  ret
.endroutine

/**
 * NTT^-1(w) - c * t1 * 2^d (FIPS 204, Algorithm 8, line 9), in place, for one row.
 *
 * @param[in,out] x10 row: accum[1] -> poly[1] in [0, Q), public
 * @param[in]     x11 encoded: bytes[T1_BYTES], public
 * @param[in]     x12 c: bytes[WIDE_FACTOR_BYTES], public
 * @param[out]    x13 spare: bytes[WIDE_WORK_BYTES], public
 * @param[in]     mldsa_ct1_rest: poly[1] in [0, 1 << 16), public
 * @uses _mldsa_chunks
 * @category packing
 * clobbered registers: x2 to x7, x10 to x12, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_subtract_ct1
  jal       x1, mldsa_intt
  addi      x3, x10, 0
  jal       x1, _mldsa_multiply_t1
  jal       x0, _mldsa_subtract_products
.endroutine

/* Verification has no room left in the scratchpad. */
.section .bss
.buffer mldsa_ct1_rest, POLY_BYTES
