/* SPDX-License-Identifier: Apache-2.0 */
/* The modulus check on an encapsulation key. It needs no vector instruction. */

.include "params.inc"
.include "table.inc"

/* The pattern of 12-bit fields repeats after three words. */
.table _mlkem_modulus_constants
  repeated  4096 - Q, 12, 3
  repeated  1, 12, 3
.endtable

/**
 * Test that every 12-bit coefficient of a key is below Q (FIPS 203, Section 7.2).
 *
 * Add 4096 - Q to every field in one long addition. The first coefficient of Q or more carries
 * out of its field; if there is none, nothing carries. The addend is odd, so a field that took no
 * carry has its low bit flipped.
 *
 * @param[in]  x10 key: bytes[VECTOR_BYTES], public
 * @param[out] x11 valid: u32 in [0, 1], public
 * @category packing
 * clobbered registers: x2, x3, x10, w0 to w10
 * clobbered flag groups: FG0
 */
.routine mlkem_check_modulus
  .alias key, x10
  .alias valid, x11
  .alias addend, w0     /* three words each */
  .alias ones, w3
  .alias flipped, w6
  .alias fields, w9
  .alias sum, w10

  li        x2, addend
  li        x3, _mlkem_modulus_constants
  loopi     6
    bn.lid    x2, 0(x3++)
    addi      x2, x2, 1
  endloop
  .for word, 0, 3
    bn.add    w(flipped + word), w(ones + word), wzero  /* also clears the carry */
  .endr

  loopi     VECTOR_BYTES / (3 * WORD_BYTES)
    li        x2, fields
    .for word, 0, 3
      bn.lid    x2, 0(key++)
      bn.addc   sum, fields, w(addend + word)
      bn.xor    sum, sum, fields
      bn.and    w(flipped + word), w(flipped + word), sum
    .endr
  endloop

  /* Collect the last field's carry and the bits that did not flip. */
  bn.addc   sum, wzero, wzero
  .for word, 0, 3
    bn.xor    fields, w(flipped + word), w(ones + word)
    bn.or     sum, sum, fields
  .endr
  csrrs     valid, FG0, x0
  srli      valid, valid, 3  /* Z */
  ret
.endroutine
