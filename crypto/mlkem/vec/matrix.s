/* Sampling a row or a column of the matrix A, and multiplying it by a vector. All that the sampler
 * handles follows from rho, so it may steer addresses and branches. */

.include "hash.inc"
.include "lanes.inc"

/* Three lanes of SHAKE128 make a chunk of 16 candidates. */
.equ CHUNKS, SHAKE128_LANES / 3

/* The sampler finishes the block that brings its last coefficient, so it may write this far past
 * the entry. */
.equ OVERRUN_BYTES, 4 * 16 * CHUNKS

.table _sample_constants
  splat     0xfff
  splat     Q
  splat     4
.endtable

.alias chunk, w2
.alias pairs, w3
.alias even, w4
.alias odd, w5
.alias even_sign, w6
.alias odd_sign, w7
.alias sizes, w8
.alias ends, w9     /* lane 7: the address of the next coefficient */
.alias mask, w10
.alias modulus, w11
.alias four, w12

/* Store the eight lanes of `values` at x2 to x9 plus `offset`. MOD is the quickest way from a
 * wide register to the x registers: each of its lanes is a CSR. */
.macro scatter values, offset
  bn.wsrw   MOD, \values
  .for lane, 0, 8
    csrrs     x14, MOD\lane, x0
    sw        x14, \offset(x(2 + lane))
  .endr
.endm

/* Append those of the 16 candidates in `pairs` that are below Q, with no branch.
 *
 * A lane holds two candidates. Put the accepted ones first, and sum their sizes across the lanes
 * to find where each lane's output starts. Then store both candidates of every lane there. A
 * rejected one lands on the place of a later coefficient, which overwrites it: second candidates
 * are stored before first ones, and lanes in order. */
.macro keep_accepted
  bn.and     even, pairs, mask
  bn.shv.8s  odd, pairs >> 12

  /* The upper half of a lane is all ones if its candidate is accepted, and else zero. */
  bn.subv.8s even_sign, even, modulus
  bn.subv.8s odd_sign, odd, modulus

  /* even = accepted ? even : odd */
  bn.xor     even, even, odd
  bn.and     even, even, even_sign >> 16
  bn.xor     even, even, odd

  bn.and     even_sign, four, even_sign >> 16
  bn.and     odd_sign, four, odd_sign >> 16
  bn.addv.8s sizes, even_sign, odd_sign
  bn.add     ends, sizes, ends >> 224
  bn.add     ends, ends, ends << 32
  bn.add     ends, ends, ends << 64
  bn.add     ends, ends, ends << 128
  bn.subv.8s w30, ends, sizes
  bn.wsrw    MOD, w30
  .for lane, 0, 8
    csrrs     x(2 + lane), MOD\lane, x0
  .endr
  scatter    odd, 4
  scatter    even, 0
.endm

/**
 * SampleNTT (FIPS 203, Algorithm 7) from the session that mlkem_xof_start began, which it ends.
 *
 * @param[out] x13 entry: bytes[ENTRY_BYTES + OVERRUN_BYTES], public
 * @category sampling
 * clobbered registers: x2 to x9, x13, x14, w2 to w12, MOD
 * clobbered flag groups: FG0
 */
.routine _sample_entry
  .alias entry, x13
  .alias entry_end, x13

  load_table mask, _sample_constants, 3
  csrrw     x0, MOD7, entry
  bn.wsrr   ends, MOD
  addi      entry_end, entry, ENTRY_BYTES

  /* Reading runs a chunk ahead, which leaves two chunks of work for the next permutation. */
next_block:
  hash_block
  hash_lanes chunk, 3
  loopi     CHUNKS - 1
    bn.unpk   pairs, wzero, chunk, 0
    hash_lanes chunk, 3
    keep_accepted
  endloop
  bn.unpk   pairs, wzero, chunk, 0
  keep_accepted

  bn.wsrw   MOD, ends
  csrrs     x2, MOD7, x0
  sub       x2, x2, entry_end
  srli      x2, x2, 31
  bne       x2, x0, next_block

  hash_end
  ret
.endroutine

/**
 * Multiply K entries of A by a vector: a row in Algorithm 13 of FIPS 203, a column in Algorithm 14.
 *
 * `index` has the two index bytes of the first entry, and `step` leads to the next. The caller has
 * run mlkem_xof_start for the first entry.
 *
 * @param[in]  x10 rho: bytes[SYMBOL_BYTES], public
 * @param[in]  x11 vector: ntt[K] in [0, NTT_BOUND), secret
 * @param[out] x12 out: product[1] in [0, PRODUCT_BOUND), secret
 * @param[in]  w0  index: wide, public
 * @param[in]  w1  step: wide, public
 * @uses matrix_entries
 * @category sampling
 * clobbered registers: x2 to x14, w0, w2 to w21, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine mlkem_matrix_product
  .alias index, w0
  .alias step, w1

  .for j, 0, K
    .if j > 0
      bn.add    index, index, step
      jal       x1, mlkem_xof_start
    .endif
    li        x13, matrix_entries + j * ENTRY_BYTES
    jal       x1, _sample_entry
  .endr
  jal       x1, mlkem_init  /* MOD again */

  li        x10, matrix_entries
  jal       x1, _multiply_entries
  ret
.endroutine

.section .scratchpad
.buffer matrix_entries, K * ENTRY_BYTES + OVERRUN_BYTES
