/* SPDX-License-Identifier: Apache-2.0 */
/* Compression and decompression, with their encodings, for compress.s and finish.s. */

.include "fraction.inc"
.include "fields.inc"
.include "rounding.inc"

.alias value, w3
.alias total, w4

/* Each table here is rounding_constants, then field_masks. */
.macro load_rounding_constants table
  load_words multipliers, 7, \table
.endm

/* Point `f` to Decompress(ByteDecode(source)) plus or minus f, which goes to _mlkem_row. */
.macro combine_decompressed instruction, f, source, bits, table
  load_rounding_constants \table
  cut_chunks \source, \bits
  li        x2, total
  li        x3, _mlkem_row
  loopi     CHUNKS
    load_chunk
    .rept 2
      next_fields value, \bits
      decompress_lanes value, \bits
      to_fractions value, value
      bn.lid    x2, 0(\f++)
      \instruction total, value, total
      bn.sid    x2, 0(x3++)
    .endr
  endloop
  addi      \f, x3, -POLY_BYTES
.endm

.macro compress_fractions wd, bits
  round_to_integers \wd, \wd
  compress_lanes \wd, \bits
.endm

/* out = ByteEncode(Compress(f)) */
.macro compress f, out, bits, table
  load_rounding_constants \table
  encode_words \out, \f, \bits, value, compress_fractions
.endm
