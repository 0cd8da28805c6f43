/* SPDX-License-Identifier: Apache-2.0 */
/* RejNTTPoly (FIPS 204, Algorithm 30), while the entry is being multiplied, and ExpandMask.
 *
 * Four entries in five have no rejection. So the first 256 candidates are stored as they come and
 * tested a block at a time, and _mldsa_replace_rejected mends the other entries afterwards.
 */

.include "mask.inc"
.include "matrix.inc"

.alias carries, w18  /* in carry_mask: whether a candidate so far is rejected */
.alias none_rejected, x7
.alias store_pointer, x9

.equ GROUP_LANES, GROUP_BITS / 64
.equ BLOCK_GROUPS, SHAKE128_LANES / GROUP_LANES
.equ WHOLE_BLOCKS, POLY_WORDS / BLOCK_GROUPS
.equ LAST_GROUPS, POLY_WORDS % BLOCK_GROUPS

.macro read_group wd
  hash_lanes \wd, GROUP_LANES
  bn.and    \wd, \wd, candidate_mask
.endm

/* Keep only the carries of `sums`, and set `none_rejected` from the Z flag. */
.macro test_carries sums
  bn.and    \sums, \sums, carry_mask
  csrrs     none_rejected, FG0, x0
  andi      none_rejected, none_rejected, 8
.endm

/**
 * Start the hash of the entry at `position` (FIPS 204, Algorithm 32).
 *
 * @param[in] w13 seed: wide, public
 * @param[in] w14 position: wide, public
 * @category hashing
 * clobbered registers: none
 * clobbered flag groups: none
 */
.routine _mldsa_begin_entry
  hash_begin SHAKE128
  hash_word seed
  hash_last position, 2
  ret
.endroutine

/**
 * Sample the entry that _mldsa_begin_entry has started, multiply by it, and go on to the next row.
 *
 * While KMAC computes a block, the groups of the one before are multiplied, unless one of them may
 * still move. The next entry's hash starts before the last of them. The entry stays in _mldsa_chunks.
 *
 * @param[in]     x12 v: bytes[POLY_BYTES], secret
 * @param[in,out] x13 sum: accum[1], secret
 * @param[in]     x15 spare: bytes[POLY_BYTES], secret
 * @param[in]     x16 rows_left: u32 in [1, K], public
 * @uses _mldsa_chunks
 * @category sampling
 * clobbered registers: x2 to x9, x11, x13, x16, w0 to w11, w14, w18, ACC
 * clobbered flag groups: FG0
 */
.routine _mldsa_sample_and_multiply
  .macro store_groups count
    hash_block
    loopi     \count
      read_group group
      bn.sid    x0, 0(store_pointer++)
      bn.add    group, group, to_carry
      bn.or     carries, carries, group
    endloop
    test_carries carries
  .endm

  rewind_entry
  addi      store_pointer, group_pointer, 0
  bn.mov    carries, wzero
  li        pairs, BLOCK_GROUPS / 2
  loopi     WHOLE_BLOCKS
    store_groups BLOCK_GROUPS
    beq       none_rejected, x0, later
    jal       x1, _mldsa_multiply_pairs
later:
    nop
  endloop
  store_groups LAST_GROUPS
  bne       none_rejected, x0, complete
  jal       x1, _mldsa_replace_rejected
complete:
  hash_end

  next_row
  beq       rows_left, x0, finish
  jal       x1, _mldsa_begin_entry
finish:
  sub       pairs, store_pointer, group_pointer
  srli      pairs, pairs, 6  /* / PAIR_BYTES */
  jal       x0, _mldsa_multiply_pairs
.endroutine

/**
 * Take the rejected candidates out of the groups from `group_pointer` on, and append new ones.
 *
 * Each turn finds the first rejected field, moves all later fields down by one, and puts the next
 * candidate of the hash at the end. If that is rejected too, a later turn finds it.
 *
 * @uses _mldsa_chunks
 * @category sampling
 * clobbered registers: x2, x3, x7, x8, x11, w0 to w4
 * clobbered flag groups: FG0
 */
.routine _mldsa_replace_rejected
  .alias cursor, x3
  .alias unread, x8  /* candidates of this block, with those in `reserve` */
  .alias pointer, x11
  .alias reserve, w1
  .alias above, w2
  .alias moved, w3
  .alias found, w4

  li        unread, 8 * (BLOCK_GROUPS - LAST_GROUPS)
  addi      cursor, group_pointer, 0
search:
  bn.lid    x0, 0(cursor)
  bn.add    found, group, to_carry
  test_carries found
  beq       none_rejected, x0, replace
  addi      cursor, cursor, WORD_BYTES
  bne       cursor, store_pointer, search
  ret

replace:
  bne       unread, x0, have_block
  hash_block
  li        unread, 8 * BLOCK_GROUPS
have_block:
  andi      x2, unread, 7
  bne       x2, x0, have_group
  read_group reserve
have_group:
  addi      unread, unread, -1
  bn.mov    above, reserve
  bn.rshi   reserve, wzero, reserve >> FIELD_BITS

  addi      pointer, store_pointer, 0
  sub       x7, store_pointer, cursor
  srli      x7, x7, 5  /* / WORD_BYTES */
  li        x2, moved
  loop      x7
    addi      pointer, pointer, -WORD_BYTES
    bn.lid    x0, 0(pointer)
    bn.or     moved, group, above << GROUP_BITS
    bn.and    moved, candidate_mask, moved >> FIELD_BITS
    bn.sid    x2, 0(pointer)
    bn.mov    above, group
  endloop

  /* The fields before the rejected one stay. found ^ (found - 1) masks them and that one. */
  bn.subi   above, found, 1
  bn.xor    found, found, above
  bn.xor    group, group, moved
  bn.and    group, group, found >> FIELD_BITS
  bn.xor    group, group, moved
  bn.sid    x0, 0(cursor)
  jal       x0, search
.endroutine

/**
 * One polynomial of ExpandMask (FIPS 204, Algorithm 34), once its hash has begun.
 *
 * Each period of fields is decoded as soon as it is there, while KMAC computes the next block.
 *
 * @param[out] x12 y_encoded: bytes[Z_BYTES], secret
 * @param[out] x13 y: poly[1] in [0, POLY_BOUND), secret
 * @category sampling
 * clobbered registers: x2, x3, x10 to x12, w0 to w3, w21, w23 to w25
 * clobbered flag groups: FG0
 */
.routine mldsa_expand_mask
  .alias encoded, x10
  .alias out, x11
  .alias y_encoded, x12
  .alias y, x13
  .alias partial, w3
  .alias partial_index, x3

  addi      encoded, y_encoded, 0
  addi      out, y, 0
  li        partial_index, partial
  jal       x1, _mldsa_begin_decoding_z
  .set decoded, 0
  .for block, 0, MASK_BLOCKS
    mask_block block, y_encoded, partial, partial_index
    .if MASK_END / 4 * WORD_BYTES >= decoded + Z_PERIOD_BYTES
      jal       x1, _mldsa_decode_z_period
      .set decoded, decoded + Z_PERIOD_BYTES
    .endif
  .endr
  .assert decoded == Z_BYTES, "a block completes at most one period"
  ret
.endroutine
