/* SPDX-License-Identifier: Apache-2.0 */
/* What follows from the constants of backend.inc, under the names that kernels.inc asks for. */

.equ BLOCKS, 16
.equ BLOCK_BYTES, 16 * LANE_BITS / 8

.irp kind, POLY, NTT, PRODUCT, SUM
  .equ \kind\()_BYTES, BLOCKS * BLOCK_BYTES
  .equ \kind\()_LANE_BITS, LANE_BITS
.endr

.equ PRODUCT_ORDER, NTT_ORDER
.equ SUM_ORDER, POLY_ORDER
.equ POLY_SCALE, 1
.equ NTT_SCALE, 1
.equ SUM_SCALE, 1 << SUM_SHIFT
.equ POLY_BOUND, Q
.ifndef LANE_LOW
  .equ LANE_LOW, 0
.endif

/* An `entry` of the matrix A has a 32-bit slot for each coefficient, in standard order. The
 * coefficient is in bits 0 to 11 of its slot, or in bits 12 to 23 of the slot before. The other of
 * those two places is zero. */
.equ ENTRY_BYTES, 4 * N
.equ ENTRY_LANE_BITS, 32
