/* SPDX-License-Identifier: Apache-2.0 */
/* Verification, last phase: the challenge, w1, and the comparison of c~. */

.macro entries
  entry     multiply_t1
  entry     use_hints
  entry     challenge
  entry     compare
.endm
.include "phase.inc"
.include "backend.inc"
.include "ball.inc"
.include "wide_product.inc"

/**
 * c (FIPS 204, Algorithm 8, line 8). A forger who could fix c would need no key, so the host
 * hashes c~ twice.
 *
 * @param[in] hash_output: bytes[BALL_BYTES], public
 * @param[in] hash_again: bytes[BALL_BYTES], public
 * @uses work, c_nibbles
 * @category control
 * clobbered registers: x2 to x16, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine challenge
  fail_unless_equal hash_output, hash_again, BALL_WORDS, STATUS_FAULT
  sample_in_ball c_nibbles
  call_2    mldsa_t1_factor, c_nibbles, c_factor
  ret
.endroutine

/**
 * One row of c * t1, which stays in the scratchpad (line 9).
 *
 * @param[in] c_factor: bytes[WIDE_FACTOR_BYTES], public
 * @uses poly
 * @category control
 * clobbered registers: x2 to x13, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine multiply_t1
  call_4    _mldsa_multiply_t1, 0, t1_encoded, c_factor, poly
  ret
.endroutine

/**
 * Take that from the same row of A * z, and encode the row of w1 in its place (lines 9 and 10).
 *
 * @param[in,out] poly: poly[1] in [0, Q) -> bytes[W1_BYTES], public
 * @param[in]     h_row: hints[1], public
 * @category control
 * clobbered registers: x2 to x12, w0 to w26, ACC
 * clobbered flag groups: FG0
 */
.routine use_hints
  li        x3, poly
  jal       x1, _mldsa_subtract_products
  call_3    mldsa_use_hint_encode, poly, h_row, poly
  ret
.endroutine

/**
 * Compare c~ with the hash of mu and w1 (line 13).
 *
 * @param[in] hash_output: bytes[CTILDE_WORDS * WORD_BYTES], public
 * @param[in] c_tilde: bytes[CTILDE_WORDS * WORD_BYTES], public
 * @category control
 * clobbered registers: x2, x3, x10 to x12, w0
 * clobbered flag groups: FG0
 */
.routine compare
  fail_unless_equal hash_output, c_tilde, CTILDE_WORDS, STATUS_SIG_MISMATCH
  ret
.endroutine

.section .bss
.input h_row, public
.buffer h_row, HINTS_BYTES
.buffer work, WIDE_FACTOR_BYTES + POLY_BYTES
.overlay c_factor, work, WIDE_FACTOR_BYTES
.place mldsa_ct1_rest, work + WIDE_FACTOR_BYTES, POLY_BYTES
.input poly, public
.output poly, public
.buffer poly, POLY_BYTES
.input t1_encoded, public
.overlay t1_encoded, poly, T1_BYTES
.input hash_output, public
.overlay hash_output, poly, BALL_BYTES
.input hash_again, public
.overlay hash_again, poly + BALL_WORDS * WORD_BYTES, BALL_BYTES
.input c_tilde, public
.overlay c_tilde, hash_again, CTILDE_BYTES
.overlay c_nibbles, poly + 2 * BALL_WORDS * WORD_BYTES, NIBBLES_BYTES
