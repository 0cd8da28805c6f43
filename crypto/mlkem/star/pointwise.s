/* SPDX-License-Identifier: Apache-2.0 */
/* Inner products of vectors in the NTT domain (FIPS 203, Algorithms 11 and 12).
 *
 * Words 2 k and 2 k + 1 hold 16 pairs of coefficients, so whole words multiply as in
 *
 *   (a0 + a1 X) (b0 + b1 X) = a0 b0 + (a0 b1 + a1 b0) X + a1 b1 X^2.
 *
 * X^2 is replaced by its constant once, after the sum over the polynomials.
 */

.include "whole.inc"

/* X^2 for each pair. */
.table _mlkem_pair_moduli
  .for k, 0, BLOCKS / 2
    .for lane, 0, 16
      .half modpow(ZETA, 2 * bitrev(8 * lane + k, 7) + 1, Q)
    .endr
  .endr
.endtable

.alias left, x10
.alias vector, x11
.alias out, x12
.alias place, x13

/* `out` = the inner product of `terms` polynomials at `left` and at `vector`. */
.macro inner_product terms
  .alias sums, w4         /* the terms in 1, X and X^2 */
  .alias t, w7

  li        place, _mlkem_pair_moduli
  loopi     BLOCKS / 2
    .for j, 0, \terms
      load_words w0, 2, j * NTT_BYTES, left
      .for odd, 0, 2
        bn.lid    x2++, j * NTT_BYTES + odd * WORD_BYTES(vector)
      .endr
      .for a, 0, 2
        .for b, 0, 2
          .if j == 0 && a <= b
            bn.mulvm.16h w(sums + a + b), w(a), w(2 + b)
          .else
            bn.mulvm.16h t, w(a), w(2 + b)
            bn.addvm.16h w(sums + a + b), w(sums + a + b), t
          .endif
        .endr
      .endr
    .endr
    bn.lid    x0, 0(place++)
    bn.mulvm.16h t, w(sums + 2), w0
    bn.addvm.16h sums, sums, t
    bn.sid    x2++, 0(out)            /* x2 holds the number of `sums` */
    bn.sid    x2, WORD_BYTES(out)
    .irp pointer, left, vector, out
      addi      \pointer, \pointer, 2 * WORD_BYTES
    .endr
  endloop
.endm

/**
 * The inner product of two vectors.
 *
 * @param[in]  x10 left: ntt[K] in [0, 1 << 12), secret
 * @param[in]  x11 vector: ntt[K] in [LANE_LOW, NTT_BOUND), secret
 * @param[out] x12 out: product[1] in [LANE_LOW, PRODUCT_BOUND), secret
 * @category arithmetic
 * clobbered registers: x2, x10 to x13, w0 to w7
 * clobbered flag groups: none
 */
.routine _mlkem_inner_product
  inner_product K
  ret
.endroutine

/**
 * Multiply K entries of the matrix by a vector. They first shrink to polynomials in their own place.
 *
 * @param[in,out] x10 entries: entry[K] in [0, 1 << 24) -> bytes[K * ENTRY_BYTES], public
 * @param[in]     x11 vector: ntt[K] in [LANE_LOW, NTT_BOUND), secret
 * @param[out]    x12 out: product[1] in [LANE_LOW, PRODUCT_BOUND), secret
 * @category packing
 * clobbered registers: x2, x3, x5, x10 to x13, w0 to w20
 * clobbered flag groups: FG0
 */
.routine _mlkem_multiply_entries
  addi      place, left, 0
  addi      x5, left, 0
  loopi     K
    jal       x1, _mlkem_import
    addi      x5, x5, POLY_BYTES
    addi      place, place, ENTRY_BYTES
  endloop
  jal       x0, _mlkem_inner_product
.endroutine

/**
 * Multiply ByteDecode12(key) by a vector (FIPS 203, Algorithm 6, and s or t in Algorithms 14, 15).
 *
 * Coefficients of Q or more need no reduction, because bn.mulvm takes any lanes.
 *
 * @param[in]  x10 key: bytes[VECTOR_BYTES], secret
 * @param[in]  x11 vector: ntt[K] in [LANE_LOW, NTT_BOUND), secret
 * @param[out] x12 out: product[1] in [LANE_LOW, PRODUCT_BOUND), secret
 * @uses _mlkem_matrix_entries
 * @category arithmetic
 * clobbered registers: x2, x10 to x13, w0 to w28
 * clobbered flag groups: FG0
 */
.routine mlkem_key_product
  .alias key, x10

  li        place, _mlkem_matrix_entries
  loopi     K
    unpack    12, key
    store_polynomial place
    addi      key, key, ENCODED_BYTES
    addi      place, place, POLY_BYTES
  endloop
  li        left, _mlkem_matrix_entries
  jal       x0, _mlkem_inner_product
.endroutine

/**
 * MultiplyNTTs on canonical polynomials. `out` may be a or b.
 *
 * @param[out] x10 out: u32[N] in [0, Q), secret
 * @param[in]  x11 a: u32[N] in [0, Q), secret
 * @param[in]  x12 b: u32[N] in [0, Q), secret
 * @uses _mlkem_one_entry
 * @category arithmetic
 * clobbered registers: x2 to x5, x10 to x13, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_pointwise
  addi      x4, x10, 0
  .for factor, 0, 2
    addi      place, x(11 + factor), 0
    li        x5, _mlkem_one_entry + factor * POLY_BYTES
    jal       x1, _mlkem_import
  .endr
  li        left, _mlkem_one_entry
  addi      vector, left, POLY_BYTES
  addi      out, x4, 0
  inner_product 1
  addi      x10, x4, 0
  jal       x0, _mlkem_export
.endroutine
