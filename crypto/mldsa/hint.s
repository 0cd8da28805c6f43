/* SPDX-License-Identifier: Apache-2.0 */
/* The end of a signature: the hints, which are public, and the gap that aligns them and z. */

.include "params.inc"
.include "bits.inc"

.alias encoded, x12

/* xd = the byte at the address `position`. Changes x2. */
.macro get_byte xd, position
  andi      x2, \position, -4
  lw        \xd, 0(x2)
  slli      x2, \position, 3
  srl       \xd, \xd, x2
  andi      \xd, \xd, 0xff
.endm

/* Set the byte at `position`, which is 0 so far. Changes x2 to x4. */
.macro put_byte value, position
  andi      x2, \position, -4
  add       x2, x2, encoded
  lw        x3, 0(x2)
  slli      x4, \position, 3
  sll       x4, \value, x4
  or        x3, x3, x4
  sw        x3, 0(x2)
.endm

/* Branch if left < right, for small numbers of either sign. Changes x2. */
.macro branch_less left, right, label
  sub       x2, \left, \right
  srli      x2, x2, 31
  bne       x2, x0, \label
.endm

/**
 * HintBitPack (FIPS 204, Algorithm 20), unless there are more than omega hints.
 *
 * @param[in]  x10 h: hints[K], public
 * @param[out] x11 out: bytes[HINT_WORDS * WORD_BYTES], public
 * @param[out] x10 too_many: u32 in [0, 1], public
 * @category packing
 * clobbered registers: x2 to x9, x11 to x15
 * clobbered flag groups: none
 */
.routine mldsa_hint_encode
  .alias h, x10
  .alias too_many, x10
  .alias count, x5
  .alias bits, x6
  .alias coefficient, x7  /* that of bit 0 of `bits` */
  .alias next_first, x8   /* the first coefficient of the next 32 */
  .alias row_end, x9      /* the position of the row's count */
  .alias omega, x13
  .alias n, x14
  .alias end, x15

  addi      encoded, x11, 0
  li        x2, wzero
  loopi     HINT_WORDS
    bn.sid    x2, 0(x11++)
  endloop
  li        count, 0
  li        omega, OMEGA
  li        n, N
  li        row_end, OMEGA
  li        end, HINT_BYTES

next_row:
  li        next_first, 0
next_word:
  lw        bits, 0(h)
  addi      h, h, 4
  addi      coefficient, next_first, 0
  addi      next_first, next_first, 32
  beq       bits, x0, word_done
next_hint:
  beq       count, omega, refuse
  .irp width, 16, 8, 4, 2, 1          /* find the lowest bit by halving */
    slli      x2, bits, 32 - \width
    bne       x2, x0, 1f
    srli      bits, bits, \width
    addi      coefficient, coefficient, \width
1:
  .endr
  put_byte  coefficient, count
  addi      count, count, 1
  addi      bits, bits, -1
  bne       bits, x0, next_hint
word_done:
  bne       next_first, n, next_word
  put_byte  count, row_end
  addi      row_end, row_end, 1
  bne       row_end, end, next_row
  li        too_many, 0
  ret

refuse:
  li        too_many, 1
  ret
.endroutine

/**
 * HintBitUnpack (FIPS 204, Algorithm 21), with all of its checks.
 *
 * @param[in]  x10 y: bytes[HINT_WORDS * WORD_BYTES], public
 * @param[out] x11 h: hints[K], public
 * @param[out] x10 malformed: u32 in [0, 1], public
 * @category packing
 * clobbered registers: x2 to x9, x11 to x15
 * clobbered flag groups: none
 */
.routine mldsa_hint_decode
  .alias malformed, x10
  .alias h, x11
  .alias coefficient, x4
  .alias next, x5         /* these four are addresses of bytes */
  .alias limit, x6
  .alias row_count, x9
  .alias padding_end, x13
  .alias previous, x7
  .alias one, x8
  .alias rising, x14      /* negative as long as each hint is above the one before */
  .alias count, x15

  addi      encoded, x10, 0
  addi      next, encoded, 0
  addi      padding_end, encoded, OMEGA
  addi      row_count, padding_end, 0
  li        malformed, 1
  li        one, 1
  li        rising, -1

next_row:
  li        x2, wzero
  bn.sid    x2, 0(h)
  get_byte  limit, row_count
  add       limit, limit, encoded
  branch_less limit, next, done
  branch_less padding_end, limit, done
  sub       count, limit, next
  beq       count, x0, row_done
  li        previous, -1
  loop      count
    get_byte  coefficient, next
    sub       x2, previous, coefficient
    and       rising, rising, x2
    addi      previous, coefficient, 0
    srli      x2, coefficient, 3
    andi      x2, x2, -4
    add       x2, x2, h
    lw        x3, 0(x2)
    sll       coefficient, one, coefficient
    or        x3, x3, coefficient
    sw        x3, 0(x2)
    addi      next, next, 1
  endloop
row_done:
  addi      h, h, HINTS_BYTES
  addi      row_count, row_count, 1
  addi      x2, encoded, HINT_BYTES
  bne       row_count, x2, next_row
  srli      rising, rising, 31
  beq       rising, x0, done

  /* The positions that are left must be zero. */
  beq       next, padding_end, well_formed
next_padding:
  get_byte  coefficient, next
  bne       coefficient, x0, done
  addi      next, next, 1
  bne       next, padding_end, next_padding
well_formed:
  li        malformed, 0
done:
  ret
.endroutine

/**
 * Copy z and h, moving them by half a word: the upper half of `previous` comes first, and the
 * last word read is left in it. The destination may lie one word below the source.
 *
 * @param[in]     x10 source: bytes[ALIGNED_SIG_BYTES - ALIGNED_Z], secret
 * @param[out]    x11 destination: bytes[ALIGNED_SIG_BYTES - ALIGNED_Z], secret
 * @param[in,out] w0  previous: wide, secret
 * @category packing
 * clobbered registers: x2 to x4, x10, x11, w1
 * clobbered flag groups: none
 */
.routine mldsa_shift_response
  .alias source, x10
  .alias destination, x11
  .equ RESPONSE_WORDS, (ALIGNED_SIG_BYTES - ALIGNED_Z) / WORD_BYTES
  .assert RESPONSE_WORDS % 2 == 0, "the loop takes two words at a time"

  li        x2, w0
  li        x3, w1
  li        x4, w30
  loopi     RESPONSE_WORDS / 2
    bn.lid    x3, 0(source++)
    bn.rshi   w30, w1, w0 >> 128
    bn.sid    x4, 0(destination++)
    bn.lid    x2, 0(source++)
    bn.rshi   w30, w0, w1 >> 128
    bn.sid    x4, 0(destination++)
  endloop
  ret
.endroutine
