/* SPDX-License-Identifier: Apache-2.0 */
/* What RejNTTPoly does on a rejection (matrix.inc has the rest of it), and ExpandMask. */

.include "mask.inc"
.include "matrix.inc"

/**
 * Take the rejected candidates out of the queue of sample_rows. The lanes below each move up over it.
 *
 * The rest of the entry is then irregular, and its last block has to give one more register.
 *
 * Read the rejection flags as one long number f. Of the candidates' bits, f - 1 selects all below
 * the lowest flag, which includes that candidate's own. It borrows only if there is no flag.
 *
 * @category sampling
 * clobbered registers: x2, x7, x10, x11, w0 to w7, w13 to w19
 * clobbered flag groups: FG0
 */
.routine _mldsa_matrix_drop_rejected
  li        regular_if, NEVER
  li        last_words, LAST_WORDS + 1
again:
  .for word, 0, BLOCK_WORDS
    bn.addv.8s w30, w(block + word), to_bit_23
    bn.and    w30, w30, bit_23
    .if word == 0
      bn.subi   below, w30, 1
    .else
      bn.subb   w(below + word), w30, wzero
    .endif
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

.table mldsa_matrix_constants
  lanes     (1 << 23) - 1
  lanes     (1 << 23) - Q
  lanes     1 << 23
.endtable

/**
 * One polynomial of ExpandMask (FIPS 204, Algorithm 34), once its hash has begun. `y_encoded` ends
 * just past its data.
 *
 * The hash's output is the encoding of y. Each group is decoded as soon as it is there, while
 * KMAC computes the next block.
 *
 * @param[out] x12 y_encoded: bytes[Z_BYTES], secret
 * @param[out] x13 y: poly[1] in [POLY_LOW, POLY_BOUND), secret
 * @category sampling
 * clobbered registers: x2 to x4, x10 to x12, w0 to w8, w16 to w20, w22, w23
 * clobbered flag groups: FG0
 */
.routine mldsa_expand_mask
  .alias encoded, x10
  .alias out, x11
  .alias squeezed, x12
  .alias field_mask, w22
  .alias partial, w8
  .alias partial_index, x4
  .assert MASK_BLOCKS == GROUPS + 1, "group g is complete with block g + 1"

  addi      encoded, squeezed, 0
  addi      out, x13, 0
  load_words field_mask, 2, mldsa_z_constants
  li        partial_index, partial
  .for block, 0, MASK_BLOCKS
    mask_block block, squeezed, partial, partial_index
    .if block > 0
      jal       x1, _mldsa_mask_decode_group
    .endif
  .endr
  ret
.endroutine
