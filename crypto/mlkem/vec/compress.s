/* SPDX-License-Identifier: Apache-2.0 */
/* Decompression with its decoding (FIPS 203, Section 4.2.1), and the message's compression. */

.include "chunks.inc"
.include "compress.inc"

.alias low, w2
.alias high, w3
.alias fields, w4       /* two words */
.alias t, w6
.alias bits, w7         /* the message */

/* A table made by compress_constants. */
.alias factor, w8
.alias half, w9
.alias field_mask, w10

/* A table made by decompress_constants. */
.alias input_mask, w13
.alias multiplier, w14
.alias rounding, w15

/* Decompress_d(y) is (Q y + 2^(d - 1)) >> d. With sign -1, this gives Q less that instead, as
 * Q - floor(n / 2^d) = floor((Q 2^d + 2^d - 1 - n) / 2^d). */
.macro decompress_constants d, sign
  lanes     (1 << \d) - 1
  lanes     \sign * Q
  lanes     \sign > 0 ? 1 << \d - 1 : (Q << \d) + (1 << \d - 1) - 1
.endm

/* The two words from w(wd) = the next chunk, decompressed. */
.macro decompress_chunk wd, d
  load_chunk
  .if \d == 4
    spread    w(\wd), chunk, \d, w(\wd + 1)
  .else
    spread    w(\wd), chunk, \d
    bn.rshi   chunk, wzero, chunk >> 8 * \d
    spread    w(\wd + 1), chunk, \d
  .endif
  .for word, \wd, \wd + 2
    bn.and     w(word), w(word), input_mask
    bn.mulv.8s w(word), w(word), multiplier
    bn.addv.8s w(word), w(word), rounding
    bn.shv.8s  w(word), w(word) >> \d
  .endr
.endm

.table _mlkem_decompress_u_constants
  decompress_constants DU, 1
.endtable

/**
 * Decompress one polynomial of u (FIPS 203, Algorithm 15, line 3).
 *
 * @param[in]  x10 encoded: bytes[U_BYTES], public
 * @param[out] x11 u: poly[1] in [0, Q), public
 * @uses _mlkem_chunks
 * @category rounding
 * clobbered registers: x2 to x4, x11, w0 to w3, w6, w13 to w15, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_decompress_u
  .alias encoded, x10
  .alias u, x11

  load_words input_mask, 3, _mlkem_decompress_u_constants
  cut_chunks encoded, DU
  index_registers low, high
  loopi     BLOCKS
    decompress_chunk low, DU
    store_block low, u
  endloop
  ret
.endroutine

.table _mlkem_recover_constants
  compress_constants 1
  decompress_constants DV, -1
.endtable

/**
 * Recover the message from v and the inverse NTT of s . u (FIPS 203, Algorithm 15, lines 4 to 7).
 *
 * Compress_1 is 1 on [833, 2496], which negation maps to itself, so product + (Q - v) serves for
 * v - product.
 *
 * @param[in]  x10 product: sum[1] in [0, SUM_BOUND), secret
 * @param[out] x11 message: bytes[M_BYTES], secret
 * @param[in]  x12 v: bytes[V_BYTES], public
 * @uses _mlkem_chunks
 * @category rounding
 * clobbered registers: x2 to x4, x10, w0 to w15, ACC
 * clobbered flag groups: FG0
 */
.routine mlkem_recover_message
  .alias product, x10
  .alias message, x11
  .alias v, x12

  load_words factor, 3, _mlkem_recover_constants
  load_words input_mask, 3, _mlkem_recover_constants + 3 * WORD_BYTES
  cut_chunks v, DV
  index_registers low, high
  loopi     BLOCKS
    decompress_chunk fields, DV
    load_block low, product
    .for word, 0, 2
      .if SUM_SHIFT
        bn.shv.8s  w(fields + word), w(fields + word) << SUM_SHIFT
      .endif
      bn.addv.8s w(low + word), w(low + word), w(fields + word)
    .endr
    remainders low
    bn.and    low, low, field_mask
    bn.and    high, high, field_mask
    bn.or     low, low, high << 8

    /* Join the bits of all lanes in lane 0. No mask is needed: whatever else a step moves toward
     * lane 0 is too short to arrive. */
    .irp lanes, 1, 2, 4
      bn.rshi   t, wzero, low >> 31 * \lanes
      bn.or     low, low, t
    .endr
    bn.rshi   bits, low, bits >> 16
  endloop
  li        x2, bits
  bn.sid    x2, 0(message)
  ret
.endroutine

.section .scratchpad
.buffer _mlkem_chunks, CHUNKS * WORD_BYTES
