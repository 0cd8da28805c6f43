/* SPDX-License-Identifier: Apache-2.0 */
/* The last steps of encryption (FIPS 203, Algorithm 14, lines 19 to 23), one after the other. */

.include "compress.inc"

.alias f, x10
.alias out, x11
.alias message, x12

/**
 * ByteEncode(Compress(u + SamplePolyCBD(bytes))), with DU bits.
 *
 * @param[in,out] x10 u: sum[1], secret
 * @param[out]    x11 out: bytes[U_BYTES], secret
 * @param[in]     x13 bytes: bytes[ETA2_BYTES], secret
 * @category rounding
 * clobbered registers: x2 to x4, x10, w0 to w4, w19 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_finish_u
  jal       x1, mlkem_add_noise
  compress  f, out, DU, _mlkem_rounding_u
  ret
.endroutine

/**
 * ByteEncode(Compress(v + SamplePolyCBD(bytes) + Decompress1(message))), with DV bits.
 *
 * @param[in,out] x10 v: sum[1], secret
 * @param[out]    x11 out: bytes[V_BYTES], secret
 * @param[in]     x12 message: bytes[M_BYTES], secret
 * @param[in]     x13 bytes: bytes[ETA2_BYTES], secret
 * @uses _mlkem_row
 * @category rounding
 * clobbered registers: x2 to x4, x10, w0 to w4, w19 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_finish_v
  jal       x1, mlkem_add_noise
  combine_decompressed bn.add, f, message, 1, _mlkem_rounding_message
  compress  f, out, DV, _mlkem_rounding_v
  ret
.endroutine
