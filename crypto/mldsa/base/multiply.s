/* Multiplying two polynomials in the NTT domain (FIPS 204, Algorithm 45). */

.include "multiply.inc"

.alias a, x10
.alias b, x11
.alias b_index, x3

.alias a_word, w0
.alias b_word, w1
.alias even_products, w2
.alias odd_products, w3

.table _inverses
  .dword    -modinv(Q, 1 << 64) % (1 << 64)
  .dword    -256 * modinv(Q, 1 << 64) % (1 << 64)
  .zero 16
.endtable

/* a_word = the fractions of a_word * b_word / 2^64, with less than 1.01 units of noise. */
.macro multiply_words
  .for parity, 0, 2
    bn.and    even, even_lanes, a_word >> (32 * parity)
    bn.and    odd, even_lanes, b_word >> (32 * parity)
    .for quarter, 0, 4
      multiply_quarter w(even_products + parity), quarter, even.quarter, odd.quarter
    .endr
  .endr
  .for lane, 7, -1, -1
    shift_in_fraction a_word, w(even_products + lane % 2).(lane / 2), MINUS_INVERSE, 32, even
  .endr
.endm

/**
 * a = a * b, value by value.
 *
 * @param[in,out] x10 a: ntt[1] in [0, Q) -> accum[1], secret
 * @param[in]     x11 b: ntt[1] in [0, Q), secret
 * @category arithmetic
 * clobbered registers: x2, x3, x10, x11, w0 to w3, w19, w21, ACC
 * clobbered flag groups: FG0
 */
.routine multiply
  load_inverses
  li        b_index, b_word
  loopi     POLY_WORDS
    bn.lid    x0, 0(a)
    bn.lid    b_index, 0(b++)
    multiply_words
    bn.sid    x0, 0(a++)
  endloop
  ret
.endroutine

/**
 * sum += a * b, value by value.
 *
 * @param[in]     x10 a: ntt[1] in [0, Q), secret
 * @param[in]     x11 b: ntt[1] in [0, Q), secret
 * @param[in,out] x12 sum: accum[1], secret
 * @category arithmetic
 * clobbered registers: x2, x3, x10 to x12, w0 to w3, w19, w21, ACC
 * clobbered flag groups: FG0
 */
.routine multiply_add
  .alias sum, x12

  load_inverses
  li        b_index, b_word
  loopi     POLY_WORDS
    bn.lid    x0, 0(a++)
    bn.lid    b_index, 0(b++)
    multiply_words
    bn.lid    b_index, 0(sum)
    bn.add    a_word, a_word, b_word
    bn.sid    x0, 0(sum++)
  endloop
  ret
.endroutine
