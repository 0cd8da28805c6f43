/* Polynomials from their encodings, ready for the NTT, and the mask y. */

.include "lanes.inc"
.include "mask.inc"

.alias encoded, x10
.alias out, x11

.alias fields, w0         /* to w7 */
.alias field_mask, w22    /* the first two registers of each table here */
.alias top, w23           /* POLY_CENTRE + the coefficient that a field of 0 stands for */

/* Store top - field for the group in `fields`, and move `out` on to the next. */
.macro store_coefficients
  .for word, 0, GROUP_WORDS
    bn.subv.8s w(fields + word), top, w(fields + word)
  .endr
  store_group fields, out
  addi      out, out, WORD_BYTES
.endm

.macro decode_constants bits, highest
  lanes     (1 << (\bits)) - 1
  lanes     POLY_CENTRE + (\highest)
.endm

/**
 * A small polynomial from its nibbles.
 *
 * @param[in]  x10 encoded: nibbles[1], secret
 * @param[out] x11 out: poly[1] in [POLY_LOW, POLY_BOUND), secret
 * @category packing
 * clobbered registers: x2, x10, x11, w0 to w7, w16, w22, w23
 * clobbered flag groups: FG0
 */
.routine poly_from_nibbles
  load_words field_mask, 2, nibble_constants
  loopi     GROUPS
    load_words columns, 1, 0, encoded
    addi      encoded, encoded, WORD_BYTES
    unpack_fields fields, 4, field_mask
    store_coefficients
  endloop
  ret
.endroutine

.table nibble_constants
  decode_constants 4, ETA
.endtable

/**
 * z = BitUnpack(encoded, gamma1 - 1, gamma1) (FIPS 204, Algorithm 19), and its bound.
 *
 * @param[in]  x10 encoded: bytes[Z_BYTES], public
 * @param[out] x11 out: poly[1] in [POLY_LOW, POLY_BOUND), public
 * @param[out] x10 too_large: u32 in [0, 1], public
 * @category packing
 * clobbered registers: x2, x3, x11, w0 to w7, w16 to w20, w22 to w27
 * clobbered flag groups: FG0
 */
.routine z_decode
  .alias too_large, x10
  .alias least, w24       /* the registers of z_bounds */
  .alias greatest, w25
  .alias sign_bit, w26
  .alias outside, w27

  load_words field_mask, 2, z_constants
  load_words least, 3, z_bounds
  bn.mov    outside, wzero
  loopi     GROUPS
    jal       x1, _z_unpack_group
    .for word, 0, GROUP_WORDS
      bn.subv.8s w30, w(fields + word), least
      bn.or     outside, outside, w30
      bn.subv.8s w30, greatest, w(fields + word)
      bn.or     outside, outside, w30
    .endr
    store_coefficients
  endloop
  any_bit   outside, sign_bit
  read_carry too_large
  ret
.endroutine

.table z_constants
  decode_constants Z_BITS, GAMMA1
.endtable

/* The fields GAMMA1 - z that are allowed. */
.table z_bounds
  lanes     BETA + 1
  lanes     2 * GAMMA1 - BETA - 1
  lanes     1 << 31
.endtable

/**
 * One polynomial of ExpandMask (FIPS 204, Algorithm 34).
 *
 * The hash's output is the encoding of y. Each group is decoded as soon as it is there, while
 * KMAC computes the next block.
 *
 * @param[in]  x10 seed: bytes[DIGEST_BYTES], secret
 * @param[in]  x11 counter: u32 in [0, 1 << 16), public
 * @param[out] x12 y_encoded: bytes[Z_BYTES], secret
 * @param[out] x13 y: poly[1] in [POLY_LOW, POLY_BOUND), secret
 * @category sampling
 * clobbered registers: x2 to x4, x10 to x12, w0 to w8, w16 to w20, w22, w23
 * clobbered flag groups: FG0
 */
.routine expand_mask
  .alias squeezed, x12
  .alias partial, w8
  .alias partial_index, x4
  .assert MASK_BLOCKS == GROUPS + 1, "group g is complete with block g + 1"

  jal       x1, hash_seed_and_counter
  addi      encoded, squeezed, 0
  addi      out, x13, 0
  load_words field_mask, 2, z_constants
  li        partial_index, partial
  .for block, 0, MASK_BLOCKS
    mask_block block, squeezed, partial, partial_index
    .if block > 0
      jal       x1, _mask_decode_group
    .endif
  .endr
  ret
.endroutine

/**
 * Decode the next group of y. w22 and w23 hold z_constants.
 *
 * @param[in]  x10 encoded: bytes[Z_BYTES / GROUPS], secret
 * @param[out] x11 out: bytes[POLY_BYTES - GROUP_STRIDE + WORD_BYTES], secret
 * @category packing
 * clobbered registers: x2, x3, x10, x11, w0 to w7, w16 to w20
 * clobbered flag groups: FG0
 */
.routine _mask_decode_group
  jal       x1, _z_unpack_group
  store_coefficients
  ret
.endroutine

/**
 * Unpack the group of y or z at x10, which advances, into w0 to w7. w22 holds the mask of a field.
 *
 * @param[in]  x10 encoded: bytes[Z_BYTES / GROUPS], secret
 * @category packing
 * clobbered registers: x2, x3, x10, w0 to w7, w16 to w20
 * clobbered flag groups: FG0
 */
.routine _z_unpack_group
  load_string encoded, 8 * Z_BITS
  addi      encoded, encoded, 8 * Z_BITS
  unpack_fields fields, Z_BITS, field_mask
  ret
.endroutine
