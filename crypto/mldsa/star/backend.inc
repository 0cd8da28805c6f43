/* SPDX-License-Identifier: Apache-2.0 */
/* The back end for OTBN*, from Abdulrahman, "Dilithium on OpenTitan" (2023), which no chip has.
 *
 * Its lanes are signed, and its modular instructions give the residue in [-HALF_Q, HALF_Q], with no
 * Montgomery factor. The types have the orders of vec/, so its samplers, encodings and rounding
 * serve here too, on the macros of instructions.inc.
 */

.include "order.inc"

.equ HALF_Q, (Q - 1) / 2
.equ MONTGOMERY, 1
.equ POLY_SCALE, 1
.equ NTT_SCALE, 1
.equ ACCUM_SCALE, 1

/* For mldsa_init: q in every lane. The instructions need only the lowest; load_half_q reads them all. */
.equ MOD_VALUE, Q * ((1 << 256) - 1) / ((1 << 32) - 1)

/* The NTT moves a lane by eight products. From POLY_CENTRE it stays positive, as vec/ expects. */
.equ POLY_CENTRE, 5 * Q
.equ POLY_LOW, POLY_CENTRE - GAMMA1
.equ POLY_BOUND, POLY_CENTRE + Q
.equ NTT_BOUND, POLY_BOUND + 8 * HALF_Q
.equ COLUMN_BOUND, NTT_BOUND

/* Sums of products are reduced. The inverse also takes [0, Q), for the public kernels. */
.equ ACCUM_LOW, -HALF_Q
.equ ACCUM_BOUND, Q
.equ COLUMN_EXCESS, 0

/* For cache.inc, as in vec/backend.inc. */
.equ BACKEND_DATA_BYTES, 52 * WORD_BYTES
.equ BACKEND_SCRATCH_BYTES, 2 * POLY_BYTES
