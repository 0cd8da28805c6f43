/* SPDX-License-Identifier: Apache-2.0 */
/* Between 32-bit lanes in the standard's order and this back end's polynomials, and the transforms on
 * canonical ones.
 *
 * Two words of such lanes make one of 16-bit lanes by interleaving, so lane l has coefficient
 * 8 (l % 2) + l / 2 of the 16. After a transposition that is only a matter of which register goes where.
 */

.include "lanes.inc"
.include "whole.inc"

.alias a, x10

.table _mlkem_wide_half
  lanes     HALF
.endtable

.table _mlkem_twelve_bits
  lanes     0xfff
.endtable

/**
 * The polynomial of an `entry`, which a canonical polynomial is too. It may be in place.
 *
 * @param[in]  x13 entry: entry[1] in [0, 1 << 24), secret
 * @param[out] x5  out: bytes[POLY_BYTES], secret
 * @category packing
 * clobbered registers: x2, x3, w0 to w20
 * clobbered flag groups: FG0
 */
.routine _mlkem_import
  .alias first, w16
  .alias second, w17
  .alias low, w18
  .alias high, w19
  .alias mask, w20

  load_words mask, 1, _mlkem_twelve_bits
  li        x2, first
  li        x3, second
  bn.mov    second, wzero
  .for lane, 0, BLOCKS
    bn.lid    x2, 2 * lane * WORD_BYTES(x13)
    resolve_slots low, first, second
    bn.lid    x3, (2 * lane + 1) * WORD_BYTES(x13)
    resolve_slots high, second, first
    bn.add    low, low, high << 16
    bn.trans.16h w0, low, lane
  .endr
  li        x2, w0
  .for lane, 0, BLOCKS
    bn.sid    x2++, (8 * (lane % 2) + lane / 2) * WORD_BYTES(x5)
  .endr
  ret
.endroutine

/**
 * A canonical polynomial from one of this back end, in place.
 *
 * @param[in,out] x10 a: poly[1] in [LANE_LOW, Q) -> u32[N] in [0, Q), secret
 * @category packing
 * clobbered registers: x2, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine _mlkem_export
  li        x2, w0
  .for lane, 0, BLOCKS
    bn.lid    x2++, (8 * (lane % 2) + lane / 2) * WORD_BYTES(a)
  .endr
  make_positive
  transpose_all w15, w0
  load_words w1, 1, _mlkem_twelve_bits
  .for word, 0, 2 * BLOCKS
    bn.and    w0, w1, w(w15 + word / 2) >> (16 * (word % 2))
    bn.sid    x0, word * WORD_BYTES(a)
  .endr
  ret
.endroutine

.irp transform, ntt, intt
/**
 * NTT or NTT^-1, in place.
 *
 * @param[in,out] x10 a: u32[N] in [0, Q), secret
 * @category arithmetic
 * clobbered registers: x2, x3, x5, x13, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_canonical_\transform
  addi      x13, a, 0
  addi      x5, a, 0
  jal       x1, _mlkem_import
  jal       x1, mlkem_\transform
  jal       x0, _mlkem_export
.endroutine
.endr
