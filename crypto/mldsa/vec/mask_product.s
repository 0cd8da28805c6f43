/* SPDX-License-Identifier: Apache-2.0 */
/* A * NTT(y) in one go, where A is square and all in the cache. Then no partial sum goes through memory. */

.include "cache.inc"
.include "multiply.inc"

.ifdef WHOLE_PRODUCT

/**
 * y = ExpandMask(seed, kappa), encoded, and A * NTT(y) (FIPS 204, Algorithm 7, lines 11 and 12), once
 * mldsa_matrix_column_cached has filled the cache.
 *
 * KMAC starts on each polynomial of y during the NTT of the one before.
 *
 * @param[in]  x10 seed: bytes[DIGEST_BYTES], secret
 * @param[in]  x11 kappa: u32 in [0, (1 << 16) - L], public
 * @param[out] x12 y_encoded: bytes[L * Z_BYTES], secret
 * @param[out] x13 sums: accum[K] in [ACCUM_LOW, ACCUM_BOUND), secret
 * @category sampling
 * clobbered registers: x2 to x8, x10 to x13, w0 to w23, ACC
 * clobbered flag groups: FG0
 */
.routine mldsa_mask_product
  .alias seed, x5
  .alias counter, x6
  .alias end, x7
  .alias y, x13

  addi      seed, x10, 0
  addi      counter, x11, 0
  addi      end, x11, L
  jal       x1, mldsa_hash_seed_and_counter
next:
  jal       x1, mldsa_expand_mask
  addi      counter, counter, 1
  beq       counter, end, transform
  addi      x10, seed, 0
  addi      x11, counter, 0
  jal       x1, mldsa_hash_seed_and_counter
transform:
  addi      x10, y, 0
  jal       x1, mldsa_ntt
  addi      y, y, POLY_BYTES
  bne       counter, end, next

  li        x2, L * POLY_BYTES
  sub       x10, y, x2
  jal       x0, _mldsa_matrix_multiply_in_place
.endroutine

/**
 * v = A * v. Four words of each polynomial are in registers at a time.
 *
 * @param[in,out] x10 v: ntt[L] -> accum[K], secret
 * @uses mldsa_matrix_cache_high, mldsa_matrix_cache_low
 * @unproved It reads the cache, so `check exact` proves it with the routine that fills that.
 * @category arithmetic
 * clobbered registers: x2 to x8, x10, w0 to w22, ACC
 * clobbered flag groups: none
 */
.routine _mldsa_matrix_multiply_in_place
  .alias v, x10
  .alias packed_at, x3
  .alias row, x5
  .alias slot_offset, x7
  .alias slots, x8        /* of this row, in column 0 */
  .alias values, w0
  .alias packed, w16      /* and w17 */
  .alias unpacked, w18
  .alias totals, w19      /* to w22 */
  .assert 4 * L <= packed, "the values must fit"

  li        x4, packed
  li        x6, packed + 1
  li        slot_offset, 0
  loopi     POLY_WORDS / 4
    addi      row, v, 0
    li        x2, values
    loopi     L
      .for word, 0, 4
        bn.lid    x2++, word * WORD_BYTES(row)
      .endr
      addi      row, row, POLY_BYTES
    endloop
    addi      row, v, 0
    la        slots, mldsa_matrix_cache_slots
    loopi     K
      .for j, 0, L
        lw        packed_at, 4 * K * j(slots)
        add       packed_at, packed_at, slot_offset
        .for word, 0, 4
          load_cached unpacked, word, packed_at, packed
          set_or_accumulate j > 0, w(totals + word), unpacked, w(values + 4 * j + word)
        .endr
      .endr
      store_words totals, 4, 0, row
      addi      row, row, POLY_BYTES
      addi      slots, slots, 4
    endloop
    addi      v, v, 4 * WORD_BYTES
    addi      slot_offset, slot_offset, 3 * WORD_BYTES
  endloop
  ret
.endroutine

.endif
