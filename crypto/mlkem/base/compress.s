/* SPDX-License-Identifier: Apache-2.0 */
/* Decompression with its decoding (FIPS 203, Section 4.2.1), and the message's compression. */

.include "compress.inc"

/**
 * Decompress one polynomial of u (FIPS 203, Algorithm 15, line 3).
 *
 * @param[in]  x10 encoded: bytes[U_BYTES], public
 * @param[out] x11 u: poly[1] in [0, Q), public
 * @uses _mlkem_chunks
 * @category rounding
 * clobbered registers: x2, x4, x11, w0 to w3, w19 to w25, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_decompress_u
  .alias encoded, x10
  .alias u, x11

  load_rounding_constants _mlkem_rounding_u
  decode_words u, encoded, DU, value, decompress_lanes
  ret
.endroutine

/**
 * Recover the message from v and the inverse NTT of s . u (FIPS 203, Algorithm 15, lines 4 to 7).
 *
 * @param[in]  x10 product: sum[1], secret
 * @param[out] x11 message: bytes[M_BYTES], secret
 * @param[in]  x12 v: bytes[V_BYTES], public
 * @uses _mlkem_chunks, _mlkem_row
 * @category rounding
 * clobbered registers: x2 to x4, x10, w0 to w4, w19 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_recover_message
  load_fraction_constants
  combine_decompressed bn.sub, x10, x12, DV, _mlkem_rounding_v
  compress  x10, x11, 1, _mlkem_rounding_message
  ret
.endroutine

.table _mlkem_rounding_u
  rounding_constants DU
  field_masks DU
.endtable

.table _mlkem_rounding_v
  rounding_constants DV
  field_masks DV
.endtable

.table _mlkem_rounding_message
  rounding_constants 1
  field_masks 1
.endtable
