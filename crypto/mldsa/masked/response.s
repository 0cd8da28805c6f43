/* SPDX-License-Identifier: Apache-2.0 */
/* c * s1 and c * s2 on shares, and the bounds that decide a signing attempt.
 *
 * Both bounds have one form. For r0, let x = gamma2 - w0, d = beta + c * s2 and G = gamma2. For z,
 * let x = gamma1 - y, d = beta - c * s1 and G = gamma1. Then d lies in [0, 2 beta], and the bound
 * holds exactly if 2 beta < x + d < 2 G.
 */

.include "masked.inc"
.include "classes.inc"

/* d is computed modulo 2^DIGIT_BITS, in the 16-bit digits of wide_product. */
.equ DIGIT_BITS, 8 + (2 * BETA >= 256)
.equ DIGIT_MASK, (1 << DIGIT_BITS) - 1
.assert 2 * BETA <= DIGIT_MASK && DIGIT_MASK <= 512, "a share must fit wide_product, and d its digit"
.assert WIDE_BIAS + DIGIT_MASK * TAU + BETA < 1 << 16, "adding beta must not carry"

/* Within each share of d: the workspace of wide_product, and its result. */
.equ WORK, POLY_BYTES - WIDE_WORK_BYTES
.equ DIGITS, POLY_BYTES - CLASSES_BYTES
.equ DIGIT_WORDS, CLASSES_BYTES / WORD_BYTES

/* In a table: what tells the two bounds apart. The key holds eta - s and the factor is that of -c.
 * So for sign = 1 eta comes off. For sign = -1 the field is complemented, to s - eta - 1. */
.equ MODULUS, 0           /* -2 G follows it */
.equ FLIP, 2 * WORD_BYTES
.equ CENTRE, 3 * WORD_BYTES

.macro bound_constants gamma, sign
  .assert 2 * \gamma % (1 << DIGIT_BITS) == 0, "XOR must add d and -2 G"
  .wide (1 << 31) + 2 * \gamma - 2 * BETA - 1
  lanes     -2 * \gamma
  repeated  \sign > 0 ? 0 : DIGIT_MASK, 16
  repeated  \sign > 0 ? ETA : DIGIT_MASK - ETA, 16
.endm

.table mldsa_masked_r0_constants
  bound_constants GAMMA2, 1
.endtable

.table mldsa_masked_z_constants
  bound_constants GAMMA1, -1
.endtable

.alias d, x14
.alias constants, x15

.alias beta, w3           /* the registers of mldsa_masked_digit_constants */
.alias digit_mask, w4
.alias modulus, w6

.macro feed_digits
  bn.lid    index, 0(share0++)
  bn.addv.8s value, value, beta
  bn.and    value, value, digit_mask
  part_loads
  bn.lid    x(index + 1), 0(share1++)
  bn.and    w(value + 1), w(value + 1), digit_mask, FG1
  bn.wsrw   MAI_IN0_S1, w(value + 1)
  nop
  bn.wsrw   MAI_IN0_S0, value
  part_loads                          /* uncut, the masks of different words are related */
.endm

.macro drain_digits behind
  .for share, 0, 2
    bn.wsrr   w(value + share), MAI_RES_S\share
    bn.and    w(value + share), w(value + share), digit_mask, FG\share
    bn.sid    x(index + share), \behind(x(share0 + share))
    part_stores
  .endr
.endm

/**
 * XOR shares of d, for one polynomial of s1 or s2 (FIPS 204, Algorithm 7, lines 18 and 19).
 *
 * The key's fields become fresh additive shares, each share is multiplied by c as an integer, and
 * the accelerator adds the two products, two digits in a lane.
 *
 * @param[in]  x12 fields: bytes[SHARE_BYTES + S_BYTES], secret
 * @param[in]  x13 c: wide_factor[1], public
 * @param[out] x14 d: poly[2], secret
 * @param[in]  x15 constants: bytes[4 * WORD_BYTES], public
 * @preserves MOD
 * @category arithmetic
 * clobbered registers: x2 to x5, x8, x10 to x12, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_masked_product
  .alias fields, x12
  .alias c, x13
  .alias flip, w6
  .alias field_mask, w27
  .alias centre, w28

  /* Each share's fields, as the digits that wide_product takes */
  addi      x11, d, WORK
  loopi     2
    jal       x1, masked_barrier
    load_words field_mask, 1, mldsa_masked_s_mask
    unpack_classes S_BITS, fields, x11
    addi      fields, fields, SHARE_BYTES - S_BYTES
    addi      x11, x11, POLY_BYTES - CLASS_BYTES
  endloop

  /* Additive shares, and their products */
  clear     w0, 4
  public_load
  load_words beta, 3, mldsa_masked_digit_constants
  load_words flip, 1, FLIP, constants
  addi      x10, d, WORK
  addi      x11, d, POLY_BYTES + WORK
  li        x12, DIGIT_WORDS
  jal       x1, masked_to_additive

  .for share, 0, 2
    jal       x1, masked_barrier
    .if share == 0                    /* the other centre is 0 */
      load_words centre, 1, CENTRE, constants
    .endif
    addi      x10, d, share * POLY_BYTES + WORK
    addi      x11, c, 0
    addi      x12, d, share * POLY_BYTES + DIGITS
    jal       x1, mldsa_wide_product
  .endr

  /* XOR shares of their sum, which is far below the modulus */
  load_words beta, 2, mldsa_masked_digit_constants
  load_words modulus, 1, MODULUS, constants
  begin_loop
  addi      share0, d, DIGITS
  addi      share1, d, POLY_BYTES + DIGITS
  swap_modulus modulus
  mai_pipeline MAI_A2B, DIGIT_WORDS, feed_digits, drain_digits, slow=1
  restore_modulus

  /* Each share as a `poly`. Its words are written no sooner than they are read. */
  addi      x11, d, 0
  loopi     2
    jal       x1, masked_barrier
    load_words field_mask, 1, mldsa_ct0_constants
    addi      x10, x11, DIGITS
    li        x3, w30
    loopi     CLASSES
      load_digits w0, x10, x3, field_mask
      load_digits w2, x10, x3, field_mask
      interleave_digits
      store_words w4, GROUPS, 0, x11
      addi      x11, x11, GROUP_STRIDE
    endloop
    nop
  endloop
  ret
.endroutine

.table mldsa_masked_digit_constants
  repeated  BETA, 16
  repeated  DIGIT_MASK, 16
  repeated  1 << DIGIT_BITS, 16
.endtable

.alias term, w2           /* and w3 */
.alias term_index, x6     /* and x7 */
.alias verdicts, w4       /* and w5 */
.alias minus_2g, w7

/* x and d have unrelated masks, so each parts the shares of the other. */
.macro feed_sum
  bn.lid    index, 0(share0++)
  bn.lid    term_index, 0(d++)
  bn.lid    x(index + 1), 0(share1++)
  bn.lid    x(term_index + 1), POLY_BYTES - WORD_BYTES(d)
  bn.wsrw   MAI_IN0_S0, value
  bn.xor    term, term, minus_2g
  bn.wsrw   MAI_IN1_S0, term
  bn.wsrw   MAI_IN0_S1, w(value + 1)
  bn.wsrw   MAI_IN1_S1, w(term + 1)
.endm

.macro drain_sum behind
  .for share, 0, 2
    bn.wsrr   w(value + share), MAI_RES_S\share
    bn.sid    x(index + share), \behind(x(share0 + share))
    bn.shv.8s w(value + share), w(value + share) >> 31
    bn.addv.8s w(verdicts + share), w(verdicts + share), w(verdicts + share)
    bn.addv.8s w(verdicts + share), w(verdicts + share), w(value + share)
    part_stores
  .endr
.endm

/**
 * Add d to x, all as XOR shares, and open whether any coefficient is out of bounds (FIPS 204,
 * Algorithm 7, lines 20 to 23).
 *
 * One modular addition tests both ends. x + (d - 2 G) carries if x + d is too large, and is then
 * small. Otherwise the accelerator adds its modulus, which gives 2^31 + x + d - 2 beta - 1. So
 * bit 31 says that the bound holds.
 *
 * @param[in,out] x10 share0: poly[1], secret
 * @param[in,out] x11 share1: poly[1], secret
 * @param[in]     x14 d: poly[2], secret
 * @param[in]     x15 constants: bytes[2 * WORD_BYTES], public
 * @param[out]    x10 rejected: u32 in [0, 1], public
 * @uses masked_sink
 * @preserves MOD
 * @category rounding
 * clobbered registers: x2 to x8, x11, x14, w0 to w7, w28
 * clobbered flag groups: FG0
 */
.routine mldsa_masked_bound
  .alias rejected, x10
  .alias one, w2
  .alias verdict, w3

  load_words modulus, 2, MODULUS, constants
  begin_loop 6
  li        term_index, term
  li        x(term_index + 1), term + 1
  swap_modulus modulus
  mai_pipeline MAI_ADD_MOD, POLY_WORDS, feed_sum, drain_sum, slow=1
  restore_modulus

  bn.mov    value, verdicts
  nop
  bn.mov    w(value + 1), w(verdicts + 1)
  jal       x1, masked_fold
  clear     one, 2
  bn.addi   one, wzero, 1
  cut_shares value, one
  open_bits verdict, "rejection decision: the bound on a polynomial of r0 or z", 1, 256
  bn.cmp    verdict, one
  read_carry rejected
  ret
.endroutine

/**
 * Open z, from the shares that mldsa_masked_bound has left, as the fields gamma1 - z.
 *
 * @param[in,out] x10 share0: poly[1], secret
 * @param[in]     x11 share1: poly[1], secret
 * @uses masked_sink
 * @category packing
 * clobbered registers: x2, x4 to x6, x8, x10, x11, w0 to w4
 * clobbered flag groups: FG0
 */
.routine mldsa_masked_open_z
  .alias field, w2
  .alias field_index, x6
  .alias field_mask, w3
  .alias least, w4

  load_words field_mask, 1, mldsa_z_constants
  load_words least, 1, mldsa_z_bounds
  begin_loop
  li        field_index, field
  loopi     POLY_WORDS
    bn.lid    index, 0(share0)
    part_loads
    bn.lid    x(index + 1), 0(share1++)
    nop
    cut_shares value, field_mask
    open_bits field, "z, once all bounds on r0 and z hold", (1 << Z_BITS) - 1
    bn.addv.8s field, field, least
    bn.sid    field_index, 0(share0++)
  endloop
  ret
.endroutine
