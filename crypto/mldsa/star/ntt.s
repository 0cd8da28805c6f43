/* SPDX-License-Identifier: Apache-2.0 */
/* The NTT. butterflies.inc explains its two passes. */

.include "butterflies.inc"

/**
 * NTT (FIPS 204, Algorithm 41), in place. No sum is reduced.
 *
 * @param[in,out] x10 a: poly[1] in [POLY_LOW, POLY_BOUND) -> ntt[1] in [0, NTT_BOUND), secret
 * @uses _mldsa_between_passes
 * @category arithmetic
 * clobbered registers: x2 to x4, x10, w0 to w17
 * clobbered flag groups: none
 */
.routine mldsa_ntt
  load_words roots, 1, mldsa_ntt_twiddles
  li        between, _mldsa_between_passes
  loopi     GROUP_WORDS / 2
    load_words w0, 8, 0, a
    .irp first, w0, w4
      butterfly \first, \first + 2, roots, 1
      butterfly \first + 1, \first + 3, roots, 1
      butterfly \first, \first + 1, roots, 2
      butterfly \first + 2, \first + 3, roots, 3
    .endr
    store_words w0, 8, 0, between
    addi      a, a, 2 * GROUP_STRIDE
    addi      between, between, 2 * GROUP_STRIDE
  endloop

  li        twiddle_row, mldsa_ntt_twiddles + WORD_BYTES
  loopi     GROUPS
    load_words w0, GROUP_WORDS, -POLY_BYTES, between, GROUP_STRIDE
    transpose w8, w0
    bn.lid    x0, 0(twiddle_row++)
    .irp count, 1, 2, 4
      layer     butterfly, w8, \count, w0, 1
    .endr
    transpose w0, w8
    bn.lid    x2, 0(twiddle_row++)    /* x2 holds the number of w8 */
    derive_twiddles w8
    .irp count, 1, 2, 4
      layer     butterfly, w0, \count, w8, 0
    .endr
    transpose w8, w0
    .for word, 0, GROUP_WORDS
      bn.sid    x2++, word * WORD_BYTES - POLY_BYTES(a)
    .endr
    addi      a, a, GROUP_WORDS * WORD_BYTES
    addi      between, between, WORD_BYTES
  endloop
  ret
.endroutine

.table mldsa_ntt_twiddles
  .for node, 0, 8
    zeta      node, 1
  .endr
  .for group, 0, GROUPS
    lane_twiddles group, 1
    word_twiddles group, 1
  .endr
.endtable

.section .scratchpad
.buffer _mldsa_between_passes, POLY_BYTES
