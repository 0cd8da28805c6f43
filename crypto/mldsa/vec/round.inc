/* SPDX-License-Identifier: Apache-2.0 */
/* Division by gamma2, for round.s, commitment.s and the masked final check. */

.include "lanes.inc"

/* GAMMA2 = GAMMA2_ODD * 2^GAMMA2_TWOS. To divide by it, shift first: the rest then fits a lane. */
.equ GAMMA2_TWOS, W1_VALUES == 16 ? 8 : 10
.equ GAMMA2_ODD, GAMMA2 >> GAMMA2_TWOS

/* wd = (u - 1) / (2^bits - 2^(bits - 10)) rounded down, or 0 for u = 0, from bit `bits` on. The low
 * bits mean nothing. `low_ones` has 2^(bits - 10) - 1 in each lane.
 *
 * The quotient reaches k where u - 1 + 2^(bits - 10) k reaches 2^bits k. Anywhere near there, k is
 * (u >> bits) + 1. Where W1_VALUES is 16, gamma2 and twice it have this form. */
.macro divide_by_shifts wd, u, low_ones
  bn.shv.8s \wd, \u >> 10
  bn.or     \wd, \wd, \low_ones
  bn.addv.8s \wd, \wd, \u
.endm

.equ ODD_RECIPROCAL, (1 << 20) / GAMMA2_ODD
.assert W1_VALUES * ((1 << 20) % GAMMA2_ODD) < ODD_RECIPROCAL, "the reciprocal is too coarse"

/* wd = (u - 1) / (2 gamma2) rounded down, or 0 for u = 0. `round_up` has 2^(GAMMA2_TWOS + 1) - 1 in each
 * lane, and `factors` has ODD_RECIPROCAL in lane 0.
 *
 * Divide by the power of two, rounding up, and then by the odd part with a reciprocal that is just
 * too small: an exact multiple comes out one less, and nothing else does. */
.macro divide_by_product wd, u, round_up, factors
  bn.addv.8s \wd, \u, \round_up
  bn.shv.8s \wd, \wd >> (GAMMA2_TWOS + 1)
  bn.mulvl.8s \wd, \wd, \factors, 0
  bn.shv.8s \wd, \wd >> 20
.endm

.macro load_decompose_constants first
  load_words \first, W1_VALUES == 16 ? 2 : 3, mldsa_decompose_constants
.endm

/* Decompose (FIPS 204, Algorithm 36) of ws: a word of a `split`, and its w1 in `high`. `constants` is
 * the first register of load_decompose_constants. Changes w30 and ACC.
 *
 * Let u = w + gamma2 modulo q. Then w1 = (u - 1) / (2 gamma2), rounded down, or 0 for u = 0, and
 * w0 + gamma2 = u - 2 gamma2 w1. That covers the values that FIPS 204 wraps to w1 = 0. */
.macro decompose split, high, ws, constants
  add_modular \split, \ws, w(\constants)
  .if W1_VALUES == 16
    divide_by_shifts \high, \split, w(\constants + 1)
    bn.shv.8s \high, \high >> 19
    bn.shv.8s w30, \high << 9
  .else
    divide_by_product \high, \split, w(\constants + 1), w(\constants + 2)
    bn.mulvl.8s w30, \high, w(\constants + 2), 1
  .endif
  bn.addv.8s \split, \split, w30      /* + w1 * (2^SPLIT_BITS - 2 gamma2) */
.endm
