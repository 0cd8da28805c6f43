/* SPDX-License-Identifier: Apache-2.0 */
/* The public encodings of ML-KEM, with a routine for each width d. Only those that a program calls
 * are linked. poly.s says what a polynomial is. */

.include "params.inc"
.include "canonical.inc"
.include "fields.inc"

.alias out, x10
.alias value, w3

.macro reduce_if_needed value, bits
  .if \bits == 12
    reduce_once \value
  .endif
.endm

.for d, 1, 13
.equ LIMIT, min(1 << d, Q)

/**
 * ByteEncode with d bits (FIPS 203, Algorithm 5).
 *
 * @param[out] x10 out: bytes[32 * d], secret
 * @param[in]  x11 a: u32[N] in [0, LIMIT), secret
 * @uses _mlkem_chunks
 * @category packing
 * clobbered registers: x2, x4, x11, w0 to w3, w23 to w25
 * clobbered flag groups: FG0
 */
.routine mlkem_poly_encode_\d
  load_field_masks _mlkem_field_masks_\d
  encode_words out, x11, d, value
  ret
.endroutine

/**
 * ByteDecode with d bits (FIPS 203, Algorithm 6), which for d = 12 reduces modulo Q.
 *
 * @param[out] x10 out: u32[N] in [0, LIMIT), secret
 * @param[in]  x11 bytes: bytes[32 * d], secret
 * @uses _mlkem_chunks
 * @category packing
 * clobbered registers: x2, x4, x10, w0 to w3, w15 to w18, w23 to w25, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_poly_decode_\d
  .if d == 12
    begin_modular
  .endif
  load_field_masks _mlkem_field_masks_\d
  decode_words out, x11, d, value, reduce_if_needed
  ret
.endroutine

.table _mlkem_field_masks_\d
  field_masks d
.endtable
.endr
