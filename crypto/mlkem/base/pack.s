/* SPDX-License-Identifier: Apache-2.0 */
/* ByteEncode with 12 bits (FIPS 203, Algorithm 5). */

.include "hash.inc"
.include "fraction.inc"
.include "fields.inc"

.alias f, x10
.alias out, x11
.alias value, w3

/**
 * Encode a polynomial (FIPS 203, Algorithm 5).
 *
 * @param[in]  x10 f: ntt[1] in [0, Q), secret
 * @param[out] x11 out: bytes[ENCODED_BYTES], secret
 * @uses _mlkem_chunks
 * @category packing
 * clobbered registers: x2 to x4, x10, w0 to w3, w23 to w25
 * clobbered flag groups: FG0
 */
.routine mlkem_encode
  load_field_masks _mlkem_field_masks_12
  encode_words out, f, 12, value
  ret
.endroutine

/**
 * mlkem_encode, and then hash_pump.
 *
 * @param[in]  x10 f: ntt[1] in [0, Q), secret
 * @param[out] x11 out: bytes[ENCODED_BYTES], secret
 * @param[in]  x26 pump_next: bytes[WORD_BYTES * pump_words], secret
 * @param[in]  x27 pump_words: u32 in [0, 512], public
 * @category packing
 * clobbered registers: x2 to x4, x10, x26, x27, w0 to w3, w23 to w25
 * clobbered flag groups: FG0
 */
.routine mlkem_pumping_encode
  jal       x1, mlkem_encode
  hash_pump
  ret
.endroutine

/**
 * Encode the sum of a product and a polynomial (FIPS 203, Algorithm 13, lines 18 and 19).
 *
 * @param[in]  x10 f: product[1], secret
 * @param[out] x11 out: bytes[ENCODED_BYTES], secret
 * @param[in]  x12 g: ntt[1] in [0, Q), secret
 * @uses _mlkem_row
 * @category packing
 * clobbered registers: x2 to x4, x10, x12, w0 to w3, w23 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_encode_sum
  .alias g, x12
  .alias total, x3

  load_fraction_constants
  li        x2, value
  li        total, _mlkem_row
  loopi     POLY_WORDS
    bn.lid    x2, 0(g++)
    to_fractions value, value
    bn.lid    x0, 0(f++)
    bn.add    value, value, w0
    round_to_integers value, value
    bn.sid    x2, 0(total++)
  endloop
  addi      f, total, -POLY_BYTES
  jal       x0, mlkem_encode
.endroutine
