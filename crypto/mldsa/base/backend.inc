/* SPDX-License-Identifier: Apache-2.0 */
/* The scalar back end: its types, their bounds, and the memory that it takes.
 *
 * A polynomial is 32 words of eight 32-bit lanes. fraction.inc explains fractions.
 *
 *   poly    Coefficient 8 w + l is in lane l of word w.
 *   ntt     Of each 16 values, the even ones and then the odd ones, times NTT_SCALE.
 *   accum   In the order of ntt: the fractions of the values divided by N.
 */

.include "params.inc"

/* Decoders leave Q + coefficient, which is positive. */
.equ POLY_CENTRE, Q
.equ POLY_LOW, 0
.equ POLY_BOUND, POLY_CENTRE + GAMMA1 + 1
.equ NTT_BOUND, Q

/* The orders above, as kernels.inc explains them. */
.equ POLY_ORDER, 0x76543210
.equ NTT_ORDER, 0x76540321
.equ ACCUM_ORDER, NTT_ORDER

/* With this offset, the low bits stay positive when c * s2 is taken from them. */
.equ SPLIT_BITS, 24
.equ SPLIT_OFFSET, GAMMA2 + 256
.assert BETA <= 256, "c * s2 could borrow from w1"

/* A product with the matrix brings in a factor 2^-56. The first layer of the NTT scales for free,
 * so it cancels that and divides by N. */
.equ NTT_SCALE, (1 << 48) % Q
.equ POLY_SCALE, 1
.equ ACCUM_SCALE, modinv(N, Q)

/* The noise that mldsa_intt accepts in an accum: seven products, each with less than 1.5 units. */
.equ ACCUM_NOISE, 11

/* For cache.inc: this back end's own tables and buffers in the signing image. */
.equ BACKEND_DATA_BYTES, 82 * WORD_BYTES
.equ BACKEND_SCRATCH_BYTES, POLY_BYTES
