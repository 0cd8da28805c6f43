/* SPDX-License-Identifier: Apache-2.0 */
/* The inverse NTT. butterflies.inc explains its two passes. */

.include "butterflies.inc"

/* Lane SCALED + n of `roots` is lane n divided by N. */
.equ SCALED, 4

/* (u, v) = (u + v, (u - v) z) */
.macro inverse_butterfly u, v, twiddle, lane
  bn.subv.8s term, w(\u), w(\v)
  bn.addv.8s w(\u), w(\u), w(\v)
  times     w(\v), term, \twiddle, \lane
.endm

.assert N * (ACCUM_BOUND - 1) < 1 << 31, "the sum of all lanes must fit one"

/**
 * NTT^-1 (FIPS 204, Algorithm 42), in place. No sum is reduced before the end.
 *
 * The division by N goes with the first product that a word meets in the top pass. Only one word in
 * four meets none.
 *
 * @param[in,out] x10 a: accum[1] in [ACCUM_LOW, ACCUM_BOUND) -> poly[1] in [0, Q), secret
 * @uses _mldsa_between_passes
 * @category arithmetic
 * clobbered registers: x2 to x5, x10, w0 to w18
 * clobbered flag groups: none
 */
.routine mldsa_intt
  .alias half, w18

  load_words roots, 1, mldsa_intt_twiddles
  li        between, _mldsa_between_passes
  li        twiddle_row, mldsa_intt_twiddles + WORD_BYTES
  loopi     GROUPS
    load_words w0, GROUP_WORDS, 0, a
    addi      a, a, GROUP_WORDS * WORD_BYTES
    transpose w8, w0
    bn.lid    x0, 0(twiddle_row++)
    derive_twiddles w0
    .irp count, 4, 2, 1
      layer     inverse_butterfly, w8, \count, w0, 0
    .endr
    transpose w0, w8
    bn.lid    x2, 0(twiddle_row++)    /* x2 holds the number of w8 */
    .irp count, 4, 2, 1
      layer     inverse_butterfly, w0, \count, w8, 1
    .endr
    transpose w8, w0
    .for word, 0, GROUP_WORDS - 1
      bn.sid    x2++, word * GROUP_STRIDE(between)
    .endr
    bn.sid    x2, (GROUP_WORDS - 1) * GROUP_STRIDE(between++)
  endloop

  load_half_q half
  li        x2, w1
  li        x3, w2
  li        x5, w3
  loopi     GROUP_WORDS
    .irp index, x0, x2, x3, x5
      bn.lid    \index, -GROUP_STRIDE(between++)
    .endr
    inverse_butterfly w0, w1, roots, SCALED + 2
    inverse_butterfly w2, w3, roots, SCALED + 3
    inverse_butterfly w0, w2, roots, SCALED + 1
    inverse_butterfly w1, w3, roots, 1
    times     w0, w0, roots, SCALED
    .for word, 0, 4
      make_positive w(word), half
    .endr
    .irp index, x0, x2, x3, x5
      bn.sid    \index, -POLY_BYTES(a++)
    .endr
  endloop
  ret
.endroutine

.table mldsa_intt_twiddles
  .irp factor, 1, modinv(N, Q)
    .for node, 0, SCALED
      zeta      node, -1, \factor
    .endr
  .endr
  .for group, 0, GROUPS
    word_twiddles group, -1
    lane_twiddles group, -1
  .endr
.endtable
