/* SPDX-License-Identifier: Apache-2.0 */
/* Verification. images/verify.s has the buffers.
 *
 * No one skipped instruction may make it accept. The verdict on c~ is reached twice, and the host
 * repeats the other checks: see crypto/driver/verify.c.
 */

.include "backend.inc"
.include "message.inc"
.include "series.inc"

.alias w1_row, x19
.alias row, x20
.alias t1_row, x21
.alias hint_row, x22
.alias count_sum, x23
.alias count_last, x24

/* The last two enclose code that takes the same number of instructions in each pass of its loop. A pass
 * may have several such parts, between count_new_pass and count_end_pass. */
.macro count_new_pass
  li        count_last, 0
.endm

.macro count_end_pass
  add       count_sum, count_sum, count_last
.endm

.macro count_from_here
  csrrs     x2, INSN_CNT, x0
  sub       count_last, count_last, x2
.endm

.macro count_to_here
  csrrs     x2, INSN_CNT, x0
  add       count_last, count_last, x2
.endm

/* KMAC is free once A and c are sampled. It then takes in `pk` between the kernels of the first
 * KEY_ROWS rows, one block at a time, and their w1 during the others. */
.equ KEY_BLOCKS, PK_BYTES / (SHAKE256_LANES * LANE_BYTES)
.equ KEY_ROWS, KEY_BLOCKS / 3
.assert KEY_ROWS < K, "both parts need a row"

/* Show the host the count of all passes and that of the last, in two words. Changes x2. */
.macro report_counts place
  la        x2, \place
  sw        count_sum, 0(x2)
  sw        count_last, 4(x2)
.endm

/**
 * ML-DSA.Verify_internal (FIPS 204, Algorithm 8). Unless the signature is valid it sets `failure`.
 *
 * It reads either `mu`, or `msg` and `msg_len`, as `mode` says.
 *
 * @param[in]  pk: bytes[PK_BYTES], public
 * @param[in]  sig: bytes[ALIGNED_SIG_BYTES], public
 * @param[in]  mode: bytes[4], public
 * @param[out] challenge: bytes[CTILDE_WORDS * WORD_BYTES], public
 * @uses column_counts, row_counts
 * @uses mu, msg, msg_len, representative, response, h_vector, v_poly, c_poly, w_vector, w1_vector
 * @category control
 * clobbered registers: x2 to x27, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_verify
  .alias index, x18
  .alias z_row, x19
  .alias external_mu, x25
  .alias invalid, x10

  jal       x1, mldsa_take_external_mu
  addi      external_mu, x10, 0
  bne       external_mu, x0, message_fits
  branch_if_too_long bad_length         /* mu comes later, but this fault is reported first */
message_fits:

  /* sigDecode */
  .if !SIG_IS_ALIGNED
    li        x2, w0
    bn.lid    x2, sig + ALIGNED_Z - WORD_BYTES(x0)
    la        x10, sig + ALIGNED_Z
    la        x11, response
    jal       x1, mldsa_shift_response
  .endif
  la        x10, response + L * Z_BYTES
  la        x11, h_vector
  jal       x1, mldsa_hint_decode
  bne       invalid, x0, bad_hint
  or        failure, failure, invalid   /* in case the branch was skipped */

  /* w = A * NTT(z) */
  matrix_series
  li        index, 0
  li        count_sum, 0
  la        z_row, response
next_column:
  addi      x10, z_row, 0
  la        x11, v_poly
  count_new_pass
  count_from_here
  jal       x1, mldsa_z_decode
  count_to_here
  count_end_pass
  bne       invalid, x0, bad_norm
  or        failure, failure, invalid
  la        x10, pk + PK_RHO
  addi      x11, index, 0
  la        x12, v_poly
  la        x13, w_vector
  jal       x1, mldsa_matrix_column
  addi      z_row, z_row, Z_BYTES
  addi      index, index, 1
  li        x2, L
  bne       index, x2, next_column
  hash_series_end
  report_counts column_counts

  la        x10, sig
  la        x11, v_poly
  jal       x1, mldsa_sample_in_ball
  la        pump_next, pk
  li        pump_words, 0
  bne       external_mu, x0, prepare_c
  hash_begin SHAKE256
  li        pump_words, PK_BYTES / WORD_BYTES
  hash_pump
prepare_c:
  la        x10, v_poly
  la        x11, c_poly
  jal       x1, mldsa_t1_factor
  hash_pump

  la        row, w_vector
  la        t1_row, pk + PK_T1
  la        hint_row, h_vector
  la        w1_row, w1_vector
  li        count_sum, 0
  li        x18, KEY_ROWS
  jal       x1, _mldsa_verify_rows
  bne       external_mu, x0, have_mu
  jal       x1, hash_drain
  hash_last wzero, 0
  digest    v_poly, DIGEST_BYTES
  la        x12, v_poly
  load_length
  hash_message
have_mu:

  jal       x1, mldsa_hash_commitment_begin
  la        pump_next, w1_vector
  li        pump_words, KEY_ROWS * W1_BYTES / WORD_BYTES
  hash_pump
  li        x18, K - KEY_ROWS
  jal       x1, _mldsa_verify_rows
  addi      x10, pump_next, 0
  addi      x11, pump_words, (K - KEY_ROWS) * W1_BYTES / WORD_BYTES
  jal       x1, hash_absorb
  xor       x2, x10, w1_row             /* if a skip left some of w1 out of the hash, they differ */
  or        failure, failure, x2
  hash_last wzero, 0
  report_counts row_counts

  li        x2, w0
  hash_block
  .for word, 0, CTILDE_WORDS
    hash_lanes w0, min(4, CTILDE_BYTES / LANE_BYTES - 4 * word)
    bn.sid    x2, challenge + word * WORD_BYTES(x0)
  .endr
  hash_end
  jal       x1, mldsa_compare_challenge
  ret

bad_length:
  li        x10, STATUS_BAD_MSG_LEN
  jal       x0, fail
bad_hint:
  li        x10, STATUS_SIG_BAD_HINT
  jal       x0, fail
bad_norm:
  li        x10, STATUS_SIG_BAD_NORM
fail:
  jal       x1, image_fail
  ret
.endroutine

/**
 * w1 = UseHint(h, NTT^-1(w) - c * t1 * 2^d) for the next rows, with hash_pump between the kernels.
 *
 * @param[in]  x18 rows: u32 in [1, K), public
 * @uses pk, h_vector, v_poly, c_poly, w_vector, w1_vector
 * @category control
 * clobbered registers: x2 to x17, x19 to x24, x26, x27, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine _mldsa_verify_rows
  .alias rows, x18

  /* Its instructions depend on KMAC's timing, so they are not counted. */
  .macro uncounted_pump
    count_to_here
    hash_pump
    count_from_here
  .endm

  loop      rows
    count_new_pass
    count_from_here
    addi      x11, t1_row, 0
    la        x12, c_poly
    la        x13, v_poly
    .ifdef FUSED_KERNELS
      jal       x1, mldsa_multiply_t1
      uncounted_pump
      addi      x10, row, 0
      jal       x1, mldsa_intt_begin
      uncounted_pump
      addi      x10, row, 0
      la        x11, v_poly
      addi      x12, hint_row, 0
      addi      x13, w1_row, 0
      jal       x1, mldsa_intt_use_hint
    .else
      addi      x10, row, 0
      jal       x1, mldsa_subtract_ct1
      uncounted_pump
      addi      x10, row, 0
      addi      x11, hint_row, 0
      addi      x12, w1_row, 0
      jal       x1, mldsa_use_hint_encode
    .endif
    addi      row, row, POLY_BYTES
    addi      t1_row, t1_row, T1_BYTES
    addi      hint_row, hint_row, HINTS_BYTES
    addi      w1_row, w1_row, W1_BYTES
    count_to_here
    hash_pump
    count_end_pass
  endloop
  ret
.endroutine

/**
 * Replace the evidence that an earlier execution left, by values that cannot pass.
 *
 * @param[in]  sig: bytes[DIGEST_BYTES], public
 * @param[out] evidence: bytes[2 * DIGEST_BYTES + WORD_BYTES], public
 * @category control
 * clobbered registers: x2, w0
 * clobbered flag groups: FG0
 */
.routine mldsa_spoil_evidence
  li        x2, w0
  .for word, 0, DIGEST_BYTES / WORD_BYTES
    bn.lid    x2, sig + word * WORD_BYTES(x0)
    bn.not    w0, w0
    bn.sid    x2, representative + word * WORD_BYTES(x0)
    bn.sid    x2, challenge + word * WORD_BYTES(x0)
  .endr
  li        x2, wzero
  bn.sid    x2, column_counts(x0)   /* and the other counts, which share its word */
  ret
.endroutine

/**
 * Set `failure` unless `challenge` is the signature's c~.
 *
 * It must not use `wzero`. A skip in a run of loads can fill that with ones, which would hide any
 * difference from both calls.
 *
 * @param[in]  sig: bytes[CTILDE_WORDS * WORD_BYTES], public
 * @param[in]  challenge: bytes[CTILDE_WORDS * WORD_BYTES], public
 * @category control
 * clobbered registers: x2, x3, x10, w0 to w2
 * clobbered flag groups: FG0
 */
.routine mldsa_compare_challenge
  li        x2, w0
  li        x3, w1
  .for word, 0, CTILDE_WORDS
    bn.lid    x2, challenge + word * WORD_BYTES(x0)
    bn.lid    x3, sig + word * WORD_BYTES(x0)
    .if word == 0
      bn.xor    w2, w0, w1
    .else
      bn.xor    w0, w0, w1
      /* Of a last half word, the upper half belongs to z. */
      bn.or     w2, w2, w0 << (8 * max(0, (word + 1) * WORD_BYTES - CTILDE_BYTES))
    .endif
  .endr
  csrrs     x2, FG0, x0
  andi      x2, x2, 8                   /* the flag Z */
  bne       x2, x0, done
  li        x10, STATUS_SIG_MISMATCH
  jal       x1, image_fail
done:
  ret
.endroutine
