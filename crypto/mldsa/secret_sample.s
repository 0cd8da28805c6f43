/* SPDX-License-Identifier: Apache-2.0 */
/* Sampling s1 and s2, 64 candidates at a time. Only rejection decisions leave the wide registers. */

.include "params.inc"
.include "bits.inc"
.include "hash.inc"

.equ FIRST_REJECTED, ETA == 2 ? 15 : 9
.equ LANE_NIBBLES, 16

.alias position, x12      /* the address of the next 64 bits of the result */
.alias missing, x13       /* bytes of it */
.alias fill, x14          /* accepted nibbles that wait in ACC, times WORD_BYTES */

.alias candidates, w0
.alias result, w1         /* the word of it that is being filled */
.alias low_bits, w2
.alias rejected, w3       /* 1 in each candidate that is rejected */
.alias distance, w4
.alias mask, w5
.alias ones, w8           /* the registers of mldsa_secret_sample_constants */
.alias sevens, w9
.alias eights, w10
.alias to_reject, w11
.alias count_mask, w12
.alias lane_masks, w13    /* to w16 */
.alias threes, w17
.alias sixes, w18

/* wd = 8 in each candidate that is at least t, for t > 8 and `to_16` = 16 - t in each nibble. Such a
 * one has bit 3, and so has the sum of its low bits and 16 - t. */
.macro at_least wd, to_16
  bn.add    \wd, low_bits, \to_16
  bn.and    \wd, \wd, candidates
  bn.and    \wd, \wd, eights
.endm

/* Modulo 5: take 4 + 1 off for being at least 5, and again for being at least 10. */
.macro reduce_modulo_5
  bn.add    mask, low_bits, threes
  bn.or     mask, mask, candidates
  bn.and    mask, mask, eights
  bn.rshi   mask, wzero, mask >> 1
  at_least  w30, sixes
  bn.rshi   w30, wzero, w30 >> 1
  bn.add    mask, mask, w30
  bn.sub    candidates, candidates, mask
  bn.rshi   mask, wzero, mask >> 2
  bn.sub    candidates, candidates, mask
.endm

/* CoeffFromHalfByte (FIPS 204, Algorithm 15) on all 64 candidates. Append those that it accepts. */
.macro accept_candidates
  bn.and    low_bits, candidates, sevens
  at_least  rejected, to_reject
  .declassify rejected, "rejection decisions of RejBoundedPoly"
  bn.rshi   rejected, wzero, rejected >> 3
  .if ETA == 2
    reduce_modulo_5
  .endif
  jal       x1, _mldsa_secret_append
.endm

/**
 * RejBoundedPoly (FIPS 204, Algorithm 31), from the hash that mldsa_hash_seed_and_counter has begun.
 *
 * @param[out] x12 out: nibbles[1], secret
 * @uses mldsa_transfer_word
 * @category sampling
 * clobbered registers: x2 to x5, x12 to x15, w0 to w18, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_secret_sample
  .alias words_left, x15

  load_words ones, ETA == 2 ? 11 : 9, mldsa_secret_sample_constants
  bn.wsrw   ACC, wzero
  li        fill, 0
  li        missing, NIBBLES_BYTES

next_block:
  hash_block
  li        words_left, SHAKE256_LANES / 4
next_word:
  hash_lanes candidates, 4
  accept_candidates
  beq       missing, x0, done
  addi      words_left, words_left, -1
  bne       words_left, x0, next_word

  /* The block's last lane, filled up with candidates that are rejected. */
  hash_lanes candidates, 1
  bn.not    w30, wzero
  bn.or     candidates, candidates, w30 << 64
  accept_candidates
  bne       missing, x0, next_block
done:
  hash_end
  ret
.endroutine

/* distance = for each nibble, the rejections below it in its 64-bit lane: a prefix sum, of at
 * most 15. Leaves 16 times `rejected` in `mask`. */
.macro sum_rejections
  bn.rshi   mask, rejected, wzero >> 252
  bn.and    distance, mask, lane_masks
  bn.rshi   w30, distance, wzero >> 252
  bn.and    w30, w30, lane_masks
  bn.add    distance, distance, w30
  .for step, 1, 4
    bn.and    w30, w(lane_masks + step), distance << (4 << step)
    bn.add    distance, distance, w30
  .endr
.endm

/* Store each lane's rejections, times WORD_BYTES, at `counts`: those below its top nibble, and that
 * one. Leaves the number of w30 in x2. */
.macro store_counts counts
  bn.rshi   w29, wzero, distance >> (60 - 5)
  bn.rshi   w30, wzero, rejected >> (60 - 5)
  bn.and    w29, w29, count_mask
  bn.and    w30, w30, count_mask
  bn.add    w30, w30, w29
  li        x2, w30
  bn.sid    x2, 0(\counts)
.endm

/* Clear the rejected nibbles, and move the others down by their distance: by 1, 2, 4 and 8 places, as
 * its bits say. No two meet, because distances differ by less than their nibbles lie apart. */
.macro close_gaps
  bn.sub    mask, mask, rejected      /* times 15, a flag in a nibble becomes a mask */
  bn.not    mask, mask
  bn.and    candidates, candidates, mask
  bn.and    distance, distance, mask
  .for step, 0, 4
    .if step == 0
      bn.and    w30, distance, ones
    .else
      bn.rshi   w30, wzero, distance >> step
      bn.and    w30, w30, ones
    .endif
    bn.rshi   mask, w30, wzero >> 252
    bn.sub    mask, mask, w30
    move_bits candidates, mask, -(4 << step)
    .if step < 3
      move_bits distance, mask, -(4 << step)
    .endif
  .endr
.endm

/* Put a lane above the nibbles in ACC, by a multiplication with 16^fill, and copy ACC to w29. Go to
 * `unfinished` unless that makes 64 bits. With no rejection it does, and `fill` stays the same. So
 * they are unfinished exactly if the rejections take `fill` below zero. */
.macro queue_lane lane, counts, unfinished
  bn.lid    x2, mldsa_secret_sample_powers(fill)
  bn.mulqacc.wo w29, candidates.\lane, w30.0, 0
  lw        x3, \lane * LANE_BYTES(\counts)
  sub       fill, fill, x3
  andi      x3, fill, LANE_NIBBLES * WORD_BYTES
  andi      fill, fill, LANE_NIBBLES * WORD_BYTES - 1
  bne       x3, x0, \unfinished
.endm

/* Move the finished 64 bits from ACC to the result. The fourth store to a word is the whole of it. */
.macro store_lane result_index
  bn.rshi   result, w29, result >> 64
  bn.rshi   w29, wzero, w29 >> 64
  bn.wsrw   ACC, w29
  andi      x3, position, -WORD_BYTES
  bn.sid    \result_index, 0(x3)
  addi      position, position, LANE_BYTES
  addi      missing, missing, -LANE_BYTES
.endm

/**
 * Append the candidates that are not rejected to the result, until that is complete.
 *
 * w8 to w16 hold mldsa_secret_sample_constants. ACC and w1 carry over from one call to the next.
 *
 * @param[in]  w0  candidates: wide, secret
 * @param[in]  w3  rejected: wide, public
 * @param[out] x12 position: bytes[missing], secret
 * @param[in]  x13 missing: u32 in [LANE_BYTES, NIBBLES_BYTES], public
 * @param[in]  x14 fill: u32 in [0, LANE_NIBBLES * WORD_BYTES), public
 * @uses mldsa_transfer_word
 * @category sampling
 * clobbered registers: x2 to x5, x12 to x14, w0, w1, w4, w5, ACC
 * clobbered flag groups: FG0
 */
.routine _mldsa_secret_append
  .alias counts, x4
  .alias result_index, x5

  la        counts, mldsa_transfer_word
  li        result_index, result
  sum_rejections
  store_counts counts
  close_gaps
  .for lane, 0, 4
    queue_lane lane, counts, 1f
    store_lane result_index
    .if lane < 3
      beq       missing, x0, done
    .endif
1:
  .endr
done:
  ret
.endroutine

.table mldsa_secret_sample_constants
  repeated  1, 4
  repeated  7, 4
  repeated  8, 4
  repeated  16 - FIRST_REJECTED, 4
  repeated  15 * WORD_BYTES, 64
  .for step, 0, 4                     /* what a shift by 2^step nibbles leaves in its own lane */
    repeated  (1 << 64) - (1 << (4 << step)), 64
  .endr
  .if ETA == 2
    repeated  3, 4
    repeated  6, 4
  .endif
.endtable

.table mldsa_secret_sample_powers
  .for nibble, 0, LANE_NIBBLES
    .wide 1 << 4 * nibble
  .endr
.endtable
