/* SPDX-License-Identifier: Apache-2.0 */
/* From packed fields to a constant minus each, as most encodings need (FIPS 204, Algorithm 19).
 *
 * The fields are cut into chunks straight into the polynomial, and spread there.
 */

.include "lanes.inc"

.alias zero_field, w21

/* Decode one period of fields at x10 to `zero_field` - field at x11. Both pointers advance. */
.macro decode_period bits
  cut_period x10, x11, \bits
  loopi     PERIOD_CHUNKS
    bn.lid    x0, 0(x11)
    spread_fields value, value, \bits
    bn.sub    value, zero_field, value
    bn.sid    x0, 0(x11++)
  endloop
.endm

.macro begin_decoding bits, number
  make_field_masks \bits
  splat     zero_field, \number
.endm

/* Decode a polynomial in which a field of 0 stands for `number`. */
.macro decode bits, number
  begin_decoding \bits, \number
  set_period \bits
  loopi     POLY_WORDS / PERIOD_CHUNKS
    decode_period \bits
    nop
  endloop
.endm
