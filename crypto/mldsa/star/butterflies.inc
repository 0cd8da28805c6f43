/* SPDX-License-Identifier: Apache-2.0 */
/* What the NTT and its inverse share. Call the bits of a coefficient's index b7 to b0.
 *
 *                          registers     lanes       layers
 *   poly, top pass         b7 b6         b5 b4 b3    b7, b6
 *   group pass             b2 b1 b0      b5 b4 b3
 *                          b5 b4 b3      b2 b1 b0    b5, b4, b3
 *                          b2 b1 b0      b5 b4 b3    b2, b1, b0
 *   ntt                    b5 b4 b3      b2 b1 b0
 *
 * The steps within the group pass are transpositions. It reads other words than it writes, so the
 * polynomial lies in _mldsa_between_passes in between. The inverse goes through the table upwards.
 *
 * Butterflies form a tree: node n has the factor zetas[n] (FIPS 204, Appendix B) and the children 2 n
 * and 2 n + 1. Three layers are the seven nodes from some n down, numbered 1 to 7 as if n were 1.
 */

.include "butterfly.inc"

.alias between, x4
.alias roots, w16         /* lane n: zetas[n], or its inverse */
.alias term, w17

/* Run `butterfly` on the layer of eight registers from `first` on that has `count` nodes. The factor
 * of node i is lane i of `twiddles`, or without `by_lane` the register twiddles + (i ^ 4). */
.macro layer butterfly, first, count, twiddles, by_lane
  .set DISTANCE, 4 / \count
  .for low, 0, 8
    .if (low & DISTANCE) == 0
      .set NODE, \count + low / (2 * DISTANCE)
      .set TWIDDLE, \twiddles + (\by_lane ? 0 : NODE ^ 4)
      \butterfly \first + low, \first + low + DISTANCE, TWIDDLE, \by_lane ? NODE : -1
    .endif
  .endr
.endm

/* From the factors of node 4 in `first`, those of the other six. A product is quicker than a load:
 * zetas[n] is the square of zetas[2 n], and zetas[4 n + j] is zetas[4 n] * zetas[j]. */
.macro derive_twiddles first
  .for j, 1, 4
    times     w(\first + j), \first, roots, j
  .endr
  times     w(\first + (2 ^ 4)), \first, \first
  times     w(\first + (3 ^ 4)), w(\first + (2 ^ 4)), roots, 1
  times     w(\first + (1 ^ 4)), w(\first + (2 ^ 4)), \first + (2 ^ 4)
.endm

/* A word for b5, b4 and b3 of a group, with node i in lane i. */
.macro lane_twiddles group, sign
  .word 0
  .irp count, 1, 2, 4
    .for j, 0, \count
      zeta      \count * (4 + \group) + j, \sign
    .endr
  .endr
.endm

/* A word for b2, b1 and b0 of a group, with node 4 of each lane. */
.macro word_twiddles group, sign
  .for lane, 0, 8
    zeta      4 * (32 + 8 * \group + lane), \sign
  .endr
.endm
