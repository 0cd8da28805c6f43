/* SPDX-License-Identifier: Apache-2.0 */
/* Polynomials from their encodings, ready for the NTT. */

.include "decode.inc"

.alias out, x11

/**
 * A small polynomial as a poly.
 *
 * @param[in]  x10 encoded: nibbles[1], secret
 * @param[out] x11 out: poly[1] in [0, POLY_BOUND), secret
 * @category packing
 * clobbered registers: x2, x10, x11, w0 to w2, w21, w23 to w25
 * clobbered flag groups: FG0
 */
.routine mldsa_nibbles_decode
  decode    4, Q + ETA
  ret
.endroutine

/**
 * Set the constants of _mldsa_decode_z_period.
 *
 * @category packing
 * clobbered registers: w21, w23 to w25
 * clobbered flag groups: FG0
 */
.routine _mldsa_begin_decoding_z
  begin_decoding Z_BITS, Q + GAMMA1
  ret
.endroutine

/**
 * Decode one period of y or z. Both pointers advance.
 *
 * @param[in]  x10 encoded: bytes[Z_PERIOD_BYTES], secret
 * @param[out] x11 out: bytes[Z_PERIOD_CHUNKS * WORD_BYTES], secret
 * @category packing
 * clobbered registers: x2, x10, x11, w0 to w2
 * clobbered flag groups: FG0
 */
.routine _mldsa_decode_z_period
  decode_period Z_BITS
  ret
.endroutine

/**
 * One polynomial of y or z. Both pointers advance.
 *
 * @param[in]  x10 encoded: bytes[Z_BYTES], secret
 * @param[out] x11 out: poly[1] in [0, POLY_BOUND), secret
 * @category packing
 * clobbered registers: x2, x10, x11, w0 to w2, w21, w23 to w25
 * clobbered flag groups: FG0
 */
.routine mldsa_mask_decode
  jal       x1, _mldsa_begin_decoding_z
  .rept POLY_WORDS / Z_PERIOD_CHUNKS
    jal       x1, _mldsa_decode_z_period
  .endr
  ret
.endroutine

/**
 * One polynomial of z, and whether it is too large (FIPS 204, Algorithm 8, lines 2 and 13).
 *
 * @param[in]  x10 encoded: bytes[Z_BYTES], public
 * @param[out] x11 out: poly[1] in [0, POLY_BOUND), public
 * @param[out] x10 too_large: u32 in [0, 1], public
 * @category packing
 * clobbered registers: x2, x11, w0 to w2, w21 to w28
 * clobbered flag groups: FG0
 */
.routine mldsa_z_decode
  jal       x1, mldsa_mask_decode
  begin_range_check Q, GAMMA1 - BETA
  loopi     POLY_WORDS
    bn.lid    x0, -POLY_BYTES(out++)
    check_range value
  endloop
  range_verdict
  ret
.endroutine
