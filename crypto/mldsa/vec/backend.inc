/* SPDX-License-Identifier: Apache-2.0 */
/* The vector back end: the scales and bounds of its types, and the memory that it takes. */

.include "order.inc"

/* It has the optional kernels of kernels.inc. */
.equ FUSED_KERNELS, 1

/* An accum is a sum of Montgomery products, so it has a factor 2^-32, which mldsa_intt removes. */
.equ MONTGOMERY, (1 << 32) % Q
.equ POLY_SCALE, 1
.equ NTT_SCALE, 1
.equ ACCUM_SCALE, modinv(MONTGOMERY, Q)

/* For mldsa_init: q, and -1/q above it. */
.equ MOD_VALUE, Q + (modinv(-Q, 1 << 32) << 32)

/* A Montgomery product of a and b is below Q + a b / 2^32. The NTT adds up to nine of them,
 * or subtracts eight, and never reduces. So that no lane falls below 0, the decoders give it
 * POLY_CENTRE + coefficient, for a coefficient in [-GAMMA1, GAMMA1].
 * There is room above for residues of up to 4 Q. */
.equ POLY_CENTRE, 9 * Q
.equ POLY_LOW, POLY_CENTRE - GAMMA1
.equ POLY_BOUND, POLY_CENTRE + 4 * Q
.equ NTT_BOUND, POLY_BOUND + 9 * (Q + Q / 23)

/* The NTT of s1 begins with plain products, which spread further. See small_ntt.s. */
.equ SMALL_CENTRE, 12 * Q
.equ SMALL_NTT_BOUND, 2 * SMALL_CENTRE
.equ COLUMN_BOUND, max(NTT_BOUND, SMALL_NTT_BOUND)

/* bn.addvm takes Q off each sum, so an accumulator keeps only what its products have above Q. */
.equ COLUMN_EXCESS, (COLUMN_BOUND * Q >> 32) + 1
.equ ACCUM_LOW, 0
.equ ACCUM_BOUND, Q + L * COLUMN_EXCESS
.assert ACCUM_BOUND <= 2 * Q, "the offsets of mldsa_intt allow for no more"

/* For cache.inc: this back end's own tables and buffers in the signing image. */
.equ BACKEND_DATA_BYTES, (PARAMETER_SET == 87 ? 104 : 106) * WORD_BYTES
.equ BACKEND_SCRATCH_BYTES, 0
