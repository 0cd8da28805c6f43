/* A column of A times a polynomial: RejNTTPoly (FIPS 204, Algorithm 30) fused with the product.
 *
 * A block of SHAKE128 is seven registers of candidates. They are all read first, and multiplied
 * while KMAC computes the next block, so an entry of A never goes through memory.
 *
 * One candidate in 1,024 is rejected, so a block is tested once, as a whole. After a rejection the
 * candidates no longer line up with the registers. They are then treated as a queue of 64 lanes:
 * `held`, the last register of the block before, and the seven new ones. The lowest `gap` lanes of
 * the queue are used up or empty.
 */

.include "lanes.inc"
.include "multiply.inc"
.include "cache.inc"

.equ BLOCK_WORDS, SHAKE128_LANES / 3
.equ FLAG_Z, 8

.alias value_index, x4    /* the numbers of `value`, `sum` and `entry` */
.alias sum_index, x5
.alias entry_index, x6
.alias gap, x7
.alias missing, x8        /* words of the entry still to come */
.alias rows, x9           /* rows still to sample */
.alias rho, x10
.alias column, x11
.alias v, x12
.alias row, x13
.alias filled, x14
.alias spare, x15
.alias slot, x16          /* in matrix_cache_slots */

.alias held, w0
.alias block, w1          /* to w7 */
.alias next_held, w8
.alias seen, w9           /* bit 23 of a lane: a candidate there was rejected */
.alias value, w10
.alias sum, w11
.alias entry, w12
.alias below, w13         /* to w19 */
.alias seed, w24          /* these outlast ntt */
.alias nonce, w25
.alias low_23, w26        /* the registers of matrix_constants */
.alias to_bit_23, w27
.alias bit_23, w28

/* Start the hash of the entry that `nonce` names, and move that on to the next row. */
.macro start_entry
  hash_begin SHAKE128
  hash_word seed
  bn.mov    w30, nonce
  bn.addi   nonce, nonce, 1 << 8      /* also the time that KMAC needs to take in `seed` */
  hash_last w30, 2
.endm

/* Read registers `first` to `end` of a block. */
.macro read_candidates first, end
  .for word, \first, \end
    hash_lanes entry, 3
    bn.unpk   entry, entry, entry, 0
    bn.and    w(block + word), entry, low_23
    .if word == 0
      bn.addv.8s seen, block, to_bit_23
    .else
      bn.addv.8s entry, w(block + word), to_bit_23
      bn.or     seen, seen, entry
    .endif
  .endr
.endm

/* xd = FLAG_Z if no candidate that was read is rejected, else 0. */
.macro test_candidates xd
  bn.and    seen, seen, bit_23
  csrrs     \xd, FG0, x0
  andi      \xd, \xd, FLAG_Z
.endm

/* Add ws times the next word of v to the next word of the row. */
.macro multiply_word ws
  bn.lid    value_index, 0(v++)
  bn.lid    sum_index, 0(row)
  accumulate sum, \ws, value
  bn.sid    sum_index, 0(row++)
.endm

/* Sample `rows` entries and add their products with v to the rows from `row` on. The first hash
 * has been started. If `caching`, the first `to_keep` entries also go to the cache, from `slot` on. */
.macro sample_rows caching
  .alias clean, x2
  .alias count, x3
  .alias lined_up, x10    /* FLAG_Z until the entry meets a rejection */
  .alias four, x11
  .alias to_keep, x14
  .alias five, x17

  load_words low_23, 3, matrix_constants
  li        value_index, value
  li        sum_index, sum
  li        entry_index, entry
  li        four, 4
  li        five, 5
next_entry:
  bn.mov    held, wzero
  li        gap, 8
  li        missing, POLY_WORDS
  li        lined_up, FLAG_Z
  .if \caching
    beq       to_keep, x0, next_block
    li        lined_up, -1
  .endif

  /* Reading all of a block would start another permutation, and the next hash would wait for it.
   * So stop where the last block normally has enough. */
next_block:
  hash_block
  read_candidates 0, 4
  beq       missing, four, enough_with_four
fifth:
  read_candidates 4, 5
  beq       missing, five, enough_with_five
sixth:
  read_candidates 5, BLOCK_WORDS
  test_candidates clean
  bne       clean, lined_up, irregular
  .for word, 0, BLOCK_WORDS
    multiply_word w(block + word)
  .endr
  addi      missing, missing, -BLOCK_WORDS
  jal       x0, next_block

enough_with_five:
  test_candidates clean
  beq       clean, x0, sixth
  jal       x0, line_up
enough_with_four:
  test_candidates clean
  beq       clean, x0, fifth
  jal       x0, line_up

irregular:
  li        lined_up, -1
  bne       clean, x0, line_up
  jal       x1, _matrix_drop_rejected

  /* Shift the queue down until the gap is whole registers. Then `count` full ones follow it. */
line_up:
  bn.mov    next_held, w(block + BLOCK_WORDS - 1)
  andi      x2, gap, 7
  beq       x2, x0, 1f
  loop      x2
    .for word, 0, 1 + BLOCK_WORDS
      bits_at   w(held + word), held + word, 32
    .endr
  endloop
1:
  addi      gap, gap, -1
  srli      count, gap, 3
  xori      count, count, BLOCK_WORDS         /* (64 - gap) / 8 */
  addi      x2, gap, 1
  srli      x2, x2, 3                         /* the number of the first, as `held` is w0 */
  andi      gap, gap, 7
  addi      gap, gap, 1
  beq       count, x0, block_done

  /* If that completes the entry, take no more than is missing, and start the next hash now. */
  sub       five, count, missing
  srli      five, five, 31
  bne       five, x0, take
  addi      count, missing, 0
  hash_end
  addi      rows, rows, -1
  beq       rows, x0, take
  start_entry
take:
  li        five, 5
  sub       missing, missing, count
  .if \caching
    beq       to_keep, x0, 1f
    loop      count
      bn.sid    x2, 0(spare++)
      addi      x2, x2, 1
    endloop
    sub       x2, x2, count
1:
  .endif
  loop      count
    bn.movr   entry_index, x2++
    multiply_word entry
  endloop
block_done:
  bn.mov    held, next_held
  bne       missing, x0, next_block

  addi      v, v, -POLY_BYTES
  .if \caching
    beq       to_keep, x0, 1f
    addi      to_keep, to_keep, -1
    addi      spare, spare, -POLY_BYTES
    jal       x1, _matrix_keep
1:
  .endif
  bne       rows, x0, next_entry
.endm

/**
 * Add column j of A times NTT(v) to w (FIPS 204, Algorithms 32 and 48). Column 0 sets w.
 *
 * @param[in]     x10 rho: bytes[SEED_BYTES], public
 * @param[in]     x11 j: u32 in [0, L), public
 * @param[in,out] x12 v: poly[1] in [POLY_LOW, POLY_BOUND) -> ntt[1] in [0, NTT_BOUND), secret
 * @param[in,out] x13 sums: accum[j ? K : 0] in [0, Q + j * COLUMN_EXCESS)
 *   -> accum[K] in [0, Q + (j + 1) * COLUMN_EXCESS), secret
 * @category sampling
 * clobbered registers: x2 to x13, x17, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine matrix_column
  li        rows, K
  jal       x1, _matrix_begin
  sample_rows 0
  ret
.endroutine

/**
 * matrix_column for signing. The first CACHE_ENTRIES entries of A, column by column, are stored
 * if `filled` is 0, and otherwise loaded instead of being sampled.
 *
 * @param[in]     x10 rho: bytes[SEED_BYTES], public
 * @param[in]     x11 j: u32 in [0, L), public
 * @param[in,out] x12 v: poly[1] in [POLY_LOW, POLY_BOUND) -> ntt[1] in [0, NTT_BOUND), secret
 * @param[in,out] x13 sums: accum[j ? K : 0] in [0, Q + j * COLUMN_EXCESS)
 *   -> accum[K] in [0, Q + (j + 1) * COLUMN_EXCESS), secret
 * @param[in]     x14 filled: u32 in [0, 1], public
 * @param[out]    x15 spare: bytes[filled || j * K >= CACHE_ENTRIES ? 0 : POLY_BYTES], public
 * @category sampling
 * clobbered registers: x2 to x17, w0 to w28, ACC
 * clobbered flag groups: FG0
 */
.routine matrix_column_cached
  .alias in_cache, x17

  slli      x2, column, 3
  la        x3, matrix_cache_columns
  add       x2, x2, x3
  lw        in_cache, 0(x2)
  lw        slot, 4(x2)
  li        rows, K
  beq       filled, x0, fill

  sub       rows, rows, in_cache
  .if CACHE_ENTRIES == K * L
    jal       x1, _matrix_transform
    jal       x0, _matrix_multiply_cached
  .else
    .if CACHE_ENTRIES >= K
      bne       rows, x0, 1f
      jal       x1, _matrix_transform
      jal       x0, _matrix_multiply_cached
1:
    .endif
    jal       x1, _matrix_begin
    li        x14, 0
    beq       in_cache, x0, sample
    jal       x1, _matrix_multiply_cached
    jal       x0, sample
  .endif

fill:
  jal       x1, _matrix_begin
  addi      x14, in_cache, 0
sample:
  sample_rows 1
  ret
.endroutine

/**
 * Start the hash of the first entry to sample, which is in row K - rows, then _matrix_transform.
 *
 * @param[in]  x9  rows: u32 in [1, K], public
 * @uses all
 * @category sampling
 * clobbered registers: x2, x3, x10, w0 to w25, ACC
 * clobbered flag groups: FG0
 */
.routine _matrix_begin
  li        x2, seed
  bn.lid    x2, 0(rho)
  li        x2, wzero
  la        x3, transfer_word
  bn.sid    x2, 0(x3)
  li        x2, K
  sub       x2, x2, rows
  slli      x2, x2, 8
  or        x2, x2, column
  sw        x2, 0(x3)
  li        x2, nonce
  bn.lid    x2, 0(x3)
  start_entry
  jal       x0, _matrix_transform
.endroutine

/**
 * Transform v and, before column 0, clear all rows.
 *
 * @uses all
 * @category arithmetic
 * clobbered registers: x2, x3, x10, w0 to w23, ACC
 * clobbered flag groups: none
 */
.routine _matrix_transform
  bne       column, x0, transform
  addi      x3, row, 0
  li        x2, wzero
  loopi     K * POLY_WORDS
    bn.sid    x2, 0(x3++)
  endloop
transform:
  addi      x10, v, 0
  jal       x0, ntt
.endroutine

/**
 * Take the rejected candidates out of the queue. The lanes below each move up over it.
 *
 * Read the rejection flags as one long number f. Then f ^ (f - 1) selects everything up to the
 * lowest flag, which includes the 23 bits of its candidate, and f - 1 borrows only if there is none.
 *
 * @category sampling
 * clobbered registers: x2, x7, w0 to w7, w13 to w19
 * clobbered flag groups: FG0
 */
.routine _matrix_drop_rejected
again:
  .for word, 0, BLOCK_WORDS
    bn.addv.8s w30, w(block + word), to_bit_23
    bn.and    w30, w30, bit_23
    .if word == 0
      bn.subi   below, w30, 1
    .else
      bn.subb   w(below + word), w30, wzero
    .endif
    bn.xor    w(below + word), w(below + word), w30
  .endr
  read_carry x2
  bne       x2, x0, done

  .for word, BLOCK_WORDS - 1, -1, -1
    bits_at   w30, held + word, 256 - 32
    bn.xor    w30, w30, w(block + word)
    bn.and    w30, w30, w(below + word)
    bn.xor    w(block + word), w(block + word), w30
  .endr
  bn.rshi   held, held, wzero >> (256 - 32)
  addi      gap, gap, 1
  jal       x0, again
done:
  ret
.endroutine

/**
 * Pack the entry in `spare` into the next slot of the cache.
 *
 * @param[in]  x15 spare: ntt[1] in [0, Q), public
 * @uses all
 * @category packing
 * clobbered registers: x2, x3, x16, w0 to w3
 * clobbered flag groups: none
 */
.routine _matrix_keep
  .alias packed, x3

  lw        packed, 0(slot)
  addi      slot, slot, 4
  loopi     POLY_WORDS / 4
    load_words w0, 4, 0, spare
    .for word, 0, 3
      bn.pack   w(word), w(word + 1), w(word), 64 * (word + 1)
    .endr
    store_words w0, 3, 0, packed
    addi      spare, spare, 4 * WORD_BYTES
    addi      packed, packed, 3 * WORD_BYTES
  endloop
  addi      spare, spare, -POLY_BYTES
  ret
.endroutine

/**
 * Add v times the cached entries from `slot` on to as many rows. `row` ends just past them.
 *
 * Half of v at a time stays in registers, for all rows.
 *
 * @param[in]  x17 in_cache: u32 in [1, K], public
 * @uses all
 * @category arithmetic
 * clobbered registers: x2 to x8, x10, x13, w0 to w19, ACC
 * clobbered flag groups: none
 */
.routine _matrix_multiply_cached
  .equ HALF_WORDS, POLY_WORDS / 2
  .alias in_cache, x17
  .alias values, w0
  .alias packed, w16      /* and w17 */
  .alias unpacked, w18
  .alias total, w19
  .alias packed_at, x3
  .alias even_index, x4
  .alias odd_index, x6
  .alias half_offset, x7  /* in a slot */
  .alias next_slot, x8
  .alias half_row, x10

  li        even_index, packed
  li        odd_index, packed + 1
  li        sum_index, total
  li        half_offset, 0
  loopi     2
    load_words values, HALF_WORDS, 0, v
    addi      next_slot, slot, 0
    addi      half_row, row, 0
    loop      in_cache
      lw        packed_at, 0(next_slot)
      add       packed_at, packed_at, half_offset
      .for word, 0, HALF_WORDS
        /* Four words come from three. Each starts in packed word FIRST, and may go on in the next. */
        .set FIRST, word * 192 / 256
        .set LAST, (word * 192 + 191) / 256
        .if word % 4 != 3
          bn.lid    x(LAST % 2 ? odd_index : even_index), 0(packed_at++)
        .endif
        bn.unpk   unpacked, w(packed + LAST % 2), w(packed + FIRST % 2), word * 192 % 256
        bn.lid    sum_index, 0(half_row)
        accumulate total, unpacked, w(values + word)
        bn.sid    sum_index, 0(half_row++)
      .endr
      addi      next_slot, next_slot, 4
      addi      half_row, half_row, POLY_BYTES / 2
    endloop
    addi      v, v, POLY_BYTES / 2
    addi      row, row, POLY_BYTES / 2
    li        half_offset, CACHE_ENTRY_BYTES / 2
  endloop
  addi      v, v, -POLY_BYTES
  addi      row, half_row, -POLY_BYTES / 2
  ret
.endroutine

.table matrix_constants
  lanes     (1 << 23) - 1
  lanes     (1 << 23) - Q
  lanes     1 << 23
.endtable

/* For each column, how many of its entries are cached, and where their addresses are. */
.table matrix_cache_columns
  .for j, 0, L
    .word max(0, min(K, CACHE_ENTRIES - j * K))
    .word matrix_cache_slots + 4 * min(CACHE_ENTRIES, j * K)
  .endr
.endtable

.table matrix_cache_slots
  .for index, 0, CACHE_HIGH_ENTRIES
    .word matrix_cache_high + index * CACHE_ENTRY_BYTES
  .endr
  .for index, 0, CACHE_LOW_ENTRIES
    .word matrix_cache_low + index * CACHE_ENTRY_BYTES
  .endr
.endtable
