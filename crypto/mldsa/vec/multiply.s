/* Products of two polynomials in the NTT domain. */

.include "multiply.inc"

.alias a, x10
.alias b, x11

/**
 * MultiplyNTT (FIPS 204, Algorithm 45), in place.
 *
 * @param[in,out] x10 a: ntt[1] in [0, NTT_BOUND) -> accum[1] in [0, ACCUM_BOUND), secret
 * @param[in]     x11 b: ntt[1] in [0, NTT_BOUND), secret
 * @category arithmetic
 * clobbered registers: x2, x3, x10, x11, w0, w1, ACC
 * clobbered flag groups: none
 */
.routine multiply
  li        x2, w0
  li        x3, w1
  loopi     POLY_WORDS
    bn.lid    x2, 0(a)
    bn.lid    x3, 0(b++)
    bn.mulvm.8s w0, w0, w1
    bn.sid    x2, 0(a++)
  endloop
  ret
.endroutine

/**
 * Add a product to a row of a matrix product (FIPS 204, Algorithms 44 and 45).
 *
 * @param[in]     x10 a: ntt[1] in [0, NTT_BOUND), secret
 * @param[in]     x11 b: ntt[1] in [0, NTT_BOUND), secret
 * @param[in,out] x12 row: accum[1] in [0, MATRIX_BOUND) -> accum[1] in [0, ACCUM_BOUND), secret
 * @category arithmetic
 * clobbered registers: x2 to x4, x10 to x12, w0 to w2, ACC
 * clobbered flag groups: none
 */
.routine multiply_add
  .alias row, x12

  li        x2, w0
  li        x3, w1
  li        x4, w2
  loopi     POLY_WORDS
    bn.lid    x2, 0(a++)
    bn.lid    x3, 0(b++)
    bn.lid    x4, 0(row)
    accumulate w2, w0, w1
    bn.sid    x4, 0(row++)
  endloop
  ret
.endroutine
