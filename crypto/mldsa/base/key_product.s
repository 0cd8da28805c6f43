/* c * t0 and c * t1, through the NTT. A `factor` is NTT(c). */

.include "backend.inc"

/**
 * Prepare c for multiply_t0.
 *
 * @param[in]  x10 c: nibbles[1], public
 * @param[out] x11 out: ntt[1] in [0, Q), public
 * @category arithmetic
 * clobbered registers: x2 to x7, x10 to x12, x15, w0 to w15, w20 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine t0_factor
  .alias out, x15

  addi      out, x11, 0
  jal       x1, poly_from_nibbles
  addi      x10, out, 0
  jal       x0, ntt
.endroutine

/**
 * Prepare c for subtract_ct1, which takes it in the same form.
 *
 * @param[in]  x10 c: nibbles[1], public
 * @param[out] x11 out: ntt[1] in [0, Q), public
 * @category arithmetic
 * clobbered registers: x2 to x7, x10 to x12, x15, w0 to w15, w20 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine t1_factor
  jal       x0, t0_factor
.endroutine

/**
 * c * t0 (FIPS 204, Algorithm 7, line 25), from one polynomial of the secret key.
 *
 * @param[in]  x10 encoded: bytes[T0_BYTES], secret
 * @param[in]  x11 factor: ntt[1] in [0, Q), public
 * @param[out] x12 result: poly[1] in [0, Q), secret
 * @category arithmetic
 * clobbered registers: x2 to x7, x10 to x12, x15, x16, w0 to w15, w19 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine multiply_t0
  .alias c, x15
  .alias out, x16

  addi      c, x11, 0
  addi      out, x12, 0
  addi      x11, out, 0
  jal       x1, t0_decode
  addi      x10, out, 0
  jal       x1, ntt
  addi      x10, out, 0
  addi      x11, c, 0
  jal       x1, multiply
  addi      x10, out, 0
  jal       x0, intt
.endroutine

/**
 * NTT^-1(w - NTT(c) * NTT(t1 * 2^d)) (FIPS 204, Algorithm 8, line 9), in place, for one row.
 *
 * @param[in,out] x10 w_row: accum[1] -> poly[1] in [0, Q), public
 * @param[in]     x11 encoded: bytes[T1_BYTES], public
 * @param[in]     x12 factor: ntt[1] in [0, Q), public
 * @param[out]    x13 spare: bytes[POLY_BYTES], public
 * @category arithmetic
 * clobbered registers: x2 to x7, x10 to x12, x15, x16, w0 to w15, w19 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine subtract_ct1
  .alias spare, x13
  .alias c, x15
  .alias row, x16

  addi      row, x10, 0
  addi      c, x12, 0
  addi      x10, x11, 0
  addi      x11, spare, 0
  jal       x1, t1_decode
  addi      x10, spare, 0
  jal       x1, ntt
  addi      x10, spare, 0
  addi      x11, c, 0
  addi      x12, row, 0
  jal       x1, multiply_add
  addi      x10, row, 0
  jal       x0, intt
.endroutine
