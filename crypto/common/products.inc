/* SPDX-License-Identifier: Apache-2.0 */
/* Plantard's, Montgomery's and Barrett's products of two polynomials, lane by lane, for either
 * modulus. Include a scheme's params.inc first, and name a_pointer, b_pointer and out_pointer.
 *
 * See Montgomery, "Modular Multiplication Without Trial Division", Mathematics of Computation 44
 * (1985), and for Barrett's method Bosselaers, Govaerts and Vandewalle, "Comparison of three
 * modular reduction functions" (1993). plantard.inc has the third.
 */

.include "plantard.inc"
.include "table.inc"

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

/* The tables of the three methods, with names that begin with `prefix`. */
.macro product_tables prefix
  /* Quarter words: 1, Q, and 1 / Q mod 2^64. */
  .table \prefix\()plantard_constants
    .wide 1 | Q << 64 | Q_INVERSE_64 << 128
  .endtable

  /* Quarter words: Q and 1 / Q mod 2^32, each times 2^32. */
  .table \prefix\()montgomery_constants
    .wide Q << 32 | (Q_INVERSE_64 % (1 << 32)) << 96
  .endtable

  /* Quarter words: floor(2^64 / Q), and -Q mod 2^32 times 2^32. */
  .table \prefix\()barrett_constants
    .wide (1 << 64) / Q | ((1 << 32) - Q) << 96
  .endtable

  .table \prefix\()top_lane_modulus
    .wide Q << 224
  .endtable
.endm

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
  loopi     N / 8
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

/* With m = a * b / Q mod 2^32, the difference a * b - m * Q is 2^32 times a number in (-Q, Q). */
.macro montgomery_lane
  bn.mulqacc.wo.z result, a_lane.0, b_lane.0, 192
  bn.mulqacc.wo.z multiple, result.3, constants.1, 192    /* m * 2^32 */
  bn.mulqacc.wo.z multiple, multiple.3, constants.0, 128  /* m * Q */
  bn.subm   result, result, multiple
.endm

/* The quotient a * b * floor(2^64 / Q) / 2^64 is short by at most one, so the remainder is below
 * 2 * Q and 32 bits of it are enough. */
.macro barrett_lane
  bn.mulqacc.wo.z result, a_lane.0, b_lane.0, 0
  bn.mulqacc.wo.z multiple, result.0, constants.0, 0      /* the quotient, in quarter word 1 */
  bn.mulqacc.wo.z multiple, multiple.1, constants.1, 192
  bn.add    result, multiple, result << 224
  bn.addm   result, result, wzero
.endm

/* A whole product by one method. All but Plantard's end in a correction, which needs MOD. */
.macro multiply_by method, prefix, corrects=1
  .if \corrects
    set_modulus \prefix\()top_lane_modulus
  .endif
  multiply_lanes \prefix\method\()_constants, \method\()_lane
  .if \corrects
    bn.wsrw   MOD, saved_mod
  .endif
.endm

/* The public kernels of a scheme. */
.macro public_products scheme
  .alias out_pointer, x10
  .alias a_pointer, x11
  .alias b_pointer, x12

  product_tables _\scheme\()_

/**
 * Plantard's product, coefficient by coefficient: -a * b / 2^64 mod Q.
 *
 * @param[out] x10 out: u32[N] in [0, Q), secret
 * @param[in]  x11 a: u32[N] in [0, Q), secret
 * @param[in]  x12 b: u32[N] in [0, Q), secret
 * @category arithmetic
 * clobbered registers: x2 to x4, x10 to x12, w0 to w2, w4 to w8, ACC
 * clobbered flag groups: FG0
 */
.routine \scheme\()_poly_plantard
  multiply_by plantard, _\scheme\()_, corrects=0
  ret
.endroutine

/**
 * Montgomery's product, coefficient by coefficient: a * b / 2^32 mod Q.
 *
 * @param[out] x10 out: u32[N] in [0, Q), secret
 * @param[in]  x11 a: u32[N] in [0, Q), secret
 * @param[in]  x12 b: u32[N] in [0, Q), secret
 * @preserves MOD
 * @category arithmetic
 * clobbered registers: x2 to x4, x10 to x12, w0 to w9, ACC
 * clobbered flag groups: FG0
 */
.routine \scheme\()_poly_montgomery
  multiply_by montgomery, _\scheme\()_
  ret
.endroutine

/**
 * Barrett's product, coefficient by coefficient: a * b mod Q.
 *
 * @param[out] x10 out: u32[N] in [0, Q), secret
 * @param[in]  x11 a: u32[N] in [0, Q), secret
 * @param[in]  x12 b: u32[N] in [0, Q), secret
 * @preserves MOD
 * @category arithmetic
 * clobbered registers: x2 to x4, x10 to x12, w0 to w9, ACC
 * clobbered flag groups: FG0
 */
.routine \scheme\()_poly_barrett
  multiply_by barrett, _\scheme\()_
  ret
.endroutine
.endm
