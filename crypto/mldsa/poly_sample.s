/* SPDX-License-Identifier: Apache-2.0 */
/* The public samplers (FIPS 204, Section 7.3). poly.s has the convention.
 *
 * Each runs a hash session of its own, and leaves KMAC idle. `status` is 0, unless KMAC reported an
 * error or timed out: the polynomial must then not be used.
 */

.include "poly.inc"
.include "hash.inc"

.alias out, x10

/* Keep `out`, and begin the hash of the seed and the counter that follow it. */
.macro begin_sampling
  jal       x1, hash_init
  addi      result, out, 0
  addi      x10, x11, 0
  addi      x11, x12, 0
  jal       x1, mldsa_hash_seed_and_counter
.endm

/* Return the nibbles in mldsa_packed as coefficients. */
.macro return_nibbles
  jal       x1, hash_finish
  la        x10, mldsa_packed
  la        x11, mldsa_work
  jal       x1, mldsa_nibbles_decode
  from_work POLY_CENTRE
.endm

/**
 * RejNTTPoly(rho || column || row): an entry of the matrix A (FIPS 204, Algorithms 30 and 32).
 *
 * The schemes multiply by an entry as it arrives and never hold one, so this has a loop of its own.
 * It stores eight candidates at once, or one by one where a rejection has put them out of line.
 *
 * @param[out] x10 out: u32[N] in [0, Q), public
 * @param[in]  x11 rho: bytes[SEED_BYTES], public
 * @param[in]  x12 row: u32 in [0, 256), public
 * @param[in]  x13 column: u32 in [0, 256), public
 * @param[out] x31 status: u32, public
 * @uses mldsa_transfer_word
 * @category sampling
 * clobbered registers: x2 to x7, x10, w0 to w3, w23 to w25
 * clobbered flag groups: FG0
 */
.routine mldsa_poly_sample_uniform
  .alias rho, x11
  .alias row, x12
  .alias column, x13
  .alias candidate, x2
  .alias transfer, x4
  .alias end, x5
  .alias groups_left, x6  /* in the block */
  .alias q, x7
  .alias low_23, w1
  .alias to_bit_23, w2
  .alias bit_23, w3

  jal       x1, hash_init
  hash_begin SHAKE128
  bn.lid    x0, 0(rho)
  hash_word w0
  la        transfer, mldsa_transfer_word
  bn.sid    x0, 0(transfer)
  slli      x2, row, 8
  or        x2, x2, column
  sw        x2, 0(transfer)
  bn.lid    x0, 0(transfer)
  hash_last w0, 2

  begin_candidates
  make_mask low_23, 23
  splat     to_bit_23, (1 << 23) - Q
  splat     bit_23, 1 << 23
  li        q, Q
  addi      end, out, POLY_BYTES
next_block:
  hash_block
  li        groups_left, SHAKE128_LANES / 3
next_group:
  hash_lanes w0, 3
  spread_candidates w0
  bn.and    w0, w0, low_23
  bn.add    w30, w0, to_bit_23
  any_bit   w30, bit_23
  read_carry x2
  andi      x3, out, WORD_BYTES - 1
  or        x2, x2, x3
  bne       x2, x0, one_by_one
  bn.sid    x0, 0(out++)
  beq       out, end, done
group_done:
  addi      groups_left, groups_left, -1
  bne       groups_left, x0, next_group
  jal       x0, next_block

  /* Store each, and move on by four bytes if it is below Q. */
one_by_one:
  bn.sid    x0, 0(transfer)
  .for lane, 0, 8
    lw        candidate, 4 * lane(transfer)
    sw        candidate, 0(out)
    sub       x3, candidate, q
    srli      x3, x3, 29
    andi      x3, x3, 4
    add       out, out, x3
    beq       out, end, done
  .endr
  jal       x0, group_done

done:
  hash_end
  jal       x0, hash_finish
.endroutine

/**
 * RejBoundedPoly(seed || counter): a polynomial of s1 or s2 (FIPS 204, Algorithms 31 and 33).
 *
 * Which candidates are rejected becomes public, as in key generation.
 *
 * @param[out] x10 out: u32[N] in [0, Q), secret
 * @param[in]  x11 seed: bytes[DIGEST_BYTES], secret
 * @param[in]  x12 counter: u32 in [0, 1 << 16), public
 * @param[out] x31 status: u32, public
 * @uses mldsa_work, mldsa_packed
 * @category sampling
 * clobbered registers: x2 to x5, x10 to x15, x17, w0 to w27, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_poly_sample_bounded
  begin_sampling
  la        x12, mldsa_packed
  jal       x1, mldsa_secret_sample
  return_nibbles
.endroutine

/**
 * Polynomial r of ExpandMask(seed, kappa), for counter = kappa + r (FIPS 204, Algorithm 34).
 *
 * @param[out] x10 out: u32[N] in [0, Q), secret
 * @param[in]  x11 seed: bytes[DIGEST_BYTES], secret
 * @param[in]  x12 counter: u32 in [0, 1 << 16), public
 * @param[out] x31 status: u32, public
 * @uses mldsa_work
 * @category sampling
 * clobbered registers: x2 to x4, x10 to x13, x17, w0 to w27
 * clobbered flag groups: FG0
 */
.routine mldsa_poly_sample_mask
  begin_sampling
  addi      x12, result, 0            /* the encoding of y, until y replaces it */
  la        x13, mldsa_work
  jal       x1, mldsa_expand_mask
  jal       x1, hash_finish
  from_work POLY_CENTRE
.endroutine

/**
 * SampleInBall (FIPS 204, Algorithm 29) of the first CTILDE_BYTES bytes. The result becomes public.
 *
 * @param[out] x10 out: u32[N] in [0, Q), public
 * @param[in]  x11 c_tilde: bytes[CTILDE_WORDS * WORD_BYTES], secret
 * @param[out] x31 status: u32, public
 * @uses mldsa_work, mldsa_packed
 * @category sampling
 * clobbered registers: x2 to x17, w0 to w27
 * clobbered flag groups: FG0
 */
.routine mldsa_poly_sample_in_ball
  jal       x1, hash_init
  addi      result, out, 0
  addi      x10, x11, 0
  la        x11, mldsa_packed
  jal       x1, mldsa_sample_in_ball
  return_nibbles
.endroutine
