/* SPDX-License-Identifier: Apache-2.0 */
/* Sampling a row or a column of the matrix A, and multiplying it by a vector. */

.include "hash.inc"
.include "fraction.inc"
.include "fields.inc"

/* The bit of a lane that counts four bytes of the address in its upper half. */
.equ ACCEPTED, 1 << 18

/**
 * SampleNTT from the XOF that was started last, whose session this ends (FIPS 203, Algorithm 7).
 *
 * Each candidate is stored without a branch, at an address that a rejected one does not advance.
 * The addresses are a prefix sum over the lanes. They ride in the upper half of each lane, and
 * stay there in the output. All of this is public.
 *
 * @param[out] x13 entry: bytes[NTT_BYTES + SAMPLE_OVERRUN_BYTES], public
 * @category sampling
 * clobbered registers: x2 to x9, w0 to w6, w23 to w25, MOD
 * clobbered flag groups: FG0
 */
.routine _mlkem_sample_ntt
  .alias entry, x13
  .alias lane, x6
  .alias address, x7
  .alias last_entry, x8
  .alias chunks_left, x9
  .alias candidates, w1
  .alias accepted, w2
  .alias addresses, w3  /* its top lane: where the next candidate goes */
  .alias limit, w5
  .alias accepted_bits, w6

  load_field_masks _mlkem_field_masks_12
  load_words limit, 2, _mlkem_sample_constants
  addi      last_entry, entry, NTT_BYTES - 4
  slli      lane, entry, 16
  csrrw     x0, MOD7, lane
  bn.wsrr   addresses, MOD

next_block:
  hash_block
  li        chunks_left, SHAKE128_LANES / 3
next_chunk:
  hash_lanes chunk, 3
  .rept 2
    next_fields candidates, 12
    bn.sub    accepted, limit, candidates
    bn.and    accepted, accepted, accepted_bits
    bn.add    addresses, accepted, addresses >> 224
    .irp distance, 32, 64, 128
      bn.add    addresses, addresses, addresses << \distance
    .endr
    bn.add    candidates, candidates, addresses
    bn.sub    candidates, candidates, accepted
    bn.wsrw   MOD, candidates  /* each lane of MOD is a CSR, which is quicker than memory */
    .for i, 0, 8
      csrrs     lane, MOD\i, x0
      srli      address, lane, 16
      sw        lane, 0(address)
    .endr
  .endr

  /* Stop once a candidate has gone past the end. */
  sub       x2, last_entry, address
  srli      x2, x2, 31
  bne       x2, x0, done
  addi      chunks_left, chunks_left, -1
  bne       chunks_left, x0, next_chunk
  jal       x0, next_block
done:
  hash_end
  ret
.endroutine

/* limit - candidate has the bit ACCEPTED exactly if candidate < Q. */
.table _mlkem_sample_constants
  lanes     ACCEPTED + Q - 1
  lanes     ACCEPTED
.endtable

/**
 * Multiply a row or a column of the matrix by a vector (FIPS 203, Algorithms 7 and 11).
 *
 * The caller has started the XOF for the first entry.
 *
 * @param[in]  x10 rho: bytes[SYMBOL_BYTES], public
 * @param[in]  x11 vector: ntt[K] in [0, Q), secret
 * @param[out] x12 out: product[1], secret
 * @param[in]  w0  index: wide, public
 * @param[in]  w1  step: wide, public
 * @uses _mlkem_row
 * @category sampling
 * clobbered registers: x2 to x13, w0 to w28, ACC, MOD
 * clobbered flag groups: FG0
 */
.routine mlkem_matrix_product
  .alias entry, x13
  .alias index, w10
  .alias step, w11

  bn.mov    index, w0
  bn.mov    step, w1
  .for j, 0, K
    .if j > 0
      bn.add    index, index, step
      bn.mov    w0, index
      jal       x1, mlkem_xof_start
    .endif
    li        entry, _mlkem_row + j * NTT_BYTES
    jal       x1, _mlkem_sample_ntt
  .endr
  jal       x0, _mlkem_row_product
.endroutine

/**
 * SampleNTT, as a canonical polynomial, from the session that mlkem_xof_start began, which it ends.
 *
 * The sampler overruns its entry and leaves addresses in it, so this masks a copy.
 *
 * @param[out] x10 out: u32[N] in [0, Q), public
 * @uses _mlkem_one_entry
 * @category sampling
 * clobbered registers: x2 to x10, x13, w0 to w6, w23 to w28, MOD
 * clobbered flag groups: FG0
 */
.routine mlkem_canonical_sample
  .alias out, x10
  .alias entry, x13

  li        entry, _mlkem_one_entry
  jal       x1, _mlkem_sample_ntt
  load_fraction_constants
  loopi     POLY_WORDS
    bn.lid    x0, 0(entry++)
    bn.and    w0, w0, low_16_bits
    bn.sid    x0, 0(out++)
  endloop
  ret
.endroutine

.section .scratchpad
.buffer _mlkem_one_entry, NTT_BYTES + SAMPLE_OVERRUN_BYTES
