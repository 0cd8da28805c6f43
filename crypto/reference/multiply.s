/* SPDX-License-Identifier: Apache-2.0 */
/* Five ways to multiply modulo Q, in one frame: out[i] = a[i] * b[i], times a fixed factor,
 * reduced to [0, Q). The first three are the public products of common/products.inc, here
 * with all the inputs that each method can take.
 */

.include "reference.inc"
.include "products.inc"

.alias a_pointer, x10
.alias b_pointer, x11
.alias out_pointer, x12

product_tables _reference_

.table _reference_vector_modulus
  .wide Q | (-Q_INVERSE_64 % LANE_LIMIT) << 32
.endtable

/**
 * Plantard's multiplication: -a * b / 2^64 mod Q. It needs no final correction.
 *
 * @param[in]  x10 a: lanes[1] in [0, LANE_LIMIT), secret
 * @param[in]  x11 b: lanes[1] in [0, LANE_LIMIT - Q], secret
 * @param[out] x12 out: lanes[1] in [0, Q), secret
 * @category arithmetic
 * clobbered registers: x2 to x4, x10 to x12, w0 to w2, w4 to w8, ACC
 * clobbered flag groups: FG0
 */
.routine multiply_plantard
  multiply_by plantard, _reference_, corrects=0
  ret
.endroutine

/**
 * Montgomery's multiplication: a * b / 2^32 mod Q.
 *
 * @param[in]  x10 a: lanes[1] in [0, LANE_LIMIT), secret
 * @param[in]  x11 b: lanes[1] in [0, Q], secret
 * @param[out] x12 out: lanes[1] in [0, Q), secret
 * @preserves MOD
 * @category arithmetic
 * clobbered registers: x2 to x4, x10 to x12, w0 to w9, ACC
 * clobbered flag groups: FG0
 */
.routine multiply_montgomery
  multiply_by montgomery, _reference_
  ret
.endroutine

/**
 * Barrett's multiplication: a * b mod Q.
 *
 * @param[in]  x10 a: lanes[1] in [0, LANE_LIMIT), secret
 * @param[in]  x11 b: lanes[1] in [0, LANE_LIMIT), secret
 * @param[out] x12 out: lanes[1] in [0, Q), secret
 * @preserves MOD
 * @category arithmetic
 * clobbered registers: x2 to x4, x10 to x12, w0 to w9, ACC
 * clobbered flag groups: FG0
 */
.routine multiply_barrett
  multiply_by barrett, _reference_
  ret
.endroutine

/* Q = K2RED_K * 2^K2RED_M + 1. */
.if Q == 3329
  .equ K2RED_M, 8
.else
  .equ K2RED_M, 13
.endif
.equ K2RED_K, Q >> K2RED_M
.equ K2RED_LIMIT, 1 << 2 * K2RED_M

/* Quarter words: 2^m - 1, k, and k and Q, each times 2^32. */
.table _reference_k2red_constants
  .wide (1 << K2RED_M) - 1 | K2RED_K << 64 | K2RED_K << 160 | Q << 224
.endtable

/* Split result = high * 2^m + low. It keeps high, and `multiple` gets low times `factor`. */
.macro k2red_split factor, shift
  bn.and    multiple, result, constants
  bn.rshi   result, wzero, result >> K2RED_M
  bn.mulqacc.wo.z multiple, multiple.0, \factor, \shift
.endm

/* Since k * 2^m = -1 mod Q, high - k * low is -k times the value. Twice that gives k^2 * a * b in
 * (-Q, Q). The first difference may be negative, but only its low bits count. */
.macro k2red_lane
  bn.mulqacc.wo.z result, a_lane.0, b_lane.0, 0
  k2red_split constants.1, 0
  bn.sub    result, result, multiple
  k2red_split constants.2, 192
  bn.add    result, constants, result << 224              /* Q + high */
  bn.sub    result, result, multiple
  bn.addm   result, result, wzero
.endm

/**
 * The K^2-RED multiplication: k^2 * a * b mod Q, for Q = k * 2^m + 1.
 *
 * A circuit multiplies by k with shifts and additions. Here a multiplication costs less.
 *
 * @param[in]  x10 a: lanes[1] in [0, K2RED_LIMIT), secret
 * @param[in]  x11 b: lanes[1] in [0, Q], secret
 * @param[out] x12 out: lanes[1] in [0, Q), secret
 * @preserves MOD
 * @category arithmetic
 * clobbered registers: x2 to x4, x10 to x12, w0 to w9, ACC
 * clobbered flag groups: FG0
 */
.routine multiply_k2red
  multiply_by k2red, _reference_
  ret
.endroutine

/**
 * Montgomery's multiplication on the vector unit: a * b / 2^32 mod Q.
 *
 * bn.mulvm leaves out the final subtraction, which bn.addvm makes up for. Only targets with
 * vector instructions can link this routine.
 *
 * @param[in]  x10 a: lanes[1] in [0, LANE_LIMIT), secret
 * @param[in]  x11 b: lanes[1] in [0, Q], secret
 * @param[out] x12 out: lanes[1] in [0, Q), secret
 * @preserves MOD
 * @category arithmetic
 * clobbered registers: x2 to x4, x10 to x12, w0 to w3, ACC
 * clobbered flag groups: none
 */
.routine multiply_vector
  set_modulus _reference_vector_modulus
  begin_words
    bn.mulvm.8s out_word, a_word, b_word
    bn.addvm.8s out_word, out_word, wzero
  end_words
  bn.wsrw   MOD, saved_mod
  ret
.endroutine
