/* SPDX-License-Identifier: Apache-2.0 */
/* s1 and s2 to and from the secret key. All three forms hold ETA - coefficient, and differ only in
 * the width of a field: 4 bits as sampled, S_BITS in the key, and SECRET_BITS for product.s.
 */

.include "params.inc"
.include "bits.inc"
.include "hash.inc"

/* Fields are widened in chunks: as many as fit a word afterwards, rounded down to a power of two. */
.equ CHUNK_STEPS, SECRET_BITS == 4 ? 6 : 5
.equ CHUNK_FIELDS, 1 << CHUNK_STEPS

.alias fields, w0
.alias overflow, w2     /* of the range check */
.alias excess, w3

/**
 * BitPack(s, eta, eta) (FIPS 204, Algorithm 17).
 *
 * @param[in]  x10 s: nibbles[1], secret
 * @param[out] x11 out: bytes[S_BYTES], secret
 * @category packing
 * clobbered registers: x2, x3, x10 to x12, w0 to w7
 * clobbered flag groups: FG0
 */
.routine mldsa_secret_encode
  .alias s, x10
  .alias out, x11
  .alias partial, w1
  .alias masks, w2

  .if S_BITS == 4
    li        x12, NIBBLES_BYTES / WORD_BYTES
    jal       x0, copy_words
  .else
    /* Close the gaps between neighbours, then between pairs, and so on. */
    load_words masks, 6, mldsa_secret_narrow_masks
    li        x2, fields
    li        x3, partial
    .for word, 0, 4
      bn.lid    x2, 0(s++)
      .for step, 0, 6
        move_bits fields, w(masks + step), -(1 << step)
      .endr
      append_bits fields, 64 * S_BITS, word * 64 * S_BITS, partial, x3, out
    .endr
    ret
  .endif
.endroutine

.table mldsa_secret_narrow_masks
  .for step, 0, 6
    repeated  ((1 << (4 << step)) - 1) << (4 << step), 8 << step
  .endr
.endtable

/**
 * Decode s1 and s2 (FIPS 204, Algorithm 25), and check that they lie in [-eta, eta].
 *
 * @param[in]  x10 encoded: bytes[(L + K) * S_BYTES], secret
 * @param[out] x11 out: secret[L + K], secret
 * @param[out] x10 invalid: u32 in [0, 1], public
 * @category packing
 * clobbered registers: x2, x3, x11, w0 to w17
 * clobbered flag groups: FG0
 */
.routine mldsa_secrets_decode
  .alias invalid, x10

  li        x2, excess
  bn.lid    x2, mldsa_secret_range_constants(x0)
  bn.mov    overflow, wzero
  loopi     L + K
    jal       x1, mldsa_secret_widen
    nop
  endloop
  li        x2, excess
  bn.lid    x2, mldsa_secret_range_constants + WORD_BYTES(x0)
  any_bit   overflow, excess
  .declassify FG0, "verdict of the range check on the secret key"
  read_carry invalid
  ret
.endroutine

/* A field above 2 * ETA, plus the first, carries into the bit that widening added: the second. */
.table mldsa_secret_range_constants
  repeated  (1 << S_BITS) - 1 - 2 * ETA, SECRET_BITS
  repeated  1 << S_BITS, SECRET_BITS
.endtable

.alias chunk_mask, w9
.alias masks, w10

/* Move the upper half of the chunk into place, then the upper half of each half, and so on. */
.macro widen_chunk
  bn.and    fields, fields, chunk_mask
  .for step, CHUNK_STEPS - 1, -1, -1
    move_bits fields, w(masks + step), 1 << step
  .endr
  bn.add    w30, fields, excess
  bn.or     overflow, overflow, w30
.endm

/**
 * widen_chunk, for the images that need their IMEM for software Keccak.
 *
 * @category packing
 * clobbered registers: w0, w2
 * clobbered flag groups: FG0
 */
.routine _mldsa_widen_chunk
  widen_chunk
  ret
.endroutine

/**
 * Give each field of a polynomial one more bit. Both pointers end just past their data.
 *
 * For the range check, each chunk plus w3 is ORed into w2.
 *
 * @param[in]  x10 encoded: bytes[S_BYTES], secret
 * @param[out] x11 out: secret[1], secret
 * @category packing
 * clobbered registers: x2, x3, x10, x11, w0 to w2, w4 to w15
 * clobbered flag groups: FG0
 */
.routine mldsa_secret_widen
  .alias encoded, x10
  .alias out, x11
  .alias partial, w1
  .alias source, w4

  load_words source, S_BITS, 0, encoded
  addi      encoded, encoded, S_BYTES
  load_words chunk_mask, 1 + CHUNK_STEPS, mldsa_secret_widen_masks
  li        x3, partial
  .for chunk, 0, N / CHUNK_FIELDS
    bits_at   fields, source, chunk * CHUNK_FIELDS * S_BITS
    .ifdef HASH_HAS_SERIES
      jal       x1, _mldsa_widen_chunk
    .else
      widen_chunk
    .endif
    append_bits fields, CHUNK_FIELDS * SECRET_BITS, chunk * CHUNK_FIELDS * SECRET_BITS, partial, x3, out
  .endr
  ret
.endroutine

.table mldsa_secret_widen_masks
  .wide (1 << CHUNK_FIELDS * S_BITS) - 1
  .for step, 0, CHUNK_STEPS
    repeated  ((1 << (S_BITS << step)) - 1) << (S_BITS << step), 2 * SECRET_BITS << step
  .endr
.endtable
