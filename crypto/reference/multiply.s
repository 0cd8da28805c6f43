/* Four ways to multiply modulo Q, in one frame: out[i] = a[i] * b[i], times a fixed factor,
 * reduced to [0, Q). The three scalar ones take one lane at a time.
 */

.include "reference.inc"

.alias a_pointer, x10
.alias b_pointer, x11
.alias out_pointer, x12

.alias a_word, w0
.alias b_word, w1
.alias out_word, w2
.alias saved_mod, w3
.alias constants, w4
.alias lane_mask, w5
.alias a_lane, w6
.alias b_lane, w7
.alias result, w8
.alias multiple, w9

/* Quarter words: 1, Q, and 1 / Q mod 2^64. */
.table plantard_constants
  .wide 1 | Q << 64 | Q_INVERSE_64 << 128
.endtable

/* Quarter words: Q and 1 / Q mod 2^32, each times 2^32. */
.table montgomery_constants
  .wide Q << 32 | (Q_INVERSE_64 % LANE_LIMIT) << 96
.endtable

/* Quarter words: floor(2^64 / Q), and -Q mod 2^32 times 2^32. */
.table barrett_constants
  .wide (1 << 64) / Q | (LANE_LIMIT - Q) << 96
.endtable

.table top_lane_modulus
  .wide Q << 224
.endtable

.table vector_modulus
  .wide Q | (-Q_INVERSE_64 % LANE_LIMIT) << 32
.endtable

.macro set_modulus table
  bn.wsrr   saved_mod, MOD
  load_words out_word, 1, \table
  bn.wsrw   MOD, out_word
.endm

/* Open a loop over the pairs of words. */
.macro begin_words
  li        x2, out_word
  li        x3, a_word
  li        x4, b_word
  loopi     LANES_WORDS
    bn.lid    x3, 0(a_pointer++)
    bn.lid    x4, 0(b_pointer++)
.endm

.macro end_words
    bn.sid    x2, 0(out_pointer++)
  endloop
.endm

/* Run the macro `method` on every pair of lanes. It leaves its result in the top lane of `result`,
 * where a multiplication drops the bits above for free. */
.macro multiply_lanes table, method
  load_words constants, 1, \table
  make_lane_mask lane_mask
  begin_words
    .for lane, 7, -1, -1
      bn.and    a_lane, lane_mask, a_word >> (32 * lane)
      bn.and    b_lane, lane_mask, b_word >> (32 * lane)
      \method
      bn.rshi   out_word, out_word, result >> 224
    .endr
  end_words
.endm

.macro plantard_lane
  bn.mulqacc.wo.z result, a_lane.0, b_lane.0, 0
  plantard  result, result.0, constants.2, constants.1, 192
.endm

.macro montgomery_lane
  bn.mulqacc.wo.z result, a_lane.0, b_lane.0, 192
  bn.mulqacc.wo.z multiple, result.3, constants.1, 192    /* m * 2^32 */
  bn.mulqacc.wo.z multiple, multiple.3, constants.0, 128  /* m * Q */
  bn.subm   result, result, multiple
.endm

.macro barrett_lane
  bn.mulqacc.wo.z result, a_lane.0, b_lane.0, 0
  bn.mulqacc.wo.z multiple, result.0, constants.0, 0      /* the quotient, in quarter word 1 */
  bn.mulqacc.wo.z multiple, multiple.1, constants.1, 192
  bn.add    result, multiple, result << 224
  bn.addm   result, result, wzero
.endm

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
  multiply_lanes plantard_constants, plantard_lane
  ret
.endroutine

/**
 * Montgomery's multiplication: a * b / 2^32 mod Q.
 *
 * With m = a * b / Q mod 2^32, the difference a * b - m * Q is 2^32 times a number in (-Q, Q).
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
  set_modulus top_lane_modulus
  multiply_lanes montgomery_constants, montgomery_lane
  bn.wsrw   MOD, saved_mod
  ret
.endroutine

/**
 * Barrett's multiplication: a * b mod Q.
 *
 * The quotient a * b * floor(2^64 / Q) / 2^64 is short by at most one, so the remainder is below
 * 2 * Q and 32 bits of it are enough.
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
  set_modulus top_lane_modulus
  multiply_lanes barrett_constants, barrett_lane
  bn.wsrw   MOD, saved_mod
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
  set_modulus vector_modulus
  begin_words
    bn.mulvm.8s out_word, a_word, b_word
    bn.addvm.8s out_word, out_word, wzero
  end_words
  bn.wsrw   MOD, saved_mod
  ret
.endroutine
