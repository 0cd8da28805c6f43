/* SPDX-License-Identifier: Apache-2.0 */
/* ByteEncode12 (FIPS 203, Algorithm 5), for the two halves of a key pair. */

.include "hash.inc"
.include "whole.inc"

.alias f, x10
.alias out, x11

/**
 * ByteEncode12 of w0 to w15.
 *
 * @param[out] x11 out: bytes[ENCODED_BYTES], secret
 * @category packing
 * clobbered registers: x2, x11, w0 to w27
 * clobbered flag groups: FG0
 */
.routine _mlkem_encode_registers
  make_positive
  pack      12, out
  ret
.endroutine

/**
 * ByteEncode12(f), with hash_pump before it and after.
 *
 * @param[in]  x10 f: ntt[1] in [LANE_LOW, NTT_BOUND), secret
 * @param[out] x11 out: bytes[ENCODED_BYTES], secret
 * @param[in]  x26 pump_next: bytes[WORD_BYTES * pump_words], secret
 * @param[in]  x27 pump_words: u32 in [0, 512], public
 * @category packing
 * clobbered registers: x2, x11, x26, x27, w0 to w27
 * clobbered flag groups: FG0
 */
.routine mlkem_pumping_encode
  hash_pump
  load_polynomial f
  jal       x1, _mlkem_encode_registers
  hash_pump
  ret
.endroutine

/**
 * ByteEncode12(f + g).
 *
 * @param[in]  x10 f: product[1] in [LANE_LOW, PRODUCT_BOUND), secret
 * @param[out] x11 out: bytes[ENCODED_BYTES], secret
 * @param[in]  x12 g: ntt[1] in [LANE_LOW, NTT_BOUND), secret
 * @category packing
 * clobbered registers: x2, x11, w0 to w27
 * clobbered flag groups: FG0
 */
.routine mlkem_encode_sum
  load_polynomial f
  add_polynomial x12
  jal       x0, _mlkem_encode_registers
.endroutine
