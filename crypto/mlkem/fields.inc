/* SPDX-License-Identifier: Apache-2.0 */
/* Between 256 packed bit fields and 32-bit lanes (FIPS 203, Algorithms 5 and 6).
 *
 * Both directions go through chunks of 16 fields. A chunk becomes two words of lanes, eight fields
 * at a time, by halving three times. No vector instruction is needed.
 */

.include "chunks.inc"
.include "scalar_fields.inc"
.include "table.inc"

/* In a table: the masks of scalar_fields.inc. */
.macro field_masks bits
  .wide (1 << 4 * (\bits)) - 1
  repeated  (1 << 2 * (\bits)) - 1, 128
  repeated  (1 << (\bits)) - 1, 64
.endm

.macro load_field_masks table
  load_words four_fields, 3, \table
.endm

/* wd = the next eight fields of `chunk`, one in each lane. */
.macro next_fields wd, bits
  spread_fields \wd, chunk, \bits
  bn.rshi   chunk, wzero, chunk >> (8 * (\bits))
.endm

.macro _as_it_is value, bits=0
.endm

/* out = ByteEncode(f), with `value` as scratch. The macro `prepare`, if any, first turns each word
 * of f into fields; it is given `value` and `bits`. */
.macro encode_words out, f, bits, value, prepare=_as_it_is
  li        chunk_pointer, _mlkem_chunks
  li        x2, \value
  loopi     CHUNKS
    .rept 2
      bn.lid    x2, 0(\f++)
      \prepare  \value, \bits
      gather_fields \value, \bits
      bn.rshi   chunk, \value, chunk >> (8 * (\bits))
    .endr
    bn.rshi   chunk, wzero, chunk >> (256 - 16 * (\bits))
    bn.sid    x0, 0(chunk_pointer++)
  endloop
  join_chunks \out, \bits
.endm

/* The reverse: out = ByteDecode(source), and `out` advances. `finish` is as `prepare`. */
.macro decode_words out, source, bits, value, finish=_as_it_is
  cut_chunks \source, \bits
  li        x2, \value
  loopi     CHUNKS
    load_chunk
    .rept 2
      next_fields \value, \bits
      \finish   \value, \bits
      bn.sid    x2, 0(\out++)
    .endr
  endloop
.endm
