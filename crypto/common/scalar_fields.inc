/* SPDX-License-Identifier: Apache-2.0 */
/* Between eight packed bit fields and eight 32-bit lanes, by halving three times.
 *
 * The masks select four fields at the bottom of the word, two at the bottom of each half, and one
 * at the bottom of each quarter. The macros change w29.
 */

.include "bits.inc"
.include "scalar.inc"

.alias four_fields, w23
.alias two_fields, w24
.alias one_field, w25

/* wd = mask & ws >> distance, for any distance. */
.macro shift_and_mask wd, ws, distance, mask
  .if (\distance) % 8 == 0
    bn.and    \wd, \mask, \ws >> (\distance)
  .else
    bn.rshi   \wd, wzero, \ws >> (\distance)
    bn.and    \wd, \wd, \mask
  .endif
.endm

/* wd = (ws & mask) | the `fields` bits above those, moved up to `distance`. */
.macro spread_step wd, ws, mask, fields, distance
  shift_and_mask w29, \ws, \fields, \mask
  bn.and    \wd, \ws, \mask
  bn.or     \wd, \wd, w29 << \distance
.endm

/* The inverse of spread_step, in place. */
.macro gather_step wd, mask, fields, distance
  bn.and    w29, \mask, \wd >> \distance
  bn.and    \wd, \wd, \mask
  or_shifted \wd, \wd, w29, \fields
.endm

/* wd = the eight fields at the bottom of ws, one in each lane. */
.macro spread_fields wd, ws, bits
  spread_step \wd, \ws, four_fields, 4 * (\bits), 128
  spread_step \wd, \wd, two_fields, 2 * (\bits), 64
  spread_step \wd, \wd, one_field, \bits, 32
.endm

/* Move the low `bits` of each lane of wd together at its bottom. */
.macro gather_fields wd, bits
  gather_step \wd, one_field, \bits, 32
  gather_step \wd, two_fields, 2 * (\bits), 64
  gather_step \wd, four_fields, 4 * (\bits), 128
.endm
