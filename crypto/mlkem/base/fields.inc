/* Between 256 packed bit fields and 32-bit lanes (FIPS 203, Algorithms 5 and 6).
 *
 * Both directions go through chunks of 16 fields. A chunk becomes two words of lanes, eight fields
 * at a time, by halving three times.
 */

.include "chunks.inc"
.include "fraction.inc"

/* A table made by field_masks. */
.alias four_fields, w23  /* at the bottom of the word */
.alias two_fields, w24   /* at the bottom of each half */
.alias one_field, w25    /* at the bottom of each quarter */

.macro field_masks bits
  .wide (1 << 4 * (\bits)) - 1
  .wide ((1 << 2 * (\bits)) - 1) * (1 + (1 << 128))
  .wide ((1 << (\bits)) - 1) * EACH_QUARTER
.endm

.macro load_field_masks table
  load_table four_fields, \table, 3
.endm

/* wd = (ws & mask) | the `fields` bits above those, moved up to `distance`. Clobbers w29. */
.macro _spread_step wd, ws, mask, fields, distance
  .if (\fields) % 8 == 0
    bn.and    w29, \mask, \ws >> (\fields)
  .else
    bn.rshi   w29, wzero, \ws >> (\fields)
    bn.and    w29, w29, \mask
  .endif
  bn.and    \wd, \ws, \mask
  bn.or     \wd, \wd, w29 << \distance
.endm

/* wd = the next eight fields of `chunk`, one in each lane. */
.macro next_fields wd, bits
  _spread_step \wd, chunk, four_fields, 4 * (\bits), 128
  _spread_step \wd, \wd, two_fields, 2 * (\bits), 64
  _spread_step \wd, \wd, one_field, \bits, 32
  bn.rshi   chunk, wzero, chunk >> (8 * (\bits))
.endm

/* The inverse of _spread_step, in place. */
.macro _gather_step wd, mask, fields, distance
  bn.and    w29, \mask, \wd >> \distance
  bn.and    \wd, \wd, \mask
  .if (\fields) % 8 == 0
    bn.or     \wd, \wd, w29 << (\fields)
  .else
    bn.rshi   w29, w29, wzero >> (256 - (\fields))
    bn.or     \wd, \wd, w29
  .endif
.endm

/* Shift the low `bits` of each lane of ws into the top of `chunk`. Clobbers ws. */
.macro append_fields ws, bits
  _gather_step \ws, one_field, \bits, 32
  _gather_step \ws, two_fields, 2 * (\bits), 64
  _gather_step \ws, four_fields, 4 * (\bits), 128
  bn.rshi   chunk, \ws, chunk >> (8 * (\bits))
.endm

/* After two of append_fields. */
.macro store_chunk bits
  bn.rshi   chunk, wzero, chunk >> (256 - 16 * (\bits))
  bn.sid    x0, 0(chunk_pointer++)
.endm
